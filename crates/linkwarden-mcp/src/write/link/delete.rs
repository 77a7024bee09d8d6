//! Deleting links.

use std::collections::HashMap;

use mcp_kit::{ToolError, shorten};

use crate::api::{ApiError, Highlight, Link, LinkId, Record};
use crate::history::change::{Change, HighlightState, LinkState, Pair};
use crate::write::files;
use crate::write::plan::{Item, Plan, Right, Role, StepId};
use crate::write::run::{Outcome, Ready, Run, settle};
use crate::write::session::{CONCURRENCY, MOST_COUNTED, Session};
use crate::write::status::{Problem, Status};

/// How much of a deleted link's title its result holds.
const TITLE_CHARS: usize = 200;
/// Each link's highlights are read before the request, and the first must not be long ago.
pub(in crate::write) const LINKS_PER_REQUEST: usize = MOST_COUNTED;

type Highlights = HashMap<LinkId, Vec<Highlight>>;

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

/// Reads the highlights of links that are about to go, and `records` together with the last of
/// them. Linkwarden gives highlights only link by link.
pub(in crate::write) async fn with_highlights<T>(
    run: &Run<'_>,
    ids: &[LinkId],
    records: impl Future<Output = Result<T, ApiError>>,
) -> Result<(Highlights, T), Problem> {
    let planned = ids
        .iter()
        .map(|id| Some((*id, run.plan.highlights.get(id)?.clone())));
    if let Some(planned) = planned.collect::<Option<_>>().filter(|_| run.is_fresh()) {
        return Ok((planned, records.await?));
    }
    let session = run.session;
    let (first, last) = ids.split_at(ids.len().saturating_sub(CONCURRENCY));
    let reading = async {
        let mut highlights = session.highlights(first).await?;
        let (more, records) = tokio::try_join!(session.highlights(last), records)?;
        highlights.extend(more);
        Ok((highlights, records))
    };
    tokio::select! {
        biased;
        () = session.call.cancelled() => Err(Problem::cancelled()),
        read = reading => read,
    }
}

/// The deletion of a link's highlights.
pub(in crate::write) fn highlight_removals(link: LinkId, all: &Highlights) -> Vec<Change> {
    let removal =
        |one: &Highlight| Change::Highlight(Pair::deleted(one.id, HighlightState::of(link, one)));
    all.get(&link).into_iter().flatten().map(removal).collect()
}

/// Whether a link holds anything that was not written down when the plan read it.
pub(in crate::write) fn has_changed(plan: &Plan, now: &Link) -> bool {
    let is_same =
        |read: &Link| LinkState::of(read) == LinkState::of(now) && files::are_same(read, now);
    !plan.links.get(&now.id).is_some_and(is_same)
}

pub(in crate::write) async fn send(run: &Run<'_>, steps: &mut [Ready]) -> Vec<Outcome> {
    let ids: Vec<_> = steps
        .iter()
        .filter_map(Ready::link)
        .map(|pair| pair.id)
        .collect();
    let (highlights, links) = match with_highlights(run, &ids, run.fresh_links(&ids)).await {
        Ok(now) => now,
        Err(problem) => return vec![Err(problem); steps.len()],
    };
    let (mut outcomes, mut going) = (Vec::new(), Vec::new());
    for (ready, &id) in steps.iter_mut().zip(&ids) {
        ready
            .step
            .implied
            .extend(highlight_removals(id, &highlights));
        let outcome = check(run.plan, id, &links, &highlights).and_then(|()| run.record(ready));
        going.extend(outcome.is_ok().then_some(id));
        outcomes.push(outcome);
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
