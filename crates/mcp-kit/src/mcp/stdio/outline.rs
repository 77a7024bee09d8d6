//! Finds the id of a message that is too long or too broken to parse.

use rmcp::model::RequestId;
use serde::{Deserialize, de::IgnoredAny};

/// Room for the version, an id and a method's name.
const OUTLINE_BYTES: usize = 1024;

/// Who waits on a message.
pub(super) enum Addressee {
    /// It is a request, with this id if that could be found.
    Client(Option<RequestId>),
    /// It is the reply to a question of ours.
    Server(RequestId),
}

/// A message's outermost object with all that is nested left out. The id can be read from it
/// whatever is wrong inside, and even where it comes last, as the TypeScript client sends it.
#[derive(Default)]
pub(super) struct Outline {
    kept: Vec<u8>,
    depth: usize,
    in_string: bool,
    after_backslash: bool,
}

#[derive(Default, Deserialize)]
struct Envelope {
    id: Option<RequestId>,
    method: Option<IgnoredAny>,
    result: Option<IgnoredAny>,
    error: Option<IgnoredAny>,
}

impl Outline {
    pub(super) fn of(bytes: &[u8]) -> Self {
        let mut outline = Self::default();
        outline.feed(bytes);
        outline
    }

    pub(super) fn feed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            let depth_before = self.depth;
            match byte {
                _ if self.after_backslash => self.after_backslash = false,
                b'\\' => self.after_backslash = self.in_string,
                b'"' => self.in_string = !self.in_string,
                _ if self.in_string => {}
                b'{' | b'[' => self.depth += 1,
                b'}' | b']' => self.depth = self.depth.saturating_sub(1),
                _ => {}
            }
            if (depth_before <= 1 || self.depth <= 1) && self.kept.len() < OUTLINE_BYTES {
                self.kept.push(byte);
            }
        }
    }

    /// Who must be told that this message cannot be read.
    pub(super) fn addressee(mut self) -> Option<Addressee> {
        // A line that was cut short still has what came before the cut.
        if self.depth > 1 {
            let closing = if self.kept.ends_with(b"[") {
                b"]}"
            } else {
                b"}}"
            };
            self.kept.extend_from_slice(closing);
        } else if self.depth == 1 {
            self.kept.push(b'}');
        }
        let envelope: Envelope = serde_json::from_slice(&self.kept).unwrap_or_default();
        let is_reply = envelope.result.or(envelope.error).is_some();
        match (envelope.id, envelope.method) {
            // A notification is never answered.
            (None, Some(_)) => None,
            (id, None) if is_reply => id.map(Addressee::Server),
            (id, _) => Some(Addressee::Client(id)),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_id_is_found_behind_any_text_however_it_arrives(
            id in r#"[a{}\[\]"\\é]{0,6}"#,
            text in r#"[a{}\[\]"\\,:é\n]{0,30}"#,
            piece in 1..9_usize,
        ) {
            let line = json!({"method": "ping", "params": {&text: [&text, {"id": 1}]}, "id": id});
            let mut outline = Outline::default();
            line.to_string().as_bytes().chunks(piece).for_each(|bytes| outline.feed(bytes));
            let is_found = matches!(outline.addressee(), Some(Addressee::Client(Some(RequestId::String(found)))) if *found == id);
            prop_assert!(is_found);
        }
    }
}
