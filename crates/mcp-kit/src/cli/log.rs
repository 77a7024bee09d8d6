//! The log on stderr.

use std::io;

use tracing::Level;
use tracing_subscriber::{filter::Targets, layer::SubscriberExt, util::SubscriberInitExt};

use crate::settings::Environment;

/// Only our own crates log: libraries' messages, and a panic's, can hold users' text.
pub(super) fn start(environment: &Environment) {
    let profile = environment.profile;
    let level = environment.get("LOG").map(str::parse::<Level>);
    let ours = [
        env!("CARGO_CRATE_NAME").to_owned(),
        profile.program.replace('-', "_"),
    ];
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .without_time()
        .with_target(false);
    let most = level.as_ref().and_then(|level| level.as_ref().ok());
    let most = most.copied().unwrap_or(Level::INFO);
    let _ = tracing_subscriber::registry()
        .with(Targets::new().with_targets(ours.map(|target| (target, most))))
        .with(lines)
        .try_init();
    if let Some(Err(_)) = level {
        let variable = profile.variable("LOG");
        tracing::warn!("{variable} is ignored: it takes error, warn, info or debug.");
    }
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(ToString::to_string);
        tracing::error!("internal fault at {}", place.unwrap_or_default());
    }));
}
