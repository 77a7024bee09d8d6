//! Faults, oversized input and long use, always against the sandbox.

mod messages;
mod scene;

use anyhow::{Result, ensure};
use serde_json::json;
use stress::{Case, limits, matrix, soak};

use self::scene::{PAD, Pads};

#[tokio::test]
async fn every_tool_survives_every_fault() -> Result<()> {
    matrix::check_every_tool_has_a_case(&Pads::set_up().await?).await?;
    matrix::run(Pads::set_up).await
}

#[tokio::test]
async fn a_shell_sees_no_secret_that_the_instance_echoes() -> Result<()> {
    matrix::check_a_shell_sees_no_secret(&Pads::set_up().await?, &["call", "get_stats"]).await
}

#[tokio::test]
async fn input_at_ten_times_a_limit_is_refused() -> Result<()> {
    let (text, id) = ("x".repeat(2_621_440), "x".repeat(40_960));
    let too_long = [
        Case::new("create_document", json!({"text": text})),
        Case::new("set_document", json!({"id": PAD, "text": text})),
        Case::new("append_to_document", json!({"id": PAD, "text": text})),
        Case::new(
            "replace_in_document",
            json!({"id": PAD, "search": "one", "replace": text}),
        ),
        Case::new(
            "edit_document",
            json!({"id": PAD, "edits": [{"search": "one", "replace": text}]}),
        ),
    ];
    let mut excesses = Vec::from(too_long.map(|case| (case, "262144")));
    excesses.extend([
        (
            Case::new(
                "replace_in_document",
                json!({"id": PAD, "search": text, "replace": ""}),
            ),
            "Nothing was changed",
        ),
        (Case::new("list_documents", json!({"query": id})), "200"),
        (Case::new("get_document", json!({"id": id})), "4096"),
        (
            Case::new("get_document", json!({"id": PAD, "version": text})),
            "not a version",
        ),
        (
            Case::new("set_language", json!({"id": PAD, "language": text})),
            "language",
        ),
    ]);
    limits::run(&Pads::set_up().await?, excesses).await
}

#[tokio::test]
async fn long_use_leaves_memory_flat_and_no_sockets() -> Result<()> {
    soak::run(Pads::set_up, async |_, session, number| {
        let id = format!("pad-{number}");
        let created = session
            .ok(
                "create_document",
                json!({"id": id, "text": "one two\n".repeat(50)}),
            )
            .await?;
        let first = &created.record["version"];
        session
            .ok("append_to_document", json!({"id": id, "text": "three"}))
            .await?;
        session.ok("get_document_info", json!({"id": PAD})).await?;
        session.ok("point_at", json!({"id": id, "line": 2})).await?;
        session
            .ok(
                "get_document_changes",
                json!({"id": id, "since_version": first}),
            )
            .await?;
        session
            .error(
                "replace_in_document",
                json!({"id": id, "search": "four", "replace": ""}),
            )
            .await?;
        session.error("get_document", json!({"pad": id})).await?;
        session
            .unanswered("set_document", json!({"id": id, "text": "never"}))
            .await?;
        session
            .approved("set_document", json!({"id": id, "text": id}))
            .await?;
        let read = session.ok("get_document", json!({"id": id})).await?;
        ensure!(read.body() == id, "{}", read.text);
        session
            .cancelled(
                "get_document_changes",
                json!({"id": id, "since_version": read.header("version"), "wait_seconds": 50}),
            )
            .await?;
        session
            .cancelled(
                "append_to_document",
                json!({"id": format!("{id}-b"), "text": "maybe"}),
            )
            .await
    })
    .await
}
