//! Rustpad restarts, or a pad expires, between two calls or within one.

use sandbox::rustpad::{Options, Restart};
use serde_json::json;

use crate::support::{Desk, mentions};

async fn desk_with(text: &str) -> Desk {
    let desk = Desk::on_stand_in(Options::default()).await;
    desk.ok("create_document", json!({"text": text})).await;
    desk
}

#[tokio::test]
async fn the_next_write_meets_the_pad_as_it_is_after_a_restart() {
    for (restart, expected) in [
        (Restart::Empty, "!"),
        (Restart::Saved, "one two!"),
        (Restart::Crash, "one!"),
    ] {
        let desk = desk_with("one").await;
        desk.stand_in().save();
        desk.ok("append_to_document", json!({"text": " two"})).await;
        desk.stand_in().restart(restart);
        desk.ok("append_to_document", json!({"text": "!"})).await;
        assert_eq!(desk.text().await, expected, "{restart:?}");
    }
}

#[tokio::test]
async fn a_version_that_the_log_has_lost_is_not_mistaken_for_a_text_as_long() {
    let desk = desk_with("fox").await;
    let written = desk
        .ok(
            "replace_in_document",
            json!({"search": "fox", "replace": "dog"}),
        )
        .await;
    desk.stand_in().restart(Restart::Saved);

    let lost = &written["previous_version"];
    for (tool, arguments) in [
        ("get_document", json!({"version": lost})),
        ("get_document_changes", json!({"since_version": lost})),
        ("set_document", json!({"text": "hen", "base_version": lost})),
        ("revert_document", json!({"to_version": lost})),
    ] {
        mentions(
            &desk.error(tool, arguments).await,
            ["not in this pad's log", "restarted"],
        );
    }
    assert_eq!(
        desk.read(json!({"version": written["version"]})).await.body,
        "dog"
    );
}

#[tokio::test]
async fn an_approval_outlives_a_restart_only_with_the_text_that_it_was_for() {
    let desk = desk_with("old").await;
    let question = desk.ask("set_document", json!({"text": "new"})).await;
    desk.stand_in().restart(Restart::Saved);
    desk.approve(question).await.unwrap();

    let question = desk.ask("set_document", json!({"text": "newer"})).await;
    desk.stand_in().restart(Restart::Empty);
    desk.person("Ada").await.append("her").await.unwrap();
    mentions(
        &desk.approve(question).await.unwrap_err(),
        ["was reset", "confirm_token"],
    );
    assert_eq!(desk.text().await, "her");
}

#[tokio::test]
async fn someone_who_gets_our_number_after_a_restart_is_not_taken_for_us() {
    let desk = Desk::on_stand_in(Options::default()).await;
    let pads = desk.stand_in();
    let edit = pads.hold_next_edit();
    let restart = async {
        edit.reached().await.unwrap();
        let _reconnect = pads.wire().hold(sandbox::When::next());
        pads.restart(Restart::Empty);
        desk.person("Ada").await.append("hers").await.unwrap();
    };
    let (error, ()) = tokio::join!(
        desk.error("append_to_document", json!({"text": "ours"})),
        restart
    );
    mentions(&error, ["unknown", "restarted"]);
    assert_eq!(desk.text().await, "hers");
}
