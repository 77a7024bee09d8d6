//! `linkwarden-mcp forget`.

use std::sync::Arc;

use mcp_kit::{Command, Effect, Question, Shell, ToolError, Undo};

use crate::library::language::count;
use crate::service::Linkwarden;

pub(crate) struct Forget;

#[derive(clap::Args)]
pub(crate) struct Args {}

impl Command for Forget {
    type Service = Linkwarden;
    type Args = Args;
    const NAME: &'static str = "forget";
    const ABOUT: &'static str = "Empty this account's history of changes and its bin";
    const TOOLS: &'static [&'static str] = &[];

    async fn run(service: &Arc<Linkwarden>, _: Args, shell: &Shell) -> Result<(), ToolError> {
        let Linkwarden {
            api, writes, data, ..
        } = &**service;
        let history = writes.history(data, api.identity().await?).await?;
        let (entries, bytes) = history.size()?;
        let contents = format!(
            "{} and the bin ({:.1} MB)",
            count(entries as usize, "change"),
            bytes as f64 / 1e6
        );
        let action = format!("Forget {contents}. What was deleted can then not be brought back.");
        shell.ask(Question::new(action, Undo::Impossible)).await?;
        let _turn = writes.turn(data, None, shell.call()).await?;
        history
            .forget()
            .map_err(|error| ToolError::from(error).with_effect(Effect::Unknown))?;
        shell.print(format!("Forgot {contents}."));
        Ok(())
    }
}
