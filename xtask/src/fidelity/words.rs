//! The units in which two readings of one file are compared.

use std::{collections::HashMap, fmt, hash::Hash, iter::Sum};

use unicode_normalization::UnicodeNormalization;

/// How many of the expected things were found.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Share {
    pub(super) found: usize,
    pub(super) of: usize,
}

impl Share {
    /// Each of `given` counts for one of `expected` at most.
    pub(super) fn found<T: Hash + Eq>(
        expected: impl Iterator<Item = T>,
        given: impl Iterator<Item = T>,
    ) -> Self {
        let mut left: HashMap<T, usize> = HashMap::new();
        given.for_each(|item| *left.entry(item).or_default() += 1);
        let mut share = Self::default();
        for item in expected {
            share.of += 1;
            if let Some(count) = left.get_mut(&item).filter(|count| **count > 0) {
                *count -= 1;
                share.found += 1;
            }
        }
        share
    }

    pub(super) fn ratio(&self) -> Option<f64> {
        (self.of > 0).then(|| self.found as f64 / self.of as f64)
    }
}

impl fmt::Display for Share {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.ratio() {
            // Rounded down, so that 100% means all.
            Some(ratio) => write!(
                out,
                "{:.1}% of {}",
                (ratio * 1000.0).floor() / 10.0,
                self.of
            ),
            None => write!(out, "-"),
        }
    }
}

impl<'a> Sum<&'a Self> for Share {
    fn sum<I: Iterator<Item = &'a Self>>(shares: I) -> Self {
        shares.fold(Self::default(), |all, share| Self {
            found: all.found + share.found,
            of: all.of + share.of,
        })
    }
}

fn is_cjk(character: char) -> bool {
    matches!(character, '\u{2e80}'..='\u{9fff}')
}

/// Runs of letters and runs of digits, in lower case. Each Chinese or Japanese character is one.
/// Hyphens and markup part nothing, because `pdftotext` drops the one and writes none of the other.
pub(super) fn words(text: &str) -> Vec<String> {
    let marks = |c: &char| matches!(c, '-' | '\u{ad}' | '^' | '_' | '{' | '}' | '*' | '`');
    let text = text.replace("-\n", "").replace("[^", "");
    let letters: Vec<char> = text
        .nfkc()
        .flat_map(char::to_lowercase)
        .filter(|c| !marks(c))
        .collect();
    let is_letter = |c: char| c.is_alphabetic() && !is_cjk(c);
    letters
        .chunk_by(|&a, &b| (is_letter(a) && is_letter(b)) || (a.is_numeric() && b.is_numeric()))
        .filter(|word| word.iter().all(|c| c.is_alphanumeric()))
        .map(String::from_iter)
        .collect()
}

/// Runs of digits.
pub(super) fn numbers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit())
        .filter(|digits| !digits.is_empty())
}

/// Up to `count` quotations of six words, evenly spread, none of which leaves its stretch of text.
/// In Chinese and Japanese, two characters count as a word.
pub(super) fn quotes(stretches: &[impl AsRef<str>], count: usize) -> Vec<String> {
    let mut quotes = Vec::new();
    for stretch in stretches {
        let mut words = Vec::new();
        for word in stretch.as_ref().split_whitespace() {
            let letters: Vec<char> = word.chars().collect();
            if letters.iter().copied().any(is_cjk) {
                words.extend(letters.chunks(2).map(String::from_iter));
            } else {
                words.push(format!(" {word} "));
            }
        }
        quotes.extend(
            words
                .chunks_exact(6)
                .map(|six| six.concat().replace("  ", " ")),
        );
    }
    quotes.retain(|quote| quote.len() <= 500 && quote.contains(char::is_alphabetic));
    let step = quotes.len().div_ceil(count).max(1);
    quotes.into_iter().step_by(step).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_power_that_joined_its_base_is_a_changed_number() {
        let share = |text| Share::found(numbers("10 6 cells"), numbers(text)).found;
        assert_eq!((share("10^6 cells"), share("106 cells")), (2, 0));
    }
}
