//! Whole jobs on a messy library, with each audit handed on as it is.

use std::collections::BTreeSet;

use anyhow::Result;
use harness::{Client, Dialog};
use sandbox::linkwarden::{Account, Id, Instance};
use sandbox::sample::{Size, large_library};
use serde_json::{Value, json};

use super::assert_mentions;
use crate::support::program;

async fn messy_library() -> Result<(Account, Client)> {
    let me = Instance::start()?.account().await?;
    me.import(&large_library(
        Size {
            links: 200,
            tags: 100,
        },
        7,
    ))
    .await?;
    let client = program(&me).dialog(Dialog::Accept).start().await?;
    Ok((me, client))
}

async fn call(client: &Client, tool: &str, arguments: Value) -> Value {
    client.call(tool, arguments).await.ok().record
}

async fn audit(client: &Client, section: &str) -> Value {
    call(client, "audit_library", json!({"section": section})).await
}

/// Each link's collection and tags.
async fn filing(me: &Account) -> Result<BTreeSet<(Id, Id, BTreeSet<String>)>> {
    let links = me.links().await?.into_iter();
    Ok(links
        .map(|link| (link.id, link.collection_id, link.tags.into_iter().collect()))
        .collect())
}

#[tokio::test]
async fn tags_are_tidied_under_one_approval_and_come_back() -> Result<()> {
    let (me, client) = messy_library().await?;
    let before = (filing(&me).await?, me.tags().await?.len());
    let merges = &audit(&client, "tag_variants").await["merges"];
    call(
        &client,
        "organize_tags",
        json!({"merges": merges, "delete_max_links": 1}),
    )
    .await;
    assert_eq!(client.questions().len(), 1);
    assert_eq!(audit(&client, "tag_variants").await["total"], 0);
    assert!(me.tags().await?.len() < before.1 / 2);

    call(&client, "undo_change", json!({})).await;
    assert_eq!((filing(&me).await?, me.tags().await?.len()), before);
    Ok(())
}

#[tokio::test]
async fn unsorted_links_are_filed_and_duplicates_merged() -> Result<()> {
    let (_me, client) = messy_library().await?;
    let unfiled = audit(&client, "unfiled").await;
    let file = |(at, link): (usize, &Value)| {
        let shelf = format!("Shelf/{}", at % 3);
        json!({"link_id": link["id"], "collection_name": shelf, "add_tags": ["filed"]})
    };
    let links = unfiled["links"].as_array().unwrap();
    let changes: Vec<_> = links.iter().enumerate().map(file).collect();
    let report = call(&client, "organize_links", json!({"changes": changes})).await;
    assert_eq!(report["counts"], json!({"updated": unfiled["total"]}));
    assert_mentions(
        &client.questions()[0],
        &["to 3 collections", "→ Shelf/0 +filed"],
    );
    assert_eq!(audit(&client, "unfiled").await["total"], 0);

    let duplicates = audit(&client, "duplicates").await;
    let report = call(
        &client,
        "merge_duplicate_links",
        json!({"groups": duplicates["groups"]}),
    )
    .await;
    assert_eq!(report["counts"], json!({"merged": duplicates["total"]}));
    assert_mentions(
        &client.questions()[1],
        &[&format!("Keep {} links", duplicates["total"])],
    );
    assert_eq!(audit(&client, "duplicates").await["total"], 0);
    Ok(())
}
