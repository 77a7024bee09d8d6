//! Applying and verifying changes to collections and feeds.

use std::sync::atomic::Ordering;

use super::read_back::Unconfirmed;
use super::{Failure, Made, Outcome, Run};
use crate::api::{ApiError, Collection, CollectionFields, CollectionId, Feed, FeedId, Version};
use crate::library::fold::caseless;
use crate::write::{Claim, Status};

impl Run<'_> {
    /// Makes the collection, unless another call has done so since this one read the list.
    pub(super) async fn create_collection(
        &self,
        fields: &CollectionFields,
        parent: Option<CollectionId>,
    ) -> Result<Outcome, Failure> {
        let is_it = |c: &Collection| {
            let is_new = self.plan.tree.get(c.id).is_none();
            is_new
                && c.parent_id == parent
                && caseless(&c.name) == caseless(&fields.name)
                && (parent.is_some() || c.owner_id == self.plan.me)
        };
        let _naming = self.writes.names.acquire(vec![Claim::Tree]).await;
        let attempts = &self.writes.collections_made;
        let list_is_whole =
            attempts.load(Ordering::Relaxed) == self.collections_seen.load(Ordering::Relaxed);
        if !list_is_whole
            && let Some(existing) = self.api.collections().await?.into_iter().find(is_it)
        {
            return Ok(Outcome::Needless(existing.into()));
        }
        let fields = CollectionFields {
            parent,
            ..fields.clone()
        };
        let write = self.api.create_collection(&fields);
        let created = self
            .settle(write, || async {
                Ok(self.witness.collections().await?.into_iter().find(is_it))
            })
            .await;
        attempts.fetch_add(1, Ordering::Relaxed);
        self.collections_seen.fetch_add(1, Ordering::Relaxed);
        created.map(|collection| Outcome::Done(collection.into()))
    }

    async fn reread(&self, id: CollectionId) -> Result<Option<Collection>, ApiError> {
        Ok(self
            .witness
            .collections()
            .await?
            .into_iter()
            .find(|collection| collection.id == id))
    }

    pub(super) async fn update_collection(
        &self,
        before: &Collection,
        fields: &CollectionFields,
    ) -> Result<Made, Failure> {
        let keeps_members = |now: &Collection| {
            before
                .members
                .iter()
                .all(|member| now.members.contains(member))
        };
        let is_done = |now: &Collection| CollectionFields::of(now) == *fields && keeps_members(now);
        // Lost members cannot wait for the deadline either: putting them back takes time too.
        let is_conclusive = |now: &Option<Collection>| {
            now.as_ref()
                .is_some_and(|now| is_done(now) || !keeps_members(now))
        };
        let write = self.api.update_collection(before, fields);
        let (error, now) = match self
            .watch(write, || self.reread(before.id), is_conclusive)
            .await
        {
            Ok(now) if is_done(&now) => return Ok(now.into()),
            Ok(_) => (None, self.reread(before.id).await.ok()),
            Err(Unconfirmed { error, seen }) => (Some(error), seen),
        };
        let failure = match &error {
            Some(error) => Failure::of_write(error, now.is_some()),
            None => Failure::new(
                Status::Unknown,
                "Linkwarden reported success, but the collection differs from what was sent.",
            ),
        };
        match now.flatten() {
            Some(now) if is_done(&now) => Ok(now.into()),
            Some(now) if !keeps_members(&now) => {
                Err(self.restore_members(before, now, failure).await)
            }
            _ => Err(failure),
        }
    }

    /// An update removes the members first, and one that then fails leaves it at that.
    async fn restore_members(
        &self,
        before: &Collection,
        now: Collection,
        failure: Failure,
    ) -> Failure {
        let fields = CollectionFields {
            members: before.members.clone(),
            ..CollectionFields::of(&now)
        };
        if self
            .witness
            .update_collection(
                &Collection {
                    members: before.members.clone(),
                    ..now
                },
                &fields,
            )
            .await
            .is_ok()
        {
            return failure;
        }
        let members = serde_json::to_string(&before.members).unwrap_or_default();
        let message = format!(
            "{} The collection has lost its members. Share it again in Linkwarden with: {members}",
            failure.message
        );
        Failure {
            status: Status::Partial,
            message,
            ..failure
        }
    }

    pub(super) async fn delete_collection(&self, id: CollectionId) -> Result<Made, Failure> {
        let gone = || async { Ok(self.reread(id).await?.is_none().then_some(())) };
        let sent = self
            .watch(self.api.leave_collection(id), gone, Option::is_some)
            .await;
        let broke_off = matches!(
            sent,
            Err(Unconfirmed {
                error: ApiError::Internal(_),
                ..
            })
        );
        let gone = sent.or_else(Unconfirmed::found);
        gone.map(|()| Made::Nothing)
            .map_err(|failure| match broke_off {
                // Linkwarden deletes from the leaves up, and not in one transaction.
                true => Failure::new(
                    Status::Unknown,
                    format!(
                        "{} Some of what was in it may be gone. Check before repeating.",
                        failure.message
                    ),
                ),
                false => failure,
            })
    }

    pub(super) async fn delete_empty_collection(&self, id: CollectionId) -> Result<Made, Failure> {
        let all = self.api.collections().await?;
        if all
            .iter()
            .any(|c| c.parent_id == Some(id) || (c.id == id && c.link_count > 0))
        {
            return Err(Failure::new(Status::Kept, "It is not empty."));
        }
        self.delete_collection(id).await
    }

    pub(super) async fn create_feed(
        &self,
        name: &str,
        url: &str,
        collection: CollectionId,
    ) -> Result<Made, Failure> {
        let stored = || async {
            Ok::<_, ApiError>(
                self.witness
                    .feeds()
                    .await?
                    .into_iter()
                    .find(|feed: &Feed| feed.name == name),
            )
        };
        let reports_errors = self.api.is_at_least(Version::FEED_ERRORS).await?;
        // What cannot be read as a feed is stored all the same.
        let write = self.api.create_feed(name, url, collection);
        let was_read = |feed: &Option<Feed>| {
            feed.as_ref()
                .is_some_and(|feed| feed.last_build_date.is_some())
        };
        let unread = match self.watch(write, stored, was_read).await {
            Err(Unconfirmed {
                error: ApiError::Internal(_),
                seen: Some(Some(feed)),
            }) => feed,
            Err(Unconfirmed {
                error,
                seen: Some(Some(feed)),
            }) if error.is_silence() && feed.last_build_date.is_none() => {
                let message = format!(
                    "{error} It has stored subscription {}, but whether it can read that feed is \
                     unknown. Check with list_rss_subscriptions.",
                    feed.id
                );
                return Err(Failure::new(Status::Unknown, message));
            }
            Ok(made) if !reports_errors => match stored().await {
                Ok(Some(feed)) if feed.last_build_date.is_none() => feed,
                _ => return Ok(Made::Id(made.id.0)),
            },
            sent => {
                return sent
                    .or_else(Unconfirmed::found)
                    .map(|feed| Made::Id(feed.id.0));
            }
        };
        let why = "Linkwarden could not read a feed at that URL. Check that it is RSS or Atom.";
        Err(match self.delete_feed(unread.id).await {
            Ok(_) => Failure::new(Status::Failed, why),
            Err(_) => {
                let message = format!(
                    "{why} It stored subscription {} all the same, which may still have to be \
                     deleted.",
                    unread.id
                );
                Failure::new(Status::Partial, message)
            }
        })
    }

    pub(super) async fn delete_feed(&self, id: FeedId) -> Result<Made, Failure> {
        let write = self.api.delete_feed(id);
        let gone = || async {
            Ok(self
                .witness
                .feeds()
                .await?
                .iter()
                .all(|feed| feed.id != id)
                .then_some(()))
        };
        self.settle(write, gone).await.map(|()| Made::Nothing)
    }
}
