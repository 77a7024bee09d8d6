//! A client whose clock runs only from a request's first byte to its reply's last.
//!
//! The harness's client would add its own encoding and decoding, which for a long text is as much
//! as the server's.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use harness::{HttpServer, Outcome, Process, Program};
use serde_json::{Value, json};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    process::{ChildStdin, ChildStdout},
};

const REVISION: &str = "2025-11-25";
const SESSION_HEADER: &str = "mcp-session-id";
/// A longer argument goes through stdin, since systems limit a command line.
const LONGEST_OPTION: usize = 8_000;

pub(super) enum Session {
    Mcp(Box<Connection>),
    CommandLine(Program),
}

pub(super) struct Connection {
    process: Process,
    transport: Transport,
    sent: u64,
}

enum Transport {
    Stdio(ChildStdin, BufReader<ChildStdout>),
    Http {
        web: reqwest::Client,
        url: String,
        token: &'static str,
        session: Option<String>,
    },
}

impl Session {
    pub(super) async fn stdio(program: &Program) -> Result<Self> {
        let mut child = program.command().spawn()?;
        let streams = child.stdin.take().zip(child.stdout.take());
        let (input, output) = streams.context("stdio is not piped")?;
        let transport = Transport::Stdio(input, BufReader::with_capacity(1 << 18, output));
        Self::open(Process::watch(child)?, transport).await
    }

    pub(super) async fn http(server: &HttpServer) -> Result<Self> {
        let transport = Transport::Http {
            web: sandbox::loopback_client().build()?,
            url: server.url.clone(),
            token: server.token,
            session: None,
        };
        Self::open(server.process.clone(), transport).await
    }

    async fn open(process: Process, transport: Transport) -> Result<Self> {
        let mut connection = Connection {
            process,
            transport,
            sent: 0,
        };
        let client = json!({"name": "bench", "version": "0"});
        let hello = json!({"protocolVersion": REVISION, "capabilities": {}, "clientInfo": client});
        connection.request("initialize", hello).await?;
        let ready = json!({"jsonrpc": "2.0", "method": "notifications/initialized"});
        connection.transport.exchange(&ready).await?;
        Ok(Self::Mcp(Box::new(connection)))
    }

    /// The server, if one outlives a call.
    pub(super) fn process(&self) -> Option<&Process> {
        match self {
            Self::Mcp(connection) => Some(&connection.process),
            Self::CommandLine(_) => None,
        }
    }

    pub(super) async fn list_tools(&mut self) -> Result<(Duration, Value)> {
        let (time, mut list) = match self {
            Self::Mcp(connection) => connection.request("tools/list", json!({})).await?,
            Self::CommandLine(_) => anyhow::bail!("only a session lists tools"),
        };
        Ok((time, list["tools"].take()))
    }

    pub(super) async fn call(
        &mut self,
        tool: &str,
        arguments: &Value,
    ) -> Result<(Duration, Outcome)> {
        let connection = match self {
            Self::Mcp(connection) => connection,
            Self::CommandLine(program) => return run(program, tool, arguments).await,
        };
        let call = json!({"name": tool, "arguments": arguments});
        let (time, mut result) = connection.request("tools/call", call).await?;
        let blocks = result["content"].as_array().into_iter().flatten();
        let outcome = Outcome {
            is_error: result["isError"] == true,
            text: blocks.filter_map(|block| block["text"].as_str()).collect(),
            record: result["structuredContent"].take(),
            image: None,
        };
        Ok((time, outcome))
    }
}

impl Connection {
    async fn request(&mut self, method: &str, params: Value) -> Result<(Duration, Value)> {
        self.sent += 1;
        let request =
            json!({"jsonrpc": "2.0", "id": self.sent, "method": method, "params": params});
        let (time, mut reply) = self.transport.exchange(&request).await?;
        ensure!(reply["result"].is_object(), "{method} gave {reply}");
        Ok((time, reply["result"].take()))
    }
}

impl Transport {
    /// Sends a message, and gives the reply with its id. A notification's is null.
    async fn exchange(&mut self, message: &Value) -> Result<(Duration, Value)> {
        let line = format!("{message}\n");
        let id = &message["id"];
        let reply_in = |json: &str| {
            let reply = serde_json::from_str::<Value>(json).ok();
            reply.filter(|reply| reply["id"] == *id)
        };
        let started = Instant::now();
        match self {
            Self::Stdio(input, output) => {
                input.write_all(line.as_bytes()).await?;
                while !id.is_null() {
                    let mut line = Vec::new();
                    let length = output.read_until(b'\n', &mut line).await?;
                    let time = started.elapsed();
                    ensure!(length > 0, "the server ended");
                    if let Some(reply) = reply_in(str::from_utf8(&line)?) {
                        return Ok((time, reply));
                    }
                }
                Ok((started.elapsed(), Value::Null))
            }
            Self::Http {
                web,
                url,
                token,
                session,
            } => {
                let mut request = (web.post(&*url).bearer_auth(token))
                    .header("accept", "application/json, text/event-stream")
                    .header("content-type", "application/json")
                    .header("mcp-protocol-version", REVISION);
                if let Some(session) = session {
                    request = request.header(SESSION_HEADER, &*session);
                }
                let response = request.body(line).send().await?.error_for_status()?;
                if let Some(opened) = response.headers().get(SESSION_HEADER) {
                    *session = Some(opened.to_str()?.to_owned());
                }
                let body = response.bytes().await?;
                let time = started.elapsed();
                let mut lines = str::from_utf8(&body)?.lines();
                let reply = lines.find_map(|line| reply_in(line.trim_start_matches("data:")));
                Ok((time, reply.unwrap_or_default()))
            }
        }
    }
}

async fn run(program: &Program, tool: &str, arguments: &Value) -> Result<(Duration, Outcome)> {
    let (mut options, mut input) = (Vec::new(), String::new());
    for (name, value) in arguments.as_object().into_iter().flatten() {
        let mut value = value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned);
        if value.len() > LONGEST_OPTION {
            input = std::mem::replace(&mut value, "-".to_owned());
        }
        options.push(format!("--{name}={value}"));
    }
    let mut words = vec!["call", tool, "--json", "--yes"];
    words.extend(options.iter().map(String::as_str));
    let started = Instant::now();
    let finished = program.run(&words, &input).await?;
    let time = started.elapsed();
    let outcome = Outcome {
        is_error: finished.code != Some(0),
        record: serde_json::from_str(&finished.stdout).unwrap_or_default(),
        text: finished.stdout + &finished.stderr,
        image: None,
    };
    Ok((time, outcome))
}
