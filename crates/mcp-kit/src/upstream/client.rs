//! The one HTTP client for the configured instance.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use reqwest::{Certificate, Client, Identity, header::HeaderMap, redirect};
use url::{Host, Url};

use super::error::{self, Failure};
use crate::{Profile, redact::Redactor};

/// The longest piece of an upstream message that is passed on.
const EXCERPT_CHARS: usize = 200;

/// Everything needed to reach the instance, validated.
#[derive(Debug, Clone)]
pub(crate) struct Connection {
    pub(crate) url: Url,
    /// Sent with every request: the token and the proxy's headers, all marked sensitive.
    pub(crate) headers: HeaderMap,
    pub(crate) tls: Tls,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Tls {
    pub(crate) insecure: bool,
    pub(crate) extra_roots: Vec<Certificate>,
    pub(crate) identity: Option<Identity>,
}

/// The way to the configured instance. Cheap to clone.
#[derive(Debug, Clone)]
pub struct Upstream(pub(super) Arc<Shared>);

#[derive(Debug)]
pub(super) struct Shared {
    pub(super) profile: &'static Profile,
    connection: Connection,
    redactor: Redactor,
    /// Built on first use: loading the trust store takes longer than all the rest of start-up.
    client: OnceLock<Result<Client, Failure>>,
}

impl Upstream {
    pub(crate) fn new(
        profile: &'static Profile,
        connection: Connection,
        redactor: Redactor,
    ) -> Self {
        Self(Arc::new(Shared {
            profile,
            connection,
            redactor,
            client: OnceLock::new(),
        }))
    }

    /// The instance's base URL, with any sub-path and without a trailing slash.
    pub fn base_url(&self) -> &str {
        self.0.connection.url.as_str().trim_end_matches('/')
    }

    /// How long one request may take.
    pub fn deadline(&self) -> Duration {
        crate::scaled(self.0.profile.deadline)
    }

    /// The start of an upstream message on one line, fit to quote in an error.
    pub fn excerpt(&self, body: &[u8]) -> String {
        let mut text = String::from_utf8_lossy(body).into_owned();
        // Before cutting: half a secret would no longer be recognised.
        self.0.redactor.message(&mut text);
        crate::output::one_line(&text, EXCERPT_CHARS)
    }

    pub(super) fn client(&self) -> Result<&Client, Failure> {
        let Shared {
            client,
            profile,
            connection,
            ..
        } = &*self.0;
        client
            .get_or_init(|| build_client(profile, connection))
            .as_ref()
            .map_err(Clone::clone)
    }
}

/// The start of a client that has none of the instance's headers or TLS settings.
pub fn plain_client() -> reqwest::ClientBuilder {
    // Fails only when a provider is installed already, which serves as well.
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but builds anywhere without a large C library"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder()
}

fn build_client(profile: &Profile, connection: &Connection) -> Result<Client, Failure> {
    let Connection { url, headers, tls } = connection;
    let mut builder = plain_client()
        .user_agent(format!("{}/{}", profile.program, profile.version))
        .default_headers(headers.clone())
        // A redirect would carry the proxy's secrets elsewhere, and turn a write into a read.
        .redirect(redirect::Policy::none())
        .retry(reqwest::retry::never())
        .http1_only()
        .tcp_nodelay(true)
        .tls_danger_accept_invalid_certs(tls.insecure);
    if is_loopback(url) {
        builder = builder.no_proxy();
    }
    builder = match url.scheme() {
        "https" => builder.tls_certs_merge(tls.extra_roots.clone()),
        // Plain HTTP has no use for the system's trust store.
        _ => builder.tls_certs_only(tls.extra_roots.clone()),
    };
    if let Some(identity) = &tls.identity {
        builder = builder.identity(identity.clone());
    }
    builder
        .build()
        .map_err(|error| Failure::Tls(error::root_cause(&error)))
}

pub(crate) fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.to_canonical().is_loopback(),
        Some(Host::Domain(name)) => {
            name.trim_end_matches('.').rsplit('.').next() == Some("localhost")
        }
        None => false,
    }
}
