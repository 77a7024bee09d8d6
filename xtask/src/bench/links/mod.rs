//! The libraries that linkwarden-mcp is measured on.

mod batches;
pub(super) mod library;
mod reads;
mod writes;

use std::{collections::BTreeSet, fs};

use anyhow::Result;
use sandbox::linkwarden::{Instance, Options, StandIn};

use self::library::{Administrator, Library, Row};
use super::{run::Bench, subject::Subject};

/// The library for rows that do not depend on its size.
const SMALL: usize = 500;

pub(super) fn tools() -> BTreeSet<&'static str> {
    let rows = on_library(SMALL).into_iter().chain(batches::on_mess());
    let tools = rows.map(|row| row.tool);
    tools
        .chain(reads::as_administrator().iter().map(|row| row.tool))
        .collect()
}

pub(super) async fn run(bench: &mut Bench, subject: &Subject) -> Result<()> {
    let real = bench.options.linkwarden_url.clone();
    let instance = || instance_at(real.as_deref());
    let small = async || Library::seeded(instance()?, SMALL).await;
    bench
        .play(subject, "link server", reads::once(), small)
        .await?;

    let stand_in = StandIn::start(Options::default())?;
    let administrator = match (&real, &bench.options.admin_token_file) {
        (None, _) => Some((stand_in.url().to_owned(), stand_in.admin().token)),
        (Some(url), Some(file)) => Some((url.clone(), fs::read_to_string(file)?.trim().to_owned())),
        (Some(_), None) => None,
    };
    if let Some((url, token)) = administrator {
        let scene = async || Ok(Administrator { url, token });
        bench
            .play(subject, "administrator", reads::as_administrator(), scene)
            .await?;
    }

    for links in bench.options.links.clone() {
        let name = format!("library of {links} links");
        let seeded = async || Library::seeded(instance()?, links).await;
        bench
            .play(subject, &name, on_library(links), seeded)
            .await?;
    }
    let empty = async || Library::empty(instance()?).await;
    bench
        .play(subject, "messy library", batches::on_mess(), empty)
        .await
}

/// A real instance, or a stand-in of its own, so that no library is slowed by another's rows.
pub(super) fn instance_at(real: Option<&str>) -> Result<Instance> {
    match real {
        Some(url) => Instance::at(url),
        None => Ok(Instance::clone(&*StandIn::start(Options::default())?)),
    }
}

fn on_library(links: usize) -> Vec<Row> {
    let mut rows = reads::all();
    // Each write adds links of its own, which a library at Linkwarden's quota refuses.
    if links < Options::default().max_links {
        rows.extend(writes::all().into_iter().chain(batches::all()));
    }
    rows
}
