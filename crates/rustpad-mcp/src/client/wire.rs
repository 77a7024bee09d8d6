//! The messages on a pad's socket.
//!
//! The opening `History` holds every keystroke ever made, so it is replayed while it is parsed
//! and never exists as a list of operations.

use std::fmt;

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor},
};

use crate::pad::{
    edit::Edit,
    log::{Author, Log, Recorder},
    people::Cursor,
};

#[derive(Serialize)]
pub(super) enum Outgoing<'a> {
    Edit {
        revision: usize,
        operation: Vec<Part<'a>>,
    },
    SetLanguage(&'a str),
    ClientInfo {
        name: &'a str,
        hue: u32,
    },
    CursorData(Carets),
}

/// A count of code points to keep or, if negative, to remove; or text to insert.
#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Part<'a> {
    Count(isize),
    Insert(&'a str),
}

/// An edit of `base` as an operation, which walks the whole text.
pub(super) fn operation<'a>(base: &str, edit: &'a Edit) -> Vec<Part<'a>> {
    let count = |text: &str| text.chars().count().cast_signed();
    let mut parts = Vec::new();
    let mut kept_from = 0;
    for splice in edit.splices() {
        parts.push(Part::Count(count(&base[kept_from..splice.range.start])));
        parts.push(Part::Insert(&splice.text));
        parts.push(Part::Count(-count(&base[splice.range.clone()])));
        kept_from = splice.range.end;
    }
    parts.push(Part::Count(count(&base[kept_from..])));
    parts.retain(|part| !matches!(part, Part::Count(0) | Part::Insert("")));
    parts
}

#[derive(Default, Deserialize, Serialize)]
pub(super) struct Carets {
    cursors: Vec<usize>,
    selections: Vec<(usize, usize)>,
}

impl From<Carets> for Cursor {
    fn from(
        Carets {
            cursors,
            selections,
        }: Carets,
    ) -> Self {
        Self {
            caret: cursors.first().copied(),
            selection: selections.into_iter().find(|(a, b)| a != b),
        }
    }
}

pub(super) enum Incoming {
    Identity(Author),
    /// The operations are in the log by now.
    History {
        start: usize,
    },
    Language(String),
    UserInfo(UserInfo),
    UserCursor(UserCursor),
    /// From a later release.
    Unknown,
}

#[derive(Deserialize)]
pub(super) struct UserInfo {
    pub(super) id: Author,
    /// `None` once the connection has ended.
    pub(super) info: Option<Named>,
}

#[derive(Deserialize)]
pub(super) struct Named {
    pub(super) name: String,
}

#[derive(Deserialize)]
pub(super) struct UserCursor {
    pub(super) id: Author,
    pub(super) data: Carets,
}

/// Parses one message, adding any operations to `log`.
pub(super) fn parse(json: &str, log: &mut Log) -> serde_json::Result<Incoming> {
    let mut parser = serde_json::Deserializer::from_str(json);
    let message = parser.deserialize_map(Message(log))?;
    parser.end().map(|()| message)
}

#[derive(Deserialize)]
#[serde(field_identifier)]
enum Kind {
    Identity,
    History,
    Language,
    UserInfo,
    UserCursor,
    #[serde(other)]
    Unknown,
}

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "lowercase")]
enum Field {
    Id,
    Operation,
    Operations,
    Start,
    #[serde(other)]
    Unknown,
}

/// Makes a visitor the seed for whatever value comes next.
struct Next<V>(V);

impl<'de, V: Visitor<'de>> DeserializeSeed<'de> for Next<V> {
    type Value = V::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<V::Value, D::Error> {
        deserializer.deserialize_any(self.0)
    }
}

struct Message<'a>(&'a mut Log);

impl<'de> Visitor<'de> for Message<'_> {
    type Value = Incoming;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a message")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Incoming, A::Error> {
        let mut message = Incoming::Unknown;
        while let Some(kind) = map.next_key()? {
            message = match (kind, message) {
                (Kind::Unknown, message) => map.next_value::<IgnoredAny>().map(|_| message)?,
                (Kind::Identity, Incoming::Unknown) => Incoming::Identity(map.next_value()?),
                (Kind::History, Incoming::Unknown) => {
                    map.next_value_seed(Next(History(self.0.recorder())))?
                }
                (Kind::Language, Incoming::Unknown) => Incoming::Language(map.next_value()?),
                (Kind::UserInfo, Incoming::Unknown) => Incoming::UserInfo(map.next_value()?),
                (Kind::UserCursor, Incoming::Unknown) => Incoming::UserCursor(map.next_value()?),
                _ => return Err(de::Error::custom("two messages in one")),
            };
        }
        Ok(message)
    }
}

struct History<'a>(Recorder<'a>);

impl<'de> Visitor<'de> for History<'_> {
    type Value = Incoming;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a part of the log")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Incoming, A::Error> {
        let mut start = None;
        while let Some(field) = map.next_key()? {
            match field {
                Field::Start => start = Some(map.next_value()?),
                Field::Operations => map.next_value_seed(Next(Entries(&mut self.0)))?,
                _ => map.next_value::<IgnoredAny>().map(drop)?,
            }
        }
        start
            .map(|start| Incoming::History { start })
            .ok_or_else(|| de::Error::missing_field("start"))
    }
}

struct Entries<'a, 'log>(&'a mut Recorder<'log>);

impl<'de> Visitor<'de> for Entries<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("log entries")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while entries.next_element_seed(Next(Entry(self.0)))?.is_some() {}
        Ok(())
    }
}

struct Entry<'a, 'log>(&'a mut Recorder<'log>);

impl<'de> Visitor<'de> for Entry<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a log entry")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (mut author, mut walked) = (None, false);
        while let Some(field) = map.next_key()? {
            match field {
                Field::Id => author = Some(map.next_value()?),
                Field::Operation => {
                    walked = map.next_value_seed(Next(Parts(self.0))).map(|()| true)?
                }
                _ => map.next_value::<IgnoredAny>().map(drop)?,
            }
        }
        let author = author
            .filter(|_| walked)
            .ok_or_else(|| de::Error::custom("an incomplete entry"))?;
        self.0.commit(author).map_err(de::Error::custom)
    }
}

struct Parts<'a, 'log>(&'a mut Recorder<'log>);

impl<'de> Visitor<'de> for Parts<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an operation")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut parts: A) -> Result<(), A::Error> {
        while parts.next_element_seed(Next(OnePart(self.0)))?.is_some() {}
        Ok(())
    }
}

struct OnePart<'a, 'log>(&'a mut Recorder<'log>);

impl Visitor<'_> for OnePart<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a count or a text")
    }

    fn visit_u64<E: de::Error>(self, chars: u64) -> Result<(), E> {
        self.0.keep(chars).map_err(E::custom)
    }

    fn visit_i64<E: de::Error>(self, chars: i64) -> Result<(), E> {
        self.0.remove(chars.unsigned_abs()).map_err(E::custom)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<(), E> {
        self.0.insert(text).map_err(E::custom)
    }
}
