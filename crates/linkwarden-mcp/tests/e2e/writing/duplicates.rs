//! `merge_duplicate_links`.

use anyhow::Result;
use sandbox::linkwarden::{NewLink, files};
use serde_json::json;

use super::{Setup, UNKNOWN, assert_mentions, statuses};

#[tokio::test]
async fn the_kept_copy_gets_what_the_others_had_and_undo_brings_them_back() -> Result<()> {
    let setup = Setup::new().await?;
    let copy = |url| NewLink::titled("Copy").url(url);
    let oldest = setup
        .me
        .link(copy("/a").tags(["one"]).description("First"))
        .await?;
    let marked = setup
        .me
        .link(copy("/a/").tags(["two"]).description("Second"))
        .await?;
    let pinned = setup
        .me
        .link(
            copy("/a?utm_medium=x")
                .tags(["One"])
                .description("First")
                .pinned(),
        )
        .await?;
    setup.highlight(marked, "A passage").await?;
    let (first, second) = (
        setup.me.link(copy("/b")).await?,
        setup.me.link(copy("/b")).await?,
    );

    let groups =
        json!({"groups": [{"link_ids": [oldest, marked, pinned]}, {"link_ids": [second, first]}]});
    let report = setup
        .asked("merge_duplicate_links", groups, &["Delete 3 links"])
        .await;
    assert_eq!(statuses(&report), ["merged", "merged"]);
    let links = setup.me.links().await?;
    assert_eq!(
        links.iter().map(|link| link.id).collect::<Vec<_>>(),
        [marked, first]
    );
    assert_eq!(
        (links[0].description.as_str(), links[0].pinned),
        ("Second\n\nFirst", true)
    );
    assert_eq!(setup.tags_of(marked).await?, ["one", "two"]);

    setup.undo().await;
    assert_eq!(
        (
            setup.me.links().await?.len(),
            setup.me.read_link(marked).await?.pinned
        ),
        (5, false)
    );
    assert_eq!(setup.tags_of(marked).await?, ["two"]);
    Ok(())
}

#[tokio::test]
async fn a_group_that_would_lose_something_is_skipped() -> Result<()> {
    let setup = Setup::new().await?;
    let pair = async |path: &str, note: &str| -> Result<_> {
        let copy = |n| {
            NewLink::titled("Copy")
                .url(path)
                .description(format!("{n}{note}"))
        };
        Ok([setup.me.link(copy(1)).await?, setup.me.link(copy(2)).await?])
    };
    let (marked, uploaded, wordy) = (
        pair("/a", "").await?,
        pair("/b", "").await?,
        pair("/c", &"x".repeat(1500)).await?,
    );
    for at in 0..2 {
        setup.highlight(marked[at], "A passage").await?;
        setup
            .me
            .upload_to(uploaded[at], "application/pdf", files::pdf("Copy"))
            .await?;
    }
    let different = [setup.tagged(&[]).await?, setup.tagged(&[]).await?];
    let files = [
        setup.me.upload("image/png", files::PNG).await?,
        setup.me.upload("image/png", files::PNG).await?,
    ];
    let groups = [
        marked,
        uploaded,
        wordy,
        different,
        files,
        [setup.tagged(&[]).await?, UNKNOWN],
        marked,
    ]
    .map(|ids| json!({"link_ids": ids}));

    let error = setup
        .refused("merge_duplicate_links", json!({"groups": groups}))
        .await;
    let reasons = [
        "has highlights",
        "uploaded file",
        "longer than",
        "not duplicates",
        "not found",
        "earlier group",
    ];
    assert_mentions(&error, &reasons);
    assert_mentions(&error, &["\"skipped\":5", "Nothing was changed"]);
    assert_eq!(setup.me.links().await?.len(), 11);
    Ok(())
}

#[tokio::test]
async fn the_best_archived_copy_wins_over_the_oldest() -> Result<()> {
    let setup = Setup::new().await?;
    let copy = || NewLink::titled("Copy").url("/a");
    let (oldest, archived) = (setup.me.link(copy()).await?, setup.me.link(copy()).await?);
    setup
        .me
        .upload_to(archived, "application/pdf", files::pdf("Copy"))
        .await?;
    let report = setup
        .asked(
            "merge_duplicate_links",
            json!({"groups": [{"link_ids": [oldest, archived]}]}),
            &[],
        )
        .await;
    assert_eq!(
        (&report["results"][0]["id"], setup.me.links().await?[0].id),
        (&json!(archived), archived)
    );
    Ok(())
}
