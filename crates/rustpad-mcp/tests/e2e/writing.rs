//! Writes to a pad that nobody else is editing.

use futures_util::future::join_all;
use serde_json::json;

use crate::support::{Desk, mentions};

#[tokio::test]
async fn a_new_pad_gets_an_unguessable_id_its_text_and_its_language() {
    let desk = Desk::new().await;
    let created = desk
        .ok(
            "create_document",
            json!({"id": null, "text": "print(1)", "language": "Python"}),
        )
        .await;
    let id = created["id"].as_str().unwrap();
    assert_eq!(
        (id.len(), &created["url"]),
        (24, &json!(format!("{}/#{id}", desk.pads.url())))
    );
    let view = desk.pads.person(id, "Ada").await.unwrap().view();
    assert_eq!(
        (view.text.as_str(), view.language.as_deref()),
        ("print(1)", Some("python"))
    );
}

#[tokio::test]
async fn of_two_creations_at_once_one_succeeds() {
    let desk = Desk::new().await;
    let results = join_all(
        ["first", "second"].map(|text| desk.call("create_document", json!({"text": text}))),
    )
    .await;
    assert!(results[0].is_ok());
    mentions(
        results[1].as_ref().unwrap_err(),
        ["already has 5 characters", "Nothing was changed"],
    );
    assert_eq!(desk.text().await, "first");
}

#[tokio::test]
async fn fifty_appends_at_once_land_once_each_in_order() {
    let desk = Desk::new().await;
    let person = desk.person("Ada").await;
    let lines: Vec<_> = (0..50).map(|n| format!("{n}\n")).collect();
    let results = join_all(
        lines
            .iter()
            .map(|line| desk.ok("append_to_document", json!({"text": line}))),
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
    let desk = Desk::new().await;
    desk.ok("create_document", json!({"text": "a\r\nb\r"}))
        .await;
    desk.ok("append_to_document", json!({"text": "\nc\r\n"}))
        .await;
    desk.ok(
        "replace_in_document",
        json!({"search": "a\r\nb", "replace": "A\r\nB"}),
    )
    .await;
    assert_eq!(desk.text().await, "A\nB\n\nc\n");
    desk.approved("set_document", json!({"text": "x\r\ny"}))
        .await;
    assert_eq!(desk.text().await, "x\ny");
}

#[tokio::test]
async fn a_pad_with_crlf_is_pointed_out_and_mended_in_one_whole_replacement() {
    let desk = Desk::with_text("one\r\ntwo\r\n").await;
    let replaced = desk
        .ok(
            "replace_in_document",
            json!({"search": "e\ntwo", "replace": "e 2"}),
        )
        .await;
    mentions(replaced["note"].as_str().unwrap(), ["CRLF", "set_document"]);
    let read = desk.read(json!({})).await;
    assert_eq!(read.body, "one 2\r\n");

    let mended = desk
        .approved("set_document", json!({"text": read.body}))
        .await;
    assert_eq!(
        (&mended["chars_removed"], &mended["chars_inserted"]),
        (&json!(7), &json!(6))
    );
    assert_eq!(desk.text().await, "one 2\n");
}

#[tokio::test]
async fn edits_after_emoji_are_exact() {
    let desk = Desk::with_text("😀👨‍👩‍👧 old 😀").await;
    desk.ok(
        "replace_in_document",
        json!({"search": "old", "replace": "né"}),
    )
    .await;
    desk.ok("append_to_document", json!({"text": "!"})).await;
    desk.approved("set_document", json!({"text": "😀👨‍👩‍👦 né 😀!"}))
        .await;
    assert_eq!(desk.text().await, "😀👨‍👩‍👦 né 😀!");
}

#[tokio::test]
async fn the_limit_counts_code_points() {
    let desk = Desk::new().await;
    desk.ok("create_document", json!({"text": "😀".repeat(140_000)}))
        .await;
    let full = desk
        .ok("append_to_document", json!({"text": "x".repeat(122_144)}))
        .await;
    assert!(full["version"].as_str().unwrap().starts_with("262144-"));

    mentions(
        &desk.error("append_to_document", json!({"text": "y"})).await,
        ["262145", "Nothing was changed"],
    );
    mentions(
        &desk
            .error("set_document", json!({"text": "y".repeat(262_145)}))
            .await,
        ["`text`", "262144"],
    );
    let explosion = json!({"search": "x", "replace": "y".repeat(200_000), "replace_all": true});
    mentions(
        &desk.error("replace_in_document", explosion).await,
        ["262144", "Nothing was changed"],
    );
    assert!(desk.text().await == "😀".repeat(140_000) + &"x".repeat(122_144));
}

#[tokio::test]
async fn a_language_is_set_by_any_usual_name() {
    let desk = Desk::with_text("x").await;
    for (name, id) in [("c++", "cpp"), ("bash", "shell"), ("SHELL", "shell")] {
        assert_eq!(
            desk.ok("set_language", json!({"language": name})).await["language"],
            id
        );
        assert_eq!(
            desk.ok("get_document_info", json!({})).await["language"],
            id
        );
    }
    mentions(
        &desk
            .error("set_language", json!({"language": "rsut"}))
            .await,
        ["`language`", "rust"],
    );
    assert_eq!(
        desk.person("Ada").await.view().language.as_deref(),
        Some("shell")
    );
}

#[tokio::test]
async fn a_write_that_changes_nothing_makes_no_revision_and_asks_nothing() {
    let desk = Desk::with_text("same").await;
    let written = desk.ok("set_document", json!({"text": "same"})).await;
    assert_eq!(written["version"], written["previous_version"]);
    assert_eq!(desk.ok("get_document_info", json!({})).await["revision"], 1);
}

#[tokio::test]
async fn a_pad_from_which_only_the_crs_were_removed_is_still_mended() {
    let desk = Desk::with_text("one\r\ntwo").await;
    desk.person("Ada").await.delete(3..4).await.unwrap();
    assert!(desk.ok("get_document_info", json!({})).await["note"].is_string());
    let mended = desk
        .approved("set_document", json!({"text": "one\ntwo"}))
        .await;
    assert_eq!(
        (&mended["chars_removed"], &mended["note"]),
        (&json!(7), &json!(null))
    );
}
