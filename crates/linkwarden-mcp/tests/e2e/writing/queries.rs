//! Changing all links that match a query.

use anyhow::Result;
use sandbox::linkwarden::{Instance, NewLink};
use serde_json::{Value, json};

use super::{Setup, assert_mentions};
use crate::support::program;

fn retag(query: &str) -> Value {
    json!({"changes": [{"query": query, "add_tags": ["new"], "remove_tags": ["old"]}]})
}

#[tokio::test]
async fn many_links_are_retagged_in_one_short_call_and_one_undo() -> Result<()> {
    let setup = Setup::new().await?;
    setup
        .many(240, |n| {
            NewLink::titled("Link").tags([if n < 210 { "old" } else { "other" }])
        })
        .await?;
    let (question, yes) = setup.question("organize_links", retag("tag:old")).await;
    assert_mentions(&question, &["210 links"]);
    assert_eq!(setup.finished("organize_links", yes).await, 210);
    assert_eq!(
        (
            setup.me.tag("new").await?.links,
            setup.me.tag("old").await?.links
        ),
        (210, 0)
    );

    let moved = setup
        .asked(
            "organize_links",
            json!({"changes": [{"query": "tag:other", "collection_name": "Shelf"}]}),
            &[],
        )
        .await;
    assert_eq!(moved["counts"], json!({"updated": 30}));
    assert!(
        question.len() + moved.to_string().len() < 1_000,
        "{question}{moved}"
    );
    setup.undo().await;
    assert_eq!(setup.paths().await?, ["Unorganized"]);
    Ok(())
}

#[tokio::test]
async fn the_yes_covers_the_links_that_were_counted_and_still_match() -> Result<()> {
    let setup = Setup::new().await?;
    let ids = setup
        .many(3, |_| NewLink::titled("Link").tags(["old"]))
        .await?;
    let (_, yes) = setup.question("organize_links", retag("tag:old")).await;
    setup.me.edit_link(ids[0], json!({"tags": []})).await?;
    let late = setup.tagged(&["old"]).await?;
    assert_eq!(
        setup.unasked("organize_links", yes).await["counts"],
        json!({"updated": 2})
    );
    assert_eq!(
        (
            setup.tags_of(ids[0]).await?.len(),
            setup.tags_of(late).await?
        ),
        (0, vec!["old".to_owned()])
    );
    Ok(())
}

#[tokio::test]
async fn only_exact_matches_are_chosen() -> Result<()> {
    let setup = Setup::new().await?;
    let id = setup
        .me
        .link(NewLink::titled("Terrarium").tags(["old"]))
        .await?;
    let nothing = setup
        .unasked("organize_links", retag("terarium building"))
        .await;
    assert_mentions(&nothing.to_string(), &["No link matches"]);
    setup
        .refused("organize_links", retag(&format!("like:{id}")))
        .await;
    for (change, words) in [
        (
            json!({"query": "tag:old", "link_id": id, "add_tags": ["a"]}),
            "one of `link_id` and `query`",
        ),
        (json!({"query": "tag:old", "name": "One title"}), "`name`"),
    ] {
        assert_mentions(
            &setup
                .refused("organize_links", json!({"changes": [change]}))
                .await,
            &[words],
        );
    }
    assert_eq!(setup.tags_of(id).await?, ["old"]);
    Ok(())
}

/// A server whose calls have no time, and the result of the first call of a retagging.
async fn paused() -> Result<(Setup, Value)> {
    let me = Instance::start()?.account().await?;
    let setup = Setup::running(program(&me).env("MCP_TEST_CALL_MILLISECONDS", "0"), me).await?;
    setup
        .many(12, |_| NewLink::titled("Link").tags(["old"]))
        .await?;
    let first = setup.asked("organize_links", retag("tag:old"), &[]).await;
    assert_eq!(first["call_again"], true);
    assert_mentions(first["note"].as_str().unwrap(), &["call again"]);
    Ok((setup, first))
}

async fn undo_in_a_shell(setup: &Setup) -> Result<()> {
    let undone = setup.program.run(&["undo", "--yes"], "").await?;
    assert_eq!(setup.me.tag("old").await?.links, 12, "{undone:?}");
    Ok(())
}

#[tokio::test]
async fn work_that_outlasts_a_call_goes_on_without_another_approval_as_one_change() -> Result<()> {
    let (setup, first) = paused().await?;
    let rest = setup.finished("organize_links", retag("tag:old")).await;
    assert_eq!(first["counts"]["not_attempted"], rest);
    assert_eq!(setup.me.tag("new").await?.links, 12);
    undo_in_a_shell(&setup).await
}

#[tokio::test]
async fn a_paused_approval_serves_no_other_process_or_arguments_and_ends_with_an_undo() -> Result<()>
{
    let (setup, _) = paused().await?;
    setup
        .twin()
        .await?
        .question("organize_links", retag("tag:old"))
        .await;
    setup
        .question("organize_links", retag("tag:old Link"))
        .await;
    undo_in_a_shell(&setup).await?;
    let (question, _) = setup.question("organize_links", retag("tag:old")).await;
    assert_mentions(&question, &["12 links"]);
    Ok(())
}

#[tokio::test]
async fn work_that_goes_on_adds_no_tag_that_the_question_did_not_show() -> Result<()> {
    let me = Instance::start()?.account().await?;
    let setup = Setup::running(program(&me).env("MCP_TEST_CALL_MILLISECONDS", "0"), me).await?;
    setup
        .many(12, |_| NewLink::titled("Link").tags(["a"]))
        .await?;
    setup
        .me
        .post("/tags", json!({"tags": [{"label": "b"}, {"label": "c"}]}))
        .await?;
    let chain = json!({"changes": [
        {"query": "tag:a", "add_tags": ["b"]}, {"query": "tag:b", "add_tags": ["c"]},
    ]});
    let (_, yes) = setup.question("organize_links", chain.clone()).await;
    assert_eq!(
        setup.unasked("organize_links", yes).await["call_again"],
        true
    );
    setup.question("organize_links", chain).await;
    assert_eq!(setup.me.tag("c").await?.links, 0);
    Ok(())
}
