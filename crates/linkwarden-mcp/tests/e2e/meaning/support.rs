use std::time::Duration;

use anyhow::Result;
use harness::{Client, Program};
use sandbox::linkwarden::{Account, Id, NewLink, Options, StandIn};
use serde_json::{Value, json};

use super::toy;
use crate::support::program;

/// An account on a stand-in, which archives articles at once.
pub async fn library(links: &[NewLink]) -> Result<(Account, Vec<Id>)> {
    let account = StandIn::start(Options::default())?.account().await?;
    let ids = account.import(links).await?;
    Ok((account, ids))
}

pub async fn three_topics() -> Result<(Account, Vec<Id>)> {
    library(&["Buying a sedan", "Training a puppy", "My first sourdough"].map(NewLink::titled))
        .await
}

pub fn with_toy(account: &Account) -> Result<Program> {
    let program = program(account);
    let model = toy::write(&program.home().join("model"))?;
    Ok(program.env("LINKWARDEN_MODEL", model))
}

pub async fn sync(program: &Program) -> Result<()> {
    let finished = program.run(&["sync"], "").await?;
    assert_eq!(finished.code, Some(0), "{}", finished.stderr);
    Ok(())
}

pub async fn ask(client: &Client, query: &str) -> Value {
    let arguments = json!({"query": query, "in_content": true});
    client.call("search_links", arguments).await.ok().record
}

/// Asks until the answer no longer says that the model is behind.
pub async fn settled(client: &Client, query: &str) -> Value {
    for _ in 0..3_000 {
        let answer = ask(client, query).await;
        if !note(&answer).contains("model") {
            return answer;
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    panic!("the model never caught up: {}", ask(client, query).await);
}

pub fn note(answer: &Value) -> &str {
    answer["note"].as_str().unwrap_or_default()
}

/// The titles of `links`, then of `closest`.
pub fn titles(answer: &Value) -> Vec<&str> {
    let rows = ["links", "closest"].map(|key| answer[key].as_array());
    let rows = rows.into_iter().flatten().flatten();
    rows.map(|row| row["name"].as_str().unwrap()).collect()
}
