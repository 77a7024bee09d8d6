//! One call's way to Linkwarden, and the reads that plans share, in as few requests as will do.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures_util::future::try_join_all;
use futures_util::{StreamExt, TryStreamExt, stream};
use itertools::Itertools;
use mcp_kit::Call;
use tokio::time::Instant;
use tokio::try_join;

use super::input::hashtag;
use super::plan::Plan;
use super::stake::Shown;
use crate::api::{
    Api, ApiError, Highlight, LinkFilter, LinkId, REQUESTS_AT_ONCE, Tag, TagId, TagOrder, if_found,
};
use crate::history::store::{History, HistoryError};
use crate::library::fold::caseless;
use crate::library::tree::Tree;
use crate::service::Linkwarden;
use crate::transfer::dated::newest_link;

/// Highlights take a request for each link, so a question counts them on at most this many.
pub(super) const MOST_COUNTED: usize = 10;
/// A search for fewer letters may bring pages of other tags.
const TELLING_START: usize = 4;

/// A running write call.
pub(crate) struct Session<'a> {
    pub service: &'a Arc<Linkwarden>,
    pub call: &'a Call,
    /// Bounds the call's requests and its waiting, so any number of reads can be joined.
    pub api: Api,
    /// When it got its turn.
    pub(super) started: Instant,
    /// What has been approved, if this pass follows a yes.
    pub(super) shown: Option<&'a Shown>,
}

impl Session<'_> {
    /// An empty plan that knows the account and its collections.
    pub async fn plan(&self) -> Result<Plan, ApiError> {
        let (me, collections) = try_join!(self.api.user_id(), self.api.collections())?;
        Ok(Plan::new(me, Tree::new(collections)))
    }

    /// An empty plan for changes that involve no collection.
    pub async fn plan_without_collections(&self) -> Result<Plan, ApiError> {
        Ok(Plan::new(self.api.user_id().await?, Tree::default()))
    }

    /// An empty plan that also knows those of the links that exist.
    pub async fn plan_for(&self, ids: &[LinkId]) -> Result<Plan, ApiError> {
        self.plan_among(&LinkFilter::default(), ids).await
    }

    /// The same, for links that probably are in `list`.
    pub async fn plan_among(&self, list: &LinkFilter, ids: &[LinkId]) -> Result<Plan, ApiError> {
        self.call.progress(0, None, "Reading links");
        let (mut plan, links) = try_join!(self.plan(), self.api.links_among(list, ids))?;
        plan.links = links;
        Ok(plan)
    }

    /// The account's history.
    pub(super) async fn history(&self) -> Result<Result<&History, HistoryError>, ApiError> {
        let Linkwarden { writes, data, .. } = &**self.service;
        Ok(writes.history(data, self.api.identity().await?).await)
    }

    /// Whether a query may choose this link: after a yes, only if the question counted it.
    pub fn may_choose(&self, link: LinkId) -> bool {
        self.shown.is_none_or(|shown| shown.edits(link.0))
    }

    /// The highest id among the links that the account can see.
    pub(super) async fn newest_link(&self) -> Result<Option<LinkId>, ApiError> {
        newest_link(&self.api).await.map(Some)
    }

    /// The account's highlights on each link.
    pub async fn highlights(
        &self,
        ids: &[LinkId],
    ) -> Result<HashMap<LinkId, Vec<Highlight>>, ApiError> {
        let read = |(done, id)| async move {
            if ids.len() > MOST_COUNTED {
                self.call
                    .progress(done, Some(ids.len()), "Reading highlights");
            }
            Ok((id, self.api.highlights(id).await?))
        };
        let reads = stream::iter(ids.iter().copied().enumerate()).map(read);
        reads.buffer_unordered(REQUESTS_AT_ONCE).try_collect().await
    }

    /// The highlights of links that are to be deleted. Those of many are left for the deletion
    /// itself to read.
    pub(super) async fn highlights_to_lose(
        &self,
        ids: &[LinkId],
    ) -> Result<HashMap<LinkId, Vec<Highlight>>, ApiError> {
        match ids.len() <= MOST_COUNTED {
            true => self.highlights(ids).await,
            false => Ok(HashMap::new()),
        }
    }

    /// Those of the tags that exist.
    pub async fn tags(&self, ids: &[TagId]) -> Result<HashMap<TagId, Tag>, ApiError> {
        let (listed, is_whole) = self.first_tags(ids.len()).await?;
        let mut tags: HashMap<_, _> = listed.into_iter().map(|tag| (tag.id, tag)).collect();
        let unseen = ids.iter().filter(|id| !is_whole && !tags.contains_key(id));
        let read = try_join_all(unseen.map(|id| async { if_found(self.api.tag(*id).await) }));
        let read = read.await?;
        tags.extend(read.into_iter().flatten().map(|tag| (tag.id, tag)));
        Ok(tags)
    }

    /// Every tag with one of these names, in any letter case, and with or without a hashtag's `#`.
    pub async fn tags_named(&self, names: &[String]) -> Result<Vec<Tag>, ApiError> {
        let wanted: HashMap<_, _> = (names.iter())
            .flat_map(|name| [Some(name.as_str()), hashtag(name)])
            .flatten()
            .map(|name| (caseless(name), name.trim()))
            .filter(|(_, name)| !name.is_empty())
            .collect();
        let searches = covering_searches(wanted.values().copied());
        let (mut tags, is_whole) = self.first_tags(searches.len()).await?;
        if !is_whole {
            let searches: Vec<_> = searches
                .iter()
                .map(|text| self.api.all_tags(text))
                .collect();
            tags = try_join_all(searches).await?.concat();
        }
        let mut seen = HashSet::new();
        tags.retain(|tag| wanted.contains_key(&caseless(&tag.name)) && seen.insert(tag.id));
        Ok(tags)
    }

    /// The list of tags, and whether that is all of them. The list does not tell its length, so it
    /// is read only for as long as so many `lookups` would take.
    async fn first_tags(&self, lookups: usize) -> Result<(Vec<Tag>, bool), ApiError> {
        let (mut tags, mut list) = (Vec::new(), self.api.tags("", TagOrder::Newest));
        for _ in 0..lookups.saturating_sub(1) / REQUESTS_AT_ONCE {
            tags.extend(list.next().await?);
        }
        Ok((tags, !list.has_more()))
    }
}

/// Texts to search for, such that each of `names` contains one. The spellings of one tag mostly
/// begin alike, and so take one request.
fn covering_searches<'a>(names: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let shared_start = |a: &'a str, b: &'a str| {
        let pairs = a.bytes().zip(b.bytes());
        // Beyond ASCII, what ignoring case means depends on the database's locale.
        let same = pairs.take_while(|(a, b)| a.is_ascii() && a.eq_ignore_ascii_case(b));
        let start = a.get(..same.count()).map(str::trim_end);
        start
            .filter(|start| start.len() >= TELLING_START)
            .ok_or((a, b))
    };
    let names = names.sorted_by_cached_key(|name| name.to_ascii_lowercase());
    names.coalesce(shared_start).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_that_begin_alike_share_a_search() {
        let names = [
            "self hosted",
            "go",
            "Selfhosted",
            "gopher",
            "self-hosting",
            "Éclair",
            "Éclairs",
        ];
        let searches = covering_searches(names.into_iter());
        assert_eq!(searches, ["go", "gopher", "self", "Éclair", "Éclairs"]);
    }
}
