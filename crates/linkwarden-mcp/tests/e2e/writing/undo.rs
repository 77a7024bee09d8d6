//! `undo_change`.

use anyhow::Result;
use sandbox::linkwarden::{NewLink, Options, Page, Rights};
use serde_json::json;

use super::{Setup, assert_mentions, statuses};
use crate::support::program;

#[tokio::test]
async fn what_was_edited_by_hand_is_left_alone_and_reported() -> Result<()> {
    let setup = Setup::new().await?;
    let ids = setup
        .many(30, |n| NewLink::titled(format!("L{n}")).tags(["old"]))
        .await?;
    let retagged = setup
        .asked(
            "bulk_update_links",
            json!({"link_ids": ids, "tags": ["new"], "replace_tags": true}),
            &[],
        )
        .await;
    setup
        .me
        .edit_link(
            ids[7],
            json!({"name": "By hand", "tags": [{"name": "new"}, {"name": "mine"}]}),
        )
        .await?;
    let retitled = setup
        .unasked(
            "update_link",
            json!({"link_id": ids[8], "name": "Ours", "description": "Ours"}),
        )
        .await;
    setup
        .me
        .edit_link(ids[8], json!({"name": "Theirs"}))
        .await?;
    let partly = setup
        .client
        .approved("undo_change", json!({"change_id": retitled["change_id"]}))
        .await;
    assert_mentions(&partly.error(), &["partial", "title changed since"]);
    let link = setup.me.read_link(ids[8]).await?;
    assert_eq!(
        (link.name.as_str(), link.description.as_str()),
        ("Theirs", "")
    );

    let report = setup
        .asked(
            "undo_change",
            json!({"change_id": retagged["change_id"]}),
            &["30 links"],
        )
        .await;
    assert_eq!(report["counts"], json!({"restored": 30, "deleted": 1}));
    assert_eq!(
        (
            setup.me.tag("old").await?.links,
            setup.tags_of(ids[7]).await?
        ),
        (30, vec!["mine".to_owned(), "old".to_owned()])
    );
    assert_mentions(
        &setup.refused("undo_change", json!({})).await,
        &["nothing to undo"],
    );
    Ok(())
}

#[tokio::test]
async fn a_deleted_link_comes_back_whole_and_earlier_changes_follow_it() -> Result<()> {
    let setup = Setup::new().await?;
    let id = setup
        .me
        .link(
            NewLink::titled("First")
                .description("Note")
                .tags(["a"])
                .folder("Work")
                .pinned(),
        )
        .await?;
    setup.me.edit_link(id, json!({"icon": "star"})).await?;
    setup.highlight(id, "A passage").await?;
    setup
        .unasked("update_link", json!({"link_id": id, "name": "Second"}))
        .await;
    setup
        .asked("delete_link", json!({"link_id": id}), &["under new ids"])
        .await;

    let result = &setup.undo().await["results"][0];

    let link = setup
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
    assert_eq!(link.collection_id, setup.me.collection("Work").await?);
    assert_eq!(
        setup.highlights(link.id).await?,
        [json!(["A passage", "red", "Why"])]
    );

    setup.undo().await;
    assert_eq!(setup.me.read_link(link.id).await?.name, "First");
    Ok(())
}

#[tokio::test]
async fn a_creation_is_taken_back_with_what_was_made_for_it_unless_that_is_in_use() -> Result<()> {
    let setup = Setup::new().await?;
    setup.unasked(
        "create_link",
        json!({"url": setup.me.pages().fresh_url(), "collection_name": "A/B/C", "tags": ["x", "y"]}),
    )
    .await;
    setup
        .me
        .link(NewLink::titled("By hand").tags(["y"]).folder("A"))
        .await?;
    assert_eq!(
        setup.undo().await["counts"],
        json!({"deleted": 4, "kept": 2})
    );
    assert_eq!(
        (setup.paths().await?, setup.tag_names().await?),
        (vec!["A".to_owned()], vec!["y".to_owned()])
    );
    Ok(())
}

#[tokio::test]
async fn a_new_link_that_has_been_highlighted_is_not_deleted() -> Result<()> {
    let setup = Setup::new().await?;
    setup.me.collection("Unorganized").await?;
    let saved = setup
        .unasked("create_link", json!({"url": setup.me.pages().fresh_url()}))
        .await;
    setup
        .highlight(saved["link"]["id"].as_i64().unwrap(), "A passage")
        .await?;
    assert_mentions(
        &setup.refused("undo_change", json!({})).await,
        &[
            "conflict",
            "Nothing was changed",
            "give its id from list_changes",
        ],
    );
    assert_eq!(setup.me.links().await?.len(), 1);
    Ok(())
}

#[tokio::test]
async fn a_link_whose_collection_is_gone_comes_back_unfiled() -> Result<()> {
    let setup = Setup::new().await?;
    let id = setup
        .me
        .link(NewLink::titled("Title").folder("Old"))
        .await?;
    setup
        .asked("delete_link", json!({"link_id": id}), &[])
        .await;
    setup
        .me
        .delete(&format!(
            "/collections/{}",
            setup.me.collection("Old").await?
        ))
        .await?;
    assert_eq!(statuses(&setup.undo().await), ["restored"]);
    assert_eq!(
        (setup.paths().await?, setup.me.links().await?.len()),
        (vec!["Unorganized".to_owned()], 1)
    );
    Ok(())
}

#[tokio::test]
async fn a_yes_covers_only_the_change_that_was_last_at_the_question() -> Result<()> {
    let setup = Setup::new().await?;
    let id = setup.tagged(&[]).await?;
    setup
        .unasked("update_link", json!({"link_id": id, "name": "One"}))
        .await;
    let (_, yes) = setup.question("undo_change", json!({})).await;
    let second = setup
        .unasked("update_link", json!({"link_id": id, "name": "Two"}))
        .await;
    assert_mentions(
        &setup.question("undo_change", yes).await.0,
        &[&format!("change {}", second["change_id"])],
    );
    assert_mentions(
        &setup.refused("undo_change", json!({"change_id": 9})).await,
        &["not in the history", "list_changes"],
    );
    Ok(())
}

#[tokio::test]
async fn over_http_the_change_must_be_named() -> Result<()> {
    let setup = Setup::new().await?;
    let server = program(&setup.me).serve_http("LINKWARDEN").await?;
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
    assert!(setup.paths().await?.is_empty());
    Ok(())
}

#[tokio::test]
async fn links_go_back_into_a_collection_that_was_deleted_and_brought_back() -> Result<()> {
    let setup = Setup::new().await?;
    let ids = setup
        .many(5, |_| NewLink::titled("Link").folder("Old"))
        .await?;
    let (old, new) = (
        setup.me.collection("Old").await?,
        setup.me.collection("New").await?,
    );
    setup
        .asked(
            "bulk_update_links",
            json!({"link_ids": ids, "collection_id": new}),
            &[],
        )
        .await;
    setup
        .asked("delete_collection", json!({"collection_id": old}), &[])
        .await;
    setup.undo().await;
    assert_eq!(setup.undo().await["counts"], json!({"restored": 5}));
    let back = setup.me.collection("Old").await?;
    assert_eq!(setup.me.read_collection(back).await?.links, 5);
    Ok(())
}

#[tokio::test]
async fn links_go_back_into_the_collection_that_has_taken_a_deleted_ones_path() -> Result<()> {
    let setup = Setup::new().await?;
    let id = setup.me.link(NewLink::titled("Link").folder("X")).await?;
    let old = setup.me.collection("X").await?;
    setup
        .unasked(
            "update_link",
            json!({"link_id": id, "collection_name": "Y"}),
        )
        .await;
    setup
        .asked("delete_collection", json!({"collection_id": old}), &[])
        .await;
    let new = setup.me.collection("X").await?;
    setup.unasked("undo_change", json!({})).await;
    setup.undo().await;
    assert_eq!(setup.me.read_link(id).await?.collection_id, new);
    Ok(())
}

#[tokio::test]
async fn an_undo_without_an_id_says_what_it_passes_over() -> Result<()> {
    let setup = Setup::new().await?;
    let (_, team) = setup.join_team(Rights::READ).await?;
    setup.rename(setup.tagged(&[]).await?, "New").await;
    let left = setup
        .asked(
            "delete_collection",
            json!({"collection_id": team}),
            &["cannot be undone"],
        )
        .await;
    let passed_over = format!("change {} (delete_collection)", left["change_id"]);
    setup
        .asked("undo_change", json!({}), &["passes over", &passed_over])
        .await;
    Ok(())
}

#[tokio::test]
async fn a_tag_goes_back_on_a_link_once_its_title_is_shortened() -> Result<()> {
    let (_stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let ids = setup
        .many(1, |_| NewLink::titled("x".repeat(2400)).tags(["a"]))
        .await?;
    let tags = json!({"tag_ids": [setup.me.tag("a").await?.id]});
    setup
        .asked("delete_tags", tags, &["once that is shortened"])
        .await;
    assert_mentions(
        &setup
            .client
            .approved("undo_change", json!({}))
            .await
            .error(),
        &["over the limit"],
    );
    setup.me.edit_link(ids[0], json!({"name": "Short"})).await?;
    setup.undo().await;
    assert_eq!(setup.tags_of(ids[0]).await?, ["a"]);
    Ok(())
}

#[tokio::test]
async fn a_subscription_comes_back_without_saving_its_items_twice() -> Result<()> {
    let setup = Setup::new().await?;
    let (me, pages) = (&setup.me, setup.me.pages());
    let (old, new) = (pages.fresh_url(), pages.fresh_url());
    let path = format!("/{}.xml", me.id);
    let url = pages.add(&path, Page::feed(&[("Old", &old)]));
    let feed = json!({"name": "News", "url": url, "collectionId": me.collection("News").await?});
    me.post("/rss", feed).await?;
    let id = me.get("/rss").await?[0]["id"].take();
    let item = me.links().await?[0].id;
    setup
        .asked(
            "delete_rss_subscription",
            json!({"rss_subscription_id": id}),
            &["again"],
        )
        .await;

    pages.add(&path, Page::feed(&[("Old", &old), ("New", &new)]));
    assert_eq!(statuses(&setup.undo().await), ["restored"]);
    let links = me.links().await?;
    assert_eq!(
        (links.len(), links[0].id, &*links[1].name),
        (2, item, "New")
    );
    assert_eq!(me.get("/rss").await?[0]["url"], url);
    Ok(())
}
