//! Lines up two lists of tokens in bounded time.
//!
//! `imara-diff` is quadratic on long repetitive input, so it only ever sees a window. Tokens
//! that occur once on each side cut a long input into such windows.

use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput, Token};

/// The tokens of each side that one run of the diff algorithm sees.
const WINDOW: usize = 256;
/// The token pairs that all windows of one job may hold. What is left then counts as changed.
const BUDGET: usize = 16_000_000;
/// How often a stretch between two anchors is searched for anchors of its own.
const ANCHOR_DEPTH: usize = 3;

/// Tokens of the old list that give way to tokens of the new one.
#[derive(Clone, Debug)]
pub(super) struct Hunk {
    pub(super) old: Range<usize>,
    pub(super) new: Range<usize>,
}

pub(super) struct Aligner {
    budget: usize,
    diff: Diff,
}

impl Default for Aligner {
    fn default() -> Self {
        Self {
            budget: BUDGET,
            diff: Diff::default(),
        }
    }
}

impl Aligner {
    pub(super) fn hunks(&mut self, old: &[&str], new: &[&str]) -> Vec<Hunk> {
        let mut input = InternedInput::default();
        input.reserve(old.len() as u32, new.len() as u32);
        input.update_before(old.iter().copied());
        input.update_after(new.iter().copied());
        let mut job = Job {
            aligner: self,
            old: &input.before,
            new: &input.after,
            seen: vec![Seen::default(); input.interner.num_tokens() as usize],
            hunks: Vec::new(),
        };
        job.align(
            Hunk {
                old: 0..old.len(),
                new: 0..new.len(),
            },
            ANCHOR_DEPTH,
        );
        job.hunks
    }
}

/// How often a token occurs on each side of a stretch, and where last in the new list.
#[derive(Clone, Copy, Default)]
struct Seen {
    in_old: u32,
    in_new: u32,
    at: usize,
}

struct Job<'a> {
    aligner: &'a mut Aligner,
    old: &'a [Token],
    new: &'a [Token],
    seen: Vec<Seen>,
    hunks: Vec<Hunk>,
}

impl<'a> Job<'a> {
    fn align(&mut self, mut rest: Hunk, depth: usize) {
        if depth == 0 || rest.old.len().max(rest.new.len()) <= WINDOW {
            return self.align_by_windows(rest);
        }
        let anchors = self.anchors(&rest);
        let depth = if anchors.is_empty() { 0 } else { depth - 1 };
        for (old, new) in anchors {
            self.align(
                Hunk {
                    old: rest.old.start..old,
                    new: rest.new.start..new,
                },
                depth,
            );
            (rest.old.start, rest.new.start) = (old + 1, new + 1);
        }
        self.align(rest, depth);
    }

    fn align_by_windows(&mut self, mut rest: Hunk) {
        let (old, new) = self.tokens(&rest);
        let same = old
            .iter()
            .rev()
            .zip(new.iter().rev())
            .take_while(|(a, b)| a == b)
            .count();
        (rest.old.end, rest.new.end) = (rest.old.end - same, rest.new.end - same);
        loop {
            let (old, new) = self.tokens(&rest);
            let same = old.iter().zip(new).take_while(|(a, b)| a == b).count();
            (rest.old.start, rest.new.start) = (rest.old.start + same, rest.new.start + same);
            let first = |side: &Range<usize>| side.start..side.end.min(side.start + WINDOW);
            let window = Hunk {
                old: first(&rest.old),
                new: first(&rest.new),
            };
            let cost = window.old.len() * window.new.len();
            if cost == 0 || cost > self.aligner.budget {
                return self.push(rest);
            }
            self.aligner.budget -= cost;
            let mut hunks = self.diff(&window);
            // The window's edge cuts matches off, so a last hunk there gets a second look.
            let is_last = window.old == rest.old && window.new == rest.new;
            let at_edge = |hunk: &mut Hunk| {
                (hunk.old.end == window.old.end || hunk.new.end == window.new.end)
                    && (hunk.old.start, hunk.new.start) != (window.old.start, window.new.start)
            };
            (rest.old.start, rest.new.start) = match hunks.pop_if(|h| !is_last && at_edge(h)) {
                Some(again) => (again.old.start, again.new.start),
                None => (window.old.end, window.new.end),
            };
            hunks.into_iter().for_each(|hunk| self.push(hunk));
        }
    }

    fn diff(&mut self, window: &Hunk) -> Vec<Hunk> {
        // The algorithm sizes its tables by the highest token, so number the window's afresh.
        let (old, new) = self.tokens(window);
        let mut input = InternedInput::default();
        input.update_before(old.iter().map(|token| token.0));
        input.update_after(new.iter().map(|token| token.0));
        let (diff, tokens) = (&mut self.aligner.diff, input.interner.num_tokens());
        diff.compute_with(Algorithm::Myers, &input.before, &input.after, tokens);
        let place = |part: Range<u32>, side: &Range<usize>| {
            side.start + part.start as usize..side.start + part.end as usize
        };
        let hunks = diff.hunks();
        hunks
            .map(|h| Hunk {
                old: place(h.before, &window.old),
                new: place(h.after, &window.new),
            })
            .collect()
    }

    /// The longest series of tokens that occur once on each side, in the same order on both.
    fn anchors(&mut self, within: &Hunk) -> Vec<(usize, usize)> {
        let (old, new) = self.tokens(within);
        let mut note = |token: &Token, note: &dyn Fn(&mut Seen)| {
            self.seen.get_mut(token.0 as usize).map(note);
        };
        old.iter()
            .chain(new)
            .for_each(|token| note(token, &|seen| *seen = Seen::default()));
        old.iter()
            .for_each(|token| note(token, &|seen| seen.in_old += 1));
        for (token, at) in new.iter().zip(within.new.clone()) {
            note(token, &|seen| {
                (seen.in_new, seen.at) = (seen.in_new + 1, at)
            });
        }
        let unique = old
            .iter()
            .zip(within.old.clone())
            .filter_map(|(token, at)| {
                let seen = self.seen.get(token.0 as usize)?;
                (seen.in_old == 1 && seen.in_new == 1).then_some((at, seen.at))
            });
        longest_rising(unique)
    }

    fn tokens(&self, hunk: &Hunk) -> (&'a [Token], &'a [Token]) {
        let old = self.old.get(hunk.old.clone()).unwrap_or_default();
        (old, self.new.get(hunk.new.clone()).unwrap_or_default())
    }

    fn push(&mut self, hunk: Hunk) {
        match self.hunks.last_mut() {
            Some(last) if last.old.end == hunk.old.start => {
                (last.old.end, last.new.end) = (hunk.old.end, hunk.new.end);
            }
            _ if hunk.old.is_empty() && hunk.new.is_empty() => {}
            _ => self.hunks.push(hunk),
        }
    }
}

/// The longest subsequence whose second halves rise, by patience sorting.
fn longest_rising(pairs: impl Iterator<Item = (usize, usize)>) -> Vec<(usize, usize)> {
    let mut cards: Vec<((usize, usize), Option<usize>)> = Vec::new();
    let mut tops: Vec<(usize, usize)> = Vec::new();
    for pair in pairs {
        let pile = tops.partition_point(|&(value, _)| value < pair.1);
        let below = pile
            .checked_sub(1)
            .and_then(|left| tops.get(left))
            .map(|&(_, card)| card);
        match tops.get_mut(pile) {
            Some(top) => *top = (pair.1, cards.len()),
            None => tops.push((pair.1, cards.len())),
        }
        cards.push((pair, below));
    }
    let last = tops.last().and_then(|&(_, card)| cards.get(card));
    let chain = std::iter::successors(last, |(_, below)| cards.get((*below)?));
    let mut rising: Vec<_> = chain.map(|&(pair, _)| pair).collect();
    rising.reverse();
    rising
}
