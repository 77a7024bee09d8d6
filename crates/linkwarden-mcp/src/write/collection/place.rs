//! Finding or planning the collection that something goes to.

use crate::api::{Collection, CollectionFields, CollectionId, UserId};
use crate::history::change::{Change, Pair};
use crate::library::tree::{Resolved, UNFILED, segments};
use crate::write::input;
use crate::write::plan::{Plan, Right, Role, StepId};
use crate::write::status::Problem;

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
    pub fn given(id: Option<CollectionId>, name: Option<&str>) -> Result<Option<Self>, Problem> {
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

impl Plan {
    /// The collection that links can be put in, and its owner. It is planned if it does not exist,
    /// so make this an item's last check.
    pub fn place(&mut self, destination: &Destination) -> Result<(CollectionId, UserId), Problem> {
        let id = match (self.existing(destination)?, destination) {
            (Some(id), _) => id,
            (None, Destination::Name(path)) => self.plan_path(path)?,
            (None, _) => self.plan_child(None, UNFILED),
        };
        Ok((id, self.check_right(id, Right::Create)?))
    }

    /// The collection that `destination` means, if it exists or is planned.
    pub(in crate::write) fn existing(
        &self,
        destination: &Destination,
    ) -> Result<Option<CollectionId>, Problem> {
        match destination {
            Destination::Id(id) => Ok(Some(*id)),
            Destination::Name(name) => self.named(name),
            Destination::Unfiled => {
                let all = self.tree.all().iter().map(|collection| collection.id);
                Ok(all.filter(|id| self.is_unfiled(*id)).min())
            }
        }
    }

    /// Whether it is where Linkwarden puts the account's links that name no collection.
    pub fn is_unfiled(&self, id: CollectionId) -> bool {
        let is_it =
            |c: &Collection| c.name == UNFILED && c.parent_id.is_none() && c.owner_id == self.me;
        self.tree.get(id).is_some_and(is_it)
    }

    /// What an earlier item has planned never changes what a name means among those that exist.
    fn named(&self, name: &str) -> Result<Option<CollectionId>, Problem> {
        match self.tree_as_read.resolve(name) {
            Resolved::One(collection) => Ok(Some(collection.id)),
            Resolved::Missing => Ok(None),
            Resolved::Ambiguous(candidates) => {
                let listed: Vec<_> = (candidates.iter().take(10))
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
    fn plan_path(&mut self, path: &str) -> Result<CollectionId, Problem> {
        let names: Vec<_> = segments(path).collect();
        let (mut parent, mut existing) = (None, 0);
        for length in (1..names.len()).rev() {
            if let Some(id) = self.named(&names.split_at(length).0.join("/"))? {
                self.check_may_nest(id)?;
                (parent, existing) = (Some(id), length);
                break;
            }
        }
        for name in names.into_iter().skip(existing) {
            parent = Some(self.plan_child(parent, name));
        }
        parent.ok_or_else(|| Problem::invalid("`collection_name` is blank."))
    }

    fn plan_child(&mut self, parent: Option<CollectionId>, name: &str) -> CollectionId {
        let owner = parent
            .and_then(|parent| self.owner_of(parent))
            .unwrap_or(self.me);
        if let Some(planned) = self.tree.child_named(owner, parent, name) {
            return planned.id;
        }
        let fields = CollectionFields {
            name: name.to_owned(),
            parent,
            ..CollectionFields::default()
        };
        let id = CollectionId(self.placeholder());
        self.create_collection_as(Role::Prerequisite, id, fields);
        id
    }

    /// The owner that a new child of `parent` would have, if the account may make one.
    pub fn check_may_nest(&self, parent: CollectionId) -> Result<UserId, Problem> {
        self.check_right(parent, Right::Create)?;
        self.check_right(parent, Right::Update)?;
        self.check_right(parent, Right::Delete)
    }

    /// Plans a collection under `id`, by which later changes can name it.
    pub fn create_collection(&mut self, id: CollectionId, fields: CollectionFields) -> StepId {
        self.create_collection_as(Role::Asked, id, fields)
    }

    fn create_collection_as(
        &mut self,
        role: Role,
        id: CollectionId,
        fields: CollectionFields,
    ) -> StepId {
        // A child belongs to its parent's owner.
        let owner = fields
            .parent
            .and_then(|parent| self.owner_of(parent))
            .unwrap_or(self.me);
        let mut planned = fields.to_collection(id, owner);
        if let Some(parent) = fields
            .parent
            .and_then(|parent| self.tree.get(parent))
            .filter(|_| owner != self.me)
        {
            planned.members.clone_from(&parent.members);
        }
        self.tree.insert(planned);
        self.push_as(
            role,
            Change::Collection(Pair::created(id, fields)),
            Vec::new(),
        )
    }
}
