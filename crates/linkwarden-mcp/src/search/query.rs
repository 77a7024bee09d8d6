//! What a query is.

use jiff::Timestamp;

use crate::api::{CollectionId, LinkId, TagId};
use crate::library::duplicates::UrlKey;
use crate::library::entry::Kind;

/// Conditions that a link must all meet. The default query matches every link.
#[derive(Debug, Clone, Default, PartialEq, Hash)]
pub struct Query {
    pub(super) conditions: Vec<Condition>,
    /// Its words and phrases as they were typed, without filters and without what is negated.
    pub(super) text: String,
}

/// Something that holds for a link, or does not.
#[derive(Debug, Clone, PartialEq, Hash)]
pub(super) enum Condition {
    Test(Test),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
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
    Highlighted,
    /// Holds for every other link. It decides the order.
    Like(LinkId),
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

impl Query {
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
            .extend(tests.into_iter().flatten().map(Condition::Test));
        self
    }

    /// Whether it has no condition, and so matches every link.
    pub fn is_empty(&self) -> bool {
        self.conditions.is_empty()
    }

    /// The words and phrases that are not negated.
    pub fn wanted_terms(&self) -> impl Iterator<Item = &Term> {
        self.tests(true).filter_map(Test::term)
    }

    /// Whether it has a word or a phrase, negated or not.
    pub fn has_terms(&self) -> bool {
        self.has(|test| test.term().is_some())
    }

    /// The link that `like:` names.
    pub fn like(&self) -> Option<LinkId> {
        self.tests(true).find_map(|test| match test {
            Test::Like(id) => Some(*id),
            _ => None,
        })
    }

    /// Whether its answer can depend on the state of a link's archives.
    pub fn may_need_archives(&self) -> bool {
        self.has(|test| matches!(test, Test::Kind(_) | Test::Unpreserved))
    }

    /// Whether it has `is:highlighted`, negated or not.
    pub fn asks_for_highlights(&self) -> bool {
        self.has(|test| *test == Test::Highlighted)
    }

    /// What the closest links must still meet: all but the plain words that are wanted.
    pub(super) fn without_words(&self) -> Self {
        let conditions = self.conditions.iter().map(|c| c.without_words(true));
        Self {
            conditions: conditions.collect(),
            text: String::new(),
        }
    }

    pub(super) fn has(&self, is_it: impl Fn(&Test) -> bool) -> bool {
        self.tests(true).chain(self.tests(false)).any(is_it)
    }

    /// The tests that are negated an even number of times, or else the others.
    pub(super) fn tests(&self, wanted: bool) -> impl Iterator<Item = &Test> {
        let mut tests = Vec::new();
        self.conditions
            .iter()
            .for_each(|c| c.collect_tests(wanted, &mut tests));
        tests.into_iter()
    }
}

impl Condition {
    /// Itself, or else its negation.
    pub fn wanted(self, wanted: bool) -> Self {
        match self {
            _ if wanted => self,
            Self::Not(inner) => *inner,
            _ => Self::Not(Box::new(self)),
        }
    }

    fn collect_tests<'a>(&'a self, wanted: bool, tests: &mut Vec<&'a Test>) {
        match self {
            Self::Test(test) => tests.extend(wanted.then_some(test)),
            Self::Not(inner) => inner.collect_tests(!wanted, tests),
            Self::All(parts) | Self::Any(parts) => {
                parts
                    .iter()
                    .for_each(|part| part.collect_tests(wanted, tests));
            }
        }
    }

    fn without_words(&self, wanted: bool) -> Self {
        let each = |parts: &[Self]| {
            parts
                .iter()
                .map(|part| part.without_words(wanted))
                .collect()
        };
        match self {
            Self::Test(Test::Text(term)) if wanted && term.is_plain_word() => Self::All(Vec::new()),
            Self::Test(_) => self.clone(),
            Self::Not(inner) => Self::Not(Box::new(inner.without_words(!wanted))),
            Self::All(parts) => Self::All(each(parts)),
            Self::Any(parts) => Self::Any(each(parts)),
        }
    }
}

impl Test {
    pub fn term(&self) -> Option<&Term> {
        match self {
            Self::Text(term) => Some(term),
            _ => None,
        }
    }
}

impl Term {
    fn is_plain_word(&self) -> bool {
        !self.quoted && self.url.is_none()
    }
}
