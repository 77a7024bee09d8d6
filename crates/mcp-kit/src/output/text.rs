//! Shortening and cleaning other people's text.

/// `text`, or its first `max_chars` code points and an ellipsis.
pub fn shorten(text: &str, max_chars: usize) -> String {
    match split_at_char(text, max_chars) {
        (whole, "") => whole.to_owned(),
        (start, _) => format!("{start}…"),
    }
}

pub(super) fn split_at_char(text: &str, chars: usize) -> (&str, &str) {
    let mut rest = text.chars();
    if let Some(last) = chars.checked_sub(1) {
        rest.nth(last);
    }
    text.split_at(text.len() - rest.as_str().len())
}

/// Someone else's text made safe to show a person: on one line, without control or direction
/// characters, and at most `max_chars` long.
pub fn one_line(text: &str, max_chars: usize) -> String {
    let mut visible = text
        .trim()
        .chars()
        .map(|character| {
            if character.is_whitespace() {
                ' '
            } else {
                character
            }
        })
        .filter(|&character| !character.is_control() && !sets_direction(character));
    let mut line: String = visible.by_ref().take(max_chars).collect();
    if visible.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// Other people's text must not send escape sequences to a terminal.
pub(crate) fn printable(text: &str) -> String {
    text.chars()
        .filter(|&character| !character.is_control() || matches!(character, '\n' | '\t'))
        .collect()
}

fn sets_direction(character: char) -> bool {
    matches!(character, '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_line_drops_what_could_disguise_a_name() {
        assert_eq!(
            one_line(" a\nb\u{202E}c\u{1b}[2J\u{2028}d ", 80),
            "a bc[2J d"
        );
        assert_eq!(one_line("😀😀😀😀", 3), "😀😀…");
        assert_eq!(one_line("😀😀😀", 3), "😀😀😀");
    }
}
