//! What people see of the server's work, and naming one place among several.

use harness::Dialog;
use sandbox::rustpad::{Options, Person, View};
use serde_json::json;

use crate::support::{Session, mentions};

/// Waits until the person sees these passages highlighted.
async fn sees(person: &Person, passages: &[&str]) {
    let highlighted = |view: &View| -> Vec<String> {
        let ours = view
            .others
            .iter()
            .filter(|other| other.name == "rustpad-mcp");
        let text = |&(start, end): &(u32, u32)| {
            view.text
                .chars()
                .take(end as usize)
                .skip(start as usize)
                .collect()
        };
        ours.flat_map(|ours| &ours.carets.selections)
            .map(text)
            .collect()
    };
    let seen = person
        .wait_until(|view| highlighted(view) == passages)
        .await;
    assert!(seen.is_ok(), "{:?}", person.view());
}

#[tokio::test]
async fn each_write_highlights_what_it_wrote() {
    let session = Session::with_text("😀 the fox\nand the hen\n").await;
    let person = session.person("Ada").await;
    session
        .ok("append_to_document", json!({"text": "The end.\n"}))
        .await;
    sees(&person, &["The end.\n"]).await;

    session
        .approved(
            "set_document",
            json!({"text": "😀 the dog\nand the owl\nThe end.\n"}),
        )
        .await;
    sees(&person, &["dog", "owl"]).await;
    sees(&session.person("Bo").await, &["dog", "owl"]).await;

    session
        .ok(
            "replace_in_document",
            json!({"search": "and ", "replace": ""}),
        )
        .await;
    person
        .wait_until(|view| view.others.iter().any(|other| other.carets.cursors == [10]))
        .await
        .unwrap();
    sees(&person, &[]).await;
}

#[tokio::test]
async fn pointing_selects_a_passage_and_changes_nothing() {
    let session = Session::with_text("😀 one\ntwo and one\n").await;
    let person = session.person("Ada").await;
    for (arguments, passage, line) in [
        (json!({"search": "and"}), "and", 2),
        (json!({"line": 1, "search": ""}), "😀 one", 1),
        (json!({"search": "one", "line": 2}), "one", 2),
    ] {
        let pointed = session.ok("point_at", arguments).await;
        assert_eq!(
            (&pointed["line"], &pointed["people"]),
            (&json!(line), &json!(1))
        );
        sees(&person, &[passage]).await;
    }
    assert_eq!(person.view().revision, 1);

    for (arguments, cause) in [
        (json!({}), "Pass `search` or `line`"),
        (json!({"line": 3}), "the pad has 2 lines"),
        (json!({"search": "one"}), "or pass `line`"),
        (json!({"search": "two", "line": 1}), "2: two and one"),
    ] {
        mentions(&session.error("point_at", arguments).await, [cause]);
    }
}

#[tokio::test]
async fn pointing_keeps_the_server_in_the_pad_for_longer_than_a_write() {
    let session = Session::on_stand_in(Options::default()).await;
    let session = session
        .with_new_server(|program| program.long_wait_speed(20))
        .await;
    session.ok("create_document", json!({"text": "look"})).await;
    session.ok("point_at", json!({"line": 1})).await;
    session
        .ok("create_document", json!({"id": "later", "text": "x"}))
        .await;
    session.stand_in().wait_for_sockets(1).await.unwrap();
    sees(&session.person("Ada").await, &["look"]).await;
}

#[tokio::test]
async fn a_selected_text_that_occurs_twice_is_fixed_by_its_line() {
    let session = Session::with_text("teh one\nteh other, tehran\n").await;
    let person = session.person("Ada").await;
    person.select_each(&[(8, 11), (4, 7)]).await.unwrap();
    let ada = &session.ok("get_document_info", json!({})).await["people"][0];
    assert_eq!(
        ada["selections"],
        json!([{"text": "teh", "line": 2, "offset": 8, "chars": 3}, {"text": "one", "line": 1, "offset": 4, "chars": 3}])
    );

    let mut fix = json!({"search": "teh", "replace": "the", "line": ada["selection"]["line"]});
    mentions(
        &session.error("replace_in_document", fix.clone()).await,
        ["matches in 2 places"],
    );
    fix["whole_word"] = true.into();
    session.ok("replace_in_document", fix.clone()).await;
    assert_eq!(session.text().await, "teh one\nthe other, tehran\n");
    mentions(
        &session.error("replace_in_document", fix).await,
        ["is not on line 2", "1: teh one"],
    );
    let part = json!({"search": "ran", "replace": "", "whole_word": true});
    mentions(
        &session.error("replace_in_document", part).await,
        ["only inside longer words"],
    );
}

#[tokio::test]
async fn a_dialog_shows_that_a_rename_would_mangle_a_word_and_a_token_prompt_counts_it() {
    let session = Session::with_text(&("t += 1;\n".repeat(24) + "return;\n")).await;
    let mut rename = json!({"search": "t", "replace": "sum", "replace_all": true});
    let prompt = session
        .ask("replace_in_document", rename.clone())
        .await
        .text;
    mentions(&prompt, ["Replace 25 matches", "inside longer words: 1"]);
    assert!(!prompt.contains("return"), "{prompt}");

    let asking = session
        .with_new_server(|program| program.dialog(Dialog::Manual))
        .await;
    let look = async { asking.client.next_question().await.unwrap().text.clone() };
    let (_, dialog) = tokio::join!(asking.error("replace_in_document", rename.clone()), look);
    mentions(&dialog, ["\n> 25 - return;\n> 25 + resumurn;"]);

    rename["whole_word"] = true.into();
    session.approved("replace_in_document", rename).await;
    assert_eq!(session.text().await, "sum += 1;\n".repeat(24) + "return;\n");
}

#[tokio::test]
async fn an_accent_is_found_however_it_is_encoded_and_never_left_behind() {
    let session = Session::with_text("le cafe\u{301}").await;
    assert_eq!(
        session.read(json!({"find": "café"})).await.field("matches"),
        "1"
    );
    let error = session
        .error(
            "replace_in_document",
            json!({"search": "cafe", "replace": "bar"}),
        )
        .await;
    mentions(&error, ["split a character"]);
    session
        .ok(
            "replace_in_document",
            json!({"search": "café", "replace": "bar"}),
        )
        .await;
    assert_eq!(session.text().await, "le bar");
}
