//! Looking words up in the index, as it was at one moment.
//!
//! Counts and lengths are those of the present links alone, so that an index with a long history
//! ranks as a new one does.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use tantivy::fieldnorm::FieldNormReader;
use tantivy::postings::{Postings, TermInfo};
use tantivy::schema::IndexRecordOption;
use tantivy::{DocId, DocSet, InvertedIndexReader, Searcher, TERMINATED};

use super::document::{Field, LINK_ID_NAME};
use super::error::StoreError;
use super::typos::Typos;
use crate::api::LinkId;
use crate::ranking::KeywordTable;

type Result<T> = std::result::Result<T, StoreError>;

/// What to look for, in folded words.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Pattern {
    /// Any of these words.
    Any(Vec<String>),
    /// Any longer word that starts so.
    Prefix(String),
    /// These words, one after the other.
    Phrase(Vec<String>),
}

/// How often one field of one link has a pattern.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Occurrence {
    pub link: LinkId,
    pub count: u32,
    /// About how many words the field has.
    pub length: u32,
}

/// The index at one moment.
pub(crate) struct IndexReader {
    /// The commonest words of each link.
    pub keywords: Arc<KeywordTable>,
    /// For each of [`Field::ALL`].
    fields: Vec<Vec<FieldSegment>>,
}

/// One field of one of tantivy's segments.
struct FieldSegment {
    words: Arc<InvertedIndexReader>,
    lengths: FieldNormReader,
    /// The link of each document, unless that has been deleted or replaced.
    links: Arc<[Option<LinkId>]>,
    filled: u64,
    total_length: u64,
}

/// Tantivy trusts its files, and may panic on a damaged one.
pub(super) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|_| Err(StoreError::Damaged("the index cannot be read".to_owned())))
}

impl IndexReader {
    pub(super) fn new(searcher: Searcher, keywords: Arc<KeywordTable>) -> Result<Self> {
        let mut fields: Vec<Vec<_>> = Field::ALL.iter().map(|_| Vec::new()).collect();
        for segment in searcher.segment_readers() {
            let ids = segment.fast_fields().u64(LINK_ID_NAME)?;
            let link = |doc| {
                ids.first(doc)
                    .filter(|_| !segment.is_deleted(doc))
                    .map(|id| LinkId(id as u32))
            };
            let links: Arc<[_]> = (0..segment.max_doc()).map(link).collect();
            for (field, segments) in Field::ALL.into_iter().zip(&mut fields) {
                let lengths = segment.get_fieldnorms_reader(field.handle())?;
                let alive = segment
                    .doc_ids_alive()
                    .map(|doc| u64::from(lengths.fieldnorm(doc)));
                let (filled, total_length) = alive.fold((0, 0), |(filled, total), length| {
                    (filled + u64::from(length > 0), total + length)
                });
                if filled > 0 {
                    let (words, links) =
                        (segment.inverted_index(field.handle())?, Arc::clone(&links));
                    segments.push(FieldSegment {
                        words,
                        lengths,
                        links,
                        filled,
                        total_length,
                    });
                }
            }
        }
        Ok(Self { keywords, fields })
    }

    fn segments(&self, field: Field) -> impl Iterator<Item = &FieldSegment> {
        self.fields.get(field as usize).into_iter().flatten()
    }

    /// How many words `field` has, in the links where it is not empty.
    pub fn average_length(&self, field: Field) -> f32 {
        let filled: u64 = self.segments(field).map(|segment| segment.filled).sum();
        let total: u64 = self
            .segments(field)
            .map(|segment| segment.total_length)
            .sum();
        total.max(1) as f32 / filled.max(1) as f32
    }

    /// The links that have `pattern` in `field`, each once and in no order.
    pub fn occurrences(&self, field: Field, pattern: &Pattern) -> Result<Vec<Occurrence>> {
        guarded(|| {
            let mut found = Vec::new();
            for segment in self.segments(field) {
                let counts = (0..)
                    .zip(segment.counts(pattern)?)
                    .zip(segment.links.iter());
                found.extend(counts.filter_map(|((doc, count), link)| {
                    let link = link.filter(|_| count > 0)?;
                    Some(Occurrence {
                        link,
                        count,
                        length: segment.lengths.fieldnorm(doc),
                    })
                }));
            }
            Ok(found)
        })
    }

    /// Whether any link has `word` in `field`.
    pub fn has(&self, field: Field, word: &str) -> Result<bool> {
        guarded(|| {
            let pattern = Pattern::Any(vec![word.to_owned()]);
            for segment in self.segments(field) {
                let mut counts = segment
                    .counts(&pattern)?
                    .into_iter()
                    .zip(segment.links.iter());
                if counts.any(|(count, link)| count > 0 && link.is_some()) {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    /// As [`IndexReader::each_word`], for only those among `typos`.
    pub fn each_near_word(
        &self,
        field: Field,
        prefix: &str,
        typos: &Typos,
        mut visit: impl FnMut(&str),
    ) -> Result<()> {
        guarded(|| {
            for segment in self.segments(field) {
                let near = segment.words.terms().search(typos);
                let mut near = near.ge(prefix).lt(after_all_with(prefix)).into_stream()?;
                while let Some((word, _)) = near.next() {
                    visit(str::from_utf8(word).unwrap_or_default());
                }
            }
            Ok(())
        })
    }

    /// Gives `visit` the words of `field` that start with `prefix`. One may come several times, or
    /// be left from a link that no longer has it.
    pub fn each_word(&self, field: Field, prefix: &str, mut visit: impl FnMut(&str)) -> Result<()> {
        guarded(|| {
            self.segments(field).try_for_each(|segment| {
                segment.each_word(prefix, |word, _| {
                    visit(str::from_utf8(word).unwrap_or_default())
                })
            })
        })
    }
}

fn after_all_with(prefix: &str) -> Vec<u8> {
    [prefix.as_bytes(), &[u8::MAX]].concat()
}

impl FieldSegment {
    fn each_word(&self, prefix: &str, mut visit: impl FnMut(&[u8], &TermInfo)) -> Result<()> {
        let end = after_all_with(prefix);
        let mut words = self
            .words
            .terms()
            .range()
            .ge(prefix)
            .lt(end)
            .into_stream()?;
        while let Some((word, info)) = words.next() {
            visit(word, info);
        }
        Ok(())
    }

    /// How often each document has `pattern`. Empty if none has.
    fn counts(&self, pattern: &Pattern) -> Result<Vec<u32>> {
        let mut words = Vec::new();
        match pattern {
            Pattern::Any(listed) | Pattern::Phrase(listed) => {
                for word in listed {
                    match self.words.terms().get(word)? {
                        None if matches!(pattern, Pattern::Phrase(_)) => return Ok(Vec::new()),
                        found => words.extend(found),
                    }
                }
            }
            Pattern::Prefix(prefix) => self.each_word(prefix, |word, info| {
                words.extend((word.len() > prefix.len()).then(|| info.clone()));
            })?,
        }
        let mut counts = vec![
            0;
            if words.is_empty() {
                0
            } else {
                self.links.len()
            }
        ];
        let mut add = |doc: DocId, count| {
            if let Some(total) = counts.get_mut(doc as usize) {
                *total += count;
            }
        };
        match pattern {
            Pattern::Phrase(_) => self.count_phrase(&words, add)?,
            Pattern::Any(_) | Pattern::Prefix(_) => {
                for word in &words {
                    let mut postings = self
                        .words
                        .read_postings_from_terminfo(word, IndexRecordOption::WithFreqs)?;
                    while postings.doc() != TERMINATED {
                        add(postings.doc(), postings.term_freq());
                        postings.advance();
                    }
                }
            }
        }
        Ok(counts)
    }

    /// Tantivy's own phrase query gives a score, but not the count.
    fn count_phrase(&self, words: &[TermInfo], mut add: impl FnMut(DocId, u32)) -> Result<()> {
        let lists = words.iter().map(|word| {
            self.words
                .read_postings_from_terminfo(word, IndexRecordOption::WithFreqsAndPositions)
        });
        let mut lists = lists.collect::<std::io::Result<Vec<_>>>()?;
        let (mut ends, mut positions) = (Vec::new(), Vec::new());
        let mut doc = 0;
        while doc != TERMINATED {
            let next = lists.iter_mut().map(|list| {
                if list.doc() < doc {
                    list.seek(doc)
                } else {
                    list.doc()
                }
            });
            let next = next.max().unwrap_or(TERMINATED);
            if next > doc {
                doc = next;
                continue;
            }
            for (index, list) in lists.iter_mut().enumerate() {
                list.positions(&mut positions);
                positions
                    .retain(|at| index == 0 || ends.binary_search(&at.wrapping_sub(1)).is_ok());
                std::mem::swap(&mut ends, &mut positions);
            }
            add(doc, ends.len() as u32);
            doc += 1;
        }
        Ok(())
    }
}
