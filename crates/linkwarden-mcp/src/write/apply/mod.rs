//! Carries out a plan: in order, in few requests, and with a true outcome for every step.

mod collections;
mod jobs;
mod links;
mod outcome;
mod read_back;
mod tags;

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};
use std::time::Duration;

use futures_util::{StreamExt, stream};

use self::jobs::Job;
pub(super) use self::outcome::{Failure, Made, Outcome, Outcomes};
pub(super) use self::read_back::READ_BACK_DEADLINE;
use super::change::{Change, Step, StepId};
use super::flow::Cleared;
use super::reader::{SIDE_BY_SIDE, read_links};
use super::{Plan, Reader, Writes};
use crate::api::{Api, ApiError, LinkFields};
use crate::sync::Touched;

/// Once a plan's reads are older than this, a link is read again just before it is written.
const FRESH_FOR: Duration = Duration::from_secs(3);
/// After this many requests in a row without an answer, the rest is not attempted.
const OUTAGES_TO_STOP: usize = 4;

/// What the steps of one plan share.
struct Run<'a> {
    plan: &'a Plan,
    api: &'a Api,
    /// For reading back. It has slots of its own, since hung writes may hold all of the others.
    witness: Api,
    writes: &'a Writes,
    /// The count of attempts to make a collection, as far as this run knows what they made.
    collections_seen: AtomicU64,
    outages: AtomicUsize,
    has_stopped: AtomicBool,
}

/// Applies every step whose needs succeed, until the call is cancelled or Linkwarden stops answering.
pub(super) async fn all(reader: &Reader<'_>, cleared: &Cleared) -> Outcomes {
    let plan = cleared.plan();
    let run = Run {
        plan,
        api: &reader.api,
        witness: (reader.service.api.limited_to(SIDE_BY_SIDE)).within(READ_BACK_DEADLINE),
        writes: &reader.service.writes,
        collections_seen: AtomicU64::new(plan.collections_made),
        outages: AtomicUsize::new(0),
        has_stopped: AtomicBool::new(false),
    };
    let mut outcomes = Outcomes::default();
    loop {
        let wave = next_wave(plan, &mut outcomes);
        if wave.is_empty() {
            return outcomes;
        }
        let earlier = &outcomes;
        let attempts: Vec<_> = jobs::group(plan, &wave, earlier)
            .into_iter()
            .map(|job| run.attempt(reader, job, earlier))
            .collect();
        let mut finishing = stream::iter(attempts).buffer_unordered(SIDE_BY_SIDE);
        let mut finished = Vec::new();
        while let Some(mut some) = finishing.next().await {
            finished.append(&mut some);
            reader.call.progress(
                earlier.len() + finished.len(),
                Some(plan.steps.len()),
                "Writing",
            );
        }
        drop(finishing);
        // An undo lists its items in this order.
        finished.sort_by_key(|(step, _)| *step);
        outcomes.extend(finished);
    }
}

/// The steps that can run now. Those that are needless, or whose needs have failed, are settled on the way.
fn next_wave(plan: &Plan, outcomes: &mut Outcomes) -> Vec<StepId> {
    loop {
        let is_ready = |(id, step): &(StepId, &Step)| {
            outcomes.get(*id).is_none()
                && step.needs.iter().all(|need| outcomes.get(*need).is_some())
        };
        let ready: Vec<_> = plan.numbered().filter(is_ready).collect();
        let settled: Vec<_> = (ready.iter())
            .filter_map(|(id, step)| {
                match step.needs.iter().find_map(|need| outcomes.failure(*need)) {
                    Some(cause) => Some((*id, Outcome::Failed(cause.passed_on()))),
                    None => step
                        .change
                        .is_needless()
                        .then(|| (*id, Outcome::Needless(Made::as_it_stands(&step.change)))),
                }
            })
            .collect();
        if settled.is_empty() {
            let phase = ready.iter().map(|(_, step)| step.change.phase()).min();
            return ready
                .into_iter()
                .filter(|(_, step)| Some(step.change.phase()) == phase)
                .map(|(id, _)| id)
                .collect();
        }
        outcomes.extend(settled);
    }
}

impl Run<'_> {
    async fn attempt(
        &self,
        reader: &Reader<'_>,
        job: Job<'_>,
        earlier: &Outcomes,
    ) -> Vec<(StepId, Outcome)> {
        let steps = job.steps();
        if let Some(reason) = self.reason_to_stop(reader) {
            return all_failing(&steps, &reason);
        }
        let changes = || {
            steps
                .iter()
                .filter_map(|step| self.plan.steps.get(step.0))
                .map(|step| &step.change)
        };
        let library = &reader.service.library;
        let links = Touched::Links(
            changes()
                .filter_map(Change::link)
                .map(|link| link.id)
                .collect(),
        );
        let tags = Touched::Tags(changes().flat_map(Change::touched_tags).collect());

        let outcomes = if self.plan.read_at.elapsed() < FRESH_FOR {
            self.perform(job, earlier).await
        } else {
            self.perform_if_unchanged(reader, &steps, earlier).await
        };
        library.changed(&reader.api, links).await;
        library.changed(&reader.api, tags).await;
        let is_outage = |(_, outcome): &(StepId, Outcome)| matches!(outcome, Outcome::Failed(failure) if failure.is_outage);
        if !outcomes.iter().any(is_outage) {
            self.outages.store(0, Ordering::Relaxed);
        } else if self.outages.fetch_add(1, Ordering::Relaxed) + 1 >= OUTAGES_TO_STOP {
            self.has_stopped.store(true, Ordering::Relaxed);
        }
        outcomes
    }

    fn reason_to_stop(&self, reader: &Reader<'_>) -> Option<Failure> {
        if reader.call.is_cancelled() {
            return Some(Failure::not_attempted("The call was cancelled."));
        }
        let has_stopped = self.has_stopped.load(Ordering::Relaxed);
        has_stopped.then(|| ApiError::GivenUp.into())
    }

    /// Leaves out the links that were edited elsewhere since they were read. An update would
    /// overwrite that edit, and a deletion would lose more than was approved.
    async fn perform_if_unchanged(
        &self,
        reader: &Reader<'_>,
        steps: &[StepId],
        earlier: &Outcomes,
    ) -> Vec<(StepId, Outcome)> {
        let link_of = |step: &StepId| self.plan.steps.get(step.0)?.change.link();
        let ids: Vec<_> = steps
            .iter()
            .filter_map(link_of)
            .map(|link| link.id)
            .collect();
        let now = match read_links(self.api, &ids).await {
            Ok(now) => now,
            Err(error) => return all_failing(steps, &error.into()),
        };
        if let Some(reason) = self.reason_to_stop(reader) {
            return all_failing(steps, &reason);
        }
        let (unchanged, changed): (Vec<_>, Vec<_>) = steps.iter().partition(|step| {
            link_of(step).is_none_or(|link| {
                now.get(&link.id).map(LinkFields::of) == Some(LinkFields::of(link))
            })
        });
        let why = "It was edited or deleted elsewhere during this call. Run this again.";
        let mut outcomes = all_failing(&changed, &Failure::not_attempted(why));
        for job in jobs::group(self.plan, &unchanged, earlier) {
            outcomes.extend(self.perform(job, earlier).await);
        }
        outcomes
    }

    /// An outcome for each of the job's steps.
    async fn perform(&self, job: Job<'_>, earlier: &Outcomes) -> Vec<(StepId, Outcome)> {
        let steps = job.steps();
        let outcomes = match job {
            Job::Alone(id, change) => vec![
                self.perform_alone(id, change, earlier)
                    .await
                    .unwrap_or_else(Outcome::Failed),
            ],
            Job::EditLinks(edit, links) => self.edit_links(&edit, &links.items, earlier).await,
            Job::DeleteLinks(links) => self.delete_links(&links.items).await,
            Job::DeleteArchives(links) => self.delete_archives(&links.items).await,
            Job::PutTags(tags) => self.put_tags(&tags.items).await,
            Job::DeleteTags(tags) => self.delete_tags(&tags.items).await,
        };
        steps.into_iter().zip(outcomes).collect()
    }

    async fn perform_alone(
        &self,
        id: StepId,
        change: &Change,
        earlier: &Outcomes,
    ) -> Result<Outcome, Failure> {
        let made = match change {
            Change::CreateCollection { fields, parent } => {
                let parent = parent
                    .map(|parent| earlier.collection(parent))
                    .transpose()?;
                return self.create_collection(fields, parent).await;
            }
            Change::UpdateCollection { before, fields } => {
                self.update_collection(before, fields).await
            }
            Change::DeleteCollection(doomed) => self.delete_collection(doomed.root.id).await,
            Change::LeaveCollection(collection) => self.delete_collection(collection.id).await,
            Change::DeleteEmptyCollection(collection) => {
                self.delete_empty_collection(collection.id).await
            }
            Change::CreateLink(creation) => return self.create_link(id, creation, earlier).await,
            Change::EditLink(edit) => self.edit_link(edit, earlier).await,
            Change::Rearchive(link) => self.rearchive(link).await,
            Change::RenameTag { tag, name } => self.rename_tag(tag, name).await,
            Change::MergeTags { name, .. } => self.merge_tags(&change.touched_tags(), name).await,
            Change::DeleteTag(tag) => self.delete_tag(tag).await,
            Change::CreateFeed {
                name,
                url,
                collection,
            } => {
                self.create_feed(name, url, earlier.collection(*collection)?)
                    .await
            }
            Change::DeleteFeed(feed) => self.delete_feed(feed.id).await,
            Change::PutHighlight { link, fields, .. } => {
                self.put_highlight(earlier.link(*link)?, fields).await
            }
            Change::DeleteHighlight { link, highlight } => {
                self.delete_highlight(*link, highlight.id).await
            }
            Change::DeleteLink { link, .. } => return only(self.delete_links(&[link]).await),
            Change::DeleteArchives(link) => return only(self.delete_archives(&[link]).await),
            Change::PutTag { name, settings, .. } => {
                return only(self.put_tags(&[(name, *settings)]).await);
            }
        };
        made.map(Outcome::Done)
    }
}

fn all_failing(steps: &[StepId], failure: &Failure) -> Vec<(StepId, Outcome)> {
    let failed = |step: &StepId| (*step, Outcome::Failed(failure.clone()));
    steps.iter().map(failed).collect()
}

fn only(mut outcomes: Vec<Outcome>) -> Result<Outcome, Failure> {
    outcomes
        .pop()
        .ok_or_else(|| Failure::not_attempted("There was nothing to send."))
}
