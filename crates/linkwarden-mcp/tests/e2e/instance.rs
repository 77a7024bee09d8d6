//! The account, its feeds, the worker, `doctor`, and the prompts and the resource.

use anyhow::Result;
use rmcp::model::ReadResourceRequestParams;
use sandbox::linkwarden::{Instance, Options, Page, StandIn, Version, files};
use serde_json::json;

use crate::support::{account_since, client, program};

#[tokio::test]
async fn the_account_comes_with_its_defaults_and_the_version() -> Result<()> {
    let account = Instance::start()?.account().await?;
    let user = client(&account)
        .await?
        .call("get_current_user", json!({}))
        .await
        .ok();
    assert_eq!(user.record["id"], account.id);
    assert_eq!(user.record["archive_defaults"]["readable"], true);
    assert!(
        user.record["instance_version"]
            .as_str()
            .is_some_and(|version| version.starts_with("2."))
    );
    assert!(!user.text.contains("mail"));
    Ok(())
}

#[tokio::test]
async fn a_subscription_names_its_collection_by_path() -> Result<()> {
    let account = Instance::start()?.account().await?;
    let url = account.pages().add(
        "/feed.xml",
        Page::feed(&[("Item", &account.pages().fresh_url())]),
    );
    let collection = account.collection("News/Feeds").await?;
    account
        .post(
            "/rss",
            json!({"name": "Daily", "url": url, "collectionId": collection}),
        )
        .await?;
    let listed = client(&account)
        .await?
        .call("list_rss_subscriptions", json!({}))
        .await
        .ok()
        .record;
    assert_eq!(listed["total"], 1);
    let feed = &listed["subscriptions"][0];
    assert_eq!(
        [&feed["name"], &feed["url"], &feed["collection"]],
        ["Daily", &url, "News/Feeds"]
    );
    Ok(())
}

#[tokio::test]
async fn only_the_administrator_sees_the_worker() -> Result<()> {
    let stats = async |account| {
        client(&account)
            .await
            .unwrap()
            .call("get_worker_stats", json!({}))
            .await
    };
    assert!(
        stats(account_since(14).await?)
            .await
            .error()
            .contains("not the instance's administrator")
    );

    let stand_in = StandIn::start(Options::default())?;
    stand_in
        .admin()
        .post("/links", json!({"url": "https://example.com/"}))
        .await?;
    assert_eq!(
        stats(stand_in.admin()).await.ok().record["archiving"]["pending"],
        1
    );

    let old = StandIn::start(Options {
        version: Version::OLDEST,
        ..Options::default()
    })?;
    assert!(stats(old.admin()).await.error().contains("2.14.0"));
    Ok(())
}

#[tokio::test]
async fn doctor_checks_the_token_the_version_and_meilisearch_and_only_reads() -> Result<()> {
    for (meilisearch, version, findings) in [
        (true, Version::LATEST, ["On.", "Linkwarden 2.16.1."]),
        (false, Version::OLDEST, ["Off.", "Upgrade it to 2.14.0"]),
    ] {
        let stand_in = StandIn::start(Options {
            meilisearch,
            version,
            ..Options::default()
        })?;
        let account = stand_in.account().await?;
        let report = program(&account).run(&["doctor"], "").await?;
        assert_eq!(report.code, Some(0), "{report:?}");
        assert!(
            findings
                .iter()
                .all(|finding| report.stdout.contains(finding)),
            "{report:?}"
        );

        stand_in.revoke(&account);
        let report = program(&account).run(&["doctor"], "").await?;
        assert_eq!(report.code, Some(1));
        assert!(
            report.stdout.contains("Settings → Access Tokens"),
            "{report:?}"
        );
        assert!(
            !stand_in
                .wire()
                .take_requests()
                .iter()
                .any(|seen| seen.is_write())
        );
    }
    Ok(())
}

#[tokio::test]
async fn prompts_and_the_resource_exist_only_with_their_tools() -> Result<()> {
    let account = Instance::start()?.account().await?;
    let id = account
        .upload("application/pdf", files::pdf("Report"))
        .await?;
    let article = || ReadResourceRequestParams::new(format!("linkwarden://article/{id}"));

    let all = client(&account).await?;
    let prompts = all.peer().list_all_prompts().await?;
    let names: Vec<_> = prompts.iter().map(|prompt| prompt.name.as_str()).collect();
    assert_eq!(
        names,
        ["tidy_tags", "file_unsorted_links", "answer_from_library"]
    );
    assert!(
        json!(all.peer().read_resource(article()).await?)
            .to_string()
            .contains("Report")
    );

    let narrow = program(&account)
        .env("LINKWARDEN_DENY_TOOLS", "get_link_content,audit_library")
        .start()
        .await?;
    assert!(
        narrow
            .peer()
            .list_all_prompts()
            .await
            .unwrap_or_default()
            .is_empty()
    );
    assert!(narrow.peer().read_resource(article()).await.is_err());
    Ok(())
}
