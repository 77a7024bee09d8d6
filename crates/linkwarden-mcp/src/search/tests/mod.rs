//! The query language and ranking, on libraries built in memory.

mod articles;
mod language;
mod parser;

use std::sync::Arc;

use jiff::Timestamp;
use proptest::test_runner::{Config, RngAlgorithm, RngSeed};
use serde_json::{Value, json};

use super::answer::{Answer, Request};
use super::order::LinkOrder;
use super::query::Query;
use super::view::View;
use crate::library::entry::Entry;
use crate::library::listed::ListedLink;
use crate::library::paging::PageRequest;
use crate::library::tree::Tree;
use crate::store::{Field, Folder, LibraryCopy, Text};

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_algorithm: RngAlgorithm::XorShift,
        rng_seed: RngSeed::Fixed(3),
        failure_persistence: None,
        ..Config::default()
    }
}

/// Links numbered from 1, in `Work` (1) unless they say `Work/Docs` (2) or the public `Home` (3).
fn library(links: impl IntoIterator<Item = Value>) -> View {
    let entry = |(fields, id): (Value, u32)| {
        let mut link = json!({
            "id": id, "collectionId": 1, "createdAt": "2026-01-01T00:00:00Z", "name": "", "description": "", "tags": [],
        });
        link.as_object_mut()
            .unwrap()
            .extend(fields.as_object().unwrap().clone());
        let text = fields["textContent"].as_str().map(|body| Text {
            body: body.to_owned(),
            is_pdf: body.contains('\u{c}'),
        });
        (
            Arc::new(Entry::new(serde_json::from_value(link).unwrap())),
            text,
        )
    };
    let texts: Vec<_> = links.into_iter().zip(1..).map(entry).collect();
    let links: Vec<_> = texts.iter().map(|(link, _)| Arc::clone(link)).collect();
    let count = |id| json!({ "links": links.iter().filter(|l| l.collection_id.0 == id).count() });
    let collections = json!([
        { "id": 1, "ownerId": 1, "name": "Work", "_count": count(1) },
        { "id": 2, "ownerId": 1, "name": "Docs", "parentId": 1, "_count": count(2) },
        { "id": 3, "ownerId": 1, "name": "Home", "isPublic": true, "_count": count(3) },
    ]);
    let tree = Arc::new(Tree::new(serde_json::from_value(collections).unwrap()));
    let copy = Arc::new(LibraryCopy::open(&Folder::none()).unwrap());
    copy.replica
        .put_listing(Timestamp::now(), &tree, links)
        .unwrap();
    copy.replica.put_texts(&texts).unwrap();
    View::new(copy.replica.snapshot(&tree).unwrap(), copy)
}

fn tags(names: &[&str]) -> Value {
    let id = |name: &str| name.bytes().map(u32::from).sum::<u32>();
    names
        .iter()
        .map(|name| json!({ "id": id(name), "ownerId": 1, "name": name }))
        .collect()
}

fn answer(library: &View, query: &str) -> Answer {
    let request = Request {
        query: Query::parse(query).unwrap(),
        order: LinkOrder::Relevance,
        page: PageRequest::new((), true, None, 100).unwrap(),
        group_by: None,
        budget: usize::MAX,
    };
    request.answer(library, true).unwrap()
}

fn ids(links: &[ListedLink]) -> Vec<u32> {
    links.iter().map(|link| link.id.0).collect()
}

/// The ids that match, best first.
fn found(library: &View, query: &str) -> Vec<u32> {
    ids(&answer(library, query).links.unwrap())
}
