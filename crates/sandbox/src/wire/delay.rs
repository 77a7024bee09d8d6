//! Network distance: bytes arrive late, but at full rate and in order.

use std::time::Duration;

use anyhow::{Context, Result};
use bytes::BytesMut;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, DuplexStream};
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::time::{Instant, sleep_until};
use url::Url;

use super::listener::{Background, accept_each, listen};

const CHUNK: usize = 256 * 1024;
const CHUNKS_IN_FLIGHT: usize = 256;

/// The far end of `client`, as seen across a network with this round-trip time.
pub(super) fn delayed(client: TcpStream, round_trip: Duration) -> DuplexStream {
    let (near, far) = tokio::io::duplex(CHUNK);
    let (from_client, to_client) = client.into_split();
    let (from_server, to_server) = tokio::io::split(near);
    // Loopback has already shaken hands, so the client's first bytes pay for that.
    let connected = Instant::now() + round_trip;
    tokio::spawn(carry(from_client, to_server, connected, round_trip / 2));
    tokio::spawn(carry(from_server, to_client, connected, round_trip / 2));
    far
}

async fn carry(
    mut from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    connected: Instant,
    delay: Duration,
) {
    let (sender, mut in_flight) = mpsc::channel(CHUNKS_IN_FLIGHT);
    let read = async move {
        let mut buffer = BytesMut::with_capacity(CHUNK);
        while let Ok(1..) = from.read_buf(&mut buffer).await {
            let due = Instant::now().max(connected) + delay;
            if sender.send((due, buffer.split())).await.is_err() {
                break;
            }
            buffer.reserve(CHUNK / 4);
        }
    };
    let write = async move {
        while let Some((due, chunk)) = in_flight.recv().await {
            sleep_until(due).await;
            to.write_all(&chunk).await?;
        }
        to.shutdown().await
    };
    // An error only means that one side has gone.
    let _ = tokio::join!(read, write);
}

/// A loopback port that leads to a plain-HTTP service, real or not, across a slow network.
pub struct Relay {
    url: String,
    _background: Background,
}

impl Relay {
    /// Starts relaying to the service at `url`.
    pub fn start(url: &str, round_trip: Duration) -> Result<Self> {
        let target = Url::parse(url)?;
        let host = target.host_str().context("the URL has no host")?.to_owned();
        let port = target
            .port_or_known_default()
            .context("the URL has no port")?;
        let (listener, base) = listen()?;
        let background = Background::run(accept_each(listener, move |client| {
            let address = format!("{host}:{port}");
            async move {
                let mut service = TcpStream::connect(address).await?;
                service.set_nodelay(true)?;
                tokio::io::copy_bidirectional(&mut delayed(client, round_trip), &mut service)
                    .await?;
                Ok(())
            }
        }))?;
        Ok(Self {
            url: format!("{base}{}", target.path().trim_end_matches('/')),
            _background: background,
        })
    }

    /// The base URL to use in place of the service's own.
    pub fn url(&self) -> &str {
        &self.url
    }
}
