//! Derives a plan's stakes from its changes, so that no tool can forget one.

use std::collections::HashSet;

use mcp_kit::shorten;

use super::Plan;
use super::change::{Change, DoomedTree, LinkEdit, Ref};
use super::stakes::{Kind, Stake, Tally, lost_settings, title_of};
use crate::api::{
    ArchiveState, Collection, CollectionFields, Highlight, HighlightFields, Link, TagId,
};

/// How much of a title is shown, to leave room on its line for what happens to the link.
const TITLE_CHARS: usize = 40;

impl Plan {
    pub(super) fn stakes(&self) -> Vec<Stake> {
        // A tag that is merged by relinking is deleted at the end, but its links keep a tag.
        let merged: HashSet<_> = self
            .hazards
            .iter()
            .filter(|stake| stake.kind == Kind::MergeTag)
            .map(|stake| stake.id)
            .collect();
        let is_shown_as_merge = |change: &Change| match change {
            Change::DeleteTag(tag) => merged.contains(&Some(tag.id.0)),
            _ => false,
        };
        let changes = self
            .steps
            .iter()
            .map(|step| &step.change)
            .filter(|change| !change.is_needless() && !is_shown_as_merge(change));
        let mut stakes: Vec<_> = changes
            .flat_map(|change| self.stakes_of(change))
            .chain(self.hazards.iter().cloned())
            .map(|stake| self.with_carriers(stake))
            .collect();
        if let Some(change_id) = self
            .undoes
            .filter(|_| self.steps.iter().any(|step| !step.change.is_needless()))
        {
            stakes.push(Stake::new(Kind::Undo, Some(change_id), ""));
        }
        stakes
    }

    /// A tag that has gone from one link to another has the same count, but more to lose.
    fn with_carriers(&self, stake: Stake) -> Stake {
        match (stake.kind, stake.id) {
            (Kind::DeleteTag | Kind::MergeTag, Some(id)) => {
                stake.covering(self.carriers.get(&TagId(id)).into_iter().flatten())
            }
            _ => stake,
        }
    }

    fn stakes_of(&self, change: &Change) -> Vec<Stake> {
        let to_make = |kind, name: &str| vec![Stake::new(kind, None, name).covering([name])];
        match change {
            Change::CreateCollection { fields, .. } => {
                to_make(Kind::CreateCollection, &fields.name)
            }
            Change::UpdateCollection { before, fields } => {
                self.stakes_of_collection_update(before, fields)
            }
            Change::DeleteCollection(doomed) => vec![self.stake_of_deletion(doomed)],
            Change::DeleteEmptyCollection(collection) => vec![Stake::on_collection(
                Kind::DeleteEmptyCollection,
                collection,
                self,
            )],
            Change::LeaveCollection(collection) => {
                vec![Stake {
                    tally: Tally::default(),
                    ..Stake::on_collection(Kind::LeaveCollection, collection, self)
                }]
            }
            Change::CreateLink(creation) if creation.restores.is_some() => {
                to_make(Kind::RestoreLink, &creation.fields.name)
            }
            Change::CreateLink(creation) => to_make(Kind::CreateLink, &creation.fields.name),
            Change::EditLink(edit) if edit.for_tag_merge => Vec::new(),
            Change::EditLink(edit) => self.stakes_of_edit(edit),
            Change::DeleteLink { link, highlights } => {
                with_upload(stake_of_link_deletion(link, highlights.as_deref()), link)
            }
            Change::Rearchive(link) | Change::DeleteArchives(link) => with_upload(
                Stake::on_link(Kind::DeleteArchives, link).covering([&link.url]),
                link,
            ),
            Change::PutTag {
                name, before: None, ..
            } => to_make(Kind::CreateTag, name),
            Change::PutTag {
                before: Some(tag), ..
            } => {
                vec![
                    Stake::new(Kind::ChangeTagSettings, Some(tag.id.0), &tag.name)
                        .covering([tag.settings]),
                ]
            }
            Change::RenameTag { tag, name } => vec![Stake::becoming(Kind::RenameTag, tag, name)],
            Change::MergeTags { sources, name, .. } => Stake::of_merge(sources, name),
            Change::DeleteTag(tag) => [Stake::on_tag(Kind::DeleteTag, tag)]
                .into_iter()
                .chain(lost_settings(tag))
                .collect(),
            Change::DeleteFeed(feed) => {
                vec![Stake::new(Kind::DeleteFeed, Some(feed.id.0), &feed.name)]
            }
            Change::PutHighlight {
                before: Some(before),
                ..
            } => vec![Stake::new(Kind::ChangeHighlight, None, "").covering([before])],
            // The passage is article text, which no question holds.
            Change::DeleteHighlight { link, highlight } => {
                let stake = Stake::new(
                    Kind::DeleteHighlight,
                    Some(highlight.id.0),
                    format!("a highlight on link {link}"),
                );
                vec![stake.covering([HighlightFields::of(highlight)])]
            }
            Change::CreateFeed { .. } | Change::PutHighlight { before: None, .. } => Vec::new(),
        }
    }

    fn stakes_of_edit(&self, edit: &LinkEdit) -> Vec<Stake> {
        let (before, after) = (edit.original(), &edit.after);
        let label = self.label_of_edit(edit);
        let stake = |kind| Stake::new(kind, Some(edit.before.id.0), &label);
        let mut stakes = Vec::new();
        if after.url != before.url {
            stakes.extend(with_upload(
                stake(Kind::ChangeUrl).covering([&before.url]),
                &edit.before,
            ));
        }
        if after.name != before.name {
            stakes.push(stake(Kind::Retitle).covering([&before.name]));
        }
        if after.description != before.description {
            let kind = if after.description.is_empty() {
                Kind::EraseDescription
            } else {
                Kind::Redescribe
            };
            stakes.push(stake(kind).covering([&before.description]));
        }
        if !before.tags.is_subset(&after.tags) {
            stakes.push(stake(Kind::RemoveTags).covering(before.tags.difference(&after.tags)));
        }
        if !after.tags.is_subset(&before.tags) {
            stakes.push(stake(Kind::AddTags));
        }
        if after.pinned != before.pinned {
            stakes.push(stake(Kind::Pin));
        }
        if after.collection != before.collection {
            let target = match after.collection {
                Ref::Known(id) => self.tree.get(id),
                Ref::MadeBy(_) => None,
            };
            let moved = stake(Kind::Move)
                .covering([(edit.before.collection_id, self.path_of(after.collection))]);
            stakes.push(Stake {
                towards: Some(after.collection),
                ..moved
            });
            stakes.extend(
                target
                    .filter(|target| target.is_public)
                    .map(|_| stake(Kind::PublishLink)),
            );
            stakes.extend(
                (self.owner_of(after.collection) != Some(self.me)).then(|| stake(Kind::GiveAway)),
            );
        }
        stakes
    }

    /// Such as `Title → Work/Docs +new -old`.
    fn label_of_edit(&self, edit: &LinkEdit) -> String {
        let (before, after) = (edit.original(), &edit.after);
        let mut changes = Vec::new();
        if after.url != before.url {
            changes.extend(after.url.iter().map(|url| format!("→ {url}")));
        }
        if after.collection != before.collection {
            changes.push(format!("→ {}", self.path_of(after.collection)));
        }
        changes.extend(
            after
                .tags
                .difference(&before.tags)
                .map(|tag| format!("+{tag}")),
        );
        changes.extend(
            before
                .tags
                .difference(&after.tags)
                .map(|tag| format!("-{tag}")),
        );
        if after.name != before.name {
            changes.push(format!("as “{}”", after.name));
        }
        let title = title_of(&edit.before);
        match changes.is_empty() {
            true => title,
            false => format!("{} {}", shorten(&title, TITLE_CHARS), changes.join(" ")),
        }
    }

    fn stakes_of_collection_update(
        &self,
        before: &Collection,
        fields: &CollectionFields,
    ) -> Vec<Stake> {
        let stake = |kind| Stake::on_collection(kind, before, self);
        let uncounted = |kind| Stake {
            tally: Tally::default(),
            ..stake(kind)
        };
        let old = CollectionFields::of(before);
        let mut stakes = Vec::new();
        let mut rest = fields.clone();
        if fields.is_public && !old.is_public {
            stakes.push(stake(Kind::PublishCollection));
            rest.is_public = old.is_public;
        }
        if fields.parent.is_none() && old.parent.is_some() {
            stakes.push(uncounted(Kind::MoveCollectionToTop).covering([old.parent]));
            rest.parent = old.parent;
        }
        if rest != old {
            stakes.push(uncounted(Kind::EditCollection).covering([old]));
        }
        stakes
    }

    fn stake_of_deletion(&self, doomed: &DoomedTree) -> Stake {
        let tally = Tally {
            links: [&doomed.root]
                .into_iter()
                .chain(&doomed.descendants)
                .map(|c| c.link_count as usize)
                .sum(),
            collections: doomed.descendants.len(),
            feeds: doomed.feeds.len(),
            ..Tally::default()
        };
        Stake {
            tally,
            ..Stake::on_collection(Kind::DeleteCollection, &doomed.root, self)
        }
        .covering(
            doomed
                .descendants
                .iter()
                .map(|collection| ("collection", collection.id)),
        )
        .covering(doomed.newest_links.iter().map(|id| ("link", id)))
        .covering(doomed.feeds.iter().map(|feed| ("feed", feed.id)))
    }

    /// Has the question name the link that stays of some duplicates, and say whether it gets
    /// descriptions that more people can then read.
    pub(crate) fn keep_copy(&mut self, link: &Link, shares_notes: bool) {
        self.hazards.push(Stake::aside(Kind::KeepCopy, link));
        self.hazards
            .extend(shares_notes.then(|| Stake::aside(Kind::ShareNotes, link)));
    }
}

fn stake_of_link_deletion(link: &Link, highlights: Option<&[Highlight]>) -> Stake {
    let count = highlights.map_or(0, <[_]>::len);
    let tally = Tally {
        highlights: count,
        uncounted: usize::from(highlights.is_none()),
        ..Tally::default()
    };
    Stake {
        tally,
        ..Stake::on_link(Kind::DeleteLink, link)
    }
    .covering([(
        &link.name,
        &link.url,
        &link.description,
        link.collection_id,
        link.pinned,
    )])
    .covering(link.tags.iter().map(|tag| &tag.name))
    .covering(highlights.into_iter().flatten().map(HighlightFields::of))
}

fn with_upload(stake: Stake, link: &Link) -> Vec<Stake> {
    [stake]
        .into_iter()
        .chain(holds_upload(link).then(|| Stake::aside(Kind::LoseUpload, link)))
        .collect()
}

/// Whether `link` has a file that Linkwarden could not fetch again.
pub(crate) fn holds_upload(link: &Link) -> bool {
    (link.client_side || link.url.is_none())
        && link.archives().into_iter().any(ArchiveState::is_stored)
}
