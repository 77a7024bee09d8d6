//! Why the copy cannot be used.

use std::io;

use rusqlite::ErrorCode;
use tantivy::TantivyError;
use tantivy::directory::error::OpenReadError;

/// A failure of the copy's files, by its remedy.
#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum StoreError {
    /// A file holds what we never wrote. A new copy helps.
    #[error("is damaged ({0})")]
    Damaged(String),
    /// The disk is full, or refuses us. A copy in memory helps.
    #[error("cannot be written ({0})")]
    Unwritable(String),
    /// Another process has been in one transaction for long. Only waiting helps.
    #[error("is locked by another process, which may be suspended")]
    Busy,
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            // SQLite's code for a missing table is its general one.
            None | Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => {}
            Some(ErrorCode::Unknown | ErrorCode::ConstraintViolation) => {}
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => return Self::Busy,
            Some(_) => return Self::Unwritable(error.to_string()),
        }
        Self::Damaged(error.to_string())
    }
}

impl From<io::Error> for StoreError {
    fn from(error: io::Error) -> Self {
        Self::of_io(&error)
    }
}

impl From<serde_json::Error> for StoreError {
    fn from(_: serde_json::Error) -> Self {
        // The error could quote the user's text.
        Self::Damaged("a row cannot be read".to_owned())
    }
}

impl From<TantivyError> for StoreError {
    fn from(error: TantivyError) -> Self {
        match &error {
            TantivyError::IoError(io_error)
            | TantivyError::OpenReadError(OpenReadError::IoError { io_error, .. }) => {
                Self::of_io(io_error)
            }
            TantivyError::ErrorInThread(_)
            | TantivyError::LockFailure(..)
            | TantivyError::OpenDirectoryError(_)
            | TantivyError::OpenWriteError(_)
            | TantivyError::SystemError(_) => Self::Unwritable(error.to_string()),
            _ => Self::Damaged("the index cannot be read".to_owned()),
        }
    }
}

impl StoreError {
    fn of_io(error: &io::Error) -> Self {
        if error.raw_os_error().is_some() && error.kind() != io::ErrorKind::NotFound {
            Self::Unwritable(error.to_string())
        } else {
            Self::Damaged(error.to_string())
        }
    }
}
