//! Collections, and the feeds that fill them.

use itertools::Itertools;
use mcp_kit::upstream::Method;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::client::{Api, not_found_if};
use super::error::{ApiError, Record};
use super::ids::{CollectionId, FeedId, UserId};
use super::link_writes::insert;
use super::records::{Collection, Counted, Feed, Member};

/// All that its owner can set on a collection.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
    /// The name of its icon.
    pub icon: Option<String>,
    /// The weight of its icon.
    pub icon_weight: Option<String>,
    /// Those it is shared with, in order. Creation ignores this.
    pub members: Vec<Member>,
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
            icon: collection.icon.clone(),
            icon_weight: collection.icon_weight.clone(),
            members: collection.members.iter().copied().sorted().collect(),
        }
    }

    /// An empty collection with these fields.
    pub fn to_collection(&self, id: CollectionId, owner_id: UserId) -> Collection {
        let fields = self.clone();
        Collection {
            id,
            owner_id,
            name: fields.name,
            description: fields.description,
            color: fields.color,
            icon: fields.icon,
            icon_weight: fields.icon_weight,
            parent_id: fields.parent,
            is_public: fields.is_public,
            members: fields.members,
            link_count: 0,
            created_at: None,
        }
    }
}

/// A collection from its own routes. Without these fields, an update would remove its members.
#[derive(Deserialize)]
struct Listed {
    #[serde(flatten)]
    counted: Counted<Collection>,
    members: Vec<Member>,
}

impl From<Listed> for Collection {
    fn from(Listed { counted, members }: Listed) -> Self {
        Self {
            link_count: counted.count.links,
            members,
            ..counted.record
        }
    }
}

impl Api {
    /// Every collection that the account owns or is a member of.
    pub async fn collections(&self) -> Result<Vec<Collection>, ApiError> {
        let all: Vec<Listed> = self
            .fetch(self.request(Method::GET, "/collections"))
            .await?;
        Ok(all.into_iter().map(Collection::from).collect())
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
        for (name, value) in [("icon", &fields.icon), ("iconWeight", &fields.icon_weight)] {
            if let Some(value) = value {
                insert(&mut body, name, json!(value));
            }
        }
        if let Some(parent) = fields.parent {
            insert(&mut body, "parentId", json!(parent));
        }
        let request = self.request(Method::POST, "/collections").json(&body);
        self.fetch::<Listed>(request).await.map(Collection::from)
    }

    /// Writes `fields`. Linkwarden removes the members first, and a failure can leave it at that.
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
            "isPublic": fields.is_public, "parentId": parent, "members": fields.members,
            "icon": fields.icon, "iconWeight": fields.icon_weight,
        });
        self.fetch(
            self.request(Method::PUT, &format!("/collections/{}", before.id))
                .json(&body),
        )
        .await
    }

    /// Deletes a collection of the account's own, and its `descendants` with it, unless that could
    /// take the files of others.
    pub async fn delete_collection(
        &self,
        id: CollectionId,
        descendants: &[CollectionId],
    ) -> Result<(), ApiError> {
        self.check_deletion(&[&[id], descendants].concat()).await?;
        self.leave_collection(id).await
    }

    /// Leaves another account's collection. For its owner, the same request deletes it.
    pub async fn leave_collection(&self, id: CollectionId) -> Result<(), ApiError> {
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
