//! The open pads. Opening one downloads its whole log, so it stays open for the next call.

use std::{
    cmp::Reverse,
    collections::HashMap,
    ops::Deref,
    sync::{Arc, Weak},
    time::Duration,
};

use mcp_kit::scaled;
use parking_lot::Mutex;
use tokio::{
    sync::{OnceCell, Semaphore},
    time::{Instant, sleep},
};

use super::{
    connection::Connection,
    error::{MAX_OPEN, SocketError},
    socket::Socket,
};
use crate::pad::id::PadId;

const MAX_IDLE: usize = 8;
/// The logs of idle pads, as downloaded. The pad used last stays open whatever its size.
const MAX_IDLE_BYTES: usize = 16 << 20;
const IDLE_TIME: Duration = Duration::from_secs(30);
const SWEEP_EVERY: Duration = Duration::from_secs(1);

/// Calls that want a pad while it is being opened share the one attempt.
type Opening = Arc<OnceCell<Arc<Connection>>>;

struct Slot {
    opening: Opening,
    last_used: Instant,
    /// It is not closed for idleness before this time.
    wanted_until: Instant,
}

impl Slot {
    fn new() -> Self {
        Self {
            opening: Opening::default(),
            last_used: Instant::now(),
            wanted_until: Instant::now(),
        }
    }

    fn has_idled_too_long(&self) -> bool {
        Instant::now() >= self.wanted_until.max(self.last_used + scaled(IDLE_TIME))
    }

    fn is_idle(&self) -> bool {
        Arc::strong_count(&self.opening) == 1
    }

    fn live(&self) -> Option<&Connection> {
        self.opening
            .get()
            .map(Arc::as_ref)
            .filter(|connection| !connection.has_ended())
    }
}

pub(super) struct Pool {
    slots: Mutex<Slots>,
    permits: Arc<Semaphore>,
}

#[derive(Default)]
struct Slots {
    by_pad: HashMap<PadId, Slot>,
    is_swept: bool,
}

impl Default for Pool {
    fn default() -> Self {
        Self {
            slots: Mutex::default(),
            permits: Arc::new(Semaphore::new(MAX_OPEN)),
        }
    }
}

impl Pool {
    /// The pad's connection, made with `connect` unless one is open.
    pub(super) async fn lease<Connecting>(
        self: &Arc<Self>,
        id: &PadId,
        connect: impl FnOnce() -> Connecting,
    ) -> Result<Lease, SocketError>
    where
        Connecting: Future<Output = Result<Socket, SocketError>>,
    {
        let opening = self.opening(id);
        let open = || async {
            let permit = Arc::clone(&self.permits)
                .acquire_owned()
                .await
                .map_err(|_| SocketError::TooManyPads)?;
            Ok::<_, SocketError>(Arc::new(Connection::start(connect().await?, permit)))
        };
        let connection = Arc::clone(opening.get_or_try_init(open).await?);
        Ok(Lease {
            connection,
            opening: Some(opening),
            id: id.clone(),
            pool: Arc::clone(self),
        })
    }

    /// Closes a pad that did not open in time, so that the next call starts afresh.
    pub(super) fn give_up_on(&self, id: &PadId, deadline: Duration) -> SocketError {
        match self.slots.lock().by_pad.get(id).and_then(Slot::live) {
            Some(connection) => connection.abandon(SocketError::TimedOut(deadline)),
            None if self.permits.available_permits() == 0 => SocketError::TooManyPads,
            None => SocketError::TimedOut(deadline),
        }
    }

    fn opening(self: &Arc<Self>, id: &PadId) -> Opening {
        let mut slots = self.slots.lock();
        if !std::mem::replace(&mut slots.is_swept, true) {
            tokio::spawn(sweep(Arc::downgrade(self)));
        }
        let slot = slots.by_pad.entry(id.clone()).or_insert_with(Slot::new);
        if slot.opening.initialized() && slot.live().is_none() {
            *slot = Slot::new();
        }
        Arc::clone(&slot.opening)
    }
}

impl Slots {
    /// Closes the idle pads that are past a limit, those used longest ago first.
    fn trim(&mut self) {
        self.by_pad.retain(|_, slot| {
            !slot.is_idle() || (slot.live().is_some() && !slot.has_idled_too_long())
        });
        let mut idle: Vec<_> = self
            .by_pad
            .iter()
            .filter(|(_, slot)| slot.is_idle())
            .collect();
        idle.sort_by_key(|(_, slot)| Reverse(slot.last_used));
        let mut bytes = 0;
        let surplus = idle.into_iter().enumerate().filter(|(rank, (_, slot))| {
            bytes += slot
                .live()
                .map_or(0, |connection| connection.status().log_bytes);
            *rank >= MAX_IDLE || (*rank > 0 && bytes > MAX_IDLE_BYTES)
        });
        for id in surplus.map(|(_, (id, _))| id.clone()).collect::<Vec<_>>() {
            self.by_pad.remove(&id);
        }
    }
}

/// Runs while any pad is open.
async fn sweep(pool: Weak<Pool>) {
    loop {
        sleep(scaled(SWEEP_EVERY)).await;
        let Some(pool) = pool.upgrade() else { return };
        let mut slots = pool.slots.lock();
        slots.trim();
        if slots.by_pad.is_empty() {
            slots.is_swept = false;
            return;
        }
    }
}

/// The use of a pad's connection, which is not closed for idleness meanwhile.
pub(crate) struct Lease {
    connection: Arc<Connection>,
    opening: Option<Opening>,
    id: PadId,
    pool: Arc<Pool>,
}

impl Lease {
    /// Keeps the connection open this long, unless too many others are idle.
    pub(crate) fn stay_for(&self, time: Duration) {
        if let Some(slot) = self.pool.slots.lock().by_pad.get_mut(&self.id) {
            slot.wanted_until = Instant::now() + time;
        }
    }
}

impl Deref for Lease {
    type Target = Connection;

    fn deref(&self) -> &Connection {
        &self.connection
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        // First, so that this lease no longer counts as a use.
        self.opening = None;
        let mut slots = self.pool.slots.lock();
        if let Some(slot) = slots.by_pad.get_mut(&self.id) {
            slot.last_used = Instant::now();
        }
        slots.trim();
    }
}
