//! Reading a link, its article and its files.

use anyhow::Result;
use sandbox::linkwarden::{Account, Id, Instance, NewLink, Options, StandIn, files};
use sandbox::{Fault, When};
use serde_json::json;

use crate::support::{account_since, client, program};

/// Long enough for Readability to take it for an article.
fn article() -> String {
    let filler = "<p>The harbour master notes the height of the water every hour, in all weathers, and has done so for years. 😀</p>";
    format!(
        "<h2>Spring tides</h2>{0}<p>See <a href=\"/tables\">the tables</a> at the Café <b>du Port</b>.</p>\
         <ul><li>New moon</li><li>Full moon</li></ul><pre><code>height = a * b</code></pre>\
         <table><thead><tr><th>Port</th><th>Range</th></tr></thead><tbody><tr><td>North</td><td>4 m</td></tr></tbody></table>{0}",
        filler.repeat(20)
    )
}

async fn archived_article(account: &Account) -> Result<Id> {
    let id = account
        .link(NewLink::titled("Tides").article(&article()))
        .await?;
    account.archive(id).await?;
    Ok(id)
}

#[tokio::test]
async fn get_link_gives_the_record_its_archives_and_highlights() -> Result<()> {
    let account = Instance::start()?.account().await?;
    let link = NewLink::titled("Tides")
        .description("Mine")
        .tags(["sea", "moon"])
        .folder("Home/Boat");
    let id = account.link(link.pinned().saved(2025, 4, 2)).await?;
    account
        .upload_to(id, "application/pdf", files::pdf("Tides"))
        .await?;
    for (start, text) in [(30, "later"), (3, "earlier")] {
        let highlight = json!({"linkId": id, "startOffset": start, "endOffset": start + 5, "text": text, "color": "red", "comment": "why"});
        account.post("/highlights", highlight).await?;
    }

    let link = client(&account)
        .await?
        .call("get_link", json!({"link_id": id}))
        .await
        .ok()
        .record;
    assert_eq!(link["collection"], "Home/Boat");
    assert_eq!(
        (&link["tags"], &link["pinned"]),
        (&json!(["moon", "sea"]), &json!(true))
    );
    assert_eq!(
        (&link["description"], &link["saved"]),
        (&json!("Mine"), &json!("2025-04-02T12:00:00Z"))
    );
    assert_eq!(link["archives"]["pdf"], "available");
    assert_eq!(
        (
            &link["highlights"][0]["text"],
            &link["highlights"][1]["comment"]
        ),
        (&json!("earlier"), &json!("why"))
    );
    Ok(())
}

#[tokio::test]
async fn an_unknown_link_is_not_found_and_the_token_is_not_blamed() -> Result<()> {
    let account = Instance::start()?.account().await?;
    let client = client(&account).await?;
    for tool in ["get_link", "get_link_content"] {
        let error = client
            .call(tool, json!({"link_id": 2_000_000_000}))
            .await
            .error();
        assert!(
            error.contains("not found") && !error.to_lowercase().contains("token"),
            "{error}"
        );
    }
    Ok(())
}

#[tokio::test]
async fn an_article_comes_as_markdown_in_slices_that_rejoin() -> Result<()> {
    let account = Instance::start()?.account().await?;
    let id = archived_article(&account).await?;
    let client = client(&account).await?;

    let whole = client
        .call("get_link_content", json!({"link_id": id}))
        .await
        .ok();
    let link = format!("[the tables]({})", account.pages().url("/tables"));
    let linked = client.call("get_link_content", json!({"link_id": id, "links": true}));
    assert!(linked.await.ok().body().contains(&link));
    for part in [
        "## Spring tides",
        "See the tables at the",
        "- New moon\n- Full moon",
        "```\nheight = a * b\n```",
        "| North | 4 m |",
    ] {
        assert!(whole.body().contains(part), "{part} in {}", whole.text);
    }

    let mut joined = String::new();
    for offset in (0..whole.body().chars().count()).step_by(1_001) {
        let slice = client.call(
            "get_link_content",
            json!({"link_id": id, "offset": offset, "max_chars": 1_001}),
        );
        joined += slice.await.ok().body();
    }
    assert_eq!(joined, whole.body());

    let shell = program(&account)
        .run(
            &["call", "get_link_content", "--link-id", &id.to_string()],
            "",
        )
        .await?;
    assert_eq!(shell.stdout.trim_end(), whole.body());

    let found = client
        .call(
            "get_link_content",
            json!({"link_id": id, "find": "cafe du port"}),
        )
        .await
        .ok();
    assert_eq!(found.header("matches"), Some("1"));
    let (offset, passage) = found
        .body()
        .strip_prefix("[offset ")
        .and_then(|rest| rest.split_once("]\n"))
        .unwrap();
    let from_there = client
        .call("get_link_content", json!({"link_id": id, "offset": offset}))
        .await
        .ok();
    assert!(passage.contains("Café **du Port**") && from_there.body().starts_with(passage));
    Ok(())
}

#[tokio::test]
async fn powers_formulas_and_code_survive_archiving_and_a_quote_is_found_across_a_link()
-> Result<()> {
    let account = Instance::start()?.account().await?;
    let facts = r#"<p>We counted <a href="/flask">10<sup>6</sup> cells</a> in a flask, so that
        <math><mfrac><mi>a</mi><msqrt><mn>2</mn></msqrt></mfrac></math> is <img alt="\sum_i x_i" src="/f.png">.</p>
        <pre><code>import os<br><br>def show(n):<br>    print("a_b\n", [n])</code></pre>"#;
    let id = account
        .link(NewLink::titled("Cells").article(&(article() + facts)))
        .await?;
    account.archive(id).await?;
    let client = client(&account).await?;
    for links in [false, true] {
        let arguments =
            json!({"link_id": id, "find": "counted 10⁶ cells in a flask", "links": links});
        let found = client.call("get_link_content", arguments).await.ok();
        assert_eq!(found.header("matches"), Some("1"));
        assert_eq!(found.body().contains("/flask)"), links);
        for fact in [
            "10^6 cells",
            r"$\frac{a}{\sqrt{2}}$ is $\sum_i x_i$.",
            "```\nimport os\n\ndef show(n):\n    print(\"a_b\\n\", [n])\n```",
        ] {
            assert!(found.body().contains(fact), "{fact} in {}", found.text);
        }
    }
    Ok(())
}

#[tokio::test]
async fn passages_that_do_not_fit_are_reached_by_offset() -> Result<()> {
    let account = account_since(12).await?;
    let page: String = (0..5)
        .map(|n| format!("<p>needle{n} {}</p>", "hay ".repeat(200)))
        .collect();
    let id = account.upload("text/html", page).await?;
    let client = client(&account).await?;
    let (mut offset, mut seen) = (Some("0".to_owned()), String::new());
    while let Some(from) = offset {
        let arguments = json!({"link_id": id, "find": "NEEDLE", "max_chars": 900, "offset": from});
        let found = client.call("get_link_content", arguments).await.ok();
        seen += found.body();
        offset = found
            .header("truncated")
            .and_then(|notice| Some(notice.rsplit_once('=')?.1.to_owned()));
    }
    assert!(
        (0..5).all(|n| seen.matches(&format!("needle{n}")).count() == 1),
        "{seen}"
    );
    Ok(())
}

#[tokio::test]
async fn an_uploaded_pdf_is_read_and_read_anew_once_replaced() -> Result<()> {
    let account = Instance::start()?.account().await?;
    let id = account
        .upload("application/pdf", files::pdf("Annual report\nSecond line"))
        .await?;
    let client = client(&account).await?;
    let read = async || {
        client
            .call("get_link_content", json!({"link_id": id}))
            .await
            .ok()
    };
    assert_eq!(read().await.body(), "[Page 1]\nAnnual report\nSecond line");

    account
        .upload_to(id, "application/pdf", files::pdf("Corrected"))
        .await?;
    assert_eq!(read().await.body(), "[Page 1]\nCorrected");

    let link = client
        .call("get_link", json!({"link_id": id}))
        .await
        .ok()
        .record;
    assert_eq!((&link["type"], link.get("url")), (&json!("pdf"), None));

    account.delete(&format!("/links/{id}")).await?;
    assert!(
        client
            .call("get_link_content", json!({"link_id": id}))
            .await
            .error()
            .contains("not found")
    );
    Ok(())
}

#[tokio::test]
async fn a_single_file_copy_loses_its_inline_data() -> Result<()> {
    let account = account_since(12).await?;
    let data = "QUJD".repeat(250_000);
    let page = format!(
        "<style>p{{background:url(data:image/png;base64,{data})}}</style>\
         <h1>Kept</h1><p><img alt=\"Chart\" src=\"data:image/png;base64,{data}\"> Words</p>"
    );
    let id = account.upload("text/html", page).await?;
    let read = client(&account)
        .await?
        .call("get_link_content", json!({"link_id": id}))
        .await
        .ok();
    assert_eq!(
        (read.header("format"), read.body()),
        (Some("html"), "# Kept\n\n![Chart] Words")
    );
    Ok(())
}

#[tokio::test]
async fn further_slices_fetch_only_the_link() -> Result<()> {
    let stand_in = StandIn::start(Options::default())?;
    let account = stand_in.account().await?;
    let ids = [
        archived_article(&account).await?,
        account
            .upload("application/pdf", files::pdf("Report"))
            .await?,
    ];
    let client = client(&account).await?;
    for id in ids {
        client
            .call("get_link_content", json!({"link_id": id, "max_chars": 5}))
            .await
            .ok();
        stand_in.wire().take_requests();
        client
            .call("get_link_content", json!({"link_id": id, "offset": 5}))
            .await
            .ok();
        let requests: Vec<_> = stand_in
            .wire()
            .take_requests()
            .iter()
            .map(|seen| seen.line())
            .collect();
        assert_eq!(requests, [format!("GET /api/v1/links/{id}")]);
    }
    Ok(())
}

#[tokio::test]
async fn a_missing_file_falls_back_but_an_outage_does_not() -> Result<()> {
    let stand_in = StandIn::start(Options::default())?;
    let account = stand_in.account().await?;
    let id = archived_article(&account).await?;
    let client = client(&account).await?;
    let read = || client.call("get_link_content", json!({"link_id": id}));
    let article_file = || When::next().of(&format!("GET /api/v1/archives/{id}?format=3"));

    stand_in.wire().inject(
        article_file(),
        Fault::Reply {
            status: 404,
            body: "File not found.",
        },
    );
    let stranded = read().await.ok();
    assert!(stranded.header("incomplete").is_some() && stranded.body().contains("Spring tides"));

    stand_in.wire().inject(article_file(), Fault::LoginPage);
    assert!(read().await.error().contains("web page"));

    stand_in.wire().inject(
        article_file(),
        Fault::Reply {
            status: 200,
            body: "{\"content\":null}",
        },
    );
    let other_copy = read().await.ok();
    assert!(
        other_copy
            .header("passed_over")
            .is_some_and(|why| why.contains("readable article is damaged"))
    );
    Ok(())
}

#[tokio::test]
async fn a_login_page_is_not_taken_for_a_saved_page() -> Result<()> {
    let stand_in = StandIn::start(Options::default())?;
    let account = stand_in.account().await?;
    let id = account.upload("text/html", "<p>Saved</p>").await?;
    let client = client(&account).await?;
    let read = || client.call("get_link_content", json!({"link_id": id, "format": "html"}));
    stand_in
        .wire()
        .inject(When::next().of("GET /api/v1/archives"), Fault::LoginPage);
    assert!(read().await.error().contains("web page"));
    assert_eq!(read().await.ok().body(), "Saved");
    Ok(())
}

#[tokio::test]
async fn archiving_again_is_advised_only_when_nothing_can_be_lost() -> Result<()> {
    let stand_in = StandIn::start(Options::default())?;
    let account = stand_in.account().await?;
    let failed = account
        .link(NewLink::titled("Down").url("https://down.example/"))
        .await?;
    account.archive(failed).await?;
    let only_image = account
        .link(NewLink::titled("Gone").url("https://gone.example/"))
        .await?;
    account.archive(only_image).await?;
    account
        .upload_to(only_image, "image/png", files::PNG)
        .await?;
    let waiting = account.link(NewLink::titled("New")).await?;

    let client = client(&account).await?;
    for (id, advice) in [
        (failed, "represerve_link"),
        (only_image, "read as: image"),
        (waiting, "few minutes"),
    ] {
        let error = client
            .call("get_link_content", json!({"link_id": id}))
            .await
            .error();
        assert!(error.contains(advice), "{error}");
        assert_eq!(error.contains("represerve_link"), id == failed, "{error}");
    }
    Ok(())
}

#[tokio::test]
async fn a_reply_that_lost_its_fields_is_not_reported_as_fact() -> Result<()> {
    let stand_in = StandIn::start(Options::default())?;
    let account = stand_in.admin();
    let link = json!({"link_id": archived_article(&account).await?});
    let client = client(&account).await?;
    for (tool, arguments, route) in [
        ("get_link", &link, "links"),
        ("get_link", &link, "collections"),
        ("get_link_content", &link, "links"),
        ("get_current_user", &json!({}), "users"),
        ("get_worker_stats", &json!({}), "worker"),
    ] {
        let requests = When::next().of(&format!("GET /api/v1/{route}")).onwards();
        stand_in.wire().inject(requests, Fault::NullFields);
        assert!(
            client.call(tool, arguments.clone()).await.is_error,
            "{tool} {route}"
        );
        stand_in.wire().heal();
        client.call(tool, arguments.clone()).await.ok();
    }
    Ok(())
}
