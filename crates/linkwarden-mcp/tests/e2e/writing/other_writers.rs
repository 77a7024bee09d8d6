//! Writes beside another process, or beside a person.

use std::time::Duration;

use anyhow::Result;
use sandbox::linkwarden::{Id, NewLink, Options, StandIn};
use sandbox::{Fault, When};
use serde_json::{Value, json};

use super::{Setup, assert_mentions};

/// Runs `call`, and lets `person` act just before `request` takes effect.
async fn interrupted<T>(
    stand_in: &StandIn,
    request: When,
    call: impl Future<Output = T>,
    person: impl Future<Output = Result<()>>,
) -> Result<T> {
    let hold = stand_in.wire().hold(request);
    let (outcome, acted) = tokio::join!(call, async {
        hold.reached().await?;
        person.await?;
        hold.release();
        anyhow::Ok(())
    });
    acted.map(|()| outcome)
}

/// Runs `call`, and lets `person` act once its other reads are old, while one is still under way.
async fn during_a_slow_read<T>(
    stand_in: &StandIn,
    call: impl Future<Output = T>,
    person: impl Future<Output = Result<()>>,
) -> Result<T> {
    let slow_read = When::next().of("GET /api/v1/collections");
    interrupted(stand_in, slow_read, call, async {
        tokio::time::sleep(Duration::from_millis(500)).await;
        person.await
    })
    .await
}

fn each(ids: &[Id], field: &str, value: &str) -> Value {
    let changes = ids.iter().map(|id| json!({"link_id": id, field: value}));
    json!({"changes": changes.collect::<Vec<_>>()})
}

#[tokio::test]
async fn two_processes_that_edit_the_same_links_lose_no_edit() -> Result<()> {
    let first = Setup::new().await?;
    let second = first.twin().await?;
    let ids = first.many(200, |_| NewLink::titled("Old")).await?;
    let (_, titles) = first
        .question("organize_links", each(&ids, "name", "New"))
        .await;
    let (_, notes) = second
        .question("organize_links", each(&ids, "description", "Note"))
        .await;
    let reports = tokio::join!(
        first.finished("organize_links", titles),
        second.finished("organize_links", notes)
    );
    assert_eq!(reports, (200, 200));
    let links = first.me.links().await?;
    assert!(
        links
            .iter()
            .all(|link| (&*link.name, &*link.description) == ("New", "Note"))
    );
    Ok(())
}

#[tokio::test]
async fn two_processes_that_save_to_one_new_path_make_one_tree() -> Result<()> {
    let first = Setup::new().await?;
    let second = first.twin().await?;
    let link = |_| json!({"url": first.me.pages().fresh_url(), "collection_name": "Read/Later"});
    let links = json!({"links": (0..5).map(link).collect::<Vec<_>>()});
    tokio::join!(
        first.unasked("save_links", links.clone()),
        second.unasked("save_links", links)
    );
    assert_eq!(first.paths().await?, ["Read", "Read/Later"]);
    assert_eq!(first.me.links().await?.len(), 5);

    let later = first.me.collection("Read/Later").await?;
    let twin = first
        .me
        .new_collection("Later", Some(first.me.collection("Read").await?))
        .await?;
    assert_mentions(
        &first.refused("create_link", link(0)).await,
        &[&format!("id {later}"), &format!("id {twin}")],
    );
    Ok(())
}

#[tokio::test]
async fn a_persons_edit_during_a_batch_is_at_risk_only_between_that_links_read_and_write()
-> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let ids = setup.many(40, |_| NewLink::titled("Old")).await?;
    let (_, yes) = setup
        .question("organize_links", each(&ids, "name", "New"))
        .await;
    // With one request held, the other three lanes would go on.
    let holds: Vec<_> = (9..=12)
        .map(|n| stand_in.wire().hold(When::nth(n).of("PUT")))
        .collect();
    let person = async {
        for hold in &holds {
            hold.reached().await?;
        }
        for id in &ids {
            setup
                .me
                .edit_link(*id, json!({"description": "By hand"}))
                .await?;
        }
        drop(holds);
        anyhow::Ok(())
    };
    let (report, edited) = tokio::join!(setup.unasked("organize_links", yes), person);
    edited?;
    assert_eq!(report["counts"], json!({"updated": 40}));
    let links = setup.me.links().await?;
    let lost = links.iter().filter(|link| link.description != "By hand");
    assert_eq!(lost.count(), 4, "only those whose writes were under way");
    Ok(())
}

#[tokio::test]
async fn each_bulk_request_goes_by_a_read_directly_before_it() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    // Two jobs of two requests each.
    let ids = setup
        .many(32, |_| NewLink::titled("Link").tags(["old"]))
        .await?;
    let theirs = setup.me.collection("Theirs").await?;
    setup.me.collection("Ours").await?;
    let change = |id| json!({"link_id": id, "collection_name": "Ours", "remove_tags": ["old"]});
    let changes = json!({"changes": ids.iter().map(change).collect::<Vec<_>>()});
    let (_, yes) = setup.question("organize_links", changes).await;
    let call = setup.unasked("organize_links", yes);
    let holds: Vec<_> = (1..=2)
        .map(|n| stand_in.wire().hold(When::nth(n).of("PUT")))
        .collect();
    let person = async {
        for hold in &holds {
            hold.reached().await?;
        }
        let moved = json!({"collection": {"id": theirs, "ownerId": setup.me.id}});
        setup.me.edit_link(ids[14], moved).await?;
        let tagged = json!({"tags": [{"name": "old"}, {"name": "mine"}]});
        setup.me.edit_link(ids[15], tagged).await?;
        drop(holds);
        anyhow::Ok(())
    };
    let (report, edited) = tokio::join!(call, person);
    edited?;
    assert_eq!(report["counts"], json!({"updated": 31, "conflict": 1}));
    assert_eq!(setup.me.read_link(ids[14]).await?.collection_id, theirs);
    assert_eq!(setup.tags_of(ids[15]).await?, ["mine"]);
    Ok(())
}

#[tokio::test]
async fn each_merge_of_a_batch_goes_by_a_read_directly_before_it() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let link = setup.tagged(&["js", "a", "target"]).await?;
    // Renames go before merges.
    let merges = json!({"merges": [
        {"from": ["js"], "into": "JavaScript"}, {"from": ["a"], "into": "target"},
    ]});
    let (_, yes) = setup.question("organize_tags", merges).await;
    let call = setup.unasked("organize_tags", yes);
    let report = interrupted(&stand_in, When::next().of("PUT"), call, async {
        let settings = json!({"tags": [{"label": "target", "archiveAsPDF": true}]});
        setup.me.post("/tags", settings).await.map(drop)
    })
    .await?;
    assert_eq!(report["counts"], json!({"renamed": 1, "conflict": 1}));
    assert_eq!(setup.tags_of(link).await?, ["JavaScript", "a", "target"]);
    assert_eq!(setup.me.tag("target").await?.row["archiveAsPDF"], true);
    Ok(())
}

#[tokio::test]
async fn a_highlight_made_during_a_long_deletion_comes_back_with_its_link() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let ids = setup.many(15, |_| NewLink::titled("Link")).await?;
    let (_, yes) = setup
        .question("bulk_delete_links", json!({"link_ids": ids}))
        .await;
    let call = setup.unasked("bulk_delete_links", yes);
    let highlight = json!({
        "linkId": ids[14], "startOffset": 0, "endOffset": 4, "text": "Late", "color": "red",
    });
    let person = async { setup.me.post("/highlights", highlight).await.map(drop) };
    let report = interrupted(&stand_in, When::next().of("DELETE"), call, person).await?;
    assert_eq!(report["counts"], json!({"deleted": 15}));
    setup.undo().await;
    let mut highlights = 0;
    for link in setup.me.links().await? {
        highlights += setup.highlights(link.id).await?.len();
    }
    assert_eq!(highlights, 1);
    Ok(())
}

#[tokio::test]
async fn a_duplicate_stays_if_the_copy_to_keep_has_gone_meanwhile() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let url = setup.me.pages().fresh_url();
    let ids = setup.many(2, |_| NewLink::titled("Copy").url(&url)).await?;
    let groups = json!({"groups": [{"link_ids": ids}]});
    let (_, yes) = setup.question("merge_duplicate_links", groups).await;
    let call = setup.client.call("merge_duplicate_links", yes);
    let outcome = during_a_slow_read(&stand_in, call, async {
        setup
            .me
            .delete(&format!("/links/{}", ids[0]))
            .await
            .map(drop)
    })
    .await?;
    assert!(outcome.is_error, "{}", outcome.text);
    assert_eq!(setup.me.links().await?.len(), 1);
    Ok(())
}

#[tokio::test]
async fn an_edit_made_while_another_read_is_slow_survives() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let id = setup.tagged(&[]).await?;
    let call = setup.unasked("update_link", json!({"link_id": id, "name": "New"}));
    during_a_slow_read(&stand_in, call, async {
        setup
            .me
            .edit_link(id, json!({"description": "By hand"}))
            .await
    })
    .await?;
    let link = setup.me.read_link(id).await?;
    assert_eq!((&*link.name, &*link.description), ("New", "By hand"));
    Ok(())
}

#[tokio::test]
async fn a_change_has_landed_whatever_else_was_added_before_the_read_back() -> Result<()> {
    for replace_tags in [true, false] {
        let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
        let ids = setup
            .many(8, |_| NewLink::titled("Link").tags(["old"]))
            .await?;
        let retag = json!({"link_ids": ids, "tags": ["new"], "replace_tags": replace_tags});
        let (_, yes) = setup.question("bulk_update_links", retag).await;
        // Without an answer, only the read-back can tell.
        let wire = stand_in.wire();
        wire.inject(When::next().of("PUT"), Fault::ResetAfter);
        let tags_made = wire.hold(When::next().of("POST /api/v1/tags"));
        let person = async {
            tags_made.reached().await?;
            let link = ids[7];
            let read_back = wire.hold(When::nth(2).of(&format!("GET /api/v1/links/{link}")));
            tags_made.release();
            read_back.reached().await?;
            let addition =
                json!({"links": [{"id": link}], "newData": {"tags": [{"name": "other"}]}});
            setup.me.put("/links", addition).await.map(|_| link)
        };
        let (report, link) = tokio::join!(setup.unasked("bulk_update_links", yes), person);
        assert_eq!(report["counts"], json!({"updated": 8}));
        setup.undo().await;
        assert_eq!(setup.tags_of(link?).await?, ["old", "other"]);
    }
    Ok(())
}

#[tokio::test]
async fn a_merge_that_another_overtakes_is_not_called_merged() -> Result<()> {
    for their_source in ["b", "a"] {
        let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
        let link = setup.tagged(&["a"]).await?;
        setup.tagged(&["b", "target"]).await?;
        let id = async |name| anyhow::Ok(setup.me.tag(name).await?.id);
        let theirs = match their_source {
            "b" => json!({"tagIds": [id("b").await?, id("target").await?], "newTagName": "target"}),
            _ => json!({"tagIds": [id("a").await?], "newTagName": "elsewhere"}),
        };
        let (_, yes) = setup
            .question(
                "merge_tags",
                json!({"tag_ids": [id("a").await?], "new_name": "target"}),
            )
            .await;
        let call = setup.client.call("merge_tags", yes);
        let person = async { setup.me.put("/tags/merge", theirs).await.map(drop) };
        let outcome = interrupted(&stand_in, When::next().of("PUT"), call, person).await?;
        assert!(outcome.is_error, "{}", outcome.text);
        assert_ne!(setup.tags_of(link).await?, ["target"]);
    }
    Ok(())
}

#[tokio::test]
async fn a_deleted_tag_comes_back_on_every_link_although_a_page_ended_on_a_deleted_one()
-> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let ids = setup
        .many(130, |_| NewLink::titled("Link").tags(["a"]))
        .await?;
    let (_, yes) = setup
        .question(
            "delete_tags",
            json!({"tag_ids": [setup.me.tag("a").await?.id]}),
        )
        .await;
    let call = setup.unasked("delete_tags", yes);
    interrupted(
        &stand_in,
        When::nth(2).of("GET /api/v1/search"),
        call,
        async {
            for id in [ids[80], ids[81]] {
                setup.me.delete(&format!("/links/{id}")).await?;
            }
            Ok(())
        },
    )
    .await?;
    setup.undo().await;
    assert_eq!(setup.me.tag("a").await?.links, 128);
    Ok(())
}

#[tokio::test]
async fn after_the_yes_a_single_write_takes_few_requests() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let link = setup.tagged(&["a", "b", "c"]).await?;
    let tags = [setup.me.tag("a").await?.id, setup.me.tag("b").await?.id];
    for (tool, arguments, most_requests) in [
        ("merge_tags", json!({"tag_ids": tags, "new_name": "d"}), 8),
        ("delete_link", json!({"link_id": link}), 6),
    ] {
        let (_, yes) = setup.question(tool, arguments).await;
        stand_in.wire().take_requests();
        setup.unasked(tool, yes).await;
        let requests = stand_in.wire().take_requests();
        let lines: Vec<_> = requests.iter().map(|request| request.line()).collect();
        assert!(lines.len() <= most_requests, "{lines:?}");
    }
    Ok(())
}
