//! `delete_rss_subscription`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::FeedId;
use crate::history::change::{Change, FeedState, Pair};
use crate::write::flow::WriteTool;
use crate::write::plan::{Item, Plan};
use crate::write::report::SingleReport;
use crate::write::session::Session;
use crate::write::status::Status;

pub(crate) struct DeleteRssSubscription;

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Input {
    rss_subscription_id: FeedId,
}

impl WriteTool for DeleteRssSubscription {
    type Input = Input;
    type Output = SingleReport;
    const SPEC: Spec = Spec::write(
        "delete_rss_subscription",
        "Unsubscribe from a feed",
        "Unsubscribe from a feed. The links that it saved stay. Asks first.",
    )
    .destructive()
    .idempotent();

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        let id = input.rss_subscription_id;
        let (mut plan, feeds) =
            tokio::try_join!(session.plan_without_collections(), session.api.feeds())?;
        let feed = feeds.into_iter().find(|feed| feed.id == id);
        let feed = feed.ok_or_else(|| {
            ToolError::new(format!(
                "RSS subscription {id} was not found in this account. Check the id."
            ))
        })?;
        plan.report_change(
            Item::of(id.0, Status::Deleted).named(&feed.name),
            Change::Feed(Pair::deleted(id, FeedState::of(&feed))),
        );
        Ok(plan)
    }
}
