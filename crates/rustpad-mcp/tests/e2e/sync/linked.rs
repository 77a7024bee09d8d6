//! A pad and a file, for one test.

use std::{fs, path::PathBuf};

use harness::{Finished, Program};
use sandbox::rustpad::{Instance, Options, Person, StandIn};

use crate::support::{Pads, program};

pub struct Linked {
    pub pads: Pads,
    pub id: String,
    pub program: Program,
    pub path: PathBuf,
}

impl Linked {
    pub fn new() -> Self {
        Self::on(Pads::Either(Instance::start().unwrap()))
    }

    pub fn on_stand_in() -> Self {
        Self::on(Pads::StandIn(StandIn::start(Options::default()).unwrap()))
    }

    fn on(pads: Pads) -> Self {
        let program = program(pads.url());
        Self {
            id: pads.fresh_pad(),
            path: program.home().join("notes.md"),
            pads,
            program,
        }
    }

    /// After a first sync of a file with these contents.
    pub async fn synced(self, contents: &str) -> Self {
        self.save(contents);
        self.ok(&[]).await;
        self
    }

    pub fn stand_in(&self) -> &StandIn {
        self.pads.stand_in()
    }

    pub async fn person(&self) -> Person {
        self.pads.person(&self.id, "Ada").await.unwrap()
    }

    pub fn save(&self, contents: impl AsRef<[u8]>) {
        fs::write(&self.path, contents).unwrap();
    }

    pub fn file(&self) -> String {
        fs::read_to_string(&self.path).unwrap()
    }

    pub async fn pad(&self) -> String {
        self.pads.text(&self.id).await.unwrap()
    }

    /// The pad's text and the file's.
    pub async fn both(&self) -> [String; 2] {
        [self.pad().await, self.file()]
    }

    pub fn arguments<'a>(&'a self, flags: &[&'a str]) -> Vec<&'a str> {
        [&["sync", &self.id, self.path.to_str().unwrap()], flags].concat()
    }

    pub async fn ok(&self, flags: &[&str]) -> Finished {
        let run = self.program.run(&self.arguments(flags), "").await.unwrap();
        assert_eq!(run.code, Some(0), "{run:?}");
        run
    }

    pub async fn error(&self, flags: &[&str]) -> String {
        let run = self.program.run(&self.arguments(flags), "").await.unwrap();
        assert_ne!(run.code, Some(0), "{run:?}");
        run.stderr
    }
}
