//! One pad in the stand-in's memory.

use std::collections::BTreeMap;

use operational_transform::OperationSeq;
use ropey::Rope;
use tokio::sync::{broadcast, watch};
use tokio_util::sync::CancellationToken;

use super::protocol::{Carets, FromClient, FromServer, LogEntry, Profile, apply, to_json};

/// A connection that falls further behind on language, presence and cursor messages is dropped.
const LAG_LIMIT: usize = 16;

/// The author of a text that was loaded from the database.
const DATABASE_AUTHOR: u64 = u64::MAX;

/// A pad's row in the database.
#[derive(Clone)]
pub(super) struct Saved {
    pub(super) text: String,
    language: Option<String>,
}

pub(super) struct Pad {
    text: Rope,
    /// Each operation, and where its entry starts in `log_json`.
    log: Vec<(OperationSeq, usize)>,
    /// Every entry followed by a comma, so that a long log is not serialised anew for each connection.
    log_json: String,
    language: Option<String>,
    profiles: BTreeMap<u64, Profile>,
    carets: BTreeMap<u64, Carets>,
    connections: u64,
    saved_revision: usize,
    pub(super) edits: watch::Sender<()>,
    pub(super) notices: broadcast::Sender<FromServer>,
    /// Cancelled when the pad leaves memory.
    pub(super) evicted: CancellationToken,
}

impl Pad {
    pub(super) fn load(saved: Option<&Saved>) -> Self {
        let mut pad = Self {
            text: Rope::new(),
            log: Vec::new(),
            log_json: String::new(),
            language: saved.and_then(|saved| saved.language.clone()),
            profiles: BTreeMap::new(),
            carets: BTreeMap::new(),
            connections: 0,
            saved_revision: 0,
            edits: watch::Sender::new(()),
            notices: broadcast::Sender::new(LAG_LIMIT),
            evicted: CancellationToken::new(),
        };
        if let Some(saved) = saved {
            let mut operation = OperationSeq::default();
            operation.insert(&saved.text);
            pad.commit(DATABASE_AUTHOR, operation);
        }
        pad
    }

    /// The row to write, if there was an edit since the last one. A new language alone is never saved.
    pub(super) fn save(&mut self) -> Option<Saved> {
        let before = std::mem::replace(&mut self.saved_revision, self.log.len());
        (self.revision() > before).then(|| Saved {
            text: self.text(),
            language: self.language.clone(),
        })
    }

    pub(super) fn text(&self) -> String {
        String::from(&self.text)
    }

    pub(super) fn length(&self) -> usize {
        self.text.len_chars()
    }

    pub(super) fn revision(&self) -> usize {
        self.log.len()
    }

    pub(super) fn next_identity(&mut self) -> u64 {
        self.connections += 1;
        self.connections - 1
    }

    /// The `History` message for everything from `start` on, if there is anything.
    pub(super) fn history_from(&self, start: usize) -> Option<String> {
        let (_, offset) = self.log.get(start)?;
        let entries = self.log_json.get(*offset..)?.trim_end_matches(',');
        Some(format!(
            r#"{{"History":{{"start":{start},"operations":[{entries}]}}}}"#
        ))
    }

    /// What a newcomer is sent after its identity.
    pub(super) fn opening(&self) -> Vec<String> {
        let language = self.language.clone().map(FromServer::Language);
        let people = self
            .profiles
            .iter()
            .map(|(&id, profile)| FromServer::UserInfo {
                id,
                info: Some(profile.clone()),
            });
        let carets = self
            .carets
            .iter()
            .map(|(&id, data)| FromServer::UserCursor {
                id,
                data: data.clone(),
            });
        let notices = language
            .into_iter()
            .chain(people)
            .chain(carets)
            .map(|notice| to_json(&notice));
        self.history_from(0).into_iter().chain(notices).collect()
    }

    /// Acts on a message; `None` means that its sender is to be dropped.
    pub(super) fn receive(&mut self, id: u64, message: FromClient, max_chars: usize) -> Option<()> {
        match message {
            FromClient::Edit {
                revision,
                mut operation,
            } => {
                for (missed, _) in self.log.get(revision..)? {
                    operation = operation.transform(missed).ok()?.0;
                }
                (operation.target_len() <= max_chars).then_some(())?;
                self.commit(id, operation)?;
            }
            FromClient::SetLanguage(language) => {
                self.language = Some(language.clone());
                self.announce(FromServer::Language(language));
            }
            FromClient::ClientInfo(profile) => {
                self.profiles.insert(id, profile.clone());
                self.announce(FromServer::UserInfo {
                    id,
                    info: Some(profile),
                });
            }
            FromClient::CursorData(data) => {
                self.carets.insert(id, data.clone());
                self.announce(FromServer::UserCursor { id, data });
            }
        }
        Some(())
    }

    /// Appends an operation that was written for the present text.
    pub(super) fn commit(&mut self, id: u64, operation: OperationSeq) -> Option<()> {
        apply(&operation, &mut self.text)?;
        self.carets
            .values_mut()
            .for_each(|carets| carets.follow(&operation));
        let entry = LogEntry { id, operation };
        let offset = self.log_json.len();
        self.log_json.push_str(&to_json(&entry));
        self.log_json.push(',');
        self.log.push((entry.operation, offset));
        self.edits.send_replace(());
        Some(())
    }

    /// Every departure is announced, even that of a connection that gave no name.
    pub(super) fn leave(&mut self, id: u64) {
        self.profiles.remove(&id);
        self.carets.remove(&id);
        self.announce(FromServer::UserInfo { id, info: None });
    }

    fn announce(&self, notice: FromServer) {
        // Fails only when nobody is listening.
        let _ = self.notices.send(notice);
    }
}
