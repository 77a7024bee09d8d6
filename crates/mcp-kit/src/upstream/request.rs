//! Sending one request within its deadline and ceiling, and deciding whether to repeat it.

use std::{
    io::{self, BufReader, Read},
    time::{Duration, Instant},
};

use bytes::Bytes;
use reqwest::{Method, StatusCode, Upgraded, header};
use serde::Serialize;
use tokio::sync::mpsc;
use tokio_util::io::{StreamReader, SyncIoBridge};
use url::Url;

use super::{Failure, HttpError, Response, Upstream, response::HTML};

/// For ordinary replies, counted after decompression.
const DEFAULT_CEILING: usize = 8 << 20;
const RETRY_PAUSES: [Duration; 2] = [Duration::from_millis(100), Duration::from_millis(400)];
/// A longer `Retry-After` is better spent by the caller than inside one call.
const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(2);
const STREAM_BUFFER_BYTES: usize = 64 << 10;
const CHUNKS_IN_FLIGHT: usize = 64;

/// A request being put together.
#[derive(Debug, Clone)]
#[must_use]
pub struct Request {
    upstream: Upstream,
    method: Method,
    url: String,
    query: Vec<(&'static str, String)>,
    headers: Vec<(&'static str, String)>,
    body: Option<Result<Bytes, Failure>>,
    ceiling: usize,
    deadline: Duration,
}

/// The outcome of [`Request::read_with`].
#[derive(Debug)]
pub enum Streamed<T> {
    /// What the reader made of a successful reply.
    Read(T),
    /// An error status or a web page, which the reader never saw.
    Refused(Response),
}

impl Upstream {
    /// Starts a request. `path` begins with a slash, and is encoded as a browser would encode it.
    pub fn request(&self, method: Method, path: &str) -> Request {
        Request::new(self.clone(), method, format!("{}{path}", self.base_url()))
    }
}

impl Request {
    fn new(upstream: Upstream, method: Method, url: String) -> Self {
        let deadline = upstream.deadline();
        let (query, headers) = Default::default();
        Self {
            upstream,
            method,
            url,
            query,
            headers,
            body: None,
            ceiling: DEFAULT_CEILING,
            deadline,
        }
    }

    /// Adds a query parameter, encoded so that it stays text.
    pub fn query(mut self, name: &'static str, value: impl ToString) -> Self {
        self.query.push((name, value.to_string()));
        self
    }

    /// Adds a header.
    pub fn header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    /// Sets a JSON body.
    pub fn json(mut self, body: &impl Serialize) -> Self {
        let encoded = serde_json::to_vec(body).map(Bytes::from);
        self.body = Some(encoded.map_err(|error| Failure::Unreachable(error.to_string())));
        self.header("content-type", "application/json")
    }

    /// Sets a body that is encoded already.
    pub fn body(mut self, content_type: impl Into<String>, body: impl Into<Bytes>) -> Self {
        self.body = Some(Ok(body.into()));
        self.header("content-type", content_type)
    }

    /// Replaces the 8 MB ceiling on the reply.
    pub fn ceiling(self, bytes: usize) -> Self {
        Self {
            ceiling: bytes,
            ..self
        }
    }

    /// Replaces the profile's deadline.
    pub fn deadline(self, deadline: Duration) -> Self {
        Self { deadline, ..self }
    }

    /// Whether it can change something.
    pub fn is_write(&self) -> bool {
        self.method != Method::GET
    }

    /// Sends it and reads the whole reply.
    pub async fn send(self) -> Result<Response, HttpError> {
        self.within_deadline(
            self.retrying(|| async { self.collect(self.open().await?, self.ceiling).await }),
        )
        .await
    }

    /// Sends it and hands the body to `read` as it arrives, on a thread of its own.
    /// If the transfer fails, that is the error, whatever `read` made of the part that it saw.
    pub async fn read_with<T: Send + 'static>(
        self,
        read: impl FnOnce(&mut dyn Read) -> T + Send + 'static,
    ) -> Result<Streamed<T>, HttpError> {
        self.within_deadline(async {
            let reply = self.retrying(|| self.open()).await?;
            self.stream(reply, false, read).await
        })
        .await
    }

    /// As [`Request::read_with`], for a file, which `may_be_html`. A transfer that breaks off starts
    /// again, with a new call of `read`.
    pub async fn download_with<T: Send + 'static>(
        self,
        may_be_html: bool,
        read: impl FnOnce(&mut dyn Read) -> T + Clone + Send + 'static,
    ) -> Result<Streamed<T>, HttpError> {
        let attempt = || async {
            self.stream(self.open().await?, may_be_html, read.clone())
                .await
        };
        self.within_deadline(self.retrying(attempt)).await
    }

    async fn stream<T: Send + 'static>(
        &self,
        reply: reqwest::Response,
        may_be_html: bool,
        read: impl FnOnce(&mut dyn Read) -> T + Send + 'static,
    ) -> Result<Streamed<T>, Failure> {
        if !reply.status().is_success() || (media_type(&reply) == HTML && !may_be_html) {
            // What is read whole gets no more room than any other reply.
            let ceiling = self.ceiling.min(DEFAULT_CEILING);
            return self.collect(reply, ceiling).await.map(Streamed::Refused);
        }
        let (chunks, mut arriving) = mpsc::channel::<io::Result<Bytes>>(CHUNKS_IN_FLIGHT);
        let stream = futures_util::stream::poll_fn(move |context| arriving.poll_recv(context));
        let body = SyncIoBridge::new(StreamReader::new(stream));
        let reading = tokio::task::spawn_blocking(move || {
            read(&mut BufReader::with_capacity(STREAM_BUFFER_BYTES, body))
        });
        let mut body = Capped::new(reply, self.ceiling)?;
        while let Some(chunk) = body.chunk().await? {
            if chunks.send(Ok(chunk)).await.is_err() {
                break;
            }
        }
        drop(chunks);
        reading
            .await
            .map(Streamed::Read)
            .map_err(|_| Failure::Malformed("its reader failed".to_owned()))
    }

    /// Sends it with the caller's upgrade headers, and hands over the connection.
    pub async fn upgrade(self) -> Result<Upgraded, HttpError> {
        self.within_deadline(self.retrying(|| async {
            let reply = self.open().await?;
            match reply.status() {
                StatusCode::SWITCHING_PROTOCOLS => {
                    reply.upgrade().await.map_err(|error| Failure::of(&error))
                }
                status => Err(Failure::UpgradeRefused(status)),
            }
        }))
        .await
    }

    async fn within_deadline<T>(
        &self,
        work: impl Future<Output = Result<T, Failure>>,
    ) -> Result<T, HttpError> {
        let outcome = tokio::time::timeout(self.deadline, work)
            .await
            .unwrap_or(Err(Failure::TimedOut(self.deadline)));
        outcome.map_err(|failure| HttpError {
            failure,
            profile: self.upstream.0.profile,
        })
    }

    async fn retrying<T, Attempt>(&self, attempt: impl Fn() -> Attempt) -> Result<T, Failure>
    where
        Attempt: Future<Output = Result<T, Failure>>,
    {
        for pause in RETRY_PAUSES {
            let failure = match attempt().await {
                Ok(value) => return Ok(value),
                Err(failure) => failure,
            };
            let harmless = self.method == Method::GET || !failure.may_have_landed();
            let pause = match failure {
                Failure::RateLimited(Some(wait)) if wait <= LONGEST_RETRY_AFTER => wait.max(pause),
                Failure::RateLimited(None) | Failure::Unreachable(_) => pause,
                Failure::Interrupted(_) | Failure::Gateway(_) if harmless => pause,
                _ => return Err(failure),
            };
            tokio::time::sleep(pause).await;
        }
        attempt().await
    }

    /// Sends the request and reads the reply's head.
    async fn open(&self) -> Result<reqwest::Response, Failure> {
        let mut request = self
            .upstream
            .client()?
            .request(self.method.clone(), &self.url)
            .query(&self.query);
        for (name, value) in &self.headers {
            request = request.header(*name, value);
        }
        if let Some(body) = &self.body {
            request = request.body(body.clone()?);
        }
        let mut entry = LogEntry {
            request: self,
            started: Instant::now(),
            status: None,
        };
        let reply = request.send().await.map_err(|error| Failure::of(&error))?;
        entry.status = Some(reply.status());
        match reply.status() {
            status if status.is_redirection() => {
                Err(Failure::Redirected(self.redirect_target(&reply)))
            }
            StatusCode::TOO_MANY_REQUESTS => {
                let seconds = header_text(&reply, header::RETRY_AFTER).parse().ok();
                Err(Failure::RateLimited(seconds.map(Duration::from_secs)))
            }
            // 520 to 530 are Cloudflare's ways of saying the same.
            status if matches!(status.as_u16(), 502..=504 | 520..=530) => {
                Err(Failure::Gateway(status))
            }
            _ => Ok(reply),
        }
    }

    async fn collect(&self, reply: reqwest::Response, ceiling: usize) -> Result<Response, Failure> {
        let (status, content_type) = (reply.status(), media_type(&reply));
        let mut source = Capped::new(reply, ceiling)?;
        let mut body = Vec::new();
        while let Some(chunk) = source.chunk().await? {
            body.extend_from_slice(&chunk);
        }
        Ok(Response {
            status,
            content_type,
            body: body.into(),
            profile: self.upstream.0.profile,
        })
    }

    /// Where a redirect leads, without the credentials or query in which a login carries secrets.
    fn redirect_target(&self, reply: &reqwest::Response) -> String {
        let place = |url: Url| format!("{}{}", url.origin().ascii_serialization(), url.path());
        let target = reply.url().join(header_text(reply, header::LOCATION));
        self.upstream
            .excerpt(target.map(place).unwrap_or_default().as_bytes())
    }
}

/// Logs an attempt when it is dropped, so that one cut off by a deadline is logged too.
struct LogEntry<'a> {
    request: &'a Request,
    started: Instant,
    status: Option<StatusCode>,
}

impl Drop for LogEntry<'_> {
    fn drop(&mut self) {
        let Request {
            upstream,
            method,
            url,
            ..
        } = self.request;
        let path = url.strip_prefix(upstream.base_url()).unwrap_or_default();
        let mut private = upstream.0.profile.private_paths.iter();
        let path = private
            .find(|start| path.starts_with(**start))
            .unwrap_or(&path);
        let status = self.status.as_ref().map_or("no answer", StatusCode::as_str);
        tracing::debug!(
            "request {method} {path}: {status} in {:.1?}",
            self.started.elapsed()
        );
    }
}

/// A body that fails once it passes its ceiling.
struct Capped {
    reply: reqwest::Response,
    ceiling: usize,
    received: usize,
}

impl Capped {
    fn new(reply: reqwest::Response, ceiling: usize) -> Result<Self, Failure> {
        if reply
            .content_length()
            .is_some_and(|length| length > ceiling as u64)
        {
            return Err(Failure::TooLarge(ceiling));
        }
        Ok(Self {
            reply,
            ceiling,
            received: 0,
        })
    }

    async fn chunk(&mut self) -> Result<Option<Bytes>, Failure> {
        let chunk = self
            .reply
            .chunk()
            .await
            .map_err(|error| Failure::Interrupted(super::error::root_cause(&error)))?;
        self.received += chunk.as_ref().map_or(0, Bytes::len);
        if self.received > self.ceiling {
            Err(Failure::TooLarge(self.ceiling))
        } else {
            Ok(chunk)
        }
    }
}

fn header_text(reply: &reqwest::Response, name: header::HeaderName) -> &str {
    reply
        .headers()
        .get(name)
        .and_then(|value| value.to_str().ok())
        .unwrap_or_default()
}

fn media_type(reply: &reqwest::Response) -> String {
    let value = header_text(reply, header::CONTENT_TYPE);
    value
        .split(';')
        .next()
        .unwrap_or_default()
        .trim()
        .to_ascii_lowercase()
}
