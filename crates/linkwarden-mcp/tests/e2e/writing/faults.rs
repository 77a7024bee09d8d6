//! Writes whose answers go wrong.

use anyhow::Result;
use sandbox::linkwarden::{NewLink, Options, Page};
use sandbox::{Fault, When};
use serde_json::{Value, json};

use super::{Setup, assert_mentions, statuses, writes};

const BROKEN: Fault = Fault::Reply {
    status: 500,
    body: "Internal Server Error",
};

/// A call for each kind of request that writes, and the start of that request.
async fn every_write(setup: &Setup) -> Result<Vec<(&'static str, Value, &'static str)>> {
    let ids = setup
        .many(9, |n| {
            NewLink::titled("Link")
                .tags([format!("t{n}")])
                .article("<p>The moon pulls the sea.</p>")
        })
        .await?;
    let tags: Vec<_> = setup.me.tags().await?.iter().map(|tag| tag.id).collect();
    let (kept, doomed) = (
        setup.me.collection("Kept").await?,
        setup.me.collection("Doomed").await?,
    );
    let feed = setup.me.pages().add("/feed.xml", Page::feed(&[]));
    let old_feed = setup
        .me
        .post(
            "/rss",
            json!({"name": "Old", "url": feed, "collectionId": kept}),
        )
        .await?;
    let highlight = setup.highlight(ids[0], "The").await?;
    Ok(vec![
        (
            "create_link",
            json!({"url": setup.me.pages().fresh_url()}),
            "POST /api/v1/links",
        ),
        (
            "update_link",
            json!({"link_id": ids[0], "name": "New"}),
            "PUT",
        ),
        (
            "set_link_pinned",
            json!({"link_id": ids[0], "pinned": true}),
            "PUT",
        ),
        (
            "bulk_update_links",
            json!({"link_ids": ids[..8], "collection_id": kept}),
            "PUT",
        ),
        (
            "create_highlight",
            json!({"link_id": ids[0], "text": "moon"}),
            "POST",
        ),
        (
            "delete_highlight",
            json!({"link_id": ids[0], "highlight_id": highlight}),
            "DELETE",
        ),
        ("represerve_link", json!({"link_id": ids[1]}), "PUT"),
        (
            "delete_link_preservations",
            json!({"link_ids": [ids[2]]}),
            "DELETE",
        ),
        (
            "bulk_delete_links",
            json!({"link_ids": [ids[3], ids[4]]}),
            "DELETE",
        ),
        ("create_collection", json!({"name": "New"}), "POST"),
        (
            "update_collection",
            json!({"collection_id": kept, "name": "Renamed"}),
            "PUT",
        ),
        (
            "delete_collection",
            json!({"collection_id": doomed}),
            "DELETE",
        ),
        (
            "create_tags",
            json!({"names": ["new"], "ai_tag": true}),
            "POST",
        ),
        (
            "rename_tag",
            json!({"tag_id": tags[0], "name": "renamed"}),
            "PUT",
        ),
        (
            "merge_tags",
            json!({"tag_ids": [tags[1]], "new_name": "t2"}),
            "PUT",
        ),
        ("delete_tags", json!({"tag_ids": [tags[5]]}), "DELETE"),
        (
            "delete_tags",
            json!({"tag_ids": [tags[6], tags[7]]}),
            "DELETE",
        ),
        (
            "create_rss_subscription",
            json!({"name": "New", "url": feed, "collection_id": kept}),
            "POST",
        ),
        (
            "delete_rss_subscription",
            json!({"rss_subscription_id": old_feed["id"]}),
            "DELETE",
        ),
    ])
}

#[tokio::test]
async fn a_write_that_landed_without_a_good_answer_is_read_back_and_not_repeated() -> Result<()> {
    for fault in [Fault::ResetAfter, Fault::BadGatewayAfter, Fault::NullFields] {
        let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
        for (tool, arguments, request) in every_write(&setup).await? {
            stand_in.wire().inject(When::next().of(request), fault);
            let outcome = setup.client.approved(tool, arguments).await;
            assert!(
                !outcome.is_error && !outcome.text.contains("unknown"),
                "{tool} under {fault:?}: {}",
                outcome.text
            );
            assert_eq!(writes(&stand_in).len(), 1, "{tool} under {fault:?}");
        }
    }
    Ok(())
}

#[tokio::test]
async fn a_write_that_did_not_land_is_never_called_a_success_and_works_when_run_again() -> Result<()>
{
    let redirect = (Fault::Redirect, "Nothing was changed");
    for (fault, words) in [
        (Fault::ResetBefore, "unknown"),
        (Fault::LoginPage, "unknown"),
        redirect,
    ] {
        let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
        for (tool, arguments, request) in every_write(&setup).await? {
            stand_in.wire().inject(When::next().of(request), fault);
            assert_mentions(
                &setup.client.approved(tool, arguments.clone()).await.error(),
                &[words],
            );
            assert_eq!(writes(&stand_in).len(), 1, "{tool} under {fault:?}");
            setup.client.approved(tool, arguments).await.ok();
            writes(&stand_in);
        }
    }
    Ok(())
}

#[tokio::test]
async fn nothing_is_written_from_a_read_that_lacks_fields() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let id = setup.tagged(&["a"]).await?;
    let (tag, collection) = (
        setup.me.tag("a").await?.id,
        setup.me.collection("Unorganized").await?,
    );
    for (tool, arguments, request) in [
        (
            "set_link_pinned",
            json!({"link_id": id, "pinned": true}),
            "GET /api/v1/links",
        ),
        (
            "update_collection",
            json!({"collection_id": collection, "color": "#000000"}),
            "GET /api/v1/collections",
        ),
        ("delete_tags", json!({"tag_ids": [tag]}), "GET /api/v1/tags"),
    ] {
        stand_in
            .wire()
            .inject(When::next().of(request), Fault::NullFields);
        assert_mentions(
            &setup.refused(tool, arguments).await,
            &["cannot be read", "Nothing was changed"],
        );
    }
    assert!(writes(&stand_in).is_empty());
    Ok(())
}

#[tokio::test]
async fn a_bad_token_is_named_as_such() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let id = setup.tagged(&[]).await?;
    stand_in.revoke(&setup.me);
    assert_mentions(
        &setup.refused("delete_link", json!({"link_id": id})).await,
        &["LINKWARDEN_TOKEN", "Nothing was changed"],
    );
    Ok(())
}

#[tokio::test]
async fn a_copy_is_deleted_only_once_the_kept_link_has_its_tags() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let ids = setup
        .many(4, |n| {
            NewLink::titled("Copy")
                .url(format!("/{}", n / 2))
                .tags([format!("t{n}")])
        })
        .await?;
    stand_in.wire().inject(
        When::next().of(&format!("PUT /api/v1/links/{}", ids[0])),
        BROKEN,
    );
    let groups = json!({"groups": [{"link_ids": ids[..2]}, {"link_ids": ids[2..]}]});

    assert_eq!(
        statuses(&setup.asked("merge_duplicate_links", groups, &[]).await),
        ["failed", "merged"]
    );
    assert_eq!(
        setup
            .me
            .links()
            .await?
            .iter()
            .map(|link| link.id)
            .collect::<Vec<_>>(),
        ids[..3]
    );
    Ok(())
}

#[tokio::test]
async fn a_merged_tag_goes_only_once_its_links_have_the_target() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let links = [
        setup.tagged(&["pdfs"]).await?,
        setup.tagged(&["pdfs"]).await?,
    ];
    setup
        .me
        .post(
            "/tags",
            json!({"tags": [{"label": "papers", "archiveAsPDF": true}]}),
        )
        .await?;
    stand_in.wire().inject(
        When::next().of(&format!("PUT /api/v1/links/{}", links[1])),
        BROKEN,
    );
    let plan = json!({"merges": [{"from": ["pdfs"], "into": "papers"}]});

    assert_mentions(
        &setup
            .client
            .approved("organize_tags", plan.clone())
            .await
            .error(),
        &["partial", "change_id"],
    );
    assert_eq!(
        (
            setup.me.tag("pdfs").await?.links,
            setup.me.tag("papers").await?.links
        ),
        (2, 1)
    );
    setup.asked("organize_tags", plan, &[]).await;
    assert_eq!(
        (
            setup.tag_names().await?.len(),
            setup.me.tag("papers").await?.links
        ),
        (1, 2)
    );
    Ok(())
}

#[tokio::test]
async fn a_batch_stops_when_linkwarden_does_and_accounts_for_every_item() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let links = json!({
        "links": (0..30).map(|_| json!({"url": setup.me.pages().fresh_url()})).collect::<Vec<_>>(),
    });
    stand_in.wire().inject(
        When::nth(6).of("POST /api/v1/links").onwards(),
        Fault::Redirect,
    );
    let counts = &setup.unasked("save_links", links.clone()).await["counts"];
    assert!(
        counts["created"] == 5 && counts["not_attempted"].as_u64() > Some(10),
        "{counts}"
    );

    stand_in.wire().heal();
    assert_eq!(
        setup.unasked("save_links", links).await["counts"],
        json!({"created": 25, "exists": 5})
    );
    Ok(())
}

#[tokio::test]
async fn an_undo_that_broke_off_can_be_finished_without_doubling_anything() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let id = setup.me.link(NewLink::titled("Title").pinned()).await?;
    setup.highlight(id, "A passage").await?;
    setup
        .asked("delete_link", json!({"link_id": id}), &[])
        .await;
    stand_in
        .wire()
        .inject(When::next().of("POST /api/v1/highlights"), BROKEN);
    assert_mentions(
        &setup
            .client
            .approved("undo_change", json!({}))
            .await
            .error(),
        &["partial", "new_id"],
    );

    setup.undo().await;
    let links = setup.me.links().await?;
    assert!(links.len() == 1 && links[0].pinned);
    assert_eq!(setup.highlights(links[0].id).await?.len(), 1);
    Ok(())
}
