//! The query language: what a query is, and how its text is read.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use mcp_kit::shorten;

use super::duplicates::{UrlKey, domain};
use super::entry::Kind;
use super::fold::fold;
use crate::api::{CollectionId, TagId};

/// Room for the longest URL that Linkwarden stores, and some filters.
const MAX_QUERY_CHARS: usize = 4096;
/// Each condition costs a pass over the library.
const MAX_CONDITIONS: usize = 64;
const QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// Conditions that a link must all meet. The default query matches every link.
#[derive(Debug, Clone, Default, PartialEq, Hash)]
pub struct Query {
    pub(super) conditions: Vec<Condition>,
}

/// A test, and the outcome that a link must have.
#[derive(Debug, Clone, PartialEq, Hash)]
pub(super) struct Condition {
    pub test: Test,
    pub wanted: bool,
}

/// A question about one link. Its text is folded.
#[derive(Debug, Clone, PartialEq, Hash)]
pub(super) enum Test {
    Text(Term),
    Name(String),
    Url(String),
    Description(String),
    Tag(String),
    Collection(String),
    Domain(String),
    Kind(Kind),
    Pinned,
    Public,
    SavedSince(Timestamp),
    Untagged,
    Duplicate,
    Unpreserved,
    TagId(TagId),
    CollectionId(CollectionId),
}

/// A word or a phrase.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Term {
    /// Its folded text, never empty.
    pub text: String,
    /// Whether it stood in quotes.
    pub quoted: bool,
    /// Set for a pasted URL, which also finds its duplicates.
    pub(super) url: Option<UrlKey>,
}

/// Why a query cannot be read.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum QueryError {
    /// Too many characters or conditions.
    #[error(
        "`query` may hold {MAX_QUERY_CHARS} characters and {MAX_CONDITIONS} words and filters. \
         Shorten it."
    )]
    TooLong,
    /// `OR` or `NOT`, which as plain words would silently give the wrong links.
    #[error(
        "`query` has no {0}: every word and filter must match. Search once for each alternative, \
         negate with `!`, or put \"{0}\" in quotes to look for that word."
    )]
    Operator(String),
    /// A filter's value is missing or unreadable.
    #[error(
        "In `query`, `{filter}:` needs {expected}, not {value:?}. To look for this as text, put \
         it in double quotes."
    )]
    BadValue {
        /// The filter's name.
        filter: &'static str,
        /// What it takes.
        expected: &'static str,
        /// The start of what it was given.
        value: String,
    },
}

impl From<QueryError> for mcp_kit::ToolError {
    fn from(error: QueryError) -> Self {
        Self::argument(error.to_string())
    }
}

struct Filter {
    name: &'static str,
    expected: &'static str,
    /// Reads a value, which is in lower case.
    read: fn(&str) -> Option<Condition>,
}

const TEXT: &str = "some text";
const BOOLEAN: &str = "true or false";
const HOST: &str = "a host such as example.com (`url:` takes a path too)";
const DAY: &str = "a date such as 2025-03-01";

#[rustfmt::skip]
const FILTERS: [Filter; 14] = [
    Filter { name: "tag", expected: "a tag's name", read: |v| text(Test::Tag, v) },
    Filter { name: "collection", expected: "a name or path", read: |v| text(Test::Collection, v) },
    Filter { name: "name", expected: TEXT, read: |v| text(Test::Name, v) },
    Filter { name: "title", expected: TEXT, read: |v| text(Test::Name, v) },
    Filter { name: "url", expected: TEXT, read: |v| text(Test::Url, v) },
    Filter { name: "description", expected: TEXT, read: |v| text(Test::Description, v) },
    Filter { name: "domain", expected: HOST, read: host },
    Filter { name: "site", expected: HOST, read: host },
    Filter { name: "type", expected: "url, pdf or image", read: kind },
    Filter { name: "pinned", expected: BOOLEAN, read: |v| switch(Test::Pinned, v) },
    Filter { name: "public", expected: BOOLEAN, read: |v| switch(Test::Public, v) },
    Filter { name: "after", expected: DAY, read: |v| saved_since(v, true) },
    Filter { name: "before", expected: DAY, read: |v| saved_since(v, false) },
    Filter { name: "is", expected: "untagged, duplicate or unpreserved", read: state },
];

impl Query {
    /// Reads the text of a query.
    pub fn parse(text: &str) -> Result<Self, QueryError> {
        if text.chars().nth(MAX_QUERY_CHARS).is_some() {
            return Err(QueryError::TooLong);
        }
        let mut conditions = Vec::new();
        let mut rest = text.trim_start();
        while !rest.is_empty() {
            conditions.extend(take_condition(&mut rest)?);
            rest = rest.trim_start();
        }
        if conditions.len() > MAX_CONDITIONS {
            return Err(QueryError::TooLong);
        }
        Ok(Self { conditions })
    }

    /// Narrows it to the links directly in a collection, with a tag, or pinned.
    pub fn within(
        mut self,
        collection: Option<CollectionId>,
        tag: Option<TagId>,
        pinned_only: bool,
    ) -> Self {
        let tests = [
            collection.map(Test::CollectionId),
            tag.map(Test::TagId),
            pinned_only.then_some(Test::Pinned),
        ];
        self.conditions
            .extend(tests.into_iter().flatten().filter_map(holds));
        self
    }

    /// The words and phrases that must match.
    pub fn wanted_terms(&self) -> impl Iterator<Item = &Term> {
        self.wanted().filter_map(Test::term)
    }

    /// Every word and phrase, negated or not.
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.conditions
            .iter()
            .filter_map(|condition| condition.test.term())
    }

    /// The query without its words and phrases.
    pub fn filters(&self) -> Self {
        let filters = self
            .conditions
            .iter()
            .filter(|condition| condition.test.term().is_none());
        Self {
            conditions: filters.cloned().collect(),
        }
    }

    /// Whether its answer can depend on the state of a link's archives.
    pub fn may_need_archives(&self) -> bool {
        self.conditions
            .iter()
            .any(|c| matches!(c.test, Test::Kind(_) | Test::Unpreserved))
    }

    /// The tests that must hold.
    pub(super) fn wanted(&self) -> impl Iterator<Item = &Test> {
        self.conditions.iter().filter(|c| c.wanted).map(|c| &c.test)
    }

    /// Whether `test` is among its conditions, negated or not.
    pub(super) fn asks(&self, test: &Test) -> bool {
        self.conditions
            .iter()
            .any(|condition| condition.test == *test)
    }
}

impl Test {
    fn term(&self) -> Option<&Term> {
        match self {
            Self::Text(term) => Some(term),
            _ => None,
        }
    }
}

/// Takes one word, phrase or filter off the front. Some, such as `AND`, mean nothing.
fn take_condition(rest: &mut &str) -> Result<Option<Condition>, QueryError> {
    let negation = rest
        .strip_prefix('!')
        .filter(|after| after.starts_with(is_in_word));
    // A dash negates only a filter or a phrase: `-O2` and `--force` are words.
    let negation = negation.or(rest
        .strip_prefix('-')
        .filter(|after| after.starts_with(QUOTES) || split_filter(after).is_some()));
    *rest = negation.unwrap_or(rest);

    let condition = if let Some((filter, after)) = split_filter(rest) {
        *rest = after.trim_start();
        // After `tag: `, another filter means that the value was left out.
        let spaced = rest.len() < after.len();
        let left_out = spaced && split_filter(rest.trim_start_matches(['!', '-'])).is_some();
        let value = if left_out { "" } else { take_value(rest).0 };
        let read = (filter.read)(&value.trim().to_lowercase());
        Some(read.ok_or_else(|| QueryError::BadValue {
            filter: filter.name,
            expected: filter.expected,
            value: shorten(value, 40),
        })?)
    } else {
        match take_value(rest) {
            ("AND" | "*", false) => None,
            (operator @ ("OR" | "NOT"), false) => {
                return Err(QueryError::Operator(operator.into()));
            }
            (text, quoted) => term(text, quoted),
        }
    };
    Ok(condition.map(|Condition { test, wanted }| Condition {
        test,
        wanted: wanted == negation.is_none(),
    }))
}

fn is_in_word(character: char) -> bool {
    !character.is_whitespace()
}

fn split_filter(text: &str) -> Option<(&'static Filter, &str)> {
    let after_name = text.trim_start_matches(|c: char| c.is_ascii_alphabetic());
    let name = text.strip_suffix(after_name)?;
    // `url::Url` is a path in some language, not a filter.
    let value = after_name
        .strip_prefix([':', '：'])
        .filter(|value| !value.starts_with(':'))?;
    Some((
        FILTERS
            .iter()
            .find(|filter| filter.name.eq_ignore_ascii_case(name))?,
        value,
    ))
}

/// Takes a word, or a quotation, which runs to the end if it is never closed. Says which.
fn take_value<'a>(rest: &mut &'a str) -> (&'a str, bool) {
    let quotation = rest.strip_prefix(QUOTES);
    let (value, after) = match quotation {
        Some(inside) => inside.split_once(QUOTES).unwrap_or((inside, "")),
        None => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
    };
    *rest = after;
    (value, quotation.is_some())
}

fn holds(test: Test) -> Option<Condition> {
    Some(Condition { test, wanted: true })
}

fn text(test: impl FnOnce(String) -> Test, written: &str) -> Option<Condition> {
    holds(test(Some(fold(written)).filter(|text| !text.is_empty())?))
}

fn term(written: &str, quoted: bool) -> Option<Condition> {
    let url = written
        .contains("://")
        .then(|| UrlKey::new(written))
        .flatten();
    text(|text| Test::Text(Term { text, quoted, url }), written)
}

fn host(value: &str) -> Option<Condition> {
    let value = value.trim_start_matches(['*', '.']);
    let address = value.split_once("://").map_or(value, |(_, rest)| rest);
    // Dropping a path would widen the answer unseen.
    let host = Some(address.trim_end_matches('/')).filter(|host| !host.contains('/'))?;
    holds(Test::Domain(domain(&format!("http://{host}"))?))
}

fn kind(value: &str) -> Option<Condition> {
    holds(Test::Kind(match value {
        "url" => Kind::Url,
        "pdf" => Kind::Pdf,
        "image" => Kind::Image,
        _ => return None,
    }))
}

fn switch(test: Test, value: &str) -> Option<Condition> {
    let wanted = match value {
        "true" | "yes" | "1" => true,
        "false" | "no" | "0" => false,
        _ => return None,
    };
    Some(Condition { test, wanted })
}

fn state(value: &str) -> Option<Condition> {
    holds(match value {
        "untagged" => Test::Untagged,
        "duplicate" => Test::Duplicate,
        "unpreserved" => Test::Unpreserved,
        "pinned" => Test::Pinned,
        "public" => Test::Public,
        _ => return None,
    })
}

fn saved_since(value: &str, wanted: bool) -> Option<Condition> {
    let in_utc = || {
        let midnight = first_day(value).map(DateTime::from);
        let time = midnight.or_else(|| value.parse().ok())?;
        Offset::UTC.to_timestamp(time).ok()
    };
    let moment = value.parse().ok().or_else(in_utc)?;
    Some(Condition {
        test: Test::SavedSince(moment),
        wanted,
    })
}

/// Reads a year, a month or a day. The year must lead, since `03/04/2025` has two meanings.
fn first_day(value: &str) -> Option<Date> {
    let mut parts = value.split(['-', '/', '.']);
    let year = parts.next().filter(|year| year.len() == 4)?.parse().ok()?;
    let mut next = || parts.next().map_or(Some(1), |part| part.parse().ok());
    let day = Date::new(year, next()?, next()?).ok()?;
    parts.next().is_none().then_some(day)
}
