//! Highlights.

use super::merge::merge;
use super::plan::{Item, Plan};
use super::run::{Outcome, Ready, Run, settle};
use super::stake::{Kind, Stake, title};
use super::status::{Problem, Status};
use crate::api::{ApiError, Highlight, HighlightFields};
use crate::history::change::{Change, HighlightPair, HighlightState, Pair};

/// The passage is article text, which no question holds, so a highlight goes by its link's title.
pub(super) fn stake(plan: &Plan, pair: &HighlightPair) -> Stake {
    let link = pair.each().find_map(|state| plan.links.get(&state.link));
    let name = link.map_or("", |link| title(&link.name, link.url.as_deref()));
    let (kind, id) = match pair.states() {
        (None, _) => (Kind::CreateHighlight, None),
        (_, None) => (Kind::DeleteHighlight, Some(pair.id.0)),
        _ => (Kind::ChangeHighlight, Some(pair.id.0)),
    };
    Stake::new(kind, id, name).covering(pair.before.iter().map(|state| &state.fields))
}

pub(super) async fn send(run: &Run<'_>, ready: &Ready, pair: &HighlightPair) -> Outcome {
    let state = pair.each().last().ok_or_else(Problem::no_change)?;
    let (api, fields) = (run.api, &state.fields);
    let read = || async {
        let mut all = api.highlights(state.link).await?.into_iter();
        Ok::<_, ApiError>(all.find(|one| HighlightFields::of(one).range == fields.range))
    };
    // Linkwarden trims the passage, and keeps the old one when it updates a highlight.
    let has = |one: &Highlight, fields: &HighlightFields| {
        (&one.color, &one.comment) == (&fields.color, &fields.comment)
    };
    if let Some(before) = pair.before.as_ref().filter(|_| !run.is_fresh())
        && !read().await?.is_some_and(|now| has(&now, &before.fields))
    {
        return Err(Problem::conflict("colour or comment"));
    }
    run.record(ready)?;
    if pair.after.is_none() {
        let gone = async { Ok(read().await?.is_none().then_some(())) };
        settle(api.delete_highlight(pair.id).await, gone).await?;
        return Ok(ready.step.change.clone().into());
    }
    let shown = async { Ok(read().await?.filter(|now| has(now, fields))) };
    let id = settle(api.put_highlight(state.link, fields).await, shown)
        .await?
        .id;
    Ok(Change::Highlight(Pair { id, ..pair.clone() }).into())
}

/// Plans the way back from a change, as part of `item`.
pub(super) fn revert(
    plan: &mut Plan,
    pair: &HighlightPair,
    item: &mut Item,
) -> Result<(), Problem> {
    let Some(HighlightState { link, fields }) = pair.each().next() else {
        return Ok(());
    };
    let mut all = plan.highlights.get(link).into_iter().flatten();
    let now = all.find(|one| HighlightFields::of(one).range == fields.range);
    let (id, now) = (
        now.map_or(pair.id, |one| one.id),
        now.map(|one| HighlightState::of(*link, one)),
    );
    let wanted = match (pair.states(), &now) {
        ((None, _), None) | ((Some(_), None), Some(_)) => return Ok(()),
        ((None, Some(made)), Some(now))
            if (&made.fields.color, &made.fields.comment)
                == (&now.fields.color, &now.fields.comment) =>
        {
            None
        }
        ((Some(deleted), None), None)
            if plan.links.contains_key(link) || plan.link_steps.contains_key(link) =>
        {
            Some(deleted.clone())
        }
        ((Some(before), Some(after)), Some(now)) => {
            let merged = merge(&after.fields, &before.fields, &now.fields);
            item.problem = merged
                .conflict()
                .map(|fields| Problem::edited_since(&fields));
            Some(HighlightState {
                link: *link,
                fields: merged.state,
            })
        }
        (_, Some(_)) => return Err(Problem::edited_since("colour or comment")),
        (_, None) => {
            return Err(Problem::new(
                Status::NotFound,
                "It or its link has been deleted since.",
            ));
        }
    };
    item.steps
        .push(plan.push(Change::Highlight(Pair::new(id, now, wanted))));
    Ok(())
}
