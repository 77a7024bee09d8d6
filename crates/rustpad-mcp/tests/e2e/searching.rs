//! `replace_in_document` and `edit_document`.

use serde_json::json;

use crate::support::{Session, mentions};

#[tokio::test]
async fn a_replacement_is_literal_and_may_be_empty() {
    let session = Session::with_text("price: .* (draft)").await;
    session
        .ok(
            "replace_in_document",
            json!({"search": ".*", "replace": "$$100 $&"}),
        )
        .await;
    session
        .ok(
            "replace_in_document",
            json!({"search": " (draft)", "replace": ""}),
        )
        .await;
    assert_eq!(session.text().await, "price: $$100 $&");
}

#[tokio::test]
async fn several_matches_are_refused_with_their_lines() {
    let session = Session::with_text("a fox\nnone\nthe fox").await;
    let error = session
        .error(
            "replace_in_document",
            json!({"search": "fox", "replace": "dog"}),
        )
        .await;
    mentions(&error, ["2 places", "replace_all", "1: a fox\n3: the fox"]);
    assert_eq!(session.text().await, "a fox\nnone\nthe fox");
}

#[tokio::test]
async fn a_tab_where_the_search_has_spaces_is_shown_and_not_edited() {
    let text = "if x:\n\treturn 1\n";
    let session = Session::with_text(text).await;
    for search in ["    return 1", "if x:\n    return 1"] {
        let error = session
            .error(
                "replace_in_document",
                json!({"search": search, "replace": "pass"}),
            )
            .await;
        mentions(
            &error,
            [
                "Only white space differs",
                "2: \treturn 1",
                "(a tab)",
                "Nothing was changed",
            ],
        );
    }
    assert_eq!(session.text().await, text);
}

#[tokio::test]
async fn a_miss_names_the_version_that_still_had_the_text() {
    let session = Session::with_text("We meet on Monday at noon.").await;
    let version = session.version().await;
    session
        .person("Ada")
        .await
        .replace("Monday", "Friday")
        .await
        .unwrap();
    let error = session
        .error(
            "replace_in_document",
            json!({"search": "We meet on Monday", "replace": "x"}),
        )
        .await;
    mentions(
        &error,
        [&version, "changed since", "1: We meet on Friday at noon."],
    );
}

#[tokio::test]
async fn several_edits_make_one_operation_and_a_diff() {
    let session = Session::with_text("one\ntwo\nthree\n").await;
    let edits =
        json!([{"search": "three", "replace": "one"}, {"search": "one", "replace": "three"}]);
    let edited = session
        .document("edit_document", json!({"edits": edits}))
        .await;
    assert_eq!(session.text().await, "three\ntwo\none\n");
    mentions(&edited.body, ["@@ -1,3 +1,3 @@\n", "-one\n", "+one\n"]);
    let info = session.ok("get_document_info", json!({})).await;
    assert_eq!(
        (&info["revision"], &info["version"]),
        (&json!(2), &json!(edited.field("version")))
    );
}

#[tokio::test]
async fn one_bad_edit_stops_them_all() {
    let session = Session::with_text("one two two three").await;
    for (search, cause) in [
        ("four", "`edits[1].search` is not in"),
        ("two", "2 places"),
        ("ne t", "overlap"),
    ] {
        let edits = json!([{"search": "one", "replace": "1"}, {"search": search, "replace": "x"}]);
        mentions(
            &session
                .error("edit_document", json!({"edits": edits}))
                .await,
            [cause, "Nothing was changed"],
        );
    }
    assert_eq!(session.text().await, "one two two three");
}

#[tokio::test]
async fn thousands_of_matches_are_all_replaced() {
    let session = Session::with_text(&"a fox, ".repeat(5_000)).await;
    let written = session
        .approved(
            "replace_in_document",
            json!({"search": "fox", "replace": "🦊", "replace_all": true}),
        )
        .await;
    assert_eq!(written["replacements"], 5_000);
    assert!(session.text().await == "a 🦊, ".repeat(5_000));
}
