//! Tags.

use mcp_kit::upstream::Method;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::client::{Api, not_found_if};
use super::error::{ApiError, Record};
use super::ids::TagId;
use super::pager::{Page, Pager};
use super::records::{Counted, Tag, TagSettings};
use super::version::Version;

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

#[derive(Deserialize)]
#[serde(untagged)]
enum TagList {
    /// Before 2.14.0.
    Whole(Vec<Counted<Tag>>),
    #[serde(rename_all = "camelCase")]
    Paged {
        tags: Vec<Counted<Tag>>,
        next_cursor: Option<TagId>,
    },
}

impl From<Counted<Tag>> for Tag {
    fn from(Counted { record, count }: Counted<Tag>) -> Self {
        Self {
            link_count: count.links,
            ..record
        }
    }
}

impl Api {
    /// A list that holds at least the tags whose names contain `search`, of any owner whose links
    /// the account can see. Filter it again: before 2.14.1 `search` is ignored, and before 2.14.0 so
    /// is `order`, with all tags on one page.
    pub fn tags(&self, search: &str, order: TagOrder) -> Pager<Tag> {
        let (api, search) = (self.clone(), search.to_owned());
        Pager::new(
            |tag: &Tag| tag.id.0,
            move |cursor| {
                let (api, search) = (api.clone(), search.clone());
                async move { api.tags_page(&search, order, cursor).await }
            },
        )
    }

    async fn tags_page(
        &self,
        search: &str,
        order: TagOrder,
        cursor: Option<u32>,
    ) -> Result<Page<Tag>, ApiError> {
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
        let (tags, next_cursor) = match self.fetch(request).await? {
            TagList::Whole(tags) => (tags, None),
            TagList::Paged { tags, next_cursor } => (tags, next_cursor),
        };
        Ok(Page {
            rows: tags.into_iter().map(Tag::from).collect(),
            has_more: Some(next_cursor.is_some()),
        })
    }

    /// All of [`Api::tags`]. An empty `search` gives every tag.
    pub async fn all_tags(&self, search: &str) -> Result<Vec<Tag>, ApiError> {
        self.tags(search, TagOrder::Newest).all().await
    }

    /// One tag, on any version.
    pub async fn tag(&self, id: TagId) -> Result<Tag, ApiError> {
        if self.is_at_least(Version::TAG_AND_WORKER_READS).await? {
            let request = self.request(Method::GET, &format!("/tags/{id}"));
            let tag = self.fetch::<Counted<Tag>>(request).await;
            return tag
                .map(Tag::from)
                .map_err(not_found_if("Tag not found", Record::Tag(id)));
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
