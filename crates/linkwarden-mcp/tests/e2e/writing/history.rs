//! The history on disk and the bin: undo after restarts and from the shell.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rusqlite::Connection;
use sandbox::When;
use sandbox::linkwarden::{NewLink, Options, Page, Rights, files};
use serde_json::{Value, json};

use super::{Setup, assert_mentions, statuses, writes};
use crate::support::{program, standard_program};

impl Setup {
    /// The account's folder, which exists once the history has been used.
    fn folder(&self) -> Result<PathBuf> {
        let folders = std::fs::read_dir(self.program.home().join("data"))?.flatten();
        let mut paths = folders.map(|folder| folder.path());
        paths
            .find(|path| path.join("history.sqlite").exists())
            .context("there is no history")
    }

    fn database(&self) -> Result<Connection> {
        Ok(Connection::open(self.folder()?.join("history.sqlite"))?)
    }

    fn files_in_bin(&self) -> Result<usize> {
        Ok(std::fs::read_dir(self.folder()?.join("bin"))?.count())
    }

    async fn rename(&self, link: i64, name: &str) -> Value {
        self.unasked("update_link", json!({"link_id": link, "name": name}))
            .await["change_id"]
            .take()
    }
}

#[tokio::test]
async fn an_id_names_one_change_across_restarts_and_an_undo_can_be_undone() -> Result<()> {
    let before = Setup::new().await?;
    let (a, b) = (before.tagged(&[]).await?, before.tagged(&[]).await?);
    let first = before.rename(a, "One").await;
    let setup = before.twin().await?;
    drop(before);
    let second = setup.rename(b, "Two").await;
    let undo = setup
        .asked("undo_change", json!({"change_id": first}), &[])
        .await;
    let names = async || {
        anyhow::Ok(
            setup
                .me
                .links()
                .await?
                .into_iter()
                .map(|link| link.name)
                .collect::<Vec<_>>(),
        )
    };
    assert_eq!(names().await?, ["Tagged", "Two"]);
    assert_mentions(
        &setup
            .refused("undo_change", json!({"change_id": first}))
            .await,
        &["taken back already"],
    );

    let listed = setup.unasked("list_changes", json!({})).await["changes"].take();
    assert_eq!(
        [
            &listed[0]["change_id"],
            &listed[1]["change_id"],
            &listed[2]["undone_by"]
        ],
        [&undo["change_id"], &second, &undo["change_id"]]
    );
    assert_eq!(
        listed[1]["summary"],
        "Change the title of the link \"Tagged\" to \"Two\"."
    );

    setup
        .asked("undo_change", json!({"change_id": undo["change_id"]}), &[])
        .await;
    assert_eq!(names().await?, ["One", "Two"]);
    setup
        .asked("undo_change", json!({"change_id": first}), &[])
        .await;
    assert_eq!(names().await?, ["Tagged", "Two"]);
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
async fn a_batch_that_is_killed_can_be_undone_from_another_process() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let ids = setup.many(12, |_| NewLink::titled("Old")).await?;
    let before = setup.state().await?;
    let renames = ids.iter().map(|id| json!({"link_id": id, "name": "New"}));
    let saves = ids.iter().map(
        |_| json!({"url": setup.me.pages().fresh_url(), "collection_name": "A/B", "tags": ["t"]}),
    );
    let mut never_sent = Vec::new();
    for (tool, option, arguments, request) in [
        (
            "organize_links",
            "--changes",
            Value::from_iter(renames),
            "PUT",
        ),
        (
            "save_links",
            "--links",
            Value::from_iter(saves),
            "POST /api/v1/links",
        ),
    ] {
        // Three writes land without an answer, and the process dies while a fourth is on its way.
        let wire = stand_in.wire();
        let last = wire.hold(When::nth(8).of(request));
        wire.inject(
            When::nth(5).of(request).onwards(),
            sandbox::Fault::NoAnswerAfter,
        );
        let mut command = setup.program.command();
        let mut child = command
            .args(["call", tool, option, &arguments.to_string(), "--yes"])
            .spawn()?;
        last.reached().await?;
        child.kill().await?;
        never_sent.push(last);
        wire.heal();
        assert_ne!(setup.state().await?, before);

        let listed = setup.unasked("list_changes", json!({"limit": 1})).await;
        assert_eq!(listed["changes"][0]["incomplete"], true);
        setup.undo().await;
        assert_eq!(setup.state().await?, before, "{tool}");
    }
    Ok(())
}

#[tokio::test]
async fn a_history_that_cannot_be_used_is_kept_and_nothing_is_lost_unasked() -> Result<()> {
    for is_newer in [true, false] {
        let (stand_in, first) = Setup::on_stand_in(Options::default()).await?;
        let id = first.tagged(&[]).await?;
        first.rename(id, "One").await;
        let (file, database) = (first.folder()?.join("history.sqlite"), first.database()?);
        let Setup {
            me,
            client,
            program,
        } = first;
        client.close().await?;
        database.execute_batch("PRAGMA user_version = 99; PRAGMA wal_checkpoint(TRUNCATE)")?;
        drop(database);
        if !is_newer {
            std::fs::write(&file, "Not a database. ".repeat(100))?;
        }
        let (content, setup) = (std::fs::read(&file)?, Setup::running(program, me).await?);
        let cause = if is_newer {
            "format 99"
        } else {
            "cannot be used"
        };

        writes(&stand_in);
        let (question, yes) = setup
            .question("update_link", json!({"link_id": id, "name": "Two"}))
            .await;
        assert_mentions(&question, &[cause, "cannot be undone"]);
        assert!(writes(&stand_in).is_empty());
        assert!(
            setup
                .unasked("update_link", yes)
                .await
                .get("change_id")
                .is_none()
        );
        assert_mentions(&setup.refused("undo_change", json!({})).await, &[cause]);
        assert_eq!(std::fs::read(&file)?, content);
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
async fn a_data_folder_that_is_deleted_under_the_server_is_made_anew() -> Result<()> {
    let setup = Setup::new().await?;
    let id = setup.tagged(&[]).await?;
    setup.rename(id, "One").await;
    std::fs::remove_dir_all(setup.program.home().join("data"))?;
    setup.rename(id, "Two").await;
    setup.twin().await?.undo().await;
    assert_eq!(setup.me.read_link(id).await?.name, "One");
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

#[tokio::test]
async fn the_oldest_changes_go_after_30_days_or_past_2_gb_and_forget_takes_all() -> Result<()> {
    let setup = Setup::new().await?;
    let mut changes = Vec::new();
    for _ in 0..4 {
        let id = setup
            .me
            .upload("application/pdf", files::pdf("Secret"))
            .await?;
        changes.push(
            setup
                .asked("delete_link", json!({"link_id": id}), &[])
                .await["change_id"]
                .take(),
        );
    }
    let id = setup.tagged(&[]).await?;
    for (ageing, left) in [
        (
            format!("time = time - 31 * 86400 WHERE id = {}", changes[0]),
            3,
        ),
        (
            format!(
                "bytes = 1200000000 WHERE id IN ({}, {})",
                changes[1], changes[2]
            ),
            2,
        ),
    ] {
        setup
            .database()?
            .execute(&format!("UPDATE entries SET {ageing}"), [])?;
        setup.rename(id, &format!("Secret {left}")).await;
        assert_eq!(setup.files_in_bin()?, left);
    }
    assert_mentions(
        &setup
            .refused("undo_change", json!({"change_id": changes[1]}))
            .await,
        &["not in the history"],
    );

    let forgotten = setup.program.run(&["forget", "--yes"], "").await?;
    assert_mentions(&forgotten.stdout, &["Forgot 4 changes"]);
    assert_eq!(
        (
            setup.unasked("list_changes", json!({})).await["changes"].take(),
            setup.files_in_bin()?
        ),
        (json!([]), 0)
    );
    let file = std::fs::read(setup.folder()?.join("history.sqlite"))?;
    assert!(!String::from_utf8_lossy(&file).contains("Secret"));
    assert!(setup.rename(id, "Later").await.as_u64() > changes[3].as_u64());
    Ok(())
}

#[tokio::test]
async fn a_link_is_saved_with_its_date() -> Result<()> {
    let setup = Setup::new().await?;
    let link = |saved| json!({"url": setup.me.pages().fresh_url(), "name": "Old", "collection_name": "Past", "tags": ["a"], "saved": saved});
    let report = setup
        .unasked(
            "save_links",
            json!({"links": [link("2019-05-31"), link("soon")]}),
        )
        .await;
    assert_eq!(statuses(&report), ["created", "invalid"]);
    let saved = &setup.me.links().await?[0];
    assert!(
        saved.row["importDate"]
            .as_str()
            .is_some_and(|date| date.starts_with("2019-05-31"))
    );
    assert_eq!(
        (&*saved.name, setup.paths().await?, &saved.tags),
        ("Old", vec!["Past".to_owned()], &vec!["a".to_owned()])
    );
    Ok(())
}

/// The fixture holds a change to every kind of record, and ends with the deletion of `Work`.
#[tokio::test]
async fn a_history_of_the_first_format_can_be_undone() -> Result<()> {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/history-1");
    let (_stand_in, first) = Setup::on_stand_in(Options::default()).await?;
    first.unasked("list_changes", json!({})).await;
    let folder = first.folder()?;
    let Setup {
        me,
        client,
        program,
    } = first;
    client.close().await?;
    for suffix in ["", "-wal", "-shm"] {
        let _ = std::fs::remove_file(folder.join(format!("history.sqlite{suffix}")));
    }
    let database = Connection::open(folder.join("history.sqlite"))?;
    database.pragma_update(None, "foreign_keys", false)?;
    database.execute_batch(&std::fs::read_to_string(fixture.join("history.sql"))?)?;
    database.execute("UPDATE entries SET time = unixepoch()", [])?;
    drop(database);
    std::fs::create_dir(folder.join("bin"))?;
    for file in std::fs::read_dir(fixture.join("bin"))?.flatten() {
        std::fs::copy(file.path(), folder.join("bin").join(file.file_name()))?;
    }
    // Linkwarden never gives an id twice.
    for _ in 0..5 {
        let id = me.collection("Used").await?;
        me.link(NewLink::titled("Used").collection(id)).await?;
        me.delete(&format!("/collections/{id}")).await?;
    }

    let setup = Setup::running(program, me).await?;
    for _ in 0..3 {
        setup.undo().await;
    }
    let link = &setup.me.links().await?[0];
    assert_eq!(
        json!([
            link.name,
            link.description,
            link.tags,
            link.pinned,
            link.row["importDate"]
        ]),
        json!(["Paper", "Note", ["a"], true, "2019-05-31T12:00:00.000Z"])
    );
    assert_eq!(setup.paths().await?, ["Work", "Work/Docs"]);
    assert_eq!(
        setup.highlights(link.id).await?,
        [json!(["A passage", "red", "Why"])]
    );
    assert_eq!(setup.pdf_of(link.id).await?, Some(files::pdf("Mine")));
    assert_eq!(setup.me.get("/rss").await?[0]["name"], "News");
    Ok(())
}
