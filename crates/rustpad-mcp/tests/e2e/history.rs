//! Versions, changes and taking them back.

use std::time::Duration;

use serde_json::json;
use tokio::time::sleep;

use crate::support::{Session, despite_stalls, mentions};

#[tokio::test]
async fn an_earlier_text_is_read_by_a_server_that_never_saw_it() {
    let session = Session::with_text("first 😀").await;
    let version = session.version().await;
    session
        .approved("set_document", json!({"text": "second"}))
        .await;

    let later = session.with_new_server(|program| program).await;
    assert_eq!(
        later.read(json!({"version": version})).await.body,
        "first 😀"
    );
    mentions(
        &later
            .error("get_document", json!({"version": "7-000000000000"}))
            .await,
        ["not in this pad's log"],
    );
    mentions(
        &later.error("get_document", json!({"version": "2"})).await,
        ["`version` is not a version"],
    );
}

#[tokio::test]
async fn changes_come_as_a_diff_with_their_authors() {
    let session = Session::with_text("one\ntwo\n").await;
    let since = json!({"since_version": session.version().await});
    assert_eq!(
        session
            .document("get_document_changes", since.clone())
            .await
            .field("changed"),
        "false"
    );
    let person = session.person("Ada").await;
    person.replace("two", "2").await.unwrap();
    session
        .ok("append_to_document", json!({"text": "three\n"}))
        .await;

    let changes = session.document("get_document_changes", since).await;
    assert_eq!(changes.body, "@@ -1,2 +1,3 @@\n one\n-two\n+2\n+three\n");
    mentions(
        &changes.outcome.text,
        ["author: \"Ada\"", "author: \"rustpad-mcp\""],
    );
}

#[tokio::test]
async fn a_wait_ends_when_the_typing_pauses_and_blocks_no_other_call() {
    despite_stalls(async || {
        let session = Session::with_text("Q: ready?\n").await;
        let person = session.person("Ada").await;
        let wait = json!({"since_version": session.version().await, "wait_seconds": 50});
        let meanwhile = async {
            session
                .ok("set_language", json!({"language": "markdown"}))
                .await;
            for key in ["y", "e", "s\n"] {
                sleep(Duration::from_millis(100)).await;
                person.append(key).await.unwrap();
            }
        };
        let (changes, ()) = tokio::join!(session.document("get_document_changes", wait), meanwhile);
        assert!(changes.outcome.header("waited").is_none());
        anyhow::ensure!(changes.body.contains("+yes\n"), "{}", changes.body);
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn a_wait_in_vain_says_so() {
    let session = Session::with_text("quiet").await;
    let changes = session
        .document("get_document_changes", json!({"wait_seconds": 1}))
        .await;
    assert_eq!(changes.field("waited"), "nothing changed in time");
    mentions(
        &session
            .error("get_document_changes", json!({"wait_seconds": 51}))
            .await,
        ["at most 50"],
    );
}

#[tokio::test]
async fn a_write_is_taken_back_and_later_edits_stay() {
    let session = Session::with_text("the fox\nend\n").await;
    let written = session
        .ok(
            "replace_in_document",
            json!({"search": "fox", "replace": "dog"}),
        )
        .await;
    let person = session.person("Ada").await;
    person.append("later\n").await.unwrap();
    let revert =
        json!({"to_version": written["previous_version"], "from_version": written["version"]});
    session.approved("revert_document", revert.clone()).await;
    assert_eq!(session.text().await, "the fox\nend\nlater\n");

    person.replace("fox", "cat").await.unwrap();
    mentions(
        &session.error("revert_document", revert).await,
        ["overlaps", "1: the cat"],
    );
}

#[tokio::test]
async fn a_wiped_pad_is_restored_without_ever_having_been_read() {
    let session = Session::new().await;
    let person = session.person("Ada").await;
    for word in ["minutes ", "of ", "the ", "meeting"] {
        person.append(word).await.unwrap();
    }
    person.delete(0..22).await.unwrap();

    let runs = session
        .document("get_document_changes", json!({}))
        .await
        .body;
    let wipe = runs.lines().next().unwrap();
    mentions(wipe, ["author=\"Ada\"", "removed=22", " wipe"]);
    let before = wipe.split([' ', '=']).nth(1).unwrap();
    session
        .approved("revert_document", json!({"to_version": before}))
        .await;
    assert_eq!(session.text().await, "minutes of the meeting");
}

#[tokio::test]
async fn a_wipe_is_taken_back_and_what_was_typed_after_it_stays() {
    let session = Session::with_text("the minutes\n").await;
    session.person("Bo").await.delete(0..12).await.unwrap();
    session
        .person("Ada")
        .await
        .append("all gone?")
        .await
        .unwrap();

    let [before, after] = session.listed_wipe().await;
    let revert = json!({"to_version": before, "from_version": after});
    session.approved("revert_document", revert).await;
    assert_eq!(session.text().await, "the minutes\nall gone?");
}

#[tokio::test]
async fn a_pad_with_140_000_keystrokes_behind_it_is_read_and_written() {
    let session = Session::new().await;
    // Typing and erasing keeps the text short, and with it the time that Rustpad takes.
    let keystroke = |n: usize| {
        if n % 100 < 50 {
            (n % 100, 0, "k".to_owned())
        } else {
            (99 - n % 100, 1, String::new())
        }
    };
    session.type_history((0..140_020).map(keystroke)).await;

    assert_eq!(
        session.ok("get_document_info", json!({})).await["revision"],
        140_020
    );
    let written = session.ok("append_to_document", json!({"text": "!"})).await;
    assert_eq!(
        session
            .read(json!({"version": written["previous_version"]}))
            .await
            .body,
        "k".repeat(20)
    );
    assert_eq!(session.read(json!({})).await.body, "k".repeat(20) + "!");
}

#[tokio::test]
async fn a_pad_rewritten_ten_times_at_250_kb_is_read_and_written() {
    let session = Session::new().await;
    let text = |round: usize| {
        (0..10_000)
            .map(|line| format!("round {round:02} and line {line:06}\n"))
            .collect::<String>()
    };
    session
        .type_history((0..10).map(|round| (0, if round == 0 { 0 } else { 250_000 }, text(round))))
        .await;

    let written = session
        .approved("set_document", json!({"text": text(10)}))
        .await;
    assert!(session.text().await == text(10));
    assert_eq!(
        session
            .read(json!({"version": written["previous_version"], "max_chars": 8}))
            .await
            .body,
        "round 09"
    );
}

#[tokio::test]
async fn a_cancelled_wait_lets_go_of_its_socket() {
    let session = Session::on_stand_in(sandbox::rustpad::Options::default()).await;
    let mut waits = Vec::new();
    for n in 0..12 {
        let id = format!("pad{n}");
        waits.push(
            session
                .client
                .begin(
                    "get_document_changes",
                    json!({"id": id, "wait_seconds": 50}),
                )
                .await
                .unwrap(),
        );
        session.ok("get_document_info", json!({"id": id})).await;
    }
    assert_eq!(session.stand_in().open_sockets(), 12);
    for wait in waits {
        wait.cancel(None).await.unwrap();
    }
    session.stand_in().wait_for_sockets(8).await.unwrap();
}
