//! Any sequence of writes, undone in reverse from new processes, restores the library but for ids.

use std::collections::BTreeSet;

use anyhow::Result;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use sandbox::linkwarden::{Id, NewLink, Page, Rights, files};
use serde_json::{Value, json};

use super::{Setup, UNKNOWN};

const TAGS: [&str; 8] = ["rust", "Rust", "go", "web", "news", "papers", "é", "C++"];
const FOLDERS: [&str; 5] = ["Work", "Work/Docs", "Home", "Home/New/Deep", "Reading"];
const WRITES: usize = 14;
const TOOLS: usize = 21;

#[tokio::test]
async fn undoing_every_write_restores_the_library() -> Result<()> {
    let mut undone = BTreeSet::new();
    let mut seed = 0;
    loop {
        let setup = Setup::new().await?;
        let mut dice = Dice(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]));
        furnish(&setup, &mut dice).await?;
        let mut trail = Vec::new();
        for write in 0..WRITES {
            let before = setup.state().await?;
            let (tool, arguments) = dice
                .write(&setup, usize::from(seed) * WRITES + write)
                .await?;
            let outcome = setup.client.approved(tool, arguments.clone()).await;
            let call = format!("seed {seed}: {tool} {arguments} gave {}", outcome.text);
            match outcome.record.get("change_id") {
                Some(_) => trail.push((tool, call, before)),
                None => assert_eq!(setup.state().await?, before, "{call}"),
            }
        }
        while let Some((tool, call, before)) = trail.pop() {
            let undo = setup.program.run(&["undo", "--yes"], "").await?;
            let now = setup.state().await?;
            let differing: Vec<_> = (now.iter().filter(|row| !before.contains(row)))
                .chain(before.iter().filter(|row| !now.contains(row)))
                .collect();
            assert!(
                now == before,
                "{differing:#?} after {call}\nand its undo {undo:?}"
            );
            undone.insert(tool);
        }
        seed += 1;
        if seed >= 3 && (undone.len() == 20 || setup.me.instance().is_real()) {
            return Ok(());
        }
        assert!(seed < 12, "some tool was never undone: {undone:?}");
    }
}

async fn furnish(setup: &Setup, dice: &mut Dice) -> Result<()> {
    let link = |n: usize| {
        let link = NewLink::titled(format!("Link {n}"))
            .url(format!("/{}", n % 5))
            .description(format!("Note {}", n % 3));
        link.tags(dice.tags()).folder(*dice.pick(&FOLDERS[..3]))
    };
    let ids = setup
        .me
        .import(&(0..10).map(link).collect::<Vec<_>>())
        .await?;
    setup.me.pin(ids[0]).await?;
    setup
        .me
        .upload_to(ids[3], "application/pdf", files::pdf("Mine"))
        .await?;
    let pages = setup.me.pages();
    // Items that were deleted or moved would be saved again with their subscription.
    let feed = pages.add("/feed.xml", Page::feed(&[]));
    let home = setup.me.collection("Home").await?;
    setup
        .me
        .post(
            "/rss",
            json!({"name": "News", "url": feed, "collectionId": home}),
        )
        .await?;
    setup
        .me
        .edit_link(ids[1], json!({"icon": "star", "name": ""}))
        .await?;
    setup.highlight(ids[2], "A passage").await?;
    setup.highlight(ids[8], "Another").await?;
    setup
        .me
        .post(
            "/tags",
            json!({"tags": [{"label": "papers", "archiveAsPDF": true}]}),
        )
        .await?;
    setup
        .me
        .share(
            setup.me.collection("Work").await?,
            &setup.me.instance().account().await?,
            Rights::READ,
        )
        .await
}

struct Dice(TestRng);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0.next_u32() as usize % limit
    }

    fn pick<'a, T>(&mut self, from: &'a [T]) -> &'a T {
        &from[self.below(from.len())]
    }

    fn some<T: Clone>(&mut self, from: &[T], most: usize) -> Vec<T> {
        (0..=self.below(most))
            .map(|_| self.pick(from).clone())
            .collect()
    }

    fn tags(&mut self) -> BTreeSet<&'static str> {
        self.some(&TAGS, 3).into_iter().collect()
    }

    fn flag(&mut self) -> bool {
        self.below(2) == 0
    }

    /// A call to any undoable tool, mostly about things that exist.
    async fn write(&mut self, setup: &Setup, turn: usize) -> Result<(&'static str, Value)> {
        let or_unknown = |ids: Vec<Id>| [ids, vec![UNKNOWN]].concat();
        let saved = setup.me.links().await?;
        let links = or_unknown(saved.iter().map(|link| link.id).collect());
        let tags = or_unknown(setup.me.tags().await?.iter().map(|tag| tag.id).collect());
        let collections = or_unknown(
            setup
                .me
                .collections()
                .await?
                .iter()
                .map(|collection| collection.id)
                .collect(),
        );
        let (link, collection, text) = (
            *self.pick(&links),
            *self.pick(&collections),
            format!("Text {}", self.below(100)),
        );
        let new_link = |dice: &mut Self| {
            let url = setup.me.pages().url(&format!("/{}", dice.below(12)));
            json!({"url": url, "collection_name": dice.pick(&FOLDERS), "tags": dice.tags()})
        };
        let change = |dice: &mut Self| {
            json!({
                "link_id": dice.pick(&links),
                "collection_name": dice.pick(&FOLDERS),
                "add_tags": dice.tags(),
                "remove_tags": dice.tags(),
            })
        };
        let merge = |dice: &mut Self| {
            json!({
                "from": dice.some(&TAGS, 2),
                "into": dice.pick(&["papers", "go", "fresh"]),
            })
        };
        // Every other call goes round all tools, so that a few seeds reach them all.
        let tool = if turn.is_multiple_of(2) {
            turn / 2 % TOOLS
        } else {
            self.below(TOOLS)
        };
        Ok(match tool {
            17 => ("delete_collection", json!({"collection_id": collection})),
            18 => {
                let upload = saved.iter().find(|link| link.row["pdf"].is_string());
                (
                    "represerve_link",
                    json!({"link_id": upload.map_or(UNKNOWN, |link| link.id)}),
                )
            }
            19 => {
                let feed = setup.me.get("/rss").await?[0]["id"]
                    .as_i64()
                    .unwrap_or(UNKNOWN);
                (
                    "delete_rss_subscription",
                    json!({"rss_subscription_id": feed}),
                )
            }
            0 => ("create_link", new_link(self)),
            1 => (
                "save_links",
                json!({"links": [new_link(self), new_link(self), new_link(self)]}),
            ),
            2 => ("update_link", change(self)),
            3 => (
                "update_link",
                json!({"link_id": link, "name": text, "description": "", "url": setup.me.pages().fresh_url()}),
            ),
            4 => (
                "set_link_pinned",
                json!({"link_id": link, "pinned": self.flag()}),
            ),
            5 => ("delete_link", json!({"link_id": link})),
            6 => (
                "bulk_delete_links",
                json!({"link_ids": self.some(&links, 4)}),
            ),
            7 => {
                let (ids, tags, replace) = (self.some(&links, 12), self.tags(), self.flag());
                (
                    "bulk_update_links",
                    json!({
                        "link_ids": ids,
                        "tags": tags,
                        "replace_tags": replace,
                        "collection_id": collection,
                    }),
                )
            }
            8 => (
                "organize_links",
                json!({"changes": [change(self), change(self), change(self)]}),
            ),
            9 => (
                "create_collection",
                json!({"name": text, "parent_id": collection}),
            ),
            10 => {
                let parent = if self.flag() {
                    0
                } else {
                    *self.pick(&collections)
                };
                (
                    "update_collection",
                    json!({
                        "collection_id": collection,
                        "description": text,
                        "parent_id": parent,
                        "is_public": self.flag(),
                    }),
                )
            }
            11 => (
                "create_tags",
                json!({
                    "names": self.tags(),
                    "archive_as_pdf": self.pick(&[None, Some(false)]),
                    "ai_tag": self.flag(),
                }),
            ),
            12 => (
                "rename_tag",
                json!({"tag_id": self.pick(&tags), "name": text}),
            ),
            13 => ("delete_tags", json!({"tag_ids": self.some(&tags, 3)})),
            14 => (
                "merge_tags",
                json!({"tag_ids": self.some(&tags, 3), "new_name": self.pick(&["papers", "go", "fresh"])}),
            ),
            15 => (
                "organize_tags",
                json!({"merges": [merge(self), merge(self)], "delete_max_links": self.below(3)}),
            ),
            16 => {
                let url = saved
                    .iter()
                    .find(|saved| saved.id == link)
                    .map(|saved| &saved.url);
                let copies: Vec<_> = saved
                    .iter()
                    .filter(|saved| Some(&saved.url) == url)
                    .map(|saved| saved.id)
                    .collect();
                (
                    "merge_duplicate_links",
                    json!({"groups": [{"link_ids": copies}]}),
                )
            }
            _ => {
                let mut marked = json!({"link_id": link, "highlight_id": UNKNOWN});
                for link in &saved {
                    if let Some(highlight) = setup
                        .me
                        .get(&format!("/links/{}/highlights", link.id))
                        .await?
                        .get(0)
                    {
                        marked = json!({"link_id": link.id, "highlight_id": highlight["id"]});
                    }
                }
                ("delete_highlight", marked)
            }
        })
    }
}
