//! A batch of articles, indexed by tantivy once and never changed.
//!
//! Each batch is an index of its own. Tantivy's general writer would start threads for every
//! update and merge whole segments in memory, which costs more than the index itself.

use std::ops::Bound;

use tantivy::directory::RamDirectory;
use tantivy::query::{
    Bm25StatisticsProvider, BooleanQuery, ConstScoreQuery, EmptyQuery, EnableScoring, PhraseQuery,
    Query, RangeQuery, TermQuery,
};
use tantivy::schema::{Field, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::{Index, IndexReader, IndexSettings, ReloadPolicy, Result, Searcher, doc};

use super::fold::fold;
use super::query::Term;
use super::words::{inner_words, words};
use crate::api::LinkId;

/// Only sizes the writer's first table, which grows as needed.
const WRITER_BYTES: usize = 4 << 20;
/// A shorter word would be the start of too many others.
const SHORTEST_PREFIX: usize = 3;
/// Below what one whole word scores in an article of ordinary length.
const PREFIX_SCORE: f32 = 0.2;

pub(super) struct Segment {
    searcher: Searcher,
    words: Field,
    /// The link of each document.
    links: Vec<LinkId>,
}

impl Segment {
    pub fn new(articles: impl IntoIterator<Item = (LinkId, String)>) -> Result<Self> {
        let indexing = TextFieldIndexing::default()
            .set_tokenizer("whitespace")
            .set_index_option(IndexRecordOption::WithFreqsAndPositions);
        let mut schema = Schema::builder();
        let field = schema.add_text_field(
            "words",
            TextOptions::default().set_indexing_options(indexing),
        );
        let settings = IndexSettings {
            docstore_compress_dedicated_thread: false,
            ..IndexSettings::default()
        };
        let builder = Index::builder().schema(schema.build()).settings(settings);

        let mut writer =
            builder.single_segment_index_writer(RamDirectory::create(), WRITER_BYTES)?;
        let mut links = Vec::new();
        for (link, text) in articles {
            // At the end, where they part no phrase.
            let inner = fold(&inner_words(&text).collect::<Vec<_>>().join(" "));
            let outer = fold(&text);
            let all: Vec<_> = words(&outer).chain(words(&inner)).collect();
            writer.add_document(doc!(field => all.join(" ")))?;
            links.push(link);
        }
        let reader = writer
            .finalize()?
            .reader_builder()
            .reload_policy(ReloadPolicy::Manual);
        let reader: IndexReader = reader.try_into()?;
        Ok(Self {
            searcher: reader.searcher(),
            words: field,
            links,
        })
    }

    /// Gives `found` each link whose article has `term`, and how prominently, from 0 to 1.
    pub fn search(&self, term: &Term, mut found: impl FnMut(LinkId, f32)) -> Result<()> {
        let scoring =
            EnableScoring::enabled_from_statistics_provider(&TypicalLibrary, &self.searcher);
        let weight = self.query(term).weight(scoring)?;
        self.searcher
            .segment_readers()
            .iter()
            .try_for_each(|reader| {
                weight.for_each(reader, &mut |document, score| {
                    if let Some(&link) = self.links.get(document as usize) {
                        found(link, score / (score + 1.0));
                    }
                })
            })
    }

    fn query(&self, term: &Term) -> Box<dyn Query> {
        let indexed = |word: &str| tantivy::Term::from_field_text(self.words, word);
        let whole = |word| Box::new(TermQuery::new(indexed(word), IndexRecordOption::WithFreqs));
        match words(&term.text).collect::<Vec<_>>().as_slice() {
            [] => Box::new(EmptyQuery),
            [word] if term.quoted || word.chars().count() < SHORTEST_PREFIX => whole(word),
            [word] => {
                let last = indexed(&format!("{word}{}", char::MAX));
                let longer = RangeQuery::new(Bound::Excluded(indexed(word)), Bound::Included(last));
                let longer = ConstScoreQuery::new(Box::new(longer), PREFIX_SCORE);
                Box::new(BooleanQuery::union(vec![whole(word), Box::new(longer)]))
            }
            phrase => Box::new(PhraseQuery::new(
                phrase.iter().map(|word| indexed(word)).collect(),
            )),
        }
    }
}

/// Fixed statistics for BM25. With the index's own, every score would shift whenever an article
/// is added, and the next page would lose or repeat links. Every term must match anyway, so the
/// rarity of each adds little.
struct TypicalLibrary;

impl Bm25StatisticsProvider for TypicalLibrary {
    fn total_num_tokens(&self, _: Field) -> Result<u64> {
        Ok(1_500_000)
    }

    fn total_num_docs(&self) -> Result<u64> {
        Ok(1_000)
    }

    fn doc_freq(&self, _: &tantivy::Term) -> Result<u64> {
        Ok(400)
    }
}
