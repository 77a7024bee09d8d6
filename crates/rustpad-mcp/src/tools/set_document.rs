//! `set_document`.

use std::sync::Arc;

use mcp_kit::{Approval, Call, GuardedTool, Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::{
    arguments::{self, Id},
    guarded::{Guarded, Proposal, Request, rewrite},
    report::Written,
    versions::Versions,
};
use crate::{
    pad::{draft::Draft, state::Pad, version::Version},
    question::Action,
    server::Rustpad,
};

pub(crate) struct SetDocument;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    id: Id,
    /// The whole new text. "" empties the pad.
    text: String,
    /// The version that you read. What others typed since is then kept, and an overlap is refused.
    base_version: Option<String>,
}

struct NewText {
    text: String,
    base: Option<Version>,
    versions: Versions,
}

impl Request for NewText {
    fn input_bytes(&self) -> usize {
        self.text.len()
    }

    fn draft(&self, pad: &Pad) -> Result<(Draft, Option<Action>), ToolError> {
        let base = self
            .base
            .map(|base| self.versions.find(pad, "base_version", base));
        let draft = rewrite(pad, base.transpose()?, &self.text);
        let action = match (self.base, self.text.is_empty()) {
            (Some(_), _) => "Merge a new text into",
            (None, false) => "Replace the text of",
            (None, true) => "Empty",
        };
        Ok((
            draft,
            (pad.log.head().version.chars > 0).then(|| Action::new(action)),
        ))
    }
}

impl GuardedTool for SetDocument {
    type Service = Rustpad;
    type Input = Input;
    type Output = Written;
    type Plan = Proposal;
    const SPEC: Spec = Spec::write(
        "set_document",
        "Rewrite a pad",
        "Replace a pad's whole text, by the smallest edit. Pass base_version, or what people typed since your read \
         is overwritten. Asks for approval unless the pad is empty.",
    )
    .destructive()
    .idempotent()
    .essential();

    fn queue(service: &Rustpad, input: &Input) -> Option<String> {
        service.queue_key(&input.id.0)
    }

    async fn plan(service: &Arc<Rustpad>, input: Input, call: &Call) -> Guarded {
        let id = service.pad_id(&input.id.0)?;
        let base = arguments::optional_version("base_version", input.base_version.as_deref())?;
        let versions = service.versions(&id);
        service
            .propose(
                id,
                NewText {
                    text: arguments::text("text", input.text)?,
                    base,
                    versions,
                },
                call,
            )
            .await
    }

    async fn apply(
        service: &Arc<Rustpad>,
        proposal: Proposal,
        approval: Approval,
        call: &Call,
    ) -> Guarded {
        service.carry_out(proposal, approval, call).await
    }
}
