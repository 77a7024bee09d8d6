//! The program around a service: with no arguments a server, with them a command-line tool.

mod call;
mod command;
mod doctor;
mod grammar;
mod log;
mod render;
mod stop;
mod terminal;

use std::{
    io::{self, IsTerminal, Write},
    process::ExitCode,
};

use clap_complete::Shell;

use self::stop::Stop;
use crate::{
    Service, Surface,
    dispatch::Dispatcher,
    mcp,
    settings::{Environment, Settings, SettingsError},
};

/// As clap exits on a bad command line.
const MISUSE: u8 = 2;

/// Runs a server's whole program. Call it first in `main`: it erases secrets from the
/// environment, which is sound only while no other thread exists.
pub fn run<S: Service>() -> ExitCode {
    let environment = Environment::take_from_process(S::PROFILE);
    log::start(&environment);
    match on_runtime(perform::<S>(&environment)) {
        Ok(code) => code,
        // As in `… | head`: the reader has all that it wants.
        Err(Stop::Io(error)) if error.kind() == io::ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(stop) => {
            let _ = writeln!(io::stderr(), "{}: {stop}", S::PROFILE.program);
            if matches!(&stop, Stop::Call(error) if error.is_misuse()) {
                MISUSE.into()
            } else {
                ExitCode::FAILURE
            }
        }
    }
}

fn on_runtime(work: impl Future<Output = Result<ExitCode, Stop>>) -> Result<ExitCode, Stop> {
    // One thread: calls wait on the network, and a hand-over between threads costs more than most of them.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(work);
    // A pending read of stdin cannot be cancelled, and would hold up an orderly shutdown for ever.
    runtime.shutdown_background();
    outcome
}

async fn perform<S: Service>(environment: &Environment) -> Result<ExitCode, Stop> {
    // Building the parser means generating every schema, which a server's start can do without.
    if std::env::args_os().len() <= 1 {
        return serve::<S>(environment).await.map(|()| ExitCode::SUCCESS);
    }
    let matches = grammar::build::<S>().get_matches();
    match matches.subcommand() {
        Some(("doctor", _)) => return Ok(doctor::run::<S>(environment).await?),
        Some(("tools", options)) => {
            let (_, dispatcher) = start::<S>(environment, |_| Surface::CommandLine)?;
            render::tools(&dispatcher.catalogue, options.get_flag(grammar::JSON))?;
        }
        Some(("call", options)) => {
            call::run(
                &start::<S>(environment, |_| Surface::CommandLine)?.1,
                options,
            )
            .await?
        }
        Some(("completions", options)) => {
            if let Some(&shell) = options.get_one::<Shell>("shell") {
                io::stdout().write_all(grammar::completions::<S>(shell).as_bytes())?;
            }
        }
        Some((name, options)) => {
            let (settings, dispatcher) = start::<S>(environment, |_| Surface::CommandLine)?;
            command::run(&settings, &dispatcher, name, options).await?;
        }
        None => serve::<S>(environment).await?,
    }
    Ok(ExitCode::SUCCESS)
}

async fn serve<S: Service>(environment: &Environment) -> Result<(), Stop> {
    let surface = |settings: &Settings| {
        if settings.listener.is_some() {
            Surface::Http
        } else {
            Surface::Stdio
        }
    };
    let (settings, dispatcher) = start::<S>(environment, surface)?;
    if let Err(missing) = &settings.connection {
        tracing::warn!("{missing}");
    }
    if settings.listener.is_none() && io::stdin().is_terminal() {
        tracing::info!("waiting for an MCP client on stdin. For use in a shell, see --help.");
    }
    Ok(mcp::serve(dispatcher, settings.listener).await?)
}

fn start<S: Service>(
    environment: &Environment,
    surface: fn(&Settings) -> Surface,
) -> Result<(Settings, Dispatcher<S>), SettingsError> {
    let mut warnings = Vec::new();
    let started = Dispatcher::configure(environment, surface, &mut warnings);
    for warning in warnings {
        tracing::warn!("{warning}");
    }
    started
}
