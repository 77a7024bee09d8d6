//! A full-text index of the articles, in memory.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::sync::Arc;

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use jiff::Timestamp;
use parking_lot::{Mutex, RwLock};
use tantivy::Result;

use super::entry::Entry;
use super::matching::ArticleHits;
use super::query::Term;
use super::segment::Segment;
use super::snapshot::Snapshot;
use crate::api::LinkId;

/// Higher levels take far longer and save next to nothing on prose.
const COMPRESSION: Compression = Compression::new(3);
/// Every update leaves a small segment behind. Once there are this many, they become one.
const MOST_SMALL_SEGMENTS: usize = 8;
/// A segment is small if its current articles, compressed, take less than this.
const SMALL_BYTES: usize = 256 << 10;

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

type SegmentNumber = u64;

struct Indexed {
    updated: Option<Timestamp>,
    /// Kept for passages, and to index it again.
    deflated: Arc<[u8]>,
    /// What other segments say about the link is out of date.
    segment: SegmentNumber,
}

#[derive(Default)]
struct Contents {
    articles: HashMap<LinkId, Indexed>,
    segments: HashMap<SegmentNumber, Segment>,
}

/// The articles that have been read so far.
#[derive(Default)]
pub struct TextIndex {
    contents: RwLock<Contents>,
    /// Locked for the whole of an update, while `contents` is locked only for moments.
    last_segment: Mutex<SegmentNumber>,
}

impl TextIndex {
    /// Whether the link's article has not been read since its row last changed.
    pub fn lacks(&self, link: &Entry) -> bool {
        let contents = self.contents.read();
        contents
            .articles
            .get(&link.id)
            .is_none_or(|known| known.updated < link.updated)
    }

    /// Adds or replaces articles. It is slow, so call it off the runtime's thread.
    pub fn insert(&self, batch: Vec<Article>) -> Result<()> {
        let mut last_segment = self.last_segment.lock();
        *last_segment += 1;
        let mut changed = Vec::new();
        let mut records = Vec::new();
        for Article {
            link,
            updated,
            text,
        } in batch
        {
            let deflated = deflate(&text)?;
            // Most changes to a row leave its article alone.
            let segment = match self.contents.read().articles.get(&link) {
                Some(known) if known.deflated == deflated => known.segment,
                _ => {
                    changed.push((link, text));
                    *last_segment
                }
            };
            records.push((
                link,
                Indexed {
                    updated,
                    deflated,
                    segment,
                },
            ));
        }
        let segment = (!changed.is_empty())
            .then(|| Segment::new(changed))
            .transpose()?;
        {
            let mut contents = self.contents.write();
            contents.articles.extend(records);
            contents
                .segments
                .extend(segment.map(|segment| (*last_segment, segment)));
        }
        *last_segment += 1;
        self.join_small_segments(*last_segment)
    }

    /// Forgets the articles of links that `library`, which must be whole, no longer has.
    pub fn retain(&self, library: &Snapshot) {
        self.contents
            .write()
            .articles
            .retain(|&link, _| library.get(link).is_some());
    }

    /// Finds each of `terms`.
    pub fn search<'a>(&self, terms: impl Iterator<Item = &'a Term>) -> Result<ArticleHits> {
        let mut hits = ArticleHits::default();
        for term in terms {
            let Contents { articles, segments } = &*self.contents.read();
            let weights = hits.0.entry(term.clone()).or_default();
            for (&number, segment) in segments {
                segment.search(term, |link, weight| {
                    if articles
                        .get(&link)
                        .is_some_and(|known| known.segment == number)
                    {
                        weights.insert(link, weight);
                    }
                })?;
            }
        }
        Ok(hits)
    }

    /// The text of a link's article.
    pub fn text(&self, link: LinkId) -> Option<String> {
        let deflated = Arc::clone(&self.contents.read().articles.get(&link)?.deflated);
        let mut text = String::new();
        DeflateDecoder::new(&*deflated)
            .read_to_string(&mut text)
            .ok()?;
        Some(text)
    }

    fn join_small_segments(&self, joined: SegmentNumber) -> Result<()> {
        let contents = self.contents.read();
        let mut small: HashMap<_, _> = contents
            .segments
            .keys()
            .map(|&number| (number, 0))
            .collect();
        for article in contents.articles.values() {
            *small.entry(article.segment).or_default() += article.deflated.len();
        }
        small.retain(|_, bytes| *bytes < SMALL_BYTES);
        if small.len() < MOST_SMALL_SEGMENTS {
            return Ok(());
        }
        let is_in_small = |article: &Indexed| small.contains_key(&article.segment);
        let articles = contents
            .articles
            .iter()
            .filter(|(_, article)| is_in_small(article));
        let links: Vec<_> = articles.map(|(&link, _)| link).collect();
        drop(contents);
        let segment = Segment::new(
            links
                .into_iter()
                .filter_map(|link| Some((link, self.text(link)?))),
        )?;

        let mut contents = self.contents.write();
        for article in contents
            .articles
            .values_mut()
            .filter(|article| is_in_small(article))
        {
            article.segment = joined;
        }
        contents
            .segments
            .retain(|number, _| !small.contains_key(number));
        contents.segments.insert(joined, segment);
        Ok(())
    }
}

fn deflate(text: &str) -> io::Result<Arc<[u8]>> {
    let mut encoder = DeflateEncoder::new(Vec::new(), COMPRESSION);
    encoder.write_all(text.as_bytes())?;
    Ok(encoder.finish()?.into())
}
