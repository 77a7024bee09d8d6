//! What the index holds of one link.
//!
//! We split the words ourselves, once, for the index and for the link's keywords. Tantivy gets
//! them in a string: each after a space, or after a tab if it is a variant of the word before.

use std::borrow::Cow;
use std::cell::RefCell;

use itertools::Itertools;
use tantivy::TantivyDocument;
use tantivy::schema::{
    self, FAST, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::tokenizer::{Token, TokenStream, Tokenizer};

use super::replica::{StoredHighlight, Text};
use crate::library::entry::Entry;
use crate::library::language::{is_stop_word, stem};
use crate::library::words::{each_word, is_unspaced};
use crate::ranking::Keywords;

pub(super) const TOKENIZER: &str = "split";
pub(super) const LINK_ID_NAME: &str = "link_id";
pub(super) const LINK_ID: schema::Field = schema::Field::from_field_id(Field::ALL.len() as u32);

/// The parts of a link that are indexed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Field {
    Name,
    Tags,
    Description,
    Url,
    /// The article or PDF.
    Text,
    /// The highlights and their comments.
    Highlights,
}

impl Field {
    pub const ALL: [Self; 6] = [
        Self::Name,
        Self::Tags,
        Self::Description,
        Self::Url,
        Self::Text,
        Self::Highlights,
    ];

    /// Those of the link's record.
    pub const OWN: [Self; 4] = [Self::Name, Self::Tags, Self::Description, Self::Url];

    pub(super) fn handle(self) -> schema::Field {
        schema::Field::from_field_id(self as u32)
    }
}

pub(super) fn schema() -> Schema {
    let indexing = TextFieldIndexing::default()
        .set_tokenizer(TOKENIZER)
        .set_index_option(IndexRecordOption::WithFreqsAndPositions);
    let options = TextOptions::default().set_indexing_options(indexing);
    let mut schema = Schema::builder();
    for field in Field::ALL {
        schema.add_text_field(&format!("{field:?}"), options.clone());
    }
    schema.add_u64_field(LINK_ID_NAME, INDEXED | FAST);
    schema.build()
}

/// Makes documents, and remembers the stems of their words.
#[derive(Default)]
pub(super) struct Documents {
    stems: RefCell<foldhash::HashMap<String, String>>,
}

impl Documents {
    pub fn make(
        &self,
        link: &Entry,
        text: Option<&Text>,
        highlights: &[StoredHighlight],
    ) -> (TantivyDocument, Keywords) {
        let name = split(&link.decoded_name());
        let tags: Vec<_> = link.tags.iter().map(|tag| split(&tag.name)).collect();
        let description = split(&link.decoded_description());
        let text = text.map(|text| split(&text.body)).unwrap_or_default();

        let mut document = TantivyDocument::new();
        document.add_u64(LINK_ID, link.id.0.into());
        let mut add = |field: Field, words: &str| document.add_text(field.handle(), words);
        add(Field::Name, &name);
        tags.iter().for_each(|tag| add(Field::Tags, tag));
        add(Field::Description, &description);
        add(Field::Url, &split(&link.decoded_url()));
        add(Field::Text, &text);
        for highlight in highlights {
            add(Field::Highlights, &split(&highlight.text));
            add(Field::Highlights, &split(&highlight.comment));
        }

        // The title counts twice.
        let parts = [&name, &name, &description, &text].into_iter().chain(&tags);
        let pairs: Vec<_> = parts
            .clone()
            .filter(|part| !part.is_ascii())
            .flat_map(|part| character_pairs(part))
            .collect();
        let words = parts.flat_map(|part| main_words(part));
        let words = words.filter(|word| !word.starts_with(is_unspaced) && !is_stop_word(word));
        let keywords = Keywords::count(words.chain(pairs.iter().map(String::as_str)), |word| {
            self.stem(word)
        });
        (document, keywords)
    }

    fn stem<'a>(&self, word: &'a str) -> Cow<'a, str> {
        let mut stems = self.stems.borrow_mut();
        match stems.get(word) {
            Some(known) if word.starts_with(known) => {
                word.get(..known.len()).unwrap_or(word).into()
            }
            Some(known) => known.clone().into(),
            None => {
                let stem = stem(word);
                stems.insert(word.to_owned(), stem.to_string());
                stem
            }
        }
    }
}

fn split(text: &str) -> String {
    let mut words = String::with_capacity(text.len() + 1);
    each_word(text, |word| {
        words.push(if word.is_variant { '\t' } else { ' ' });
        words.push_str(word.text);
    });
    words
}

/// The words of a split text, each with whether it is a variant.
fn tokens(split: &str) -> Tokens<'_> {
    Tokens(split)
}

struct Tokens<'a>(&'a str);

impl<'a> Iterator for Tokens<'a> {
    type Item = (&'a str, bool);

    fn next(&mut self) -> Option<Self::Item> {
        let (mark, rest) = self.0.split_at_checked(1)?;
        let length = rest.bytes().take_while(|&byte| byte > b' ').count();
        let (word, rest) = rest.split_at_checked(length)?;
        self.0 = rest;
        Some((word, mark == "\t"))
    }
}

fn main_words(split: &str) -> impl Iterator<Item = &str> {
    tokens(split)
        .filter(|(_, is_variant)| !is_variant)
        .map(|(word, _)| word)
}

/// What stands for words in a script without spaces.
fn character_pairs(split: &str) -> impl Iterator<Item = String> {
    let pairs = main_words(split).tuple_windows();
    pairs
        .filter(|(first, second): &(&str, &str)| {
            first.starts_with(is_unspaced) && second.starts_with(is_unspaced)
        })
        .map(|(first, second)| [first, second].concat())
}

/// Gives tantivy the words of a split text.
#[derive(Clone, Default)]
pub(super) struct SplitTokenizer(Token);

pub(super) struct SplitStream<'a> {
    rest: Tokens<'a>,
    token: &'a mut Token,
}

impl Tokenizer for SplitTokenizer {
    type TokenStream<'a> = SplitStream<'a>;

    fn token_stream<'a>(&'a mut self, text: &'a str) -> SplitStream<'a> {
        self.0.reset();
        self.0.position = 0;
        SplitStream {
            rest: tokens(text),
            token: &mut self.0,
        }
    }
}

impl TokenStream for SplitStream<'_> {
    fn advance(&mut self) -> bool {
        let Some((word, is_variant)) = self.rest.next() else {
            return false;
        };
        self.token.position += usize::from(!is_variant);
        self.token.text.clear();
        self.token.text.push_str(word);
        true
    }

    fn token(&self) -> &Token {
        self.token
    }

    fn token_mut(&mut self) -> &mut Token {
        self.token
    }
}
