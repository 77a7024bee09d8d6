//! The instance's version. It has to be asked for: a method that a route lacks is never answered.

use std::fmt;

/// A release of Linkwarden: major, minor, patch.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(pub u32, pub u32, pub u32);

impl Version {
    /// The oldest release that works: the first with `/users/me`.
    pub const OLDEST_SUPPORTED: Self = Self(2, 11, 6);
    /// Brought tag merges and bulk deletion of tags.
    pub const TAG_BATCHES: Self = Self(2, 13, 0);
    /// The first whose export leaves out the articles.
    pub const LEAN_EXPORT: Self = Self(2, 13, 0);
    /// The first whose bulk edit takes ids alone, and that archives a link again after its URL changed.
    pub const BULK_BY_ID: Self = Self(2, 13, 3);
    /// Brought `GET /tags/:id` and the worker's statistics.
    pub const TAG_AND_WORKER_READS: Self = Self(2, 14, 0);
    /// The first to answer with an error when a subscription's URL is not a feed.
    pub const FEED_ERRORS: Self = Self(2, 14, 0);

    /// Reads `v2.16.1`, with or without a suffix such as `-rc.1`.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let mut numbers = text
            .trim_start_matches('v')
            .split(['.', '-', '+'])
            .map(|part| part.parse().ok());
        Some(Self(numbers.next()??, numbers.next()??, numbers.next()??))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_by_number() {
        assert_eq!(Version::parse("v2.16.1-rc.1"), Some(Version(2, 16, 1)));
        assert!(Version::parse("v2.9.3") < Version::parse("2.13.0"));
        assert_eq!(Version::parse("nightly"), None);
    }
}
