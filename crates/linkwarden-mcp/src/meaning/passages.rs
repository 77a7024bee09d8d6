//! Cuts a text into pieces that the model can read whole.

use std::ops::Range;

use crate::store::PAGE_BREAK;

/// English has a little over four bytes to a token; [`split`] shortens a piece that has more.
const BYTES_PER_TOKEN: usize = 5;
/// A piece is not shortened below this: the model then leaves out its end.
const SHORTEST: usize = 64;
const SENTENCE_ENDS: [&str; 7] = ["\n", ". ", "? ", "! ", "。", "？", "！"];

/// The bytes of each piece, in order. `count` gives a piece's tokens, with whatever precedes it.
pub(super) fn split(
    text: &str,
    most_tokens: usize,
    count: impl Fn(&str) -> usize,
) -> impl Iterator<Item = Range<usize>> {
    let mut rest = text.trim_start();
    std::iter::from_fn(move || {
        let mut room = most_tokens * BYTES_PER_TOKEN;
        let piece = loop {
            // Two halves say more than a full piece and a scrap.
            let is_last_cut = (room + 1..room * 3 / 2).contains(&rest.len());
            let piece = head(
                rest,
                if is_last_cut {
                    rest.len() * 2 / 3
                } else {
                    room
                },
            );
            let tokens = count(piece);
            if tokens <= most_tokens || room <= SHORTEST {
                break piece;
            }
            room = (piece.len() * most_tokens / tokens).max(SHORTEST);
        };
        let start = text.len() - rest.len();
        rest = rest.split_at(piece.len()).1.trim_start();
        (!piece.is_empty()).then(|| start..start + piece.trim_end().len())
    })
}

/// At most `room` bytes of one page, up to the end of a sentence or a word if one is in the last third.
pub(super) fn head(text: &str, room: usize) -> &str {
    let window = text.split_at(text.floor_char_boundary(room)).0;
    if let Some((page, _)) = window.split_once(PAGE_BREAK) {
        return page;
    } else if text.len() <= room {
        return text;
    }
    let last = |ends: &[&str]| {
        let found = (ends.iter()).filter_map(|end| Some(window.rfind(end)? + end.len()));
        found.max().filter(|&end| end >= room * 2 / 3)
    };
    let end = last(&SENTENCE_ENDS).or_else(|| last(&[" "]));
    window.split_at(end.unwrap_or(window.len())).0
}
