//! Finding or planning the collection that something goes to, and the account's rights there.

use super::{Plan, Problem};
use crate::api::{Collection, CollectionFields, CollectionId, Link, Record, UserId};
use crate::library::fold::caseless;
use crate::library::tree::{Resolved, segments};
use crate::write::change::{Change, Place, Ref, StepId};
use crate::write::input;

/// Where Linkwarden puts a link that names no collection.
const UNFILED: &str = "Unorganized";
const DEEPEST_PATH: usize = 20;

/// A collection as a caller names it.
#[derive(Debug, Clone)]
pub(crate) enum Destination {
    Id(CollectionId),
    /// A name or a path, which is made if nothing has it.
    Name(String),
    Unfiled,
}

impl Destination {
    /// Reads the pair of arguments `collection_id` and `collection_name`.
    pub(crate) fn given(
        id: Option<CollectionId>,
        name: Option<&str>,
    ) -> Result<Option<Self>, Problem> {
        match (id, input::optional("collection_name", name, input::LONG)?) {
            (Some(_), Some(_)) => Err(Problem::invalid(
                "Give `collection_id` or `collection_name`, not both.",
            )),
            (_, Some(name)) if !(1..=DEEPEST_PATH).contains(&segments(&name).count()) => {
                Err(Problem::invalid(format!(
                    "`collection_name` must be a name, or a path of at most {DEEPEST_PATH} names \
                     such as Work/Docs."
                )))
            }
            (id, name) => Ok(id.map(Self::Id).or(name.map(Self::Name))),
        }
    }
}

/// What a member may be allowed to do with a collection's links.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Right {
    Create,
    Update,
    Delete,
}

impl Plan {
    /// A collection that the account can see.
    pub(crate) fn collection(&self, id: CollectionId) -> Result<&Collection, Problem> {
        self.tree
            .get(id)
            .ok_or_else(|| Problem::not_found(Record::Collection(id)))
    }

    /// The collection's owner, if the account has `right` in it.
    pub(crate) fn check_right(&self, id: CollectionId, right: Right) -> Result<UserId, Problem> {
        let collection = self.collection(id)?;
        let membership = collection
            .members
            .iter()
            .find(|member| member.user_id == self.me);
        let (granted, verb) = match right {
            Right::Create => (membership.is_some_and(|member| member.can_create), "add"),
            Right::Update => (membership.is_some_and(|member| member.can_update), "edit"),
            Right::Delete => (membership.is_some_and(|member| member.can_delete), "delete"),
        };
        if collection.owner_id == self.me || granted {
            return Ok(collection.owner_id);
        }
        Err(Problem::refused(format!(
            "This account may not {verb} links in collection {id}. Its owner can allow that."
        )))
    }

    /// Whether the archives of `link` may be deleted and made again.
    pub(crate) fn check_rearchiving(&self, link: &Link, right: Right) -> Result<(), Problem> {
        self.check_right(link.collection_id, right)?;
        match link.url.as_deref() {
            None | Some("") => Err(Problem::refused(format!(
                "Link {} has no URL, so its file is the only copy and cannot be archived again.",
                link.id
            ))),
            Some(_) => Ok(()),
        }
    }

    /// The collection that links can be put in, and its owner. It is planned if it does not exist,
    /// so make this an item's last check.
    pub(crate) fn place(&mut self, destination: &Destination) -> Result<(Place, UserId), Problem> {
        let id = match destination {
            Destination::Id(id) => *id,
            Destination::Name(name) => match self.named(name)? {
                Some(id) => id,
                None => return self.plan_path(name),
            },
            Destination::Unfiled => {
                let is_unfiled = |c: &&Collection| {
                    c.name == UNFILED && c.parent_id.is_none() && c.owner_id == self.me
                };
                match self
                    .tree
                    .all()
                    .iter()
                    .filter(is_unfiled)
                    .map(|collection| collection.id)
                    .min()
                {
                    Some(id) => id,
                    None => return Ok((self.plan_collection(None, UNFILED), self.me)),
                }
            }
        };
        Ok((Ref::Known(id), self.check_right(id, Right::Create)?))
    }

    /// The owner that a collection has or will have: a child belongs to its parent's owner.
    pub(in crate::write) fn owner_of(&self, place: Place) -> Option<UserId> {
        match place {
            Ref::Known(id) => self.tree.get(id).map(|collection| collection.owner_id),
            Ref::MadeBy(step) => match self.steps.get(step.0)?.change {
                Change::CreateCollection {
                    parent: Some(parent),
                    ..
                } => self.owner_of(parent),
                _ => Some(self.me),
            },
        }
    }

    /// The path that a collection has or will have.
    pub(in crate::write) fn path_of(&self, place: Place) -> String {
        let step = match place {
            Ref::Known(id) => return self.tree.path(id),
            Ref::MadeBy(step) => self.steps.get(step.0),
        };
        let Some(Change::CreateCollection { fields, parent }) = step.map(|step| &step.change)
        else {
            return String::new();
        };
        match parent {
            Some(parent) => format!("{}/{}", self.path_of(*parent), fields.name),
            None => fields.name.clone(),
        }
    }

    /// The collection with this name or path, if there is one.
    pub(super) fn named(&self, name: &str) -> Result<Option<CollectionId>, Problem> {
        match self.tree.resolve(name) {
            Resolved::One(collection) => Ok(Some(collection.id)),
            Resolved::Missing => Ok(None),
            Resolved::Ambiguous(candidates) => {
                let listed: Vec<_> = candidates
                    .iter()
                    .take(10)
                    .map(|c| format!("{:?} (id {})", self.tree.path(c.id), c.id))
                    .collect();
                Err(Problem::invalid(format!(
                    "`collection_name` {name:?} fits {} collections: {}. Give the whole path, or \
                     the id.",
                    candidates.len(),
                    listed.join(", ")
                )))
            }
        }
    }

    /// Plans the part of `path` that does not exist.
    fn plan_path(&mut self, path: &str) -> Result<(Place, UserId), Problem> {
        let names: Vec<_> = segments(path).collect();
        let (mut parent, mut owner, mut existing) = (None, self.me, 0);
        for length in (1..names.len()).rev() {
            let start: Vec<_> = names.iter().take(length).copied().collect();
            if let Some(id) = self.named(&start.join("/"))? {
                (parent, owner, existing) =
                    (Some(Ref::Known(id)), self.check_may_nest(id)?, length);
                break;
            }
        }
        for name in names.into_iter().skip(existing) {
            parent = Some(self.plan_collection(parent, name));
        }
        parent
            .map(|place| (place, owner))
            .ok_or_else(|| Problem::invalid("`collection_name` is blank."))
    }

    /// The owner that a new child of `parent` would have, if the account may make one.
    pub(crate) fn check_may_nest(&self, parent: CollectionId) -> Result<UserId, Problem> {
        self.check_right(parent, Right::Create)?;
        self.check_right(parent, Right::Update)?;
        self.check_right(parent, Right::Delete)
    }

    fn plan_collection(&mut self, parent: Option<Place>, name: &str) -> Place {
        let key = (parent, caseless(name));
        if let Some(step) = self.planned_collections.get(&key) {
            return Ref::MadeBy(*step);
        }
        let fields = CollectionFields {
            name: name.to_owned(),
            ..CollectionFields::default()
        };
        let step = self.push_incidental(
            Change::CreateCollection { fields, parent },
            parent.and_then(Ref::maker).into_iter().collect(),
        );
        self.planned_collections.insert(key, step);
        Ref::MadeBy(step)
    }

    /// Plans new fields for a collection of the account's own.
    pub(crate) fn update_collection(
        &mut self,
        id: CollectionId,
        fields: CollectionFields,
    ) -> Result<StepId, Problem> {
        let before = self.collection(id)?.clone();
        if before.owner_id != self.me {
            return Err(Problem::refused(format!(
                "Only the owner of collection {id} can change it."
            )));
        }
        if let Some(parent) = fields.parent.filter(|_| fields.parent != before.parent_id) {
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
        Ok(self.push(Change::UpdateCollection { before, fields }))
    }
}
