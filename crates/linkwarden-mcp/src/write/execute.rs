//! Carries out a cleared plan: applies it, removes what was made in vain, and ends its entry.

use itertools::Itertools;
use tokio::time::Instant;

use super::plan::{Plan, Role};
use super::results::{Results, problem_of};
use super::run::{Done, Outcome, Run};
use super::session::Session;
use super::status::Status;
use super::turn::Turn;
use super::{apply, revert};
use crate::history::change::Change;
use crate::history::store::{History, HistoryEntry, HistoryError};
use crate::sync::Touched;
use crate::transfer::temporary;

/// A plan that destroys nothing, or no more than was approved.
pub(super) struct Cleared<'a> {
    pub plan: Plan,
    /// `None` if the history cannot be written, and the question has said so where it matters.
    pub history: Option<(&'a History, HistoryEntry)>,
    /// No step starts later.
    pub until: Option<Instant>,
}

/// Gives the results, and whether steps were left out for want of time.
pub(super) async fn execute<'a>(
    session: &Session<'a>,
    cleared: Cleared<'_>,
    mut turn: Turn<'a>,
) -> (Results, bool) {
    let Cleared {
        plan,
        history,
        until,
    } = &cleared;
    let run = Run::new(
        session,
        plan,
        history.as_ref().map(|(history, entry)| (*history, entry)),
    );
    let apply::Outcomes {
        mut steps,
        ran_out_of_time,
    } = apply::all(&run, &mut turn, *until).await;
    tell_copy(session, plan, &steps).await;
    if plan.clears_leftovers && !ran_out_of_time {
        // If they stay, the next import deletes them.
        let _ = temporary::clear(&session.api).await;
    }

    let unused = unused_prerequisites(plan, &steps);
    if !unused.is_empty() && !ran_out_of_time && !session.api.has_timed_out() {
        // Another save may be about to use them, so this needs the library to itself.
        turn = Turn::default();
        let service = session.service;
        if let Ok(alone) = service.writes.turn(&service.data, None, session.call).await {
            turn = alone;
            remove(&run, &unused, &mut steps, &mut turn).await;
        }
    }
    let change_id = history.as_ref().and_then(|(history, entry)| {
        let closed =
            close(history, entry, plan, &steps).inspect_err(|error| tracing::warn!("{error}"));
        closed.unwrap_or(false).then_some(entry.id)
    });
    drop(turn);
    (
        Results::new(&session.api, plan, &steps, change_id),
        ran_out_of_time,
    )
}

/// Ends the entry, and says whether it holds anything.
fn close(
    history: &History,
    entry: &HistoryEntry,
    plan: &Plan,
    steps: &[Outcome],
) -> Result<bool, HistoryError> {
    let problems = || steps.iter().filter_map(problem_of);
    let has_steps = history.close_entry(
        entry.id,
        !problems().any(|problem| problem.status.is_failure()),
    )?;
    // An undo that could be tried again, or that met only conflicts, leaves its change in force.
    let mut obstacles = plan.items.iter().flat_map(|item| &item.problem);
    history.add_new_ids(&plan.successors)?;
    let is_finished = !problems().any(|problem| problem.status.is_unfinished())
        && !obstacles.any(|problem| problem.status == Status::Refused)
        && (has_steps || plan.items.iter().any(|item| item.problem.is_none()));
    if let Some(undone) = plan.undoes.filter(|_| is_finished) {
        history.mark_undone(undone, entry.id)?;
    }
    Ok(has_steps)
}

/// Makes the writes show in the next search.
async fn tell_copy(session: &Session<'_>, plan: &Plan, outcomes: &[Outcome]) {
    let sent = plan
        .steps
        .iter()
        .zip(outcomes)
        .filter(|(_, outcome)| match outcome {
            Ok(done) => done.change.is_some(),
            Err(problem) => problem.status.is_in_doubt(),
        });
    let mut touched = Touched::default();
    for (step, _) in sent {
        for change in step.changes() {
            match change {
                Change::Link(pair) if !change.creates() => {
                    touched.links.push(pair.id);
                    let has_new_url = !pair.each().map(|state| &state.fields.url).all_equal();
                    let before = plan.links.get(&pair.id).filter(|_| has_new_url);
                    touched.readdressed.extend(before.cloned());
                }
                Change::Files(pair) => touched.links.push(pair.id),
                Change::Tag(_) if change.creates() => touched.new_tags = true,
                Change::Tag(_) => touched.tags = true,
                _ => {}
            }
        }
        if let Change::Highlight(pair) = &step.change {
            touched
                .highlights
                .extend(pair.each().next().map(|state| state.link));
        }
    }
    session.service.library.changed(touched).await;
}

/// The steps that made a collection or tag for steps which then all failed.
fn unused_prerequisites(plan: &Plan, outcomes: &[Outcome]) -> Vec<usize> {
    let mut needed = vec![false; plan.steps.len()];
    let steps = || plan.steps.iter().zip(outcomes).enumerate();
    let (prerequisites, others): (Vec<_>, Vec<_>) =
        steps().partition(|(_, (step, _))| step.role == Role::Prerequisite);
    // A collection comes after its parent, so children are settled first.
    for (id, (step, outcome)) in others.iter().chain(prerequisites.iter().rev()) {
        let stays = match outcome {
            Ok(_) => step.role != Role::Prerequisite || needed.get(*id) == Some(&true),
            Err(problem) => problem.status.is_in_doubt(),
        };
        for need in step.needs.iter().filter(|_| stays) {
            needed
                .get_mut(*need)
                .into_iter()
                .for_each(|need| *need = true);
        }
    }
    let unused = prerequisites
        .iter()
        .filter(|(id, (_, outcome))| outcome.is_ok() && needed.get(*id) == Some(&false));
    unused.map(|(id, _)| *id).collect()
}

/// Takes back the `unused` steps as an undo would, and forgets those that are gone.
async fn remove(run: &Run<'_>, unused: &[usize], outcomes: &mut [Outcome], turn: &mut Turn<'_>) {
    let made = |id: &usize| outcomes.get(*id)?.as_ref().ok()?.change.clone();
    let Ok(plan) = revert::plan(run.session, unused.iter().filter_map(made).collect()).await else {
        return;
    };
    let removals = apply::all(&Run::new(run.session, &plan, None), turn, None)
        .await
        .steps;
    let gone = removals
        .iter()
        .flatten()
        .filter_map(|done| done.change.as_ref());
    let gone: Vec<_> = gone
        .map(|change| (std::mem::discriminant(change), change.id()))
        .collect();
    for &id in unused {
        let Some(Ok(done)) = outcomes.get_mut(id) else {
            continue;
        };
        if done
            .change
            .as_ref()
            .is_some_and(|made| gone.contains(&(std::mem::discriminant(made), made.id())))
        {
            *done = Done::default();
            run.forget(id);
        }
    }
}
