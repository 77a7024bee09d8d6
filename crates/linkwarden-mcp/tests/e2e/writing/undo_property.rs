//! Any sequence of undoable writes, undone in reverse, restores the library but for ids, dates
//! and archives.

use std::collections::BTreeSet;

use anyhow::Result;
use proptest::prelude::Rng;
use proptest::test_runner::{RngAlgorithm, TestRng};
use sandbox::linkwarden::{Id, NewLink, Rights};
use serde_json::{Value, json};

use super::{Desk, UNKNOWN};

const TAGS: [&str; 8] = ["rust", "Rust", "go", "web", "news", "papers", "é", "C++"];
const FOLDERS: [&str; 5] = ["Work", "Work/Docs", "Home", "Home/New/Deep", "Reading"];
const WRITES: usize = 14;

#[tokio::test]
async fn undoing_every_write_restores_the_library() -> Result<()> {
    let mut undone = BTreeSet::new();
    let mut seed = 0;
    loop {
        let desk = Desk::new().await?;
        let mut dice = Dice(TestRng::from_seed(RngAlgorithm::ChaCha, &[seed; 32]));
        furnish(&desk, &mut dice).await?;
        let mut trail = Vec::new();
        for _ in 0..WRITES {
            let before = state(&desk).await?;
            let (tool, arguments) = dice.write(&desk).await?;
            let outcome = desk.client.approved(tool, arguments.clone()).await;
            let call = format!("seed {seed}: {tool} {arguments} gave {}", outcome.text);
            match outcome.record.get("change_id") {
                Some(_) => trail.push((tool, call, before)),
                None => assert_eq!(state(&desk).await?, before, "{call}"),
            }
        }
        while let Some((tool, call, before)) = trail.pop() {
            let undo = desk.client.approved("undo_change", json!({})).await;
            assert_eq!(
                state(&desk).await?,
                before,
                "{call}\nand its undo {}",
                undo.text
            );
            undone.insert(tool);
        }
        seed += 1;
        match (desk.me.instance().is_real(), seed) {
            (true, 3) => return Ok(()),
            (false, 24) => break,
            _ => {}
        }
    }
    assert_eq!(undone.len(), 17, "some tool was never undone: {undone:?}");
    Ok(())
}

async fn furnish(desk: &Desk, dice: &mut Dice) -> Result<()> {
    let link = |n: usize| {
        let link = NewLink::titled(format!("Link {n}"))
            .url(format!("/{}", n % 5))
            .description(format!("Note {}", n % 3));
        link.tags(dice.tags()).folder(*dice.pick(&FOLDERS[..3]))
    };
    let ids = desk
        .me
        .import(&(0..10).map(link).collect::<Vec<_>>())
        .await?;
    desk.me.pin(ids[0]).await?;
    desk.me
        .edit_link(ids[1], json!({"icon": "star", "name": ""}))
        .await?;
    desk.highlight(ids[2], "A passage").await?;
    desk.highlight(ids[8], "Another").await?;
    desk.me
        .post(
            "/tags",
            json!({"tags": [{"label": "papers", "archiveAsPDF": true}]}),
        )
        .await?;
    desk.me
        .share(
            desk.me.collection("Work").await?,
            &desk.me.instance().account().await?,
            Rights::READ,
        )
        .await
}

/// All that undo promises to restore, in a form without ids.
async fn state(desk: &Desk) -> Result<Vec<String>> {
    let (links, collections, tags) =
        tokio::try_join!(desk.me.links(), desk.me.collections(), desk.me.tags())?;
    let mut rows = Vec::new();
    for link in links {
        let path = &collections
            .iter()
            .find(|collection| collection.id == link.collection_id)
            .unwrap()
            .path;
        let (tags, highlights) = (
            BTreeSet::from_iter(&link.tags),
            desk.highlights(link.id).await?,
        );
        rows.push(json!([
            link.name,
            link.url,
            link.description,
            path,
            tags,
            link.pinned,
            link.row["icon"],
            highlights
        ]));
    }
    rows.extend(collections.iter().map(|c| {
        json!([
            c.path,
            c.members,
            c.row["description"],
            c.row["color"],
            c.row["isPublic"]
        ])
    }));
    rows.extend(
        tags.iter()
            .map(|tag| json!([tag.name, tag.row["archiveAsPDF"], tag.row["aiTag"]])),
    );
    let mut rows: Vec<_> = rows.iter().map(Value::to_string).collect();
    rows.sort();
    Ok(rows)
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
    async fn write(&mut self, desk: &Desk) -> Result<(&'static str, Value)> {
        let or_unknown = |ids: Vec<Id>| [ids, vec![UNKNOWN]].concat();
        let saved = desk.me.links().await?;
        let links = or_unknown(saved.iter().map(|link| link.id).collect());
        let tags = or_unknown(desk.me.tags().await?.iter().map(|tag| tag.id).collect());
        let collections = or_unknown(
            desk.me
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
            let url = desk.me.pages().url(&format!("/{}", dice.below(12)));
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
        Ok(match self.below(18) {
            0 => ("create_link", new_link(self)),
            1 => (
                "save_links",
                json!({"links": [new_link(self), new_link(self), new_link(self)]}),
            ),
            2 => ("update_link", change(self)),
            3 => (
                "update_link",
                json!({"link_id": link, "name": text, "description": "", "url": desk.me.pages().fresh_url()}),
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
                    if let Some(highlight) = desk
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
