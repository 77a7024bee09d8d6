//! Both stand-ins, filled with a small invented library and pad.

use std::collections::BTreeMap;

use anyhow::Result;
use harness::Program;
use sandbox::{linkwarden, rustpad, sample};
use serde_json::json;

use crate::servers::{self, Build, Servers};

pub(crate) const PAD_ID: &str = "notes";

pub(crate) struct Playground {
    pub(crate) rustpad: rustpad::StandIn,
    pub(crate) linkwarden: linkwarden::StandIn,
    pub(crate) account: linkwarden::Account,
}

impl Playground {
    pub(crate) async fn start() -> Result<Self> {
        let rustpad = rustpad::StandIn::start(rustpad::Options::default())?;
        rustpad.write(PAD_ID, sample::PAD).await?;
        let linkwarden = linkwarden::StandIn::start(linkwarden::Options::default())?;
        let account = linkwarden.account().await?;
        account.import(&sample::demo_library()).await?;
        Ok(Self {
            rustpad,
            linkwarden,
            account,
        })
    }

    /// Points either server at the stand-ins.
    pub(crate) fn configure(&self, program: Program) -> Program {
        let settings = self.settings().into_iter();
        settings.fold(program, |program, (name, value)| program.env(name, value))
    }

    /// One environment that serves both programs.
    fn settings(&self) -> [(&'static str, &str); 5] {
        [
            ("RUSTPAD_URL", self.rustpad.url()),
            ("RUSTPAD_EXTRA_TOOLS", "true"),
            ("LINKWARDEN_URL", self.linkwarden.url()),
            ("LINKWARDEN_TOKEN", &self.account.token),
            ("LINKWARDEN_EXTRA_TOOLS", "true"),
        ]
    }
}

pub(crate) async fn run() -> Result<()> {
    let Servers {
        rustpad,
        linkwarden,
    } = Servers::build(Build::Debug)?;
    let playground = Playground::start().await?;
    let entry = |command, prefix| {
        let settings: BTreeMap<_, _> = playground
            .settings()
            .into_iter()
            .filter(|(name, _)| name.starts_with(prefix))
            .collect();
        json!({"command": command, "env": settings})
    };
    let configuration = json!({"mcpServers": {
        "rustpad": entry(&rustpad, "RUSTPAD"),
        "linkwarden": entry(&linkwarden, "LINKWARDEN"),
    }});
    println!("The stand-ins are up, with an invented library and the pad \"{PAD_ID}\".");
    println!("\nFor an MCP client:\n\n{configuration:#}");
    println!(
        "\nFor a shell, where `{} tools` and `{} tools` are a start:\n",
        servers::RUSTPAD,
        servers::LINKWARDEN
    );
    for (name, value) in playground.settings() {
        println!("export {name}={value}");
    }
    println!("\nCtrl-C stops them, and forgets everything.");

    // As Linkwarden's worker would, so that a newly saved link gets its archives.
    let mut rounds = tokio::time::interval(std::time::Duration::from_secs(1));
    loop {
        rounds.tick().await;
        playground.linkwarden.run_worker();
    }
}
