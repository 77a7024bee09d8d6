//! Accounts, tokens and the server's settings.

use axum::http::{HeaderMap, header};
use serde_json::{Value, json};

use super::answer::{
    Answer, Call, DENIED, Refusal, plain_json, refusal, require, respond, text_of,
};
use super::db::{Db, User};
use super::time::Times;
use crate::linkwarden::{Id, Version};
use crate::support::extended;

pub(super) const ADMIN: Id = 1;
pub(super) const LOG_IN: &str = "You must be logged in.";

/// Fields of an account and of the settings, by the release that brought them.
const ADDED: [(Version, &str); 5] = [
    (
        Version(2, 13, 1),
        "acceptPromotionalEmails trialEndEmailSent",
    ),
    (Version(2, 14, 1), "USER_CONTENT_DOMAIN"),
    (Version(2, 15, 0), "uuid hasPassword hasOAuthAccount"),
    (
        Version(2, 15, 0),
        "STRIPE_ENABLED STRIPE_BILLING_PORTAL_URL TRIAL_PERIOD_DAYS REQUIRE_CC DEMO DEMO_USERNAME DEMO_PASSWORD GOOGLE_ENABLED",
    ),
    (
        Version(2, 16, 0),
        "dismissedAnnouncementId MOBILE_APP_REDIRECT_ENABLED",
    ),
];

/// `record` without the fields that the instance's version lacks.
fn of_version(db: &Db, mut record: Value) -> Value {
    let later = ADDED
        .iter()
        .filter(|(since, _)| db.options.version < *since);
    for name in later.flat_map(|(_, names)| names.split(' ')) {
        if let Some(fields) = record.as_object_mut() {
            fields.shift_remove(name);
        }
    }
    record
}

/// An account as the routes that include its allow list give it, until that was dropped.
pub(super) fn with_allow_list(db: &Db, record: Value) -> Value {
    if db.options.version < Version(2, 14, 0) {
        extended(record, json!({ "whitelistedUsers": [] }))
    } else {
        record
    }
}

/// Whose token a request carries, as a bearer token or as the session cookie of the web app.
pub(super) fn authenticate(db: &Db, headers: &HeaderMap) -> Result<Id, Refusal> {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let bearer = text(header::AUTHORIZATION).and_then(|value| value.strip_prefix("Bearer "));
    // Served over plain HTTP, the real service ignores the cookie's `__Secure-` form.
    let cookie = text(header::COOKIE).and_then(|cookies| {
        cookies
            .split(';')
            .find_map(|cookie| cookie.trim().strip_prefix("next-auth.session-token="))
    });
    let token = if db.options.version >= Version(2, 16, 0) {
        bearer.or(cookie)
    } else {
        cookie.or(bearer)
    };
    let user = token
        .and_then(|token| db.users.get(*db.tokens.get(token)?))
        .ok_or_else(|| refusal(401, LOG_IN))?;
    require(
        !user.token_revoked,
        401,
        "Your session has expired, please log in again.",
    )?;
    Ok(user.id)
}

pub(super) fn add(db: &mut Db, name: &str, username: &str, password: &str) -> Id {
    db.users.add(|id| {
        let identity = json!({ "id": id, "uuid": format!("5a4db0c5-0000-4000-8000-{id:012}") });
        let profile = json!({
            "name": name, "username": username, "email": null, "emailVerified": null, "unverifiedNewEmail": null,
            "image": null, "locale": "en", "parentSubscriptionId": null, "collectionOrder": [], "linksRouteTo": "ORIGINAL",
            "aiTaggingMethod": "DISABLED", "aiPredefinedTags": [], "aiTagExistingLinks": false, "theme": "dark",
            "dismissedAnnouncementId": null,
        });
        let settings = json!({
            "readableFontFamily": "sans-serif", "readableFontSize": "20px", "readableLineHeight": "1.8",
            "readableLineWidth": "normal", "preventDuplicateLinks": false, "archiveAsScreenshot": true,
            "archiveAsMonolith": true, "archiveAsPDF": true, "archiveAsReadable": true, "archiveAsWaybackMachine": false,
            "isPrivate": false, "referredBy": null, "lastPickedAt": null, "acceptPromotionalEmails": false,
            "trialEndEmailSent": false,
        });
        let record = [profile, settings, json!(Times::default())].into_iter().fold(identity, extended);
        User { id, record, password: password.to_owned(), collection_order: Vec::new(), links_created: 0, token_revoked: false }
    })
}

pub(super) fn issue_token(db: &mut Db, user: Id) -> String {
    let random: String = std::iter::repeat_with(fastrand::alphanumeric)
        .take(96)
        .collect();
    let token = format!("eyJhbGciOiJkaXIiLCJlbmMiOiJBMjU2R0NNIn0..{random}");
    db.tokens.insert(token.clone(), user);
    token
}

fn named<'a>(db: &'a Db, username: &Value) -> Option<&'a User> {
    db.users
        .all()
        .find(|user| user.record["username"] == *username)
}

pub(super) fn register(db: &mut Db, call: &Call) -> Answer {
    require(
        named(db, &call.body["username"]).is_none(),
        400,
        "Email or Username already exists.",
    )?;
    let [name, username, password] =
        ["name", "username", "password"].map(|field| text_of(&call.body[field]));
    let id = add(db, &name, &username, &password);
    Ok(plain_json(201, &json!({ "response": record(db, id)? })))
}

pub(super) fn log_in(db: &mut Db, call: &Call) -> Answer {
    let user =
        named(db, &call.body["username"]).filter(|user| call.body["password"] == user.password);
    let id = user.ok_or_else(|| refusal(400, "Invalid credentials."))?.id;
    respond(json!({ "token": issue_token(db, id) }))
}

pub(super) fn record(db: &Db, id: Id) -> Result<Value, Refusal> {
    let user = db.users.get(id).ok_or(Refusal::Crash)?;
    let order = json!({ "collectionOrder": user.collection_order });
    Ok(of_version(db, extended(&user.record, order)))
}

fn record_with_relations(db: &Db, id: Id, subscription: Value) -> Result<Value, Refusal> {
    let record = record(db, id)?;
    let sections = ["STATS", "RECENT_LINKS", "PINNED_LINKS"].into_iter().zip(0..).map(|(kind, order)| {
        json!({
            "id": 3 * id - 2 + order, "userId": id, "collectionId": null, "type": kind, "order": order,
            "createdAt": record["createdAt"], "updatedAt": record["createdAt"],
        })
    });
    let relations = json!({
        "dashboardSections": sections.collect::<Value>(), "subscription": subscription,
        "parentSubscription": { "user": {} }, "hasPassword": true, "hasOAuthAccount": false,
    });
    Ok(with_allow_list(
        db,
        of_version(db, extended(record, relations)),
    ))
}

pub(super) fn get(db: &Db, call: &Call, id: Id) -> Answer {
    require(id == call.me || call.me == ADMIN, 401, DENIED)?;
    let mut account = record_with_relations(db, id, json!({ "active": false, "quantity": 0 }))?;
    if db.options.version >= Version(2, 14, 0) {
        let waiting = db
            .links
            .all()
            .any(|link| !link.indexed && db.can_open(id, link));
        account = extended(account, json!({ "hasUnIndexedLinks": waiting }));
    }
    respond(account)
}

pub(super) fn public_profile(db: &Db, id: Id) -> Answer {
    let (missing, email) = if db.options.version < Version(2, 14, 0) {
        ("User not found or profile is private.", Some("email"))
    } else {
        ("User not found.", None)
    };
    let user = db.users.get(id).ok_or_else(|| refusal(404, missing))?;
    let shown = "id name username image archiveAsScreenshot archiveAsMonolith archiveAsPDF";
    let fields = shown
        .split(' ')
        .chain(email)
        .map(|name| (name, user.record[name].clone()));
    respond(fields.collect::<Value>())
}

/// Takes the switches, and resets the locale and the avatar unless they are sent.
pub(super) fn update(db: &mut Db, call: &Call, id: Id) -> Answer {
    require(id == call.me, 401, DENIED)?;
    let user = db.users.get_mut(id).ok_or(Refusal::Crash)?;
    let sent = call.body.as_object().into_iter().flatten();
    let switches =
        sent.filter(|(name, value)| value.is_boolean() && user.record[name].is_boolean());
    let switches = switches
        .map(|(name, value)| (name, value.clone()))
        .collect();
    let reset = json!({ "locale": call.body["locale"].as_str().unwrap_or("en"), "image": "" });
    user.record = extended(extended(&user.record, switches), reset);
    respond(record_with_relations(db, id, json!({}))?)
}

pub(super) fn config(db: &Db) -> Answer {
    let unset = "DISABLE_REGISTRATION ADMIN RSS_POLLING_INTERVAL_MINUTES EMAIL_PROVIDER MAX_FILE_BUFFER USER_CONTENT_DOMAIN \
        AI_ENABLED STRIPE_ENABLED STRIPE_BILLING_PORTAL_URL TRIAL_PERIOD_DAYS REQUIRE_CC DEMO DEMO_USERNAME DEMO_PASSWORD \
        GOOGLE_ENABLED MOBILE_APP_REDIRECT_ENABLED";
    let Version(major, minor, patch) = db.options.version;
    let settings: Value = unset.split(' ').map(|name| (name, Value::Null)).collect();
    respond(extended(
        of_version(db, settings),
        json!({ "INSTANCE_VERSION": format!("v{major}.{minor}.{patch}") }),
    ))
}
