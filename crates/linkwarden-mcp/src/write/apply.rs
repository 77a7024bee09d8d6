//! Runs a plan's steps, additions before removals, so that a crash between two loses nothing.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::time::Instant;

use super::link::{bulk, create, delete, update};
use super::plan::{Role, Step};
use super::run::{Done, Outcome, Ready, Run};
use super::status::{Problem, Status};
use super::turn::Turn;
use super::{collection, feed, files, highlight, tag};
use crate::api::{BulkEdit, REQUESTS_AT_ONCE, Version};
use crate::history::change::{Change, NewIds};

/// After this many requests in a row without an answer from Linkwarden, no more are sent.
const MOST_OUTAGES: usize = 4;
/// Fewer like edits are sent one by one.
const WORTH_A_BULK_EDIT: usize = 4;

/// The order in which steps are applied.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Phase {
    Names,
    LinksThatMakeTags,
    Links,
    Attachments,
    Removals,
    Containers,
}

/// How a step is sent. Steps of one route share a job.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Route {
    /// In the plan's order, since one may need the last.
    OneByOne,
    Alone,
    PutTags,
    DeleteTags,
    DatedLinks,
    BulkEdit(BulkEdit),
    DeleteLinks,
    DeleteArchives,
}

impl Route {
    /// How many of a call's requests a job may need at once. Jobs that would need more wait, since
    /// a write must not queue behind others' reads while its own grows old.
    fn width(&self) -> usize {
        match self {
            Self::BulkEdit(_) => bulk::READS_AT_ONCE,
            Self::DeleteLinks | Self::DeleteArchives => REQUESTS_AT_ONCE,
            _ => 1,
        }
    }
}

fn classify(step: &Step) -> (Phase, Route) {
    let deletes = step.change.deletes();
    match &step.change {
        Change::Collection(_) if deletes => (Phase::Containers, Route::OneByOne),
        Change::Collection(_) => (Phase::Names, Route::OneByOne),
        Change::Tag(_) if deletes => (Phase::Containers, Route::DeleteTags),
        Change::Tag(_) if !step.implied.is_empty() => (Phase::Removals, Route::Alone),
        Change::Tag(pair) if tag::apply::renames(pair) => (Phase::Names, Route::Alone),
        Change::Tag(_) => (Phase::Names, Route::PutTags),
        Change::Link(_) if deletes => (Phase::Removals, Route::DeleteLinks),
        Change::Link(_) if step.role == Role::MakesTags => {
            (Phase::LinksThatMakeTags, Route::OneByOne)
        }
        Change::Link(pair) if create::is_dated(pair) => (Phase::Links, Route::DatedLinks),
        Change::Link(pair) => (
            Phase::Links,
            bulk::edit_of(pair).map_or(Route::Alone, Route::BulkEdit),
        ),
        Change::Files(_) if deletes => (Phase::Removals, Route::DeleteArchives),
        _ if deletes => (Phase::Removals, Route::Alone),
        _ => (Phase::Attachments, Route::Alone),
    }
}

/// The outcome of each step.
pub(super) struct Outcomes {
    pub steps: Vec<Outcome>,
    /// Some were left out because the time for one call was up.
    pub ran_out_of_time: bool,
}

struct Progress<'a> {
    run: &'a Run<'a>,
    until: Option<Instant>,
    has_begun: AtomicBool,
    outcomes: Mutex<BTreeMap<usize, Outcome>>,
    new_ids: Mutex<NewIds>,
    outages: AtomicUsize,
    overdue: AtomicUsize,
}

/// Applies all steps. After `until` it starts none, unless nothing has been sent yet.
pub(super) async fn all(run: &Run<'_>, turn: &mut Turn<'_>, until: Option<Instant>) -> Outcomes {
    let progress = Progress {
        run,
        until,
        has_begun: AtomicBool::new(false),
        outcomes: Mutex::default(),
        new_ids: Mutex::default(),
        outages: AtomicUsize::new(0),
        overdue: AtomicUsize::new(0),
    };
    let mut phases: BTreeMap<Phase, Vec<usize>> = BTreeMap::new();
    for (id, step) in run.plan.steps.iter().enumerate() {
        phases.entry(classify(step).0).or_default().push(id);
    }
    for (phase, ids) in phases {
        if phase >= Phase::Links {
            turn.finish_naming();
        }
        let jobs = stream::iter(progress.jobs(ids).await);
        let (progress, room) = (&progress, &Semaphore::new(REQUESTS_AT_ONCE));
        let run_job = |(route, ids): (Route, _)| async move {
            let _room = room.acquire_many(route.width() as u32).await;
            progress.run_job(route, ids).await;
        };
        jobs.for_each_concurrent(REQUESTS_AT_ONCE, run_job).await;
    }
    Outcomes {
        steps: progress.outcomes.into_inner().into_values().collect(),
        ran_out_of_time: progress.overdue.into_inner() > 0,
    }
}

impl Progress<'_> {
    async fn jobs(&self, ids: Vec<usize>) -> Vec<(Route, Vec<usize>)> {
        let mut routes: BTreeMap<Route, Vec<usize>> = BTreeMap::new();
        for (id, step) in ids
            .into_iter()
            .filter_map(|id| Some((id, self.current(id)?)))
        {
            routes.entry(classify(&step).1).or_default().push(id);
        }
        let mut jobs = Vec::new();
        for (mut route, ids) in routes {
            if matches!(route, Route::BulkEdit(_)) && !self.is_worth_bulk(ids.len()).await {
                route = Route::Alone;
            }
            let size = match route {
                Route::Alone => 1,
                Route::BulkEdit(_) => bulk::job_size(ids.len()),
                Route::PutTags => 50,
                Route::DeleteLinks | Route::DeleteArchives => delete::LINKS_PER_REQUEST,
                Route::DeleteTags => 1000,
                Route::OneByOne | Route::DatedLinks => usize::MAX,
            };
            jobs.extend(ids.chunks(size).map(|ids| (route.clone(), ids.to_vec())));
        }
        jobs
    }

    async fn is_worth_bulk(&self, links: usize) -> bool {
        let api = self.run.api;
        links >= WORTH_A_BULK_EDIT && api.is_at_least(Version::BULK_BY_ID).await.unwrap_or(false)
    }

    /// A step with the ids that earlier ones have made.
    fn current(&self, id: usize) -> Option<Step> {
        let mut step = self.run.plan.steps.get(id)?.clone();
        self.new_ids.lock().update(&mut step.change);
        Some(step)
    }

    async fn run_job(&self, route: Route, ids: Vec<usize>) {
        let at_once = match route {
            Route::OneByOne => 1,
            Route::DatedLinks => create::dated_at_once(self.run.plan),
            Route::BulkEdit(_) => bulk::LINKS_PER_REQUEST,
            _ => usize::MAX,
        };
        let (run, mut bulk_sent) = (self.run, Vec::new());
        for ids in ids.chunks(at_once) {
            let mut ready: Vec<_> = ids.iter().filter_map(|id| self.make_ready(*id)).collect();
            let Some(first) = ready.first_mut() else {
                continue;
            };
            self.has_begun.store(true, Ordering::Relaxed);
            let outcomes = match &route {
                Route::Alone | Route::OneByOne => vec![send_one(run, first).await],
                Route::PutTags => tag::apply::put(run, &ready).await,
                Route::DeleteTags => tag::apply::delete(run, &ready).await,
                Route::DatedLinks => create::send_dated(run, &ready).await,
                Route::DeleteLinks => delete::send(run, &mut ready).await,
                Route::DeleteArchives => files::delete(run, &ready).await,
                Route::BulkEdit(edit) => {
                    let (unedited, edited) = bulk::unedited(run, ready).await;
                    if !unedited.is_empty() {
                        let sent = bulk::send(run, edit, &unedited).await;
                        self.count_outage(sent.is_outage());
                        bulk_sent.push((unedited, sent));
                    }
                    let alone = |ready: Ready| Box::pin(self.run_job(Route::Alone, vec![ready.id]));
                    stream::iter(edited)
                        .for_each_concurrent(route.width(), alone)
                        .await;
                    continue;
                }
            };
            self.count_outage(
                outcomes
                    .iter()
                    .any(|one| one.as_ref().is_err_and(|why| why.is_outage)),
            );
            ready
                .iter()
                .zip(outcomes)
                .for_each(|(ready, outcome)| self.finish(ready, outcome));
        }
        for (ready, outcome) in bulk::check(run, &bulk_sent).await {
            self.finish(ready, outcome);
        }
    }

    /// The step, unless it is not to be sent. Then it has its outcome.
    fn make_ready(&self, id: usize) -> Option<Ready> {
        let step = self.current(id)?;
        let outcome = match self.obstacle(&step) {
            Some(reason) => Err(Problem::new(Status::NotAttempted, reason)),
            None if is_needless(&step) => Ok(Done::default()),
            None => return Some(Ready { id, step }),
        };
        self.finish(&Ready { id, step }, outcome);
        None
    }

    fn obstacle(&self, step: &Step) -> Option<String> {
        let outcomes = self.outcomes.lock();
        let failure = step
            .needs
            .iter()
            .find_map(|need| match outcomes.get(need)? {
                Ok(done) => done.shortfall.as_ref().filter(|_| step.change.deletes()),
                Err(problem) => Some(problem),
            });
        let api = self.run.api;
        let reason = match failure {
            Some(problem) => &problem.message,
            None if is_needless(step) => return None,
            None if self.run.session.call.is_cancelled() => &Problem::cancelled().message,
            None if api.has_timed_out() || self.outages.load(Ordering::Relaxed) >= MOST_OUTAGES => {
                "Linkwarden stopped answering. Run this again later."
            }
            None if self.is_overdue() => {
                self.overdue.fetch_add(1, Ordering::Relaxed);
                "The time for one call was up."
            }
            None => return None,
        };
        Some(reason.to_owned())
    }

    fn is_overdue(&self) -> bool {
        self.has_begun.load(Ordering::Relaxed)
            && self.until.is_some_and(|until| until < Instant::now())
    }

    fn count_outage(&self, is_outage: bool) {
        let count =
            |before| (before < MOST_OUTAGES).then_some(if is_outage { before + 1 } else { 0 });
        let _ = self
            .outages
            .try_update(Ordering::Relaxed, Ordering::Relaxed, count);
    }

    fn finish(&self, ready: &Ready, outcome: Outcome) {
        self.run.record_outcome(ready, &outcome);
        if let Ok(Done {
            change: Some(done), ..
        }) = &outcome
        {
            self.new_ids.lock().learn(&ready.step.change, done);
        }
        let mut outcomes = self.outcomes.lock();
        outcomes.insert(ready.id, outcome);
        let total = self.run.plan.steps.len();
        self.run
            .session
            .call
            .progress(outcomes.len(), Some(total), "Writing");
    }
}

pub(super) fn is_needless(step: &Step) -> bool {
    step.change.is_empty() && step.implied.is_empty()
}

async fn send_one(run: &Run<'_>, ready: &mut Ready) -> Outcome {
    match &ready.step.change {
        Change::Link(pair) if pair.before.is_none() => create::send(run, ready, pair).await,
        Change::Link(pair) => update::send(run, ready, pair).await,
        Change::Tag(pair) => tag::apply::rename_or_merge(run, ready, pair).await,
        Change::Collection(pair) => {
            // A deletion adds the highlights that it finds to its step.
            let pair = pair.clone();
            collection::apply::send(run, ready, &pair).await
        }
        Change::Membership(id) => collection::apply::leave(run, ready, *id).await,
        Change::Feed(pair) => feed::send(run, ready, pair).await,
        Change::Highlight(pair) => highlight::send(run, ready, pair).await,
        Change::Files(pair) => files::restore(run, ready, pair).await,
    }
}
