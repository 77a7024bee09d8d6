//! Writing operations into a log.

use std::mem::take;

use super::{
    checkpoints::Effort,
    history::{Author, Log, Operation, Step},
};
use crate::pad::{buffer::Buffer, text::has_crlf};

/// An operation that does not fit the text.
#[derive(Debug, thiserror::Error)]
#[error("an operation does not fit the text before it")]
pub(crate) struct InvalidOperation;

/// Adds operations to a log, one part at a time, as they are parsed.
pub(crate) struct Recorder<'a> {
    log: &'a mut Log,
    buffer: Buffer,
    chars: usize,
    /// How far the present operation has walked, and what it has done on the way.
    at: usize,
    keeps_text: bool,
    inserts_crlf: bool,
}

impl Log {
    /// Makes room at once for this many more keystrokes.
    pub(crate) fn reserve(&mut self, keystrokes: usize) {
        self.entries.reserve(keystrokes);
        self.steps.reserve(keystrokes);
    }

    pub(crate) fn recorder(&mut self) -> Recorder<'_> {
        self.head.take();
        let chars = self.text.len_chars();
        let buffer = Buffer::new(take(&mut self.text));
        Recorder {
            log: self,
            buffer,
            chars,
            at: 0,
            keeps_text: false,
            inserts_crlf: false,
        }
    }
}

impl Recorder<'_> {
    pub(crate) fn keep(&mut self, chars: u64) -> Result<(), InvalidOperation> {
        self.at += self.ahead(chars)?;
        self.keeps_text |= chars > 0;
        Ok(())
    }

    pub(crate) fn remove(&mut self, chars: u64) -> Result<(), InvalidOperation> {
        let chars = self.ahead(chars)?;
        if chars > 0 {
            self.buffer
                .remove(self.at, chars, |text| self.log.step_texts.push_str(text));
            self.chars -= chars;
            self.push_step(-narrow::<i32>(chars)?)?;
        }
        Ok(())
    }

    pub(crate) fn insert(&mut self, text: &str) -> Result<(), InvalidOperation> {
        let chars = text.chars().count();
        self.inserts_crlf |= chars > 1 && has_crlf(text);
        if chars > 0 {
            self.buffer.insert(self.at, text, chars);
            self.log.step_texts.push_str(text);
            self.push_step(narrow(chars)?)?;
            self.chars += chars;
            self.at += chars;
        }
        Ok(())
    }

    /// Ends an operation, which must have walked the whole text.
    pub(crate) fn commit(&mut self, author: Author) -> Result<(), InvalidOperation> {
        if take(&mut self.at) != self.chars {
            return Err(InvalidOperation);
        }
        let (steps_end, chars_after) = (narrow(self.log.steps.len())?, narrow(self.chars)?);
        self.log.entries.push(Operation {
            author,
            steps_end,
            chars_after,
        });
        self.log.crlf_inserted &= take(&mut self.keeps_text);
        self.log.crlf_inserted |= take(&mut self.inserts_crlf);
        let log = &mut *self.log;
        let effort = Effort::of(log.steps.len(), log.step_texts.len());
        if log.checkpoints.is_due(effort) {
            log.checkpoints
                .add(log.entries.len(), self.buffer.rope(), effort);
        }
        Ok(())
    }

    fn ahead(&self, chars: u64) -> Result<usize, InvalidOperation> {
        usize::try_from(chars)
            .ok()
            .filter(|&chars| chars <= self.chars - self.at)
            .ok_or(InvalidOperation)
    }

    fn push_step(&mut self, chars: i32) -> Result<(), InvalidOperation> {
        let (at, text_end) = (narrow(self.at)?, narrow(self.log.step_texts.len())?);
        self.log.steps.push(Step {
            at,
            chars,
            text_end,
        });
        Ok(())
    }
}

impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        // An operation that was never committed leaves no trace.
        let log = &mut *self.log;
        let committed = log.step_range(0..log.revision()).end;
        log.undo(committed..log.steps.len(), &mut self.buffer);
        log.steps.truncate(committed);
        log.step_texts
            .truncate(log.steps.last().map_or(0, |step| step.text_end as usize));
        log.text = self.buffer.rope().clone();
    }
}

fn narrow<T: TryFrom<usize>>(value: usize) -> Result<T, InvalidOperation> {
    T::try_from(value).map_err(|_| InvalidOperation)
}
