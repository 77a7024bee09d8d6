//! Listing links: `/search`, the deprecated `/links`, and the dashboards.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;

use super::answer::{Answer, Call, Refusal, require, respond, respond_with_data};
use super::db::{Db, Link};
use super::matching::{Pattern, sort_links};
use super::rows::{Each, LinkRow, Shape};
use super::{meilisearch, tags};
use crate::linkwarden::{Id, Version};
use crate::support::extended;

struct Listing<'a> {
    db: &'a Db,
    me: Id,
    collection: Option<Id>,
    tag: Option<Id>,
    pinned: bool,
    text: Option<Pattern>,
    sort: Id,
    cursor: Option<Id>,
}

impl<'a> Listing<'a> {
    fn new(db: &'a Db, call: &Call) -> Result<Self, Refusal> {
        Ok(Self {
            db,
            me: call.me,
            collection: call.number("collectionId")?,
            tag: call.number("tagId")?,
            pinned: call.parameter("pinnedOnly") == Some("true"),
            text: call.parameter("searchQueryString").map(Pattern::new),
            sort: call.number("sort")?.unwrap_or(0),
            cursor: call.number("cursor")?,
        })
    }

    /// Only the collection narrows; the tag, the pin and the text are joined by OR.
    fn admits(&self, link: &Link) -> bool {
        let has_text = |pattern: &Pattern| {
            let columns = [&link.name, &link.description].into_iter().chain(&link.url);
            columns
                .chain(self.db.tags_of(link).map(|tag| &tag.name))
                .any(|text| pattern.occurs_in(text))
        };
        let is_unconditional = self.tag.is_none() && !self.pinned && self.text.is_none();
        self.collection.is_none_or(|id| id == link.collection_id)
            && self.db.can_open(self.me, link)
            && (is_unconditional
                || self.tag.is_some_and(|id| link.tags.contains(&id))
                || (self.pinned && link.pinned_by.contains(&self.me))
                || self.text.as_ref().is_some_and(has_text))
    }

    fn page(&self) -> Vec<&'a Link> {
        let (links, size) = (&self.db.links.rows, self.db.options.page_size);
        let last = match self.cursor.map(|id| links.get(&id)) {
            Some(None) => return Vec::new(),
            last => last.flatten(),
        };
        let admits = |link: &&Link| self.admits(link);
        // The first row is skipped as the cursor's own, even if that one no longer matches.
        let skip = usize::from(last.is_some());
        match self.sort {
            1 => links
                .range(self.cursor.unwrap_or(0)..)
                .map(|(_, link)| link)
                .filter(admits)
                .skip(skip)
                .take(size)
                .collect(),
            2 | 3 => {
                // The database orders equal names differently for each page, which loses some. Here it loses the most.
                let is_later = |link: &&Link| {
                    last.is_none_or(|last| {
                        link.name != last.name && (link.name > last.name) == (self.sort == 2)
                    })
                };
                let mut rest: Vec<_> = links.values().filter(is_later).filter(admits).collect();
                sort_links(&mut rest, self.sort);
                rest.truncate(size);
                rest
            }
            _ => links
                .range(..=self.cursor.unwrap_or(Id::MAX))
                .rev()
                .map(|(_, link)| link)
                .filter(admits)
                .skip(skip)
                .take(size)
                .collect(),
        }
    }
}

fn rows<'a>(db: &'a Db, links: &'a [&Link], shape: Shape) -> impl Serialize {
    Each(links.iter().map(move |link| LinkRow(db, link, shape)))
}

pub(super) fn search(db: &Db, call: &Call) -> Answer {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Page<T> {
        links: T,
        next_cursor: Option<Id>,
    }
    let mut listing = Listing::new(db, call)?;
    let size = db.options.page_size;
    let (links, next_cursor) = match call
        .parameter("searchQueryString")
        .filter(|_| db.options.meilisearch)
    {
        Some(query) => {
            let offset =
                usize::try_from(listing.cursor.unwrap_or(0)).map_err(|_| Refusal::Crash)?;
            let hits =
                meilisearch::search(db, call.me, query, listing.sort).ok_or(Refusal::Crash)?;
            let mut links: Vec<_> = hits.into_iter().skip(offset).take(size).collect();
            if links.is_empty() {
                return respond_with_data(json!([]), "Nothing found.");
            }
            let next_cursor = (links.len() == size).then_some((offset + size) as Id);
            // The other conditions are applied only now, after paging.
            listing.text = None;
            links.retain(|link| listing.admits(link));
            sort_links(&mut links, listing.sort);
            (links, next_cursor)
        }
        None => {
            let links = listing.page();
            let next_cursor = links.get(size - 1).map(|link| link.id);
            (links, next_cursor)
        }
    };
    respond_with_data(
        Page {
            links: rows(db, &links, Shape::whole(Some(call.me)).without_text()),
            next_cursor,
        },
        "Success",
    )
}

pub(super) fn list(db: &Db, call: &Call) -> Answer {
    let deprecated = "This route is deprecated, please use the new /api/v1/search route instead, \
        for more info please refer to the api documentation.";
    require(db.options.list_route, 400, deprecated)?;
    respond(rows(
        db,
        &Listing::new(db, call)?.page(),
        Shape::whole(Some(call.me)),
    ))
}

/// The newest links and the newest pinned ones, each once and newest first; and how many are pinned.
fn recent_and_pinned(db: &Db, user: Id, each: usize) -> (Vec<&Link>, usize) {
    let open = || db.links.all().rev().filter(|link| db.can_open(user, link));
    let pinned: Vec<_> = open()
        .filter(|link| link.pinned_by.contains(&user))
        .collect();
    let shown = open().take(each).chain(pinned.iter().copied().take(each));
    let by_id: BTreeMap<_, _> = shown.map(|link| (link.id, link)).collect();
    (by_id.into_values().rev().collect(), pinned.len())
}

pub(super) fn dashboard(db: &Db, call: &Call) -> Answer {
    respond(rows(
        db,
        &recent_and_pinned(db, call.me, 10).0,
        Shape::whole(Some(call.me)),
    ))
}

/// With the layout that a new account has.
pub(super) fn dashboard_v2(db: &Db, call: &Call) -> Answer {
    let (links, pinned) = recent_and_pinned(db, call.me, 16);
    let links = rows(db, &links, Shape::whole(Some(call.me)).without_text());
    let mut data = json!({ "links": links, "collectionLinks": {}, "numberOfPinnedLinks": pinned });
    if db.options.version >= Version(2, 14, 0) {
        data = extended(
            data,
            json!({ "numberOfTags": tags::visible(db, call.me).count() }),
        );
    }
    respond_with_data(data, "Dashboard data fetched successfully.")
}
