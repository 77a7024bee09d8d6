//! Taking turns, within this process and with the others on this machine.
//!
//! A call has the library to itself from its first read to its last write. Only saves overlap,
//! because Linkwarden waits up to 10 s for each page: once a save has made its collections and
//! tags, the next may start, unless it has one of the same URLs.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Weak};
use std::time::Duration;

use mcp_kit::{Approval, Call, Setup, ToolError, scaled};
use tokio::sync::{
    Mutex, MutexGuard, OnceCell, OwnedMutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard,
};
use tokio::time::Instant;

use super::stake::Shown;
use crate::api::Account;
use crate::history::store::{History, HistoryError};
use crate::library::duplicates::UrlKey;
use crate::store::{DataDir, LockGuard};

const LONGEST_WAIT: Duration = Duration::from_secs(5 * 60);
/// How long approved work that ran out of time can be taken up again.
const PAUSE_LIFETIME: Duration = Duration::from_secs(5 * 60);

/// What the write tools share between calls.
pub(crate) struct Writes {
    /// Whether `undo_change` is registered.
    pub(super) has_undo_tool: bool,
    /// Saves share it, and any other call holds it alone.
    calls: RwLock<()>,
    /// Held by a save until it has made what it names.
    naming: Mutex<()>,
    urls: parking_lot::Mutex<HashMap<UrlKey, Weak<Mutex<()>>>>,
    /// The lock among processes, while any call here holds it.
    machine: Mutex<Weak<LockGuard>>,
    history: OnceCell<History>,
    /// By tool and arguments.
    paused: parking_lot::Mutex<HashMap<String, (Instant, Approved)>>,
}

/// A yes, and what it was a yes to.
pub(super) struct Approved {
    pub _proof: Approval,
    pub shown: Shown,
}

/// A call's turn. It ends when this is dropped.
#[derive(Default)]
pub(crate) struct Turn<'a> {
    _machine: Option<Arc<LockGuard>>,
    naming: Option<MutexGuard<'a, ()>>,
    _alone: Option<RwLockWriteGuard<'a, ()>>,
    _among_saves: Option<RwLockReadGuard<'a, ()>>,
    _urls: Vec<OwnedMutexGuard<()>>,
}

impl Turn<'_> {
    /// Lets the next save start.
    pub fn finish_naming(&mut self) {
        self.naming = None;
    }
}

impl Writes {
    pub fn new(setup: &Setup) -> Self {
        Self {
            has_undo_tool: setup.tools.contains(&"undo_change"),
            calls: RwLock::default(),
            naming: Mutex::default(),
            urls: parking_lot::Mutex::default(),
            machine: Mutex::default(),
            history: OnceCell::new(),
            paused: parking_lot::Mutex::default(),
        }
    }

    /// Waits for the turn of a call that only saves these URLs, or with `None` of any other.
    pub async fn turn(
        &self,
        data: &DataDir,
        saves: Option<BTreeSet<UrlKey>>,
        call: &Call,
    ) -> Result<Turn<'_>, ToolError> {
        let waiting = async {
            let mut turn = Turn::default();
            match saves {
                None => turn._alone = Some(self.calls.write().await),
                Some(urls) => {
                    for url in urls {
                        turn._urls.push(self.lock_of(url).lock_owned().await);
                    }
                    turn._among_saves = Some(self.calls.read().await);
                    turn.naming = Some(self.naming.lock().await);
                }
            }
            let mut machine = self.machine.lock().await;
            let guard = match machine.upgrade() {
                Some(guard) => guard,
                None => Arc::new(data.write_lock().acquire().await?),
            };
            *machine = Arc::downgrade(&guard);
            turn._machine = Some(guard);
            Ok::<_, HistoryError>(turn)
        };
        let reporting = async {
            tokio::time::sleep(scaled(Duration::from_secs(1))).await;
            call.progress(0, None, "Waiting for another write to finish");
            tokio::time::sleep(scaled(LONGEST_WAIT)).await;
        };
        tokio::select! {
            biased;
            () = call.cancelled() => Err(ToolError::cancelled()),
            turn = waiting => Ok(turn?),
            () = reporting => Err(ToolError::new(
                "Another write to this Linkwarden has been running for 5 minutes. Call again later.",
            )),
        }
    }

    fn lock_of(&self, url: UrlKey) -> Arc<Mutex<()>> {
        let mut urls = self.urls.lock();
        urls.retain(|_, lock| lock.strong_count() > 0);
        let lock = urls.get(&url).and_then(Weak::upgrade).unwrap_or_default();
        urls.insert(url, Arc::downgrade(&lock));
        lock
    }

    /// The account's history, which is opened on first use.
    pub async fn history(
        &self,
        data: &DataDir,
        account: &Account,
    ) -> Result<&History, HistoryError> {
        let folder = data.folder(account.id, &account.created_at)?;
        match self.history.get() {
            Some(history) => history.reopen(&folder).map(|()| history),
            None => {
                self.history
                    .get_or_try_init(|| async { History::open(&folder) })
                    .await
            }
        }
    }

    /// Keeps the approval of work that ran out of time, for the same call to go on with.
    pub(super) fn pause(&self, call: String, approved: Approved) {
        let mut paused = self.paused.lock();
        paused.retain(|_, (since, _)| since.elapsed() < PAUSE_LIFETIME);
        paused.insert(call, (Instant::now(), approved));
    }

    pub(super) fn resume(&self, call: &str) -> Option<Approved> {
        let (since, approved) = self.paused.lock().remove(call)?;
        (since.elapsed() < PAUSE_LIFETIME).then_some(approved)
    }
}
