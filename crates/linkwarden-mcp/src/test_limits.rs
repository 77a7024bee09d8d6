//! Lets tests reach limits that take gigabytes or minutes.

/// `limit`, unless this is a debug build and `MCP_TEST_{name}` gives another.
pub(crate) fn adjusted(name: &str, limit: u64) -> u64 {
    let given = cfg!(debug_assertions).then(|| std::env::var(format!("MCP_TEST_{name}")).ok());
    (given.flatten().and_then(|given| given.parse().ok())).unwrap_or(limit)
}
