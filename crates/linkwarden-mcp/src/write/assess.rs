//! Derives a plan's stakes from its changes, so that no tool can forget one.

use super::apply::is_needless;
use super::plan::{Plan, Role, Step};
use super::session::MOST_COUNTED;
use super::stake::{Kind, Stake};
use super::{collection, feed, files, highlight, link, tag};
use crate::history::change::Change;

pub(super) fn stakes(plan: &Plan) -> Vec<Stake> {
    let steps = || plan.steps.iter().filter(|step| !is_needless(step));
    let deletes_link =
        |step: &&Step| matches!(&step.change, Change::Link(pair) if pair.after.is_none());
    // The pass before the yes and the one after must go by the same facts.
    let counts_highlights = steps().filter(deletes_link).count() <= MOST_COUNTED;
    let compares_links = plan.compares_tagged_links();
    let of_step = |step: &Step| {
        let mut stakes = match &step.change {
            Change::Link(_) if matches!(step.role, Role::MergingInto(_)) => Vec::new(),
            Change::Link(pair) => link::stakes::of(plan, pair, counts_highlights),
            Change::Collection(pair) => collection::plan::stakes(plan, step, pair),
            Change::Feed(pair) => feed::stakes(pair),
            Change::Highlight(pair) => vec![highlight::stake(plan, pair)],
            Change::Files(pair) => files::stakes(plan, pair),
            Change::Membership(id) => vec![Stake::new(
                Kind::LeaveCollection,
                Some(id.0),
                plan.tree.path(*id),
            )],
            Change::Tag(_) => Vec::new(),
        };
        for change in step.changes() {
            if let Change::Tag(pair) = change {
                stakes.extend(tag::plan::stakes(plan, step, pair, compares_links));
            }
        }
        stakes
    };
    let mut stakes: Vec<_> = steps().flat_map(of_step).collect();
    if !stakes.is_empty() {
        stakes.extend(plan.extra_stakes.iter().cloned());
    }
    stakes
}

/// Whether an undo could take back any of the plan. Files can come back only from a bin.
pub(super) fn is_reversible(plan: &Plan, has_bin: bool) -> bool {
    plan.steps.iter().any(|step| match &step.change {
        Change::Files(pair) => has_bin && plan.link(pair.id).is_ok_and(files::has_restorable_files),
        change => change.is_reversible(),
    })
}
