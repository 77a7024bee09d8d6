//! Linkwarden's sharp edges: what a write may lose without a word, and records that it trips on.

use anyhow::Result;
use harness::Dialog;
use sandbox::linkwarden::{NewLink, Options, Page, Rights, Version, files};
use sandbox::{Fault, When};
use serde_json::{Value, json};

use super::{Setup, assert_mentions, statuses};

#[tokio::test]
async fn a_failed_change_of_url_says_that_the_archives_may_be_gone() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let id = setup.tagged(&[]).await?;
    setup
        .me
        .upload_to(id, "application/pdf", files::pdf("Copy"))
        .await?;
    let broken = Fault::Reply {
        status: 500,
        body: "Internal Server Error",
    };
    stand_in.wire().inject(When::next().of("PUT"), broken);
    let arguments = json!({"link_id": id, "url": setup.me.pages().fresh_url()});
    let error = setup
        .client
        .approved("update_link", arguments)
        .await
        .error();
    assert_mentions(&error, &["archives may be gone", "change_id"]);
    assert!(!error.contains("Nothing was changed"), "{error}");

    setup
        .me
        .put(&format!("/links/{id}/archive"), Value::Null)
        .await?;
    setup.undo().await;
    assert_eq!(setup.pdf_of(id).await?, Some(files::pdf("Copy")));
    Ok(())
}

#[tokio::test]
async fn copies_with_different_audiences_are_no_group_and_others_highlights_are_named() -> Result<()>
{
    let setup = Setup::new().await?;
    let (owner, team) = setup.join_team(Rights::ALL).await?;
    let copy = NewLink::titled("Copy").url("/a");
    let mine = setup.me.link(copy.clone()).await?;
    let theirs = owner.link(copy.collection(team)).await?;
    let group = json!({"groups": [{"link_ids": [mine, theirs]}]});
    assert_mentions(
        &setup.refused("merge_duplicate_links", group).await,
        &["skipped", "different people"],
    );

    let ours = setup.own_team().await?;
    setup
        .me
        .link(NewLink::titled("Shared").collection(ours))
        .await?;
    for (tool, arguments) in [
        ("delete_link", json!({"link_id": theirs})),
        ("delete_collection", json!({"collection_id": ours})),
    ] {
        assert_mentions(
            &setup.question(tool, arguments).await.0,
            &["Other members' highlights", "cannot see"],
        );
    }
    Ok(())
}

#[tokio::test]
async fn the_kept_copy_gets_a_title_and_a_collection_unless_another_is_chosen() -> Result<()> {
    for keeps_newer in [false, true] {
        let setup = Setup::new().await?;
        let old = setup.me.link(NewLink::titled("Untitled").url("/a")).await?;
        setup.me.edit_link(old, json!({"name": ""})).await?;
        let new = setup
            .me
            .link(NewLink::titled("Title").url("/a").folder("Thesis"))
            .await?;
        let group = json!({"link_ids": [old, new], "keep": keeps_newer.then_some(new)});
        setup
            .asked("merge_duplicate_links", json!({"groups": [group]}), &[])
            .await;
        let links = setup.me.links().await?;
        assert_eq!(
            links
                .iter()
                .map(|link| (link.id, &*link.name, link.collection_id))
                .collect::<Vec<_>>(),
            [(
                if keeps_newer { new } else { old },
                "Title",
                setup.me.collection("Thesis").await?
            )]
        );
    }
    Ok(())
}

#[tokio::test]
async fn a_pdf_from_before_uploads_were_marked_counts_as_a_possible_upload() -> Result<()> {
    let (_stand_in, setup) = Setup::on_stand_in(Options {
        version: Version(2, 11, 8),
        ..Options::default()
    })
    .await?;
    let copy = NewLink::titled("Copy").url("/a").article("<p>Text</p>");
    let ids = [
        setup.me.link(copy.clone()).await?,
        setup.me.link(copy).await?,
    ];
    for id in ids {
        setup.me.archive(id).await?;
    }
    let rearchive = json!({"link_id": ids[1]});
    assert!(
        !setup
            .question("represerve_link", rearchive.clone())
            .await
            .0
            .contains("upload")
    );

    setup
        .me
        .upload_to(ids[1], "application/pdf", files::pdf("Mine"))
        .await?;
    assert_mentions(
        &setup.question("represerve_link", rearchive).await.0,
        &["uploaded file"],
    );
    let group = json!({"groups": [{"link_ids": ids, "keep": ids[0]}]});
    assert_mentions(
        &setup.refused("merge_duplicate_links", group).await,
        &["uploaded file"],
    );
    Ok(())
}

#[tokio::test]
async fn a_title_over_the_limit_is_named_as_the_obstacle_and_comes_back_cut() -> Result<()> {
    let (_stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let ids = setup.many(2, |_| NewLink::titled("x".repeat(2400))).await?;
    for (tool, arguments) in [
        (
            "set_link_pinned",
            json!({"link_id": ids[0], "pinned": true}),
        ),
        ("update_link", json!({"link_id": ids[0], "add_tags": ["a"]})),
    ] {
        assert_mentions(
            &setup.refused(tool, arguments).await,
            &["shorter `name` with update_link"],
        );
    }
    setup
        .unasked(
            "update_link",
            json!({"link_id": ids[0], "name": "Short", "add_tags": ["a"]}),
        )
        .await;

    setup
        .asked(
            "delete_link",
            json!({"link_id": ids[1]}),
            &["comes back cut"],
        )
        .await;
    setup.undo().await;
    assert_eq!(setup.me.links().await?[1].name, "x".repeat(2048));
    Ok(())
}

#[tokio::test]
async fn a_deleted_duplicate_comes_back_although_the_account_refuses_duplicates() -> Result<()> {
    let setup = Setup::new().await?;
    let ids = setup.many(2, |_| NewLink::titled("Copy").url("/a")).await?;
    let username = setup.me.get("/users/me").await?["username"].take();
    let settings = json!({"username": username, "preventDuplicateLinks": true});
    setup
        .me
        .put(&format!("/users/{}", setup.me.id), settings)
        .await?;
    setup
        .asked("delete_link", json!({"link_id": ids[1]}), &[])
        .await;
    assert_eq!(statuses(&setup.undo().await), ["restored"]);
    assert_eq!(setup.me.links().await?.len(), 2);
    Ok(())
}

#[tokio::test]
async fn on_s3_no_collection_is_deleted_whose_id_another_may_start_with() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options {
        s3: true,
        ..Options::default()
    })
    .await?;
    let made = setup
        .unasked("create_collection", json!({"name": "First"}))
        .await;
    let first = json!({"collection_id": made["collection"]["id"]});
    assert_eq!(first["collection_id"], 1);
    // Collection 10 is another account's, and so out of sight.
    let other = stand_in.account().await?;
    for n in 2..10 {
        other.collection(&format!("C{n}")).await?;
    }
    let upload = other
        .upload("application/pdf", files::pdf("Theirs"))
        .await?;
    assert_eq!(other.read_link(upload).await?.collection_id, 10);

    for (tool, arguments) in [
        ("delete_collection", first.clone()),
        ("undo_change", json!({})),
    ] {
        let error = setup.client.approved(tool, arguments).await.error();
        assert_mentions(&error, &["S3", "Empty it instead", "Nothing was changed"]);
    }
    let late = setup.me.collection("Late").await?;
    setup
        .me
        .link(NewLink::titled("Link").collection(late))
        .await?;
    assert_mentions(&setup.refused("delete_collection", first).await, &["S3"]);
    setup
        .asked("delete_collection", json!({"collection_id": late}), &[])
        .await;
    assert_eq!(setup.paths().await?, ["First"]);
    let file = other
        .request("GET", &format!("/archives/{upload}?format=2"), Value::Null)
        .await?;
    assert_eq!(file.status, 200);
    Ok(())
}

#[tokio::test]
async fn a_change_to_a_link_that_is_being_archived_says_what_to_do() -> Result<()> {
    let (_stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let id = setup.tagged(&[]).await?;
    let new_url = json!({"link_id": id, "url": setup.me.pages().fresh_url()});
    let moved = json!({"link_id": id, "collection_name": "Other"});
    for arguments in [new_url, moved] {
        assert_mentions(
            &setup
                .client
                .approved("update_link", arguments)
                .await
                .ok()
                .text,
            &["represerve_link"],
        );
    }
    setup.me.archive(id).await?;
    let moved = setup
        .unasked(
            "update_link",
            json!({"link_id": id, "collection_name": "Third"}),
        )
        .await;
    assert!(moved.get("note").is_none(), "{moved}");
    Ok(())
}

#[tokio::test]
async fn an_old_release_is_told_to_archive_a_new_url() -> Result<()> {
    let (_stand_in, setup) = Setup::on_stand_in(Options {
        version: Version(2, 13, 1),
        ..Options::default()
    })
    .await?;
    let id = setup.tagged(&[]).await?;
    setup.me.archive(id).await?;
    setup
        .asked(
            "update_link",
            json!({"link_id": id, "url": setup.me.pages().fresh_url()}),
            &[],
        )
        .await;
    assert!(setup.me.read_link(id).await?.row["lastPreserved"].is_null());
    Ok(())
}

#[tokio::test]
async fn beside_one_placeholder_all_empty_values_are_placeholders() -> Result<()> {
    let setup = Setup::new().await?;
    let id = setup
        .me
        .link(NewLink::titled("Title").description("Note").tags(["a"]))
        .await?;
    let arguments = json!({"link_id": id, "name": "", "url": "", "tags": [], "description": "", "add_tags": ["wood"]});
    setup.unasked("update_link", arguments).await;
    assert_eq!(setup.tags_of(id).await?, ["a", "wood"]);
    assert_eq!(setup.me.read_link(id).await?.description, "Note");
    let listed = setup
        .unasked("list_tags", json!({"search": "", "max_links": 0}))
        .await;
    assert_eq!(listed["tags"].as_array().map(Vec::len), Some(2));
    Ok(())
}

#[tokio::test]
async fn a_result_holds_what_was_replaced_or_deleted() -> Result<()> {
    let setup = Setup::new().await?;
    let id = setup
        .me
        .link(
            NewLink::titled("Title")
                .description("Note")
                .tags(["a", "b"]),
        )
        .await?;
    let edited = setup
        .unasked(
            "update_link",
            json!({"link_id": id, "description": "New", "tags": ["b"]}),
        )
        .await;
    assert_eq!(
        edited["replaced"],
        json!({"description": "Note", "tags": ["a"]})
    );
    let deleted = setup
        .asked("delete_link", json!({"link_id": id}), &[])
        .await;
    assert_eq!(
        (&deleted["name"], &deleted["url"]),
        (&json!("Title"), &edited["link"]["url"])
    );
    Ok(())
}

#[tokio::test]
async fn a_collection_cannot_take_the_path_of_another_and_a_public_one_has_an_address() -> Result<()>
{
    let setup = Setup::new().await?;
    let (docs, notes) = (
        setup.me.collection("Work/Docs").await?,
        setup.me.collection("Work/Notes").await?,
    );
    let (work, loose) = (
        setup.me.collection("Work").await?,
        setup.me.new_collection("Docs", None).await?,
    );
    for arguments in [
        json!({"collection_id": notes, "name": "docs"}),
        json!({"collection_id": loose, "parent_id": work}),
    ] {
        let error = setup.refused("update_collection", arguments).await;
        assert_mentions(
            &error,
            &[&format!("Collection {docs} has that path"), "To merge"],
        );
    }
    let published = setup
        .asked(
            "update_collection",
            json!({"collection_id": docs, "is_public": true}),
            &[],
        )
        .await;
    let url = format!("{}/public/collections/{docs}", setup.me.instance().url());
    assert_eq!(published["collection"]["public_url"], url);
    Ok(())
}

#[tokio::test]
async fn other_spellings_of_a_saved_url_are_not_saved_again() -> Result<()> {
    let setup = Setup::new().await?;
    for (first, second, status) in [
        ("/q?a=1&b=2", "/q?b=2&a=1", "exists"),
        ("/w_(x)", "/w_%28x%29", "exists"),
        ("/v_%28x%29", "/v_(x)", "exists"),
        ("/t", "/t#top", "exists"),
        ("/u#:~:text=a%20word", "/u", "exists"),
        ("/app", "/app#/route", "created"),
        ("/s?si=1", "/s?si=2", "created"),
    ] {
        let save = |path| setup.unasked("create_link", json!({"url": setup.me.pages().url(path)}));
        save(first).await;
        assert_eq!(save(second).await["status"], status, "{second}");
    }
    Ok(())
}

#[tokio::test]
async fn an_odd_record_spoils_nothing_else_and_can_be_deleted() -> Result<()> {
    let setup = Setup::new().await?;
    let url = setup.me.pages().add("/odd", Page::article("Odd", ""));
    let file = format!("<DL><DT><A HREF=\"{url}\" ADD_DATE=\"253402214400\">Far future</A></DL>");
    setup
        .me
        .post("/migration", json!({"format": 1, "data": file}))
        .await?;
    let mut odd = vec![setup.me.links().await?[0].id];
    if !setup.me.instance().is_real() {
        let huge = "word ".repeat(1_800_000);
        odd.extend(
            setup
                .many(1, |_| NewLink::titled("Huge note").description(&huge))
                .await?,
        );
    }
    setup
        .unasked(
            "create_link",
            json!({"url": setup.me.pages().fresh_url(), "name": "Plain"}),
        )
        .await;
    assert_eq!(
        setup
            .unasked("search_links", json!({"query": "plain"}))
            .await["total"],
        1
    );
    setup.unasked("audit_library", json!({})).await;
    let found = setup
        .unasked("search_links", json!({"query": "future"}))
        .await;
    assert_eq!(found["links"][0]["odd"], "its date is out of range");
    let deleted = setup
        .asked("bulk_delete_links", json!({"link_ids": odd}), &[])
        .await;
    assert_eq!(deleted["counts"], json!({"deleted": odd.len()}));
    Ok(())
}

#[tokio::test]
async fn a_person_is_asked_in_titles_and_paths_with_a_batch_summed_up() -> Result<()> {
    let setup = Setup::new().await?;
    let team = setup.own_team().await?;
    let link = |n| NewLink::titled(format!("Link {n}")).tags(["old"]);
    let ids = setup
        .many(7, |n| {
            if n < 2 {
                link(n).collection(team)
            } else {
                link(n)
            }
        })
        .await?;
    let change =
        |id| json!({"link_id": id, "collection_name": "Work/Docs", "remove_tags": ["old"]});
    let client = setup.program.clone().dialog(Dialog::Accept).start().await?;
    client
        .call(
            "organize_links",
            json!({"changes": ids.iter().map(change).collect::<Vec<_>>()}),
        )
        .await
        .ok();
    assert_mentions(
        &client.questions()[0],
        &[
            "Move 7 links to \"Work/Docs\". That takes 2 links out of a shared collection",
            "Remove \"old\" from 7 links.",
            "> Link 0 → Work/Docs -old",
            "and 2 more",
        ],
    );
    assert!(!client.questions()[0].contains("(id"));
    Ok(())
}
