//! `create_link` and `save_links`.

use anyhow::Result;
use sandbox::linkwarden::{NewLink, Options, Rights};
use serde_json::json;

use super::{Setup, UNKNOWN, assert_mentions, statuses, writes};

#[tokio::test]
async fn a_link_is_saved_with_its_fields_and_found_by_the_next_call() -> Result<()> {
    let setup = Setup::new().await?;
    setup.tagged(&["Rust"]).await?;
    let url = setup.me.pages().article("Tides", "<p>Water.</p>");
    let arguments = json!({
        "url": format!(" {url} "),
        "description": "Note",
        "collection_name": "Work / Docs",
        "tags": ["rust", "New", "new", " "],
    });
    let saved = setup.unasked("create_link", arguments).await;

    assert_eq!(
        (&saved["status"], &saved["link"]["collection"]),
        (&json!("created"), &json!("Work/Docs"))
    );
    assert_eq!(saved["created_tags"], json!(["New"]));
    let link = setup
        .me
        .read_link(saved["link"]["id"].as_i64().unwrap())
        .await?;
    // Before 2.13.1 no title is fetched over plain HTTP.
    let title = if setup.is_old().await? { "" } else { "Tides" };
    assert_eq!(
        (link.name.as_str(), link.url, link.description.as_str()),
        (title, Some(url), "Note")
    );
    assert_eq!(setup.tags_of(link.id).await?, ["New", "Rust"]);
    assert_eq!(
        setup
            .unasked("search_links", json!({"query": "note"}))
            .await["links"][0]["id"],
        link.id
    );
    Ok(())
}

#[tokio::test]
async fn a_saved_url_is_returned_and_not_saved_again() -> Result<()> {
    let setup = Setup::new().await?;
    let url = setup.me.pages().url("/a/");
    let first = setup.unasked("create_link", json!({"url": url})).await;
    for again in [url.clone(), setup.me.pages().url("/a?utm_source=feed")] {
        let second = setup
            .unasked(
                "create_link",
                json!({"url": again, "collection_name": "Other", "tags": ["x"]}),
            )
            .await;
        assert_eq!(
            (&second["status"], &second["link"]["id"]),
            (&json!("exists"), &first["link"]["id"])
        );
    }
    assert_eq!(
        (setup.paths().await?, setup.tag_names().await?),
        (vec!["Unorganized".to_owned()], vec![])
    );

    setup
        .unasked("create_link", json!({"url": url, "allow_duplicate": true}))
        .await;
    assert_eq!(setup.me.links().await?.len(), 2);
    Ok(())
}

#[tokio::test]
async fn an_ambiguous_collection_name_is_refused_with_both_paths() -> Result<()> {
    let setup = Setup::new().await?;
    setup.me.collection("Work/Docs").await?;
    let home = setup.me.collection("Home/Docs").await?;
    let url = setup.me.pages().fresh_url();
    let error = setup
        .refused(
            "create_link",
            json!({"url": url, "collection_name": "Docs"}),
        )
        .await;
    assert_mentions(&error, &["Work/Docs", "Home/Docs", "Nothing was changed"]);

    setup
        .unasked(
            "create_link",
            json!({"url": url, "collection_name": " home/DOCS", "collection_id": 0}),
        )
        .await;
    assert_eq!(setup.me.links().await?[0].collection_id, home);
    Ok(())
}

#[tokio::test]
async fn bad_input_names_its_argument_and_makes_nothing() -> Result<()> {
    let setup = Setup::new().await?;
    let (_, team) = setup.join_team(Rights::READ).await?;
    let url = setup.me.pages().fresh_url();
    for (arguments, words) in [
        (
            json!({"url": "not a url", "collection_name": "New"}),
            "`url` must start with http",
        ),
        (
            json!({"url": url, "collection_name": "New", "tags": ["t".repeat(51)]}),
            "`tags[0]` has 51 characters",
        ),
        (json!({"url": url, "name": "a\u{0}b"}), "`name` holds a NUL"),
        (
            json!({"url": url, "collection_name": "New", "collection_id": team}),
            "not both",
        ),
        (
            json!({"url": url, "collection_id": UNKNOWN}),
            "was not found",
        ),
        (
            json!({"url": url, "collection_id": team}),
            "may not add links",
        ),
    ] {
        assert_mentions(
            &setup.refused("create_link", arguments).await,
            &[words, "Nothing was changed"],
        );
    }
    assert_eq!(setup.paths().await?, ["Team"]);
    Ok(())
}

#[tokio::test]
async fn a_member_reuses_the_tags_of_the_collections_owner() -> Result<()> {
    let setup = Setup::new().await?;
    let (owner, team) = setup.join_team(Rights::ALL).await?;
    owner
        .link(NewLink::titled("Theirs").tags(["Design"]).collection(team))
        .await?;
    setup.tagged(&["design"]).await?;
    let link = |_| {
        json!({
            "url": setup.me.pages().fresh_url(),
            "collection_name": "Team",
            "tags": ["design", "fresh"],
        })
    };
    let report = setup
        .unasked(
            "save_links",
            json!({"links": (0..4).map(link).collect::<Vec<_>>()}),
        )
        .await;

    assert_eq!(report["counts"], json!({"created": 4}));
    let counts: Vec<_> = owner
        .tags()
        .await?
        .into_iter()
        .map(|tag| (tag.name, tag.links))
        .collect();
    assert_eq!(counts, [("Design".to_owned(), 5), ("fresh".to_owned(), 4)]);
    Ok(())
}

#[tokio::test]
async fn one_bad_item_stops_no_other_and_a_second_run_creates_nothing() -> Result<()> {
    let setup = Setup::new().await?;
    let url = |path| setup.me.pages().url(path);
    let old = setup.me.link(NewLink::titled("Old").url("/old")).await?;
    let long = format!("{:x<2049}", url("/"));
    let links = json!({"links": [
        {"url": url("/old/")},
        {"url": url("/one"), "collection_name": "Reading", "tags": ["fresh"]},
        {"url": url("/one?fbclid=1")},
        {"url": long, "collection_name": "Never"},
        {"url": url("/two"), "tags": ["t".repeat(51)]},
        {"url": url("/three"), "collection_name": "reading", "tags": ["Fresh"]},
    ]});
    let report = setup.unasked("save_links", links.clone()).await;

    assert_eq!(
        statuses(&report),
        [
            "exists", "created", "repeated", "invalid", "invalid", "created"
        ]
    );
    let results = &report["results"];
    assert_eq!(
        (&results[0]["id"], &results[2]["id"]),
        (&json!(old), &results[1]["id"])
    );
    assert_mentions(&results.to_string(), &["2049 characters", "51 characters"]);
    assert_eq!(setup.paths().await?, ["Unorganized", "Reading"]);
    assert_eq!(setup.tag_names().await?, ["fresh"]);

    assert_eq!(
        setup.unasked("save_links", links).await["counts"],
        json!({"exists": 4, "invalid": 2})
    );
    assert_eq!(setup.me.links().await?.len(), 3);
    let error = setup
        .refused("save_links", json!({"links": [{"url": "nonsense"}]}))
        .await;
    assert_mentions(
        &error,
        &[
            "No item succeeded",
            "Nothing was changed",
            "must start with http",
        ],
    );
    Ok(())
}

#[tokio::test]
async fn thirty_urls_take_one_request_each_and_report_progress() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    stand_in
        .wire()
        .set_round_trip(std::time::Duration::from_millis(40));
    let link = |n| {
        json!({
            "url": setup.me.pages().fresh_url(),
            "collection_name": "Reading",
            "tags": [format!("t{}", n % 3)],
        })
    };
    let report = setup
        .unasked(
            "save_links",
            json!({"links": (0..30).map(link).collect::<Vec<_>>()}),
        )
        .await;

    assert_eq!(report["counts"], json!({"created": 30}));
    assert_eq!(
        writes(&stand_in).len(),
        32,
        "one for the collection, one for the tags"
    );
    assert!(!setup.client.progress().is_empty());
    Ok(())
}

#[tokio::test]
async fn a_link_that_will_never_be_archived_says_so() -> Result<()> {
    let (_stand_in, setup) = Setup::on_stand_in(Options {
        private_network: false,
        ..Options::default()
    })
    .await?;
    let saved = setup
        .unasked("create_link", json!({"url": setup.me.pages().fresh_url()}))
        .await;
    assert_mentions(saved["note"].as_str().unwrap(), &["will not archive"]);
    Ok(())
}

#[tokio::test]
async fn a_refused_link_leaves_no_collection_or_tag_behind() -> Result<()> {
    let (_stand_in, setup) = Setup::on_stand_in(Options {
        max_links: 1,
        ..Options::default()
    })
    .await?;
    setup.tagged(&[]).await?;
    let arguments =
        json!({"url": setup.me.pages().fresh_url(), "collection_name": "A/B", "tags": ["new"]});
    assert_mentions(
        &setup.refused("create_link", arguments).await,
        &["maximum number of links", "Nothing was changed"],
    );
    assert_eq!(
        (setup.paths().await?, setup.tag_names().await?),
        (vec!["Unorganized".to_owned()], vec![])
    );
    assert_mentions(
        &setup.refused("undo_change", json!({})).await,
        &["nothing to undo"],
    );
    Ok(())
}
