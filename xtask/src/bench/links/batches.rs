//! What is timed of the extra write tools, and of whole tidying jobs.

use anyhow::Result;
use sandbox::linkwarden::NewLink;
use serde_json::{Value, json};

use super::{
    library::{Library, PASSAGE, Row, SCRATCH_TAGS, fresh_name, highlight, id_of, pages},
    writes::{BULK, edited, tag_search, update},
};
use crate::bench::{
    floor::{delete, get, post, put},
    goals,
    row::Job,
    subject::Scene,
};

const SAVED: usize = 30;
const DUPLICATE_PAIRS: usize = 20;

pub(super) fn all() -> Vec<Row> {
    let rows = [
        Row::new("save_links", async |library| {
            let scratch = library.scratch(0).await?;
            let urls = [(); SAVED].map(|()| library.page());
            let links = urls
                .each_ref()
                .map(|url| json!({"url": url, "collection_name": scratch.name}));
            let writes = urls.map(|url| {
                post(
                    "/links",
                    json!({"url": url, "collection": {"id": scratch.collection}}),
                )
            });
            let job = Job::call(json!({"links": links.as_slice()})).leaves_count(
                &scratch.list,
                "A page",
                SAVED,
            );
            Ok(job
                .floor([get("/collections"), get("/search")])
                .floor(writes))
        })
        .note("30 URLs")
        .goals(goals::SAVE_MANY),
        Row::new("organize_links", async |library| {
            let scratch = library.scratch(BULK).await?;
            let changes: Value = scratch
                .ids
                .iter()
                .map(|id| json!({"link_id": id, "description": format!("Filed as {id}")}))
                .collect();
            let page = library.account.get(&scratch.list).await?;
            let writes = page["links"]
                .as_array()
                .into_iter()
                .flatten()
                .cloned()
                .map(update);
            let job = Job::call(json!({"changes": changes})).leaves_count(
                &scratch.list,
                "Filed as",
                BULK,
            );
            Ok(job.floor([get(&scratch.list)]).floor(writes))
        })
        .note("20 links"),
        Row::new("organize_tags", async |library| {
            let (scratch, name) = (library.scratch(1).await?, fresh_name());
            let rename = put(
                format!("/tags/{}", library.tag_id(&scratch.name).await?),
                json!({"name": name}),
            );
            let job = Job::call(json!({"merges": [{"from": [scratch.name], "into": name}]}));
            Ok(job
                .leaves_count(&scratch.list, &name, 1)
                .floor([get(tag_search(&scratch.name)), get(tag_search(&name))])
                .floor([rename]))
        })
        .note("one rename"),
        Row::new("create_highlight", async |library| {
            library.tidy().await?;
            let id = library.archived_article().await?;
            let job = Job::call(json!({"link_id": id, "text": PASSAGE}));
            let job = job.leaves_count(&format!("/links/{id}/highlights"), PASSAGE, 1);
            Ok(job
                .floor([get(format!("/archives/{id}?format=3"))])
                .floor([post("/highlights", highlight(id))]))
        }),
        Row::new("delete_highlight", async |library| {
            let link = library.article().await?;
            let id = id_of(&library.account.post("/highlights", highlight(link)).await?)?;
            let list = format!("/links/{link}/highlights");
            let job = Job::call(json!({"link_id": link, "highlight_id": id}))
                .leaves_count(&list, PASSAGE, 0);
            Ok(job
                .floor([get(list)])
                .floor([delete(format!("/highlights/{id}"), Value::Null)]))
        }),
        Row::new("undo_change", async |library| {
            let (scratch, name) = (library.scratch(1).await?, fresh_name());
            let job = Job::using(|write| json!({"change_id": write.record["change_id"]}));
            let job = job.after("update_link", json!({"link_id": scratch.id, "name": name}));
            edited(job.leaves_count(&scratch.list, name, 0), library, &scratch).await
        })
        .in_session(),
        Row::new("list_changes", async |library| {
            let (scratch, name) = (library.scratch(1).await?, fresh_name());
            let job = Job::call(json!({})).shows(&name);
            let job = job.after("update_link", json!({"link_id": scratch.id, "name": name}));
            Ok(job.floor([get("/users/me")]))
        })
        .in_session(),
    ];
    rows.map(Row::extra).into()
}

/// Jobs that change all of a library, which therefore holds nothing else.
pub(super) fn on_mess() -> Vec<Row> {
    let rows = [
        Row::new("organize_tags", messy_tags)
            .note("audit and merge 200 tags")
            .goals(goals::TIDY_TAGS),
        Row::new("merge_duplicate_links", duplicates)
            .note("audit and merge 20 pairs")
            .goals(goals::MERGE_DUPLICATES),
    ];
    rows.map(|row| row.extra().cold()).into()
}

async fn messy_tags(library: &Library) -> Result<Job> {
    library.tidy().await?;
    let groups = library.messy_tags().await?;
    let tags = library.account.tags().await?;
    let merges = groups.iter().map(|group| {
        let ids: Vec<_> = tags
            .iter()
            .filter(|tag| group.contains(&tag.name))
            .map(|tag| tag.id)
            .collect();
        put(
            "/tags/merge",
            json!({"tagIds": ids, "newTagName": group.first()}),
        )
    });
    let job = Job::using(|audit| json!({"merges": audit.record["merges"]}));
    let job = job.beginning_with("audit_library", json!({"section": "tag_variants"}));
    // Four links for each tag, on a page of 50.
    let job = job.leaves_count(SCRATCH_TAGS, r#""links":4"#, groups.len());
    Ok(job
        .floor(pages("/tags", tags.iter().map(|tag| tag.id)))
        .floor(merges))
}

async fn duplicates(library: &Library) -> Result<Job> {
    library.tidy().await?;
    let scratch = library.scratch(0).await?;
    let urls = [(); DUPLICATE_PAIRS].map(|()| library.page());
    let copies = urls
        .iter()
        .map(|url| format!("{url}?utm_source=feed"))
        .chain(urls.clone());
    let links = copies.map(|url| {
        NewLink::titled("A copy")
            .url(url)
            .collection(scratch.collection)
    });
    let mut ids = library.account.import(&links.collect::<Vec<_>>()).await?;

    let job = Job::using(|audit| json!({"groups": audit.record["groups"]}));
    let job = job.beginning_with("audit_library", json!({"section": "duplicates"}));
    Ok(job
        .leaves_count(&scratch.list, "A copy", DUPLICATE_PAIRS)
        .floor([get(&scratch.list)])
        .floor(ids.iter().map(|id| get(format!("/links/{id}/highlights"))))
        .floor([delete(
            "/links",
            json!({"linkIds": ids.split_off(DUPLICATE_PAIRS)}),
        )]))
}
