//! The four forms in which a write's result reaches the caller.

use std::collections::BTreeMap;

use mcp_kit::{Output, ToolError};
use schemars::JsonSchema;
use serde::Serialize;

use super::account::{Account, Effects, ItemResult, Status, unchanged};
use crate::api::CollectionId;
use crate::library::listed::ListedLink;

/// Past this many results, those that merely succeeded are only counted.
const MOST_RESULTS: usize = 200;

/// A form of result.
pub(crate) trait Report: Output + Sized {
    /// The result, or an error if nothing succeeded.
    fn new(account: Account) -> Result<Self, ToolError>;
}

/// The result of a write to one link.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct LinkReport {
    status: Status,
    link: Option<ListedLink>,
    note: Option<String>,
    #[serde(flatten)]
    effects: Effects,
}

impl Report for LinkReport {
    fn new(account: Account) -> Result<Self, ToolError> {
        account.single().map(|(item, effects, _)| Self {
            status: item.status,
            link: item.link,
            note: item.note,
            effects,
        })
    }
}

/// The result of a write to one collection.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct CollectionReport {
    status: Status,
    collection: Option<WrittenCollection>,
    note: Option<String>,
    #[serde(flatten)]
    effects: Effects,
}

/// A collection as it stands after the write.
#[derive(Debug, Serialize, JsonSchema)]
struct WrittenCollection {
    id: CollectionId,
    name: String,
    path: String,
    description: Option<String>,
    color: String,
    parent_id: Option<CollectionId>,
    is_public: Option<bool>,
}

impl Report for CollectionReport {
    fn new(account: Account) -> Result<Self, ToolError> {
        let (item, effects, tree) = account.single()?;
        let collection = item.collection.map(|collection| WrittenCollection {
            id: collection.id,
            name: collection.name,
            path: tree.path(collection.id),
            description: Some(collection.description).filter(|text| !text.is_empty()),
            color: collection.color,
            parent_id: collection.parent_id,
            is_public: collection.is_public.then_some(true),
        });
        Ok(Self {
            status: item.status,
            collection,
            note: item.note,
            effects,
        })
    }
}

/// The result of any other write to one record.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct SingleReport {
    status: Status,
    id: Option<u32>,
    name: Option<String>,
    note: Option<String>,
    #[serde(flatten)]
    effects: Effects,
}

impl Report for SingleReport {
    fn new(account: Account) -> Result<Self, ToolError> {
        account.single().map(|(item, effects, _)| Self {
            status: item.status,
            id: item.id,
            name: item.name,
            note: item.note,
            effects,
        })
    }
}

/// The result of a batch.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct BatchReport {
    /// How many items have each status.
    #[schemars(with = "BTreeMap<String, usize>")]
    counts: BTreeMap<Status, usize>,
    /// In the order of the input.
    results: Vec<ItemResult>,
    /// Items that succeeded and are only counted.
    omitted: Option<usize>,
    note: Option<&'static str>,
    #[serde(flatten)]
    effects: Effects,
}

impl Report for BatchReport {
    fn new(account: Account) -> Result<Self, ToolError> {
        let is_untouched = account.is_untouched();
        let mut counts = BTreeMap::new();
        for item in &account.items {
            *counts.entry(item.status).or_default() += 1;
        }
        let all = account.items.len();
        let is_listed = |(at, item): &(usize, ItemResult)| {
            *at < MOST_RESULTS || !item.status.is_success() || item.new_id.is_some()
        };
        let results: Vec<_> = account
            .items
            .into_iter()
            .enumerate()
            .filter(is_listed)
            .map(|(_, item)| item)
            .collect();
        let omitted = Some(all - results.len()).filter(|omitted| *omitted > 0);
        let report = Self {
            counts,
            results,
            omitted,
            note: account.note,
            effects: Effects {
                change_id: account.change_id,
                ..account.effects
            },
        };
        if all == 0 || report.counts.keys().any(|status| status.is_success()) {
            return Ok(report);
        }
        let error = match is_untouched {
            true => unchanged(ToolError::new("No item succeeded.")),
            false => ToolError::new(
                "No item is known to have succeeded, but something may have changed.",
            )
            .with_effect(mcp_kit::Effect::Unknown),
        };
        Err(error.and("Each result says why.").with_report(&report))
    }
}
