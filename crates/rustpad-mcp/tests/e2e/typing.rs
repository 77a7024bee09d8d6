//! Leaving people's words and cursors where they belong.

use std::time::Duration;

use anyhow::ensure;
use sandbox::rustpad::{Options, Restart};
use serde_json::json;
use tokio::time::sleep;

use crate::support::{Session, despite_stalls, mentions};

#[tokio::test]
async fn a_word_added_to_a_task_does_not_land_on_the_task_that_takes_its_place() {
    let session = Session::with_text("- buy milk\n- call Bob\n- book a room\n").await;
    let text = "- buy milk\n- water plants\n- book a room\n- call Bob\n";
    let rewrite = json!({"text": text, "base_version": session.version().await});
    session
        .person("Ada")
        .await
        .insert(21, " DONE")
        .await
        .unwrap();
    mentions(
        &session.error("set_document", rewrite).await,
        ["overlaps", "2: - call Bob DONE"],
    );
    assert_eq!(
        session.text().await,
        "- buy milk\n- call Bob DONE\n- book a room\n"
    );
}

#[tokio::test]
async fn an_append_waits_for_the_end_of_a_sentence_and_says_whose_cursor_it_moved() {
    let attempt = async |is_socket_open| {
        let session = Session::new().await;
        let person = session.person("Ada").await;
        if is_socket_open {
            session.ok("get_document_info", json!({})).await;
        }
        person.append("We ").await.unwrap();
        let typing = async {
            for word in ["ship ", "on ", "Friday."] {
                sleep(Duration::from_millis(100)).await;
                person.append(word).await.unwrap();
            }
        };
        let (written, ()) = tokio::join!(
            session.ok("append_to_document", json!({"text": "\nNoted."})),
            typing
        );
        let text = session.text().await;
        assert_eq!(text.replace("\nNoted.", ""), "We ship on Friday.");
        ensure!(text == "We ship on Friday.\nNoted.", "{text}");
        ensure!(
            written["moved_cursors"] == json!(["Ada"]) && written["note"].is_null(),
            "{written}"
        );
        Ok(())
    };
    tokio::join!(
        despite_stalls(async || attempt(false).await),
        despite_stalls(async || attempt(true).await)
    );
}

#[tokio::test]
async fn an_append_that_finds_no_pause_is_made_and_says_so() {
    despite_stalls(async || {
        let session = Session::new()
            .await
            .with_new_server(|program| program.clock_speed(3))
            .await;
        let person = session.person("Ada").await;
        person.append("a").await.unwrap();
        let typing = async {
            loop {
                person.append("a").await.unwrap();
                sleep(Duration::from_millis(20)).await;
            }
        };
        let written = tokio::select! {
            () = typing => unreachable!(),
            written = session.call("append_to_document", json!({"text": "!"})) => written,
        };
        let written = written.map_err(anyhow::Error::msg)?;
        assert_eq!(session.text().await.matches('!').count(), 1);
        ensure!(
            written["note"].to_string().contains("still typing"),
            "{written}"
        );
        Ok(())
    })
    .await;
}

/// An append that waited for her would end by saying that she was still typing.
#[tokio::test]
async fn an_append_does_not_wait_for_someone_who_types_elsewhere() {
    let session = Session::with_text("top\nend\n").await;
    let person = session.person("Ada").await;
    let typing = async {
        loop {
            person.insert(0, "a").await.unwrap();
            sleep(Duration::from_millis(20)).await;
        }
    };
    let written = tokio::select! {
        () = typing => unreachable!(),
        written = session.ok("append_to_document", json!({"text": "!"})) => written,
    };
    assert!(
        !written.to_string().contains("typing") && written["moved_cursors"].is_null(),
        "{written}"
    );
}

#[tokio::test]
async fn a_cursor_stays_on_its_line_through_6000_replacements() {
    let session = Session::with_text(&"x a x b x\n".repeat(2_000)).await;
    let person = session.person("Ada").await;
    let at = 1_499 * 10 + 3;
    person.select(at..at).await.unwrap();
    let all = json!({"search": "x", "replace": "yy", "replace_all": true});
    let written = session.approved("replace_in_document", all).await;
    assert_eq!(
        (&written["replacements"], &written["moved_cursors"]),
        (&json!(6_000), &json!(null))
    );
    person.sync().await.unwrap();
    assert_eq!(person.view().carets.cursors, [1_499 * 13 + 4]);
}

#[tokio::test]
async fn the_first_write_after_a_restart_says_that_open_tabs_must_reload() {
    for restart in [Restart::Empty, Restart::Saved] {
        let session = Session::on_stand_in(Options::default()).await;
        let append = async || {
            session
                .ok("append_to_document", json!({"text": "line\n"}))
                .await["note"]
                .clone()
        };
        mentions(
            append().await.as_str().unwrap(),
            ["was empty", "check `id`"],
        );
        assert!(append().await.is_null());
        session.stand_in().restart(restart);
        session.ok("get_document_info", json!({})).await;
        mentions(append().await.as_str().unwrap(), ["must reload"]);
        assert!(append().await.is_null());
    }
}

#[tokio::test]
async fn a_server_that_never_saw_the_pad_tells_a_tab_from_before_a_restart() {
    for (restart, cursor) in [(Restart::Empty, 8), (Restart::Saved, 0)] {
        let session = Session::on_stand_in(Options::default()).await;
        session.pads.write(&session.id, "old text").await.unwrap();
        session.stand_in().restart(restart);
        // A browser reconnects with its cursor in the text that it still shows.
        let tab = session.person("Ada").await;
        tab.select(cursor..cursor).await.unwrap();
        let written = session.ok("append_to_document", json!({"text": "!"})).await;
        mentions(written["note"].as_str().unwrap(), ["must reload"]);
    }
}
