//! What the Linkwarden stand-in does that no recording shows: older versions, and limits that need many links.

use std::time::Duration;

use anyhow::Result;
use sandbox::linkwarden::{Account, NewLink, Options, StandIn, Version};
use serde_json::{Value, json};

async fn account_on(version: Version) -> Result<Account> {
    StandIn::start(Options {
        version,
        ..Options::default()
    })?
    .account()
    .await
}

#[tokio::test]
async fn the_oldest_version_lacks_routes_in_three_ways() -> Result<()> {
    let account = account_on(Version::OLDEST).await?;
    account.link(NewLink::titled("Tides").tags(["sea"])).await?;
    assert_eq!(account.get("/config").await?["INSTANCE_VERSION"], "v2.11.6");
    assert_eq!(
        account.request("GET", "/worker", Value::Null).await?.status,
        404
    );
    assert_eq!(
        account
            .request(
                "PUT",
                "/tags/merge",
                json!({ "tagIds": [1], "newTagName": "x" })
            )
            .await?
            .status,
        400
    );
    for (method, path) in [("GET", "/tags/1"), ("DELETE", "/tags")] {
        let request = account.request(method, path, json!({ "tagIds": [1] }));
        assert!(
            tokio::time::timeout(Duration::from_millis(100), request)
                .await
                .is_err(),
            "{method} {path}"
        );
    }
    assert_eq!(account.get("/tags").await?[0]["name"], "sea");
    Ok(())
}

#[tokio::test]
async fn an_old_bulk_update_needs_whole_links_and_writes_them() -> Result<()> {
    let account = account_on(Version(2, 13, 2)).await?;
    let id = account.link(NewLink::titled("Stale").tags(["sea"])).await?;
    let stale = account.read_link(id).await?.row;
    account.edit_link(id, json!({ "name": "Fresh" })).await?;
    let bulk = |link: Value| {
        account.request(
            "PUT",
            "/links",
            json!({ "links": [link], "newData": { "tags": [{ "name": "x" }] } }),
        )
    };
    assert_eq!(bulk(json!({ "id": id })).await?.status, 500);
    assert_eq!(bulk(stale).await?.status, 200);
    let link = account.read_link(id).await?;
    assert_eq!(
        (&*link.name, link.tags.join(" ")),
        ("Stale", "sea x".to_owned())
    );
    Ok(())
}

#[tokio::test]
async fn a_session_cookie_outranks_the_token_only_before_2_16() -> Result<()> {
    for (version, cookie_wins) in [(Version(2, 15, 1), true), (Version::LATEST, false)] {
        let bearer = account_on(version).await?;
        let other = bearer.instance().account().await?;
        let client = reqwest::Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .build()?;
        let request = client
            .get(format!("{}/api/v1/users/me", bearer.instance().url()))
            .bearer_auth(&bearer.token);
        let me: Value = request
            .header("cookie", format!("next-auth.session-token={}", other.token))
            .send()
            .await?
            .json()
            .await?;
        assert_eq!(
            me["response"]["id"],
            if cookie_wins { other.id } else { bearer.id }
        );
    }
    Ok(())
}

#[tokio::test]
async fn meilisearch_stops_at_a_thousand_hits() -> Result<()> {
    let account = StandIn::start(Options {
        meilisearch: true,
        ..Options::default()
    })?
    .account()
    .await?;
    account
        .import(&vec![NewLink::titled("Notes"); 1100])
        .await?;
    account.index().await?;
    assert_eq!(
        account
            .get("/search?searchQueryString=notes&cursor=950")
            .await?["nextCursor"],
        1000
    );
    assert_eq!(
        account
            .get("/search?searchQueryString=notes&cursor=1000")
            .await?,
        json!([])
    );
    Ok(())
}

#[tokio::test]
async fn paging_by_name_loses_equal_names() -> Result<()> {
    let account = StandIn::start(Options {
        page_size: 2,
        ..Options::default()
    })?
    .account()
    .await?;
    account
        .import(&["a", "a", "a", "b"].map(NewLink::titled))
        .await?;
    let cursor = account.get("/search?sort=2").await?["nextCursor"].take();
    let second = account
        .get(&format!("/search?sort=2&cursor={cursor}"))
        .await?;
    assert_eq!(
        (&second["links"][0]["name"], &second["nextCursor"]),
        (&json!("b"), &Value::Null)
    );
    Ok(())
}

#[tokio::test]
async fn the_importer_keeps_descriptions_only_outside_folders() -> Result<()> {
    let account = sandbox::linkwarden::Instance::start()?.account().await?;
    let entry = |name: &str| {
        format!(
            "<DT><A HREF=\"{}\">{name}</A><DD>About {name}\n",
            account.pages().fresh_url()
        )
    };
    let file = format!(
        "<DL><p>{}<DT><H3>Work</H3><DL><p>{}</DL><p></DL>",
        entry("A &amp; B"),
        entry("C")
    );
    account
        .post("/migration", json!({ "format": 1, "data": file }))
        .await?;
    let links: Vec<_> = account
        .links()
        .await?
        .into_iter()
        .map(|link| format!("{}: {}", link.name, link.description))
        .collect();
    assert_eq!(links, ["A &amp; B: About A &amp; B", "C: "]);
    Ok(())
}

#[tokio::test]
async fn tag_search_has_the_wildcards_of_sql() -> Result<()> {
    let account = sandbox::linkwarden::Instance::start()?.account().await?;
    account
        .link(NewLink::titled("Sale").tags(["50%", "50% off", "a_b", "axb"]))
        .await?;
    for (search, expected) in [
        ("A_B", 2),
        ("a%5C_b", 1),
        ("b_", 0),
        ("5%25f", 1),
        ("0%5C", 1),
    ] {
        let found = account.get(&format!("/tags?search={search}")).await?;
        assert_eq!(
            found["tags"].as_array().map(Vec::len),
            Some(expected),
            "{search}"
        );
    }
    Ok(())
}

#[tokio::test]
async fn before_2_14_subscribing_to_what_is_no_feed_succeeds() -> Result<()> {
    for (version, status) in [(Version(2, 13, 5), 200), (Version(2, 14, 0), 500)] {
        let account = account_on(version).await?;
        let body = json!({ "name": "News", "url": account.pages().article("Not a feed", "") });
        assert_eq!(account.request("POST", "/rss", body).await?.status, status);
        assert_eq!(account.get("/rss").await?[0]["lastBuildDate"], Value::Null);
        assert_eq!(account.get("/rss").await?[0]["name"], "News");
    }
    Ok(())
}
