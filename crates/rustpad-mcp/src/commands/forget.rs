//! `rustpad-mcp forget`.

use std::sync::Arc;

use mcp_kit::{Command, Effect, Shell, ToolError};

use crate::{kept, server::Rustpad};

pub(crate) struct Forget;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// The pad's id or share link
    id: String,
}

impl Command for Forget {
    type Service = Rustpad;
    type Args = Args;
    const NAME: &str = "forget";
    const ABOUT: &str = "Erase the kept texts of a pad. The pad itself stays as it is";
    const TOOLS: &[&str] = &[];

    async fn run(service: &Arc<Rustpad>, args: Args, shell: &Shell) -> Result<(), ToolError> {
        let id = service.pad_id(&args.id)?;
        let kept = service.kept.as_ref().ok_or_else(kept::is_off)?;
        let (texts, has_traces) = kept.forget(&id)?;
        if has_traces {
            let why = "The texts can no longer be read, but copies remain on disk while another \
                       process is searching the store. Run this again to clear them.";
            return Err(ToolError::new(why).with_effect(Effect::Changed));
        }
        match texts {
            0 => return Err(ToolError::new(format!("No text of pad {id} is kept."))),
            1 => shell.print(format!("Erased the kept text of pad {id}.")),
            texts => shell.print(format!("Erased the {texts} kept texts of pad {id}.")),
        }
        Ok(())
    }
}
