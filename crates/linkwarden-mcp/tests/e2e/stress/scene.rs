//! A small library with one of everything, over several pages.

use std::{fs, io::Write, path::PathBuf, time::Duration};

use anyhow::{Context, Result, ensure};
use harness::{Client, Program};
use sandbox::{
    Wire,
    linkwarden::{Account, Id, NewLink, Options, Page, Rights, StandIn},
};
use serde_json::{Value, json};
use stress::{Case, Cost, Facts, Scene};

use crate::support::{files, program};

const SITE: &str = "https://example.com/";

pub struct Library {
    stand_in: StandIn,
    me: Account,
    program: Program,
    pub options: Options,
    /// Those at `a` to `g`, and then a second copy of `g`.
    pub links: Vec<Id>,
    /// Shared with a member.
    pub work: Id,
    /// Has a subcollection.
    pub home: Id,
    pub sea: Id,
    pub sky: Id,
    pub feed: Value,
    pub feed_url: String,
    pub highlight: Value,
}

#[derive(Debug, Clone, Copy)]
pub enum DiskFault {
    /// No file can be made in the data folder.
    NoDataFolder,
    /// Every file of the copy is overwritten, under the running process.
    DamagedCopy,
}

pub fn url(page: &str) -> String {
    format!("{SITE}{page}")
}

impl Library {
    pub async fn set_up(options: Options) -> Result<Self> {
        let stand_in = StandIn::start(Options {
            page_size: 5,
            ..options
        })?;
        let me = stand_in.admin();
        let (work, home) = (
            me.new_collection("Work", None).await?,
            me.new_collection("Home", None).await?,
        );
        let garden = me.new_collection("Garden", Some(home)).await?;
        me.share(work, &stand_in.account().await?, Rights::READ)
            .await?;
        let link = |page: &str, collection| {
            NewLink::titled(format!("Page {page}"))
                .url(url(page))
                .description(format!("About {page}"))
                .collection(collection)
        };
        let links = me
            .import(&[
                link("a", work)
                    .tags(["sea", "moon"])
                    .pinned()
                    .article("<p>The moon pulls the sea.</p>"),
                link("b", work)
                    .tags(["sky"])
                    .article("<p>The sky is clear.</p>"),
                link("c", work).tags(["sea", "sky"]),
                link("d", work).tags(["Moons"]),
                link("e", home).tags(["soil", "seed"]),
                link("f", garden),
                link("g", home).tags(["sun"]),
                link("g/", garden).tags(["rain"]).pinned(),
            ])
            .await?;
        stand_in.index();
        let silent = me.pages().add("/silent.xml", Page::feed(&[]));
        let feed_url = me
            .pages()
            .add("/feed.xml", Page::feed(&[("Story", &url("story"))]));
        let feed = me
            .post(
                "/rss",
                json!({"name": "News", "url": silent, "collectionId": work}),
            )
            .await?;
        let passage = json!({"linkId": links[0], "text": "The", "startOffset": 0, "endOffset": 3, "color": "red", "comment": "Mine"});
        let highlight = me.post("/highlights", passage).await?;
        let tags = me.tags().await?;
        let tag = |name| {
            tags.iter()
                .find(|tag| tag.name == name)
                .map(|tag| tag.id)
                .context("no such tag")
        };
        Ok(Self {
            sea: tag("sea")?,
            sky: tag("sky")?,
            feed: feed["id"].clone(),
            highlight: highlight["id"].clone(),
            program: program(&me),
            stand_in,
            me,
            options,
            links,
            work,
            home,
            feed_url,
        })
    }
}

impl Scene for Library {
    const PREFIX: &str = "LINKWARDEN";
    const QUICK_SAMPLE: usize = 6;
    const MOST_MEMORY: u64 = 300 << 20;
    const DEADLINE: Duration = Duration::from_secs(30);

    const CLOCK_SPEED: u32 = 10;

    type OwnFault = DiskFault;

    fn program(&self) -> Program {
        self.program.clone()
    }

    fn token(&self) -> Option<&str> {
        Some(&self.me.token)
    }

    fn cases(&self) -> Vec<Case> {
        super::cases::of(self)
    }

    fn warm_up(&self) -> Case {
        super::cases::load_copy()
    }

    fn wire(&self) -> &Wire {
        self.stand_in.wire()
    }

    fn own_faults() -> Vec<(DiskFault, Cost)> {
        [DiskFault::NoDataFolder, DiskFault::DamagedCopy]
            .map(|fault| (fault, Cost::Quick))
            .into()
    }

    fn switch_on(&self, fault: DiskFault) {
        let data = self.program.home().join("data");
        match fault {
            DiskFault::NoDataFolder => {
                fs::rename(&data, data.with_extension("away")).unwrap();
                fs::write(data, "").unwrap();
            }
            DiskFault::DamagedCopy => {
                let is_of_the_copy = |path: &PathBuf| path.to_string_lossy().contains("copy-v");
                for path in files(&data).into_iter().filter(is_of_the_copy) {
                    let noise = vec![0xa5; path.metadata().unwrap().len() as usize];
                    // Windows refuses while a file is mapped.
                    let file = fs::File::options().write(true).open(path);
                    drop(file.and_then(|mut file| file.write_all(&noise)));
                }
            }
        }
    }

    async fn write_meanwhile(&self) -> Result<impl Future<Output = Result<()>>> {
        let collection = self.me.new_collection("Theirs", None).await?;
        let link = NewLink::titled("Theirs")
            .url(url("theirs"))
            .collection(collection);
        let saved = self.me.read_link(self.me.link(link).await?).await?;
        Ok(async move {
            let now = self.me.read_link(saved.id).await?;
            ensure!(now.row == saved.row, "it became {}", now.row);
            self.me
                .delete(&format!("/collections/{collection}"))
                .await
                .map(drop)
        })
    }

    fn heal(&self) {
        self.wire().heal();
        let data = self.program.home().join("data");
        if data.is_file() {
            fs::remove_file(&data).unwrap();
            fs::rename(data.with_extension("away"), data).unwrap();
        }
    }

    fn restart(&self) {
        self.stand_in.restart();
    }

    /// Without ids, which depend on the order in which things are made.
    async fn facts(&self) -> Result<Facts> {
        let me = &self.me;
        let (collections, links, tags, feeds) =
            tokio::try_join!(me.collections(), me.links(), me.tags(), me.get("/rss"))?;
        let path = |id| {
            collections
                .iter()
                .find(|found| found.id == id)
                .map(|found| &found.path)
        };
        let mut facts = Vec::new();
        let mut state = |subject: String, row: &Value, fields: &[&str]| {
            facts.extend(
                fields
                    .iter()
                    .map(|field| format!("{subject} {field} {}", row[field])),
            );
        };
        for collection in &collections {
            let subject = format!("collection {}", collection.name);
            state(
                subject.clone(),
                &collection.row,
                &["description", "color", "isPublic"],
            );
            state(
                subject,
                &json!({"path": collection.path, "members": collection.members}),
                &["path", "members"],
            );
        }
        for link in &links {
            let subject = format!(
                "<{}>",
                link.url.as_deref().unwrap_or_default().replace(SITE, "")
            );
            state(subject.clone(), &link.row, &["name", "description"]);
            state(
                subject.clone(),
                &json!({"in": path(link.collection_id)}),
                &["in"],
            );
            let marks = [
                ("pinned", link.pinned),
                ("archived", link.row["readable"].is_string()),
            ];
            for (mark, _) in marks.into_iter().filter(|(_, is_set)| *is_set) {
                state(subject.clone(), &json!({"is": mark}), &["is"]);
            }
            for tag in &link.tags {
                state(subject.clone(), &json!({"tag": tag}), &["tag"]);
            }
            // Only there are any made, and asking costs a request.
            if subject == "<a>" {
                for highlight in me
                    .get(&format!("/links/{}/highlights", link.id))
                    .await?
                    .as_array()
                    .context("no list")?
                {
                    state(
                        format!("<a> highlight {}", highlight["text"]),
                        highlight,
                        &["color", "comment", "startOffset"],
                    );
                }
            }
        }
        for tag in &tags {
            state(format!("tag {}", tag.name), &tag.row, &["archiveAsPDF"]);
        }
        for feed in feeds.as_array().context("no list")? {
            state(
                format!("feed {}", feed["name"]),
                &json!({"into": feed["collectionId"].as_i64().and_then(path)}),
                &["into"],
            );
        }
        // A fault can leave the importer's collection, tag and blank links, and the result says so.
        facts.retain(|fact| !fact.contains("Import in progress") && !fact.starts_with("<> "));
        facts.sort();
        Ok(facts)
    }

    async fn check_server(&self, client: &Client) -> Result<()> {
        let written = client
            .call(
                "update_link",
                json!({"link_id": self.links[3], "description": "Last"}),
            )
            .await;
        ensure!(!written.is_error, "{}", written.text);
        // No route can answer a negation, so this is what the server's own copy holds.
        let found = client
            .call(
                "search_links",
                json!({"query": "!nothing", "sort": "date_oldest"}),
            )
            .await;
        let listed = |link: &Value| {
            let mut tags: Vec<String> =
                serde_json::from_value(link["tags"].clone()).unwrap_or_default();
            tags.sort();
            json!([
                link["id"],
                link["name"].as_str().unwrap_or_default(),
                tags,
                link["pinned"] == true
            ])
        };
        let mut seen: Vec<_> = found.record["links"]
            .as_array()
            .into_iter()
            .flatten()
            .map(listed)
            .collect();
        seen.sort_by_key(|link| link[0].as_i64());
        let links = self.me.links().await?;
        let saved: Vec<_> = links
            .iter()
            .map(|link| json!([link.id, link.name, link.tags, link.pinned]))
            .collect();
        ensure!(
            seen == saved,
            "a search gives {}, not {}",
            found.text,
            Value::from(saved)
        );
        Ok(())
    }
}
