//! Reading tags: all of them, or as few as one page of the list needs.
//!
//! Linkwarden gives 50 at a time and not their number. A reading that runs out of time is kept, and
//! the next call for the same tags goes on with it.

use std::collections::BTreeMap;

use jiff::Timestamp;
use mcp_kit::{Call, ToolError};

use super::find::{Deadline, to_the_second};
use super::unfinished::{Unfinished, Work};
use super::walk::{BothEnds, List, Walk};
use super::whole::{FRESH, USABLE, is_within};
use super::{Coverage, Mirror};
use crate::api::{self, Api, Tag, TagId};
use crate::library::fold::caseless;
use crate::library::order::TagOrder;
use crate::library::paging::PageRequest;

const ACTIVITY: &str = "Reading the tags";

/// Which tags are wanted.
#[derive(Debug, Clone, Default, PartialEq, Hash)]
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

    fn list(&self, order: api::TagOrder) -> TagList {
        // Beyond ASCII, what ignoring case means depends on the database's locale.
        let ascii = self
            .search
            .split(|c: char| !c.is_ascii())
            .max_by_key(|part| part.len());
        TagList {
            search: ascii.unwrap_or_default().to_owned(),
            order,
        }
    }
}

/// Tags that pass a filter, lowest id first.
#[derive(Default)]
pub(crate) struct FoundTags {
    /// Unless time ran out, at least those of the page that was asked for, and one more if there is one.
    pub tags: Vec<Tag>,
    /// Whether these are all that pass.
    pub is_all: bool,
    pub coverage: Coverage,
}

#[derive(Clone)]
struct TagList {
    search: String,
    order: api::TagOrder,
}

impl List for TagList {
    type Row = Tag;

    async fn page(&self, api: &Api, cursor: Option<u32>) -> Result<(Vec<Tag>, bool), ToolError> {
        let page = api
            .tags_page(&self.search, self.order, cursor.map(TagId))
            .await?;
        Ok((page.tags, page.next_cursor.is_some()))
    }

    fn id(row: &Tag) -> u32 {
        row.id.0
    }
}

pub(super) type UnfinishedTags = Unfinished<Route, Reading>;

/// All that decides which requests a reading makes.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Route {
    filter: TagFilter,
    /// Linkwarden's order, where it is followed. Without one, every tag is read.
    order: Option<api::TagOrder>,
    /// The tag after which the list can probably be taken up.
    resume_after: Option<u32>,
}

/// The page that is to be filled.
type Wanted<'a> = Option<(TagOrder, &'a PageRequest)>;

fn is_ahead(tag: &Tag, wanted: Wanted<'_>) -> bool {
    wanted.is_none_or(|(order, page)| page.is_ahead(&order.place(tag)))
}

impl Mirror {
    /// Finds the tags for one page, as far as time allows.
    pub(crate) async fn find_tags(
        &self,
        api: &Api,
        filter: &TagFilter,
        order: TagOrder,
        page: &PageRequest,
        call: &Call,
    ) -> Result<FoundTags, ToolError> {
        let followed = match order {
            TagOrder::LinkCountHighLow => Some(api::TagOrder::MostUsed),
            TagOrder::LinkCountLowHigh => Some(api::TagOrder::LeastUsed),
            TagOrder::DateNewest => Some(api::TagOrder::Newest),
            TagOrder::DateOldest => Some(api::TagOrder::Oldest),
            // Linkwarden's order of names is that of its database's locale, and so not ours.
            TagOrder::NameAz | TagOrder::NameZa => None,
        };
        let route = Route {
            filter: filter.clone(),
            order: followed,
            resume_after: followed.and(page.resume_after()),
        };
        self.read_tags(api, route, followed.and(Some((order, page))), call)
            .await
    }

    /// Every tag that the account can see, as far as time allows.
    pub(crate) async fn all_tags(&self, api: &Api, call: &Call) -> Result<FoundTags, ToolError> {
        self.read_tags(api, Route::default(), None, call).await
    }

    async fn read_tags(
        &self,
        api: &Api,
        route: Route,
        wanted: Wanted<'_>,
        call: &Call,
    ) -> Result<FoundTags, ToolError> {
        let deadline = Deadline::of(call);
        let (kept, writes) = self.state.lock().tags.get(&route);
        let usable = match kept {
            Some(work) if work.lock().await.is_usable(wanted) => Some(work),
            _ => None,
        };
        let work = usable.unwrap_or_else(|| Work::new(Reading::new(route.clone()).into()));
        let mut reading = work.lock().await;
        reading.is_dated |= !is_within(FRESH, reading.advanced_at);

        // The first request has its whole deadline, or a very slow one would never end.
        let mut has_advanced = false;
        while !reading.has_enough(wanted) {
            tokio::select! {
                biased;
                () = deadline.passed(), if has_advanced => {
                    self.state.lock().tags.keep(route, &work, writes);
                    break;
                }
                advanced = reading.advance(api, wanted, call) => advanced?,
            }
            has_advanced = true;
        }
        Ok(reading.found(wanted))
    }
}

/// Every tag that the account can see, lowest id first, read now and however long that takes.
pub(crate) async fn all(api: &Api, call: &Call) -> Result<Vec<Tag>, ToolError> {
    let mut reading = Reading::new(Route::default());
    while !reading.is_at_the_end() {
        reading.advance(api, None, call).await?;
    }
    Ok(reading.tags.into_values().collect())
}

/// How far a [`Route`] has been read.
pub(super) struct Reading {
    filter: TagFilter,
    way: Way,
    /// Those that pass the filter.
    tags: BTreeMap<TagId, Tag>,
    rows_read: usize,
    from_the_top: bool,
    rest_is_overused: bool,
    began: Timestamp,
    advanced_at: Timestamp,
    /// Whether it lay unfinished for so long that its start must be named.
    is_dated: bool,
}

enum Way {
    Whole(BothEnds<TagList>),
    /// Yet to try whether the list can be taken up after this tag.
    Resuming(TagList, u32),
    InOrder(Walk<TagList>, api::TagOrder),
}

impl Reading {
    fn new(
        Route {
            filter,
            order,
            resume_after,
        }: Route,
    ) -> Self {
        let ends = [api::TagOrder::Newest, api::TagOrder::Oldest];
        let way = match (order, resume_after) {
            (None, _) => Way::Whole(BothEnds::new(ends.map(|end| filter.list(end)))),
            (Some(order), Some(id)) => Way::Resuming(filter.list(order), id),
            (Some(order), None) => Way::InOrder(Walk::new(filter.list(order)), order),
        };
        let now = Timestamp::now();
        Self {
            filter,
            way,
            tags: BTreeMap::new(),
            rows_read: 0,
            from_the_top: true,
            rest_is_overused: false,
            began: now,
            advanced_at: now,
            is_dated: false,
        }
    }

    /// One that has ended still serves the next pages, or an audit whose links took longer.
    fn is_usable(&self, wanted: Wanted<'_>) -> bool {
        let limit = if self.has_enough(wanted) {
            FRESH
        } else {
            USABLE
        };
        is_within(limit, self.advanced_at)
    }

    fn is_at_the_end(&self) -> bool {
        match &self.way {
            Way::Whole(walk) => !walk.has_more(),
            Way::Resuming(..) => false,
            Way::InOrder(walk, _) => self.rest_is_overused || !walk.has_more(),
        }
    }

    fn has_enough(&self, wanted: Wanted<'_>) -> bool {
        let mut ahead = self.tags.values().filter(|tag| is_ahead(tag, wanted));
        self.is_at_the_end() || wanted.is_some_and(|(_, page)| ahead.nth(page.limit).is_some())
    }

    /// Reads one page, or one from each end. Dropping the future loses nothing.
    async fn advance(
        &mut self,
        api: &Api,
        wanted: Wanted<'_>,
        call: &Call,
    ) -> Result<(), ToolError> {
        call.progress(self.rows_read, None, ACTIVITY);
        let rows = match &mut self.way {
            Way::Whole(walk) => walk.next(api).await?,
            Way::InOrder(walk, _) => walk.next(api).await?,
            Way::Resuming(list, id) => {
                let (list, order) = (list.clone(), list.order);
                let (rows, has_more) = list.page(api, Some(*id)).await?;
                // A first tag that has been shown already proves that none lies between the two pages.
                if rows.first().is_none_or(|first| is_ahead(first, wanted)) {
                    self.way = Way::InOrder(Walk::new(list), order);
                    return Ok(());
                }
                self.way = Way::InOrder(Walk::after(list, &rows, has_more), order);
                self.from_the_top = false;
                rows
            }
        };
        self.rest_is_overused = matches!(self.way, Way::InOrder(_, api::TagOrder::LeastUsed))
            && rows
                .last()
                .is_some_and(|last| self.filter.is_overused(last));
        self.rows_read += rows.len();
        self.advanced_at = Timestamp::now();
        let admitted = rows.into_iter().filter(|tag| self.filter.admits(tag));
        self.tags.extend(admitted.map(|tag| (tag.id, tag)));
        Ok(())
    }

    fn found(&self, wanted: Wanted<'_>) -> FoundTags {
        let incomplete = (!self.has_enough(wanted)).then(|| {
            Coverage::shortfall(&format!(
                "reading {} tags, of a number that Linkwarden does not tell",
                self.rows_read
            ))
        });
        FoundTags {
            tags: self.tags.values().cloned().collect(),
            is_all: self.from_the_top && self.is_at_the_end(),
            coverage: Coverage {
                incomplete,
                as_of: self.is_dated.then(|| to_the_second(self.began)),
            },
        }
    }
}
