//! A pad with a short history, and a call of every tool on it.

use std::{fs, path::PathBuf, time::Duration};

use anyhow::{Result, ensure};
use harness::{Client, Program};
use sandbox::{
    Fault, When, Wire,
    rustpad::{Options, Restart, SocketFault, StandIn},
};
use serde_json::json;
use sha2::{Digest, Sha256};
use stress::{Case, Cost, Facts, Scene};
use tempfile::TempDir;

use crate::support::program;

pub const PAD: &str = "notes";
const NEW_PAD: &str = "new";
/// Only pointed at. Elsewhere a selection comes when it will, after the write that it shows.
const POINTED_PAD: &str = "pointed";
const FIRST_TEXT: &str = "one";

/// The stand-in, and the folder in which pads are kept.
pub struct Pads(StandIn, TempDir);

#[derive(Debug, Clone, Copy)]
pub enum OwnFault {
    /// On this many sockets or edits in a row.
    Socket(SocketFault, usize),
    /// The edit's socket drops, and the way back to the log is broken too.
    NoWayBack(SocketFault, Fault),
    /// A plain file has taken the place of the data folder.
    BrokenDataFolder,
}

impl Pads {
    pub async fn set_up() -> Result<Self> {
        let pads = StandIn::start(Options::default())?;
        pads.preload(
            PAD,
            [(0, 0, FIRST_TEXT.to_owned()), (3, 0, " two two".to_owned())],
        )?;
        pads.preload(NEW_PAD, [])?;
        pads.preload(POINTED_PAD, [(0, 0, FIRST_TEXT.to_owned())])?;
        Ok(Self(pads, TempDir::new()?))
    }

    /// Where the data folder is, and where it goes while it is broken.
    fn folders(&self) -> (PathBuf, PathBuf) {
        (self.1.path().join("kept"), self.1.path().join("aside"))
    }
}

impl Scene for Pads {
    const PREFIX: &str = "RUSTPAD";
    const QUICK_SAMPLE: usize = 16;
    const MOST_MEMORY: u64 = 400 << 20;
    const DEADLINE: Duration = Duration::from_secs(15);
    const CLOCK_SPEED: u32 = 5;

    type OwnFault = OwnFault;

    fn program(&self) -> Program {
        program(self.0.url()).env("RUSTPAD_DATA_DIR", self.folders().0.display().to_string())
    }

    fn token(&self) -> Option<&str> {
        None
    }

    fn cases(&self) -> Vec<Case> {
        let first = format!(
            "{}-{}",
            FIRST_TEXT.len(),
            hex::encode(&Sha256::digest(FIRST_TEXT)[..6])
        );
        let info = || Case::new("get_document_info", json!({"id": PAD})).forgotten_on_restart();
        let append = || Case::new("append_to_document", json!({"id": PAD, "text": "!"}));
        vec![
            Case::new("get_document", json!({"id": PAD})),
            Case::new("get_document", json!({"id": PAD, "version": first})).forgotten_on_restart(),
            info(),
            Case::new(
                "get_document_changes",
                json!({"id": PAD, "since_version": first}),
            )
            .forgotten_on_restart(),
            Case::new("get_stats", json!({})).forgotten_on_restart(),
            Case::new("set_language", json!({"id": PAD, "language": "go"})),
            Case::new(
                "create_document",
                json!({"id": NEW_PAD, "text": "draft", "language": "go"}),
            )
            .only_from_the_start(),
            Case::new("point_at", json!({"id": POINTED_PAD, "search": "one"})),
            Case::new("list_documents", json!({"query": "two"})).after(append()),
            append(),
            append().after(append()),
            Case::new(
                "replace_in_document",
                json!({"id": PAD, "search": "two", "replace": "two two", "replace_all": true}),
            ),
            Case::new(
                "edit_document",
                json!({"id": PAD, "edits": [{"search": "one", "replace": "one one"}]}),
            ),
            Case::new("set_document", json!({"id": PAD, "text": "one three two"})),
            Case::new("revert_document", json!({"id": PAD, "to_version": first}))
                .forgotten_on_restart(),
        ]
    }

    fn warm_up(&self) -> Case {
        Case::new("get_document_info", json!({"id": PAD}))
    }

    fn wire(&self) -> &Wire {
        self.0.wire()
    }

    fn own_faults() -> Vec<(OwnFault, Cost)> {
        use SocketFault::*;
        let mut all = vec![(OwnFault::BrokenDataFolder, Cost::Quick)];
        for fault in SocketFault::ALL {
            let cost = match fault {
                Silence | StallBeforeEdit | StallAfterEdit => Cost::Stall,
                EndlessLog | EndlessMessage => Cost::Flood,
                _ => Cost::Quick,
            };
            all.extend([1, 10].map(|times| (OwnFault::Socket(fault, times), cost)));
        }
        for fault in Fault::ALL {
            all.extend(
                [DropBeforeEdit, DropAfterEdit]
                    .map(|drop| (OwnFault::NoWayBack(drop, fault), Cost::of(fault))),
            );
        }
        all
    }

    fn switch_on(&self, fault: OwnFault) {
        match fault {
            OwnFault::Socket(fault, times) => (0..times).for_each(|_| self.0.fail_socket(fault)),
            OwnFault::BrokenDataFolder => {
                let (kept, aside) = self.folders();
                fs::rename(&kept, aside).unwrap();
                fs::write(kept, "").unwrap();
            }
            OwnFault::NoWayBack(drop, fault) => {
                self.0.fail_socket(drop);
                self.wire().inject(When::nth(2).onwards(), fault);
            }
        }
    }

    /// People who type in the same pad are the subject of the `chaos` tests.
    async fn write_meanwhile(&self) -> Result<impl Future<Output = Result<()>>> {
        self.0.write("theirs", "Their text").await?;
        Ok(async {
            ensure!(
                self.0.text("theirs").await? == "Their text",
                "it was changed"
            );
            Ok(())
        })
    }

    fn heal(&self) {
        self.0.heal();
        let (kept, aside) = self.folders();
        if aside.exists() {
            fs::remove_file(&kept).unwrap();
            fs::rename(aside, kept).unwrap();
        }
    }

    fn restart(&self) {
        self.0.restart(Restart::Saved);
    }

    async fn facts(&self) -> Result<Facts> {
        let mut facts = Vec::new();
        for id in [PAD, NEW_PAD] {
            let visitor = self.0.person(id, "Visitor").await?;
            let view = visitor.view();
            visitor.leave().await?;
            facts.push(format!("{id} says {:?}", view.text));
            facts.push(format!("{id} is in {:?}", view.language));
        }
        let visitor = self.0.person(POINTED_PAD, "Visitor").await?;
        let selections = visitor
            .view()
            .others
            .into_iter()
            .flat_map(|other| other.carets.selections);
        facts.extend(
            selections.map(|selection| format!("{POINTED_PAD} has {selection:?} selected")),
        );
        visitor.leave().await?;
        Ok(facts)
    }

    async fn check_server(&self, client: &Client) -> Result<()> {
        let expected = self.0.text(PAD).await? + ".";
        let appended = client
            .call("append_to_document", json!({"id": PAD, "text": "."}))
            .await;
        let read = client.call("get_document", json!({"id": PAD})).await;
        let has_version = read.header("version") == appended.record["version"].as_str();
        ensure!(
            read.body() == expected && has_version,
            "{} {}",
            appended.text,
            read.text
        );
        Ok(())
    }
}
