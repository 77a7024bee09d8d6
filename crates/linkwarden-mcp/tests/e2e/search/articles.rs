//! Searching the text of articles.

use super::*;

#[tokio::test]
async fn article_text_is_searched_in_any_script_with_a_passage_for_each_hit() -> Result<()> {
    let filler = "The hive was quiet through the long winter, and nobody opened it. ".repeat(12);
    for account in accounts().await? {
        let articles = [
            (
                "Spring",
                format!("<p>{filler}Treat varroa mites with oxalic acid. {filler}</p>"),
            ),
            ("Varroa", format!("<p>{filler}</p>")),
            (
                "Kit",
                format!("<p>{filler}</p><ul><li>Smoker</li><li>Veil</li></ul>"),
            ),
            (
                "Japan",
                format!("<p>{filler}明日の東京都の天気は晴れです。</p>"),
            ),
        ];
        for (title, html) in articles {
            account
                .archive(account.link(NewLink::titled(title).article(&html)).await?)
                .await?;
        }
        let client = client(&account).await?;
        assert_eq!(
            search(&client, json!({"query": "oxalic"})).await["total"],
            0
        );

        for (query, expected, passage) in [
            ("VARROA", vec!["Varroa", "Spring"], "Treat varroa mites"),
            ("spring \"oxalic acid\"", vec!["Spring"], "oxalic acid"),
            ("\"mites, with\" winter", vec!["Spring"], "mites with"),
            ("veil", vec!["Kit"], "Veil"),
            ("東京 !varroa", vec!["Japan"], "東京都"),
        ] {
            let found = search(&client, json!({"query": query, "in_content": true})).await;
            assert_eq!(names(&found["links"]), expected, "{query}");
            let shown = found["links"][expected.len() - 1]["passage"]
                .as_str()
                .unwrap();
            assert!(
                shown.contains(passage) && shown.chars().count() < 200,
                "{query}: {shown}"
            );
        }
    }
    Ok(())
}

#[tokio::test]
async fn only_changed_links_are_read_again() -> Result<()> {
    for list_route in [true, false] {
        let notes = Notes::new(
            40,
            Options {
                list_route,
                ..small_pages()
            },
        )
        .await?;
        let Notes {
            account, client, ..
        } = &notes;
        let articles_read = || {
            notes
                .requests()
                .iter()
                .filter(|line| line.contains("/links") && !line.contains("highlights"))
                .count()
        };
        let total = async |query| {
            search(client, json!({"query": query, "in_content": true})).await["total"].clone()
        };

        assert_eq!(total("almanac").await, 40);
        assert!(articles_read() <= if list_route { 6 } else { 44 });
        assert_eq!(total("chapter").await, 40);
        assert_eq!(articles_read(), 0);

        let changed = notes.ids[39];
        let url = account.pages().article("Tides", "<p>Tide tables.</p>");
        account.edit_link(changed, json!({"url": url})).await?;
        account.archive(changed).await?;
        account.delete(&format!("/links/{}", notes.ids[0])).await?;
        assert_eq!(
            (total("tide").await, total("almanac").await),
            (json!(1), json!(38))
        );
        assert_eq!(articles_read(), 1);
    }
    Ok(())
}

#[tokio::test]
async fn archive_state_is_read_only_for_links_that_could_match() -> Result<()> {
    let notes = Notes::new(40, small_pages()).await?;
    let bare = notes.account.import(&[NewLink::titled("bare")]).await?;
    notes
        .account
        .import(&vec![NewLink::titled("newer").article("<p>Text.</p>"); 10])
        .await?;

    assert_eq!(notes.total("bare is:unpreserved").await, 1);
    let single = format!("GET /api/v1/links/{}", bare[0]);
    assert_eq!(notes.requests().last(), Some(&single));
    assert_eq!(notes.total("bare is:unpreserved").await, 1);
    assert_eq!(notes.requests().len(), 2);
    assert_eq!(
        (
            notes.total("is:unpreserved").await,
            notes.total("!is:unpreserved").await
        ),
        (json!(1), json!(50))
    );
    Ok(())
}
