//! A message that is too large or cannot be read gets an error, and the session goes on.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use stress::{Scene, limits::MEMORY_CAP};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpStream,
};

use super::scene::{PAD, Pads};
use crate::support::mentions;

const TEN_LIMITS: usize = 40 << 20;
const OPENING: &str = r#"{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"0"}}}"#;

/// With the id last, as the TypeScript client sends it. `text` is JSON, or is meant to be.
fn append(id: u32, text: &str) -> String {
    let parameters =
        format!(r#"{{"name":"append_to_document","arguments":{{"id":"{PAD}","text":{text}}}}}"#);
    format!(r#"{{"method":"tools/call","params":{parameters},"jsonrpc":"2.0","id":{id}}}"#)
}

#[tokio::test]
async fn on_stdio_every_caller_gets_an_answer() -> Result<()> {
    let pads = Pads::set_up().await?;
    let before = pads.facts().await?;
    let refused = [
        (
            append(1, &format!(r#""\"}}{}""#, "x".repeat(TEN_LIMITS))),
            json!(1),
            "4 MB",
        ),
        (append(2, r#""half \ud83d""#), json!(2), "surrogate"),
        (append(3, "unquoted"), json!(3), "not valid JSON"),
        (
            append(4, &("[".repeat(100_000) + &"]".repeat(100_000))),
            json!(4),
            "recursion limit",
        ),
        (
            r#"{"jsonrpc":"2.0","id":"cut","method":"tools/call","params":{"name":"get_"#
                .to_owned(),
            json!("cut"),
            "not valid JSON",
        ),
        (
            r#"{"id":6,"method":"ping"}"#.to_owned(),
            json!(6),
            "JSON-RPC",
        ),
        ("hello".to_owned(), Value::Null, "not valid JSON"),
    ];
    let unanswered = [
        "",
        " \r",
        r#"{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"reason":"\ud83d"}}"#,
    ];
    let mut lines = vec![OPENING];
    lines.extend(
        refused
            .iter()
            .map(|(line, ..)| line.as_str())
            .chain(unanswered),
    );
    lines.push("\u{feff}{\"jsonrpc\":\"2.0\",\"id\":9,\"method\":\"ping\"}\r\n");

    let run = pads
        .program()
        .memory_cap(MEMORY_CAP)
        .run(&[], &lines.join("\n"))
        .await?;

    let replies: Vec<Value> = run
        .stdout
        .lines()
        .map(serde_json::from_str)
        .collect::<Result<_, _>>()?;
    assert_eq!(
        (run.code, replies.len()),
        (Some(0), refused.len() + 2),
        "{run:?}"
    );
    for (reply, (_, id, words)) in replies[1..].iter().zip(refused) {
        assert_eq!(reply["id"], id);
        mentions(&reply["error"].to_string(), [words, "Nothing was changed"]);
    }
    assert_eq!(
        replies.last(),
        Some(&json!({"jsonrpc": "2.0", "id": 9, "result": {}}))
    );
    assert_eq!(pads.facts().await?, before);
    Ok(())
}

#[tokio::test]
async fn over_http_the_status_says_so() -> Result<()> {
    let pads = Pads::set_up().await?;
    let server = pads
        .program()
        .memory_cap(MEMORY_CAP)
        .serve_http(Pads::PREFIX)
        .await?;
    let host = url::Url::parse(&server.url)?.authority().to_owned();
    for (body, status) in [
        (append(1, &format!("{:?}", "x".repeat(TEN_LIMITS))), " 413 "),
        (append(2, r#""half \ud83d""#), " 4"),
        (append(3, "unquoted"), " 4"),
    ] {
        // By hand, because a client library may report the refused upload in place of the reply.
        let request = format!(
            "POST /mcp HTTP/1.1\r\nHost: {host}\r\nAuthorization: Bearer {}\r\nContent-Type: application/json\r\n\
             Accept: application/json, text/event-stream\r\nContent-Length: {}\r\n\r\n{body}",
            server.token,
            body.len()
        );
        let (reply, mut upload) = TcpStream::connect(&host).await?.into_split();
        let mut reply = BufReader::new(reply).lines();
        let (_, line) = tokio::join!(upload.write_all(request.as_bytes()), reply.next_line());
        mentions(&line?.context("no reply")?, [status]);
    }
    pads.check_server(&server.connect().await?).await
}

#[tokio::test]
async fn the_command_line_stops_reading() -> Result<()> {
    let program = Pads::set_up().await?.program().memory_cap(MEMORY_CAP);
    let run = program
        .run(
            &["call", "create_document", "--text", "-"],
            &"x".repeat(TEN_LIMITS),
        )
        .await?;
    assert_eq!(run.code, Some(2));
    mentions(&run.stderr, ["--text", "4 MB", "Nothing was changed"]);
    Ok(())
}
