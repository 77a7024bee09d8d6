//! Collections and their members.

use serde_json::{Value, json};

use super::answer::{
    Answer, Call, NOT_ACCESSIBLE, Refusal, id_of, items, merge_into, refusal, require, respond,
    text_of,
};
use super::db::{Collection, Db, Member};
use super::schema::Kind::{Flag, List, Nullable, Number, Optional, Record, Text};
use super::schema::{Fields, validate};
use super::time::{Times, now};
use crate::linkwarden::{Id, Rights, Version};
use crate::support::extended;

const CREATE: Fields = &[
    ("name", Text(2048)),
    ("description", Optional(&Text(2048))),
    ("color", Optional(&Text(50))),
    ("icon", Optional(&Text(50))),
    ("iconWeight", Optional(&Text(50))),
    ("parentId", Optional(&Number)),
];

const UPDATE: Fields = &[
    ("id", Number),
    ("name", Text(2048)),
    ("description", Optional(&Text(2048))),
    ("color", Optional(&Text(50))),
    ("isPublic", Optional(&Flag)),
    ("icon", Nullable(&Text(50))),
    ("iconWeight", Nullable(&Text(50))),
    (
        "members",
        List(&Record(&[
            ("userId", Number),
            ("canCreate", Flag),
            ("canUpdate", Flag),
            ("canDelete", Flag),
        ])),
    ),
    ("propagateToSubcollections", Optional(&Flag)),
];

const UNORGANIZED: &str = "Unorganized";
const BAD_PARENT: &str = "You are not authorized to create a sub-collection here.";
const CHOOSE_A_COLLECTION: &str = "Please choose a valid collection.";

/// Where a new link or feed goes. A name makes a new collection every time, unless it is `Unorganized`.
pub(super) fn destination(db: &mut Db, me: Id, id: Option<Id>, name: Option<&str>) -> Option<Id> {
    if let Some(id) = id.filter(|&id| id != 0) {
        return db
            .collections
            .get(id)?
            .allows(me, |rights| rights.can_create)
            .then_some(id);
    }
    let given = name.filter(|name| !name.is_empty());
    let name = given.unwrap_or(UNORGANIZED);
    let is_default = |found: &&Collection| {
        found.owner_id == me && found.name == UNORGANIZED && found.parent_id.is_none()
    };
    if let Some(default) = db
        .collections
        .all()
        .find(is_default)
        .filter(|_| name == UNORGANIZED)
    {
        return Some(default.id);
    }
    let id = db.add_collection(me, name, None).id;
    if given.is_some() {
        db.list_last(me, id);
    }
    Some(id)
}

fn membership(collection: Id, member: &Member) -> Value {
    let ids = json!({ "userId": member.user_id, "collectionId": collection });
    extended(extended(ids, json!(member.rights)), json!(member.times))
}

/// With the count of its own links, and these columns of each member's account.
fn row(db: &Db, id: Id, user_columns: &[&str]) -> Value {
    let Some(collection) = db.collections.get(id) else {
        return Value::Null;
    };
    let members = collection.members.iter().filter_map(|member| {
        let record = &db.users.get(member.user_id)?.record;
        let user: Value = user_columns
            .iter()
            .map(|&column| (column, record[column].clone()))
            .collect();
        Some(extended(membership(id, member), json!({ "user": user })))
    });
    extended(
        collection,
        json!({ "_count": { "links": collection.links.len() }, "members": members.collect::<Value>() }),
    )
}

const PROFILE: &[&str] = &["username", "name", "image"];

pub(super) fn list(db: &Db, call: &Call) -> Answer {
    let order = &db
        .users
        .get(call.me)
        .ok_or(Refusal::Crash)?
        .collection_order;
    let mut open: Vec<_> = db
        .collections
        .all()
        .filter(|collection| collection.is_open_to(call.me))
        .collect();
    open.sort_by_cached_key(|collection| {
        order
            .iter()
            .position(|&id| id == collection.id)
            .unwrap_or(usize::MAX)
    });
    let rows = open.into_iter().map(|collection| {
        let parent = collection.parent_id.and_then(|id| db.collections.get(id));
        let parent = parent.map(|parent| json!({ "id": parent.id, "name": parent.name }));
        extended(row(db, collection.id, PROFILE), json!({ "parent": parent }))
    });
    respond(rows.collect::<Value>())
}

pub(super) fn get(db: &Db, call: &Call, id: Id) -> Answer {
    let is_open = db
        .collections
        .get(id)
        .is_some_and(|collection| collection.is_open_to(call.me));
    respond(is_open.then(|| row(db, id, PROFILE)))
}

fn describe(collection: &mut Collection, body: &Value) {
    collection.name = text_of(&body["name"]);
    for (column, field) in [
        (&mut collection.description, "description"),
        (&mut collection.color, "color"),
    ] {
        if let Some(value) = body.get(field) {
            *column = text_of(value);
        }
    }
    merge_into(&mut collection.icon, body, "icon");
    merge_into(&mut collection.icon_weight, body, "iconWeight");
}

pub(super) fn create(db: &mut Db, call: &Call) -> Answer {
    let body = validate(&call.body, CREATE)?;
    let parent_id = id_of(&body["parentId"]).filter(|&id| id != 0);
    let mut owner = call.me;
    if let Some(parent_id) = parent_id {
        let parent = db
            .collections
            .get(parent_id)
            .filter(|parent| parent.allows(call.me, |rights| rights == Rights::ALL));
        owner = parent.ok_or_else(|| refusal(403, BAD_PARENT))?.owner_id;
        require(
            owner == call.me || db.options.version >= Version(2, 14, 0),
            403,
            BAD_PARENT,
        )?;
    }
    let collection = db.add_collection(owner, "", parent_id);
    describe(collection, &body);
    collection.created_by_id = call.me;
    (collection.has_folder, collection.has_preview_folder) = (true, true);
    if owner != call.me {
        collection.members.push(Member {
            user_id: call.me,
            rights: Rights::ALL,
            times: Times::default(),
        });
    }
    let id = collection.id;
    db.list_last(call.me, id);
    respond(row(db, id, &["username", "name"]))
}

/// `root` first, then its descendants, each once even in a cycle.
fn subtree(db: &Db, root: Id) -> Vec<Id> {
    let mut found = vec![root];
    let mut next = 0;
    while let Some(&parent) = found.get(next) {
        let children = db
            .collections
            .all()
            .filter(|child| child.parent_id == Some(parent) && child.id != root);
        found.extend(children.map(|child| child.id));
        next += 1;
    }
    found
}

fn members_in(body: &Value, owner: Id) -> Vec<Member> {
    let mut members: Vec<Member> = Vec::new();
    for sent in items(&body["members"]) {
        let user_id = id_of(&sent["userId"]).unwrap_or_default();
        if user_id != owner && members.iter().all(|member| member.user_id != user_id) {
            let rights = serde_json::from_value(sent.clone()).unwrap_or(Rights::READ);
            members.push(Member {
                user_id,
                rights,
                times: Times::default(),
            });
        }
    }
    members
}

/// Accepts cycles.
pub(super) fn update(db: &mut Db, call: &Call, id: Id) -> Answer {
    require(id != 0, 401, CHOOSE_A_COLLECTION)?;
    let body = validate(&call.body, UPDATE)?;
    let parent = &body["parentId"];
    require(
        parent.is_null() || parent.is_number() || parent == "root",
        400,
        "Error: Invalid input [parentId]",
    )?;
    let mine = |id| {
        db.collections
            .get(id)
            .filter(|collection| collection.owner_id == call.me)
    };
    require(mine(id).is_some(), 401, NOT_ACCESSIBLE)?;
    let parent_id = id_of(parent).filter(|&id| id != 0);
    let is_fit_parent = |id| mine(id).is_some_and(|parent| parent.parent_id != Some(id));
    require(parent_id.is_none_or(is_fit_parent), 403, BAD_PARENT)?;

    // The old members are gone before an unknown new one is noticed.
    let members = members_in(&body, call.me);
    let all_exist = members
        .iter()
        .all(|member| db.users.get(member.user_id).is_some());
    let propagates =
        body["propagateToSubcollections"] == true && db.options.version >= Version(2, 14, 0);
    for id in if propagates {
        subtree(db, id)
    } else {
        vec![id]
    } {
        db.collections.get_mut(id).ok_or(Refusal::Crash)?.members = if all_exist {
            members.clone()
        } else {
            Vec::new()
        };
    }
    let collection = db
        .collections
        .get_mut(id)
        .filter(|_| all_exist)
        .ok_or(Refusal::Crash)?;
    describe(collection, &body);
    collection.is_public = body["isPublic"].as_bool().unwrap_or(collection.is_public);
    if parent_id.is_some() || parent == "root" {
        collection.parent_id = parent_id;
    }
    collection.times.updated_at = now();
    let links = collection.links.clone();
    db.touch_links(&links);
    respond(row(db, id, &["image", "username", "name", "id"]))
}

/// The owner deletes the whole subtree; a member only leaves.
pub(super) fn delete(db: &mut Db, call: &Call, id: Id) -> Answer {
    require(id != 0, 401, CHOOSE_A_COLLECTION)?;
    let doomed = subtree(db, id);
    let collection = db
        .collections
        .get_mut(id)
        .filter(|collection| collection.is_open_to(call.me));
    let collection = collection.ok_or_else(|| refusal(401, NOT_ACCESSIBLE))?;
    db.users
        .get_mut(call.me)
        .ok_or(Refusal::Crash)?
        .collection_order
        .retain(|&listed| listed != id);
    if let Some(left) = collection
        .member(call.me)
        .map(|member| membership(id, member))
    {
        collection
            .members
            .retain(|member| member.user_id != call.me);
        let links = collection.links.clone();
        db.touch_links(&links);
        return respond(left);
    }
    // In a cycle the real service recurses without end.
    if collection
        .parent_id
        .is_some_and(|parent| doomed.contains(&parent))
    {
        return Err(Refusal::Silence);
    }
    let answer = respond(&*collection);
    for id in doomed {
        db.feeds.rows.retain(|_, feed| feed.collection_id != id);
        for link in db.collections.rows.remove(&id).ok_or(Refusal::Crash)?.links {
            db.remove_link(link);
        }
        for link in db.links.rows.values_mut().filter(|_| db.options.s3) {
            let files = &mut link.archives.files;
            files.retain(|_, file| !file.folder.to_string().starts_with(&id.to_string()));
        }
    }
    answer
}
