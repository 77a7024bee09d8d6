//! Rustpad's WebSocket messages, and the arithmetic that both ends do on operations.

use operational_transform::{Operation, OperationSeq};
use ropey::Rope;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) enum FromClient {
    Edit {
        revision: usize,
        operation: OperationSeq,
    },
    SetLanguage(String),
    ClientInfo(Profile),
    CursorData(Carets),
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) enum FromServer {
    Identity(u64),
    History {
        start: usize,
        operations: Vec<LogEntry>,
    },
    Language(String),
    UserInfo {
        id: u64,
        info: Option<Profile>,
    },
    UserCursor {
        id: u64,
        data: Carets,
    },
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct LogEntry {
    pub(super) id: u64,
    pub(super) operation: OperationSeq,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Profile {
    pub(super) name: String,
    pub(super) hue: u32,
}

/// Where someone's cursors and selections are, in code points.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Carets {
    /// The position of each cursor.
    pub cursors: Vec<u32>,
    /// The start and end of each selection.
    pub selections: Vec<(u32, u32)>,
}

impl Carets {
    /// Moves every position along with the text around it.
    pub(super) fn follow(&mut self, operation: &OperationSeq) {
        let ends = self
            .selections
            .iter_mut()
            .flat_map(|(start, end)| [start, end]);
        for position in self.cursors.iter_mut().chain(ends) {
            *position = moved(u64::from(*position), operation) as u32;
        }
    }
}

/// An insert exactly at `position` pushes it to the right.
fn moved(position: u64, operation: &OperationSeq) -> u64 {
    let (mut walked, mut result) = (0, position);
    for step in operation.ops() {
        if walked > position {
            break;
        }
        match step {
            Operation::Retain(count) => walked += count,
            Operation::Insert(text) => result += text.chars().count() as u64,
            Operation::Delete(count) => {
                result -= (position - walked).min(*count);
                walked += count;
            }
        }
    }
    result
}

/// One change at one place, counted in code points: `(position, deleted, inserted)`.
pub type Patch = (usize, usize, String);

/// The operation that makes `patch` in a text of `length`, unless it reaches past the end.
pub(super) fn operation_for(
    (position, deleted, inserted): &Patch,
    length: usize,
) -> Option<OperationSeq> {
    let rest = length.checked_sub(position + deleted)?;
    let mut operation = OperationSeq::default();
    operation.retain(*position as u64);
    operation.insert(inserted);
    operation.delete(*deleted as u64);
    operation.retain(rest as u64);
    Some(operation)
}

/// Applies `operation`, unless it was written for a text of another length.
pub(super) fn apply(operation: &OperationSeq, text: &mut Rope) -> Option<()> {
    if operation.base_len() != text.len_chars() {
        return None;
    }
    let mut position = 0;
    for step in operation.ops() {
        match step {
            Operation::Retain(count) => position += *count as usize,
            Operation::Delete(count) => {
                text.try_remove(position..position + *count as usize).ok()?
            }
            Operation::Insert(inserted) => {
                text.try_insert(position, inserted).ok()?;
                position += inserted.chars().count();
            }
        }
    }
    Some(())
}

pub(super) fn to_json(message: &impl Serialize) -> String {
    // These types hold nothing that JSON cannot express.
    serde_json::to_string(message).unwrap_or_default()
}
