//! What particular clients send and do. docs/install.md has the same facts, with their sources.

use rmcp::model::{JsonObject, MetaObject};

use crate::output::RESULT_BUDGET;

/// Clients that cut the middle out of a long result, by the name that they give, and how many
/// bytes of content they get at a time. The rest of their limit is room for the header.
const MAX_CONTENT_BYTES: [(&str, usize); 2] = [
    // Cuts past 40,000 UTF-16 units. No text has more of those than it has bytes.
    ("gemini-cli-mcp-client", 30_000),
    // Cuts past 10,000 tokens, which it counts as four bytes each.
    ("codex-mcp-client", 30_000),
];

/// n8n adds the fields of its workflow's item to the model's arguments.
const N8N_KEYS: [&str; 3] = ["toolCallId", "sessionId", "chatInput"];
/// It adds these too, but alone they are more likely a model's mistake.
const N8N_PLAIN_KEYS: [&str; 2] = ["action", "tool"];

pub(super) fn max_content_bytes(client_name: &str) -> Option<usize> {
    MAX_CONTENT_BYTES
        .iter()
        .find_map(|&(name, bytes)| (name == client_name).then_some(bytes))
}

/// Without this in a tool's `_meta`, Claude Code puts a result past 50,000 characters in a file.
pub(super) fn result_size() -> MetaObject {
    let size = (
        "anthropic/maxResultSizeChars".to_owned(),
        RESULT_BUDGET.into(),
    );
    MetaObject(JsonObject::from_iter([size]))
}

/// Removes n8n's keys, except those that the tool declares as its own.
pub(super) fn remove_n8n_keys(arguments: &mut JsonObject, is_declared: impl Fn(&str) -> bool) {
    if N8N_KEYS.iter().any(|key| arguments.contains_key(*key)) {
        for key in N8N_KEYS.into_iter().chain(N8N_PLAIN_KEYS) {
            if !is_declared(key) {
                arguments.shift_remove(key);
            }
        }
    }
}
