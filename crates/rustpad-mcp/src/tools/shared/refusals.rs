//! Errors that several tools give.

use std::ops::Range;

use mcp_kit::ToolError;

use crate::pad::{miss, state::Pad, text::excerpt, version::Version};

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
