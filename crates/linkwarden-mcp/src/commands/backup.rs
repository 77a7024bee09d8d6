//! `linkwarden-mcp backup`.

use std::path::PathBuf;
use std::sync::Arc;

use mcp_kit::{Command, Effect, Shell, ToolError, scaled};

use super::cancel::unless_cancelled;
use crate::library::language::count;
use crate::service::Linkwarden;
use crate::transfer::{DEADLINE, backup};

pub(crate) struct Backup;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Where to write. A backup that is there already is brought up to date
    folder: PathBuf,
}

impl Command for Backup {
    type Service = Linkwarden;
    type Args = Args;
    const NAME: &'static str = "backup";
    const ABOUT: &'static str =
        "Write the whole library, with highlights and saved files, into a folder";
    const TOOLS: &'static [&'static str] = &["export_links", "get_link_content"];

    async fn run(service: &Arc<Linkwarden>, args: Args, shell: &Shell) -> Result<(), ToolError> {
        let (api, call) = (service.api.within(scaled(DEADLINE)), shell.call());
        let report = unless_cancelled(call, backup::write(&api, &args.folder, call)).await??;
        for line in report.lost_files.iter().chain(&report.failures) {
            shell.warn(line);
        }
        let links = &report.contents.links;
        let files = links.iter().flat_map(|link| &link.files);
        let megabytes = files.clone().map(|file| file.bytes).sum::<u64>() as f64 / 1e6;
        shell.print(format!(
            "{} holds {}, {}, {} and {} ({megabytes:.1} MB, {} new).",
            args.folder.display(),
            count(links.len(), "link"),
            count(report.contents.collections.len(), "collection"),
            count(
                links.iter().map(|link| link.highlights.len()).sum(),
                "highlight"
            ),
            count(files.count(), "file"),
            report.new_files,
        ));
        if report.dropped_links > 0 {
            let links = count(report.dropped_links, "link");
            shell.print(format!("Dropped {links} that the library no longer has."));
        }
        match report.failures.len() {
            0 => Ok(()),
            files => Err(ToolError::new(format!(
                "{} could not be fetched. Run this again later.",
                count(files, "file")
            ))
            .with_effect(Effect::Changed)),
        }
    }
}
