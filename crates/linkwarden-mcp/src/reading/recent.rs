//! The texts converted last, so that the slices of one document cost one conversion.

use std::sync::Arc;

use jiff::Timestamp;
use lru::LruCache;
use parking_lot::Mutex;

use super::{files::Source, text::Text};
use crate::api::{Link, LinkId};

const MAX_TEXTS: usize = 8;
/// The newest text is kept whatever its size.
const MAX_BYTES: usize = 8 << 20;

#[derive(Debug)]
pub(super) struct Recent(Mutex<LruCache<Key, Arc<Text>>>);

/// What a text was made from.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Key {
    id: LinkId,
    /// Linkwarden moves this whenever it stores, replaces or deletes one of the link's files.
    updated: Timestamp,
    source: Source,
    addresses: bool,
}

impl Key {
    /// A link without a date has none, because nothing would show that its file has changed.
    pub(super) fn new(link: &Link, source: Source, addresses: bool) -> Option<Self> {
        Some(Self {
            id: link.id,
            updated: link.updated_at?,
            source,
            addresses: addresses && source != Source::Pdf,
        })
    }
}

impl Default for Recent {
    fn default() -> Self {
        Self(Mutex::new(LruCache::unbounded()))
    }
}

impl Recent {
    /// Whether a text of this link is kept, current or not.
    pub(super) fn knows(&self, id: LinkId) -> bool {
        self.0.lock().iter().any(|(key, _)| key.id == id)
    }

    pub(super) fn get(&self, key: &Key) -> Option<Arc<Text>> {
        self.0.lock().get(key).cloned()
    }

    pub(super) fn put(&self, key: Key, text: &Arc<Text>) {
        let mut texts = self.0.lock();
        texts.put(key, Arc::clone(text));
        while texts.len() > MAX_TEXTS
            || (texts.len() > 1
                && texts.iter().map(|(_, text)| text.body.len()).sum::<usize>() > MAX_BYTES)
        {
            texts.pop_lru();
        }
    }
}
