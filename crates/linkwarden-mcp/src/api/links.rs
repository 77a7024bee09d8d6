//! Reading links, their archives and their highlights.

use mcp_kit::upstream::{Method, Request, Response, StatusCode};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::client::{not_found_if, unwrap_envelope, unwrap_whole};
use super::{Api, ApiError, ArchiveFormat, CollectionId, Highlight, Link, LinkId, Record, TagId};

/// The ceiling for a list that carries whole articles.
const ARTICLES_CEILING: usize = 64 << 20;

/// Which links a list holds.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct LinkFilter {
    /// Only those directly in this collection.
    pub collection: Option<CollectionId>,
    /// One more condition. Linkwarden joins any two of these by OR, so only one can be sent.
    pub condition: Option<Condition>,
    /// Lowest id first. There is no order by name, because paging by name loses rows.
    pub oldest_first: bool,
}

/// The one condition that a list takes beside its collection.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Condition {
    /// Has this tag.
    Tag(TagId),
    /// Is pinned.
    Pinned,
    /// Matches this text, which means something else under Meilisearch.
    Text(String),
}

/// One page of a search.
#[derive(Debug, Clone, Default)]
pub struct LinkPage {
    /// The links, without articles. Under Meilisearch a page can be empty and not the last.
    pub links: Vec<Link>,
    /// Where the next page starts: the last id, or an offset for text under Meilisearch.
    /// If that link is deleted meanwhile, the next page is empty as if the list had ended.
    pub next_cursor: Option<u32>,
    /// The reply had the form that only Meilisearch's "no hits" has.
    pub no_meilisearch_hits: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page<L> {
    links: Vec<L>,
    next_cursor: Option<u32>,
}

/// What an update blanks unless it is sent back. A reply without it is no base for one.
#[derive(Deserialize)]
pub(super) struct Resent {
    #[serde(rename = "name")]
    _name: String,
    #[serde(rename = "description")]
    _description: String,
    #[serde(rename = "tags")]
    _tags: Vec<IgnoredAny>,
}

impl Api {
    /// One link, with its article.
    pub async fn link(&self, id: LinkId) -> Result<Link, ApiError> {
        unwrap_envelope(&self.link_reply(id).await?)
    }

    /// One link, without its article, and sure to hold all that an update must send back.
    pub async fn link_to_edit(&self, id: LinkId) -> Result<Link, ApiError> {
        let reply = self.link_reply(id).await?;
        Ok(Link {
            text_content: None,
            ..unwrap_whole::<Resent, _>(&reply)?
        })
    }

    async fn link_reply(&self, id: LinkId) -> Result<Response, ApiError> {
        let request = self.request(Method::GET, &format!("/links/{id}"));
        self.accepted(request)
            .await
            .map_err(not_found_if("not accessible", Record::Link(id)))
    }

    /// The page of links after `cursor`.
    pub async fn search_page(
        &self,
        filter: &LinkFilter,
        cursor: Option<u32>,
    ) -> Result<LinkPage, ApiError> {
        page_of(&self.accepted(self.list("/search", filter, cursor)).await?)
    }

    /// As [`Api::search_page`], with the promise of [`Api::link_to_edit`].
    pub async fn page_to_edit(
        &self,
        filter: &LinkFilter,
        cursor: Option<u32>,
    ) -> Result<LinkPage, ApiError> {
        let reply = self.accepted(self.list("/search", filter, cursor)).await?;
        unwrap_envelope::<Page<Resent>>(&reply)?;
        page_of(&reply)
    }

    /// The page of links after `cursor`, with their articles and never through Meilisearch.
    /// An empty page is the end. `None` means that the operator has switched this route off.
    pub async fn article_page(
        &self,
        filter: &LinkFilter,
        cursor: Option<LinkId>,
    ) -> Result<Option<Vec<Link>>, ApiError> {
        let request = self
            .list("/links", filter, cursor.map(|id| id.0))
            .ceiling(ARTICLES_CEILING);
        match self.fetch(request).await {
            Err(error) if error.is_refusal(&[400]) => Ok(None),
            links => links.map(Some),
        }
    }

    fn list(&self, path: &str, filter: &LinkFilter, cursor: Option<u32>) -> Request {
        let mut request = self
            .request(Method::GET, path)
            .query("sort", u8::from(filter.oldest_first));
        if let Some(collection) = filter.collection {
            request = request.query("collectionId", collection);
        }
        if let Some(cursor) = cursor {
            request = request.query("cursor", cursor);
        }
        match &filter.condition {
            Some(Condition::Tag(tag)) => request.query("tagId", tag),
            Some(Condition::Pinned) => request.query("pinnedOnly", true),
            Some(Condition::Text(text)) => request.query("searchQueryString", text),
            None => request,
        }
    }

    /// An archive file of at most `ceiling` bytes, or `None` if there is no such file.
    pub async fn archive(
        &self,
        id: LinkId,
        format: ArchiveFormat,
        ceiling: usize,
    ) -> Result<Option<Response>, ApiError> {
        let request = self
            .request(Method::GET, &format!("/archives/{id}"))
            .query("format", format as u8);
        let reply = self.send(request.ceiling(ceiling)).await?;
        match reply.status {
            // With S3 storage a missing file is 400.
            StatusCode::NOT_FOUND | StatusCode::BAD_REQUEST if !reply.is_html() => Ok(None),
            StatusCode::UNAUTHORIZED => {
                // This route words a bad token like an unknown link.
                self.account().await?;
                Err(ApiError::NotFound(Record::Link(id)))
            }
            status if !status.is_success() => Err(self.error_of(&reply)),
            _ if reply.is_html() && format != ArchiveFormat::Monolith => {
                Err(reply.unexpected("a web page").into())
            }
            _ => Ok(Some(reply)),
        }
    }

    /// The account's highlights on a link. An unknown link has none.
    pub async fn highlights(&self, id: LinkId) -> Result<Vec<Highlight>, ApiError> {
        self.fetch(self.request(Method::GET, &format!("/links/{id}/highlights")))
            .await
    }
}

fn page_of(reply: &Response) -> Result<LinkPage, ApiError> {
    if unwrap_envelope::<[IgnoredAny; 0]>(reply).is_ok() {
        return Ok(LinkPage {
            no_meilisearch_hits: true,
            ..LinkPage::default()
        });
    }
    let Page { links, next_cursor } = unwrap_envelope(reply)?;
    Ok(LinkPage {
        links,
        next_cursor,
        no_meilisearch_hits: false,
    })
}
