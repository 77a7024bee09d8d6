//! Every case meets every fault at every request that it makes, each time in a new scene and a
//! new process.
//!
//! A sample runs by default, drawn by `STRESS_SEED`, which CI sets to the commit. `STRESS_FAULTS=all`
//! runs the whole, and any other value the trials whose names hold it, such as `merge_tags` or
//! `ResetAfter`.

mod baseline;
mod strike;
mod trial;
mod verdict;

use std::{
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    panic::AssertUnwindSafe,
    time::Duration,
};

use anyhow::{Context, Result, anyhow, ensure};
use futures_util::{FutureExt, StreamExt, stream};
use sandbox::{Fault, When};
use tokio::sync::Semaphore;

use self::{
    baseline::Baseline,
    trial::{Trial, Usage},
};
use crate::{Cost, Scene};

const SELECTION: &str = "STRESS_FAULTS";
const SEED: &str = "STRESS_SEED";
/// Trials that may use the processor at once.
const BUSY: usize = 6;
/// Trials under way at once, most of them waiting. Each holds about 30 file descriptors.
const LANES_OF_SAMPLE: usize = 16;
const LANES_OF_WHOLE: usize = 200;
/// The sample floods one case in this many.
const FLOOD_EVERY: usize = 4;
/// For the requests that come before the one that hangs. Any further wait is longer.
const LEEWAY: Duration = Duration::from_secs(2);
/// How often a trial that was only late is run again.
const SECOND_CHANCES: usize = 2;

/// Fails if the server lists a tool that has no case.
pub async fn check_every_tool_has_a_case(scene: &impl Scene) -> Result<()> {
    let (client, cases) = (scene.program().start().await?, scene.cases());
    for tool in client.tool_names() {
        ensure!(
            cases.iter().any(|case| case.tool == tool),
            "{tool} has no case"
        );
    }
    Ok(())
}

/// Fails if `doctor` or a call from a shell prints a secret that the instance echoes.
pub async fn check_a_shell_sees_no_secret(scene: &impl Scene, call: &[&str]) -> Result<()> {
    for fault in [strike::echo(scene), Fault::EchoHeaders] {
        scene.wire().inject(When::next().onwards(), fault);
        for arguments in [&["doctor"], call] {
            let run = trial::program(scene).run(arguments, "").await?;
            ensure!(run.code == Some(1), "{run:?}");
            verdict::check_output(&(run.stdout + &run.stderr), scene.token())?;
        }
        scene.heal();
    }
    Ok(())
}

/// Runs the trials, and fails with all that went wrong.
pub async fn run<S: Scene>(set_up: impl AsyncFn() -> Result<S>) -> Result<()> {
    let mut baselines = Vec::new();
    let scene = set_up().await?;
    let tools = scene.program().start().await?.tools().to_vec();
    for (index, case) in scene.cases().iter().enumerate() {
        let baseline = Baseline::take(&set_up().await?, index, &tools).await;
        baselines.push(baseline.with_context(|| format!("{} without a fault", case.tool))?);
    }
    let whole: Vec<_> = baselines.iter().map(Trial::<S>::all).collect();
    let size: usize = whole.iter().map(Vec::len).sum();
    let (mut trials, lanes) = match std::env::var(SELECTION) {
        Err(_) => (sample(whole), LANES_OF_SAMPLE),
        Ok(part) => {
            let is_chosen = |trial: &Trial<S>| part == "all" || trial.to_string().contains(&part);
            (
                whole.into_iter().flatten().filter(is_chosen).collect(),
                LANES_OF_WHOLE,
            )
        }
    };
    // Mixed, so that the others fill the time that the stalls wait.
    fastrand::Rng::with_seed(1).shuffle(&mut trials);

    let processor = Semaphore::new(BUSY);
    let run_all = async |trials: Vec<_>| -> Vec<_> {
        stream::iter(trials)
            .map(async |trial| (trial, attempt(trial, &set_up, &processor).await))
            .buffer_unordered(lanes)
            .collect()
            .await
    };
    let is_late = |trial: &Trial<S>, usage: &Usage| usage.time > trial.deadline() + LEEWAY;
    let mut results = run_all(trials.iter().collect()).await;
    // A busy machine can make any call late, but not the same one every time.
    for _ in 0..SECOND_CHANCES {
        let late = results.extract_if(.., |(trial, result)| {
            result.as_ref().is_ok_and(|usage| is_late(trial, usage))
        });
        let mut again = run_all(late.map(|(trial, _)| trial).collect()).await;
        results.append(&mut again);
    }
    for (trial, result) in &mut results {
        if let Some(usage) = result.as_ref().ok().filter(|usage| is_late(trial, usage)) {
            let error = anyhow!("it took {:.1?}", usage.time);
            eprintln!("FAILED {trial}: {error}");
            *result = Err(error);
        }
    }

    let passed = || {
        results
            .iter()
            .filter_map(|(trial, result)| Some((trial, result.as_ref().ok()?)))
    };
    if let Some((slowest, usage)) = passed().max_by_key(|(_, usage)| usage.time) {
        let memory = passed()
            .map(|(_, usage)| usage.memory >> 20)
            .max()
            .unwrap_or_default();
        eprintln!(
            "{} of {size} trials; at most {memory} MB and {:.1?} ({slowest})",
            trials.len(),
            usage.time
        );
    }
    let failures = trials.len() - passed().count();
    ensure!(
        failures == 0,
        "{failures} trials failed. To run one again, put its name in {SELECTION}."
    );
    Ok(())
}

async fn attempt<S: Scene>(
    trial: &Trial<'_, S>,
    set_up: impl AsyncFn() -> Result<S>,
    processor: &Semaphore,
) -> Result<Usage> {
    let result = AssertUnwindSafe(trial.run(set_up, processor))
        .catch_unwind()
        .await;
    result
        .unwrap_or_else(|_| Err(anyhow!("an assertion failed")))
        .inspect_err(|error| eprintln!("FAILED {trial}: {error:#}"))
}

fn sample<S: Scene>(whole: Vec<Vec<Trial<'_, S>>>) -> Vec<Trial<'_, S>> {
    let seed = std::env::var(SEED).unwrap_or_default();
    let mut random =
        fastrand::Rng::with_seed(BuildHasherDefault::<DefaultHasher>::new().hash_one(seed));
    let mut chosen = Vec::new();
    for (index, mut trials) in whole.into_iter().enumerate() {
        random.shuffle(&mut trials);
        let floods = usize::from(index % FLOOD_EVERY == 0);
        for (cost, count) in [
            (Cost::Quick, S::QUICK_SAMPLE),
            (Cost::Stall, 1),
            (Cost::Flood, floods),
        ] {
            chosen.extend(
                trials
                    .extract_if(.., |trial| trial.cost == cost)
                    .take(count),
            );
        }
    }
    chosen
}
