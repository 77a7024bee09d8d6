//! One case under one strike, and the same case undisturbed to hold it against.

use std::{
    fmt,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use harness::{Client, Outcome, Program};
use rmcp::model::Tool;
use sandbox::{Fault, When};
use serde_json::json;
use tokio::{sync::Semaphore, time::timeout};

use super::{
    baseline::Baseline,
    strike::{PROXY_SECRET, Strike},
    verdict,
};
use crate::{Case, Cost, Scene};

/// Far past every deadline, so that only a call that hangs reaches it, however busy the machine.
const FOR_EVER: Duration = Duration::from_secs(180);

impl Baseline {
    /// Runs the case of this number.
    pub(super) async fn take(scene: &impl Scene, index: usize, tools: &[Tool]) -> Result<Self> {
        let (client, case) = begin(scene, index, 1).await?;
        let (before, mut asks) = (scene.facts().await?, false);
        let answer = call(&client, &case, || asks = true).await?;
        ensure!(!answer.is_error, "{}", answer.text);
        let (after, requests) = (scene.facts().await?, scene.wire().take_requests());
        let definition = tools.iter().find(|tool| tool.name == case.tool);
        let only_reads = definition.and_then(|tool| tool.annotations.as_ref()?.read_only_hint);
        ensure!(
            only_reads == Some(before == after),
            "the facts must show a write, and only a write"
        );
        Ok(Self {
            index,
            case,
            before,
            after,
            answer,
            requests,
            asks,
        })
    }
}

/// What one faulty call took.
pub(super) struct Usage {
    pub(super) time: Duration,
    pub(super) memory: u64,
}

pub(super) struct Trial<'a, S: Scene> {
    baseline: &'a Baseline,
    strike: Strike<S::OwnFault>,
    pub(super) cost: Cost,
}

impl<S: Scene> fmt::Display for Trial<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Baseline { index, case, .. } = self.baseline;
        write!(f, "{}#{index} {:?}", case.tool, self.strike)
    }
}

impl<'a, S: Scene> Trial<'a, S> {
    pub(super) fn all(baseline: &'a Baseline) -> Vec<Self> {
        let strikes = Strike::all::<S>(&baseline.requests, baseline.asks, baseline.writes());
        strikes
            .into_iter()
            .map(|(strike, cost)| Self {
                baseline,
                strike,
                cost,
            })
            .collect()
    }

    /// How long the fault may hold up the call.
    pub(super) fn deadline(&self) -> Duration {
        S::DEADLINE / self.clock_speed()
    }

    fn clock_speed(&self) -> u32 {
        if self.cost == Cost::Stall {
            S::CLOCK_SPEED
        } else {
            1
        }
    }

    pub(super) async fn run(
        &self,
        set_up: impl AsyncFn() -> Result<S>,
        processor: &Semaphore,
    ) -> Result<Usage> {
        let Self {
            baseline,
            strike,
            cost,
        } = *self;
        let turn = processor.acquire().await?;
        let scene = set_up().await?;
        let (client, case) = begin(&scene, baseline.index, self.clock_speed()).await?;
        if matches!(strike, Strike::RestartBeforeCall) {
            // Leaves a connection, and whatever is remembered, for the restart to spoil.
            let earlier = if baseline.writes() {
                &scene.warm_up()
            } else {
                &case
            };
            call(&client, earlier, || ()).await?;
            scene.wire().take_requests();
        }
        strike.arm(&scene);

        let waits =
            cost == Cost::Stall || matches!(strike.fault(), Some(Fault::TooManyRequests { .. }));
        let turn = (!waits).then_some(turn);
        let start = Instant::now();
        let calling = call(&client, &case, || {
            if matches!(strike, Strike::RestartBeforeApproval) {
                scene.restart();
            }
        });
        let outcome = match strike {
            Strike::SecondWriter(request) => {
                let writing = scene.write_meanwhile();
                let (outcome, check) = interrupt(&scene, request, calling, writing).await?;
                if let Some(check) = check {
                    check.await.context("the second writer's record")?;
                }
                outcome
            }
            Strike::DiskFull(request) => {
                let filling = async { client.process().set_disk_full(true) };
                let (outcome, _) = interrupt(&scene, request, calling, filling).await?;
                client.process().set_disk_full(false)?;
                outcome
            }
            _ => calling.await?,
        };
        let time = start.elapsed();
        scene.heal();
        drop(turn);

        let judged = self.judge(&scene, &client, &case, &outcome).await;
        judged.with_context(|| format!("it said {:?}", outcome.text))?;
        let memory = client.process().peak_memory().unwrap_or_default();
        ensure!(memory <= S::MOST_MEMORY, "it took {} MB", memory >> 20);
        Ok(Usage { time, memory })
    }

    async fn judge(
        &self,
        scene: &S,
        client: &Client,
        case: &Case,
        outcome: &Outcome,
    ) -> Result<()> {
        let Self {
            baseline, strike, ..
        } = *self;
        let is_forgotten = strike.is_restart() && !case.outlives_restart;
        let (sent, now) = (scene.wire().take_requests(), scene.facts().await?);
        ensure!(
            !strike.is_harmless(&sent, baseline.writes() || case.needs_disk)
                || is_forgotten
                || verdict::is_success(outcome),
            "this should not fail a call"
        );

        verdict::check_state(baseline, &now)?;
        let may_repeat =
            case.cleans_up_twice || matches!(strike.fault(), Some(Fault::TooManyRequests { .. }));
        verdict::check_requests(&baseline.requests, &sent, may_repeat)?;
        if baseline.writes() {
            verdict::check_write(baseline, outcome, &now)?;
        } else if !is_forgotten {
            verdict::check_read(baseline, outcome, self.cost, strike.fault())?;
        }

        let can_go_on = now == baseline.before || (case.resumes && now != baseline.after);
        if can_go_on && !is_forgotten {
            let again = call(client, case, || ()).await?;
            let repeated = verdict::check_repetition(baseline, &now, &again, &scene.facts().await?);
            repeated.with_context(|| format!("and then {:?}", again.text))?;
        }
        scene.check_server(client).await.context("afterwards")?;

        let output = format!(
            "{}{}{}",
            outcome.text,
            outcome.record,
            client.process().log()
        );
        verdict::check_output(&output, scene.token())
    }
}

/// Runs `event` while the call's request of this number waits.
async fn interrupt<T>(
    scene: &impl Scene,
    request: usize,
    calling: impl Future<Output = Result<Outcome>>,
    event: impl Future<Output = Result<T>>,
) -> Result<(Outcome, Option<T>)> {
    let hold = scene.wire().hold(When::nth(request));
    let mut calling = std::pin::pin!(calling);
    tokio::select! {
        // A call can make do with fewer requests than the baseline.
        outcome = &mut calling => return Ok((outcome?, None)),
        reached = hold.reached() => reached?,
    }
    let happened = event.await?;
    hold.release();
    Ok((calling.await?, Some(happened)))
}

/// The server, with a secret in a proxy's header.
pub(super) fn program<S: Scene>(scene: &S) -> Program {
    let headers = json!({"X-Gate": PROXY_SECRET}).to_string();
    scene
        .program()
        .env(format!("{}_HEADERS", S::PREFIX), headers)
}

/// Starts the server, and makes the calls that come before the case's own.
async fn begin<S: Scene>(scene: &S, index: usize, speed: u32) -> Result<(Client, Case)> {
    let case = scene
        .cases()
        .into_iter()
        .nth(index)
        .context("scenes differ in their cases")?;
    let client = program(scene)
        .with_fillable_disk()
        .clock_speed(speed)
        .unlisted()
        .start()
        .await?;
    for earlier in &case.prelude {
        let outcome = call(&client, earlier, || ()).await?;
        ensure!(!outcome.is_error, "the prelude failed: {}", outcome.text);
    }
    scene.wire().take_requests();
    Ok((client, case))
}

/// Makes the call, and says yes to its question once `meanwhile` has run.
async fn call(client: &Client, case: &Case, meanwhile: impl FnOnce()) -> Result<Outcome> {
    let mut arguments = case.arguments.clone();
    let calling = async {
        let first = client.call(case.tool, arguments.clone()).await;
        let Some(token) = first.token() else {
            return first;
        };
        meanwhile();
        arguments["confirm_token"] = token.into();
        client.call(case.tool, arguments).await
    };
    let outcome = timeout(FOR_EVER, calling).await.context("the call hangs")?;
    ensure!(
        !outcome.text.starts_with("protocol error"),
        "{}",
        outcome.text
    );
    Ok(outcome)
}
