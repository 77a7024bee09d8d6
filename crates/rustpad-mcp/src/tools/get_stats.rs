//! `get_stats`.

use std::sync::Arc;

use jiff::Timestamp;
use mcp_kit::{Call, Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::server::Rustpad;

pub(super) struct GetStats;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    /// When Rustpad last started, in UTC.
    start_time: Option<String>,
    pads_in_memory: u64,
    /// 0 on an instance without a database.
    pads_saved: u64,
}

impl Tool for GetStats {
    type Service = Rustpad;
    type Input = Input;
    type Output = Output;
    const SPEC: Spec = Spec::read(
        "get_stats",
        "Instance statistics",
        "When the Rustpad instance started, and how many pads it has in memory and saved. Pads cannot be listed.",
    );

    async fn run(service: &Arc<Rustpad>, _: Input, _: &Call) -> Result<Output, ToolError> {
        let stats = service.client.stats().await?;
        Ok(Output {
            start_time: Timestamp::from_second(stats.start_time)
                .ok()
                .map(|time| time.to_string()),
            pads_in_memory: stats.num_documents,
            pads_saved: stats.database_size,
        })
    }
}
