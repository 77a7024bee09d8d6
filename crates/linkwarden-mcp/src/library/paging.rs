//! Cutting a sorted list into pages.
//!
//! A cursor holds the place of the last row shown, not a count of rows. Rows that come or go
//! between two pages therefore cause no other row to be lost or repeated.

use std::cmp::Ordering;
use std::convert::Infallible;
use std::hash::{DefaultHasher, Hash, Hasher};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use itertools::Itertools;
use mcp_kit::{ToolError, fitting};
use serde::Serialize;

/// Names sort by this many characters, then by id, which bounds the length of a cursor.
const NAME_CHARS: usize = 100;

/// Where a row stands. Places compare field by field.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    /// A score or a count, or 0.
    pub rank: u32,
    /// A folded name, never empty: comparing two empty strings is slow on some processors.
    pub name: Option<String>,
    /// Milliseconds since the epoch, or 0.
    pub time: i64,
    /// The row's id, which breaks every tie.
    pub id: u32,
}

impl Place {
    /// The place of a row that is sorted by its id alone.
    pub fn of_id(id: u32) -> Self {
        Self {
            rank: 0,
            name: None,
            time: 0,
            id,
        }
    }

    /// The place of a row that is sorted by its folded name.
    pub fn of_name(folded: &str, id: u32) -> Self {
        Self {
            name: (!folded.is_empty()).then(|| folded.chars().take(NAME_CHARS).collect()),
            ..Self::of_id(id)
        }
    }
}

/// A cursor that is damaged, or belongs to other arguments.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "`cursor` is not a `next_cursor` for these arguments. Repeat the other arguments unchanged, \
     or leave `cursor` out to start from the top."
)]
pub struct BadCursor;

/// Which page of a list is asked for.
#[derive(Debug, Clone)]
pub struct PageRequest {
    /// The most rows to give.
    pub limit: usize,
    descending: bool,
    /// The place of the last row shown.
    after: Option<Place>,
    list: u16,
}

/// Some rows of a list.
#[derive(Debug)]
pub struct Page<T> {
    /// The rows, in order.
    pub rows: Vec<T>,
    /// Present while there are more.
    pub next_cursor: Option<String>,
}

impl PageRequest {
    /// `list` is all that decides which rows the list has, and their order.
    pub fn new(
        list: impl Hash,
        descending: bool,
        cursor: Option<&str>,
        limit: usize,
    ) -> Result<Self, BadCursor> {
        let mut hasher = DefaultHasher::new();
        list.hash(&mut hasher);
        let list = hasher.finish() as u16;
        let after = cursor
            .map(|cursor| Place::decode(cursor, list).ok_or(BadCursor))
            .transpose()?;
        Ok(Self {
            limit,
            descending,
            after,
            list,
        })
    }

    /// Whether a row at `place` is yet to be shown.
    pub fn is_ahead(&self, place: &Place) -> bool {
        self.after
            .as_ref()
            .is_none_or(|after| self.compare(after, place).is_lt())
    }

    /// Whether no cursor was given.
    pub fn is_first(&self) -> bool {
        self.after.is_none()
    }

    /// Picks the page from rows in any order, and ends it early if what `show` makes of them would
    /// pass `budget` characters.
    pub fn cut<T, Shown: Serialize>(
        &self,
        rows: impl IntoIterator<Item = (Place, T)>,
        budget: usize,
        show: impl Fn(&T) -> Shown,
    ) -> Page<Shown> {
        let Ok(page) = self.try_cut(rows, budget, |row| Ok::<_, Infallible>(show(row)));
        page
    }

    /// As [`PageRequest::cut`], where showing a row can fail.
    pub fn try_cut<T, Shown: Serialize, E>(
        &self,
        rows: impl IntoIterator<Item = (Place, T)>,
        budget: usize,
        show: impl Fn(&T) -> Result<Shown, E>,
    ) -> Result<Page<Shown>, E> {
        // One more than is asked for tells whether there are more.
        let mut rows: Vec<_> = rows
            .into_iter()
            .filter(|(place, _)| self.is_ahead(place))
            .k_smallest_relaxed_by(self.limit + 1, |a, b| self.compare(&a.0, &b.0))
            .collect();
        let ahead = rows.len();
        rows.truncate(self.limit);
        let mut shown: Vec<_> = rows.iter().map(|(_, row)| show(row)).try_collect()?;
        shown.truncate(fitting(&shown, budget));
        rows.truncate(shown.len());
        let last = rows.pop().filter(|_| ahead > shown.len());
        Ok(Page {
            rows: shown,
            next_cursor: last.map(|(last, _)| last.encode(self.list)),
        })
    }

    fn compare(&self, a: &Place, b: &Place) -> Ordering {
        if self.descending { b.cmp(a) } else { a.cmp(b) }
    }
}

impl Place {
    fn encode(&self, list: u16) -> String {
        let Self {
            rank,
            name,
            time,
            id,
        } = self;
        let name = URL_SAFE_NO_PAD.encode(name.as_deref().unwrap_or_default());
        format!("c{list}.{name}.{rank}.{time}.{id}")
    }

    fn decode(cursor: &str, list: u16) -> Option<Self> {
        let mut parts = cursor.trim().strip_prefix(&format!("c{list}."))?.split('.');
        let name = String::from_utf8(URL_SAFE_NO_PAD.decode(parts.next()?).ok()?).ok()?;
        Some(Self {
            name: Some(name).filter(|name| !name.is_empty()),
            rank: parts.next()?.parse().ok()?,
            time: parts.next()?.parse().ok()?,
            id: parts.next()?.parse().ok()?,
        })
    }
}

impl From<BadCursor> for ToolError {
    fn from(error: BadCursor) -> Self {
        Self::argument(error.to_string())
    }
}
