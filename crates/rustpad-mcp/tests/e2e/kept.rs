//! Pads that outlast Rustpad's memory, with `RUSTPAD_DATA_DIR`.

use std::{fs, path::Path};

use futures_util::future::join_all;
use harness::Program;
use sandbox::rustpad::{Options, Restart};
use serde_json::json;
use tempfile::TempDir;

use crate::support::{Session, mentions, program};

fn keeping(program: Program, folder: &Path) -> Program {
    program.env("RUSTPAD_DATA_DIR", folder.display().to_string())
}

async fn with_folder(session: &Session, folder: &TempDir) -> Session {
    session
        .with_new_server(|program| keeping(program, folder.path()))
        .await
}

#[tokio::test]
async fn nothing_is_stored_unless_a_folder_is_named() {
    let session = Session::new().await;
    let program = program(session.pads.url());
    let write = ["call", "create_document", "--text", "private"];
    assert_eq!(program.run(&write, "").await.unwrap().code, Some(0));
    assert_eq!(fs::read_dir(program.home()).unwrap().count(), 0);
    mentions(
        &session.error("list_documents", json!({})).await,
        ["set RUSTPAD_DATA_DIR"],
    );

    fs::write(program.home().join("file"), "").unwrap();
    let stopped = keeping(program.clone(), &program.home().join("file"))
        .run(&write, "")
        .await
        .unwrap();
    assert_eq!(stopped.code, Some(1));
    mentions(&stopped.stderr, ["RUSTPAD_DATA_DIR", "cannot be written"]);
}

#[tokio::test]
async fn pads_are_found_by_any_kept_text_until_they_are_forgotten() {
    let folder = TempDir::new().unwrap();
    let session = with_folder(
        &Session::with_text("\n# Offsite\nMeet at the Café\n").await,
        &folder,
    )
    .await;
    let first = session.version().await;
    let written = session
        .ok(
            "replace_in_document",
            json!({"search": "Café", "replace": "lake"}),
        )
        .await;
    let other = session
        .ok("create_document", json!({"id": "", "text": "Budget\n"}))
        .await;

    let all = session.ok("list_documents", json!({})).await;
    assert_eq!(
        (&all["total"], &all["documents"][0]["url"]),
        (&json!(2), &other["url"])
    );
    let found = session
        .ok("list_documents", json!({"query": "LAKE offsite"}))
        .await;
    let pad = &found["documents"][0];
    assert_eq!(
        (&found["total"], &pad["url"], &pad["version"]),
        (&json!(1), &written["url"], &written["version"])
    );
    assert_eq!(
        (&pad["first_line"], &pad["excerpt"]),
        (&json!("# Offsite"), &json!("3: Meet at the lake"))
    );
    assert!(
        pad["date"]
            .as_str()
            .unwrap()
            .parse::<jiff::Timestamp>()
            .is_ok()
    );
    let earlier = session.ok("list_documents", json!({"query": "café"})).await;
    assert_eq!(earlier["documents"][0]["version"], first);

    let shell = keeping(program(session.pads.url()), folder.path());
    let forget = ["forget", written["url"].as_str().unwrap()];
    mentions(
        &shell.run(&forget, "").await.unwrap().stdout,
        ["2 kept texts"],
    );
    assert_eq!(shell.run(&forget, "").await.unwrap().code, Some(1));
    assert_eq!(session.ok("list_documents", json!({})).await["total"], 1);
    assert_eq!(session.text().await, "\n# Offsite\nMeet at the lake\n");
}

#[tokio::test]
async fn kept_versions_work_in_every_tool_after_a_restart() {
    let folder = TempDir::new().unwrap();
    let session = with_folder(&Session::on_stand_in(Options::default()).await, &folder).await;
    session
        .ok("create_document", json!({"text": "the fox\nend\n"}))
        .await;
    let written = session
        .ok(
            "replace_in_document",
            json!({"search": "fox", "replace": "dog"}),
        )
        .await;
    let (fox, dog) = (&written["previous_version"], &written["version"]);
    session.stand_in().restart(Restart::Empty);
    let session = with_folder(&session, &folder).await;

    mentions(
        session.read(json!({})).await.field("note"),
        [dog.as_str().unwrap()],
    );
    mentions(
        &session.ok("get_document_info", json!({})).await.to_string(),
        [dog.as_str().unwrap()],
    );
    assert_eq!(
        session.read(json!({"version": fox})).await.body,
        "the fox\nend\n"
    );
    session
        .approved("revert_document", json!({"to_version": dog}))
        .await;
    assert_eq!(session.text().await, "the dog\nend\n");

    session.person("Ada").await.append("hers\n").await.unwrap();
    session.stand_in().restart(Restart::Saved);
    let changes = session
        .document("get_document_changes", json!({"since_version": dog}))
        .await;
    mentions(&changes.body, [" end\n+hers\n"]);
    session
        .approved(
            "revert_document",
            json!({"to_version": fox, "from_version": dog}),
        )
        .await;
    session
        .approved(
            "set_document",
            json!({"text": "Title\nthe dog\nend\n", "base_version": dog}),
        )
        .await;
    assert_eq!(session.text().await, "Title\nthe fox\nend\nhers\n");

    // An expiry is nobody's deletion, and is not merged as one.
    session.stand_in().restart(Restart::Empty);
    session
        .ok(
            "set_document",
            json!({"text": "the dog\nend\nmore\n", "base_version": dog}),
        )
        .await;
    assert_eq!(session.text().await, "the dog\nend\nmore\n");
}

#[tokio::test]
async fn several_processes_share_one_private_folder_and_instances_do_not() {
    let (folder, session) = (TempDir::new().unwrap(), Session::new().await);
    let shell = keeping(program(session.pads.url()), folder.path());
    for run in
        join_all((0..6).map(|_| shell.run(&["call", "create_document", "--text", "x"], ""))).await
    {
        let run = run.unwrap();
        assert!(
            run.code == Some(0) && !run.stdout.contains("note"),
            "{run:?}"
        );
    }
    assert_eq!(
        with_folder(&session, &folder)
            .await
            .ok("list_documents", json!({}))
            .await["total"],
        6
    );
    let elsewhere = with_folder(&Session::on_stand_in(Options::default()).await, &folder).await;
    assert_eq!(elsewhere.ok("list_documents", json!({})).await["total"], 0);
    #[cfg(unix)]
    for instance in fs::read_dir(folder.path()).unwrap() {
        let mode = std::os::unix::fs::MetadataExt::mode(&instance.unwrap().metadata().unwrap());
        assert_eq!(mode & 0o077, 0);
    }
}

#[tokio::test]
async fn a_write_succeeds_when_its_text_cannot_be_kept_and_says_so() {
    let folder = TempDir::new().unwrap();
    let session = with_folder(&Session::new().await, &folder).await;
    let instance = fs::read_dir(folder.path())
        .unwrap()
        .next()
        .unwrap()
        .unwrap();
    fs::write(instance.path().join("pads.sqlite"), "damaged".repeat(99)).unwrap();
    let written = session.ok("create_document", json!({"text": "here"})).await;
    mentions(
        written["note"].as_str().unwrap(),
        ["no copy of it was kept", "pads.sqlite"],
    );
    assert_eq!(session.text().await, "here");
}
