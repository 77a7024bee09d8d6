//! The parts of `mcp-kit` that only a server with a token uses. rustpad-mcp's tests cover the rest.

use anyhow::Result;
use harness::{Program, reference};
use sandbox::linkwarden::{Instance, Options, StandIn};
use serde_json::json;

use crate::support::standard_program;

#[tokio::test]
async fn behind_a_login_proxy_it_works_with_the_headers_and_names_them_without() -> Result<()> {
    let stand_in = StandIn::start(Options::default())?;
    let program = standard_program(&stand_in.account().await?);
    stand_in.wire().require_headers(&[
        ("x-client-id", "id-hunter2"),
        ("x-client-secret", "secret-hunter2"),
    ]);

    let refusal = program
        .start()
        .await?
        .call("list_collections", json!({}))
        .await
        .error();
    assert!(
        refusal.contains("proxy") && refusal.contains("LINKWARDEN_HEADERS"),
        "{refusal}"
    );
    assert!(
        stand_in
            .wire()
            .take_requests()
            .iter()
            .all(|request| request.target.starts_with("/api/"))
    );

    let headers = json!({"X-Client-Id": "id-hunter2", "X-Client-Secret": "secret-hunter2"});
    let client = program
        .env("LINKWARDEN_HEADERS", headers.to_string())
        .start()
        .await?;
    client.call("list_collections", json!({})).await.ok();
    Ok(())
}

#[tokio::test]
async fn the_token_still_works_when_basic_authentication_takes_its_header() -> Result<()> {
    let account = Instance::start()?.account().await?;
    let client = standard_program(&account)
        .env(
            "LINKWARDEN_HEADERS",
            r#"{"Authorization": "Basic bWU6aHVudGVyMg=="}"#,
        )
        .start()
        .await?;
    client
        .call("create_collection", json!({"name": "Reading"}))
        .await
        .ok();
    assert!(
        account
            .collections()
            .await?
            .iter()
            .any(|collection| collection.name == "Reading")
    );
    Ok(())
}

#[tokio::test]
async fn a_pasted_api_address_works_and_the_token_leaves_the_environment() -> Result<()> {
    let account = Instance::start()?.account().await?;
    let client = standard_program(&account)
        .env(
            "LINKWARDEN_URL",
            format!("{}/api/v1/", account.instance().url()),
        )
        .start()
        .await?;
    client.call("get_current_user", json!({})).await.ok();
    assert!(
        client
            .process()
            .visible_environment()
            .is_none_or(|visible| !visible.contains(&account.token))
    );
    Ok(())
}

#[tokio::test]
async fn the_tool_reference_is_current() -> Result<()> {
    let section = reference::section(
        &Program::new(env!("CARGO_BIN_EXE_linkwarden-mcp")),
        "linkwarden-mcp",
        "LINKWARDEN",
    )
    .await?;
    assert!(
        include_str!("../../../../docs/tools.md").contains(&section),
        "run `cargo xtask docs`"
    );
    Ok(())
}
