//! `create_rss_subscription`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::{CollectionId, FeedId};
use crate::history::change::{Change, FeedState, Pair};
use crate::write::collection::place::Destination;
use crate::write::flow::WriteTool;
use crate::write::input::{self, SHORT};
use crate::write::plan::{Item, Plan};
use crate::write::report::SingleReport;
use crate::write::session::Session;
use crate::write::status::Status;

pub(crate) struct CreateRssSubscription;

#[derive(Debug, Deserialize, JsonSchema)]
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

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        let (name, url) = (
            input::name("name", &input.name, SHORT)?,
            input::url(&input.url)?,
        );
        let destination =
            Destination::given(input.collection_id, input.collection_name.as_deref())?;
        // Subscribing goes by the version, which is remembered from here.
        let (mut plan, feeds, _) =
            tokio::try_join!(session.plan(), session.api.feeds(), session.api.version())?;
        if let Some(feed) = feeds.iter().find(|feed| feed.name == name) {
            return Err(ToolError::new(format!(
                "RSS subscription {} has that name already. Choose another `name`.",
                feed.id
            )));
        }
        let (collection, _) = plan.place(&destination.unwrap_or(Destination::Unfiled))?;
        let item = Item::new(Status::Created).named(&name);
        let (id, state) = (
            FeedId(plan.placeholder()),
            FeedState {
                name,
                url,
                collection,
                last_build_date: None,
            },
        );
        plan.report_change(item, Change::Feed(Pair::created(id, state)));
        Ok(plan)
    }
}
