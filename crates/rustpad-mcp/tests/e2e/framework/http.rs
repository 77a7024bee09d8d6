//! Streamable HTTP: who is let in, and that calls behave as on stdio.

use futures_util::future::join_all;
use harness::{Dialog, Era, HttpServer};
use sandbox::loopback_client;
use serde_json::json;

use super::setup::{PAD, pad_with_text, rewrite};
use crate::support::{mentions, program};

/// Tries to open a session with these headers on top of the right ones, and gives the status.
async fn open_session(
    server: &HttpServer,
    headers: &[(&'static str, &str)],
    padding: usize,
) -> u16 {
    let client = json!({"name": " ".repeat(padding), "version": "0"});
    let parameters =
        json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let request = loopback_client()
        .build()
        .unwrap()
        .post(&server.url)
        .bearer_auth(server.token)
        .header("accept", "application/json, text/event-stream")
        .json(&json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": parameters}))
        .headers(
            headers
                .iter()
                .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
                .collect(),
        );
    request.send().await.unwrap().status().as_u16()
}

#[tokio::test]
async fn it_does_not_start_without_a_long_token() {
    for token in ["", "hunter2"] {
        let run = program("")
            .env("RUSTPAD_HTTP_ADDR", "127.0.0.1:0")
            .env("RUSTPAD_HTTP_TOKEN", token)
            .run(&[], "")
            .await
            .unwrap();
        assert_eq!(run.code, Some(1));
        mentions(&run.stderr, ["RUSTPAD_HTTP_TOKEN", "32"]);
    }
}

#[tokio::test]
async fn the_token_the_host_and_the_origin_are_checked() {
    let server = program("").serve_http("RUSTPAD").await.unwrap();
    let almost = format!("Bearer {}x", server.token);
    for (header, status) in [
        (("authorization", ""), 401),
        (("authorization", &almost), 401),
        (("host", "mcp.test"), 403),
        (("origin", "https://mcp.test"), 403),
        (("origin", "null"), 403),
        (("origin", "http://localhost:6274"), 200),
        (("host", "[::1]:8080"), 200),
    ] {
        assert_eq!(
            open_session(&server, &[header], 0).await,
            status,
            "{header:?}"
        );
    }
    let health = loopback_client()
        .build()
        .unwrap()
        .get(server.url.replace("/mcp", "/healthz"))
        .send()
        .await
        .unwrap();
    assert_eq!(health.status(), 200);

    let named = program("")
        .env("RUSTPAD_HTTP_ALLOWED_HOSTS", " MCP.test ")
        .serve_http("RUSTPAD")
        .await
        .unwrap();
    assert_eq!(
        open_session(
            &named,
            &[("host", "mcp.test"), ("origin", "https://mcp.test")],
            0
        )
        .await,
        200
    );
    assert_eq!(open_session(&named, &[], 0).await, 403);
}

#[tokio::test]
async fn bodies_and_sessions_are_bounded() {
    let server = program("").serve_http("RUSTPAD").await.unwrap();
    assert_eq!(open_session(&server, &[], 4 << 20).await, 413);
    for _ in 0..256 {
        assert_eq!(open_session(&server, &[], 0).await, 200);
    }
    assert_eq!(open_session(&server, &[], 0).await, 503);
}

#[tokio::test]
async fn dialogs_and_tokens_work_in_both_eras() {
    for era in [Era::Handshake, Era::Stateless] {
        for (dialog, questions) in [(Dialog::Accept, 1), (Dialog::None, 0)] {
            let (pads, program) = pad_with_text().await;
            let client = program
                .era(era)
                .dialog(dialog)
                .serve_http("RUSTPAD")
                .await
                .unwrap()
                .connect()
                .await
                .unwrap();
            client.approved("set_document", rewrite()).await.ok();
            assert_eq!(
                (
                    pads.text(PAD).await.unwrap().as_str(),
                    client.questions().len()
                ),
                ("new", questions)
            );
        }
    }
}

#[tokio::test]
async fn fifty_clients_at_once_each_get_their_own_answers() {
    let (pads, program) = pad_with_text().await;
    let server = &program.serve_http("RUSTPAD").await.unwrap();
    join_all((0..50).map(async |number| {
        let client = server.connect().await.unwrap();
        let own = format!("pad-{number}");
        client
            .call("create_document", json!({"id": own, "text": "draft"}))
            .await
            .ok();
        client
            .approved("set_document", json!({"id": own, "text": own}))
            .await
            .ok();
        client
            .call(
                "append_to_document",
                json!({"id": PAD, "text": format!("[{number}]")}),
            )
            .await
            .ok();
        assert_eq!(
            client
                .call("get_document", json!({"id": own}))
                .await
                .ok()
                .body(),
            own
        );
    }))
    .await;

    let shared = pads.text(PAD).await.unwrap();
    assert!(
        (0..50).all(|number| shared.matches(&format!("[{number}]")).count() == 1),
        "{shared}"
    );
    assert!(
        server
            .process
            .peak_memory()
            .is_none_or(|bytes| bytes < 100_000_000)
    );
}

#[cfg(unix)]
#[tokio::test]
async fn sigterm_lets_a_running_write_finish_and_refuses_new_calls() {
    let (pads, program) = pad_with_text().await;
    let server = program.serve_http("RUSTPAD").await.unwrap();
    let client = server.connect().await.unwrap();
    let held = pads.hold_next_edit();
    let stop = async {
        held.reached().await.unwrap();
        server.process.terminate().await.unwrap();
        while !client
            .call("get_stats", json!({}))
            .await
            .text
            .contains("shutting down")
        {}
        held.release();
    };

    tokio::join!(
        client.call("append_to_document", json!({"id": PAD, "text": " news"})),
        stop
    )
    .0
    .ok();

    assert_eq!(pads.text(PAD).await.unwrap(), "old news");
    assert!(server.process.exit_status().await.unwrap().success());
}
