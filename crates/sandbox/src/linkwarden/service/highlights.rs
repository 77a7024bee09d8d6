//! Highlights, whose offsets and colours nothing checks.

use super::answer::{Answer, Call, Refusal, id_of, merge_into, require, respond, text_of};
use super::db::{Db, Highlight};
use super::schema::Kind::{Nullable, Number, Text};
use super::schema::{Fields, validate};
use super::time::{Times, now};
use crate::linkwarden::Id;

const UPSERT: Fields = &[
    ("color", Text(50)),
    ("comment", Nullable(&Text(2048))),
    ("startOffset", Number),
    ("endOffset", Number),
    ("text", Text(2048)),
    ("linkId", Number),
];

pub(super) fn list(db: &Db, call: &Call, link_id: Id) -> Answer {
    respond(
        db.highlights
            .all()
            .filter(|found| found.link_id == link_id && found.user_id == call.me)
            .collect::<Vec<_>>(),
    )
}

/// The same offsets again change the colour and the comment, but not the text.
pub(super) fn upsert(db: &mut Db, call: &Call) -> Answer {
    let body = validate(&call.body, UPSERT)?;
    let [link_id, start_offset, end_offset] =
        ["linkId", "startOffset", "endOffset"].map(|field| id_of(&body[field]).unwrap_or_default());
    let may_update = db
        .collection_of(link_id)
        .is_some_and(|home| home.allows(call.me, |rights| rights.can_update));
    require(may_update, 400, "Collection not accessible")?;
    let place = (
        call.me,
        link_id,
        body["startOffset"].as_i64(),
        body["endOffset"].as_i64(),
    );
    let same = db.highlights.all().find(|old| {
        (
            old.user_id,
            old.link_id,
            Some(old.start_offset),
            Some(old.end_offset),
        ) == place
    });
    let id = same.map(|old| old.id).unwrap_or_else(|| {
        let (color, text, times) = (String::new(), text_of(&body["text"]), Times::default());
        db.highlights.add(|id| Highlight {
            id,
            color,
            comment: None,
            link_id,
            user_id: call.me,
            start_offset,
            end_offset,
            text,
            times,
        })
    });
    let highlight = db.highlights.get_mut(id).ok_or(Refusal::Crash)?;
    highlight.color = text_of(&body["color"]);
    merge_into(&mut highlight.comment, &body, "comment");
    highlight.times.updated_at = now();
    respond(highlight)
}

pub(super) fn delete(db: &mut Db, call: &Call, id: Id) -> Answer {
    require(id != 0, 401, "Please choose a valid highlight.")?;
    db.highlights
        .get(id)
        .filter(|highlight| highlight.user_id == call.me)
        .ok_or(Refusal::Crash)?;
    db.highlights.rows.remove(&id);
    respond(id)
}
