//! `sync`: fills the store ahead of time.

use std::sync::Arc;

use mcp_kit::{Command, Shell, ToolError};

use crate::service::Linkwarden;

pub(crate) struct SyncCommand;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Leave out the highlights, which take one request for each link.
    #[arg(long)]
    no_highlights: bool,
}

impl Command for SyncCommand {
    type Service = Linkwarden;
    type Args = Args;
    const NAME: &'static str = "sync";
    const ABOUT: &'static str = "Store and index the links, articles, PDFs and highlights";
    const TOOLS: &'static [&'static str] = &["search_links"];

    async fn run(service: &Arc<Linkwarden>, args: Args, shell: &Shell) -> Result<(), ToolError> {
        let library = &service.library;
        let ensure_stored = async || match library.contents().await? {
            contents if contents.folder.is_some() => Ok(contents),
            _ => Err(ToolError::new(
                "Nothing is stored, so a sync would not last. Set LINKWARDEN_DATA_DIR to a folder \
                 that can be written and has room.",
            )),
        };
        ensure_stored().await?;
        let note = library.sync(!args.no_highlights, shell.call()).await?;
        shell.print(ensure_stored().await?.to_string());
        note.into_iter().for_each(|note| shell.warn(note));
        Ok(())
    }
}
