//! A library with one of everything, and ways to compare two.

use std::path::Path;

use anyhow::Result;
use harness::{Finished, Program};
use sandbox::linkwarden::{Account, NewLink, Page, Rights, files};
use serde_json::{Value, json};

use crate::support::standard_program;

/// Runs `command PATH --yes`.
pub async fn run(program: &Program, command: &str, path: &Path) -> Result<Finished> {
    (program.run(&[command, &path.to_string_lossy(), "--yes"], "")).await
}

/// As [`run`], for a run that must succeed.
pub async fn succeed(account: &Account, command: &str, path: &Path) -> Result<Finished> {
    let finished = run(&standard_program(account), command, path).await?;
    assert_eq!(finished.code, Some(0), "{finished:?}");
    Ok(finished)
}

/// Imports a file of this name and content.
pub async fn import(account: &Account, name: &str, content: impl AsRef<[u8]>) -> Result<Finished> {
    let program = standard_program(account);
    let path = program.home().join(name);
    std::fs::write(&path, content)?;
    run(&program, "import", &path).await
}

/// Switches off what a real worker would add to an account's files while a test compares them.
pub async fn without_captures(account: &Account) -> Result<()> {
    let settings = json!({
        "username": account.get("/users/me").await?["username"],
        "archiveAsScreenshot": false, "archiveAsPDF": false, "archiveAsMonolith": false,
    });
    (account
        .put(&format!("/users/{}", account.id), settings)
        .await)
        .map(drop)
}

/// Fills an account with all that Linkwarden's own export and importers lose or change.
pub async fn fill(account: &Account, colleague: &Account) -> Result<()> {
    without_captures(account).await?;
    let docs = account.collection("Work/Docs").await?;
    let looks = json!({"description": "Manuals & more", "color": "#123456", "icon": "book", "iconWeight": "bold", "isPublic": true});
    account.edit_collection(docs, looks).await?;
    account.share(docs, colleague, Rights::READ).await?;
    account.collection("Docs").await?;
    let twin = account.new_collection("Docs", None).await?;
    let slashed = account.new_collection("CI/CD & <more>", Some(docs)).await?;
    let tags = json!({"tags": [{"label": "unused"}, {"label": "print", "archiveAsPDF": false}]});
    account.post("/tags", tags).await?;

    let paper = NewLink::titled("Tides & <currents> 🌊")
        .url("/tides?a=1&b=2")
        .description("A long note.\n".repeat(40) + "End")
        .tags(["print", "a, b", &"t".repeat(50)]);
    let paper = account.link(paper.collection(slashed).pinned()).await?;
    let looks = json!({"icon": "star", "iconWeight": "fill", "color": "#ff0000"});
    account.edit_link(paper, looks).await?;
    (account.upload_to(paper, "application/pdf", files::pdf("Tides"))).await?;
    account.upload_to(paper, "image/png", files::PNG).await?;
    let highlight = json!({"linkId": paper, "startOffset": 3, "endOffset": 9, "text": "é tide", "color": "red", "comment": "So"});
    account.post("/highlights", highlight).await?;
    if account.get("/config").await?["INSTANCE_VERSION"] != "v2.11.8" {
        let page = b"<html><title>Caf\xe9</title>\r\n--\r\n</html>";
        account.upload_to(paper, "text/html", *page).await?;
    }
    let same_url = NewLink::titled("Again").url("/tides?a=1&b=2");
    account.link(same_url.collection(twin)).await?;
    let old = NewLink::titled("Old").folder("Work").saved(2019, 5, 6);
    account.link(old).await?;
    account.upload("image/jpeg", files::JPEG).await?;

    let pages = account.pages();
    let items = [
        ("Kept", &*pages.fresh_url()),
        ("Also kept", &*pages.fresh_url()),
    ];
    let url = pages.add("feed.xml", Page::feed(&items));
    let news = account.collection("News").await?;
    (account.post(
        "/rss",
        json!({"name": "News", "url": url, "collectionId": news}),
    ))
    .await?;
    Ok(())
}

fn pick(row: &Value, fields: &str) -> Value {
    fields
        .split(' ')
        .map(|name| (name, row[name].clone()))
        .collect()
}

fn pick_each(rows: &Value, fields: &str) -> Vec<Value> {
    let rows = rows.as_array().unwrap().iter();
    rows.map(|row| pick(row, fields)).collect()
}

/// All that an account holds, read through Linkwarden's API, in order and without ids.
pub async fn everything(account: &Account) -> Result<Value> {
    let collections = account.collections().await?;
    let place = |id: Option<i64>| collections.iter().position(|found| Some(found.id) == id);
    let mut links = Vec::new();
    for link in account.links().await? {
        let mut files = Vec::new();
        for format in [0, 1, 2, 4] {
            let path = format!("/archives/{}?format={format}", link.id);
            let reply = account.request("GET", &path, Value::Null).await?;
            files.extend((reply.status == 200).then(|| (format, hex::encode(reply.body))));
        }
        let highlights = account
            .get(&format!("/links/{}/highlights", link.id))
            .await?;
        links.push(json!({
            "fields": pick(&link.row, "name url description icon iconWeight color"),
            "saved": link.row["importDate"].as_str().or(link.row["createdAt"].as_str()),
            "collection": place(Some(link.collection_id)), "tags": link.tags, "pinned": link.pinned,
            "highlights": pick_each(&highlights, "text comment color startOffset endOffset"),
            "files": files,
        }));
    }
    let described = collections.iter().map(|collection| {
        let fields = pick(
            &collection.row,
            "name description color icon iconWeight isPublic",
        );
        json!([fields, place(collection.parent_id), collection.members])
    });
    let tags = account.tags().await?;
    let tags = tags
        .iter()
        .map(|tag| pick(&tag.row, "name archiveAsPDF aiTag"));
    Ok(json!({
        "links": links, "collections": described.collect::<Value>(), "tags": tags.collect::<Value>(),
        "feeds": pick_each(&account.get("/rss").await?, "name url collection"),
    }))
}

/// A line for each link, sorted: `path | title | URL's path | note | tags | date | pin`.
pub async fn lines(account: &Account) -> Result<Vec<String>> {
    let collections = account.collections().await?;
    let mut lines = Vec::new();
    for link in account.links().await? {
        let home = collections
            .iter()
            .find(|home| home.id == link.collection_id);
        let url = link.url.unwrap_or_default();
        let url = url.replace(&account.pages().url(""), "/");
        let date = link.row["importDate"].as_str().unwrap_or_default();
        // A link without a date is saved today.
        let date = date
            .get(..16)
            .filter(|date| *date < "2025")
            .unwrap_or("now");
        let (path, tags) = (&home.unwrap().path, link.tags.join("+"));
        let pin = if link.pinned { " | pinned" } else { "" };
        let (name, note) = (link.name, link.description);
        lines.push(format!(
            "{path} | {name} | {url} | {note} | {tags} | {date}{pin}"
        ));
    }
    lines.sort();
    Ok(lines)
}
