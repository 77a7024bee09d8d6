//! Work that ran out of time, kept for the call that goes on with it.

use std::collections::VecDeque;
use std::sync::Arc;

/// Each can hold thousands of rows, and a client seldom has more than one going.
const MOST_KEPT: usize = 4;

/// One piece of work. The call that advances it holds the lock.
pub(super) type Work<T> = Arc<tokio::sync::Mutex<T>>;

/// The pieces that were put aside since the last write, by what they are for.
pub(super) struct Unfinished<Key, T> {
    kept: VecDeque<(Key, Work<T>)>,
    writes: u64,
}

impl<Key, T> Default for Unfinished<Key, T> {
    fn default() -> Self {
        Self {
            kept: VecDeque::new(),
            writes: 0,
        }
    }
}

impl<Key: PartialEq, T> Unfinished<Key, T> {
    /// The work for `key`, if there is any, and the count of writes to give to [`Self::keep`].
    pub fn get(&self, key: &Key) -> (Option<Work<T>>, u64) {
        let found = self.kept.iter().find(|(kept, _)| kept == key);
        (found.map(|(_, work)| Arc::clone(work)), self.writes)
    }

    /// Keeps `work`, unless a write has come since `writes` were counted.
    pub fn keep(&mut self, key: Key, work: &Work<T>, writes: u64) {
        if writes == self.writes {
            self.kept.retain(|(kept, _)| *kept != key);
            self.kept.push_front((key, Arc::clone(work)));
            self.kept.truncate(MOST_KEPT);
        }
    }

    /// Any write may have changed what was read.
    pub fn note_write(&mut self) {
        self.kept.clear();
        self.writes += 1;
    }
}
