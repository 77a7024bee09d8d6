//! Jobs that change the library.

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::{
    conversation::Conversation,
    job::{Aim, Job},
};
use crate::bench::links::library::{Library, Scratch, fresh_name};

const FAR_FEWER: Aim = Aim::TimesFewerCharacters(20);
/// The most links in one of the peer's bulk calls.
const BULK_LIMIT: usize = 200;

pub(super) struct Retag {
    links: Scratch,
    tag: String,
}

impl Job for Retag {
    const NAME: &str = "Retag 640 links";
    const AIM: Aim = FAR_FEWER;

    async fn prepare(library: &Library) -> Result<Self> {
        Ok(Self {
            links: library.scratch(640).await?,
            tag: fresh_name(),
        })
    }

    async fn ours(&self, model: &mut Conversation) -> Result<()> {
        let old = &self.links.name;
        let change = json!({"query": format!("collection:{old}"), "add_tags": [self.tag], "remove_tags": [old]});
        model
            .record("organize_links", json!({"changes": [change]}))
            .await
            .map(drop)
    }

    async fn peers(&self, model: &mut Conversation) -> Option<Result<()>> {
        let work = async {
            let [collection] = collection_ids(model, [&self.links.name]).await?;
            let change = json!({"tags": [self.tag], "replace_tags": true});
            update_all(model, &collection, change).await
        };
        Some(work.await)
    }

    async fn check(&self, library: &Library) -> Result<()> {
        let tags = library.tag_counts().await?;
        let counts = [&self.tag, &self.links.name].map(|name| tags.get(name).copied());
        ensure!(
            counts == [Some(640), Some(0)],
            "the tags are on {counts:?} links"
        );
        Ok(())
    }
}

pub(super) struct MergeCollections {
    from: Scratch,
    into: Scratch,
}

impl Job for MergeCollections {
    const NAME: &str = "Merge two collections of 300 links";
    const AIM: Aim = FAR_FEWER;

    async fn prepare(library: &Library) -> Result<Self> {
        Ok(Self {
            from: library.scratch(300).await?,
            into: library.scratch(300).await?,
        })
    }

    async fn ours(&self, model: &mut Conversation) -> Result<()> {
        let change = json!({"query": format!("collection:{}", self.from.name), "collection_name": self.into.name});
        model
            .record("organize_links", json!({"changes": [change]}))
            .await?;
        let [from] = collection_ids(model, [&self.from.name]).await?;
        model
            .text("delete_collection", json!({"collection_id": from}))
            .await
            .map(drop)
    }

    async fn peers(&self, model: &mut Conversation) -> Option<Result<()>> {
        let work = async {
            let [from, into] = collection_ids(model, [&self.from.name, &self.into.name]).await?;
            let change = json!({"tags": [], "replace_tags": false, "collection_id": into});
            update_all(model, &from, change).await?;
            model
                .text("delete_collection", json!({"collection_id": from}))
                .await
                .map(drop)
        };
        Some(work.await)
    }

    async fn check(&self, library: &Library) -> Result<()> {
        let all = library.account.collections().await?;
        let links_in =
            |scratch: &Scratch| Some(all.iter().find(|one| one.id == scratch.collection)?.links);
        let counts = [&self.from, &self.into].map(links_in);
        ensure!(
            counts == [None, Some(600)],
            "the collections hold {counts:?} links"
        );
        Ok(())
    }
}

async fn collection_ids<const N: usize>(
    model: &mut Conversation,
    names: [&str; N],
) -> Result<[Value; N]> {
    let all = model
        .all("list_collections", json!({}), "collections")
        .await?;
    let id_of = |name| {
        let named = all
            .iter()
            .find(|one| one["name"] == name || one["path"] == name);
        named.map(|one| one["id"].clone()).unwrap_or_default()
    };
    Ok(names.map(id_of))
}

/// Lists a collection's links, and sends them through the bulk tool.
async fn update_all(model: &mut Conversation, collection: &Value, mut change: Value) -> Result<()> {
    let links = model
        .all(
            "search_links",
            json!({"collection_id": collection}),
            "links",
        )
        .await?;
    for batch in links.chunks(BULK_LIMIT) {
        change["link_ids"] = batch.iter().map(|link| link["id"].clone()).collect();
        model.text("bulk_update_links", change.clone()).await?;
    }
    Ok(())
}

pub(super) struct TidyTags(Vec<[String; 4]>);

impl Job for TidyTags {
    const NAME: &str = "Tidy 200 tags";
    const AIM: Aim = FAR_FEWER;

    async fn prepare(library: &Library) -> Result<Self> {
        library.messy_tags().await.map(Self)
    }

    async fn ours(&self, model: &mut Conversation) -> Result<()> {
        let mut merges = model
            .all(
                "audit_library",
                json!({"section": "tag_variants"}),
                "merges",
            )
            .await?;
        // The rest of the library must stay as it is for the next job.
        merges.retain(|merge| self.0.iter().flatten().any(|name| merge["into"] == *name));
        model
            .record("organize_tags", json!({"merges": merges}))
            .await
            .map(drop)
    }

    async fn peers(&self, model: &mut Conversation) -> Option<Result<()>> {
        let work = async {
            let tags = model.all("list_tags", json!({}), "tags").await?;
            for group in &self.0 {
                let spelt = tags
                    .iter()
                    .filter(|tag| group.iter().any(|name| tag["name"] == *name));
                let ids: Vec<_> = spelt.map(|tag| &tag["id"]).collect();
                model
                    .text("merge_tags", json!({"tag_ids": ids, "new_name": group[0]}))
                    .await?;
            }
            Ok(())
        };
        Some(work.await)
    }

    async fn check(&self, library: &Library) -> Result<()> {
        let tags = library.tag_counts().await?;
        for group in &self.0 {
            let left: Vec<_> = group.iter().filter_map(|name| tags.get(name)).collect();
            ensure!(left == [&4], "{group:?} are on {left:?} links");
        }
        Ok(())
    }
}

pub(super) struct SaveUrls {
    urls: Vec<String>,
    into: Scratch,
}

impl Job for SaveUrls {
    const NAME: &str = "Save 30 URLs";
    const AIM: Aim = Aim::None;

    async fn prepare(library: &Library) -> Result<Self> {
        Ok(Self {
            urls: (0..30).map(|_| library.page()).collect(),
            into: library.scratch(0).await?,
        })
    }

    async fn ours(&self, model: &mut Conversation) -> Result<()> {
        let links = self
            .urls
            .iter()
            .map(|url| json!({"url": url, "collection_name": self.into.name}));
        model
            .record("save_links", json!({"links": links.collect::<Value>()}))
            .await
            .map(drop)
    }

    async fn peers(&self, model: &mut Conversation) -> Option<Result<()>> {
        let work = async {
            let [collection] = collection_ids(model, [&self.into.name]).await?;
            for url in &self.urls {
                model
                    .text(
                        "create_link",
                        json!({"url": url, "collection_id": collection}),
                    )
                    .await?;
            }
            Ok(())
        };
        Some(work.await)
    }

    async fn check(&self, library: &Library) -> Result<()> {
        let page = library.account.get(&self.into.list).await?;
        let saved = page["links"].as_array().context("no links")?.len();
        ensure!(saved == self.urls.len(), "{saved} links were saved");
        Ok(())
    }
}
