//! What particular faults are called. Every tool meets every fault in `stress`.

use futures_util::future::join_all;
use sandbox::{
    Fault, When,
    rustpad::{Options, SocketFault},
};
use serde_json::json;

use crate::support::{Desk, mentions};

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
