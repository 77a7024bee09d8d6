//! Reading links and their highlights.

use std::collections::{BTreeSet, HashMap};

use futures_util::future::try_join_all;
use itertools::Itertools;
use mcp_kit::upstream::{Method, Request, Response};
use serde::Deserialize;
use serde::de::IgnoredAny;
use tokio::sync::Mutex;

use super::client::{Api, not_found_if, unwrap_envelope};
use super::error::{ApiError, Record, if_found};
use super::ids::{CollectionId, LinkId, TagId};
use super::pager::{Page, Pager};
use super::records::{Highlight, Link};

/// The ceiling for a reply that holds many articles, or one outsized link.
const LARGE_REPLY: usize = 64 << 20;
/// Linkwarden's default page size. It only guides the choice of requests; any size works.
pub const USUAL_PAGE: u32 = 50;
/// From this many wanted links on, a page costs less than reading each.
const WORTH_A_PAGE: usize = 4;

/// Held while an outsized reply is read, so that memory holds one at a time.
static READING_OUTSIZED: Mutex<()> = Mutex::const_new(());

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

impl LinkFilter {
    /// The links directly in a collection, newest first.
    pub fn in_collection(id: CollectionId) -> Self {
        Self {
            collection: Some(id),
            ..Self::default()
        }
    }

    /// The narrowest list that holds all links with these collections and tags.
    pub fn holding(
        links: impl Iterator<Item = (CollectionId, impl Iterator<Item = TagId>)>,
    ) -> Self {
        let (collections, tags): (Vec<_>, Vec<BTreeSet<_>>) = links
            .map(|(collection, tags)| (collection, tags.collect()))
            .unzip();
        let shared = tags.into_iter().reduce(|all, more| &all & &more);
        Self {
            collection: collections.into_iter().all_equal_value().ok(),
            // The newest tag is likely the rarest.
            condition: shared.and_then(|tags| tags.last().copied().map(Condition::Tag)),
            oldest_first: false,
        }
    }

    /// The links that meet `condition`, newest first.
    pub fn meeting(condition: Condition) -> Self {
        Self {
            condition: Some(condition),
            ..Self::default()
        }
    }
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
pub(super) struct LinkPage {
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
struct SearchReply {
    links: Vec<Link>,
    next_cursor: Option<u32>,
}

impl Api {
    /// One link, with its article.
    pub async fn link(&self, id: LinkId) -> Result<Link, ApiError> {
        let reply = self.read_links(self.request(Method::GET, &format!("/links/{id}")));
        unwrap_envelope(
            &reply
                .await
                .map_err(not_found_if("not accessible", Record::Link(id)))?,
        )
    }

    /// One link without its article, or `None` if the account can see no such link.
    pub async fn find_link(&self, id: LinkId) -> Result<Option<Link>, ApiError> {
        Ok(if_found(self.link(id).await)?.map(|link| Link {
            text_content: None,
            ..link
        }))
    }

    /// Those of the links that exist, without articles.
    pub async fn links_by_id(&self, ids: &[LinkId]) -> Result<HashMap<LinkId, Link>, ApiError> {
        self.links_among(&LinkFilter::default(), ids).await
    }

    /// The same, for links that probably are in `list`. No route reads links by id in bulk, but the
    /// page after one id holds its neighbours in a list.
    pub async fn links_among(
        &self,
        list: &LinkFilter,
        ids: &[LinkId],
    ) -> Result<HashMap<LinkId, Link>, ApiError> {
        let read_group = |mut unread: Vec<LinkId>| async move {
            let (mut links, mut pays) = (Vec::new(), true);
            while pays && unread.len() >= WORTH_A_PAGE {
                let page = self.neighbours(list, &unread).await?;
                unread.remove(0);
                unread.retain(|id| page.iter().all(|link| link.id != *id));
                pays = page.len() >= WORTH_A_PAGE;
                links.extend(page);
            }
            let others = try_join_all(unread.into_iter().map(|id| self.find_link(id))).await?;
            links.extend(others.into_iter().flatten());
            Ok::<_, ApiError>(links)
        };
        let groups = page_groups(ids, *list == LinkFilter::default());
        let groups = try_join_all(groups.into_iter().map(read_group)).await?;
        let links = groups.into_iter().flatten();
        Ok(links.map(|link| (link.id, link)).collect())
    }

    /// The newest of the links, and those of the others that are on the page after it in `list`.
    pub async fn neighbours(
        &self,
        list: &LinkFilter,
        ids: &[LinkId],
    ) -> Result<Vec<Link>, ApiError> {
        let Some(&newest) = ids.iter().max() else {
            return Ok(Vec::new());
        };
        let (newest, page) = tokio::try_join!(
            self.find_link(newest),
            self.search_page(list, Some(newest.0))
        )?;
        let others = page.links.into_iter().filter(|link| ids.contains(&link.id));
        Ok(newest.into_iter().chain(others).collect())
    }

    /// The links that pass `filter`, without articles. Not for text under Meilisearch, whose cursor
    /// is an offset.
    pub fn links(&self, filter: LinkFilter) -> Pager<Link> {
        self.link_pager(filter, |api, filter, cursor| async move {
            let page = api.search_page(&filter, cursor).await?;
            Ok(Page {
                rows: page.links,
                has_more: Some(page.next_cursor.is_some()),
            })
        })
    }

    /// The links that pass `filter`, with their articles and never through Meilisearch. It may fail
    /// with [`ApiError::RouteOff`].
    pub fn links_with_articles(&self, filter: LinkFilter) -> Pager<Link> {
        self.link_pager(filter, |api, filter, cursor| async move {
            let links = api.article_page(&filter, cursor.map(LinkId)).await?;
            Ok(Page {
                rows: links.ok_or(ApiError::RouteOff)?,
                has_more: None,
            })
        })
    }

    fn link_pager<Reading>(
        &self,
        filter: LinkFilter,
        read: fn(Self, LinkFilter, Option<u32>) -> Reading,
    ) -> Pager<Link>
    where
        Reading: Future<Output = Result<Page<Link>, ApiError>> + Send + 'static,
    {
        let api = self.clone();
        Pager::new(
            |link: &Link| link.id.0,
            move |cursor| read(api.clone(), filter.clone(), cursor),
        )
    }

    /// Some of the links next older than `after`, for a caller that knows which ids to expect and
    /// reads any missing one by itself. It is empty if `after` has been deleted.
    pub async fn link_window(&self, after: Option<LinkId>) -> Result<Vec<Link>, ApiError> {
        let all = LinkFilter::default();
        Ok(self.search_page(&all, after.map(|id| id.0)).await?.links)
    }

    /// As [`Api::link_window`], with articles. `None` means that the route is switched off.
    pub async fn article_window(
        &self,
        after: Option<LinkId>,
    ) -> Result<Option<Vec<Link>>, ApiError> {
        self.article_page(&LinkFilter::default(), after).await
    }

    /// The page of links after `cursor`.
    pub(super) async fn search_page(
        &self,
        filter: &LinkFilter,
        cursor: Option<u32>,
    ) -> Result<LinkPage, ApiError> {
        page_of(
            &self
                .read_links(self.list("/search", filter, cursor))
                .await?,
        )
    }

    /// The page of links after `cursor`, with their articles and never through Meilisearch.
    /// An empty page is the end. `None` means that the operator has switched this route off.
    async fn article_page(
        &self,
        filter: &LinkFilter,
        cursor: Option<LinkId>,
    ) -> Result<Option<Vec<Link>>, ApiError> {
        let request = self.list("/links", filter, cursor.map(|id| id.0));
        match self.read_links(request).await {
            Err(error) if error.is_refusal(&[400]) => Ok(None),
            reply => unwrap_envelope(&reply?).map(Some),
        }
    }

    /// A reply that holds links. One outsized article or note must not fail all that is near it.
    async fn read_links(&self, request: Request) -> Result<Response, ApiError> {
        match self.accepted(request.clone()).await {
            Err(error) if error.is_too_large() => {
                let _turn = READING_OUTSIZED.lock().await;
                self.accepted(request.ceiling(LARGE_REPLY)).await
            }
            reply => reply,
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

    /// The account's highlights on a link. An unknown link has none.
    pub async fn highlights(&self, id: LinkId) -> Result<Vec<Highlight>, ApiError> {
        self.fetch(self.request(Method::GET, &format!("/links/{id}/highlights")))
            .await
    }
}

/// The ids, highest first, in groups that one page can span. In a list of all links, that goes by
/// how far they lie apart.
fn page_groups(ids: &[LinkId], is_among_all: bool) -> Vec<Vec<LinkId>> {
    let mut groups: Vec<Vec<LinkId>> = Vec::new();
    for &id in BTreeSet::from_iter(ids).into_iter().rev() {
        let spans = |group: &[LinkId]| match group.first() {
            Some(top) if is_among_all => top.0 - id.0 <= USUAL_PAGE,
            _ => group.len() <= USUAL_PAGE as usize,
        };
        match groups.last_mut() {
            Some(group) if spans(group) => group.push(id),
            _ => groups.push(vec![id]),
        }
    }
    groups
}

fn page_of(reply: &Response) -> Result<LinkPage, ApiError> {
    if unwrap_envelope::<[IgnoredAny; 0]>(reply).is_ok() {
        return Ok(LinkPage {
            no_meilisearch_hits: true,
            ..LinkPage::default()
        });
    }
    let SearchReply { links, next_cursor } = unwrap_envelope(reply)?;
    Ok(LinkPage {
        links,
        next_cursor,
        no_meilisearch_hits: false,
    })
}
