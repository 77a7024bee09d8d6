//! Writes that may remove text which the call does not name. Each is drafted against one text,
//! and what is approved is that draft: whatever people type afterwards is merged around it.

use std::{ops::ControlFlow, sync::Arc};

use mcp_kit::{Approval, Call, Question, Step, ToolError};

use super::{refusals, report::Written};
use crate::{
    pad::{
        draft::{Draft, Earlier, OnOverlap, Stale},
        id::PadId,
        state::Pad,
    },
    question::{self, Action},
    server::Rustpad,
    write::{Decision, Outcome, WhileTyping},
};

/// What a guarded tool was asked to do.
pub(in crate::tools) trait Request: Send + Sync + 'static {
    /// The size of the call's own text.
    fn input_bytes(&self) -> usize;

    /// The draft for the pad as it is now and, if it needs approval, what to ask.
    fn draft(&self, pad: &Pad) -> Result<(Draft, Option<Action>), ToolError>;
}

/// A draft that waits for its answer.
pub(crate) struct Proposal {
    id: PadId,
    request: Arc<dyn Request>,
    draft: Draft,
}

pub(in crate::tools) type Guarded = Result<Step<Proposal, Written>, ToolError>;

/// The draft that turns the pad into `text`: as a three-way merge if `text` was made from `base`.
pub(in crate::tools) fn rewrite(pad: &Pad, base: Option<Earlier>, text: &str) -> Draft {
    match base {
        Some(base) => Draft::rewrite(base, text, OnOverlap::Refuse),
        None => Draft::rewrite(Earlier::InLog(pad.log.head()), text, OnOverlap::KeepBoth),
    }
}

impl Rustpad {
    /// Writes at once if the request needs no approval, and otherwise asks.
    pub(in crate::tools) async fn propose(
        &self,
        id: PadId,
        request: impl Request,
        call: &Call,
    ) -> Guarded {
        let (input_bytes, pad_id) = (request.input_bytes(), id.clone());
        let request: Arc<dyn Request> = Arc::new(request);
        let step = self
            .write(&id, call, input_bytes, WhileTyping::Wait, move |pad| {
                decide(&pad_id, &request, pad, "")
            })
            .await?;
        Ok(self.reported(&id, step))
    }

    /// Writes an approved draft, or starts over if it can no longer be merged.
    pub(in crate::tools) async fn carry_out(
        &self,
        proposal: Proposal,
        _: Approval,
        call: &Call,
    ) -> Guarded {
        let (id, input_bytes) = (proposal.id.clone(), proposal.request.input_bytes());
        let merge_or_ask = move |pad: &Pad| {
            let why = match proposal.draft.rebase(&pad.log) {
                Ok(change) => return Ok(ControlFlow::Continue(change)),
                Err(Stale::BaseGone) => {
                    "Since the last question, the pad was reset and holds another text. "
                }
                Err(Stale::Overlap(_)) => {
                    "Since the last question, someone changed text that this replaces; their change would be lost. "
                }
            };
            decide(&proposal.id, &proposal.request, pad, why)
        };
        let step = self
            .write(&id, call, input_bytes, WhileTyping::Wait, merge_or_ask)
            .await?;
        Ok(self.reported(&id, step))
    }

    fn reported(
        &self,
        id: &PadId,
        step: ControlFlow<(Question, Proposal), Outcome>,
    ) -> Step<Proposal, Written> {
        match step {
            ControlFlow::Continue(outcome) => Step::Done(self.written(id, &outcome)),
            ControlFlow::Break((question, proposal)) => Step::Ask(question, proposal),
        }
    }
}

fn decide(
    id: &PadId,
    request: &Arc<dyn Request>,
    pad: &Pad,
    preface: &str,
) -> Decision<(Question, Proposal)> {
    let head = pad.log.head();
    let (draft, action) = request.draft(pad)?;
    let change = draft.rebase(&pad.log).map_err(|stale| match stale {
        Stale::Overlap(lines) => refusals::overlap(lines, head.version),
        Stale::BaseGone => ToolError::new("The text that the edit starts from is gone."),
    })?;
    let Some(action) = action.filter(|_| !change.edit.is_empty()) else {
        return Ok(ControlFlow::Continue(change));
    };

    let question = question::about_edit(
        id,
        pad,
        preface,
        &action,
        &change.edit,
        draft.mends(&pad.log),
    )?;
    Ok(ControlFlow::Break((
        question,
        Proposal {
            id: id.clone(),
            request: Arc::clone(request),
            draft: draft.narrowed_to(change, &pad.log),
        },
    )))
}
