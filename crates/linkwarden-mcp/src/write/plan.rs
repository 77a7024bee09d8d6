//! A list of changes in the making, and of the items that the caller will hear about. Planning
//! writes nothing.

use std::collections::{BTreeSet, HashMap};

use super::stake::Stake;
use super::status::{Problem, Status};
use crate::api::{Collection, CollectionId, Highlight, Link, LinkId, Record, Tag, TagId, UserId};
use crate::history::change::{Change, NewIds, PLACEHOLDER};
use crate::library::fold::caseless;
use crate::library::tree::Tree;

/// A step's place in its plan.
pub(crate) type StepId = usize;

/// One change that takes a request.
#[derive(Debug, Clone)]
pub(super) struct Step {
    pub change: Change,
    /// What the same request changes besides, such as the links of a deleted collection.
    pub implied: Vec<Change>,
    /// It is left out unless these succeed.
    pub needs: Vec<StepId>,
    pub role: Role,
}

impl Step {
    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        std::iter::once(&self.change).chain(&self.implied)
    }
}

/// Why a step is there.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Role {
    Asked,
    /// It makes a collection or tag that another step names, and is taken back if that fails.
    Prerequisite,
    /// It saves or edits a link, and so makes a tag. Two such requests at once would collide.
    MakesTags,
    /// It deletes a collection or tag only if nothing uses that by then.
    IfUnused,
    /// It deletes archives by the route for one link, which needs the right to edit, not to delete.
    Rearchiving,
    /// It is part of a merge into the tag of this name.
    MergingInto(String),
}

/// One thing that the caller asked for, and will hear about.
#[derive(Debug, Clone)]
pub(crate) struct Item {
    /// Without one, it takes the id of what its first step makes.
    pub id: Option<u32>,
    pub name: Option<String>,
    pub url: Option<String>,
    /// What it is, where the tool's name does not tell.
    pub kind: Option<&'static str>,
    /// Its status if all its steps succeed.
    pub status: Status,
    pub note: Option<String>,
    pub steps: Vec<StepId>,
    /// Why it cannot be done, or not all of it.
    pub problem: Option<Problem>,
    /// A query chose it, so it is listed only if it fails.
    pub is_counted_only: bool,
}

impl Item {
    /// An item about something that has no id yet.
    pub fn new(status: Status) -> Self {
        Self {
            id: None,
            name: None,
            url: None,
            kind: None,
            status,
            note: None,
            steps: Vec::new(),
            problem: None,
            is_counted_only: false,
        }
    }

    /// An item about the record `id`.
    pub fn of(id: u32, status: Status) -> Self {
        Self {
            id: Some(id),
            ..Self::new(status)
        }
    }

    pub fn named(self, name: &str) -> Self {
        let name = Some(name.to_owned());
        Self { name, ..self }
    }

    pub fn noting(self, note: impl Into<String>) -> Self {
        let note = Some(note.into());
        Self { note, ..self }
    }

    /// Has it carried out by these steps too.
    pub fn by(mut self, steps: impl IntoIterator<Item = StepId>) -> Self {
        self.steps.extend(steps);
        self
    }

    pub fn failing(self, problem: Problem) -> Self {
        let problem = Some(problem);
        Self { problem, ..self }
    }

    /// [`Item::by`] or [`Item::failing`], as planning went.
    pub fn attempting(self, planned: Result<StepId, Problem>) -> Self {
        match planned {
            Ok(step) => self.by([step]),
            Err(problem) => self.failing(problem),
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

/// The changes of one call, and the reads that they were planned from.
pub(crate) struct Plan {
    /// The account.
    pub me: UserId,
    /// Its collections, and those that the plan makes.
    pub tree: Tree,
    pub(super) tree_as_read: Tree,
    pub links: HashMap<LinkId, Link>,
    /// The account's highlights on the links for which they were read.
    pub highlights: HashMap<LinkId, Vec<Highlight>>,
    /// The tags that were looked up, by caseless name. Any other name in the plan is new.
    tags: HashMap<String, Vec<Tag>>,
    /// The links of the tags for which they were read.
    pub(super) tagged: HashMap<TagId, BTreeSet<LinkId>>,
    /// Links that the plan makes get higher ids. It is read where their URLs do not tell them.
    pub(super) newest_link: Option<LinkId>,
    pub(super) steps: Vec<Step>,
    pub items: Vec<Item>,
    /// What is at stake beyond what the changes themselves show.
    pub extra_stakes: Vec<Stake>,
    /// A person is asked even if nothing would be destroyed.
    pub must_ask: bool,
    /// A sentence that holds for all items.
    pub note: Option<String>,
    /// A sentence for the question, without upstream text.
    pub remark: Option<String>,
    /// The entry of the history that it takes back.
    pub(super) undoes: Option<u32>,
    /// Whether that entry broke off, and so may have left the temporary collection or tag.
    pub(super) clears_leftovers: bool,
    /// Collections that have taken the path of a deleted one, and so take its links in an undo.
    pub(super) successors: NewIds,
    /// All changes to one link share one step.
    pub(super) link_steps: HashMap<LinkId, StepId>,
    /// The steps that make collections.
    collection_steps: HashMap<CollectionId, StepId>,
    /// The first spelling of each tag that is to be made.
    pub(super) new_spellings: HashMap<(UserId, String), String>,
    placeholders: u32,
}

impl Plan {
    pub(super) fn new(me: UserId, tree: Tree) -> Self {
        Self {
            me,
            tree_as_read: tree.clone(),
            tree,
            links: HashMap::new(),
            highlights: HashMap::new(),
            tags: HashMap::new(),
            tagged: HashMap::new(),
            newest_link: None,
            steps: Vec::new(),
            items: Vec::new(),
            extra_stakes: Vec::new(),
            must_ask: false,
            note: None,
            remark: None,
            undoes: None,
            clears_leftovers: false,
            successors: NewIds::default(),
            link_steps: HashMap::new(),
            collection_steps: HashMap::new(),
            new_spellings: HashMap::new(),
            placeholders: 0,
        }
    }

    /// An id for a record that is to be made.
    pub fn placeholder(&mut self) -> u32 {
        self.placeholders += 1;
        PLACEHOLDER + self.placeholders
    }

    /// Adds a change. It needs the steps that make the collection or link that it names.
    pub fn push(&mut self, change: Change) -> StepId {
        self.push_as(Role::Asked, change, Vec::new())
    }

    pub(super) fn push_as(&mut self, role: Role, change: Change, implied: Vec<Change>) -> StepId {
        let id = self.steps.len();
        let needs = self.maker_of(&change).into_iter().collect();
        match &change {
            Change::Link(pair) if pair.after.is_some() => self.link_steps.insert(pair.id, id),
            Change::Collection(pair) if pair.before.is_none() => {
                self.collection_steps.insert(pair.id, id)
            }
            _ => None,
        };
        self.steps.push(Step {
            change,
            implied,
            needs,
            role,
        });
        id
    }

    pub(super) fn maker_of(&self, change: &Change) -> Option<StepId> {
        match change {
            Change::Link(pair) => self
                .collection_steps
                .get(&pair.after.as_ref()?.fields.collection),
            Change::Collection(pair) => self.collection_steps.get(&pair.after.as_ref()?.parent?),
            Change::Feed(pair) => self.collection_steps.get(&pair.after.as_ref()?.collection),
            Change::Highlight(pair) => self.link_steps.get(&pair.after.as_ref()?.link),
            Change::Files(pair) => self.link_steps.get(&pair.id),
            Change::Tag(_) | Change::Membership(_) => None,
        }
        .copied()
    }

    /// Has `step` left out unless `needs` succeed.
    pub fn require(&mut self, step: StepId, needs: impl IntoIterator<Item = StepId>) {
        if let Some(step) = self.steps.get_mut(step) {
            step.needs.extend(needs);
        }
    }

    /// Adds an item that one change carries out.
    pub fn report_change(&mut self, item: Item, change: Change) {
        let step = self.push(change);
        self.items.push(item.by([step]));
    }

    /// A link that was read.
    pub fn link(&self, id: LinkId) -> Result<&Link, Problem> {
        let link = self.links.get(&id);
        link.ok_or_else(|| Problem::not_found(Record::Link(id)))
    }

    /// A collection that the account can see.
    pub fn collection(&self, id: CollectionId) -> Result<&Collection, Problem> {
        let collection = self.tree.get(id);
        collection.ok_or_else(|| Problem::not_found(Record::Collection(id)))
    }

    /// The owner of a collection, and so of its links' tags.
    pub(super) fn owner_of(&self, id: CollectionId) -> Option<UserId> {
        self.tree.get(id).map(|collection| collection.owner_id)
    }

    /// The collection's owner, if the account has `right` in it.
    pub fn check_right(&self, id: CollectionId, right: Right) -> Result<UserId, Problem> {
        let collection = self.collection(id)?;
        let member = collection.members.iter().find(|one| one.user_id == self.me);
        let (granted, verb) = match right {
            Right::Create => (member.is_some_and(|member| member.can_create), "add"),
            Right::Update => (member.is_some_and(|member| member.can_update), "edit"),
            Right::Delete => (member.is_some_and(|member| member.can_delete), "delete"),
        };
        if collection.owner_id == self.me || granted {
            return Ok(collection.owner_id);
        }
        Err(Problem::refused(format!(
            "This account may not {verb} links in collection {id}. Its owner can allow that."
        )))
    }

    /// Takes note of existing tags.
    pub fn know_tags(&mut self, tags: impl IntoIterator<Item = Tag>) {
        for tag in tags {
            let namesakes = self.tags.entry(caseless(&tag.name)).or_default();
            if namesakes.iter().all(|known| known.id != tag.id) {
                namesakes.push(tag);
            }
        }
    }

    /// The known tags with this name, in any letter case.
    pub(super) fn namesakes(&self, name: &str) -> &[Tag] {
        self.tags.get(&caseless(name)).map_or(&[], Vec::as_slice)
    }

    pub(super) fn tag_of(&self, owner: UserId, name: &str) -> Option<&Tag> {
        let mut namesakes = self.namesakes(name).iter();
        namesakes.find(|tag| tag.owner_id == owner && tag.name == name)
    }

    /// The account's tag with exactly this name.
    pub fn own_tag(&self, name: &str) -> Option<&Tag> {
        self.tag_of(self.me, name)
    }
}
