//! What the steps of a running plan share: the history, and the one way to settle a doubtful write.

use std::collections::HashMap;
use std::path::Path;
use std::time::Duration;

use parking_lot::Mutex;

use super::plan::{Plan, Step, StepId};
use super::session::Session;
use super::status::{Problem, Status};
use crate::api::{Api, ApiError, Link, LinkFilter, LinkId};
use crate::history::change::{Change, LinkPair, NewIds};
use crate::history::store::{History, HistoryEntry, StepKey};

/// A read that is older is made again before a write is built from it. Reads that were sent
/// together come in within this time, so a quick call reads nothing twice.
const FRESH: Duration = Duration::from_millis(30);

/// What a step came to.
pub(super) type Outcome = Result<Done, Problem>;

/// A step that succeeded, or did at least a part.
#[derive(Debug, Clone, Default)]
pub(super) struct Done {
    /// What it changed. `None` if things stood as wanted.
    pub change: Option<Change>,
    /// The link as it is now.
    pub link: Option<Box<Link>>,
    /// Why the rest is missing.
    pub shortfall: Option<Problem>,
    /// Something that the caller should know.
    pub warning: Option<&'static str>,
}

impl From<Change> for Done {
    fn from(change: Change) -> Self {
        Self {
            change: Some(change),
            ..Self::default()
        }
    }
}

/// A step that is ready to be sent, with the ids that earlier steps have made.
pub(super) struct Ready {
    pub id: StepId,
    pub step: Step,
}

impl Ready {
    /// Its change, if that is to a link.
    pub fn link(&self) -> Option<&LinkPair> {
        match &self.step.change {
            Change::Link(pair) => Some(pair),
            _ => None,
        }
    }
}

/// The links that the steps change.
pub(super) fn link_ids<'a>(steps: impl IntoIterator<Item = &'a Ready>) -> Vec<LinkId> {
    let pairs = steps.into_iter().filter_map(Ready::link);
    pairs.map(|pair| pair.id).collect()
}

/// A plan that is being applied.
pub(super) struct Run<'a> {
    pub session: &'a Session<'a>,
    pub api: &'a Api,
    pub plan: &'a Plan,
    /// `None` if nothing can be, or is to be, written down.
    history: Option<(&'a History, &'a HistoryEntry)>,
    stored: Mutex<HashMap<StepId, StepKey>>,
}

impl<'a> Run<'a> {
    pub fn new(
        session: &'a Session<'a>,
        plan: &'a Plan,
        history: Option<(&'a History, &'a HistoryEntry)>,
    ) -> Self {
        Self {
            session,
            api: &session.api,
            plan,
            history,
            stored: Mutex::default(),
        }
    }

    /// The folder of kept files.
    pub fn bin(&self) -> Option<&Path> {
        self.history?.0.bin()
    }

    /// Whether what the plan read is still good enough to build a write from.
    pub fn is_fresh(&self) -> bool {
        self.api.has_read_within(FRESH)
    }

    /// Those of the links that exist, as they are now.
    pub async fn fresh_links(&self, ids: &[LinkId]) -> Result<HashMap<LinkId, Link>, ApiError> {
        match self.is_fresh() {
            true => Ok(self
                .planned(ids)
                .map(|link| (link.id, link.clone()))
                .collect()),
            false => self.api.links_among(&self.list_of(ids), ids).await,
        }
    }

    /// As many of the links as one round of requests brings, as they are now.
    pub async fn fresh_neighbours(&self, ids: &[LinkId]) -> Result<Vec<Link>, ApiError> {
        match self.is_fresh() {
            true => Ok(self.planned(ids).cloned().collect()),
            false => self.api.neighbours(&self.list_of(ids), ids).await,
        }
    }

    fn planned(&self, ids: &[LinkId]) -> impl Iterator<Item = &Link> {
        ids.iter().filter_map(|id| self.plan.links.get(id))
    }

    fn list_of(&self, ids: &[LinkId]) -> LinkFilter {
        let links = self.planned(ids);
        LinkFilter::holding(
            links.map(|link| (link.collection_id, link.tags.iter().map(|tag| tag.id))),
        )
    }

    /// Writes down a step as it is planned. Call this before its request.
    pub fn record(&self, ready: &Ready) -> Result<(), Problem> {
        self.record_as(ready, &ready.step.change)
    }

    /// As [`Run::record`], for steps that share a request.
    pub fn record_all<'s>(
        &self,
        steps: impl IntoIterator<Item = &'s Ready>,
    ) -> Result<(), Problem> {
        self.write_down(steps.into_iter().map(|ready| (ready, &ready.step.change)))
    }

    /// Writes down those of the steps that have passed their `checks`. If that fails, none has passed.
    pub fn record_passed<T>(&self, steps: &[Ready], checks: &mut [Result<T, Problem>]) {
        let passed = steps
            .iter()
            .zip(&*checks)
            .filter(|(_, check)| check.is_ok());
        if let Err(problem) = self.record_all(passed.map(|(ready, _)| ready)) {
            let passed = checks.iter_mut().filter(|check| check.is_ok());
            passed.for_each(|check| *check = Err(problem.clone()));
        }
    }

    /// Takes a step that has been taken back out of the history.
    pub fn forget(&self, id: StepId) {
        let key = self.stored.lock().remove(&id);
        if let Some(((history, _), key)) = self.history.zip(key)
            && let Err(error) = history.remove_step(key)
        {
            tracing::warn!("{error}");
        }
    }

    /// As [`Run::record`], for a change that was built anew from a fresh read.
    pub fn record_as(&self, ready: &Ready, change: &Change) -> Result<(), Problem> {
        self.write_down([(ready, change)].into_iter())
    }

    fn write_down<'s>(
        &self,
        steps: impl Iterator<Item = (&'s Ready, &'s Change)>,
    ) -> Result<(), Problem> {
        let Some((history, entry)) = self.history else {
            return Ok(());
        };
        let (ids, changes): (Vec<_>, Vec<_>) = steps
            .map(|(ready, change)| (ready.id, with_implied(change, &ready.step)))
            .unzip();
        let keys = history.add_steps(entry, &Vec::from_iter(changes.iter().map(Vec::as_slice)));
        let keys = keys.map_err(|error| Problem::new(Status::NotAttempted, error.to_string()))?;
        self.stored.lock().extend(ids.into_iter().zip(keys));
        Ok(())
    }

    /// Writes down what a step came to. One whose outcome is in doubt stays as it was sent.
    pub fn record_outcome(&self, ready: &Ready, outcome: &Outcome) {
        let key = self.stored.lock().get(&ready.id).copied();
        let Some(((history, _), key)) = self.history.zip(key) else {
            return;
        };
        let recorded = match outcome {
            Ok(Done {
                change: Some(change),
                shortfall,
                ..
            }) => {
                let mut new_ids = NewIds::default();
                new_ids.learn(&ready.step.change, change);
                let mut changes = with_implied(change, &ready.step);
                // Files that may not all be back are not recorded as back.
                for change in changes.iter_mut().filter(|_| shortfall.is_some()) {
                    if let Change::Files(pair) = change {
                        pair.after.iter_mut().for_each(Vec::clear);
                    }
                }
                history.confirm_step(key, &changes, &new_ids)
            }
            Err(problem) if problem.status.is_in_doubt() => Ok(()),
            _ => history.remove_step(key),
        };
        // An undo reads the library anyway, and so copes with a step that stays in doubt.
        if let Err(error) = recorded {
            tracing::warn!("{error}");
        }
    }
}

fn with_implied(change: &Change, step: &Step) -> Vec<Change> {
    std::iter::once(change)
        .chain(&step.implied)
        .cloned()
        .collect()
}

/// The result of a write. If that is in doubt, `read_back` tells by finding what it made.
pub(super) async fn settle<T>(
    written: Result<T, ApiError>,
    read_back: impl Future<Output = Result<Option<T>, ApiError>>,
) -> Result<T, Problem> {
    match written {
        Err(error) if error.may_have_landed() => match read_back.await {
            Ok(Some(made)) => Ok(made),
            seen => Err(Problem::of_write(&error, seen.is_ok())),
        },
        written => Ok(written?),
    }
}

/// The outcome for one of several records that a request wrote. `seen` is `None` if they could not
/// be read back, and otherwise holds what was done to this one.
pub(super) fn judge(error: Option<&ApiError>, seen: Option<Option<Done>>) -> Outcome {
    match (seen, error) {
        (Some(Some(done)), _) => Ok(done),
        (seen, Some(error)) => Err(Problem::of_write(error, seen.is_some())),
        (Some(None), None) => Err(Problem::not_shown()),
        (None, None) => Err(Problem::new(
            Status::Unknown,
            "Linkwarden reported success, but the change could not be read back.",
        )),
    }
}
