//! Puts links into an account, in their order, so that ids rise with it.

use std::{
    collections::HashMap,
    io::Write,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use sandbox::linkwarden::{Account, NewLink};
use serde_json::json;

use super::collections::Link;

/// Reads a link as JSON from each line of input. The rows count as archived, so no worker fetches them.
const LOAD: &str = r#"
    CREATE TEMP TABLE seed (n serial, link jsonb);
    COPY seed (link) FROM STDIN;
"#;
const INSERT: &str = r#"
    CREATE TEMP TABLE placed AS
        SELECT nextval('"Link_id_seq"') AS id, link FROM (SELECT link FROM seed ORDER BY n) AS ordered;
    INSERT INTO "Link" (id, name, url, description, "textContent", "collectionId", "createdById",
                        "importDate", "lastPreserved", readable, image, pdf, monolith, preview)
        SELECT id, link->>'title', link->>'url', link->>'description', nullif(link->>'article', ''),
               (link->>'home')::int, :owner, now() - (id * 37 % 2900) * interval '1 day', now(),
               CASE link->>'article' WHEN '' THEN 'unavailable'
                   ELSE format('archives/%s/%s_readability.json', link->>'home', id) END,
               'unavailable', 'unavailable', 'unavailable', 'unavailable'
        FROM placed;
    CREATE TEMP TABLE tagged AS SELECT DISTINCT id, jsonb_array_elements_text(link->'tags') AS name FROM placed;
    INSERT INTO "Tag" (name, "ownerId") SELECT DISTINCT name, :owner FROM tagged;
    INSERT INTO "_LinkToTag" ("A", "B")
        SELECT tagged.id, "Tag".id FROM tagged JOIN "Tag" USING (name) WHERE "ownerId" = :owner;
    ANALYZE "Link", "Tag", "_LinkToTag";
"#;

pub(super) async fn seed(account: &Account, links: &[Link], psql: Option<&str>) -> Result<()> {
    let mut homes = HashMap::new();
    let mut placed = Vec::new();
    for link in links {
        let home = match homes.get(&link.collection) {
            Some(&home) => home,
            None => account.new_collection(&link.collection, None).await?,
        };
        homes.insert(&link.collection, home);
        let path = link.url.split_once("://").map_or(&*link.url, |url| url.1);
        placed.push((link, account.pages().url(&format!("/{path}")), home));
    }

    if !account.instance().is_real() {
        let new = |(link, url, home): (&Link, String, _)| {
            let new = NewLink::titled(&link.title).url(url).collection(home);
            let new = new.description(&link.description).tags(&link.tags);
            match html_escape::encode_text(&link.article) {
                text if text.is_empty() => new,
                text => new.article(&format!("<p>{text}</p>")),
            }
        };
        let links: Vec<_> = placed.into_iter().map(new).collect();
        return account.import(&links).await.map(drop);
    }

    let mut words = psql.into_iter().flat_map(str::split_whitespace);
    let mut psql = Command::new(words.next().context("a real Linkwarden needs --psql")?)
        .args(words)
        .args([
            "--quiet",
            "--single-transaction",
            "--file=-",
            "--set=ON_ERROR_STOP=1",
        ])
        .arg(format!("--set=owner={}", account.id))
        .stdin(Stdio::piped())
        .spawn()?;
    let mut input = psql.stdin.take().context("stdin is not piped")?;
    writeln!(input, "{}", LOAD.trim())?;
    for (link, url, home) in placed {
        let row = json!({
            "title": link.title, "url": url, "description": link.description,
            "article": link.article, "tags": link.tags, "home": home,
        });
        writeln!(input, "{}", row.to_string().replace('\\', r"\\"))?;
    }
    writeln!(input, "\\.{INSERT}")?;
    drop(input);
    ensure!(psql.wait()?.success(), "psql failed");
    Ok(())
}
