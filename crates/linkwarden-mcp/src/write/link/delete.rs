//! Deleting links.

use std::collections::HashMap;

use mcp_kit::{ToolError, shorten};

use super::highlights::{highlight_removals, with_highlights};
use crate::api::{Link, LinkId, Record, trimmed};
use crate::history::change::{Change, LinkState, Pair};
use crate::write::files;
use crate::write::plan::{Item, Plan, Right, Role, StepId};
use crate::write::run::{Outcome, Ready, Run, link_ids, settle};
use crate::write::session::{MOST_COUNTED, Session};
use crate::write::stake::Highlights;
use crate::write::status::{Problem, Status};

/// How much of a deleted link's title its result holds.
const TITLE_CHARS: usize = 200;
/// Each link's highlights are read before the request, and the first must not be long ago.
pub(in crate::write) const LINKS_PER_REQUEST: usize = MOST_COUNTED;

impl Session<'_> {
    /// Plans to delete the links, with an item for each.
    pub async fn plan_deleting(&self, ids: &[LinkId]) -> Result<Plan, ToolError> {
        let (mut plan, highlights) =
            tokio::try_join!(self.plan_for(ids), self.highlights_to_lose(ids))?;
        plan.highlights = highlights;
        for &id in ids {
            let link = plan.links.get(&id);
            let item = Item {
                name: link.map(|link| shorten(&link.name, TITLE_CHARS)),
                url: link.and_then(|link| link.url.clone()),
                ..Item::of(id.0, Status::Deleted)
            };
            let item = item.attempting(plan.delete_link(id));
            plan.items.push(item);
        }
        Ok(plan)
    }
}

impl Plan {
    /// Plans to delete a link. If the plan knows its highlights, any other stops the deletion.
    pub fn delete_link(&mut self, id: LinkId) -> Result<StepId, Problem> {
        let link = self.link(id)?;
        self.check_right(link.collection_id, Right::Delete)?;
        let (change, implied) = self.removal_of(link);
        Ok(self.push_as(Role::Asked, change, implied))
    }

    /// The deletion of a link, and that of its files. Its highlights are added when it is sent.
    pub(in crate::write) fn removal_of(&self, link: &Link) -> (Change, Vec<Change>) {
        (
            Change::Link(Pair::deleted(link.id, LinkState::of(link))),
            Vec::from_iter(files::removal(link)),
        )
    }
}

/// Whether a link holds anything that was not written down when the plan read it.
pub(in crate::write) fn has_changed(plan: &Plan, now: &Link) -> bool {
    let is_same =
        |read: &Link| LinkState::of(read) == LinkState::of(now) && files::are_same(read, now);
    !plan.links.get(&now.id).is_some_and(is_same)
}

pub(in crate::write) async fn send(run: &Run<'_>, steps: &mut [Ready]) -> Vec<Outcome> {
    let ids = link_ids(&*steps);
    let kept = steps.iter().flat_map(|ready| replacements(run.plan, ready));
    let read: Vec<_> = ids.iter().copied().chain(kept.map(|(id, _)| id)).collect();
    let (highlights, links) = match with_highlights(run, &ids, run.fresh_links(&read)).await {
        Ok(now) => now,
        Err(problem) => return vec![Err(problem); steps.len()],
    };
    let mut outcomes = Vec::new();
    for (ready, &id) in steps.iter_mut().zip(&ids) {
        ready
            .step
            .implied
            .extend(highlight_removals(id, &highlights));
        let is_there = |(id, url): (LinkId, &Option<String>)| {
            links
                .get(&id)
                .is_some_and(|link| link.url.as_deref().map(trimmed) == url.as_deref().map(trimmed))
        };
        outcomes.push(match replacements(run.plan, ready).all(is_there) {
            true => check(run.plan, id, &links, &highlights),
            false => Err(Problem::new(
                Status::Conflict,
                "The copy that was to be kept has been deleted or given another URL meanwhile.",
            )),
        });
    }
    run.record_passed(steps, &mut outcomes);
    let passed = ids.iter().zip(&outcomes).filter(|(_, check)| check.is_ok());
    let going: Vec<_> = passed.map(|(id, _)| *id).collect();
    let deleted = match going.first() {
        None => Ok(()),
        // All go or none, so one tells for all.
        Some(first) => {
            let gone = async { Ok(run.api.find_link(*first).await?.is_none().then_some(())) };
            settle(run.api.delete_links(&going).await, gone).await
        }
    };
    let outcome = |(ready, checked): (&Ready, Result<(), Problem>)| {
        checked
            .and(deleted.clone())
            .map(|()| ready.step.change.clone().into())
    };
    steps.iter().zip(outcomes).map(outcome).collect()
}

/// The links that stay in place of the one that a step deletes, with their URLs.
fn replacements<'a>(
    plan: &'a Plan,
    ready: &'a Ready,
) -> impl Iterator<Item = (LinkId, &'a Option<String>)> {
    let needed = ready.step.needs.iter().filter_map(|id| plan.steps.get(*id));
    needed.filter_map(|step| match &step.change {
        Change::Link(pair) => Some((pair.id, &pair.after.as_ref()?.fields.url)),
        _ => None,
    })
}

/// Whether a link still is what was approved.
fn check(
    plan: &Plan,
    id: LinkId,
    links: &HashMap<LinkId, Link>,
    highlights: &Highlights,
) -> Result<(), Problem> {
    let link = links.get(&id);
    let link = link.ok_or_else(|| Problem::not_found(Record::Link(id)))?;
    let is_new = |one| (plan.highlights.get(&id)).is_some_and(|known| !known.contains(one));
    match has_changed(plan, link) || highlights.get(&id).into_iter().flatten().any(is_new) {
        true => Err(Problem::conflict("fields, files or highlights")),
        false => Ok(()),
    }
}
