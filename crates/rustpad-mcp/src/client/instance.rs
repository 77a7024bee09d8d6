//! The way to one instance: its two HTTP routes, and opening its pads.

use std::{sync::Arc, time::Duration};

use mcp_kit::{
    Upstream,
    upstream::{HttpError, Method, StatusCode},
};
use serde::Deserialize;
use tokio::time::{Instant, sleep, timeout_at};

use super::{
    connection::Role,
    error::SocketError,
    pool::{Lease, Pool},
    seen::Seen,
    socket,
};
use crate::pad::{id::PadId, version::Version};

/// Rustpad drops a newcomer whose log is still on its way while people move their cursors.
const OPEN_ATTEMPTS: usize = 4;
const RECONNECT_PAUSE: Duration = Duration::from_millis(200);

/// The instance's own counters.
#[derive(Deserialize)]
pub(crate) struct Stats {
    /// In Unix seconds.
    pub(crate) start_time: i64,
    pub(crate) num_documents: u64,
    /// Absent from releases that have no database.
    #[serde(default)]
    pub(crate) database_size: u64,
}

pub(crate) struct Client {
    upstream: Upstream,
    pool: Arc<Pool>,
    pub(crate) seen: Seen,
}

impl Client {
    pub(crate) fn new(upstream: Upstream) -> Self {
        Self {
            upstream,
            seen: Seen::default(),
            pool: Arc::default(),
        }
    }

    /// The base URL, without a trailing slash.
    pub(crate) fn base_url(&self) -> &str {
        self.upstream.base_url()
    }

    /// A pad's text. Unlike a socket, this does not create the pad or postpone its expiry.
    pub(crate) async fn text(&self, id: &PadId) -> Result<(String, Version), HttpError> {
        let request = self
            .upstream
            .request(Method::GET, &format!("/api/text/{id}"));
        let reply = request.header("cache-control", "no-cache").send().await?;
        if reply.status != StatusCode::OK
            || !matches!(reply.content_type.as_str(), "text/plain" | "")
        {
            return Err(reply.unexpected("not a pad's text"));
        }
        let text = str::from_utf8(&reply.body).map_err(|_| reply.unexpected("not UTF-8"))?;
        let version = Version::of(text);
        self.seen.text(id, version);
        Ok((text.to_owned(), version))
    }

    pub(crate) async fn stats(&self) -> Result<Stats, HttpError> {
        self.upstream
            .request(Method::GET, "/api/stats")
            .send()
            .await?
            .json()
    }

    /// A connection that has every edit which Rustpad had accepted when this was called.
    pub(crate) async fn open(&self, id: &PadId) -> Result<Lease, SocketError> {
        self.open_as(id, Role::Reader, self.deadline()).await
    }

    /// As [`Self::open`], for a connection that is about to write.
    pub(crate) async fn open_to_write(
        &self,
        id: &PadId,
        deadline: Instant,
    ) -> Result<Lease, SocketError> {
        self.open_as(id, Role::Writer, deadline).await
    }

    /// When a wait that begins now must end.
    pub(crate) fn deadline(&self) -> Instant {
        Instant::now() + self.upstream.deadline()
    }

    /// Waits, through any number of dropped sockets, until the pad's text is not `version`.
    pub(crate) async fn changed_from(
        &self,
        id: &PadId,
        version: Version,
    ) -> Result<Lease, SocketError> {
        loop {
            let lease = self.open(id).await?;
            loop {
                let head = lease.head().await;
                if head.version != version {
                    return Ok(lease);
                }
                if lease.edited_after(head.revision).await.is_err() {
                    break;
                }
            }
            sleep(RECONNECT_PAUSE).await;
        }
    }

    pub(super) async fn open_as(
        &self,
        id: &PadId,
        role: Role,
        deadline: Instant,
    ) -> Result<Lease, SocketError> {
        let patience = deadline.duration_since(Instant::now());
        let attempts = async {
            for _ in 1..OPEN_ATTEMPTS {
                match self.try_open(id, role).await {
                    Err(SocketError::Dropped) => {}
                    outcome => return outcome,
                }
            }
            self.try_open(id, role).await
        };
        timeout_at(deadline, attempts)
            .await
            .unwrap_or_else(|_| Err(self.pool.give_up_on(id, patience)))
    }

    /// Notes how far the pad's log has come, and whether it is still the log seen before.
    pub(super) async fn remember(&self, id: &PadId, lease: &Lease) {
        let head = lease.head().await;
        let earlier = self.seen.log(id, &head);
        if lease.is_first_use()
            && let Some((revision, version)) = earlier
        {
            let goes_on = revision <= head.revision
                && lease
                    .with_pad(0, move |pad| pad.log.at(revision).version)
                    .await
                    == version;
            if !goes_on {
                self.seen.reset(id);
            }
        }
    }

    /// Postpones the pad's expiry, as only a new connection does.
    pub(crate) async fn postpone_expiry(&self, id: &PadId) -> Result<(), SocketError> {
        socket::connect(&self.upstream, id).await.map(drop)
    }

    async fn try_open(&self, id: &PadId, role: Role) -> Result<Lease, SocketError> {
        let lease = self
            .pool
            .lease(id, || socket::connect(&self.upstream, id))
            .await?;
        lease.sync(role).await?;
        self.remember(id, &lease).await;
        Ok(lease)
    }
}
