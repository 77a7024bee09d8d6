//! Errors that several tools give.

use std::{ops::Range, sync::Arc};

use mcp_kit::ToolError;

use crate::{
    client::SocketError,
    pad::{
        Pad,
        log::{NotFound, Snapshot},
        miss,
        text::excerpt,
        version::Version,
    },
};

impl From<SocketError> for ToolError {
    fn from(error: SocketError) -> Self {
        Self::new(error.to_string())
    }
}

/// The text that the argument `name` names.
pub(in crate::tools) fn find_version(
    pad: &Pad,
    name: &str,
    version: Version,
) -> Result<Arc<Snapshot>, ToolError> {
    pad.log.find(version).map_err(|problem| {
        let why = match problem {
            NotFound::Absent => {
                "is not in this pad's log. It belongs to another pad, or to a log that was lost \
                 when Rustpad restarted or the pad expired"
            }
            NotFound::TooFarBack => {
                "was not found: the search ends after so many newer texts of the same length"
            }
        };
        let now = pad.log.head().version;
        ToolError::new(format!(
            "`{name}` {version} {why}. The pad is at version {now}; read it again."
        ))
    })
}

pub(in crate::tools) fn no_match(pad: &Pad, name: &str, search: &str) -> ToolError {
    let miss = miss::explain(&pad.log, search);
    let error = ToolError::new(format!("`{name}` is not in the pad."));
    let error = miss.hints.iter().fold(error, |error, hint| error.and(hint));
    match miss.nearest {
        Some(lines) => error
            .and("The nearest lines follow; copy the search from them, without the numbers.")
            .quoting(lines),
        None => error.and("Read the pad again, and copy the search from it exactly."),
    }
}

/// `or` names a second way out, if the tool has one.
pub(in crate::tools) fn ambiguous(
    text: &str,
    name: &str,
    matches: &[Range<usize>],
    or: &str,
) -> ToolError {
    ToolError::new(format!(
        "`{name}` matches in {} places. Add text from around the one that you mean{or}.",
        matches.len()
    ))
    .quoting(excerpt(text, matches))
}

pub(in crate::tools) fn overlap(lines: String, now: Version) -> ToolError {
    ToolError::new(format!(
        "The edit overlaps what was changed in the pad since the version that it starts from. \
         The lines concerned follow, as they are in version {now}. Read the pad again and redo the edit."
    ))
    .quoting(lines)
}
