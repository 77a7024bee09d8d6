//! Collections, and the feeds that fill them.

use mcp_kit::upstream::Method;
use serde::Deserialize;
use serde_json::json;

use super::client::{not_found_if, unwrap_whole};
use super::link_writes::insert;
use super::records::LinkCount;
use super::{Api, ApiError, Collection, CollectionId, Feed, FeedId, Member, Record};

/// What this server sets on a collection. Its icon is kept by being left out.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct CollectionFields {
    /// Its name.
    pub name: String,
    /// Its description.
    pub description: String,
    /// Its colour. Empty, on creation, takes Linkwarden's default.
    pub color: String,
    /// Its parent. Linkwarden accepts a cycle.
    pub parent: Option<CollectionId>,
    /// Whether anyone can read it. Creation ignores this.
    pub is_public: bool,
}

impl CollectionFields {
    /// The fields as they stand, and as an update would trim them.
    pub fn of(collection: &Collection) -> Self {
        Self {
            name: collection.name.trim().to_owned(),
            description: collection.description.trim().to_owned(),
            color: collection.color.trim().to_owned(),
            parent: collection.parent_id,
            is_public: collection.is_public,
        }
    }
}

/// What a write goes by. Without it, an update would blank fields and remove members, and a full
/// collection would look empty.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[expect(dead_code, reason = "decoded only to see that it is there")]
struct Relied {
    name: String,
    description: String,
    is_public: bool,
    members: Vec<Member>,
    #[serde(rename = "_count")]
    count: LinkCount,
}

impl Api {
    /// Every collection that the account owns or is a member of.
    pub async fn collections(&self) -> Result<Vec<Collection>, ApiError> {
        self.fetch(self.request(Method::GET, "/collections")).await
    }

    /// As [`Api::collections`], sure to hold all that a write goes by.
    pub async fn collections_to_edit(&self) -> Result<Vec<Collection>, ApiError> {
        let reply = self
            .accepted(self.request(Method::GET, "/collections"))
            .await?;
        unwrap_whole::<Vec<Relied>, _>(&reply)
    }

    /// Makes a collection, even if one has that name.
    pub async fn create_collection(
        &self,
        fields: &CollectionFields,
    ) -> Result<Collection, ApiError> {
        let mut body = json!({ "name": fields.name, "description": fields.description });
        if !fields.color.is_empty() {
            insert(&mut body, "color", json!(fields.color));
        }
        if let Some(parent) = fields.parent {
            insert(&mut body, "parentId", json!(parent));
        }
        let reply = self
            .accepted(self.request(Method::POST, "/collections").json(&body))
            .await?;
        unwrap_whole::<Relied, _>(&reply)
    }

    /// Writes `fields`, and sends the members of `before` back because an update replaces them.
    pub async fn update_collection(
        &self,
        before: &Collection,
        fields: &CollectionFields,
    ) -> Result<Collection, ApiError> {
        // Null leaves the parent as it is.
        let parent = match fields.parent {
            parent if parent == before.parent_id => json!(null),
            Some(parent) => json!(parent),
            None => json!("root"),
        };
        let body = json!({
            "id": before.id, "name": fields.name, "description": fields.description, "color": fields.color,
            "isPublic": fields.is_public, "parentId": parent, "members": before.members,
        });
        self.fetch(
            self.request(Method::PUT, &format!("/collections/{}", before.id))
                .json(&body),
        )
        .await
    }

    /// For the owner, deletes the collection with all below it. For a member, leaves it.
    pub async fn delete_collection(&self, id: CollectionId) -> Result<(), ApiError> {
        let request = self.request(Method::DELETE, &format!("/collections/{id}"));
        self.perform(request)
            .await
            .map_err(not_found_if("not accessible", Record::Collection(id)))
    }

    /// The account's RSS subscriptions.
    pub async fn feeds(&self) -> Result<Vec<Feed>, ApiError> {
        self.fetch(self.request(Method::GET, "/rss")).await
    }

    /// Subscribes, and saves the feed's items at once. What is not a feed gives status 500, and
    /// is stored all the same.
    pub async fn create_feed(
        &self,
        name: &str,
        url: &str,
        collection: CollectionId,
    ) -> Result<Feed, ApiError> {
        let body = json!({ "name": name, "url": url, "collectionId": collection });
        self.fetch(self.request(Method::POST, "/rss").json(&body))
            .await
    }

    /// Unsubscribes. The links stay.
    pub async fn delete_feed(&self, id: FeedId) -> Result<(), ApiError> {
        self.perform(self.request(Method::DELETE, &format!("/rss/{id}")))
            .await
    }
}
