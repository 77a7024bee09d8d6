//! A relay that notes when the service is being waited for, real or not, over HTTP or a WebSocket.
//!
//! It parses nothing: a request is whatever the client sends after the service has last spoken.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::Result;
use parking_lot::Mutex;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::{TcpListener, TcpStream},
};
use tokio_util::task::AbortOnDropHandle;
use url::Url;

use super::floor::connect;

/// One request, and the last of its reply.
#[derive(Clone)]
pub(super) struct Exchange {
    /// The request line, or nothing for WebSocket frames.
    pub(super) line: String,
    pub(super) sent: Instant,
    pub(super) answered: Instant,
}

type Log = Arc<Mutex<Vec<Exchange>>>;

pub(super) struct Tap {
    pub(super) url: String,
    log: Log,
    _accepting: AbortOnDropHandle<()>,
}

impl Tap {
    pub(super) async fn start(url: &str) -> Result<Self> {
        Self::start_at("127.0.0.1:0", url).await
    }

    pub(super) async fn start_at(address: &str, url: &str) -> Result<Self> {
        let service = Url::parse(url)?;
        let listener = TcpListener::bind(address).await?;
        let path = service.path().trim_end_matches('/');
        let url = format!("http://{}{path}", listener.local_addr()?);
        let log = Log::default();
        let shared = Arc::clone(&log);
        let accepting = tokio::spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay(client, service.clone(), Arc::clone(&shared)));
            }
        });
        Ok(Self {
            url,
            log,
            _accepting: AbortOnDropHandle::new(accepting),
        })
    }

    /// The answered requests from `start` on, in order.
    pub(super) fn since(&self, start: Instant) -> Vec<Exchange> {
        let log = self.log.lock();
        let recent = log.iter().filter(|exchange| exchange.sent >= start);
        let answered = recent.filter(|exchange| exchange.answered > exchange.sent);
        answered.cloned().collect()
    }
}

/// For how long at least one of these requests was under way.
pub(super) fn waiting(exchanges: &[Exchange]) -> Duration {
    let mut covered = None;
    let uncovered = exchanges.iter().map(|exchange| {
        let from = covered.map_or(exchange.sent, |covered| exchange.sent.max(covered));
        covered = covered.max(Some(exchange.answered));
        exchange.answered.saturating_duration_since(from)
    });
    uncovered.sum()
}

/// The most requests of which none overlaps another.
pub(super) fn round_trips(exchanges: &[Exchange]) -> usize {
    let mut by_end: Vec<_> = exchanges.iter().collect();
    by_end.sort_by_key(|exchange| exchange.answered);
    by_end.dedup_by(|later, earlier| later.sent < earlier.answered);
    by_end.len()
}

async fn relay(mut client: TcpStream, service: Url, log: Log) -> Result<()> {
    client.set_nodelay(true)?;
    let mut service = connect(&service).await?;
    let (mut request, mut reply) = (Vec::with_capacity(1 << 18), Vec::with_capacity(1 << 18));
    let (mut current, mut was_answered) = (None, true);
    loop {
        tokio::select! {
            read = client.read_buf(&mut request) => if read? == 0 { return Ok(()) },
            read = service.read_buf(&mut reply) => if read? == 0 { return Ok(()) },
        }
        let now = Instant::now();
        if reply.is_empty() {
            if std::mem::take(&mut was_answered) {
                let mut log = log.lock();
                current = Some(log.len());
                log.push(Exchange {
                    line: request_line(&request),
                    sent: now,
                    answered: now,
                });
            }
            service.write_all(&request).await?;
            request.clear();
        } else {
            if let Some(exchange) = log.lock().get_mut(current.unwrap_or(usize::MAX)) {
                exchange.answered = now;
            }
            was_answered = true;
            client.write_all(&reply).await?;
            reply.clear();
        }
    }
}

fn request_line(request: &[u8]) -> String {
    let printable = request
        .iter()
        .take_while(|byte| (b' '..=b'~').contains(byte));
    printable.map(|&byte| char::from(byte)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn requests_side_by_side_are_waited_for_once() {
        let start = Instant::now();
        let exchanges = [(0, 10), (2, 5), (8, 12), (20, 21)].map(|(sent, answered)| Exchange {
            line: String::new(),
            sent: start + Duration::from_secs(sent),
            answered: start + Duration::from_secs(answered),
        });
        assert_eq!(waiting(&exchanges), Duration::from_secs(13));
        assert_eq!(round_trips(&exchanges), 3);
    }
}
