//! Slow links, dropped sockets and proxies.

use std::time::Duration;

use futures_util::FutureExt;
use serde_json::json;
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::TcpListener,
    sync::oneshot,
};

use crate::{
    proxy::{OnEdit, Switches},
    support::{Session, mentions, program},
};

#[tokio::test]
async fn a_log_that_comes_late_is_not_taken_for_an_empty_pad() {
    let (session, _proxy) = Session::behind(Switches {
        opening_delay: Duration::from_secs(1),
        ..Switches::default()
    })
    .await;
    session
        .pads
        .write(&session.id, &"123456789\n".repeat(10_000))
        .await
        .unwrap();
    mentions(
        &session
            .ask("set_document", json!({"text": "new"}))
            .await
            .text,
        ["of its 100000 characters"],
    );
    assert_eq!(session.text().await.len(), 100_000);
}

#[tokio::test]
async fn an_edit_whose_socket_drops_lands_exactly_once() {
    let (session, proxy) = Session::behind(Switches::default()).await;
    for (fault, text) in [
        (OnEdit::late(300), "a"),
        (OnEdit::Lose, "b"),
        (OnEdit::late(0), "c"),
        (OnEdit::late(300), "d"),
        (OnEdit::Lose, "e"),
    ] {
        proxy.on_next_edit(fault);
        let written = session
            .ok("append_to_document", json!({"text": text}))
            .await;
        assert_eq!(written["version"], session.version().await);
    }
    assert_eq!(session.text().await, "abcde");
}

#[tokio::test]
async fn an_edit_that_may_still_land_is_reported_as_unknown_and_not_repeated() {
    let (session, proxy) = Session::behind_at_speed(Switches::default(), 5).await;
    let person = session.person("Ada").await;
    let (release, released) = oneshot::channel::<()>();
    proxy.on_next_edit(OnEdit::DropAndDeliver(released.map(drop).boxed()));
    mentions(
        &session
            .error("append_to_document", json!({"text": "once"}))
            .await,
        ["unknown", "Read the pad"],
    );
    drop(release);
    person.wait_until(|view| view.revision > 0).await.unwrap();
    session.ok("append_to_document", json!({"text": "!"})).await;
    assert_eq!(session.text().await, "once!");
}

#[tokio::test]
async fn without_websockets_reading_works_and_writes_name_the_cause() {
    let (session, _proxy) = Session::behind(Switches {
        strip_upgrades: true,
        ..Switches::default()
    })
    .await;
    session.pads.write(&session.id, "text").await.unwrap();
    assert_eq!(
        session.read(json!({"find": "TEXT"})).await.field("matches"),
        "1"
    );
    let rest = json!({"offset": 2, "version": session.version().await});
    assert_eq!(session.read(rest).await.body, "xt");
    let error = session
        .error("append_to_document", json!({"text": "!"}))
        .await;
    mentions(
        &error,
        ["WebSocket upgrade", "proxy", "Nothing was changed"],
    );
}

#[tokio::test]
async fn a_sub_path_is_kept_in_requests_and_links() {
    let (session, proxy) = Session::behind(Switches {
        sub_path: "/tools/pad",
        ..Switches::default()
    })
    .await;
    let link = session.ok("create_document", json!({"text": "here"})).await["url"].clone();
    assert_eq!(link, format!("{}/#{}", proxy.url, session.id));
    for id in [
        link.as_str().unwrap(),
        &link.as_str().unwrap().replace("/tools/pad", ""),
    ] {
        assert_eq!(session.read(json!({"id": id})).await.body, "here");
    }
    assert!(session.ok("get_stats", json!({})).await["pads_in_memory"].is_u64());
}

#[tokio::test]
async fn a_server_that_drops_large_edits_is_suspected_of_the_old_limit() {
    let (session, _proxy) = Session::behind(Switches {
        max_edit_bytes: Some(100_000),
        ..Switches::default()
    })
    .await;
    mentions(
        &session
            .error("set_document", json!({"text": "x".repeat(120_000)}))
            .await,
        ["100 KB", "Nothing was changed"],
    );
    session.ok("set_document", json!({"text": "short"})).await;
    assert_eq!(session.text().await, "short");
}

#[tokio::test]
async fn a_socket_that_died_in_silence_is_replaced_before_the_edit_is_sent() {
    let (session, proxy) = Session::behind_at_speed(Switches::default(), 5).await;
    session.ok("append_to_document", json!({"text": "a"})).await;
    proxy.freeze_sockets();
    session.person("Ada").await.append("b").await.unwrap();
    session.ok("append_to_document", json!({"text": "c"})).await;
    assert_eq!(session.text().await, "abc");
}

#[tokio::test]
async fn a_bare_401_is_taken_for_a_proxy_that_wants_a_login() {
    let proxy = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", proxy.local_addr().unwrap());
    let client = program(&url).start().await.unwrap();
    let refuse = async {
        let mut lines = BufReader::new(proxy.accept().await.unwrap().0).lines();
        while !lines.next_line().await.unwrap().unwrap().is_empty() {}
        let reply = b"HTTP/1.1 401 Unauthorized\r\ncontent-length: 0\r\n\r\n";
        lines.get_mut().write_all(reply).await.unwrap();
    };
    let (outcome, ()) = tokio::join!(client.call("get_document", json!({"id": "a"})), refuse);
    mentions(&outcome.error(), ["401", "RUSTPAD_HEADERS"]);
}
