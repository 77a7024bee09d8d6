//! The difference between two texts: as the smallest sensible edit, or as a unified diff.

use std::ops::Range;

use super::{
    align::{Aligner, Hunk},
    edit::Edit,
    text::{is_word_char, line_start},
};

const CONTEXT_LINES: usize = 3;
/// A longer run of letters is no word, and need not be rewritten whole.
const LONGEST_WORD: usize = 48;

/// The edit from `old` to `new`: by lines, and within changed lines by words.
pub(crate) fn edit(old: &str, new: &str) -> Edit {
    Differ::default().edit(old, new)
}

/// Makes any number of diffs within one budget of time.
#[derive(Default)]
pub(super) struct Differ(Aligner);

impl Differ {
    pub(super) fn edit(&mut self, old: &str, new: &str) -> Edit {
        if old.is_empty() || new.is_empty() {
            return Edit::single(0..old.len(), new);
        }
        let start = line_start(old, common_prefix(old, new));
        let same_end = &old[old.len() - common_suffix(&old[start..], &new[start..])..];
        let tail = same_end
            .split_once('\n')
            .map_or(0, |(_, lines)| lines.len());
        let (old, new) = (&old[start..old.len() - tail], &new[start..new.len() - tail]);

        let mut edit = Edit::default();
        for hunk in self.changed_bytes(&lines(old), &lines(new)) {
            let part = self.edit_words(&old[hunk.old.clone()], &new[hunk.new]);
            edit.push_at(start + hunk.old.start, &part);
        }
        edit
    }

    fn edit_words(&mut self, old: &str, new: &str) -> Edit {
        let mut start = common_prefix(old, new);
        if splits_word(old, start) || splits_word(new, start) {
            start -= word_length(old[..start].chars().rev());
        }
        let mut tail = common_suffix(&old[start..], &new[start..]);
        if splits_word(old, old.len() - tail) || splits_word(new, new.len() - tail) {
            tail -= word_length(old[old.len() - tail..].chars());
        }
        let (old, new) = (&old[start..old.len() - tail], &new[start..new.len() - tail]);
        if old.is_empty() || new.is_empty() {
            return Edit::single(start..start + old.len(), new);
        }

        let mut edit = Edit::default();
        let mut last_end = None;
        for hunk in self.changed_bytes(&words(old), &words(new)) {
            // The blank between two changed words matches by chance: they are one change.
            let gap = last_end.map_or("", |end| &old[end..hunk.old.start]);
            if gap == " " {
                edit.push(start + hunk.old.start - 1..start + hunk.old.start, gap);
            }
            last_end = Some(hunk.old.end);
            edit.push(start + hunk.old.start..start + hunk.old.end, &new[hunk.new]);
        }
        edit
    }

    fn changed_bytes(&mut self, old: &[&str], new: &[&str]) -> Vec<Hunk> {
        let (mut in_old, mut in_new) = (byte_ranges(old), byte_ranges(new));
        let hunks = self.0.hunks(old, new).into_iter();
        hunks
            .map(|hunk| Hunk {
                old: in_old(hunk.old),
                new: in_new(hunk.new),
            })
            .collect()
    }
}

/// Turns ranges of tokens, given in order, into ranges of bytes.
fn byte_ranges<'a>(tokens: &'a [&str]) -> impl FnMut(Range<usize>) -> Range<usize> + 'a {
    let (mut passed, mut bytes) = (0, 0);
    let mut offset = move |token: usize| {
        bytes += tokens
            .iter()
            .take(token)
            .skip(passed)
            .map(|t| t.len())
            .sum::<usize>();
        passed = token;
        bytes
    };
    move |range| offset(range.start)..offset(range.end)
}

fn lines(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let end = match first {
            ' ' => text.find(|c| c != ' '),
            _ if is_word_char(first) => text.find(|c| !is_word_char(c)),
            _ => Some(first.len_utf8()),
        };
        let (word, rest) = text.split_at(end.unwrap_or(text.len()));
        words.push(word);
        text = rest;
    }
    words
}

fn splits_word(text: &str, at: usize) -> bool {
    text[..at].ends_with(is_word_char) && text[at..].starts_with(is_word_char)
}

fn word_length(chars: impl Iterator<Item = char>) -> usize {
    chars
        .take(LONGEST_WORD)
        .take_while(|&c| is_word_char(c))
        .map(char::len_utf8)
        .sum()
}

/// Whole blocks compare many times faster than single bytes.
const BLOCK: usize = 128;

pub(super) fn common_prefix(a: &str, b: &str) -> usize {
    let blocks = a
        .as_bytes()
        .chunks_exact(BLOCK)
        .zip(b.as_bytes().chunks_exact(BLOCK));
    let same = BLOCK * blocks.take_while(|(a, b)| a == b).count();
    let bytes = a
        .as_bytes()
        .iter()
        .skip(same)
        .zip(b.as_bytes().iter().skip(same));
    a.floor_char_boundary(same + bytes.take_while(|(a, b)| a == b).count())
}

pub(super) fn common_suffix(a: &str, b: &str) -> usize {
    let blocks = a
        .as_bytes()
        .rchunks_exact(BLOCK)
        .zip(b.as_bytes().rchunks_exact(BLOCK));
    let same = BLOCK * blocks.take_while(|(a, b)| a == b).count();
    let bytes = a
        .as_bytes()
        .iter()
        .rev()
        .skip(same)
        .zip(b.as_bytes().iter().rev().skip(same));
    a.len() - a.ceil_char_boundary(a.len() - same - bytes.take_while(|(a, b)| a == b).count())
}

/// A unified diff without file headers; empty for equal texts.
pub(crate) fn unified(old: &str, new: &str) -> String {
    let (old, new) = (lines(old), lines(new));
    let hunks = Aligner::default().hunks(&old, &new);
    let mut diff = String::new();
    for group in hunks.chunk_by(|a, b| b.old.start - a.old.end <= 2 * CONTEXT_LINES) {
        let (Some(first), Some(last)) = (group.first(), group.last()) else {
            continue;
        };
        let lead = first.old.start.min(CONTEXT_LINES);
        let trail = (old.len() - last.old.end).min(CONTEXT_LINES);
        let side = |start: usize, end: usize| {
            let count = end + trail + lead - start;
            format!("{},{count}", start - lead + usize::from(count > 0))
        };
        let (from, to) = (
            side(first.old.start, last.old.end),
            side(first.new.start, last.new.end),
        );
        diff.push_str(&format!("@@ -{from} +{to} @@\n"));
        let mut context_from = first.old.start - lead;
        for hunk in group {
            push_lines(&mut diff, ' ', &old, context_from..hunk.old.start);
            push_lines(&mut diff, '-', &old, hunk.old.clone());
            push_lines(&mut diff, '+', &new, hunk.new.clone());
            context_from = hunk.old.end;
        }
        push_lines(&mut diff, ' ', &old, context_from..context_from + trail);
    }
    diff
}

fn push_lines(diff: &mut String, sign: char, lines: &[&str], range: Range<usize>) {
    for line in lines.get(range).unwrap_or_default() {
        diff.push(sign);
        diff.push_str(line);
        if !line.ends_with('\n') {
            diff.push_str("\n\\ No newline at end of file\n");
        }
    }
}
