//! Changing and deleting many links in one request.

use serde_json::{Value, json};

use super::answer::{Answer, Call, NOT_ACCESSIBLE, Refusal, id_of, items, require, respond};
use super::db::Db;
use super::links::{change, may_delete};
use super::rows::{LinkRow, Shape};
use crate::linkwarden::Version;

/// Unknown ids count as successes, and one refusal stops nothing.
pub(super) fn update(db: &mut Db, call: &Call) -> Answer {
    let links = call.body["links"].as_array().ok_or(Refusal::Crash)?;
    let replace_tags = call.body["removePreviousTags"] == true;
    let writes_what_it_is_sent = db.options.version < Version(2, 13, 3);
    let mut all_succeeded = true;
    for sent in links {
        let id = id_of(&sent["id"]).ok_or(Refusal::Crash)?;
        let (mut body, mut tags) = if writes_what_it_is_sent {
            let tags = sent["tags"]
                .as_array()
                .filter(|_| sent["collection"].is_object())
                .ok_or(Refusal::Crash)?;
            (
                sent.clone(),
                if replace_tags {
                    Vec::new()
                } else {
                    tags.clone()
                },
            )
        } else {
            let Some(link) = db.links.get(id) else {
                continue;
            };
            (
                json!(LinkRow(db, link, Shape::whole(None).without_text())),
                Vec::new(),
            )
        };
        let new_data = call.body.get("newData").ok_or(Refusal::Crash)?;
        tags.extend(items(&new_data["tags"]).cloned());
        if let Some(tags_sent) = body.get_mut("tags") {
            *tags_sent = Value::Array(tags);
        }
        if let Some(target) = body
            .pointer_mut("/collection/id")
            .filter(|_| !new_data["collectionId"].is_null())
        {
            target.clone_from(&new_data["collectionId"]);
        }
        all_succeeded &= change(
            db,
            call.me,
            id,
            &body,
            replace_tags || writes_what_it_is_sent,
        )
        .is_ok();
    }
    require(all_succeeded, 400, "Some links failed to update")?;
    respond("All links updated successfully")
}

/// All or nothing.
pub(super) fn delete(db: &mut Db, call: &Call) -> Answer {
    let ids: Vec<_> = items(&call.body["linkIds"]).filter_map(id_of).collect();
    require(!ids.is_empty(), 401, "Please choose valid links.")?;
    require(
        ids.iter().all(|&id| may_delete(db, call.me, id)),
        401,
        NOT_ACCESSIBLE,
    )?;
    respond(json!({ "count": ids.into_iter().filter_map(|id| db.remove_link(id)).count() }))
}
