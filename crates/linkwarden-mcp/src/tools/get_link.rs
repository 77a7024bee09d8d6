//! `get_link`: one link's whole record, its archives and its highlights.

use std::{ops::Not, sync::Arc};

use jiff::Timestamp;
use mcp_kit::{Call, Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Linkwarden,
    api::{ArchiveState, CollectionId, Highlight, HighlightId, Link, LinkId, TagId},
    library::{
        entry::{Entry, Kind},
        tree::Tree,
    },
    sync::read_tree,
};

pub(crate) struct GetLink;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    link_id: LinkId,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    id: LinkId,
    name: Option<String>,
    /// Absent for an uploaded file.
    url: Option<String>,
    /// `pdf` or `image`, if it is not a web page.
    #[serde(rename = "type")]
    kind: Option<&'static str>,
    /// The user's own note.
    description: Option<String>,
    /// What the page says about itself.
    page_description: Option<String>,
    /// The path of its collection.
    collection: String,
    collection_id: CollectionId,
    /// Whether anyone can read it, because its collection is public.
    #[serde(skip_serializing_if = "Not::not")]
    public: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tags: Vec<String>,
    /// In the order of `tags`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tag_ids: Vec<TagId>,
    #[serde(skip_serializing_if = "Not::not")]
    pinned: bool,
    icon: Option<String>,
    color: Option<String>,
    /// When it was first saved, even if that was before an import.
    saved: Option<String>,
    /// When Linkwarden last tried to archive it.
    last_archived: Option<String>,
    archives: Archives,
    /// What is wrong with its record in Linkwarden.
    odd: Option<&'static str>,
    /// In the order of the article.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    highlights: Vec<Marked>,
}

/// By the names that get_link_content takes as `format`.
#[derive(Serialize, JsonSchema)]
struct Archives {
    readable: State,
    html: State,
    pdf: State,
    image: State,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum State {
    Available,
    Pending,
    Unavailable,
}

#[derive(Serialize, JsonSchema)]
struct Marked {
    id: HighlightId,
    text: String,
    comment: Option<String>,
    color: Option<String>,
}

impl Tool for GetLink {
    type Service = Linkwarden;
    type Input = Input;
    type Output = Output;
    const SPEC: Spec = Spec::read(
        "get_link",
        "Get a link",
        "One link in full: its description, tags, which saved copies exist, and the user's highlights.",
    )
    .essential();

    async fn run(
        service: &Arc<Linkwarden>,
        Input { link_id }: Input,
        _: &Call,
    ) -> Result<Output, ToolError> {
        let api = &service.api;
        let (link, highlights) = (api.link(link_id), api.highlights(link_id));
        let (link, highlights, tree) = tokio::try_join!(link, highlights, read_tree(api))?;
        Ok(Output::new(link, highlights, &tree))
    }
}

impl Output {
    fn new(mut link: Link, mut highlights: Vec<Highlight>, tree: &Tree) -> Self {
        link.text_content = None;
        let entry = Entry::new(link.clone());
        let state = |state: &ArchiveState| match state {
            ArchiveState::Stored(_) => State::Available,
            // The worker never comes to a link without a URL.
            ArchiveState::Waiting if entry.url.is_some() => State::Pending,
            _ => State::Unavailable,
        };
        let to_the_second = |moment: Timestamp| format!("{moment:.0}");
        highlights.sort_by_key(|highlight| highlight.start_offset);
        Self {
            id: link.id,
            odd: link.oddity(),
            kind: match entry.kind() {
                Some(Kind::Pdf) => Some("pdf"),
                Some(Kind::Image) => Some("image"),
                Some(Kind::Url) | None => None,
            },
            saved: link.saved().map(|_| to_the_second(entry.saved)),
            last_archived: link.last_preserved.map(to_the_second),
            archives: Archives {
                readable: state(&link.readable),
                html: state(&link.monolith),
                pdf: state(&link.pdf),
                image: state(&link.image),
            },
            collection: tree.path(link.collection_id),
            collection_id: link.collection_id,
            public: link
                .collection
                .is_some_and(|collection| collection.is_public),
            tags: entry.tags.iter().map(|tag| tag.name.to_string()).collect(),
            tag_ids: entry.tags.iter().map(|tag| tag.id).collect(),
            pinned: link.pinned,
            name: unless_empty(entry.name.into()),
            url: link.url.and_then(unless_empty),
            description: unless_empty(entry.description.into()),
            page_description: link.meta_description.and_then(unless_empty),
            icon: link.icon.and_then(unless_empty),
            color: link.color.and_then(unless_empty),
            highlights: (highlights.into_iter())
                .map(
                    |Highlight {
                         id,
                         text,
                         comment,
                         color,
                         ..
                     }| Marked {
                        id,
                        text,
                        comment: unless_empty(comment),
                        color: unless_empty(color),
                    },
                )
                .collect(),
        }
    }
}

fn unless_empty(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}
