//! Queries give the links that an independent reading of the library does.

use std::cmp::Reverse;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use sandbox::linkwarden::{Rights, SavedLink};

use super::*;

const TITLES: [&str; 4] = ["Café", "cafeteria 100%", "a_b tea", "axb"];
const FOLDERS: [&str; 4] = ["Work", "Work/Docs", "Home/Docs", "Home"];

/// A link's title, folder, tags, pin and the year in which it was first saved.
type Drawn = (
    &'static str,
    &'static str,
    Vec<&'static str>,
    bool,
    Option<i16>,
);

/// A condition, and what it means, written without the server's code.
type Meaning = (&'static str, fn(&SavedLink, &str) -> bool);

const CONDITIONS: [Meaning; 11] = [
    ("cafe", |link, _| {
        link.name.to_lowercase().starts_with("caf")
    }),
    ("eter", |link, _| link.name.contains("eter")),
    ("a_b", |link, _| link.name.contains("a_b")),
    ("%", |link, _| link.name.contains('%')),
    ("tag:RED", |link, _| link.tags.contains(&"red".to_owned())),
    ("pinned:true", |link, _| link.pinned),
    ("!pinned:true", |link, _| !link.pinned),
    ("collection:work", |_, path| path.starts_with("Work")),
    ("collection:docs", |_, path| path.ends_with("Docs")),
    ("!collection:Home/Docs", |_, path| path != "Home/Docs"),
    ("after:2024", |link, _| saved(link) >= "2024"),
];

fn saved(link: &SavedLink) -> &str {
    link.row["importDate"]
        .as_str()
        .or(link.row["createdAt"].as_str())
        .unwrap()
}

fn draw<T: Strategy>(strategy: T, runner: &mut TestRunner) -> T::Value {
    strategy.new_tree(runner).unwrap().current()
}

fn links(count: usize, runner: &mut TestRunner) -> Vec<NewLink> {
    let link = (
        prop::sample::select(&TITLES[..]),
        prop::sample::select(&FOLDERS[..]),
        prop::sample::subsequence(&["red", "blue", "green"][..], 0..2),
        prop::bool::weighted(0.1),
        prop::option::weighted(0.3, 2022..2026_i16),
    );
    let make = |(title, folder, tags, pinned, year): Drawn| {
        let link = NewLink::titled(title).folder(folder).tags(tags);
        let link = if pinned { link.pinned() } else { link };
        year.into_iter()
            .fold(link, |link, year| link.saved(year, 6, 1))
    };
    draw(prop::collection::vec(link, count), runner)
        .into_iter()
        .map(make)
        .collect()
}

#[tokio::test]
async fn new_and_running_processes_give_the_links_of_the_whole_library() -> Result<()> {
    let runner = &mut TestRunner::deterministic();
    for account in accounts().await? {
        let owner = account.instance().account().await?;
        owner.import(&links(20, runner)).await?;
        owner
            .share(owner.collection("Work/Docs").await?, &account, Rights::READ)
            .await?;
        account.import(&links(56, runner)).await?;
        let (collections, tags) = (account.collections().await?, account.tags().await?);
        let mut library = account.links().await?;
        library.sort_by_key(|link| Reverse((saved(link).to_owned(), link.id)));
        let warm = client(&account).await?;
        search(&warm, json!({"query": "anything"})).await;

        for _ in 0..8 {
            let conditions = draw(prop::sample::subsequence(&CONDITIONS[..], 0..3), runner);
            let collection = draw(
                prop::option::weighted(0.3, prop::sample::select(collections.clone())),
                runner,
            );
            let tag = draw(
                prop::option::weighted(0.3, prop::sample::select(tags.clone())),
                runner,
            );
            let (collection, tag) = (collection.map(|c| c.id), tag.map(|tag| tag.id));
            let matches = |link: &&SavedLink| {
                let path = &collections
                    .iter()
                    .find(|c| c.id == link.collection_id)
                    .unwrap()
                    .path;
                conditions.iter().all(|(_, holds)| holds(link, path))
                    && collection.is_none_or(|id| id == link.collection_id)
                    && tag.is_none_or(|id| ids(&link.row["tags"]).contains(&id))
            };
            let expected: Vec<_> = library.iter().filter(matches).map(|link| link.id).collect();

            let query = conditions
                .iter()
                .map(|(text, _)| *text)
                .collect::<Vec<_>>()
                .join(" ");
            let arguments = json!({"query": query, "collection_id": collection, "tag_id": tag, "sort": "date_newest", "limit": 20});
            for client in [&client(&account).await?, &warm] {
                assert_eq!(
                    search(client, arguments.clone()).await["total"],
                    expected.len(),
                    "{arguments}"
                );
                let found = all_pages(client, "search_links", "links", arguments.clone()).await;
                assert_eq!(ids(&found), expected, "{arguments}");
            }
        }
    }
    Ok(())
}
