//! A real MCP client, both real servers and the stand-ins, with the conversation printed.

use anyhow::{Context, Result, ensure};
use harness::{Client, Dialog, Outcome, Program};
use serde_json::{Value, json};

use crate::{
    playground::{PAD_ID, Playground},
    servers::{Build, Servers},
};

pub(crate) async fn run() -> Result<()> {
    let servers = Servers::build(Build::Debug)?;
    let playground = Playground::start().await?;
    let program =
        |executable| playground.configure(Program::new(executable).dialog(Dialog::Manual));
    bookmarks(&program(servers.linkwarden)).await?;
    pad(&program(servers.rustpad).start().await?, &playground).await?;
    println!("\nTo try your own client on these stand-ins: cargo xtask sandbox");
    Ok(())
}

async fn bookmarks(program: &Program) -> Result<()> {
    let client = program.start().await?;
    heading("linkwarden-mcp answers a question");
    let question = "What does grey liquid on my sourdough mean?";
    let search = json!({"query": question, "in_content": true, "limit": 2});
    let found = show(&client, "search_links", search).await?;
    let id = found.record.pointer("/closest/0/id");
    let id = id.context("the search found nothing")?;
    show(
        &client,
        "get_link_content",
        json!({"link_id": id, "find": "grey liquid"}),
    )
    .await?;

    heading("asks before deleting the link");
    show(&client, "delete_link", json!({"link_id": id})).await?;
    client.close().await?.exit_status().await?;

    heading("is restarted, and takes the deletion back");
    let client = program.start().await?;
    show(&client, "list_changes", json!({})).await?;
    show(&client, "undo_change", json!({})).await.map(drop)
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
