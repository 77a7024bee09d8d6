//! The benchmark: every tool, on every surface, beside a peer and the bare upstream requests.
//!
//! `pads` and `links` declare rows, `measure` runs one, and `report` and `goals` print the figures.

#![expect(
    clippy::indexing_slicing,
    reason = "indexing a JSON object gives null for what it lacks, and never panics"
)]

mod client;
mod floor;
mod goals;
mod links;
mod measure;
mod pads;
mod report;
mod row;
mod tap;

use std::{collections::BTreeSet, path::PathBuf, time::Duration};

use anyhow::{Context, Result, ensure};
use harness::Program;
use sandbox::Relay;

use self::{
    floor::Upstream,
    measure::{Figures, Runner, Stage},
    row::Row,
    tap::Tap,
};
use crate::servers::{Build, Servers, builder};

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Only rows whose label contains one of these texts, such as `search_links` or `1 KB`
    #[arg(value_name = "TEXT")]
    only: Vec<String>,
    /// Leave out rows whose label contains this text
    #[arg(long, value_name = "TEXT")]
    skip: Vec<String>,
    /// The libraries' sizes. Each has a third as many tags
    #[arg(long, value_delimiter = ',', default_value = "500,3000,15000,30000")]
    links: Vec<usize>,
    /// A folder of gzipped editing traces, for pads with a long history
    #[arg(long, value_name = "FOLDER")]
    traces: Option<PathBuf>,
    /// What to time besides stdio
    #[arg(long, value_delimiter = ',', default_value = "peer,floor,tap,http,cli")]
    with: Vec<Runner>,
    /// Milliseconds of delay on each round trip to the service
    #[arg(long, value_name = "MS", default_value_t = 0)]
    round_trip: u64,
    /// The most samples for one figure
    #[arg(long, default_value_t = 15)]
    samples: usize,
    /// Milliseconds after which a figure makes do with fewer samples
    #[arg(long, value_name = "MS", default_value_t = 300)]
    patience: u64,
    /// A real Rustpad in place of the stand-in
    #[arg(long, value_name = "URL")]
    rustpad_url: Option<String>,
    /// A real Linkwarden for testing: it gets new accounts, and must be allowed to fetch from loopback
    #[arg(long, value_name = "URL")]
    linkwarden_url: Option<String>,
    /// A file with its administrator's token, for `get_worker_stats`
    #[arg(long, value_name = "FILE")]
    admin_token_file: Option<PathBuf>,
    /// The command of another Rustpad MCP server, split at spaces
    #[arg(long, value_name = "COMMAND")]
    rustpad_peer: Option<String>,
    /// The command of another Linkwarden MCP server, split at spaces
    #[arg(long, value_name = "COMMAND")]
    linkwarden_peer: Option<String>,
    /// Print each upstream request of ours, with its timing
    #[arg(long)]
    verbose: bool,
}

/// One of the two servers, and what it is compared with.
struct Subject {
    /// What its variables' names start with.
    prefix: &'static str,
    ours: Program,
    peer: Option<Program>,
}

/// Seeded data on a service, from which rows prepare their jobs.
trait Scene {
    fn url(&self) -> &str;

    fn token(&self) -> Option<&str> {
        None
    }

    /// Removes what a row has added.
    async fn tidy(&self) -> Result<()> {
        Ok(())
    }
}

struct Bench {
    options: Options,
    figures: Vec<Figures>,
}

pub(crate) async fn run(options: Options) -> Result<()> {
    if cfg!(debug_assertions) {
        return run_optimised();
    }
    let servers = Servers::build(Build::Release)?;
    let rustpad = Subject::new("RUSTPAD", servers.rustpad, &options.rustpad_peer);
    let linkwarden = Subject::new("LINKWARDEN", servers.linkwarden, &options.linkwarden_peer);
    rustpad.ensure_covered(pads::tools()).await?;
    linkwarden.ensure_covered(links::tools()).await?;

    let mut bench = Bench {
        options,
        figures: Vec::new(),
    };
    pads::run(&mut bench, &rustpad).await?;
    links::run(&mut bench, &linkwarden).await?;
    ensure!(!bench.figures.is_empty(), "no row was selected");
    if bench.options.round_trip == 0 {
        goals::print(&bench.figures);
    }
    report::failures(&bench.figures)
}

/// The client and the stand-ins run in this process, so a debug build would count in every figure.
fn run_optimised() -> Result<()> {
    let mut cargo = builder(env!("CARGO"));
    cargo.args(["run", "--release", "--package", "xtask", "--"]);
    let status = cargo.args(std::env::args_os().skip(1)).status()?;
    ensure!(status.success(), "the benchmark failed");
    Ok(())
}

impl Subject {
    fn new(prefix: &'static str, ours: PathBuf, peer: &Option<String>) -> Self {
        let mut words = peer.iter().flat_map(|command| command.split_whitespace());
        Self {
            prefix,
            ours: Program::new(ours),
            peer: words.next().map(|first| Program::new(first).args(words)),
        }
    }

    /// A program with one of this server's variables set.
    fn set(&self, program: Program, suffix: &str, value: &str) -> Program {
        program.env(format!("{}_{suffix}", self.prefix), value)
    }

    async fn ensure_covered(&self, with_rows: BTreeSet<&str>) -> Result<()> {
        let program = self.set(self.ours.clone(), "EXTRA_TOOLS", "true");
        let client = program.start().await?;
        let mut missing = client.tool_names();
        missing.retain(|tool| !with_rows.contains(tool));
        ensure!(missing.is_empty(), "these tools have no row: {missing:?}");
        Ok(())
    }
}

impl Bench {
    /// Measures the selected rows of a scene, which is set up only if there are any.
    async fn play<S: Scene>(
        &mut self,
        subject: &Subject,
        name: &str,
        mut rows: Vec<Row<S>>,
        set_up: impl AsyncFnOnce() -> Result<S>,
    ) -> Result<()> {
        let options = &self.options;
        rows.retain(|row| options.selects(&format!("{name}: {}", row.label())));
        if rows.is_empty() {
            return Ok(());
        }
        let scene = set_up().await.with_context(|| format!("seeding {name}"))?;
        let relay = (options.round_trip > 0)
            .then(|| Relay::start(scene.url(), Duration::from_millis(options.round_trip)))
            .transpose()?;
        let url = relay.as_ref().map_or(scene.url(), Relay::url);
        let stage = Stage {
            options,
            subject,
            name,
            scene: &scene,
            tap: Tap::start(url).await?,
            upstream: Upstream::new(url, scene.token())?,
            direct: Upstream::new(scene.url(), scene.token())?,
        };
        report::heading(name);
        for row in &rows {
            let figures = stage.measure(row).await;
            report::line(&figures);
            self.figures.push(figures);
            scene.tidy().await?;
        }
        Ok(())
    }
}

impl Options {
    fn selects(&self, label: &str) -> bool {
        let matches = |texts: &[String]| texts.iter().any(|text| label.contains(text));
        (self.only.is_empty() || matches(&self.only)) && !matches(&self.skip)
    }
}
