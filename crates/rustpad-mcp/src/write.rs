//! The one way in which text gets into a pad: catch up, decide, send, and find out what happened.

use std::{convert::Infallible, ops::ControlFlow, sync::Arc, time::Duration};

use mcp_kit::{Call, Effect, ToolError, scaled};
use tokio::time::{Instant, timeout_at};

use crate::{
    client::{Delivery, Lease, WhyUnknown},
    pad::{
        draft::Change,
        edit::{Edit, Size},
        highlight::Highlight,
        id::PadId,
        log::Snapshot,
        receipt::Receipt,
        state::Pad,
        text::MAX_CHARS,
        typing::{self, Typing},
    },
    server::Rustpad,
};

/// Typing has paused once no key has come for this long.
pub(crate) const TYPING_PAUSE: Duration = Duration::from_millis(1_500);
/// How long a sentence that was unfinished when the socket opened is watched for another key.
const FIRST_KEY_WAIT: Duration = Duration::from_millis(750);
const LONGEST_WAIT_FOR_PAUSE: Duration = Duration::from_secs(4);
/// How often a change that provably did not land is sent, and how much of the deadline must be left.
const ATTEMPTS: usize = 3;
const TIME_FOR_AN_ATTEMPT: Duration = Duration::from_secs(3);
/// A browser goes through the whole text for each splice, and would freeze on many more.
const MAX_SPLICES: usize = 1_000;
/// The most that Rustpad let a pad hold before February 2025.
const OLD_MAX_CHARS: usize = 100_000;

pub(crate) const RELOAD_TABS: &str = "Rustpad has restarted or reloaded this pad. Browser tabs that \
    were open before then must reload: until they do, they show old text and lose what is typed.";

/// A finished write.
pub(crate) struct Outcome {
    pub(crate) receipt: Receipt,
    pub(crate) size: Size,
    pub(crate) matches: Option<usize>,
    /// The names of the people whose cursor it moved.
    pub(crate) moved_cursors: Vec<String>,
    /// Someone was still typing there when the wait for a pause ended.
    pub(crate) interrupted: bool,
    pub(crate) tabs_must_reload: bool,
    /// Why the text could not be kept.
    pub(crate) not_kept: Option<String>,
}

impl Outcome {
    fn new(receipt: Receipt, matches: Option<usize>) -> Self {
        Self {
            receipt,
            size: Size::default(),
            matches,
            moved_cursors: Vec::new(),
            interrupted: false,
            tabs_must_reload: false,
            not_kept: None,
        }
    }
}

/// What to do with the pad as it is: make a change, or stop with something else, such as a question.
pub(crate) type Decision<Stop> = Result<ControlFlow<Stop, Change>, ToolError>;

/// What a write does while someone types in the place that it changes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum WhileTyping {
    Wait,
    Write,
}

enum Prepared<Stop> {
    Stopped(Stop),
    NoChange(Outcome),
    Ready(Ready),
}

/// A change as it goes out, with the text that it was written for.
struct Ready {
    base: Arc<Snapshot>,
    change: Change,
    size: Size,
    typing: Typing,
    moved_cursors: Vec<String>,
}

/// What `edit` would remove and insert, if the pad has room for it.
pub(crate) fn size_within_limit(base: &Snapshot, edit: &Edit) -> Result<Size, ToolError> {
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
    pub(crate) async fn write_named(
        &self,
        id: &PadId,
        call: &Call,
        input_bytes: usize,
        edit: impl Fn(&Pad) -> Result<Edit, ToolError> + Send + Sync + 'static,
    ) -> Result<Outcome, ToolError> {
        let decide = move |pad: &Pad| Ok(ControlFlow::<Infallible, _>::Continue(edit(pad)?.into()));
        let ControlFlow::Continue(outcome) = self
            .write(id, call, input_bytes, WhileTyping::Wait, decide)
            .await?;
        Ok(outcome)
    }

    /// Makes the change that `decide` picks for the pad's present state. After a wait, or if the
    /// change provably did not land, `decide` is asked again, since the pad may have moved on.
    pub(crate) async fn write<Stop: Send + 'static>(
        &self,
        id: &PadId,
        call: &Call,
        input_bytes: usize,
        while_typing: WhileTyping,
        decide: impl Fn(&Pad) -> Decision<Stop> + Send + Sync + 'static,
    ) -> Result<ControlFlow<Stop, Outcome>, ToolError> {
        let decide = Arc::new(decide);
        // All attempts share one deadline. It starts at the first, since a long log is slow to open.
        let (mut attempts, mut shared_deadline, mut wait_ends) = (0, None, None);
        loop {
            let open_by = shared_deadline.unwrap_or_else(|| self.client.deadline());
            let lease = self.open_to_write(id, call, open_by).await?;
            let decide = Arc::clone(&decide);
            let prepared = lease.with_pad(input_bytes, move |pad| prepare(pad, decide(pad)?));
            let ready = match prepared.await? {
                Prepared::Stopped(stop) => return Ok(ControlFlow::Break(stop)),
                Prepared::NoChange(outcome) => return Ok(ControlFlow::Continue(outcome)),
                Prepared::Ready(ready) => ready,
            };
            let pause_at = self
                .pause_expected(id, &lease, &ready)
                .filter(|_| while_typing == WhileTyping::Wait);
            if let Some(pause_at) = pause_at.filter(|_| attempts == 0) {
                let now = Instant::now();
                let ends = *wait_ends.get_or_insert(now + scaled(LONGEST_WAIT_FOR_PAUSE));
                if now < ends {
                    let edited = lease.edited_after(ready.base.revision);
                    let until = pause_at.min(ends);
                    if call
                        .wait_for(timeout_at(until, edited), Duration::MAX)
                        .await
                        .is_none()
                    {
                        // The server is about to exit.
                        wait_ends = Some(now);
                    }
                    continue;
                }
            }

            call.ensure_active()?;
            attempts += 1;
            let deadline = *shared_deadline.get_or_insert_with(|| self.client.deadline());
            let Ready {
                base, change, size, ..
            } = &ready;
            match self
                .client
                .deliver(id, lease, base, &change.edit, deadline)
                .await
            {
                Delivery::Landed { lease, index } => {
                    let outcome = self.landed(id, &lease, ready, index).await;
                    let interrupted = pause_at.is_some();
                    return Ok(ControlFlow::Continue(Outcome {
                        interrupted,
                        ..outcome
                    }));
                }
                Delivery::Unknown(why) => return Err(unknown(&why, base)),
                Delivery::Lost
                    if attempts < ATTEMPTS
                        && Instant::now() + scaled(TIME_FOR_AN_ATTEMPT) < deadline => {}
                Delivery::Lost => {
                    return Err(lost(base.version.chars + size.inserted - size.removed));
                }
            }
        }
    }

    /// When the typing at the change's place will count as paused, unless it does already.
    fn pause_expected(&self, id: &PadId, lease: &Lease, ready: &Ready) -> Option<Instant> {
        let after_key = ready.typing.last_key.map(|key| key + scaled(TYPING_PAUSE));
        let after_opening = ready.typing.unfinished.then(|| {
            let since = self.client.seen.unchanged_since(id, ready.base.version);
            let opened_at = lease.opened_at();
            since.map_or(opened_at, |since| since.min(opened_at)) + scaled(FIRST_KEY_WAIT)
        });
        after_key
            .max(after_opening)
            .filter(|&time| time > Instant::now())
    }

    /// Shows people the change that became the operation at `index`, and keeps its texts.
    async fn landed(&self, id: &PadId, lease: &Lease, ready: Ready, index: usize) -> Outcome {
        let Ready {
            base,
            change,
            size,
            moved_cursors,
            ..
        } = ready;
        let matches = change.matches;
        let look = move |pad: &Pad| {
            let receipt = Receipt::landed(&pad.log, base, &change, index);
            (
                receipt,
                Highlight::of_operation(&pad.log, index),
                pad.has_stale_tab(),
                pad.may_have_stale_tab(),
            )
        };
        let (receipt, highlight, has_stale_tab, may_have_stale_tab) = lease.with_pad(0, look).await;
        lease.highlight(highlight).await;
        let texts = [&receipt.before, &receipt.after].map(Arc::clone);
        Outcome {
            size,
            moved_cursors,
            tabs_must_reload: self.client.seen.take_reset(id, may_have_stale_tab) || has_stale_tab,
            not_kept: self
                .keep(id, texts)
                .await
                .err()
                .map(|error| error.to_string()),
            ..Outcome::new(receipt, matches)
        }
    }

    pub(crate) async fn write_language(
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
                    .and("Setting the language again is safe.")
                    .with_effect(Effect::Unknown)
            })?;
        Ok(lease
            .with_pad(0, |pad| {
                Outcome::new(Receipt::unchanged(&pad.log, false), None)
            })
            .await)
    }

    pub(crate) async fn open_to_write(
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

fn prepare<Stop>(
    pad: &Pad,
    decision: ControlFlow<Stop, Change>,
) -> Result<Prepared<Stop>, ToolError> {
    let mut change = match decision {
        ControlFlow::Break(stop) => return Ok(Prepared::Stopped(stop)),
        ControlFlow::Continue(change) if change.edit.is_empty() => {
            let receipt = Receipt::unchanged(&pad.log, change.merged);
            return Ok(Prepared::NoChange(Outcome::new(receipt, change.matches)));
        }
        ControlFlow::Continue(change) => change,
    };
    let base = pad.log.head();
    let size = size_within_limit(&base, &change.edit)?;
    if change.edit.splices().len() > MAX_SPLICES {
        change.edit = change
            .edit
            .in_at_most(MAX_SPLICES, &base.text, &pad.cursor_positions());
    }
    change.edit = change.edit.without_new_crlf(&base.text);
    Ok(Prepared::Ready(Ready {
        typing: typing::at(pad, &change.edit),
        moved_cursors: typing::moved_cursors(pad, &change.edit),
        base,
        change,
        size,
    }))
}

fn unknown(why: &WhyUnknown, base: &Snapshot) -> ToolError {
    ToolError::new(format!(
        "The connection was lost after the edit was sent, before Rustpad confirmed it. {why} Read the pad: \
         a repeat could make the edit twice. Before it, the pad was at version {}.",
        base.version
    )).with_effect(Effect::Unknown)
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
