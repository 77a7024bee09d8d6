//! What both transports agree on about incoming messages: their size, and batches of them.

use std::collections::HashSet;

use rmcp::{
    ErrorData,
    model::{
        ClientJsonRpcMessage, ClientRequest, JsonRpcMessage, ProtocolVersion, RequestId,
        ServerJsonRpcMessage,
    },
};
use serde::Deserialize;
use serde_json::value::RawValue;

/// A full pad of emoji, each escaped as twelve bytes of JSON, still fits.
pub(crate) const MAX_MESSAGE_BYTES: usize = 4 << 20;

/// All results of a batch are held until its last call ends.
const MAX_BATCH_ITEMS: usize = 100;

/// The revisions before and after this one have no batches.
pub(super) const BATCH_REVISION: ProtocolVersion = ProtocolVersion::V_2025_03_26;

/// A JSON-RPC batch, taken apart.
#[derive(Default)]
pub(super) struct Batch<'a> {
    /// The valid items in order, each with its JSON.
    pub(super) messages: Vec<(ClientJsonRpcMessage, &'a RawValue)>,
    /// The errors that answer the other items.
    pub(super) errors: Vec<ServerJsonRpcMessage>,
}

#[derive(Deserialize)]
struct Identified {
    id: RequestId,
}

pub(super) fn is_batch(json: &[u8]) -> bool {
    json.trim_ascii_start().starts_with(b"[")
}

impl<'a> Batch<'a> {
    /// An error refuses the whole batch.
    pub(super) fn parse(json: &'a [u8], has_batch_revision: bool) -> Result<Self, ErrorData> {
        if !has_batch_revision {
            return Err(invalid(&format!(
                "A batch needs a session of revision {BATCH_REVISION}. Send one message at a time."
            )));
        }
        let items: Vec<&RawValue> = serde_json::from_slice(json).map_err(not_json)?;
        if !(1..=MAX_BATCH_ITEMS).contains(&items.len()) {
            return Err(invalid(&format!(
                "A batch must hold 1 to {MAX_BATCH_ITEMS} messages."
            )));
        }
        let (mut batch, mut ids) = (Self::default(), HashSet::new());
        for item in items {
            let error = match parse(item.get().as_bytes()) {
                Ok(JsonRpcMessage::Request(request))
                    if matches!(request.request, ClientRequest::InitializeRequest(_)) =>
                {
                    invalid("`initialize` cannot be part of a batch.")
                }
                Ok(JsonRpcMessage::Request(request)) if !ids.insert(request.id.clone()) => {
                    return Err(invalid("Two requests of the batch have the same id."));
                }
                Ok(message) => {
                    batch.messages.push((message, item));
                    continue;
                }
                Err(error) => error,
            };
            let id = serde_json::from_str(item.get()).map(|Identified { id }| id);
            batch.errors.push(JsonRpcMessage::error(error, id.ok()));
        }
        Ok(batch)
    }
}

/// Parses one message. The error quotes nothing of it, as serde's own could.
pub(super) fn parse(json: &[u8]) -> Result<ClientJsonRpcMessage, ErrorData> {
    serde_json::from_slice(json).map_err(|error| {
        if error.is_data() {
            invalid("The message is not one JSON-RPC message of MCP.")
        } else {
            not_json(error)
        }
    })
}

pub(super) fn too_large() -> ErrorData {
    invalid(&format!(
        "The message is larger than the limit of {} MB. Send less at a time.",
        MAX_MESSAGE_BYTES >> 20
    ))
}

pub(super) fn invalid(reason: &str) -> ErrorData {
    ErrorData::invalid_request(format!("{reason} Nothing was changed."), None)
}

fn not_json(error: serde_json::Error) -> ErrorData {
    let message = format!(
        "The message is not valid JSON ({error}). Half of a surrogate pair, such as a lone \\ud83d, \
         is not valid either. Nothing was changed."
    );
    ErrorData::parse_error(message, None)
}
