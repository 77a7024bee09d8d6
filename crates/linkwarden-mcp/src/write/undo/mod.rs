//! Plans an entry of the history against the library as it is now.

mod links;
mod tags;

use std::collections::HashMap;

use mcp_kit::ToolError;
use tokio::try_join;

use super::change::{Change, Ref, StepId};
use super::reversal::Reversal;
use super::{Item, Plan, Problem, Reader, Status, count};
use crate::api::{CollectionFields, CollectionId, Feed, Highlight, Link, LinkId, TagId};

/// Plans to take back the change `id`, or the last one.
pub(crate) async fn plan_undo(reader: &Reader<'_>, id: Option<u32>) -> Result<Plan, ToolError> {
    let history = reader
        .service
        .writes
        .history
        .as_ref()
        .ok_or_else(|| ToolError::new("This process keeps no history."))?;
    let (id, reversals) = history.lock().find(id)?;
    let mut plan = plan_reversals(reader, &reversals).await?;
    plan.undoes = Some(id);
    if !plan.items.iter().any(|item| item.status.is_success()) {
        plan.note("This change stays in the history. To undo an earlier one, give its change_id.");
    }
    Ok(plan)
}

/// A plan with one item for each reversal, in their order.
pub(super) async fn plan_reversals(
    reader: &Reader<'_>,
    reversals: &[Reversal],
) -> Result<Plan, ToolError> {
    let wanted = Wanted::by(reversals);
    let newest = async {
        if wanted.newest_link {
            reader.newest_link().await
        } else {
            Ok(None)
        }
    };
    let (mut plan, links, tags, feeds, newest) = try_join!(
        reader.plan(),
        reader.links(&wanted.links),
        reader.tags_named(&wanted.tags),
        reader.feeds_if(wanted.feeds),
        newest
    )?;
    let marked: Vec<_> = wanted
        .highlights
        .into_iter()
        .filter(|id| links.contains_key(id))
        .collect();
    let highlights = reader.highlights(&marked).await?;
    plan.know_tags(tags);

    let mut undo = Undo {
        plan,
        links: &links,
        highlights,
        feeds,
        newest,
        restorations: Vec::new(),
        last_copies: HashMap::new(),
        untaggings: None,
    };
    for reversal in reversals {
        let item = item_for(reversal);
        let planned = undo.plan(reversal, item.clone());
        undo.plan
            .report(planned.unwrap_or_else(|problem| item.failing(problem)));
    }
    // What a merge of duplicates gave to the kept link leaves it only once the others are back.
    let edits: Vec<_> = undo
        .plan
        .numbered()
        .filter(|(_, step)| matches!(step.change, Change::EditLink(_)))
        .map(|(id, _)| id)
        .collect();
    for edit in edits {
        undo.plan.require(edit, undo.restorations.iter().copied());
    }
    reader
        .watch_for_stranded_files(&mut undo.plan, &undo.feeds)
        .await?;
    Ok(undo.plan)
}

/// What has to be read.
#[derive(Default)]
struct Wanted {
    links: Vec<LinkId>,
    highlights: Vec<LinkId>,
    tags: Vec<String>,
    feeds: bool,
    newest_link: bool,
}

impl Wanted {
    fn by(reversals: &[Reversal]) -> Self {
        let mut wanted = Self::default();
        for reversal in reversals {
            wanted.links.extend(reversal.clone().links().iter());
            match reversal {
                Reversal::RemoveLink { id, .. } | Reversal::RevertHighlight { link: id, .. } => {
                    wanted.highlights.push(*id)
                }
                Reversal::RevertLink { before, after, .. } => {
                    wanted
                        .tags
                        .extend(before.tags.difference(&after.tags).cloned());
                    wanted.feeds |= before.collection != after.collection;
                }
                Reversal::RestoreLink { id, fields, .. } => {
                    wanted.highlights.push(*id);
                    wanted.tags.extend(fields.tags.iter().cloned());
                    wanted.newest_link = true;
                }
                Reversal::RemoveTag { name, .. }
                | Reversal::RevertTagSettings { name, .. }
                | Reversal::RestoreTag { name, .. } => {
                    wanted.tags.push(name.clone());
                }
                Reversal::RenameTag { now, before } => {
                    wanted.tags.extend([now.clone(), before.clone()])
                }
                Reversal::RemoveCollection { .. } | Reversal::RemoveFeed(_) => wanted.feeds = true,
                Reversal::Untag { .. } | Reversal::RevertCollection { .. } => {}
            }
        }
        wanted
    }
}

fn item_for(reversal: &Reversal) -> Item {
    let (kind, item) = match reversal {
        Reversal::RemoveLink { id, .. } => ("link", Item::of(id.0, Status::Deleted)),
        Reversal::RevertLink { id, .. } | Reversal::RestoreLink { id, .. } => {
            ("link", Item::of(id.0, Status::Restored))
        }
        Reversal::RemoveTag { name, .. } => ("tag", Item::new(Status::Deleted).named(name)),
        Reversal::RevertTagSettings { name, .. }
        | Reversal::RenameTag { before: name, .. }
        | Reversal::RestoreTag { name, .. } => ("tag", Item::new(Status::Restored).named(name)),
        Reversal::Untag { name, .. } => ("tag", Item::new(Status::Updated).named(name)),
        Reversal::RemoveCollection { id, .. } => ("collection", Item::of(id.0, Status::Deleted)),
        Reversal::RevertCollection { id, .. } => ("collection", Item::of(id.0, Status::Restored)),
        Reversal::RemoveFeed(id) => ("rss_subscription", Item::of(id.0, Status::Deleted)),
        Reversal::RevertHighlight { before: None, .. } => ("highlight", Item::new(Status::Deleted)),
        Reversal::RevertHighlight { .. } => ("highlight", Item::new(Status::Restored)),
    };
    Item {
        kind: Some(kind),
        ..item
    }
}

fn conflict(what: &str) -> Problem {
    Problem {
        status: Status::Conflict,
        message: format!("{what}, so it was left alone."),
    }
}

fn kept(why: &str) -> Problem {
    Problem {
        status: Status::Kept,
        message: why.to_owned(),
    }
}

fn as_it_was(item: Item) -> Result<Item, Problem> {
    Ok(Item {
        status: Status::Unchanged,
        ..item
    })
}

const EDITED: &str = "It has been edited since";
const GONE: &str = "It has been deleted or renamed since";

/// The library as just read, and the plan so far.
struct Undo<'a> {
    plan: Plan,
    links: &'a HashMap<LinkId, Link>,
    highlights: HashMap<LinkId, Vec<Highlight>>,
    feeds: Vec<Feed>,
    newest: Option<LinkId>,
    restorations: Vec<StepId>,
    last_copies: HashMap<Option<String>, StepId>,
    /// The steps that take each tag off a link. Tags are removed last, so one pass finds them all.
    untaggings: Option<HashMap<TagId, Vec<StepId>>>,
}

impl Undo<'_> {
    fn plan(&mut self, reversal: &Reversal, item: Item) -> Result<Item, Problem> {
        match reversal {
            Reversal::RemoveLink { id, fields } => self.remove_link(*id, fields, item),
            Reversal::RevertLink { id, before, after } => {
                self.revert_link(*id, before, after, item)
            }
            Reversal::RestoreLink {
                id,
                fields,
                highlights,
            } => self.restore_link(*id, fields, highlights, item),
            Reversal::RemoveTag { name, settings } => self.remove_tag(name, *settings, item),
            Reversal::RevertTagSettings {
                name,
                before,
                after,
            } => match self.plan.own_tag(name).map(|tag| tag.settings) {
                None => Err(conflict(GONE)),
                Some(now) if now != *after && now != *before => Err(conflict(EDITED)),
                Some(_) => Ok(item.by([self.plan.put_tag(name, *before)])),
            },
            Reversal::RenameTag { now, before } => match (
                self.plan.own_tag(now).cloned(),
                self.plan.own_tag(before).is_some(),
            ) {
                (Some(tag), false) => Ok(item.by([self.plan.push(Change::RenameTag {
                    tag,
                    name: before.clone(),
                })])),
                (Some(_), true) => Err(conflict("Another tag has its old name now")),
                (None, true) => as_it_was(item),
                (None, false) => Err(conflict(GONE)),
            },
            Reversal::RestoreTag {
                name,
                settings,
                links,
                merged_into,
            } => Ok(self.restore_tag(name, *settings, links, merged_into.as_deref(), item)),
            Reversal::Untag { name, links } => {
                let (steps, _) = self.retag(links, |_, fields| fields.tags.remove(name));
                if steps.is_empty() {
                    as_it_was(item)
                } else {
                    Ok(item
                        .noting(format!("Taken off {}.", count(steps.len(), "link")))
                        .by(steps))
                }
            }
            Reversal::RemoveCollection { id, fields } => self.remove_collection(*id, fields, item),
            Reversal::RevertCollection { id, before, after } => {
                match self.plan.tree.get(*id).map(CollectionFields::of) {
                    None => Err(conflict("It has been deleted since")),
                    Some(now) if now != *after && now != *before => Err(conflict(EDITED)),
                    Some(_) => Ok(item.by([self.plan.update_collection(*id, before.clone())?])),
                }
            }
            Reversal::RemoveFeed(id) => match self.feeds.iter().find(|feed| feed.id == *id) {
                Some(feed) => Ok(item
                    .noting("The links that it saved stay.")
                    .by([self.plan.push(Change::DeleteFeed(feed.clone()))])),
                None => as_it_was(item),
            },
            Reversal::RevertHighlight {
                link,
                before,
                after,
            } => self.revert_highlight(*link, before.as_ref(), after.as_ref(), item),
        }
    }

    fn remove_collection(
        &mut self,
        id: CollectionId,
        fields: &CollectionFields,
        item: Item,
    ) -> Result<Item, Problem> {
        let Some(collection) = self.plan.tree.get(id).cloned() else {
            return as_it_was(item);
        };
        let empties_it = |change: &Change| match change {
            Change::EditLink(edit) => {
                edit.before.collection_id == id && edit.after.collection != Ref::Known(id)
            }
            Change::DeleteLink { link, .. } => link.collection_id == id,
            Change::DeleteEmptyCollection(child) => child.parent_id == Some(id),
            Change::DeleteFeed(feed) => feed.collection_id == id,
            _ => false,
        };
        let needs: Vec<_> = self
            .plan
            .numbered()
            .filter(|(_, step)| empties_it(&step.change))
            .map(|(id, _)| id)
            .collect();
        let feeds = self
            .feeds
            .iter()
            .filter(|feed| feed.collection_id == id)
            .count();
        let contents = collection.link_count as usize + self.plan.tree.children(id).count() + feeds;
        if collection.owner_id != self.plan.me {
            return Err(kept("It belongs to the owner of the collection above it."));
        }
        if contents > needs.len()
            || CollectionFields::of(&collection) != *fields
            || !collection.members.is_empty()
        {
            return Err(kept(
                "It is still in use, or has been edited or shared since.",
            ));
        }
        Ok(item.by([self
            .plan
            .push_after(Change::DeleteEmptyCollection(collection), needs)]))
    }
}
