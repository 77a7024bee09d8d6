//! The copy of the whole library, and when it may be used.

use std::sync::{Arc, Weak};
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use mcp_kit::ToolError;
use parking_lot::Mutex;

use super::Mirror;
use super::check::{Checked, check};
use super::journal::{Journal, Tick, Touched};
use super::load::Load;
use super::tags::UnfinishedTags;
use crate::api::Api;
use crate::library::snapshot::Snapshot;

/// A copy that passes the check answers without further ado for this long.
pub(super) const FRESH: SignedDuration = SignedDuration::from_secs(30);
/// After that it answers, with its date, only while a refresh is slow, and only for this long.
pub(super) const USABLE: SignedDuration = SignedDuration::from_mins(5);
/// How long calls wait for a refresh.
const REFRESH_WAIT: Duration = Duration::from_secs(1);

/// Every link, as it was.
#[derive(Debug, Clone)]
pub(super) struct LibraryCopy {
    pub snapshot: Snapshot,
    /// How many links Linkwarden puts on a page, or `None` if one page holds the whole library.
    pub page_size: Option<usize>,
    /// When the reading of all links began. Later edits by others may be missing.
    pub as_of: Timestamp,
    /// When it ended. This is the wall clock, which also runs while a laptop sleeps.
    pub read_at: Timestamp,
    /// When the last load or check began.
    pub checked: Tick,
}

impl LibraryCopy {
    pub fn is_fresh(&self) -> bool {
        self.is_younger_than(FRESH)
    }

    fn is_younger_than(&self, limit: SignedDuration) -> bool {
        is_within(limit, self.read_at)
    }

    fn renewal(&self, age: Age) -> Renewal {
        // The check alone renews a library that fits on one page.
        if self.is_fresh() || self.page_size.is_none() {
            Renewal::CheckOnly
        } else if age == Age::Usable && self.is_younger_than(USABLE) {
            Renewal::IfQuick
        } else {
            Renewal::Required
        }
    }
}

/// Whether `moment` is less than `limit` ago. It is not, if the clock has been set back since.
pub(super) fn is_within(limit: SignedDuration, moment: Timestamp) -> bool {
    (SignedDuration::ZERO..limit).contains(&Timestamp::now().duration_since(moment))
}

/// Whether the library is read anew before a call is answered.
#[derive(Debug, PartialEq, Eq)]
enum Renewal {
    CheckOnly,
    IfQuick,
    Required,
}

/// Whether a copy that is past its fresh time will do.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Age {
    Fresh,
    Usable,
}

#[derive(Default)]
pub(super) struct State {
    copy: Option<LibraryCopy>,
    /// The copy failed a check. It is kept only for the archive state that the next can inherit.
    rejected: bool,
    journal: Journal,
    /// The load under way. It stops when nobody holds it any more.
    load: Weak<Load>,
    /// Holds a load that is to go on although no call waits for it.
    unattended: Option<Arc<Load>>,
    pub tags: UnfinishedTags,
}

impl State {
    fn copy(&self) -> Option<LibraryCopy> {
        self.copy.clone().filter(|_| !self.rejected)
    }

    pub fn record(&mut self, touched: &Touched) {
        self.tags.note_write();
        if self.copy.is_some() || self.load.strong_count() > 0 {
            self.journal.record(touched);
        }
    }

    /// Ends a load. One that failed leaves everything as it was.
    pub fn finish_load(&mut self, copy: Option<LibraryCopy>) {
        if let Some(mut copy) = copy {
            if let Some(earlier) = &self.copy {
                copy.snapshot = copy.snapshot.reusing(&earlier.snapshot);
            }
            self.journal.forget_before(copy.checked);
            self.copy = Some(copy);
            self.rejected = false;
        }
        self.load = Weak::new();
        self.unattended = None;
    }
}

impl Mirror {
    /// The whole library, with every write that ended before this was called.
    pub(super) async fn whole(&self, api: &Api, age: Age) -> Result<LibraryCopy, ToolError> {
        let arrived = self.state.lock().journal.tick();
        let held = self.state.lock().copy();
        match held.map_or(Renewal::Required, |copy| copy.renewal(age)) {
            Renewal::CheckOnly => {}
            Renewal::IfQuick => {
                let refresh = self.join_load(api);
                self.state.lock().unattended = Some(Arc::clone(&refresh));
                // If it fails or takes long, the check decides whether the old copy will do.
                let _ =
                    tokio::time::timeout_at(refresh.began + REFRESH_WAIT, refresh.ended()).await;
            }
            Renewal::Required => self.reload(api, arrived).await?,
        }
        // This ends, because a load that began after the call arrived needs no check.
        loop {
            match self.checked(api, arrived).await? {
                Some(copy) => return Ok(copy),
                None => self.reload(api, arrived).await?,
            }
        }
    }

    pub(super) fn has_fresh_copy(&self) -> bool {
        self.state.lock().copy().is_some_and(|copy| copy.is_fresh())
    }

    /// The load under way, if there is one.
    pub(super) fn load(&self) -> Option<Arc<Load>> {
        self.state.lock().load.upgrade()
    }

    /// What the load under way has read so far. It then goes on, for the next call to find.
    pub(super) fn settle_for_part(&self) -> Option<Snapshot> {
        let mut state = self.state.lock();
        let load = state.load.upgrade()?;
        state.unattended = Some(Arc::clone(&load));
        let part = load.part()?;
        let outdated = state.journal.outdated(&part, load.started);
        Some(part.patched(
            Arc::clone(&part.tree),
            |link| outdated.contains(&link.id),
            [],
        ))
    }

    async fn reload(&self, api: &Api, arrived: Tick) -> Result<(), ToolError> {
        let load = self.join_load(api);
        match load.ended().await {
            // Trouble that began before this call is not this call's answer.
            Err(_) if load.started < arrived => self.join_load(api).ended().await,
            outcome => outcome,
        }
    }

    fn join_load(&self, api: &Api) -> Arc<Load> {
        let mut state = self.state.lock();
        state
            .load
            .upgrade()
            .filter(|load| !load.has_ended())
            .inspect(|load| load.nudge())
            .unwrap_or_else(|| {
                let shared: Weak<Mutex<State>> = Arc::downgrade(&self.state);
                let load = Arc::new(Load::start(api, state.journal.tick(), shared));
                state.load = Arc::downgrade(&load);
                load
            })
    }

    /// The copy, checked after `arrived`, or `None` if it must be read anew.
    async fn checked(&self, api: &Api, arrived: Tick) -> Result<Option<LibraryCopy>, ToolError> {
        let _turn = self.checking.lock().await;
        loop {
            let (copy, outdated, started) = {
                let mut state = self.state.lock();
                let Some(copy) = state.copy() else {
                    return Ok(None);
                };
                if copy.checked > arrived {
                    return Ok(Some(copy));
                }
                let outdated = state.journal.outdated(&copy.snapshot, copy.checked);
                (copy, outdated, state.journal.tick())
            };
            let outcome = check(api, &copy, outdated, started).await?;

            let mut state = self.state.lock();
            let Some(held) = state
                .copy
                .as_mut()
                .filter(|held| held.checked == copy.checked)
            else {
                // A load ended meanwhile, and it is its copy that must pass.
                continue;
            };
            let Checked::Passed(patched) = outcome else {
                state.rejected = true;
                return Ok(None);
            };
            held.clone_from(&patched);
            if state.load.strong_count() == 0 {
                state.journal.forget_before(started);
            }
            return Ok(Some(patched));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_stops_answering_after_five_minutes_or_when_the_clock_is_set_back() {
        for (seconds, age, renewal) in [
            (1, Age::Fresh, Renewal::CheckOnly),
            (30, Age::Fresh, Renewal::Required),
            (30, Age::Usable, Renewal::IfQuick),
            (270, Age::Usable, Renewal::IfQuick),
            (300, Age::Usable, Renewal::Required),
            (-3_600, Age::Usable, Renewal::Required),
        ] {
            let read_at = Timestamp::now() - SignedDuration::from_secs(seconds);
            let copy = LibraryCopy {
                snapshot: Snapshot::default(),
                page_size: Some(50),
                as_of: read_at,
                read_at,
                checked: Tick::default(),
            };
            assert_eq!(copy.renewal(age), renewal, "{seconds} s");
        }
    }
}
