//! What must, and what must never, reach a client or the log.

use harness::{Dialog, Program};
use sandbox::rustpad::{Options, StandIn};
use serde_json::json;

use crate::support::mentions;

const SECRET: &str = "9081726354009081726354";

async fn pad_with_secret() -> (StandIn, Program) {
    let pads = StandIn::start(Options::default()).unwrap();
    pads.write("diary", &format!("key {SECRET} end"))
        .await
        .unwrap();
    let program = Program::new(env!("CARGO_BIN_EXE_rustpad-mcp"))
        .env("RUSTPAD_URL", pads.url())
        .env("RUSTPAD_HEADERS", json!({"X-Key": SECRET}).to_string());
    (pads, program)
}

#[tokio::test]
async fn a_secret_read_in_slices_is_masked_in_each() {
    let (_pads, program) = pad_with_secret().await;
    let client = program.start().await.unwrap();

    let mut slices = Vec::new();
    for offset in [0, 10, 20] {
        let slice = json!({"id": "diary", "offset": offset, "max_chars": 10});
        slices.push(
            client
                .call("get_document", slice)
                .await
                .ok()
                .body()
                .to_owned(),
        );
    }

    assert_eq!(
        slices,
        ["key [redacted:mcp]", "[redacted:mcp]", "[redacted:mcp] end"]
    );
}

#[tokio::test]
async fn a_secret_is_masked_where_a_selection_a_diff_or_a_dialog_cuts_it() {
    let (pads, program) = pad_with_secret().await;
    let secret = SECRET.repeat(30) + "x";
    let program = program
        .env("RUSTPAD_HEADERS", json!({"X-Key": secret}).to_string())
        .env("RUSTPAD_EXTRA_TOOLS", "true")
        .dialog(Dialog::Decline);
    let client = program.start().await.unwrap();
    let empty = client.call("get_document", json!({"id": "long"})).await;
    let text = format!("{}\n{secret}", "-".repeat(195_900));
    pads.write("long", &text).await.unwrap();
    let person = pads.person("long", "Ada").await.unwrap();
    person.select(176_000..196_500).await.unwrap();

    let since = json!({"id": "long", "since_version": empty.header("version")});
    let diff = client.call("get_document_changes", since).await.ok();
    let info = client
        .call("get_document_info", json!({"id": "long"}))
        .await
        .ok();
    let removal = json!({"id": "long", "text": ""});
    client.call("set_document", removal).await.error();

    for shown in [diff.text, info.text, client.questions().concat()] {
        assert!(shown.contains("[redacted:mcp]…") && !shown.contains(SECRET));
    }
}

#[tokio::test]
async fn an_extra_tool_names_its_switch_and_a_filtered_one_stays_unknown() {
    let (_pads, program) = pad_with_secret().await;
    let program = program.env("RUSTPAD_DENY_TOOLS", "revert_document,get_stats");
    let client = program.start().await.unwrap();

    let error = client.call("edit_document", json!({})).await.error();
    mentions(&error, ["-32602", "RUSTPAD_EXTRA_TOOLS=true"]);
    for filtered in ["revert_document", "get_stats"] {
        let error = client.call(filtered, json!({})).await.error();
        mentions(&error, ["-32602", "Unknown tool"]);
    }
}

#[tokio::test]
async fn the_debug_log_has_each_call_and_request_and_nobodys_text() {
    let (_pads, program) = pad_with_secret().await;
    let append = [
        "call",
        "append_to_document",
        "--id",
        "diary",
        "--text",
        "confession",
    ];

    let quiet = program.run(&append, "").await.unwrap();
    let logged = program
        .env("RUSTPAD_LOG", "debug")
        .run(&append, "")
        .await
        .unwrap();

    assert_eq!(quiet.stderr, "");
    mentions(
        &logged.stderr,
        [
            "request GET /api/socket/: 101 in ",
            "call append_to_document: ok in ",
        ],
    );
    for private in ["diary", "confession", SECRET] {
        assert!(!logged.stderr.contains(private), "{}", logged.stderr);
    }
}
