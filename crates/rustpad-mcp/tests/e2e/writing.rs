//! Writes to a pad that nobody else is editing.

use futures_util::future::join_all;
use serde_json::json;

use crate::support::{Session, mentions};

#[tokio::test]
async fn a_new_pad_gets_an_unguessable_id_its_text_and_its_language() {
    let session = Session::new().await;
    let created = session
        .ok(
            "create_document",
            json!({"id": null, "text": "print(1)", "language": "Python"}),
        )
        .await;
    let id = created["id"].as_str().unwrap();
    assert_eq!(
        (id.len(), &created["url"]),
        (24, &json!(format!("{}/#{id}", session.pads.url())))
    );
    let view = session.pads.person(id, "Ada").await.unwrap().view();
    assert_eq!(
        (view.text.as_str(), view.language.as_deref()),
        ("print(1)", Some("python"))
    );
}

#[tokio::test]
async fn of_two_creations_at_once_one_succeeds() {
    let session = Session::new().await;
    let results = join_all(
        ["first", "second"].map(|text| session.call("create_document", json!({"text": text}))),
    )
    .await;
    assert!(results[0].is_ok());
    mentions(
        results[1].as_ref().unwrap_err(),
        ["already has 5 characters", "Nothing was changed"],
    );
    assert_eq!(session.text().await, "first");
}

#[tokio::test]
async fn fifty_appends_at_once_land_once_each_in_order() {
    let session = Session::new().await;
    let person = session.person("Ada").await;
    let lines: Vec<_> = (0..50).map(|n| format!("{n}\n")).collect();
    let results = join_all(
        lines
            .iter()
            .map(|line| session.ok("append_to_document", json!({"text": line}))),
    )
    .await;

    person.sync().await.unwrap();
    assert_eq!(person.text(), lines.concat());
    assert!(
        results
            .windows(2)
            .all(|pair| pair[0]["version"] == pair[1]["previous_version"])
    );
}

#[tokio::test]
async fn crlf_is_stored_as_lf() {
    let session = Session::new().await;
    session
        .ok("create_document", json!({"text": "a\r\nb\r"}))
        .await;
    session
        .ok("append_to_document", json!({"text": "\nc\r\n"}))
        .await;
    session
        .ok(
            "replace_in_document",
            json!({"search": "a\r\nb", "replace": "A\r\nB"}),
        )
        .await;
    assert_eq!(session.text().await, "A\nB\n\nc\n");
    session
        .approved("set_document", json!({"text": "x\r\ny"}))
        .await;
    assert_eq!(session.text().await, "x\ny");
}

#[tokio::test]
async fn a_pad_with_crlf_is_pointed_out_and_mended_in_one_whole_replacement() {
    let session = Session::with_text("one\r\ntwo\r\n").await;
    let replaced = session
        .ok(
            "replace_in_document",
            json!({"search": "e\ntwo", "replace": "e 2"}),
        )
        .await;
    mentions(replaced["note"].as_str().unwrap(), ["CRLF", "set_document"]);
    let read = session.read(json!({})).await;
    assert_eq!(read.body, "one 2\r\n");

    let mended = session
        .approved("set_document", json!({"text": read.body}))
        .await;
    assert_eq!(
        (&mended["chars_removed"], &mended["chars_inserted"]),
        (&json!(7), &json!(6))
    );
    assert_eq!(session.text().await, "one 2\n");
}

#[tokio::test]
async fn edits_after_emoji_are_exact() {
    let session = Session::with_text("😀👨‍👩‍👧 old 😀").await;
    session
        .ok(
            "replace_in_document",
            json!({"search": "old", "replace": "né"}),
        )
        .await;
    session.ok("append_to_document", json!({"text": "!"})).await;
    session
        .approved("set_document", json!({"text": "😀👨‍👩‍👦 né 😀!"}))
        .await;
    assert_eq!(session.text().await, "😀👨‍👩‍👦 né 😀!");
}

#[tokio::test]
async fn the_limit_counts_code_points() {
    let session = Session::new().await;
    session
        .ok("create_document", json!({"text": "😀".repeat(140_000)}))
        .await;
    let full = session
        .ok("append_to_document", json!({"text": "x".repeat(122_144)}))
        .await;
    assert!(full["version"].as_str().unwrap().starts_with("262144-"));

    mentions(
        &session
            .error("append_to_document", json!({"text": "y"}))
            .await,
        ["262145", "Nothing was changed"],
    );
    mentions(
        &session
            .error("set_document", json!({"text": "y".repeat(262_145)}))
            .await,
        ["`text`", "262144"],
    );
    let explosion = json!({"search": "x", "replace": "y".repeat(200_000), "replace_all": true});
    mentions(
        &session.error("replace_in_document", explosion).await,
        ["262144", "Nothing was changed"],
    );
    assert!(session.text().await == "😀".repeat(140_000) + &"x".repeat(122_144));
}

#[tokio::test]
async fn a_language_is_set_by_any_usual_name() {
    let session = Session::with_text("x").await;
    for (name, id) in [("c++", "cpp"), ("bash", "shell"), ("SHELL", "shell")] {
        assert_eq!(
            session.ok("set_language", json!({"language": name})).await["language"],
            id
        );
        assert_eq!(
            session.ok("get_document_info", json!({})).await["language"],
            id
        );
    }
    mentions(
        &session
            .error("set_language", json!({"language": "rsut"}))
            .await,
        ["`language`", "rust"],
    );
    assert_eq!(
        session.person("Ada").await.view().language.as_deref(),
        Some("shell")
    );
}

#[tokio::test]
async fn a_write_that_changes_nothing_makes_no_revision_and_asks_nothing() {
    let session = Session::with_text("same").await;
    let written = session.ok("set_document", json!({"text": "same"})).await;
    assert_eq!(written["version"], written["previous_version"]);
    assert_eq!(
        session.ok("get_document_info", json!({})).await["revision"],
        1
    );
}

#[tokio::test]
async fn a_pad_from_which_only_the_crs_were_removed_is_still_mended() {
    let session = Session::with_text("one\r\ntwo").await;
    session.person("Ada").await.delete(3..4).await.unwrap();
    assert!(session.ok("get_document_info", json!({})).await["note"].is_string());
    let mended = session
        .approved("set_document", json!({"text": "one\ntwo"}))
        .await;
    assert_eq!(
        (&mended["chars_removed"], &mended["note"]),
        (&json!(7), &json!(null))
    );
}
