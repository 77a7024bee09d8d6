//! Pads as jobs find them, and the jobs' usual shapes.

use anyhow::Result;
use sandbox::{rustpad::Instance, sample};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::bench::{
    floor::{Bare, Change},
    row::Job,
    subject::Scene,
};

pub(super) const FIRST_LINE: &str = "# Release notes";
/// The one line that rows edit.
pub(super) const LAST_LINE: &str = "Launch day: Friday, 9 sharp.\n";
pub(super) const LONGEST_PAD: usize = 256 << 10;

pub(super) struct Pads {
    pub(super) instance: Instance,
    pub(super) source: Source,
    /// Where pads are kept, if they are.
    pub(super) data_dir: Option<TempDir>,
}

pub(super) enum Source {
    /// Each sample gets a new pad with this text, so that no socket is open to it yet.
    Text(String),
    /// All samples share the pad with this id.
    History(String),
}

/// A pad as a job finds it.
pub(super) struct Pad {
    pub(super) id: String,
    pub(super) text: String,
}

impl Scene for Pads {
    fn url(&self) -> &str {
        self.instance.url()
    }

    fn data_dir(&self) -> Option<&str> {
        self.data_dir.as_ref()?.path().to_str()
    }
}

impl Pads {
    pub(super) async fn pad(&self) -> Result<Pad> {
        match &self.source {
            Source::Text(text) => {
                let id = self.instance.fresh_pad();
                self.instance.write(&id, text).await?;
                Ok(Pad {
                    id,
                    text: text.clone(),
                })
            }
            Source::History(id) => Ok(Pad {
                id: id.clone(),
                text: self.instance.text(id).await?,
            }),
        }
    }
}

impl Pad {
    pub(super) fn path(&self) -> String {
        format!("/api/text/{}", self.id)
    }

    /// These arguments, and the pad's id.
    pub(super) fn with(&self, mut arguments: Value) -> Value {
        arguments["id"] = self.id.as_str().into();
        arguments
    }

    pub(super) fn call(&self, arguments: Value) -> Job {
        Job::call(self.with(arguments))
    }

    /// A call that writes nothing, on the socket that an untimed one has opened.
    pub(super) fn again(&self, arguments: Value) -> Job {
        let job = self.call(arguments);
        self.over_socket(job.after("get_document_info", self.with(json!({}))), None)
    }

    /// A call whose arguments come from the versions that an untimed append reports.
    pub(super) fn after_append(
        &self,
        text: &str,
        arguments: impl Fn(&Value) -> Value + 'static,
    ) -> Job {
        let pad = Self {
            id: self.id.clone(),
            text: String::new(),
        };
        Job::using(move |appended| pad.with(arguments(&appended.record)))
            .after("append_to_document", self.with(json!({"text": text})))
    }

    /// Adds to a job that it must leave `text`, and the floor for that.
    pub(super) fn becomes(&self, job: Job, text: String) -> Job {
        let change = Change::Operation(splice(&self.text, &text));
        self.over_socket(job, Some(change))
            .leaves(&self.path(), move |now| now == text)
    }

    /// Adds the floor of a job that needs the socket, which an earlier step leaves open.
    pub(super) fn over_socket(&self, job: Job, change: Option<Change>) -> Job {
        let is_open = job.steps.len() > 1;
        job.floor([Bare::Socket {
            pad: self.id.clone(),
            is_open,
            change,
        }])
    }
}

/// The operation that replaces all between the first difference and the last.
fn splice(old: &str, new: &str) -> Value {
    let (old, new): (Vec<_>, Vec<_>) = (old.chars().collect(), new.chars().collect());
    let same = |(a, b): &(&char, &char)| a == b;
    let head = old.iter().zip(&new).take_while(same).count();
    let ends = old.iter().skip(head).rev().zip(new.iter().skip(head).rev());
    let tail = ends.take_while(same).count();
    let inserted: String = new.iter().take(new.len() - tail).skip(head).collect();
    operation(head, old.len() - head - tail, &inserted, tail)
}

pub(super) fn operation(before: usize, deleted: usize, inserted: &str, after: usize) -> Value {
    json!([before, inserted, -(deleted as i64), after])
}

/// Lines of random words, of exactly this length in all.
pub(super) fn prose(length: usize, seed: u64) -> String {
    let words = sample::PAD.split(|char: char| !char.is_ascii_alphabetic());
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let mut random = fastrand::Rng::with_seed(seed);
    let mut text = format!("{FIRST_LINE}\n");
    while text.len() < length {
        text.extend(random.choice(&words).copied());
        text.push(if random.u8(..12) == 0 { '\n' } else { ' ' });
    }
    text.truncate(length - LAST_LINE.len() - 1);
    format!("{text}\n{LAST_LINE}")
}
