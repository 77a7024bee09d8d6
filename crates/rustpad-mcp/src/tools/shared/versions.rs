//! From a version to its text: in the pad's log, or else among the kept texts.

use std::sync::Arc;

use mcp_kit::ToolError;

use crate::{
    kept::{KeptPads, StoreError},
    pad::{draft::Earlier, id::PadId, log::NotFound, state::Pad, version::Version},
    server::Rustpad,
};

/// The versions of one pad.
pub(in crate::tools) struct Versions {
    id: PadId,
    kept: Option<Arc<KeptPads>>,
}

impl Rustpad {
    pub(in crate::tools) fn versions(&self, id: &PadId) -> Versions {
        Versions {
            id: id.clone(),
            kept: self.kept.clone(),
        }
    }
}

impl Versions {
    /// The text that the argument `name` names.
    pub(in crate::tools) fn find(
        &self,
        pad: &Pad,
        name: &str,
        version: Version,
    ) -> Result<Earlier, ToolError> {
        let why = match pad.log.find(version) {
            Ok(snapshot) => return Ok(Earlier::InLog(snapshot)),
            Err(NotFound::Absent) => {
                "is not in this pad's log. It belongs to another pad, or to a log that was lost \
                 when Rustpad restarted or the pad expired"
            }
            Err(NotFound::TooFarBack) => {
                "was not found: the search ends after so many newer texts of the same length"
            }
        };
        let among_kept = match self.kept(version) {
            Ok(Some(text)) => return Ok(Earlier::Stored(text)),
            Ok(None) if self.kept.is_none() => String::new(),
            Ok(None) => " It is not among the kept texts either.".to_owned(),
            Err(error) => format!(" {error}"),
        };
        let now = pad.log.head().version;
        Err(ToolError::new(format!(
            "`{name}` {version} {why}.{among_kept} The pad is at version {now}; read it again."
        )))
    }

    pub(in crate::tools) fn kept(&self, version: Version) -> Result<Option<String>, StoreError> {
        self.kept
            .as_ref()
            .map_or(Ok(None), |kept| kept.text(&self.id, version))
    }

    /// For an empty pad: how to get its last text back.
    pub(in crate::tools) fn note_on_latest_kept(&self) -> Option<String> {
        match self.kept.as_ref()?.latest(&self.id) {
            Ok(latest) => latest.map(|(version, date)| {
                format!("Its last kept text is version {version}, of {date}. That version can be read and restored.")
            }),
            Err(error) => Some(error.to_string()),
        }
    }
}
