//! What was last seen of each pad. It outlasts the pad's socket, and holds no text.

use std::num::NonZero;

use lru::LruCache;
use parking_lot::Mutex;
use tokio::time::Instant;

use crate::pad::{id::PadId, log::Snapshot, version::Version};

const MAX_PADS: NonZero<usize> = NonZero::new(256).unwrap();

#[derive(Default)]
struct Record {
    /// A revision of the log, and the version that it had.
    log: Option<(usize, Version)>,
    /// The latest version, and when it was first seen.
    text: Option<(Version, Instant)>,
    reset: Reset,
}

/// Whether Rustpad has started the pad's log over.
#[derive(Clone, Copy, Default, PartialEq)]
enum Reset {
    #[default]
    NotSeen,
    Seen,
    Reported,
}

pub(crate) struct Seen(Mutex<LruCache<PadId, Record>>);

impl Default for Seen {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(MAX_PADS)))
    }
}

impl Seen {
    pub(super) fn text(&self, id: &PadId, version: Version) {
        self.update(id, |record| {
            if record.text.is_none_or(|(seen, _)| seen != version) {
                record.text = Some((version, Instant::now()));
            }
        });
    }

    /// Gives the revision and version that were seen before.
    pub(super) fn log(&self, id: &PadId, head: &Snapshot) -> Option<(usize, Version)> {
        self.text(id, head.version);
        self.update(id, |record| {
            record.log.replace((head.revision, head.version))
        })
    }

    pub(super) fn reset(&self, id: &PadId) {
        self.update(id, |record| record.reset = Reset::Seen);
    }

    /// Since when the pad is known to have had this version.
    pub(crate) fn unchanged_since(&self, id: &PadId, version: Version) -> Option<Instant> {
        let (seen, since) = self.update(id, |record| record.text)?;
        (seen == version).then_some(since)
    }

    /// Whether there is a reset to report, one that was seen or one that the caller suspects.
    /// Each is reported once.
    pub(crate) fn take_reset(&self, id: &PadId, is_suspected: bool) -> bool {
        self.update(id, |record| {
            let is_news =
                record.reset == Reset::Seen || (is_suspected && record.reset == Reset::NotSeen);
            if is_news {
                record.reset = Reset::Reported;
            }
            is_news
        })
    }

    fn update<T>(&self, id: &PadId, update: impl FnOnce(&mut Record) -> T) -> T {
        update(self.0.lock().get_or_insert_mut_ref(id, Record::default))
    }
}
