//! The Rustpad stand-in and its switches.

use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use super::fault::SocketFault;
use super::instance::{Instance, path_segment};
use super::protocol::{Patch, operation_for};
use super::state::{Options, Rustpad, Switches};
use crate::support::{PATIENCE, real_url};
use crate::wire::{Hold, Server, Wire};

/// What a restart keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Restart {
    /// Nothing, as without a database.
    Empty,
    /// Every edited pad's present text and language, without its log.
    Saved,
    /// Only what [`StandIn::save`] last wrote, as when the newest edits were not yet saved.
    Crash,
}

/// A Rustpad that is never the real one, whatever the environment says. It is an [`Instance`] with switches.
pub struct StandIn {
    pub(super) instance: Instance,
    rustpad: Arc<Rustpad>,
    wire: Arc<Wire>,
}

impl Deref for StandIn {
    type Target = Instance;

    fn deref(&self) -> &Instance {
        &self.instance
    }
}

impl Instance {
    /// The real service if `RUSTPAD_TEST_URL` is set, and otherwise a new stand-in.
    pub fn start() -> Result<Self> {
        match real_url("RUSTPAD_TEST_URL") {
            Some(url) => Ok(Self::at(&url)),
            None => Ok(StandIn::start(Options::default())?.instance),
        }
    }
}

impl StandIn {
    /// Starts on a free loopback port, and stops when dropped.
    pub fn start(options: Options) -> Result<Self> {
        let rustpad = Arc::new(Rustpad::new(options));
        let server = Server::start(rustpad.clone())?;
        let wire = server.wire.clone();
        let instance = Instance {
            url: format!("{}{}", server.url, options.sub_path),
            direct_url: format!("{}{}", server.direct_url, options.sub_path),
            server: Some(server),
        };
        Ok(Self {
            instance,
            rustpad,
            wire,
        })
    }

    /// The request log and the HTTP faults, which also meet WebSocket upgrades.
    pub fn wire(&self) -> &Wire {
        &self.wire
    }

    /// Gives a pad a history at once: one log entry for each patch, all by one author who has left.
    pub fn preload(&self, id: &str, patches: impl IntoIterator<Item = Patch>) -> Result<()> {
        let pad = self.rustpad.store.lock().open(&path_segment(id)?);
        let mut pad = pad.lock();
        let author = pad.next_identity();
        for patch in patches {
            operation_for(&patch, pad.length())
                .and_then(|operation| pad.commit(author, operation))
                .context("a patch reaches past the end of the text")?;
        }
        Ok(())
    }

    /// Writes the edited pads to the database, which the real service does every few seconds.
    pub fn save(&self) {
        let store = &mut *self.rustpad.store.lock();
        let rows = store
            .memory
            .iter()
            .filter_map(|(id, pad)| Some((id.clone(), pad.lock().save()?)));
        store.database.extend(rows);
    }

    /// Drops every connection and pad, and comes back on the same port with a later start time.
    pub fn restart(&self, restart: Restart) {
        match restart {
            Restart::Empty => self.rustpad.store.lock().database.clear(),
            Restart::Saved => self.save(),
            Restart::Crash => {}
        }
        self.expire();
        self.rustpad.store.lock().start_time += 1;
        self.wire.drop_connections();
    }

    /// Takes every pad out of memory and closes its sockets. The start time stays.
    pub fn expire(&self) {
        for (_, pad) in self.rustpad.store.lock().memory.drain() {
            pad.lock().evicted.cancel();
        }
    }

    /// Makes the next edit, or the next socket, go wrong. Several faults strike in the order given.
    pub fn fail_socket(&self, fault: SocketFault) {
        self.rustpad.switches.lock().faults.push(fault);
    }

    /// Stops the next edit just before it is applied, so that a person can get in first.
    pub fn hold_next_edit(&self) -> Hold {
        let (hold, holder) = Hold::new();
        self.rustpad.switches.lock().edit_holder = Some(holder);
        hold
    }

    /// Makes the opening log follow `Identity` this much later.
    pub fn delay_opening(&self, delay: Duration) {
        self.rustpad.switches.lock().opening_delay = delay;
    }

    /// Acts as if behind a proxy that forwards HTTP but strips the headers of an upgrade.
    pub fn refuse_upgrades(&self, refuse: bool) {
        self.rustpad.switches.lock().refuse_upgrades = refuse;
    }

    /// Withdraws every fault and switch above, and the wire's faults.
    pub fn heal(&self) {
        *self.rustpad.switches.lock() = Switches::default();
        self.wire.heal();
    }

    /// How many WebSockets are open, apart from the simulated people's.
    pub fn open_sockets(&self) -> usize {
        *self.rustpad.open_sockets.borrow()
    }

    /// Waits until [`Self::open_sockets`] is at most `count`.
    pub async fn wait_for_sockets(&self, count: usize) -> Result<()> {
        let mut open = self.rustpad.open_sockets.subscribe();
        let waited = tokio::time::timeout(PATIENCE, open.wait_for(|open| *open <= count)).await;
        waited.with_context(|| format!("more than {count} sockets stay open"))??;
        Ok(())
    }
}
