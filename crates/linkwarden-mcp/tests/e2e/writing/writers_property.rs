//! Two servers and a person change one library at random, with pauses between requests. Every
//! status is true, neither server loses the other's edits, and undo restores what was not edited
//! since.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use fastrand::Rng;
use sandbox::linkwarden::{Account, Id, NewLink, Options};
use sandbox::{Fault, When};
use serde_json::{Value, json};

use super::Setup;

const SEEDS: u64 = 6;
const CALLS: usize = 10;
const ORIGINAL: &str = "Original";

/// What one server's results say of the part that only it writes: one field, and the tags that
/// start with that field's name.
struct Reported {
    field: &'static str,
    links: BTreeMap<Id, (String, BTreeSet<String>)>,
    saved: Vec<String>,
}

#[tokio::test]
async fn two_servers_and_a_person_lose_nothing_and_report_the_truth() -> Result<()> {
    for seed in 0..SEEDS {
        let mut random = Rng::with_seed(seed);
        let (stand_in, first) = Setup::on_stand_in(Options {
            page_size: 5,
            ..Options::default()
        })
        .await?;
        let (second, me) = (first.twin().await?, &first.me);
        let ids = first
            .many(10, |_| NewLink::titled(ORIGINAL).description(ORIGINAL))
            .await?;
        for _ in 0..60 {
            let pause = Fault::Slow(Duration::from_millis(random.u64(..40)));
            stand_in
                .wire()
                .inject(When::nth(random.usize(1..300)), pause);
        }
        let (titles, notes, ()) = tokio::try_join!(
            serve(&first, "name", &ids, random.fork()),
            serve(&second, "description", &ids, random.fork()),
            meddle(me, &ids, random.fork())
        )?;
        stand_in.wire().heal();

        let (old, new): (Vec<_>, Vec<_>) = me
            .links()
            .await?
            .into_iter()
            .partition(|link| ids.contains(&link.id));
        for (link, reported) in old
            .iter()
            .flat_map(|link| [(link, &titles), (link, &notes)])
        {
            let own = link
                .tags
                .iter()
                .filter(|tag| tag.starts_with(reported.field));
            let state = (
                link.row[reported.field].as_str().unwrap().to_owned(),
                own.cloned().collect(),
            );
            assert_eq!(
                reported.links[&link.id], state,
                "seed {seed}, link {}",
                link.id
            );
        }
        let mut created = [titles.saved, notes.saved].concat();
        let mut saved: Vec<_> = new.into_iter().filter_map(|link| link.url).collect();
        created.sort();
        saved.sort();
        assert_eq!(created, saved, "seed {seed}");
        assert!(saved.is_sorted_by(|a, b| a < b), "seed {seed}: {saved:?}");

        me.edit_link(old[0].id, json!({"name": "By hand"})).await?;
        let changes = first.unasked("list_changes", json!({"limit": 200})).await["changes"].take();
        for (change, server) in changes
            .as_array()
            .unwrap()
            .iter()
            .zip([&first, &second].into_iter().cycle())
        {
            server
                .client
                .approved("undo_change", json!({"change_id": change["change_id"]}))
                .await;
        }
        let links = me.links().await?;
        assert_eq!(links.len(), old.len(), "seed {seed}");
        for (link, earlier) in links.iter().zip(&old) {
            let title = if link.id == old[0].id {
                "By hand"
            } else {
                ORIGINAL
            };
            let tags: Vec<_> = earlier
                .tags
                .iter()
                .filter(|tag| tag.starts_with("person"))
                .cloned()
                .collect();
            assert_eq!(
                (&*link.name, &*link.description, &link.tags),
                (title, ORIGINAL, &tags),
                "seed {seed}"
            );
        }
    }
    Ok(())
}

async fn serve(
    server: &Setup,
    field: &'static str,
    ids: &[Id],
    mut random: Rng,
) -> Result<Reported> {
    let links = ids
        .iter()
        .map(|id| (*id, (ORIGINAL.to_owned(), BTreeSet::new())));
    let mut reported = Reported {
        field,
        links: links.collect(),
        saved: Vec::new(),
    };
    for call in 0..CALLS {
        let amount = random.usize(1..9);
        let chosen = random.choose_multiple(ids.iter().copied(), amount);
        let [tag, other] = [(); 2].map(|()| format!("{field}{}", random.u8(..3)));
        let (text, kind) = (format!("Text {call}"), random.u8(..5));
        let url = server.me.pages().url(&format!("/saved-{}", random.u8(..3)));
        let change = |id| json!({"link_id": id, field: text, "remove_tags": [tag]});
        let (tool, arguments) = match kind {
            0 | 1 => (
                "organize_links",
                json!({"changes": chosen.iter().map(change).collect::<Vec<_>>()}),
            ),
            2 => (
                "bulk_update_links",
                json!({"link_ids": chosen, "tags": [tag]}),
            ),
            3 => (
                "organize_tags",
                json!({"merges": [{"from": [tag], "into": other}]}),
            ),
            _ => (
                "save_links",
                json!({"links": [{"url": url, "collection_name": "Read/Later"}]}),
            ),
        };
        let outcome = server.client.approved(tool, arguments).await;
        // An error has its report on its last line, and a second question has none.
        let report: Value = serde_json::from_str(outcome.text.lines().last().unwrap_or_default())
            .unwrap_or_default();
        for result in report["results"].as_array().into_iter().flatten() {
            let link = result["id"]
                .as_i64()
                .and_then(|id| reported.links.get_mut(&id));
            match (kind, result["status"].as_str().unwrap(), link) {
                (0 | 1, "updated" | "unchanged", Some((value, tags))) => {
                    value.clone_from(&text);
                    tags.remove(&tag);
                }
                (2, "updated" | "unchanged", Some((_, tags))) => drop(tags.insert(tag.clone())),
                (3, "merged" | "renamed", _) => {
                    for (_, tags) in reported
                        .links
                        .values_mut()
                        .filter(|(_, tags)| tags.contains(&tag))
                    {
                        tags.remove(&tag);
                        tags.insert(other.clone());
                    }
                }
                (4, "created", _) => reported.saved.push(url.clone()),
                (_, status, _) => assert!(
                    !["unknown", "partial"].contains(&status),
                    "{}",
                    outcome.text
                ),
            }
        }
    }
    Ok(reported)
}

/// Each of these edits is one request, so that the person overwrites nothing.
async fn meddle(me: &Account, ids: &[Id], mut random: Rng) -> Result<()> {
    let elsewhere = me.collection("Elsewhere").await?;
    for edit in 0..CALLS {
        tokio::time::sleep(Duration::from_millis(random.u64(..120))).await;
        let id = ids[random.usize(..ids.len())];
        let new = match edit % 5 {
            4 => {
                me.request("DELETE", &format!("/links/{id}"), Value::Null)
                    .await?;
                continue;
            }
            3 => json!({"collectionId": elsewhere}),
            _ => json!({"tags": [{"name": format!("person{edit}")}]}),
        };
        me.put("/links", json!({"links": [{"id": id}], "newData": new}))
            .await?;
    }
    Ok(())
}
