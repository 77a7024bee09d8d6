//! What real clients send, and what they do with results.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;

use super::{
    raw::{HttpClient, LATEST_HANDSHAKE, call, initialize, initialized, over_stdio, text},
    setup::{PAD, pad_with_text, rewrite},
};
use crate::support::mentions;

#[tokio::test]
async fn the_last_request_on_stdin_needs_no_line_end() {
    let (pads, program) = pad_with_text().await;
    let last = call(1, "append_to_document", json!({"id": PAD, "text": " news"}));
    let opening = initialize("script", LATEST_HANDSHAKE);
    let input = format!("{opening}\n{}\n{last}", initialized());

    let run = program.run(&[], &input).await.unwrap();

    mentions(run.stdout.lines().nth(1).unwrap(), [r#""id":1"#, "version"]);
    assert_eq!(pads.text(PAD).await.unwrap(), "old news");
}

#[tokio::test]
async fn the_waits_of_130_clients_that_vanish_end_with_them() {
    let (pads, program) = pad_with_text().await;
    let server = program.serve_http("RUSTPAD").await.unwrap();
    let mut client = HttpClient::new(&server);
    client.accept = "application/json, text/event-stream";
    let opening = || initialize("phone", LATEST_HANDSHAKE);
    let streams = join_all((0..130).map(async |number| {
        let wait = json!({"id": format!("pad-{number}"), "wait_seconds": 50});
        let client = client.clone().open(opening()).await;
        client.post(&call(1, "get_document_changes", wait)).await
    }))
    .await;
    let all_taken = async {
        while pads.open_sockets() < 128 {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(30), all_taken)
        .await
        .unwrap();

    drop(streams);

    pads.wait_for_sockets(8).await.unwrap();
    let news = json!({"id": PAD, "text": " news"});
    let other = server.connect().await.unwrap();
    other.call("append_to_document", news).await.ok();
}

#[tokio::test]
async fn a_client_that_names_no_event_stream_gets_json_with_or_without_a_trailing_slash() {
    let (_pads, program) = pad_with_text().await;
    let server = program.serve_http("RUSTPAD").await.unwrap();
    let read = call(1, "get_document", json!({"id": PAD}));
    for (accept, slash) in [
        ("application/json", ""),
        ("*/*", "/"),
        ("", ""),
        (
            "Application/JSON; charset=utf-8, text/event-stream;q=0",
            "/",
        ),
    ] {
        let mut client = HttpClient::new(&server);
        client.accept = accept;
        client.url.push_str(slash);
        let opening = initialize("dify", LATEST_HANDSHAKE);
        assert!(client.ask(&opening).await["result"].is_object());
        let client = client.open(opening).await;
        assert!(text(&client.ask(&read).await).ends_with("\n\nold"));
    }
    let mut browser = HttpClient::new(&server);
    browser.accept = "text/html";
    assert_eq!(browser.post(&read).await.status(), 406);
}

#[tokio::test]
async fn a_dialog_is_streamed_if_that_is_acceptable_and_is_a_token_otherwise() {
    let (pads, program) = pad_with_text().await;
    let server = program.serve_http("RUSTPAD").await.unwrap();
    let mut opening = initialize("dify", LATEST_HANDSHAKE);
    opening["params"]["capabilities"] = json!({"elicitation": {}});
    let mut client = HttpClient::new(&server).open(opening).await;

    let refusal = client.ask(&call(1, "set_document", rewrite())).await;
    mentions(text(&refusal), ["confirm_token"]);

    client.accept = "*/*";
    let mut stream = client.post(&call(2, "set_document", rewrite())).await;
    let event = stream.chunk().await.unwrap().unwrap();
    mentions(str::from_utf8(&event).unwrap(), ["elicitation/create"]);
    assert_eq!(pads.text(PAD).await.unwrap(), "old");
}

#[tokio::test]
async fn only_the_keys_that_n8n_adds_are_passed_over() {
    let (_pads, program) = pad_with_text().await;
    let client = program.start().await.unwrap();
    let mut arguments = json!({
        "id": PAD,
        "toolCallId": "call_1",
        "sessionId": "5f0c",
        "chatInput": "read my notes",
        "action": "sendMessage",
        "tool": "get_document",
    });
    let read = client.call("get_document", arguments.clone()).await.ok();
    assert_eq!(read.body(), "old");

    arguments["lines"] = 3.into();
    let unknown = client.call("get_document", arguments).await;
    mentions(&unknown.error(), ["`lines` is not an argument"]);
    let invented = json!({"id": PAD, "action": "delete"});
    let unknown = client.call("get_document", invented).await;
    mentions(&unknown.error(), ["`action` is not an argument"]);
}

#[tokio::test]
async fn a_client_that_cuts_long_results_gets_slices_that_it_shows_whole() {
    let (pads, program) = pad_with_text().await;
    pads.write("latin", &"a".repeat(90_000)).await.unwrap();
    pads.write("kanji", &"字".repeat(90_000)).await.unwrap();
    for (client, arguments, chars) in [
        ("other", json!({"id": "kanji"}), 90_000),
        ("gemini-cli-mcp-client", json!({"id": "latin"}), 30_000),
        ("codex-mcp-client", json!({"id": "kanji"}), 10_000),
        (
            "codex-mcp-client",
            json!({"id": "latin", "max_chars": 80_000}),
            80_000,
        ),
    ] {
        let read = call(1, "get_document", arguments);
        let replies = over_stdio(&program, initialize(client, LATEST_HANDSHAKE), &[read]).await;
        let (header, body) = text(&replies[0]).rsplit_once("\n\n").unwrap();
        assert_eq!(body.chars().count(), chars, "{client}");
        assert_eq!(header.contains(&format!("offset={chars}")), chars < 90_000);
    }
}
