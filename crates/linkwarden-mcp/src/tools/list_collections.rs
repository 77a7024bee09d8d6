//! `list_collections`: every collection, in the order of their paths.

use std::sync::Arc;

use mcp_kit::{Call, Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Linkwarden;
use crate::library::fold::fold;
use crate::library::listed::ListedCollection;
use crate::sync::read_tree;

pub(crate) struct ListCollections;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    total: usize,
    collections: Vec<ListedCollection>,
}

impl Tool for ListCollections {
    type Service = Linkwarden;
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec::read(
        "list_collections",
        "List collections",
        "List all collections, own and shared, each with its path and the number of links directly in it.",
    )
    .essential();

    async fn run(service: &Arc<Linkwarden>, _: Input, _: &Call) -> Result<Output, ToolError> {
        let tree = read_tree(&service.api).await?;
        let mut collections: Vec<_> = tree
            .all()
            .iter()
            .map(|c| ListedCollection::new(c, &tree))
            .collect();
        // Name by name, so that `Work/Docs` follows `Work` and not `Work notes`.
        collections.sort_by_cached_key(|c| (c.path.split('/').map(fold).collect::<Vec<_>>(), c.id));
        Ok(Output {
            total: collections.len(),
            collections,
        })
    }
}
