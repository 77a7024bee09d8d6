//! What is timed of the read tools.

use anyhow::Result;
use serde_json::json;

use super::library::{ARTICLE, Administrator, Library, PASSAGE, Row, SUBJECT};
use crate::bench::{
    floor::{Bare, get},
    goals,
    row::{self, Job},
};

const FIRST: &str = "first call";

/// The rows that do not depend on the library's size.
pub(super) fn once() -> Vec<Row> {
    vec![
        Row::start().goals(goals::START).goals(goals::DEFINITIONS),
        Row::new("search_links", newest).note(FIRST).cold(),
        Row::new("get_link_content", content).note(FIRST).cold(),
        Row::new("search_links", async |_| Ok(last_spring()))
            .note("50 clients")
            .crowd(50)
            .goals(goals::CROWD),
    ]
}

pub(super) fn as_administrator() -> Vec<row::Row<Administrator>> {
    let stats = row::Row::new("get_worker_stats", async |_| {
        Ok(call().shows("pending").floor([get("/worker")]))
    });
    vec![stats]
}

pub(super) fn all() -> Vec<Row> {
    simple()
        .into_iter()
        .chain(whole_library().into_iter().map(Row::extra))
        .collect()
}

fn simple() -> Vec<Row> {
    vec![
        Row::new("search_links", newest).note("newest"),
        Row::new("search_links", async |library| {
            let tag = library.tag_id(SUBJECT).await?;
            let floor = [get(format!("/search?tagId={tag}")), get("/collections")];
            Ok(Job::call(json!({"tag_id": tag}))
                .shows(SUBJECT)
                .floor(floor))
        })
        .note("by tag"),
        Row::new("search_links", async |_| {
            Ok(Job::call(json!({"query": "quokka"}))
                .shows(ARTICLE)
                .floor(check()))
        })
        .note("one word, later"),
        Row::new("get_link", async |library| {
            let id = library.article().await?;
            let floor = [
                format!("/links/{id}"),
                format!("/links/{id}/highlights"),
                "/collections".to_owned(),
            ];
            Ok(Job::call(json!({"link_id": id}))
                .shows(ARTICLE)
                .floor(floor.map(get)))
        }),
        Row::new("get_link_content", content).note("read before"),
        Row::new("list_collections", async |_| {
            Ok(call().shows("Garden").floor([get("/collections")]))
        }),
        Row::new("get_collection", async |library| {
            let id = library.account.collection("Garden").await?;
            Ok(Job::call(json!({"collection_id": id}))
                .shows("Garden")
                .floor([get("/collections")]))
        }),
        Row::new("list_tags", async |library| {
            let cursor = library.account.get("/tags?sort=4").await?["nextCursor"].take();
            let job = Job::call(json!({"sort": "link_count_high_low"}));
            Ok(job
                .shows(SUBJECT)
                .floor([get("/tags?sort=4")])
                .floor([get(format!("/tags?sort=4&cursor={cursor}"))]))
        }),
        Row::new("get_tag", async |library| {
            let id = library.tag_id(SUBJECT).await?;
            Ok(Job::call(json!({"tag_id": id}))
                .shows(SUBJECT)
                .floor([get(format!("/tags/{id}"))]))
        }),
        Row::new("get_current_user", async |library| {
            let me = library.account.get("/users/me").await?;
            Ok(call()
                .shows(me["username"].as_str().unwrap_or("username"))
                .floor([get("/users/me")]))
        }),
        Row::new("get_dashboard", async |library| {
            Ok(call()
                .shows(library.newest_url().await?)
                .floor([get("/dashboard"), get("/collections")]))
        }),
        Row::new("list_rss_subscriptions", async |library| {
            let feed = library
                .account
                .post("/rss", library.new_feed().await?)
                .await?;
            Ok(call().shows(&feed["url"]).floor([get("/rss")]))
        }),
    ]
}

fn whole_library() -> Vec<Row> {
    let first = |row: Row| row.cold().goals(goals::SCALING);
    vec![
        first(Row::new("search_links", async |_| {
            Ok(last_spring().floor([get("/migration")]))
        }))
        .note("filters, first call")
        .goals(goals::FIRST_QUERY),
        Row::new("search_links", async |_| Ok(last_spring().floor(check())))
            .note("filters, later")
            .in_session(),
        first(Row::new("search_links", async |library| {
            Ok(in_content(library)
                .await?
                .floor(library.link_pages("/links").await?))
        }))
        .note("in_content, first call"),
        Row::new("search_links", async |library| {
            Ok(in_content(library).await?.floor(check()))
        })
        .note("in_content, later")
        .in_session(),
        first(Row::new("audit_library", async |library| {
            let floor = [
                library.link_pages("/search").await?,
                library.tag_pages().await?,
            ];
            Ok(call()
                .shows("tag_variants")
                .floor(floor.into_iter().flatten()))
        }))
        .note(FIRST)
        .goals(goals::AUDIT),
        first(Row::new("export_links", async |_| {
            Ok(Job::call(json!({"format": "csv"}))
                .shows(SUBJECT)
                .floor([get("/migration")]))
        }))
        .note("csv, first call"),
    ]
}

fn call() -> Job {
    Job::call(json!({}))
}

/// What shows whether a copy of the library is still right.
fn check() -> [Bare; 2] {
    [get("/collections"), get("/search")]
}

async fn newest(_: &Library) -> Result<Job> {
    Ok(call().shows(r#""url""#).floor(check()))
}

async fn content(library: &Library) -> Result<Job> {
    let id = library.archived_article().await?;
    let floor = [format!("/links/{id}"), format!("/archives/{id}?format=3")];
    Ok(Job::call(json!({"link_id": id}))
        .shows(PASSAGE)
        .floor(floor.map(get)))
}

fn last_spring() -> Job {
    let query = format!("{SUBJECT} after:2026-03-01 before:2026-06-01");
    Job::call(json!({"query": query})).shows(r#""saved":"2026-0"#)
}

async fn in_content(library: &Library) -> Result<Job> {
    library.archived_article().await?;
    Ok(Job::call(json!({"query": "marsupials doze", "in_content": true})).shows(PASSAGE))
}
