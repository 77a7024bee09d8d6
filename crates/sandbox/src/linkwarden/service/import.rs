//! Importing a browser's bookmarks file or a backup, and loading a library directly.

use bytes::Bytes;
use serde_json::Value;

use super::answer::{Answer, Call, OVER_QUOTA, Refusal, items, refusal, require, respond};
use super::db::{Db, Link};
use super::storage::{Content, Format};
use super::time::{stamp, stamp_of_milliseconds};
use crate::linkwarden::files::JPEG;
use crate::linkwarden::markup::{Piece, escape_text, pieces};
use crate::linkwarden::{Id, NewLink};

/// Folders are matched by name. At the top level, any collection of that name will do, however deep it lies.
fn folder(db: &mut Db, owner: Id, name: &str, parent: Option<Id>) -> Id {
    let mut owned = db
        .collections
        .rows
        .values()
        .filter(|found| found.owner_id == owner);
    let found = owned
        .find(|found| found.name == name && (parent.is_none() || found.parent_id == parent))
        .map(|found| found.id);
    found.unwrap_or_else(|| {
        let collection = db.add_collection(owner, name, parent);
        collection.has_folder = true;
        collection.id
    })
}

fn cut(text: &str, units: usize) -> String {
    String::from_utf16_lossy(&text.trim().encode_utf16().take(units).collect::<Vec<_>>())
}

/// Says "Success." whatever it finds.
pub(super) fn import(db: &mut Db, call: &Call) -> Answer {
    let data = call.body["data"].as_str().unwrap_or_default();
    match call.body["format"].as_u64() {
        Some(0) => import_backup(db, call, data),
        Some(1) => import_bookmarks(db, call, data),
        Some(2..=4) => Err(refusal(501, "The stand-in does not import this format.")),
        _ => Err(Refusal::Silence),
    }
}

/// Makes every collection anew, at the top level. A link without tags or a date ends the import.
fn import_backup(db: &mut Db, call: &Call, data: &str) -> Answer {
    let backup: Value = serde_json::from_str(data).map_err(|_| Refusal::Crash)?;
    let count = items(&backup["collections"])
        .flat_map(|collection| items(&collection["links"]))
        .count();
    require(!db.is_over_quota(call.me, count), 400, OVER_QUOTA)?;
    let text = |value: &Value, units| cut(value.as_str().unwrap_or_default(), units);
    for row in items(&backup["collections"]) {
        let collection = db.add_collection(call.me, &text(&row["name"], 254), None);
        collection.description = text(&row["description"], 254);
        if row["color"].is_string() {
            collection.color = text(&row["color"], 50);
        }
        collection.has_folder = true;
        let collection_id = collection.id;
        for row in items(&row["links"]) {
            let url = row["url"].as_str().map(|url| cut(url, 2047));
            if url
                .as_ref()
                .is_some_and(|url| url::Url::parse(url).is_err())
            {
                continue;
            }
            let date = row["importDate"].as_str().or(row["createdAt"].as_str());
            let date = date.and_then(|date| date.parse().ok());
            if date.is_none() || !row["tags"].is_array() {
                return respond("Success.");
            }
            let is_pinned = items(&backup["pinnedLinks"]).any(|pin| pin["url"] == row["url"]);
            let link = Link {
                name: text(&row["name"], 254),
                kind: "url",
                description: text(&row["description"], 254),
                url,
                created_by_id: call.me,
                collection_id,
                import_date: date.map(stamp),
                pinned_by: is_pinned.then_some(call.me).into_iter().collect(),
                ..Link::default()
            };
            let tags: Vec<_> = items(&row["tags"])
                .map(|tag| text(&tag["name"], 49))
                .collect();
            db.add_link(link, tags.iter().map(String::as_str));
        }
    }
    respond("Success.")
}

/// Keeps `&amp;` and the like in names and descriptions. A folder's name or a description is its
/// element's first node, even if that is a comment.
///
/// A description that follows its link is read only in the outermost list, so links in folders
/// lose theirs. One inside the anchor is read anywhere.
fn import_bookmarks(db: &mut Db, call: &Call, data: &str) -> Answer {
    let pieces = pieces(data);
    require(
        !db.is_over_quota(
            call.me,
            pieces.iter().filter(|piece| piece.opens("a")).count(),
        ),
        400,
        OVER_QUOTA,
    )?;
    let (mut open, mut heading, mut last_link) = (Vec::<Option<Id>>::new(), None, None);
    let mut in_anchor = false;
    let mut pieces = pieces.iter().peekable();
    while let Some(piece) = pieces.next() {
        let text = match pieces.peek() {
            Some(Piece::Text(text)) => cut(&escape_text(text).replace('\u{a0}', "&nbsp;"), 254),
            Some(Piece::Comment(text)) if !piece.opens("a") => cut(text, 254),
            _ => String::new(),
        };
        let parent = open.last().copied().flatten();
        if piece.opens("h3") {
            heading = Some(folder(
                db,
                call.me,
                if text.is_empty() {
                    "Untitled Collection"
                } else {
                    &text
                },
                parent,
            ));
        } else if piece.opens("dl") {
            open.push(heading.take().or(parent));
        } else if piece.closes("dl") {
            open.pop();
        } else if piece.opens("dt") {
            last_link = None;
        } else if piece.opens("a") {
            in_anchor = true;
            last_link = bookmark(db, call.me, piece, text, parent);
        } else if piece.closes("a") {
            in_anchor = false;
        } else if let Some(link) = last_link
            .filter(|_| piece.opens("dd") && (in_anchor || open.len() == 1))
            .and_then(|id| db.links.get_mut(id))
        {
            link.description = text;
        }
    }
    respond("Success.")
}

fn bookmark(db: &mut Db, me: Id, anchor: &Piece, name: String, parent: Option<Id>) -> Option<Id> {
    let url = cut(anchor.attribute("href")?, 2047);
    let collection_id = parent.unwrap_or_else(|| folder(db, me, "Imports", None));
    url::Url::parse(&url).ok()?;
    let listed = anchor
        .attribute("tags")
        .filter(|tags| !tags.is_empty() && !tags.starts_with(','));
    let tags: Vec<_> = listed
        .into_iter()
        .flat_map(|tags| tags.split(','))
        .map(|tag| cut(tag, 49))
        .collect();
    let date = anchor
        .attribute("add_date")
        .and_then(|seconds| seconds.parse::<f64>().ok())
        .and_then(|seconds| stamp_of_milliseconds((seconds * 1000.0) as i64));
    let link = Link {
        name,
        kind: "url",
        url: Some(url),
        created_by_id: me,
        collection_id,
        import_date: date,
        ..Link::default()
    };
    Some(db.add_link(link, tags.iter().map(|tag| tag.trim())))
}

/// Stores a link as if it had been imported and, if it has an article, archived.
pub(super) fn load(db: &mut Db, me: Id, new: &NewLink, url: String, collection_id: Id) -> Id {
    let link = Link {
        name: new.name.clone(),
        kind: "url",
        description: new.description.clone(),
        url: Some(url),
        created_by_id: me,
        collection_id,
        import_date: new.saved.map(stamp),
        pinned_by: new.pinned.then_some(me).into_iter().collect(),
        ..Link::default()
    };
    let id = db.add_link(link, new.tags.iter().map(String::as_str));
    if let (Some(link), Some(article)) = (db.links.get_mut(id), &new.article) {
        link.store(Format::Readable, Content::Readable(article.clone()));
        link.store(Format::Pdf, Content::Printed(article.clone()));
        for format in [Format::Jpeg, Format::Preview] {
            link.store(format, Content::Bytes(Bytes::from_static(JPEG)));
        }
        link.archives.finish();
    }
    id
}
