//! Tags.

use mcp_kit::upstream::Method;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::client::{not_found_if, unwrap_whole};
use super::records::LinkCount;
use super::{Api, ApiError, Record, Tag, TagId, TagSettings, Version};

/// The orders of the tag list that are used, numbered as the API numbers them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum TagOrder {
    /// Highest id first.
    #[default]
    Newest = 0,
    /// Lowest id first.
    Oldest = 1,
    /// Most links first.
    MostUsed = 4,
    /// Fewest links first.
    LeastUsed = 5,
}

/// One page of tags.
#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TagPage {
    /// The tags, of any owner whose links the account can see.
    pub tags: Vec<Tag>,
    /// Where the next page starts.
    pub next_cursor: Option<TagId>,
}

/// A tag without a count would pass for an unused one.
#[derive(Deserialize)]
struct Relied {
    _count: LinkCount,
}

#[derive(Deserialize)]
struct ReliedPage {
    #[serde(rename = "tags")]
    _tags: Vec<Relied>,
}

impl Api {
    /// The page after `cursor` of a list that holds at least the tags whose names contain `search`.
    /// Filter it again: before 2.14.1 `search` is ignored, and before 2.14.0 so is `order`, with
    /// all tags on one page.
    pub async fn tags_page(
        &self,
        search: &str,
        order: TagOrder,
        cursor: Option<TagId>,
    ) -> Result<TagPage, ApiError> {
        let mut request = self
            .request(Method::GET, "/tags")
            .query("sort", order as u8);
        // Linkwarden decodes `%` a second time, and its database takes `\` for an escape.
        let literal = search
            .split(['%', '\\', '\0'])
            .max_by_key(|part| part.len())
            .unwrap_or_default();
        if !literal.is_empty() {
            request = request.query("search", literal);
        }
        if let Some(cursor) = cursor {
            request = request.query("cursor", cursor);
        }
        let reply = self.accepted(request).await?;
        let page = match unwrap_whole::<Vec<Relied>, _>(&reply) {
            Ok(tags) => TagPage {
                tags,
                next_cursor: None,
            },
            Err(_) => unwrap_whole::<ReliedPage, _>(&reply)?,
        };
        if cursor.is_some() && page.next_cursor == cursor {
            return Err(reply.unexpected("the list of tags does not advance").into());
        }
        Ok(page)
    }

    /// All pages of [`Api::tags_page`]. An empty `search` gives every tag.
    pub async fn all_tags(&self, search: &str) -> Result<Vec<Tag>, ApiError> {
        let mut page = self.tags_page(search, TagOrder::Newest, None).await?;
        let mut tags = page.tags;
        while page.next_cursor.is_some() {
            page = self
                .tags_page(search, TagOrder::Newest, page.next_cursor)
                .await?;
            tags.append(&mut page.tags);
        }
        Ok(tags)
    }

    /// One tag, on any version.
    pub async fn tag(&self, id: TagId) -> Result<Tag, ApiError> {
        if self.is_at_least(Version::TAG_AND_WORKER_READS).await? {
            let request = self.request(Method::GET, &format!("/tags/{id}"));
            let reply = self
                .accepted(request)
                .await
                .map_err(not_found_if("Tag not found", Record::Tag(id)))?;
            return unwrap_whole::<Relied, _>(&reply);
        }
        let listed = self
            .all_tags("")
            .await?
            .into_iter()
            .find(|tag| tag.id == id);
        listed.ok_or(ApiError::NotFound(Record::Tag(id)))
    }

    /// Makes tags of the account's own, or finds them by name. Settings, where given, replace all six.
    pub async fn put_tags(
        &self,
        tags: &[(&str, Option<TagSettings>)],
    ) -> Result<Vec<Tag>, ApiError> {
        #[derive(Serialize)]
        struct Labelled<'a> {
            label: &'a str,
            #[serde(flatten)]
            settings: Option<TagSettings>,
        }
        let tags: Vec<_> = tags
            .iter()
            .map(|&(label, settings)| Labelled { label, settings })
            .collect();
        self.fetch(
            self.request(Method::POST, "/tags")
                .json(&json!({ "tags": tags })),
        )
        .await
    }

    /// Renames a tag. A name in use, even its own, is refused.
    pub async fn rename_tag(&self, id: TagId, name: &str) -> Result<Tag, ApiError> {
        self.fetch(
            self.request(Method::PUT, &format!("/tags/{id}"))
                .json(&json!({ "name": name })),
        )
        .await
    }

    /// Deletes one tag, on any version.
    pub async fn delete_tag(&self, id: TagId) -> Result<(), ApiError> {
        self.perform(self.request(Method::DELETE, &format!("/tags/{id}")))
            .await
    }

    /// Deletes those of the tags that are the account's own, and counts them.
    /// Needs [`Version::TAG_BATCHES`].
    pub async fn delete_tags(&self, ids: &[TagId]) -> Result<usize, ApiError> {
        self.fetch(
            self.request(Method::DELETE, "/tags")
                .json(&json!({ "tagIds": ids })),
        )
        .await
    }

    /// Replaces the tags, in one transaction, by a new one without settings. A tag that has `name`
    /// already must be among `ids`. Needs [`Version::TAG_BATCHES`].
    pub async fn merge_tags(&self, ids: &[TagId], name: &str) -> Result<Tag, ApiError> {
        let body = json!({ "tagIds": ids, "newTagName": name });
        self.fetch(self.request(Method::PUT, "/tags/merge").json(&body))
            .await
    }
}
