//! Each fault costs at most one call, which tells the truth, and the next call works.

use futures_util::future::join_all;
use sandbox::{
    Fault, When,
    rustpad::{Options, SocketFault},
};
use serde_json::{Value, json};

use crate::support::{Desk, mentions};

const BEFORE: &str = "one two";

/// Each tool's arguments, and the text that it leaves if it succeeds.
fn calls(empty_version: &str) -> [(&'static str, Value, &'static str); 11] {
    [
        ("get_document", json!({}), BEFORE),
        ("get_document_info", json!({}), BEFORE),
        ("get_document_changes", json!({}), BEFORE),
        ("get_stats", json!({}), BEFORE),
        ("set_language", json!({"language": "go"}), BEFORE),
        ("create_document", json!({"text": BEFORE}), BEFORE),
        ("append_to_document", json!({"text": "!"}), "one two!"),
        (
            "replace_in_document",
            json!({"search": "one", "replace": "one one"}),
            "one one two",
        ),
        (
            "edit_document",
            json!({"edits": [{"search": "two", "replace": "two two"}]}),
            "one two two",
        ),
        (
            "set_document",
            json!({"text": "one two three"}),
            "one two three",
        ),
        ("revert_document", json!({"to_version": empty_version}), ""),
    ]
}

/// Runs every tool into the fault that `arm` switches on. A stall takes a whole deadline, so
/// there the tools run side by side, each against a stand-in of its own.
async fn every_tool_survives(
    stalls: bool,
    arm: impl Fn(&sandbox::rustpad::StandIn),
    label: impl std::fmt::Debug,
) {
    let run = async |desk: &Desk, (tool, mut arguments, after): (&str, Value, &str)| {
        let (id, before) = (
            desk.pads.fresh_pad(),
            if tool == "create_document" {
                ""
            } else {
                BEFORE
            },
        );
        desk.pads.write(&id, before).await.unwrap();
        if tool != "get_stats" {
            arguments["id"] = json!(id);
        }
        arm(desk.stand_in());
        let outcome = desk.approving(tool, arguments).await;
        desk.stand_in().heal();

        let expected = if outcome.is_ok() { after } else { before };
        assert_eq!(
            desk.pads.text(&id).await.unwrap(),
            expected,
            "{label:?} {tool}: {outcome:?}"
        );
        if let (Err(error), false) = (&outcome, tool.starts_with("get_")) {
            mentions(error, ["Nothing was changed"]);
        }
        desk.ok("append_to_document", json!({"id": id, "text": "."}))
            .await;
        assert_eq!(
            desk.read(json!({"id": id})).await.body,
            format!("{expected}."),
            "{label:?} {tool}"
        );
    };
    let desk = Desk::on_stand_in(Options::default()).await;
    let calls = calls(&desk.version().await);
    if stalls {
        join_all(
            calls.map(async |call| run(&Desk::on_stand_in(Options::default()).await, call).await),
        )
        .await;
    } else {
        for call in calls {
            run(&desk, call).await;
        }
    }
}

#[tokio::test]
async fn every_tool_survives_every_http_fault() {
    let strike = |fault: Fault| {
        every_tool_survives(
            fault.stalls(),
            move |pads| pads.wire().inject(When::next(), fault),
            fault,
        )
    };
    join_all(Fault::ALL.map(strike)).await;
}

#[tokio::test]
async fn every_tool_survives_every_socket_fault() {
    let strike = |fault| {
        let stalls = matches!(
            fault,
            SocketFault::Silence | SocketFault::StallBeforeEdit | SocketFault::StallAfterEdit
        );
        every_tool_survives(stalls, move |pads| pads.fail_socket(fault), fault)
    };
    // These take too long to run for each tool, and have a test below.
    let endless = [SocketFault::EndlessLog, SocketFault::EndlessMessage];
    join_all(
        SocketFault::ALL
            .into_iter()
            .filter(|fault| !endless.contains(fault))
            .map(strike),
    )
    .await;
}

#[tokio::test]
async fn a_bad_log_is_named_and_never_written_to() {
    let desk = Desk::on_stand_in(Options::default()).await;
    for (fault, causes) in [
        (SocketFault::MalformedLog, &["not valid JSON"][..]),
        (SocketFault::InconsistentLog, &["does not fit"]),
        (SocketFault::GappedLog, &["a gap"]),
        // Whichever comes first, the ceiling or the deadline.
        (SocketFault::EndlessLog, &["64 MB", "15 s"]),
        (SocketFault::EndlessMessage, &["64 MB", "15 s"]),
    ] {
        desk.stand_in().fail_socket(fault);
        let error = desk.error("append_to_document", json!({"text": "x"})).await;
        assert!(causes.iter().any(|cause| error.contains(cause)), "{error}");
    }
    desk.ok("append_to_document", json!({"text": "x"})).await;
    assert_eq!(desk.text().await, "x");
}

#[tokio::test]
async fn a_login_page_is_never_taken_for_the_text() {
    let desk = Desk::on_stand_in(Options::default()).await;
    desk.stand_in()
        .wire()
        .inject(When::next(), Fault::LoginPage);
    mentions(&desk.error("get_document", json!({})).await, ["login page"]);
}

#[tokio::test]
async fn an_older_release_is_named_when_it_drops_a_small_append_to_a_full_pad() {
    let desk = Desk::on_stand_in(Options {
        max_chars: Options::OLD_MAX_CHARS,
        ..Options::default()
    })
    .await;
    desk.ok(
        "create_document",
        json!({"text": "x".repeat(Options::OLD_MAX_CHARS)}),
    )
    .await;
    mentions(
        &desk.error("append_to_document", json!({"text": "y"})).await,
        ["100 KB", "Nothing was changed"],
    );
}

#[tokio::test]
async fn sockets_are_reused_and_few_stay_open() {
    let desk = Desk::on_stand_in(Options::default()).await;
    for _ in 0..5 {
        desk.ok("append_to_document", json!({"text": "x"})).await;
    }
    assert_eq!(desk.stand_in().wire().request_count(), 1);

    join_all((0..200).map(|n| {
        desk.ok(
            "append_to_document",
            json!({"id": format!("pad{n}"), "text": "x"}),
        )
    }))
    .await;
    desk.stand_in().wait_for_sockets(8).await.unwrap();
}
