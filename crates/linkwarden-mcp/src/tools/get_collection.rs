//! `get_collection`: one collection, with its members and what lies below it.

use std::ops::Not;
use std::sync::Arc;

use mcp_kit::{Call, Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Linkwarden;
use crate::api::{ApiError, CollectionId, Member, Record, UserId};
use crate::library::listed::ListedCollection;
use crate::sync::read_tree;

pub(crate) struct GetCollection;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    collection_id: CollectionId,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    #[serde(flatten)]
    collection: ListedCollection,
    owner_id: UserId,
    parent_id: Option<CollectionId>,
    #[serde(skip_serializing_if = "String::is_empty")]
    color: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    members: Vec<Rights>,
    /// The collections directly below it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<ListedCollection>,
    /// The collections below it, at any depth.
    subtree_collections: usize,
    /// The links in it and in those.
    subtree_links: u64,
}

/// What a member may do besides reading.
#[derive(Serialize, JsonSchema)]
struct Rights {
    user_id: UserId,
    #[serde(skip_serializing_if = "Not::not")]
    can_create: bool,
    #[serde(skip_serializing_if = "Not::not")]
    can_update: bool,
    #[serde(skip_serializing_if = "Not::not")]
    can_delete: bool,
}

impl From<&Member> for Rights {
    fn from(
        &Member {
            user_id,
            can_create,
            can_update,
            can_delete,
        }: &Member,
    ) -> Self {
        Self {
            user_id,
            can_create,
            can_update,
            can_delete,
        }
    }
}

impl Tool for GetCollection {
    type Service = Linkwarden;
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec::read(
        "get_collection",
        "Get a collection",
        "Get one collection with its members' rights, its subcollections and the counts of its whole subtree.",
    );

    async fn run(service: &Arc<Linkwarden>, input: Input, _: &Call) -> Result<Output, ToolError> {
        let id = input.collection_id;
        let tree = read_tree(&service.api).await?;
        let collection = tree
            .get(id)
            .ok_or(ApiError::NotFound(Record::Collection(id)))?;
        let subtree = tree.subtree_counts(id);
        Ok(Output {
            collection: ListedCollection {
                description: collection.description.clone(),
                ..ListedCollection::new(collection, &tree)
            },
            owner_id: collection.owner_id,
            parent_id: collection.parent_id,
            color: collection.color.clone(),
            members: collection.members.iter().map(Rights::from).collect(),
            children: tree
                .children(id)
                .map(|child| ListedCollection::new(child, &tree))
                .collect(),
            subtree_collections: subtree.descendants,
            subtree_links: subtree.links,
        })
    }
}
