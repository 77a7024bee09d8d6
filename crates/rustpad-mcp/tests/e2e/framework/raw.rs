//! JSON-RPC written by hand, for what the harness's well-behaved client never sends.

use harness::{HttpServer, Program};
use reqwest::{RequestBuilder, Response};
use sandbox::loopback_client;
use serde_json::{Value, json};

pub(super) const LATEST_HANDSHAKE: &str = "2025-11-25";

pub(super) fn initialize(client: &str, revision: &str) -> Value {
    json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": {
        "protocolVersion": revision,
        "capabilities": {},
        "clientInfo": {"name": client, "version": "0"},
    }})
}

pub(super) fn initialized() -> Value {
    json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
}

pub(super) fn call(id: usize, tool: &str, arguments: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}})
}

/// The text of a tool's result.
pub(super) fn text(reply: &Value) -> &str {
    let text = reply["result"]["content"][0]["text"].as_str();
    text.unwrap_or_else(|| panic!("no result in {reply}"))
}

/// Sends these lines after a handshake, and returns the lines that answer them.
pub(super) async fn over_stdio(program: &Program, opening: Value, lines: &[Value]) -> Vec<Value> {
    let all = [&[opening, initialized()], lines].concat();
    let input: String = all.iter().map(|line| format!("{line}\n")).collect();
    let run = program.run(&[], &input).await.unwrap();
    let replies = run.stdout.lines().skip(1);
    replies
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// An HTTP client that accepts only JSON, unless it is told otherwise.
#[derive(Clone)]
pub(super) struct HttpClient {
    client: reqwest::Client,
    pub(super) url: String,
    pub(super) token: String,
    pub(super) accept: &'static str,
    pub(super) session: Option<String>,
}

impl HttpClient {
    pub(super) fn new(server: &HttpServer) -> Self {
        Self {
            client: loopback_client().build().unwrap(),
            url: server.url.clone(),
            token: server.token.to_owned(),
            accept: "application/json",
            session: None,
        }
    }

    pub(super) async fn open(mut self, opening: Value) -> Self {
        let response = self.post(&opening).await;
        assert_eq!(response.status(), 200, "{:?}", response.text().await);
        let id = response.headers()["mcp-session-id"].to_str().unwrap();
        self.session = Some(id.to_owned());
        assert_eq!(self.post(&initialized()).await.status(), 202);
        self
    }

    pub(super) fn request(&self, method: reqwest::Method) -> RequestBuilder {
        let request = self.client.request(method, &self.url);
        let request = request
            .bearer_auth(&self.token)
            .header("accept", self.accept);
        match &self.session {
            Some(id) => request.header("mcp-session-id", id),
            None => request,
        }
    }

    pub(super) async fn post(&self, message: &Value) -> Response {
        let request = self.request(reqwest::Method::POST).json(message);
        request.send().await.unwrap()
    }

    pub(super) async fn ask(&self, message: &Value) -> Value {
        let response = self.post(message).await;
        assert_eq!(response.headers()["content-type"], "application/json");
        response.json().await.unwrap()
    }
}
