//! `get_worker_stats`: how far the server's background worker has come.

use std::sync::Arc;

use mcp_kit::{Call, Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Linkwarden;

pub(crate) struct GetWorkerStats;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    /// The links of all accounts.
    archiving: Archiving,
    search_index: SearchIndex,
    note: Option<&'static str>,
}

#[derive(Serialize, JsonSchema)]
struct Archiving {
    pending: u64,
    done: u64,
    failed: u64,
}

#[derive(Serialize, JsonSchema)]
struct SearchIndex {
    pending: u64,
    done: u64,
}

impl Tool for GetWorkerStats {
    type Service = Linkwarden;
    type Input = Input;
    type Output = Output;
    const SPEC: Spec = Spec::read(
        "get_worker_stats",
        "Get the worker's queues",
        "How many links on the whole server await archiving or indexing. Administrator only.",
    );

    async fn run(service: &Arc<Linkwarden>, _: Input, _: &Call) -> Result<Output, ToolError> {
        let stats = service.api.worker_stats().await?.ok_or_else(|| {
            ToolError::new(
                "This account is not the instance's administrator, who alone may see the worker's \
                 queues. get_link shows how far one link's archiving has come.",
            )
        })?;
        let (link, search) = (stats.link, stats.search);
        Ok(Output {
            archiving: Archiving {
                pending: link.pending,
                done: link.done,
                failed: link.failed,
            },
            search_index: SearchIndex {
                pending: search.pending,
                done: search.done,
            },
            note: (search.pending > 0 && search.done == 0).then_some(
                "Without Meilisearch the search index stays pending for ever, which is harmless.",
            ),
        })
    }
}
