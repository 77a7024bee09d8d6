//! Settings that cannot be used.

use super::environment::Environment;
use crate::catalogue::FilterError;

/// A setting that stops the program.
#[derive(Debug, thiserror::Error)]
pub(crate) enum SettingsError {
    #[error("{variable} {complaint}")]
    Invalid { variable: String, complaint: String },
    #[error(transparent)]
    Filter(#[from] FilterError),
}

pub(super) fn invalid(
    environment: &Environment,
    suffix: &str,
    complaint: impl Into<String>,
) -> SettingsError {
    SettingsError::Invalid {
        variable: environment.profile.variable(suffix),
        complaint: complaint.into(),
    }
}
