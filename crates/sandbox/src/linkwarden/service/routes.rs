//! Which path and method lead where, version by version.

use super::answer::{Answer, Call, Refusal, parse_id, refusal, require};
use super::archives::Form;
use super::db::Db;
use super::web::Web;
use super::{
    archives, bulk, collections, export, feeds, highlights, import, links, search, tags, users,
    worker,
};
use crate::linkwarden::{Id, Version};

/// The routes that answer without a token, or that look at it themselves.
pub(super) fn open(
    db: &mut Db,
    web: &Web,
    call: &Call,
    method: &str,
    path: &[&str],
    form: &Form,
) -> Option<Answer> {
    Some(match (method, path) {
        (_, ["v1", "config"]) => users::config(db),
        ("POST", ["v1", "users"]) => users::register(db, call),
        ("GET", ["v1", "public", "users", id]) => {
            parse_id(id).and_then(|id| users::public_profile(db, id))
        }
        ("POST", ["v1", "session"]) => users::log_in(db, call),
        (_, ["v1", "archives"]) if db.options.version < Version(2, 12, 0) => {
            Err(Refusal::NoSuchRoute)
        }
        (_, ["v1", "worker"]) if db.options.version < Version(2, 14, 0) => {
            Err(Refusal::NoSuchRoute)
        }
        ("POST", ["v1", "archives"]) => archives::upload_as_new_link(db, call, form, web),
        ("GET", ["v1", "archives", id]) => {
            parse_id(id).and_then(|id| archives::download(db, call, id))
        }
        ("POST", ["v1", "archives", id]) => {
            parse_id(id).and_then(|id| archives::upload(db, call, id, form))
        }
        (_, ["v1", "archives"] | ["v1", "archives", _]) => Err(refusal(405, "Method not allowed")),
        (
            _,
            [
                "v1",
                "search" | "links" | "collections" | "tags" | "highlights" | "rss" | "worker"
                | "migration",
            ],
        )
        | (_, ["v1" | "v2", "dashboard"] | ["v1", "links", _, "archive" | "highlights"])
        | (
            _,
            [
                "v1",
                "links" | "collections" | "tags" | "highlights" | "rss" | "users",
                _,
            ],
        ) => return None,
        _ => Err(Refusal::NoSuchRoute),
    })
}

/// The other routes. A method that one of them lacks gets no answer at all.
pub(super) fn guarded(db: &mut Db, web: &Web, call: &Call, method: &str, path: &[&str]) -> Answer {
    let merges_tags = db.options.version >= Version(2, 13, 0);
    match (method, path) {
        ("GET", ["v1", "search"]) => search::search(db, call),
        ("GET", ["v1", "dashboard"]) => search::dashboard(db, call),
        ("GET", ["v2", "dashboard"]) => search::dashboard_v2(db, call),

        ("GET", ["v1", "links"]) => search::list(db, call),
        ("POST", ["v1", "links"]) => links::create(db, call, web),
        ("PUT", ["v1", "links"]) => bulk::update(db, call),
        ("DELETE", ["v1", "links"]) => bulk::delete(db, call),
        ("DELETE", ["v1", "links", "archive"]) => archives::delete(db, call),
        (_, ["v1", "links", "archive"]) => Err(Refusal::Silence),
        ("GET", ["v1", "links", id]) => links::get(db, call, parse_id(id)?),
        ("PUT", ["v1", "links", id]) => links::update(db, call, parse_id(id)?),
        ("DELETE", ["v1", "links", id]) => links::delete(db, call, parse_id(id)?),
        ("PUT", ["v1", "links", id, "archive"]) => archives::archive_again(db, call, parse_id(id)?),

        ("GET", ["v1", "links", id, "highlights"]) => highlights::list(db, call, parse_id(id)?),
        ("POST", ["v1", "highlights"]) => highlights::upsert(db, call),
        ("DELETE", ["v1", "highlights", id]) => highlights::delete(db, call, parse_id(id)?),

        ("GET", ["v1", "collections"]) => collections::list(db, call),
        ("POST", ["v1", "collections"]) => collections::create(db, call),
        ("GET", ["v1", "collections", id]) if id.parse::<Id>().is_err() => Err(Refusal::Crash),
        ("GET", ["v1", "collections", id]) => collections::get(db, call, parse_id(id)?),
        ("PUT", ["v1", "collections", id]) => collections::update(db, call, parse_id(id)?),
        ("DELETE", ["v1", "collections", id]) => collections::delete(db, call, parse_id(id)?),

        ("GET", ["v1", "tags"]) => tags::list(db, call),
        ("POST", ["v1", "tags"]) => tags::upsert(db, call),
        ("DELETE", ["v1", "tags"]) if merges_tags => tags::delete_many(db, call),
        ("PUT", ["v1", "tags", "merge"]) if merges_tags => tags::merge(db, call),
        (_, ["v1", "tags", "merge"]) if merges_tags => Err(Refusal::Silence),
        (_, ["v1", "tags", id]) => one_tag(db, call, method, parse_id(id)?),

        ("GET", ["v1", "rss"]) => feeds::list(db, call),
        ("POST", ["v1", "rss"]) => feeds::subscribe(db, call, web),
        ("DELETE", ["v1", "rss", id]) => feeds::unsubscribe(db, call, parse_id(id)?),

        ("GET", ["v1", "users", "me"]) => users::get(db, call, call.me),
        ("GET", ["v1", "users", id]) => users::get(db, call, parse_id(id)?),
        ("PUT", ["v1", "users", id]) => users::update(db, call, parse_id(id)?),
        ("GET", ["v1", "worker"]) => worker::stats(db, call),
        ("GET", ["v1", "migration"]) => export::export(db, call),
        ("POST", ["v1", "migration"]) => import::import(db, call),
        _ => Err(Refusal::Silence),
    }
}

fn one_tag(db: &mut Db, call: &Call, method: &str, id: Id) -> Answer {
    require(id != 0, 400, "Please choose a valid name for the tag.")?;
    match method {
        "GET" if db.options.version >= Version(2, 14, 0) => tags::get(db, call, id),
        "PUT" => tags::rename(db, call, id),
        "DELETE" => tags::delete(db, call, id),
        _ => Err(Refusal::Silence),
    }
}
