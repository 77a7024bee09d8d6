//! The filters of the query language, and how their values are read.

use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;

use super::query::{Condition, Term, Test};
use crate::api::LinkId;
use crate::library::duplicates::{UrlKey, domain};
use crate::library::entry::Kind;
use crate::library::fold::fold;

/// A `name:value` in a query.
pub(super) struct Filter {
    pub name: &'static str,
    pub expected: &'static str,
    /// Reads a value, which is in lower case.
    pub read: fn(&str) -> Option<Condition>,
}

const TEXT: &str = "some text";
const BOOLEAN: &str = "true or false";
const HOST: &str = "a host such as example.com (`url:` takes a path too)";
const DAY: &str = "a date such as 2025-03-01";

#[rustfmt::skip]
const FILTERS: [Filter; 15] = [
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
    Filter { name: "is", expected: "untagged, duplicate, unpreserved or highlighted", read: state },
    Filter { name: "like", expected: "a link's id", read: like },
];

/// The filter that `text` starts with, and what follows its colon.
pub(super) fn split_filter(text: &str) -> Option<(&'static Filter, &str)> {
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

fn holds(test: Test) -> Option<Condition> {
    Some(Condition::Test(test))
}

fn text(test: impl FnOnce(String) -> Test, written: &str) -> Option<Condition> {
    holds(test(Some(fold(written)).filter(|text| !text.is_empty())?))
}

/// The condition for a word or a phrase, unless it is blank.
pub(super) fn term(written: &str, quoted: bool) -> Option<Condition> {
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
    holds(Test::Domain(domain(
        &format!("http://{host}").parse().ok()?,
    )?))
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
    Some(Condition::Test(test).wanted(wanted))
}

fn state(value: &str) -> Option<Condition> {
    holds(match value {
        "untagged" => Test::Untagged,
        "duplicate" => Test::Duplicate,
        "unpreserved" => Test::Unpreserved,
        "highlighted" => Test::Highlighted,
        "pinned" => Test::Pinned,
        "public" => Test::Public,
        _ => return None,
    })
}

fn like(value: &str) -> Option<Condition> {
    holds(Test::Like(LinkId(
        value.trim_start_matches('#').parse().ok()?,
    )))
}

fn saved_since(value: &str, wanted: bool) -> Option<Condition> {
    let in_utc = || {
        let midnight = first_day(value).map(DateTime::from);
        let time = midnight.or_else(|| value.parse().ok())?;
        Offset::UTC.to_timestamp(time).ok()
    };
    let moment = value.parse().ok().or_else(in_utc)?;
    Some(Condition::Test(Test::SavedSince(moment)).wanted(wanted))
}

/// Reads a year, a month or a day. The year must lead, since `03/04/2025` has two meanings.
fn first_day(value: &str) -> Option<Date> {
    let mut parts = value.split(['-', '/', '.']);
    let year = parts.next().filter(|year| year.len() == 4)?.parse().ok()?;
    let mut next = || parts.next().map_or(Some(1), |part| part.parse().ok());
    let day = Date::new(year, next()?, next()?).ok()?;
    parts.next().is_none().then_some(day)
}
