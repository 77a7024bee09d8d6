//! `rustpad-mcp sync`.

use std::{path::PathBuf, sync::Arc};

use mcp_kit::{Command, GuardedTool, Shell, ToolError};

use crate::{
    server::Rustpad,
    sync::{Pair, watch},
    tools::SetDocument,
};

pub(crate) struct SyncFile;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The pad's id or share link
    id: String,
    /// A UTF-8 text file. If it is missing, it is filled from the pad
    #[arg(value_hint = clap::ValueHint::FilePath)]
    file: PathBuf,
    /// Keep merging until Ctrl-C
    #[arg(long)]
    watch: bool,
}

impl Command for SyncFile {
    type Service = Rustpad;
    type Args = Args;
    const NAME: &str = "sync";
    const ABOUT: &str = "Merge a pad and a file, both ways";
    const TOOLS: &[&str] = &[SetDocument::SPEC.name()];

    async fn run(service: &Arc<Rustpad>, args: Args, shell: &Shell) -> Result<(), ToolError> {
        let mut pair = Pair::open(service, shell, service.pad_id(&args.id)?, &args.file)?;
        if args.watch {
            return watch(pair).await;
        }
        let synced = pair.sync(true).await?;
        if !synced.has_changed_anything {
            shell.print("The pad and the file are the same.");
        }
        pair.record(synced.text).await;
        Ok(())
    }
}
