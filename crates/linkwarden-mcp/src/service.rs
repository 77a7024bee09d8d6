//! The state that all tools share.

use mcp_kit::ToolError;

use crate::api::{Api, ApiError};
use crate::mirror::Mirror;
use crate::reading::Reader;
use crate::store::DataDir;
use crate::write::Writes;

/// The server.
pub struct Linkwarden {
    pub(crate) api: Api,
    #[expect(dead_code, reason = "the copy and the history will use it")]
    pub(crate) data: DataDir,
    pub(crate) library: Mirror,
    pub(crate) writes: Writes,
    pub(crate) reader: Reader,
}

impl From<ApiError> for ToolError {
    fn from(error: ApiError) -> Self {
        Self::new(error.to_string())
    }
}
