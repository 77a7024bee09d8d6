//! Tags.

use std::collections::BTreeSet;

use serde::Serialize;

use super::answer::{
    Answer, Call, DENIED, Refusal, id_of, items, refusal, require, respond, respond_with_data,
    text_of,
};
use super::db::{Db, TAG_SETTINGS, Tag};
use super::matching::Pattern;
use super::rows::{Each, TagRow};
use super::schema::Kind::{Flag, Ids, List, Nullable, Record, Text};
use super::schema::{Fields, validate};
use super::time::now;
use crate::linkwarden::{Id, Version};

const UPSERT: Fields = &[(
    "tags",
    List(&Record(&[
        ("label", Text(50)),
        ("archiveAsScreenshot", Nullable(&Flag)),
        ("archiveAsMonolith", Nullable(&Flag)),
        ("archiveAsPDF", Nullable(&Flag)),
        ("archiveAsReadable", Nullable(&Flag)),
        ("archiveAsWaybackMachine", Nullable(&Flag)),
        ("aiTag", Nullable(&Flag)),
    ])),
)];

/// The user's own tags, and those on any link in a collection that is shared with them.
pub(super) fn visible(db: &Db, user: Id) -> impl Iterator<Item = &Tag> {
    let shared = db
        .collections
        .all()
        .filter(|collection| collection.member(user).is_some());
    let met: BTreeSet<_> = shared
        .flat_map(|collection| db.links_in(&collection.links))
        .flat_map(|link| &link.tags)
        .collect();
    db.tags
        .all()
        .filter(move |tag| tag.owner_id == user || met.contains(&tag.id))
}

pub(super) fn list(db: &Db, call: &Call) -> Answer {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    struct Page<T> {
        tags: T,
        next_cursor: Option<Id>,
    }
    let mut tags: Vec<_> = visible(db, call.me).collect();
    if db.options.version < Version(2, 14, 0) {
        return respond(Each(tags.iter().map(|tag| TagRow::counted(db, tag))));
    }
    if let Some(search) = call
        .parameter("search")
        .filter(|_| db.options.version >= Version(2, 14, 1))
    {
        // The route decodes its parameter a second time.
        let decoded = percent_encoding::percent_decode_str(search)
            .decode_utf8()
            .unwrap_or(search.into());
        let pattern = Pattern::new(decoded.trim());
        tags.retain(|tag| pattern.occurs_in(&tag.name));
    }
    let sort = call
        .number("sort")?
        .filter(|sort| (1..=5).contains(sort))
        .unwrap_or(0);
    let order = |a: &Tag, b: &Tag| {
        let ascending = match sort {
            2 | 3 => (&a.name, a.id).cmp(&(&b.name, b.id)),
            4 | 5 => (a.links.len(), a.id).cmp(&(b.links.len(), b.id)),
            _ => a.id.cmp(&b.id),
        };
        if matches!(sort, 0 | 3 | 4) {
            ascending.reverse()
        } else {
            ascending
        }
    };
    let cursor = call.number("cursor")?;
    if let Some(cursor) = cursor {
        let last = db.tags.get(cursor);
        tags.retain(|tag| last.is_some_and(|last| order(tag, last).is_ge()));
    }
    tags.sort_by(|a, b| order(a, b));
    let page = tags
        .iter()
        .skip(usize::from(cursor.is_some()))
        .take(db.options.page_size);
    let next_cursor = page.clone().nth(db.options.page_size - 1).map(|tag| tag.id);
    respond_with_data(
        Page {
            tags: Each(page.map(|tag| TagRow::counted(db, tag))),
            next_cursor,
        },
        "Success",
    )
}

pub(super) fn get(db: &Db, call: &Call, id: Id) -> Answer {
    let tag = visible(db, call.me)
        .find(|tag| tag.id == id)
        .ok_or_else(|| refusal(404, "Tag not found."))?;
    respond(TagRow::counted(db, tag))
}

pub(super) fn upsert(db: &mut Db, call: &Call) -> Answer {
    let body = validate(&call.body, UPSERT)?;
    let mut rows = Vec::new();
    for sent in items(&body["tags"]) {
        let id = db.tag_named(call.me, &text_of(&sent["label"]));
        let tag = db.tags.get_mut(id).ok_or(Refusal::Crash)?;
        for (setting, value) in TAG_SETTINGS
            .into_iter()
            .filter_map(|setting| Some((setting, sent.get(setting)?)))
        {
            tag.settings.insert(setting.to_owned(), value.clone());
            tag.times.updated_at = now();
        }
        rows.push(serde_json::json!(
            db.tags.get(id).map(|tag| TagRow::counted(db, tag))
        ));
    }
    respond(rows)
}

pub(super) fn rename(db: &mut Db, call: &Call, id: Id) -> Answer {
    let name = text_of(&validate(&call.body, &[("name", Text(50))])?["name"]);
    require(
        !db.tag_ids.contains_key(&(call.me, name.clone())),
        400,
        "Tag names should be unique.",
    )?;
    let tag = db
        .tags
        .get_mut(id)
        .filter(|tag| tag.owner_id == call.me)
        .ok_or_else(|| refusal(401, DENIED))?;
    db.tag_ids
        .remove(&(call.me, std::mem::replace(&mut tag.name, name.clone())));
    db.tag_ids.insert((call.me, name), id);
    tag.times.updated_at = now();
    let links = tag.links.clone();
    db.touch_links(&links);
    let row = if db.options.version >= Version(2, 14, 0) {
        TagRow::counted
    } else {
        TagRow::bare
    };
    respond(db.tags.get(id).map(|tag| row(db, tag)))
}

pub(super) fn delete(db: &mut Db, call: &Call, id: Id) -> Answer {
    let tag = db
        .remove_tag(call.me, id)
        .ok_or_else(|| refusal(401, DENIED))?;
    respond(TagRow::bare(db, &tag))
}

/// Skips what is not the caller's, and touches every link that has any tag of theirs.
pub(super) fn delete_many(db: &mut Db, call: &Call) -> Answer {
    let body = validate(&call.body, &[("tagIds", Ids)])?;
    let tagged = db
        .tags
        .all()
        .filter(|tag| tag.owner_id == call.me)
        .flat_map(|tag| tag.links.iter().copied())
        .collect();
    db.touch_links(&tagged);
    respond(
        items(&body["tagIds"])
            .filter_map(id_of)
            .filter_map(|id| db.remove_tag(call.me, id))
            .count(),
    )
}

/// Always makes a new tag, so the name must be free once the listed tags are gone.
pub(super) fn merge(db: &mut Db, call: &Call) -> Answer {
    let body = validate(&call.body, &[("newTagName", Text(50)), ("tagIds", Ids)])?;
    let name = text_of(&body["newTagName"]);
    let ids: Vec<_> = items(&body["tagIds"]).filter_map(id_of).collect();
    if db
        .tag_ids
        .get(&(call.me, name.clone()))
        .is_some_and(|holder| !ids.contains(holder))
    {
        // The failed insert still uses up an id.
        db.tags.next_id();
        return Err(Refusal::Crash);
    }
    let links: Vec<_> = ids
        .into_iter()
        .filter_map(|id| db.remove_tag(call.me, id))
        .flat_map(|tag| tag.links)
        .collect();
    let id = db.tag_named(call.me, &name);
    for link in links {
        db.attach_tags(link, call.me, [name.as_str()]);
    }
    respond(db.tags.get(id).map(|tag| TagRow::bare(db, tag)))
}
