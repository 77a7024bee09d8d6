//! The Linkwarden stand-in and its switches.

use std::ops::Deref;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::instance::Shared;
use super::service::Linkwarden;
use super::{Account, Instance, Options, Pages, Version};
use crate::support::{http_client, real_url};
use crate::wire::{Server, Wire};

/// A Linkwarden that is never the real one, whatever the environment says. It is an [`Instance`] with switches.
///
/// It opens no connection, so any URL may be saved in it; those not on its page server count as down.
pub struct StandIn {
    pub(super) instance: Instance,
    service: Arc<Linkwarden>,
    wire: Arc<Wire>,
}

impl Instance {
    /// The real service if `LINKWARDEN_TEST_URL` is set, and otherwise a new stand-in.
    pub fn start() -> Result<Self> {
        match real_url("LINKWARDEN_TEST_URL") {
            Some(url) => Self::at(&url),
            None => Ok(StandIn::start(Options::default())?.instance),
        }
    }
}

impl Deref for StandIn {
    type Target = Instance;

    fn deref(&self) -> &Instance {
        &self.instance
    }
}

impl StandIn {
    /// Starts on a free loopback port, and stops when it and its accounts are dropped.
    pub fn start(options: Options) -> Result<Self> {
        ensure!(options.page_size > 0, "a page must hold at least one row");
        ensure!(
            options.version >= Version::OLDEST,
            "the stand-in cannot be older than {:?}",
            Version::OLDEST
        );
        let pages = Pages::start()?;
        let service = Arc::new(Linkwarden::new(options, pages.site.clone()));
        let server = Server::start(service.clone())?;
        let wire = server.wire.clone();
        let shared = Shared {
            url: format!("{}{}", server.url, options.sub_path),
            direct_url: format!("{}{}", server.direct_url, options.sub_path),
            client: http_client()?,
            pages,
            stand_in: Some((service.clone(), server)),
        };
        Ok(Self {
            instance: Instance(Arc::new(shared)),
            service,
            wire,
        })
    }

    /// The request log and the faults.
    pub fn wire(&self) -> &Wire {
        &self.wire
    }

    /// The administrator, who is user 1.
    pub fn admin(&self) -> Account {
        let (id, token) = self.service.admin_token();
        Account {
            id,
            token,
            instance: self.instance.clone(),
        }
    }

    /// Revokes an account's token.
    pub fn revoke(&self, account: &Account) {
        self.service.revoke_tokens(account.id);
    }

    /// Archives and indexes every link that is waiting.
    pub fn run_worker(&self) {
        self.service.archive_all();
        self.index();
    }

    /// Brings Meilisearch up to date, if it is on.
    pub fn index(&self) {
        self.service.index();
    }

    /// Makes text searches under Meilisearch fail until [`Self::index`], as before the worker's first run.
    pub fn drop_index(&self) {
        self.service.drop_index();
    }

    /// Ends every connection. The data stays, as it does in the real database.
    pub fn restart(&self) {
        self.wire.drop_connections();
    }
}
