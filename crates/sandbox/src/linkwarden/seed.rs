//! Filling an account, in the same way on the stand-in and on the real service.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Value, json};

use super::account::id_in;
use super::markup::{escape_attribute, escape_text};
use super::new_link::Home;
use super::{Account, Id, NewLink, Page, Rights, SavedCollection};
use crate::support::extended;

/// The real worker takes seconds for each link, and serves other accounts too.
const WORKER_PATIENCE: Duration = Duration::from_secs(300);

/// Links in one import request, which the real service must finish within the client's deadline.
const IMPORT_BATCH: usize = 500;

impl Account {
    /// The id of the account's collection with a path such as `Work/Docs`; missing ones are made.
    pub async fn collection(&self, path: &str) -> Result<Id> {
        let existing = self.collections().await?;
        let mut parent = None;
        for name in path.split('/') {
            let found = existing.iter().find(|found| {
                (found.owner_id, found.parent_id, &*found.name) == (self.id, parent, name)
            });
            parent = Some(match found {
                Some(found) => found.id,
                None => self.new_collection(name, parent).await?,
            });
        }
        parent.context("the path is empty")
    }

    /// Makes a collection, even if one of that name exists.
    pub async fn new_collection(&self, name: &str, parent: Option<Id>) -> Result<Id> {
        let body = parent.map_or_else(
            || json!({ "name": name }),
            |parent| json!({ "name": name, "parentId": parent }),
        );
        id_in(&self.post("/collections", body).await?)
    }

    /// Adds a member to one of the account's collections.
    pub async fn share(&self, collection: Id, member: &Account, rights: Rights) -> Result<()> {
        let mut members = self.read_collection(collection).await?.members;
        members.retain(|(id, _)| *id != member.id);
        members.push((member.id, rights));
        let members = members.iter().map(|(id, rights)| {
            json!({ "userId": id, "canCreate": rights.can_create, "canUpdate": rights.can_update, "canDelete": rights.can_delete })
        });
        self.edit_collection(collection, json!({ "members": members.collect::<Value>() }))
            .await
    }

    /// Changes the given fields of a collection, such as `{"isPublic": true}`, and keeps the rest.
    pub async fn edit_collection(&self, id: Id, changes: Value) -> Result<()> {
        let row = self.read_collection(id).await?.row;
        self.put(&format!("/collections/{id}"), extended(row, changes))
            .await
            .map(drop)
    }

    /// Saves a link as a person would, and returns its id. One with a date goes through [`Self::import`].
    pub async fn link(&self, link: NewLink) -> Result<Id> {
        if link.saved.is_some() {
            return self
                .import(&[link])
                .await?
                .pop()
                .context("nothing was imported");
        }
        let place = json!({ "url": self.publish(&link)?, "collection": { "id": self.resolve(&link.home).await? } });
        let id = id_in(&self.post("/links", extended(fields(&link), place)).await?)?;
        if link.pinned {
            self.pin(id).await?;
        }
        Ok(id)
    }

    /// Changes the given fields of a link, such as `{"name": "New", "icon": "star"}`, and keeps the rest.
    pub async fn edit_link(&self, id: Id, changes: Value) -> Result<()> {
        let mut row = self.read_link(id).await?.row;
        if let Some(columns) = row.as_object_mut() {
            columns.retain(|name, _| name != "pinnedBy" && name != "textContent");
        }
        self.put(&format!("/links/{id}"), extended(row, changes))
            .await
            .map(drop)
    }

    /// Pins a link, in one's own collection or as a member.
    pub async fn pin(&self, id: Id) -> Result<()> {
        self.edit_link(id, json!({ "pinnedBy": [{ "id": self.id }] }))
            .await
    }

    /// Seeds many links quickly, with their dates, and returns their ids in order.
    ///
    /// The stand-in takes them at once, with their articles archived. On a real service they go through the
    /// importer, articles wait for the worker, and the collections must be the account's own.
    pub async fn import(&self, links: &[NewLink]) -> Result<Vec<Id>> {
        let mut homes = HashMap::new();
        let mut placed = Vec::new();
        for link in links {
            let home = match homes.get(&link.home) {
                Some(&home) => home,
                None => self.resolve(&link.home).await?,
            };
            homes.insert(&link.home, home);
            placed.push((link, self.publish(link)?, home));
        }
        if let Some(service) = self.instance.service() {
            return Ok(placed
                .into_iter()
                .map(|(link, url, home)| service.load(self.id, link, url, home))
                .collect());
        }
        self.import_as_bookmarks(&placed).await
    }

    /// Imports links, each with its URL and collection, then mends whatever the importer changed or left out.
    async fn import_as_bookmarks(&self, placed: &[(&NewLink, String, Id)]) -> Result<Vec<Id>> {
        let collections = self.collections().await?;
        let newest = self.get("/search").await?["links"][0]["id"].as_i64();
        for batch in placed.chunks(IMPORT_BATCH) {
            let entries = batch
                .iter()
                .map(|(link, url, home)| bookmark(link, url, *home, &collections));
            let file: String = entries
                .collect::<Option<_>>()
                .context("a link's collection is not the account's own")?;
            self.post("/migration", json!({ "format": 1, "data": file }))
                .await?;
        }
        let imported = self.links_after(newest).await?;
        ensure!(
            imported.len() == placed.len(),
            "{} of {} links were imported",
            imported.len(),
            placed.len()
        );
        for ((link, _, home), saved) in placed.iter().zip(&imported) {
            let is_whole = (&saved.name, &saved.description, saved.collection_id)
                == (&link.name, &link.description, *home)
                && link.tags.iter().all(|tag| saved.tags.contains(tag));
            if !is_whole || link.pinned {
                let pins = json!({ "pinnedBy": if link.pinned { json!([{ "id": self.id }]) } else { json!([]) } });
                let place = json!({ "collection": { "id": home, "ownerId": self.id } });
                self.edit_link(saved.id, extended(extended(fields(link), pins), place))
                    .await?;
            }
        }
        Ok(imported.into_iter().map(|link| link.id).collect())
    }

    /// Uploads a PDF, PNG, JPEG or HTML file as a new link without a URL or a name, and returns its id.
    pub async fn upload(&self, content_type: &str, file: impl Into<Vec<u8>>) -> Result<Id> {
        let version = self.get("/config").await?["INSTANCE_VERSION"].take();
        if !version.as_str().is_some_and(|v| v.starts_with("v2.11.")) {
            return self.upload_at("/archives", content_type, file.into()).await;
        }
        // That release lacks the route, and its web app makes the link first.
        let link = id_in(&self.post("/links", json!({})).await?)?;
        self.upload_to(link, content_type, file).await?;
        Ok(link)
    }

    /// Uploads a PDF, PNG, JPEG or HTML file as an archive of a link.
    pub async fn upload_to(
        &self,
        link: Id,
        content_type: &str,
        file: impl Into<Vec<u8>>,
    ) -> Result<()> {
        self.upload_at(&format!("/archives/{link}"), content_type, file.into())
            .await
            .map(drop)
    }

    /// Has a waiting link archived: by the stand-in at once, or by waiting for the real worker, which must be running.
    pub async fn archive(&self, link: Id) -> Result<()> {
        if let Some(service) = self.instance.service() {
            service.archive(link);
        }
        self.await_worker(&format!("/links/{link}"), |link| {
            link["lastPreserved"].is_string() || link["url"].is_null()
        })
        .await
    }

    /// Waits until Meilisearch, if it is on, knows all of the account's links.
    pub async fn index(&self) -> Result<()> {
        if let Some(service) = self.instance.service() {
            service.index();
        } else if self
            .get("/search?searchQueryString=zqxjkvbwzqxjkvbw")
            .await?
            .is_array()
        {
            self.await_worker("/users/me", |me| me["hasUnIndexedLinks"] == false)
                .await?;
        }
        Ok(())
    }

    async fn await_worker(&self, path: &str, is_done: fn(&Value) -> bool) -> Result<()> {
        let start = Instant::now();
        while !is_done(&self.get(path).await?) {
            ensure!(
                start.elapsed() < WORKER_PATIENCE,
                "Linkwarden's worker did not get to {path}; is it running?"
            );
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
        Ok(())
    }

    async fn upload_at(&self, path: &str, content_type: &str, file: Vec<u8>) -> Result<Id> {
        let format = match content_type {
            "image/png" => 0,
            "image/jpeg" => 1,
            "application/pdf" => 2,
            "text/html" => 4,
            _ => bail!("Linkwarden takes no uploads of type {content_type}"),
        };
        id_in(
            &self
                .post_file(
                    &format!("{path}?format={format}"),
                    &Page::new(content_type, file),
                )
                .await?
                .payload()?,
        )
    }

    async fn resolve(&self, home: &Home) -> Result<Id> {
        match home {
            Home::Unorganized => self.collection("Unorganized").await,
            Home::Path(path) => self.collection(path).await,
            Home::Id(id) => Ok(*id),
        }
    }

    /// Serves a link's article, if it has one, and returns the link's URL.
    fn publish(&self, link: &NewLink) -> Result<String> {
        let pages = self.pages();
        let url = match &link.url {
            None => pages.fresh_url(),
            Some(path) if path.starts_with('/') => pages.url(path),
            Some(url) => url.clone(),
        };
        ensure!(
            !self.instance.is_real() || pages.site.serves(&url),
            "a real Linkwarden would fetch {url}; use the page server"
        );
        if let Some(article) = &link.article {
            pages.site.publish(&url, article.clone());
        }
        Ok(url)
    }
}

fn fields(link: &NewLink) -> Value {
    let tags: Value = link
        .tags
        .iter()
        .map(|name| json!({ "name": name }))
        .collect();
    json!({ "name": link.name, "description": link.description, "tags": tags })
}

/// One entry of a bookmarks file, in a folder of its own so that links keep their order.
///
/// The importer finds an outermost folder by name at any depth, and reads descriptions only in an outermost list.
fn bookmark(
    link: &NewLink,
    url: &str,
    home: Id,
    collections: &[SavedCollection],
) -> Option<String> {
    let home = collections
        .iter()
        .find(|collection| collection.id == home)?;
    let is_unique = collections
        .iter()
        .filter(|other| other.name == home.name)
        .count()
        == 1;
    let folders = if is_unique {
        vec![&*home.name]
    } else {
        home.path.rsplit('/').collect()
    };
    let date = link
        .saved
        .map(|saved| format!(r#" ADD_DATE="{}""#, saved.as_second()))
        .unwrap_or_default();
    let tags: Vec<_> = link
        .tags
        .iter()
        .filter(|tag| !tag.contains(',') && tag.len() < 50)
        .map(String::as_str)
        .collect();
    let (url, tags) = (escape_attribute(url), escape_attribute(&tags.join(",")));
    let (name, description) = (escape_text(&link.name), escape_text(&link.description));
    let entry = format!(r#"<DT><A HREF="{url}" TAGS="{tags}"{date}>{name}</A><DD>{description}"#);
    Some(folders.into_iter().fold(entry, |inner, name| {
        format!("<DT><H3>{}</H3><DL>{inner}</DL>", escape_text(name))
    }))
}
