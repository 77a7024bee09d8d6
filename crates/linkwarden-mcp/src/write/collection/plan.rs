//! Planning edits and deletions of collections, their stakes and the way back.

use futures_util::future::try_join_all;
use mcp_kit::ToolError;

use crate::api::{Collection, CollectionFields, CollectionId, LinkFilter, Record, check_prefix};
use crate::history::change::{Change, CollectionPair, FeedState, Pair};
use crate::library::fold::caseless;
use crate::library::language::count;
use crate::write::feed::ITEMS_RETURN;
use crate::write::link::stakes::beside_deletion;
use crate::write::merge::merge;
use crate::write::plan::{Item, Plan, Role, Step, StepId};
use crate::write::session::Session;
use crate::write::stake::{Counts, Kind, Stake};
use crate::write::status::{Problem, Status};

impl Plan {
    /// Plans new fields for a collection of the account's own.
    pub fn update_collection(
        &mut self,
        id: CollectionId,
        fields: CollectionFields,
    ) -> Result<StepId, Problem> {
        let collection = self.collection(id)?;
        let before = CollectionFields::of(collection);
        if collection.owner_id != self.me {
            return Err(Problem::refused(format!(
                "Only the owner of collection {id} can change it."
            )));
        }
        if let Some(parent) = fields.parent.filter(|_| fields.parent != before.parent) {
            if self.collection(parent)?.owner_id != self.me {
                return Err(Problem::refused(format!(
                    "Collection {parent} is another account's, so nothing can be moved under it."
                )));
            }
            if self.tree.lineage(parent).any(|ancestor| ancestor.id == id) {
                return Err(Problem::invalid(format!(
                    "`parent_id` {parent} is collection {id} or lies inside it, which would make a \
                     cycle."
                )));
            }
        }
        self.check_path_is_free(id, &fields)?;
        Ok(self.push(Change::Collection(Pair::edited(id, before, fields))))
    }

    /// Refuses to give a collection the path of another.
    fn check_path_is_free(
        &self,
        id: CollectionId,
        fields: &CollectionFields,
    ) -> Result<(), Problem> {
        let now = self.collection(id)?;
        let stays = now.parent_id == fields.parent && caseless(&now.name) == caseless(&fields.name);
        match self
            .tree
            .child_named(now.owner_id, fields.parent, &fields.name)
        {
            Some(twin)
                if twin.id != id
                    && (!stays || (twin.name == fields.name && now.name != fields.name)) =>
            {
                Err(Problem::refused(format!(
                    "Collection {0} has that path already. To merge the two, move the links of \
                     collection {id} to {0} with bulk_update_links, and then delete it.",
                    twin.id
                )))
            }
            _ => Ok(()),
        }
    }
}

impl Session<'_> {
    /// Plans to delete a collection with all that is in it, or to leave one that is another's.
    pub async fn plan_collection_deletion(&self, id: CollectionId) -> Result<Plan, ToolError> {
        let api = &self.api;
        let links_in = |id| api.links(LinkFilter::in_collection(id)).all();
        self.call.progress(0, None, "Reading links");
        let (mut plan, feeds, links, on_s3) =
            tokio::try_join!(self.plan(), api.feeds(), links_in(id), api.stores_on_s3())?;
        let root = plan.collection(id)?.clone();
        let item = Item::of(id.0, Status::Deleted).named(&plan.tree.path(id));
        if root.owner_id != plan.me {
            let item = Item {
                status: Status::Left,
                ..item
            };
            let note = "This account left the collection. Nothing was deleted.";
            plan.report_change(item.noting(note), Change::Membership(id));
            return Ok(plan);
        }
        let subtree: Vec<_> = plan.tree.subtree(id).into_iter().cloned().collect();
        let is_inside = |id| subtree.iter().any(|below| below.id == id);
        if root.parent_id.is_some_and(is_inside) {
            return Err(ToolError::new(format!(
                "Collection {id} lies inside itself, and Linkwarden would never finish deleting \
                 it. First move it to the top level with update_collection."
            )));
        }
        let highest = plan.tree.all().iter().map(|collection| collection.id).max();
        if let Some(highest) = highest.filter(|_| on_s3 == Some(true)) {
            subtree
                .iter()
                .try_for_each(|below| check_prefix(below.id, highest))?;
        }

        let filled = subtree.iter().skip(1).filter(|below| below.link_count > 0);
        let below = try_join_all(filled.map(|below| links_in(below.id))).await?;
        let mut links = [links, below.concat()].concat();
        links.sort_by_key(|link| link.id);
        let ids: Vec<_> = links.iter().map(|link| link.id).collect();

        let mut implied: Vec<_> = subtree.iter().skip(1).map(removal).collect();
        for link in &links {
            let (change, attachments) = plan.removal_of(link);
            implied.extend([change].into_iter().chain(attachments));
        }
        let feeds = feeds.iter().filter(|feed| is_inside(feed.collection_id));
        implied.extend(feeds.map(|feed| Change::Feed(Pair::deleted(feed.id, FeedState::of(feed)))));
        let note = format!(
            "With {} and {}.",
            count(subtree.len() - 1, "sub-collection"),
            count(ids.len(), "link")
        );
        plan.links = ids.into_iter().zip(links).collect();
        let step = plan.push_as(Role::Asked, removal(&root), implied);
        plan.items.push(item.noting(note).by([step]));
        Ok(plan)
    }
}

pub(in crate::write) fn removal(collection: &Collection) -> Change {
    Change::Collection(Pair::deleted(
        collection.id,
        CollectionFields::of(collection),
    ))
}

pub(in crate::write) fn stakes(plan: &Plan, step: &Step, pair: &CollectionPair) -> Vec<Stake> {
    let path = plan.tree.path(pair.id);
    let stake = |kind| Stake::new(kind, Some(pair.id.0), &path);
    match pair.states() {
        (None, _) => vec![Stake::new(Kind::CreateCollection, None, &path).covering([&path])],
        (_, None) if step.role == Role::IfUnused => vec![stake(Kind::DeleteEmptyCollection)],
        (_, None) => deletion_stakes(plan, step, stake(Kind::DeleteCollection)),
        (Some(before), Some(after)) => {
            let (mut stakes, mut rest) = (Vec::new(), after.clone());
            if after.is_public && !before.is_public {
                let links = plan.tree.get(pair.id).map_or(0, |now| now.link_count);
                stakes.push(stake(Kind::PublishCollection).on_links(links));
                rest.is_public = false;
            }
            if after.parent.is_none() && before.parent.is_some() {
                stakes.push(stake(Kind::MoveCollectionToTop).covering([before.parent]));
                rest.parent = before.parent;
            }
            stakes
                .extend((rest != *before).then(|| stake(Kind::EditCollection).covering([before])));
            stakes
        }
    }
}

fn deletion_stakes(plan: &Plan, step: &Step, stake: Stake) -> Vec<Stake> {
    let (mut stakes, mut counts, mut contents) = (Vec::new(), Counts::default(), Vec::new());
    for change in &step.implied {
        let (subject, counter) = match change {
            Change::Collection(_) => ("collection", &mut counts.collections),
            Change::Feed(_) => ("feed", &mut counts.feeds),
            Change::Link(pair) => {
                stakes.extend(
                    plan.links
                        .get(&pair.id)
                        .into_iter()
                        .flat_map(|link| beside_deletion(plan, link)),
                );
                ("link", &mut counts.links)
            }
            _ => continue,
        };
        *counter += 1;
        contents.push((subject, change.id()));
    }
    let is_shared = |change: &Change| matches!(change, Change::Collection(pair) if pair.each().any(|state| !state.members.is_empty()));
    if step.changes().any(is_shared) {
        stakes.push(Stake::loss(
            "Other members' RSS subscriptions do not come back.",
        ));
    }
    stakes.extend((counts.feeds > 0).then(|| Stake::loss(ITEMS_RETURN)));
    stakes.push(stake.counting(counts).covering(contents));
    stakes
}

/// Plans the way back from a change, as part of `item`.
pub(in crate::write) fn revert(
    plan: &mut Plan,

    pair: &CollectionPair,
    item: &mut Item,
) -> Result<(), Problem> {
    let id = pair.id;
    item.name = pair.each().next().map(|fields| fields.name.clone());
    match (pair.states(), plan.tree_as_read.get(id).cloned()) {
        ((None, Some(made)), Some(now)) => {
            if now.owner_id != plan.me || CollectionFields::of(&now) != *made {
                return Err(Problem::new(
                    Status::Kept,
                    "It was edited since, or is another account's.",
                ));
            }
            item.steps
                .push(plan.push_as(Role::IfUnused, removal(&now), Vec::new()));
        }
        ((Some(deleted), None), None) => {
            let parent = deleted
                .parent
                .filter(|parent| plan.check_may_nest(*parent).is_ok());
            item.note = (parent != deleted.parent)
                .then(|| "Its parent is gone, so it is at the top level.".to_owned());
            let fields = CollectionFields {
                parent,
                ..deleted.clone()
            };
            let is_private =
                |fields: &CollectionFields| !fields.is_public && fields.members.is_empty();
            match plan.tree_as_read.child_named(plan.me, parent, &fields.name) {
                Some(twin)
                    if twin.id > id
                        && is_private(&fields)
                        && is_private(&CollectionFields::of(twin)) =>
                {
                    plan.successors.collections.insert(id, twin.id);
                    item.note = Some(format!(
                        "Collection {} has its path now, and takes its contents.",
                        twin.id
                    ));
                }
                _ => item.steps.push(plan.create_collection(id, fields)),
            }
        }
        ((Some(before), Some(after)), Some(now)) => {
            let merged = merge(after, before, &CollectionFields::of(&now));
            item.problem = merged
                .conflict()
                .map(|fields| Problem::edited_since(&fields));
            item.steps.push(plan.update_collection(id, merged.state)?);
        }
        ((Some(_), Some(_)), None) => return Err(Problem::not_found(Record::Collection(id))),
        _ => {}
    }
    Ok(())
}
