//! Writes the tool reference. Each server's tests fail when its section is out of date.

use std::fs;

use anyhow::Result;
use harness::{Program, reference};

use crate::servers::{Build, LINKWARDEN, RUSTPAD, Servers, root};

const INTRODUCTION: &str = "\
# Tools

<!-- Written by `cargo xtask docs` from the servers' catalogues. Change a tool's source, not this page. -->

These are the descriptions that a model reads. The essential and standard sets are on by default, and the extra set
needs [a switch](configuration.md#choosing-tools). A tool that may ask also takes `confirm_token`; see
[approval](security.md#approval).
";

pub(crate) async fn run() -> Result<()> {
    let servers = Servers::build(Build::Debug)?;
    let rustpad = reference::section(&Program::new(servers.rustpad), RUSTPAD, "RUSTPAD").await?;
    let linkwarden =
        reference::section(&Program::new(servers.linkwarden), LINKWARDEN, "LINKWARDEN").await?;
    Ok(fs::write(
        root().join("docs/tools.md"),
        [INTRODUCTION, &rustpad, &linkwarden].join("\n"),
    )?)
}
