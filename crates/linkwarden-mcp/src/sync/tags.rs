//! Reading tags. Linkwarden gives 50 at a time, and not their number.
//!
//! Every call reads the start of the list. Where that is not enough, it goes by a stored reading
//! of all tags, under the same rules as for the links.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use mcp_kit::Call;

use super::check::read_tree;
use super::copies::Copies;
use super::coverage::{Coverage, is_usable};
use super::job::{Failure, Waiting, on_copy, too_slow};
use crate::api::{self, Api, ApiError, Tag, TagId};
use crate::library::fold::caseless;
use crate::search::order::TagOrder;
use crate::store::TagListing;

type Tags = BTreeMap<TagId, Tag>;

/// Which tags are wanted.
#[derive(Debug, Clone, Default, PartialEq, Hash)]
pub(crate) struct TagFilter {
    /// A part of the name, in its [`caseless`] form.
    pub search: String,
    pub max_links: Option<u32>,
}

/// Tags that pass a filter, lowest id first.
#[derive(Default)]
pub(crate) struct FoundTags {
    /// Unless time ran out, all of them, or more than the first ones that were asked for.
    pub tags: Vec<Tag>,
    /// Whether these are all that pass.
    pub is_all: bool,
    pub coverage: Coverage,
}

impl TagFilter {
    fn is_overused(&self, tag: &Tag) -> bool {
        self.max_links.is_some_and(|most| tag.link_count > most)
    }

    fn admits(&self, tag: &Tag) -> bool {
        !self.is_overused(tag) && caseless(&tag.name).contains(&self.search)
    }

    fn found(&self, tags: Tags, is_all: bool, coverage: Coverage) -> FoundTags {
        FoundTags {
            tags: tags.into_values().filter(|tag| self.admits(tag)).collect(),
            is_all,
            coverage,
        }
    }
}

/// The tags that pass `filter`, or only the `first` so many in an order.
pub(super) async fn read(
    api: &Api,
    copies: &Copies,
    filter: &TagFilter,
    first: Option<(TagOrder, usize)>,
    waiting: Waiting<'_>,
) -> Result<FoundTags, Failure> {
    let arrived = Timestamp::now();
    let start = waiting
        .until_deadline(read_start(api, filter, first))
        .await?;
    let (start, extent) = start.ok_or_else(too_slow)??;
    if extent != Extent::TooFew {
        return Ok(filter.found(start, extent == Extent::All, Coverage::default()));
    }

    let reads = async { tokio::try_join!(copies.get(), async { Ok(read_tree(api).await?) }) };
    let (copy, tree) = waiting
        .until_deadline(reads)
        .await?
        .ok_or_else(too_slow)??;
    let link_counts = BTreeMap::from_iter(tree.all().iter().map(|c| (c.id, c.link_count)));
    let (api, call) = (api.clone(), waiting.call.clone());
    let (stored_in, fresh) = (Arc::clone(&copy), start.clone());
    let job = async move {
        let stored = on_copy(&stored_in, |copy| copy.replica.tag_listing()).await?;
        let stored = stored.filter(|stored| {
            stored.link_counts == link_counts && is_usable(stored.began, stored.ended, arrived)
        });
        let stored = stored.map(|stored| (stored.began, stored.into_tags()));
        let agrees =
            |(_, tags): &(_, Tags)| fresh.iter().all(|(id, tag)| tags.get(id) == Some(tag));
        if let Some(stored) = stored.filter(agrees) {
            return Ok(stored);
        }
        let began = Timestamp::now();
        let tags = read_all(&api, &call).await?;
        let listing = TagListing::new(began, link_counts, tags.values().cloned());
        on_copy(&stored_in, move |copy| {
            copy.replica.put_tag_listing(&listing)
        })
        .await?;
        Ok((began, tags))
    };
    Ok(match waiting.run(&copy.tags_lock, job).await? {
        Some((began, tags)) => filter.found(tags, true, Coverage::of_reading(began, arrived)),
        None => {
            let coverage = Coverage {
                incomplete: Some(Coverage::shortfall("reading only some of the tags")),
                ..Coverage::default()
            };
            filter.found(start, false, coverage)
        }
    })
}

/// How much of what is wanted the start of the list has.
#[derive(PartialEq)]
enum Extent {
    All,
    Enough,
    TooFew,
}

/// Reads one page, or as many as the `first` tags take if nearly all pass the filter.
async fn read_start(
    api: &Api,
    filter: &TagFilter,
    first: Option<(TagOrder, usize)>,
) -> Result<(Tags, Extent), ApiError> {
    let first = first.and_then(|(order, count)| Some((upstream_order(order)?, count)));
    let order = first.map(|(order, _)| order).unwrap_or_default();
    // Beyond ASCII, what ignoring case means depends on the database's locale.
    let ascii = filter.search.split(|c: char| !c.is_ascii());
    let mut list = api.tags(
        ascii.max_by_key(|part| part.len()).unwrap_or_default(),
        order,
    );
    let mut tags = Tags::new();
    loop {
        let page = list.next().await?;
        let is_past_them = order == api::TagOrder::LeastUsed
            && page.last().is_some_and(|tag| filter.is_overused(tag));
        tags.extend(page.into_iter().map(|tag| (tag.id, tag)));
        let admitted = tags.values().filter(|tag| filter.admits(tag)).count();
        let extent = match first {
            _ if is_past_them || !list.has_more() => Extent::All,
            Some((_, count)) if admitted > count => Extent::Enough,
            Some((_, count)) if tags.len() <= 2 * count => continue,
            _ => Extent::TooFew,
        };
        return Ok((tags, extent));
    }
}

fn upstream_order(order: TagOrder) -> Option<api::TagOrder> {
    match order {
        TagOrder::LinkCountHighLow => Some(api::TagOrder::MostUsed),
        TagOrder::LinkCountLowHigh => Some(api::TagOrder::LeastUsed),
        TagOrder::DateNewest => Some(api::TagOrder::Newest),
        TagOrder::DateOldest => Some(api::TagOrder::Oldest),
        // Linkwarden's order of names is that of its database's locale, and so not ours.
        TagOrder::NameAz | TagOrder::NameZa => None,
    }
}

async fn read_all(api: &Api, call: &Call) -> Result<Tags, ApiError> {
    let [falling, rising] =
        [api::TagOrder::Newest, api::TagOrder::Oldest].map(|order| api.tags("", order));
    let mut tags = Tags::new();
    let take = |page: Vec<Tag>| {
        tags.extend(page.into_iter().map(|tag| (tag.id, tag)));
        call.progress(tags.len(), None, "Reading the tags");
    };
    falling.meeting(rising, take).await?;
    Ok(tags)
}
