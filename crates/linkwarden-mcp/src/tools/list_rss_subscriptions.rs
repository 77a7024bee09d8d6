//! `list_rss_subscriptions`: the feeds whose items Linkwarden saves.

use std::sync::Arc;

use futures_util::TryFutureExt;
use mcp_kit::{Call, Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Linkwarden,
    api::{CollectionId, FeedId},
    sync::read_tree,
};

pub(crate) struct ListRssSubscriptions;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    subscriptions: Vec<Subscription>,
    total: usize,
}

#[derive(Serialize, JsonSchema)]
struct Subscription {
    id: FeedId,
    name: String,
    url: String,
    /// The path of the collection that its items are saved to.
    collection: String,
    collection_id: CollectionId,
    /// The feed's date when Linkwarden last took items from it.
    last_build_date: Option<String>,
}

impl Tool for ListRssSubscriptions {
    type Service = Linkwarden;
    type Input = Input;
    type Output = Output;
    const SPEC: Spec = Spec::read(
        "list_rss_subscriptions",
        "List RSS subscriptions",
        "The account's RSS subscriptions, and the collection that each one fills.",
    );

    async fn run(service: &Arc<Linkwarden>, _: Input, _: &Call) -> Result<Output, ToolError> {
        let (mut feeds, tree) =
            tokio::try_join!(service.api.feeds().err_into(), read_tree(&service.api))?;
        feeds.sort_by_key(|feed| feed.id);
        Ok(Output {
            total: feeds.len(),
            subscriptions: (feeds.into_iter())
                .map(|feed| Subscription {
                    id: feed.id,
                    name: feed.name,
                    url: feed.url,
                    collection: tree.path(feed.collection_id),
                    collection_id: feed.collection_id,
                    last_build_date: feed.last_build_date.map(|date| format!("{date:.0}")),
                })
                .collect(),
        })
    }
}
