//! What people look for, on every kind of instance.

use sandbox::linkwarden::{Rights, files};

use super::*;

#[tokio::test]
async fn every_condition_narrows() -> Result<()> {
    for account in accounts().await? {
        account
            .import(&[
                NewLink::titled("compiler").tags(["dev"]),
                NewLink::titled("hammer").tags(["tool"]).pinned(),
                NewLink::titled("debugger").tags(["dev", "tool"]),
                NewLink::titled("linter")
                    .tags(["dev", "tool", "done"])
                    .pinned(),
            ])
            .await?;
        let dev = account.tag("dev").await?.id;
        for (arguments, expected) in [
            (
                json!({"query": "tag:dev tag:tool !tag:done"}),
                vec!["debugger"],
            ),
            (json!({"query": "hammer", "tag_id": dev}), vec![]),
            (json!({"tag_id": dev, "pinned_only": true}), vec!["linter"]),
            (
                json!({"query": "amme", "pinned_only": true}),
                vec!["hammer"],
            ),
            (json!({"query": "pinned:false tool"}), vec!["debugger"]),
        ] {
            let found = search(&client(&account).await?, arguments.clone()).await;
            assert_eq!(names(&found["links"]), expected, "{arguments}");
            assert_eq!(found["total"], expected.len());
        }
    }
    Ok(())
}

#[tokio::test]
async fn an_exact_title_or_a_pasted_url_beats_newer_near_matches() -> Result<()> {
    for account in accounts().await? {
        let near = (0..60).map(|n| {
            NewLink::titled(format!("How to refinance, part {n}"))
                .url(format!("/loans/{n}"))
                .tags(["refinance"])
        });
        let old = NewLink::titled("refinance").url("/loans").saved(2019, 1, 1);
        let old = account
            .import(&[old].into_iter().chain(near).collect::<Vec<_>>())
            .await?[0];
        let client = client(&account).await?;

        let url = account.pages().url("/loans");
        for (query, total) in [
            ("Refinance", 61),
            (&url, 61),
            (&format!("{url}/?utm_source=mail"), 1),
        ] {
            let found = search(&client, json!({"query": query})).await;
            assert_eq!(
                (ids(&found["links"])[0], &found["total"]),
                (old, &json!(total)),
                "{query}"
            );
        }
    }
    Ok(())
}

#[tokio::test]
async fn imported_links_go_by_the_day_they_were_first_saved() -> Result<()> {
    for account in accounts().await? {
        account.link(NewLink::titled("Bees today")).await?;
        let spring = NewLink::titled("Bées in spring")
            .saved(2025, 4, 12)
            .folder("Home/Garden");
        let spring = spring
            .url("/bees")
            .tags(["hive"])
            .description("Swarms")
            .pinned();
        let id = account
            .import(&[spring, NewLink::titled("Bees in June").saved(2025, 6, 1)])
            .await?[0];
        let client = client(&account).await?;

        let found = search(
            &client,
            json!({"query": "bees after:2025-03-01 before:2025-06-01"}),
        )
        .await;
        let expected = json!([{
            "id": id, "name": "Bées in spring", "url": account.pages().url("/bees"), "collection": "Home/Garden",
            "tags": ["hive"], "saved": "2025-04-12", "description": "Swarms", "pinned": true,
        }]);
        assert_eq!(found["links"], expected);
        let newest = search(&client, json!({})).await;
        assert_eq!(
            names(&newest["links"]),
            ["Bees today", "Bees in June", "Bées in spring"]
        );
    }
    Ok(())
}

#[tokio::test]
async fn a_filter_reaches_the_oldest_links() -> Result<()> {
    for account in accounts().await? {
        let link = |n| NewLink::titled(format!("link {n}")).tags((n >= 3).then_some("filed"));
        account
            .import(&(0..120).map(link).collect::<Vec<_>>())
            .await?;
        let arguments = json!({"query": "is:untagged", "sort": "name_az"});
        let found = search(&client(&account).await?, arguments).await;
        assert_eq!(names(&found["links"]), ["link 0", "link 1", "link 2"]);
        assert_eq!(
            (&found["total"], &found["next_cursor"]),
            (&json!(3), &Value::Null)
        );
    }
    Ok(())
}

#[tokio::test]
async fn equal_titles_sorted_by_name_come_once_each() -> Result<()> {
    let mut accounts = accounts().await?;
    accounts.push(
        StandIn::start(Options {
            list_route: false,
            ..small_pages()
        })?
        .account()
        .await?,
    );
    for account in accounts {
        let links: Vec<_> = (0..60)
            .map(|n| NewLink::titled(if n < 55 { "Same" } else { "other" }))
            .collect();
        let mut expected = account.import(&links).await?;
        expected.rotate_right(5);
        let client = client(&account).await?;
        for sort in ["name_az", "name_za"] {
            let listed = all_pages(
                &client,
                "search_links",
                "links",
                json!({"sort": sort, "limit": 8}),
            )
            .await;
            assert_eq!(ids(&listed), expected);
            expected.reverse();
        }
    }
    Ok(())
}

#[tokio::test]
async fn an_upload_without_a_url_or_a_name_is_found_by_its_type() -> Result<()> {
    for account in accounts().await? {
        let upload = account
            .upload("application/pdf", files::pdf("Lease"))
            .await?;
        account.upload("image/png", files::PNG).await?;
        account.import(&vec![NewLink::titled("page"); 55]).await?;
        let client = client(&account).await?;

        let found = search(
            &client,
            json!({"query": "type:pdf !is:duplicate !is:unpreserved"}),
        )
        .await;
        assert_eq!(ids(&found["links"]), [upload]);
        assert_eq!(found["links"][0].get("url"), None);
        assert_eq!(
            search(&client, json!({"query": "type:url"})).await["total"],
            55
        );
    }
    Ok(())
}

#[tokio::test]
async fn shared_collections_are_searched_with_the_members_own_pins() -> Result<()> {
    for member in accounts().await? {
        let owner = member.instance().account().await?;
        let paper = |n| NewLink::titled(format!("paper {n}")).folder("Lab/Papers");
        let papers = owner
            .import(&(0..60).map(paper).collect::<Vec<_>>())
            .await?;
        owner
            .link(NewLink::titled("paper, private").folder("Lab"))
            .await?;
        owner
            .share(owner.collection("Lab/Papers").await?, &member, Rights::READ)
            .await?;
        owner.pin(papers[0]).await?;
        member.pin(papers[1]).await?;
        member.link(NewLink::titled("paper of my own")).await?;
        let client = client(&member).await?;

        assert_eq!(
            search(&client, json!({"query": "paper"})).await["total"],
            61
        );
        let pinned = search(&client, json!({"query": "paper pinned:true"})).await;
        assert_eq!(ids(&pinned["links"]), [papers[1]]);
        assert_eq!(pinned["links"][0]["collection"], "Papers");
    }
    Ok(())
}

#[tokio::test]
async fn a_miss_offers_spellings_and_bad_input_names_its_argument() -> Result<()> {
    let account = Instance::start()?.account().await?;
    account
        .import(&vec![
            NewLink::titled("Kubernetes basics").tags(["dev ops"]);
            2
        ])
        .await?;
    let client = client(&account).await?;

    let miss = search(&client, json!({"query": "kubernets tag:devops"})).await;
    assert_eq!(
        miss["did_you_mean"],
        json!(["kubernetes", "tag:\"dev ops\""])
    );
    assert!(miss["hint"].as_str().unwrap().contains("in_content"));
    let unmeant = search(&client, json!({"query": "!tag:devops"})).await;
    assert_eq!(unmeant["did_you_mean"], json!(["!tag:\"dev ops\""]));
    let dashed = search(&client, json!({"query": "kubernetes -basics"})).await;
    assert!(dashed["hint"].as_str().unwrap().contains("`!basics`"));

    let cursor = &search(&client, json!({"limit": 1})).await["next_cursor"];
    for (arguments, named) in [
        (json!({"query": "after:spring"}), "`after:` needs a date"),
        (json!({"query": "x".repeat(50_000)}), "`query`"),
        (json!({"query": "basics", "cursor": cursor}), "`cursor`"),
        (json!({"cursor": 25}), "`cursor`"),
        (json!({"limit": 101}), "limit"),
        (json!({"collection_id": i32::MAX}), "not found"),
    ] {
        let message = client.call("search_links", arguments).await.error();
        assert!(message.contains(named), "{message}");
    }
    Ok(())
}

#[tokio::test]
async fn titles_are_clean_lines_and_descriptions_whole_where_there_is_room() -> Result<()> {
    let account = Instance::start()?.account().await?;
    let note = "Why this page was worth keeping. ".repeat(60);
    let title = "Heat &amp; pumps\n\t for old houses";
    let first = account
        .link(NewLink::titled(title).description(note.trim()))
        .await?;
    for _ in 0..24 {
        account
            .link(NewLink::titled("other").description(note.trim()))
            .await?;
    }
    let client = client(&account).await?;

    let one = search(&client, json!({"query": "heat & pumps"})).await;
    assert_eq!(names(&one["links"]), ["Heat & pumps for old houses"]);
    assert_eq!(one["links"][0]["description"], note.trim());
    assert_eq!(account.read_link(first).await?.name, title);

    let audit = client
        .call("audit_library", json!({"section": "untagged"}))
        .await;
    for page in [search(&client, json!({})).await, audit.ok().record] {
        let length = |at: usize| {
            page["links"][at]["description"]
                .as_str()
                .unwrap()
                .chars()
                .count()
        };
        assert_eq!((length(0), length(24)), (note.trim().len(), 301));
    }
    Ok(())
}
