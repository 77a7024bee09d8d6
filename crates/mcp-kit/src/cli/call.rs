//! `call`: one tool, from a shell.

use std::io::{self, Read};

use clap::ArgMatches;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::{
    Stop,
    command::{self, JSON, YES},
    render,
    terminal::Terminal,
};
use crate::{
    Call, Service, Surface, ToolError,
    catalogue::Entry,
    dispatch::{Channel, Dispatcher, Invocation, Response},
    mcp::{MOST_MESSAGE_BYTES, stop_signal},
    schema::Object,
    tool::Tier,
};

pub(super) async fn run<S: Service>(
    dispatcher: &Dispatcher<S>,
    matches: &ArgMatches,
) -> Result<(), Stop> {
    let (name, options) = matches
        .subcommand()
        .ok_or_else(|| ToolError::argument("Name a tool."))?;
    let tool = dispatcher
        .catalogue
        .find(name)
        .ok_or_else(|| not_registered::<S>(name))?;
    if !tool.spec.on_command_line {
        return Err(ToolError::argument(format!(
            "{name} needs a running server, so it works only over MCP."
        ))
        .into());
    }
    let cancellation = CancellationToken::new();
    let call = Call::new(Surface::CommandLine, cancellation.clone());
    let terminal = Terminal::new(options.get_flag(YES));
    let progress = terminal.show_progress(call.watch_progress());
    let invocation = Invocation {
        tool,
        arguments: arguments(tool, options)?,
        call,
        channel: Channel::Live(&terminal),
        arrival: None,
    };
    // Ctrl-C cancels the call and leaves the process, so that a batch still gives its account.
    tokio::spawn(async move {
        if stop_signal().await.is_ok() {
            cancellation.cancel();
        }
    });
    let response = tokio::select! {
        response = dispatcher.dispatch(invocation) => response,
        never = progress => match never {},
    };
    drop(terminal);
    match response? {
        Response::Reply(reply) => render::reply(reply, options.get_flag(JSON)),
        Response::InputRequired { .. } => {
            Err(ToolError::new("The question could not be asked. Nothing was changed.").into())
        }
    }
}

fn arguments<S>(tool: &Entry<S>, options: &ArgMatches) -> Result<Object, ToolError> {
    let mut stdin = Some(io::stdin());
    let mut arguments = Object::new();
    for (name, _) in command::arguments_of(tool) {
        let Some(values) = options.get_many::<String>(name) else {
            continue;
        };
        let value = match values.map(String::as_str).collect::<Vec<_>>().as_slice() {
            ["-"] => read_value(name, stdin.take())?,
            [one] => Value::from(*one),
            several => Value::from(several),
        };
        arguments.insert(name.to_owned(), value);
    }
    Ok(arguments)
}

fn read_value(name: &str, stdin: Option<io::Stdin>) -> Result<Value, ToolError> {
    let refuse = |fault: &str| {
        ToolError::argument(format!(
            "--{name} cannot be read from stdin: {fault}. Nothing was changed."
        ))
    };
    let mut stdin = stdin
        .ok_or_else(|| refuse("another option already is"))?
        .take(MOST_MESSAGE_BYTES as u64 + 1);
    let text = io::read_to_string(&mut stdin);
    if stdin.limit() == 0 {
        return Err(refuse(&format!(
            "it is larger than the limit of {} MB",
            MOST_MESSAGE_BYTES >> 20
        )));
    }
    text.map(Value::from)
        .map_err(|error| refuse(&error.to_string()))
}

fn not_registered<S: Service>(name: &str) -> ToolError {
    let prefix = S::PROFILE.prefix;
    let is_extra = S::catalogue()
        .find(name)
        .is_some_and(|tool| tool.spec.tier == Tier::Extra);
    let extra = if is_extra {
        format!(" It is an extra tool, which needs {prefix}_EXTRA_TOOLS=true.")
    } else {
        String::new()
    };
    ToolError::argument(format!(
        "The present settings do not register {name}.{extra} {prefix}_READ_ONLY, \
         {prefix}_ALLOW_TOOLS and {prefix}_DENY_TOOLS apply here too."
    ))
}
