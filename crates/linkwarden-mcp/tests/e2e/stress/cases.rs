//! A call of every tool, and more where a tool has several ways to its answer.

use sandbox::linkwarden::Version;
use serde_json::json;
use stress::Case;

use super::scene::{Library, url};

/// These take other routes on an old release with Meilisearch.
const DIFFERENT_WHEN_OLD: [&str; 5] = [
    "search_links",
    "list_tags",
    "delete_tags",
    "create_rss_subscription",
    "create_link",
];

pub fn of(library: &Library) -> Vec<Case> {
    let mut cases = reads(library);
    cases.extend(link_writes(library));
    cases.extend(other_writes(library));
    let is_latest = library.options.version == Version::LATEST;
    cases.retain(|case| is_latest || DIFFERENT_WHEN_OLD.contains(&case.tool()));
    cases
}

/// Makes the server load its copy of the library.
pub fn load_copy() -> Case {
    Case::new("search_links", json!({"query": "!nothing"}))
}

fn reads(library: &Library) -> Vec<Case> {
    let a = library.links[0];
    let rename = Case::new("update_link", json!({"link_id": a, "name": "Renamed"}));
    vec![
        Case::new("search_links", json!({})),
        Case::new("search_links", json!({"query": "page tag:sea"})),
        Case::new(
            "search_links",
            json!({"query": "pulls", "in_content": true}),
        ),
        load_copy().after(load_copy()).after(rename),
        Case::new("get_link", json!({"link_id": a})),
        Case::new("get_link_content", json!({"link_id": a})),
        Case::new("get_link_content", json!({"link_id": a, "format": "pdf"})),
        Case::new("get_link_content", json!({"link_id": a, "format": "image"})),
        Case::new("list_collections", json!({})),
        Case::new("get_collection", json!({"collection_id": library.work})),
        Case::new("list_tags", json!({})),
        Case::new("get_tag", json!({"tag_id": library.sea})),
        Case::new("get_current_user", json!({})).optional("instance_version"),
        Case::new("get_dashboard", json!({})),
        Case::new("list_rss_subscriptions", json!({})),
        Case::new("get_worker_stats", json!({})),
        Case::new("audit_library", json!({})),
        Case::new("list_changes", json!({})).needs_disk(),
        Case::new(
            "export_links",
            json!({"format": "markdown", "query": "tag:sea"}),
        ),
    ]
}

fn link_writes(library: &Library) -> Vec<Case> {
    let links = &library.links;
    let (a, b) = (links[0], links[1]);
    let delete = || Case::new("delete_link", json!({"link_id": a}));
    let saved = json!([
        {"url": url("x"), "name": "X", "collection_name": "Fresh", "tags": ["new"]},
        {"url": url("y"), "name": "Y", "collection_name": "Work"},
    ]);
    let changes = json!([
        {"link_id": a, "collection_name": "Fresh", "add_tags": ["new"]},
        {"link_id": b, "name": "Renamed", "remove_tags": ["sky"]},
    ]);
    vec![
        Case::new(
            "create_link",
            json!({"url": url("x"), "name": "X", "collection_name": "Home/Fresh", "tags": ["sea", "new"]}),
        ),
        Case::new(
            "update_link",
            json!({"link_id": a, "name": "Renamed", "add_tags": ["sky"]}),
        )
        .after(load_copy()),
        Case::new("set_link_pinned", json!({"link_id": b, "pinned": true})),
        delete(),
        Case::new("undo_change", json!({}))
            .after(delete())
            .cleans_up_twice(),
        Case::new(
            "bulk_update_links",
            json!({"link_ids": links[..6], "tags": ["rain"]}),
        )
        .items(&["<a>", "<b>", "<c>", "<d>", "<e>", "<f>"]),
        Case::new("bulk_delete_links", json!({"link_ids": [a, b]})).items(&["<a>", "<b>"]),
        Case::new("represerve_link", json!({"link_id": a})),
        Case::new("delete_link_preservations", json!({"link_ids": [a, b]})).items(&["<a>", "<b>"]),
        Case::new("save_links", json!({"links": saved})).items(&["<x>", "<y>"]),
        Case::new(
            "organize_links",
            json!({"changes": [{"query": "tag:sea", "add_tags": ["tide"]}]}),
        ),
        Case::new("organize_links", json!({"changes": changes})).items(&["<a>", "<b>"]),
        Case::new(
            "merge_duplicate_links",
            json!({"groups": [{"link_ids": links[6..]}]}),
        )
        .items(&["<g"]),
        Case::new(
            "create_highlight",
            json!({"link_id": a, "text": "pulls the sea", "comment": "Tides"}),
        ),
        Case::new(
            "delete_highlight",
            json!({"link_id": a, "highlight_id": library.highlight}),
        ),
    ]
}

fn other_writes(library: &Library) -> Vec<Case> {
    let Library {
        work,
        home,
        sea,
        sky,
        ..
    } = library;
    let delete_home = || Case::new("delete_collection", json!({"collection_id": home}));
    vec![
        Case::new(
            "create_collection",
            json!({"name": "Fresh", "parent_id": home}),
        ),
        Case::new(
            "update_collection",
            json!({"collection_id": work, "description": "Ours", "is_public": true}),
        ),
        delete_home(),
        Case::new("undo_change", json!({}))
            .after(delete_home())
            .cleans_up_twice(),
        Case::new(
            "create_tags",
            json!({"names": ["new", "sea"], "archive_as_pdf": true}),
        )
        .items(&["tag new ", "tag sea "]),
        Case::new("rename_tag", json!({"tag_id": sea, "name": "ocean"})).after(load_copy()),
        Case::new("delete_tags", json!({"tag_ids": [sea, sky]})).items(&["tag sea ", "tag sky "]),
        Case::new("merge_tags", json!({"tag_ids": [sea], "new_name": "sky"})),
        Case::new(
            "organize_tags",
            json!({"merges": [{"from": ["Moons"], "into": "moon"}], "delete": ["soil"]}),
        )
        .items(&["tag Moons ", "tag soil "]),
        Case::new(
            "create_rss_subscription",
            json!({"name": "More", "url": library.feed_url, "collection_name": "Feeds"}),
        ),
        Case::new(
            "delete_rss_subscription",
            json!({"rss_subscription_id": library.feed}),
        ),
    ]
}
