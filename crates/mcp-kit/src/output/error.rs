//! A failure that the model can act on.

use serde::Serialize;
use serde_json::Value;

use super::{budget, untrusted_line, without_nulls};
use crate::{redact::Redactor, upstream::HttpError};

/// A failed call. The message says what failed, whether anything changed, and what to do next.
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
#[must_use]
pub struct ToolError {
    message: String,
    detail: Option<Box<Detail>>,
    misuse: bool,
}

/// Upstream's part of an error, which is shown below the untrusted marker.
#[derive(Debug, Clone)]
pub(crate) enum Detail {
    Text(String),
    Report(Value),
}

impl ToolError {
    /// A failure. A short name from upstream may stand in the message if it is quoted with `{:?}`.
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            detail: None,
            misuse: false,
        }
    }

    /// Bad input, which the message names along with the fix. A shell sees it as misuse.
    pub fn argument(message: impl Into<String>) -> Self {
        Self {
            misuse: true,
            ..Self::new(message)
        }
    }

    /// The caller gave up before anything was written.
    pub fn cancelled() -> Self {
        Self::new("The call was cancelled. Nothing was changed.")
    }

    /// Adds a sentence to the message.
    pub fn and(mut self, sentence: &str) -> Self {
        self.message.push(' ');
        self.message.push_str(sentence);
        self
    }

    /// Attaches users' text, such as the lines concerned.
    pub fn quoting(self, text: impl Into<String>) -> Self {
        Self {
            detail: Some(Box::new(Detail::Text(text.into()))),
            ..self
        }
    }

    /// Attaches a record, such as the account of a batch in which nothing succeeded.
    pub fn with_report(self, report: &impl Serialize) -> Self {
        let report = serde_json::to_value(report).ok().map(without_nulls);
        Self {
            detail: report.map(|report| Box::new(Detail::Report(report))),
            ..self
        }
    }

    pub(crate) fn is_misuse(&self) -> bool {
        self.misuse
    }

    pub(crate) fn detail(&self) -> Option<String> {
        self.detail.as_deref().map(|detail| match detail {
            Detail::Text(text) => text.clone(),
            Detail::Report(report) => report.to_string(),
        })
    }

    pub(crate) fn redact(&mut self, redactor: &Redactor) {
        redactor.message(&mut self.message);
        match self.detail.as_deref_mut() {
            Some(Detail::Text(text)) => redactor.content(text),
            Some(Detail::Report(report)) => redactor.record(report),
            None => {}
        }
    }

    /// The error as a model gets it. Some clients show only an error's text, so all is in it.
    pub(crate) fn render(&self, product: &str) -> String {
        match self.detail() {
            Some(detail) => budget::fit_text(
                format!("{}\n", self.message),
                &untrusted_line(product),
                &detail,
            ),
            None => budget::fit_text(String::new(), "", &self.message),
        }
    }
}

impl From<HttpError> for ToolError {
    fn from(error: HttpError) -> Self {
        Self::new(error.to_string())
    }
}
