//! `get_dashboard`: the links that were added last, and the pinned ones.
//!
//! Linkwarden's own dashboard routes are not used. The first sends every article along, and the
//! second leaves out the sections that the user has hidden.

use std::sync::Arc;

use mcp_kit::{Call, Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Linkwarden;
use crate::library::listed::ListedLink;
use crate::library::shortcut::Listing;
use crate::mirror::{FirstLinks, first_links, read_tree};

const LINKS_SHOWN: usize = 10;

pub(crate) struct GetDashboard;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    total_links: usize,
    total_collections: usize,
    recent: Vec<ListedLink>,
    pinned: Vec<ListedLink>,
    /// Whether there are pinned links beyond these.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    more_pinned: bool,
}

impl Tool for GetDashboard {
    type Service = Linkwarden;
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec::read(
        "get_dashboard",
        "Get the dashboard",
        "Get the library's size, the 10 links added last and the 10 newest pinned links.",
    );

    async fn run(service: &Arc<Linkwarden>, _: Input, _: &Call) -> Result<Output, ToolError> {
        let api = &service.api;
        let (tree, recent, pinned) = tokio::try_join!(
            read_tree(api),
            first_links(api, Listing::All, LINKS_SHOWN),
            // One more than is shown tells whether there are more.
            first_links(api, Listing::Pinned, LINKS_SHOWN + 1),
        )?;
        let listed = |first: &FirstLinks| {
            first
                .links
                .iter()
                .take(LINKS_SHOWN)
                .map(|link| ListedLink::new(link, &tree))
                .collect()
        };
        Ok(Output {
            total_links: tree.link_count(),
            total_collections: tree.all().len(),
            recent: listed(&recent),
            pinned: listed(&pinned),
            more_pinned: pinned.links.len() > LINKS_SHOWN,
        })
    }
}
