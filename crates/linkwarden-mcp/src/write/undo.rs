//! Choosing the entry of the history to take back, and settling what it left in doubt.

use std::collections::HashSet;

use jiff::SignedDuration;
use mcp_kit::{Surface, ToolError, shorten};

use super::link::create::{is_dated, is_made_from};
use super::plan::Plan;
use super::revert;
use super::session::Session;
use super::stake::{Kind, Stake};
use crate::api::{Link, LinkFields, LinkId};
use crate::history::change::{Change, LinkState, NewIds, Pair};
use crate::history::store::{History, HistoryEntry, KEPT_DAYS};
use crate::library::language::sentences;
use crate::transfer::dated::new_links;
use crate::transfer::files::FileFormat;
use crate::transfer::limits::fitted;

/// How many entries that cannot be undone are passed over.
const MOST_PASSED_OVER: usize = 20;
const SUMMARY_CHARS: usize = 200;
/// How far Linkwarden's clock may be behind ours.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_hours(24);

/// Plans to take back the change `id`, or the last one that is in force.
pub(crate) async fn plan(session: &Session<'_>, id: Option<u32>) -> Result<Plan, ToolError> {
    // Nothing is told from the history unless Linkwarden accepts the token.
    let (history, _) = tokio::try_join!(session.history(), session.api.account())?;
    let history = history?;
    let listing = match session.call.surface() {
        Surface::CommandLine => "`linkwarden-mcp undo --list`",
        _ => "list_changes",
    };
    let (entry, passed_over) = match id {
        Some(id) => (named(history, id, listing)?, None),
        None => last(history)?,
    };
    let (attempts, mut broke_off) = (history.undos_of(entry.id)?, false);
    for attempt in attempts.iter().chain([&entry]) {
        broke_off |= !attempt.is_complete && makes_dated_links(history, attempt)?;
        settle_doubts(session, history, attempt).await?;
    }
    let steps = history.steps(entry.id)?.into_iter().rev();
    let back = links_with_files_back(history, &attempts)?;
    let is_open =
        |change: &Change| !matches!(change, Change::Files(pair) if back.contains(&pair.id));
    let changes: Vec<_> = steps
        .flat_map(|step| step.changes)
        .filter(is_open)
        .collect();
    let mut files = changes.iter().flat_map(Change::kept_files);
    let had_articles = files.any(|file| file.format == FileFormat::Readable);
    let mut plan = revert::plan(session, changes).await?;
    plan.undoes = Some(entry.id);
    plan.clears_leftovers = broke_off;
    plan.extra_stakes
        .push(Stake::new(Kind::Undo, Some(entry.id), ""));
    let is_blocked = id.is_none()
        && plan.steps.is_empty()
        && plan.items.iter().any(|item| item.problem.is_some());
    let summary = shorten(&entry.summary, SUMMARY_CHARS);
    let notes = [
        id.is_none()
            .then(|| format!("The change to take back was {}: {summary}", entry.id)),
        passed_over.clone(),
        is_blocked.then(|| format!("To take back an earlier change, give its id from {listing}.")),
        had_articles.then(|| {
            "Readable articles are missing until Linkwarden has made them anew.".to_owned()
        }),
    ];
    plan.note = sentences(notes.into_iter().flatten());
    plan.remark = passed_over;
    Ok(plan)
}

/// Whether an entry has used an importer, which is what makes the temporary collection and tag.
fn makes_dated_links(history: &History, entry: &HistoryEntry) -> Result<bool, ToolError> {
    let steps = history.steps(entry.id)?;
    let mut changes = steps.iter().flat_map(|step| &step.changes);
    Ok(changes.any(|change| matches!(change, Change::Link(pair) if is_dated(pair))))
}

/// The links whose files earlier attempts have put back. Of any other record, a read tells whether
/// it is back. Files would have to be downloaded again, in every call of a long undo.
fn links_with_files_back(
    history: &History,
    attempts: &[HistoryEntry],
) -> Result<HashSet<LinkId>, ToolError> {
    let mut links = HashSet::new();
    for attempt in attempts.iter().filter(|one| one.undone_by.is_none()) {
        let steps = history.steps(attempt.id)?.into_iter();
        for change in steps
            .filter(|step| step.is_confirmed)
            .flat_map(|step| step.changes)
        {
            if let Change::Files(pair) = change
                && pair.after.is_some_and(|files| !files.is_empty())
            {
                links.insert(pair.id);
            }
        }
    }
    Ok(links)
}

fn named(history: &History, id: u32, listing: &str) -> Result<HistoryEntry, ToolError> {
    let refusal = match history.entry(id)? {
        None => format!(
            "is not in the history, which holds this account's changes of the last {KEPT_DAYS} \
             days that were made with this data folder. {listing} gives them."
        ),
        Some(HistoryEntry {
            undone_by: Some(by),
            ..
        }) => format!("was taken back already, by change {by}."),
        Some(entry) if !entry.is_reversible => "cannot be undone.".to_owned(),
        Some(entry) => return Ok(entry),
    };
    Err(ToolError::new(format!("Change {id} {refusal}")))
}

/// The last change that can be undone, and a sentence on the later ones that cannot.
fn last(history: &History) -> Result<(HistoryEntry, Option<String>), ToolError> {
    let mut later = Vec::new();
    let mut entries = history.in_force(MOST_PASSED_OVER + 1)?.into_iter();
    let found = entries.find(|entry| {
        later.extend((!entry.is_reversible).then(|| format!("{} ({})", entry.id, entry.tool)));
        entry.is_reversible
    });
    let passed_over = (!later.is_empty()).then(|| {
        format!(
            "This passes over what came later and cannot be undone: change {}.",
            later.join(", ")
        )
    });
    match found {
        Some(entry) => Ok((entry, passed_over)),
        None if later.is_empty() => Err(ToolError::new("There is nothing to undo.")),
        None => Err(ToolError::new(format!(
            "There is nothing to undo. Change {} cannot be taken back.",
            later.join(", ")
        ))),
    }
}

/// Finds the links and collections that an entry made without ever hearing their ids, as when its
/// process was killed. Other records are found by name anyway.
async fn settle_doubts(
    session: &Session<'_>,
    history: &History,
    entry: &HistoryEntry,
) -> Result<(), ToolError> {
    let lacks_id = |change: &Change| {
        change.creates() && matches!(change, Change::Link(_) | Change::Collection(_))
    };
    let (doubtful, others): (Vec<_>, Vec<_>) = (history.steps(entry.id)?.into_iter())
        .partition(|step| !step.is_confirmed && step.changes.iter().any(lacks_id));
    if doubtful.is_empty() {
        return Ok(());
    }
    let is_new = |link: &Link| {
        Some(link.id) > entry.newest_link
            && link.created_at >= entry.time.checked_sub(CLOCK_SKEW).ok()
    };
    let (read, mut links) = tokio::try_join!(session.plan(), new_links(&session.api, is_new))?;
    let changes = others.iter().flat_map(|step| &step.changes);
    let known: HashSet<_> = changes
        .filter(|change| matches!(change, Change::Link(_)))
        .filter_map(Change::id)
        .collect();
    links.retain(|link| !known.contains(&link.id.0));
    let mut find = |change: &Change| match change {
        Change::Link(Pair {
            before: None,
            after: Some(planned),
            ..
        }) => {
            let is_it = |link: &Link| {
                link.collection_id == planned.fields.collection
                    && is_made_from(link, &planned.fields, entry.newest_link)
            };
            let link = links.remove(links.iter().position(is_it)?);
            let fields = fitted(&planned.fields);
            let name = if fields.name.is_empty() {
                link.name.clone()
            } else {
                fields.name.clone()
            };
            Some(Change::Link(Pair::created(
                link.id,
                LinkState::of(&link).with(LinkFields { name, ..fields }),
            )))
        }
        Change::Collection(Pair {
            before: None,
            after: Some(planned),
            id,
        }) => {
            let owner = planned
                .parent
                .and_then(|parent| read.owner_of(parent))
                .unwrap_or(read.me);
            let made = read.tree.child_named(owner, planned.parent, &planned.name);
            made.filter(|made| change.id().is_none() || made.id > *id)
                .map(Change::made_collection)
        }
        _ => None,
    };
    for mut step in doubtful {
        let (mut new_ids, mut has_found) = (NewIds::default(), false);
        for change in &mut step.changes {
            new_ids.update(change);
            if let Some(made) = find(change) {
                new_ids.learn(change, &made);
                (*change, has_found) = (made, true);
            }
        }
        if has_found {
            history.confirm_step(step.key, &step.changes, &new_ids)?;
        }
    }
    Ok(())
}
