//! What was read from a file, and the checks that the rows of every format pass.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use jiff::Timestamp;
use mcp_kit::one_line;
use url::Url;

use crate::api::{CollectionId, LinkFields, LinkId, trimmed};
use crate::library::fold::caseless;
use crate::transfer::contents::{Account, Collection, Contents, Highlight, Link};
use crate::transfer::dates;
use crate::transfer::limits::{self, LONGEST_TEXT};

/// The most links in one import.
pub(super) const MOST_LINKS: usize = 200_000;
/// The deepest nesting of collections.
pub(super) const DEEPEST: usize = 50;
const DEFAULT_COLLECTION: &str = "Unorganized";
const QUOTED_CHARS: usize = 80;
/// Schemes of scripts, and of a browser's own pages.
const NO_BOOKMARKS: [&str; 9] = [
    "about",
    "data",
    "place",
    "javascript",
    "vbscript",
    "chrome",
    "edge",
    "chrome-extension",
    "moz-extension",
];

/// A file's records.
#[derive(Debug, Default)]
pub struct Source {
    /// The records. Without an `account`, their ids are only positions.
    pub contents: Contents,
    /// Whose backup it is, if it is one.
    pub account: Option<Account>,
    /// Where the links' files lie.
    pub folder: PathBuf,
    /// A sentence for each row that cannot be taken.
    pub rejected: Vec<String>,
    /// A sentence for each other thing that is not taken as it stands.
    pub notes: Vec<String>,
    /// Where each link stands in its file.
    places: HashMap<LinkId, String>,
    folders: HashMap<(Option<CollectionId>, String), CollectionId>,
}

/// One link as a format gives it.
#[derive(Debug, Default)]
pub(super) struct Row {
    /// Such as `Line 7`.
    pub place: String,
    pub url: String,
    pub name: String,
    pub description: String,
    /// From the top down.
    pub folders: Vec<String>,
    pub tags: BTreeSet<String>,
    pub saved: Option<Timestamp>,
    pub pinned: bool,
    pub icon: [Option<String>; 3],
    pub highlights: Vec<Highlight>,
}

impl Source {
    /// How to name a link to the user.
    pub fn label(&self, link: &Link) -> String {
        let place = self.places.get(&link.id).cloned();
        let place = place.unwrap_or_else(|| format!("Link {}", link.id));
        labelled(&place, link.url.as_deref().unwrap_or(&link.name))
    }

    /// Whether the file has too many rows. Reading may then stop.
    pub(super) fn is_over_limit(&self) -> bool {
        self.contents.links.len() + self.rejected.len() > MOST_LINKS
    }

    /// Names a row that cannot be taken. `value` is what the user will know it by.
    pub(super) fn reject(&mut self, place: &str, value: &str, reason: &str) {
        let label = labelled(place, value);
        self.rejected.push(format!("{label}: {reason}"));
    }

    /// Takes a row, or names it.
    pub(super) fn add(&mut self, row: Row) {
        let url = match address(&row.url) {
            Ok(url) => url,
            Err(reason) if row.url.trim().is_empty() => {
                return self.reject(&row.place, &row.name, reason);
            }
            Err(reason) => return self.reject(&row.place, &row.url, reason),
        };
        if let Some(Err(reason)) = row.saved.map(dates::not_in_future) {
            self.reject(&row.place, &url, &reason);
        } else if row.folders.len() > DEEPEST {
            self.reject(
                &row.place,
                &url,
                "Its folders are nested more than 50 deep.",
            );
        } else {
            self.add_unchecked(Some(url), row);
        }
    }

    pub(super) fn add_unchecked(&mut self, url: Option<String>, row: Row) {
        let given = LinkFields {
            // A title is one line, however the file wraps it.
            name: row
                .name
                .lines()
                .map(str::trim)
                .collect::<Vec<_>>()
                .join(" "),
            url,
            description: row.description.replace("\r\n", "\n"),
            collection: self.collection(&row.folders),
            tags: row.tags,
            pinned: row.pinned,
            icon: row.icon,
        };
        let id = LinkId(self.contents.links.len() as u32 + 1);
        self.places.insert(id, row.place);
        self.contents.links.push(Link {
            highlights: row.highlights,
            ..Link::new(id, given, row.saved)
        });
    }

    /// The collection with this path. Spellings that differ only in letter case are one.
    pub(super) fn collection(&mut self, folders: &[String]) -> CollectionId {
        let mut names = folders.iter().map(|name| limits::cut(name, LONGEST_TEXT));
        let top = names.find(|name| !name.is_empty());
        let top = self.child(None, top.as_deref().unwrap_or(DEFAULT_COLLECTION));
        (names.filter(|name| !name.is_empty()))
            .fold(top, |parent, name| self.child(Some(parent), &name))
    }

    fn child(&mut self, parent: Option<CollectionId>, name: &str) -> CollectionId {
        let collections = &mut self.contents.collections;
        *(self.folders.entry((parent, caseless(name)))).or_insert_with(|| {
            let id = CollectionId(collections.len() as u32 + 1);
            collections.push(Collection::named(id, parent, name));
            id
        })
    }

    /// Spells each tag as `save_links` would: as the library does, or else as it first stands in
    /// the file, if they differ only in letter case. A backup's tags stay as they are.
    pub fn spell_tags(&mut self, existing: &BTreeSet<String>) {
        if self.account.is_some() {
            return;
        }
        let known = existing.iter().map(|name| (caseless(name), name.clone()));
        let mut spellings: HashMap<_, _> = known.collect();
        let mut spell = |name: &String| match existing.contains(name) {
            true => name.clone(),
            false => (spellings.entry(caseless(name)).or_insert(name.clone())).clone(),
        };
        for link in &mut self.contents.links {
            link.tags = link.tags.iter().map(&mut spell).collect();
        }
        for tag in &mut self.contents.tags {
            tag.name = spell(&tag.name);
        }
    }

    /// Cuts text to what Linkwarden holds, and names the links that it cannot hold at all.
    pub(super) fn fit(&mut self) {
        let homes: BTreeSet<_> = self.contents.collections.iter().map(|c| c.id).collect();
        for link in std::mem::take(&mut self.contents.links) {
            let given = link.fields(link.collection).as_stored();
            let defect = given.url.as_deref().and_then(limits::url_defect);
            let homeless =
                (!homes.contains(&link.collection)).then_some("Its collection is missing.");
            if let Some(reason) = defect.or(homeless) {
                self.rejected
                    .push(format!("{}: {reason}", self.label(&link)));
                continue;
            }
            let fields = limits::fitted(&given);
            if fields != given {
                self.notes.push(format!(
                    "{}: Text is cut to what Linkwarden holds: 2,048 characters, 50 for a tag, and no NUL.",
                    self.label(&link)
                ));
            }
            self.contents.links.push(Link {
                highlights: link.highlights,
                files: link.files,
                ..Link::new(link.id, fields, link.saved)
            });
        }
    }
}

fn labelled(place: &str, value: &str) -> String {
    match one_line(value, QUOTED_CHARS) {
        value if value.is_empty() => place.to_owned(),
        value => format!("{place} ({value})"),
    }
}

/// The URL that a cell or a word stands for. One without a scheme gets `https://`.
pub(super) fn address(text: &str) -> Result<String, &'static str> {
    const NO_URL: &str = "The address is not a URL.";
    let text = trimmed(text);
    if text.is_empty() {
        return Err("It has no URL.");
    }
    if text.contains(char::is_control) {
        return Err(NO_URL);
    }
    match Url::parse(text) {
        // The next cell has run into it.
        Ok(url) if url.host_str().is_some_and(|host| host.contains([',', ';'])) => Err(NO_URL),
        Ok(url) if NO_BOOKMARKS.contains(&url.scheme()) => {
            Err("It is a script, or works only inside one browser.")
        }
        Ok(url) if url.has_authority() || ["mailto", "magnet"].contains(&url.scheme()) => {
            Ok(text.to_owned())
        }
        _ => {
            let host = text.split(['/', ':', '?', '#']).next().unwrap_or_default();
            let is_domain = host.rsplit_once('.').is_some_and(|(name, ending)| {
                !name.is_empty() && ending.len() > 1 && ending.chars().all(char::is_alphabetic)
            });
            let url = format!("https://{text}");
            let is_url = is_domain
                && !host.contains(['@', ',', ';'])
                && !text.contains(' ')
                && Url::parse(&url).is_ok();
            is_url.then_some(url).ok_or(NO_URL)
        }
    }
}

/// The parts of `text` between `separators`, without blank ones.
pub(super) fn split<Parts: FromIterator<String>>(text: &str, separators: &[char]) -> Parts {
    let parts = text.split(separators).map(trimmed);
    parts
        .filter(|part| !part.is_empty())
        .map(str::to_owned)
        .collect()
}
