//! The texts converted last, so that the slices of one document cost one conversion.

use std::{collections::VecDeque, sync::Arc};

use jiff::Timestamp;
use parking_lot::Mutex;

use super::{Source, Text};
use crate::api::{Link, LinkId};

const MAX_TEXTS: usize = 8;
/// The newest text is kept whatever its size.
const MAX_BYTES: usize = 8 << 20;

/// The most recently used text comes first.
#[derive(Debug, Default)]
pub(super) struct Recent(Mutex<VecDeque<Kept>>);

#[derive(Debug)]
struct Kept {
    id: LinkId,
    /// Linkwarden moves this whenever it stores, replaces or deletes one of the link's files.
    updated: Timestamp,
    text: Arc<Text>,
}

impl Recent {
    /// Whether a text of this link is kept, current or not.
    pub(super) fn knows(&self, id: LinkId) -> bool {
        self.0.lock().iter().any(|kept| kept.id == id)
    }

    /// The text of `link`'s file, unless the link has changed since.
    pub(super) fn get(&self, link: &Link, source: Source) -> Option<Arc<Text>> {
        let mut texts = self.0.lock();
        texts.retain(|kept| kept.id != link.id || Some(kept.updated) == link.updated_at);
        let position = texts
            .iter()
            .position(|kept| kept.id == link.id && kept.text.source == source)?;
        let kept = texts.remove(position)?;
        let text = Arc::clone(&kept.text);
        texts.push_front(kept);
        Some(text)
    }

    pub(super) fn put(&self, link: &Link, text: &Arc<Text>) {
        let Some(updated) = link.updated_at else {
            return;
        };
        let mut texts = self.0.lock();
        let mut bytes = text.body.len();
        texts.truncate(MAX_TEXTS - 1);
        texts.retain(|kept| {
            bytes += kept.text.body.len();
            bytes <= MAX_BYTES
        });
        texts.push_front(Kept {
            id: link.id,
            updated,
            text: Arc::clone(text),
        });
    }
}
