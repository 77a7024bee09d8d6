//! The copy: what it costs, how it stays true, and what faults do to it.

use futures_util::future::join_all;
use sandbox::linkwarden::Rights;
use sandbox::{Fault, When};

use super::*;

#[tokio::test]
async fn fifty_callers_share_one_reading_and_later_calls_only_check_it() -> Result<()> {
    let notes = Notes::new(60, small_pages()).await?;
    assert_eq!(
        join_all((0..50).map(|_| notes.total("note"))).await,
        vec![json!(60); 50]
    );
    let requests = notes.requests();
    assert_eq!(
        requests
            .iter()
            .filter(|line| line.starts_with(EXPORT))
            .count(),
        1
    );
    // How many share each check depends on timing. Unshared, it would be over a hundred.
    assert!(requests.len() < 60, "{requests:?}");

    assert_eq!(notes.total("\"note 6\"").await, 2);
    let mut requests = notes.requests();
    requests.sort();
    assert_eq!(
        requests,
        ["GET /api/v1/collections", "GET /api/v1/search?sort=0"]
    );
    Ok(())
}

#[tokio::test]
async fn what_the_check_reveals_shows_in_the_next_call() -> Result<()> {
    let notes = Notes::new(60, small_pages()).await?;
    let Notes { account, ids, .. } = &notes;
    account
        .edit_link(ids[3], json!({"tags": [{"name": "old"}]}))
        .await?;
    assert_eq!((notes.total("note").await, notes.exports()), (json!(60), 1));

    account
        .link(NewLink::titled("note, new").tags(["old"]))
        .await?;
    assert_eq!(notes.total("note").await, 61);
    account
        .edit_link(ids[59], json!({"name": "retitled"}))
        .await?;
    assert_eq!(notes.total("retitled").await, 1);
    account.delete(&format!("/links/{}", ids[0])).await?;
    assert_eq!(notes.total("note").await, 59);
    let shelf = account.collection("Shelf 5").await?;
    account
        .edit_link(
            ids[1],
            json!({"collection": {"id": shelf, "ownerId": account.id}}),
        )
        .await?;
    account
        .edit_collection(shelf, json!({"name": "Attic"}))
        .await?;
    assert_eq!(notes.total("collection:attic").await, 7);
    account.delete(&format!("/collections/{shelf}")).await?;
    assert_eq!(notes.total("note").await, 52);

    account
        .put(
            &format!("/tags/{}", account.tag("old").await?.id),
            json!({"name": "fresh"}),
        )
        .await?;
    assert_eq!(notes.total("tag:fresh").await, 2);
    account.import(&vec![NewLink::titled("flood"); 100]).await?;
    assert_eq!(notes.total("flood").await, 100);
    Ok(())
}

#[tokio::test]
async fn our_own_writes_show_in_the_next_call_even_during_a_reading() -> Result<()> {
    let notes = Notes::new(60, small_pages()).await?;
    let Notes {
        account,
        client,
        ids,
        stand_in,
        ..
    } = &notes;
    let owner = stand_in.account().await?;
    owner
        .share(owner.collection("Shared").await?, account, Rights::READ)
        .await?;

    // The export has been sent by the time that the reading is held at the shared collection.
    let hold = stand_in
        .wire()
        .hold(When::next().of("GET /api/v1/search?sort=0&collectionId"));
    let write = async {
        hold.reached().await?;
        client
            .call(
                "update_link",
                json!({"link_id": ids[0], "name": "during", "add_tags": ["a"]}),
            )
            .await
            .ok();
        hold.release();
        anyhow::Ok(())
    };
    tokio::join!(notes.total("note"), write).1?;
    assert_eq!(notes.total("during").await, 1);

    client
        .call(
            "set_link_pinned",
            json!({"link_id": ids[1], "pinned": true}),
        )
        .await
        .ok();
    assert_eq!(
        (notes.total("note pinned:true").await, notes.exports()),
        (json!(1), 1)
    );
    client
        .approved(
            "rename_tag",
            json!({"tag_id": account.tag("a").await?.id, "name": "b"}),
        )
        .await
        .ok();
    assert_eq!(notes.total("tag:b").await, 1);
    client
        .approved("delete_link", json!({"link_id": ids[0]}))
        .await
        .ok();
    assert_eq!(notes.total("during").await, 0);

    client
        .approved(
            "bulk_update_links",
            json!({"link_ids": ids[1..31], "tags": ["many"]}),
        )
        .await
        .ok();
    assert_eq!(notes.total("tag:many").await, 30);
    Ok(())
}

#[tokio::test]
async fn links_deleted_under_the_cursor_lose_no_others() -> Result<()> {
    let notes = Notes::new(0, small_pages()).await?;
    let owner = notes.stand_in.account().await?;
    let shared = owner
        .import(&vec![NewLink::titled("paper").folder("Papers"); 40])
        .await?;
    owner
        .share(
            owner.collection("Papers").await?,
            &notes.account,
            Rights::READ,
        )
        .await?;

    let hold = notes
        .stand_in
        .wire()
        .hold(When::nth(2).of("GET /api/v1/search?sort=0&collectionId"));
    let delete = async {
        hold.reached().await?;
        for id in &shared[33..37] {
            owner.delete(&format!("/links/{id}")).await?;
        }
        hold.release();
        anyhow::Ok(())
    };
    let (found, deleted) = tokio::join!(
        search(&notes.client, json!({"query": "paper", "limit": 100})),
        delete
    );
    deleted?;
    let found = ids(&found["links"]);
    assert!(
        shared[..33].iter().all(|id| found.contains(id)),
        "{found:?}"
    );
    Ok(())
}

#[tokio::test]
async fn a_fault_at_any_request_gives_no_wrong_answer_and_leaves_no_wrong_copy() -> Result<()> {
    let notes = Notes::new(8, small_pages()).await?;
    let owner = notes.stand_in.account().await?;
    owner
        .import(&[NewLink::titled("note")
            .folder("Papers")
            .article("<p>An almanac.</p>")])
        .await?;
    owner
        .share(
            owner.collection("Papers").await?,
            &notes.account,
            Rights::READ,
        )
        .await?;
    let arguments = json!({"query": "note almanac !is:unpreserved", "in_content": true});
    let expected = timeless(search(&notes.client, arguments.clone()).await);
    assert_eq!(expected["total"], 9);

    let hollow = Fault::Reply {
        status: 200,
        body: r#"{"collections":[{"id":1}]}"#,
    };
    for nth in 1..=notes.requests().len() {
        for fault in [Fault::LoginPage, Fault::CutOff, Fault::NullFields, hollow] {
            let client = client(&notes.account).await?;
            notes.stand_in.wire().inject(When::nth(nth), fault);
            let first = client.call("search_links", arguments.clone()).await;
            assert!(
                first.is_error || timeless(first.record) == expected,
                "{fault:?} at {nth}: {}",
                first.text
            );
            notes.stand_in.wire().heal();
            assert_eq!(
                timeless(search(&client, arguments.clone()).await),
                expected,
                "{fault:?} at {nth}"
            );
        }
    }
    Ok(())
}

#[tokio::test]
async fn a_blocked_export_is_made_up_for_by_pages() -> Result<()> {
    let notes = Notes::new(100, small_pages()).await?;
    notes.stand_in.wire().inject(
        When::next().of(EXPORT).onwards(),
        Fault::Reply {
            status: 403,
            body: "Blocked",
        },
    );
    assert_eq!(notes.total("note").await, 100);
    Ok(())
}

#[tokio::test]
async fn a_duplicate_is_found_at_once_and_where_possible_without_the_whole_library() -> Result<()> {
    for (list_route, meilisearch, exports) in [(true, true, 0), (false, false, 0), (false, true, 1)]
    {
        let notes = Notes::new(
            20,
            Options {
                list_route,
                meilisearch,
                ..small_pages()
            },
        )
        .await?;
        notes.stand_in.index();
        // Meilisearch has yet to index it.
        let saved =
            NewLink::titled("menu").url("http://WWW.Shop.example/crème-du-jour/?utm_source=x");
        let saved = notes.account.link(saved).await?;
        let again = json!({"url": "https://shop.example/cr%C3%A8me-du-jour"});
        let answer = notes.client.call("create_link", again).await.ok().record;
        assert_eq!(
            (&answer["link"]["id"], notes.exports()),
            (&json!(saved), exports)
        );
    }
    Ok(())
}
