//! Reading tags: all of them, or as few as one page of the list needs. They are not stored, since
//! their counts change with every edit. Linkwarden gives 50 at a time, and not their number.

use std::collections::BTreeMap;
use std::time::Duration;

use jiff::Timestamp;
use mcp_kit::{Call, ToolError};
use parking_lot::Mutex;

use super::coverage::{Coverage, FRESH, is_recent, to_the_second};
use super::job::Waiting;
use crate::api::{self, Api, ApiError, Pager, Tag, TagId};
use crate::library::fold::caseless;
use crate::library::paging::PageRequest;
use crate::search::order::TagOrder;

/// How long a reading that ran out of time waits for the call that goes on with it.
const KEPT_FOR: Duration = Duration::from_mins(5);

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
    /// Unless time ran out, at least those of the page that was asked for, and one more if there is one.
    pub tags: Vec<Tag>,
    /// Whether these are all that pass.
    pub is_all: bool,
    pub coverage: Coverage,
}

/// Reads tags, and keeps the last reading that ran out of time.
pub(crate) struct TagReader {
    api: Api,
    unfinished: Mutex<Option<Reading>>,
}

struct Reading {
    filter: TagFilter,
    /// Linkwarden's order, where it is followed. Without one, every tag is read, from both ends.
    order: Option<api::TagOrder>,
    /// Each with the last tag that it gave.
    pagers: Vec<(Pager<Tag>, Option<Tag>)>,
    tags: BTreeMap<TagId, Tag>,
    began: Timestamp,
}

impl TagReader {
    pub(super) fn new(api: Api) -> Self {
        Self {
            api,
            unfinished: Mutex::default(),
        }
    }

    /// Any write may have changed what was read.
    pub(super) fn forget(&self) {
        *self.unfinished.lock() = None;
    }

    /// Every tag that the account can see, as far as time allows.
    pub async fn all(&self, call: &Call) -> Result<FoundTags, ToolError> {
        self.read(&TagFilter::default(), None, |_| false, call)
            .await
    }

    /// The tags for one page, as far as time allows.
    pub async fn page(
        &self,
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
        let fills_the_page = |reading: &Reading| {
            let mut ahead = reading
                .admitted()
                .filter(|tag| page.is_ahead(&order.place(tag)));
            followed.is_some() && ahead.nth(page.limit).is_some()
        };
        self.read(filter, followed, fills_the_page, call).await
    }

    async fn read(
        &self,
        filter: &TagFilter,
        order: Option<api::TagOrder>,
        is_enough: impl Fn(&Reading) -> bool,
        call: &Call,
    ) -> Result<FoundTags, ToolError> {
        let (waiting, arrived) = (Waiting::new(call), Timestamp::now());
        let goes_on = |kept: &mut Reading| {
            (&kept.filter, kept.order) == (filter, order)
                && is_recent(kept.began, KEPT_FOR, arrived)
        };
        let kept = self.unfinished.lock().take_if(goes_on);
        let mut reading = kept.unwrap_or_else(|| Reading::new(&self.api, filter, order));

        let mut is_first = true;
        while !reading.is_at_the_end() && !is_enough(&reading) {
            call.progress(reading.tags.len(), None, "Reading the tags");
            // The first request has its whole deadline, or a very slow one would never end.
            let outcome = match std::mem::take(&mut is_first) {
                true => Some(reading.advance().await),
                false => waiting.until_deadline(reading.advance()).await?,
            };
            if outcome.transpose()?.is_none() {
                let mut found = reading.found(arrived);
                let done = format!(
                    "reading {} tags, of a number that Linkwarden does not tell",
                    reading.tags.len()
                );
                found.coverage.incomplete = Some(Coverage::shortfall(&done));
                *self.unfinished.lock() = Some(reading);
                return Ok(found);
            }
        }
        Ok(reading.found(arrived))
    }
}

impl Reading {
    fn new(api: &Api, filter: &TagFilter, order: Option<api::TagOrder>) -> Self {
        // Beyond ASCII, what ignoring case means depends on the database's locale.
        let ascii = filter
            .search
            .split(|c: char| !c.is_ascii())
            .max_by_key(|part| part.len());
        let orders = order.map_or(
            vec![api::TagOrder::Newest, api::TagOrder::Oldest],
            |order| vec![order],
        );
        let pagers = orders
            .into_iter()
            .map(|order| (api.tags(ascii.unwrap_or_default(), order), None));
        Self {
            filter: filter.clone(),
            order,
            pagers: pagers.collect(),
            tags: BTreeMap::new(),
            began: Timestamp::now(),
        }
    }

    fn is_overused(&self, tag: &Tag) -> bool {
        self.filter
            .max_links
            .is_some_and(|most| tag.link_count > most)
    }

    fn admitted(&self) -> impl Iterator<Item = &Tag> {
        let tags = self.tags.values().filter(|tag| !self.is_overused(tag));
        tags.filter(|tag| caseless(&tag.name).contains(&self.filter.search))
    }

    fn is_at_the_end(&self) -> bool {
        let has_all_it_needs = match self.pagers.as_slice() {
            [(_, Some(high)), (_, Some(low))] => high.id <= low.id,
            [(_, Some(last))] => {
                self.order == Some(api::TagOrder::LeastUsed) && self.is_overused(last)
            }
            _ => false,
        };
        has_all_it_needs || self.pagers.iter().any(|(pager, _)| !pager.has_more())
    }

    /// Reads one page, or one from each end. Dropping the future loses nothing.
    async fn advance(&mut self) -> Result<(), ApiError> {
        // Most lists end on their first page.
        let ends = if self.tags.is_empty() {
            1
        } else {
            self.pagers.len()
        };
        let tags = Mutex::new(&mut self.tags);
        let readings = self
            .pagers
            .iter_mut()
            .take(ends)
            .map(|(pager, last)| async {
                let page = pager.next().await?;
                *last = page.last().cloned();
                tags.lock()
                    .extend(page.into_iter().map(|tag| (tag.id, tag)));
                Ok(())
            });
        futures_util::future::try_join_all(Vec::from_iter(readings))
            .await
            .map(drop)
    }

    fn found(&self, arrived: Timestamp) -> FoundTags {
        let as_of = (!is_recent(self.began, FRESH, arrived)).then(|| to_the_second(self.began));
        FoundTags {
            tags: self.admitted().cloned().collect(),
            is_all: self.is_at_the_end(),
            coverage: Coverage {
                as_of,
                ..Coverage::default()
            },
        }
    }
}
