//! Reading tags: all of them, or as few as one page of the list needs.

use std::collections::BTreeMap;

use mcp_kit::{Call, ToolError};

use super::walk::{List, Walk, from_both_ends};
use crate::api::{self, Api, Tag, TagId};
use crate::library::fold::caseless;
use crate::library::order::TagOrder;
use crate::library::paging::PageRequest;

const ACTIVITY: &str = "Reading the tags";

/// Which tags are wanted.
#[derive(Debug, Default, Hash)]
pub(crate) struct TagFilter {
    /// A part of the name, in its [`caseless`] form.
    pub search: String,
    pub max_links: Option<u32>,
}

impl TagFilter {
    fn admits(&self, tag: &Tag) -> bool {
        !self.is_overused(tag) && caseless(&tag.name).contains(&self.search)
    }

    fn is_overused(&self, tag: &Tag) -> bool {
        self.max_links.is_some_and(|most| tag.link_count > most)
    }

    fn list(&self, order: api::TagOrder) -> TagList<'_> {
        // Beyond ASCII, what ignoring case means depends on the database's locale.
        let ascii = self
            .search
            .split(|c: char| !c.is_ascii())
            .max_by_key(|part| part.len());
        TagList {
            search: ascii.unwrap_or_default(),
            order,
        }
    }
}

/// Tags that pass a filter, in any order.
pub(crate) struct FoundTags {
    /// At least those of the page that was asked for, and one more if there is one.
    pub tags: Vec<Tag>,
    /// Whether these are all that pass.
    pub is_all: bool,
}

#[derive(Clone, Copy)]
struct TagList<'a> {
    search: &'a str,
    order: api::TagOrder,
}

impl List for TagList<'_> {
    type Row = Tag;

    async fn page(&self, api: &Api, cursor: Option<u32>) -> Result<(Vec<Tag>, bool), ToolError> {
        let page = api
            .tags_page(self.search, self.order, cursor.map(TagId))
            .await?;
        Ok((page.tags, page.next_cursor.is_some()))
    }

    fn id(row: &Tag) -> u32 {
        row.id.0
    }
}

/// Finds the tags for one page.
pub(crate) async fn find(
    api: &Api,
    filter: &TagFilter,
    order: TagOrder,
    page: &PageRequest,
    call: &Call,
) -> Result<FoundTags, ToolError> {
    let list = filter.list(match order {
        TagOrder::LinkCountHighLow => api::TagOrder::MostUsed,
        TagOrder::LinkCountLowHigh => api::TagOrder::LeastUsed,
        TagOrder::DateNewest => api::TagOrder::Newest,
        TagOrder::DateOldest => api::TagOrder::Oldest,
        // Linkwarden's order of names is that of its database's locale, and so not ours.
        TagOrder::NameAz | TagOrder::NameZa => return find_all(api, filter, call).await,
    });
    let is_ahead = |tag: &Tag| page.is_ahead(&order.place(tag));

    let mut resumed = None;
    if let Some(id) = page.resume_after() {
        let (tags, has_more) = list.page(api, Some(id)).await?;
        // A first tag that has been shown already proves that none lies between the two pages.
        if tags.first().is_some_and(|first| !is_ahead(first)) {
            resumed = Some((Walk::after(list, &tags, has_more), tags));
        }
    }
    let from_the_top = resumed.is_none();
    let (mut walk, mut read) = resumed.unwrap_or_else(|| (Walk::new(list), Vec::new()));

    let (mut tags, mut ahead) = (Vec::new(), 0);
    loop {
        let rest_is_overused = order == TagOrder::LinkCountLowHigh
            && read.last().is_some_and(|last| filter.is_overused(last));
        read.retain(|tag| filter.admits(tag));
        ahead += read.iter().filter(|tag| is_ahead(tag)).count();
        tags.append(&mut read);

        let at_the_end = rest_is_overused || !walk.has_more();
        if at_the_end || ahead > page.limit {
            return Ok(FoundTags {
                tags,
                is_all: from_the_top && at_the_end,
            });
        }
        call.progress(ahead, None, ACTIVITY);
        read = walk.next(api).await?;
    }
}

/// Every tag that the account can see, lowest id first.
pub(crate) async fn all(api: &Api, call: &Call) -> Result<Vec<Tag>, ToolError> {
    Ok(find_all(api, &TagFilter::default(), call).await?.tags)
}

async fn find_all(api: &Api, filter: &TagFilter, call: &Call) -> Result<FoundTags, ToolError> {
    let lists = [api::TagOrder::Newest, api::TagOrder::Oldest].map(|order| filter.list(order));
    let mut tags = BTreeMap::new();
    from_both_ends(api, lists, |page| {
        tags.extend(
            page.into_iter()
                .filter(|tag| filter.admits(tag))
                .map(|tag| (tag.id, tag)),
        );
        call.progress(tags.len(), None, ACTIVITY);
    })
    .await?;
    Ok(FoundTags {
        tags: tags.into_values().collect(),
        is_all: true,
    })
}
