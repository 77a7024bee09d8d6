//! A real MCP client, both real servers and the stand-ins, with the conversation printed.

use anyhow::{Context, Result, ensure};
use harness::{Client, Dialog, Outcome, Program};
use serde_json::{Value, json};

use crate::{
    playground::{PAD_ID, Playground},
    servers::{Build, Servers},
};

const ARTICLE: &str = "<h2>Why bread rises</h2><p>Wild yeast turns starch into gas, and gluten holds it in.</p>\
    <ul><li>Feed the starter twice a day.</li><li>Bake when it has doubled.</li></ul>";

pub(crate) async fn run() -> Result<()> {
    let servers = Servers::build(Build::Debug)?;
    let playground = Playground::start().await?;
    let program =
        |executable| playground.configure(Program::new(executable).dialog(Dialog::Manual));
    bookmarks(&program(servers.linkwarden).start().await?, &playground).await?;
    pad(&program(servers.rustpad).start().await?, &playground).await?;
    println!("\nTo try your own client on these stand-ins: cargo xtask sandbox");
    Ok(())
}

async fn bookmarks(client: &Client, playground: &Playground) -> Result<()> {
    heading("linkwarden-mcp saves a link");
    let url = playground
        .linkwarden
        .pages()
        .article("A rye starter in five days", ARTICLE);
    show(
        client,
        "create_link",
        json!({"url": url, "collection_name": "Baking", "tags": ["bread"]}),
    )
    .await?;
    playground.linkwarden.run_worker();

    heading("finds it");
    let found = show(
        client,
        "search_links",
        json!({"query": "starter rye tag:bread"}),
    )
    .await?;
    let id = found
        .record
        .pointer("/links/0/id")
        .context("the search found nothing")?;

    heading("reads it");
    show(client, "get_link_content", json!({"link_id": id})).await?;

    heading("asks before deleting it, and takes the deletion back");
    show(client, "delete_link", json!({"link_id": id})).await?;
    show(client, "undo_change", json!({})).await.map(drop)
}

async fn pad(client: &Client, playground: &Playground) -> Result<()> {
    heading("rustpad-mcp reads a pad");
    let read = show(client, "get_document", json!({"id": PAD_ID})).await?;
    let version = read.header("version").context("the read gave no version")?;

    heading("rewrites it while a colleague adds a line, which stays");
    let colleague = playground.rustpad.person(PAD_ID, "Otter").await?;
    colleague
        .append("- Typed while the assistant was thinking\n")
        .await?;
    let text = format!("DRAFT, not yet agreed\n\n{}", read.body());
    show(
        client,
        "set_document",
        json!({"id": PAD_ID, "text": text, "base_version": version}),
    )
    .await?;
    show(client, "get_document", json!({"id": PAD_ID}))
        .await
        .map(drop)
}

/// Makes a call, says yes to its questions, and prints all of it.
async fn show(client: &Client, tool: &str, arguments: Value) -> Result<Outcome> {
    println!("> {tool} {arguments}");
    let mut call = std::pin::pin!(client.call(tool, arguments));
    let outcome = loop {
        tokio::select! {
            outcome = &mut call => break outcome,
            question = client.next_question() => {
                let question = question?;
                print_lines("? ", &format!("{}\n[the person says yes]", question.text));
                question.accept();
            }
        }
    };
    print_lines("  ", &outcome.text);
    ensure!(!outcome.is_error, "{tool} failed");
    Ok(outcome)
}

fn heading(title: &str) {
    println!("\n== {title} ==");
}

fn print_lines(margin: &str, text: &str) {
    text.lines().for_each(|line| println!("{margin}{line}"));
}
