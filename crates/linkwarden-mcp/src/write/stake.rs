//! What is at stake in a write. Stakes make up the question, and tell afterwards whether a fresh
//! plan stays within what was approved.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use parking_lot::Mutex;

use crate::api::{CollectionId, Highlight, Link, LinkId};

/// The kinds of stake, in the order in which a question names them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Kind {
    Undo,
    DeleteCollection,
    LeaveCollection,
    DeleteLink,
    KeepCopy,
    DeleteArchives,
    ChangeUrl,
    Upload,
    OthersHighlights,
    Move,
    Unshare,
    PublishLink,
    GiveAway,
    StrandFiles,
    Retitle,
    Redescribe,
    EraseDescription,
    RemoveTags,
    AddTags,
    Pin,
    Unpin,
    PublishCollection,
    MoveCollectionToTop,
    EditCollection,
    MergeTag,
    RenameTag,
    DeleteTag,
    LoseTagSettings,
    ChangeTagSettings,
    DeleteFeed,
    DeleteHighlight,
    ChangeHighlight,
    CreateLink,
    RestoreLink,
    RestoreFiles,
    CreateCollection,
    CreateTag,
    CreateFeed,
    CreateHighlight,
    DeleteEmptyCollection,
    DeleteUnusedTag,
    /// Something that an undo would not bring back. The stake's name says what.
    Loss,
}

impl Kind {
    /// Whether it needs approval whatever the tool says.
    pub(super) fn is_guarded(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Undo | DeleteCollection
                | LeaveCollection
                | DeleteLink
                | DeleteArchives
                | ChangeUrl
                | PublishLink
                | GiveAway
                | StrandFiles
                | PublishCollection
                | MergeTag
                | RenameTag
                | DeleteTag
                | DeleteFeed
                | DeleteHighlight
        )
    }

    /// Whether it needs approval where no history can take it back.
    pub(super) fn overwrites(self) -> bool {
        use Kind::*;
        matches!(
            self,
            Retitle | Redescribe | RemoveTags | EditCollection | ChangeTagSettings
        )
    }
}

/// What hangs on the record at stake.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Counts {
    pub links: usize,
    pub collections: usize,
    pub feeds: usize,
    /// `None` where they were not counted.
    pub highlights: Option<usize>,
}

/// One thing that happens to one record.
#[derive(Debug, Clone)]
pub(crate) struct Stake {
    pub(super) kind: Kind,
    /// Absent for a record that does not exist yet.
    pub(super) id: Option<u32>,
    /// The record's title, path or name, which only a person sees.
    pub(super) name: String,
    /// The path that it goes to, or the tags that it gets, loses or becomes. Only a person sees them.
    pub(super) objects: Vec<String>,
    /// The collection that it goes to, if that exists.
    pub(super) destination: Option<CollectionId>,
    pub(super) counts: Counts,
    /// A digest of each value that would be overwritten or lost.
    digests: Vec<u64>,
}

impl Stake {
    pub(super) fn new(kind: Kind, id: Option<u32>, name: impl Into<String>) -> Self {
        Self {
            kind,
            id,
            name: name.into(),
            objects: Vec::new(),
            destination: None,
            counts: Counts::default(),
            digests: Vec::new(),
        }
    }

    pub fn on_link(kind: Kind, link: &Link) -> Self {
        let title = title(&link.name, link.url.as_deref());
        Self::new(kind, Some(link.id.0), title)
    }

    /// Something that an undo would not bring back, as a sentence without upstream text.
    pub(super) fn loss(sentence: &'static str) -> Self {
        Self::new(Kind::Loss, None, sentence).covering([sentence])
    }

    pub(super) fn with(self, objects: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let objects = objects.into_iter().map(Into::into).collect();
        Self { objects, ..self }
    }

    pub(super) fn counting(self, counts: Counts) -> Self {
        Self { counts, ..self }
    }

    pub(super) fn on_links(self, links: u32) -> Self {
        self.counting(Counts {
            links: links as usize,
            ..Counts::default()
        })
    }

    pub(super) fn covering(mut self, values: impl IntoIterator<Item = impl Hash>) -> Self {
        self.digests.extend(values.into_iter().map(|value| {
            let mut hasher = DefaultHasher::new();
            value.hash(&mut hasher);
            hasher.finish()
        }));
        self
    }
}

/// What a person knows a link by.
pub(super) fn title<'a>(name: &'a str, url: Option<&'a str>) -> &'a str {
    let mut texts = [Some(name), url].into_iter().flatten();
    texts.find(|text| !text.is_empty()).unwrap_or("(untitled)")
}

/// What a question showed, in a form that can wait for the answer.
#[derive(Debug, Default)]
pub(crate) struct Shown {
    stakes: HashMap<(Kind, Option<u32>), (usize, HashSet<u64>)>,
    /// The `change_id` that it named.
    pub(super) change_id: Option<u32>,
    /// It said that some files may not be kept.
    pub(super) loses_files: bool,
    /// It said that the history cannot be written.
    pub(super) no_history: bool,
    /// Those that earlier calls under this approval have read, for a deletion that takes several.
    pub(super) highlights: Mutex<Highlights>,
}

pub(super) type Highlights = HashMap<LinkId, Vec<Highlight>>;

impl Shown {
    pub(super) fn new(stakes: &[Stake]) -> Self {
        let mut shown = Self::default();
        for stake in stakes {
            let (links, digests) = shown.stakes.entry((stake.kind, stake.id)).or_default();
            *links = stake.counts.links;
            digests.extend(&stake.digests);
        }
        shown
    }

    /// Whether `stake` holds nothing new, and has not grown.
    pub(super) fn covers(&self, stake: &Stake) -> bool {
        let shown = self.stakes.get(&(stake.kind, stake.id));
        shown.is_some_and(|(links, digests)| {
            stake.counts.links <= *links && stake.digests.iter().all(|one| digests.contains(one))
        })
    }

    /// Whether it showed an edit of this link.
    pub(super) fn edits(&self, link: u32) -> bool {
        use Kind::*;
        let kinds = [Move, Retitle, Redescribe, RemoveTags, AddTags];
        kinds
            .iter()
            .any(|kind| self.stakes.contains_key(&(*kind, Some(link))))
    }
}
