//! The stand-in's set-up, switches and pads.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;

use super::fault::SocketFault;
use super::pad::{Pad, Saved};
use crate::wire::Holder;

/// How a stand-in is set up.
#[derive(Clone, Copy, Debug)]
pub struct Options {
    /// Empty, or the path that it is served under, such as `/tools/pad`.
    pub sub_path: &'static str,
    /// The longest text, in code points.
    pub max_chars: usize,
}

impl Options {
    /// The `max_chars` of releases before February 2025.
    pub const OLD_MAX_CHARS: usize = 100_000;
}

impl Default for Options {
    fn default() -> Self {
        Self {
            sub_path: "",
            max_chars: 256 * 1024,
        }
    }
}

#[derive(Default)]
pub(super) struct Switches {
    pub(super) opening_delay: Duration,
    pub(super) refuse_upgrades: bool,
    pub(super) faults: Vec<SocketFault>,
    pub(super) edit_holder: Option<Holder>,
}

/// Pads are keyed by the raw path segment, which Rustpad never decodes.
pub(super) struct Store {
    pub(super) start_time: i64,
    pub(super) memory: HashMap<String, Arc<Mutex<Pad>>>,
    pub(super) database: HashMap<String, Saved>,
}

impl Store {
    pub(super) fn open(&mut self, id: &str) -> Arc<Mutex<Pad>> {
        let load = || Arc::new(Mutex::new(Pad::load(self.database.get(id))));
        self.memory
            .entry(id.to_owned())
            .or_insert_with(load)
            .clone()
    }

    pub(super) fn text(&self, id: &str) -> String {
        let saved = || self.database.get(id).map(|saved| saved.text.clone());
        self.memory
            .get(id)
            .map(|pad| pad.lock().text())
            .or_else(saved)
            .unwrap_or_default()
    }
}

pub(super) struct Rustpad {
    pub(super) options: Options,
    pub(super) store: Mutex<Store>,
    pub(super) switches: Mutex<Switches>,
    pub(super) open_sockets: watch::Sender<usize>,
}

impl Rustpad {
    pub(super) fn new(options: Options) -> Self {
        let start_time = jiff::Timestamp::now().as_second();
        Self {
            options,
            store: Mutex::new(Store {
                start_time,
                memory: HashMap::new(),
                database: HashMap::new(),
            }),
            switches: Mutex::default(),
            open_sockets: watch::Sender::new(0),
        }
    }
}
