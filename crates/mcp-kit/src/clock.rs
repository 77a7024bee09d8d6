//! Lets tests run the servers' long waits faster.

use std::{sync::LazyLock, time::Duration};

/// By how much a debug build divides its waits. A release build never reads it.
const SPEED_VARIABLE: &str = "MCP_TEST_CLOCK_SPEED";

/// A deadline, or another wait of seconds, as it holds in this process.
pub fn scaled(wait: Duration) -> Duration {
    static SPEED: LazyLock<u32> = LazyLock::new(|| {
        let speed = cfg!(debug_assertions).then(|| std::env::var(SPEED_VARIABLE).ok());
        let speed = speed.flatten().and_then(|speed| speed.parse().ok());
        speed.unwrap_or(1).max(1)
    });
    wait / *SPEED
}
