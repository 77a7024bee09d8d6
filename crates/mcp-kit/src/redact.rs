//! Keeps the token and proxy headers out of all output, even when upstream echoes them.

use std::cmp::Reverse;

use secrecy::{ExposeSecret, SecretString};
use serde_json::Value;

const REDACTED: &str = "[redacted]";
/// Unlike anything that people write, so that it is recognised when it comes back.
pub(crate) const CONTENT_MASK: &str = "[redacted:mcp]";

/// A shorter value, such as `prod`, also occurs innocently in people's text. Masking it in a
/// pad or a title would falsify the result.
const DISTINCTIVE_LENGTH: usize = 16;

/// A value shorter than this is no secret, and masking it would garble our own messages.
const SECRET_LENGTH: usize = 6;

/// The secrets of this process, longest first so that a part never splits its whole.
#[derive(Debug, Clone, Default)]
pub(crate) struct Redactor {
    secrets: Vec<SecretString>,
}

impl Redactor {
    /// Adds a value with its parts: `Basic abc` and `session=abc` may be echoed as just `abc`.
    pub(crate) fn add(&mut self, value: &str) {
        let credential = value.split_once(' ').map(|(_scheme, rest)| rest);
        let parts = value
            .split([' ', ';', '='])
            .filter(|part| part.len() >= DISTINCTIVE_LENGTH);
        let secrets = parts.chain(credential).chain([value]);
        self.secrets.extend(
            secrets
                .filter(|s| s.len() >= SECRET_LENGTH)
                .map(SecretString::from),
        );
        self.secrets
            .sort_by_key(|secret| Reverse(secret.expose_secret().len()));
    }

    /// Masks every secret in an error or a diagnosis.
    pub(crate) fn message(&self, text: &mut String) {
        self.mask(text, SECRET_LENGTH, REDACTED);
    }

    /// Masks the unmistakable secrets in users' content.
    pub(crate) fn content(&self, text: &mut String) {
        self.mask(text, DISTINCTIVE_LENGTH, CONTENT_MASK);
    }

    /// [`Self::content`] for every string of a record.
    pub(crate) fn record(&self, value: &mut Value) {
        match value {
            Value::String(text) => self.content(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.record(item)),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.record(field)),
            _ => {}
        }
    }

    /// Whether arguments hold masked content. Writing it back would destroy the text behind the mask.
    pub(crate) fn has_masked(&self, arguments: &Value) -> bool {
        match arguments {
            Value::String(text) => !self.secrets.is_empty() && text.contains(CONTENT_MASK),
            Value::Array(items) => items.iter().any(|item| self.has_masked(item)),
            Value::Object(fields) => fields.values().any(|field| self.has_masked(field)),
            _ => false,
        }
    }

    fn mask(&self, text: &mut String, shortest: usize, mask: &str) {
        for secret in self.secrets.iter().map(ExposeSecret::expose_secret) {
            if secret.len() >= shortest && text.contains(secret) {
                *text = text.replace(secret, mask);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_value_is_masked_in_errors_but_not_in_content() {
        let mut redactor = Redactor::default();
        redactor.add("staging");
        redactor.add("Basic dXNlcjpzZWNyZXQtd29yZA==");
        let text = "staging saw dXNlcjpzZWNyZXQtd29yZA==";

        let (mut message, mut content) = (text.to_owned(), text.to_owned());
        redactor.message(&mut message);
        redactor.content(&mut content);

        assert_eq!(message, "[redacted] saw [redacted]");
        assert_eq!(content, "staging saw [redacted:mcp]");
    }
}
