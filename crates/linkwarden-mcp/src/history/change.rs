//! A change: one record's state before and after. These types are stored as JSON, so a field may
//! be added with a default, but not renamed or removed without a migration.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::api::{
    Collection, CollectionFields, CollectionId, Feed, FeedId, Highlight, HighlightFields,
    HighlightId, Link, LinkFields, LinkId, Tag, TagId, TagSettings,
};
use crate::transfer::files::{FileFormat, KeptFile};

/// Ids from here on stand for records that are yet to be made. Linkwarden's end below it.
pub(crate) const PLACEHOLDER: u32 = 1 << 31;

/// A record's state before and after. `None` means that it does not exist.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Pair<Id, State> {
    /// For a record that is to be made, a placeholder or the id that it had when it was deleted.
    pub id: Id,
    pub before: Option<State>,
    pub after: Option<State>,
}

impl<Id, State> Pair<Id, State> {
    pub fn created(id: Id, after: State) -> Self {
        Self::new(id, None, Some(after))
    }

    pub fn edited(id: Id, before: State, after: State) -> Self {
        Self::new(id, Some(before), Some(after))
    }

    pub fn deleted(id: Id, before: State) -> Self {
        Self::new(id, Some(before), None)
    }

    pub fn new(id: Id, before: Option<State>, after: Option<State>) -> Self {
        Self { id, before, after }
    }

    /// Both states, to match on.
    pub fn states(&self) -> (Option<&State>, Option<&State>) {
        (self.before.as_ref(), self.after.as_ref())
    }

    /// The states that there are.
    pub fn each(&self) -> impl Iterator<Item = &State> {
        self.before.iter().chain(&self.after)
    }

    fn each_mut(&mut self) -> impl Iterator<Item = &mut State> {
        self.before.iter_mut().chain(&mut self.after)
    }
}

pub(crate) type LinkPair = Pair<LinkId, LinkState>;
pub(crate) type TagPair = Pair<TagId, TagState>;
pub(crate) type CollectionPair = Pair<CollectionId, CollectionFields>;
pub(crate) type FeedPair = Pair<FeedId, FeedState>;
pub(crate) type HighlightPair = Pair<HighlightId, HighlightState>;
pub(crate) type FilesPair = Pair<LinkId, Vec<KeptFile>>;

/// A change to one record.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Change {
    Link(LinkPair),
    Tag(TagPair),
    Collection(CollectionPair),
    Feed(FeedPair),
    Highlight(HighlightPair),
    /// A link's saved files, as far as they are in the bin.
    Files(FilesPair),
    /// The account leaves another's collection.
    Membership(CollectionId),
}

/// A link.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct LinkState {
    #[serde(flatten)]
    pub fields: LinkFields,
    /// `None` for a new link that is dated now.
    pub saved: Option<Timestamp>,
}

impl LinkState {
    pub fn of(link: &Link) -> Self {
        Self {
            fields: LinkFields::of(link),
            saved: link.saved(),
        }
    }

    pub fn with(&self, fields: LinkFields) -> Self {
        Self { fields, ..*self }
    }
}

/// A tag of the account's own. A merge changes its id, so it is found again by name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct TagState {
    pub name: String,
    pub settings: TagSettings,
    /// Those of its links that the change is about.
    pub links: BTreeSet<LinkId>,
}

impl TagState {
    pub fn new(name: &str, settings: TagSettings) -> Self {
        Self {
            name: name.to_owned(),
            settings,
            links: BTreeSet::new(),
        }
    }

    pub fn of(tag: &Tag) -> Self {
        Self::new(&tag.name, tag.settings)
    }
}

/// An RSS subscription, which is found again by name.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct FeedState {
    pub name: String,
    pub url: String,
    pub collection: CollectionId,
    pub last_build_date: Option<Timestamp>,
}

impl FeedState {
    pub fn of(feed: &Feed) -> Self {
        Self {
            name: feed.name.clone(),
            url: feed.url.clone(),
            collection: feed.collection_id,
            last_build_date: feed.last_build_date,
        }
    }
}

/// A highlight, which is found again by its link and range.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct HighlightState {
    pub link: LinkId,
    #[serde(flatten)]
    pub fields: HighlightFields,
}

impl HighlightState {
    pub fn of(link: LinkId, highlight: &Highlight) -> Self {
        Self {
            link,
            fields: HighlightFields::of(highlight),
        }
    }
}

impl Change {
    pub fn made_link(link: &Link) -> Self {
        Self::Link(Pair::created(link.id, LinkState::of(link)))
    }

    pub fn made_collection(collection: &Collection) -> Self {
        Self::Collection(Pair::created(
            collection.id,
            CollectionFields::of(collection),
        ))
    }

    pub fn made_tag(tag: &Tag) -> Self {
        Self::Tag(Pair::created(tag.id, TagState::of(tag)))
    }

    pub fn made_feed(feed: &Feed) -> Self {
        Self::Feed(Pair::created(feed.id, FeedState::of(feed)))
    }

    /// The record's id, and whether it exists before and after.
    fn outline(&self) -> (u32, bool, bool) {
        fn of<Id, State>(id: u32, pair: &Pair<Id, State>) -> (u32, bool, bool) {
            (id, pair.before.is_some(), pair.after.is_some())
        }
        match self {
            Self::Link(pair) => of(pair.id.0, pair),
            Self::Tag(pair) => of(pair.id.0, pair),
            Self::Collection(pair) => of(pair.id.0, pair),
            Self::Feed(pair) => of(pair.id.0, pair),
            Self::Highlight(pair) => of(pair.id.0, pair),
            Self::Files(pair) => of(pair.id.0, pair),
            Self::Membership(id) => (id.0, true, false),
        }
    }

    /// The record's id, unless it has none yet.
    pub fn id(&self) -> Option<u32> {
        Some(self.outline().0).filter(|id| *id < PLACEHOLDER)
    }

    pub fn creates(&self) -> bool {
        !self.outline().1
    }

    pub fn deletes(&self) -> bool {
        !self.outline().2
    }

    /// Whether both states are the same.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Link(pair) => pair.before == pair.after,
            Self::Tag(pair) => pair.before == pair.after,
            Self::Collection(pair) => pair.before == pair.after,
            Self::Highlight(pair) => pair.before == pair.after,
            Self::Feed(_) | Self::Files(_) | Self::Membership(_) => false,
        }
    }

    /// Whether an undo has anything to go by.
    pub fn is_reversible(&self) -> bool {
        match self {
            Self::Files(_) => {
                (self.kept_files().iter()).any(|file| file.format != FileFormat::Readable)
            }
            Self::Membership(_) => false,
            _ => !self.is_empty(),
        }
    }

    /// The files in the bin that it holds.
    pub fn kept_files(&self) -> &[KeptFile] {
        match self {
            Self::Files(pair) => pair.before.as_deref().unwrap_or_default(),
            _ => &[],
        }
    }
}

/// The ids that links and collections got when they were made, or made again.
#[derive(Debug, Default)]
pub(crate) struct NewIds {
    pub links: HashMap<LinkId, LinkId>,
    pub collections: HashMap<CollectionId, CollectionId>,
}

impl NewIds {
    /// Takes note of the id that the record of `planned` got in `done`.
    pub fn learn(&mut self, planned: &Change, done: &Change) {
        match (planned, done) {
            (Change::Link(old), Change::Link(new)) if old.id != new.id => {
                self.links.insert(old.id, new.id);
            }
            (Change::Collection(old), Change::Collection(new)) if old.id != new.id => {
                self.collections.insert(old.id, new.id);
            }
            _ => {}
        }
    }

    /// Puts the present ids into `change`.
    pub fn update(&self, change: &mut Change) {
        let link = |id: &mut LinkId| *id = latest(&self.links, *id);
        let collection = |id: &mut CollectionId| *id = latest(&self.collections, *id);
        match change {
            Change::Link(pair) => {
                link(&mut pair.id);
                pair.each_mut()
                    .for_each(|state| collection(&mut state.fields.collection));
            }
            Change::Tag(pair) => pair.each_mut().for_each(|state| {
                state.links = state
                    .links
                    .iter()
                    .map(|id| latest(&self.links, *id))
                    .collect();
            }),
            Change::Collection(pair) => {
                collection(&mut pair.id);
                pair.each_mut()
                    .flat_map(|state| &mut state.parent)
                    .for_each(collection);
            }
            Change::Feed(pair) => pair
                .each_mut()
                .for_each(|state| collection(&mut state.collection)),
            Change::Highlight(pair) => pair.each_mut().for_each(|state| link(&mut state.link)),
            Change::Files(pair) => link(&mut pair.id),
            Change::Membership(_) => {}
        }
    }
}

fn latest<Id: Copy + Eq + Hash>(renamed: &HashMap<Id, Id>, id: Id) -> Id {
    let chain = std::iter::successors(Some(id), |id| renamed.get(id).copied());
    chain.take(renamed.len() + 1).last().unwrap_or(id)
}
