//! What the tests of every subject share.

use std::path::{Path, PathBuf};

use anyhow::Result;
use harness::{Client, Program};
use sandbox::linkwarden::{Account, Instance, Options, StandIn};

/// The executable, set up for `account` with only the standard tools.
pub fn standard_program(account: &Account) -> Program {
    Program::new(env!("CARGO_BIN_EXE_linkwarden-mcp"))
        .env("LINKWARDEN_URL", account.instance().url())
        .env("LINKWARDEN_TOKEN", &account.token)
}

/// The executable, set up for `account` with the extra tools on.
pub fn program(account: &Account) -> Program {
    standard_program(account).env("LINKWARDEN_EXTRA_TOOLS", "true")
}

/// A session with [`program`], for a client that has no dialogs.
pub async fn client(account: &Account) -> Result<Client> {
    program(account).start().await
}

/// An account for a test that needs release 2.`minor`: on the stand-in, if the real instance is older.
pub async fn account_since(minor: u32) -> Result<Account> {
    let account = Instance::start()?.account().await?;
    let config = account.get("/config").await?;
    let version = config["INSTANCE_VERSION"].as_str().unwrap_or_default();
    if version
        .split('.')
        .nth(1)
        .unwrap_or_default()
        .parse::<u32>()?
        >= minor
    {
        return Ok(account);
    }
    StandIn::start(Options::default())?.account().await
}

/// Every file in and below `folder` that is not empty.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let below = entries.flat_map(|entry| match entry.metadata() {
        Ok(metadata) if metadata.is_dir() => files(&entry.path()),
        Ok(metadata) if metadata.len() > 0 => vec![entry.path()],
        _ => Vec::new(),
    });
    below.collect()
}
