//! Calls at the same time, and calls that are cancelled.

use std::time::Duration;

use anyhow::Result;
use futures_util::future::join_all;
use sandbox::linkwarden::{Id, NewLink, Options, StandIn};
use sandbox::{Hold, When};
use serde_json::{Value, json};

use super::{Setup, statuses, writes};

#[tokio::test]
async fn thirty_saves_at_once_make_one_collection_and_one_tag() -> Result<()> {
    let setup = Setup::new().await?;
    let save = |n| {
        let url = setup.me.pages().url(&format!("/page-{:02}", n % 25));
        setup.unasked(
            "create_link",
            json!({"url": url, "collection_name": "Reading/Later", "tags": ["new"]}),
        )
    };
    let results = join_all((0..30).map(save)).await;

    assert_eq!(
        results
            .iter()
            .filter(|result| result["status"] == "exists")
            .count(),
        5
    );
    assert_eq!(setup.paths().await?, ["Reading", "Reading/Later"]);
    assert_eq!(
        (
            setup.me.links().await?.len(),
            setup.me.tag("new").await?.links
        ),
        (25, 25)
    );
    Ok(())
}

#[tokio::test]
async fn updates_to_one_link_at_once_all_land() -> Result<()> {
    let setup = Setup::new().await?;
    let (id, other) = (setup.tagged(&["old"]).await?, setup.tagged(&[]).await?);
    let (_, rename) = setup
        .question(
            "rename_tag",
            json!({"tag_id": setup.me.tag("old").await?.id, "name": "renamed"}),
        )
        .await;
    let (_, bulk) = setup
        .question(
            "bulk_update_links",
            json!({"link_ids": [other, id], "tags": ["bulk"]}),
        )
        .await;
    let additions = join_all((0..8).map(|n| {
        setup.unasked(
            "update_link",
            json!({"link_id": id, "add_tags": [format!("t{n}")]}),
        )
    }));
    let pin = setup.unasked("set_link_pinned", json!({"link_id": id, "pinned": true}));
    tokio::join!(
        additions,
        setup.unasked("rename_tag", rename),
        setup.unasked("bulk_update_links", bulk),
        pin
    );

    assert_eq!(
        setup.tags_of(id).await?.join(" "),
        "bulk renamed t0 t1 t2 t3 t4 t5 t6 t7"
    );
    assert!(setup.me.read_link(id).await?.pinned);
    Ok(())
}

#[tokio::test]
async fn a_slow_save_holds_up_no_save_of_another_url() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    setup.tagged(&["new"]).await?;
    let save = |url: &str| {
        setup.unasked(
            "create_link",
            json!({"url": url, "collection_name": "Reading", "tags": ["new"]}),
        )
    };
    let url = setup.me.pages().fresh_url();
    let hold = stand_in.wire().hold(When::next().of("POST /api/v1/links"));
    let meanwhile = async {
        hold.reached().await.unwrap();
        let others = async {
            save(&setup.me.pages().fresh_url()).await;

            hold.release();
        };
        tokio::join!(save(&url), others).0
    };
    let (slow, repeated) = tokio::join!(save(&url), meanwhile);

    assert_eq!(
        (&slow["status"], &repeated["status"]),
        (&json!("created"), &json!("exists"))
    );
    assert_eq!(setup.me.tag("new").await?.links, 3);
    Ok(())
}

/// The approved arguments of a batch that renames `ids`, and holds on the four writes it sends first.
async fn held_renames(stand_in: &StandIn, setup: &Setup, ids: &[Id]) -> (Value, Vec<Hold>) {
    let changes: Vec<_> = ids
        .iter()
        .map(|id| json!({"link_id": id, "name": "New"}))
        .collect();
    let (_, yes) = setup
        .question("organize_links", json!({"changes": changes}))
        .await;
    let holds = (1..=4)
        .map(|n| stand_in.wire().hold(When::nth(n).of("PUT")))
        .collect();
    (yes, holds)
}

#[tokio::test]
async fn a_cancelled_batch_stops_after_its_four_requests_and_can_be_undone() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let ids = setup.many(12, |_| NewLink::titled("Old")).await?;
    let (yes, holds) = held_renames(&stand_in, &setup, &ids).await;
    let call = setup.client.begin("organize_links", yes).await?;
    for hold in &holds {
        hold.reached().await?;
    }
    call.cancel(None).await?;
    // A reply to a later message shows that the cancellation has been read.
    setup.unasked("list_collections", json!({})).await;

    assert_eq!(writes(&stand_in).len(), 4);
    drop(holds);

    assert_eq!(setup.undo().await["counts"], json!({"restored": 4}));
    assert!(
        setup
            .me
            .links()
            .await?
            .iter()
            .all(|link| link.name == "Old")
    );
    Ok(())
}

#[tokio::test]
async fn calls_that_spell_one_new_tag_differently_make_it_once() -> Result<()> {
    let setup = Setup::new().await?;
    let id = setup.tagged(&[]).await?;
    let save = |tag| {
        let url = setup.me.pages().fresh_url();
        setup.unasked("create_link", json!({"url": url, "tags": [tag]}))
    };
    tokio::join!(
        join_all(["Rust", "rust", "#RUST"].map(save)),
        setup.unasked("update_link", json!({"link_id": id, "add_tags": ["rUst"]})),
        setup.unasked("create_tags", json!({"names": ["RuSt"]})),
    );

    let tags = setup.me.tags().await?;
    assert_eq!((tags.len(), tags[0].links), (1, 4));
    Ok(())
}

#[tokio::test]
async fn a_long_batch_does_not_overwrite_what_was_edited_while_it_ran() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let ids = setup.many(6, |_| NewLink::titled("Old")).await?;
    let (yes, holds) = held_renames(&stand_in, &setup, &ids).await;
    let meanwhile = async {
        for hold in &holds {
            hold.reached().await?;
        }
        setup
            .me
            .edit_link(ids[5], json!({"description": "By hand"}))
            .await?;
        setup
            .me
            .edit_link(ids[4], json!({"name": "By hand"}))
            .await?;
        // Long enough for the batch to stop trusting what it read.
        tokio::time::sleep(Duration::from_millis(50)).await;
        drop(holds);
        anyhow::Ok(())
    };
    let (report, edited) = tokio::join!(setup.unasked("organize_links", yes), meanwhile);
    edited?;

    assert_eq!(statuses(&report)[4..], ["conflict", "updated"]);
    assert_eq!(setup.me.read_link(ids[4]).await?.name, "By hand");
    assert_eq!(setup.me.read_link(ids[5]).await?.description, "By hand");
    Ok(())
}
