//! What is at stake in a write. Stakes make up the question, and tell afterwards whether a fresh
//! plan stays within what was approved.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Plan;
use super::change::Place;
use crate::api::{Collection, Link, Tag, TagSettings};

/// The kinds of stake, in the order in which a question names them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Kind {
    Undo,
    DeleteCollection,
    DeleteEmptyCollection,
    LeaveCollection,
    DeleteLink,
    KeepCopy,
    DeleteArchives,
    ChangeUrl,
    LoseUpload,
    Move,
    PublishLink,
    GiveAway,
    StrandFiles,
    ShareNotes,
    Retitle,
    Redescribe,
    EraseDescription,
    RemoveTags,
    AddTags,
    Pin,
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
    CreateCollection,
    CreateTag,
}

/// What hangs on the records at stake.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Tally {
    pub links: usize,
    pub collections: usize,
    pub feeds: usize,
    pub highlights: usize,
    /// The links whose highlights were not read.
    pub uncounted: usize,
}

/// One thing that happens to one record.
#[derive(Debug, Clone)]
pub(super) struct Stake {
    pub kind: Kind,
    /// Absent for a record that does not exist yet.
    pub id: Option<u32>,
    /// For a person's eyes only.
    pub label: String,
    pub tally: Tally,
    /// The collection that it goes to.
    pub towards: Option<Place>,
    /// A digest of each value that would be overwritten or lost.
    pub covers: Vec<u64>,
}

impl Stake {
    pub(super) fn new(kind: Kind, id: Option<u32>, label: impl Into<String>) -> Self {
        Self {
            kind,
            id,
            label: label.into(),
            tally: Tally::default(),
            towards: None,
            covers: Vec::new(),
        }
    }

    pub(super) fn on_link(kind: Kind, link: &Link) -> Self {
        Self::new(kind, Some(link.id.0), title_of(link))
    }

    /// A further remark on a link, which does not name it again.
    pub(super) fn aside(kind: Kind, link: &Link) -> Self {
        Self::new(kind, Some(link.id.0), "")
    }

    pub(super) fn on_collection(kind: Kind, collection: &Collection, plan: &Plan) -> Self {
        let tally = Tally {
            links: collection.link_count as usize,
            ..Tally::default()
        };
        Self {
            tally,
            ..Self::new(kind, Some(collection.id.0), plan.tree.path(collection.id))
        }
    }

    pub(super) fn on_tag(kind: Kind, tag: &Tag) -> Self {
        let tally = Tally {
            links: tag.link_count as usize,
            ..Tally::default()
        };
        Self {
            tally,
            ..Self::new(kind, Some(tag.id.0), &tag.name)
        }
        .covering([&tag.name])
    }

    pub(super) fn becoming(kind: Kind, tag: &Tag, name: &str) -> Self {
        Self {
            label: format!("{} → {name}", tag.name),
            ..Self::on_tag(kind, tag)
        }
    }

    pub(super) fn of_merge(sources: &[Tag], name: &str) -> Vec<Self> {
        let merged = sources
            .iter()
            .map(|tag| Self::becoming(Kind::MergeTag, tag, name));
        merged
            .chain(sources.iter().filter_map(lost_settings))
            .collect()
    }

    /// Whether it needs approval whatever the tool says.
    pub(super) fn is_guarded(&self) -> bool {
        use Kind::*;
        (self.kind == DeleteTag && self.tally.links > 0)
            || matches!(
                self.kind,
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
                    | DeleteFeed
                    | DeleteHighlight
            )
    }

    pub(super) fn covering(mut self, values: impl IntoIterator<Item = impl Hash>) -> Self {
        self.covers.extend(values.into_iter().map(|value| {
            let mut hasher = DefaultHasher::new();
            value.hash(&mut hasher);
            hasher.finish()
        }));
        self
    }
}

/// The stakes that a question showed, in a form that can wait for the answer.
#[derive(Debug)]
pub(crate) struct Shown(HashMap<(Kind, Option<u32>), (usize, HashSet<u64>)>);

impl Shown {
    pub(super) fn new(stakes: &[Stake]) -> Self {
        let mut shown: HashMap<_, (usize, HashSet<u64>)> = HashMap::new();
        for stake in stakes {
            let (links, covers) = shown.entry((stake.kind, stake.id)).or_default();
            *links = stake.tally.links;
            covers.extend(&stake.covers);
        }
        Self(shown)
    }

    /// Whether `stake` holds nothing new, and has not grown.
    pub(super) fn covers(&self, stake: &Stake) -> bool {
        let within = |(links, covers): &(usize, HashSet<u64>)| {
            stake.tally.links <= *links && stake.covers.iter().all(|digest| covers.contains(digest))
        };
        self.0.get(&(stake.kind, stake.id)).is_some_and(within)
    }
}

/// What a person knows `link` by.
pub(super) fn title_of(link: &Link) -> String {
    let texts = [Some(link.name.as_str()), link.url.as_deref()];
    let title = texts.into_iter().flatten().find(|text| !text.is_empty());
    title.map_or_else(|| format!("link {}", link.id), str::to_owned)
}

pub(super) fn lost_settings(tag: &Tag) -> Option<Stake> {
    let stake = || Stake::new(Kind::LoseTagSettings, Some(tag.id.0), "").covering([tag.settings]);
    (tag.settings != TagSettings::default()).then(stake)
}
