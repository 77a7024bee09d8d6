//! What particular faults are called. Every tool meets every fault in `stress`.

use futures_util::future::join_all;
use sandbox::{
    Fault, When,
    rustpad::{Options, SocketFault},
};
use serde_json::json;

use crate::support::{Session, mentions};

#[tokio::test]
async fn a_bad_log_is_named_and_never_written_to() {
    let session = Session::on_stand_in(Options::default()).await;
    let session = session
        .with_new_server(|program| program.clock_speed(5))
        .await;
    for (fault, causes) in [
        (SocketFault::MalformedLog, &["not valid JSON"][..]),
        (SocketFault::InconsistentLog, &["does not fit"]),
        (SocketFault::GappedLog, &["a gap"]),
        // Whichever comes first, the ceiling or the deadline.
        (SocketFault::EndlessLog, &["64 MB", "3 s"]),
        (SocketFault::EndlessMessage, &["64 MB", "3 s"]),
    ] {
        session.stand_in().fail_socket(fault);
        let error = session
            .error("append_to_document", json!({"text": "x"}))
            .await;
        assert!(causes.iter().any(|cause| error.contains(cause)), "{error}");
    }
    session.ok("append_to_document", json!({"text": "x"})).await;
    assert_eq!(session.text().await, "x");
}

#[tokio::test]
async fn a_login_page_is_never_taken_for_the_text() {
    let session = Session::on_stand_in(Options::default()).await;
    session
        .stand_in()
        .wire()
        .inject(When::next(), Fault::LoginPage);
    mentions(
        &session.error("get_document", json!({})).await,
        ["login page"],
    );
}

#[tokio::test]
async fn an_older_release_is_named_when_it_drops_a_small_append_to_a_full_pad() {
    let session = Session::on_stand_in(Options {
        max_chars: Options::OLD_MAX_CHARS,
        ..Options::default()
    })
    .await;
    session
        .ok(
            "create_document",
            json!({"text": "x".repeat(Options::OLD_MAX_CHARS)}),
        )
        .await;
    mentions(
        &session
            .error("append_to_document", json!({"text": "y"}))
            .await,
        ["100 KB", "Nothing was changed"],
    );
}

#[tokio::test]
async fn sockets_are_reused_and_few_stay_open() {
    let session = Session::on_stand_in(Options::default()).await;
    for _ in 0..5 {
        session.ok("append_to_document", json!({"text": "x"})).await;
    }
    assert_eq!(session.stand_in().wire().request_count(), 1);

    join_all((0..200).map(|n| {
        session.ok(
            "append_to_document",
            json!({"id": format!("pad{n}"), "text": "x"}),
        )
    }))
    .await;
    session.stand_in().wait_for_sockets(8).await.unwrap();
}
