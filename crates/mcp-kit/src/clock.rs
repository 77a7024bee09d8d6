//! Lets tests run the servers' long waits faster. A release build reads neither variable.

use std::{sync::LazyLock, time::Duration};

/// By how much a debug build divides its waits.
const SPEED_VARIABLE: &str = "MCP_TEST_CLOCK_SPEED";
/// Waits of up to this many seconds stay as they are.
const SPARED_VARIABLE: &str = "MCP_TEST_CLOCK_SPARED";

/// A deadline, or another wait of seconds, as it holds in this process.
pub fn scaled(wait: Duration) -> Duration {
    static CLOCK: LazyLock<[Option<u32>; 2]> =
        LazyLock::new(|| [SPEED_VARIABLE, SPARED_VARIABLE].map(number));
    match *CLOCK {
        [Some(speed), spared] if wait > Duration::from_secs(spared.unwrap_or(0).into()) => {
            wait / speed.max(1)
        }
        _ => wait,
    }
}

fn number(variable: &str) -> Option<u32> {
    let value = cfg!(debug_assertions).then(|| std::env::var(variable).ok());
    value.flatten()?.parse().ok()
}
