//! One client on stdin and stdout, whose calls keep the order in which they were sent.

mod batches;
mod lines;
mod outline;

use std::{collections::VecDeque, io, sync::Arc};

use rmcp::{
    RoleServer, ServiceExt,
    model::{
        ClientJsonRpcMessage, ClientNotification, ClientRequest, JsonRpcMessage,
        ServerJsonRpcMessage,
    },
    service::ServerInitializeError,
    transport::{
        Transport,
        io::{StdioReader, StdioWriter, stdio_pipes},
    },
};
use tokio::{io::AsyncWriteExt, sync::Mutex, task::JoinHandle};

use self::{
    batches::{OpenBatches, Outgoing},
    lines::{Line, Lines},
    outline::{Addressee, Outline},
};
use super::{
    arrival::Arrival,
    handler::Handler,
    message::{self, BATCH_REVISION, Batch},
};
use crate::{dispatch::Dispatcher, queue::Queues, service::Service};

pub(super) async fn serve<S: Service>(dispatcher: Arc<Dispatcher<S>>) -> io::Result<()> {
    let (input, output) = stdio_pipes();
    let transport = Stdio {
        input: Lines::new(input),
        output: Arc::new(Mutex::new(output)),
        received: VecDeque::new(),
        has_batch_revision: false,
        batches: OpenBatches::default(),
        own_reply: None,
        arrivals: Queues::default(),
        dispatcher: Arc::clone(&dispatcher),
    };
    match Handler::new(dispatcher).serve(transport).await {
        Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
        // A client may leave without ever having spoken.
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        // The error's own text would repeat what the client sent.
        Err(_) => Err(io::Error::other(
            "The client did not open an MCP session. For use in a shell, see --help.",
        )),
    }
}

/// rmcp's own transport knows no batches, and drops a line that it cannot read, which leaves the
/// sender waiting for ever.
struct Stdio<S> {
    input: Lines<StdioReader>,
    output: Arc<Mutex<StdioWriter>>,
    /// Read, and not yet handed to rmcp.
    received: VecDeque<ClientJsonRpcMessage>,
    has_batch_revision: bool,
    batches: OpenBatches,
    /// Sends a reply that does not come from rmcp. It is a task, because `receive` is dropped
    /// whenever rmcp has something to send.
    own_reply: Option<JoinHandle<io::Result<()>>>,
    arrivals: Queues,
    dispatcher: Arc<Dispatcher<S>>,
}

impl<S> Stdio<S> {
    async fn next_message(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(reply) = &mut self.own_reply {
                let sent = reply.await;
                self.own_reply = None;
                sent.ok()?.ok()?;
            }
            if let Some(message) = self.received.pop_front() {
                return Some(message);
            }
            let line = self.input.next().await?;
            let reply = self.take_in(line);
            self.reply(reply);
        }
    }

    /// Queues a line's messages, and returns what must be answered at once.
    fn take_in(&mut self, line: Line) -> Option<Outgoing> {
        let (outline, error) = match line {
            Line::TooLong(outline) => (outline, message::too_large()),
            Line::Text(json) if message::is_batch(&json) => {
                let batch = match Batch::parse(&json, self.has_batch_revision) {
                    Ok(batch) => batch,
                    Err(error) => return Some(Outgoing::One(JsonRpcMessage::error(error, None))),
                };
                let reply = self.batches.open(&batch);
                let messages = batch.messages.into_iter().map(|(message, _)| message);
                self.received.extend(messages);
                return reply;
            }
            Line::Text(json) => match message::parse(&json) {
                Ok(message) => {
                    self.received.push_back(message);
                    return None;
                }
                Err(error) => (Outline::of(&json), error),
            },
        };
        match outline.addressee()? {
            Addressee::Client(id) => Some(Outgoing::One(JsonRpcMessage::error(error, id))),
            Addressee::Server(id) => {
                let failed_reply = JsonRpcMessage::error(error, Some(id));
                self.received.push_back(failed_reply);
                None
            }
        }
    }

    fn reply(&mut self, reply: Option<Outgoing>) {
        self.own_reply = reply.map(|reply| tokio::spawn(write(Arc::clone(&self.output), reply)));
    }

    fn observe(&mut self, message: &mut ClientJsonRpcMessage) {
        match message {
            JsonRpcMessage::Request(envelope) => match &mut envelope.request {
                // rmcp starts a task for each request, and tasks start in no promised order. This
                // is the last point at which calls are still in sequence.
                ClientRequest::CallToolRequest(call) => {
                    call.extensions.insert(Arrival::new(self.arrivals.join("")));
                }
                ClientRequest::InitializeRequest(request) => {
                    self.has_batch_revision = request.params.protocol_version == BATCH_REVISION;
                }
                _ => {}
            },
            JsonRpcMessage::Notification(envelope) => {
                if let ClientNotification::CancelledNotification(notice) = &envelope.notification
                    && let Some(id) = &notice.params.request_id
                {
                    let reply = self.batches.cancel(id);
                    self.reply(reply);
                }
            }
            _ => {}
        }
    }
}

async fn write(output: Arc<Mutex<StdioWriter>>, message: Outgoing) -> io::Result<()> {
    let mut line = serde_json::to_vec(&message)?;
    line.push(b'\n');
    let mut output = output.lock().await;
    output.write_all(&line).await?;
    output.flush().await
}

impl<S: Service> Transport<RoleServer> for Stdio<S> {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let (output, outgoing) = (Arc::clone(&self.output), self.batches.route(message));
        async move {
            match outgoing {
                Some(outgoing) => write(output, outgoing).await,
                None => Ok(()),
            }
        }
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        let Some(mut message) = self.next_message().await else {
            self.dispatcher.close();
            return None;
        };
        self.observe(&mut message);
        Some(message)
    }

    async fn close(&mut self) -> io::Result<()> {
        self.output.lock().await.flush().await
    }
}
