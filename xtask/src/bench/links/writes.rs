//! What is timed of the standard write tools.
//!
//! A floor has the write, and the reads without which it or its question would be wrong. Reading
//! again after the answer, and reading back, count against us.

use anyhow::Result;
use serde_json::{Value, json};

use super::library::{Library, Row, SCRATCH_TAGS, Scratch, fresh_name, id_of};
use crate::bench::{
    floor::{Bare, delete, get, post, put},
    goals,
    row::Job,
};

/// The links in a bulk call.
pub(super) const BULK: usize = 20;

pub(super) fn all() -> Vec<Row> {
    let rows = [links(), collections(), tags(), feeds()]
        .into_iter()
        .flatten();
    let is_single = |row: &Row| !row.label().ends_with("20 links");
    rows.map(|row| {
        if is_single(&row) {
            row.goals(goals::SINGLE_WRITE)
        } else {
            row
        }
    })
    .collect()
}

fn links() -> Vec<Row> {
    vec![
        Row::new("create_link", saving).goals(goals::CREATE_LINK),
        // Once anything has been searched, the copy answers the check for duplicates.
        Row::new("create_link", async |library| {
            Ok(saving(library).await?.after("search_links", json!({})))
        })
        .note("library stored")
        .in_session()
        .goals(goals::CREATE_LINK),
        Row::new("update_link", async |library| {
            let (scratch, name) = (library.scratch(1).await?, fresh_name());
            let job = Job::call(json!({"link_id": scratch.id, "name": name}));
            edited(job.leaves_count(&scratch.list, name, 1), library, &scratch).await
        }),
        Row::new("set_link_pinned", async |library| {
            let scratch = library.scratch(1).await?;
            let job = Job::call(json!({"link_id": scratch.id, "pinned": true}));
            edited(
                job.leaves_count(&scratch.list, r#""pinnedBy":[{"#, 1),
                library,
                &scratch,
            )
            .await
        }),
        Row::new("delete_link", async |library| {
            let scratch = library.scratch(1).await?;
            let job = Job::call(json!({"link_id": scratch.id})).leaves_count(
                &scratch.list,
                &scratch.name,
                0,
            );
            Ok(job
                .floor([get(scratch.link_path())])
                .floor([delete(scratch.link_path(), Value::Null)]))
        }),
        Row::new("represerve_link", async |library| {
            let scratch = library.scratch(1).await?;
            let job = Job::call(json!({"link_id": scratch.id}))
                .shows(scratch.id)
                .floor([get(scratch.link_path())]);
            Ok(job.floor([put(scratch.link_path() + "/archive", Value::Null)]))
        }),
        Row::new("bulk_update_links", async |library| {
            let (scratch, tag) = (library.scratch(BULK).await?, fresh_name());
            let links: Value = scratch.ids.iter().map(|id| json!({"id": id})).collect();
            let write = put(
                "/links",
                json!({"links": links, "newData": {"tags": [{"name": tag}]}}),
            );
            let job =
                Job::call(json!({"link_ids": scratch.ids, "tags": [tag], "replace_tags": false}));
            Ok(job
                .leaves_count(&scratch.list, tag, BULK)
                .floor([get(&scratch.list)])
                .floor([write]))
        })
        .note("20 links"),
        Row::new("bulk_delete_links", async |library| {
            let scratch = library.scratch(BULK).await?;
            let job = Job::call(json!({"link_ids": scratch.ids})).leaves_count(
                &scratch.list,
                &scratch.name,
                0,
            );
            Ok(job
                .floor([get(&scratch.list)])
                .floor([delete("/links", json!({"linkIds": scratch.ids}))]))
        })
        .note("20 links"),
        Row::new("delete_link_preservations", async |library| {
            let scratch = library.scratch(BULK).await?;
            let job = Job::call(json!({"link_ids": scratch.ids}))
                .shows(BULK)
                .floor([get(&scratch.list)]);
            Ok(job.floor([delete("/links/archive", json!({"linkIds": scratch.ids}))]))
        })
        .note("20 links"),
    ]
}

async fn saving(library: &Library) -> Result<Job> {
    let (scratch, url) = (library.scratch(0).await?, library.page());
    let job = Job::call(json!({"url": url, "collection_id": scratch.collection}));
    Ok(job
        .leaves_count(&scratch.list, &url, 1)
        .floor([
            get(format!("/search?searchQueryString={url}")),
            get("/collections"),
        ])
        .floor([post(
            "/links",
            json!({"url": url, "collection": {"id": scratch.collection}}),
        )]))
}

fn collections() -> Vec<Row> {
    vec![
        Row::new("create_collection", async |_| {
            let body = json!({"name": fresh_name()});
            let job = Job::call(body.clone()).leaves_count("/collections", &body["name"], 1);
            Ok(job.floor([post("/collections", body)]))
        }),
        Row::new("update_collection", async |library| {
            let (scratch, name) = (library.scratch(0).await?, fresh_name());
            let body = json!({"id": scratch.collection, "name": name, "members": []});
            let job = Job::call(json!({"collection_id": scratch.collection, "name": name}));
            let job = job
                .leaves_count("/collections", name, 1)
                .floor([get("/collections")]);
            Ok(job.floor([put(scratch.collection_path(), body)]))
        }),
        Row::new("delete_collection", async |library| {
            let scratch = library.scratch(1).await?;
            let job = Job::call(json!({"collection_id": scratch.collection}));
            let job = job
                .leaves_count("/collections", &scratch.name, 0)
                .floor([get("/collections")]);
            Ok(job.floor([delete(scratch.collection_path(), Value::Null)]))
        }),
    ]
}

fn tags() -> Vec<Row> {
    vec![
        Row::new("create_tags", async |_| {
            let name = fresh_name();
            let job =
                Job::call(json!({"names": [name]})).leaves_count(&tag_search(&name), &name, 1);
            Ok(job.floor([post("/tags", json!({"tags": [{"label": name}]}))]))
        }),
        Row::new("rename_tag", async |library| {
            let (id, name) = (
                library.tag_id(&library.scratch(1).await?.name).await?,
                fresh_name(),
            );
            let job = Job::call(json!({"tag_id": id, "name": name})).leaves_count(
                &tag_search(&name),
                &name,
                1,
            );
            Ok(job
                .floor([get(format!("/tags/{id}"))])
                .floor([put(format!("/tags/{id}"), json!({"name": name}))]))
        }),
        Row::new("delete_tags", async |library| {
            let name = library.scratch(1).await?.name;
            let id = library.tag_id(&name).await?;
            let job = Job::call(json!({"tag_ids": [id]})).leaves_count(&tag_search(&name), name, 0);
            Ok(job
                .floor([get(format!("/tags/{id}"))])
                .floor([delete(format!("/tags/{id}"), Value::Null)]))
        }),
        Row::new("merge_tags", async |library| {
            let (a, b, name) = (
                library.scratch(1).await?,
                library.scratch(1).await?,
                fresh_name(),
            );
            let ids = [
                library.tag_id(&a.name).await?,
                library.tag_id(&b.name).await?,
            ];
            let job = Job::call(json!({"tag_ids": ids, "new_name": name}));
            let job = job
                .leaves_count(&a.list, &name, 1)
                .leaves_count(&b.list, &name, 1);
            Ok(job.floor([get(SCRATCH_TAGS)]).floor([put(
                "/tags/merge",
                json!({"tagIds": ids, "newTagName": name}),
            )]))
        }),
    ]
}

fn feeds() -> Vec<Row> {
    vec![
        Row::new("create_rss_subscription", async |library| {
            let feed = library.new_feed().await?;
            let job = Job::call(
                json!({"name": feed["name"], "url": feed["url"], "collection_id": feed["collectionId"]}),
            );
            Ok(job
                .leaves_count("/rss", &feed["url"], 1)
                .floor([post("/rss", feed)]))
        }),
        Row::new("delete_rss_subscription", async |library| {
            let feed = library
                .account
                .post("/rss", library.new_feed().await?)
                .await?;
            let id = id_of(&feed)?;
            let job =
                Job::call(json!({"rss_subscription_id": id})).leaves_count("/rss", &feed["url"], 0);
            Ok(job
                .floor([get("/rss")])
                .floor([delete(format!("/rss/{id}"), Value::Null)]))
        }),
    ]
}

pub(super) fn tag_search(name: &str) -> String {
    format!("/tags?search={name}")
}

/// Adds the floor of changing one link: it must be read, since an update sends all of it.
pub(super) async fn edited(job: Job, library: &Library, scratch: &Scratch) -> Result<Job> {
    let link = library.account.read_link(scratch.id).await?.row;
    Ok(job.floor([get(scratch.link_path())]).floor([update(link)]))
}

pub(super) fn update(link: Value) -> Bare {
    put(format!("/links/{}", link["id"]), link)
}
