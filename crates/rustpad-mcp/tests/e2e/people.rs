//! Working while people have the pad open.

use std::time::Duration;

use serde_json::json;
use tokio::time::sleep;

use crate::{
    proxy::Switches,
    support::{Session, mentions},
};

#[tokio::test]
async fn a_read_shows_nobody_and_a_write_shows_the_server() {
    let session = Session::with_text("text").await;
    let person = session.person("Ada").await;
    session.read(json!({})).await;
    session.ok("get_document_info", json!({})).await;
    session.ask("set_document", json!({"text": "new"})).await;
    // The echo of her own cursor follows whatever was announced before it.
    person.select(0..0).await.unwrap();
    assert!(person.view().names_seen.is_empty());

    session.ok("append_to_document", json!({"text": "!"})).await;
    person
        .wait_until(|view| view.names_seen == ["rustpad-mcp"])
        .await
        .unwrap();
    assert_eq!(
        session.ok("get_document_info", json!({})).await["people"],
        json!([{"name": "Ada", "line": 1}])
    );
}

#[tokio::test]
async fn a_selection_is_reported_and_stays_through_a_rewrite() {
    let session = Session::with_text("😀 first\nfix teh this\nlast").await;
    let person = session.person("Ada").await;
    person.select_text("teh").await.unwrap();
    let selected = |line, offset| json!([{"name": "Ada", "line": line, "selection": {"text": "teh", "line": line, "offset": offset, "chars": 3}}]);
    assert_eq!(
        session.ok("get_document_info", json!({})).await["people"],
        selected(2, 12)
    );

    session
        .approved(
            "set_document",
            json!({"text": "Title\n😀 first\nmend teh this\nend"}),
        )
        .await;
    assert_eq!(
        session.ok("get_document_info", json!({})).await["people"],
        selected(3, 19)
    );
    person.sync().await.unwrap();
    assert_eq!(person.view().carets.selections, [(19, 22)]);
}

#[tokio::test]
async fn every_write_lands_while_someone_types_and_moves_without_pause() {
    let session = Session::with_text("alpha beta beta\n").await;
    let session = session
        .with_new_server(|program| program.clock_speed(5))
        .await;
    let person = session.person("Ada").await;
    let keystrokes = std::cell::Cell::new(0);
    let typing = async {
        loop {
            person.append("§").await.unwrap();
            keystrokes.set(keystrokes.get() + 1);
            person.select(0..1).await.unwrap();
            sleep(Duration::from_millis(10)).await;
        }
    };
    let writing = async {
        let think = || sleep(Duration::from_millis(60));
        session
            .ok(
                "replace_in_document",
                json!({"search": "alpha", "replace": "A"}),
            )
            .await;
        let question = session
            .ask(
                "replace_in_document",
                json!({"search": "beta", "replace": "B", "replace_all": true}),
            )
            .await;
        think().await;
        session.approve(question).await.unwrap();
        session.ok("append_to_document", json!({"text": "!"})).await;
        session
            .ok("set_language", json!({"language": "rust"}))
            .await;
        let read = session.read(json!({})).await;
        think().await;
        let rewrite =
            json!({"text": format!("Title\n{}", read.body), "base_version": read.field("version")});
        let question = session.ask("set_document", rewrite).await;
        think().await;
        session.approve(question).await.unwrap();
    };
    tokio::select! { () = typing => {}, () = writing => {} }

    person.sync().await.unwrap();
    assert_eq!(person.text().replace('§', ""), "Title\nA B B\n!");
    // The last keystroke may have been sent and not yet counted.
    assert!(
        person
            .text()
            .matches('§')
            .count()
            .checked_sub(keystrokes.get())
            .is_some_and(|extra| extra <= 1)
    );
}

#[tokio::test]
async fn a_rewrite_from_a_version_keeps_what_was_typed_since() {
    let session = Session::with_text("The quick fox.\nNotes:\n").await;
    let base = session.version().await;
    let person = session.person("Ada").await;
    person.append("hers 😀\n").await.unwrap();
    person.replace("quick", "slow").await.unwrap();

    let rewrite = json!({"text": "The quick dog.\nNotes:\n", "base_version": base});
    let written = session.approved("set_document", rewrite.clone()).await;
    assert_eq!(session.text().await, "The slow dog.\nNotes:\nhers 😀\n");
    mentions(
        written["note"].as_str().unwrap(),
        ["Other people's edits were kept"],
    );
    assert_eq!(
        session.ok("set_document", rewrite).await["version"],
        written["version"]
    );
}

#[tokio::test]
async fn an_overlap_is_refused_with_its_lines_before_and_after_the_question() {
    let session = Session::with_text("intro\nthe fox\n").await;
    let rewrite = json!({"text": "intro\nthe dog\n", "base_version": session.version().await});
    let question = session.ask("set_document", rewrite.clone()).await;
    session
        .person("Ada")
        .await
        .replace("fox", "cat")
        .await
        .unwrap();

    for error in [
        session.approve(question).await.unwrap_err(),
        session.error("set_document", rewrite).await,
    ] {
        mentions(&error, ["overlaps", "Nothing was changed", "2: the cat"]);
    }
    assert_eq!(session.text().await, "intro\nthe cat\n");
}

#[tokio::test]
async fn an_edit_that_slips_in_before_the_acknowledgement_is_reported() {
    let (session, proxy) = Session::behind(Switches::default()).await;
    let person = session.person("Ada").await;
    person.append("intro\nthe fox and the hen\n").await.unwrap();
    let race = async |ours: (&str, &str), hers: (&str, &str)| {
        let held = proxy.hold_next_edit();
        let slip_in = async {
            let _release = held.await.unwrap();
            person.replace(hers.0, hers.1).await.unwrap();
        };
        tokio::join!(
            session.ok(
                "replace_in_document",
                json!({"search": ours.0, "replace": ours.1})
            ),
            slip_in
        )
        .0
    };

    let apart = race(("hen", "owl"), ("intro", "two\nlines")).await;
    assert!(apart["overlap"].is_null(), "{apart}");
    let before = session
        .read(json!({"version": apart["previous_version"]}))
        .await;
    assert_eq!(before.body, "two\nlines\nthe fox and the hen\n");

    let together = race(("fox", "dog"), ("fox", "cat")).await;
    assert_eq!(together["overlap"], "3: the dogcat and the owl");
    assert_eq!(together["version"], session.version().await);
}
