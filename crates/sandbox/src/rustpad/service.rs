//! The stand-in's HTTP routes and its pads.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{FromRequestParts, WebSocketUpgrade};
use bytes::Bytes;
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::watch;

use super::pad::{Pad, Saved};
use super::session::{self, SocketFault};
use super::stand_in::Options;
use crate::wire::reply::{self, Reply};
use crate::wire::{Holder, Origin, Request, Service};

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

    fn text(&self, id: &str) -> String {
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

    fn stats(&self) -> Reply {
        let store = self.store.lock();
        let stats = json!({
            "start_time": store.start_time,
            "num_documents": store.memory.len(),
            "database_size": store.database.len(),
        });
        reply::typed(200, "application/json", stats.to_string())
    }

    async fn upgrade(self: Arc<Self>, id: &str, request: Request, origin: Origin) -> Reply {
        let refused = origin.through_wire && self.switches.lock().refuse_upgrades;
        match WebSocketUpgrade::from_request_parts(&mut request.into_parts().0, &()).await {
            Ok(upgrade) if !refused => {
                let pad = self.store.lock().open(id);
                upgrade
                    .on_upgrade(move |socket| session::run(socket, self, pad, origin))
                    .map(|_| Bytes::new())
            }
            _ => reply::typed(400, reply::TEXT, "Invalid request header \"connection\""),
        }
    }
}

impl Service for Rustpad {
    async fn answer(self: Arc<Self>, request: Request, origin: Origin) -> Reply {
        let uri = request.uri().clone();
        let path = uri
            .path()
            .strip_prefix(self.options.sub_path)
            .unwrap_or_default();
        let segments: Vec<_> = path.strip_suffix('/').unwrap_or(path).split('/').collect();
        match segments.as_slice() {
            ["", "api", "stats"] => self.stats(),
            ["", "api", _, ""] => reply::bare(404, ""),
            ["", "api", "text", id] => reply::typed(200, reply::TEXT, self.store.lock().text(id)),
            ["", "api", "socket", id] => self.upgrade(id, request, origin).await,
            _ => reply::bare(404, ""),
        }
    }
}
