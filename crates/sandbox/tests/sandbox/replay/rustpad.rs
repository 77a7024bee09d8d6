//! Every line of every Rustpad recording is played; none is skipped.

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use futures_util::{SinkExt, StreamExt};
use sandbox::rustpad::{Options, Restart, StandIn};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::{Error, Message};
use tokio_tungstenite::{WebSocketStream, client_async};

use super::{difference, lines, names, source, text};

#[tokio::test]
async fn the_stand_in_answers_as_the_real_rustpad_did() -> Result<()> {
    let mut played = 0;
    for name in names("rustpad")? {
        let mut replay = Replay {
            rustpad: StandIn::start(Options::default())?,
            sockets: HashMap::new(),
            early: Vec::new(),
        };
        // This recording reads the pad that another one wrote.
        if name == "http-text" {
            replay
                .rustpad
                .preload("story", [(0, 0, "howdy world!!".to_owned())])?;
        }
        let lines = lines(&source("rustpad", &name)?)?;
        for (index, line) in lines.iter().enumerate() {
            let step = tokio::time::timeout(
                Duration::from_secs(60),
                replay.play(line, lines.get(index + 1)),
            );
            step.await
                .unwrap_or_else(|_| bail!("nothing came"))
                .with_context(|| format!("{name}.jsonl:{}", index + 1))?;
            played += 1;
        }
        assert_eq!(
            replay.early,
            [],
            "{name}.jsonl does not have these messages"
        );
    }
    assert_eq!(played, 618);
    Ok(())
}

struct Replay {
    rustpad: StandIn,
    sockets: HashMap<String, WebSocketStream<TcpStream>>,
    /// Messages that overtook the one expected, each with its connection's name.
    early: Vec<(String, Value)>,
}

impl Replay {
    async fn play(&mut self, line: &Value, next: Option<&Value>) -> Result<()> {
        let (name, data) = (text(&line["conn"]), expand(&line["data"]));
        self.before(text(&line["note"]));
        let actual = match text(&line["dir"]) {
            "http" if data["upgrade"] == true => self.connect(name, text(&data["request"])).await?,
            "http" => self.request(text(&data["request"])).await?,
            "send" => {
                let more_follow =
                    next.is_some_and(|next| next["dir"] == "send" && next["conn"] == name);
                return self.send(name, &data, more_follow).await;
            }
            "recv" => self.receive(name, &data).await?,
            _ => return self.close(name, data["by"] == "server").await,
        };
        if let Some(difference) = difference(&without_start_time(data), &without_start_time(actual))
        {
            bail!(difference);
        }
        // The recording stops its server as soon as this edit is acknowledged.
        if line["data"]["History"]["operations"][0]["operation"] == json!([13, " four"]) {
            self.rustpad.restart(Restart::Crash);
        }
        Ok(())
    }

    /// Does what a note says had happened to the real server.
    fn before(&self, note: &str) {
        if note.contains("save interval") {
            self.rustpad.save();
        } else if note.starts_with("after a restart") {
            self.rustpad.restart(Restart::Saved);
        }
    }

    fn socket(&mut self, name: &str) -> Result<&mut WebSocketStream<TcpStream>> {
        self.sockets.get_mut(name).context("no such connection")
    }

    fn address(&self) -> &str {
        self.rustpad.url().trim_start_matches("http://")
    }

    async fn connect(&mut self, name: &str, request: &str) -> Result<Value> {
        let stream = TcpStream::connect(self.address()).await?;
        stream.set_nodelay(true)?;
        let url = format!(
            "ws://{}{}",
            self.address(),
            request.trim_start_matches("GET ")
        );
        let status = match client_async(url, stream).await {
            Ok((socket, reply)) => {
                self.sockets.insert(name.to_owned(), socket);
                reply.status()
            }
            Err(Error::Http(reply)) => reply.status(),
            Err(error) => return Err(error.into()),
        };
        Ok(json!({ "request": request, "upgrade": true, "status": status.as_u16() }))
    }

    /// Written by hand, because a URL library would change the odd ids.
    async fn request(&self, request: &str) -> Result<Value> {
        let mut stream = TcpStream::connect(self.address()).await?;
        stream
            .write_all(format!("{request} HTTP/1.0\r\n\r\n").as_bytes())
            .await?;
        let mut reply = String::new();
        stream.read_to_string(&mut reply).await?;
        let (head, body) = reply.split_once("\r\n\r\n").context("no end of the head")?;
        let status: u16 = head.split(' ').nth(1).context("no status")?.parse()?;
        let content_type = head
            .lines()
            .find_map(|line| line.strip_prefix("content-type: "));
        Ok(
            json!({ "request": request, "status": status, "content_type": content_type, "body": body }),
        )
    }

    /// A run of messages leaves in one packet.
    async fn send(&mut self, name: &str, data: &Value, more_follow: bool) -> Result<()> {
        let message = match (data["$ping"].as_str(), data["$raw"].as_str()) {
            (Some(payload), _) => Message::Ping(payload.to_owned().into()),
            (_, Some(raw)) => Message::text(raw),
            _ => Message::text(data.to_string()),
        };
        let socket = self.socket(name)?;
        Ok(if more_follow {
            socket.feed(message).await
        } else {
            socket.send(message).await
        }?)
    }

    /// Edits and other messages travel separately, so either may overtake the other. A pong must keep its place.
    async fn receive(&mut self, name: &str, expected: &Value) -> Result<Value> {
        let is_edit = |message: &Value| message.get("History").is_some();
        let is_alike = |message: &Value| is_edit(message) == is_edit(expected);
        if let Some(index) = self
            .early
            .iter()
            .position(|(to, message)| to == name && is_alike(message))
        {
            return Ok(self.early.remove(index).1);
        }
        loop {
            let message = match self
                .socket(name)?
                .next()
                .await
                .context("the socket ended")??
            {
                Message::Text(json) => serde_json::from_str(&json)?,
                Message::Pong(payload) => return Ok(json!({ "$pong": str::from_utf8(&payload)? })),
                other => bail!("unexpected {other:?}"),
            };
            if is_alike(&message) || expected.get("$pong").is_some() {
                return Ok(message);
            }
            self.early.push((name.to_owned(), message));
        }
    }

    async fn close(&mut self, name: &str, by_server: bool) -> Result<()> {
        if by_server {
            let last = self.socket(name)?.next().await;
            ensure!(
                matches!(last, Some(Err(_))),
                "expected an end without a close frame, got {last:?}"
            );
        }
        self.sockets.remove(name);
        self.rustpad.wait_for_sockets(self.sockets.len()).await
    }
}

/// Writes out each `$repeat`.
fn expand(value: &Value) -> Value {
    match (value, value["times"].as_u64()) {
        (_, Some(times)) => text(&value["$repeat"]).repeat(times as usize).into(),
        (Value::Array(items), _) => items.iter().map(expand).collect(),
        (Value::Object(fields), _) => fields
            .iter()
            .map(|(name, field)| (name, expand(field)))
            .collect(),
        _ => value.clone(),
    }
}

fn without_start_time(mut data: Value) -> Value {
    if let Some(body) = data.get_mut("body")
        && let Some(rest) = text(body).strip_prefix("{\"start_time\":")
    {
        *body = rest
            .trim_start_matches(|char: char| char.is_ascii_digit())
            .into();
    }
    data
}
