//! The words of a query as the closest links may have them: in any form, or spelt as in the library.

use std::collections::{BTreeSet, HashSet};

use itertools::Itertools;

use super::query::Query;
use super::spelling::nearest_words;
use super::view::View;
use crate::library::language::{is_stop_word, stem};
use crate::library::words::{is_unspaced, typed_words};
use crate::store::{Field, Occurrence, Pattern, StoreError};

/// Each correction costs a pass over many words of the library.
const WORDS_CORRECTED: usize = 4;
/// A shorter word is near to too many others, and is the start or a part of too many.
const SHORTEST_GUESS: usize = 4;
/// No ending is longer, so a longer word is no form of the stem.
const LONGEST_ENDING: usize = 10;

/// What someone asks for.
pub(super) struct Question {
    /// The words as they were typed, without filters.
    pub text: String,
    /// Those that some link has, each once and without stop words.
    pub words: Vec<Word>,
}

/// One word of a question.
#[derive(Default)]
pub(super) struct Word {
    /// All that counts as the word.
    pub patterns: Vec<Pattern>,
    /// Where the library has them. A link's field may come once for each pattern.
    pub occurrences: Vec<(Field, Occurrence)>,
    /// Whether no link has the word as typed, so that these are guesses at what was meant.
    pub is_guess: bool,
}

impl Question {
    pub fn new(query: &Query, view: &View) -> Result<Self, StoreError> {
        let (mut words, mut seen, mut guesses) = (Vec::new(), HashSet::new(), 0);
        for typed in units(query) {
            if !seen.insert(
                typed
                    .iter()
                    .map(|word| stem(word).into_owned())
                    .collect_vec(),
            ) {
                continue;
            }
            let mut word = Word::default();
            if let [typed] = typed.as_slice() {
                word.add(forms(typed, view)?, view)?;
                for halves in halves(typed) {
                    word.add(halves, view)?;
                }
                if word.occurrences.is_empty()
                    && is_worth_a_guess(typed)
                    && guesses < WORDS_CORRECTED
                {
                    guesses += 1;
                    word.guess(typed, view)?;
                }
            } else {
                word.add(Pattern::Phrase(typed), view)?;
            }
            words.extend((!word.occurrences.is_empty()).then_some(word));
        }
        Ok(Self {
            text: query.text.clone(),
            words,
        })
    }
}

impl Word {
    fn add(&mut self, pattern: Pattern, view: &View) -> Result<(), StoreError> {
        let before = self.occurrences.len();
        for field in view.ranked_fields() {
            let found = view.index()?.occurrences(field, &pattern)?;
            self.occurrences
                .extend(found.into_iter().map(|found| (field, found)));
        }
        self.patterns
            .extend((self.occurrences.len() > before).then_some(pattern));
        Ok(())
    }

    fn guess(&mut self, typed: &str, view: &View) -> Result<(), StoreError> {
        self.is_guess = true;
        self.add(Pattern::Prefix(typed.to_owned()), view)?;
        let near = nearest_words(typed, view, &view.ranked_fields())?;
        for word in near
            .iter()
            .filter(|word| !is_stop_word(word))
            .unique_by(|word| stem(word))
        {
            self.add(forms(word, view)?, view)?;
        }
        Ok(())
    }
}

/// What is looked for: single words, and in a script without spaces each two characters in a row.
fn units(query: &Query) -> Vec<Vec<String>> {
    let mut units = Vec::new();
    for term in query.wanted_terms().filter(|term| term.url.is_none()) {
        let runs = typed_words(&term.text).chunk_by(|word| word.starts_with(is_unspaced));
        for (is_unspaced, run) in &runs {
            let run = run.map(str::to_owned).collect_vec();
            let size = if is_unspaced { run.len().min(2) } else { 1 };
            units.extend(run.windows(size).map(<[_]>::to_vec));
            // `e-mail` and `web-site` are also written as one word.
            if !is_unspaced && run.len() == 2 && term.text.contains(&run.join("-")) {
                units.push(vec![run.concat()]);
            }
        }
    }
    let is_filler = |unit: &Vec<String>| unit.iter().all(|word| is_stop_word(word));
    if !units.iter().all(is_filler) {
        units.retain(|unit| !is_filler(unit));
    }
    units
}

/// The words of the index that have the stem of `typed`.
fn forms(typed: &str, view: &View) -> Result<Pattern, StoreError> {
    let root = stem(typed);
    // These may stand for other letters: `happi` for happy, `hope` for hoping, `abl` for ability.
    let start = root
        .strip_suffix(['i', 'e', 'l'])
        .filter(|start| start.len() > 1)
        .unwrap_or(&root);
    let mut words = BTreeSet::from([typed.to_owned()]);
    if typed.chars().all(|c| c.is_ascii_alphabetic()) && root.len() > 1 {
        for field in view.ranked_fields() {
            view.index()?.each_word(field, start, |word| {
                if word.len() <= root.len() + LONGEST_ENDING && !words.contains(word) {
                    words.insert(word.to_owned());
                }
            })?;
        }
    }
    // `its` has the stem of `it`, and `using` that of `us`.
    words.retain(|word| word == typed || (stem(word) == root && !is_stop_word(word)));
    Ok(Pattern::Any(words.into_iter().collect()))
}

/// The ways to write a word as two: `website` is also `web site`.
fn halves(typed: &str) -> impl Iterator<Item = Pattern> {
    let splits = (3..typed.len().saturating_sub(2)).filter_map(|at| typed.split_at_checked(at));
    splits
        .filter(|(first, second)| typed.is_ascii() && !is_stop_word(first) && !is_stop_word(second))
        .flat_map(|(first, second)| {
            let singular = second
                .strip_suffix('s')
                .filter(|singular| singular.len() >= 3);
            let seconds = [second].into_iter().chain(singular);
            seconds.map(|second| Pattern::Phrase(vec![first.to_owned(), second.to_owned()]))
        })
}

fn is_worth_a_guess(typed: &str) -> bool {
    typed.chars().count() >= SHORTEST_GUESS && typed.chars().all(char::is_alphabetic)
}
