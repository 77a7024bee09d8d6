//! A text that takes keystrokes quickly.

use ropey::{Rope, str_utils::char_to_byte_idx};

/// How far from the passage an edit may be and still join it, in code points.
const REACH: usize = 96;
/// Past this many bytes, editing inside the passage would be slower than editing the rope.
const LONGEST_PASSAGE: usize = 2_048;

/// A rope, and beside it the passage being worked on: most operations are near the one before,
/// and so never touch the rope. Positions are code points and must be in range.
#[derive(Default)]
pub(super) struct Buffer {
    /// The text without the passage.
    rope: Rope,
    passage: String,
    start: usize,
    end: usize,
}

impl Buffer {
    pub(super) fn new(rope: Rope) -> Self {
        Self {
            rope,
            ..Self::default()
        }
    }

    pub(super) fn insert(&mut self, at: usize, text: &str, chars: usize) {
        if at == self.end {
            self.passage.push_str(text);
        } else {
            if !self.reach(at, at) {
                self.move_to(at);
            }
            self.passage.insert_str(self.byte_at(at), text);
        }
        self.end += chars;
    }

    /// Removes `chars` code points, and hands them to `removed`.
    pub(super) fn remove(&mut self, at: usize, chars: usize, mut removed: impl FnMut(&str)) {
        if self.reach(at, at + chars) {
            let bytes = self.byte_at(at)..self.byte_at(at + chars);
            removed(self.passage.drain(bytes).as_str());
            self.end -= chars;
        } else {
            self.move_to(at);
            self.rope.slice(at..at + chars).chunks().for_each(removed);
            self.rope.remove(at..at + chars);
        }
    }

    /// The whole text.
    pub(super) fn rope(&mut self) -> &Rope {
        self.move_to(self.end);
        &self.rope
    }

    /// Makes the passage cover `from..to`, unless that is too far from it.
    fn reach(&mut self, from: usize, to: usize) -> bool {
        if from + REACH < self.start
            || to > self.end + REACH
            || self.passage.len() > LONGEST_PASSAGE
        {
            return false;
        }
        if from < self.start || to > self.end {
            let around =
                self.start.saturating_sub(REACH)..self.rope.len_chars().min(self.start + REACH);
            let mut wider = String::from(self.rope.slice(around.clone()));
            wider.insert_str(
                char_to_byte_idx(&wider, self.start - around.start),
                &self.passage,
            );
            self.rope.remove(around.clone());
            self.end += around.end - self.start;
            (self.start, self.passage) = (around.start, wider);
        }
        true
    }

    fn byte_at(&self, at: usize) -> usize {
        let is_ascii = self.passage.len() == self.end - self.start;
        match is_ascii {
            true => at - self.start,
            false => char_to_byte_idx(&self.passage, at - self.start),
        }
    }

    /// Puts the passage back, and starts an empty one.
    fn move_to(&mut self, at: usize) {
        if !self.passage.is_empty() {
            self.rope.insert(self.start, &self.passage);
            self.passage.clear();
        }
        (self.start, self.end) = (at, at);
    }
}
