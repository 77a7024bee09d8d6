//! A server, a Rustpad and a fresh pad, for one test.

use std::{ops::Deref, rc::Rc};

use futures_util::{SinkExt, StreamExt};
use harness::{Client, Outcome, Program};
use sandbox::rustpad::{Instance, Options, Patch, Person, StandIn};
use serde_json::{Value, json};
use tokio::net::TcpStream;
use tokio_tungstenite::{client_async, tungstenite::Message};

use crate::proxy::{Proxy, Switches};

/// The server with all its tools, for a client that approves by token.
pub fn program(url: &str) -> Program {
    Program::new(env!("CARGO_BIN_EXE_rustpad-mcp"))
        .env("RUSTPAD_URL", url)
        .env("RUSTPAD_EXTRA_TOOLS", "true")
}

#[track_caller]
pub fn mentions<const N: usize>(text: &str, parts: [&str; N]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in: {text}");
    }
}

/// For what a server does only while the test keeps to a rhythm, such as a key every 100 ms. A
/// stalled machine can break that rhythm once, while a fault shows in every attempt. `attempt`
/// gives what was wrong, and asserts outright all that must hold at any pace.
pub async fn despite_stalls(attempt: impl AsyncFn() -> anyhow::Result<()>) {
    for _ in 0..4 {
        match attempt().await {
            Ok(()) => return,
            Err(error) => eprintln!("trying again after: {error:#}"),
        }
    }
    attempt().await.unwrap();
}

pub enum Pads {
    Either(Instance),
    StandIn(StandIn),
}

impl Pads {
    pub fn stand_in(&self) -> &StandIn {
        let Self::StandIn(stand_in) = self else {
            panic!("this test may be on the real service")
        };
        stand_in
    }
}

impl Deref for Pads {
    type Target = Instance;

    fn deref(&self) -> &Instance {
        match self {
            Self::Either(instance) => instance,
            Self::StandIn(stand_in) => stand_in,
        }
    }
}

/// A long-text result.
pub struct Page {
    pub outcome: Outcome,
    pub body: String,
}

impl Page {
    #[track_caller]
    pub fn field(&self, key: &str) -> &str {
        self.outcome
            .header(key)
            .unwrap_or_else(|| panic!("no {key} in {}", self.outcome.text))
    }
}

/// A call that waits for its token.
pub struct Question {
    pub text: String,
    tool: String,
    arguments: Value,
}

impl Question {
    pub fn in_error(tool: &str, arguments: &Value, text: &str) -> Option<Self> {
        let error = Outcome {
            is_error: true,
            text: text.to_owned(),
            ..Outcome::default()
        };
        let mut arguments = arguments.clone();
        arguments["confirm_token"] = error.token()?.into();
        Some(Self {
            text: error.text,
            tool: tool.to_owned(),
            arguments,
        })
    }
}

/// Calls go to the pad `id` unless their arguments name another.
pub struct Session {
    pub pads: Rc<Pads>,
    pub id: String,
    pub client: Client,
}

impl Session {
    pub async fn new() -> Self {
        Self::on(Pads::Either(Instance::start().unwrap())).await
    }

    pub async fn with_text(text: &str) -> Self {
        let session = Self::new().await;
        session.pads.write(&session.id, text).await.unwrap();
        session
    }

    pub async fn on_stand_in(options: Options) -> Self {
        Self::on(Pads::StandIn(StandIn::start(options).unwrap())).await
    }

    /// The server goes through the proxy, and people do not.
    pub async fn behind(switches: Switches) -> (Self, Proxy) {
        Self::behind_at_speed(switches, 1).await
    }

    /// The same, with the server's waits divided by `speed`.
    pub async fn behind_at_speed(switches: Switches, speed: u32) -> (Self, Proxy) {
        let pads = Rc::new(Pads::Either(Instance::start().unwrap()));
        let proxy = Proxy::start(pads.url(), switches).await;
        let client = program(&proxy.url)
            .clock_speed(speed)
            .start()
            .await
            .unwrap();
        (
            Self {
                id: pads.fresh_pad(),
                pads,
                client,
            },
            proxy,
        )
    }

    async fn on(pads: Pads) -> Self {
        let client = program(pads.url()).start().await.unwrap();
        Self {
            id: pads.fresh_pad(),
            pads: Rc::new(pads),
            client,
        }
    }

    /// The same pad through another process, set up by `adjust`.
    pub async fn with_new_server(&self, adjust: impl FnOnce(Program) -> Program) -> Self {
        let client = adjust(program(self.pads.url())).start().await.unwrap();
        Self {
            pads: Rc::clone(&self.pads),
            id: self.id.clone(),
            client,
        }
    }

    pub fn stand_in(&self) -> &StandIn {
        self.pads.stand_in()
    }

    pub async fn person(&self, name: &str) -> Person {
        self.pads.person(&self.id, name).await.unwrap()
    }

    /// The text as Rustpad has it.
    pub async fn text(&self) -> String {
        self.pads.text(&self.id).await.unwrap()
    }

    /// The record, or the error's text.
    pub async fn call(&self, tool: &str, arguments: Value) -> Result<Value, String> {
        record(
            self.client
                .call(tool, self.on_this_pad(tool, arguments))
                .await,
        )
    }

    pub async fn ok(&self, tool: &str, arguments: Value) -> Value {
        self.call(tool, arguments).await.unwrap()
    }

    pub async fn error(&self, tool: &str, arguments: Value) -> String {
        self.call(tool, arguments).await.unwrap_err()
    }

    pub async fn document(&self, tool: &str, arguments: Value) -> Page {
        let outcome = self
            .client
            .call(tool, self.on_this_pad(tool, arguments))
            .await
            .ok();
        Page {
            body: outcome.body().to_owned(),
            outcome,
        }
    }

    pub async fn read(&self, arguments: Value) -> Page {
        self.document("get_document", arguments).await
    }

    pub async fn version(&self) -> String {
        self.read(json!({"max_chars": 1}))
            .await
            .field("version")
            .to_owned()
    }

    /// The versions before and after the latest run that is marked as a wipe.
    pub async fn listed_wipe(&self) -> [String; 2] {
        let runs = self.document("get_document_changes", json!({})).await.body;
        let wipe = runs.lines().find(|run| run.ends_with(" wipe")).unwrap();
        [1, 3].map(|word| wipe.split([' ', '=']).nth(word).unwrap().to_owned())
    }

    /// Makes a call that must ask.
    pub async fn ask(&self, tool: &str, arguments: Value) -> Question {
        let text = self.error(tool, arguments.clone()).await;
        Question::in_error(tool, &arguments, &text).unwrap_or_else(|| panic!("no question: {text}"))
    }

    pub async fn approve(&self, question: Question) -> Result<Value, String> {
        self.call(&question.tool, question.arguments).await
    }

    /// Makes a call that must ask, and then succeed.
    pub async fn approved(&self, tool: &str, arguments: Value) -> Value {
        self.approve(self.ask(tool, arguments).await).await.unwrap()
    }

    /// Gives the still empty pad one log entry for each patch.
    pub async fn type_history(&self, patches: impl Iterator<Item = Patch>) {
        let url = url::Url::parse(&format!(
            "ws{}/api/socket/{}",
            &self.pads.url()[4..],
            self.id
        ))
        .unwrap();
        let stream = TcpStream::connect(url.authority()).await.unwrap();
        let (mut sink, frames) = client_async(url.as_str(), stream).await.unwrap().0.split();
        let send = async {
            let mut chars = 0;
            for (revision, (at, removed, inserted)) in patches.enumerate() {
                let (text, rest) = (json!(inserted), chars - at - removed);
                let removal = -removed.cast_signed();
                let edit = format!(
                    r#"{{"Edit":{{"revision":{revision},"operation":[{at},{text},{removal},{rest}]}}}}"#
                );
                sink.feed(Message::text(edit)).await.unwrap();
                chars = at + inserted.chars().count() + rest;
            }
            sink.send(Message::Ping("end".into())).await.unwrap();
        };
        assert!(tokio::join!(send, frames.any(async |frame| frame.unwrap().is_pong())).1);
    }

    fn on_this_pad(&self, tool: &str, mut arguments: Value) -> Value {
        if !matches!(tool, "get_stats" | "list_documents") && arguments.get("id").is_none() {
            arguments["id"] = self.id.as_str().into();
        }
        arguments
    }
}

fn record(outcome: Outcome) -> Result<Value, String> {
    if outcome.is_error {
        Err(outcome.text)
    } else {
        Ok(outcome.record)
    }
}
