//! What is timed on pads.

use anyhow::Result;
use serde_json::json;

use super::scene::{FIRST_LINE, LAST_LINE, LONGEST_PAD, Pad, Pads, prose};
use crate::bench::{
    floor::{Change, get},
    goals,
    row::{self, Job},
};

type Row = row::Row<Pads>;

const ADDED: &str = "One more line.\n";
const OPEN: &str = "socket open";
const EMPTY_VERSION: &str = "0-e3b0c44298fc";

/// The rows that do not depend on a pad's size.
pub(super) fn once() -> Vec<Row> {
    vec![
        Row::start().goals(goals::START),
        Row::new("get_stats", async |_| {
            Ok(Job::call(json!({}))
                .shows("start")
                .floor([get("/api/stats")]))
        }),
        Row::new("append_to_document", append)
            .note("first call")
            .cold(),
        Row::new("append_to_document", append)
            .note("50 clients")
            .crowd(50)
            .goals(goals::CROWD),
    ]
}

pub(super) fn on_text() -> Vec<Row> {
    let write = |row: Row| row.goals(goals::PAD_WRITE);
    vec![
        Row::new("get_document", async |pads| {
            let pad = pads.pad().await?;
            Ok(pad
                .call(json!({}))
                .shows(FIRST_LINE)
                .floor([get(pad.path())]))
        })
        .goals(goals::PAD_READ),
        Row::new("get_document", async |pads| {
            let pad = pads.pad().await?;
            Ok(pad
                .call(json!({"find": "launch day"}))
                .shows("9 sharp")
                .floor([get(pad.path())]))
        })
        .note("find")
        .extra(),
        Row::new("get_document_info", info),
        write(Row::new("create_document", async |pads| {
            let text = pads.pad().await?.text;
            let pad = Pad {
                id: pads.instance.fresh_pad(),
                text: String::new(),
            };
            Ok(pad.becomes(pad.call(json!({"text": text})), text))
        })),
        write(Row::new("set_document", async |pads| {
            let pad = pads.pad().await?;
            let text = reworded(&pad);
            Ok(pad.becomes(pad.call(json!({"text": text})), text))
        })),
        write(Row::new("append_to_document", append)).goals(goals::SMALL_EDIT),
        Row::new("append_to_document", append_again)
            .note(OPEN)
            .in_session(),
        write(Row::new("replace_in_document", async |pads| {
            let pad = pads.pad().await?;
            let job = pad.call(json!({"search": "Friday, 9", "replace": "Monday, 9"}));
            Ok(pad.becomes(job, reworded(&pad)))
        }))
        .goals(goals::SMALL_EDIT),
        write(Row::new("set_language", async |pads| {
            let pad = pads.pad().await?;
            let job = pad.call(json!({"language": "markdown"})).shows("markdown");
            Ok(pad.over_socket(job, Some(Change::Language("markdown"))))
        })),
        Row::new("edit_document", async |pads| {
            let pad = pads.pad().await?;
            let edits = [("Launch day", "Ship date"), ("9 sharp", "noon")];
            let text = edits
                .iter()
                .fold(pad.text.clone(), |text, (old, new)| text.replace(old, new));
            let edits = edits.map(|(old, new)| json!({"search": old, "replace": new}));
            Ok(pad.becomes(pad.call(json!({"edits": edits})), text))
        })
        .extra(),
        Row::new("set_document", async |pads| {
            let pad = pads.pad().await?;
            let text = reworded(&pad);
            let merged = text.clone() + ADDED;
            let job = pad.after_append(
                ADDED,
                move |write| json!({"text": text, "base_version": write["previous_version"]}),
            );
            Ok(pad.becomes(job, merged))
        })
        .note("three-way merge")
        .extra(),
        Row::new("get_document_changes", changes).extra(),
        Row::new("revert_document", revert).extra(),
        Row::new("point_at", async |pads| {
            let pad = pads.pad().await?;
            let job = pad
                .call(json!({"search": "Launch day"}))
                .shows("\"chars\":10");
            Ok(pad.over_socket(job, None))
        })
        .extra()
        .in_session(),
    ]
}

/// With a data folder, which each sample adds a pad to.
pub(super) fn on_kept() -> Vec<Row> {
    vec![
        Row::new("append_to_document", append).extra(),
        Row::new("list_documents", async |pads| {
            let pad = pads.pad().await?;
            let append = pad.with(json!({"text": ADDED}));
            let job = Job::call(json!({"query": "one more launch"}));
            Ok(job.after("append_to_document", append).shows(&pad.id))
        })
        .extra(),
    ]
}

pub(super) fn on_longest() -> Vec<Row> {
    let unrelated = Row::new("set_document", async |pads| {
        let (pad, text) = (pads.pad().await?, prose(LONGEST_PAD, 2));
        Ok(pad.becomes(pad.call(json!({"text": text})), text))
    });
    vec![unrelated.note("unrelated text").goals(goals::UNRELATED)]
}

pub(super) fn first_on_history() -> Vec<Row> {
    vec![
        Row::new("get_document_info", info)
            .note("first call")
            .cold()
            .goals(goals::FIRST_ON_HISTORY),
    ]
}

pub(super) fn on_history() -> Vec<Row> {
    let recent = [
        Row::new("get_document_info", async |pads| {
            let pad = pads.pad().await?;
            Ok(pad.again(json!({})).shows(pad.text.chars().count()))
        }),
        Row::new("append_to_document", append_again),
        Row::new("get_document_changes", changes),
        Row::new("revert_document", revert),
    ];
    let later = recent.map(|row| row.note(OPEN)).into_iter();
    let later = later
        .chain(far_back())
        .map(|row| row.extra().in_session().goals(goals::LATER_ON_HISTORY));
    first_on_history().into_iter().chain(later).collect()
}

/// Later calls that look through all of a log.
fn far_back() -> [Row; 4] {
    [
        Row::new("get_document_changes", async |pads| {
            let pad = pads.pad().await?;
            let arguments = json!({"since_version": EMPTY_VERSION});
            Ok(pad.again(arguments).shows("@@ -0,0 +1,"))
        })
        .note("since the empty text"),
        Row::new("get_document_changes", async |pads| {
            Ok(pads.pad().await?.again(json!({})).shows("version_before="))
        })
        .note("recent runs"),
        Row::new("get_document", async |pads| {
            let job = pads
                .pad()
                .await?
                .again(json!({"version": "100-0123456789ab"}));
            Ok(job.refused_with("not in this pad's log"))
        })
        .note("unknown version"),
        Row::new("replace_in_document", async |pads| {
            let pad = pads.pad().await?;
            let longest = pad.text.lines().max_by_key(|line| line.len());
            let search = longest.unwrap_or_default().replace(' ', "  ");
            let job = pad.again(json!({"search": search, "replace": ""}));
            Ok(job.refused_with("white space"))
        })
        .note("a near miss"),
    ]
}

fn reworded(pad: &Pad) -> String {
    pad.text
        .replace(LAST_LINE, &LAST_LINE.replace("Friday", "Monday"))
}

async fn info(pads: &Pads) -> Result<Job> {
    let pad = pads.pad().await?;
    Ok(pad.over_socket(pad.call(json!({})).shows(pad.text.chars().count()), None))
}

async fn append(pads: &Pads) -> Result<Job> {
    let pad = pads.pad().await?;
    Ok(pad.becomes(pad.call(json!({"text": ADDED})), pad.text.clone() + ADDED))
}

async fn append_again(pads: &Pads) -> Result<Job> {
    let pad = pads.pad().await?;
    let job = pad.after_append(ADDED, |_| json!({"text": ADDED}));
    Ok(pad.becomes(job, pad.text.clone() + ADDED + ADDED))
}

async fn changes(pads: &Pads) -> Result<Job> {
    let pad = pads.pad().await?;
    let job = pad.after_append(
        ADDED,
        |write| json!({"since_version": write["previous_version"]}),
    );
    Ok(pad.over_socket(job.shows(ADDED.trim()), None))
}

async fn revert(pads: &Pads) -> Result<Job> {
    let pad = pads.pad().await?;
    let job = pad.after_append(
        ADDED,
        |write| json!({"to_version": write["previous_version"], "from_version": write["version"]}),
    );
    Ok(pad.becomes(job, pad.text.clone()))
}
