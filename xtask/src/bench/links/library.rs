//! A seeded account, and the scratch records that rows add to it and that are removed again.

use std::{
    collections::{BTreeSet, HashMap},
    fs,
    path::PathBuf,
};

use anyhow::{Context, Result};
use sandbox::{
    linkwarden::{Account, Id, Instance, NewLink, Options, Page},
    sample::{Size, large_library},
};
use serde_json::{Value, json};
use tokio::sync::OnceCell;

use crate::{
    bench::{
        floor::{Bare, get},
        row,
        subject::Scene,
    },
    servers::root,
};

/// The title of the oldest link, the only one that is sure to be archived.
pub(in crate::bench) const ARTICLE: &str = "A field guide to the quokka";
/// A passage of its article, and of no other.
pub(in crate::bench) const PASSAGE: &str = "marsupials doze through the afternoon";
/// The commonest word, which is also a tag and a collection.
pub(in crate::bench) const SUBJECT: &str = "design";
/// What the name of every scratch record starts with.
const SCRATCH: &str = "zzbench";
pub(in crate::bench) const SCRATCH_TAGS: &str = "/tags?search=zzbench";

pub(in crate::bench) type Row = row::Row<Library>;

/// The administrator's view of an instance.
pub(in crate::bench) struct Administrator {
    pub(in crate::bench) url: String,
    pub(in crate::bench) token: String,
}

pub(in crate::bench) struct Library {
    pub(in crate::bench) account: Account,
    link_ids: OnceCell<Vec<Id>>,
    tag_ids: OnceCell<Vec<Id>>,
}

/// New links in a new collection. They all have the tag, and nothing else does.
pub(in crate::bench) struct Scratch {
    pub(in crate::bench) collection: Id,
    pub(in crate::bench) ids: Vec<Id>,
    /// The first link.
    pub(in crate::bench) id: Id,
    /// The name of the collection, the links and the tag.
    pub(in crate::bench) name: String,
    /// The path that lists the links.
    pub(in crate::bench) list: String,
}

/// A name that nothing has yet.
pub(in crate::bench) fn fresh_name() -> String {
    format!("{SCRATCH}{:08x}", fastrand::u32(..))
}

impl Library {
    fn of(account: Account) -> Self {
        Self {
            account,
            link_ids: OnceCell::new(),
            tag_ids: OnceCell::new(),
        }
    }

    pub(in crate::bench) async fn empty(instance: Instance) -> Result<Self> {
        Ok(Self::of(instance.account().await?))
    }

    /// Generated links, with the mess of years.
    pub(in crate::bench) async fn seeded(instance: Instance, links: usize) -> Result<Self> {
        let size = Size {
            links: links.saturating_sub(1),
            tags: links / 3,
        };
        let fill =
            async |account: &Account| account.import(&large_library(size, 1)).await.map(drop);
        Self::filled(instance, &links.to_string(), fill).await
    }

    /// The one article, and then what `fill` adds. Seeding a real instance takes minutes, so the
    /// account's token is kept under `name` for the next run.
    pub(in crate::bench) async fn filled(
        instance: Instance,
        name: &str,
        fill: impl AsyncFnOnce(&Account) -> Result<()>,
    ) -> Result<Self> {
        let kept = token_file(&instance, name);
        if let Ok(token) = fs::read_to_string(&kept)
            && let Ok(account) = instance.account_with(&token).await
        {
            let library = Self::of(account);
            library.tidy().await?;
            return Ok(library);
        }
        let account = instance.account().await?;
        let filler = format!(
            "<p>{}</p>",
            "It lives among scrub and swamp, and eats leaves. ".repeat(9)
        );
        let html = format!("<p>These {PASSAGE}.</p>{}", filler.repeat(20));
        account
            .import(&[NewLink::titled(ARTICLE).article(&html)])
            .await?;
        fill(&account).await?;
        if instance.is_real() {
            fs::create_dir_all(kept.with_file_name(""))?;
            fs::write(kept, &account.token)?;
        }
        Ok(Self::of(account))
    }

    pub(in crate::bench) async fn article(&self) -> Result<Id> {
        id_of(&self.account.get("/search?sort=1").await?["links"][0])
    }

    /// On a real instance, this waits for the worker.
    pub(in crate::bench) async fn archived_article(&self) -> Result<Id> {
        let id = self.article().await?;
        self.account.archive(id).await?;
        Ok(id)
    }

    pub(in crate::bench) async fn newest_url(&self) -> Result<String> {
        let page = self.account.get("/search").await?;
        Ok(page["links"][0]["url"]
            .as_str()
            .context("the library is empty")?
            .to_owned())
    }

    /// Adds fifty tags, each in four spellings that are on one link each.
    pub(in crate::bench) async fn messy_tags(&self) -> Result<Vec<[String; 4]>> {
        let collection = self.scratch(0).await?.collection;
        let spellings = |name: String| {
            ["note", "Note", "notes", "-note"].map(|ending| format!("{name}{ending}"))
        };
        let groups: Vec<_> = (0..50).map(|_| spellings(fresh_name())).collect();
        let link = |tag| NewLink::titled("A link").tags([tag]).collection(collection);
        let links: Vec<_> = groups.iter().flatten().map(link).collect();
        self.account.import(&links).await?;
        Ok(groups)
    }

    pub(in crate::bench) async fn tag_id(&self, name: &str) -> Result<Id> {
        let found = self.account.get(&format!("/tags?search={name}")).await?;
        let tag = rows(&found["tags"]).find(|tag| tag["name"] == name);
        id_of(tag.with_context(|| format!("no tag {name}"))?)
    }

    /// On how many links each tag is.
    pub(in crate::bench) async fn tag_counts(&self) -> Result<HashMap<String, u64>> {
        let tags = self.account.tags().await?.into_iter();
        Ok(tags.map(|tag| (tag.name, tag.links)).collect())
    }

    /// The requests for all seeded links, from a route that lists links.
    pub(in crate::bench) async fn link_pages(&self, route: &str) -> Result<Vec<Bare>> {
        let read = async || {
            let export = self.account.get("/migration").await?;
            let links =
                rows(&export["collections"]).flat_map(|collection| rows(&collection["links"]));
            links.map(id_of).collect()
        };
        Ok(pages(
            route,
            self.link_ids.get_or_try_init(read).await?.iter().copied(),
        ))
    }

    /// The requests for all seeded tags.
    pub(in crate::bench) async fn tag_pages(&self) -> Result<Vec<Bare>> {
        let read = async || {
            anyhow::Ok(
                self.account
                    .tags()
                    .await?
                    .iter()
                    .map(|tag| tag.id)
                    .collect(),
            )
        };
        Ok(pages(
            "/tags",
            self.tag_ids.get_or_try_init(read).await?.iter().copied(),
        ))
    }

    pub(in crate::bench) async fn scratch(&self, links: usize) -> Result<Scratch> {
        let name = fresh_name();
        let collection = self.account.new_collection(&name, None).await?;
        let link = NewLink::titled(&name).tags([&name]).collection(collection);
        let ids = match links {
            0 => Vec::new(),
            1 => vec![self.account.link(link).await?],
            _ => self.account.import(&vec![link; links]).await?,
        };
        Ok(Scratch {
            collection,
            id: ids.first().copied().unwrap_or_default(),
            ids,
            name,
            list: format!("/search?collectionId={collection}"),
        })
    }

    /// The URL of a new page that nothing has saved.
    pub(in crate::bench) fn page(&self) -> String {
        let page = Page::article("A page", "<p>Some text.</p>");
        self.account.pages().add(&fresh_name(), page)
    }

    /// The body of a request to subscribe to a feed, with room under the limit on feeds.
    pub(in crate::bench) async fn new_feed(&self) -> Result<Value> {
        self.remove_all("/rss", "/rss").await?;
        let feed = Page::feed(&[]);
        let url = self.account.pages().add(&fresh_name(), feed);
        Ok(
            json!({"name": fresh_name(), "url": url, "collectionId": self.scratch(0).await?.collection}),
        )
    }

    async fn remove_all(&self, list: &str, kind: &str) -> Result<()> {
        for row in rows(&self.account.get(list).await?) {
            self.account
                .delete(&format!("{kind}/{}", row["id"]))
                .await?;
        }
        Ok(())
    }
}

impl Scene for Library {
    fn url(&self) -> &str {
        self.account.instance().url()
    }

    fn token(&self) -> Option<&str> {
        Some(&self.account.token)
    }

    async fn tidy(&self) -> Result<()> {
        let account = &self.account;
        self.remove_all("/rss", "/rss").await?;
        if let Ok(article) = self.article().await {
            self.remove_all(&format!("/links/{article}/highlights"), "/highlights")
                .await?;
        }
        for collection in account.collections().await? {
            if collection.name.starts_with(SCRATCH) {
                account
                    .delete(&format!("/collections/{}", collection.id))
                    .await?;
            }
        }
        loop {
            let page = account.get(SCRATCH_TAGS).await?;
            let ids: Vec<_> = rows(&page["tags"]).map(|tag| &tag["id"]).collect();
            if ids.is_empty() {
                return Ok(());
            }
            account
                .request("DELETE", "/tags", json!({"tagIds": ids}))
                .await?
                .payload()?;
        }
    }
}

impl Scene for Administrator {
    fn url(&self) -> &str {
        &self.url
    }

    fn token(&self) -> Option<&str> {
        Some(&self.token)
    }
}

impl Scratch {
    pub(in crate::bench) fn link_path(&self) -> String {
        format!("/links/{}", self.id)
    }

    pub(in crate::bench) fn collection_path(&self) -> String {
        format!("/collections/{}", self.collection)
    }
}

/// Every page of the list that has these ids, as if the cursors were known beforehand.
pub(in crate::bench) fn pages(route: &str, ids: impl Iterator<Item = Id>) -> Vec<Bare> {
    let ids: BTreeSet<_> = ids.chain([0]).collect();
    let cursors = ids.into_iter().step_by(Options::default().page_size);
    cursors
        .map(|cursor| get(format!("{route}?sort=1&cursor={cursor}")))
        .collect()
}

pub(in crate::bench) fn id_of(row: &Value) -> Result<Id> {
    row["id"]
        .as_i64()
        .with_context(|| format!("no id in {row}"))
}

pub(in crate::bench) fn rows(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn token_file(instance: &Instance, name: &str) -> PathBuf {
    let place = instance
        .url()
        .replace(|char: char| !char.is_ascii_alphanumeric(), "_");
    root().join(format!("target/bench/{place}-{name}.token"))
}

/// The body of a request to highlight [`PASSAGE`].
pub(in crate::bench) fn highlight(link: i64) -> Value {
    json!({"linkId": link, "startOffset": 6, "endOffset": 6 + PASSAGE.len(), "text": PASSAGE, "color": "yellow"})
}
