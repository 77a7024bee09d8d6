//! The one way in which text gets into a pad: catch up, decide, send, and find out what happened.

use std::{convert::Infallible, ops::ControlFlow, sync::Arc, time::Duration};

use mcp_kit::{Call, Step, ToolError};
use tokio::time::Instant;

use crate::{
    Rustpad,
    client::{Delivery, Doubt, Lease},
    pad::{
        MAX_CHARS, Pad,
        draft::Change,
        edit::{Edit, Size},
        id::PadId,
        log::Snapshot,
        receipt::Receipt,
    },
};

/// How often a change that provably did not land is sent, and how much of the deadline must be left.
const ATTEMPTS: usize = 3;
const TIME_FOR_AN_ATTEMPT: Duration = Duration::from_secs(3);
/// A browser goes through the whole text for each splice, and would freeze on many more.
const MAX_SPLICES: usize = 1_000;
/// The most that Rustpad let a pad hold before February 2025.
const OLD_MAX_CHARS: usize = 100_000;

/// A finished write.
pub(in crate::tools) struct Outcome {
    pub(in crate::tools) receipt: Receipt,
    pub(in crate::tools) size: Size,
    pub(in crate::tools) matches: Option<usize>,
}

impl Outcome {
    fn unchanged(pad: &Pad, change: &Change) -> Self {
        Self {
            receipt: Receipt::unchanged(&pad.log, change.merged),
            size: Size::default(),
            matches: change.matches,
        }
    }
}

/// A change as it goes out, with the text that it was written for.
struct Ready {
    base: Arc<Snapshot>,
    change: Change,
    size: Size,
}

/// What `edit` would remove and insert, if the pad has room for it.
pub(super) fn size_within_limit(base: &Snapshot, edit: &Edit) -> Result<Size, ToolError> {
    let size = edit.size(&base.text);
    match base.version.chars + size.inserted - size.removed {
        0..=MAX_CHARS => Ok(size),
        chars => Err(ToolError::new(format!(
            "The pad would have {chars} characters, and Rustpad allows {MAX_CHARS}. Shorten the text \
             by {}, or go on in a new pad.",
            chars - MAX_CHARS
        ))),
    }
}

impl Rustpad {
    /// Makes an edit that removes nothing but what the call itself names.
    pub(in crate::tools) async fn write_named(
        &self,
        id: &PadId,
        call: &Call,
        input_bytes: usize,
        edit: impl Fn(&Pad) -> Result<Edit, ToolError> + Send + Sync + 'static,
    ) -> Result<Outcome, ToolError> {
        let decide = move |pad: &Pad| Ok(Step::<Infallible, _>::Done(edit(pad)?.into()));
        let Step::Done(outcome) = self.write(id, call, input_bytes, decide).await?;
        Ok(outcome)
    }

    /// Makes the change that `decide` picks for the pad's present state. If that provably did not
    /// land, `decide` is asked again, since the pad may have moved on.
    pub(super) async fn write<Plan: Send + 'static>(
        &self,
        id: &PadId,
        call: &Call,
        input_bytes: usize,
        decide: impl Fn(&Pad) -> Result<Step<Plan, Change>, ToolError> + Send + Sync + 'static,
    ) -> Result<Step<Plan, Outcome>, ToolError> {
        let decide = Arc::new(decide);
        // All attempts share one deadline. It starts at the first, since a long log is slow to open.
        let (mut attempts, mut shared_deadline) = (0, None);
        loop {
            let open_by = shared_deadline.unwrap_or_else(|| self.client.deadline());
            let lease = self.open_to_write(id, call, open_by).await?;
            let decide = Arc::clone(&decide);
            let prepared = lease
                .with_pad(input_bytes, move |pad| prepare(pad, decide(pad)?))
                .await?;
            let Ready { base, change, size } = match prepared {
                ControlFlow::Continue(ready) => ready,
                ControlFlow::Break(nothing_to_send) => return Ok(nothing_to_send),
            };
            let matches = change.matches;
            call.ensure_active()?;
            attempts += 1;
            let deadline = *shared_deadline.get_or_insert_with(|| self.client.deadline());
            match self
                .client
                .deliver(id, lease, &base, &change.edit, deadline)
                .await
            {
                Delivery::Landed { lease, index } => {
                    let receipt = lease.with_pad(0, move |pad| {
                        Receipt::landed(&pad.log, base, &change, index)
                    });
                    return Ok(Step::Done(Outcome {
                        receipt: receipt.await,
                        size,
                        matches,
                    }));
                }
                Delivery::Unknown(doubt) => return Err(unknown(&doubt, &base)),
                Delivery::Lost
                    if attempts < ATTEMPTS && Instant::now() + TIME_FOR_AN_ATTEMPT < deadline => {}
                Delivery::Lost => {
                    return Err(lost(base.version.chars + size.inserted - size.removed));
                }
            }
        }
    }

    pub(in crate::tools) async fn write_language(
        &self,
        id: &PadId,
        call: &Call,
        language: &str,
    ) -> Result<Outcome, ToolError> {
        let lease = self.open_to_write(id, call, self.client.deadline()).await?;
        call.ensure_active()?;
        let lease = self
            .client
            .set_language(id, lease, language)
            .await
            .map_err(|error| {
                ToolError::from(error)
                    .and("Whether the language was set is unknown; setting it again is safe.")
            })?;
        Ok(lease
            .with_pad(0, |pad| Outcome::unchanged(pad, &Change::default()))
            .await)
    }

    async fn open_to_write(
        &self,
        id: &PadId,
        call: &Call,
        deadline: Instant,
    ) -> Result<Lease, ToolError> {
        tokio::select! {
            opened = self.client.open_to_write(id, deadline) => opened.map_err(ToolError::from),
            () = call.cancelled() => Err(ToolError::cancelled()),
        }
    }
}

fn prepare<Plan>(
    pad: &Pad,
    decision: Step<Plan, Change>,
) -> Result<ControlFlow<Step<Plan, Outcome>, Ready>, ToolError> {
    let mut change = match decision {
        Step::Ask(question, plan) => return Ok(ControlFlow::Break(Step::Ask(question, plan))),
        Step::Done(change) if change.edit.is_empty() => {
            return Ok(ControlFlow::Break(Step::Done(Outcome::unchanged(
                pad, &change,
            ))));
        }
        Step::Done(change) => change,
    };
    let base = pad.log.head();
    let size = size_within_limit(&base, &change.edit)?;
    change.edit = change
        .edit
        .in_at_most(MAX_SPLICES, &base.text)
        .without_new_crlf(&base.text);
    Ok(ControlFlow::Continue(Ready { base, change, size }))
}

fn unknown(doubt: &Doubt, base: &Snapshot) -> ToolError {
    ToolError::new(format!(
        "The connection was lost after the edit was sent, and whether it landed is unknown. {doubt} Read the pad \
         before you repeat the edit, or it may be made twice. Before it, the pad was at version {}.",
        base.version
    )).with_effect(mcp_kit::Effect::Unknown)
}

fn lost(chars: usize) -> ToolError {
    let error = ToolError::new("Rustpad closed the connection instead of accepting the edit.");
    if chars > OLD_MAX_CHARS {
        error.and(&format!(
            "The pad would have {chars} characters, and releases before February 2025 stop at about 100 KB. \
             Shorten the text, or have Rustpad updated."
        ))
    } else {
        error.and(
            "Try again; if it keeps happening, a proxy may limit the size of WebSocket messages.",
        )
    }
}
