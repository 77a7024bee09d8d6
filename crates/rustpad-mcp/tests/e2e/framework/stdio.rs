//! Starting, filtering and stopping a stdio server.

use harness::reference;
use rmcp::model::ReadResourceRequestParams;
use sandbox::{Fault, When};
use serde_json::{Value, json};

use super::setup::{PAD, pad_with_text, rewrite};
use crate::support::{mentions, program};

#[tokio::test]
async fn without_a_url_it_lists_its_tools_and_each_call_gives_the_steps() {
    let client = program("").start().await.unwrap();
    assert_eq!(client.tools().len(), 13);
    mentions(
        &client.call("get_stats", json!({})).await.error(),
        ["set RUSTPAD_URL", "https://rustpad.example.net"],
    );
}

#[tokio::test]
async fn a_fatal_setting_exits_with_1_and_a_silent_client_with_0() {
    for (variable, value) in [
        ("RUSTPAD_URL", "https://me:hunter2@pad.test"),
        ("ELICITATION", "0"),
        ("RUSTPAD_DENY_TOOLS", "*"),
    ] {
        let run = program("").env(variable, value).run(&[], "").await.unwrap();
        assert_eq!((run.code, run.stdout.as_str()), (Some(1), ""));
        assert!(
            run.stderr.contains(variable) && !run.stderr.contains("hunter2"),
            "{}",
            run.stderr
        );
    }
    let run = program("http://127.0.0.1").run(&[], "").await.unwrap();
    assert_eq!(
        (run.code, run.stdout.as_str(), run.stderr.as_str()),
        (Some(0), "", "")
    );
}

#[tokio::test]
async fn a_filtered_tool_has_no_back_door() {
    let (pads, program) = pad_with_text().await;
    let client = program
        .env("RUSTPAD_READ_ONLY", "1")
        .env("RUSTPAD_DENY_TOOLS", "get_document")
        .start()
        .await
        .unwrap();

    assert_eq!(
        client.tool_names(),
        [
            "get_document_info",
            "get_stats",
            "get_document_changes",
            "list_documents"
        ]
    );
    mentions(
        &client.approved("set_document", rewrite()).await.error(),
        ["Unknown tool"],
    );
    assert!(
        client
            .peer()
            .read_resource(ReadResourceRequestParams::new(format!(
                "rustpad://pad/{PAD}"
            )))
            .await
            .is_err()
    );
    assert_eq!(pads.wire().request_count(), 0);
}

#[tokio::test]
async fn a_masked_secret_is_never_written_over_the_real_text() {
    let (pads, program) = pad_with_text().await;
    let text = "owner: ada@pads.example.net\nstage: staging\n";
    pads.write("roles", text).await.unwrap();
    let headers = r#"{"X-User": "ada@pads.example.net", "X-Stage": "staging"}"#;
    let client = program
        .env("RUSTPAD_HEADERS", headers)
        .start()
        .await
        .unwrap();

    let read = client
        .call("get_document", json!({"id": "roles"}))
        .await
        .ok();
    assert_eq!(read.body(), "owner: [redacted:mcp]\nstage: staging\n");
    let rewrite = json!({"id": "roles", "text": read.body().replace("owner", "Owner")});
    mentions(
        &client.approved("set_document", rewrite).await.error(),
        ["[redacted:mcp]", "Nothing was changed"],
    );
    assert_eq!(pads.text("roles").await.unwrap(), text);

    // The lines of a miss are there to be copied.
    let miss = json!({"id": "roles", "search": "stage:  staging", "replace": ""});
    mentions(
        &client.call("replace_in_document", miss).await.error(),
        ["2: stage: staging"],
    );
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn secrets_leave_the_environment_that_others_can_read() {
    let secrets = [
        ("RUSTPAD_TOKEN", "hunter2"),
        ("RUSTPAD_HEADERS", r#"{"Key": "hunter2"}"#),
        ("RUSTPAD_HTTP_TOKEN", "hunter2"),
    ];
    let program = secrets
        .into_iter()
        .fold(program("http://127.0.0.1"), |program, (name, value)| {
            program.env(name, value)
        });
    let visible = program
        .start()
        .await
        .unwrap()
        .process()
        .visible_environment()
        .unwrap();
    assert!(
        visible.contains("RUSTPAD_URL=http") && !visible.contains("hunter2"),
        "{visible}"
    );
}

#[tokio::test]
async fn the_tool_reference_is_current() {
    let section = reference::section(
        &program("").env("RUSTPAD_EXTRA_TOOLS", ""),
        "rustpad-mcp",
        "RUSTPAD",
    )
    .await
    .unwrap();
    assert!(
        include_str!("../../../../../docs/tools.md").contains(&section),
        "run `cargo xtask docs`"
    );
}

/// Whatever is still running when the transport's patience ends gets no answer at all.
#[tokio::test]
async fn when_stdin_ends_waits_and_hung_reads_end_and_a_write_is_still_made() {
    let (pads, program) = pad_with_text().await;
    let stats = When::next().of("GET /api/stats");
    pads.wire().inject(stats, Fault::NoAnswer);
    let uri = format!("rustpad://pad/{PAD}");
    let call = |name: &str, arguments: Value| {
        ("tools/call", json!({"name": name, "arguments": arguments}))
    };
    let requests = [
        call("get_stats", json!({})),
        call(
            "get_document_changes",
            json!({"id": PAD, "wait_seconds": 50}),
        ),
        (
            "subscriptions/listen",
            json!({"notifications": {"resourceSubscriptions": [uri]}}),
        ),
        call("append_to_document", json!({"id": "other", "text": "last"})),
    ];
    let mut input = String::new();
    for (id, (method, mut params)) in requests.into_iter().enumerate() {
        params["_meta"] = stateless();
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        input.extend([request.to_string().as_str(), "\n"]);
    }

    let run = program.clock_speed(3).run(&[], &input).await.unwrap();

    assert_eq!(run.code, Some(0));
    let answer = |id: usize| {
        let is_it = |line: &&str| serde_json::from_str::<Value>(line).unwrap()["id"] == id;
        run.stdout
            .lines()
            .find(is_it)
            .unwrap_or_else(|| panic!("{id} is unanswered: {run:?}"))
    };
    mentions(answer(0), ["shutting down"]);
    mentions(answer(1), [r#""result""#]);
    mentions(answer(2), [r#""resultType":"complete""#]);
    assert_eq!(pads.text("other").await.unwrap(), "last");
}

fn stateless() -> Value {
    json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    })
}

#[cfg(unix)]
#[tokio::test]
async fn a_listener_hears_of_the_pad_and_gets_a_result_when_the_server_stops() {
    use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

    let (_pads, program) = pad_with_text().await;
    let mut child = program.command().spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines();
    let process = harness::Process::watch(child).unwrap();
    let uri = format!("rustpad://pad/{PAD}");
    let listen = json!({"jsonrpc": "2.0", "id": 7, "method": "subscriptions/listen", "params": {
        "notifications": {"resourceSubscriptions": [uri]},
        "_meta": stateless(),
    }});
    input
        .write_all(format!("{listen}\n").as_bytes())
        .await
        .unwrap();

    let mut next = async || output.next_line().await.unwrap().unwrap();
    mentions(&next().await, ["subscriptions/acknowledged", &uri]);
    mentions(&next().await, ["resources/updated", &uri]);
    process.terminate().await.unwrap();
    mentions(&next().await, [r#""id":7"#, r#""resultType":"complete""#]);
}
