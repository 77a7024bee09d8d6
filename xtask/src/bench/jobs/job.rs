//! How a whole job is declared.

use anyhow::Result;

use super::conversation::Conversation;
use crate::bench::links::library::Library;

/// Something that a person asks for, and the shortest honest way to it with each server.
pub(super) trait Job: Sized {
    const NAME: &str;
    /// What it aims at besides half the peer's characters and time.
    const AIM: Aim;
    /// Whether the sync before it must read highlights, which takes a request for each link.
    const NEEDS_HIGHLIGHTS: bool = false;

    /// Adds what the job is about to the library.
    async fn prepare(library: &Library) -> Result<Self>;

    /// Fails unless the results held the answer.
    async fn ours(&self, model: &mut Conversation) -> Result<()>;

    /// The same with the peer's tools, or `None` if they cannot do it.
    async fn peers(&self, _model: &mut Conversation) -> Option<Result<()>> {
        None
    }

    /// Fails unless Linkwarden now holds what was asked for.
    async fn check(&self, _library: &Library) -> Result<()> {
        Ok(())
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Aim {
    None,
    Calls(usize),
    /// One call, with fewer characters than this.
    OneCallUnder(usize),
    TimesFewerCharacters(usize),
}
