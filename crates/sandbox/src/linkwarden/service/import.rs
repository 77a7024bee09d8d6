//! Importing a browser's bookmarks file, and loading a library directly.

use bytes::Bytes;
use jiff::Timestamp;

use super::answer::{Answer, Call, OVER_QUOTA, Refusal, refusal, require, respond};
use super::db::{Db, Link, stamp};
use super::storage::{Content, Format};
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

/// Says "Success." whatever it finds, and keeps `&amp;` and the like in names and descriptions.
///
/// Descriptions are read only in the outermost list, so links in folders lose theirs.
pub(super) fn import(db: &mut Db, call: &Call) -> Answer {
    match call.body["format"].as_u64() {
        Some(1) => {}
        Some(0 | 2..=4) => return Err(refusal(501, "The stand-in imports only bookmarks HTML.")),
        _ => return Err(Refusal::Silence),
    }
    let pieces = pieces(call.body["data"].as_str().unwrap_or_default());
    require(
        !db.is_over_quota(
            call.me,
            pieces.iter().filter(|piece| piece.opens("a")).count(),
        ),
        400,
        OVER_QUOTA,
    )?;
    let (mut open, mut heading, mut last_link) = (Vec::<Option<Id>>::new(), None, None);
    let mut pieces = pieces.iter().peekable();
    while let Some(piece) = pieces.next() {
        let text = match pieces.peek() {
            Some(Piece::Text(text)) => cut(&escape_text(text), 254),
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
            last_link = bookmark(db, call.me, piece, text, parent);
        } else if let Some(link) = last_link
            .filter(|_| piece.opens("dd") && open.len() == 1)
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
        .and_then(|seconds| Timestamp::from_second(seconds.parse().ok()?).ok());
    let link = Link {
        name,
        kind: "url",
        url: Some(url),
        created_by_id: me,
        collection_id,
        import_date: date.map(stamp),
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
