//! Writing links, their archives and their highlights.

use std::collections::BTreeSet;

use mcp_kit::upstream::{Method, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::client::{Api, not_found_if};
use super::error::{ApiError, Record};
use super::ids::{CollectionId, HighlightId, LinkId, UserId};
use super::records::{Highlight, Link};

/// All that a user can set on a link. An update sends it whole, because Linkwarden blanks a name,
/// description or tag that is left out.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LinkFields {
    /// Its title.
    pub name: String,
    /// Its address. Another one deletes the archives.
    pub url: Option<String>,
    /// The user's note.
    pub description: String,
    /// By id only: a name would make a new collection on every call.
    pub collection: CollectionId,
    /// The names of its tags.
    pub tags: BTreeSet<String>,
    /// Whether the account has pinned it.
    pub pinned: bool,
    /// Its icon's name, weight and colour.
    pub icon: [Option<String>; 3],
}

impl LinkFields {
    /// The fields as they stand.
    pub fn of(link: &Link) -> Self {
        Self {
            name: link.name.clone(),
            url: link.url.clone(),
            description: link.description.clone(),
            collection: link.collection_id,
            tags: link.tags.iter().map(|tag| tag.name.clone()).collect(),
            pinned: link.pinned,
            icon: [
                link.icon.clone(),
                link.icon_weight.clone(),
                link.color.clone(),
            ],
        }
    }

    /// The fields as an update leaves them: trimmed, and without a blank tag.
    pub fn as_stored(&self) -> Self {
        let trim = |text: &String| trimmed(text).to_owned();
        Self {
            name: trim(&self.name),
            url: self.url.as_ref().map(trim),
            description: trim(&self.description),
            tags: self
                .tags
                .iter()
                .map(trim)
                .filter(|tag| !tag.is_empty())
                .collect(),
            ..self.clone()
        }
    }

    /// `owner` is that of the collection that the link is in now, even when it moves: any other
    /// is refused, or swaps the tags for that account's namesakes.
    fn update_body(&self, id: LinkId, owner: UserId) -> Value {
        let [icon, icon_weight, color] = &self.icon;
        json!({
            "id": id, "name": self.name, "url": self.url, "description": self.description,
            "icon": icon, "iconWeight": icon_weight, "color": color,
            "collection": { "id": self.collection, "ownerId": owner },
            "tags": named(&self.tags),
        })
    }

    fn pin_body(&self, id: LinkId, owner: UserId, me: UserId) -> Value {
        let mut body = self.update_body(id, owner);
        // An empty list would unpin too, but is refused for a read-only member.
        let pin = if self.pinned {
            json!({ "id": me })
        } else {
            json!({})
        };
        insert(&mut body, "pinnedBy", json!([pin]));
        body
    }
}

/// What one request can do to many links.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct BulkEdit {
    /// The tags to add.
    pub tags: Vec<String>,
    /// Whether all other tags go. No request removes only some.
    pub replaces_tags: bool,
    /// Where the links go.
    pub collection: Option<CollectionId>,
}

/// A highlight without its id.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct HighlightFields {
    /// Its start and end. A link has one highlight for each pair.
    pub range: (i64, i64),
    /// The passage.
    pub text: String,
    /// Its colour.
    pub color: String,
    /// The user's comment, or empty.
    pub comment: String,
}

impl HighlightFields {
    /// The fields as they stand.
    pub fn of(highlight: &Highlight) -> Self {
        Self {
            range: (highlight.start_offset, highlight.end_offset),
            text: highlight.text.clone(),
            color: highlight.color.clone(),
            comment: highlight.comment.clone(),
        }
    }
}

impl Api {
    /// Saves a link, without pin or icon. Linkwarden first waits up to 10 s for the page.
    pub async fn create_link(&self, fields: &LinkFields) -> Result<Link, ApiError> {
        let mut body = json!({
            "name": fields.name, "description": fields.description,
            "collection": { "id": fields.collection }, "tags": named(&fields.tags),
        });
        if let Some(url) = &fields.url {
            insert(&mut body, "url", json!(url));
        }
        self.fetch(self.request(Method::POST, "/links").json(&body))
            .await
    }

    /// Writes all fields but the pin. The reply does not tell a member whether it is pinned.
    pub async fn update_link(
        &self,
        id: LinkId,
        owner: UserId,
        fields: &LinkFields,
    ) -> Result<Link, ApiError> {
        self.put_link(id, &fields.update_body(id, owner)).await
    }

    /// Writes the pin of the link's owner `me`, and all other fields too.
    pub async fn pin_link(
        &self,
        id: LinkId,
        owner: UserId,
        fields: &LinkFields,
        me: UserId,
    ) -> Result<Link, ApiError> {
        self.put_link(id, &fields.pin_body(id, owner, me)).await
    }

    /// Writes the pin of the member `me`. Linkwarden silently drops the other fields.
    pub async fn pin_as_member(
        &self,
        id: LinkId,
        owner: UserId,
        fields: &LinkFields,
        me: UserId,
    ) -> Result<(), ApiError> {
        let request = self.request(Method::PUT, &format!("/links/{id}"));
        self.perform(request.json(&fields.pin_body(id, owner, me)))
            .await
    }

    async fn put_link(&self, id: LinkId, body: &Value) -> Result<Link, ApiError> {
        let link = self
            .fetch(
                self.request(Method::PUT, &format!("/links/{id}"))
                    .json(body),
            )
            .await?;
        Ok(Link {
            text_content: None,
            ..link
        })
    }

    /// Edits many links. Neither success nor a refusal says which of them changed, so read back.
    /// Needs 2.13.3.
    pub async fn update_links(&self, ids: &[LinkId], edit: &BulkEdit) -> Result<(), ApiError> {
        let links: Vec<_> = ids.iter().map(|id| json!({ "id": id })).collect();
        let body = json!({
            "links": links,
            "removePreviousTags": edit.replaces_tags,
            "newData": { "tags": named(&edit.tags), "collectionId": edit.collection },
        });
        self.perform(self.request(Method::PUT, "/links").json(&body))
            .await
    }

    /// Deletes all of the links, or none if one is unknown or not the account's to delete.
    pub async fn delete_links(&self, ids: &[LinkId]) -> Result<(), ApiError> {
        if let [id] = ids {
            return self
                .perform(self.request(Method::DELETE, &format!("/links/{id}")))
                .await;
        }
        self.perform(
            self.request(Method::DELETE, "/links")
                .json(&json!({ "linkIds": ids })),
        )
        .await
    }

    /// Deletes a link's archives and queues it again.
    pub async fn rearchive_link(&self, id: LinkId) -> Result<(), ApiError> {
        let request = self.request(Method::PUT, &format!("/links/{id}/archive"));
        let message: String = self
            .fetch(request)
            .await
            .map_err(not_found_if("not found", Record::Link(id)))?;
        // This refusal comes with status 200.
        if message == "Invalid URL." {
            return Err(ApiError::Refused {
                status: StatusCode::OK,
                message,
            });
        }
        Ok(())
    }

    /// Has the links' archives deleted after the reply, and made again later. Links without a URL
    /// or without the right are skipped without a word.
    pub async fn delete_archives(&self, ids: &[LinkId]) -> Result<(), ApiError> {
        self.perform(
            self.request(Method::DELETE, "/links/archive")
                .json(&json!({ "linkIds": ids })),
        )
        .await
    }

    /// Makes a highlight, or sets the colour and comment of the one with that range.
    pub async fn put_highlight(
        &self,
        link: LinkId,
        fields: &HighlightFields,
    ) -> Result<Highlight, ApiError> {
        let body = json!({
            "linkId": link, "startOffset": fields.range.0, "endOffset": fields.range.1,
            "text": fields.text, "color": fields.color, "comment": fields.comment,
        });
        self.fetch(self.request(Method::POST, "/highlights").json(&body))
            .await
    }

    /// Deletes a highlight. An unknown one gives status 500.
    pub async fn delete_highlight(&self, id: HighlightId) -> Result<(), ApiError> {
        self.perform(self.request(Method::DELETE, &format!("/highlights/{id}")))
            .await
    }
}

/// `text` as Linkwarden stores it. JavaScript's `trim` takes a byte order mark for white space.
pub fn trimmed(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

/// Tags are matched by name alone.
fn named<'a>(tags: impl IntoIterator<Item = &'a String>) -> Vec<Value> {
    tags.into_iter()
        .map(|name| json!({ "name": name }))
        .collect()
}

/// For a field that Linkwarden takes when absent, but not when null.
pub(super) fn insert(body: &mut Value, field: &str, value: Value) {
    if let Value::Object(fields) = body {
        fields.insert(field.to_owned(), value);
    }
}
