//! `revert_document`.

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
    pad::{
        draft::{Draft, Earlier},
        state::Pad,
        version::Version,
        wipe,
    },
    question::Action,
    server::Rustpad,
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
    versions: Versions,
}

impl Request for Revert {
    fn input_bytes(&self) -> usize {
        0
    }

    fn draft(&self, pad: &Pad) -> Result<(Draft, Option<Action>), ToolError> {
        let Self { to, from, .. } = *self;
        let target = self.versions.find(pad, "to_version", to)?;
        let base = from
            .map(|from| self.versions.find(pad, "from_version", from))
            .transpose()?;
        let action = match from {
            Some(from) => format!("Take back the change from version {to} to {from} in"),
            None => format!("Restore version {to} of"),
        };
        let restoring = match (&target, &base) {
            (Earlier::InLog(before), Some(Earlier::InLog(after))) => {
                wipe::restore(&pad.log, before, after)
            }
            _ => None,
        };
        let draft = match restoring {
            Some(edit) => Draft::exact(&pad.log.head(), edit, None),
            None => rewrite(pad, base, target.text()),
        };
        Ok((draft, Some(Action::new(action))))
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
        service.queue_key(&input.id.0)
    }

    async fn plan(service: &Arc<Rustpad>, input: Input, call: &Call) -> Guarded {
        let id = service.pad_id(&input.id.0)?;
        let to = arguments::version("to_version", &input.to_version)?;
        let from = arguments::optional_version("from_version", input.from_version.as_deref())?;
        let versions = service.versions(&id);
        service
            .propose(id, Revert { to, from, versions }, call)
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
