//! Getting back a text that someone removed all at once.

use serde_json::json;

use crate::support::{Session, mentions, program};

const MINUTES: &str = "The minutes of a long meeting, which nobody wants to type again.";

#[tokio::test]
async fn a_wipe_by_typing_over_everything_is_reverted_to_the_old_text_and_then_the_typing() {
    for old in ["the minutes\n", "o, the minutes"] {
        let session = Session::with_text(old).await;
        let person = session.person("Ada").await;
        person.replace(old, "o").await.unwrap();
        for key in ["o", "p", "s"] {
            person.append(key).await.unwrap();
        }
        let [before, after] = session.listed_wipe().await;
        let info = session.ok("get_document_info", json!({})).await;
        assert_eq!(info["version_before_wipe"], before);
        mentions(info["note"].as_str().unwrap(), [&after]);

        let revert = json!({"to_version": before, "from_version": after});
        session.approved("revert_document", revert.clone()).await;
        session.ok("revert_document", revert).await;
        assert_eq!(session.text().await, format!("{old}oops"));
        assert!(session.ok("get_document_info", json!({})).await["version_before_wipe"].is_null());
    }
}

#[tokio::test]
async fn a_wipe_in_two_steps_is_reverted_as_the_note_says() {
    let session = Session::with_text(MINUTES).await;
    let person = session.person("Ada").await;
    person.delete(4..MINUTES.len()).await.unwrap();
    session.person("Bo").await.delete(0..4).await.unwrap();
    person.append("oops").await.unwrap();

    let info = session.ok("get_document_info", json!({})).await;
    let (_, from) = info["note"]
        .as_str()
        .unwrap()
        .split_once("from_version=")
        .unwrap();
    let revert =
        json!({"to_version": info["version_before_wipe"], "from_version": from.split(' ').next()});
    session.approved("revert_document", revert).await;
    assert_eq!(session.text().await, format!("{MINUTES}oops"));
}

#[tokio::test]
async fn the_default_tools_lead_from_an_emptied_pad_to_its_text() {
    let session = Session::with_text(MINUTES).await;
    let session = session
        .with_new_server(|program| program.env("RUSTPAD_EXTRA_TOOLS", ""))
        .await;
    let person = session.person("Ada").await;
    person.delete(20..MINUTES.len()).await.unwrap();
    person.delete(0..20).await.unwrap();
    person.append("?").await.unwrap();
    person.delete(0..1).await.unwrap();

    mentions(
        session.read(json!({})).await.field("note"),
        ["get_document_info"],
    );
    let info = session.ok("get_document_info", json!({})).await;
    assert!(!info.to_string().contains("revert_document"), "{info}");
    assert_eq!(
        session
            .read(json!({"version": info["version_before_wipe"]}))
            .await
            .body,
        MINUTES
    );
}

#[tokio::test]
async fn a_shell_is_told_on_stderr_that_a_pad_is_empty() {
    let session = Session::new().await;
    let read = ["call", "get_document", "--id", &session.id];
    let run = program(session.pads.url()).run(&read, "").await.unwrap();
    assert_eq!((run.code, run.stdout.as_str()), (Some(0), ""));
    mentions(&run.stderr, ["The pad is empty", "unknown or expired"]);
}
