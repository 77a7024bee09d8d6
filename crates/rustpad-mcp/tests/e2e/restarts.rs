//! Rustpad restarts, or a pad expires, between two calls or within one.

use sandbox::rustpad::{Options, Restart};
use serde_json::json;

use crate::support::{Session, mentions};

async fn session_with(text: &str) -> Session {
    let session = Session::on_stand_in(Options::default()).await;
    session.ok("create_document", json!({"text": text})).await;
    session
}

#[tokio::test]
async fn the_next_write_meets_the_pad_as_it_is_after_a_restart() {
    for (restart, expected) in [
        (Restart::Empty, "!"),
        (Restart::Saved, "one two!"),
        (Restart::Crash, "one!"),
    ] {
        let session = session_with("one").await;
        session.stand_in().save();
        session
            .ok("append_to_document", json!({"text": " two"}))
            .await;
        session.stand_in().restart(restart);
        session.ok("append_to_document", json!({"text": "!"})).await;
        assert_eq!(session.text().await, expected, "{restart:?}");
    }
}

#[tokio::test]
async fn a_version_that_the_log_has_lost_is_not_mistaken_for_a_text_as_long() {
    let session = session_with("fox").await;
    let written = session
        .ok(
            "replace_in_document",
            json!({"search": "fox", "replace": "dog"}),
        )
        .await;
    session.stand_in().restart(Restart::Saved);

    let lost = &written["previous_version"];
    for (tool, arguments) in [
        ("get_document", json!({"version": lost})),
        ("get_document_changes", json!({"since_version": lost})),
        ("set_document", json!({"text": "hen", "base_version": lost})),
        ("revert_document", json!({"to_version": lost})),
    ] {
        mentions(
            &session.error(tool, arguments).await,
            ["not in this pad's log", "restarted"],
        );
    }
    assert_eq!(
        session
            .read(json!({"version": written["version"]}))
            .await
            .body,
        "dog"
    );
}

#[tokio::test]
async fn an_approval_outlives_a_restart_only_with_the_text_that_it_was_for() {
    let session = session_with("old").await;
    let question = session.ask("set_document", json!({"text": "new"})).await;
    session.stand_in().restart(Restart::Saved);
    session.approve(question).await.unwrap();

    let question = session.ask("set_document", json!({"text": "newer"})).await;
    session.stand_in().restart(Restart::Empty);
    session.person("Ada").await.append("her").await.unwrap();
    mentions(
        &session.approve(question).await.unwrap_err(),
        ["was reset", "confirm_token"],
    );
    assert_eq!(session.text().await, "her");
}

#[tokio::test]
async fn someone_who_gets_our_number_after_a_restart_is_not_taken_for_us() {
    let session = Session::on_stand_in(Options::default()).await;
    let pads = session.stand_in();
    let edit = pads.hold_next_edit();
    let restart = async {
        edit.reached().await.unwrap();
        let _reconnect = pads.wire().hold(sandbox::When::next());
        pads.restart(Restart::Empty);
        session.person("Ada").await.append("hers").await.unwrap();
    };
    let (error, ()) = tokio::join!(
        session.error("append_to_document", json!({"text": "ours"})),
        restart
    );
    mentions(&error, ["unknown", "restarted"]);
    assert_eq!(session.text().await, "hers");
}
