//! Why a route failed, and what that says about a write.

use std::fmt;

use mcp_kit::upstream::{Failure, HttpError, StatusCode};

use super::ids::{CollectionId, LinkId, TagId};
use super::version::Version;

/// A failed route. Its text names the cause and the remedy.
#[derive(Debug, Clone, thiserror::Error)]
pub enum ApiError {
    /// Linkwarden's own answer never came.
    #[error(transparent)]
    Http(#[from] HttpError),
    /// The request was not sent, because an earlier one of this call timed out.
    #[error("Linkwarden stopped answering. Run this again later.")]
    OutOfTime,
    /// Paging came to no end.
    #[error("Linkwarden's list keeps changing, or does not advance from page to page. Try again.")]
    UnstableList,
    /// The operator has switched off `GET /links`.
    #[error("Linkwarden's list of links with their articles is switched off.")]
    RouteOff,
    /// Deleting the collection could delete the files of others.
    #[error(
        "Collection {0} cannot be deleted safely. This instance keeps archives on S3, where \
         Linkwarden also deletes the files of every collection whose id starts with {0}, other \
         accounts' included. Empty it instead: move its links, or delete them with \
         bulk_delete_links."
    )]
    SharedPrefix(CollectionId),
    /// The token is wrong, expired or revoked.
    #[error(
        "Linkwarden does not accept the access token. Create one under Settings → Access Tokens \
         and put it in LINKWARDEN_TOKEN."
    )]
    BadToken,
    /// The record does not exist, or the account cannot see it. Linkwarden does not say which.
    #[error("{0} was not found in this account's library. Check the id.")]
    NotFound(Record),
    /// The instance is too old.
    #[error("{feature} needs Linkwarden {needed} or later. Upgrade the instance.")]
    NeedsVersion {
        /// What was tried, as the subject of a sentence.
        feature: &'static str,
        /// The first version that has it.
        needed: Version,
    },
    /// Linkwarden understood, and said no.
    #[error("Linkwarden refused (HTTP {}): {message:?}.", status.as_u16())]
    Refused {
        /// A 4xx status.
        status: StatusCode,
        /// Its words, cut short and without secrets.
        message: String,
    },
    /// Linkwarden's handler broke off, perhaps halfway.
    #[error("Linkwarden failed internally (HTTP {}). Its log has the cause.", .0.as_u16())]
    Internal(StatusCode),
}

impl ApiError {
    /// Whether a write that failed like this may still have taken effect.
    pub fn may_have_landed(&self) -> bool {
        match self {
            Self::Http(error) => error.may_have_landed(),
            Self::Internal(_) => true,
            _ => false,
        }
    }

    /// Whether Linkwarden may still be at work on the request, so that a read proves nothing.
    pub fn may_land_later(&self) -> bool {
        self.may_have_landed() && !matches!(self, Self::Internal(_))
    }

    /// Whether the request was given up for want of an answer.
    pub fn is_timeout(&self) -> bool {
        matches!(self, Self::Http(error) if matches!(error.failure(), Failure::TimedOut(_)))
    }

    /// Whether the next request is likely to fail too, whatever it asks.
    pub fn is_outage(&self) -> bool {
        matches!(self, Self::Http(_) | Self::OutOfTime | Self::BadToken)
    }

    /// Whether the reply was over its ceiling.
    pub fn is_too_large(&self) -> bool {
        matches!(self, Self::Http(error) if matches!(error.failure(), Failure::TooLarge(_)))
    }

    /// An unknown route gives a web page with status 404.
    pub(super) fn is_missing_route(&self) -> bool {
        matches!(self, Self::Http(error) if *error.failure() == Failure::WebPage(StatusCode::NOT_FOUND))
    }

    /// Whether Linkwarden refused with one of these statuses.
    pub fn is_refusal(&self, statuses: &[u16]) -> bool {
        matches!(self, Self::Refused { status, .. } if statuses.contains(&status.as_u16()))
    }
}

/// A record, by kind and id.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Record {
    /// A link.
    Link(LinkId),
    /// A collection.
    Collection(CollectionId),
    /// A tag.
    Tag(TagId),
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Link(id) => write!(f, "Link {id}"),
            Self::Collection(id) => write!(f, "Collection {id}"),
            Self::Tag(id) => write!(f, "Tag {id}"),
        }
    }
}

/// Turns [`ApiError::NotFound`] into `None`.
pub fn if_found<T>(result: Result<T, ApiError>) -> Result<Option<T>, ApiError> {
    match result {
        Err(ApiError::NotFound(_)) => Ok(None),
        other => other.map(Some),
    }
}
