//! A file's line ends and byte-order mark, which a pad never has and the file always keeps.

use crate::pad::{diff, edit::Splice, text::with_lf};

const BOM: char = '\u{FEFF}';

/// A file's contents as a pad would hold them. `base` is the text of the last sync.
pub(super) fn text_of(contents: &str, base: &str) -> String {
    with_lf(split_bom(contents, base).1).into_owned()
}

/// The contents that give `text`. Lines that stay keep their own ends, and new ones get the
/// commonest.
pub(super) fn with_text(contents: &str, base: &str, text: &str) -> String {
    let (bom, body) = split_bom(contents, base);
    if !body.contains('\r') {
        return [bom, text].concat();
    }
    let ends = line_ends(body);
    let count = |kind: &&str| ends.iter().filter(|end| *end == kind).count();
    let usual = ["\r", "\n", "\r\n"]
        .into_iter()
        .max_by_key(count)
        .unwrap_or("\n");

    let old = with_lf(body);
    let mut old_ends = ends.iter().copied();
    let mut result = bom.to_owned();
    let mut kept_from = 0;
    for Splice { range, text } in diff::edit(&old, text).splices() {
        push_lines(&mut result, &old[kept_from..range.start], &mut old_ends);
        push_lines(&mut result, text, &mut std::iter::repeat(usual));
        old_ends
            .by_ref()
            .take(old[range.clone()].matches('\n').count())
            .for_each(drop);
        kept_from = range.end;
    }
    push_lines(&mut result, &old[kept_from..], &mut old_ends);
    result
}

fn push_lines<'a>(result: &mut String, text: &str, ends: &mut impl Iterator<Item = &'a str>) {
    for (index, line) in text.split('\n').enumerate() {
        if index > 0 {
            // After a lone CR, an LF would not end a line of its own.
            match ends.next().unwrap_or("\n") {
                "\n" if result.ends_with('\r') => result.push('\r'),
                end => result.push_str(end),
            }
        }
        result.push_str(line);
    }
}

fn line_ends(text: &str) -> Vec<&str> {
    let ends = text
        .match_indices(['\r', '\n'])
        .filter_map(|(at, end)| match end {
            "\r" if text[at..].starts_with("\r\n") => Some("\r\n"),
            "\n" if text[..at].ends_with('\r') => None,
            _ => Some(end),
        });
    ends.collect()
}

/// A mark that the pad's own text starts with is part of that text.
fn split_bom<'a>(contents: &'a str, base: &str) -> (&'a str, &'a str) {
    match contents.strip_prefix(BOM) {
        Some(body) if !base.starts_with(BOM) || body.starts_with(BOM) => {
            contents.split_at(BOM.len_utf8())
        }
        _ => ("", contents),
    }
}
