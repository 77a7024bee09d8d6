//! How far an answer holds.

use std::time::Duration;

use itertools::Itertools;
use jiff::Timestamp;
use mcp_kit::scaled;
use schemars::JsonSchema;
use serde::Serialize;

use super::job::PATIENCE;
use crate::api::LinkId;
use crate::library::language::{count, sentences};

/// No answer rests on what was read longer ago than this.
pub(super) const FRESH: Duration = Duration::from_secs(30);

/// What an answer lacks.
#[derive(Debug, Clone, Default, Serialize, JsonSchema)]
pub(crate) struct Coverage {
    /// Present when only a part of the library was read in time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub incomplete: Option<String>,
    /// Present when reading took so long that edits made elsewhere after this time may be missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub as_of: Option<String>,
    /// Highlights made or changed elsewhere after this time may be missing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub highlights_as_of: Option<String>,
    /// Sentences on what could not be searched, although the answer is otherwise whole.
    #[serde(skip)]
    pub notes: Vec<String>,
}

impl Coverage {
    /// That of a whole reading which `began` then, for an answer that is to hold `at` this time.
    pub(super) fn of_reading(began: Timestamp, at: Timestamp) -> Self {
        Self {
            as_of: (!is_recent(began, FRESH, at)).then(|| to_the_second(began)),
            ..Self::default()
        }
    }

    /// Withholds a cursor or a total from a partial answer: what is yet to be read could belong
    /// before any cursor, and would add to any total.
    pub fn if_complete<T>(&self, value: Option<T>) -> Option<T> {
        value.filter(|_| self.incomplete.is_none())
    }

    /// Notes that `left` of `of` links were not read, unless that is none.
    pub(super) fn fall_short(&mut self, what: &str, left: usize, of: usize) {
        if left > 0 && self.incomplete.is_none() {
            let read = of.saturating_sub(left);
            self.incomplete = Some(Self::shortfall(&format!("{what} {read} of {of} links")));
        }
    }

    /// Notes that reading `what` failed for these links. One is an odd record, which spoils only
    /// itself. More point to an outage, and the answer must not look whole.
    pub(super) fn lose<'a>(&mut self, what: &str, links: impl Iterator<Item = &'a LinkId> + Clone) {
        let (failed, some) = (links.clone().count(), links.take(3).join(", "));
        let sentence = format!(
            "Reading {what} {} (such as {some}) failed, so this answer may lack them. \
             The next call tries again.",
            count(failed, "link")
        );
        if failed > 1 && self.incomplete.is_none() {
            self.incomplete = Some(format!("NOT the full answer. {sentence}"));
        } else {
            self.notes.push(sentence);
        }
    }

    /// The notice for an answer whose time ran out after the work that is `done`.
    pub(super) fn shortfall(done: &str) -> String {
        format!(
            "NOT the full answer: time ran out after {done}. \
             Call again with the same arguments; the work so far is kept."
        )
    }

    /// How far an answer holds that rests on both readings.
    pub(crate) fn and(self, other: Self) -> Self {
        let notices = self.incomplete.into_iter().chain(other.incomplete);
        Self {
            incomplete: sentences(notices),
            as_of: self.as_of.into_iter().chain(other.as_of).min(),
            ..self
        }
    }
}

/// Whether `moment` was at most `limit` before `reference`. This is the wall clock, which also runs
/// while a laptop sleeps. A moment in the future is from before it was set back, and is not recent.
pub(super) fn is_recent(moment: Timestamp, limit: Duration, reference: Timestamp) -> bool {
    let age = Duration::try_from(reference.duration_since(moment)).unwrap_or_default();
    age <= scaled(limit) && moment <= Timestamp::now()
}

pub(super) fn to_the_second(moment: Timestamp) -> String {
    format!("{moment:.0}")
}

/// Whether a call that `arrived` then may rest on a reading. One that takes longer than a call waits
/// could never be young enough, so its age counts from its end, and the answer says when it began.
pub(super) fn is_usable(began: Timestamp, ended: Timestamp, arrived: Timestamp) -> bool {
    let since_its_end = match is_recent(began, PATIENCE, ended) {
        true => Duration::ZERO,
        false => FRESH,
    };
    is_recent(began, FRESH, arrived) || is_recent(ended, since_its_end, arrived)
}

#[cfg(test)]
mod tests {
    use jiff::SignedDuration;

    use super::*;

    #[test]
    fn a_listing_is_good_for_thirty_seconds_and_not_after_the_clock_is_set_back() {
        let now = Timestamp::now();
        for (began, ended, usable) in [
            (29, 20, true),
            (31, 20, false),
            (90, 29, true),
            (90, 31, false),
            (-60, -61, false),
        ] {
            let [began, ended] = [began, ended].map(|ago| now - SignedDuration::from_secs(ago));
            assert_eq!(is_usable(began, ended, now), usable, "{began} to {ended}");
        }
    }
}
