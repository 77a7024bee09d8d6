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

/// A shorter piece of a secret beside an ellipsis could as well be an ordinary word.
const FRAGMENT_LENGTH: usize = 9;
const ELLIPSIS: &str = "…";

/// A value shorter than this is no secret, and masking it would garble our own messages.
const SECRET_LENGTH: usize = 6;

/// Longer than any tool name, and shorter than a token.
const QUOTABLE_LENGTH: usize = 31;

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
        // Shortening a text may have cut a secret in two.
        if !self.secrets.is_empty() && text.contains(ELLIPSIS) {
            let pieces = text.split(ELLIPSIS).collect::<Vec<_>>();
            let last = pieces.len() - 1;
            let pieces = pieces.iter().enumerate().map(|(index, piece)| {
                let start = if index > 0 { self.cut_start(piece) } else { 0 };
                let end = if index < last { self.cut_end(piece) } else { 0 };
                mask_edges(piece, start, end)
            });
            *text = pieces.collect::<Vec<_>>().join(ELLIPSIS);
        }
    }

    /// [`Self::content`] for a slice, which a secret may reach into from either side.
    pub(crate) fn slice(&self, before: &str, text: &mut String, after: &str) {
        let (mut start, mut end) = (0, 0);
        if self.distinctive().next().is_some() {
            let whole = [before, text, after].concat();
            let (from, to) = (before.len(), before.len() + text.len());
            for (at, secret) in self
                .distinctive()
                .flat_map(|secret| whole.match_indices(secret))
            {
                let past = at + secret.len();
                if at < from && from < past {
                    start = start.max(past - from);
                }
                if at < to && to < past {
                    end = end.max(to - at);
                }
            }
        }
        if start + end > 0 {
            *text = mask_edges(text, start, end);
        }
        self.content(text);
    }

    fn distinctive(&self) -> impl Iterator<Item = &str> {
        let secrets = self.secrets.iter().map(ExposeSecret::expose_secret);
        secrets.filter(|secret| secret.len() >= DISTINCTIVE_LENGTH)
    }

    /// How many bytes at the start of `piece` are the end of a secret.
    fn cut_start(&self, piece: &str) -> usize {
        self.longest_fragment(|secret, length| {
            let end = secret.get(secret.len() - length..);
            end.is_some_and(|end| piece.starts_with(end))
        })
    }

    /// How many bytes at the end of `piece` are the start of a secret.
    fn cut_end(&self, piece: &str) -> usize {
        self.longest_fragment(|secret, length| {
            secret
                .get(..length)
                .is_some_and(|start| piece.ends_with(start))
        })
    }

    fn longest_fragment(&self, fits: impl Fn(&str, usize) -> bool) -> usize {
        let lengths = self.distinctive().filter_map(|secret| {
            (FRAGMENT_LENGTH..secret.len()).rfind(|&length| fits(secret, length))
        });
        lengths.max().unwrap_or_default()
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

/// ` ("value")`, or nothing if the value could be a token in the wrong variable.
pub(crate) fn shown(value: &str) -> String {
    let is_plain =
        |character: char| character.is_ascii_alphabetic() || matches!(character, '_' | '*');
    if value.len() <= QUOTABLE_LENGTH && value.chars().all(is_plain) {
        format!(" (\"{value}\")")
    } else {
        String::new()
    }
}

/// Masks so many bytes at the start and at the end of `text`.
fn mask_edges(text: &str, start: usize, end: usize) -> String {
    let mask = |length| if length > 0 { CONTENT_MASK } else { "" };
    match text.get(start..text.len().saturating_sub(end)) {
        Some(middle) => [mask(start), middle, mask(end)].concat(),
        None => mask(text.len()).to_owned(),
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

    #[test]
    fn no_slice_shows_a_piece_of_a_secret() {
        let mut redactor = Redactor::default();
        redactor.add("0123456789012345678");
        let whole = "key 0123456789012345678 end";

        for from in 0..whole.len() {
            for to in from..=whole.len() {
                let mut text = whole[from..to].to_owned();
                redactor.slice(&whole[..from], &mut text, &whole[to..]);
                let clear = whole[from..to].replace(|c: char| c.is_ascii_digit(), "");
                assert_eq!(text.replace(CONTENT_MASK, ""), clear);
            }
        }
    }

    #[test]
    fn a_secret_that_shortening_has_cut_is_masked() {
        let mut redactor = Redactor::default();
        redactor.add("abcdefghijklmnopqrstuvwxyz");
        let mut text = "key abcdefghijklm… and …opqrstuvwxyz, abc…".to_owned();
        redactor.content(&mut text);
        assert_eq!(text, "key [redacted:mcp]… and …[redacted:mcp], abc…");
    }
}
