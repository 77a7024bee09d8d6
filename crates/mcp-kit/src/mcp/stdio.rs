//! One client on stdin and stdout, whose calls keep the order in which they were sent.

use std::{io, sync::Arc};

use parking_lot::Mutex;
use rmcp::{
    RoleServer, ServiceExt,
    model::{ClientRequest, JsonRpcMessage},
    service::{RxJsonRpcMessage, ServerInitializeError, TxJsonRpcMessage},
    transport::{
        Transport,
        async_rw::AsyncRwTransport,
        io::{StdioReader, StdioWriter, stdio_pipes},
    },
};
use tokio::{io::Empty, task::JoinHandle};

use super::{
    handler::Handler,
    lines::{Line, Lines},
};
use crate::{
    Service,
    dispatch::Dispatcher,
    queue::{Place, Queues},
};

pub(super) async fn serve<S: Service>(dispatcher: Arc<Dispatcher<S>>) -> io::Result<()> {
    let (input, output) = stdio_pipes();
    let transport = InOrder {
        input: Lines::new(input),
        output: AsyncRwTransport::new_server(tokio::io::empty(), output),
        refusal: None,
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

/// A call's place in the order of arrival. A request that is refused early drops it.
#[derive(Clone)]
pub(super) struct Arrival(Arc<Mutex<Option<Place>>>);

impl Arrival {
    pub(super) fn take(&self) -> Option<Place> {
        self.0.lock().take()
    }
}

/// rmcp starts a task for each request, and tasks start in no promised order. This is the last
/// point at which requests are still in sequence.
struct InOrder<S> {
    input: Lines<StdioReader>,
    output: AsyncRwTransport<RoleServer, Empty, StdioWriter>,
    /// A task of its own, because `receive` is dropped whenever there is something to send.
    refusal: Option<JoinHandle<io::Result<()>>>,
    arrivals: Queues,
    dispatcher: Arc<Dispatcher<S>>,
}

impl<S> InOrder<S> {
    async fn next_message(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        loop {
            if let Some(refusal) = &mut self.refusal {
                let sent = refusal.await;
                self.refusal = None;
                sent.ok()?.ok()?;
            }
            match self.input.next().await? {
                Line::Message(message) => return Some(message),
                Line::Refusal(error, id) => {
                    let sending = self.output.send(JsonRpcMessage::error(error, id));
                    self.refusal = Some(tokio::spawn(sending));
                }
            }
        }
    }
}

impl<S: Service> Transport<RoleServer> for InOrder<S> {
    type Error = io::Error;

    fn send(
        &mut self,
        message: TxJsonRpcMessage<RoleServer>,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.send(message)
    }

    async fn receive(&mut self) -> Option<RxJsonRpcMessage<RoleServer>> {
        let Some(mut message) = self.next_message().await else {
            self.dispatcher.close();
            return None;
        };
        if let JsonRpcMessage::Request(envelope) = &mut message
            && let ClientRequest::CallToolRequest(call) = &mut envelope.request
        {
            call.extensions
                .insert(Arrival(Arc::new(Mutex::new(Some(self.arrivals.join(""))))));
        }
        Some(message)
    }

    fn close(&mut self) -> impl Future<Output = io::Result<()>> + Send {
        self.output.close()
    }
}
