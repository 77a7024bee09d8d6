//! `revert_document`.

use std::sync::Arc;

use mcp_kit::{Approval, Call, GuardedTool, Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::{
    arguments::{self, Id},
    guarded::{Guarded, Proposal, Request, rewrite},
    refusals::find_version,
    report::Written,
};
use crate::{
    Rustpad,
    pad::{Pad, draft::Draft, version::Version},
};

pub(super) struct RevertDocument;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    id: Id,
    /// The version before the change, such as a write's previous_version.
    to_version: String,
    /// The version after the change. Without it, everything since to_version is taken back.
    from_version: Option<String>,
}

struct Revert {
    to: Version,
    from: Option<Version>,
}

impl Request for Revert {
    fn input_bytes(&self) -> usize {
        0
    }

    fn draft(&self, pad: &Pad) -> Result<(Draft, Option<String>), ToolError> {
        let Self { to, from } = *self;
        let target = find_version(pad, "to_version", to)?;
        let action = match from {
            Some(from) => format!("Take back the change from version {to} to {from} in"),
            None => format!("Restore version {to} of"),
        };
        Ok((
            rewrite(pad, "from_version", from, &target.text)?,
            Some(action),
        ))
    }
}

impl GuardedTool for RevertDocument {
    type Service = Rustpad;
    type Input = Input;
    type Output = Written;
    type Plan = Proposal;
    const SPEC: Spec = Spec::write(
        "revert_document",
        "Take back a change to a pad",
        "Take back the change between two versions of a pad and keep later edits, or restore an earlier version. \
         Asks for approval.",
    )
    .destructive()
    .extra();

    fn queue(service: &Rustpad, input: &Input) -> Option<String> {
        service.turn(&input.id)
    }

    async fn plan(service: &Arc<Rustpad>, input: Input, call: &Call) -> Guarded {
        let id = service.pad_id(&input.id.0)?;
        let to = arguments::version("to_version", &input.to_version)?;
        let from = arguments::optional_version("from_version", input.from_version.as_deref())?;
        service.propose(id, Revert { to, from }, call).await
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
