//! Linkwarden for tests: a stand-in or the real service, accounts on it, and pages to bookmark.

#![allow(
    clippy::indexing_slicing,
    reason = "reading from a JSON value by index gives null, and never panics"
)]

mod account;
pub(crate) mod article;
pub mod files;
mod markup;
mod new_link;
mod pages;
mod read_back;
mod seed;
mod service;
mod stand_in;

use std::sync::Arc;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::support::{fresh_name, http_client, real_url};
use crate::wire::Server;
pub use account::{Account, Exchange};
pub use new_link::NewLink;
pub use pages::{Page, Pages};
pub use read_back::{SavedCollection, SavedLink, SavedTag};
pub use stand_in::{Options, StandIn, Version};

/// The id of any row.
pub type Id = i64;

/// What a member may do with a collection's links.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Rights {
    /// Add links.
    pub can_create: bool,
    /// Edit and highlight them.
    pub can_update: bool,
    /// Delete them.
    pub can_delete: bool,
}

impl Rights {
    /// Only look and pin.
    pub const READ: Self = Self {
        can_create: false,
        can_update: false,
        can_delete: false,
    };
    /// Everything that a member can be allowed.
    pub const ALL: Self = Self {
        can_create: true,
        can_update: true,
        can_delete: true,
    };
}

struct Shared {
    url: String,
    direct_url: String,
    client: reqwest::Client,
    pages: Pages,
    stand_in: Option<(Arc<service::Linkwarden>, Server)>,
}

/// A running Linkwarden, with a page server beside it.
#[derive(Clone)]
pub struct Instance(Arc<Shared>);

impl Instance {
    /// The real service if `LINKWARDEN_TEST_URL` is set, and otherwise a new stand-in.
    pub fn start() -> Result<Self> {
        match real_url("LINKWARDEN_TEST_URL") {
            Some(url) => Self::at(&url),
            None => Ok(StandIn::start(Options::default())?.instance),
        }
    }

    /// The real service at this plain-HTTP base URL. It must allow registration and fetching from loopback.
    pub fn at(url: &str) -> Result<Self> {
        let url = url.trim_end_matches('/').to_owned();
        Ok(Self(Arc::new(Shared {
            direct_url: url.clone(),
            url,
            client: http_client()?,
            pages: Pages::start()?,
            stand_in: None,
        })))
    }

    /// The base URL, without a trailing slash.
    pub fn url(&self) -> &str {
        &self.0.url
    }

    /// Whether this is the real service, which other tests may be using too.
    pub fn is_real(&self) -> bool {
        self.service().is_none()
    }

    /// The only pages that may be bookmarked on a real service.
    pub fn pages(&self) -> &Pages {
        &self.0.pages
    }

    /// A newly registered account, which is never the administrator of a stand-in.
    pub async fn account(&self) -> Result<Account> {
        self.account_named("Test", &fresh_name()).await
    }

    /// A newly registered account with this name and user name.
    pub async fn account_named(&self, name: &str, username: &str) -> Result<Account> {
        let visitor = Account {
            id: 0,
            token: String::new(),
            instance: self.clone(),
        };
        let credentials = json!({ "name": name, "username": username, "password": fresh_name(), "sessionName": "test" });
        let id = account::id_in(&visitor.post("/users", credentials.clone()).await?)?;
        let session = visitor.post("/session", credentials).await?;
        let token = session["token"]
            .as_str()
            .context("logging in gave no token")?
            .to_owned();
        Ok(Account {
            id,
            token,
            ..visitor
        })
    }

    /// The account that an earlier run has this token of.
    pub async fn account_with(&self, token: &str) -> Result<Account> {
        let unknown = Account {
            id: 0,
            token: token.to_owned(),
            instance: self.clone(),
        };
        let id = account::id_in(&unknown.get("/users/me").await?)?;
        Ok(Account { id, ..unknown })
    }

    fn service(&self) -> Option<&service::Linkwarden> {
        self.0.stand_in.as_ref().map(|(service, _)| &**service)
    }
}
