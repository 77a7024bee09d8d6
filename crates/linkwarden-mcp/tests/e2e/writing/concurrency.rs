//! Calls at the same time, and calls that are cancelled.

use std::time::Duration;

use anyhow::Result;
use futures_util::future::join_all;
use sandbox::linkwarden::{Id, NewLink, Options, StandIn};
use sandbox::{Hold, When};
use serde_json::{Value, json};

use super::{Desk, statuses, writes};

#[tokio::test]
async fn thirty_saves_at_once_make_one_collection_and_one_tag() -> Result<()> {
    let desk = Desk::new().await?;
    let save = |n| {
        let url = desk.me.pages().url(&format!("/page-{:02}", n % 25));
        desk.unasked(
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
    assert_eq!(desk.paths().await?, ["Reading", "Reading/Later"]);
    assert_eq!(
        (
            desk.me.links().await?.len(),
            desk.me.tag("new").await?.links
        ),
        (25, 25)
    );
    Ok(())
}

#[tokio::test]
async fn updates_to_one_link_at_once_all_land() -> Result<()> {
    let desk = Desk::new().await?;
    let (id, other) = (desk.tagged(&["old"]).await?, desk.tagged(&[]).await?);
    let (_, rename) = desk
        .question(
            "rename_tag",
            json!({"tag_id": desk.me.tag("old").await?.id, "name": "renamed"}),
        )
        .await;
    let (_, bulk) = desk
        .question(
            "bulk_update_links",
            json!({"link_ids": [other, id], "tags": ["bulk"]}),
        )
        .await;
    let additions = join_all((0..8).map(|n| {
        desk.unasked(
            "update_link",
            json!({"link_id": id, "add_tags": [format!("t{n}")]}),
        )
    }));
    let pin = desk.unasked("set_link_pinned", json!({"link_id": id, "pinned": true}));
    tokio::join!(
        additions,
        desk.unasked("rename_tag", rename),
        desk.unasked("bulk_update_links", bulk),
        pin
    );

    assert_eq!(
        desk.tags_of(id).await?.join(" "),
        "bulk renamed t0 t1 t2 t3 t4 t5 t6 t7"
    );
    assert!(desk.me.read_link(id).await?.pinned);
    Ok(())
}

#[tokio::test]
async fn a_slow_save_holds_up_only_its_own_url() -> Result<()> {
    let (stand_in, desk) = Desk::on_stand_in(Options::default()).await?;
    let id = desk.tagged(&[]).await?;
    let save = |url: &str| {
        desk.unasked(
            "create_link",
            json!({"url": url, "collection_name": "Reading", "tags": ["new"]}),
        )
    };
    let url = desk.me.pages().fresh_url();
    let hold = stand_in.wire().hold(When::next().of("POST /api/v1/links"));
    let meanwhile = async {
        hold.reached().await.unwrap();
        let others = async {
            save(&desk.me.pages().fresh_url()).await;
            desk.unasked(
                "update_link",
                json!({"link_id": id, "add_tags": ["new"], "collection_name": "Other"}),
            )
            .await;
            hold.release();
        };
        tokio::join!(save(&url), others).0
    };
    let (slow, repeated) = tokio::join!(save(&url), meanwhile);

    assert_eq!(
        (&slow["status"], &repeated["status"]),
        (&json!("created"), &json!("exists"))
    );
    assert_eq!(desk.me.tag("new").await?.links, 3);
    Ok(())
}

/// The approved arguments of a batch that renames `ids`, and holds on the four writes it sends first.
async fn held_renames(stand_in: &StandIn, desk: &Desk, ids: &[Id]) -> (Value, Vec<Hold>) {
    let changes: Vec<_> = ids
        .iter()
        .map(|id| json!({"link_id": id, "name": "New"}))
        .collect();
    let (_, yes) = desk
        .question("organize_links", json!({"changes": changes}))
        .await;
    let holds = (1..=4)
        .map(|n| stand_in.wire().hold(When::nth(n).of("PUT")))
        .collect();
    (yes, holds)
}

#[tokio::test]
async fn a_cancelled_batch_stops_after_its_four_requests_and_can_be_undone() -> Result<()> {
    let (stand_in, desk) = Desk::on_stand_in(Options::default()).await?;
    let ids = desk.many(12, |_| NewLink::titled("Old")).await?;
    let (yes, holds) = held_renames(&stand_in, &desk, &ids).await;
    let call = desk.client.begin("organize_links", yes).await?;
    for hold in &holds {
        hold.reached().await?;
    }
    call.cancel(None).await?;
    // A reply to a later message shows that the cancellation has been read.
    desk.unasked("list_collections", json!({})).await;

    assert_eq!(writes(&stand_in).len(), 4);
    drop(holds);

    assert_eq!(desk.undo().await["counts"], json!({"restored": 4}));
    assert!(desk.me.links().await?.iter().all(|link| link.name == "Old"));
    Ok(())
}

#[tokio::test]
async fn calls_that_spell_one_new_tag_differently_make_it_once() -> Result<()> {
    let desk = Desk::new().await?;
    let id = desk.tagged(&[]).await?;
    let save = |tag| {
        let url = desk.me.pages().fresh_url();
        desk.unasked("create_link", json!({"url": url, "tags": [tag]}))
    };
    tokio::join!(
        join_all(["Rust", "rust", "#RUST"].map(save)),
        desk.unasked("update_link", json!({"link_id": id, "add_tags": ["rUst"]})),
        desk.unasked("create_tags", json!({"names": ["RuSt"]})),
    );

    let tags = desk.me.tags().await?;
    assert_eq!((tags.len(), tags[0].links), (1, 4));
    Ok(())
}

#[tokio::test]
async fn a_long_batch_does_not_overwrite_what_was_edited_while_it_ran() -> Result<()> {
    let (stand_in, desk) = Desk::on_stand_in(Options::default()).await?;
    let ids = desk.many(6, |_| NewLink::titled("Old")).await?;
    let (yes, holds) = held_renames(&stand_in, &desk, &ids).await;
    let meanwhile = async {
        for hold in &holds {
            hold.reached().await?;
        }
        desk.me
            .edit_link(ids[5], json!({"description": "By hand"}))
            .await?;
        // Long enough for the batch to stop trusting what it read.
        tokio::time::sleep(Duration::from_secs(3)).await;
        drop(holds);
        anyhow::Ok(())
    };
    let (report, edited) = tokio::join!(desk.unasked("organize_links", yes), meanwhile);
    edited?;

    assert_eq!(statuses(&report)[4..], ["updated", "not_attempted"]);
    assert_eq!(desk.me.read_link(ids[5]).await?.description, "By hand");
    Ok(())
}
