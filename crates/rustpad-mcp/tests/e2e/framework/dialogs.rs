//! Approval by dialog in both eras, and by token.

use harness::{Client, Dialog, Era};
use rmcp::model::{CallToolRequestParams, CallToolResponse, ProtocolVersion};
use serde_json::{Value, json};

use super::setup::{PAD, pad_with_text, rewrite};
use crate::support::mentions;

const ERAS: [Era; 2] = [Era::Handshake, Era::Stateless];

fn with_token(token: &str) -> Value {
    json!({"id": PAD, "text": "new", "confirm_token": token})
}

#[tokio::test]
async fn every_revision_can_make_a_guarded_write() {
    for revision in ProtocolVersion::KNOWN_VERSIONS {
        let (pads, program) = pad_with_text().await;
        let client = program.revision(revision.clone()).start().await.unwrap();
        client.approved("set_document", rewrite()).await.ok();
        assert_eq!(pads.text(PAD).await.unwrap(), "new", "{revision}");
    }
}

#[tokio::test]
async fn only_an_explicit_yes_writes_and_a_no_gives_no_token() {
    for era in ERAS {
        for (dialog, expected) in [
            (Dialog::Accept, "new"),
            (Dialog::Decline, "old"),
            (Dialog::AcceptUnseen, "old"),
            (Dialog::Broken, "old"),
        ] {
            let (pads, program) = pad_with_text().await;
            let client = program.era(era).dialog(dialog).start().await.unwrap();

            let outcome = client
                .call("set_document", with_token(&"0".repeat(32)))
                .await;

            assert_eq!(
                pads.text(PAD).await.unwrap(),
                expected,
                "{era:?} {dialog:?}"
            );
            assert_eq!(
                (outcome.is_error, outcome.token()),
                (expected == "old", None),
                "{}",
                outcome.text
            );
            assert_eq!(client.questions().len(), 1);
        }
    }
}

#[tokio::test]
async fn with_elicitation_off_a_token_works_once_for_the_same_arguments() {
    let (pads, program) = pad_with_text().await;
    let client = program
        .env("ELICITATION", "false")
        .dialog(Dialog::Accept)
        .start()
        .await
        .unwrap();
    client
        .process()
        .logged("ELICITATION is false")
        .await
        .unwrap();

    let first = client.call("set_document", rewrite()).await;
    let token = first.token().unwrap();
    assert!(token.len() == 32 && token.bytes().all(|digit| digit.is_ascii_hexdigit()));
    let other = json!({"id": PAD, "text": "other", "confirm_token": token});
    mentions(
        &client.call("set_document", other).await.error(),
        ["other arguments", "Nothing was changed"],
    );
    assert_eq!(pads.text(PAD).await.unwrap(), "old");

    client.call("set_document", with_token(token)).await.ok();
    mentions(
        &client.call("set_document", with_token(token)).await.error(),
        ["used already"],
    );
    assert_eq!(
        (
            pads.text(PAD).await.unwrap().as_str(),
            client.questions().len()
        ),
        ("new", 0)
    );
}

#[tokio::test]
async fn an_open_question_blocks_no_other_write() {
    for era in ERAS {
        let (pads, program) = pad_with_text().await;
        let client = program
            .era(era)
            .dialog(Dialog::Manual)
            .start()
            .await
            .unwrap();
        let meanwhile = async {
            let question = client.next_question().await.unwrap();
            client
                .call("append_to_document", json!({"id": PAD, "text": "\nmore"}))
                .await
                .ok();
            question.accept();
        };
        tokio::join!(client.call("set_document", rewrite()), meanwhile)
            .0
            .ok();
        assert_eq!(pads.text(PAD).await.unwrap(), "new\nmore");
    }
}

#[tokio::test]
async fn a_yes_after_the_call_was_cancelled_writes_nothing() {
    let (pads, program) = pad_with_text().await;
    let client = program.dialog(Dialog::Manual).start().await.unwrap();
    let call = client.begin("set_document", rewrite()).await.unwrap();
    let question = client.next_question().await.unwrap();

    call.cancel(None).await.unwrap();
    question.accept();

    client.close().await.unwrap().exit_status().await.unwrap();
    assert_eq!(pads.text(PAD).await.unwrap(), "old");
}

async fn round(client: &Client, handle: Option<&str>, is_answered: bool) -> Option<String> {
    let mut request = CallToolRequestParams::new("set_document")
        .with_arguments(rewrite().as_object().unwrap().clone());
    request.request_state = handle.map(str::to_owned);
    request.input_responses = is_answered.then(|| {
        [(
            "confirm".to_owned(),
            json!({"action": "accept", "content": {"confirm": true}}),
        )]
        .into()
    });
    match client.peer().call_tool_once(request).await.unwrap() {
        CallToolResponse::InputRequired(question) => question.request_state,
        _ => None,
    }
}

#[tokio::test]
async fn a_forged_unanswered_or_replayed_round_asks_again() {
    let (pads, program) = pad_with_text().await;
    let client = program
        .era(Era::Stateless)
        .dialog(Dialog::Accept)
        .start()
        .await
        .unwrap();

    assert!(round(&client, None, true).await.is_some());
    let handle = round(&client, Some("forged"), true).await.unwrap();
    let handle = round(&client, Some(&handle), false).await.unwrap();
    assert_eq!(pads.text(PAD).await.unwrap(), "old");

    assert_eq!(round(&client, Some(&handle), true).await, None);
    pads.write(PAD, "typed since").await.unwrap();
    assert!(round(&client, Some(&handle), true).await.is_some());
    assert_eq!(pads.text(PAD).await.unwrap(), "typed since");
}
