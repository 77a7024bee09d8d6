//! A text that takes keystrokes quickly.

use ropey::Rope;

/// A rope, and beside it the run being typed: most operations add to or take from the end of
/// the one before, and so never touch the rope. Positions are code points and must be in range.
#[derive(Default)]
pub(super) struct Buffer {
    rope: Rope,
    run: String,
    run_start: usize,
    run_end: usize,
}

impl Buffer {
    pub(super) fn new(rope: Rope) -> Self {
        Self {
            rope,
            ..Self::default()
        }
    }

    pub(super) fn insert(&mut self, at: usize, text: &str, chars: usize) {
        if at != self.run_end {
            self.start_run(at);
        }
        self.run.push_str(text);
        self.run_end += chars;
    }

    /// Removes `chars` code points, of which there is at least one, and hands them to `removed`.
    pub(super) fn remove(&mut self, at: usize, chars: usize, mut removed: impl FnMut(&str)) {
        if at >= self.run_start && at + chars == self.run_end {
            let cut = self
                .run
                .char_indices()
                .nth_back(chars - 1)
                .map_or(0, |(cut, _)| cut);
            removed(&self.run[cut..]);
            self.run.truncate(cut);
            self.run_end = at;
        } else {
            self.start_run(at);
            self.rope.slice(at..at + chars).chunks().for_each(removed);
            self.rope.remove(at..at + chars);
        }
    }

    /// The whole text.
    pub(super) fn rope(&mut self) -> &Rope {
        self.start_run(self.run_end);
        &self.rope
    }

    fn start_run(&mut self, at: usize) {
        if !self.run.is_empty() {
            self.rope.insert(self.run_start, &self.run);
            self.run.clear();
        }
        (self.run_start, self.run_end) = (at, at);
    }
}
