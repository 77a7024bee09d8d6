//! What asks first, and what an approval covers.

use harness::{Dialog, Era};
use serde_json::json;

use crate::support::{Session, mentions};

#[tokio::test]
async fn only_a_pad_with_text_asks_before_a_rewrite() {
    let session = Session::new().await;
    session
        .ok("set_document", json!({"text": "secret words"}))
        .await;
    let question = session.ask("set_document", json!({"text": ""})).await;
    mentions(
        &question.text,
        ["removes 12 of its 12 characters", &session.version().await],
    );
    assert!(!question.text.contains("secret"));
    assert_eq!(session.text().await, "secret words");

    session.approve(question).await.unwrap();
    assert_eq!(session.text().await, "");
}

#[tokio::test]
async fn a_line_typed_between_the_question_and_the_yes_survives() {
    let session = Session::with_text("old one\nold two\n").await;
    let person = session.person("Ada").await;
    let question = session
        .ask("set_document", json!({"text": "Rewritten.\n"}))
        .await;
    person.insert(8, "typed meanwhile\n").await.unwrap();
    person.append("and at the end").await.unwrap();

    let written = session.approve(question).await.unwrap();
    let text = session.text().await;
    mentions(&text, ["Rewritten.", "typed meanwhile\n", "and at the end"]);
    assert!(
        !text.contains("old") && written["note"].is_string(),
        "{text:?} {written}"
    );
}

#[tokio::test]
async fn a_rival_replacement_after_the_question_is_asked_about_again() {
    let session = Session::with_text("the fox").await;
    let question = session
        .ask("set_document", json!({"text": "the dog"}))
        .await;
    session
        .person("Ada")
        .await
        .replace("fox", "cat")
        .await
        .unwrap();

    let again = session.approve(question).await.unwrap_err();
    mentions(&again, ["Since the last question", "confirm_token"]);
    assert_eq!(session.text().await, "the cat");
}

#[tokio::test]
async fn replace_all_covers_only_the_matches_that_were_counted() {
    let session = Session::with_text("fox fox\n").await;
    let arguments = json!({"search": "fox", "replace": "dog", "replace_all": true});
    let question = session.ask("replace_in_document", arguments.clone()).await;
    mentions(&question.text, ["Replace 2 matches"]);
    session.person("Ada").await.append("my fox").await.unwrap();

    assert_eq!(session.approve(question).await.unwrap()["replacements"], 2);
    assert_eq!(session.text().await, "dog dog\nmy fox");
    assert_eq!(
        session.ok("replace_in_document", arguments).await["replacements"],
        1
    );
}

#[tokio::test]
async fn an_open_question_blocks_no_other_write() {
    let session = Session::with_text("one\n").await;
    let question = session.ask("set_document", json!({"text": "1\n"})).await;
    session
        .ok("append_to_document", json!({"text": "two\n"}))
        .await;
    session.approve(question).await.unwrap();
    assert_eq!(session.text().await, "1\ntwo\n");
}

#[tokio::test]
async fn a_dialog_in_either_era_writes_on_yes_and_keeps_what_was_typed_meanwhile() {
    for era in [Era::Handshake, Era::Stateless] {
        let session = Session::with_text("old\n").await;
        let session = session
            .with_new_server(|program| program.era(era).dialog(Dialog::Manual))
            .await;
        for is_yes in [false, true] {
            let answer = async {
                let question = session.client.next_question().await.unwrap();
                mentions(&question.text, ["\n> 1 - old\n> 1 + new"]);
                if is_yes {
                    session.person("Ada").await.append("hers\n").await.unwrap();
                    question.accept();
                }
            };
            let (outcome, ()) = tokio::join!(
                session.call("set_document", json!({"text": "new\n"})),
                answer
            );
            assert_eq!(outcome.is_ok(), is_yes, "{era:?}: {outcome:?}");
            assert_eq!(
                session.text().await,
                if is_yes { "new\nhers\n" } else { "old\n" }
            );
        }
    }
}

#[tokio::test]
async fn a_merged_rewrite_does_no_more_than_its_question_counted() {
    let session = Session::with_text("draft: one\ntwo\n").await;
    let base = session.version().await;
    let person = session.person("Ada").await;
    person.replace("draft: ", "").await.unwrap();
    let question = session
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
    session.approve(question).await.unwrap();
    assert_eq!(session.text().await, "draft: one\ntwo\nthree\n");
}
