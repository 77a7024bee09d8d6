//! The invented libraries.

use anyhow::Result;
use sandbox::linkwarden::{Instance, Options, StandIn};
use sandbox::sample::{Size, demo_library, large_library};

#[tokio::test]
async fn a_generated_library_has_the_size_and_the_mess_asked_for() -> Result<()> {
    let account = Instance::start()?.account().await?;
    account
        .import(&large_library(
            Size {
                links: 300,
                tags: 100,
            },
            1,
        ))
        .await?;
    let (links, tags) = (account.links().await?, account.tags().await?);
    assert_eq!((links.len(), tags.len()), (300, 100));
    assert!(tags.iter().filter(|tag| tag.links == 1).count() >= 80);
    assert!(links.iter().any(|link| link.tags.is_empty()));
    assert!(
        links
            .iter()
            .flat_map(|link| &link.url)
            .any(|url| url.contains("utm_source"))
    );
    assert!(
        account
            .collections()
            .await?
            .iter()
            .any(|collection| collection.path.contains('/'))
    );
    Ok(())
}

#[test]
fn the_seed_decides_the_library() {
    let library = |seed| {
        format!(
            "{:?}",
            large_library(
                Size {
                    links: 50,
                    tags: 20
                },
                seed
            )
        )
    };
    assert_eq!(library(1), library(1));
    assert_ne!(library(1), library(2));
}

#[tokio::test]
async fn the_stand_in_has_the_articles_archived() -> Result<()> {
    let account = StandIn::start(Options::default())?.account().await?;
    let demo = account.import(&demo_library()).await?;
    let readable = account
        .get(&format!("/archives/{}?format=3", demo[2]))
        .await?;
    assert!(
        readable["content"]
            .as_str()
            .unwrap()
            .contains("<h2>The daily feed</h2>")
    );
    let generated = account
        .import(&large_library(Size { links: 1, tags: 0 }, 1))
        .await?;
    let length = account.read_link(generated[0]).await?.row["textContent"]
        .as_str()
        .unwrap()
        .len();
    assert!((8_000..10_000).contains(&length), "{length}");
    Ok(())
}
