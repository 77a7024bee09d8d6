//! The Linkwarden stand-in itself. It copies the real service's behaviour, faults included, for the routes in use.

mod answer;
mod archives;
mod bulk;
mod collections;
mod db;
mod document;
mod export;
mod feeds;
mod highlights;
mod import;
mod link_files;
mod links;
mod matching;
mod meilisearch;
mod routes;
mod rows;
mod schema;
mod search;
mod storage;
mod tags;
mod time;
mod users;
mod web;
mod worker;

use std::collections::HashMap;
use std::sync::Arc;

use axum::http::header;
use parking_lot::Mutex;
use serde_json::Value;

use super::pages::Site;
use super::{Id, NewLink, Options, Version};
use crate::wire::reply::{self, Reply};
use crate::wire::{Origin, Request, Service};
use answer::{Answer, Call, Refusal, refusal};
use archives::Form;
use db::Db;
use web::Web;

pub(super) struct Linkwarden {
    db: Mutex<Db>,
    web: Web,
}

impl Linkwarden {
    /// With the administrator as its only user.
    pub(super) fn new(options: Options, site: Site) -> Self {
        let mut db = Db {
            options,
            ..Db::default()
        };
        users::add(&mut db, "Admin", "admin", "admin-password");
        meilisearch::catch_up(&mut db);
        Self {
            db: Mutex::new(db),
            web: Web::new(site, options),
        }
    }

    pub(super) fn admin_token(&self) -> (Id, String) {
        (
            users::ADMIN,
            users::issue_token(&mut self.db.lock(), users::ADMIN),
        )
    }

    pub(super) fn revoke_tokens(&self, user: Id) {
        if let Some(user) = self.db.lock().users.get_mut(user) {
            user.token_revoked = true;
        }
    }

    pub(super) fn archive(&self, link: Id) {
        worker::archive(&mut self.db.lock(), &self.web, link);
    }

    pub(super) fn archive_all(&self) {
        let db = &mut self.db.lock();
        for id in db.links.rows.keys().copied().collect::<Vec<_>>() {
            worker::archive(db, &self.web, id);
        }
    }

    pub(super) fn index(&self) {
        meilisearch::catch_up(&mut self.db.lock());
    }

    pub(super) fn drop_index(&self) {
        let db = &mut self.db.lock();
        db.index = None;
        db.links
            .rows
            .values_mut()
            .for_each(|link| link.indexed = false);
    }

    pub(super) fn load(&self, user: Id, link: &NewLink, url: String, collection: Id) -> Id {
        import::load(&mut self.db.lock(), user, link, url, collection)
    }

    fn route(&self, request: &Request, path: &str, form: &Form) -> Answer {
        let segments: Vec<_> = path
            .strip_prefix("/api/")
            .ok_or(Refusal::NoSuchRoute)?
            .split('/')
            .collect();
        let body = match body_of(request, &segments, self.db.lock().options.version) {
            Ok(body) => body,
            Err(answer) => return *answer,
        };
        let query = request.uri().query().unwrap_or_default().as_bytes();
        let query: HashMap<_, _> = url::form_urlencoded::parse(query).into_owned().collect();
        let has_nul = holds_nul(&body) || query.values().any(|value| value.contains('\0'));

        let db = &mut self.db.lock();
        let user = users::authenticate(db, request.headers());
        let call = Call {
            me: user.as_ref().copied().unwrap_or(0),
            query,
            body,
        };
        let method = request.method().as_str();
        routes::open(db, &self.web, &call, method, &segments, form).unwrap_or_else(|| {
            user?;
            // PostgreSQL refuses the character.
            if has_nul {
                Err(Refusal::Crash)
            } else {
                routes::guarded(db, &self.web, &call, method, &segments)
            }
        })
    }
}

/// The parsed body, or the answer that a body gets which cannot be read. Uploads and imports read their own.
fn body_of(request: &Request, path: &[&str], version: Version) -> Result<Value, Box<Answer>> {
    let body = request.body();
    let is_json = request
        .headers()
        .get(header::CONTENT_TYPE)
        .is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"));
    let parsed = || {
        if body.is_empty() {
            Ok(serde_json::json!({}))
        } else {
            serde_json::from_slice(body)
        }
    };
    match path {
        ["v1", "archives", ..] => Ok(Value::Null),
        ["v1", "migration"] if body.len() > 10 << 20 => Err(Err(refusal(
            413,
            "Import file exceeds the 10MB size limit.",
        ))),
        // The route parses what the framework has parsed already.
        ["v1", "migration"] if is_json && version < Version(2, 14, 0) => Err(Err(Refusal::Crash)),
        ["v1", "migration"] => {
            parsed().map_err(|_| Err(refusal(400, "Invalid request body provided.")))
        }
        _ if body.len() > 1 << 20 => Err(Ok(reply::bare(413, "Body exceeded 1mb limit"))),
        _ if is_json => parsed().map_err(|_| Ok(reply::bare(400, "Invalid JSON"))),
        _ => Ok(String::from_utf8_lossy(body).into()),
    }
    .map_err(Box::new)
}

fn holds_nul(value: &Value) -> bool {
    match value {
        Value::String(text) => text.contains('\0'),
        Value::Array(items) => items.iter().any(holds_nul),
        Value::Object(fields) => fields.values().any(holds_nul),
        _ => false,
    }
}

impl Service for Linkwarden {
    const GZIP_FROM: usize = 1024;

    async fn answer(self: Arc<Self>, request: Request, _: Origin) -> Reply {
        let full_path = request.uri().path();
        if let Some(tidy) = full_path.strip_suffix('/').filter(|tidy| !tidy.is_empty()) {
            return reply::with_header(reply::bare(308, tidy.to_owned()), header::LOCATION, tidy);
        }
        let sub_path = self.db.lock().options.sub_path;
        let form = Form::read(&request).await.unwrap_or_default();
        match self.route(
            &request,
            full_path.strip_prefix(sub_path).unwrap_or_default(),
            &form,
        ) {
            Ok(reply) => reply,
            Err(refusal) => refusal.into_reply().await,
        }
    }
}
