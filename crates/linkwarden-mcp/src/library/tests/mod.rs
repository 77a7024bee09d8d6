//! The query language, ranking and shortcuts, on libraries built in memory.

mod articles;
mod language;
mod parser;
mod shortcuts;

use std::sync::Arc;

use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use super::entry::Entry;
use super::matching::{ArticleHits, matches};
use super::order::LinkOrder;
use super::paging::{Page, PageRequest};
use super::query::Query;
use super::rank::Ranking;
use super::snapshot::Snapshot;
use super::tree::Tree;

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Links numbered from 1, in `Work` (1) unless they say `Work/Docs` (2) or the public `Home` (3).
fn library(links: impl IntoIterator<Item = Value>) -> Snapshot {
    let entry = |(fields, id): (Value, u32)| {
        let mut link = json!({ "id": id, "collectionId": 1, "name": "", "description": "", "tags": [], "createdAt": "2026-01-01T00:00:00Z" });
        link.as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        Arc::new(Entry::new(serde_json::from_value(link).unwrap()))
    };
    let links: Vec<_> = links.into_iter().zip(1..).map(entry).collect();
    let count = |id| json!({ "links": links.iter().filter(|l| l.collection_id.0 == id).count() });
    let collections = json!([
        { "id": 1, "ownerId": 1, "name": "Work", "_count": count(1) },
        { "id": 2, "ownerId": 1, "name": "Docs", "parentId": 1, "_count": count(2) },
        { "id": 3, "ownerId": 1, "name": "Home", "isPublic": true, "_count": count(3) },
    ]);
    Snapshot::new(
        Arc::new(Tree::new(serde_json::from_value(collections).unwrap())),
        links,
    )
}

fn tags(names: &[&str]) -> Value {
    let id = |name: &str| name.bytes().map(u32::from).sum::<u32>();
    names
        .iter()
        .map(|name| json!({ "id": id(name), "ownerId": 1, "name": name }))
        .collect()
}

fn page(
    library: &Snapshot,
    query: &Query,
    hits: &ArticleHits,
    order: LinkOrder,
    request: &PageRequest,
) -> Page<u32> {
    let ranking = Ranking::new(query, hits);
    let found = matches(query, library, hits).into_iter();
    request.cut(
        found.map(|link| (order.place(&link, &ranking), link.id.0)),
        usize::MAX,
        |&id| id,
    )
}

/// The ids that match, best first.
fn ranked(library: &Snapshot, query: &Query, hits: &ArticleHits) -> Vec<u32> {
    let request = PageRequest::new((), true, None, 100).unwrap();
    page(library, query, hits, LinkOrder::Relevance, &request).rows
}
