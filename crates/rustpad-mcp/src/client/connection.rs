//! One open pad, as calls use it.

use std::{
    convert::Infallible,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use mcp_kit::{offload, scaled};
use tokio::{
    sync::{Mutex, OwnedSemaphorePermit, mpsc, watch},
    task::AbortHandle,
    time::{Instant, sleep, sleep_until, timeout},
};
use tokio_tungstenite::tungstenite::Message;

use super::{
    error::SocketError,
    socket::{self, Socket, Status},
    wire::{Carets, Outgoing},
};
use crate::pad::{
    highlight::Highlight,
    log::{Author, Snapshot},
    people::OUR_NAME,
    state::Pad,
};

/// A socket that has answered before and is now silent this long is taken for dead.
const PING_PATIENCE: Duration = Duration::from_secs(5);
/// Rustpad drops a browser that falls 16 cursor messages behind, so a burst of writes sends few.
const HIGHLIGHT_SPACING: Duration = Duration::from_millis(50);
const HUE: u32 = 24;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Reader,
    /// A writer leaves a mark: an empty cursor, which browsers do not draw. Rustpad lists it for
    /// exactly as long as it holds the socket, so a later connection can tell whether an edit
    /// sent on this one may still land.
    Writer,
}

/// Dropping it closes the socket.
pub(crate) struct Connection {
    pub(super) pad: Arc<Mutex<Pad>>,
    status: watch::Sender<Status>,
    outbox: mpsc::UnboundedSender<Vec<Message>>,
    highlight: watch::Sender<Option<Highlight>>,
    task: AbortHandle,
    opened_at: Instant,
    used: AtomicBool,
    pings: AtomicU64,
    announced: AtomicBool,
}

impl Connection {
    pub(super) fn start(socket: Socket, permit: OwnedSemaphorePermit) -> Self {
        let (pad, status) = (Arc::default(), watch::Sender::default());
        let (outbox, queued) = mpsc::unbounded_channel();
        let (followed, reported) = (Arc::clone(&pad), status.clone());
        let (highlight, highlights) = watch::channel(None);
        let shown = show_highlights(highlights, Arc::clone(&pad), outbox.downgrade());
        let task = tokio::spawn(async move {
            let reason = tokio::select! {
                reason = socket::serve(socket, queued, &followed, &reported) => reason,
                never = shown => match never {},
            };
            end(&reported, reason);
            drop(permit);
        });
        Self {
            pad,
            status,
            outbox,
            highlight,
            task: task.abort_handle(),
            opened_at: Instant::now(),
            used: false.into(),
            pings: 0.into(),
            announced: false.into(),
        }
    }

    /// Runs `work` on the pad as it is now. `input_bytes` is the size of what else it works on.
    pub(crate) async fn with_pad<T: Send + 'static>(
        &self,
        input_bytes: usize,
        work: impl FnOnce(&Pad) -> T + Send + 'static,
    ) -> T {
        let pad = Arc::clone(&self.pad).lock_owned().await;
        offload(pad.log.footprint() + input_bytes, move || work(&pad)).await
    }

    pub(crate) async fn head(&self) -> Arc<Snapshot> {
        self.pad.lock().await.log.head()
    }

    /// This connection's number in the pad.
    pub(crate) fn me(&self) -> Option<Author> {
        self.status.borrow().me
    }

    pub(crate) fn opened_at(&self) -> Instant {
        self.opened_at
    }

    pub(super) fn is_first_use(&self) -> bool {
        !self.used.swap(true, Relaxed)
    }

    /// Selects these places soon, without waiting for Rustpad.
    pub(crate) async fn highlight(&self, highlight: Highlight) {
        // The edit may have been sent on a connection that has ended since.
        let name = self.name_once().await;
        if !name.is_empty() {
            self.send(name);
        }
        self.highlight.send_replace(Some(highlight));
    }

    pub(super) fn drop_unsent_highlight(&self) {
        self.highlight.send_replace(None);
    }

    /// Waits until nobody has edited for `quiet`.
    pub(crate) async fn pause_in_typing(&self, quiet: Duration) {
        loop {
            let until = self.status.borrow().edited_at + quiet;
            if until <= Instant::now() {
                return;
            }
            sleep_until(until).await;
        }
    }

    pub(crate) async fn edited_after(&self, revision: usize) -> Result<(), SocketError> {
        self.wait(|status| (status.revision > revision).then_some(()))
            .await
    }

    /// Catches up. Nothing marks the end of the opening log, and an empty pad sends none, but
    /// Rustpad answers a ping only after every edit that it has accepted.
    pub(super) async fn sync(&self, role: Role) -> Result<(), SocketError> {
        let (ping, before) = (self.pings.fetch_add(1, Relaxed) + 1, self.status());
        let mut batch = Vec::new();
        if role == Role::Writer && !before.marked {
            batch.push(encode(&Outgoing::CursorData(Carets::default())));
        }
        batch.push(Message::Ping(ping.to_string().into()));
        self.send(batch);
        let caught_up = self.wait(|now| {
            let answered =
                now.pong >= ping && now.me.is_some() && (now.marked || role == Role::Reader);
            // What was answered on a socket that has ended since is no longer known to hold.
            (answered && now.ended.is_none()).then_some(())
        });
        if before.pong == 0 {
            return caught_up.await;
        }
        timeout(scaled(PING_PATIENCE), caught_up)
            .await
            .unwrap_or_else(|_| Err(self.abandon(SocketError::Dropped)))
    }

    /// Sends a change, the first one together with the name under which people see us.
    pub(super) async fn send_named(&self, change: &Outgoing<'_>) {
        let mut batch = self.name_once().await;
        batch.push(encode(change));
        self.send(batch);
    }

    async fn name_once(&self) -> Vec<Message> {
        let mut batch = Vec::new();
        if !self.announced.swap(true, Relaxed) {
            batch.push(encode(&Outgoing::ClientInfo {
                name: OUR_NAME,
                hue: HUE,
            }));
            // The echo of the name may come after the edit's, or with a dropped socket never.
            if let Some(me) = self.me() {
                let _ = self.pad.lock().await.people.name(me, OUR_NAME);
            }
        }
        batch
    }

    /// Waits until `found` gives a value, or the socket ends.
    pub(super) async fn wait<T>(
        &self,
        found: impl Fn(&Status) -> Option<T>,
    ) -> Result<T, SocketError> {
        let mut changes = self.status.subscribe();
        let status = changes
            .wait_for(|status| status.ended.is_some() || found(status).is_some())
            .await;
        let status = status.map_err(|_| SocketError::Dropped)?;
        found(&status).ok_or_else(|| status.ended.clone().unwrap_or(SocketError::Dropped))
    }

    pub(super) fn status(&self) -> Status {
        self.status.borrow().clone()
    }

    pub(super) fn has_ended(&self) -> bool {
        self.status.borrow().ended.is_some() || self.task.is_finished()
    }

    /// Closes the socket at once, and gives `reason` to all who wait on it.
    pub(super) fn abandon(&self, reason: SocketError) -> SocketError {
        self.task.abort();
        end(&self.status, reason.clone());
        reason
    }

    fn send(&self, batch: Vec<Message>) {
        if self.outbox.send(batch).is_err() {
            end(&self.status, SocketError::Dropped);
        }
    }
}

async fn show_highlights(
    mut highlights: watch::Receiver<Option<Highlight>>,
    pad: Arc<Mutex<Pad>>,
    outbox: mpsc::WeakUnboundedSender<Vec<Message>>,
) -> Infallible {
    while highlights.changed().await.is_ok() {
        let pad = pad.lock().await;
        let highlight = highlights.borrow_and_update().clone();
        if let Some((highlight, outbox)) = highlight.zip(outbox.upgrade()) {
            let carets = Outgoing::CursorData(highlight.now(&pad.log).collect());
            let _ = outbox.send(vec![encode(&carets)]);
        }
        drop(pad);
        sleep(HIGHLIGHT_SPACING).await;
    }
    std::future::pending().await
}

fn end(status: &watch::Sender<Status>, reason: SocketError) {
    status.send_modify(|status| {
        status.ended.get_or_insert(reason);
    });
}

fn encode(message: &Outgoing<'_>) -> Message {
    // Numbers and strings always encode.
    Message::text(serde_json::to_string(message).unwrap_or_default())
}
