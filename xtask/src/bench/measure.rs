//! Running one row: each runner takes its turn at a freshly prepared job, and every result is checked.

use std::{
    collections::BTreeMap,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use futures_util::future::try_join_all;
use harness::{Outcome, Process, Program, catalogue::context_cost};
use serde_json::Value;

use super::{
    client::Session,
    figures::{Figures, Sample},
    floor::Upstream,
    options::{Options, Runner},
    row::{Job, Row, START},
    subject::{Scene, Subject},
    tap::{self, Tap},
};

const FEWEST_SAMPLES: usize = 3;
/// A runner that has used this many times its patience makes do with one sample.
const OUT_OF_PATIENCE: u32 = 10;
const DEADLINE: Duration = Duration::from_secs(300);
/// A call that covers only part of the library is repeated, as its result asks.
const MOST_CALLS: usize = 10;

/// A scene, and the ways to its service.
pub(super) struct Stage<'a, S> {
    pub(super) options: &'a Options,
    pub(super) subject: &'a Subject,
    pub(super) name: &'a str,
    pub(super) scene: &'a S,
    pub(super) tap: Tap,
    /// Across the delay, if there is one.
    pub(super) upstream: Upstream,
    /// For checking what a job has done.
    pub(super) direct: Upstream,
}

/// One runner's progress through a row.
struct Lane {
    runner: Runner,
    sessions: Vec<Session>,
    samples: Vec<Sample>,
    spent: Duration,
}

impl<S: Scene> Stage<'_, S> {
    /// Runners take turns, so that a busy spell of the machine meets them all.
    pub(super) async fn measure(&self, row: &Row<S>) -> Figures {
        let mut by_runner = BTreeMap::new();
        let mut lanes: Vec<_> = self.runners(row).into_iter().map(Lane::new).collect();
        while !lanes.is_empty() {
            for mut lane in std::mem::take(&mut lanes) {
                let turn = tokio::time::timeout(DEADLINE, self.take_turn(row, &mut lane)).await;
                let ending = match turn.context("no answer").flatten() {
                    Ok(()) if lane.wants_more(self.options) => {
                        lanes.push(lane);
                        continue;
                    }
                    Ok(()) => lane.median().map(Ok),
                    Err(error) => Some(Err(error)),
                };
                by_runner.extend(ending.map(|ending| (lane.runner, ending)));
            }
        }
        Figures {
            scene: self.name.to_owned(),
            label: row.label(),
            goals: row.goals.iter().map(|goal| goal.name).collect(),
            by_runner,
        }
    }

    fn runners(&self, row: &Row<S>) -> Vec<Runner> {
        if row.clients > 1 {
            return vec![Runner::Http];
        }
        let applies = |runner: &Runner| match runner {
            Runner::Stdio => false,
            Runner::Peer => self.subject.peer.is_some() && !row.is_extra,
            Runner::PeerTap => self.subject.peer.is_some() && !row.is_extra && row.tool != START,
            Runner::Cli => !row.needs_session,
            Runner::Floor | Runner::Tap => row.tool != START,
            Runner::Http => true,
        };
        let others = self.options.with.iter().copied().filter(applies);
        [Runner::Stdio].into_iter().chain(others).collect()
    }

    async fn take_turn(&self, row: &Row<S>, lane: &mut Lane) -> Result<()> {
        let is_first = lane.samples.is_empty();
        if is_first && !row.is_cold && lane.runner != Runner::Cli {
            self.sample(row, lane).await?;
        }
        let started = Instant::now();
        let sample = self.sample(row, lane).await?;
        lane.samples.push(sample);
        lane.spent += started.elapsed();
        Ok(())
    }

    async fn sample(&self, row: &Row<S>, lane: &mut Lane) -> Result<Sample> {
        let mut jobs = Vec::new();
        for _ in 0..row.clients {
            jobs.push((row.prepare)(self.scene).await.context("preparing")?);
        }
        if let (Runner::Floor, [job]) = (lane.runner, jobs.as_slice()) {
            let time = self.upstream.time(&job.floor).await?;
            return Ok(Sample {
                time,
                ..Sample::default()
            });
        }
        let started = Instant::now();
        if lane.sessions.is_empty() {
            lane.sessions = self.open(row, lane.runner).await?;
        }
        let (runner, opening) = (lane.runner, started.elapsed());
        let work = lane
            .sessions
            .iter_mut()
            .zip(&jobs)
            .map(async |(session, job)| {
                let sample = match row.tool {
                    START => list_tools(session, opening).await?,
                    tool => self.perform(runner, session, tool, job).await?,
                };
                let process = session.process();
                anyhow::Ok(Sample {
                    peak_memory: process.and_then(Process::peak_memory),
                    private_memory: process.and_then(Process::private_memory),
                    ..sample
                })
            });
        let samples = try_join_all(work).await?;
        if row.is_cold {
            lane.sessions.clear();
        }
        for effect in jobs.iter().flat_map(|job| &job.effects) {
            let reply = self.direct.read(&effect.path).await?;
            ensure!(
                (effect.holds)(&reply),
                "{} is not as it should be",
                effect.path
            );
        }
        let slowest = samples.into_iter().max_by_key(|sample| sample.time);
        slowest.context("the row has no client")
    }

    async fn open(&self, row: &Row<S>, runner: Runner) -> Result<Vec<Session>> {
        let program = self.program(row, runner);
        match runner {
            Runner::Cli => Ok(vec![Session::CommandLine(program)]),
            Runner::Http => {
                let server = program.serve_http(self.subject.prefix).await?;
                try_join_all((0..row.clients).map(|_| Session::http(&server))).await
            }
            _ => Ok(vec![Session::stdio(&program).await?]),
        }
    }

    fn program(&self, row: &Row<S>, runner: Runner) -> Program {
        let subject = self.subject;
        let peer = subject.peer.as_ref().filter(|_| runner.is_peer());
        let url = if runner.is_relayed() {
            &self.tap.url
        } else {
            &self.upstream.url
        };
        let settings = [
            ("URL", Some(url.as_str())),
            ("TOKEN", self.scene.token()),
            ("DATA_DIR", self.scene.data_dir()),
            ("EXTRA_TOOLS", row.is_extra.then_some("true")),
        ];
        let given = settings
            .into_iter()
            .filter_map(|(suffix, value)| Some((suffix, value?)));
        given.fold(
            peer.unwrap_or(&subject.ours).clone(),
            |program, (suffix, value)| subject.set(program, suffix, value),
        )
    }

    async fn perform(
        &self,
        runner: Runner,
        session: &mut Session,
        tool: &str,
        job: &Job,
    ) -> Result<Sample> {
        let (mut sample, mut outcome) = (Sample::default(), Outcome::default());
        let mut started = Instant::now();
        for step in &job.steps {
            let (tool, arguments) = (step.tool.unwrap_or(tool), (step.arguments)(&outcome));
            outcome = see_through(session, tool, arguments, &mut sample).await?;
            let must_fail = job.is_refused && step.is_timed;
            ensure!(outcome.is_error == must_fail, "{tool}: {}", outcome.text);
            if !step.is_timed {
                (sample, started) = (Sample::default(), Instant::now());
            }
        }
        let Job { shows, .. } = job;
        ensure!(
            outcome.text.contains(shows),
            "no {shows:?} in {}",
            outcome.text
        );
        if runner.is_relayed() {
            let exchanges = self.tap.since(started);
            sample.requests = exchanges.len();
            sample.round_trips = tap::round_trips(&exchanges);
            sample.time = sample.time.saturating_sub(tap::waiting(&exchanges));
            if self.options.verbose {
                super::report::exchanges(started, &exchanges);
            }
        }
        Ok(sample)
    }
}

/// Calls a tool until it has given its whole answer, approving what it asks.
async fn see_through(
    session: &mut Session,
    tool: &str,
    mut arguments: Value,
    sample: &mut Sample,
) -> Result<Outcome> {
    for _ in 0..MOST_CALLS {
        let (time, outcome) = session.call(tool, &arguments).await?;
        sample.time += time;
        sample.characters += outcome.text.chars().count();
        if let Some(token) = token_in(&outcome.text) {
            arguments["confirm_token"] = token.into();
            sample.approvals += 1;
            continue;
        }
        sample.calls += 1;
        if outcome.record["incomplete"].is_null() {
            return Ok(outcome);
        }
    }
    anyhow::bail!("{tool} was not done after {MOST_CALLS} calls")
}

/// The peers hand out a token in a result that is not marked as an error.
pub(super) fn token_in(text: &str) -> Option<&str> {
    text.split_once("confirm_token=\"")?.1.split('"').next()
}

async fn list_tools(session: &mut Session, opening: Duration) -> Result<Sample> {
    let (time, tools) = session.list_tools().await?;
    let characters = context_cost(&serde_json::from_value::<Vec<_>>(tools)?);
    ensure!(characters > 0, "no tool is listed");
    Ok(Sample {
        time: opening + time,
        characters,
        ..Sample::default()
    })
}

impl Lane {
    fn new(runner: Runner) -> Self {
        Self {
            runner,
            sessions: Vec::new(),
            samples: Vec::new(),
            spent: Duration::ZERO,
        }
    }

    fn wants_more(&self, options: &Options) -> bool {
        let taken = self.samples.len();
        let allowance = if taken < FEWEST_SAMPLES {
            OUT_OF_PATIENCE
        } else {
            1
        };
        taken < options.samples && self.spent < Duration::from_millis(options.patience) * allowance
    }

    /// The sample of median time, with the highest memory of all.
    fn median(&mut self) -> Option<Sample> {
        self.samples.sort_by_key(|sample| sample.time);
        Some(Sample {
            peak_memory: self
                .samples
                .iter()
                .filter_map(|sample| sample.peak_memory)
                .max(),
            ..*self.samples.get(self.samples.len() / 2)?
        })
    }
}
