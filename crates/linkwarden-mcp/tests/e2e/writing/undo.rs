//! `undo_change`.

use anyhow::Result;
use sandbox::linkwarden::NewLink;
use serde_json::json;

use super::{Desk, assert_mentions, statuses};
use crate::support::program;

#[tokio::test]
async fn what_was_edited_by_hand_is_left_alone_and_reported() -> Result<()> {
    let desk = Desk::new().await?;
    let ids = desk
        .many(30, |n| NewLink::titled(format!("L{n}")).tags(["old"]))
        .await?;
    let retagged = desk
        .asked(
            "bulk_update_links",
            json!({"link_ids": ids, "tags": ["new"], "replace_tags": true}),
            &[],
        )
        .await;
    desk.me
        .edit_link(ids[7], json!({"name": "By hand"}))
        .await?;

    let report = desk
        .asked(
            "undo_change",
            json!({"change_id": retagged["change_id"]}),
            &["29 links"],
        )
        .await;
    assert_eq!(
        report["counts"],
        json!({"restored": 29, "kept": 1, "conflict": 1})
    );
    assert_eq!(
        (desk.me.tag("old").await?.links, desk.tags_of(ids[7]).await?),
        (29, vec!["new".to_owned()])
    );
    assert_mentions(
        &desk.refused("undo_change", json!({})).await,
        &["nothing to undo"],
    );
    Ok(())
}

#[tokio::test]
async fn a_deleted_link_comes_back_whole_and_earlier_changes_follow_it() -> Result<()> {
    let desk = Desk::new().await?;
    let id = desk
        .me
        .link(
            NewLink::titled("First")
                .description("Note")
                .tags(["a"])
                .folder("Work")
                .pinned(),
        )
        .await?;
    desk.me.edit_link(id, json!({"icon": "star"})).await?;
    desk.highlight(id, "A passage").await?;
    desk.unasked("update_link", json!({"link_id": id, "name": "Second"}))
        .await;
    desk.asked(
        "delete_link",
        json!({"link_id": id}),
        &["except for a deleted link's id, date, archives"],
    )
    .await;

    let result = &desk.undo().await["results"][0];
    assert_mentions(result["note"].as_str().unwrap(), &["new id", "archives"]);
    let link = desk
        .me
        .read_link(result["new_id"].as_i64().unwrap())
        .await?;
    assert_eq!(
        json!([
            link.name,
            link.description,
            link.tags,
            link.pinned,
            link.row["icon"]
        ]),
        json!(["Second", "Note", ["a"], true, "star"])
    );
    assert_eq!(link.collection_id, desk.me.collection("Work").await?);
    assert_eq!(
        desk.highlights(link.id).await?,
        [json!(["A passage", "red", "Why"])]
    );

    desk.undo().await;
    assert_eq!(desk.me.read_link(link.id).await?.name, "First");
    Ok(())
}

#[tokio::test]
async fn a_creation_is_taken_back_with_what_was_made_for_it_unless_that_is_in_use() -> Result<()> {
    let desk = Desk::new().await?;
    desk.unasked(
        "create_link",
        json!({"url": desk.me.pages().fresh_url(), "collection_name": "A/B/C", "tags": ["x", "y"]}),
    )
    .await;
    desk.me
        .link(NewLink::titled("By hand").tags(["y"]).folder("A"))
        .await?;
    assert_eq!(
        desk.undo().await["counts"],
        json!({"deleted": 4, "kept": 2})
    );
    assert_eq!(
        (desk.paths().await?, desk.tag_names().await?),
        (vec!["A".to_owned()], vec!["y".to_owned()])
    );
    Ok(())
}

#[tokio::test]
async fn a_new_link_that_has_been_highlighted_is_not_deleted() -> Result<()> {
    let desk = Desk::new().await?;
    desk.me.collection("Unorganized").await?;
    let saved = desk
        .unasked("create_link", json!({"url": desk.me.pages().fresh_url()}))
        .await;
    desk.highlight(saved["link"]["id"].as_i64().unwrap(), "A passage")
        .await?;
    assert_mentions(
        &desk.refused("undo_change", json!({})).await,
        &["conflict", "Nothing was changed", "give its change_id"],
    );
    assert_eq!(desk.me.links().await?.len(), 1);
    Ok(())
}

#[tokio::test]
async fn a_link_whose_collection_is_gone_comes_back_unfiled() -> Result<()> {
    let desk = Desk::new().await?;
    let id = desk.me.link(NewLink::titled("Title").folder("Old")).await?;
    desk.asked("delete_link", json!({"link_id": id}), &[]).await;
    desk.asked(
        "delete_collection",
        json!({"collection_id": desk.me.collection("Old").await?}),
        &[],
    )
    .await;
    assert_eq!(statuses(&desk.undo().await), ["restored"]);
    assert_eq!(
        (desk.paths().await?, desk.me.links().await?.len()),
        (vec!["Unorganized".to_owned()], 1)
    );
    Ok(())
}

#[tokio::test]
async fn a_yes_covers_only_the_change_that_was_last_at_the_question() -> Result<()> {
    let desk = Desk::new().await?;
    let id = desk.tagged(&[]).await?;
    desk.unasked("update_link", json!({"link_id": id, "name": "One"}))
        .await;
    let (_, yes) = desk.question("undo_change", json!({})).await;
    desk.unasked("update_link", json!({"link_id": id, "name": "Two"}))
        .await;
    assert_mentions(&desk.question("undo_change", yes).await.0, &["change 2"]);
    assert_mentions(
        &desk.refused("undo_change", json!({"change_id": 9})).await,
        &["not in the history", "[1, 2]"],
    );
    Ok(())
}

#[tokio::test]
async fn over_http_the_change_must_be_named() -> Result<()> {
    let desk = Desk::new().await?;
    let server = program(&desk.me).serve_http("LINKWARDEN").await?;
    let client = server.connect().await?;
    let made = client
        .call("create_collection", json!({"name": "New"}))
        .await
        .ok()
        .record;
    assert_mentions(
        &client.call("undo_change", json!({})).await.error(),
        &["`change_id` is required"],
    );
    client
        .approved("undo_change", json!({"change_id": made["change_id"]}))
        .await
        .ok();
    assert!(desk.paths().await?.is_empty());
    Ok(())
}
