//! The audit, and handing its sections to the tools that mend them.

use anyhow::Result;
use harness::Client;
use sandbox::linkwarden::{Instance, NewLink, Options, Rights, StandIn, files};
use sandbox::sample::{Size, large_library};
use serde_json::{Value, json};

use crate::support::client;

async fn section(client: &Client, name: &str) -> Value {
    client
        .call("audit_library", json!({"section": name}))
        .await
        .ok()
        .record
}

fn column<'a>(rows: &'a Value, field: &str) -> Vec<&'a Value> {
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| &row[field])
        .collect()
}

#[tokio::test]
async fn each_section_lists_its_findings_and_the_overview_counts_them() -> Result<()> {
    let instance = Instance::start()?;
    let (account, colleague) = (instance.account().await?, instance.account().await?);
    let ids = account
        .import(&[
            NewLink::titled("A")
                .url("/a")
                .folder("Work/Docs")
                .tags(["ad tech", "adtech", "C", "C++", "C#"]),
            NewLink::titled("A again")
                .url("/a/?utm_source=x")
                .folder("Home/Docs")
                .tags(["adtech", "Ad-Tech", "C"]),
            NewLink::titled("Loose"),
        ])
        .await?;
    let upload = account.upload("application/pdf", files::pdf("One")).await?;
    let other_upload = account.upload("application/pdf", files::pdf("Two")).await?;
    account.collection("Empty").await?;
    account
        .post(
            "/tags",
            json!({"tags": [{"label": "spare", "archiveAsPDF": true}]}),
        )
        .await?;
    let shared = colleague.collection("Shared").await?;
    colleague
        .link(
            NewLink::titled("Theirs")
                .collection(shared)
                .tags(["ADTECH"]),
        )
        .await?;
    colleague.share(shared, &account, Rights::READ).await?;
    let client = client(&account).await?;

    assert_eq!(
        section(&client, "duplicates").await["groups"],
        json!([{"link_ids": ids[..2]}])
    );
    let merges = section(&client, "tag_variants").await["merges"].take();
    assert_eq!(column(&merges, "into"), ["adtech"]);
    assert_eq!(merges[0]["from"], json!(["ad tech", "Ad-Tech"]));
    let unused = section(&client, "unused_tags").await;
    assert_eq!(
        [&unused["tag_names"], &unused["tags_with_settings"]],
        [&json!(["spare"]); 2]
    );
    for name in ["untagged", "unfiled"] {
        assert_eq!(
            column(&section(&client, name).await["links"], "id"),
            [ids[2], upload, other_upload]
        );
    }
    assert_eq!(
        column(
            &section(&client, "empty_collections").await["collections"],
            "path"
        ),
        ["Empty"]
    );
    let same_named = section(&client, "same_named_collections").await;
    assert_eq!(
        column(&same_named["collections"], "path"),
        ["Work/Docs", "Home/Docs"]
    );

    let overview = client.call("audit_library", json!({})).await.ok().record;
    assert_eq!(
        overview["totals"],
        json!({"links": 6, "collections": 7, "tags": 7, "domains": 1})
    );
    assert_eq!(
        column(&overview["findings"], "count"),
        [1, 1, 1, 4, 3, 3, 0, 1, 1]
    );
    Ok(())
}

#[tokio::test]
async fn an_archive_has_failed_only_once_the_worker_has_given_up() -> Result<()> {
    let account = StandIn::start(Options::default())?.account().await?;
    let down = account
        .link(NewLink::titled("Down").url("https://down.example/"))
        .await?;
    account.archive(down).await?;
    account.link(NewLink::titled("Waiting")).await?;
    account
        .import(&[NewLink::titled("Kept").article("<p>Text</p>")])
        .await?;
    assert_eq!(
        column(
            &section(&client(&account).await?, "failed_archives").await["links"],
            "id"
        ),
        [down]
    );
    Ok(())
}

#[tokio::test]
async fn the_overview_of_a_large_library_is_short() -> Result<()> {
    let account = StandIn::start(Options::default())?.account().await?;
    account
        .import(&large_library(
            Size {
                links: 3_000,
                tags: 1_000,
            },
            1,
        ))
        .await?;
    let overview = client(&account)
        .await?
        .call("audit_library", json!({}))
        .await
        .ok();
    assert_eq!(overview.record["totals"]["links"], 3_000);
    assert!(overview.text.chars().count() < 4_000, "{}", overview.text);
    Ok(())
}

#[tokio::test]
async fn two_hundred_messy_tags_are_tidied_in_two_calls() -> Result<()> {
    let account = Instance::start()?.account().await?;
    let links = (0..100).map(|n| {
        NewLink::titled("Link").tags([format!("topic{n} note"), format!("Topic{n}-Notes")])
    });
    account.import(&links.collect::<Vec<_>>()).await?;
    let client = client(&account).await?;
    let merges = section(&client, "tag_variants").await["merges"].take();
    client
        .approved("organize_tags", json!({"merges": merges}))
        .await
        .ok();
    assert_eq!(account.tags().await?.len(), 100);
    assert_eq!(section(&client, "tag_variants").await["total"], 0);
    Ok(())
}

#[tokio::test]
async fn merging_one_page_of_duplicates_makes_the_next_skip_none() -> Result<()> {
    let account = Instance::start()?.account().await?;
    let links = (0..210).map(|n| NewLink::titled("Copy").url(format!("/page{}?utm_id={n}", n / 3)));
    account.import(&links.collect::<Vec<_>>()).await?;
    let client = client(&account).await?;

    let first = section(&client, "duplicates").await;
    assert_eq!(
        (&first["total"], column(&first["groups"], "link_ids").len()),
        (&json!(70), 66)
    );
    client
        .approved("merge_duplicate_links", json!({"groups": first["groups"]}))
        .await
        .ok();
    let rest = json!({"section": "duplicates", "cursor": first["next_cursor"]});
    let second = client.call("audit_library", rest).await.ok().record;
    assert_eq!(second.get("next_cursor"), None);
    client
        .approved("merge_duplicate_links", json!({"groups": second["groups"]}))
        .await
        .ok();
    assert_eq!(account.links().await?.len(), 70);

    for arguments in [
        json!({"section": "untagged", "cursor": "x"}),
        json!({"cursor": "5"}),
    ] {
        assert!(
            client
                .call("audit_library", arguments)
                .await
                .error()
                .contains("`cursor`")
        );
    }
    Ok(())
}
