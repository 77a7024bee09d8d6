//! RSS subscriptions.

use super::plan::{Item, Plan, Right};
use super::run::{Outcome, Ready, Run, settle};
use super::stake::{Kind, Stake};
use super::status::{Problem, Status};
use crate::api::{Api, ApiError, Feed, FeedId, Version};
use crate::history::change::{Change, FeedPair, FeedState, Pair};
use crate::transfer::feeds::resubscribe;

/// Subscribing again saves all of a feed's present items.
pub(super) const ITEMS_RETURN: &str = "A subscription that comes back saves those of its feed's items again that were deleted or moved.";

pub(super) fn stakes(pair: &FeedPair) -> Vec<Stake> {
    let name = pair.each().next().map_or("", |state| &state.name);
    match pair.after {
        Some(_) => vec![Stake::new(Kind::CreateFeed, None, name)],
        None => vec![
            Stake::new(Kind::DeleteFeed, Some(pair.id.0), name),
            Stake::loss(ITEMS_RETURN),
        ],
    }
}

pub(super) async fn send(run: &Run<'_>, ready: &Ready, pair: &FeedPair) -> Outcome {
    run.record(ready)?;
    let feed = match &pair.after {
        None => {
            return delete(run.api, pair.id)
                .await
                .map(|()| ready.step.change.clone().into());
        }
        Some(state) if ready.step.change.id().is_none() => subscribe(run.api, state).await?,
        Some(FeedState {
            name,
            url,
            collection,
            ..
        }) => {
            let made = resubscribe(run.api, name, url, *collection).await;
            made.map_err(|error| {
                Problem::from(error).becoming(Status::Unknown, "The subscription may be back.")
            })?
        }
    };
    Ok(Change::made_feed(&feed).into())
}

/// Linkwarden stores a subscription even if it cannot read a feed at its URL.
async fn subscribe(api: &Api, state: &FeedState) -> Result<Feed, Problem> {
    let reports_errors = api.is_at_least(Version::FEED_ERRORS).await?;
    let written = api
        .create_feed(&state.name, &state.url, state.collection)
        .await;
    let is_settled = written
        .as_ref()
        .map_or_else(|error| !error.may_have_landed(), |_| reports_errors);
    if is_settled {
        return Ok(written?);
    }
    let stored = api
        .feeds()
        .await
        .map(|all| all.into_iter().find(|feed| feed.name == state.name));
    let unread = match (&written, &stored) {
        (Err(ApiError::Internal(_)), Ok(Some(feed))) => feed,
        (Ok(_), Ok(Some(feed))) if feed.last_build_date.is_none() => feed,
        (Err(error), Ok(Some(feed))) if error.is_timeout() && feed.last_build_date.is_none() => {
            return Err(Problem::new(
                Status::Unknown,
                format!(
                    "{error} It has stored subscription {}, but whether it can read that feed is \
                     unknown. Check with list_rss_subscriptions.",
                    feed.id
                ),
            ));
        }
        _ => return settle(written, async { stored }).await,
    };
    let why = "Linkwarden could not read a feed at that URL. Check that it is RSS or Atom.";
    Err(match delete(api, unread.id).await {
        Ok(()) => Problem::new(Status::Failed, why),
        Err(_) => Problem::new(
            Status::Partial,
            format!(
                "{why} It stored subscription {} all the same, which may have to be deleted.",
                unread.id
            ),
        ),
    })
}

async fn delete(api: &Api, id: FeedId) -> Result<(), Problem> {
    let gone = async {
        Ok(api
            .feeds()
            .await?
            .iter()
            .all(|feed| feed.id != id)
            .then_some(()))
    };
    settle(api.delete_feed(id).await, gone).await
}

/// Plans the way back from a change, as part of `item`.
pub(super) fn revert(
    plan: &mut Plan,
    feeds: &[Feed],
    pair: &FeedPair,
    item: &mut Item,
) -> Result<(), Problem> {
    let Some(state) = pair.each().next() else {
        return Ok(());
    };
    item.name = Some(state.name.clone());
    let change = match (
        feeds.iter().find(|feed| feed.name == state.name),
        &pair.before,
    ) {
        (Some(now), _) if now.url != state.url => {
            return Err(Problem::new(
                Status::Conflict,
                "Another subscription has its name now.",
            ));
        }
        (Some(now), None) => Pair::deleted(now.id, FeedState::of(now)),
        (None, Some(deleted)) => {
            plan.check_right(deleted.collection, Right::Create)?;
            Pair::created(pair.id, deleted.clone())
        }
        _ => return Ok(()),
    };
    item.steps.push(plan.push(Change::Feed(change)));
    Ok(())
}
