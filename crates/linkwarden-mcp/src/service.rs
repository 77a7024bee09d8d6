//! The state that all tools share.

use std::sync::Arc;

use mcp_kit::ToolError;

use crate::api::{Api, ApiError};
use crate::reading::Reader;
use crate::store::DataDir;
use crate::sync::Library;
use crate::write::turn::Writes;

/// The server.
pub struct Linkwarden {
    pub(crate) api: Api,
    pub(crate) data: Arc<DataDir>,
    pub(crate) library: Library,
    pub(crate) writes: Writes,
    pub(crate) reader: Arc<Reader>,
}

impl From<ApiError> for ToolError {
    fn from(error: ApiError) -> Self {
        Self::new(error.to_string())
    }
}
