//! RSS subscriptions.

use serde_json::{Value, json};

use super::answer::{Answer, Call, DENIED, Refusal, id_of, refusal, require, respond, text_of};
use super::collections::destination;
use super::db::{Db, Feed, Link};
use super::schema::Kind::{Number, Optional, Text, Url};
use super::schema::{Fields, validate};
use super::time::{Times, stamp};
use super::web::Web;
use crate::linkwarden::markup::{between, text_content};
use crate::linkwarden::{Id, Version};
use crate::support::extended;

const SUBSCRIBE: Fields = &[
    ("name", Text(50)),
    ("url", Url),
    ("collectionId", Optional(&Number)),
    ("collectionName", Optional(&Text(50))),
];

pub(super) fn list(db: &Db, call: &Call) -> Answer {
    let rows = db
        .feeds
        .all()
        .filter(|feed| feed.owner_id == call.me)
        .map(|feed| {
            let name = db
                .collections
                .get(feed.collection_id)
                .map(|collection| &collection.name);
            extended(feed, json!({ "collection": { "name": name } }))
        });
    respond(rows.collect::<Value>())
}

/// The subscription is stored before the feed is read, so it stays even if that fails. Older versions
/// do not even report the failure.
pub(super) fn subscribe(db: &mut Db, call: &Call, web: &Web) -> Answer {
    let body = validate(&call.body, SUBSCRIBE)?;
    let (name, url) = (text_of(&body["name"]), text_of(&body["url"]));
    let taken: Vec<_> = db
        .feeds
        .all()
        .filter(|feed| feed.owner_id == call.me)
        .map(|feed| feed.name.clone())
        .collect();
    require(
        taken.len() < 20,
        403,
        "You have reached the limit of 20 RSS subscriptions.",
    )?;
    require(
        web.may_fetch(&url),
        400,
        "URL resolves to a blocked internal IP address.",
    )?;
    let collection_id = destination(
        db,
        call.me,
        id_of(&body["collectionId"]),
        body["collectionName"].as_str(),
    )
    .ok_or_else(|| {
        refusal(
            403,
            "You do not have permission to add a link to this collection",
        )
    })?;
    require(
        !taken.contains(&name),
        400,
        "RSS Subscription with that name already exists",
    )?;
    let page = web.fetch(&url);
    let id = db.feeds.add(|id| Feed {
        id,
        url,
        name,
        last_build_date: None,
        collection_id,
        owner_id: call.me,
        times: Times::default(),
    });
    let answer = respond(db.feeds.get(id));

    let channel = page
        .as_ref()
        .and_then(|page| between(str::from_utf8(&page.body).ok()?, "<channel>", "</channel>"));
    if channel.is_none() && db.options.version < Version(2, 14, 0) {
        return answer;
    }
    let mut newest = None;
    for item in channel.ok_or(Refusal::Crash)?.split("<item>").skip(1) {
        let element = |name: &str| between(item, &format!("<{name}>"), "</").map(text_content);
        let Some(date) = element("pubDate").and_then(|date| jiff::fmt::rfc2822::parse(&date).ok())
        else {
            continue;
        };
        newest = newest.max(Some(date.timestamp()));
        let name = element("title").unwrap_or_default();
        db.add_link(
            Link {
                name,
                kind: "url",
                url: element("link"),
                created_by_id: call.me,
                collection_id,
                ..Link::default()
            },
            [],
        );
    }
    db.feeds.get_mut(id).ok_or(Refusal::Crash)?.last_build_date = newest.map(stamp);
    answer
}

pub(super) fn unsubscribe(db: &mut Db, call: &Call, id: Id) -> Answer {
    let feed = db
        .feeds
        .get(id)
        .ok_or_else(|| refusal(404, "RSS subscription not found."))?;
    require(feed.owner_id == call.me, 403, DENIED)?;
    db.feeds.rows.remove(&id);
    respond("RSS subscription deleted.")
}
