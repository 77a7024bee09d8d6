//! The order of an export's links, and which format writes them.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use schemars::JsonSchema;
use serde::Deserialize;

use super::{bookmarks, markdown, piece::Piece, records};
use crate::{
    api::{Collection, CollectionId, Highlight},
    library::{entry::Entry, fold::caseless, tree::Tree},
};

/// The kinds of file.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Format {
    Markdown,
    Html,
    Csv,
    Json,
}

/// Links in the order of the file: by collection, and within one, oldest first.
pub(crate) struct Export<'a> {
    pub(super) format: Format,
    pub(super) links: Vec<&'a Entry>,
    /// For each collection, the way down to it from the top.
    folders: HashMap<CollectionId, Vec<&'a Collection>>,
    /// How many links a bookmarks file cannot hold, because they have no URL.
    pub(crate) left_out: usize,
}

impl<'a> Export<'a> {
    /// Puts `links` in order.
    pub(crate) fn new(format: Format, links: &'a [Arc<Entry>], tree: &'a Tree) -> Self {
        let folders: HashMap<_, Vec<_>> = (tree.all().iter())
            .map(|collection| {
                let mut way: Vec<_> = tree.lineage(collection.id).collect();
                way.reverse();
                (collection.id, way)
            })
            .collect();
        let ranks = ranks(&folders);
        let mut kept: Vec<&Entry> = (links.iter().map(Arc::as_ref))
            .filter(|link| format != Format::Html || link.url.is_some())
            .collect();
        kept.sort_by_cached_key(|link| (ranks.get(&link.collection_id).copied(), link.id));
        Self {
            format,
            left_out: links.len() - kept.len(),
            links: kept,
            folders,
        }
    }

    /// The links, in order.
    pub(crate) fn links(&self) -> &[&'a Entry] {
        &self.links
    }

    /// Whether [`Export::piece`] shows highlights.
    pub(crate) fn shows_highlights(&self) -> bool {
        matches!(self.format, Format::Markdown | Format::Json)
    }

    /// The text of the link at `index`, with whatever leads up to it. The piece after the last
    /// link ends the file, so pieces 0 to `links().len()` are the whole of it.
    pub(crate) fn piece(&self, index: usize, mut highlights: Vec<Highlight>) -> String {
        let link = self.links.get(index).copied();
        let previous = index
            .checked_sub(1)
            .and_then(|index| self.links.get(index))
            .copied();
        let piece = Piece {
            is_first: index == 0,
            link,
            folders: self.folders_of(link),
            previous_folders: self.folders_of(previous),
        };
        highlights.sort_by_key(|highlight| highlight.start_offset);
        match self.format {
            Format::Markdown => markdown::piece(&piece, &highlights),
            Format::Html => bookmarks::piece(&piece),
            Format::Csv => records::csv_piece(&piece),
            Format::Json => records::json_piece(&piece, &highlights),
        }
    }

    pub(super) fn folders_of(&self, link: Option<&Entry>) -> &[&'a Collection] {
        link.and_then(|link| self.folders.get(&link.collection_id))
            .map_or(&[], Vec::as_slice)
    }
}

/// The place of each collection in the file: by name, parents before their children.
///
/// Linkwarden's importer takes a top-level folder for any collection of that name that it has made
/// already, however deep. Such a folder therefore goes first.
fn ranks(folders: &HashMap<CollectionId, Vec<&Collection>>) -> HashMap<CollectionId, usize> {
    let nested: HashSet<&str> = (folders.values())
        .filter(|way| way.len() > 1)
        .filter_map(|way| Some(way.last()?.name.as_str()))
        .collect();
    let mut ordered: Vec<_> = folders.iter().collect();
    ordered.sort_by_cached_key(|(_, way)| {
        let can_wait = way
            .first()
            .is_none_or(|top| !nested.contains(top.name.as_str()));
        let names: Vec<_> = way
            .iter()
            .map(|folder| (caseless(&folder.name), folder.id))
            .collect();
        (can_wait, names)
    });
    ordered
        .into_iter()
        .enumerate()
        .map(|(rank, (&id, _))| (id, rank))
        .collect()
}
