//! Gathers the replies to a batch, which go out together as one line.

use std::collections::HashSet;

use rmcp::model::{JsonRpcMessage, RequestId, ServerJsonRpcMessage};
use serde::Serialize;

use crate::mcp::message::Batch;

/// What one line of output holds.
#[derive(Serialize)]
#[serde(untagged)]
#[expect(
    clippy::large_enum_variant,
    reason = "nearly every line is one message"
)]
pub(super) enum Outgoing {
    One(ServerJsonRpcMessage),
    Batch(Vec<ServerJsonRpcMessage>),
}

#[derive(Default)]
pub(super) struct OpenBatches(Vec<OpenBatch>);

struct OpenBatch {
    unanswered: HashSet<RequestId>,
    replies: Vec<ServerJsonRpcMessage>,
}

/// Each method returns what is now ready to be sent.
impl OpenBatches {
    pub(super) fn open(&mut self, batch: &Batch<'_>) -> Option<Outgoing> {
        let requests = batch
            .messages
            .iter()
            .filter_map(|(message, _)| match message {
                JsonRpcMessage::Request(request) => Some(request.id.clone()),
                _ => None,
            });
        self.0.push(OpenBatch {
            unanswered: requests.collect(),
            replies: batch.errors.clone(),
        });
        self.take_finished()
    }

    pub(super) fn route(&mut self, message: ServerJsonRpcMessage) -> Option<Outgoing> {
        let id = match &message {
            JsonRpcMessage::Response(response) => Some(&response.id),
            JsonRpcMessage::Error(error) => error.id.as_ref(),
            _ => None,
        };
        match id.and_then(|id| self.settle(id)) {
            Some(batch) => batch.replies.push(message),
            None => return Some(Outgoing::One(message)),
        }
        self.take_finished()
    }

    /// A cancelled request gets no reply, so its batch must not wait for one.
    pub(super) fn cancel(&mut self, id: &RequestId) -> Option<Outgoing> {
        self.settle(id)?;
        self.take_finished()
    }

    /// The batch that was waiting for this request.
    fn settle(&mut self, id: &RequestId) -> Option<&mut OpenBatch> {
        self.0
            .iter_mut()
            .find_map(|batch| batch.unanswered.remove(id).then_some(batch))
    }

    fn take_finished(&mut self) -> Option<Outgoing> {
        let index = self.0.iter().position(|open| open.unanswered.is_empty())?;
        let replies = self.0.swap_remove(index).replies;
        (!replies.is_empty()).then_some(Outgoing::Batch(replies))
    }
}
