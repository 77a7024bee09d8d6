//! The bare requests that a job needs, sent by a client that does nothing with the replies.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use futures_util::{SinkExt, StreamExt, TryStreamExt, stream};
use reqwest::Method;
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::{
    WebSocketStream, client_async_with_config,
    tungstenite::{Message, protocol::WebSocketConfig},
};
use url::Url;

/// As many requests as the servers allow themselves at once.
const CONCURRENT_REQUESTS: usize = 4;

pub(super) enum Bare {
    /// A method, a path, and a JSON body unless it is null.
    Http(Method, String, Value),
    /// Catching up with a pad, and then perhaps a change and its echo.
    Socket {
        pad: String,
        /// If so, opening it is not timed.
        is_open: bool,
        change: Option<Change>,
    },
}

pub(super) enum Change {
    Operation(Value),
    Language(&'static str),
}

pub(super) fn get(path: impl Into<String>) -> Bare {
    Bare::Http(Method::GET, path.into(), Value::Null)
}

pub(super) fn post(path: impl Into<String>, body: Value) -> Bare {
    Bare::Http(Method::POST, path.into(), body)
}

pub(super) fn put(path: impl Into<String>, body: Value) -> Bare {
    Bare::Http(Method::PUT, path.into(), body)
}

pub(super) fn delete(path: impl Into<String>, body: Value) -> Bare {
    Bare::Http(Method::DELETE, path.into(), body)
}

/// A service. Paths are under `/api/v1` unless they start with `/api/`.
pub(super) struct Upstream {
    pub(super) url: String,
    token: Option<String>,
    web: reqwest::Client,
}

impl Upstream {
    pub(super) fn new(url: &str, token: Option<&str>) -> Result<Self> {
        Ok(Self {
            url: url.to_owned(),
            token: token.map(str::to_owned),
            web: sandbox::loopback_client().build()?,
        })
    }

    pub(super) async fn time(&self, rounds: &[Vec<Bare>]) -> Result<Duration> {
        let (started, mut untimed) = (Instant::now(), Duration::ZERO);
        for round in rounds {
            let requests = stream::iter(round).map(|bare| self.perform(bare));
            let pauses: Vec<_> = requests
                .buffer_unordered(CONCURRENT_REQUESTS)
                .try_collect()
                .await?;
            untimed += pauses.into_iter().sum();
        }
        Ok(started.elapsed() - untimed)
    }

    pub(super) async fn read(&self, path: &str) -> Result<String> {
        let reply = self.send(&Method::GET, path, &Value::Null).await?;
        Ok(reply.text().await?)
    }

    /// Gives the part of its time that does not count.
    async fn perform(&self, bare: &Bare) -> Result<Duration> {
        match bare {
            Bare::Http(method, path, body) => {
                let mut reply = self.send(method, path, body).await?;
                while reply.chunk().await?.is_some() {}
                Ok(Duration::ZERO)
            }
            Bare::Socket {
                pad,
                is_open,
                change,
            } => self.visit(pad, *is_open, change.as_ref()).await,
        }
    }

    async fn send(&self, method: &Method, path: &str, body: &Value) -> Result<reqwest::Response> {
        let prefix = if path.starts_with("/api/") {
            ""
        } else {
            "/api/v1"
        };
        let url = format!("{}{prefix}{path}", self.url);
        let mut request = self.web.request(method.clone(), url);
        if let Some(token) = &self.token {
            request = request.bearer_auth(token);
        }
        if !body.is_null() {
            request = request.json(body);
        }
        Ok(request.send().await?.error_for_status()?)
    }

    async fn visit(&self, pad: &str, is_open: bool, change: Option<&Change>) -> Result<Duration> {
        let started = Instant::now();
        let mut socket = Socket::open(&self.url, pad).await?;
        let opening = socket.catch_up().await?;
        let paused = if is_open { started } else { Instant::now() };
        let revision = opening.iter().map(entries_in).sum::<usize>();
        drop(opening);
        let message = change.map(|change| match change {
            Change::Operation(operation) => edit(revision, operation),
            Change::Language(name) => Message::text(json!({"SetLanguage": name}).to_string()),
        });
        let untimed = paused.elapsed();
        if is_open {
            socket.catch_up().await?;
        }
        if let Some(message) = message {
            socket.0.send(message).await?;
            let is_echo =
                |text: &str| text.starts_with(r#"{"History"#) || text.starts_with(r#"{"Language"#);
            while !socket.next().await?.to_text().is_ok_and(is_echo) {}
        }
        Ok(untimed)
    }
}

/// A pad's WebSocket.
pub(super) struct Socket(WebSocketStream<TcpStream>);

impl Socket {
    pub(super) async fn open(base: &str, pad: &str) -> Result<Self> {
        let url = format!("{}/api/socket/{pad}", base.replacen("http", "ws", 1));
        let stream = connect(&Url::parse(&url)?).await?;
        let unlimited = WebSocketConfig::default()
            .max_frame_size(None)
            .max_message_size(None);
        let (socket, _) = client_async_with_config(url, stream, Some(unlimited)).await?;
        Ok(Self(socket))
    }

    /// Gives an empty pad these operations as its log.
    pub(super) async fn replay(&mut self, operations: &[Value]) -> Result<()> {
        // Few enough that their echoes fit in the socket's buffer.
        const BATCH: usize = 200;
        for (revision, operation) in operations.iter().enumerate() {
            self.0.feed(edit(revision, operation)).await?;
            if revision % BATCH == 0 {
                self.catch_up().await?;
            }
        }
        self.catch_up().await.map(drop)
    }

    /// All that Rustpad has to tell: it answers a ping only after that.
    async fn catch_up(&mut self) -> Result<Vec<Message>> {
        self.0.send(Message::Ping("".into())).await?;
        let mut messages = Vec::new();
        loop {
            match self.next().await? {
                Message::Pong(_) => return Ok(messages),
                message => messages.push(message),
            }
        }
    }

    async fn next(&mut self) -> Result<Message> {
        match self.0.try_next().await? {
            Some(message) => Ok(message),
            None => bail!("Rustpad closed the socket"),
        }
    }
}

/// A connection to a plain-HTTP service.
pub(super) async fn connect(url: &Url) -> Result<TcpStream> {
    let address = url.host_str().zip(url.port_or_known_default());
    let stream = TcpStream::connect(address.context("the URL has no host")?).await?;
    stream.set_nodelay(true)?;
    Ok(stream)
}

fn edit(revision: usize, operation: &Value) -> Message {
    Message::text(json!({"Edit": {"revision": revision, "operation": operation}}).to_string())
}

fn entries_in(message: &Message) -> usize {
    let json = message.to_text().unwrap_or_default();
    json.matches(r#","operation":"#).count()
}
