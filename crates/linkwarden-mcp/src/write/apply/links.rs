//! Applying and verifying changes to links and their highlights.

use std::collections::HashMap;

use super::outcome::judge;
use super::read_back::Unconfirmed;
use super::{Failure, Made, Outcome, Outcomes, Run};
use crate::api::{
    ApiError, ArchiveState, BulkEdit, BulkTarget, Highlight, HighlightFields, HighlightId, Link,
    LinkFields, LinkFilter, LinkId, Record, UserId, if_found,
};
use crate::write::Status;
use crate::write::change::{LinkCreation, LinkEdit, StepId};
use crate::write::reader::read_links;

impl Run<'_> {
    pub(super) async fn create_link(
        &self,
        step: StepId,
        creation: &LinkCreation,
        earlier: &Outcomes,
    ) -> Result<Outcome, Failure> {
        let fields = creation
            .fields
            .clone()
            .in_collection(earlier.collection(creation.fields.collection)?);
        let naming = self.claim_tag_names(&creation.new_tags).await;
        let write = self.api.create_link(&fields);
        // Copies of one URL are made one after another, so that each can be told from the last.
        let needs = self
            .plan
            .steps
            .get(step.0)
            .into_iter()
            .flat_map(|step| &step.needs);
        let twins = needs.filter_map(|need| match earlier.made(*need)? {
            Made::Link(link) => Some(link.id),
            _ => None,
        });
        let newer_than = twins.max().max(creation.newer_than);
        let link = self
            .settle(write, || async {
                let filter = LinkFilter {
                    collection: Some(fields.collection),
                    ..LinkFilter::default()
                };
                let newest = self.witness.search_page(&filter, None).await?.links;
                Ok(newest
                    .into_iter()
                    .find(|link| link.url == fields.as_stored().url && Some(link.id) > newer_than))
            })
            .await?;
        drop(naming);
        // Creation takes no pin or icon, and fills in an empty title.
        if creation.restores.is_none() || LinkFields::of(&link) == fields.as_stored() {
            return Ok(Outcome::Done(link.into()));
        }
        Ok(
            match self.write_fields(&link, creation.owner, &fields).await {
                Ok(link) => Outcome::Done(link.into()),
                Err(failure) => {
                    let message = format!(
                        "The link is back, but perhaps without its pin or icon. {}",
                        failure.message
                    );
                    Outcome::Flawed(
                        link.into(),
                        Failure {
                            status: Status::Partial,
                            message,
                            ..failure
                        },
                    )
                }
            },
        )
    }

    pub(super) async fn edit_link(
        &self,
        edit: &LinkEdit,
        earlier: &Outcomes,
    ) -> Result<Made, Failure> {
        let fields = edit
            .after
            .clone()
            .in_collection(earlier.collection(edit.after.collection)?);
        let _naming = self.claim_tag_names(&edit.new_tags).await;
        self.write_fields(&edit.before, edit.owner, &fields)
            .await
            .map(Made::from)
    }

    /// A member's pin and other fields take a request each, because Linkwarden drops the fields
    /// when they come together.
    async fn write_fields(
        &self,
        link: &Link,
        owner: UserId,
        fields: &LinkFields,
    ) -> Result<Link, Failure> {
        let unpinned = LinkFields {
            pinned: link.pinned,
            ..fields.clone()
        };
        if owner == self.plan.me || fields.pinned == link.pinned || unpinned == LinkFields::of(link)
        {
            return self.put(link, owner, fields).await;
        }
        let edited = self.put(link, owner, &unpinned).await?;
        self.put(&edited, owner, fields)
            .await
            .map_err(|failure| Failure {
                status: Status::Partial,
                message: format!("All but the pin was changed. {}", failure.message),
                ..failure
            })
    }

    async fn put(&self, link: &Link, owner: UserId, fields: &LinkFields) -> Result<Link, Failure> {
        let me = self.plan.me;
        // A member's reply leaves out the pin, and after pinning the tags too.
        let write = async {
            if fields.pinned == link.pinned {
                let new = self.api.update_link(link.id, owner, fields).await?;
                return Ok(Link {
                    pinned: link.pinned,
                    ..new
                });
            }
            let new = self.api.pin_link(link.id, owner, fields, me).await?;
            Ok(if owner == me {
                new
            } else {
                Link {
                    pinned: fields.pinned,
                    ..link.clone()
                }
            })
        };
        let read = || async { if_found(self.witness.link(link.id).await) };
        let written = self
            .settle(write, || async {
                Ok(read().await?.filter(|link| has(link, fields)))
            })
            .await?;
        if has(&written, fields) {
            return Ok(written);
        }
        let reread = read().await.ok().flatten().filter(|link| has(link, fields));
        reread.ok_or_else(|| {
            Failure::new(
                Status::Partial,
                "Linkwarden reported success, but the link differs from what was sent. Read it.",
            )
        })
    }

    pub(super) async fn edit_links(
        &self,
        bulk: &BulkEdit,
        edits: &[&LinkEdit],
        earlier: &Outcomes,
    ) -> Vec<Outcome> {
        let target = |edit: &&LinkEdit| BulkTarget {
            id: edit.before.id,
            owner: edit.owner,
            fields: LinkFields::of(&edit.before),
        };
        let targets: Vec<_> = edits.iter().map(target).collect();
        let ids: Vec<_> = targets.iter().map(|target| target.id).collect();
        let edited = |edit: &LinkEdit, now: &HashMap<LinkId, Link>| {
            let place = earlier.collection(edit.after.collection).ok()?;
            let link = now.get(&edit.before.id)?;
            has(link, &edit.after.clone().in_collection(place)).then(|| Made::from(link.clone()))
        };
        let read_back = || read_links(&self.witness, &ids);
        let sent = self.watch(self.api.update_links(&targets, bulk), read_back, |now| {
            edits.iter().all(|edit| edited(edit, now).is_some())
        });
        let (error, now) = match sent.await {
            Ok(()) => (None, read_links(self.api, &ids).await.ok()),
            Err(Unconfirmed {
                error: error @ ApiError::Refused { .. },
                ..
            }) => (Some(error), read_back().await.ok()),
            Err(Unconfirmed { error, seen }) => (Some(error), seen),
        };
        let outcome = |edit: &&LinkEdit| match (&now, &error) {
            (Some(now), _) if !now.contains_key(&edit.before.id) => Outcome::Failed(
                Failure::of_write(&ApiError::NotFound(Record::Link(edit.before.id)), true),
            ),
            // This refusal is about some of the links, and the others were changed.
            (None, Some(error)) if error.is_refusal(&[400]) => Outcome::Failed(Failure::new(
                Status::Unknown,
                format!("{error} Which links changed could not be read back."),
            )),
            _ => judge(error.as_ref(), now.as_ref().map(|now| edited(edit, now))),
        };
        edits.iter().map(outcome).collect()
    }

    pub(super) async fn delete_links(&self, links: &[&Link]) -> Vec<Outcome> {
        let ids: Vec<_> = links.iter().map(|link| link.id).collect();
        let write = self.api.delete_links(&ids);
        // All go or none, so one tells for all.
        let all_gone = || async {
            let Some(first) = ids.first() else {
                return Ok(None);
            };
            Ok(if_found(self.witness.link(*first).await)?
                .is_none()
                .then_some(()))
        };
        let outcome = self
            .settle(write, all_gone)
            .await
            .map_or_else(Outcome::Failed, |()| Outcome::Done(Made::Nothing));
        vec![outcome; links.len()]
    }

    pub(super) async fn rearchive(&self, link: &Link) -> Result<Made, Failure> {
        let write = self.api.rearchive_link(link.id);
        let requeued =
            || async { Ok(was_requeued(link, &self.witness.link(link.id).await?).then_some(())) };
        self.settle(write, requeued).await.map(|()| Made::Nothing)
    }

    pub(super) async fn delete_archives(&self, links: &[&Link]) -> Vec<Outcome> {
        let ids: Vec<_> = links.iter().map(|link| link.id).collect();
        let requeued = |link: &Link, now: &HashMap<LinkId, Link>| {
            let now = now.get(&link.id)?;
            was_requeued(link, now).then_some(Made::Nothing)
        };
        let sent = self.watch(
            self.api.delete_archives(&ids),
            || read_links(&self.witness, &ids),
            |now| links.iter().all(|link| requeued(link, now).is_some()),
        );
        // The reply comes before the deletion, so there is nothing yet to verify a success by.
        let Err(Unconfirmed { error, seen: now }) = sent.await else {
            return vec![Outcome::Done(Made::Nothing); links.len()];
        };
        let seen = |link: &Link| now.as_ref().map(|now| requeued(link, now));
        links
            .iter()
            .map(|link| judge(Some(&error), seen(link)))
            .collect()
    }

    pub(super) async fn put_highlight(
        &self,
        link: LinkId,
        fields: &HighlightFields,
    ) -> Result<Made, Failure> {
        let write = self.api.put_highlight(link, fields);
        // Linkwarden trims the passage, and keeps the old one when it updates a highlight.
        let is_it = |highlight: &Highlight| {
            HighlightFields {
                text: fields.text.clone(),
                ..HighlightFields::of(highlight)
            } == *fields
        };
        let found = || async { Ok(self.witness.highlights(link).await?.into_iter().find(is_it)) };
        self.settle(write, found)
            .await
            .map(|highlight| Made::Id(highlight.id.0))
    }

    pub(super) async fn delete_highlight(
        &self,
        link: LinkId,
        id: HighlightId,
    ) -> Result<Made, Failure> {
        let write = self.api.delete_highlight(id);
        let gone = || async {
            Ok(self
                .witness
                .highlights(link)
                .await?
                .iter()
                .all(|highlight| highlight.id != id)
                .then_some(()))
        };
        self.settle(write, gone).await.map(|()| Made::Nothing)
    }
}

fn has(link: &Link, fields: &LinkFields) -> bool {
    LinkFields::of(link).as_stored() == fields.as_stored()
}

fn was_requeued(before: &Link, now: &Link) -> bool {
    now.last_preserved != before.last_preserved
        || now
            .archives()
            .into_iter()
            .all(|state| *state == ArchiveState::Waiting)
}
