//! The Linkwarden recordings. Status, content type and body must all match, but for times and file sizes.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use anyhow::{Context, Result};
use sandbox::linkwarden::{Account, Exchange, Options, Page, Pages, StandIn, Version, files};
use serde_json::{Value, json};

use super::{difference, lines, names, source, text};

const UNUSED_ROUTE: &str = "a route that the stand-in lacks, since no tool uses it";
const LAYOUT: &str = "dashboard layouts other than the default, which no tool sets";
const IMPORT_FORMAT: &str = "follows an import of Pocket's format, which nothing sends";
const EQUAL_NAMES: &str = "the database orders equal names at will";

/// Why a line is not played, if it is not.
fn reason_to_skip(file: &str, number: usize, line: &Value) -> Option<&'static str> {
    let path = text(&line["path"]).trim_start_matches("/api/v1");
    let is_unused = path == "/users"
        || [
            "/tokens",
            "/public/collections",
            "/public/links",
            "/preserved",
            "/worker/",
        ]
        .iter()
        .any(|route| path.starts_with(route));
    match (file, number) {
        _ if is_unused => Some(UNUSED_ROUTE),
        ("account", 18..=20) => Some(LAYOUT),
        ("migration", 18 | 19) => Some(IMPORT_FORMAT),
        ("search-paging-small", 11..=15) => Some(EQUAL_NAMES),
        _ => None,
    }
}

/// Plays a folder of recordings, and counts the lines that were played and skipped.
async fn replay(folder: &str, version: Version) -> Result<(usize, BTreeMap<&'static str, usize>)> {
    let (mut matched, mut skipped, mut mismatches) = (0, BTreeMap::new(), Vec::new());
    for name in names(folder)? {
        let source = source(folder, &name)?;
        let replay = Replay::start(&source, version).await?;
        let source = source.replace("http://127.0.0.1:8090/", &replay.linkwarden.pages().url(""));
        for (line, number) in lines(&source)?.into_iter().zip(1..) {
            if let Some(reason) = reason_to_skip(&name, number, &line) {
                *skipped.entry(reason).or_insert(0) += 1;
            } else if let Some(difference) = replay.play(&line).await? {
                mismatches.push(format!(
                    "{name}.jsonl:{number} {} {difference}",
                    line["note"]
                ));
            } else {
                matched += 1;
            }
        }
    }
    assert!(mismatches.is_empty(), "{}", mismatches.join("\n"));
    Ok((matched, skipped))
}

#[tokio::test]
async fn the_stand_in_answers_as_the_real_2_11_8_did() -> Result<()> {
    assert_eq!(
        replay("linkwarden-2.11.8", Version(2, 11, 8)).await?,
        (298, BTreeMap::new())
    );
    Ok(())
}

#[tokio::test]
async fn the_stand_in_answers_as_the_real_linkwarden_did() -> Result<()> {
    assert_eq!(
        replay("linkwarden", Version::LATEST).await?,
        (
            579,
            BTreeMap::from([
                (UNUSED_ROUTE, 9),
                (LAYOUT, 3),
                (IMPORT_FORMAT, 2),
                (EQUAL_NAMES, 5)
            ])
        )
    );
    Ok(())
}

struct Replay {
    linkwarden: StandIn,
    version: Version,
    users: HashMap<&'static str, Account>,
}

impl Replay {
    async fn start(source: &str, version: Version) -> Result<Self> {
        let says = |setting: &str| {
            source
                .lines()
                .next()
                .is_some_and(|first| first.contains(setting))
        };
        let linkwarden = StandIn::start(Options {
            page_size: if says("PAGINATION_TAKE_COUNT=3") {
                3
            } else {
                50
            },
            version,
            list_route: !says("DISABLE_DEPRECATED_ROUTES=true"),
            meilisearch: says("Meilisearch enabled"),
            max_links: if says("MAX_LINKS_PER_USER=2") {
                2
            } else {
                30_000
            },
            private_network: !says("ALLOW_PRIVATE_NETWORK_ACCESS=false")
                && !says("DISABLE_BROWSER=true"),
            ..Options::default()
        })?;
        linkwarden.drop_index();
        serve_recorded_pages(linkwarden.pages(), source);
        let with_token = |token: &str| {
            let mut account = linkwarden.admin();
            account.token = token.to_owned();
            account
        };
        let users = HashMap::from([
            ("admin", linkwarden.admin()),
            ("bob", linkwarden.account_named("Bob", "bob").await?),
            ("carol", linkwarden.account_named("Carol", "carol").await?),
            ("anonymous", with_token("")),
            ("invalid-token", with_token("invalid")),
        ]);
        Ok(Self {
            linkwarden,
            version,
            users,
        })
    }

    /// How the stand-in's answer differs from the recorded one.
    async fn play(&self, line: &Value) -> Result<Option<String>> {
        let account = self.users.get(text(&line["as"])).context("unknown user")?;
        if text(&line["note"]).starts_with("[the background worker ran") {
            self.linkwarden.run_worker();
        } else if line["note"] == "revoked token" {
            self.linkwarden.revoke(account);
        }
        if line["status"].is_null() {
            let answer =
                tokio::time::timeout(Duration::from_millis(100), send(account, line)).await;
            return Ok(answer
                .ok()
                .map(|answer| format!("was never answered, got {answer:?}")));
        }
        let Exchange {
            status,
            content_type,
            body,
        } = send(account, line).await?;
        let mut recorded = json!({ "status": line["status"], "type": line["content_type"], "body": line["response"] });
        let mut actual = json!({ "status": status, "type": content_type, "body": String::from_utf8_lossy(&body) });
        if let Some(start) = line["response"]["$binary"]["first_bytes_hex"].as_str() {
            recorded["body"] = start.into();
            actual["body"] = body
                .iter()
                .take(8)
                .map(|byte| format!("{byte:02x}"))
                .collect::<String>()
                .into();
        } else if text(&line["response"]).ends_with("[shortened]") {
            recorded["body"] = true.into();
            actual["body"] = body.starts_with(b"<!DOCTYPE html>").into();
        } else if let Ok(json) = serde_json::from_slice(&body) {
            actual["body"] = json;
        }
        if self.version < Version::LATEST {
            loosen(&mut recorded["body"]);
            loosen(&mut actual["body"]);
        }
        Ok(difference(&comparable(recorded), &comparable(actual)))
    }
}

async fn send(account: &Account, line: &Value) -> Result<Exchange> {
    let (path, body) = (text(&line["path"]), &line["body"]);
    if let Some(content_type) = body["$multipart"]["file"]["content_type"].as_str() {
        let file = match content_type {
            "text/html" => {
                b"<html><title>Saved</title><body><p>Uploaded copy.</p></body></html>".to_vec()
            }
            "image/png" => files::PNG.to_vec(),
            _ => files::pdf("Uploaded"),
        };
        return account
            .post_file(path, &Page::new(content_type, file))
            .await;
    }
    let raw = match body["$raw"].as_str() {
        None => {
            return account
                .request(text(&line["method"]), path, body.clone())
                .await;
        }
        Some("a JSON object of 1.1 MB") => json!({ "name": "x".repeat(1_100_000) }).to_string(),
        Some(raw) => raw.to_owned(),
    };
    account
        .post_raw(
            path,
            body["content_type"].as_str().unwrap_or("application/json"),
            raw.into(),
        )
        .await
}

/// Older releases word their validation errors otherwise, and list rows in the database's own order.
fn loosen(body: &mut Value) {
    match body.get_mut("response") {
        Some(Value::Array(rows)) => rows.sort_by_key(|row| row["id"].as_i64()),
        Some(Value::String(error)) if error.starts_with("Error: ") => {
            *error = error.rsplit(" [").next().unwrap_or_default().to_owned();
        }
        _ => {}
    }
}

/// Keeps only whether each time is set, and drops what is random, the order of members and the worker's bookkeeping.
fn comparable(value: Value) -> Value {
    let field = |(name, value): (String, Value)| match name.as_str() {
        "createdAt" | "updatedAt" | "lastPreserved" | "uuid" => (name, value.is_string().into()),
        "members" => {
            let mut members = value.as_array().cloned().unwrap_or_default();
            members.sort_by_key(|member| member["userId"].as_i64());
            (name, comparable(members.into()))
        }
        "lastPickedAt" => (name, Value::Null),
        _ => (name, comparable(value)),
    };
    match value {
        Value::Array(items) => items.into_iter().map(comparable).collect(),
        Value::Object(fields) => fields.into_iter().map(field).collect(),
        other => other,
    }
}

/// The pages that the recordings bookmark.
fn serve_recorded_pages(pages: &Pages, source: &str) {
    let sections = (1..=4).map(|n| {
        format!(
            "<p>Section {n} goes over the practical details, with plain examples, a few warnings, \
             and the reasons behind each step of the method.</p>\n"
        )
    });
    let (sections, tides) = (sections.collect::<String>(), pages.url("article/tides"));
    let add_article = |path: &str, title: &str, lead: &str| {
        let html = format!(
            "<html><head><title>{title}</title><meta name=\"description\" content=\"An invented page, metaword gossamer.\"></head>\
             <body><article><h1>{title}</h1><p>{lead}</p>\n<h2>Details</h2>{sections}<ul><li>First point</li><li>Second point, see \
             <a href=\"{tides}\">tides</a></li></ul><pre><code>let x = 1;</code></pre></article></body></html>"
        );
        pages.add(path, Page::new("text/html", html));
    };
    for rest in source.split("/article/").skip(1) {
        let slug: String = rest
            .chars()
            .take_while(|char| char.is_ascii_alphanumeric() || *char == '-')
            .collect();
        let (initial, others) = slug.split_at(slug.len().min(1));
        add_article(
            &format!("article/{slug}"),
            &(initial.to_uppercase() + &others.replace('-', " ")),
            "A page.",
        );
    }
    let starter = "Feed the starter rye flour every morning. The baker Quillfeather swears by lukewarm water and a loose lid.";
    add_article(
        "article/sourdough",
        "Keeping a sourdough starter alive",
        starter,
    );
    for path in ["article/tides", "redirect"] {
        add_article(
            path,
            "How tide tables are made",
            "Harmonic analysis turns years of gauge readings into predictions. The harbour of Zanthorpe has two unequal highs a day.",
        );
    }
    add_article(
        "article/borrowing",
        "Borrowing in Rust, explained slowly",
        "A page.",
    );
    add_article("article/unicode", "Crème brûlée &amp; 抹茶 🍮", "A page.");
    add_article("notitle", "", "A page.");
    pages.add("missing", Page::article("404 Not Found", "Nothing here."));
    pages.add(
        "doc/bees.pdf",
        Page::new("application/pdf", files::pdf("Vellmarsh")),
    );
    pages.add("img/square.png", Page::new("image/png", files::PNG));
    let items = (1..=3).map(|n| {
        let link = pages.url(&format!("article/feed-item-{n}"));
        format!("<item><title>Feed item {n}</title><link>{link}</link><pubDate>{n} Mar 2026 10:00:00 GMT</pubDate></item>")
    });
    let feed = format!(
        "<rss><channel>{}<item><title>Undated</title></item></channel></rss>",
        items.collect::<String>()
    );
    pages.add("feed.xml", Page::new("application/rss+xml", feed));
}
