//! JSON-RPC batches, which only revision 2025-03-26 has.

use serde_json::{Value, json};

use super::{
    raw::{HttpClient, LATEST_HANDSHAKE, call, initialize, initialized, over_stdio, text},
    setup::{PAD, pad_with_text},
};
use crate::support::mentions;

const WITH_BATCHES: &str = "2025-03-26";

fn append(id: usize, text: &str) -> Value {
    call(id, "append_to_document", json!({"id": PAD, "text": text}))
}

fn mixed_batch() -> Value {
    json!([
        append(1, " one"),
        {"jsonrpc": "2.0", "method": "notifications/roots/list_changed"},
        {"jsonrpc": "2.0", "id": 2, "method": "ping"},
        {"id": 3},
        initialize("again", WITH_BATCHES),
    ])
}

#[track_caller]
fn assert_answers_mixed_batch(reply: &Value) {
    let mut replies = reply.as_array().unwrap().clone();
    replies.sort_by_key(|reply| reply["id"].as_u64());
    let [again, appended, ping, invalid] = replies.as_slice() else {
        panic!("{reply}");
    };
    mentions(text(appended), ["version"]);
    assert_eq!(ping["result"], json!({}));
    for refused in [again, invalid] {
        assert_eq!(refused["error"]["code"], -32600, "{refused}");
    }
}

#[tokio::test]
async fn a_batch_on_stdio_is_answered_in_one_line_and_its_writes_keep_their_order() {
    let (pads, program) = pad_with_text().await;
    let opening = || initialize("batcher", WITH_BATCHES);

    let lines = [json!([initialized()]), mixed_batch()];
    let replies = over_stdio(&program, opening(), &lines).await;
    assert_eq!(replies.len(), 1, "{replies:?}");
    assert_answers_mixed_batch(&replies[0]);

    let writes = json!([append(1, " a"), append(2, " b"), append(3, " c")]);
    over_stdio(&program, opening(), &[writes]).await;
    assert_eq!(pads.text(PAD).await.unwrap(), "old one a b c");
}

#[tokio::test]
async fn a_batch_does_not_wait_for_a_cancelled_request() {
    let (_pads, program) = pad_with_text().await;
    let batch = json!([
        call(1, "get_document_changes", json!({"id": PAD, "wait_seconds": 50})),
        {"jsonrpc": "2.0", "id": 2, "method": "ping"},
        {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}},
    ]);
    assert_eq!(
        over_stdio(&program, initialize("batcher", WITH_BATCHES), &[batch]).await,
        [json!([{"jsonrpc": "2.0", "id": 2, "result": {}}])]
    );
}

#[tokio::test]
async fn a_batch_over_http_is_answered_as_one_array() {
    let (pads, program) = pad_with_text().await;
    let server = program.serve_http("RUSTPAD").await.unwrap();
    let mut client = HttpClient::new(&server)
        .open(initialize("batcher", WITH_BATCHES))
        .await;

    assert_answers_mixed_batch(&client.ask(&mixed_batch()).await);
    assert_eq!(client.post(&json!([initialized()])).await.status(), 202);
    client.session = Some("ended".to_owned());
    assert_eq!(client.post(&mixed_batch()).await.status(), 404);
    assert_eq!(pads.text(PAD).await.unwrap(), "old one");
}

#[tokio::test]
async fn a_batch_is_refused_whole_if_it_is_unsound_or_its_revision_has_none() {
    let (pads, program) = pad_with_text().await;
    let server = program.serve_http("RUSTPAD").await.unwrap();
    let too_many: Value = (0..101).map(|id| append(id, "x")).collect();
    for (revision, batch, reason) in [
        (LATEST_HANDSHAKE, json!([append(1, "x")]), WITH_BATCHES),
        (WITH_BATCHES, json!([]), "1 to 100"),
        (WITH_BATCHES, too_many, "1 to 100"),
        (
            WITH_BATCHES,
            json!([append(1, "x"), append(1, "y")]),
            "same id",
        ),
    ] {
        let opening = initialize("batcher", revision);
        let client = HttpClient::new(&server).open(opening.clone()).await;
        let request = client.request(reqwest::Method::POST).json(&batch);
        let request = request.header("mcp-protocol-version", revision);
        let response = request.send().await.unwrap();
        assert_eq!(response.status(), 400);
        mentions(&response.text().await.unwrap(), [reason]);
        let replies = over_stdio(&program, opening, &[batch]).await;
        mentions(&replies[0].to_string(), [reason]);
    }
    assert_eq!(pads.text(PAD).await.unwrap(), "old");
}
