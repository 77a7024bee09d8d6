//! What is asked about, and that a yes covers only what was shown.

use anyhow::Result;
use harness::Dialog;
use sandbox::linkwarden::{NewLink, Rights};
use serde_json::json;

use super::{Setup, assert_mentions};
use crate::support::standard_program;

#[tokio::test]
async fn an_update_asks_before_it_erases_publishes_or_gives_away() -> Result<()> {
    let setup = Setup::new().await?;
    setup.join_team(Rights::ALL).await?;
    let public = setup.me.collection("Public").await?;
    setup
        .me
        .edit_collection(public, json!({"isPublic": true}))
        .await?;
    let id = setup
        .me
        .link(NewLink::titled("Title").description("Note").tags(["a"]))
        .await?;
    // Before 2.14 a member cannot make a sub-collection.
    let theirs = if setup.is_old().await? {
        "Team"
    } else {
        "Team/New"
    };
    for (field, value, words) in [
        (
            "url",
            json!(setup.me.pages().fresh_url()),
            "deletes the archives",
        ),
        ("tags", json!([]), "Remove tags"),
        ("description", json!(""), "Erase the description"),
        ("collection_id", json!(public), "publishes"),
        (
            "collection_name",
            json!(theirs),
            "another account's collection",
        ),
    ] {
        let before = setup.me.read_link(id).await?.row;
        let (question, yes) = setup
            .question("update_link", json!({"link_id": id, field: value}))
            .await;
        assert_mentions(&question, &[words]);
        assert_eq!(setup.me.read_link(id).await?.row[field], before[field]);
        assert_eq!(setup.unasked("update_link", yes).await["status"], "updated");
    }
    let link = setup.me.read_link(id).await?;
    assert_eq!(
        setup.me.read_collection(link.collection_id).await?.path,
        theirs
    );

    let nothing_to_erase =
        json!({"link_id": id, "url": link.url, "tags": [], "description": "", "name": "New"});
    assert_eq!(
        setup.unasked("update_link", nothing_to_erase).await["link"]["name"],
        "New"
    );
    Ok(())
}

#[tokio::test]
async fn only_a_person_is_shown_names_and_a_no_changes_nothing() -> Result<()> {
    let setup = Setup::new().await?;
    let id = setup.me.link(NewLink::titled("Secret title")).await?;
    let (for_model, _) = setup.question("delete_link", json!({"link_id": id})).await;
    assert!(
        for_model.contains("undo_change can take this back") && !for_model.contains("Secret"),
        "{for_model}"
    );

    let program = standard_program(&setup.me);
    let declining = program.clone().dialog(Dialog::Decline).start().await?;
    declining
        .call("delete_link", json!({"link_id": id}))
        .await
        .error();
    assert_mentions(
        &declining.questions()[0],
        &["\"Secret title\"", "`linkwarden-mcp undo "],
    );
    assert_eq!(setup.me.links().await?.len(), 1);

    let deleted = program
        .dialog(Dialog::Accept)
        .start()
        .await?
        .call("delete_link", json!({"link_id": id}))
        .await
        .ok();
    assert!(deleted.record["change_id"].is_u64() && setup.me.links().await?.is_empty());
    Ok(())
}

#[tokio::test]
async fn what_was_added_after_the_question_is_asked_about_again() -> Result<()> {
    let setup = Setup::new().await?;
    let old = setup.me.collection("Old").await?;
    let id = setup
        .me
        .link(NewLink::titled("Title").tags(["a"]).collection(old))
        .await?;
    let tag = setup.me.tag("a").await?.id;
    let calls = [
        ("delete_link", json!({"link_id": id})),
        ("update_link", json!({"link_id": id, "tags": []})),
        ("delete_collection", json!({"collection_id": old})),
        ("delete_tags", json!({"tag_ids": [tag]})),
        ("organize_tags", json!({"delete_max_links": 2})),
    ];
    let mut answers = Vec::new();
    for (tool, arguments) in calls {
        answers.push((tool, setup.question(tool, arguments).await.1));
    }
    setup
        .me
        .edit_link(id, json!({"tags": [{"name": "a"}, {"name": "late"}]}))
        .await?;
    setup
        .me
        .link(NewLink::titled("Late").tags(["a"]).collection(old))
        .await?;

    for (tool, yes) in answers {
        assert_mentions(&setup.question(tool, yes).await.0, &["has changed since"]);
    }
    assert_eq!(
        (
            setup.me.links().await?.len(),
            setup.tags_of(id).await?.len()
        ),
        (2, 2)
    );
    Ok(())
}

#[tokio::test]
async fn a_swapped_link_or_a_new_highlight_is_noticed_too() -> Result<()> {
    let setup = Setup::new().await?;
    let (old, kept) = (setup.me.collection("Old").await?, setup.tagged(&[]).await?);
    let first = setup
        .me
        .link(NewLink::titled("First").collection(old))
        .await?;
    let (_, delete_collection) = setup
        .question("delete_collection", json!({"collection_id": old}))
        .await;
    let (_, delete_link) = setup
        .question("delete_link", json!({"link_id": kept}))
        .await;
    setup.me.delete(&format!("/links/{first}")).await?;
    setup
        .me
        .link(NewLink::titled("Second").collection(old))
        .await?;
    setup.highlight(kept, "A passage").await?;

    setup.question("delete_collection", delete_collection).await;
    assert_mentions(
        &setup.question("delete_link", delete_link).await.0,
        &["1 highlight"],
    );
    Ok(())
}

#[tokio::test]
async fn an_edit_made_while_the_question_was_open_survives() -> Result<()> {
    let setup = Setup::new().await?;
    let id = setup.tagged(&["a"]).await?;
    let (_, yes) = setup
        .question(
            "bulk_update_links",
            json!({"link_ids": [id], "tags": ["b"]}),
        )
        .await;
    setup
        .unasked(
            "update_link",
            json!({"link_id": id, "name": "Meanwhile", "add_tags": ["c"]}),
        )
        .await;
    setup.unasked("bulk_update_links", yes).await;

    assert_eq!(setup.tags_of(id).await?, ["a", "b", "c"]);
    assert_eq!(setup.me.read_link(id).await?.name, "Meanwhile");
    Ok(())
}

#[tokio::test]
async fn a_tag_that_has_gone_to_another_link_is_asked_about_again() -> Result<()> {
    let setup = Setup::new().await?;
    let (first, second) = (setup.tagged(&["a"]).await?, setup.tagged(&[]).await?);
    let tag = setup.me.tag("a").await?.id;
    let (_, yes) = setup
        .question("delete_tags", json!({"tag_ids": [tag]}))
        .await;
    setup.me.edit_link(first, json!({"tags": []})).await?;
    setup
        .me
        .edit_link(second, json!({"tags": [{"name": "a"}]}))
        .await?;

    assert_mentions(
        &setup.question("delete_tags", yes).await.0,
        &["has changed since"],
    );
    assert_eq!(setup.tags_of(second).await?, ["a"]);
    Ok(())
}

#[tokio::test]
async fn a_yes_to_a_move_covers_only_the_collection_that_the_name_meant() -> Result<()> {
    let setup = Setup::new().await?;
    let id = setup.tagged(&[]).await?;
    setup.me.collection("Work/Docs").await?;
    let changes = json!({"changes": [{"link_id": id, "collection_name": "Docs"}]});
    let (_, yes) = setup.question("organize_links", changes).await;
    let other = setup.me.new_collection("Docs", None).await?;

    let (question, _) = setup.question("organize_links", yes).await;
    assert_mentions(&question, &[&format!("to collection {other}")]);
    Ok(())
}
