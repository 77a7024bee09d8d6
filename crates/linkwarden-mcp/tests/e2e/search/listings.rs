//! Collections, tags and the dashboard.

use sandbox::linkwarden::{Rights, Version};

use super::*;

#[tokio::test]
async fn collections_come_with_paths_rights_and_subtree_counts() -> Result<()> {
    let instance = Instance::start()?;
    let (owner, member) = (instance.account().await?, instance.account().await?);
    let folders = [
        "Work notes",
        "Work/Docs/Old",
        "Work/Docs/Old",
        "Work/Docs",
        "archive",
    ];
    owner
        .import(&folders.map(|folder| NewLink::titled("link").folder(folder)))
        .await?;
    let work = owner.collection("Work").await?;
    owner
        .share(
            work,
            &member,
            Rights {
                can_update: true,
                ..Rights::READ
            },
        )
        .await?;
    let client = client(&owner).await?;

    let listed = client.call("list_collections", json!({})).await.ok().record;
    let rows = listed["collections"].as_array().unwrap().iter();
    let rows: Value = rows
        .map(|row| json!([row["path"], row["link_count"]]))
        .collect();
    assert_eq!(
        rows,
        json!([
            ["archive", 1],
            ["Work", 0],
            ["Work/Docs", 1],
            ["Work/Docs/Old", 2],
            ["Work notes", 1]
        ])
    );

    let one = client
        .call("get_collection", json!({"collection_id": work}))
        .await
        .ok();
    assert_eq!(
        one.record["members"],
        json!([{"user_id": member.id, "can_update": true}])
    );
    assert_eq!(
        (
            &one.record["subtree_collections"],
            &one.record["subtree_links"]
        ),
        (&json!(2), &json!(3))
    );
    assert_eq!(names(&one.record["children"]), ["Docs"]);
    assert!(!one.text.contains("Test"), "a member's name is passed on");

    // Linkwarden accepts a cycle.
    owner
        .edit_collection(
            work,
            json!({"parentId": owner.collection("Work/Docs").await?}),
        )
        .await?;
    let cyclic = client
        .call("get_collection", json!({"collection_id": work}))
        .await
        .ok()
        .record;
    assert_eq!(
        (&cyclic["path"], &cyclic["subtree_links"]),
        (&json!("Docs/Work"), &json!(3))
    );
    assert!(
        client
            .call("get_collection", json!({"collection_id": i32::MAX}))
            .await
            .error()
            .contains("not found")
    );
    Ok(())
}

/// `Tag 00` to `tag 59`, of which every third is unused, and `Éclair 100%`.
async fn seed_tags(account: &Account) -> Result<()> {
    let name = |n: usize| format!("{} {n:02}", if n.is_multiple_of(2) { "Tag" } else { "tag" });
    let labels = (0..60).map(name).chain(["Éclair 100%".to_owned()]);
    for label in labels {
        account
            .post("/tags", json!({"tags": [{"label": label}]}))
            .await?;
    }
    for uses in 1..=2 {
        account
            .link(NewLink::titled("link").tags((0..60).filter(|n| n % 3 >= uses).map(name)))
            .await?;
    }
    Ok(())
}

#[tokio::test]
async fn tags_are_filtered_sorted_and_paged_alike_in_every_shape() -> Result<()> {
    let mut accounts = accounts().await?;
    accounts.push(
        StandIn::start(Options {
            version: Version::OLDEST,
            ..small_pages()
        })?
        .account()
        .await?,
    );
    for account in accounts {
        seed_tags(&account).await?;
        let client = client(&account).await?;
        for (arguments, count, first) in [
            (json!({}), 61, ["tag 59", "Tag 56"]),
            (
                json!({"sort": "link_count_low_high"}),
                61,
                ["Tag 00", "tag 03"],
            ),
            (json!({"sort": "name_az"}), 61, ["Éclair 100%", "Tag 00"]),
            (
                json!({"sort": "name_za", "max_links": 0}),
                21,
                ["tag 57", "Tag 54"],
            ),
            (json!({"max_links": 1}), 41, ["Tag 00", "tag 03"]),
            (
                json!({"sort": "link_count_high_low", "max_links": 1}),
                41,
                ["Tag 58", "tag 55"],
            ),
            (
                json!({"sort": "date_newest", "search": " TAG 1"}),
                10,
                ["tag 19", "Tag 18"],
            ),
            (json!({"sort": "date_oldest"}), 61, ["Tag 00", "tag 01"]),
        ] {
            let whole = client
                .call("list_tags", arguments.clone())
                .await
                .ok()
                .record;
            assert_eq!(
                (&whole["total"], &names(&whole["tags"])[..2]),
                (&json!(count), &first[..]),
                "{arguments}"
            );
            let mut paged = arguments.clone();
            paged["limit"] = 9.into();
            assert_eq!(
                all_pages(&client, "list_tags", "tags", paged).await,
                whole["tags"],
                "{arguments}"
            );
        }
        for (search, count) in [("éCL", 1), ("%", 1), ("t_g", 0), ("\\", 0)] {
            assert_eq!(
                client
                    .call("list_tags", json!({"search": search}))
                    .await
                    .ok()
                    .record["total"],
                count
            );
        }
    }
    Ok(())
}

#[tokio::test]
async fn deleting_the_tags_of_one_page_loses_none_of_the_next() -> Result<()> {
    let account = Instance::start()?.account().await?;
    seed_tags(&account).await?;
    let client = client(&account).await?;
    let page = async |cursor: &Value| {
        client
            .call(
                "list_tags",
                json!({"sort": "date_oldest", "limit": 5, "cursor": cursor}),
            )
            .await
            .ok()
            .record
    };
    let first = page(&Value::Null).await;
    for id in ids(&first["tags"]) {
        account.delete(&format!("/tags/{id}")).await?;
    }
    assert_eq!(
        names(&page(&first["next_cursor"]).await["tags"])[..2],
        ["tag 05", "Tag 06"]
    );
    Ok(())
}

#[tokio::test]
async fn a_tag_comes_with_the_settings_that_are_set() -> Result<()> {
    let old = StandIn::start(Options {
        version: Version::OLDEST,
        ..Options::default()
    })?;
    for account in [Instance::start()?.account().await?, old.account().await?] {
        account
            .post(
                "/tags",
                json!({"tags": [{"label": "paper", "archiveAsPDF": true, "aiTag": false}]}),
            )
            .await?;
        account
            .link(NewLink::titled("link").tags(["paper"]))
            .await?;
        let client = client(&account).await?;
        let tag = client
            .call("get_tag", json!({"tag_id": account.tag("paper").await?.id}))
            .await
            .ok()
            .record;
        let shown = [
            "name",
            "link_count",
            "archive_as_pdf",
            "ai_tag",
            "archive_as_readable",
        ]
        .map(|field| &tag[field]);
        assert_eq!(json!(shown), json!(["paper", 1, true, false, null]));
        assert!(
            client
                .call("get_tag", json!({"tag_id": i32::MAX}))
                .await
                .error()
                .contains("not found")
        );
    }
    Ok(())
}

#[tokio::test]
async fn the_dashboard_has_the_newest_and_the_pinned_links() -> Result<()> {
    for account in accounts().await? {
        let links = [
            vec![NewLink::titled("pinned").pinned(); 11],
            vec![NewLink::titled("recent"); 12],
        ]
        .concat();
        account.import(&links).await?;
        let dashboard = client(&account)
            .await?
            .call("get_dashboard", json!({}))
            .await
            .ok()
            .record;
        assert_eq!(names(&dashboard["recent"]), ["recent"; 10]);
        assert_eq!(names(&dashboard["pinned"]), ["pinned"; 10]);
        assert_eq!(
            (&dashboard["total_links"], &dashboard["more_pinned"]),
            (&json!(23), &json!(true))
        );
    }
    Ok(())
}
