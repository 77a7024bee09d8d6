//! Writes that get no answer in time.

use anyhow::Result;
use sandbox::linkwarden::Options;
use sandbox::{Fault, When};
use serde_json::json;

use super::{Desk, assert_mentions, writes};

#[tokio::test]
async fn a_batch_waits_out_only_one_deadline_of_silence() -> Result<()> {
    let (stand_in, desk) = Desk::on_stand_in(Options::default()).await?;
    let url = || desk.me.pages().fresh_url();
    let links = json!({"links": [{"url": url(), "collection_name": "New"}, {"url": url()}]});
    desk.me.collection("Unorganized").await?;
    stand_in
        .wire()
        .inject(When::next().of("POST").onwards(), Fault::NoAnswer);
    // The first read of the collections is for the plan, and the second is the read-back.
    stand_in.wire().inject(
        When::nth(2).of("GET /api/v1/collections").onwards(),
        Fault::NoAnswer,
    );

    let error = desk.client.call("save_links", links).await.error();

    assert_mentions(&error, &["stopped answering"]);
    assert_eq!(writes(&stand_in).len(), 1);
    Ok(())
}

#[tokio::test]
async fn a_batch_whose_writes_land_without_an_answer_stops_after_the_first() -> Result<()> {
    let (stand_in, desk) = Desk::on_stand_in(Options::default()).await?;
    let links = [(); 12].map(|()| json!({"url": desk.me.pages().fresh_url()}));
    let writes = When::next().of("POST /api/v1/links").onwards();
    stand_in.wire().inject(writes, Fault::NoAnswerAfter);

    let counts = &desk.unasked("save_links", json!({"links": links})).await["counts"];

    assert_eq!(*counts, json!({"created": 4, "not_attempted": 8}));
    Ok(())
}

#[tokio::test]
async fn a_feed_that_is_stored_but_not_yet_read_is_no_success() -> Result<()> {
    let (stand_in, desk) = Desk::on_stand_in(Options::default()).await?;
    let url = desk.me.pages().article("No feed", "<p>Text</p>");
    let write = When::next().of("POST /api/v1/rss");
    stand_in.wire().inject(write, Fault::NoAnswerAfter);

    let arguments = json!({"name": "News", "url": url});
    let error = desk
        .client
        .call("create_rss_subscription", arguments)
        .await
        .error();

    assert_mentions(&error, &["stored subscription", "unknown"]);
    Ok(())
}

#[tokio::test]
async fn members_that_go_after_an_overdue_update_was_read_back_are_put_back() -> Result<()> {
    let (stand_in, desk) = Desk::on_stand_in(Options::default()).await?;
    let id = desk.own_team().await?;
    let wire = stand_in.wire();
    let write = wire.hold(When::next().of("PUT"));
    let fail_late = async {
        write.reached().await?;
        let read_back = wire.hold(When::next());
        read_back.reached().await?;
        desk.me.edit_collection(id, json!({"members": []})).await?;
        wire.drop_connections();
        anyhow::Ok(read_back)
    };
    let arguments = json!({"collection_id": id, "name": "New"});

    let (outcome, read_back) =
        tokio::join!(desk.client.call("update_collection", arguments), fail_late);

    read_back?.release();
    assert_mentions(&outcome.error(), &["unknown"]);
    assert_eq!(desk.me.read_collection(id).await?.members.len(), 1);
    Ok(())
}

#[tokio::test]
async fn an_overdue_write_is_read_back_while_it_waits_and_may_still_answer() -> Result<()> {
    let (stand_in, desk) = Desk::on_stand_in(Options::default()).await?;
    let id = desk.tagged(&[]).await?;
    let write = stand_in.wire().hold(When::next().of_writes());
    let answer_during_the_read_back = async {
        write.reached().await?;
        let read_back = stand_in.wire().hold(When::next());
        read_back.reached().await?;
        write.release();
        anyhow::Ok(read_back)
    };
    let rename = desk
        .client
        .approved("update_link", json!({"link_id": id, "name": "New"}));

    let (outcome, read_back) = tokio::join!(rename, answer_during_the_read_back);

    read_back?.release();
    assert_eq!(outcome.ok().record["link"]["name"], "New");
    Ok(())
}
