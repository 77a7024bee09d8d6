//! `get_tag`: one tag, with its archive settings.

use std::sync::Arc;

use mcp_kit::{Call, Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Linkwarden;
use crate::api::{TagId, UserId};

pub(crate) struct GetTag;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    tag_id: TagId,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    id: TagId,
    name: String,
    link_count: u32,
    owner_id: UserId,
    archive_as_screenshot: Option<bool>,
    archive_as_pdf: Option<bool>,
    archive_as_readable: Option<bool>,
    archive_as_monolith: Option<bool>,
    archive_as_wayback_machine: Option<bool>,
    ai_tag: Option<bool>,
}

impl Tool for GetTag {
    type Service = Linkwarden;
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec::read(
        "get_tag",
        "Get a tag",
        "Get one tag with its link count and archive settings. A setting that is absent is not set on the tag.",
    );

    async fn run(service: &Arc<Linkwarden>, input: Input, _: &Call) -> Result<Output, ToolError> {
        let id = input.tag_id;
        let tag = service.api.tag(id).await?;
        Ok(Output {
            id,
            name: tag.name,
            link_count: tag.link_count,
            owner_id: tag.owner_id,
            archive_as_screenshot: tag.settings.archive_as_screenshot,
            archive_as_pdf: tag.settings.archive_as_pdf,
            archive_as_readable: tag.settings.archive_as_readable,
            archive_as_monolith: tag.settings.archive_as_monolith,
            archive_as_wayback_machine: tag.settings.archive_as_wayback_machine,
            ai_tag: tag.settings.ai_tag,
        })
    }
}
