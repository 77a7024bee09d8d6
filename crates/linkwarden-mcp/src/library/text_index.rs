//! A full-text index of the articles, in memory.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::ops::Bound;
use std::sync::Arc;

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use jiff::Timestamp;
use parking_lot::Mutex;
use tantivy::query::{
    Bm25StatisticsProvider, BooleanQuery, EnableScoring, PhraseQuery, Query, RangeQuery, TermQuery,
};
use tantivy::schema::{
    FAST, Field, INDEXED, IndexRecordOption, Schema, TextFieldIndexing, TextOptions,
};
use tantivy::{Index, IndexReader, IndexWriter, ReloadPolicy, Result, Searcher, doc};

use super::entry::Entry;
use super::fold::fold;
use super::matching::ArticleHits;
use super::query::Term;
use super::snapshot::Snapshot;
use super::words::words;
use crate::api::LinkId;

const LINK_FIELD: &str = "link";
/// Enough to make one segment of each batch.
const WRITER_BYTES: usize = 32 << 20;
/// A shorter word would be the start of too many others.
const SHORTEST_PREFIX: usize = 3;

/// A link's article as it was read.
#[derive(Debug)]
pub struct Article {
    /// The link.
    pub link: LinkId,
    /// When the link's row had last changed.
    pub updated: Option<Timestamp>,
    /// Empty if the link has no article.
    pub text: String,
}

struct Indexed {
    updated: Option<Timestamp>,
    /// Kept for passages. Outside tantivy, it is not copied whenever segments merge.
    deflated: Arc<[u8]>,
}

/// The articles that have been read so far.
pub struct TextIndex {
    /// Locked while it is written to.
    index: Mutex<Index>,
    reader: IndexReader,
    link: Field,
    words: Field,
    articles: Mutex<HashMap<LinkId, Indexed>>,
}

impl TextIndex {
    /// An empty index.
    pub fn new() -> Result<Self> {
        let mut schema = Schema::builder();
        let link = schema.add_u64_field(LINK_FIELD, INDEXED | FAST);
        let indexing = TextFieldIndexing::default()
            .set_tokenizer("whitespace")
            .set_index_option(IndexRecordOption::WithFreqsAndPositions);
        let words = schema.add_text_field(
            "words",
            TextOptions::default().set_indexing_options(indexing),
        );
        let index = Index::create_in_ram(schema.build());
        let reader = index
            .reader_builder()
            .reload_policy(ReloadPolicy::Manual)
            .try_into()?;
        Ok(Self {
            index: Mutex::new(index),
            reader,
            link,
            words,
            articles: Mutex::default(),
        })
    }

    /// Whether the link's article has not been read since its row last changed.
    pub fn lacks(&self, link: &Entry) -> bool {
        self.articles
            .lock()
            .get(&link.id)
            .is_none_or(|known| known.updated < link.updated)
    }

    /// Adds or replaces articles. It is slow, so call it off the runtime's thread.
    pub fn insert(&self, batch: Vec<Article>) -> Result<()> {
        let mut changed = Vec::new();
        let mut records = Vec::new();
        for Article {
            link,
            updated,
            text,
        } in batch
        {
            let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
            encoder.write_all(text.as_bytes())?;
            let deflated: Arc<[u8]> = encoder.finish()?.into();
            // Most changes to a row leave its article alone.
            if self
                .articles
                .lock()
                .get(&link)
                .is_none_or(|known| known.deflated != deflated)
            {
                changed.push((link, text));
            }
            records.push((link, Indexed { updated, deflated }));
        }
        self.write(changed)?;
        self.articles.lock().extend(records);
        Ok(())
    }

    /// Frees the articles of links that `library`, which must be whole, no longer has.
    pub fn retain(&self, library: &Snapshot) -> Result<()> {
        let is_gone = |id: &LinkId, _: &mut Indexed| library.get(*id).is_none();
        let gone = self
            .articles
            .lock()
            .extract_if(is_gone)
            .map(|(id, _)| (id, String::new()))
            .collect();
        self.write(gone)
    }

    fn write(&self, texts: Vec<(LinkId, String)>) -> Result<()> {
        if texts.is_empty() {
            return Ok(());
        }
        let index = self.index.lock();
        // A writer holds threads and its arena, so none is kept between batches.
        let mut writer: IndexWriter = index.writer_with_num_threads(1, WRITER_BYTES)?;
        for (link, text) in texts {
            let link = u64::from(link.0);
            writer.delete_term(tantivy::Term::from_field_u64(self.link, link));
            if !text.is_empty() {
                let spaced = words(&fold(&text)).collect::<Vec<_>>().join(" ");
                writer.add_document(doc!(self.link => link, self.words => spaced))?;
            }
        }
        writer.commit()?;
        writer.wait_merging_threads()?;
        self.reader.reload()
    }

    /// Finds each of `terms`.
    pub fn search<'a>(&self, terms: impl Iterator<Item = &'a Term>) -> Result<ArticleHits> {
        let searcher = self.reader.searcher();
        let hits = terms.map(|term| Ok((term.clone(), weights(&searcher, &*self.query(term))?)));
        hits.collect::<Result<_>>().map(ArticleHits)
    }

    /// The text of a link's article.
    pub fn text(&self, link: LinkId) -> Option<String> {
        let deflated = Arc::clone(&self.articles.lock().get(&link)?.deflated);
        let mut text = String::new();
        DeflateDecoder::new(&*deflated)
            .read_to_string(&mut text)
            .ok()?;
        Some(text)
    }

    fn query(&self, term: &Term) -> Box<dyn Query> {
        let indexed = |word: &str| tantivy::Term::from_field_text(self.words, word);
        let whole = |word| Box::new(TermQuery::new(indexed(word), IndexRecordOption::WithFreqs));
        match words(&term.text).collect::<Vec<_>>().as_slice() {
            [] => Box::new(tantivy::query::EmptyQuery),
            [word] if term.quoted || word.chars().count() < SHORTEST_PREFIX => whole(word),
            [word] => {
                let last = indexed(&format!("{word}{}", char::MAX));
                let longer = RangeQuery::new(Bound::Excluded(indexed(word)), Bound::Included(last));
                let longer = tantivy::query::ConstScoreQuery::new(Box::new(longer), 0.2);
                Box::new(BooleanQuery::union(vec![whole(word), Box::new(longer)]))
            }
            phrase => Box::new(PhraseQuery::new(
                phrase.iter().map(|word| indexed(word)).collect(),
            )),
        }
    }
}

fn weights(searcher: &Searcher, query: &dyn Query) -> Result<HashMap<LinkId, f32>> {
    let scoring = EnableScoring::enabled_from_statistics_provider(&TypicalLibrary, searcher);
    let weight = query.weight(scoring)?;
    let mut found = HashMap::new();
    for segment in searcher.segment_readers() {
        let links = segment.fast_fields().u64(LINK_FIELD)?;
        weight.for_each(segment, &mut |document, score| {
            let link = links
                .first(document)
                .filter(|_| !segment.is_deleted(document));
            found.extend(link.map(|link| (LinkId(link as u32), score / (score + 1.0))));
        })?;
    }
    Ok(found)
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
