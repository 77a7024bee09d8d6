//! What the caller is told: a true status for each item, in one of four forms.

use std::collections::BTreeMap;

use mcp_kit::{Output, ToolError};
use schemars::JsonSchema;
use serde::Serialize;

use super::apply::{Made, Outcome, Outcomes};
use super::change::Change;
use super::history::Reversal;
use super::{Item, Plan};
use crate::api::{Collection, CollectionId};
use crate::library::listed::ListedLink;
use crate::library::tree::Tree;

const NOTHING_CHANGED: &str = "Nothing was changed.";
/// Past this many results, those that merely succeeded are only counted.
const MOST_RESULTS: usize = 200;

/// Adds to an error that it changed nothing.
pub(super) fn unchanged(error: ToolError) -> ToolError {
    if error.to_string().contains(NOTHING_CHANGED) {
        error
    } else {
        error.and(NOTHING_CHANGED)
    }
}

/// What became of an item.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Status {
    Created,
    Updated,
    Renamed,
    Merged,
    Deleted,
    Left,
    Queued,
    Restored,
    Exists,
    Repeated,
    Unchanged,
    Kept,
    Invalid,
    NotFound,
    Refused,
    Skipped,
    Conflict,
    Failed,
    NotAttempted,
    Partial,
    Unknown,
}

impl Status {
    /// Whether things stand as the caller wanted.
    pub(super) fn is_success(self) -> bool {
        self < Self::Kept
    }

    /// `Kept` is neither: an undo leaves what has come into use, and that is no fault.
    pub(super) fn is_failure(self) -> bool {
        self > Self::Kept
    }

    /// Whether a step was tried, or meant to be, and is worth trying again.
    pub(super) fn is_unfinished(self) -> bool {
        self >= Self::Failed
    }
}

/// One item's result.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct ItemResult {
    kind: Option<&'static str>,
    id: Option<u32>,
    /// The id of a link that came back.
    new_id: Option<u32>,
    name: Option<String>,
    pub(super) status: Status,
    note: Option<String>,
    #[serde(skip)]
    link: Option<ListedLink>,
    #[serde(skip)]
    collection: Option<Collection>,
}

/// A collection or tag that was made because an item named it.
#[derive(Debug, Serialize, JsonSchema)]
struct Named {
    id: u32,
    name: String,
}

/// What every form of result holds beside its items.
#[derive(Debug, Default, Serialize, JsonSchema)]
struct Effects {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    created_collections: Vec<Named>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    created_tags: Vec<String>,
    /// For `undo_change`.
    change_id: Option<u32>,
}

/// All that came of a plan.
pub(crate) struct Account {
    pub(super) items: Vec<ItemResult>,
    pub(super) change_id: Option<u32>,
    effects: Effects,
    note: Option<&'static str>,
    /// Whether any step may have changed something that [`Effects`] does not list.
    has_changed: bool,
    tree: Tree,
}

impl Account {
    pub(super) fn new(plan: &Plan, outcomes: &Outcomes) -> Self {
        let mut collections: BTreeMap<_, _> =
            plan.tree.all().iter().map(|c| (c.id, c.clone())).collect();
        for (step, _) in outcomes.in_order() {
            if let Some(Made::Collection(collection)) = outcomes.made(step) {
                collections.insert(collection.id, (**collection).clone());
            }
        }
        let tree = Tree::new(collections.into_values().collect());
        let (mut effects, mut has_changed) = (Effects::default(), false);
        for (id, step) in plan.numbered() {
            match (&step.change, outcomes.get(id)) {
                (_, Some(Outcome::Done(Made::Collection(made)))) if step.incidental => {
                    effects.created_collections.push(Named {
                        id: made.id.0,
                        name: tree.path(made.id),
                    });
                }
                (Change::PutTag { name, .. }, Some(Outcome::Done(_))) if step.incidental => {
                    effects.created_tags.push(name.clone())
                }
                (change, outcome) => {
                    has_changed |= outcome.is_some_and(Outcome::may_have_changed);
                    if let (Change::EditLink(edit), Some(Outcome::Done(_))) = (change, outcome) {
                        effects.created_tags.extend(edit.new_tags.iter().cloned());
                    }
                }
            }
        }
        let items = plan
            .items
            .iter()
            .map(|item| result_of(item, outcomes, &tree))
            .collect();
        Self {
            items,
            change_id: None,
            effects,
            note: plan.note,
            has_changed,
            tree,
        }
    }

    /// Drops what was made and then removed again.
    pub(super) fn forget(&mut self, removed: &[Reversal]) {
        for reversal in removed {
            match reversal {
                Reversal::RemoveCollection { id, .. } => self
                    .effects
                    .created_collections
                    .retain(|made| made.id != id.0),
                Reversal::RemoveTag { name, .. } => {
                    self.effects.created_tags.retain(|made| made != name)
                }
                _ => {}
            }
        }
    }

    fn is_untouched(&self) -> bool {
        !self.has_changed
            && self.effects.created_collections.is_empty()
            && self.effects.created_tags.is_empty()
    }

    /// The only item, or the error that it amounts to.
    fn single(mut self) -> Result<(ItemResult, Effects, Tree), ToolError> {
        let is_untouched = self.is_untouched();
        let effects = Effects {
            change_id: self.change_id,
            ..self.effects
        };
        let item = self
            .items
            .pop()
            .ok_or_else(|| unchanged(ToolError::new("There was nothing to do.")))?;
        if item.status.is_success() {
            return Ok((item, effects, self.tree));
        }
        let message = item.note.unwrap_or_default();
        let error = if item.status == Status::Invalid {
            ToolError::argument(message)
        } else {
            ToolError::new(message)
        };
        Err(
            match (
                is_untouched,
                effects.created_collections.is_empty() && effects.created_tags.is_empty(),
            ) {
                (true, _) => unchanged(error),
                (false, true) => effects.change_id.into_iter().fold(error, |error, id| {
                    error.and(&format!("Its change_id is {id}."))
                }),
                (false, false) => error
                    .and("What was made for it is still there:")
                    .with_report(&effects),
            },
        )
    }
}

fn result_of(item: &Item, outcomes: &Outcomes, tree: &Tree) -> ItemResult {
    let steps = || item.steps.iter().filter_map(|step| outcomes.get(*step));
    let worst = item
        .steps
        .iter()
        .filter_map(|step| outcomes.failure(*step))
        .max_by_key(|failure| match failure.status {
            // The cause says more than the steps that were left out because of it.
            Status::NotAttempted => Status::Kept,
            status => status,
        });
    let status = match (worst, item.status) {
        (Some(failure), _)
            if failure.status != Status::Unknown && steps().any(Outcome::may_have_changed) =>
        {
            Status::Partial
        }
        (Some(failure), _) => failure.status,
        (None, status) if item.steps.is_empty() || steps().any(Outcome::may_have_changed) => status,
        (None, Status::Created) => Status::Exists,
        (None, _) => Status::Unchanged,
    };
    let made = item.steps.first().and_then(|step| outcomes.made(*step));
    let made_id = made.and_then(Made::id);
    let (link, collection) = match made {
        Some(Made::Link(link)) => (Some(ListedLink::of_link((**link).clone(), tree)), None),
        Some(Made::Collection(collection)) => (None, Some((**collection).clone())),
        _ => (
            item.link.clone(),
            item.id.and_then(|id| tree.get(CollectionId(id))).cloned(),
        ),
    };
    ItemResult {
        kind: item.kind,
        id: item.id.or(made_id),
        new_id: made_id.filter(|made| link.is_some() && item.id.is_some_and(|id| id != *made)),
        name: item.name.clone(),
        status,
        note: worst
            .map(|failure| failure.message.clone())
            .or(item.note.clone()),
        link,
        collection,
    }
}

/// A form of result.
pub(crate) trait Report: Output + Sized {
    /// The result, or an error if nothing succeeded.
    fn new(account: Account) -> Result<Self, ToolError>;
}

/// The result of a write to one link.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct LinkReport {
    status: Status,
    link: Option<ListedLink>,
    note: Option<String>,
    #[serde(flatten)]
    effects: Effects,
}

impl Report for LinkReport {
    fn new(account: Account) -> Result<Self, ToolError> {
        account.single().map(|(item, effects, _)| Self {
            status: item.status,
            link: item.link,
            note: item.note,
            effects,
        })
    }
}

/// The result of a write to one collection.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct CollectionReport {
    status: Status,
    collection: Option<WrittenCollection>,
    note: Option<String>,
    #[serde(flatten)]
    effects: Effects,
}

/// A collection as it stands after the write.
#[derive(Debug, Serialize, JsonSchema)]
struct WrittenCollection {
    id: CollectionId,
    name: String,
    path: String,
    description: Option<String>,
    color: String,
    parent_id: Option<CollectionId>,
    is_public: Option<bool>,
}

impl Report for CollectionReport {
    fn new(account: Account) -> Result<Self, ToolError> {
        let (item, effects, tree) = account.single()?;
        let collection = item.collection.map(|collection| WrittenCollection {
            id: collection.id,
            name: collection.name,
            path: tree.path(collection.id),
            description: Some(collection.description).filter(|text| !text.is_empty()),
            color: collection.color,
            parent_id: collection.parent_id,
            is_public: collection.is_public.then_some(true),
        });
        Ok(Self {
            status: item.status,
            collection,
            note: item.note,
            effects,
        })
    }
}

/// The result of any other write to one record.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct SingleReport {
    status: Status,
    id: Option<u32>,
    name: Option<String>,
    note: Option<String>,
    #[serde(flatten)]
    effects: Effects,
}

impl Report for SingleReport {
    fn new(account: Account) -> Result<Self, ToolError> {
        account.single().map(|(item, effects, _)| Self {
            status: item.status,
            id: item.id,
            name: item.name,
            note: item.note,
            effects,
        })
    }
}

/// The result of a batch.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct BatchReport {
    /// How many items have each status.
    #[schemars(with = "BTreeMap<String, usize>")]
    counts: BTreeMap<Status, usize>,
    /// In the order of the input.
    results: Vec<ItemResult>,
    /// Items that succeeded and are only counted.
    omitted: Option<usize>,
    note: Option<&'static str>,
    #[serde(flatten)]
    effects: Effects,
}

impl Report for BatchReport {
    fn new(account: Account) -> Result<Self, ToolError> {
        let is_untouched = account.is_untouched();
        let mut counts = BTreeMap::new();
        for item in &account.items {
            *counts.entry(item.status).or_default() += 1;
        }
        let all = account.items.len();
        let is_listed = |(at, item): &(usize, ItemResult)| {
            *at < MOST_RESULTS || !item.status.is_success() || item.new_id.is_some()
        };
        let results: Vec<_> = account
            .items
            .into_iter()
            .enumerate()
            .filter(is_listed)
            .map(|(_, item)| item)
            .collect();
        let omitted = Some(all - results.len()).filter(|omitted| *omitted > 0);
        let report = Self {
            counts,
            results,
            omitted,
            note: account.note,
            effects: Effects {
                change_id: account.change_id,
                ..account.effects
            },
        };
        if all == 0 || report.counts.keys().any(|status| status.is_success()) {
            return Ok(report);
        }
        let error = match is_untouched {
            true => unchanged(ToolError::new("No item succeeded.")),
            false => ToolError::new(
                "No item is known to have succeeded, but something may have changed.",
            ),
        };
        Err(error.and("Each result says why.").with_report(&report))
    }
}
