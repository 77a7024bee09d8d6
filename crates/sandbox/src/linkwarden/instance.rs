//! A running Linkwarden: the real service or a stand-in.

use std::sync::Arc;

use anyhow::Result;

use super::pages::Pages;
use super::service;
use crate::support::http_client;
use crate::wire::Server;

pub(super) struct Shared {
    pub(super) url: String,
    pub(super) direct_url: String,
    pub(super) client: reqwest::Client,
    pub(super) pages: Pages,
    pub(super) stand_in: Option<(Arc<service::Linkwarden>, Server)>,
}

/// A running Linkwarden, with a page server beside it.
#[derive(Clone)]
pub struct Instance(pub(super) Arc<Shared>);

impl Instance {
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

    pub(super) fn service(&self) -> Option<&service::Linkwarden> {
        self.0.stand_in.as_ref().map(|(service, _)| &**service)
    }
}
