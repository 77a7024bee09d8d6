//! The stand-in's HTTP routes.

use std::sync::Arc;

use axum::extract::{FromRequestParts, WebSocketUpgrade};
use bytes::Bytes;
use serde_json::json;

use super::session;
use super::state::Rustpad;
use crate::wire::reply::{self, Reply};
use crate::wire::{Origin, Request, Service};

impl Rustpad {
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
