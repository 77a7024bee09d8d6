//! `linkwarden-mcp import` beside Linkwarden's own importer, on one bookmarks file.

use std::{collections::BTreeMap, fmt::Write, time::Instant};

use anyhow::{Context, Result, ensure};
use html_escape::encode_double_quoted_attribute as escape;
use sandbox::{
    linkwarden::{Account, Pages},
    loopback_client,
};
use serde_json::json;

use super::{
    collections::{Collections, Link},
    links::instance_at,
    options::Options,
    subject::Subject,
};

const LINKS: usize = 5_000;
const ROUNDS: usize = 2;
const GOAL: f64 = 1.5;

pub(super) async fn run(options: &Options, subject: &Subject) -> Result<()> {
    let folder = options.collections.as_deref().context("no --collections")?;
    let instance = instance_at(options.linkwarden_url.as_deref())?;
    let file = bookmarks(&Collections::read(folder)?.selfhosted, instance.pages())?;
    let path = subject.ours.home().join("bookmarks.html");
    std::fs::write(&path, &file)?;

    println!(
        "| {LINKS} links | Linkwarden's importer, s | Ours, s | Ratio | Goal |\n|---|--:|--:|--:|--:|"
    );
    for round in 1..=ROUNDS {
        let account = instance.account().await?;
        let request = (loopback_client().build()?)
            .post(format!("{}/api/v1/migration", instance.url()))
            .bearer_auth(&account.token)
            .body(json!({ "format": 1, "data": file }).to_string());
        let started = Instant::now();
        request.send().await?.error_for_status()?;
        let theirs = started.elapsed().as_secs_f64();
        ensure_whole(&account).await?;

        let account = instance.account().await?;
        let program = subject.set(subject.ours.clone(), "URL", instance.url());
        let mut command = subject.set(program, "TOKEN", &account.token).command();
        let started = Instant::now();
        let finished = command
            .args(["import", "--yes"])
            .arg(&path)
            .output()
            .await?;
        let ours = started.elapsed().as_secs_f64();
        ensure!(finished.status.success(), "{finished:?}");
        ensure_whole(&account).await?;
        println!(
            "| Round {round} | {theirs:.1} | {ours:.1} | {:.2} | ≤ {GOAL} |",
            ours / theirs
        );
    }
    Ok(())
}

async fn ensure_whole(account: &Account) -> Result<()> {
    let links: u64 = account
        .collections()
        .await?
        .iter()
        .map(|found| found.links)
        .sum();
    ensure!(links == LINKS as u64, "{links} links were imported");
    Ok(())
}

/// The models' titles, notes, folders and tags in turn, each with a date and a URL on loopback.
fn bookmarks(models: &[Link], pages: &Pages) -> Result<String> {
    let mut folders = BTreeMap::<_, String>::new();
    for (number, link) in models.iter().cycle().take(LINKS).enumerate() {
        writeln!(
            folders.entry(&link.collection).or_default(),
            "<DT><A HREF=\"{}\" ADD_DATE=\"{}\" TAGS=\"{}\">{}</A>\n<DD>{}",
            pages.url(&number.to_string()),
            1_500_000_000 + number * 40_000,
            escape(&link.tags.join(",")),
            escape(&link.title),
            escape(&link.description),
        )?;
    }
    let mut file = "<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><p>\n".to_owned();
    for (name, links) in folders {
        writeln!(
            file,
            "<DT><H3>{}</H3>\n<DL><p>\n{links}</DL><p>",
            escape(name)
        )?;
    }
    Ok(file + "</DL><p>\n")
}
