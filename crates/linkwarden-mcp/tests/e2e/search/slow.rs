//! Progress, cancellation, running out of time, and a copy that grows old.

use std::time::Duration;

use sandbox::{Fault, When};
use tokio::time::sleep;

use super::*;

const SPEED: u32 = 4;
const TAGS: &str = "GET /api/v1/tags";

#[tokio::test]
async fn a_long_search_reports_progress_and_stops_when_cancelled() -> Result<()> {
    let notes = Notes::new(60, small_pages()).await?;
    let hold = notes.stand_in.wire().hold(When::next().of(EXPORT));
    let call = notes
        .client
        .begin("search_links", json!({"query": "note"}))
        .await?;
    hold.reached().await?;
    let reported = async {
        while !notes
            .client
            .progress()
            .iter()
            .any(|progress| progress.total == Some(60.0))
        {
            sleep(Duration::from_millis(50)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(20), reported).await?;
    call.cancel(None).await?;
    notes.client.call("list_collections", json!({})).await.ok();

    // The first export is still held, so this is answered by a reading of its own.
    assert_eq!((notes.total("note").await, notes.exports()), (json!(60), 2));
    Ok(())
}

/// These wait out the server's limits, so they do it together.
#[tokio::test]
async fn time_limits_hold() -> Result<()> {
    tokio::try_join!(
        a_slow_reading_answers_in_part_and_goes_on(),
        slow_articles_are_answered_in_part_and_kept(),
        a_partial_audit_has_no_total_and_no_cursor(),
        slow_tags_are_answered_in_part_and_kept("list_tags", json!({"sort": "name_az"})),
        slow_tags_are_answered_in_part_and_kept("audit_library", json!({"section": "unused_tags"})),
        an_old_copy_does_not_answer_whether_a_url_is_saved(),
        an_old_copy_waits_for_its_refresh_however_slow(),
    )?;
    Ok(())
}

fn assert_incomplete(found: &Value, coverage: &str) {
    assert!(
        found["incomplete"]
            .as_str()
            .is_some_and(|notice| notice.contains(coverage)),
        "{found}"
    );
    assert_eq!(
        (
            found.get("total"),
            found.get("next_cursor"),
            found.get("hint")
        ),
        (None, None, None)
    );
}

async fn a_slow_reading_answers_in_part_and_goes_on() -> Result<()> {
    let notes = Notes::at_speed(SPEED, 60, small_pages()).await?;
    let hold = notes.stand_in.wire().hold(When::next().of(EXPORT));
    let part = search(&notes.client, json!({"query": "note", "limit": 5})).await;
    assert_incomplete(&part, "7 of 60");
    assert_eq!(ids(&part["links"]).len(), 5);
    hold.release();
    assert_eq!((notes.total("note").await, notes.exports()), (json!(60), 1));
    Ok(())
}

async fn slow_articles_are_answered_in_part_and_kept() -> Result<()> {
    let notes = Notes::at_speed(SPEED, 70, small_pages()).await?;
    notes
        .stand_in
        .wire()
        .inject(When::nth(3).of("GET /api/v1/links"), Fault::NoAnswer);
    let arguments = json!({"query": "almanac", "in_content": true});
    assert_incomplete(&search(&notes.client, arguments.clone()).await, "63 of 70");
    notes.requests();
    assert_eq!(search(&notes.client, arguments).await["total"], 70);
    assert_eq!(
        notes
            .requests()
            .iter()
            .filter(|line| line.contains("/links?"))
            .count(),
        1
    );
    Ok(())
}

async fn a_partial_audit_has_no_total_and_no_cursor() -> Result<()> {
    let more_than_an_audit_page = Options {
        page_size: 210,
        ..Options::default()
    };
    let notes = Notes::at_speed(SPEED, 220, more_than_an_audit_page).await?;
    let _hold = notes.stand_in.wire().hold(When::next().of(EXPORT));
    let arguments = json!({"section": "untagged"});
    let part = notes.client.call("audit_library", arguments).await;
    assert_incomplete(&part.ok().record, "210 of 220");
    Ok(())
}

/// Forty unused tags, on six pages.
async fn with_tags(speed: u32) -> Result<Notes> {
    let notes = Notes::at_speed(speed, 1, small_pages()).await?;
    let tags: Vec<_> = (10..50)
        .map(|n| json!({"label": format!("t{n}")}))
        .collect();
    notes.account.post("/tags", json!({ "tags": tags })).await?;
    Ok(notes)
}

fn tag_requests(notes: &Notes) -> usize {
    let requests = notes.requests();
    requests
        .iter()
        .filter(|line| line.starts_with(TAGS))
        .count()
}

async fn slow_tags_are_answered_in_part_and_kept(tool: &str, arguments: Value) -> Result<()> {
    let notes = with_tags(SPEED).await?;
    let slow = Fault::Slow(Duration::from_secs(8) / SPEED);
    notes
        .stand_in
        .wire()
        .inject(When::nth(2).of(TAGS).onwards(), slow);
    let part = notes.client.call(tool, arguments.clone()).await.ok();
    assert_incomplete(&part.record, " tags");
    assert!(part.text.contains("\"t49\""), "{}", part.text);
    notes.stand_in.wire().heal();
    notes.requests();

    let whole = notes.client.call(tool, arguments).await.ok();

    assert_eq!(
        (&whole.record["total"], whole.record.get("incomplete")),
        (&json!(40), None)
    );
    assert!((10..50).all(|n| whole.text.contains(&format!("\"t{n}\""))));
    assert!(tag_requests(&notes) < 8, "the reading began anew");
    Ok(())
}

#[tokio::test]
async fn stored_tags_serve_until_a_write_or_a_difference() -> Result<()> {
    let notes = with_tags(1).await?;
    let list = async || {
        let arguments = json!({"sort": "name_az"});
        let list = notes.client.call("list_tags", arguments).await.ok().record;
        (names(&list["tags"])[0].to_owned(), list["total"].clone())
    };
    list().await;
    notes.requests();
    assert_eq!(list().await, ("t10".to_owned(), json!(40)));
    assert_eq!(tag_requests(&notes), 1);

    let rename = json!({"tag_id": notes.account.tag("t20").await?.id, "name": "first"});
    notes.client.approved("rename_tag", rename).await.ok();
    assert_eq!(list().await, ("first".to_owned(), json!(40)));

    let new = json!({"tags": [{"label": "by hand"}]});
    notes.account.post("/tags", new).await?;
    assert_eq!(list().await, ("by hand".to_owned(), json!(41)));

    // The start of the list shows nothing of this one.
    let arguments = json!({"sort": "date_oldest", "max_links": 0, "search": "é", "limit": 1});
    let hidden = json!({"names": ["é"]});
    notes.client.call("create_tags", hidden).await.ok();
    let found = notes.client.call("list_tags", arguments).await.ok().record;
    assert_eq!(names(&found["tags"]), ["é"]);
    Ok(())
}

async fn an_old_copy_does_not_answer_whether_a_url_is_saved() -> Result<()> {
    let notes = Notes::at_speed(SPEED, 60, small_pages()).await?;
    notes.total("note").await;
    let url = json!({"url": notes.account.pages().fresh_url()});
    notes.account.edit_link(notes.ids[0], url.clone()).await?;
    sleep(Duration::from_millis(30_100) / SPEED).await;
    let saved = notes.client.call("create_link", url).await.ok().record;
    assert_eq!(
        (&saved["status"], &saved["link"]["id"]),
        (&json!("exists"), &json!(notes.ids[0]))
    );
    Ok(())
}

async fn an_old_copy_waits_for_its_refresh_however_slow() -> Result<()> {
    let notes = Notes::at_speed(SPEED, 60, small_pages()).await?;
    let Notes { account, ids, .. } = &notes;
    account
        .edit_link(ids[0], json!({"tags": [{"name": "trash"}]}))
        .await?;
    assert_eq!(notes.total("tag:trash").await, 1);
    account.edit_link(ids[0], json!({"tags": []})).await?;
    sleep(Duration::from_millis(30_100) / SPEED).await;

    let hold = notes.stand_in.wire().hold(When::next().of(EXPORT));
    let release = async {
        hold.reached().await?;
        sleep(Duration::from_secs(8) / SPEED).await;
        hold.release();
        anyhow::Ok(())
    };
    let (found, released) = tokio::join!(
        search(&notes.client, json!({"query": "tag:trash"})),
        release
    );
    assert_eq!((&found["total"], found.get("as_of")), (&json!(0), None));
    released
}
