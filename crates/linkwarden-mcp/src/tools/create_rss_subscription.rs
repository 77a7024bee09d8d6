//! `create_rss_subscription`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::CollectionId;
use crate::write::input::{self, SHORT};
use crate::write::{
    Change, Claim, Destination, Item, Plan, Reader, SingleReport, Status, WriteTool,
};

pub(crate) struct CreateRssSubscription;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    /// Unique, at most 50 characters
    name: String,
    /// Of an RSS or Atom feed
    url: String,
    collection_id: Option<CollectionId>,
    /// In place of collection_id: a name or path, created if missing
    collection_name: Option<String>,
}

impl WriteTool for CreateRssSubscription {
    type Input = Input;
    type Output = SingleReport;
    const SPEC: Spec = Spec::write(
        "create_rss_subscription",
        "Subscribe to a feed",
        "Subscribe to a feed. Its present items are saved as links at once and new ones as they \
         appear, by default in Unorganized.",
    )
    .open_world();

    fn claims(input: &Input) -> Vec<Claim> {
        vec![Claim::FeedName(input.name.trim().to_owned())]
    }

    async fn plan(reader: &Reader<'_>, input: &Input) -> Result<Plan, ToolError> {
        let (name, url) = (
            input::name("name", &input.name, SHORT)?,
            input::url(&input.url)?,
        );
        let destination =
            Destination::given(input.collection_id, input.collection_name.as_deref())?;
        // Subscribing goes by the version, which is remembered from here.
        let version = async { Ok(reader.api.version().await?) };
        let (mut plan, feeds, _) = tokio::try_join!(reader.plan(), reader.feeds(), version)?;
        if let Some(feed) = feeds.iter().find(|feed| feed.name == name) {
            return Err(ToolError::new(format!(
                "RSS subscription {} has that name already. Choose another `name`.",
                feed.id
            )));
        }
        let (collection, _) = plan.place(&destination.unwrap_or(Destination::Unfiled))?;
        let item = Item::new(Status::Created).named(&name);
        let step = plan.push_after(
            Change::CreateFeed {
                name,
                url,
                collection,
            },
            collection.maker().into_iter().collect(),
        );
        plan.report(item.by([step]));
        Ok(plan)
    }
}
