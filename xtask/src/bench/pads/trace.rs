//! Recorded typing, in the format of josephg/editing-traces.

use std::{fs, io::BufReader, path::Path};

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use sandbox::rustpad::{Instance, Patch};
use serde::Deserialize;

use super::scene::operation;
use crate::bench::floor::Socket;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Trace {
    #[serde(skip)]
    pub(super) name: String,
    txns: Vec<Transaction>,
    end_content: String,
}

#[derive(Deserialize)]
struct Transaction {
    patches: Vec<Patch>,
}

impl Trace {
    /// Every `.json.gz` file in a folder, by name.
    pub(super) fn all_in(folder: Option<&Path>) -> Result<Vec<Self>> {
        let mut traces = Vec::new();
        for entry in folder.map(fs::read_dir).transpose()?.into_iter().flatten() {
            let entry = entry?;
            if let Some(name) = entry.file_name().to_string_lossy().strip_suffix(".json.gz") {
                let json = BufReader::new(GzDecoder::new(fs::File::open(entry.path())?));
                let trace =
                    serde_json::from_reader(json).with_context(|| format!("reading {name}"))?;
                traces.push(Self {
                    name: name.to_owned(),
                    ..trace
                });
            }
        }
        traces.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(traces)
    }

    pub(super) fn keystrokes(&self) -> usize {
        self.patches().count()
    }

    /// Makes a pad with one edit for each of the first `count` keystrokes, and gives its id.
    pub(super) async fn type_into(&self, instance: &Instance, count: usize) -> Result<String> {
        let (mut operations, mut length) = (Vec::new(), 0_usize);
        for (position, deleted, inserted) in self.patches().take(count) {
            let after = length
                .checked_sub(position + deleted)
                .context("a patch lies past the end")?;
            operations.push(operation(*position, *deleted, inserted, after));
            length = position + inserted.chars().count() + after;
        }
        let id = instance.fresh_pad();
        Socket::open(instance.url(), &id)
            .await?
            .replay(&operations)
            .await?;
        let is_right = count < self.keystrokes() || instance.text(&id).await? == self.end_content;
        ensure!(is_right, "the pad does not end up with the trace's text");
        Ok(id)
    }

    fn patches(&self) -> impl Iterator<Item = &Patch> {
        self.txns
            .iter()
            .flat_map(|transaction| &transaction.patches)
    }
}
