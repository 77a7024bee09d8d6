//! Exports: their formats, their pages, and importing one again.

use anyhow::Result;
use harness::Client;
use sandbox::linkwarden::{Account, Instance, NewLink, files};
use serde_json::{Value, json};

use crate::support::{client, program};

const FORMATS: [&str; 4] = ["markdown", "html", "csv", "json"];

/// The pages of an export.
async fn pages(client: &Client, mut arguments: Value) -> Vec<String> {
    let mut pages = Vec::new();
    loop {
        let page = client.call("export_links", arguments.clone()).await.ok();
        assert!(page.text.chars().count() < 30_000);
        pages.push(page.body().to_owned());
        match page.header("next_cursor") {
            Some(cursor) => arguments["cursor"] = cursor.into(),
            None => return pages,
        }
    }
}

async fn from_the_shell(account: &Account, format: &str) -> Result<String> {
    let finished = program(account)
        .run(&["call", "export_links", "--format", format], "")
        .await?;
    assert_eq!(finished.code, Some(0), "{finished:?}");
    Ok(finished.stdout)
}

#[tokio::test]
async fn a_users_text_stays_text_in_every_format() -> Result<()> {
    let account = Instance::start()?.account().await?;
    let markup = NewLink::titled("A & <B>")
        .url("/a?x=1&copy=2")
        .description("one\n# \"two\"")
        .tags(["\"><i>"]);
    let markup = account.link(markup.folder("<Work>")).await?;
    account.link(NewLink::titled("=1+1").tags(["@x"])).await?;
    account
        .upload("application/pdf", files::pdf("Upload"))
        .await?;
    let highlight = json!({"linkId": markup, "startOffset": 0, "endOffset": 5, "text": "[a](b)", "color": "red", "comment": "*so*"});
    account.post("/highlights", highlight).await?;
    let client = client(&account).await?;
    let export = async |format| {
        client
            .call("export_links", json!({"format": format}))
            .await
            .ok()
    };

    let markdown = export("markdown").await;
    for line in [
        r"## \<Work\>",
        r"- [A \& \<B\>](<http",
        "- [=1+1](<http",
        r#"  - Description: one \# "two""#,
        r"  - Highlight: \[a\](b)",
        r"  - Comment: \*so\*",
        "- Uploaded file (",
    ] {
        assert!(
            markdown.body().lines().any(|found| found.starts_with(line)),
            "{line} in {}",
            markdown.text
        );
    }

    let html = export("html").await;
    for part in [
        "<H3>&lt;Work&gt;</H3>",
        r#"TAGS="&quot;&gt;&lt;i&gt;">A &amp; &lt;B&gt;</A>"#,
        "x=1&amp;copy=2",
        ">=1+1</A>",
    ] {
        assert!(html.body().contains(part), "{part} in {}", html.text);
    }
    assert!(
        html.header("left_out")
            .is_some_and(|notice| notice.starts_with("1:"))
    );

    let csv = export("csv").await;
    let rows: Vec<_> = csv::Reader::from_reader(csv.body().as_bytes())
        .records()
        .collect::<Result<_, _>>()?;
    assert_eq!(
        [
            &rows[0][1],
            &rows[0][3],
            &rows[1][1],
            &rows[1][5],
            &rows[2][2]
        ],
        ["A & <B>", "one\n# \"two\"", "'=1+1", "'@x", ""]
    );

    let json: Value = serde_json::from_str(export("json").await.body())?;
    assert_eq!(
        [&json[0]["name"], &json[0]["collection"], &json[1]["name"]],
        ["A & <B>", "<Work>", "=1+1"]
    );
    assert_eq!(
        json[0]["highlights"],
        json!([{"text": "[a](b)", "comment": "*so*", "color": "red", "start": 0, "end": 5}])
    );
    assert_eq!(json[2]["url"], Value::Null);
    Ok(())
}

#[tokio::test]
async fn a_query_narrows_the_export_and_a_bad_one_is_refused() -> Result<()> {
    let account = Instance::start()?.account().await?;
    account
        .import(&[NewLink::titled("In").tags(["keep"]), NewLink::titled("Out")])
        .await?;
    let client = client(&account).await?;
    let export = |query| client.call("export_links", json!({"format": "json", "query": query}));
    let kept: Vec<Value> = serde_json::from_str(export("tag:keep").await.ok().body())?;
    assert_eq!(
        kept.iter().map(|link| &link["name"]).collect::<Vec<_>>(),
        ["In"]
    );
    assert_eq!(export("nothing").await.ok().body(), "[]\n");
    assert!(export("before:soon").await.error().contains("before"));
    Ok(())
}

#[tokio::test]
async fn pages_join_into_the_file_that_the_shell_writes() -> Result<()> {
    let account = Instance::start()?.account().await?;
    let link = |n: usize| {
        NewLink::titled(format!("Link {n} 😀"))
            .description("words ".repeat(300))
            .folder(["A/B", "A", "C"][n % 3])
    };
    let ids = account
        .import(&(0..40).map(link).collect::<Vec<_>>())
        .await?;
    // One link whose highlights alone are more than a page.
    for start in 0..26 {
        let highlight = json!({"linkId": ids[5], "startOffset": start, "endOffset": 99, "text": "é".repeat(2_000), "color": "red"});
        account.post("/highlights", highlight).await?;
    }
    let client = client(&account).await?;
    for format in FORMATS {
        let pages = pages(&client, json!({"format": format})).await;
        assert!(pages.len() > 1);
        assert_eq!(pages.concat(), from_the_shell(&account, format).await?);
    }

    let first = client
        .call("export_links", json!({"format": "csv"}))
        .await
        .ok();
    let rest = |format| {
        client.call(
            "export_links",
            json!({"format": format, "cursor": first.header("next_cursor")}),
        )
    };
    let before = rest("csv").await.ok();
    account
        .link(NewLink::titled("Saved meanwhile").folder("A"))
        .await?;
    assert_eq!(rest("csv").await.ok().body(), before.body());
    assert!(rest("json").await.error().contains("Start again"));
    account.delete(&format!("/links/{}", ids[1])).await?;
    assert!(rest("csv").await.error().contains("Start again"));
    Ok(())
}

#[tokio::test]
async fn a_bookmarks_file_imports_with_the_same_links_nesting_and_tags() -> Result<()> {
    let instance = Instance::start()?;
    let (source, target) = (instance.account().await?, instance.account().await?);
    for link in [
        NewLink::titled("Deep")
            .folder("Archive/Docs/Old")
            .tags(["a b", "R&D", "é\"<"])
            .saved(2021, 5, 6),
        NewLink::titled("Beside")
            .folder("Archive")
            .description("A note")
            .url("/x?a=1&copy=2"),
        NewLink::titled("Same name, at the top")
            .folder("Docs")
            .tags(["a b"]),
        NewLink::titled("It's \"loose\" 😀"),
    ] {
        source.link(link).await?;
    }
    target
        .post(
            "/migration",
            json!({"format": 1, "data": from_the_shell(&source, "html").await?}),
        )
        .await?;

    let library = async |account| {
        let mut links: Vec<Value> = serde_json::from_str(&from_the_shell(account, "json").await?)?;
        let day = |link: &Value| link["saved"].as_str().map(|moment| moment[..10].to_owned());
        links.sort_by_key(|link| link["name"].to_string());
        let kept = links.iter().map(|link| {
            json!([
                link["name"],
                link["url"],
                link["collection"],
                link["tags"],
                day(link)
            ])
        });
        anyhow::Ok(kept.collect::<Vec<_>>())
    };
    let imported = library(&target).await?;
    assert_eq!(imported.len(), 4);
    assert_eq!(imported, library(&source).await?);
    Ok(())
}
