//! The fresh reads that a plan starts from, in as few requests as will do.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use futures_util::future::try_join_all;
use mcp_kit::{Call, ToolError};
use tokio::try_join;

use super::Plan;
use super::input::hashtag;
use crate::Linkwarden;
use crate::api::{
    Api, ApiError, Condition, Feed, Highlight, Link, LinkFilter, LinkId, Tag, TagId, TagOrder,
    if_found,
};
use crate::library::fold::caseless;
use crate::library::tree::Tree;

/// How many requests one call has under way.
pub(super) const SIDE_BY_SIDE: usize = 4;
/// Linkwarden's default page size. It only guides the choice of requests; any size works.
const PAGE: u32 = 50;
/// From this many wanted links on, a page costs less than reading each.
const WORTH_A_PAGE: usize = 4;

/// A call's way to read.
pub(crate) struct Reader<'a> {
    pub service: &'a Arc<Linkwarden>,
    pub call: &'a Call,
    /// Holds the call to [`SIDE_BY_SIDE`] requests, so any number of reads can be joined.
    pub api: Api,
}

impl<'a> Reader<'a> {
    pub(super) fn new(service: &'a Arc<Linkwarden>, call: &'a Call) -> Self {
        Self {
            service,
            call,
            api: service.api.limited_to(SIDE_BY_SIDE).until_silent(),
        }
    }

    /// An empty plan that knows the account and its collections.
    pub(crate) async fn plan(&self) -> Result<Plan, ToolError> {
        let collections_made = self.service.writes.collections_made.load(Ordering::Relaxed);
        let (me, collections) = try_join!(self.api.user_id(), self.api.collections())?;
        Ok(Plan::new(me, Tree::new(collections), collections_made))
    }

    /// An empty plan for changes that involve no collection.
    pub(crate) async fn plan_without_collections(&self) -> Result<Plan, ToolError> {
        Ok(Plan::new(self.api.user_id().await?, Tree::default(), 0))
    }

    /// Whether writes are recorded for `undo_change`.
    pub(crate) fn can_undo(&self) -> bool {
        self.service.writes.history.is_some()
    }

    /// One link, which must exist.
    pub(crate) async fn link(&self, id: LinkId) -> Result<Link, ToolError> {
        Ok(self.api.link(id).await?)
    }

    /// Those of the links that exist.
    pub(crate) async fn links(&self, ids: &[LinkId]) -> Result<HashMap<LinkId, Link>, ToolError> {
        self.call.progress(0, None, "Reading links");
        Ok(read_links(&self.api, ids).await?)
    }

    /// The account's RSS subscriptions.
    pub(crate) async fn feeds(&self) -> Result<Vec<Feed>, ToolError> {
        Ok(self.api.feeds().await?)
    }

    /// As [`Reader::feeds`], or none without a request.
    pub(crate) async fn feeds_if(&self, needed: bool) -> Result<Vec<Feed>, ToolError> {
        if needed {
            self.feeds().await
        } else {
            Ok(Vec::new())
        }
    }

    /// The highest id among the links that the account can see.
    pub(super) async fn newest_link(&self) -> Result<Option<LinkId>, ToolError> {
        Ok(self
            .api
            .search_page(&LinkFilter::default(), None)
            .await?
            .links
            .first()
            .map(|link| link.id))
    }

    /// The account's highlights on each link. They can only be read link by link.
    pub(crate) async fn highlights(
        &self,
        ids: &[LinkId],
    ) -> Result<HashMap<LinkId, Vec<Highlight>>, ToolError> {
        let read = |id| async move {
            self.api
                .highlights(id)
                .await
                .map(|highlights| (id, highlights))
        };
        Ok(try_join_all(ids.iter().copied().map(read))
            .await?
            .into_iter()
            .collect())
    }

    /// Those of the tags that exist.
    pub(crate) async fn tags(&self, ids: &[TagId]) -> Result<HashMap<TagId, Tag>, ToolError> {
        let (listed, is_whole) = first_tags(&self.api, ids.len()).await?;
        let mut tags: HashMap<_, _> = listed.into_iter().map(|tag| (tag.id, tag)).collect();
        let unseen = ids
            .iter()
            .copied()
            .filter(|id| !is_whole && !tags.contains_key(id));
        let read =
            try_join_all(unseen.map(|id| async move { if_found(self.api.tag(id).await) })).await?;
        tags.extend(read.into_iter().flatten().map(|tag| (tag.id, tag)));
        Ok(tags)
    }

    /// Every tag with one of these names, in any letter case, and with or without a hashtag's `#`.
    pub(crate) async fn tags_named(&self, names: &[String]) -> Result<Vec<Tag>, ToolError> {
        Ok(read_tags_named(&self.api, names).await?)
    }

    /// The links that carry any of the tags, each once, of those that the account can open.
    pub(super) async fn links_tagged(
        &self,
        tags: &[&Tag],
        library_size: usize,
    ) -> Result<Vec<Link>, ApiError> {
        let (by_tag, of_library) = pages_to_read(tags, library_size);
        let list_of = |tag: &&Tag| LinkFilter {
            condition: Some(Condition::Tag(tag.id)),
            ..LinkFilter::default()
        };
        // Pages of one list come one after another, and those of different lists side by side.
        let filters = if by_tag > of_library * SIDE_BY_SIDE {
            vec![LinkFilter::default()]
        } else {
            tags.iter()
                .filter(|tag| tag.link_count > 0)
                .map(list_of)
                .collect()
        };
        let wanted = tags.iter().map(|tag| tag.id).collect();
        let lists = try_join_all(filters.iter().map(|filter| self.list(filter, &wanted))).await?;
        let mut seen = HashSet::new();
        Ok(lists
            .into_iter()
            .flatten()
            .filter(|link| seen.insert(link.id))
            .collect())
    }

    /// Reads which links carry the tags that `plan` deletes, unless that is known already or would
    /// take more than `most_pages`.
    pub(super) async fn find_carriers(
        &self,
        plan: &mut Plan,
        most_pages: usize,
    ) -> Result<(), ToolError> {
        let tags: Vec<_> = plan
            .steps
            .iter()
            .flat_map(|step| step.change.deleted_tags())
            .collect();
        let (by_tag, of_library) = pages_to_read(&tags, plan.tree.link_count());
        if !plan.carriers.is_empty() || by_tag.min(of_library) > most_pages {
            return Ok(());
        }
        let mut carriers: HashMap<_, _> = tags.iter().map(|tag| (tag.id, Vec::new())).collect();
        for link in self.links_tagged(&tags, plan.tree.link_count()).await? {
            for tag in &link.tags {
                carriers
                    .entry(tag.id)
                    .and_modify(|links| links.push(link.id));
            }
        }
        plan.carriers = carriers;
        Ok(())
    }

    /// The links of a list that have one of `tags`.
    async fn list(
        &self,
        filter: &LinkFilter,
        tags: &HashSet<TagId>,
    ) -> Result<Vec<Link>, ApiError> {
        let (mut links, mut cursor) = (Vec::new(), None);
        loop {
            let mut page = self.api.search_page(filter, cursor).await?;
            page.links
                .retain(|link| link.tags.iter().any(|tag| tags.contains(&tag.id)));
            links.append(&mut page.links);
            match page.next_cursor {
                Some(next) if cursor.is_none_or(|last| next < last) => cursor = Some(next),
                _ => return Ok(links),
            }
        }
    }
}

/// How many pages the tags' own lists have, and how many the library's has.
fn pages_to_read(tags: &[&Tag], library_size: usize) -> (usize, usize) {
    let used = tags.iter().filter(|tag| tag.link_count > 0);
    let by_tag = used.map(|tag| (tag.link_count / PAGE) as usize + 1).sum();
    (by_tag, library_size / PAGE as usize + 1)
}

/// No route reads links by id in bulk, but the page after one id holds its neighbours.
pub(super) async fn read_links(
    api: &Api,
    ids: &[LinkId],
) -> Result<HashMap<LinkId, Link>, ApiError> {
    let read_one = |id| async move { if_found(api.link(id).await) };
    let read_run = |run: Vec<LinkId>| async move {
        let Some((first, rest)) = run.split_first() else {
            return Ok(Vec::new());
        };
        let neighbours = async {
            if run.len() < WORTH_A_PAGE {
                return try_join_all(rest.iter().copied().map(read_one))
                    .await
                    .map(|links| links.into_iter().flatten().collect());
            }
            let mut links = api
                .search_page(&LinkFilter::default(), Some(first.0))
                .await?
                .links;
            links.retain(|link| rest.contains(&link.id));
            let unseen = rest
                .iter()
                .copied()
                .filter(|id| links.iter().all(|link| link.id != *id));
            let others = try_join_all(unseen.map(read_one)).await?;
            links.extend(others.into_iter().flatten());
            Ok(links)
        };
        let (first, mut links): (_, Vec<Link>) = try_join!(read_one(*first), neighbours)?;
        links.extend(first);
        Ok::<_, ApiError>(links)
    };
    let links = try_join_all(runs(ids).into_iter().map(read_run)).await?;
    Ok(links
        .into_iter()
        .flatten()
        .map(|link| (link.id, link))
        .collect())
}

/// How many requests [`read_links`] should need.
pub(super) fn cost_of_reading(ids: &[LinkId]) -> usize {
    runs(ids)
        .iter()
        .map(|run| {
            if run.len() < WORTH_A_PAGE {
                run.len()
            } else {
                2
            }
        })
        .sum()
}

/// The ids, highest first, in groups that one page can span.
fn runs(ids: &[LinkId]) -> Vec<Vec<LinkId>> {
    let mut runs: Vec<Vec<LinkId>> = Vec::new();
    for id in BTreeSet::from_iter(ids).into_iter().rev() {
        match runs.last_mut() {
            Some(run) if run.first().is_some_and(|first| first.0 - id.0 <= PAGE) => run.push(*id),
            _ => runs.push(vec![*id]),
        }
    }
    runs
}

pub(super) async fn read_tags_named(api: &Api, names: &[String]) -> Result<Vec<Tag>, ApiError> {
    let wanted: HashMap<_, _> = names
        .iter()
        .flat_map(|name| [Some(name.as_str()), hashtag(name)])
        .flatten()
        .map(|name| (caseless(name), name.trim()))
        .filter(|(_, name)| !name.is_empty())
        .collect();
    let (mut tags, is_whole) = first_tags(api, wanted.len()).await?;
    if !is_whole {
        let searches: Vec<_> = wanted.values().map(|name| api.all_tags(name)).collect();
        tags = try_join_all(searches).await?.concat();
    }
    let mut seen = HashSet::new();
    tags.retain(|tag| wanted.contains_key(&caseless(&tag.name)) && seen.insert(tag.id));
    Ok(tags)
}

/// The list of tags, and whether that is all of them. The list does not tell its length, so it is
/// read only for as long as looking up `wanted` tags one by one would take.
async fn first_tags(api: &Api, wanted: usize) -> Result<(Vec<Tag>, bool), ApiError> {
    let (mut tags, mut cursor) = (Vec::new(), None);
    for _ in 0..wanted.saturating_sub(1) / SIDE_BY_SIDE {
        let mut page = api.tags_page("", TagOrder::Newest, cursor).await?;
        tags.append(&mut page.tags);
        cursor = page.next_cursor;
        if cursor.is_none() {
            return Ok((tags, true));
        }
    }
    Ok((tags, false))
}
