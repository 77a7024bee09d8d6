//! Reading an account's state, to check what a tool really did.

use anyhow::{Context, Result};
use serde_json::Value;

use super::account::id_in;
use super::{Account, Id, Rights};

/// A link as Linkwarden has it.
#[derive(Clone, Debug)]
pub struct SavedLink {
    /// Its id.
    pub id: Id,
    /// Its title.
    pub name: String,
    /// None for an upload or a note.
    pub url: Option<String>,
    /// May be empty.
    pub description: String,
    /// The collection that it is in.
    pub collection_id: Id,
    /// Names, sorted.
    pub tags: Vec<String>,
    /// By the account that read it.
    pub pinned: bool,
    /// The whole row, for every other field.
    pub row: Value,
}

/// A collection as Linkwarden has it.
#[derive(Clone, Debug)]
pub struct SavedCollection {
    /// Its id.
    pub id: Id,
    /// Its own name.
    pub name: String,
    /// Such as `Work/Docs`, from the topmost collection that the account can open.
    pub path: String,
    /// None at the top level.
    pub parent_id: Option<Id>,
    /// The user who owns it.
    pub owner_id: Id,
    /// Each member's user id and rights.
    pub members: Vec<(Id, Rights)>,
    /// Without those of its descendants.
    pub links: u64,
    /// The whole row, for every other field.
    pub row: Value,
}

/// A tag as Linkwarden has it.
#[derive(Clone, Debug)]
pub struct SavedTag {
    /// Its id.
    pub id: Id,
    /// Its name.
    pub name: String,
    /// How many links have it.
    pub links: u64,
    /// The whole row, for every other field.
    pub row: Value,
}

fn text(row: &Value, field: &str) -> String {
    row[field].as_str().unwrap_or_default().to_owned()
}

fn rows(list: &Value) -> &[Value] {
    list.as_array().map(Vec::as_slice).unwrap_or_default()
}

fn link_count(row: &Value) -> u64 {
    row["_count"]["links"].as_u64().unwrap_or_default()
}

fn saved_link(row: Value) -> Result<SavedLink> {
    let mut tags: Vec<_> = rows(&row["tags"])
        .iter()
        .map(|tag| text(tag, "name"))
        .collect();
    tags.sort();
    Ok(SavedLink {
        id: id_in(&row)?,
        name: text(&row, "name"),
        url: row["url"].as_str().map(str::to_owned),
        description: text(&row, "description"),
        collection_id: id_in(&row["collection"])?,
        tags,
        pinned: !rows(&row["pinnedBy"]).is_empty(),
        row,
    })
}

fn saved_collection(row: &Value, all: &[Value]) -> Result<SavedCollection> {
    let parent = |child: &&Value| all.iter().find(|parent| parent["id"] == child["parentId"]);
    // The limit ends the walk in a cycle.
    let mut names: Vec<_> = std::iter::successors(Some(row), parent)
        .take(all.len())
        .map(|row| text(row, "name"))
        .collect();
    names.reverse();
    let member = |member: &Value| {
        Some((
            member["userId"].as_i64()?,
            serde_json::from_value(member.clone()).ok()?,
        ))
    };
    Ok(SavedCollection {
        id: id_in(row)?,
        name: text(row, "name"),
        path: names.join("/"),
        parent_id: row["parentId"].as_i64(),
        owner_id: row["ownerId"]
            .as_i64()
            .context("a collection has no owner")?,
        members: rows(&row["members"])
            .iter()
            .map(member)
            .collect::<Option<_>>()
            .context("a member is malformed")?,
        links: link_count(row),
        row: row.clone(),
    })
}

impl Account {
    /// One link, with its article text. Fails if it does not exist.
    pub async fn read_link(&self, id: Id) -> Result<SavedLink> {
        saved_link(self.get(&format!("/links/{id}")).await?)
    }

    /// Every link that the account can open, oldest first.
    pub async fn links(&self) -> Result<Vec<SavedLink>> {
        self.links_after(None).await
    }

    pub(super) async fn links_after(&self, id: Option<Id>) -> Result<Vec<SavedLink>> {
        self.all_pages("/search", "links", id)
            .await?
            .into_iter()
            .map(saved_link)
            .collect()
    }

    /// One collection. Fails if it does not exist.
    pub async fn read_collection(&self, id: Id) -> Result<SavedCollection> {
        self.collections()
            .await?
            .into_iter()
            .find(|found| found.id == id)
            .with_context(|| format!("no collection {id}"))
    }

    /// Every collection that the account can open, oldest first.
    pub async fn collections(&self) -> Result<Vec<SavedCollection>> {
        let list = self.get("/collections").await?;
        let mut collections = rows(&list)
            .iter()
            .map(|row| saved_collection(row, rows(&list)))
            .collect::<Result<Vec<_>>>()?;
        collections.sort_by_key(|collection| collection.id);
        Ok(collections)
    }

    /// Every tag that the account can see, sorted by name.
    pub async fn tags(&self) -> Result<Vec<SavedTag>> {
        let saved = |row: Value| {
            Ok(SavedTag {
                id: id_in(&row)?,
                name: text(&row, "name"),
                links: link_count(&row),
                row,
            })
        };
        let mut tags = self
            .all_pages("/tags", "tags", None)
            .await?
            .into_iter()
            .map(saved)
            .collect::<Result<Vec<_>>>()?;
        tags.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(tags)
    }

    /// The tag of exactly this name. Fails if there is none.
    pub async fn tag(&self, name: &str) -> Result<SavedTag> {
        self.tags()
            .await?
            .into_iter()
            .find(|tag| tag.name == name)
            .with_context(|| format!("no tag {name:?}"))
    }

    async fn all_pages(
        &self,
        path: &str,
        field: &str,
        mut cursor: Option<Id>,
    ) -> Result<Vec<Value>> {
        let mut all = Vec::new();
        loop {
            let page = self
                .get(&format!("{path}?sort=1&cursor={}", cursor.unwrap_or(0)))
                .await?;
            // Older versions give all tags as a bare array.
            all.extend_from_slice(rows(page.get(field).unwrap_or(&page)));
            cursor = page["nextCursor"].as_i64();
            if cursor.is_none() {
                return Ok(all);
            }
        }
    }
}
