//! Runs one of the server's own commands.

use std::sync::Arc;

use clap::ArgMatches;

use super::{grammar::YES, terminal::Terminal};
use crate::{Service, Shell, ToolError, dispatch::Dispatcher, settings::Settings};

pub(super) async fn run<S: Service>(
    settings: &Settings,
    dispatcher: &Dispatcher<S>,
    name: &str,
    matches: &ArgMatches,
) -> Result<(), ToolError> {
    let whole = S::catalogue();
    let command = whole.commands.iter().find(|command| command.name == name);
    let command = command.ok_or_else(|| ToolError::argument("There is no such command."))?;
    let permitted = settings.filter.with_extras(&whole.specs());
    let terminal = Arc::new(Terminal::new(matches.get_flag(YES)));
    let shell = Shell {
        call: terminal.call(),
        person: terminal.clone(),
        redactor: settings.redactor.clone(),
        command: command.name,
        prefix: S::PROFILE.prefix,
        permitted,
    };
    (command.tools.iter()).try_for_each(|tool| shell.require(tool))?;
    let work = (command.run)(dispatcher.service()?, matches, &shell);
    terminal.attend(work).await.map_err(|mut error| {
        error.redact(&settings.redactor);
        error
    })
}
