//! The pads that rustpad-mcp is measured on.

mod rows;
mod trace;

use std::collections::BTreeSet;

use anyhow::Result;
use sandbox::{
    rustpad::{Instance, Options, StandIn},
    sample,
};
use serde_json::{Value, json};

use self::trace::Trace;
use super::{
    Bench, Scene, Subject,
    floor::{Bare, Change},
    row::Job,
};

const FIRST_LINE: &str = "# Release notes";
/// The one line that rows edit.
const LAST_LINE: &str = "Launch day: Friday, 9 sharp.\n";
const LONGEST_PAD: usize = 256 << 10;
const SHORT_HISTORY: usize = 12_000;

struct Pads {
    instance: Instance,
    source: Source,
}

enum Source {
    /// Each sample gets a new pad with this text, so that no socket is open to it yet.
    Text(String),
    /// All samples share the pad with this id.
    History(String),
}

/// A pad as a job finds it.
struct Pad {
    id: String,
    text: String,
}

pub(super) fn tools() -> BTreeSet<&'static str> {
    let rows = rows::on_text().into_iter().chain(rows::once());
    rows.map(|row| row.tool).collect()
}

pub(super) async fn run(bench: &mut Bench, subject: &Subject) -> Result<()> {
    let stand_in = StandIn::start(Options::default())?;
    let real = bench.options.rustpad_url.clone();
    let url = real.as_deref().unwrap_or(stand_in.url());
    for (name, length, rows) in [
        ("pad server", 1_000, rows::once()),
        ("pad of 1 KB", 1_000, rows::on_text()),
        ("pad of 250 KB", 250_000, rows::on_text()),
        ("pad of 256 KiB", LONGEST_PAD, rows::on_longest()),
    ] {
        let (instance, source) = (Instance::at(url), Source::Text(prose(length, 1)));
        bench
            .play(subject, name, rows, async || Ok(Pads { instance, source }))
            .await?;
    }
    for trace in Trace::all_in(bench.options.traces.as_deref())? {
        let all = trace.keystrokes();
        for (part, count, rows) in [
            ("first", SHORT_HISTORY.min(all), rows::first_on_history()),
            ("all", all, rows::on_history()),
        ] {
            let name = format!("pad {}, {part} {count} keystrokes", trace.name);
            let set_up = async || {
                let instance = Instance::at(url);
                let source = Source::History(trace.type_into(&instance, count).await?);
                Ok(Pads { instance, source })
            };
            bench.play(subject, &name, rows, set_up).await?;
        }
    }
    Ok(())
}

impl Scene for Pads {
    fn url(&self) -> &str {
        self.instance.url()
    }
}

impl Pads {
    async fn pad(&self) -> Result<Pad> {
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
    fn path(&self) -> String {
        format!("/api/text/{}", self.id)
    }

    /// These arguments, and the pad's id.
    fn with(&self, mut arguments: Value) -> Value {
        arguments["id"] = self.id.as_str().into();
        arguments
    }

    fn call(&self, arguments: Value) -> Job {
        Job::call(self.with(arguments))
    }

    /// A call that writes nothing, on the socket that an untimed one has opened.
    fn again(&self, arguments: Value) -> Job {
        let job = self.call(arguments);
        self.over_socket(job.after("get_document_info", self.with(json!({}))), None)
    }

    /// A call whose arguments come from the versions that an untimed append reports.
    fn after_append(&self, text: &str, arguments: impl Fn(&Value) -> Value + 'static) -> Job {
        let pad = Self {
            id: self.id.clone(),
            text: String::new(),
        };
        Job::using(move |appended| pad.with(arguments(&appended.record)))
            .after("append_to_document", self.with(json!({"text": text})))
    }

    /// Adds to a job that it must leave `text`, and the floor for that.
    fn becomes(&self, job: Job, text: String) -> Job {
        let change = Change::Operation(splice(&self.text, &text));
        self.over_socket(job, Some(change))
            .leaves(&self.path(), move |now| now == text)
    }

    /// Adds the floor of a job that needs the socket, which an earlier step leaves open.
    fn over_socket(&self, job: Job, change: Option<Change>) -> Job {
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

fn operation(before: usize, deleted: usize, inserted: &str, after: usize) -> Value {
    json!([before, inserted, -(deleted as i64), after])
}

/// Lines of random words, of exactly this length in all.
fn prose(length: usize, seed: u64) -> String {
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
