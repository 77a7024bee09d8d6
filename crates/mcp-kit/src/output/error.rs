//! A failure that the model can act on.

use serde::Serialize;
use serde_json::Value;

use super::{
    budget,
    marker::{untrusted_line, without_nulls},
};
use crate::{redact::Redactor, upstream::HttpError};

/// What a failed call did to the user's data.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Provably nothing.
    Unchanged,
    /// Some of its steps were done, which the message names.
    Changed,
    /// A write was sent, and whether it took effect cannot be told.
    Unknown,
}

impl Effect {
    const fn sentence(self) -> &'static str {
        match self {
            Self::Unchanged => "Nothing was changed.",
            Self::Changed => "Some changes were made.",
            Self::Unknown => "Whether anything changed is unknown, so check before repeating it.",
        }
    }
}

/// A failed call. Its message says what failed and what to do next; a last sentence, on whether
/// anything changed, derives from its [`Effect`].
#[derive(Debug, Clone, thiserror::Error)]
#[error("{message} {}", effect.sentence())]
#[must_use]
pub struct ToolError {
    message: String,
    effect: Effect,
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
    /// A failure that changed nothing. A short name from upstream may stand in the message if it is
    /// quoted with `{:?}`.
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            effect: Effect::Unchanged,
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
        Self::new("The call was cancelled.")
    }

    /// Says what the call did before it failed. Every error after a sent write needs it.
    pub fn with_effect(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }

    /// What the call did before it failed.
    pub fn effect(&self) -> Effect {
        self.effect
    }

    /// The message without the sentence on the effect, to quote inside another result.
    pub fn message(&self) -> &str {
        &self.message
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
            Some(detail) => {
                budget::fit_text(format!("{self}\n"), &untrusted_line(product), &detail)
            }
            None => budget::fit_text(String::new(), "", &self.to_string()),
        }
    }
}

impl From<HttpError> for ToolError {
    fn from(error: HttpError) -> Self {
        Self::new(error.to_string())
    }
}
