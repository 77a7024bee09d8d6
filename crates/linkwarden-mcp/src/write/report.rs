//! The four forms in which a write's result reaches the caller.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use mcp_kit::{Output, ToolError};
use schemars::JsonSchema;
use serde::Serialize;

use super::results::{Extras, ItemResult, Replaced, Results, WrittenCollection};
use super::status::Status;
use crate::api::REQUESTS_AT_ONCE;
use crate::library::language::sentences;
use crate::library::listed::ListedLink;

/// Past this many results, those that merely succeeded are only counted. So are further failures.
const MOST_RESULTS: usize = 200;
/// How many failures are listed of the links that a query chose.
const MOST_CHOSEN: usize = 20;

/// A form of result.
pub(crate) trait Report: Output + Sized {
    /// How many requests the call may have under way. One record's reads all go out together.
    const REQUESTS: usize = 8;

    /// The result, or an error if nothing succeeded.
    fn new(results: Results) -> Result<Self, ToolError>;
}

/// The result of a write to one link.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct LinkReport {
    status: Status,
    link: Option<ListedLink>,
    replaced: Option<Replaced>,
    note: Option<String>,
    #[serde(flatten)]
    extras: Extras,
}

impl Report for LinkReport {
    fn new(results: Results) -> Result<Self, ToolError> {
        let (link, replaced) = (results.link.clone(), results.replaced.clone());
        let (ItemResult { status, note, .. }, extras) = single(results)?;
        Ok(Self {
            status,
            link,
            replaced,
            note,
            extras,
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
    extras: Extras,
}

impl Report for CollectionReport {
    fn new(mut results: Results) -> Result<Self, ToolError> {
        let collection = results.collection.take();
        let (ItemResult { status, note, .. }, extras) = single(results)?;
        Ok(Self {
            status,
            collection,
            note,
            extras,
        })
    }
}

/// The result of any other write to one record.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct SingleReport {
    status: Status,
    id: Option<u32>,
    name: Option<String>,
    url: Option<String>,
    note: Option<String>,
    #[serde(flatten)]
    extras: Extras,
}

impl Report for SingleReport {
    fn new(results: Results) -> Result<Self, ToolError> {
        let (
            ItemResult {
                status,
                id,
                name,
                url,
                note,
                ..
            },
            extras,
        ) = single(results)?;
        Ok(Self {
            status,
            id,
            name,
            url,
            note,
            extras,
        })
    }
}

/// The only item, or the error that it amounts to.
fn single(results: Results) -> Result<(ItemResult, Extras), ToolError> {
    let Results {
        mut items,
        extras,
        notes,
        effect,
        ..
    } = results;
    let mut item = items
        .pop()
        .ok_or_else(|| ToolError::new("There was nothing to do."))?;
    if item.status.is_success() {
        item.note = sentences(item.note.into_iter().chain(notes));
        return Ok((item, extras));
    }
    let message = item.note.unwrap_or_default();
    let error = match item.status {
        Status::Invalid => ToolError::argument(message),
        _ => ToolError::new(message),
    };
    let error = match extras.change_id {
        _ if extras.has_creations() => error
            .and("What was made for it is still there.")
            .with_report(&extras),
        Some(id) => error.and(&format!("Its change_id is {id}.")),
        None => error,
    };
    Err(error.with_effect(effect))
}

/// The result of a batch.
#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct BatchReport {
    /// How many items have each status.
    #[schemars(with = "BTreeMap<String, usize>")]
    pub counts: BTreeMap<Status, usize>,
    /// In the order of the input.
    pub results: Vec<ItemResult>,
    /// Items that are only counted.
    omitted: Option<usize>,
    /// Time was up. The same call goes on.
    call_again: Option<bool>,
    pub note: Option<String>,
    #[serde(flatten)]
    pub extras: Extras,
}

impl Report for BatchReport {
    const REQUESTS: usize = REQUESTS_AT_ONCE;

    fn new(results: Results) -> Result<Self, ToolError> {
        let Results {
            mut items,
            extras,
            notes,
            effect,
            call_again,
            ..
        } = results;
        let counts: BTreeMap<_, _> = items
            .iter()
            .map(|item| item.status)
            .counts()
            .into_iter()
            .collect();
        let all = items.len();
        let (mut given, mut failures, mut chosen) = (0, 0, 0);
        let mut causes = BTreeSet::new();
        items.retain(|item| {
            let has_failed = !item.status.is_success();
            if item.is_counted_only {
                // Of the many that one cause leaves out, one tells for all.
                let is_telling = match item.status {
                    Status::NotAttempted => !call_again && causes.insert(item.note.clone()),
                    _ => has_failed,
                };
                chosen += usize::from(is_telling);
                return is_telling && chosen <= MOST_CHOSEN;
            }
            given += 1;
            failures += usize::from(has_failed);
            given <= MOST_RESULTS || (has_failed && failures <= MOST_RESULTS)
        });
        let is_any = |kind: fn(Status) -> bool| counts.keys().any(|status| kind(*status));
        // A call that only paused has not failed, however little it has done.
        let has_failed = is_any(Status::is_failure) && !is_any(Status::is_success) && !call_again;
        let report = Self {
            counts,
            omitted: Some(all - items.len()).filter(|omitted| *omitted > 0),
            results: items,
            call_again: call_again.then_some(true),
            note: sentences(notes),
            extras,
        };
        if has_failed {
            let error = ToolError::new("No item succeeded in full. Each result says why.");
            return Err(error.with_effect(effect).with_report(&report));
        }
        Ok(report)
    }
}
