//! Writes that get no answer in time.

use anyhow::Result;
use sandbox::linkwarden::{Options, StandIn};
use sandbox::{Fault, When};
use serde_json::json;

use super::{Setup, assert_mentions, writes};
use crate::support::program;

async fn with_short_deadlines() -> Result<(StandIn, Setup)> {
    let stand_in = StandIn::start(Options::default())?;
    let me = stand_in.account().await?;
    let setup = Setup::running(program(&me).clock_speed(5), me).await?;
    Ok((stand_in, setup))
}

#[tokio::test]
async fn a_batch_waits_out_only_one_deadline_of_silence() -> Result<()> {
    let (stand_in, setup) = with_short_deadlines().await?;
    let url = || setup.me.pages().fresh_url();
    let links = json!({"links": [{"url": url(), "collection_name": "New"}, {"url": url()}]});
    setup.me.collection("Unorganized").await?;
    stand_in
        .wire()
        .inject(When::next().of("POST").onwards(), Fault::NoAnswer);
    // The first read of the collections is for the plan, and the second is the read-back.
    stand_in.wire().inject(
        When::nth(2).of("GET /api/v1/collections").onwards(),
        Fault::NoAnswer,
    );

    let error = setup.client.call("save_links", links).await.error();

    assert_mentions(&error, &["stopped answering"]);
    assert_eq!(writes(&stand_in).len(), 1);
    Ok(())
}

#[tokio::test]
async fn a_batch_whose_writes_land_without_an_answer_stops_after_the_first() -> Result<()> {
    let (stand_in, setup) = with_short_deadlines().await?;
    let links = [(); 12].map(|()| json!({"url": setup.me.pages().fresh_url()}));
    let writes = When::next().of("POST /api/v1/links").onwards();
    stand_in.wire().inject(writes, Fault::NoAnswerAfter);

    let counts = &setup.unasked("save_links", json!({"links": links})).await["counts"];

    assert_eq!(*counts, json!({"created": 4, "not_attempted": 8}));
    Ok(())
}

#[tokio::test]
async fn a_feed_that_is_stored_but_not_yet_read_is_no_success() -> Result<()> {
    let (stand_in, setup) = with_short_deadlines().await?;
    let url = setup.me.pages().article("No feed", "<p>Text</p>");
    let write = When::next().of("POST /api/v1/rss");
    stand_in.wire().inject(write, Fault::NoAnswerAfter);

    let arguments = json!({"name": "News", "url": url});
    let error = setup
        .client
        .call("create_rss_subscription", arguments)
        .await
        .error();

    assert_mentions(&error, &["stored subscription", "unknown"]);
    Ok(())
}

#[tokio::test]
async fn members_that_an_overdue_update_removed_are_put_back() -> Result<()> {
    let (stand_in, setup) = with_short_deadlines().await?;
    let id = setup.own_team().await?;
    let write = stand_in.wire().hold(When::next().of("PUT"));
    let strip = async {
        write.reached().await?;
        setup.me.edit_collection(id, json!({"members": []})).await
    };
    let arguments = json!({"collection_id": id, "name": "New"});
    let (outcome, stripped) =
        tokio::join!(setup.client.call("update_collection", arguments), strip);
    stripped?;
    assert_mentions(&outcome.error(), &["unknown"]);
    assert_eq!(setup.me.read_collection(id).await?.members.len(), 1);
    Ok(())
}

#[tokio::test]
async fn a_write_that_lands_without_an_answer_is_read_back_within_the_deadline() -> Result<()> {
    let (stand_in, setup) = with_short_deadlines().await?;
    let id = setup.tagged(&[]).await?;
    stand_in
        .wire()
        .inject(When::next().of_writes(), Fault::NoAnswerAfter);
    let renamed = setup
        .unasked("update_link", json!({"link_id": id, "name": "New"}))
        .await;
    assert_eq!(renamed["link"]["name"], "New");
    Ok(())
}
