//! The forms in which text is compared.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{compose, decompose_compatible};

/// The form in which text is searched: blind to case, accents, width and the kind of quote, with
/// each run of white space as one space and none at the ends.
pub fn fold(text: &str) -> String {
    // Every link is folded when a process starts, and most need no more than this.
    let is_plain = |byte: u8| byte.is_ascii_graphic() || byte == b' ';
    if text.bytes().all(is_plain) && !text.contains("  ") {
        return text.trim().to_ascii_lowercase();
    }
    let mut folded = String::with_capacity(text.len());
    for character in text.chars() {
        fold_char(character, &mut folded);
    }
    folded.truncate(folded.trim_end_matches(' ').len());
    folded
}

/// The form in which a name stands for a record: blind to case and surrounding spaces only.
pub fn caseless(name: &str) -> String {
    name.trim().nfc().collect::<String>().to_lowercase()
}

/// Appends what [`fold`] makes of one character. A mark may merge into the character before it.
pub fn fold_char(character: char, folded: &mut String) {
    if character.is_whitespace() || character.is_control() {
        push(' ', folded);
    } else if character.is_ascii() {
        folded.push(character.to_ascii_lowercase());
    } else if character == '´' {
        // Typed for an apostrophe on many keyboards; it would decompose to a space.
        folded.push('\'');
    } else {
        decompose_compatible(character, |part| {
            for lower in part.to_lowercase().filter(|&lower| !is_ignored(lower)) {
                match plain_spelling(lower) {
                    Some(plain) => folded.push_str(plain),
                    None => push(lower, folded),
                }
            }
        });
    }
}

fn push(part: char, folded: &mut String) {
    let last = folded.chars().next_back();
    if part == ' ' {
        folded.extend(last.filter(|&last| last != ' ').map(|_| ' '));
    } else if let Some(whole) = last.and_then(|last| compose(last, part)) {
        // Hangul syllables and voiced kana decompose too, but their parts are not accents.
        folded.pop();
        folded.push(whole);
    } else {
        folded.push(part);
    }
}

/// Accents, optional vowel points and invisible characters. The vowel signs of Indic and
/// South-East Asian scripts are marks too, but they spell the word, so they stay.
fn is_ignored(character: char) -> bool {
    matches!(character,
        '\u{300}'..='\u{36f}' | '\u{1ab0}'..='\u{1aff}' | '\u{1dc0}'..='\u{1dff}'
        | '\u{20d0}'..='\u{20ff}' | '\u{fe20}'..='\u{fe2f}'
        // Hebrew points
        | '\u{591}'..='\u{5bd}' | '\u{5bf}' | '\u{5c1}' | '\u{5c2}' | '\u{5c7}'
        // Arabic elongation and vowel marks
        | '\u{640}' | '\u{64b}'..='\u{65f}' | '\u{670}'
        // Soft hyphen, joiners, direction marks and variation selectors
        | '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}'
        | '\u{fe00}'..='\u{fe0f}' | '\u{feff}')
}

/// How people type the characters that Unicode does not decompose.
fn plain_spelling(character: char) -> Option<&'static str> {
    Some(match character {
        'ß' => "ss",
        'æ' => "ae",
        'œ' => "oe",
        'ø' => "o",
        'ł' => "l",
        'đ' | 'ð' => "d",
        'ħ' => "h",
        'ı' => "i",
        'ς' => "σ",
        '‘' | '’' | 'ʼ' => "'",
        '“' | '”' | '„' => "\"",
        '‐' | '–' | '—' | '−' => "-",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_and_width_are_ignored_in_any_script() {
        for (written, typed) in [
            ("Café  CRÈME\n", "cafe creme"),
            ("Cafe\u{301}", "café"),
            ("Straße", "STRASSE"),
            ("İstanbul Işık", "istanbul isik"),
            ("Łódź", "lodz"),
            ("ΟΔΌΣ", "οδος"),
            ("Ёлка", "елка"),
            ("مَدْرَسَة", "مدرسة"),
            ("ＲＵＳＴ ｶﾞｲﾄﾞ", "rust ガイド"),
            ("don’t", "don't"),
        ] {
            assert_eq!(fold(written), fold(typed), "{written}");
        }
    }

    #[test]
    fn marks_that_spell_a_word_are_kept() {
        for word in ["がっこう", "한국어", "किताब", "ที่นี่"] {
            assert_eq!(fold(word), word);
        }
    }
}
