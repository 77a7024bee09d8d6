//! Collections and RSS subscriptions.

use anyhow::Result;
use sandbox::linkwarden::{NewLink, Options, Page, Rights, Version};
use serde_json::json;

use super::{Setup, UNKNOWN, assert_mentions};

#[tokio::test]
async fn a_collection_is_created_once() -> Result<()> {
    let setup = Setup::new().await?;
    let work = setup.me.collection("Work").await?;
    setup.me.collection("Docs").await?;
    let made = setup
        .unasked(
            "create_collection",
            json!({
                "name": " Docs ",
                "parent_id": work,
                "description": "Specs",
                "color": "#112233",
            }),
        )
        .await;
    assert_eq!(
        (&made["status"], &made["collection"]["path"]),
        (&json!("created"), &json!("Work/Docs"))
    );
    let row = setup
        .me
        .read_collection(made["collection"]["id"].as_i64().unwrap())
        .await?
        .row;
    assert_eq!(
        (&row["description"], &row["color"]),
        (&json!("Specs"), &json!("#112233"))
    );

    let again = setup
        .unasked(
            "create_collection",
            json!({"name": "docs", "parent_id": work}),
        )
        .await;
    assert_eq!(
        (&again["status"], &again["collection"]),
        (&json!("exists"), &made["collection"])
    );
    assert_mentions(
        &setup
            .refused("create_collection", json!({"name": " "}))
            .await,
        &["`name` is blank"],
    );
    assert_mentions(
        &setup
            .refused(
                "create_collection",
                json!({"name": "x", "parent_id": UNKNOWN}),
            )
            .await,
        &["not found"],
    );
    Ok(())
}

#[tokio::test]
async fn an_update_keeps_members_and_all_that_was_not_given() -> Result<()> {
    let setup = Setup::new().await?;
    let id = setup.me.collection("Work/Docs").await?;
    setup
        .me
        .edit_collection(
            id,
            json!({"description": "Specs", "icon": "book", "color": "#112233"}),
        )
        .await?;
    let member = Setup::of(setup.me.instance().account().await?).await?;
    let rights = Rights {
        can_delete: false,
        ..Rights::ALL
    };
    setup.me.share(id, &member.me, rights).await?;

    let result = setup
        .unasked(
            "update_collection",
            json!({"collection_id": id, "name": "Papers", "description": ""}),
        )
        .await;
    assert_eq!(result["collection"]["path"], "Work/Papers");
    let now = setup.me.read_collection(id).await?;
    assert_eq!(now.members, [(member.me.id, rights)]);
    assert_eq!(
        json!([now.row["description"], now.row["icon"], now.row["color"]]),
        json!(["Specs", "book", "#112233"])
    );
    assert_mentions(
        &member
            .refused(
                "update_collection",
                json!({"collection_id": id, "name": "x"}),
            )
            .await,
        &["Only the owner"],
    );
    Ok(())
}

#[tokio::test]
async fn publishing_and_moving_to_the_top_are_asked_about_and_cycles_refused() -> Result<()> {
    let setup = Setup::new().await?;
    let (child, parent) = (
        setup.me.collection("Work/Docs").await?,
        setup.me.collection("Work").await?,
    );
    for inside in [parent, child] {
        assert_mentions(
            &setup
                .refused(
                    "update_collection",
                    json!({"collection_id": parent, "parent_id": inside}),
                )
                .await,
            &["cycle"],
        );
    }
    setup
        .unasked(
            "update_collection",
            json!({"collection_id": parent, "parent_id": 0, "name": "Job"}),
        )
        .await;
    setup
        .asked(
            "update_collection",
            json!({"collection_id": child, "parent_id": 0}),
            &["top level"],
        )
        .await;
    setup
        .asked(
            "update_collection",
            json!({"collection_id": child, "is_public": true}),
            &["Publish", "anyone"],
        )
        .await;
    assert_eq!(setup.paths().await?, ["Job", "Docs"]);
    assert_eq!(setup.me.read_collection(child).await?.row["isPublic"], true);
    setup
        .unasked(
            "update_collection",
            json!({"collection_id": child, "is_public": false, "parent_id": parent}),
        )
        .await;
    assert_eq!(setup.paths().await?, ["Job", "Job/Docs"]);
    Ok(())
}

#[tokio::test]
async fn the_question_about_a_collection_counts_its_whole_subtree() -> Result<()> {
    let setup = Setup::new().await?;
    setup
        .many(40, |n| {
            NewLink::titled(format!("L{n}")).folder("Empty/Child")
        })
        .await?;
    let id = setup.me.collection("Empty").await?;
    let words = ["1 sub-collection", "40 links", "can take this back"];
    let result = setup
        .asked("delete_collection", json!({"collection_id": id}), &words)
        .await;
    assert!(result["status"] == "deleted" && result["change_id"].is_u64());
    assert!(setup.me.links().await?.is_empty());
    Ok(())
}

#[tokio::test]
async fn a_member_only_leaves_a_collection() -> Result<()> {
    let setup = Setup::new().await?;
    let (owner, team) = setup.join_team(Rights::ALL).await?;
    owner
        .link(NewLink::titled("Theirs").collection(team))
        .await?;
    let result = setup
        .asked(
            "delete_collection",
            json!({"collection_id": team}),
            &["Leave", "Nothing is deleted"],
        )
        .await;
    assert_eq!(result["status"], "left");
    assert_eq!(
        (owner.links().await?.len(), setup.paths().await?.len()),
        (1, 0)
    );
    Ok(())
}

#[tokio::test]
async fn a_collection_inside_itself_is_not_deleted_until_it_is_moved_out() -> Result<()> {
    let (_stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let (child, parent) = (
        setup.me.collection("A/B").await?,
        setup.me.collection("A").await?,
    );
    setup
        .me
        .edit_collection(parent, json!({"parentId": child}))
        .await?;
    assert_mentions(
        &setup
            .refused("delete_collection", json!({"collection_id": parent}))
            .await,
        &["inside itself"],
    );
    setup
        .asked(
            "update_collection",
            json!({"collection_id": parent, "parent_id": 0}),
            &[],
        )
        .await;
    setup
        .asked(
            "delete_collection",
            json!({"collection_id": parent}),
            &["1 sub-collection"],
        )
        .await;
    assert!(setup.paths().await?.is_empty());
    Ok(())
}

#[tokio::test]
async fn a_feed_fills_an_existing_collection_and_its_links_outlive_it() -> Result<()> {
    let setup = Setup::new().await?;
    let news = setup.me.collection("News").await?;
    let url = setup.me.pages().add(
        "/feed.xml",
        Page::feed(&[("Item", &setup.me.pages().fresh_url())]),
    );
    let arguments = json!({"name": "Daily", "url": url, "collection_name": "news"});
    let feed = setup
        .unasked("create_rss_subscription", arguments.clone())
        .await;
    assert_mentions(
        &setup.refused("create_rss_subscription", arguments).await,
        &["that name already"],
    );
    assert_eq!(setup.paths().await?, ["News"]);

    assert_mentions(
        &setup
            .refused(
                "delete_rss_subscription",
                json!({"rss_subscription_id": UNKNOWN}),
            )
            .await,
        &["not found"],
    );
    setup
        .asked(
            "delete_rss_subscription",
            json!({"rss_subscription_id": feed["id"]}),
            &["links that it saved stay", "items again"],
        )
        .await;
    assert_eq!(
        (
            setup.me.get("/rss").await?,
            setup.me.read_collection(news).await?.links
        ),
        (json!([]), 1)
    );
    Ok(())
}

#[tokio::test]
async fn what_is_not_a_feed_leaves_nothing_behind() -> Result<()> {
    let (_stand_in, old) = Setup::on_stand_in(Options {
        version: Version(2, 13, 0),
        ..Options::default()
    })
    .await?;
    for setup in [Setup::new().await?, old] {
        let arguments = json!({
            "name": "Daily",
            "url": setup.me.pages().article("Page", "<p>No feed.</p>"),
            "collection_name": "News/Daily",
        });
        assert_mentions(
            &setup.refused("create_rss_subscription", arguments).await,
            &["could not read a feed", "Nothing was changed"],
        );
        assert_eq!(
            (setup.me.get("/rss").await?, setup.paths().await?.len()),
            (json!([]), 0)
        );
    }
    Ok(())
}

#[tokio::test]
async fn a_path_sent_as_a_name_does_not_double_its_collection() -> Result<()> {
    let setup = Setup::new().await?;
    let docs = setup.me.collection("Work/Docs").await?;
    let result = setup
        .unasked("create_collection", json!({"name": "work/docs"}))
        .await;
    assert_eq!(
        (&result["status"], &result["collection"]["id"]),
        (&json!("exists"), &json!(docs))
    );
    Ok(())
}

#[tokio::test]
async fn an_undo_gives_no_collection_the_path_of_another() -> Result<()> {
    let setup = Setup::new().await?;
    let rename = json!({"collection_id": setup.me.collection("A").await?, "name": "B"});
    setup.unasked("update_collection", rename).await;
    setup.me.new_collection("A", None).await?;
    let refusal = setup.refused("undo_change", json!({})).await;
    assert_mentions(&refusal, &["has that path already"]);
    assert_eq!(setup.paths().await?, ["B", "A"]);
    Ok(())
}
