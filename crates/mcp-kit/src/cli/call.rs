//! `call`: one tool, from a shell.

use std::io::{self, Read};

use clap::ArgMatches;
use serde_json::Value;

use super::{
    grammar::{self, JSON, YES},
    render,
    stop::Stop,
    terminal::Terminal,
};
use crate::{
    Service, ToolError,
    catalogue::AnyTool,
    dispatch::{Channel, Dispatcher, Invocation, Response},
    mcp::MAX_MESSAGE_BYTES,
    schema::Object,
};

pub(super) async fn run<S: Service>(
    dispatcher: &Dispatcher<S>,
    matches: &ArgMatches,
) -> Result<(), Stop> {
    let (name, options) = matches
        .subcommand()
        .ok_or_else(|| ToolError::argument("Name a tool."))?;
    let tool = dispatcher.catalogue.find(name).ok_or_else(|| {
        let prefix = S::PROFILE.prefix;
        ToolError::argument(dispatcher.switch_for(name).unwrap_or_else(|| {
            format!(
                "The present settings do not register {name}. {prefix}_READ_ONLY, \
                     {prefix}_ALLOW_TOOLS and {prefix}_DENY_TOOLS apply here too."
            )
        }))
    })?;
    if !tool.spec.on_command_line {
        return Err(ToolError::argument(format!(
            "{name} needs a running server, so it works only over MCP."
        ))
        .into());
    }
    let terminal = Terminal::new(options.get_flag(YES));
    let invocation = Invocation {
        tool,
        arguments: arguments(tool, options)?,
        call: terminal.call(),
        channel: Channel::Live(&terminal),
        arrival: None,
    };
    match terminal.attend(dispatcher.dispatch(invocation)).await? {
        Response::Reply(reply) => render::reply(reply, options.get_flag(JSON)),
        Response::InputRequired { .. } => {
            Err(ToolError::new("The question could not be asked.").into())
        }
    }
}

fn arguments<S>(tool: &AnyTool<S>, options: &ArgMatches) -> Result<Object, ToolError> {
    let mut stdin = Some(io::stdin());
    let mut arguments = Object::new();
    for (name, _) in grammar::arguments_of(tool) {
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
    let refuse =
        |fault: &str| ToolError::argument(format!("--{name} cannot be read from stdin: {fault}."));
    let mut stdin = stdin
        .ok_or_else(|| refuse("another option already is"))?
        .take(MAX_MESSAGE_BYTES as u64 + 1);
    let text = io::read_to_string(&mut stdin);
    if stdin.limit() == 0 {
        return Err(refuse(&format!(
            "it is larger than the limit of {} MB",
            MAX_MESSAGE_BYTES >> 20
        )));
    }
    text.map(Value::from)
        .map_err(|error| refuse(&error.to_string()))
}
