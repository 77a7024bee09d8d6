//! Applying and verifying changes to tags.

use super::outcome::judge;
use super::read_back::Unconfirmed;
use super::{Failure, Made, Outcome, Run};
use crate::api::{ApiError, Tag, TagId, TagSettings, Version};
use crate::library::fold::caseless;
use crate::write::Claim;
use crate::write::claims::Held;
use crate::write::reader::read_tags_named;

impl Run<'_> {
    /// Keeps two requests from making one tag at the same moment.
    pub(super) async fn claim_tag_names(&self, names: &[impl AsRef<str>]) -> Held<'_> {
        let claims = names
            .iter()
            .map(|name| Claim::TagName(caseless(name.as_ref())))
            .collect();
        self.writes.names.acquire(claims).await
    }

    async fn own_tags_named(&self, names: &[String]) -> Result<Vec<Tag>, ApiError> {
        let mut tags = read_tags_named(&self.witness, names).await?;
        tags.retain(|tag| tag.owner_id == self.plan.me && names.contains(&tag.name));
        Ok(tags)
    }

    pub(super) async fn put_tags(&self, wanted: &[(&str, Option<TagSettings>)]) -> Vec<Outcome> {
        let names: Vec<_> = wanted
            .iter()
            .map(|(name, _)| name.trim().to_owned())
            .collect();
        let find = |tags: &[Tag], (name, settings): &(&str, Option<TagSettings>)| {
            let is_it = |tag: &&Tag| {
                tag.name == name.trim() && settings.is_none_or(|settings| settings == tag.settings)
            };
            tags.iter().find(is_it).map(|tag| Made::Id(tag.id.0))
        };
        let has_all = |tags: &Vec<Tag>| wanted.iter().all(|one| find(tags, one).is_some());
        let read_back = || self.own_tags_named(&names);
        let naming = self.claim_tag_names(&names).await;
        let sent = self
            .watch(self.api.put_tags(wanted), read_back, has_all)
            .await;
        drop(naming);
        let (error, tags) = match sent {
            Ok(tags) if has_all(&tags) => (None, Some(tags)),
            Ok(_) => (None, read_back().await.ok()),
            Err(Unconfirmed { error, seen }) => (Some(error), seen),
        };
        wanted
            .iter()
            .map(|one| judge(error.as_ref(), tags.as_ref().map(|tags| find(tags, one))))
            .collect()
    }

    pub(super) async fn rename_tag(&self, tag: &Tag, name: &str) -> Result<Made, Failure> {
        let write = self.api.rename_tag(tag.id, name);
        let renamed = || async {
            Ok(self
                .own_tags_named(&[name.to_owned()])
                .await?
                .into_iter()
                .find(|now| now.id == tag.id))
        };
        self.settle(write, renamed)
            .await
            .map(|tag| Made::Id(tag.id.0))
    }

    pub(super) async fn merge_tags(&self, ids: &[TagId], name: &str) -> Result<Made, Failure> {
        let _naming = self.claim_tag_names(&[name]).await;
        let write = self.api.merge_tags(ids, name);
        let merged = || async {
            Ok(self
                .own_tags_named(&[name.to_owned()])
                .await?
                .into_iter()
                .find(|now| !ids.contains(&now.id)))
        };
        self.settle(write, merged)
            .await
            .map(|tag| Made::Id(tag.id.0))
    }

    pub(super) async fn delete_tag(&self, tag: &Tag) -> Result<Made, Failure> {
        let write = self.api.delete_tag(tag.id);
        let gone = || async { Ok(self.remaining(&[tag]).await?.is_empty().then_some(())) };
        self.settle(write, gone).await.map(|()| Made::Nothing)
    }

    pub(super) async fn delete_tags(&self, tags: &[&Tag]) -> Vec<Outcome> {
        match self.api.is_at_least(Version::TAG_BATCHES).await {
            Ok(true) => {}
            Ok(false) => return self.delete_tags_singly(tags).await,
            Err(error) => return vec![Outcome::Failed(error.into()); tags.len()],
        }
        let ids: Vec<_> = tags.iter().map(|tag| tag.id).collect();
        let sent = self.watch(
            self.api.delete_tags(&ids),
            || self.remaining(tags),
            Vec::is_empty,
        );
        let (error, remaining) = match sent.await {
            Ok(deleted) if deleted == ids.len() => (None, Some(Vec::new())),
            Ok(_) => (None, self.remaining(tags).await.ok()),
            Err(Unconfirmed { error, seen }) => (Some(error), seen),
        };
        let seen = |id: &TagId| {
            remaining
                .as_ref()
                .map(|remaining| (!remaining.contains(id)).then_some(Made::Nothing))
        };
        ids.iter()
            .map(|id| judge(error.as_ref(), seen(id)))
            .collect()
    }

    async fn delete_tags_singly(&self, tags: &[&Tag]) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        for tag in tags {
            outcomes.push(match outcomes.last() {
                Some(Outcome::Failed(failure)) => Outcome::Failed(failure.passed_on()),
                _ => self
                    .delete_tag(tag)
                    .await
                    .map_or_else(Outcome::Failed, Outcome::Done),
            });
        }
        outcomes
    }

    async fn remaining(&self, tags: &[&Tag]) -> Result<Vec<TagId>, ApiError> {
        let names: Vec<_> = tags.iter().map(|tag| tag.name.clone()).collect();
        Ok(self
            .own_tags_named(&names)
            .await?
            .iter()
            .map(|tag| tag.id)
            .collect())
    }
}
