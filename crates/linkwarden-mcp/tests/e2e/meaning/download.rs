use std::fs;

use anyhow::Result;
use harness::Program;
use sandbox::linkwarden::Account;

use super::{
    support::{ask, note, settled, sync, three_topics, titles},
    toy::Hub,
};
use crate::support::program;

fn from_hub(account: &Account, hub: &Hub, model: &str) -> Program {
    program(account)
        .env("HF_ENDPOINT", &hub.url)
        .env("LINKWARDEN_MODEL", model)
}

#[tokio::test]
async fn nothing_is_downloaded_unless_a_model_is_chosen() -> Result<()> {
    let ((account, _), hub) = (three_topics().await?, Hub::start().await?);
    sync(&program(&account).env("HF_ENDPOINT", &hub.url)).await?;
    sync(&from_hub(&account, &hub, "none")).await?;
    assert_eq!(hub.take_requests(), [""; 0]);
    Ok(())
}

#[tokio::test]
async fn a_model_is_downloaded_once_and_its_host_learns_nothing_of_linkwarden() -> Result<()> {
    let ((account, _), hub) = (three_topics().await?, Hub::start().await?);
    let program = from_hub(&account, &hub, "someone/toy@v2")
        .env("LINKWARDEN_HEADERS", r#"{"X-Gate": "open-sesame"}"#);
    tokio::try_join!(sync(&program), sync(&program))?;

    let requests = hub.take_requests().join("\n");
    assert_eq!(
        requests
            .matches("\n/someone/toy/resolve/v2/tokenizer.json")
            .count(),
        1
    );
    for private in [&*account.token, "authorization", "open-sesame", "puppy"] {
        assert!(!requests.contains(private), "{requests}");
    }
    assert_eq!(
        titles(&ask(&program.start().await?, "dog").await)[0],
        "Training a puppy"
    );
    assert_eq!(hub.take_requests(), [""; 0]);

    let kept = program
        .home()
        .join("data/models/someone+toy@v2/tokenizer.json");
    fs::write(kept, "damaged")?;
    assert_eq!(
        titles(&settled(&program.start().await?, "dog").await)[0],
        "Training a puppy"
    );
    Ok(())
}

#[tokio::test]
async fn a_slow_download_holds_up_neither_a_call_nor_the_exit() -> Result<()> {
    let ((account, _), hub) = (three_topics().await?, Hub::start().await?);
    hub.is_open.send_replace(false);
    let program = from_hub(&account, &hub, "someone/toy");
    let client = program.start().await?;
    let answer = ask(&client, "puppy names").await;
    assert_eq!(titles(&answer), ["Training a puppy"]);
    assert!(
        note(&answer).contains("has yet to be downloaded"),
        "{answer}"
    );
    assert!(client.close().await?.exit_status().await?.success());

    let client = program.start().await?;
    ask(&client, "dog").await;
    hub.is_open.send_replace(true);
    assert_eq!(
        titles(&settled(&client, "dog").await)[0],
        "Training a puppy"
    );
    Ok(())
}

#[tokio::test]
async fn the_default_model_is_refused_unless_it_has_the_pinned_digest() -> Result<()> {
    let ((account, _), hub) = (three_topics().await?, Hub::start().await?);
    let program = from_hub(&account, &hub, "default");
    let finished = program.run(&["sync"], "").await?;
    assert_ne!(finished.code, Some(0));
    assert!(
        finished.stderr.contains("expected SHA-256"),
        "{}",
        finished.stderr
    );
    assert!(hub.take_requests()[0].contains("/resolve/751bff37"));
    assert!(!program.home().join("data/models").exists());
    Ok(())
}
