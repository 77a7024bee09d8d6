//! A true status for each item of a plan, from the outcomes of its steps.

use std::collections::BTreeSet;

use itertools::Itertools;
use mcp_kit::{Effect, shorten};
use schemars::JsonSchema;
use serde::Serialize;

use super::input::LONG;
use super::plan::{Item, Plan, Role};
use super::run::{Done, Outcome};
use super::status::{Problem, Status};
use crate::api::{Api, CollectionId, LinkFields, LinkId};
use crate::history::change::{Change, Pair};
use crate::library::language::count;
use crate::library::listed::ListedLink;
use crate::library::tree::Tree;

/// How many of the links that a warning concerns are named.
const WARNED_LINKS: usize = 5;

/// All that came of a plan.
pub(crate) struct Results {
    pub(super) items: Vec<ItemResult>,
    pub(super) extras: Extras,
    /// Sentences that hold for the whole call.
    pub(super) notes: Vec<String>,
    /// Whether the time was up, and the same call goes on.
    pub(super) call_again: bool,
    /// What an error would say of the call.
    pub(super) effect: Effect,
    /// The link or collection that a single item is about.
    pub(super) link: Option<ListedLink>,
    pub(super) replaced: Option<Replaced>,
    pub(super) collection: Option<WrittenCollection>,
}

/// One item's result.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct ItemResult {
    pub kind: Option<&'static str>,
    pub id: Option<u32>,
    /// The id of a record that came back.
    pub new_id: Option<u32>,
    pub name: Option<String>,
    pub url: Option<String>,
    pub status: Status,
    pub note: Option<String>,
    #[serde(skip)]
    pub(super) is_counted_only: bool,
}

/// What every form of result holds beside its items.
#[derive(Debug, Default, Serialize, JsonSchema)]
pub(crate) struct Extras {
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    created_collections: Vec<Named>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    created_tags: Vec<String>,
    /// For `undo_change`.
    pub change_id: Option<u32>,
}

impl Extras {
    pub(super) fn has_creations(&self) -> bool {
        !self.created_collections.is_empty() || !self.created_tags.is_empty()
    }
}

/// A collection that was made because an item named it.
#[derive(Debug, Serialize, JsonSchema)]
struct Named {
    id: CollectionId,
    name: String,
}

/// The values that the edit replaced.
#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
pub(super) struct Replaced {
    name: Option<String>,
    url: Option<String>,
    description: Option<String>,
    collection: Option<String>,
    /// Those that were taken off.
    tags: Option<BTreeSet<String>>,
}

impl Replaced {
    fn of(before: &LinkFields, after: &LinkFields, tree: &Tree) -> Option<Self> {
        let text =
            |old: &str, new: &str| (old != new && !old.is_empty()).then(|| shorten(old, 2 * LONG));
        let replaced = Self {
            name: text(&before.name, &after.name),
            url: before.url.clone().filter(|_| before.url != after.url),
            description: text(&before.description, &after.description),
            collection: (before.collection != after.collection)
                .then(|| tree.path(before.collection)),
            tags: Some(&before.tags - &after.tags).filter(|tags| !tags.is_empty()),
        };
        (replaced != Self::default()).then_some(replaced)
    }
}

/// A collection as it stands after the write.
#[derive(Debug, Serialize, JsonSchema)]
pub(super) struct WrittenCollection {
    id: CollectionId,
    name: String,
    path: String,
    description: Option<String>,
    color: String,
    parent_id: Option<CollectionId>,
    is_public: Option<bool>,
    /// Where anyone can read it.
    public_url: Option<String>,
}

impl Results {
    pub(super) fn new(
        api: &Api,
        plan: &Plan,
        outcomes: &[Outcome],
        change_id: Option<u32>,
    ) -> Self {
        let done = || {
            (plan.steps.iter().zip(outcomes))
                .filter_map(|(step, outcome)| Some((step, outcome.as_ref().ok()?)))
        };
        let (mut tree, mut extras) = (
            plan.tree_as_read.clone(),
            Extras {
                change_id,
                ..Extras::default()
            },
        );
        for (step, change) in done().filter_map(|(step, done)| Some((step, done.change.as_ref()?)))
        {
            if let Change::Collection(Pair {
                id,
                after: Some(after),
                ..
            }) = change
            {
                tree.insert(after.to_collection(*id, plan.me));
            }
            let made = match step.role {
                Role::Prerequisite => std::slice::from_ref(change),
                Role::MakesTags => &step.implied,
                _ => &[],
            };
            for change in made {
                match change {
                    Change::Collection(pair) => extras.created_collections.push(Named {
                        id: pair.id,
                        name: tree.path(pair.id),
                    }),
                    Change::Tag(pair) => extras
                        .created_tags
                        .extend(pair.each().map(|tag| tag.name.clone())),
                    _ => {}
                }
            }
        }
        let has = |status| {
            outcomes
                .iter()
                .any(|one| one.as_ref().is_err_and(|why| why.status == status))
        };
        let effect = match () {
            () if has(Status::Unknown) => Effect::Unknown,
            () if has(Status::Partial) || done().any(|(_, done)| done.change.is_some()) => {
                Effect::Changed
            }
            () => Effect::Unchanged,
        };
        let is_batch = plan.items.len() > 1 || plan.items.iter().any(|item| item.is_counted_only);
        let warnings = done().filter_map(|(_, done)| done.warning).unique();
        let warnings = warnings.map(|warning| {
            let warned = done().filter(|(_, done)| is_batch && done.warning == Some(warning));
            let ids: Vec<_> = warned
                .filter_map(|(_, done)| Some(done.link.as_ref()?.id))
                .collect();
            match ids.len() {
                0 => warning.to_owned(),
                all => format!(
                    "{warning} This concerns {}, such as {}.",
                    count(all, "link"),
                    ids.iter().take(WARNED_LINKS).join(", ")
                ),
            }
        });
        let items: Vec<_> = plan
            .items
            .iter()
            .map(|item| result_of(item, outcomes))
            .collect();

        let first = plan
            .items
            .first()
            .and_then(|item| first_done(item, outcomes));
        let id = items.first().and_then(|item| item.id);
        let link = first
            .and_then(|done| done.link.as_deref())
            .or(id.and_then(|id| plan.links.get(&LinkId(id))));
        let collection =
            id.and_then(|id| tree.get(CollectionId(id)))
                .map(|now| WrittenCollection {
                    id: now.id,
                    name: now.name.clone(),
                    path: tree.path(now.id),
                    description: Some(now.description.clone()).filter(|text| !text.is_empty()),
                    color: now.color.clone(),
                    parent_id: now.parent_id,
                    is_public: now.is_public.then_some(true),
                    public_url: now.is_public.then(|| api.public_url(now.id)),
                });
        Self {
            link: link.map(|link| ListedLink::of_link(link.clone(), &tree)),
            replaced: match first.and_then(|done| done.change.as_ref()) {
                Some(Change::Link(Pair {
                    before: Some(before),
                    after: Some(after),
                    ..
                })) => Replaced::of(&before.fields, &after.fields, &tree),
                _ => None,
            },
            collection,
            notes: plan.note.iter().cloned().chain(warnings).collect(),
            call_again: false,
            items,
            extras,
            effect,
        }
    }
}

fn first_done<'a>(item: &Item, outcomes: &'a [Outcome]) -> Option<&'a Done> {
    outcomes.get(*item.steps.first()?)?.as_ref().ok()
}

/// Why a step was not done, or not all of it.
pub(super) fn problem_of(outcome: &Outcome) -> Option<&Problem> {
    outcome
        .as_ref()
        .map_or_else(Some, |done| done.shortfall.as_ref())
}

fn result_of(item: &Item, outcomes: &[Outcome]) -> ItemResult {
    let steps = || item.steps.iter().filter_map(|step| outcomes.get(*step));
    let has_changed = steps().flatten().any(|done| done.change.is_some());
    // The cause says more than the steps that were left out because of it.
    let weight = |problem: &&Problem| (problem.status != Status::NotAttempted, problem.status);
    let worst = steps()
        .filter_map(problem_of)
        .chain(&item.problem)
        .max_by_key(weight);
    let status = match (worst.map(|problem| problem.status), item.status) {
        (Some(Status::Kept), _) => Status::Kept,
        (Some(status), _) if has_changed => status.max(Status::Partial),
        (Some(status), _) => status,
        (None, status) if item.steps.is_empty() || has_changed => status,
        (None, Status::Created) => Status::Exists,
        (None, _) => Status::Unchanged,
    };
    let made = first_done(item, outcomes).and_then(|done| done.change.as_ref());
    let is_own = |change: &&Change| item.kind != Some("tag") || matches!(change, Change::Tag(_));
    let made = made
        .filter(is_own)
        .and_then(|change| Some((change.id()?, change.creates())));
    ItemResult {
        kind: item.kind,
        id: item.id.or(made.map(|(id, _)| id)),
        new_id: made
            .filter(|(id, is_new)| *is_new && item.id.is_some_and(|old| old != *id))
            .map(|(id, _)| id),
        name: item.name.clone(),
        url: item.url.clone(),
        status,
        note: worst
            .map(|problem| problem.message.clone())
            .or(item.note.clone()),
        is_counted_only: item.is_counted_only,
    }
}
