//! Reading a pad, and naming one.

use serde_json::json;

use crate::support::{Session, mentions};

#[tokio::test]
async fn a_pad_is_read_with_its_version() {
    let session = Session::with_text("one\n\ntwo: <b>\"x\"</b>\n").await;
    let read = session.read(json!({})).await;
    assert_eq!(read.body, "one\n\ntwo: <b>\"x\"</b>\n");
    assert_eq!((read.field("chars"), read.field("lines")), ("21", "3"));
    assert_eq!(
        session.ok("get_document_info", json!({})).await["version"],
        read.field("version")
    );
}

#[tokio::test]
async fn an_unknown_pad_reads_as_empty_and_says_so() {
    let read = Session::new().await.read(json!({})).await;
    assert_eq!(read.body, "");
    mentions(read.field("note"), ["unknown or expired"]);
}

#[tokio::test]
async fn slices_that_end_among_emoji_rejoin_exactly() {
    let text = "a😀👨‍👩‍👧é\n".repeat(5);
    let session = Session::with_text(&text).await;
    let mut rejoined = String::new();
    for offset in (0..45).step_by(4) {
        let slice = session
            .read(json!({"offset": offset, "max_chars": 4}))
            .await;
        if offset + 4 < 45 {
            mentions(
                slice.field("truncated"),
                [&format!("offset={}", offset + 4)],
            );
        }
        rejoined.push_str(&slice.body);
    }
    assert_eq!(rejoined, text);
    mentions(
        &session.error("get_document", json!({"offset": 46})).await,
        ["`offset`", "45"],
    );
}

#[tokio::test]
async fn a_pad_past_the_budget_is_cut_with_a_notice() {
    let text = "123456789\n".repeat(25_000);
    let session = Session::with_text(&text).await;
    let first = session.read(json!({})).await;
    mentions(
        first.field("truncated"),
        [&format!("offset={}", first.body.len())],
    );
    let rest = session.read(json!({"offset": first.body.len()})).await;
    assert!(first.body + &rest.body == text);
}

#[tokio::test]
async fn slices_rejoin_although_someone_types_between_them() {
    let session = Session::with_text("one two").await;
    let first = session.read(json!({"max_chars": 4})).await;
    let version = first.field("version");
    mentions(first.field("truncated"), [version]);

    session
        .person("Ada")
        .await
        .insert(0, "zero ")
        .await
        .unwrap();
    let rest = session.read(json!({"offset": 4, "version": version})).await;
    assert_eq!(first.body + &rest.body, "one two");
}

#[tokio::test]
async fn find_gives_lines_and_offsets_that_can_be_read() {
    let session = Session::with_text("😀\nb\nc\nd\nThe Plan\ne").await;
    let found = session.read(json!({"find": "the plan"})).await;
    assert_eq!(
        (found.field("matches"), found.body.as_str()),
        ("1", "3-4-c\n4-6-d\n5:8:The Plan\n6-17-e\n")
    );
    assert_eq!(
        session
            .read(json!({"offset": 8, "max_chars": 8}))
            .await
            .body,
        "The Plan"
    );
    assert_eq!(
        session
            .read(json!({"find": "absent"}))
            .await
            .field("matches"),
        "0"
    );
}

#[tokio::test]
async fn an_id_opens_the_pad_that_the_browser_opens() {
    let session = Session::new().await;
    for name in ["café", "my notes", "a:b@c+100%"] {
        let id = format!("{name}{}", session.id);
        let person = session.pads.person(&id, "Ada").await.unwrap();
        let link = session
            .ok("append_to_document", json!({"id": id, "text": "1"}))
            .await["url"]
            .clone();
        for spelling in [
            link,
            json!(format!("#{id}")),
            json!(format!("{}/#{id}", session.pads.url())),
        ] {
            session
                .ok("append_to_document", json!({"id": spelling, "text": "2"}))
                .await;
        }
        person.sync().await.unwrap();
        assert_eq!(person.text(), "1222", "{name}");
        assert_eq!(session.read(json!({"id": id})).await.body, "1222", "{name}");
    }
}

#[tokio::test]
async fn an_id_that_opens_no_pad_here_is_refused() {
    let session = Session::new().await;
    for (id, cause) in [
        ("a/b", "cannot be opened"),
        ("https://pads.example/#a", "another instance"),
        ("#", "no pad"),
    ] {
        mentions(
            &session
                .error("append_to_document", json!({"id": id, "text": "x"}))
                .await,
            ["`id`", cause],
        );
    }
}

#[tokio::test]
async fn stats_count_the_pads_in_memory() {
    let stats = Session::with_text("x")
        .await
        .ok("get_stats", json!({}))
        .await;
    assert!(
        stats["pads_in_memory"].as_u64() >= Some(1) && stats["pads_saved"].is_u64(),
        "{stats}"
    );
    assert!(
        stats["start_time"]
            .as_str()
            .unwrap()
            .parse::<jiff::Timestamp>()
            .is_ok(),
        "{stats}"
    );
}
