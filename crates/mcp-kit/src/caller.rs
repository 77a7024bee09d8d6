//! What the transport knows about whoever makes a call.

use tokio_util::sync::CancellationToken;

/// Whose request it is. Sessions, open questions and confirmation tokens belong to one principal.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Principal {
    /// Whoever started the process, or has its fixed HTTP token.
    #[default]
    Operator,
    /// The subject of an OAuth access token.
    User(String),
}

#[derive(Debug, Clone, Default)]
pub(crate) struct Caller {
    pub(crate) principal: Principal,
    /// Cancelled when the connection that waits for the result closes.
    pub(crate) disconnected: CancellationToken,
    /// How much content fits a result, in UTF-8 bytes, if the client is known to cut longer ones.
    pub(crate) max_content_bytes: Option<usize>,
}
