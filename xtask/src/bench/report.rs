//! The figures as Markdown tables, a line as soon as it is measured.

use std::time::Instant;

use anyhow::{Result, ensure};

use super::{
    figures::{Figures, Sample},
    options::Runner,
    tap::Exchange,
};

const ERROR_CHARS: usize = 300;

type Cell = fn(&Figures) -> Option<String>;

const COLUMNS: [(&str, Cell); 15] = [
    ("stdio ms", |row| time(row, Runner::Stdio)),
    ("Peer ms", |row| time(row, Runner::Peer)),
    ("Peer/ours", |row| row.ratio(Runner::Peer).map(number)),
    ("Floor ms", |row| time(row, Runner::Floor)),
    ("Own ms", |row| time(row, Runner::Tap)),
    ("Requests", |row| {
        Some(row.of(Runner::Tap)?.requests.to_string())
    }),
    ("Trips", |row| {
        Some(row.of(Runner::Tap)?.round_trips.to_string())
    }),
    ("Peer trips", |row| {
        Some(row.of(Runner::PeerTap)?.round_trips.to_string())
    }),
    ("HTTP ms", |row| time(row, Runner::Http)),
    ("CLI ms", |row| time(row, Runner::Cli)),
    ("Chars", |row| row.ours().map(characters)),
    ("Peer chars", |row| row.of(Runner::Peer).map(characters)),
    ("Peak MB", |row| row.ours()?.megabytes().map(number)),
    ("Private MB", |row| {
        row.ours()?.private_megabytes().map(number)
    }),
    ("Peer MB", |row| {
        row.of(Runner::Peer)?.megabytes().map(number)
    }),
];

pub(super) fn heading(scene: &str) {
    let titles = COLUMNS.map(|(title, _)| title).join(" | ");
    let rule = "--:|".repeat(COLUMNS.len());
    println!("\n### {scene}\n\n| {:44} | {titles} |\n|---|{rule}", "");
}

pub(super) fn line(row: &Figures) {
    let cells = COLUMNS.map(|(title, cell)| {
        let width = title.len();
        format!("{:>width$}", cell(row).unwrap_or_default())
    });
    println!("| {:44} | {} |", row.label, cells.join(" | "));
}

pub(super) fn exchanges(start: Instant, exchanges: &[Exchange]) {
    for Exchange {
        line,
        sent,
        answered,
    } in exchanges
    {
        eprintln!(
            "{:>10.2?} to {:>10.2?}  {line}",
            *sent - start,
            *answered - start
        );
    }
    eprintln!();
}

/// Says why each failed figure failed. Only a peer's failure leaves the run a success.
pub(super) fn failures(rows: &[Figures]) -> Result<()> {
    let mut ours = 0;
    for row in rows {
        for (runner, result) in &row.by_runner {
            let Err(error) = result else { continue };
            let reason: String = format!("{error:#}").chars().take(ERROR_CHARS).collect();
            println!(
                "\nFailed: {}: {}: {runner:?}: {reason:?}",
                row.scene, row.label
            );
            ours += usize::from(!runner.is_peer());
        }
    }
    ensure!(ours == 0, "{ours} of our figures could not be measured");
    Ok(())
}

/// With about three significant digits.
pub(super) fn number(value: f64) -> String {
    let decimals = match value.abs() {
        ..10.0 if value.fract() != 0.0 => 2,
        10.0..100.0 if value.fract() != 0.0 => 1,
        _ => 0,
    };
    format!("{value:.decimals$}")
}

fn time(row: &Figures, runner: Runner) -> Option<String> {
    match row.by_runner.get(&runner)? {
        Ok(_) => row.milliseconds(runner).map(number),
        Err(_) => Some("failed".to_owned()),
    }
}

fn characters(sample: &Sample) -> String {
    sample.characters.to_string()
}
