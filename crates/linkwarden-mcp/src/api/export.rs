//! The export: every link in the account's own collections, in one reply that is read as it comes.
//!
//! The reply is the account's record, with the links deep inside it. All else is skipped unread.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt;
use std::io::{self, BufReader, Read};

use mcp_kit::upstream::{Method, Streamed};
use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::{Api, ApiError, CollectionId, Link, LinkId};

/// Before 2.13.0 the export holds every article. Only what the caller keeps stays in memory.
const EXPORT_CEILING: usize = 512 << 20;
/// From one link to the next. It bounds what a single value can take, and ends a flood early.
const STRETCH_CEILING: usize = 32 << 20;

/// What the export holds.
#[derive(Debug)]
pub struct Export<T> {
    /// What the caller made of each link. The links come without archive state and pins.
    pub links: Vec<T>,
    /// The collections that the links are from.
    pub collections: HashSet<CollectionId>,
    /// The links that the account has pinned.
    pub pinned: HashSet<LinkId>,
}

impl Api {
    /// Reads the export, keeping only what `keep` makes of each link. `None` means that the reply
    /// was not an export.
    pub async fn export<T: Send + 'static>(
        &self,
        keep: impl FnMut(Link) -> T + Send + 'static,
    ) -> Result<Option<Export<T>>, ApiError> {
        let request = self
            .request(Method::GET, "/migration")
            .ceiling(EXPORT_CEILING);
        let reply = request.read_with(move |body| parse(body, STRETCH_CEILING, keep));
        match reply.await? {
            Streamed::Read(export) => Ok(export),
            Streamed::Refused(reply) => Err(self.error_of(&reply)),
        }
    }
}

fn parse<T>(
    body: &mut dyn Read,
    longest_stretch: usize,
    mut keep: impl FnMut(Link) -> T,
) -> Option<Export<T>> {
    let mut export = Export {
        links: Vec::new(),
        collections: HashSet::new(),
        pinned: HashSet::new(),
    };
    let room = &Cell::new(longest_stretch);
    let mut reading = Reading {
        export: &mut export,
        keep: &mut keep,
        note_link: &|| room.set(longest_stretch),
    };
    // serde_json reads byte by byte, which is quick only on this very type.
    let mut json = serde_json::Deserializer::from_reader(BufReader::new(Stretch { body, room }));
    let read = Part(Level::Account, &mut reading).deserialize(&mut json);
    read.and_then(|()| json.end()).ok().map(|()| export)
}

/// A body that fails once its `room` is used up.
struct Stretch<'a> {
    body: &'a mut dyn Read,
    room: &'a Cell<usize>,
}

impl Read for Stretch<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.body.read(buffer)?;
        let room = self.room.get().checked_sub(bytes);
        self.room.set(room.ok_or(io::ErrorKind::FileTooLarge)?);
        Ok(bytes)
    }
}

struct Reading<'a, T> {
    export: &'a mut Export<T>,
    keep: &'a mut dyn FnMut(Link) -> T,
    note_link: &'a dyn Fn(),
}

/// The containers on the way to a link, from the outside in.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Account,
    Collections,
    Collection,
    Links,
    Pins,
}

struct Part<'a, 'b, T>(Level, &'a mut Reading<'b, T>);

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "camelCase")]
enum Key {
    Id,
    Collections,
    Links,
    PinnedLinks,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Pinned {
    id: LinkId,
}

impl<'de, T> DeserializeSeed<'de> for Part<'_, '_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        match self.0 {
            Level::Account | Level::Collection => deserializer.deserialize_map(self),
            Level::Collections | Level::Links | Level::Pins => deserializer.deserialize_seq(self),
        }
    }
}

impl<'de, T> Visitor<'de> for Part<'_, '_, T> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a part of the export")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let Self(level, reading) = self;
        // Without its pins or its links, a record must not pass for one that has none.
        let mut required = 2;
        while let Some(key) = map.next_key()? {
            match (level, key) {
                (Level::Account, Key::Collections) => {
                    map.next_value_seed(Part(Level::Collections, reading))?
                }
                (Level::Account, Key::PinnedLinks) => {
                    map.next_value_seed(Part(Level::Pins, reading))?
                }
                (Level::Collection, Key::Links) => {
                    map.next_value_seed(Part(Level::Links, reading))?
                }
                (Level::Collection, Key::Id) => {
                    reading.export.collections.insert(map.next_value()?);
                }
                _ => {
                    map.next_value::<IgnoredAny>()?;
                    continue;
                }
            }
            required -= 1;
        }
        if required == 0 {
            Ok(())
        } else {
            Err(A::Error::custom("a field is missing"))
        }
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let Self(level, reading) = self;
        if level == Level::Collections {
            while items
                .next_element_seed(Part(Level::Collection, reading))?
                .is_some()
            {}
        } else if level == Level::Pins {
            // These rows come with their articles.
            while let Some(Pinned { id }) = items.next_element()? {
                (reading.note_link)();
                reading.export.pinned.insert(id);
            }
        } else {
            while let Some(link) = items.next_element()? {
                (reading.note_link)();
                reading.export.links.push((reading.keep)(link));
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_export_may_be_long_but_not_between_two_links() {
        let links_read = |gap: usize| {
            let link = " ".repeat(gap)
                + r#"{"id":1,"collectionId":1,"name":"","description":"","tags":[],"createdAt":"2024-01-01T00:00:00Z"}"#;
            let links = [link.as_str(); 5].join(",");
            let json = format!(
                r#"{{"pinnedLinks":[{links}],"collections":[{{"id":1,"links":[{links}]}}]}}"#
            );
            parse(&mut json.as_bytes(), 100_000, drop).map(|export| export.links.len())
        };
        assert_eq!(links_read(80_000), Some(5));
        assert_eq!(links_read(120_000), None);
    }
}
