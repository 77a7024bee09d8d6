//! Sending a change, and finding out what became of it.
//!
//! Rustpad has no error messages and applies an edit as often as it is sent, so after a dropped
//! socket only the log can say whether to send it again.

use std::{sync::Arc, time::Duration};

use mcp_kit::scaled;
use tokio::time::{Instant, sleep, timeout_at};

use super::{
    connection::Role,
    error::SocketError,
    instance::Client,
    pool::Lease,
    wire::{self, Outgoing},
};
use crate::pad::{
    edit::Edit,
    highlight::Highlight,
    id::PadId,
    log::{Author, Snapshot},
    state::Pad,
};

const INQUIRY_PATIENCE: Duration = Duration::from_secs(5);
/// With less time left, a look could end in giving up on a sound connection.
const LAST_LOOK: Duration = Duration::from_millis(500);
const INQUIRY_PAUSE: Duration = Duration::from_millis(25);

pub(crate) enum Delivery {
    /// The edit is the operation at `index` in this connection's log.
    Landed {
        lease: Lease,
        index: usize,
    },
    /// The edit was not applied and never will be.
    Lost,
    Unknown(WhyUnknown),
}

/// Why the fate of an edit is not known.
#[derive(Debug, thiserror::Error)]
pub(crate) enum WhyUnknown {
    #[error("Rustpad restarted or the pad expired meanwhile, so its log no longer tells.")]
    Reset,
    #[error("Rustpad has not applied it so far, but may yet.")]
    Pending,
    #[error("The pad cannot be opened again: {0}")]
    Unreachable(SocketError),
}

/// What one look at the log shows of an edit that was sent on an earlier connection.
enum Trace {
    At(usize),
    Reset,
    None { sender_is_gone: bool },
}

impl Client {
    /// Sends an edit of `base`, which must be a text of this writer's log, and knows what it
    /// can of its fate by `deadline`.
    pub(crate) async fn deliver(
        &self,
        id: &PadId,
        lease: Lease,
        base: &Snapshot,
        edit: &Edit,
        deadline: Instant,
    ) -> Delivery {
        let Some(sender) = lease.me().filter(|_| !lease.has_ended()) else {
            return Delivery::Lost;
        };
        let revision = base.revision;
        let operation = wire::operation(&base.text, edit);
        lease
            .send_named(&Outgoing::Edit {
                revision,
                operation,
            })
            .await;
        let acknowledged = lease.wait(|status| status.own_edit.filter(|&index| index >= revision));
        if let Ok(Ok(index)) = timeout_at(answer_due(deadline), acknowledged).await {
            self.remember(id, &lease).await;
            return Delivery::Landed { lease, index };
        }
        lease.abandon(SocketError::Dropped);

        let inserted: String = edit
            .splices()
            .iter()
            .map(|splice| splice.text.as_str())
            .collect();
        let sent = Sent {
            on: lease,
            sender,
            revision,
            inserted: inserted.into(),
        };
        let deadline = deadline.min(Instant::now() + scaled(INQUIRY_PATIENCE));
        self.inquire(id, &sent, deadline)
            .await
            .unwrap_or_else(|error| Delivery::Unknown(WhyUnknown::Unreachable(error)))
    }

    async fn inquire(
        &self,
        id: &PadId,
        sent: &Sent,
        deadline: Instant,
    ) -> Result<Delivery, SocketError> {
        // The notice that the sender has left can overtake its last edit, so absence counts
        // only on the look after.
        let mut was_gone = false;
        loop {
            let lease = self.open_as(id, Role::Reader, deadline).await?;
            match sent.trace(&lease).await {
                Trace::At(index) => return Ok(Delivery::Landed { lease, index }),
                Trace::Reset => return Ok(Delivery::Unknown(WhyUnknown::Reset)),
                Trace::None { .. } if was_gone => return Ok(Delivery::Lost),
                Trace::None { .. } if Instant::now() + scaled(LAST_LOOK) > deadline => {
                    return Ok(Delivery::Unknown(WhyUnknown::Pending));
                }
                Trace::None {
                    sender_is_gone: true,
                } => was_gone = true,
                Trace::None {
                    sender_is_gone: false,
                } => sleep(INQUIRY_PAUSE).await,
            }
        }
    }

    /// Sets the language, and gives the connection that saw it set. After a drop it is sent once
    /// more if the pad has another, since a late first copy would do no harm. After an error it
    /// may or may not be set.
    pub(crate) async fn set_language(
        &self,
        id: &PadId,
        lease: Lease,
        language: &str,
    ) -> Result<Lease, SocketError> {
        let deadline = self.deadline();
        if self
            .send_language(&lease, language, answer_due(deadline))
            .await
            .is_ok()
        {
            return Ok(lease);
        }
        let lease = self.open_to_write(id, deadline).await?;
        if lease.pad.lock().await.language.as_deref() != Some(language) {
            self.send_language(&lease, language, deadline).await?;
        }
        Ok(lease)
    }

    /// Selects a passage, and waits until Rustpad has read that.
    pub(crate) async fn point(
        &self,
        lease: &Lease,
        passage: &Highlight,
    ) -> Result<(), SocketError> {
        lease.drop_unsent_highlight();
        let carets = passage.now(&lease.pad.lock().await.log).collect();
        lease.send_named(&Outgoing::CursorData(carets)).await;
        lease.sync(Role::Reader).await
    }

    async fn send_language(
        &self,
        lease: &Lease,
        language: &str,
        due: Instant,
    ) -> Result<(), SocketError> {
        let (before, patience) = (lease.status().languages, due - Instant::now());
        lease.send_named(&Outgoing::SetLanguage(language)).await;
        let echoed = async {
            // The pong shows that ours was read, since the echo could be someone else's.
            lease.sync(Role::Writer).await?;
            lease
                .wait(|status| (status.languages > before).then_some(()))
                .await
        };
        let silent = SocketError::TimedOut(patience);
        timeout_at(due, echoed)
            .await
            .unwrap_or_else(|_| Err(lease.abandon(silent)))
    }
}

/// Leaves a third of the time for finding out, should no answer come.
fn answer_due(deadline: Instant) -> Instant {
    deadline - deadline.duration_since(Instant::now()) / 3
}

struct Sent {
    on: Lease,
    sender: Author,
    revision: usize,
    inserted: Arc<str>,
}

impl Sent {
    async fn trace(&self, lease: &Lease) -> Trace {
        let (sender, revision, inserted) = (self.sender, self.revision, Arc::clone(&self.inserted));
        // Numbers only rise, until a reset hands them out again.
        if lease.me() <= Some(sender) {
            return Trace::Reset;
        }
        let earlier = Arc::clone(&self.on.pad).lock_owned().await;
        let look = move |pad: &Pad| {
            if !pad.log.continues(&earlier.log) {
                return Trace::Reset;
            }
            match pad
                .log
                .authors(revision)
                .find(|&(_, author)| author == sender)
            {
                Some((index, _)) if pad.log.inserted_by(index) == *inserted => Trace::At(index),
                Some(_) => Trace::Reset,
                None => Trace::None {
                    sender_is_gone: !pad.people.is_present(sender),
                },
            }
        };
        lease.with_pad(0, look).await
    }
}
