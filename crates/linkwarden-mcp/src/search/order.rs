//! The orders in which links and tags are listed.

use schemars::JsonSchema;
use serde::Deserialize;

use super::query::Query;
use crate::api::Tag;
use crate::library::entry::Entry;
use crate::library::fold::fold;
use crate::library::paging::Place;

/// An order of links. Dates are those on which the links were first saved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LinkOrder {
    Relevance,
    DateNewest,
    DateOldest,
    NameAz,
    NameZa,
}

impl LinkOrder {
    /// The order to use. Without words to rank by, relevance is the order of date.
    pub fn for_query(asked: Option<Self>, query: &Query) -> Self {
        match asked.unwrap_or(Self::Relevance) {
            _ if query.like().is_some() => Self::Relevance,
            Self::Relevance if query.wanted_terms().next().is_none() => Self::DateNewest,
            order => order,
        }
    }

    /// Whether the highest place comes first.
    pub fn is_descending(self) -> bool {
        matches!(self, Self::Relevance | Self::DateNewest | Self::NameZa)
    }

    /// Where `link` stands.
    pub fn place(self, link: &Entry, relevance: impl Fn(&Entry) -> u32) -> Place {
        match self {
            Self::Relevance => Place {
                rank: relevance(link),
                ..place_by_date(link)
            },
            Self::DateNewest | Self::DateOldest => place_by_date(link),
            Self::NameAz | Self::NameZa => Place::of_name(link.folded.name(), link.id.0),
        }
    }
}

fn place_by_date(link: &Entry) -> Place {
    Place {
        time: link.saved.as_millisecond(),
        ..Place::of_id(link.id.0)
    }
}

/// An order of tags. All but those by name are exactly Linkwarden's own.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum TagOrder {
    LinkCountHighLow,
    LinkCountLowHigh,
    NameAz,
    NameZa,
    DateNewest,
    DateOldest,
}

impl TagOrder {
    /// Whether the highest place comes first.
    pub fn is_descending(self) -> bool {
        matches!(
            self,
            Self::LinkCountHighLow | Self::NameZa | Self::DateNewest
        )
    }

    /// Where `tag` stands.
    pub fn place(self, tag: &Tag) -> Place {
        match self {
            Self::LinkCountHighLow | Self::LinkCountLowHigh => Place {
                rank: tag.link_count,
                ..Place::of_id(tag.id.0)
            },
            Self::NameAz | Self::NameZa => Place::of_name(&fold(&tag.name), tag.id.0),
            Self::DateNewest | Self::DateOldest => Place::of_id(tag.id.0),
        }
    }
}
