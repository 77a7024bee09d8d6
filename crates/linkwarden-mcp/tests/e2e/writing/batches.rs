//! Changing and deleting many links in one call.

use anyhow::Result;
use sandbox::linkwarden::{NewLink, Options, Rights, Version};
use serde_json::json;

use super::{Setup, UNKNOWN, statuses, writes};

#[tokio::test]
async fn a_bulk_update_reports_each_link() -> Result<()> {
    let setup = Setup::new().await?;
    let (owner, team) = setup.join_team(Rights::READ).await?;
    let theirs = owner
        .link(NewLink::titled("Theirs").collection(team))
        .await?;
    let mut ids = setup
        .many(5, |n| {
            NewLink::titled(format!("L{n}"))
                .description("Note")
                .tags(["old"])
        })
        .await?;
    let (first, done) = (ids[0], setup.tagged(&["new"]).await?);
    ids.extend([UNKNOWN, theirs, done, first]);

    let report = setup
        .asked(
            "bulk_update_links",
            json!({"link_ids": ids, "tags": ["new"]}),
            &["Add tags to 5 links", "2 other items"],
        )
        .await;
    assert_eq!(
        statuses(&report)[4..],
        ["updated", "not_found", "refused", "unchanged"]
    );
    assert_eq!(report["results"][5]["id"], UNKNOWN);
    assert_eq!(setup.tags_of(first).await?, ["new", "old"]);
    assert_eq!(setup.me.read_link(first).await?.description, "Note");
    Ok(())
}

#[tokio::test]
async fn only_an_empty_list_with_replace_tags_strips_all_tags() -> Result<()> {
    let setup = Setup::new().await?;
    let ids = setup
        .many(5, |n| NewLink::titled(format!("L{n}")).tags(["old"]))
        .await?;
    let (a, b) = (
        setup.me.collection("A").await?,
        setup.me.collection("B").await?,
    );
    for moving in [
        json!({"link_ids": ids, "collection_id": a, "replace_tags": true}),
        json!({"link_ids": ids, "collection_id": b, "tags": []}),
    ] {
        setup
            .asked("bulk_update_links", moving, &["Move 5 links"])
            .await;
        assert_eq!(setup.me.tag("old").await?.links, 5);
    }
    setup
        .asked(
            "bulk_update_links",
            json!({"link_ids": ids, "tags": [], "replace_tags": true}),
            &["Remove tags from 5 links"],
        )
        .await;
    assert_eq!(setup.me.tag("old").await?.links, 0);
    Ok(())
}

#[tokio::test]
async fn like_changes_share_requests_where_that_is_safe() -> Result<()> {
    // Before 2.13.3 a bulk request writes back what we send, so each link is read and sent by itself.
    for (version, page_size, updates) in [
        (Version(2, 16, 1), 50, 14),
        (Version(2, 13, 3), 7, 14),
        (Version(2, 11, 6), 7, 100),
    ] {
        let (stand_in, setup) = Setup::on_stand_in(Options {
            version,
            page_size,
            ..Options::default()
        })
        .await?;
        let ids = setup
            .many(100, |n| {
                NewLink::titled(format!("L{n}"))
                    .description("Note")
                    .tags(["old"])
                    .pinned()
            })
            .await?;
        let change = |(at, id)| {
            json!({
                "link_id": id,
                "collection_name": if at < 50 { "A" } else { "B" },
                "add_tags": ["new"],
            })
        };
        let report = setup
            .asked(
                "organize_links",
                json!({"changes": ids.iter().enumerate().map(change).collect::<Vec<_>>()}),
                &["100 links"],
            )
            .await;

        assert_eq!(report["counts"], json!({"updated": 100}));
        assert_eq!(
            writes(&stand_in).len(),
            3 + updates,
            "two collections, the tag and the updates"
        );
        assert!(
            setup
                .me
                .links()
                .await?
                .iter()
                .all(|link| link.pinned && link.description == "Note" && link.tags.len() == 2)
        );
    }
    Ok(())
}

#[tokio::test]
async fn each_link_is_organized_in_its_own_way_under_one_approval() -> Result<()> {
    let setup = Setup::new().await?;
    let (a, b) = (setup.tagged(&["x"]).await?, setup.tagged(&["x"]).await?);
    let changes = json!({"changes": [
        {"link_id": a, "name": "First", "description": "", "collection_name": "Work/Docs"},
        {"link_id": b, "remove_tags": ["X"], "description": "Second"},
        {"link_id": a, "add_tags": ["y"]},
        {"link_id": UNKNOWN, "collection_name": "Never"},
        {"link_id": b},
    ]});
    let report = setup
        .asked("organize_links", changes, &["Create 2 collections"])
        .await;

    assert_eq!(
        statuses(&report),
        ["updated", "updated", "updated", "not_found", "invalid"]
    );
    assert_eq!(
        (setup.tags_of(a).await?.len(), setup.tags_of(b).await?.len()),
        (2, 0)
    );
    assert_eq!(
        (
            setup.me.read_link(a).await?.name,
            setup.me.read_link(b).await?.description
        ),
        ("First".into(), "Second".into())
    );
    assert_eq!(setup.paths().await?, ["Unorganized", "Work", "Work/Docs"]);
    Ok(())
}

#[tokio::test]
async fn a_bulk_deletion_is_not_stopped_by_an_unknown_id() -> Result<()> {
    let setup = Setup::new().await?;
    let ids = setup.many(3, |n| NewLink::titled(format!("L{n}"))).await?;
    setup.highlight(ids[0], "A passage").await?;
    assert_eq!(
        setup
            .unasked("search_links", json!({"query": "is:untagged"}))
            .await["total"],
        3
    );

    let report = setup
        .asked(
            "bulk_delete_links",
            json!({"link_ids": [ids[0], UNKNOWN, ids[1]]}),
            &["Delete 2 links", "1 highlight"],
        )
        .await;
    assert_eq!(statuses(&report), ["deleted", "not_found", "deleted"]);
    assert_eq!(
        setup
            .unasked("search_links", json!({"query": "is:untagged"}))
            .await["total"],
        1
    );
    Ok(())
}

#[tokio::test]
async fn links_that_lie_far_apart_are_read_by_the_list_that_they_share() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let tag = |n: usize| if n.is_multiple_of(20) { "old" } else { "other" };
    setup
        .many(800, |n| NewLink::titled("Link").tags([tag(n)]))
        .await?;
    let retag = json!({"query": "tag:old", "add_tags": ["new"], "remove_tags": ["old"]});
    let (_, yes) = setup
        .question("organize_links", json!({"changes": [retag]}))
        .await;
    stand_in.wire().take_requests();
    let report = setup.unasked("organize_links", yes).await;
    let requests = stand_in.wire().take_requests().len();
    assert_eq!(report["counts"], json!({"updated": 40}));
    assert!(requests < 40, "{requests}");
    Ok(())
}
