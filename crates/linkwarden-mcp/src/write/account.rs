//! A true status for each item of a plan, from the outcomes of its steps.

use std::collections::BTreeMap;

use mcp_kit::ToolError;
use schemars::JsonSchema;
use serde::Serialize;

use super::apply::{Made, Outcome, Outcomes};
use super::change::Change;
use super::reversal::Reversal;
use super::{Item, Plan};
use crate::api::{ArchiveState, Collection, CollectionId};
use crate::library::listed::ListedLink;
use crate::library::tree::Tree;

const NEVER_ARCHIVED: &str =
    "Linkwarden will not archive it: it does not fetch private or unknown hosts.";
/// Adds to an error that it changed nothing.
pub(super) fn unchanged(error: ToolError) -> ToolError {
    error.with_effect(mcp_kit::Effect::Unchanged)
}

/// What became of an item. The order matters: successes, `Kept`, what was ruled out beforehand,
/// and what went wrong on the way.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[schemars(description = "What became of it")]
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
    pub(super) kind: Option<&'static str>,
    pub(super) id: Option<u32>,
    /// The id of a link that came back.
    pub(super) new_id: Option<u32>,
    pub(super) name: Option<String>,
    url: Option<String>,
    pub(super) status: Status,
    pub(super) note: Option<String>,
    #[serde(skip)]
    pub(super) link: Option<ListedLink>,
    #[serde(skip)]
    pub(super) collection: Option<Collection>,
}

/// A collection or tag that was made because an item named it.
#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct Named {
    id: u32,
    name: String,
}

/// What every form of result holds beside its items.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub(super) struct Effects {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) created_collections: Vec<Named>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) created_tags: Vec<String>,
    /// For `undo_change`.
    pub(super) change_id: Option<u32>,
}

/// All that came of a plan.
pub(crate) struct Account {
    pub(super) items: Vec<ItemResult>,
    pub(super) change_id: Option<u32>,
    pub(super) effects: Effects,
    pub(super) note: Option<&'static str>,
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

    pub(super) fn is_untouched(&self) -> bool {
        !self.has_changed
            && self.effects.created_collections.is_empty()
            && self.effects.created_tags.is_empty()
    }

    /// The only item, or the error that it amounts to.
    pub(super) fn single(mut self) -> Result<(ItemResult, Effects, Tree), ToolError> {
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
        let error = error.with_effect(if item.status == Status::Unknown {
            mcp_kit::Effect::Unknown
        } else {
            mcp_kit::Effect::Changed
        });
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
    let made = (item.steps.first())
        .and_then(|step| outcomes.made(*step))
        // A tag is taken off links by updating them, but its result is not about one of them.
        .filter(|made| item.kind != Some("tag") || !matches!(made, Made::Link(_)));
    let never_archived = status == Status::Created
        && matches!(made, Some(Made::Link(link)) if link.readable == ArchiveState::Unavailable);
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
        url: item.url.clone(),
        status,
        note: worst
            .map(|failure| failure.message.clone())
            .or(item.note.clone())
            .or(never_archived.then(|| NEVER_ARCHIVED.to_owned())),
        link,
        collection,
    }
}
