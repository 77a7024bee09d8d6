//! Faults, oversized input and long use, always against the sandbox.

mod cases;
mod scene;

use anyhow::Result;
use sandbox::linkwarden::{Options, Version};
use serde_json::json;
use stress::{Case, limits, matrix, soak};

use self::scene::{Library, url};

async fn latest() -> Result<Library> {
    Library::set_up(Options::default()).await
}

#[tokio::test]
async fn every_tool_survives_every_fault() -> Result<()> {
    matrix::check_every_tool_has_a_case(&latest().await?).await?;
    matrix::run(latest).await
}

#[tokio::test]
async fn the_routes_of_an_old_release_survive_every_fault() -> Result<()> {
    let options = Options {
        version: Version::OLDEST,
        meilisearch: true,
        ..Options::default()
    };
    matrix::run(async || Library::set_up(options).await).await
}

#[tokio::test]
async fn a_shell_sees_no_secret_that_the_instance_echoes() -> Result<()> {
    matrix::check_a_shell_sees_no_secret(&latest().await?, &["call", "list_tags"]).await
}

#[tokio::test]
async fn input_at_ten_times_a_limit_is_refused() -> Result<()> {
    let library = latest().await?;
    let (link, tag, new) = (library.links[0], library.sea, url("new"));
    let (long, short) = ("x".repeat(20_480), "x".repeat(500));
    let names: Vec<_> = (0..2_000).map(|number| format!("t{number}")).collect();
    let groups: Vec<_> = (1..=100)
        .map(|group| json!({"link_ids": Vec::from_iter(group * 20..group * 20 + 20)}))
        .collect();
    let excesses = [
        ("search_links", json!({"query": "x".repeat(40_960)}), "4096"),
        (
            "search_links",
            json!({"query": names[..640].join(" ")}),
            "256",
        ),
        ("search_links", json!({"cursor": long}), "cursor"),
        ("list_tags", json!({"cursor": long}), "cursor"),
        (
            "audit_library",
            json!({"section": "duplicates", "cursor": long}),
            "cursor",
        ),
        (
            "export_links",
            json!({"format": "csv", "cursor": long}),
            "cursor",
        ),
        (
            "export_links",
            json!({"format": "csv", "query": "x".repeat(40_960)}),
            "4096",
        ),
        ("create_link", json!({"url": url(&long)}), "2048"),
        ("create_link", json!({"url": new, "name": long}), "2048"),
        (
            "create_link",
            json!({"url": new, "description": long}),
            "2048",
        ),
        (
            "create_link",
            json!({"url": new, "collection_name": long}),
            "2048",
        ),
        ("create_link", json!({"url": new, "tags": [short]}), "50"),
        (
            "create_link",
            json!({"url": new, "tags": names[..1_000]}),
            "100",
        ),
        (
            "save_links",
            json!({"links": [{"url": url(&long)}]}),
            "2048",
        ),
        (
            "update_link",
            json!({"link_id": link, "description": long}),
            "2048",
        ),
        (
            "update_link",
            json!({"link_id": link, "add_tags": names[..1_000]}),
            "100",
        ),
        (
            "bulk_update_links",
            json!({"link_ids": [link], "tags": names[..1_000]}),
            "100",
        ),
        (
            "organize_links",
            json!({"changes": [{"link_id": link, "name": long}]}),
            "2048",
        ),
        ("merge_duplicate_links", json!({"groups": groups}), "200"),
        ("create_collection", json!({"name": long}), "2048"),
        (
            "create_collection",
            json!({"name": "New", "color": short}),
            "50",
        ),
        (
            "update_collection",
            json!({"collection_id": library.work, "description": long}),
            "2048",
        ),
        ("create_tags", json!({"names": [short]}), "50"),
        ("rename_tag", json!({"tag_id": tag, "name": short}), "50"),
        (
            "merge_tags",
            json!({"tag_ids": [tag], "new_name": short}),
            "50",
        ),
        (
            "organize_tags",
            json!({"merges": [{"from": names, "into": "sea"}]}),
            "200",
        ),
        (
            "create_rss_subscription",
            json!({"name": short, "url": library.feed_url}),
            "50",
        ),
        (
            "create_highlight",
            json!({"link_id": link, "text": long}),
            "2048",
        ),
        (
            "create_highlight",
            json!({"link_id": link, "text": "moon", "comment": long}),
            "2048",
        ),
    ];
    let excesses = excesses.map(|(tool, arguments, limit)| (Case::new(tool, arguments), limit));
    limits::run(&library, excesses.into()).await
}

#[tokio::test]
async fn long_use_leaves_memory_flat_and_no_sockets() -> Result<()> {
    soak::run(latest, async |library, session, number| {
        let (own, article) = (library.links[2 + number % soak::LANES], library.links[0]);
        let page = json!({"url": url(&number.to_string()), "name": "Passing", "collection_id": library.work});
        let created = session.ok("create_link", page).await?;
        let new = &created.record["link"]["id"];
        session.ok("update_link", json!({"link_id": own, "description": format!("Round {number}")})).await?;
        session.ok("search_links", json!({"query": format!("page !{number}")})).await?;
        session.ok("search_links", json!({"query": "moon", "in_content": true})).await?;
        session.ok("get_link", json!({"link_id": new})).await?;
        session.ok("get_link_content", json!({"link_id": article})).await?;
        session.ok("list_tags", json!({})).await?;
        session.error("get_link", json!({"link_id": 1_000_000 + number})).await?;
        session.error("search_links", json!({"query": "after:soon"})).await?;
        session.unanswered("delete_link", json!({"link_id": own})).await?;
        session.approved("delete_link", json!({"link_id": new})).await?;
        session.cancelled("audit_library", json!({})).await?;
        session.cancelled("set_link_pinned", json!({"link_id": own, "pinned": number % 3 == 0})).await
    })
    .await
}
