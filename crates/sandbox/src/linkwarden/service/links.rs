//! Creating, reading, changing and deleting one link.

use serde_json::Value;

use super::answer::{
    Answer, Call, NOT_ACCESSIBLE, OVER_QUOTA, Refusal, id_of, items, merge_into, refusal, require,
    respond, text_of,
};
use super::collections::destination;
use super::db::{Db, Link};
use super::rows::{LinkRow, Shape};
use super::schema::Kind::{self, List, Nullable, Number, OneOf, Optional, Record, Text, Url};
use super::schema::{Fields, validate};
use super::time::now;
use super::web::Web;
use crate::linkwarden::{Id, Version};

const TAGS: Kind = List(&Record(&[("id", Optional(&Number)), ("name", Text(50))]));

const CREATE: Fields = &[
    ("type", Nullable(&OneOf(&["url", "pdf", "image"]))),
    ("url", Optional(&Url)),
    ("name", Optional(&Text(2048))),
    ("description", Optional(&Text(2048))),
    (
        "collection",
        Optional(&Record(&[
            ("id", Optional(&Number)),
            ("name", Optional(&Text(2048))),
        ])),
    ),
    ("tags", Optional(&TAGS)),
];

const UPDATE: Fields = &[
    ("id", Number),
    ("name", Nullable(&Text(2048))),
    ("url", Nullable(&Text(2048))),
    ("description", Nullable(&Text(2048))),
    ("icon", Nullable(&Text(50))),
    ("iconWeight", Nullable(&Text(50))),
    ("color", Nullable(&Text(50))),
    ("collection", Record(&[("id", Number), ("ownerId", Number)])),
    ("tags", TAGS),
    (
        "pinnedBy",
        Optional(&List(&Record(&[("id", Optional(&Number))]))),
    ),
];

pub(super) fn respond_with_link(db: &Db, id: Id, shape: Shape) -> Answer {
    respond(LinkRow(db, db.links.get(id).ok_or(Refusal::Crash)?, shape))
}

fn tag_names(body: &Value) -> impl Iterator<Item = &str> {
    items(&body["tags"]).filter_map(|tag| tag["name"].as_str())
}

pub(super) fn create(db: &mut Db, call: &Call, web: &Web) -> Answer {
    let body = validate(&call.body, CREATE)?;
    // A collection made by name stays, even if the link is then refused.
    let collection_id = destination(
        db,
        call.me,
        id_of(&body["collection"]["id"]),
        body["collection"]["name"].as_str(),
    )
    .ok_or_else(|| refusal(400, NOT_ACCESSIBLE))?;
    let url = body["url"].as_str();
    require(
        !url.is_some_and(|url| is_refused_duplicate(db, call.me, url)),
        409,
        "Link already exists",
    )?;
    require(!db.is_over_quota(call.me, 1), 400, OVER_QUOTA)?;

    // Before 2.13.1 only HTTPS pages are read here, and the page server has none.
    let reads_http = db.options.version >= Version(2, 13, 1);
    let page = url.filter(|_| reads_http).and_then(|url| web.fetch(url));
    let untitled = url.filter(|_| db.options.version >= Version(2, 14, 0));
    let given = body["name"].as_str().filter(|name| !name.is_empty());
    let name = given
        .or_else(|| page.as_ref()?.title())
        .or(untitled)
        .unwrap_or_default()
        .to_owned();
    let kind = match (&page, url) {
        (Some(page), _) => page.link_type(),
        (None, Some(_)) => "url",
        (None, None) => ["pdf", "image"]
            .into_iter()
            .find(|&kind| body["type"] == kind)
            .unwrap_or("url"),
    };
    let mut link = Link {
        name,
        kind,
        description: text_of(&body["description"]),
        url: url.map(str::to_owned),
        created_by_id: call.me,
        collection_id,
        ..Link::default()
    };
    if db.options.version >= Version(2, 14, 0) && url.is_some_and(|url| !web.may_fetch(url)) {
        link.archives.finish();
    }
    let id = db.add_link(link, tag_names(&body));
    db.collections
        .get_mut(collection_id)
        .ok_or(Refusal::Crash)?
        .has_folder = true;
    respond_with_link(db, id, Shape::whole(None))
}

/// Only the new URL loses its trailing slashes, so one that was stored with a slash is never found.
fn is_refused_duplicate(db: &Db, user: Id, url: &str) -> bool {
    let prevents = db
        .users
        .get(user)
        .is_some_and(|user| user.record["preventDuplicateLinks"] == true);
    let bare = url.trim_end_matches('/').replacen("://www.", "://", 1);
    let spellings = [Some(bare.replacen("://", "://www.", 1)), Some(bare)];
    let owned = db
        .collections
        .all()
        .filter(|collection| collection.owner_id == user);
    prevents
        && owned
            .flat_map(|collection| db.links_in(&collection.links))
            .any(|link| spellings.contains(&link.url))
}

const CHOOSE_A_LINK: &str = "Please choose a valid link.";

pub(super) fn get(db: &Db, call: &Call, id: Id) -> Answer {
    require(id != 0, 401, CHOOSE_A_LINK)?;
    require(
        db.collection_of(id)
            .is_some_and(|home| home.is_open_to(call.me)),
        401,
        NOT_ACCESSIBLE,
    )?;
    respond_with_link(db, id, Shape::whole(Some(call.me)))
}

pub(super) fn may_delete(db: &Db, user: Id, id: Id) -> bool {
    db.collection_of(id)
        .is_some_and(|home| home.allows(user, |rights| rights.can_delete))
}

pub(super) fn delete(db: &mut Db, call: &Call, id: Id) -> Answer {
    require(id != 0, 401, CHOOSE_A_LINK)?;
    require(may_delete(db, call.me, id), 401, NOT_ACCESSIBLE)?;
    let link = db.remove_link(id).ok_or(Refusal::Crash)?;
    respond(LinkRow(db, &link, Shape::BARE))
}

pub(super) fn update(db: &mut Db, call: &Call, id: Id) -> Answer {
    let shape = change(db, call.me, id, &call.body, true)?;
    respond_with_link(db, id, shape)
}

/// Carries out one update, and gives the shape of its reply.
pub(super) fn change(
    db: &mut Db,
    me: Id,
    id: Id,
    body: &Value,
    replace_tags: bool,
) -> Result<Shape, Refusal> {
    let body = validate(body, UPDATE)?;
    let target = id_of(&body["collection"]["id"]).unwrap_or_default();
    let stated_owner = id_of(&body["collection"]["ownerId"]).unwrap_or_default();
    let pinned = body
        .get("pinnedBy")
        .map(|pins| id_of(&pins[0]["id"]) == Some(me));
    let home = db.collection_of(id);
    let is_owner = stated_owner == me && home.is_some_and(|home| home.owner_id == me);

    // From a member, a pin wins over everything else in the request.
    if home.is_some_and(|home| home.member(me).is_some()) && body["pinnedBy"][0].is_object() {
        db.links
            .get_mut(id)
            .ok_or(Refusal::Crash)?
            .set_pin(me, pinned == Some(true));
        return Ok(Shape {
            collection: true,
            ..Shape::BARE
        });
    }
    let can_reach = db
        .collections
        .get(target)
        .is_some_and(|target| target.is_open_to(me));
    require(can_reach, 401, "Target collection does not match the data.")?;
    let stays = home.is_some_and(|home| home.id == target);
    require(
        is_owner || stays,
        401,
        "You can't move a link to/from a collection you don't own.",
    )?;
    require(
        home.is_some_and(|home| home.allows(me, |rights| rights.can_update)),
        401,
        NOT_ACCESSIBLE,
    )?;

    let link = db.links.get_mut(id).ok_or(Refusal::Crash)?;
    let url = body.get("url").map(Value::as_str);
    let url_changes = url != Some(link.url.as_deref());
    require(
        !url_changes
            || url
                .flatten()
                .is_some_and(|url| url::Url::parse(url).is_ok()),
        401,
        "Invalid URL.",
    )?;
    if db.users.get(stated_owner).is_none() && tag_names(&body).next().is_some() {
        return Err(Refusal::Crash);
    }
    if url_changes {
        let last_preserved = link.archives.last_preserved.take();
        link.archives.reset();
        link.archives.last_preserved =
            last_preserved.filter(|_| db.options.version < Version(2, 13, 3));
    }
    link.name = text_of(&body["name"]);
    link.description = text_of(&body["description"]);
    merge_into(&mut link.url, &body, "url");
    merge_into(&mut link.icon, &body, "icon");
    merge_into(&mut link.icon_weight, &body, "iconWeight");
    merge_into(&mut link.color, &body, "color");
    if let Some(pinned) = pinned {
        link.set_pin(me, pinned);
    }
    link.touch(&now());
    db.collections
        .get_mut(link.collection_id)
        .ok_or(Refusal::Crash)?
        .links
        .remove(&id);
    let target = db.collections.get_mut(target).ok_or(Refusal::Crash)?;
    target.links.insert(id);
    link.move_to(target);
    if replace_tags {
        db.detach_tags(id);
    }
    db.attach_tags(
        id,
        stated_owner,
        tag_names(&body).filter(|name| !name.is_empty()),
    );
    Ok(Shape::whole(is_owner.then_some(me)))
}
