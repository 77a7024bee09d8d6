//! Many mixed calls to one process, after which it must be no larger and hold no more sockets.
//!
//! `STRESS_CALLS` is the number of calls for each server. With it set, the run also waits for
//! every idle socket to close, which takes a minute and a half.

use std::{
    cell::Cell,
    ops::RangeInclusive,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use harness::{Client, Dialog, Era, Outcome, Process};
use serde_json::Value;
use tokio::{
    sync::{Barrier, Mutex},
    time::sleep,
};

use crate::Scene;

const CALLS: &str = "STRESS_CALLS";
const DEFAULT_CALLS: usize = 1_200;
/// Rounds that run side by side.
pub const LANES: usize = 4;
/// From the second quarter of a run to the last.
const MOST_GROWTH_KB: u64 = 8 << 10;
/// The same in the default run, where it comes to 20 kB a call.
const MOST_EARLY_GROWTH_KB: u64 = 3 << 10;
/// Idle pads and kept-alive connections.
const MOST_IDLE_SOCKETS: usize = 40;
const SOCKET_PATIENCE: Duration = Duration::from_secs(200);

/// Whether over HTTP, and the client's manner. Each gets a process and an equal share of the calls.
const WAYS: [(bool, Era, Dialog); 4] = [
    (false, Era::Handshake, Dialog::Manual),
    (false, Era::Stateless, Dialog::None),
    (true, Era::Handshake, Dialog::Manual),
    (true, Era::Stateless, Dialog::None),
];

/// A client that counts its calls.
pub struct Session {
    client: Client,
    dialog: Dialog,
    calls: Cell<usize>,
    /// Questions do not say which call they are for, so one is open at a time.
    screen: Mutex<()>,
}

/// Calls `round` with rising numbers until enough calls are made. Rounds that run at the same
/// time differ in their number modulo [`LANES`].
pub async fn run<S: Scene>(
    set_up: impl AsyncFn() -> Result<S>,
    round: impl AsyncFn(&S, &Session, usize) -> Result<()>,
) -> Result<()> {
    let wanted = std::env::var(CALLS)
        .ok()
        .map(|calls| calls.parse())
        .transpose()
        .context(CALLS)?;
    let share = wanted.unwrap_or(DEFAULT_CALLS) / WAYS.len();
    let (most_growth, idle_sockets) = match wanted {
        Some(_) => (MOST_GROWTH_KB, 0),
        None => (MOST_EARLY_GROWTH_KB, MOST_IDLE_SOCKETS),
    };
    // An HTTP session keeps its last seconds of results, so a way that sped up would seem to grow.
    let in_step = Barrier::new(WAYS.len());
    let soak = async |way @ (is_http, era, dialog)| {
        let scene = set_up().await?;
        // Left to itself, glibc makes an arena for each new thread, and at some point starts to keep
        // freed buffers of megabytes. Either would look like growth.
        let program =
            (scene.program().env("MALLOC_ARENA_MAX", "1")).env("MALLOC_MMAP_THRESHOLD_", "65536");
        let program = program.era(era).dialog(dialog).unchecked();
        let (client, at_rest) = if is_http {
            let server = program.serve_http(S::PREFIX).await?;
            let at_rest = server.process.open_descriptors();
            (server.connect().await?, at_rest)
        } else {
            let client = program.start().await?;
            let at_rest = client.process().open_descriptors();
            (client, at_rest)
        };
        let process = client.process().clone();
        let session = Session {
            client,
            dialog,
            calls: Cell::new(0),
            screen: Mutex::default(),
        };

        let mut memory = Vec::new();
        while session.calls.get() < share {
            let numbers = (memory.len() * LANES..).take(LANES);
            try_join_all(numbers.map(|number| round(&scene, &session, number))).await?;
            memory.push(process.private_memory().unwrap_or_default());
            in_step.wait().await;
        }
        let quarters: Vec<_> = memory
            .chunks(memory.len().div_ceil(4).max(1))
            .map(span)
            .collect();
        eprintln!(
            "{way:?}: {} calls; kB in each quarter: {quarters:?}",
            session.calls.get()
        );
        // The allocator's own ups and downs are not growth.
        let (early, late) = (quarters.get(1), quarters.last());
        let is_flat = early
            .zip(late)
            .is_none_or(|(early, late)| *late.start() <= early.end() + most_growth);
        ensure!(is_flat, "{way:?}: memory grows: {quarters:?}");

        // A server on stdio ends with its session.
        let _open = if is_http {
            session.client.close().await.map(|_| None)?
        } else {
            Some(session)
        };
        let closed = await_descriptors(&process, at_rest.map(|count| count + idle_sockets)).await;
        closed.with_context(|| format!("{way:?}"))?;
        ensure!(!process.log().contains("ERROR"), "{}", process.log());
        Ok(())
    };
    try_join_all(WAYS.map(soak)).await.map(drop)
}

/// From the least to the most, in kilobytes.
fn span(bytes: &[u64]) -> RangeInclusive<u64> {
    let kilobytes = |bytes: Option<&u64>| bytes.map_or(0, |bytes| bytes >> 10);
    kilobytes(bytes.iter().min())..=kilobytes(bytes.iter().max())
}

async fn await_descriptors(process: &Process, most: Option<usize>) -> Result<()> {
    let start = Instant::now();
    while let open = process.open_descriptors()
        && open > most
    {
        ensure!(
            start.elapsed() < SOCKET_PATIENCE,
            "{open:?} descriptors stay open, not {most:?}"
        );
        sleep(Duration::from_millis(200)).await;
    }
    Ok(())
}

impl Session {
    /// A call that must succeed without a question.
    pub async fn ok(&self, tool: &str, arguments: Value) -> Result<Outcome> {
        succeeded(tool, self.call(tool, arguments).await)
    }

    /// A call that must fail.
    pub async fn error(&self, tool: &str, arguments: Value) -> Result<()> {
        ensure!(
            self.call(tool, arguments).await.is_error,
            "{tool} succeeded"
        );
        Ok(())
    }

    /// A call that must ask, and succeed on a yes.
    pub async fn approved(&self, tool: &str, arguments: Value) -> Result<Outcome> {
        self.count();
        if self.dialog == Dialog::None {
            return succeeded(tool, self.client.approved(tool, arguments).await);
        }
        let _screen = self.screen.lock().await;
        let calling = async { succeeded(tool, self.client.call(tool, arguments).await) };
        let answering = async {
            self.client
                .next_question()
                .await
                .map(|question| question.accept())
        };
        Ok(tokio::try_join!(calling, answering)?.0)
    }

    /// A call that must ask, and whose question is never answered.
    pub async fn unanswered(&self, tool: &str, arguments: Value) -> Result<()> {
        if self.dialog == Dialog::None {
            let outcome = self.call(tool, arguments).await;
            return outcome
                .token()
                .map(drop)
                .with_context(|| format!("{tool} did not ask: {}", outcome.text));
        }
        self.count();
        let _screen = self.screen.lock().await;
        let call = self.client.begin(tool, arguments).await?;
        // Dropping it would say no.
        std::mem::forget(self.client.next_question().await?);
        Ok(call.cancel(None).await?)
    }

    /// A call that is cancelled just after it was sent. It must not be one that asks.
    pub async fn cancelled(&self, tool: &str, arguments: Value) -> Result<()> {
        self.count();
        let call = self.client.begin(tool, arguments).await?;
        sleep(Duration::from_millis(self.calls.get() as u64 % 4)).await;
        Ok(call.cancel(None).await?)
    }

    async fn call(&self, tool: &str, arguments: Value) -> Outcome {
        self.count();
        self.client.call(tool, arguments).await
    }

    fn count(&self) {
        self.calls.update(|calls| calls + 1);
    }
}

fn succeeded(tool: &str, outcome: Outcome) -> Result<Outcome> {
    ensure!(!outcome.is_error, "{tool}: {}", outcome.text);
    Ok(outcome)
}
