//! The Model Context Protocol, in both its eras. Protocol types go no further than this module.

mod arrival;
mod clients;
mod context;
mod dialog;
mod handler;
mod http;
mod message;
mod progress;
mod prompts;
mod resources;
mod stdio;
mod tools;

use std::{io, sync::Arc, time::Duration};

pub(crate) use self::{message::MAX_MESSAGE_BYTES, tools::definition};
use crate::{dispatch::Dispatcher, service::Service, settings::Listener};

/// Time for the results of the last writes to leave, once the process is told to stop.
const FLUSH_TIME: Duration = Duration::from_millis(200);

/// Serves until the client leaves or the process is told to stop, and lets running writes finish.
pub(crate) async fn serve<S: Service>(
    dispatcher: Dispatcher<S>,
    listener: Option<Listener>,
) -> io::Result<()> {
    let dispatcher = Arc::new(dispatcher);
    let serving = async {
        match listener {
            Some(listener) => http::serve(Arc::clone(&dispatcher), listener).await,
            None => stdio::serve(Arc::clone(&dispatcher)).await,
        }
    };
    // The transport stays up while the writes finish, so that their results are still sent.
    let stopped = async {
        stop_signal().await?;
        dispatcher.finish_writes().await;
        tokio::time::sleep(FLUSH_TIME).await;
        Ok(())
    };
    let outcome = tokio::select! {
        biased;
        outcome = stopped => outcome,
        outcome = serving => outcome,
    };
    dispatcher.finish_writes().await;
    outcome
}

/// Resolves on Ctrl-C or, where there is one, SIGTERM.
pub(crate) async fn stop_signal() -> io::Result<()> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};

        let mut terminate = signal(SignalKind::terminate())?;
        tokio::select! {
            interrupted = tokio::signal::ctrl_c() => interrupted,
            _ = terminate.recv() => Ok(()),
        }
    }
    #[cfg(not(unix))]
    tokio::signal::ctrl_c().await
}
