//! The Model Context Protocol, in both its eras. Protocol types go no further than this module.

mod dialog;
mod handler;
mod http;
mod lines;
mod progress;
mod prompts;
mod resources;
mod stdio;
mod tools;

use std::{io, sync::Arc, time::Duration};

pub(crate) use self::tools::definition;
use crate::{Service, dispatch::Dispatcher, settings::Listener};

/// On every transport. A full pad of emoji, each escaped as twelve bytes of JSON, still fits.
pub(crate) const MOST_MESSAGE_BYTES: usize = 4 << 20;

/// Time for the results of the last writes to leave, once the process is told to stop.
const LAST_WORDS: Duration = Duration::from_millis(200);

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
        tokio::time::sleep(LAST_WORDS).await;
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
