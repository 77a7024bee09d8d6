//! Reads one message a line, and gives an error to whoever waits on a line that cannot be read.
//!
//! rmcp's own reader drops such a line in silence, which leaves its sender waiting for ever.

use rmcp::{ErrorData, RoleServer, model::RequestId, service::RxJsonRpcMessage};
use serde::{Deserialize, de::IgnoredAny};
use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

use super::MOST_MESSAGE_BYTES;

const BUFFER_BYTES: usize = 64 << 10;
/// Room for the version, an id and a method's name.
const OUTLINE_BYTES: usize = 1024;

/// What a line amounts to.
#[expect(clippy::large_enum_variant, reason = "nearly every line is a message")]
pub(super) enum Line {
    Message(RxJsonRpcMessage<RoleServer>),
    /// To be sent back, under the request's id if that could be found.
    Refusal(ErrorData, Option<RequestId>),
}

/// All state is kept here, so a read may be dropped halfway and taken up again.
pub(super) struct Lines<R> {
    input: BufReader<R>,
    line: Vec<u8>,
    /// Takes the place of `line` once that is too long to keep.
    overflow: Option<Outline>,
}

impl<R: AsyncRead + Unpin> Lines<R> {
    pub(super) fn new(input: R) -> Self {
        Self {
            input: BufReader::with_capacity(BUFFER_BYTES, input),
            line: Vec::new(),
            overflow: None,
        }
    }

    /// The next line that calls for anything, or `None` when the input has ended.
    pub(super) async fn next(&mut self) -> Option<Line> {
        loop {
            let arrived = self.input.fill_buf().await.ok()?;
            let piece = arrived.split_inclusive(|&byte| byte == b'\n').next()?;
            let (length, is_last) = (piece.len(), piece.ends_with(b"\n"));
            match &mut self.overflow {
                Some(outline) => outline.feed(piece),
                None => self.line.extend_from_slice(piece),
            }
            self.input.consume(length);
            if self.line.len() > MOST_MESSAGE_BYTES {
                self.overflow = Some(Outline::of(&std::mem::take(&mut self.line)));
            }
            if is_last && let Some(line) = self.finish() {
                return Some(line);
            }
        }
    }

    fn finish(&mut self) -> Option<Line> {
        if let Some(outline) = self.overflow.take() {
            let advice = format!(
                "The message is larger than the limit of {} MB. Nothing was changed. Send less at a time.",
                MOST_MESSAGE_BYTES >> 20
            );
            return outline.answer(ErrorData::invalid_request(advice, None));
        }
        let line = std::mem::take(&mut self.line);
        let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
        if line.trim_ascii().is_empty() {
            return None;
        }
        let error = match serde_json::from_slice(line) {
            Ok(message) => return Some(Line::Message(message)),
            // serde's own message could quote what it choked on.
            Err(error) if error.is_data() => ErrorData::invalid_request(
                "The message is not one JSON-RPC message of MCP. Nothing was changed.",
                None,
            ),
            Err(error) => ErrorData::parse_error(
                format!(
                    "The message is not valid JSON ({error}). Half of a surrogate pair, such as a lone \\ud83d, \
                     is not valid either. Nothing was changed."
                ),
                None,
            ),
        };
        Outline::of(line).answer(error)
    }
}

/// A message's outermost object with all that is nested left out. The id can be read from it
/// whatever is wrong inside, and even where it comes last, as the TypeScript client sends it.
#[derive(Default)]
struct Outline {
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
    fn of(bytes: &[u8]) -> Self {
        let mut outline = Self::default();
        outline.feed(bytes);
        outline
    }

    fn feed(&mut self, bytes: &[u8]) {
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

    /// Brings the error to whoever waits on this message.
    fn answer(mut self, error: ErrorData) -> Option<Line> {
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
            // It is our own question that waits.
            (id, None) if is_reply => {
                id.map(|id| Line::Message(RxJsonRpcMessage::<RoleServer>::error(error, Some(id))))
            }
            (id, _) => Some(Line::Refusal(error, id)),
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
            let answer = outline.answer(ErrorData::parse_error("", None));
            let is_found = matches!(answer, Some(Line::Refusal(_, Some(RequestId::String(found)))) if *found == id);
            prop_assert!(is_found);
        }
    }
}
