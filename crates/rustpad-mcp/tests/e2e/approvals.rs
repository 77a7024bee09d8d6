//! What asks first, and what an approval covers.

use harness::{Dialog, Era};
use serde_json::json;

use crate::support::{Desk, mentions};

#[tokio::test]
async fn only_a_pad_with_text_asks_before_a_rewrite() {
    let desk = Desk::new().await;
    desk.ok("set_document", json!({"text": "secret words"}))
        .await;
    let question = desk.ask("set_document", json!({"text": ""})).await;
    mentions(
        &question.text,
        ["removes 12 of its 12 characters", &desk.version().await],
    );
    assert!(!question.text.contains("secret"));
    assert_eq!(desk.text().await, "secret words");

    desk.approve(question).await.unwrap();
    assert_eq!(desk.text().await, "");
}

#[tokio::test]
async fn a_line_typed_between_the_question_and_the_yes_survives() {
    let desk = Desk::with_text("old one\nold two\n").await;
    let person = desk.person("Ada").await;
    let question = desk
        .ask("set_document", json!({"text": "Rewritten.\n"}))
        .await;
    person.insert(8, "typed meanwhile\n").await.unwrap();
    person.append("and at the end").await.unwrap();

    let written = desk.approve(question).await.unwrap();
    let text = desk.text().await;
    mentions(&text, ["Rewritten.", "typed meanwhile\n", "and at the end"]);
    assert!(
        !text.contains("old") && written["note"].is_string(),
        "{text:?} {written}"
    );
}

#[tokio::test]
async fn a_rival_replacement_after_the_question_is_asked_about_again() {
    let desk = Desk::with_text("the fox").await;
    let question = desk.ask("set_document", json!({"text": "the dog"})).await;
    desk.person("Ada")
        .await
        .replace("fox", "cat")
        .await
        .unwrap();

    let again = desk.approve(question).await.unwrap_err();
    mentions(&again, ["Since the last question", "confirm_token"]);
    assert_eq!(desk.text().await, "the cat");
}

#[tokio::test]
async fn replace_all_covers_only_the_matches_that_were_counted() {
    let desk = Desk::with_text("fox fox\n").await;
    let arguments = json!({"search": "fox", "replace": "dog", "replace_all": true});
    let question = desk.ask("replace_in_document", arguments.clone()).await;
    mentions(&question.text, ["Replace 2 matches"]);
    desk.person("Ada").await.append("my fox").await.unwrap();

    assert_eq!(desk.approve(question).await.unwrap()["replacements"], 2);
    assert_eq!(desk.text().await, "dog dog\nmy fox");
    assert_eq!(
        desk.ok("replace_in_document", arguments).await["replacements"],
        1
    );
}

#[tokio::test]
async fn an_open_question_blocks_no_other_write() {
    let desk = Desk::with_text("one\n").await;
    let question = desk.ask("set_document", json!({"text": "1\n"})).await;
    desk.ok("append_to_document", json!({"text": "two\n"}))
        .await;
    desk.approve(question).await.unwrap();
    assert_eq!(desk.text().await, "1\ntwo\n");
}

#[tokio::test]
async fn a_dialog_in_either_era_writes_on_yes_and_keeps_what_was_typed_meanwhile() {
    for era in [Era::Handshake, Era::Stateless] {
        let desk = Desk::with_text("old\n").await;
        let desk = desk
            .with_new_server(|program| program.era(era).dialog(Dialog::Manual))
            .await;
        for is_yes in [false, true] {
            let answer = async {
                let question = desk.client.next_question().await.unwrap();
                assert!(!question.text.contains("old"), "{}", question.text);
                if is_yes {
                    desk.person("Ada").await.append("hers\n").await.unwrap();
                    question.accept();
                }
            };
            let (outcome, ()) =
                tokio::join!(desk.call("set_document", json!({"text": "new\n"})), answer);
            assert_eq!(outcome.is_ok(), is_yes, "{era:?}: {outcome:?}");
            assert_eq!(
                desk.text().await,
                if is_yes { "new\nhers\n" } else { "old\n" }
            );
        }
    }
}

#[tokio::test]
async fn a_merged_rewrite_does_no_more_than_its_question_counted() {
    let desk = Desk::with_text("draft: one\ntwo\n").await;
    let base = desk.version().await;
    let person = desk.person("Ada").await;
    person.replace("draft: ", "").await.unwrap();
    let question = desk
        .ask(
            "set_document",
            json!({"text": "one\ntwo\nthree\n", "base_version": base}),
        )
        .await;
    mentions(
        &question.text,
        [
            "removes 0 of its 8 characters and inserts 6",
            "1 person has it open",
        ],
    );

    person.insert(0, "draft: ").await.unwrap();
    desk.approve(question).await.unwrap();
    assert_eq!(desk.text().await, "draft: one\ntwo\nthree\n");
}
