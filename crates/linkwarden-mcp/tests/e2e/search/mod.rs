//! Searching links, and listing collections and tags.

mod articles;
mod cases;
mod copy;
mod filters;
mod listings;
mod questions;
mod slow;
mod store;
mod synced;

use anyhow::Result;
use harness::{Client, Program};
use sandbox::linkwarden::{Account, Id, Instance, NewLink, Options, StandIn};
use serde_json::{Value, json};

use crate::support::{client, program};

const EXPORT: &str = "GET /api/v1/migration";

/// Pages so small that a test's library does not fit on one.
fn small_pages() -> Options {
    Options {
        page_size: 7,
        ..Options::default()
    }
}

/// A new account on the real service, or else one on each kind of stand-in.
async fn accounts() -> Result<Vec<Account>> {
    let instance = Instance::start()?;
    let mut accounts = vec![instance.account().await?];
    if !instance.is_real() {
        for options in [
            Options {
                meilisearch: true,
                ..small_pages()
            },
            Options {
                page_size: 2,
                list_route: false,
                ..Options::default()
            },
        ] {
            accounts.push(StandIn::start(options)?.account().await?);
        }
    }
    Ok(accounts)
}

/// A stand-in with `note 1` to `note N`, spread over ten collections, and a server for it.
struct Notes {
    stand_in: StandIn,
    account: Account,
    ids: Vec<Id>,
    /// Its further processes share the data folder.
    program: Program,
    client: Client,
}

impl Notes {
    async fn new(count: usize, options: Options) -> Result<Self> {
        Self::at_speed(1, count, options).await
    }

    /// With a server whose waits are this many times shorter.
    async fn at_speed(speed: u32, count: usize, options: Options) -> Result<Self> {
        let stand_in = StandIn::start(options)?;
        let account = stand_in.account().await?;
        let note = |n: usize| {
            let link = NewLink::titled(format!("note {n}")).folder(format!("Shelf {}", n % 10));
            link.article(&format!("<p>Chapter {n} of the almanac.</p>"))
        };
        let ids = account
            .import(&(1..=count).map(note).collect::<Vec<_>>())
            .await?;
        let program = program(&account).clock_speed(speed);
        let client = program.start().await?;
        Ok(Self {
            program,
            stand_in,
            account,
            ids,
            client,
        })
    }

    async fn total(&self, query: &str) -> Value {
        search(&self.client, json!({ "query": query })).await["total"].clone()
    }

    /// The requests since this was last called.
    fn requests(&self) -> Vec<String> {
        self.stand_in
            .wire()
            .take_requests()
            .iter()
            .map(|seen| seen.line())
            .collect()
    }

    fn exports(&self) -> usize {
        self.requests()
            .iter()
            .filter(|line| line.starts_with(EXPORT))
            .count()
    }
}

async fn search(client: &Client, arguments: Value) -> Value {
    client.call("search_links", arguments).await.ok().record
}

fn names(rows: &Value) -> Vec<&str> {
    rows.as_array()
        .into_iter()
        .flatten()
        .map(|row| row["name"].as_str().unwrap_or(""))
        .collect()
}

fn ids(rows: &Value) -> Vec<Id> {
    rows.as_array()
        .into_iter()
        .flatten()
        .map(|row| row["id"].as_i64().unwrap())
        .collect()
}

/// The rows under `key` of every page.
async fn all_pages(client: &Client, tool: &str, key: &str, mut arguments: Value) -> Value {
    let mut rows = Vec::new();
    loop {
        let page = client.call(tool, arguments.clone()).await.ok().record;
        rows.extend(page[key].as_array().into_iter().flatten().cloned());
        if page["next_cursor"].is_null() {
            return rows.into();
        }
        arguments["cursor"] = page["next_cursor"].clone();
    }
}

/// An answer without the time at which its highlights were read.
fn timeless(mut answer: Value) -> Value {
    answer["highlights_as_of"].take();
    answer
}
