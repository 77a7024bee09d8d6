//! A reply that has been read whole.

use bytes::Bytes;
use reqwest::StatusCode;
use serde::Deserialize;

use super::{Failure, HttpError};
use crate::Profile;

/// The instance's answer, of any status but a redirect, 429 or a gateway error.
#[derive(Debug, Clone)]
pub struct Response {
    /// The status.
    pub status: StatusCode,
    /// The media type in lower case, without parameters; empty if none was sent.
    pub content_type: String,
    /// The body, decompressed.
    pub body: Bytes,
    pub(super) profile: &'static Profile,
}

impl Response {
    /// Whether this is a web page.
    pub fn is_html(&self) -> bool {
        self.content_type == HTML
    }

    /// Decodes the body, whatever the status.
    pub fn json<'a, T: Deserialize<'a>>(&'a self) -> Result<T, HttpError> {
        serde_json::from_slice(&self.body).map_err(|error| {
            // serde's own message would quote the value that it choked on.
            let problem = if error.is_data() {
                "JSON of another shape"
            } else {
                "not valid JSON"
            };
            self.unexpected(format!("{problem} near byte {}", error.column()))
        })
    }

    /// The error for a reply that this route should never give.
    pub fn unexpected(&self, why: impl Into<String>) -> HttpError {
        let failure = if self.is_html() {
            Failure::WebPage(self.status)
        } else if matches!(self.status.as_u16(), 401 | 403 | 407) {
            Failure::LoginWanted(self.status)
        } else {
            Failure::Malformed(format!("HTTP {}, {}", self.status.as_u16(), why.into()))
        };
        HttpError {
            failure,
            profile: self.profile,
        }
    }
}

pub(super) const HTML: &str = "text/html";
