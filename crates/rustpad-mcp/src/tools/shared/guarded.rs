//! Writes that may remove text which the call does not name. Each is drafted against one text,
//! and what is approved is that draft: whatever people type afterwards is merged around it.

use std::sync::Arc;

use mcp_kit::{Approval, Call, Question, Service, Step, ToolError, Undo, shorten};

use super::{
    refusals::{self},
    report::Written,
    write::{Outcome, size_within_limit},
};
use crate::{
    Rustpad,
    pad::{
        Pad,
        draft::{Change, Draft, OnOverlap, Stale},
        id::PadId,
        version::Version,
    },
};

const ID_IN_QUESTION: usize = 80;

/// What a guarded tool was asked to do.
pub(in crate::tools) trait Request: Send + Sync + 'static {
    /// The size of the call's own text.
    fn input_bytes(&self) -> usize;

    /// The draft for the pad as it is now and, if it needs approval, the words for what it does,
    /// such as "Replace the text of".
    fn draft(&self, pad: &Pad) -> Result<(Draft, Option<String>), ToolError>;
}

/// A draft that waits for its answer.
pub(crate) struct Proposal {
    id: PadId,
    request: Arc<dyn Request>,
    draft: Draft,
}

pub(in crate::tools) type Guarded = Result<Step<Proposal, Written>, ToolError>;

/// The draft that turns the pad into `text`: as a three-way merge if the argument `name` gives
/// the version that `text` was made from.
pub(in crate::tools) fn rewrite(
    pad: &Pad,
    name: &str,
    base: Option<Version>,
    text: &str,
) -> Result<Draft, ToolError> {
    Ok(match base {
        Some(base) => Draft::rewrite(
            &*refusals::find_version(pad, name, base)?,
            text,
            OnOverlap::Refuse,
        ),
        None => Draft::rewrite(&pad.log.head(), text, OnOverlap::KeepBoth),
    })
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
            .write(&id, call, input_bytes, move |pad| {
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
                Ok(change) => return Ok(Step::Done(change)),
                Err(Stale::BaseGone) => {
                    "Since the last question, the pad was reset and holds another text. "
                }
                Err(Stale::Overlap(_)) => {
                    "Since the last question, someone changed text that this replaces; their change would be lost. "
                }
            };
            decide(&proposal.id, &proposal.request, pad, why)
        };
        let step = self.write(&id, call, input_bytes, merge_or_ask).await?;
        Ok(self.reported(&id, step))
    }

    fn reported(&self, id: &PadId, step: Step<Proposal, Outcome>) -> Step<Proposal, Written> {
        match step {
            Step::Done(outcome) => Step::Done(self.written(id, &outcome)),
            Step::Ask(question, proposal) => Step::Ask(question, proposal),
        }
    }
}

fn decide(
    id: &PadId,
    request: &Arc<dyn Request>,
    pad: &Pad,
    preface: &str,
) -> Result<Step<Proposal, Change>, ToolError> {
    let head = pad.log.head();
    let (draft, action) = request.draft(pad)?;
    let change = draft.rebase(&pad.log).map_err(|stale| match stale {
        Stale::Overlap(lines) => refusals::overlap(lines, head.version),
        Stale::BaseGone => ToolError::new("The text that the edit starts from is gone."),
    })?;
    let Some(action) = action.filter(|_| !change.edit.is_empty()) else {
        return Ok(Step::Done(change));
    };

    let size = size_within_limit(&head, &change.edit)?;
    let mut text = format!(
        "{preface}{action} pad {}. This removes {} of its {} characters and inserts {}.",
        shorten(&id.to_string(), ID_IN_QUESTION),
        size.removed,
        head.version.chars,
        size.inserted
    );
    if draft.mends(&pad.log) {
        text.push_str(
            " All of it is written anew, to mend the CRLF line ends that break browsers.",
        );
    }
    let others = pad
        .people
        .named()
        .filter(|&(_, name, _)| name != Rustpad::PROFILE.program);
    match others.count() {
        0 => {}
        1 => text.push_str(" 1 person has it open."),
        people => text.push_str(&format!(" {people} people have it open.")),
    }
    let undo = Undo::Possible(format!(
        "The present text can be brought back as version {} until Rustpad restarts or the pad expires.",
        head.version
    ));
    Ok(Step::Ask(
        Question::new(text, undo),
        Proposal {
            id: id.clone(),
            request: Arc::clone(request),
            draft: draft.narrowed_to(change, &pad.log),
        },
    ))
}
