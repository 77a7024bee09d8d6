//! The one slicer for long text. It counts code points, so slices rejoin exactly.

use super::text::split_at_char;
use crate::ToolError;

/// A part of a text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Slice<'a> {
    /// The part itself.
    pub text: &'a str,
    /// Where it starts.
    pub offset: usize,
    /// Where the next one starts.
    pub end: usize,
    /// The length of the whole text.
    pub total: usize,
    pub(super) before: &'a str,
    pub(super) after: &'a str,
}

impl<'a> Slice<'a> {
    /// At most `max_chars` code points of `whole` from `offset` on.
    pub fn of(whole: &'a str, offset: usize, max_chars: usize) -> Result<Self, ToolError> {
        let total = whole.chars().count();
        let Some(remaining) = total.checked_sub(offset) else {
            return Err(ToolError::argument(format!(
                "`offset` is {offset}, but the text has only {total} characters. Use an offset from 0 to {total}."
            )));
        };
        let (before, rest) = split_at_char(whole, offset);
        let (text, after) = if remaining <= max_chars {
            (rest, "")
        } else {
            split_at_char(rest, max_chars)
        };
        Ok(Self {
            text,
            offset,
            end: offset + remaining.min(max_chars),
            total,
            before,
            after,
        })
    }

    /// Whether this is the whole text.
    pub fn is_whole(&self) -> bool {
        self.offset == 0 && self.end == self.total
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn slices_rejoin_exactly(whole in "[a\n😀é\u{200D}]{0,60}", size in 1..9_usize) {
            let (mut rejoined, mut offset) = (String::new(), 0);
            while offset < whole.chars().count() {
                let slice = Slice::of(&whole, offset, size).unwrap();
                prop_assert_eq!(slice.text.chars().count(), slice.end - offset);
                rejoined.push_str(slice.text);
                offset = slice.end;
            }
            prop_assert_eq!(rejoined, whole);
        }
    }

    #[test]
    fn an_offset_past_the_end_names_the_length() {
        assert_eq!(Slice::of("😀b", 2, 5).unwrap().text, "");
        assert!(
            Slice::of("😀b", 3, 5)
                .unwrap_err()
                .to_string()
                .contains("only 2 characters")
        );
    }
}
