//! Carries code and formulas through the Markdown converter untouched, and takes back the
//! backslashes that it puts into prose.
//!
//! The converter escapes, trims and indents all that a handler returns. Such text therefore travels
//! in hexadecimal, between two characters that Unicode sets aside for a program's own use.

const INLINE: char = '\u{fdd0}';
const BLOCK: char = '\u{fdd1}';
const END: char = '\u{fdd2}';

/// Stands for `text` within a line.
pub(super) fn inline(text: &str) -> String {
    format!("{INLINE}{}{END}", hex::encode(text))
}

/// Stands for `text` on lines of its own, never indented.
pub(super) fn block(text: &str) -> String {
    format!("\n\n{BLOCK}{}{END}\n\n", hex::encode(text))
}

/// The converter's output as the reader gets it.
pub(super) fn restore(markdown: &str) -> String {
    let mut restored = String::with_capacity(markdown.len());
    for part in markdown.split_inclusive(END) {
        let Some((prose, encoded)) = part.rsplit_once([INLINE, BLOCK]) else {
            push_unescaped(part, &mut restored);
            continue;
        };
        push_unescaped(prose, &mut restored);
        if part
            .get(prose.len()..)
            .is_some_and(|rest| rest.starts_with(BLOCK))
        {
            restored.truncate(restored.trim_end_matches([' ', '>']).len());
            restored.extend((!restored.ends_with('\n')).then_some('\n'));
        }
        let bytes = hex::decode(encoded.trim_end_matches(END)).unwrap_or_default();
        restored.push_str(&String::from_utf8_lossy(&bytes));
    }
    restored
}

/// A model would quote `snake\_case` as it stands, and TeX in prose would be ruined. Only those
/// escapes stay without which the page's text could become a tag, a link, code or a table's cell.
fn push_unescaped(mut prose: &str, out: &mut String) {
    let needs_escape = |text: &str| text.starts_with(['<', '`', '|']) || text.starts_with("](");
    while let Some(start) = prose.find('\\') {
        let (before, run) = prose.split_at(start);
        push_trimmed(before, out);
        prose = run.trim_start_matches('\\');
        let count = run.len() - prose.len();
        // Each pair is one backslash of the page. One that is left over may escape what follows.
        let kept = if needs_escape(prose) {
            count
        } else if prose.starts_with(|next: char| next.is_ascii_punctuation()) {
            count / 2
        } else {
            count.div_ceil(2)
        };
        out.extend(std::iter::repeat_n('\\', kept));
    }
    push_trimmed(prose, out);
}

/// Appends prose without the spaces at the ends of its lines.
fn push_trimmed(prose: &str, out: &mut String) {
    for line in prose.split_inclusive('\n') {
        match line.strip_suffix('\n') {
            Some(words) => out.extend([words.trim_end_matches(' '), "\n"]),
            None => out.push_str(line),
        }
    }
}
