//! One MCP session.

use std::sync::Arc;

use anyhow::{Context, Result};
use parking_lot::Mutex;
use rmcp::{
    Peer, RoleClient,
    model::{
        CallToolRequest, CallToolRequestParams, ClientRequest, ProgressNotificationParam, Tool,
    },
    service::{
        ClientLifecycleMode, PeerRequestOptions, RequestHandle, RunningService,
        serve_client_with_lifecycle,
    },
    transport::IntoTransport,
};
use serde_json::Value;
use tokio::sync::{self, mpsc};

use crate::{
    Dialog, OpenQuestion, Outcome, Process, conformance,
    dialog::{Heard, Listener},
};

/// A session with a running server. Calls take `&self`, so several can be under way at once;
/// they are sent in the order in which they are first polled.
pub struct Client {
    session: RunningService<RoleClient, Listener>,
    process: Process,
    _home: Arc<tempfile::TempDir>,
    tools: Vec<Tool>,
    checks_results: bool,
    heard: Arc<Mutex<Heard>>,
    open_questions: sync::Mutex<mpsc::UnboundedReceiver<OpenQuestion>>,
    updates: sync::Mutex<mpsc::UnboundedReceiver<String>>,
}

/// How a client behaves, and the home folder that it keeps for its server.
#[derive(Debug, Clone)]
pub(crate) struct Profile {
    pub(crate) dialog: Dialog,
    pub(crate) version: rmcp::model::ProtocolVersion,
    pub(crate) checks_results: bool,
    pub(crate) lists_tools: bool,
    /// Removed with the last program or client that has it.
    pub(crate) home: Arc<tempfile::TempDir>,
}

impl Client {
    pub(crate) async fn connect<E, Adapter>(
        profile: &Profile,
        process: Process,
        transport: impl IntoTransport<RoleClient, E, Adapter>,
    ) -> Result<Self>
    where
        E: std::error::Error + Send + Sync + 'static,
    {
        let (question_sender, open_questions) = mpsc::unbounded_channel();
        let (update_sender, updates) = mpsc::unbounded_channel();
        let heard = Arc::<Mutex<Heard>>::default();
        let version = profile.version.clone();
        let lifecycle = if version.has_initialize() {
            ClientLifecycleMode::Initialize
        } else {
            ClientLifecycleMode::Discover {
                preferred_versions: vec![version.clone()],
            }
        };
        let listener = Listener {
            dialog: profile.dialog,
            version,
            heard: Arc::clone(&heard),
            open_questions: question_sender,
            updates: update_sender,
        };
        let session = serve_client_with_lifecycle(listener, transport, lifecycle).await;
        let session =
            session.with_context(|| format!("no session; the server said: {}", process.log()))?;
        Ok(Self {
            _home: Arc::clone(&profile.home),
            tools: if profile.lists_tools {
                session.list_all_tools().await?
            } else {
                Vec::new()
            },
            session,
            process,
            checks_results: profile.checks_results,
            heard,
            open_questions: open_questions.into(),
            updates: updates.into(),
        })
    }

    /// Calls a tool, and asserts that a success conforms to the tool's output schema.
    pub async fn call(&self, tool: &str, arguments: Value) -> Outcome {
        let outcome = self
            .session
            .call_tool(request(tool, arguments))
            .await
            .map_or_else(Outcome::protocol_error, Outcome::of);
        if let Some(definition) = self
            .tools
            .iter()
            .find(|known| known.name == tool && self.checks_results)
        {
            conformance::assert_conforms(definition, &outcome);
        }
        outcome
    }

    /// Calls a tool and, if it hands out a token, calls once more with that.
    pub async fn approved(&self, tool: &str, mut arguments: Value) -> Outcome {
        let first = self.call(tool, arguments.clone()).await;
        let Some((token, fields)) = first.token().zip(arguments.as_object_mut()) else {
            return first;
        };
        fields.insert("confirm_token".to_owned(), token.into());
        self.call(tool, arguments).await
    }

    /// Sends a call without waiting for it, so that it can be cancelled: `handle.cancel(None)`.
    pub async fn begin(&self, tool: &str, arguments: Value) -> Result<RequestHandle<RoleClient>> {
        let call = ClientRequest::CallToolRequest(CallToolRequest::new(request(tool, arguments)));
        Ok(self
            .session
            .send_cancellable_request(call, PeerRequestOptions::no_options())
            .await?)
    }

    /// The tools as they were listed.
    pub fn tools(&self) -> &[Tool] {
        &self.tools
    }

    /// Their names.
    pub fn tool_names(&self) -> Vec<&str> {
        self.tools.iter().map(|tool| tool.name.as_ref()).collect()
    }

    /// The text of each dialog so far.
    pub fn questions(&self) -> Vec<String> {
        self.heard.lock().questions.clone()
    }

    /// Each progress notification so far.
    pub fn progress(&self) -> Vec<ProgressNotificationParam> {
        self.heard.lock().progress.clone()
    }

    /// Waits for the next dialog under [`Dialog::Manual`].
    pub async fn next_question(&self) -> Result<OpenQuestion> {
        self.open_questions
            .lock()
            .await
            .recv()
            .await
            .context("the session has ended")
    }

    /// Waits until a subscribed resource changes, and gives its URI.
    pub async fn next_update(&self) -> Result<String> {
        self.updates
            .lock()
            .await
            .recv()
            .await
            .context("the session has ended")
    }

    /// The raw protocol, for resources and prompts.
    pub fn peer(&self) -> &Peer<RoleClient> {
        self.session.peer()
    }

    /// The server's process.
    pub fn process(&self) -> &Process {
        &self.process
    }

    /// Ends the session as a client does on leaving.
    pub async fn close(self) -> Result<Process> {
        self.session.cancel().await?;
        Ok(self.process)
    }
}

fn request(tool: &str, arguments: Value) -> CallToolRequestParams {
    let request = CallToolRequestParams::new(tool.to_owned());
    match arguments {
        Value::Object(fields) => request.with_arguments(fields),
        _ => request,
    }
}
