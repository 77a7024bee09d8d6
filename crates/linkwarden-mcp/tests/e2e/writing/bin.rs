//! The bin: what a deletion keeps, and what comes back.

use anyhow::Result;
use sandbox::When;
use sandbox::linkwarden::{NewLink, Options, Page, Rights, files};
use serde_json::json;

use super::{Setup, assert_mentions, statuses};
use crate::support::{program, standard_program};

#[tokio::test]
async fn with_default_tools_the_question_gives_the_command_that_brings_a_whole_collection_back()
-> Result<()> {
    let me = Setup::new().await?.me;
    let setup = Setup::running(standard_program(&me), me).await?;
    let (me, member) = (&setup.me, setup.me.instance().account().await?);
    let link = NewLink::titled("Paper")
        .description("Note")
        .tags(["a"])
        .folder("Work/Docs");
    let id = me.link(link.pinned().saved(2019, 5, 31)).await?;
    me.upload_to(id, "application/pdf", files::pdf("Mine"))
        .await?;
    setup.highlight(id, "A passage").await?;
    let work = me.collection("Work").await?;
    me.edit_collection(
        work,
        json!({"description": "Job", "icon": "book", "isPublic": true}),
    )
    .await?;
    me.share(work, &member, Rights::READ).await?;
    let feed = me.pages().add(
        "/feed.xml",
        Page::feed(&[("Item", &me.pages().fresh_url())]),
    );
    me.post(
        "/rss",
        json!({"name": "News", "url": feed, "collectionId": work}),
    )
    .await?;
    let before = setup.state().await?;

    let (question, yes) = setup
        .question("delete_collection", json!({"collection_id": work}))
        .await;
    let change = setup.unasked("delete_collection", yes).await["change_id"].to_string();
    assert_mentions(&question, &[&format!("`linkwarden-mcp undo {change}`")]);
    let unasked = setup.program.run(&["undo", &change], "").await?;
    assert!(
        unasked.code != Some(0) && me.links().await?.is_empty(),
        "{unasked:?}"
    );
    let undone = setup.program.run(&["undo", &change, "--yes"], "").await?;
    assert_eq!(undone.code, Some(0), "{undone:?}");
    assert_eq!(setup.state().await?, before);
    Ok(())
}

#[tokio::test]
async fn deleted_archives_and_those_of_an_old_url_come_back() -> Result<()> {
    let setup = Setup::new().await?;
    let id = setup.tagged(&[]).await?;
    setup
        .me
        .upload_to(id, "application/pdf", files::pdf("Mine"))
        .await?;
    for (tool, arguments) in [
        ("represerve_link", json!({"link_id": id})),
        (
            "update_link",
            json!({"link_id": id, "url": setup.me.pages().fresh_url()}),
        ),
    ] {
        setup.asked(tool, arguments, &[]).await;
        assert_eq!(setup.pdf_of(id).await?, None);
        assert_eq!(statuses(&setup.undo().await), ["restored"]);
        assert_eq!(setup.pdf_of(id).await?, Some(files::pdf("Mine")));
    }
    Ok(())
}

#[tokio::test]
async fn what_cannot_be_written_down_or_kept_is_not_deleted() -> Result<()> {
    let setup = Setup::new().await?;
    let id = setup
        .me
        .upload("application/pdf", files::pdf("Mine"))
        .await?;
    setup.rename(id, "Upload").await;
    let delete = async || {
        setup
            .client
            .approved("delete_link", json!({"link_id": id}))
            .await
            .error()
    };

    let bin = setup.folder()?.join("bin");
    std::fs::write(&bin, "A file in place of the folder")?;
    assert_mentions(&delete().await, &["Nothing was changed"]);
    std::fs::remove_file(bin)?;

    let full =
        "CREATE TRIGGER full BEFORE INSERT ON steps BEGIN SELECT RAISE(FAIL, 'disk is full'); END";
    setup.database()?.execute_batch(full)?;
    assert_mentions(&delete().await, &["disk is full", "Nothing was changed"]);
    assert_eq!(setup.pdf_of(id).await?, Some(files::pdf("Mine")));
    Ok(())
}

#[tokio::test]
async fn a_file_that_linkwarden_will_not_give_is_named_as_a_loss() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let id = setup
        .me
        .upload("application/pdf", files::pdf("Mine"))
        .await?;
    let broken = sandbox::Fault::Reply {
        status: 500,
        body: "Internal Server Error",
    };
    stand_in
        .wire()
        .inject(When::next().of("GET /api/v1/archives").onwards(), broken);
    setup
        .asked(
            "delete_link",
            json!({"link_id": id}),
            &["may be lost for good"],
        )
        .await;
    assert!(setup.me.links().await?.is_empty());
    Ok(())
}

#[tokio::test]
async fn one_bad_file_does_not_cost_a_link_its_others() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let id = setup
        .me
        .upload("application/pdf", files::pdf("Mine"))
        .await?;
    setup.me.upload_to(id, "image/png", files::PNG).await?;
    let missing = sandbox::Fault::Reply {
        status: 404,
        body: "File not found.",
    };
    // One file is missing for the question, and again after the yes.
    for request in [1, 3] {
        stand_in
            .wire()
            .inject(When::nth(request).of("GET /api/v1/archives"), missing);
    }
    setup
        .asked(
            "delete_link",
            json!({"link_id": id}),
            &["may be lost for good"],
        )
        .await;
    stand_in.wire().heal();
    setup.undo().await;
    let link = &setup.me.links().await?[0];
    assert!(link.row["pdf"].is_string() != link.row["image"].is_string());
    Ok(())
}

#[tokio::test]
async fn the_files_of_an_old_page_do_not_go_back_under_another_url() -> Result<()> {
    let setup = Setup::new().await?;
    let id = setup.tagged(&[]).await?;
    setup
        .me
        .upload_to(id, "application/pdf", files::pdf("Old"))
        .await?;
    setup
        .asked("represerve_link", json!({"link_id": id}), &[])
        .await;
    setup
        .me
        .edit_link(id, json!({"url": setup.me.pages().fresh_url()}))
        .await?;
    assert_mentions(
        &setup.refused("undo_change", json!({})).await,
        &["URL changed since"],
    );
    assert_eq!(setup.pdf_of(id).await?, None);
    Ok(())
}

#[tokio::test]
async fn without_a_data_folder_the_question_says_what_undo_cannot_do() -> Result<()> {
    let me = Setup::new().await?.me;
    let id = me.upload("application/pdf", files::pdf("Mine")).await?;
    let delete = json!({"link_id": id});
    let standard = Setup::running(
        standard_program(&me).env("LINKWARDEN_DATA_DIR", "none"),
        me.clone(),
    )
    .await?;
    assert_mentions(
        &standard.question("delete_link", delete.clone()).await.0,
        &["cannot be undone"],
    );

    let setup = Setup::running(program(&me).env("LINKWARDEN_DATA_DIR", "none"), me).await?;
    setup
        .asked(
            "delete_link",
            delete,
            &["until this server stops", "Saved files do not come back"],
        )
        .await;
    setup.undo().await;
    assert_eq!(setup.me.links().await?.len(), 1);
    Ok(())
}
