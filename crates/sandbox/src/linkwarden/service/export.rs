//! The export: the account, and the links of the collections that it owns.

use serde::Serialize;
use serde_json::Value;

use super::answer::{Answer, Call, plain_json};
use super::db::{Collection, Db, Feed};
use super::rows::{Each, LinkRow, Shape};
use super::users;
use crate::linkwarden::Version;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Export<'a, L> {
    #[serde(flatten)]
    account: Value,
    collections: Vec<Exported<'a, L>>,
    pinned_links: Vec<LinkRow<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Exported<'a, L> {
    #[serde(flatten)]
    collection: &'a Collection,
    rss_subscriptions: Vec<&'a Feed>,
    links: L,
}

pub(super) fn export(db: &Db, call: &Call) -> Answer {
    let mut account = users::with_allow_list(db, users::record(db, call.me)?);
    if let Some(columns) = account.as_object_mut() {
        columns.shift_remove("id");
    }
    let is_old = db.options.version < Version(2, 13, 0);
    let shape = Shape {
        text: is_old,
        archives: is_old,
        tags: true,
        ..Shape::BARE
    };
    let collections = db
        .collections
        .all()
        .filter(|collection| collection.owner_id == call.me)
        .map(|collection| Exported {
            collection,
            rss_subscriptions: db
                .feeds
                .all()
                .filter(|feed| feed.collection_id == collection.id)
                .collect(),
            links: Each(
                db.links_in(&collection.links)
                    .map(move |link| LinkRow(db, link, shape)),
            ),
        });
    let pinned = db
        .links
        .all()
        .filter(|link| link.pinned_by.contains(&call.me));
    let pinned_links = pinned.map(|link| LinkRow(db, link, Shape::BARE)).collect();
    Ok(plain_json(
        200,
        &Export {
            account,
            collections: collections.collect(),
            pinned_links,
        },
    ))
}
