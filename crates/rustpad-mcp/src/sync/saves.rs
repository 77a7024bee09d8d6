//! Noticing that the file has been saved, and that the save is complete.

use std::{path::Path, time::Duration};

use mcp_kit::ToolError;
use notify::{
    Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher,
    event::{AccessKind, AccessMode, ModifyKind},
};
use tokio::{
    sync::watch,
    time::{Instant, timeout_at},
};

/// A save is several events. It is over when none has come for this long.
const QUIET: Duration = Duration::from_millis(10);
/// How long to wait for a writer that has not closed the file, or has moved it away.
const SLOW_SAVE: Duration = Duration::from_secs(1);
/// Only there does the system tell when a writer closes a file.
const REPORTS_CLOSING: bool = cfg!(target_os = "linux");

#[derive(Clone, Copy)]
struct LastEvent {
    at: Instant,
    is_being_written: bool,
}

pub(super) struct Saves {
    events: watch::Receiver<LastEvent>,
    _watcher: RecommendedWatcher,
}

impl Saves {
    /// Watches the folder, since an editor that saves by renaming leaves another file each time.
    pub(super) fn watch(folder: &Path, file: &Path) -> Result<Self, ToolError> {
        let (sender, events) = watch::channel(LastEvent {
            at: Instant::now(),
            is_being_written: false,
        });
        let name = file.file_name().map(ToOwned::to_owned);
        let handler = move |event: notify::Result<Event>| {
            // After an error, or lost events, anything may have happened.
            let event = event.unwrap_or_default();
            let is_ours = event.paths.is_empty()
                || event
                    .paths
                    .iter()
                    .any(|path| path.file_name() == name.as_deref());
            let is_being_written = match event.kind {
                EventKind::Modify(ModifyKind::Data(_)) | EventKind::Create(_) => REPORTS_CLOSING,
                EventKind::Access(AccessKind::Close(AccessMode::Write)) => false,
                EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_)) => return,
                _ => false,
            };
            if is_ours {
                sender.send_replace(LastEvent {
                    at: Instant::now(),
                    is_being_written,
                });
            }
        };
        let watcher = notify::recommended_watcher(handler)
            .and_then(|mut watcher| {
                watcher
                    .watch(folder, RecursiveMode::NonRecursive)
                    .map(|()| watcher)
            })
            .map_err(|error| {
                ToolError::new(format!("{} cannot be watched: {error}.", folder.display()))
            })?;
        Ok(Self {
            events,
            _watcher: watcher,
        })
    }

    /// Resolves when a save begins.
    pub(super) async fn next(&mut self) {
        if self.events.changed().await.is_err() {
            std::future::pending().await
        }
    }

    /// Waits until no save is under way. A file that is written without end is taken as it is.
    pub(super) async fn finished(&mut self, file: &Path) {
        let latest = Instant::now() + 2 * SLOW_SAVE;
        loop {
            let last = *self.events.borrow_and_update();
            let is_unfinished = last.is_being_written || !file.exists();
            let due = latest.min(last.at + if is_unfinished { SLOW_SAVE } else { QUIET });
            if due <= Instant::now() || timeout_at(due, self.next()).await.is_err() {
                return;
            }
        }
    }
}
