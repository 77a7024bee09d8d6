//! `sync --watch`: a sync after each change on either side.

use std::{sync::Arc, time::Duration};

use futures_util::future::OptionFuture;
use mcp_kit::{ToolError, scaled};
use tokio::time::{Instant, sleep, sleep_until};

use super::{
    pair::{Pair, Synced, Unsynced},
    saves::Saves,
};
use crate::{
    client::Lease,
    pad::{log::Snapshot, state::Pad, text::with_lf, version::Version},
};

/// Finds a socket that died in silence, and a save that the system did not report.
const CHECK_EVERY: Duration = Duration::from_secs(15);
/// Rustpad counts a pad's age from the last connect, however long a socket has been open.
const RECONNECT_EVERY: Duration = Duration::from_secs(10 * 60);
const FIRST_RETRY: Duration = Duration::from_millis(100);
const LONGEST_RETRY: Duration = Duration::from_secs(2);
/// A text is reported and kept once it has stood this long. Otherwise a few keystrokes would fill
/// the screen, and push out all earlier versions.
const RECORD_AFTER: Duration = Duration::from_secs(2);

struct Watch<'a> {
    pair: Pair<'a>,
    /// The connection of the last sync. Its log outlasts a restart of Rustpad.
    synced_on: Option<Lease>,
    /// The pad's version when it was last looked at, unless that failed.
    version: Option<Version>,
    unrecorded: Option<(Arc<Snapshot>, Instant)>,
    last_warning: Option<String>,
    retry_in: Duration,
}

/// Syncs until Ctrl-C. Only the first sync asks: later, a side that is emptied is waited out.
pub(crate) async fn watch(pair: Pair<'_>) -> Result<(), ToolError> {
    let mut saves = Saves::watch(pair.files.folder(), &pair.files.path)?;
    let (client, shell, id) = (&pair.service.client, pair.shell, pair.id.clone());
    let mut watch = Watch {
        pair,
        synced_on: None,
        version: None,
        unrecorded: None,
        last_warning: None,
        retry_in: FIRST_RETRY,
    };
    match watch.sync(true).await {
        Err(Unsynced::Failed(error)) => return Err(error),
        outcome => watch.report(outcome),
    }
    watch.record().await;
    shell.warn(format!(
        "Watching {} and {}. Ctrl-C stops.",
        watch.pair.name,
        watch.pair.service.link(&id)
    ));

    let mut reconnect_at = Instant::now() + scaled(RECONNECT_EVERY);
    loop {
        let (version, retry_in) = (watch.version, watch.retry_in);
        let pad_changed = async {
            if let Some(version) = version
                && client.changed_from(&id, version).await.is_ok()
            {
                return;
            }
            sleep(retry_in).await;
        };
        let record_at = watch.unrecorded.as_ref().map(|&(_, due)| due);
        tokio::select! {
            () = shell.call().cancelled() => break,
            () = saves.next() => {}
            () = pad_changed => {}
            () = sleep(scaled(CHECK_EVERY)) => {}
            Some(()) = OptionFuture::from(record_at.map(sleep_until)) => {
                watch.record().await;
                continue;
            }
            () = sleep_until(reconnect_at) => {
                let postponed = client.postpone_expiry(&id).await;
                reconnect_at = Instant::now() + scaled(postponed.map_or(CHECK_EVERY, |()| RECONNECT_EVERY));
                continue;
            }
        }
        saves.finished(&watch.pair.files.path).await;
        let outcome = watch.sync(false).await;
        if shell.call().is_cancelled() {
            break;
        }
        watch.report(outcome);
    }
    watch.record().await;
    Ok(())
}

impl Watch<'_> {
    async fn sync(&mut self, may_ask: bool) -> Result<(), Unsynced> {
        let Pair {
            service, shell, id, ..
        } = &self.pair;
        self.version = None;
        let lease = service
            .open_to_write(id, shell.call(), service.client.deadline())
            .await?;
        let looked_at = lease.head().await.version;
        self.adopt_new_log(&lease).await;
        let Synced {
            text,
            has_changed_anything,
        } = match self.pair.sync(may_ask).await {
            Ok(synced) => synced,
            Err(unsynced) => {
                self.version = matches!(unsynced, Unsynced::Blocked(..)).then_some(looked_at);
                return Err(unsynced);
            }
        };
        self.version = Some(text.version);
        if self.synced_on.replace(lease).is_none() || has_changed_anything {
            let lost_much =
                |(last, _): &(Arc<Snapshot>, _)| last.version.chars >= 2 * text.version.chars;
            if let Some((last, _)) = self.unrecorded.take_if(|last| lost_much(last)) {
                self.pair.keep(last).await;
            }
            self.unrecorded = Some((text, Instant::now() + scaled(RECORD_AFTER)));
        }
        Ok(())
    }

    /// If Rustpad has started over with a text that the old log had, the two sides go on from
    /// that: what it lost in the restart then counts as the file's edits, and is sent again.
    async fn adopt_new_log(&mut self, lease: &Lease) {
        let (Some(old), Some(base)) = (&self.synced_on, &self.pair.base) else {
            return;
        };
        if old.opened_at() == lease.opened_at() {
            return;
        }
        let synced = base.version;
        let if_reset = move |pad: &Pad| pad.log.find(synced).is_err().then(|| pad.log.first_text());
        let Some(start) = lease.with_pad(0, if_reset).await else {
            return;
        };
        let first = start.version;
        let is_older = move |pad: &Pad| {
            let (first, synced) = (pad.log.find(first).ok()?, pad.log.find(synced).ok()?);
            Some(first.text.is_empty() || first.revision < synced.revision)
        };
        if let Some(is_older) = old.with_pad(0, is_older).await {
            let text = is_older.then(|| with_lf(&start.text).into_owned());
            self.pair.move_base_to_new_log(first, text);
        }
    }

    async fn record(&mut self) {
        if let Some((text, _)) = self.unrecorded.take() {
            self.pair.record(text).await;
        }
    }

    /// Says each problem once, and when it is over.
    fn report(&mut self, outcome: Result<(), Unsynced>) {
        self.retry_in = match outcome {
            Err(Unsynced::Failed(_)) => LONGEST_RETRY.min(2 * self.retry_in),
            _ => FIRST_RETRY,
        };
        let (warning, lines) = match outcome {
            Ok(()) => (None, None),
            Err(Unsynced::Blocked(why, lines, _)) => (Some(why), lines),
            Err(Unsynced::Failed(error)) => {
                (Some(format!("{} Trying again.", error.message())), None)
            }
        };
        if warning != self.last_warning {
            self.pair
                .shell
                .warn(warning.as_deref().unwrap_or("In sync again."));
            lines
                .into_iter()
                .for_each(|lines| self.pair.shell.warn(lines));
            self.last_warning = warning;
        }
    }
}
