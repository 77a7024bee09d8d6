//! The history on disk: undo after restarts and kills, and a history that cannot be used.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rusqlite::Connection;
use sandbox::When;
use sandbox::linkwarden::{NewLink, Options, files};
use serde_json::{Value, json};

use super::{Setup, assert_mentions, statuses, writes};
use crate::support::standard_program;

impl Setup {
    /// The account's folder, which exists once the history has been used.
    pub(super) fn folder(&self) -> Result<PathBuf> {
        let folders = std::fs::read_dir(self.program.home().join("data"))?.flatten();
        let mut paths = folders.map(|folder| folder.path());
        paths
            .find(|path| path.join("history.sqlite").exists())
            .context("there is no history")
    }

    pub(super) fn database(&self) -> Result<Connection> {
        Ok(Connection::open(self.folder()?.join("history.sqlite"))?)
    }

    pub(super) async fn rename(&self, link: i64, name: &str) -> Value {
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
async fn the_shell_lists_changes_with_default_tools_and_says_which_it_takes_back() -> Result<()> {
    let me = Setup::new().await?.me;
    let setup = Setup::running(standard_program(&me), me).await?;
    let id = setup.tagged(&[]).await?;
    let edit = json!({"link_id": id, "description": "Note", "add_tags": ["a"]});
    let edit = setup.unasked("update_link", edit).await["change_id"].take();
    let pin = json!({"link_id": id, "pinned": true});
    let pin = setup.unasked("set_link_pinned", pin).await["change_id"].take();

    let shell = async |arguments| setup.program.run(arguments, "").await;
    let undone = shell(&["undo", "--yes"]).await?.stdout;
    assert_mentions(&undone, &[&format!("was {pin}: Pin the link \"Tagged\".")]);
    assert_mentions(&shell(&["undo", "1"]).await?.stderr, &["undo --list"]);
    let listed = shell(&["undo", "--list"]).await?.stdout;
    let lines: Vec<_> = listed.lines().collect();
    assert!(lines[0].starts_with(&edit.to_string()), "{listed}");
    assert_mentions(
        lines[0],
        &["of the link \"Tagged\". Add \"a\" to that link."],
    );
    assert_mentions(lines[1], &["(undone by "]);
    assert_mentions(lines[2], &["Unpin the link"]);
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
