//! Tests of the pure layer, and the logs and texts that they share.

mod diff;
mod display;
mod id;
mod log;
mod merge;
mod placement;
mod search;

use proptest::{
    prelude::*,
    test_runner::{RngAlgorithm, RngSeed},
};

use super::{
    log::{Author, Log},
    state::Pad,
};

pub(crate) fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        // Unoptimised, the default takes longer than the tests themselves.
        rng_algorithm: RngAlgorithm::XorShift,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Short texts in which words, lines and characters of every width recur.
fn texts() -> impl Strategy<Value = String> {
    "(a|b|ab| | |\n|\n|é|中|😀){0,24}"
}

/// Records one operation; positions are code points.
fn splice(log: &mut Log, author: u64, at: usize, removed: usize, inserted: &str) {
    let rest = log.head().version.chars - at - removed;
    let mut recorder = log.recorder();
    recorder.keep(at as u64).unwrap();
    recorder.insert(inserted).unwrap();
    recorder.remove(removed as u64).unwrap();
    recorder.keep(rest as u64).unwrap();
    recorder.commit(Author(author)).unwrap();
}

/// Types `new` over the first `old`.
pub(crate) fn type_over(log: &mut Log, old: &str, new: &str) {
    let head = log.head();
    let at = head.text[..head.text.find(old).unwrap()].chars().count();
    splice(log, 1, at, old.chars().count(), new);
}

/// Types `new` just after the first `anchor`.
fn type_after(log: &mut Log, anchor: &str, new: &str) {
    let head = log.head();
    let at = head.text[..head.text.find(anchor).unwrap() + anchor.len()]
        .chars()
        .count();
    splice(log, 1, at, 0, new);
}

pub(crate) fn pad_with(text: &str) -> Pad {
    let mut pad = Pad::default();
    splice(&mut pad.log, 0, 0, 0, text);
    pad
}

/// Positions and lengths for [`splice_somewhere`].
fn keystrokes() -> impl Strategy<Value = Vec<(usize, usize, String)>> {
    prop::collection::vec((0..40_usize, 0..4_usize, "(a|b| |\n|😀){0,3}"), 0..12)
}

fn splice_somewhere(log: &mut Log, at: usize, removed: usize, inserted: &str) {
    let chars = log.head().version.chars;
    let at = at % (chars + 1);
    splice(log, 1, at, removed.min(chars - at), inserted);
}
