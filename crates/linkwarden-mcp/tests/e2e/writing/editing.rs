//! Changing one link, its archives and its highlights.

use anyhow::Result;
use sandbox::linkwarden::{NewLink, Options, Page, Rights, files};
use serde_json::{Value, json};

use super::{Setup, UNKNOWN, assert_mentions, statuses};

#[tokio::test]
async fn a_move_changes_only_the_collection() -> Result<()> {
    let setup = Setup::new().await?;
    let id = setup
        .me
        .link(
            NewLink::titled("Kept")
                .description("Note")
                .tags(["a", "b"])
                .pinned(),
        )
        .await?;
    setup
        .me
        .edit_link(
            id,
            json!({"icon": "star", "iconWeight": "bold", "color": "#112233"}),
        )
        .await?;
    let rest = |row: Value| {
        [
            "name",
            "url",
            "description",
            "icon",
            "iconWeight",
            "color",
            "pinnedBy",
        ]
        .map(|field| row[field].clone())
    };
    let before = rest(setup.me.read_link(id).await?.row);

    let placeholders = json!({
        "link_id": id,
        "collection_name": "Archive",
        "name": "",
        "url": "",
        "add_tags": [],
        "collection_id": 0,
    });
    let moved = setup.unasked("update_link", placeholders).await;
    assert_eq!(
        (&moved["link"]["collection"], &moved["link"]["pinned"]),
        (&json!("Archive"), &json!(true))
    );
    let after = setup.me.read_link(id).await?;
    assert_eq!(after.collection_id, setup.me.collection("Archive").await?);
    assert_eq!(
        (rest(after.row), setup.tags_of(id).await?),
        (before, vec!["a".to_owned(), "b".to_owned()])
    );
    Ok(())
}

#[tokio::test]
async fn a_member_retitles_a_link_and_keeps_the_pin() -> Result<()> {
    let setup = Setup::new().await?;
    let (owner, team) = setup.join_team(Rights::ALL).await?;
    let id = owner
        .link(NewLink::titled("Old").tags(["theirs"]).collection(team))
        .await?;
    setup
        .unasked("set_link_pinned", json!({"link_id": id, "pinned": true}))
        .await;

    let result = setup
        .unasked(
            "update_link",
            json!({"link_id": id, "name": "New", "collection_id": team}),
        )
        .await;
    assert_eq!(
        (&result["link"]["name"], &result["link"]["pinned"]),
        (&json!("New"), &json!(true))
    );
    let link = setup.me.read_link(id).await?;
    assert_eq!((link.name.as_str(), link.pinned), ("New", true));
    assert_eq!(link.row["tags"][0]["ownerId"], owner.id);
    assert_mentions(
        &setup
            .refused(
                "update_link",
                json!({"link_id": id, "collection_name": "Mine"}),
            )
            .await,
        &["Only the owner"],
    );
    assert_eq!(setup.paths().await?, ["Team"]);
    Ok(())
}

#[tokio::test]
async fn anyone_pins_and_unpins_without_touching_the_rest() -> Result<()> {
    let setup = Setup::new().await?;
    let (owner, team) = setup.join_team(Rights::READ).await?;
    let link = NewLink::titled("Title").description("Note").tags(["a"]);
    let theirs = owner.link(link.clone().collection(team).pinned()).await?;
    for id in [setup.me.link(link).await?, theirs] {
        for (pinned, status) in [(true, "updated"), (true, "unchanged"), (false, "updated")] {
            let result = setup
                .unasked("set_link_pinned", json!({"link_id": id, "pinned": pinned}))
                .await;
            assert_eq!(
                (&result["status"], &result["link"]["tags"]),
                (&json!(status), &json!(["a"]))
            );
            let now = setup.me.read_link(id).await?;
            assert_eq!(
                (
                    now.pinned,
                    now.name.as_str(),
                    now.description.as_str(),
                    now.tags.len()
                ),
                (pinned, "Title", "Note", 1)
            );
        }
    }
    assert!(owner.read_link(theirs).await?.pinned);
    assert_mentions(
        &setup
            .refused("update_link", json!({"link_id": theirs, "name": "x"}))
            .await,
        &["may not edit"],
    );
    assert_mentions(
        &setup
            .refused("delete_link", json!({"link_id": theirs}))
            .await,
        &["may not delete"],
    );
    Ok(())
}

#[tokio::test]
async fn tags_are_added_removed_and_replaced() -> Result<()> {
    let setup = Setup::new().await?;
    setup.tagged(&["Rust"]).await?;
    let id = setup.tagged(&["Old", "stays"]).await?;
    setup
        .unasked(
            "update_link",
            json!({"link_id": id, "add_tags": ["RUST", "new"], "remove_tags": ["old", "absent"]}),
        )
        .await;
    assert_eq!(setup.tags_of(id).await?, ["Rust", "new", "stays"]);
    setup
        .unasked("update_link", json!({"link_id": id, "tags": ["only"]}))
        .await;
    assert_eq!(setup.tags_of(id).await?, ["only"]);
    assert_eq!(
        setup
            .unasked("search_links", json!({"query": "tag:only"}))
            .await["total"],
        1
    );
    Ok(())
}

#[tokio::test]
async fn an_uploaded_file_can_be_edited_but_not_archived_again() -> Result<()> {
    let setup = Setup::new().await?;
    let id = setup
        .me
        .upload("application/pdf", files::pdf("Minutes"))
        .await?;
    setup
        .unasked(
            "update_link",
            json!({"link_id": id, "name": "Minutes", "collection_name": "Papers"}),
        )
        .await;
    for (tool, arguments) in [
        ("represerve_link", json!({"link_id": id})),
        ("delete_link_preservations", json!({"link_ids": [id]})),
    ] {
        assert_mentions(
            &setup.refused(tool, arguments).await,
            &["only copy", "Nothing was changed"],
        );
    }
    let link = setup.me.read_link(id).await?;
    assert_eq!((link.name.as_str(), link.url), ("Minutes", None));
    assert_eq!(
        setup
            .me
            .request("GET", &format!("/archives/{id}?format=2"), Value::Null)
            .await?
            .status,
        200
    );
    assert_mentions(
        &setup
            .question("delete_link", json!({"link_id": id}))
            .await
            .0,
        &["uploaded file"],
    );
    Ok(())
}

#[tokio::test]
async fn archives_are_deleted_only_after_a_warning() -> Result<()> {
    let setup = Setup::new().await?;
    let id = setup.tagged(&[]).await?;
    setup
        .me
        .upload_to(id, "application/pdf", files::pdf("Copy"))
        .await?;
    let queued = setup
        .asked(
            "represerve_link",
            json!({"link_id": id}),
            &["uploaded file", "can take this back", "is private"],
        )
        .await;
    assert_eq!(
        (&queued["status"], &setup.me.read_link(id).await?.row["pdf"]),
        (&json!("queued"), &Value::Null)
    );

    let report = setup
        .asked(
            "delete_link_preservations",
            json!({"link_ids": [id, UNKNOWN]}),
            &["archive it again"],
        )
        .await;
    assert_eq!(statuses(&report), ["queued", "not_found"]);
    assert_mentions(
        report["note"].as_str().unwrap(),
        &["tries to make new ones", "switched off"],
    );
    Ok(())
}

#[tokio::test]
async fn an_unknown_link_is_not_found_with_no_word_about_the_token() -> Result<()> {
    let setup = Setup::new().await?;
    for (tool, arguments) in [
        ("update_link", json!({"link_id": UNKNOWN, "name": "x"})),
        (
            "set_link_pinned",
            json!({"link_id": UNKNOWN, "pinned": true}),
        ),
        ("delete_link", json!({"link_id": UNKNOWN})),
        ("represerve_link", json!({"link_id": UNKNOWN})),
        ("bulk_delete_links", json!({"link_ids": [UNKNOWN]})),
    ] {
        let error = setup.refused(tool, arguments).await;
        assert_mentions(&error, &["not found", "Nothing was changed"]);
        assert!(!error.to_lowercase().contains("token"), "{error}");
    }
    Ok(())
}

#[tokio::test]
async fn a_move_that_may_strand_files_is_asked_about() -> Result<()> {
    let setup = Setup::new().await?;
    let id = setup
        .me
        .upload("application/pdf", files::pdf("Minutes"))
        .await?;
    let feed = setup.me.pages().add("/feed.xml", Page::feed(&[]));
    setup
        .me
        .post(
            "/rss",
            json!({"name": "News", "url": feed, "collectionName": "News"}),
        )
        .await?;
    let (question, _) = setup
        .question(
            "update_link",
            json!({"link_id": id, "collection_name": "News"}),
        )
        .await;
    assert_mentions(&question, &["out of reach"]);
    Ok(())
}

#[tokio::test]
async fn a_highlight_lands_on_its_passage_and_can_be_deleted_and_brought_back() -> Result<()> {
    let (_stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let id = setup
        .me
        .link(NewLink::titled("Tides").article("<p>😀 The moon pulls the sea.</p>"))
        .await?;
    setup.me.archive(id).await?;
    let made = setup
        .unasked(
            "create_highlight",
            json!({"link_id": id, "text": "moon pulls", "comment": "First"}),
        )
        .await;
    setup
        .unasked(
            "create_highlight",
            json!({"link_id": id, "text": "moon pulls", "comment": "Second", "color": "Blue"}),
        )
        .await;
    let expected = [json!(["moon pulls", "blue", "First\n\nSecond"])];
    assert_eq!(setup.highlights(id).await?, expected);
    assert_mentions(
        &setup
            .refused(
                "create_highlight",
                json!({"link_id": id, "text": "the sun"}),
            )
            .await,
        &["Nothing was changed"],
    );

    assert_mentions(
        &setup
            .refused(
                "delete_highlight",
                json!({"link_id": id, "highlight_id": UNKNOWN}),
            )
            .await,
        &["not found"],
    );
    setup
        .asked(
            "delete_highlight",
            json!({"link_id": id, "highlight_id": made["id"]}),
            &["1 highlight"],
        )
        .await;
    assert!(setup.highlights(id).await?.is_empty());
    setup.undo().await;
    assert_eq!(setup.highlights(id).await?, expected);
    setup.undo().await;
    assert_eq!(
        setup.highlights(id).await?,
        [json!(["moon pulls", "yellow", "First"])]
    );
    setup.undo().await;
    assert!(setup.highlights(id).await?.is_empty());
    Ok(())
}

#[tokio::test]
async fn a_hashtag_means_its_word_unless_a_tag_is_spelt_that_way() -> Result<()> {
    let setup = Setup::new().await?;
    setup.tagged(&["Rust", "#ad"]).await?;
    let id = setup.tagged(&["old"]).await?;
    let add = ["#rust", "#new", "#ad", "#1", "C#"];
    setup
        .unasked(
            "update_link",
            json!({"link_id": id, "add_tags": add, "remove_tags": "#Old"}),
        )
        .await;
    assert_eq!(setup.tags_of(id).await?, ["#1", "#ad", "C#", "Rust", "new"]);
    Ok(())
}

#[tokio::test]
async fn a_bare_domain_is_the_same_as_its_https_address() -> Result<()> {
    let (_stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let saved = setup
        .unasked("create_link", json!({"url": "example.com/x"}))
        .await;
    assert_eq!(saved["link"]["url"], "https://example.com/x");
    let same = json!({"link_id": saved["link"]["id"], "url": "example.com/x"});
    assert_eq!(
        setup.unasked("update_link", same).await["status"],
        "unchanged"
    );
    Ok(())
}
