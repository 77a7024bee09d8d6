//! The changes that a plan is made of. Each holds the state that it was planned from.

use crate::api::{
    Collection, CollectionFields, CollectionId, Feed, Highlight, HighlightFields, Link, LinkFields,
    LinkId, Tag, TagId, TagSettings, UserId,
};

/// A step's place in its plan.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct StepId(pub(super) usize);

/// A record that exists, or that an earlier step will make.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Ref<Id> {
    Known(Id),
    MadeBy(StepId),
}

impl<Id> Ref<Id> {
    /// The step that must come first.
    pub(crate) fn maker(self) -> Option<StepId> {
        match self {
            Self::Known(_) => None,
            Self::MadeBy(step) => Some(step),
        }
    }
}

/// A collection that exists or is planned.
pub(crate) type Place = Ref<CollectionId>;

/// One change, and what must have succeeded before it.
#[derive(Debug)]
pub(super) struct Step {
    pub change: Change,
    pub needs: Vec<StepId>,
    /// Nobody asked for it by itself: it makes a collection or tag that another step names.
    pub incidental: bool,
}

/// One write.
#[derive(Debug)]
pub(crate) enum Change {
    /// Makes a collection unless its parent has one of that name by then.
    CreateCollection {
        fields: CollectionFields,
        parent: Option<Place>,
    },
    UpdateCollection {
        before: Collection,
        fields: CollectionFields,
    },
    DeleteCollection(DoomedTree),
    /// Deletes a collection only if nothing is in it by then.
    DeleteEmptyCollection(Collection),
    LeaveCollection(Collection),
    CreateLink(LinkCreation),
    EditLink(Box<LinkEdit>),
    /// `highlights` is `None` where they were not read.
    DeleteLink {
        link: Link,
        highlights: Option<Vec<Highlight>>,
    },
    Rearchive(Link),
    DeleteArchives(Link),
    /// Makes a tag or finds it. Without `settings`, it keeps what it has.
    PutTag {
        name: String,
        before: Option<Tag>,
        settings: Option<TagSettings>,
    },
    RenameTag {
        tag: Tag,
        name: String,
    },
    /// `target` is the tag that has `name` already. It has no settings to lose.
    MergeTags {
        sources: Vec<Tag>,
        target: Option<Tag>,
        name: String,
    },
    DeleteTag(Tag),
    CreateFeed {
        name: String,
        url: String,
        collection: Place,
    },
    DeleteFeed(Feed),
    PutHighlight {
        link: Ref<LinkId>,
        before: Option<HighlightFields>,
        fields: HighlightFields,
    },
    DeleteHighlight {
        link: LinkId,
        highlight: Highlight,
    },
}

/// A collection, and all that goes when it is deleted.
#[derive(Debug)]
pub(crate) struct DoomedTree {
    pub root: Collection,
    pub descendants: Vec<Collection>,
    /// The newest links of each, by which one that was swapped in is noticed.
    pub newest_links: Vec<LinkId>,
    pub feeds: Vec<Feed>,
}

/// A link to be saved.
#[derive(Debug)]
pub(crate) struct LinkCreation {
    pub fields: LinkFields<Place>,
    /// The owner of its collection, and so of its tags.
    pub owner: UserId,
    /// The tags that the request would make.
    pub new_tags: Vec<String>,
    /// No link with this URL and an id up to this is the new one.
    pub newer_than: Option<LinkId>,
    /// The deleted link that it brings back.
    pub restores: Option<LinkId>,
}

/// A link as read, and as it shall be.
#[derive(Debug)]
pub(crate) struct LinkEdit {
    pub before: Link,
    /// The owner of the collection that it is in now.
    pub owner: UserId,
    pub after: LinkFields<Place>,
    /// The tags that the request would make.
    pub new_tags: Vec<String>,
    /// It only carries out a merge of tags, and is shown and undone as part of that.
    pub for_tag_merge: bool,
}

impl LinkEdit {
    /// The link as read, in a form that compares with [`LinkEdit::after`].
    pub(super) fn original(&self) -> LinkFields<Place> {
        LinkFields::of(&self.before).in_collection(Ref::Known(self.before.collection_id))
    }
}

/// The order in which changes are applied, so that a crash between two loses nothing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    Prepare,
    /// Link updates send tags by name, so they come before any tag is renamed or removed.
    Write,
    Remove,
}

impl Change {
    pub(super) fn phase(&self) -> Phase {
        match self {
            Self::CreateCollection { .. } | Self::PutTag { .. } => Phase::Prepare,
            Self::UpdateCollection { .. }
            | Self::CreateLink(_)
            | Self::EditLink(_)
            | Self::CreateFeed { .. }
            | Self::PutHighlight { .. } => Phase::Write,
            _ => Phase::Remove,
        }
    }

    /// Whether things stand as wanted already, so that no request is needed.
    pub(super) fn is_needless(&self) -> bool {
        match self {
            Self::EditLink(edit) => edit.after == edit.original(),
            Self::UpdateCollection { before, fields } => CollectionFields::of(before) == *fields,
            Self::PutTag {
                before: Some(before),
                settings,
                ..
            } => settings.is_none_or(|new| new == before.settings),
            Self::RenameTag { tag, name } => tag.name == *name,
            Self::PutHighlight { before, fields, .. } => before.as_ref() == Some(fields),
            _ => false,
        }
    }

    /// The existing link that it writes to.
    pub(super) fn link(&self) -> Option<&Link> {
        match self {
            Self::EditLink(edit) => Some(&edit.before),
            Self::DeleteLink { link, .. } | Self::Rearchive(link) | Self::DeleteArchives(link) => {
                Some(link)
            }
            _ => None,
        }
    }

    /// The tags that it deletes, which a merge does to its target too.
    pub(super) fn deleted_tags(&self) -> Vec<&Tag> {
        match self {
            Self::DeleteTag(tag) => vec![tag],
            Self::MergeTags {
                sources, target, ..
            } => sources.iter().chain(target).collect(),
            _ => Vec::new(),
        }
    }

    /// The tags whose names or ids change on the links that carry them.
    pub(super) fn touched_tags(&self) -> Vec<TagId> {
        match self {
            Self::RenameTag { tag, .. } => vec![tag.id],
            other => other.deleted_tags().iter().map(|tag| tag.id).collect(),
        }
    }
}
