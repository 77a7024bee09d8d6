//! Splits the input into lines, in bounded memory.

use tokio::io::{AsyncBufReadExt, AsyncRead, BufReader};

use super::outline::Outline;
use crate::mcp::message::MAX_MESSAGE_BYTES;

const BUFFER_BYTES: usize = 64 << 10;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub(super) enum Line {
    Text(Vec<u8>),
    TooLong(Outline),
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

    /// The next line that is not blank, or `None` when the input has ended. The last line needs
    /// no line end.
    pub(super) async fn next(&mut self) -> Option<Line> {
        loop {
            let arrived = self.input.fill_buf().await.ok()?;
            if arrived.is_empty() {
                return self.take_line();
            }
            let line_end = memchr::memchr(b'\n', arrived);
            let length = line_end.map_or(arrived.len(), |end| end + 1);
            let (piece, _) = arrived.split_at(length);
            match &mut self.overflow {
                Some(outline) => outline.feed(piece),
                None => self.line.extend_from_slice(piece),
            }
            self.input.consume(length);
            if self.line.len() > MAX_MESSAGE_BYTES {
                self.overflow = Some(Outline::of(&std::mem::take(&mut self.line)));
            }
            if line_end.is_some()
                && let Some(line) = self.take_line()
            {
                return Some(line);
            }
        }
    }

    fn take_line(&mut self) -> Option<Line> {
        if let Some(outline) = self.overflow.take() {
            return Some(Line::TooLong(outline));
        }
        let mut line = std::mem::take(&mut self.line);
        if line.starts_with(BYTE_ORDER_MARK) {
            line.drain(..BYTE_ORDER_MARK.len());
        }
        (!line.trim_ascii().is_empty()).then_some(Line::Text(line))
    }
}
