//! `get_dashboard`: the links that were added last, and the pinned ones.
//!
//! Linkwarden's own dashboard routes are not used. The first sends every article along, and the
//! second leaves out the sections that the user has hidden.

use std::sync::Arc;

use mcp_kit::{Call, Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Linkwarden;
use crate::api::{Api, ApiError, Condition, Link, LinkFilter};
use crate::library::listed::ListedLink;
use crate::sync::read_tree;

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
            first_links(api, LinkFilter::default(), LINKS_SHOWN),
            // One more than is shown tells whether there are more.
            first_links(api, LinkFilter::meeting(Condition::Pinned), LINKS_SHOWN + 1),
        )?;
        let listed = |links: Vec<Link>| {
            let shown = links.into_iter().take(LINKS_SHOWN);
            shown.map(|link| ListedLink::of_link(link, &tree)).collect()
        };
        Ok(Output {
            total_links: tree.link_count(),
            total_collections: tree.all().len(),
            more_pinned: pinned.len() > LINKS_SHOWN,
            recent: listed(recent),
            pinned: listed(pinned),
        })
    }
}

/// As many pages as it takes to have `at_least` links.
async fn first_links(
    api: &Api,
    filter: LinkFilter,
    at_least: usize,
) -> Result<Vec<Link>, ApiError> {
    let (mut pages, mut links) = (api.links(filter), Vec::new());
    while pages.has_more() && links.len() < at_least {
        links.extend(pages.next().await?);
    }
    Ok(links)
}
