//! The inverse of what a plan did.
//!
//! A reversal names tags by name and highlights by range, so it holds when those come back with
//! new ids. A link's new id is written into the history.

use std::collections::{BTreeMap, HashSet};

use super::Plan;
use super::apply::{Made, Outcome, Outcomes};
use super::change::{Change, LinkEdit, StepId};
use crate::api::{
    CollectionFields, CollectionId, FeedId, HighlightFields, LinkFields, LinkId, Tag, TagSettings,
};

/// How to take back one step. Each holds what the step left, by which later edits are noticed.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Reversal {
    RemoveLink {
        id: LinkId,
        fields: LinkFields,
    },
    RevertLink {
        id: LinkId,
        before: LinkFields,
        after: Box<LinkFields>,
    },
    RestoreLink {
        id: LinkId,
        fields: LinkFields,
        highlights: Vec<HighlightFields>,
    },
    RemoveTag {
        name: String,
        settings: TagSettings,
    },
    RevertTagSettings {
        name: String,
        before: TagSettings,
        after: TagSettings,
    },
    RenameTag {
        now: String,
        before: String,
    },
    /// With `merged_into`, a link that has lost that tag since is left alone.
    RestoreTag {
        name: String,
        settings: TagSettings,
        links: Vec<LinkId>,
        merged_into: Option<String>,
    },
    /// Takes a merge's target off the links that did not have it.
    Untag {
        name: String,
        links: Vec<LinkId>,
    },
    RemoveCollection {
        id: CollectionId,
        fields: CollectionFields,
    },
    RevertCollection {
        id: CollectionId,
        before: CollectionFields,
        after: CollectionFields,
    },
    RemoveFeed(FeedId),
    RevertHighlight {
        link: LinkId,
        before: Option<HighlightFields>,
        after: Option<HighlightFields>,
    },
}

impl Reversal {
    /// The links that it is about.
    pub(super) fn links(&mut self) -> &mut [LinkId] {
        match self {
            Self::RemoveLink { id, .. }
            | Self::RevertLink { id, .. }
            | Self::RestoreLink { id, .. }
            | Self::RevertHighlight { link: id, .. } => std::slice::from_mut(id),
            Self::RestoreTag { links, .. } | Self::Untag { links, .. } => links,
            _ => &mut [],
        }
    }

    /// Roughly the memory that it holds.
    pub(super) fn bytes(&self) -> usize {
        let of_link = |link: &LinkFields| {
            let texts = [&link.name, &link.description]
                .into_iter()
                .chain(&link.url)
                .chain(&link.tags);
            texts
                .map(|text| size_of::<String>() + text.len())
                .sum::<usize>()
        };
        let of_highlight = |highlight: &HighlightFields| {
            size_of_val(highlight) + highlight.text.len() + highlight.comment.len()
        };
        size_of::<Self>()
            + match self {
                Self::RemoveLink { fields, .. } => of_link(fields),
                Self::RevertLink { before, after, .. } => of_link(before) + of_link(after),
                Self::RestoreLink {
                    fields, highlights, ..
                } => of_link(fields) + highlights.iter().map(of_highlight).sum::<usize>(),
                Self::RestoreTag { links, .. } | Self::Untag { links, .. } => {
                    size_of_val(links.as_slice())
                }
                _ => 0,
            }
    }
}

/// The inverse of what `plan` did, or may have done.
pub(super) fn reversals(plan: &Plan, outcomes: &Outcomes) -> Vec<Reversal> {
    let mut relinked: BTreeMap<String, Vec<LinkId>> = BTreeMap::new();
    let mut all = Vec::new();
    for (id, _) in outcomes
        .in_order()
        .filter(|(_, outcome)| outcome.may_have_changed())
    {
        match plan.steps.get(id.0).map(|step| &step.change) {
            Some(Change::EditLink(edit)) if edit.for_tag_merge => {
                for name in edit.after.tags.difference(&edit.original().tags) {
                    relinked
                        .entry(name.clone())
                        .or_default()
                        .push(edit.before.id);
                }
            }
            Some(change) => all.extend(reverse(plan, id, change, outcomes).unwrap_or_default()),
            None => {}
        }
    }
    all.extend(
        relinked
            .into_iter()
            .map(|(name, links)| Reversal::Untag { name, links }),
    );
    // A tag or collection can go only once all that uses it has been taken back, children first.
    let (mut last, mut first): (Vec<_>, Vec<_>) = all.into_iter().partition(|reversal| {
        matches!(
            reversal,
            Reversal::RemoveTag { .. } | Reversal::RemoveCollection { .. }
        )
    });
    last.reverse();
    first.append(&mut last);
    first
}

/// The removal of what was made only for steps that all failed, children first.
pub(super) fn leftovers(plan: &Plan, outcomes: &Outcomes) -> Vec<Reversal> {
    let mut in_use: HashSet<StepId> = HashSet::new();
    let mut leftovers = Vec::new();
    for (id, outcome) in outcomes.in_order().collect::<Vec<_>>().into_iter().rev() {
        let Some(step) = plan.steps.get(id.0) else {
            continue;
        };
        if in_use.contains(&id) || (!step.incidental && outcome.may_have_changed()) {
            in_use.extend(&step.needs);
        } else if matches!(outcome, Outcome::Done(_)) {
            leftovers.extend(reverse(plan, id, &step.change, outcomes).unwrap_or_default());
        }
    }
    leftovers
}

fn reverse(
    plan: &Plan,
    step: StepId,
    change: &Change,
    outcomes: &Outcomes,
) -> Option<Vec<Reversal>> {
    let links_of = |tag: &Tag| plan.carriers.get(&tag.id).into_iter().flatten().copied();
    let restore = |tag: &Tag, merged_into: Option<&String>| Reversal::RestoreTag {
        name: tag.name.clone(),
        settings: tag.settings,
        links: links_of(tag).collect(),
        merged_into: merged_into.cloned(),
    };
    let one = match (change, outcomes.made(step)) {
        (Change::CreateCollection { .. }, Some(Made::Collection(made))) => {
            Reversal::RemoveCollection {
                id: made.id,
                fields: CollectionFields::of(made),
            }
        }
        (Change::UpdateCollection { before, fields }, _) => Reversal::RevertCollection {
            id: before.id,
            before: CollectionFields::of(before),
            after: fields.clone(),
        },
        (Change::CreateLink(_), Some(Made::Link(made))) => Reversal::RemoveLink {
            id: made.id,
            fields: LinkFields::of(made),
        },
        (Change::EditLink(edit), _) => return reverse_edit(plan, edit, outcomes),
        (Change::DeleteLink { link, highlights }, _) => Reversal::RestoreLink {
            id: link.id,
            fields: LinkFields::of(link),
            highlights: highlights
                .iter()
                .flatten()
                .map(HighlightFields::of)
                .collect(),
        },
        (
            Change::PutTag {
                name,
                before: None,
                settings,
            },
            _,
        ) => remove_tag(name, settings.unwrap_or_default()),
        (
            Change::PutTag {
                name,
                before: Some(tag),
                settings,
            },
            _,
        ) => Reversal::RevertTagSettings {
            name: name.clone(),
            before: tag.settings,
            after: (*settings)?,
        },
        (Change::RenameTag { tag, name }, _) => Reversal::RenameTag {
            now: name.clone(),
            before: tag.name.clone(),
        },
        (
            Change::MergeTags {
                sources,
                target,
                name,
            },
            _,
        ) => {
            let mut seen: HashSet<_> = target.iter().flat_map(links_of).collect();
            let gained: Vec<_> = sources
                .iter()
                .flat_map(links_of)
                .filter(|link| seen.insert(*link))
                .collect();
            let untag = (!gained.is_empty()).then(|| Reversal::Untag {
                name: name.clone(),
                links: gained,
            });
            let remove = target
                .is_none()
                .then(|| remove_tag(name, TagSettings::default()));
            return Some(
                sources
                    .iter()
                    .map(|tag| restore(tag, Some(name)))
                    .chain(untag)
                    .chain(remove)
                    .collect(),
            );
        }
        (Change::DeleteTag(tag), _) => restore(tag, None),
        (Change::CreateFeed { .. }, Some(made)) => Reversal::RemoveFeed(FeedId(made.id()?)),
        (
            Change::PutHighlight {
                link,
                before,
                fields,
            },
            _,
        ) => Reversal::RevertHighlight {
            link: outcomes.link(*link).ok()?,
            before: before.clone(),
            after: Some(fields.clone()),
        },
        (Change::DeleteHighlight { link, highlight }, _) => Reversal::RevertHighlight {
            link: *link,
            before: Some(HighlightFields::of(highlight)),
            after: None,
        },
        _ => return None,
    };
    Some(vec![one])
}

fn reverse_edit(plan: &Plan, edit: &LinkEdit, outcomes: &Outcomes) -> Option<Vec<Reversal>> {
    let after = edit
        .after
        .clone()
        .in_collection(outcomes.collection(edit.after.collection).ok()?)
        .as_stored();
    let revert = Reversal::RevertLink {
        id: edit.before.id,
        before: LinkFields::of(&edit.before),
        after: Box::new(after),
    };
    let own_new_tags = edit.new_tags.iter().filter(|_| edit.owner == plan.me);
    Some(
        [revert]
            .into_iter()
            .chain(own_new_tags.map(|name| remove_tag(name, TagSettings::default())))
            .collect(),
    )
}

fn remove_tag(name: &str, settings: TagSettings) -> Reversal {
    Reversal::RemoveTag {
        name: name.to_owned(),
        settings,
    }
}
