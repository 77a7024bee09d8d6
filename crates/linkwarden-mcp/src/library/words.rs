//! Splitting an article into the words that are indexed.

use unicode_normalization::char::is_combining_mark;

/// Longer runs are encoded data, of which the start is enough.
const LONGEST_WORD: usize = 64;
/// Encoded data is full of capitals, and each starts an inner word.
const LONGEST_INNER_WORD: usize = 32;

/// The words of a folded text. In a script that is written without spaces each character counts
/// as one, so that a search for them in a row finds any word without a dictionary.
pub fn words(folded: &str) -> impl Iterator<Item = &str> {
    let mut rest = folded;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c| !is_letter(c));
        let first = rest.chars().next()?;
        let after = if is_unspaced(first) {
            rest.strip_prefix(first)?
        } else {
            let after = rest.trim_start_matches(joins_a_word);
            // `C`, `C++` and `C#` are three words, but `a#b` is two.
            let past_signs = after.strip_prefix("++").or(after.strip_prefix('#'));
            past_signs
                .filter(|past| !past.starts_with(char::is_alphabetic))
                .unwrap_or(after)
        };
        let word = rest.get(..rest.len() - after.len())?;
        rest = after;
        word.get(..word.floor_char_boundary(LONGEST_WORD))
    })
}

/// The words of an unfolded text that begin within another. Linkwarden puts nothing between two
/// blocks, so a list can read `PostgresRedis`.
pub fn inner_words(text: &str) -> impl Iterator<Item = &str> {
    let pairs = text.chars().zip(text.char_indices().skip(1));
    let starts = pairs.filter(|&(before, (_, after))| is_seam(before, after));
    starts.filter_map(|(_, (start, _))| {
        let rest = text.get(start..)?;
        let rest = rest.get(..rest.floor_char_boundary(LONGEST_INNER_WORD))?;
        rest.split(|c| !joins_a_word(c)).next()
    })
}

/// Whether the byte offset `at` of an unfolded text is neither the start nor the end of a word.
pub fn splits_a_word(text: &str, at: usize) -> bool {
    let (before, after) = text.split_at_checked(at).unwrap_or_default();
    let neighbours = before.chars().next_back().zip(after.chars().next());
    neighbours.is_some_and(|(before, after)| {
        joins_a_word(before) && joins_a_word(after) && !is_seam(before, after)
    })
}

fn is_seam(before: char, after: char) -> bool {
    after.is_uppercase() && before.is_lowercase()
}

fn joins_a_word(character: char) -> bool {
    is_letter(character) && !is_unspaced(character)
}

fn is_letter(character: char) -> bool {
    character.is_alphanumeric() || (!character.is_ascii() && is_combining_mark(character))
}

/// Korean has spaces, but joins particles to its words.
fn is_unspaced(character: char) -> bool {
    matches!(character,
        // Thai, Lao, Tibetan, Myanmar, Khmer
        '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}'
        // Kana, Han, Hangul
        | '\u{3005}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{20000}'..='\u{3ffff}')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_found_with_and_without_spaces() {
        let found: Vec<_> = words("c++17, c# (rustで書く) किताब a#b").collect();
        assert_eq!(
            found,
            [
                "c++",
                "17",
                "c#",
                "rust",
                "で",
                "書",
                "く",
                "किताब",
                "a",
                "b"
            ]
        );
    }
}
