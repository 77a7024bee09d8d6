//! Planning changes to existing links.

use std::collections::BTreeSet;

use mcp_kit::ToolError;

use super::{Destination, Item, Plan, Problem, Right, found};
use crate::api::{ArchiveState, Feed, Link, LinkFields, LinkFilter, LinkId, trimmed};
use crate::library::fold::caseless;
use crate::write::change::{Change, LinkEdit, Place, Ref, StepId};
use crate::write::input::hashtag;
use crate::write::stakes::{Kind, Stake};
use crate::write::{Reader, Status};

/// What a caller wants changed on a link, checked. What is `None` or empty stays as it is.
#[derive(Debug, Clone, Default)]
pub(crate) struct LinkChanges {
    pub name: Option<String>,
    pub url: Option<String>,
    pub description: Option<String>,
    pub destination: Option<Destination>,
    /// Replaces the tags.
    pub tags: Option<Vec<String>>,
    pub add_tags: Vec<String>,
    pub remove_tags: Vec<String>,
}

impl LinkChanges {
    /// The tags that would go on the link, which must be looked up first.
    pub(crate) fn tag_names(&self) -> Vec<String> {
        self.tags
            .iter()
            .flatten()
            .chain(&self.add_tags)
            .cloned()
            .collect()
    }

    /// Refuses changes that name nothing to change.
    pub(crate) fn nonempty(self) -> Result<Self, Problem> {
        let texts = [&self.name, &self.url, &self.description];
        let lists =
            self.tags.is_some() || !self.add_tags.is_empty() || !self.remove_tags.is_empty();
        if lists || self.destination.is_some() || texts.iter().any(|text| text.is_some()) {
            return Ok(self);
        }
        Err(Problem::no_change())
    }
}

impl Plan {
    /// Plans a caller's changes to `link`.
    pub(crate) fn change_link(
        &mut self,
        link: &Link,
        changes: &LinkChanges,
    ) -> Result<StepId, Problem> {
        let owner = self.check_right(link.collection_id, Right::Update)?;
        let mut fields = self.planned_fields(link);
        if let Some(tags) = &changes.tags {
            fields.tags = self.spell_tags(owner, tags);
        }
        for name in &changes.remove_tags {
            remove_tag(&mut fields.tags, name)?;
        }
        fields
            .tags
            .extend(self.spell_tags(owner, &changes.add_tags));
        fields.name = changes.name.clone().unwrap_or(fields.name);
        fields.url = changes.url.clone().or(fields.url);
        fields.description = changes.description.clone().unwrap_or(fields.description);
        self.check_edit(link, &fields)?;
        if let Some(destination) = &changes.destination {
            fields.collection = self.place_for(link, destination)?;
        }
        self.set_fields(link, fields)
    }

    fn place_for(&mut self, link: &Link, destination: &Destination) -> Result<Place, Problem> {
        let existing = match destination {
            Destination::Id(id) => Some(*id),
            Destination::Name(name) => self.named(name)?,
            Destination::Unfiled => None,
        };
        if existing == Some(link.collection_id) {
            return Ok(Ref::Known(link.collection_id));
        }
        self.check_may_move(link)?;
        Ok(self.place(destination)?.0)
    }

    /// The fields that `link` will have after the changes planned so far.
    pub(crate) fn planned_fields(&self, link: &Link) -> LinkFields<Place> {
        match self
            .edits
            .get(&link.id)
            .and_then(|step| self.steps.get(step.0))
            .map(|step| &step.change)
        {
            Some(Change::EditLink(edit)) => edit.after.clone(),
            _ => LinkFields::of(link).in_collection(Ref::Known(link.collection_id)),
        }
    }

    /// Plans that `link` gets exactly these fields.
    pub(crate) fn set_fields(
        &mut self,
        link: &Link,
        after: LinkFields<Place>,
    ) -> Result<StepId, Problem> {
        self.plan_edit(link, after, false)
    }

    pub(super) fn plan_edit(
        &mut self,
        link: &Link,
        after: LinkFields<Place>,
        for_tag_merge: bool,
    ) -> Result<StepId, Problem> {
        self.check_edit(link, &after)?;
        let owner = self.collection(link.collection_id)?.owner_id;
        let maker = after.collection.maker();
        let edit = LinkEdit {
            before: link.clone(),
            owner,
            after,
            new_tags: Vec::new(),
            for_tag_merge,
        };
        let change = Change::EditLink(Box::new(edit));
        let id = match self
            .edits
            .get(&link.id)
            .and_then(|id| Some((*id, self.steps.get_mut(id.0)?)))
        {
            Some((id, step)) => {
                step.change = change;
                id
            }
            None => self.push(change),
        };
        self.edits.insert(link.id, id);
        self.require(id, maker);
        Ok(id)
    }

    /// Whether the account may give `link` these fields, and Linkwarden would lose nothing over it.
    pub(super) fn check_edit(&self, link: &Link, after: &LinkFields<Place>) -> Result<(), Problem> {
        let before = LinkFields::of(link).in_collection(Ref::Known(link.collection_id));
        // Any member may pin.
        if *after
            != (LinkFields {
                pinned: after.pinned,
                ..before.clone()
            })
        {
            self.check_right(link.collection_id, Right::Update)?;
        }
        if after.collection != before.collection {
            self.check_may_move(link)?;
        }
        let is_padded = link.url.as_deref().is_some_and(|url| url != trimmed(url));
        if is_padded
            && after.url == link.url
            && link.archives().into_iter().any(ArchiveState::is_stored)
        {
            return Err(Problem::refused(format!(
                "The URL of link {} has spaces around it. Linkwarden would trim them on any edit, \
                 take that for a new URL and delete the archives. To accept that, set `url` with \
                 update_link.",
                link.id
            )));
        }
        Ok(())
    }

    fn check_may_move(&self, link: &Link) -> Result<(), Problem> {
        if self.collection(link.collection_id)?.owner_id == self.me {
            return Ok(());
        }
        Err(Problem::refused(format!(
            "Only the owner of collection {} can move link {} out of it.",
            link.collection_id, link.id
        )))
    }
}

impl Reader<'_> {
    /// Plans a batch of changes under one approval, with an item for each.
    pub(crate) async fn plan_changing(
        &self,
        batch: Vec<(LinkId, Result<LinkChanges, Problem>)>,
    ) -> Result<Plan, ToolError> {
        let ids: Vec<_> = batch.iter().map(|(id, _)| *id).collect();
        let tag_names: Vec<_> = batch
            .iter()
            .flat_map(|(_, changes)| changes)
            .flat_map(LinkChanges::tag_names)
            .collect();
        let moves = batch
            .iter()
            .flat_map(|(_, changes)| changes)
            .any(|changes| changes.destination.is_some());
        let (mut plan, links, tags, feeds) = tokio::try_join!(
            self.plan(),
            self.links(&ids),
            self.tags_named(&tag_names),
            self.feeds_if(moves)
        )?;
        plan.know_tags(tags);
        for (id, changes) in batch {
            let planned =
                changes.and_then(|changes| plan.change_link(found(&links, id)?, &changes));
            plan.report(Item::of(id.0, Status::Updated).attempting(planned));
        }
        plan.ask();
        self.watch_for_stranded_files(&mut plan, &feeds).await?;
        Ok(plan)
    }

    /// Adds a warning for each move that may put a link's files out of reach. Linkwarden makes no
    /// folder for a collection that a feed created until something is archived there, and a move
    /// leaves the files behind without one.
    pub(crate) async fn watch_for_stranded_files(
        &self,
        plan: &mut Plan,
        feeds: &[Feed],
    ) -> Result<(), ToolError> {
        let has_files = |link: &Link| link.archives().into_iter().any(ArchiveState::is_stored);
        let moves: Vec<_> = (plan.steps.iter())
            .filter_map(|step| match &step.change {
                Change::EditLink(edit) if has_files(&edit.before) => match edit.after.collection {
                    Ref::Known(to) if to != edit.before.collection_id => Some((&edit.before, to)),
                    _ => None,
                },
                _ => None,
            })
            .collect();
        let fed: BTreeSet<_> = feeds.iter().map(|feed| feed.collection_id).collect();
        for collection in fed
            .into_iter()
            .filter(|fed| moves.iter().any(|(_, to)| to == fed))
        {
            let filter = LinkFilter {
                collection: Some(collection),
                oldest_first: true,
                ..LinkFilter::default()
            };
            if !self
                .api
                .search_page(&filter, None)
                .await?
                .links
                .iter()
                .any(has_files)
            {
                let arriving = moves.iter().filter(|(_, to)| *to == collection);
                plan.hazards
                    .extend(arriving.map(|(link, _)| Stake::aside(Kind::StrandFiles, link)));
            }
        }
        Ok(())
    }
}

/// Takes off the tag with that spelling, or else the one that differs only in letter case or
/// by a hashtag's `#`.
fn remove_tag(tags: &mut BTreeSet<String>, name: &str) -> Result<(), Problem> {
    if tags.remove(name) {
        return Ok(());
    }
    let namesakes: Vec<_> = tags
        .iter()
        .filter(|tag| caseless(tag) == caseless(name))
        .cloned()
        .collect();
    if namesakes.len() > 1 {
        return Err(Problem::invalid(format!(
            "{name:?} in `remove_tags` fits {namesakes:?}. Give the exact spelling."
        )));
    }
    match (namesakes.first(), hashtag(name)) {
        (Some(tag), _) => tags.retain(|other| other != tag),
        (None, Some(word)) => remove_tag(tags, word)?,
        (None, None) => {}
    }
    Ok(())
}
