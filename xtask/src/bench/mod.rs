//! The benchmark: every tool, on every surface, beside a peer and the bare upstream requests.
//!
//! `jobs` has the whole jobs, and `search` the quality of search. For single calls, `pads` and `links`
//! declare rows, `measure` runs one, and `report` and `goals` print the figures.

#![expect(
    clippy::indexing_slicing,
    reason = "indexing a JSON object gives null for what it lacks, and never panics"
)]

mod client;
mod collections;
mod figures;
mod floor;
mod goals;
mod import;
mod jobs;
mod links;
mod measure;
mod options;
mod pads;
mod report;
mod row;
mod run;
mod search;
mod seed;
mod subject;
mod tap;

use anyhow::{Result, ensure};

pub(crate) use self::options::Options;
use self::{run::Bench, subject::Subject};
use crate::servers::{Build, RUSTPAD, Servers, builder};

pub(crate) async fn run(options: Options) -> Result<()> {
    if cfg!(debug_assertions) && options.search.server.is_none() {
        return run_optimised();
    }
    if options.search.is_wanted {
        return search::run(&options).await;
    }
    let servers = match &options.search.server {
        Some(given) => Servers {
            rustpad: given.with_file_name(RUSTPAD),
            linkwarden: given.clone(),
        },
        None => Servers::build(Build::Release)?,
    };
    let rustpad = Subject::new("RUSTPAD", servers.rustpad, &options.rustpad_peer);
    let linkwarden = Subject::new("LINKWARDEN", servers.linkwarden, &options.linkwarden_peer);
    if options.import {
        return import::run(&options, &linkwarden).await;
    }
    if options.jobs {
        return jobs::run(&options, &linkwarden).await;
    }
    rustpad.ensure_covered(pads::tools()).await?;
    linkwarden.ensure_covered(links::tools()).await?;

    let mut bench = Bench {
        options,
        figures: Vec::new(),
        goals: Vec::new(),
    };
    pads::run(&mut bench, &rustpad).await?;
    links::run(&mut bench, &linkwarden).await?;
    ensure!(!bench.figures.is_empty(), "no row was selected");
    if bench.options.round_trip == 0 {
        goals::print(&bench.goals, &bench.figures);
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
