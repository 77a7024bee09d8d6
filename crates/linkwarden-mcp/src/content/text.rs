//! What the conversions and the searches must agree on about plain text.

/// The words of `text` with single spaces between them.
pub(super) fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Whether a character is Chinese or Japanese, or the punctuation that goes with them.
pub(super) fn is_cjk(character: char) -> bool {
    matches!(character,
        '\u{2e80}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{fe10}'..='\u{fe4f}'
        | '\u{ff01}'..='\u{ff9f}' | '\u{20000}'..='\u{3ffff}')
}

/// Raised text (`mark` is `^`) or lowered text (`_`), such as `^6`. Braces go around it wherever
/// its end would not be plain, which also depends on the character that follows.
pub(super) fn script(mark: char, text: &str, next: Option<char>) -> String {
    let unsigned = text.strip_prefix(['-', '−', '+']).unwrap_or(text);
    let is_one_token = text.chars().count() == 1
        || unsigned.chars().all(char::is_numeric)
        || unsigned.chars().all(char::is_alphabetic);
    if is_one_token && !next.is_some_and(char::is_alphanumeric) {
        format!("{mark}{text}")
    } else {
        format!("{mark}{{{text}}}")
    }
}

/// Whether raised `text` only ends an ordinal, as in "10th", and so needs no mark.
pub(super) fn ends_an_ordinal(before: &str, text: &str) -> bool {
    before.ends_with(char::is_numeric) && matches!(text, "st" | "nd" | "rd" | "th")
}
