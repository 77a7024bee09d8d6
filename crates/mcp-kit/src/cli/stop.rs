//! Why the program ends without success.

use std::io;

use crate::{ToolError, output::printable, settings::SettingsError};

#[derive(Debug, thiserror::Error)]
pub(super) enum Stop {
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("{}", with_detail(.0))]
    Call(#[from] ToolError),
}

fn with_detail(error: &ToolError) -> String {
    printable(&match error.detail() {
        Some(detail) => format!("{error}\n{detail}"),
        None => error.to_string(),
    })
}
