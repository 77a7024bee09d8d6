//! Deleting links.

use std::collections::HashMap;

use mcp_kit::{ToolError, shorten};

use crate::api::{ApiError, Highlight, Link, LinkId, Record};
use crate::history::change::{Change, HighlightState, LinkState, Pair};
use crate::write::files;
use crate::write::plan::{Item, Plan, Right, Role, StepId};
use crate::write::run::{Outcome, Ready, Run, settle};
use crate::write::session::{MOST_COUNTED, Session};
use crate::write::status::{Problem, Status};

/// How much of a deleted link's title its result holds.
const TITLE_CHARS: usize = 200;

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
    /// Plans to delete a link whose highlights have been read, unless they are too many to count.
    pub fn delete_link(&mut self, id: LinkId) -> Result<StepId, Problem> {
        let link = self.link(id)?;
        self.check_right(link.collection_id, Right::Delete)?;
        let (change, implied) = self.removal_of(link);
        Ok(self.push_as(Role::Asked, change, implied))
    }

    /// The deletion of a link, and that of its highlights and files.
    pub(in crate::write) fn removal_of(&self, link: &Link) -> (Change, Vec<Change>) {
        let highlights = self.highlights.get(&link.id).into_iter().flatten();
        let removal = |one: &Highlight| {
            Change::Highlight(Pair::deleted(one.id, HighlightState::of(link.id, one)))
        };
        (
            Change::Link(Pair::deleted(link.id, LinkState::of(link))),
            highlights
                .map(removal)
                .chain(files::removal(link))
                .collect(),
        )
    }
}

/// Whether a link holds anything that was not written down when the plan read it.
pub(in crate::write) fn has_changed(plan: &Plan, now: &Link) -> bool {
    let is_same =
        |read: &Link| LinkState::of(read) == LinkState::of(now) && files::are_same(read, now);
    !plan.links.get(&now.id).is_some_and(is_same)
}

pub(in crate::write) async fn send(run: &Run<'_>, steps: &[Ready]) -> Vec<Outcome> {
    let ids: Vec<_> = steps
        .iter()
        .filter_map(Ready::link)
        .map(|pair| pair.id)
        .collect();
    let mut outcomes = match check(run, &ids).await {
        Ok(checks) => checks,
        Err(error) => return vec![Err(error.into()); steps.len()],
    };
    let mut going = Vec::new();
    for ((ready, id), outcome) in steps.iter().zip(&ids).zip(&mut outcomes) {
        *outcome = outcome.clone().and_then(|()| run.record(ready));
        going.extend(outcome.is_ok().then_some(*id));
    }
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

/// Whether each link still is what was approved.
async fn check(run: &Run<'_>, ids: &[LinkId]) -> Result<Vec<Result<(), Problem>>, ApiError> {
    let highlights = async {
        match run.is_fresh() || ids.len() > MOST_COUNTED {
            true => Ok(HashMap::new()),
            false => run.session.highlights(ids).await,
        }
    };
    let (links, highlights) = tokio::try_join!(run.fresh_links(ids), highlights)?;
    let check = |id: &LinkId| {
        let link = links
            .get(id)
            .ok_or_else(|| Problem::not_found(Record::Link(*id)))?;
        let known = run.plan.highlights.get(id).map_or(&[][..], Vec::as_slice);
        let is_new = |highlight| !known.contains(highlight);
        match has_changed(run.plan, link) || highlights.get(id).into_iter().flatten().any(is_new) {
            true => Err(Problem::conflict("fields, files or highlights")),
            false => Ok(()),
        }
    };
    Ok(ids.iter().map(check).collect())
}
