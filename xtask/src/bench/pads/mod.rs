//! The pads that rustpad-mcp is measured on.

mod rows;
mod scene;
mod sync;
mod trace;

use std::collections::BTreeSet;

use anyhow::Result;
use sandbox::rustpad::{Instance, Options, StandIn};
use tempfile::TempDir;

use self::{
    scene::{LONGEST_PAD, Pads, Source, prose},
    trace::Trace,
};
use super::{run::Bench, subject::Subject};

const SHORT_HISTORY: usize = 12_000;

pub(super) fn tools() -> BTreeSet<&'static str> {
    let rows = rows::on_text()
        .into_iter()
        .chain(rows::once())
        .chain(rows::on_kept());
    rows.map(|row| row.tool).collect()
}

pub(super) async fn run(bench: &mut Bench, subject: &Subject) -> Result<()> {
    let stand_in = StandIn::start(Options::default())?;
    let real = bench.options.rustpad_url.clone();
    let url = real.as_deref().unwrap_or(stand_in.url());
    for (name, length, rows) in [
        ("pad server", 1_000, rows::once()),
        ("pad of 1 KB", 1_000, rows::on_text()),
        ("pad of 250 KB", 250_000, rows::on_text()),
        ("pad of 256 KiB", LONGEST_PAD, rows::on_longest()),
    ] {
        let (instance, source) = (Instance::at(url), Source::Text(prose(length, 1)));
        bench
            .play(subject, name, rows, async || {
                Ok(Pads {
                    instance,
                    source,
                    data_dir: None,
                })
            })
            .await?;
    }
    for (size, length) in [("1 KB", 1_000), ("250 KB", 250_000)] {
        let set_up = async || {
            Ok(Pads {
                instance: Instance::at(url),
                source: Source::Text(prose(length, 1)),
                data_dir: Some(TempDir::new()?),
            })
        };
        bench
            .play(
                subject,
                &format!("kept pad of {size}"),
                rows::on_kept(),
                set_up,
            )
            .await?;
        let name = format!("pad of {size}: sync --watch");
        if bench.options.selects(&name) {
            sync::measure(subject, &Instance::at(url), &name, &prose(length, 1)).await?;
        }
    }
    for trace in Trace::all_in(bench.options.traces.as_deref())? {
        let all = trace.keystrokes();
        for (part, count, rows) in [
            ("first", SHORT_HISTORY.min(all), rows::first_on_history()),
            ("all", all, rows::on_history()),
        ] {
            let name = format!("pad {}, {part} {count} keystrokes", trace.name);
            let set_up = async || {
                let instance = Instance::at(url);
                let source = Source::History(trace.type_into(&instance, count).await?);
                Ok(Pads {
                    instance,
                    source,
                    data_dir: None,
                })
            };
            bench.play(subject, &name, rows, set_up).await?;
        }
    }
    Ok(())
}
