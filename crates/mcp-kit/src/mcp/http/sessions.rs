//! The sessions of handshake-era clients: how many there may be, and whose each is.

use std::{collections::HashMap, sync::Arc, time::Duration};

use parking_lot::Mutex;
use rmcp::transport::streamable_http_server::{
    SessionId, SessionManager, session::local::LocalSessionManager,
};

use crate::caller::Principal;

pub(super) const MAX_SESSIONS: usize = 256;
/// How long a result is kept for a client whose stream broke. Results are large, so not long.
const RESUME_WINDOW: Duration = Duration::from_secs(10);

pub(super) struct Sessions {
    pub(super) manager: Arc<LocalSessionManager>,
    owners: Mutex<HashMap<SessionId, Principal>>,
}

impl Sessions {
    pub(super) fn new() -> Self {
        let mut manager = LocalSessionManager::default();
        manager.session_config.completed_cache_ttl = RESUME_WINDOW;
        Self {
            manager: Arc::new(manager),
            owners: Mutex::default(),
        }
    }

    pub(super) fn belongs_to_another(&self, id: &str, principal: &Principal) -> bool {
        let owners = self.owners.lock();
        owners.get(id).is_some_and(|owner| owner != principal)
    }

    /// Records a session that rmcp has just opened. If it is one too many, closes it and says no.
    pub(super) async fn admit(&self, id: SessionId, owner: Principal) -> bool {
        let open = self.manager.sessions.read().await;
        if open.len() > MAX_SESSIONS {
            drop(open);
            // If closing fails, the session still ends when it has been idle.
            let _ = self.manager.close_session(&id).await;
            return false;
        }
        let mut owners = self.owners.lock();
        owners.retain(|id, _| open.contains_key(id));
        owners.insert(id, owner);
        true
    }
}
