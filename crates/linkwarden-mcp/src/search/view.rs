//! What one query is answered from.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;
use std::sync::Arc;

use super::query::Term;
use crate::api::LinkId;
use crate::library::snapshot::Snapshot;
use crate::library::words::typed_words;
use crate::meaning::Meaning;
use crate::store::{Field, HighlightStates, IndexReader, LibraryCopy, Pattern, StoreError, Typos};

/// A shorter word would be the start of too many others.
const SHORTEST_PREFIX: usize = 3;
/// The words of an article of ordinary length. With the library's own average, every score would
/// shift whenever an article is added, and the next page would lose or repeat links.
const USUAL_LENGTH: f32 = 1_500.0;
/// Below what one whole word scores in such an article.
const PREFIX_SCORE: f32 = 0.2;

/// The links whose text has a term, and how prominently, from 0 to 1.
pub(super) type Hits = Rc<foldhash::HashMap<LinkId, f32>>;

/// The library, and its stored texts and highlights.
pub struct View {
    /// Every collection, and the links that are searched.
    pub library: Snapshot,
    /// Where the texts and highlights are.
    pub copy: Arc<LibraryCopy>,
    /// Where words may match beside a link's own fields.
    pub texts: &'static [Field],
    /// The links whose highlights have been read, if the query is about them.
    pub highlights: Arc<HighlightStates>,
    /// The model, if one has been chosen.
    pub meaning: Option<Arc<Meaning>>,
    index: OnceCell<Arc<IndexReader>>,
    hits: RefCell<HashMap<(Term, &'static [Field]), Hits>>,
    near_words: RefCell<HashMap<(String, usize), NearWords>>,
}

/// The words that are some edits from one, in the fields where they have been looked for.
struct NearWords {
    typos: Typos,
    by_field: HashMap<Field, BTreeSet<String>>,
}

impl View {
    /// A view in which words match only the links' own fields.
    pub fn new(library: Snapshot, copy: Arc<LibraryCopy>) -> Self {
        Self {
            library,
            copy,
            texts: &[],
            highlights: Arc::default(),
            meaning: None,
            index: OnceCell::new(),
            hits: RefCell::default(),
            near_words: RefCell::default(),
        }
    }

    /// The texts that the closest links are judged by. Highlights count only where they have been
    /// brought up to date.
    pub(super) fn stored_texts(&self) -> &'static [Field] {
        match self.texts.contains(&Field::Highlights) {
            true => &[Field::Text, Field::Highlights],
            false => &[Field::Text],
        }
    }

    /// Those texts and the links' own fields.
    pub(super) fn ranked_fields(&self) -> Vec<Field> {
        [&Field::OWN, self.stored_texts()].concat()
    }

    /// The index, which is brought up to date only if a query needs it.
    pub(super) fn index(&self) -> Result<&IndexReader, StoreError> {
        if let Some(index) = self.index.get() {
            return Ok(index);
        }
        let index = self.copy.index.reader()?;
        Ok(self.index.get_or_init(|| index))
    }

    /// The words of `field` that are at most so many `edits` from `typed`.
    pub(super) fn near_words(
        &self,
        typed: &str,
        edits: usize,
        field: Field,
    ) -> Result<BTreeSet<String>, StoreError> {
        let mut known = self.near_words.borrow_mut();
        let near = (known.entry((typed.to_owned(), edits))).or_insert_with(|| NearWords {
            typos: Typos::new(typed, edits),
            by_field: HashMap::new(),
        });
        if let Some(words) = near.by_field.get(&field) {
            return Ok(words.clone());
        }
        // Articles have so many words that something is near to anything, and a word's start is
        // seldom mistyped.
        let sure_letters = if field == Field::Text { edits } else { 0 };
        let start: String = typed.chars().take(sure_letters).collect();
        let mut words = BTreeSet::new();
        self.index()?
            .each_near_word(field, &start, &near.typos, |word| {
                words.insert(word.to_owned());
            })?;
        Ok(near.by_field.entry(field).or_insert(words).clone())
    }

    /// The links that have `term` in one of `fields`.
    pub(super) fn hits(&self, term: &Term, fields: &'static [Field]) -> Result<Hits, StoreError> {
        let key = (term.clone(), fields);
        if let Some(hits) = self.hits.borrow().get(&key) {
            return Ok(Rc::clone(hits));
        }
        let mut scores = foldhash::HashMap::default();
        for pattern in patterns(term) {
            for &field in fields {
                for found in self.index()?.occurrences(field, &pattern)? {
                    let (count, length) = (found.count as f32, found.length as f32);
                    *scores.entry(found.link).or_default() += match pattern {
                        Pattern::Prefix(_) => PREFIX_SCORE,
                        _ => 2.0 * count / (count + 0.3 + 0.9 * length / USUAL_LENGTH),
                    };
                }
            }
        }
        scores
            .values_mut()
            .for_each(|score: &mut f32| *score /= *score + 1.0);
        Ok(Rc::clone(
            self.hits.borrow_mut().entry(key).or_insert(Rc::new(scores)),
        ))
    }
}

/// What counts as `term` in a text.
pub(super) fn patterns(term: &Term) -> Vec<Pattern> {
    let words: Vec<_> = typed_words(&term.text).map(str::to_owned).collect();
    match words.as_slice() {
        [] => Vec::new(),
        [word]
            if term.quoted || word.starts_with('.') || word.chars().count() < SHORTEST_PREFIX =>
        {
            vec![Pattern::Any(words)]
        }
        [word] => vec![Pattern::Prefix(word.clone()), Pattern::Any(words)],
        _ => vec![Pattern::Phrase(words)],
    }
}
