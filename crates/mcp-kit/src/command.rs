//! A server's own shell commands, such as `sync`. Only they may read or write a user's files.

use std::{
    io::{self, Write},
    sync::Arc,
};

use clap::{ArgMatches, Args, FromArgMatches};
use futures_util::{FutureExt, future::BoxFuture};

use crate::{
    Approval, Call, Question, Surface, ToolError, approval::Person, output::printable,
    redact::Redactor,
};

/// A command beside `call` and `doctor`. The kit adds `--yes`, a progress bar and Ctrl-C.
pub trait Command: 'static {
    /// The server that it belongs to.
    type Service: Send + Sync + 'static;
    /// Its arguments.
    type Args: Args + Send + 'static;
    /// The name by which it is run.
    const NAME: &'static str;
    /// One line for `--help`.
    const ABOUT: &'static str;
    /// The tools that do the same. It is refused if read-only mode or a tool list takes one of
    /// them away. The extra-tools switch does not count: it only saves a model's context.
    const TOOLS: &'static [&'static str];

    /// Does the work. Ctrl-C cancels [`Shell::call`], and the command decides where to stop.
    fn run(
        service: &Arc<Self::Service>,
        args: Self::Args,
        shell: &Shell,
    ) -> impl Future<Output = Result<(), ToolError>> + Send;
}

/// The person who runs a command.
pub struct Shell {
    pub(crate) call: Call,
    pub(crate) person: Arc<dyn Person>,
    pub(crate) redactor: Redactor,
    pub(crate) command: &'static str,
    /// Of the server's variables.
    pub(crate) prefix: &'static str,
    pub(crate) permitted: Vec<&'static str>,
}

impl Shell {
    /// Cancellation and progress.
    pub fn call(&self) -> &Call {
        &self.call
    }

    /// As [`Command::TOOLS`], for a tool whose work only some runs do.
    pub fn require(&self, tool: &str) -> Result<(), ToolError> {
        if self.permitted.contains(&tool) {
            return Ok(());
        }
        let (name, prefix) = (self.command, self.prefix);
        Err(ToolError::argument(format!(
            "{name} does what {tool} does, which {prefix}_READ_ONLY, {prefix}_ALLOW_TOOLS or \
             {prefix}_DENY_TOOLS takes away."
        )))
    }

    /// Asks on the terminal, unless `--yes` has answered. Anything but a yes is an error.
    pub async fn ask(&self, question: Question) -> Result<Approval, ToolError> {
        let question = question.redacted(&self.redactor);
        tokio::select! {
            () = self.call.cancelled() => Err(ToolError::cancelled()),
            answer = self.person.ask(&question) => answer.approval(Surface::CommandLine),
        }
    }

    /// Prints a line of the result on stdout, without secrets or escape sequences.
    pub fn print(&self, line: impl Into<String>) {
        self.write(io::stdout(), line.into());
    }

    /// As [`Self::print`], on stderr.
    pub fn warn(&self, line: impl Into<String>) {
        self.write(io::stderr(), line.into());
    }

    fn write(&self, mut stream: impl Write, mut line: String) {
        self.redactor.content(&mut line);
        // A reader that has left must not stop a write half way.
        self.person
            .make_room(&mut || drop(writeln!(stream, "{}", printable(&line))));
    }
}

type Run<S> =
    for<'a> fn(&'a Arc<S>, &ArgMatches, &'a Shell) -> BoxFuture<'a, Result<(), ToolError>>;

/// A command with its types erased.
pub(crate) struct AnyCommand<S> {
    pub(crate) name: &'static str,
    pub(crate) tools: &'static [&'static str],
    pub(crate) grammar: fn() -> clap::Command,
    pub(crate) run: Run<S>,
}

impl<S: Send + Sync + 'static> AnyCommand<S> {
    pub(crate) fn of<C: Command<Service = S>>() -> Self {
        Self {
            name: C::NAME,
            tools: C::TOOLS,
            grammar: || C::Args::augment_args(clap::Command::new(C::NAME)).about(C::ABOUT),
            run: |service, matches, shell| {
                let args = C::Args::from_arg_matches(matches)
                    .map_err(|error| ToolError::argument(error.to_string()));
                async move { C::run(service, args?, shell).await }.boxed()
            },
        }
    }
}
