//! The Linkwarden, its seeded accounts, and the server's settings for them.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use anyhow::{Result, ensure};
use harness::Program;
use sandbox::linkwarden::{Account, Id, Instance};
use serde_json::{Value, json};

use crate::bench::{client::Session, collections::Link, seed::seed, tap::Tap};

pub(super) const NO_MODEL: &str = "none";
/// What the model's download needs of this machine's settings.
const PASSED_ON: [&str; 4] = [
    "HF_ENDPOINT",
    "HTTPS_PROXY",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
];

pub(super) struct Stage {
    pub(super) instance: Instance,
    pub(super) tap: Tap,
    pub(super) server: PathBuf,
    pub(super) psql: Option<String>,
    /// Holds the tokens and the stores.
    pub(super) folder: PathBuf,
    pub(super) models: Vec<String>,
}

pub(super) struct Library {
    pub(super) account: Account,
    /// In the order of seeding.
    pub(super) ids: Vec<Id>,
}

/// A bound on a figure, without and with a model.
pub(super) enum Goal {
    AtLeast(f64, f64),
    AtMost(f64, f64),
}

impl Stage {
    /// The account of this name, which is seeded unless an earlier run has left it.
    pub(super) async fn library(
        &self,
        name: &str,
        links: impl FnOnce() -> Result<Vec<Link>>,
    ) -> Result<Library> {
        let kept = self.folder.join(format!("{name}.token"));
        let account = if let Ok(token) = fs::read_to_string(&kept) {
            self.instance.account_with(token.trim()).await?
        } else {
            let account = self.instance.account().await?;
            seed(&account, &links()?, self.psql.as_deref()).await?;
            fs::write(kept, &account.token)?;
            account
        };
        let export = account.get("/migration").await?;
        let links = list(&export["collections"]).flat_map(|collection| list(&collection["links"]));
        let mut ids: Vec<_> = links.filter_map(|link| link["id"].as_i64()).collect();
        ids.sort_unstable();
        Ok(Library { account, ids })
    }

    /// The server, with a new data folder.
    pub(super) fn fresh(&self, library: &Library, model: &str) -> Program {
        let passed_on = PASSED_ON.map(|name| Some((name, std::env::var(name).ok()?)));
        (passed_on.into_iter().flatten())
            .fold(Program::new(&self.server), |program, (name, value)| {
                program.env(name, value)
            })
            .env("LINKWARDEN_URL", self.instance.url())
            .env("LINKWARDEN_TOKEN", &library.account.token)
            .env("LINKWARDEN_MODEL", model)
    }

    /// The server, with a data folder in which the library is stored and embedded. Its requests
    /// go through the tap.
    pub(super) async fn synced(&self, library: &Library, model: &str) -> Result<Program> {
        let data = self.folder.join("data").display().to_string();
        let program = self
            .fresh(library, model)
            .env("LINKWARDEN_DATA_DIR", data)
            .env("LINKWARDEN_URL", &self.tap.url);
        sync(&program).await?;
        // A full sync would read all highlights again on every run. Unread ones would be fetched
        // in the background, while questions are timed.
        let mut shell = Session::CommandLine(program.clone());
        search(&mut shell, json!({"query": "is:highlighted"})).await?;
        Ok(program)
    }
}

/// A store belongs to the instance's address, so the tap keeps the one that it had in earlier runs.
pub(super) async fn tap(instance: &Instance, folder: &Path) -> Result<Tap> {
    let kept = folder.join("address");
    let address = fs::read_to_string(&kept).unwrap_or_else(|_| "127.0.0.1:0".to_owned());
    let tap = Tap::start_at(address.trim(), instance.url()).await?;
    fs::create_dir_all(folder)?;
    fs::write(kept, url::Url::parse(&tap.url)?.authority())?;
    Ok(tap)
}

/// Without the highlights, which take a request for each link.
pub(super) async fn sync(program: &Program) -> Result<()> {
    let finished = program.run(&["sync", "--no-highlights"], "").await?;
    ensure!(finished.code == Some(0), "sync failed: {}", finished.stderr);
    Ok(())
}

/// One search: its time, and the ids of `links` and then of `closest`.
pub(super) async fn search(session: &mut Session, arguments: Value) -> Result<(Duration, Vec<Id>)> {
    let (time, outcome) = session.call("search_links", &arguments).await?;
    ensure!(!outcome.is_error, "{arguments} gave: {}", outcome.text);
    let rows = list(&outcome.record["links"]).chain(list(&outcome.record["closest"]));
    Ok((time, rows.filter_map(|row| row["id"].as_i64()).collect()))
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Prints a row of the table.
pub(super) fn report(figure: &str, model: &str, value: f64, decimals: usize, goal: Goal) {
    let (Goal::AtLeast(without, with) | Goal::AtMost(without, with)) = goal;
    let bound = if model == NO_MODEL { without } else { with };
    let is_met = match goal {
        Goal::AtLeast(..) => value >= bound,
        Goal::AtMost(..) => value <= bound,
    };
    let verdict = if is_met { "met" } else { "missed" };
    println!("| {figure} | {model} | {value:.decimals$} | {bound} | {verdict} |");
}
