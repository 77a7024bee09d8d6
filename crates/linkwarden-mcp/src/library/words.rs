//! Splitting a text into the words that are indexed.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use super::fold::{fold, fold_char};

/// Longer runs are encoded data, of which the start is enough.
const LONGEST_WORD: usize = 64;
/// Encoded data is full of capitals, and each starts an inner word.
const LONGEST_INNER_WORD: usize = 32;

/// A word of a text, as it is indexed.
#[derive(Debug)]
pub struct Word<'a> {
    /// Its folded spelling.
    pub text: &'a str,
    /// Whether it is another way to read the word before it, and so takes no place of its own.
    pub is_variant: bool,
    /// The bytes of the text between two spaces, or of one character, that hold it.
    pub bytes: Range<usize>,
}

/// Gives `visit` each word of an unfolded text.
pub fn each_word(text: &str, mut visit: impl FnMut(Word<'_>)) {
    let mut folded = String::new();
    let mut start = 0;
    while let Some(rest) = text.get(start..).filter(|rest| !rest.is_empty()) {
        let plain = rest.bytes().take_while(u8::is_ascii_lowercase).count();
        let is_plain = plain <= LONGEST_WORD && rest.as_bytes().get(plain) == Some(&b' ');
        let length = if is_plain { plain } else { piece_length(rest) };
        let piece = rest.get(..length).unwrap_or_default();
        let bytes = start..start + length;
        start += length + usize::from(is_plain);
        let mut give = |text: &str, is_variant| {
            let bytes = bytes.clone();
            visit(Word {
                text,
                is_variant,
                bytes,
            });
        };
        if is_plain {
            if length > 0 {
                give(piece, false);
            }
            continue;
        }
        folded.clear();
        piece.chars().for_each(|c| fold_char(c, &mut folded));
        for word in word_ranges(&folded) {
            give(folded.get(word.clone()).unwrap_or_default(), false);
            if let Some(dotted) = with_dot(&folded, word) {
                give(dotted, true);
            }
        }
        inner_words(piece).for_each(|inner| give(&fold(inner), true));
    }
}

/// The bytes up to the next space. In a script without spaces, those of one letter with its marks.
fn piece_length(text: &str) -> usize {
    let mut characters = text.char_indices();
    let stands_alone = |c: char| c.is_whitespace() || is_unspaced(c);
    let is_single = characters.next().is_some_and(|(_, c)| stands_alone(c));
    let is_mark = |c: char| !c.is_ascii() && is_combining_mark(c);
    let end = characters.find(|&(_, c)| (is_single || stands_alone(c)) && !is_mark(c));
    end.map_or(text.len(), |(at, _)| at)
}

/// The words to look for, for a folded text that someone typed. `.net` keeps its dot.
pub fn typed_words(folded: &str) -> impl Iterator<Item = &str> {
    word_ranges(folded).filter_map(|word| {
        let before = folded.get(..word.start)?.strip_suffix('.');
        let leads = before.is_some_and(|b| !b.ends_with(|c| is_letter(c) || c == '.'));
        let dotted = with_dot(folded, word.clone()).filter(|_| leads);
        dotted.or(folded.get(word))
    })
}

fn with_dot(folded: &str, word: Range<usize>) -> Option<&str> {
    let dotted = folded.get(word.start.checked_sub(1)?..word.end)?;
    let first = dotted.strip_prefix('.')?.chars().next()?;
    first.is_ascii_alphabetic().then_some(dotted)
}

/// The words of a folded text. In a script that is written without spaces each character counts
/// as one, so that a search for them in a row finds any word without a dictionary.
fn word_ranges(folded: &str) -> impl Iterator<Item = Range<usize>> {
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
        let start = folded.len() - rest.len();
        let word = rest.get(..rest.len() - after.len())?;
        rest = after;
        Some(start..start + word.floor_char_boundary(LONGEST_WORD))
    })
}

/// The words of an unfolded text that begin within another. Linkwarden puts nothing between two
/// blocks, so a list can read `PostgresRedis`.
fn inner_words(text: &str) -> impl Iterator<Item = &str> {
    let pairs = text.chars().zip(text.char_indices().skip(1));
    let starts = pairs.filter(|&(before, (_, after))| is_seam(before, after));
    starts.filter_map(|(_, (start, _))| {
        let rest = text.get(start..)?;
        let rest = rest.get(..rest.floor_char_boundary(LONGEST_INNER_WORD))?;
        rest.split(|c| !joins_a_word(c)).next()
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

/// Whether its script is written without spaces. Korean has spaces, but joins particles to its words.
pub fn is_unspaced(character: char) -> bool {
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
        let mut found = Vec::new();
        let text = "C++17, c# (Rustで書く)  किताब a#b ASP.NET IntroHeat か\u{3099} end";
        each_word(text, |word| {
            found.push(format!(
                "{}{}",
                if word.is_variant { "=" } else { "" },
                word.text
            ));
        });
        assert_eq!(
            found.join(" "),
            "c++ 17 c# rust で 書 く किताब a b asp net =.net introheat =heat が end"
        );
    }

    #[test]
    fn only_a_leading_dot_belongs_to_a_typed_word() {
        let typed: Vec<_> = typed_words("(.net) asp.net ...so .5").collect();
        assert_eq!(typed, [".net", "asp", "net", "so", "5"]);
    }
}
