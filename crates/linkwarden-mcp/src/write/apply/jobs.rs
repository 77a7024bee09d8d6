//! Groups steps into as few requests as Linkwarden allows.

use std::collections::BTreeMap;

use super::Outcomes;
use crate::api::{BulkEdit, Link, LinkFields, Tag, TagSettings};
use crate::write::Plan;
use crate::write::change::{Change, LinkEdit, Ref, StepId};
use crate::write::reader::cost_of_reading;

/// Linkwarden works through most bulk requests row by row. This many finish well within the
/// deadline, and stay under its 1 MB for a body.
const ROWS_PER_REQUEST: usize = 50;
/// Deletions are one statement however many rows they name.
const DELETIONS_PER_REQUEST: usize = 1000;

/// The steps that one request carries out.
pub(super) enum Job<'a> {
    Alone(StepId, &'a Change),
    EditLinks(BulkEdit, Batch<&'a LinkEdit>),
    DeleteLinks(Batch<&'a Link>),
    DeleteArchives(Batch<&'a Link>),
    PutTags(Batch<(&'a str, Option<TagSettings>)>),
    DeleteTags(Batch<&'a Tag>),
}

/// Steps of one kind, and what each is about.
pub(super) struct Batch<T> {
    steps: Vec<StepId>,
    pub items: Vec<T>,
}

impl Job<'_> {
    pub(super) fn steps(&self) -> Vec<StepId> {
        match self {
            Self::Alone(step, _) => vec![*step],
            Self::EditLinks(_, Batch { steps, .. })
            | Self::DeleteLinks(Batch { steps, .. })
            | Self::DeleteArchives(Batch { steps, .. })
            | Self::PutTags(Batch { steps, .. })
            | Self::DeleteTags(Batch { steps, .. }) => steps.clone(),
        }
    }
}

pub(super) fn group<'a>(plan: &'a Plan, wave: &[StepId], earlier: &Outcomes) -> Vec<Job<'a>> {
    let mut jobs = Vec::new();
    let mut edits: BTreeMap<BulkEdit, Vec<_>> = BTreeMap::new();
    let (mut deletions, mut archives, mut new_tags, mut old_tags) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let change_of = |id: StepId| plan.steps.get(id.0).map(|step| (id, &step.change));
    for (id, change) in wave.iter().copied().filter_map(change_of) {
        match change {
            Change::EditLink(edit) if let Some(bulk) = as_bulk(edit, earlier) => {
                edits.entry(bulk).or_default().push((id, &**edit))
            }
            Change::DeleteLink { link, .. } => deletions.push((id, link)),
            Change::DeleteArchives(link) => archives.push((id, link)),
            Change::PutTag { name, settings, .. } => {
                new_tags.push((id, (name.as_str(), *settings)))
            }
            Change::DeleteTag(tag) => old_tags.push((id, tag)),
            _ => jobs.push(Job::Alone(id, change)),
        }
    }
    let alone = |steps: Vec<StepId>| {
        steps
            .into_iter()
            .filter_map(change_of)
            .map(|(id, change)| Job::Alone(id, change))
    };
    for (bulk, mut edits) in edits {
        edits.sort_by_key(|(_, edit)| edit.before.id);
        for batch in batches(&edits, ROWS_PER_REQUEST) {
            // A bulk update has to be read back, which for scattered links costs more than it saves.
            let ids: Vec<_> = batch.items.iter().map(|edit| edit.before.id).collect();
            if 1 + cost_of_reading(&ids) < ids.len() {
                jobs.push(Job::EditLinks(bulk.clone(), batch));
            } else {
                jobs.extend(alone(batch.steps));
            }
        }
    }
    jobs.extend(batches(&deletions, DELETIONS_PER_REQUEST).map(Job::DeleteLinks));
    jobs.extend(batches(&archives, DELETIONS_PER_REQUEST).map(Job::DeleteArchives));
    jobs.extend(batches(&new_tags, ROWS_PER_REQUEST).map(Job::PutTags));
    jobs.extend(batches(&old_tags, DELETIONS_PER_REQUEST).map(Job::DeleteTags));
    // The routes for one record work on every version.
    let unbatched = |job: Job<'a>| match job.steps().as_slice() {
        [only] => alone(vec![*only]).next().unwrap_or(job),
        _ => job,
    };
    jobs.into_iter().map(unbatched).collect()
}

fn batches<T: Copy>(all: &[(StepId, T)], size: usize) -> impl Iterator<Item = Batch<T>> {
    all.chunks(size).map(|chunk| {
        let (steps, items) = chunk.iter().copied().unzip();
        Batch { steps, items }
    })
}

/// The edit as a bulk update, which can only add tags, replace them and move.
fn as_bulk(edit: &LinkEdit, earlier: &Outcomes) -> Option<BulkEdit> {
    let (before, after) = (edit.original(), &edit.after);
    let others = LinkFields {
        tags: before.tags.clone(),
        collection: before.collection,
        ..after.clone()
    };
    if others != before || !edit.new_tags.is_empty() {
        return None;
    }
    let replace_tags = !before.tags.is_subset(&after.tags);
    let tags = after
        .tags
        .iter()
        .filter(|tag| replace_tags || !before.tags.contains(*tag))
        .cloned()
        .collect();
    let collection = match after.collection {
        Ref::Known(id) if id == edit.before.collection_id => None,
        place => Some(earlier.collection(place).ok()?),
    };
    Some(BulkEdit {
        tags,
        replace_tags,
        collection,
    })
}
