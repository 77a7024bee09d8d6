//! The state of a browser tab: the client's half of operational transformation.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use operational_transform::OperationSeq;
use ropey::Rope;

use super::protocol::{Carets, FromClient, FromServer, LogEntry, Patch, apply, operation_for};

/// What a person sees.
#[derive(Clone, Debug)]
pub struct View {
    /// With their own unacknowledged typing.
    pub text: String,
    /// The length of the log that they have received.
    pub revision: usize,
    /// The language, if one was ever set.
    pub language: Option<String>,
    /// Their own cursors and selections, which move with others' edits.
    pub carets: Carets,
    /// Everyone else who is there under a name.
    pub others: Vec<Other>,
    /// The name of everyone else who was ever shown, once for each connection.
    pub names_seen: Vec<String>,
}

/// Someone else in the pad.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Other {
    /// The name that they gave.
    pub name: String,
    /// Empty until they publish some.
    pub carets: Carets,
}

#[derive(Default)]
pub(super) struct Tab {
    me: Option<u64>,
    text: Rope,
    revision: usize,
    /// Sent and not yet acknowledged.
    in_flight: Option<OperationSeq>,
    /// Typed since, and sent after the acknowledgement.
    unsent: Option<OperationSeq>,
    language: Option<String>,
    names: BTreeMap<u64, String>,
    carets: BTreeMap<u64, Carets>,
    names_seen: Vec<String>,
    /// How many of its own name and cursor messages have come back.
    pub(super) echoes: u64,
    /// The number of the last ping that was answered.
    pub(super) pongs: u64,
    /// Why the connection ended.
    pub(super) ended: Option<String>,
}

impl Tab {
    pub(super) fn text(&self) -> String {
        String::from(&self.text)
    }

    pub(super) fn language(&self) -> Option<&str> {
        self.language.as_deref()
    }

    pub(super) fn is_acknowledged(&self) -> bool {
        self.in_flight.is_none()
    }

    pub(super) fn view(&self) -> View {
        let carets_of = |id| self.carets.get(id).cloned().unwrap_or_default();
        View {
            text: self.text(),
            revision: self.revision,
            language: self.language.clone(),
            carets: self.me.as_ref().map(carets_of).unwrap_or_default(),
            others: self
                .names
                .iter()
                .map(|(id, name)| Other {
                    name: name.clone(),
                    carets: carets_of(id),
                })
                .collect(),
            names_seen: self.names_seen.clone(),
        }
    }

    /// Makes a change of one's own, and returns the message to send now, if any.
    pub(super) fn type_in(&mut self, patch: &Patch) -> Result<Option<FromClient>> {
        let operation = operation_for(patch, self.text.len_chars())
            .context("the edit reaches past the end of the text")?;
        self.show(&operation)?;
        self.unsent = Some(match self.unsent.take() {
            Some(earlier) => earlier.compose(&operation)?,
            None => operation,
        });
        Ok(self.next_edit())
    }

    /// Takes in a message, and returns the one to send in turn, if any.
    pub(super) fn receive(&mut self, message: FromServer) -> Result<Option<FromClient>> {
        match message {
            FromServer::Identity(id) => self.me = Some(id),
            FromServer::History { start, operations } => {
                ensure!(
                    start == self.revision,
                    "the log goes on at {start}, not at {}",
                    self.revision
                );
                operations
                    .into_iter()
                    .try_for_each(|entry| self.merge(entry))?;
            }
            FromServer::Language(language) => self.language = Some(language),
            FromServer::UserInfo { id, .. } if Some(id) == self.me => self.echoes += 1,
            FromServer::UserInfo {
                id,
                info: Some(profile),
            } => {
                if self.names.insert(id, profile.name.clone()).is_none() {
                    self.names_seen.push(profile.name);
                }
            }
            FromServer::UserInfo { id, info: None } => {
                self.names.remove(&id);
                self.carets.remove(&id);
            }
            FromServer::UserCursor { id, data } => {
                self.echoes += u64::from(Some(id) == self.me);
                self.carets.insert(id, data);
            }
        }
        Ok(self.next_edit())
    }

    fn merge(&mut self, LogEntry { id, mut operation }: LogEntry) -> Result<()> {
        self.revision += 1;
        if Some(id) == self.me {
            self.in_flight = None;
            return Ok(());
        }
        for own in [&mut self.in_flight, &mut self.unsent]
            .into_iter()
            .flatten()
        {
            (*own, operation) = own.transform(&operation)?;
        }
        self.show(&operation)
    }

    fn show(&mut self, operation: &OperationSeq) -> Result<()> {
        self.carets
            .values_mut()
            .for_each(|carets| carets.follow(operation));
        apply(operation, &mut self.text).context("an operation does not fit the text")
    }

    fn next_edit(&mut self) -> Option<FromClient> {
        if self.in_flight.is_some() {
            return None;
        }
        self.in_flight = self.unsent.take();
        let operation = self.in_flight.clone()?;
        Some(FromClient::Edit {
            revision: self.revision,
            operation,
        })
    }
}
