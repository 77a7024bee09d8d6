//! Half-remembered links, alternatives, similar links, PDFs, highlights and counts.

use sandbox::linkwarden::files;

use super::*;

async fn library(account: &Account) -> Result<(Vec<Id>, Client)> {
    let links = [
        NewLink::titled("How to Build a Terrarium")
            .tags(["Garten"])
            .description("Moss, ferns and gravel in a jar")
            .saved(2024, 3, 1),
        NewLink::titled("Ferns for a shady jar")
            .tags(["Garten", "plants"])
            .saved(2024, 5, 1)
            .folder("Home"),
        NewLink::titled("An article about mail")
            .tags(["mail"])
            .saved(2025, 5, 1),
        NewLink::titled("在太空中能喝酒吗").saved(2025, 5, 2),
        NewLink::titled("Shiori")
            .description("Simple bookmark manager")
            .saved(2025, 5, 3),
        NewLink::titled("Building regulations").saved(2025, 5, 4),
    ];
    Ok((account.import(&links).await?, client(account).await?))
}

#[tokio::test]
async fn a_half_remembered_link_comes_first_in_closest() -> Result<()> {
    for account in accounts().await? {
        let (links, client) = library(&account).await?;
        for (query, first) in [
            ("that article about building a terrarium", 0),
            ("building terrariums", 0),
            ("terarium", 0),
            (
                "Was it moss, or not (a fern)? I forget: how does one build terrariums?",
                0,
            ),
            ("太空喝酒", 3),
            ("bookmarks manager", 4),
        ] {
            let found = search(&client, json!({"query": query})).await;
            assert_eq!(
                (&found["total"], ids(&found["closest"]).first()),
                (&json!(0), links.get(first)),
                "{query}"
            );
        }
        let found = search(&client, json!({"query": "ferns jar shady"})).await;
        assert_eq!(
            (ids(&found["links"]), ids(&found["closest"])),
            (vec![links[1]], vec![links[0]])
        );
    }
    Ok(())
}

#[tokio::test]
async fn alternatives_likeness_and_counts() -> Result<()> {
    for account in accounts().await? {
        let (links, client) = library(&account).await?;
        let either = search(&client, json!({"query": "tag:mail or tag:Garten"})).await;
        assert_eq!(ids(&either["links"]), [links[2], links[1], links[0]]);
        let listed = search(&client, json!({"query": "tag:Rust,Go"})).await;
        assert!(
            listed["hint"]
                .as_str()
                .unwrap()
                .contains("tag:rust OR tag:go")
        );

        let like = format!("like:{}", links[0]);
        assert_eq!(
            ids(&search(&client, json!({"query": like})).await["links"]),
            [links[1], links[5]]
        );
        let narrowed = search(&client, json!({"query": format!("{like} !tag:plants")})).await;
        assert_eq!(ids(&narrowed["links"]), [links[5]]);
        for (tool, arguments, named) in [
            (
                "search_links",
                json!({"query": "like:2000000000"}),
                "not found",
            ),
            (
                "search_links",
                json!({"query": like, "group_by": "tag"}),
                "`group_by`",
            ),
            (
                "export_links",
                json!({"query": like, "format": "csv"}),
                "selects none",
            ),
        ] {
            assert!(
                client.call(tool, arguments).await.error().contains(named),
                "{named}"
            );
        }

        let by_tag = search(&client, json!({"group_by": "tag"})).await;
        assert_eq!(
            (&by_tag["total"], &by_tag["ungrouped"], by_tag.get("links")),
            (&json!(6), &json!(3), None)
        );
        for (group_by, query, expected) in [
            ("tag", "", vec![("Garten", 2), ("mail", 1), ("plants", 1)]),
            ("year", "", vec![("2024", 2), ("2025", 4)]),
            ("month", "tag:garten", vec![("2024-03", 1), ("2024-05", 1)]),
            ("collection", "shady", vec![("Home", 1)]),
            ("domain", "", vec![("127.0.0.1", 6)]),
        ] {
            let arguments = json!({"group_by": group_by, "query": query, "limit": 2});
            let expected: Value = expected
                .iter()
                .map(|(name, count)| json!({"name": name, "count": count}))
                .collect();
            assert_eq!(
                all_pages(&client, "search_links", "groups", arguments).await,
                expected
            );
        }
    }
    Ok(())
}

#[tokio::test]
async fn closest_uses_the_articles_that_are_stored_and_says_when_they_are_not() -> Result<()> {
    for account in accounts().await? {
        for (title, text) in [
            ("Circus", "Acrobats want a safety net."),
            ("Runtimes", "We moved to .NET last spring."),
        ] {
            let filler = "Nothing else happened on that day, or on the next one. ".repeat(12);
            let link = NewLink::titled(title).article(&format!("<p>{filler}{text}</p>"));
            account.archive(account.link(link).await?).await?;
        }
        let client = client(&account).await?;
        let question = json!({"query": "what did the acrobat wanted"});

        let before = search(&client, question.clone()).await;
        assert!(
            before["closest"].is_null()
                && before["note"].as_str().unwrap().contains("2 of 2 links")
        );
        let dotted = search(&client, json!({"query": ".NET", "in_content": true})).await;
        assert_eq!(
            (names(&dotted["links"]), dotted.get("closest")),
            (vec!["Runtimes"], None)
        );
        let after = search(&client, question).await;
        assert_eq!(
            (names(&after["closest"]), after.get("note")),
            (vec!["Circus"], None)
        );
        assert!(
            after["closest"][0]["passage"]
                .as_str()
                .unwrap()
                .contains("Acrobats want")
        );
    }
    Ok(())
}

#[tokio::test]
async fn words_only_in_a_pdf_a_highlight_or_its_comment_are_found() -> Result<()> {
    for account in accounts().await? {
        let pdf = account
            .upload("application/pdf", files::pdf("The tenant pays for heating"))
            .await?;
        account
            .upload("application/pdf", b"%PDF-1.4 torn".to_vec())
            .await?;
        let marked = account.import(&vec![NewLink::titled("Bees"); 3]).await?[0];
        let highlight = json!({
            "linkId": marked, "startOffset": 0, "endOffset": 11, "color": "yellow", "text": "oxalic acid", "comment": "Ask Mirjam",
        });
        account.post("/highlights", highlight).await?;
        let client = client(&account).await?;

        let found = search(&client, json!({"query": "tenant", "in_content": true})).await;
        assert_eq!(
            (ids(&found["links"]), &found["links"][0]["page"]),
            (vec![pdf], &json!(1))
        );
        assert_eq!(found["links"][0]["passage"], "The tenant pays for heating");
        for arguments in [
            json!({"query": "is:highlighted"}),
            json!({"query": "oxalic is:highlighted"}),
            json!({"query": "mirjam", "in_content": true}),
        ] {
            let found = search(&client, arguments.clone()).await;
            assert_eq!(ids(&found["links"]), [marked], "{arguments}");
            assert_eq!(
                found["links"][0]["highlights"],
                json!([{"text": "oxalic acid", "comment": "Ask Mirjam"}])
            );
            assert!(found["highlights_as_of"].is_string());
        }
        assert_eq!(
            search(&client, json!({"query": "mirjam"})).await["total"],
            0
        );
        assert_eq!(
            search(&client, json!({"query": "bees !is:highlighted"})).await["total"],
            2
        );
    }
    Ok(())
}

#[tokio::test]
async fn after_a_change_of_url_the_old_pages_words_are_not_found() -> Result<()> {
    let notes = Notes::new(3, Options::default()).await?;
    let Notes {
        account, client, ..
    } = &notes;
    let total = async |client| {
        search(client, json!({"query": "almanac", "in_content": true})).await["total"].clone()
    };
    assert_eq!(total(client).await, 3);

    let dead = "http://127.0.0.1:1/gone";
    account
        .edit_link(notes.ids[0], json!({"url": dead}))
        .await?;
    let fresh = crate::support::client(account).await?;
    assert_eq!(
        (total(client).await, total(&fresh).await),
        (json!(2), json!(2))
    );
    notes.stand_in.run_worker();
    assert_eq!(total(client).await, 2);

    // This process changes a URL before it has stored anything.
    let writer = crate::support::client(account).await?;
    let change = json!({"link_id": notes.ids[1], "url": format!("{dead}-too")});
    writer.approved("update_link", change).await.ok();
    notes.stand_in.run_worker();
    let found = search(&writer, json!({"query": "almanac", "in_content": true})).await;
    assert!(!ids(&found["links"]).contains(&notes.ids[1]), "{found}");
    Ok(())
}

#[tokio::test]
async fn an_article_over_8_mb_is_searched_and_spoils_no_other() -> Result<()> {
    let notes = Notes::new(9, small_pages()).await?;
    let Notes {
        account, client, ..
    } = &notes;
    let huge = format!("<p>Colossus {}</p>", "x".repeat(9 << 20));
    account
        .import(&[NewLink::titled("long").article(&huge)])
        .await?;

    let found = search(
        client,
        json!({"query": "almanac OR colossus", "in_content": true}),
    )
    .await;
    assert_eq!(found["total"], 10);
    let audit = client.call("audit_library", json!({})).await.ok().record;
    assert_eq!(audit["totals"]["links"], 10);
    Ok(())
}
