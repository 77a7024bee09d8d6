//! A change to a known text.

use std::ops::Range;

use foldhash::HashSet;

use super::text::has_cr;

/// One place where text is removed, inserted or both.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Splice {
    pub(crate) range: Range<usize>,
    pub(crate) text: String,
}

impl Splice {
    /// The bytes by which the text grows.
    pub(super) fn growth(&self) -> isize {
        self.text.len().cast_signed() - self.range.len().cast_signed()
    }
}

/// Splices in order, no two of which touch.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Edit {
    splices: Vec<Splice>,
}

/// The code points that a change removes and inserts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Size {
    pub(crate) removed: usize,
    pub(crate) inserted: usize,
}

impl std::ops::AddAssign for Size {
    fn add_assign(&mut self, other: Self) {
        self.removed += other.removed;
        self.inserted += other.inserted;
    }
}

impl Edit {
    pub(crate) fn single(range: Range<usize>, text: &str) -> Self {
        let mut edit = Self::default();
        edit.push(range, text);
        edit
    }

    /// Adds a splice that starts at or after the end of the last one.
    pub(crate) fn push(&mut self, range: Range<usize>, text: &str) {
        match self.splices.last_mut() {
            Some(last) if last.range.end == range.start => {
                last.range.end = range.end;
                last.text.push_str(text);
            }
            _ if range.is_empty() && text.is_empty() => {}
            _ => self.splices.push(Splice {
                range,
                text: text.to_owned(),
            }),
        }
    }

    /// Adds an edit that was written for the part of the text that starts at `offset`.
    pub(crate) fn push_at(&mut self, offset: usize, part: &Self) {
        for Splice { range, text } in &part.splices {
            self.push(offset + range.start..offset + range.end, text);
        }
    }

    pub(crate) fn splices(&self) -> &[Splice] {
        &self.splices
    }

    /// The splices that touch `place` or lie in it.
    pub(crate) fn touching(&self, place: &Range<usize>) -> &[Splice] {
        let first = self.splices.partition_point(|s| s.range.end < place.start);
        let last = self.splices.partition_point(|s| s.range.start <= place.end);
        self.splices.get(first..last).unwrap_or_default()
    }

    /// Each splice, and where its text starts after the edit.
    pub(super) fn placed(&self) -> impl Iterator<Item = (&Splice, usize)> {
        self.splices.iter().scan(0, |shift, splice| {
            let start = splice.range.start.saturating_add_signed(*shift);
            *shift += splice.growth();
            Some((splice, start))
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.splices.is_empty()
    }

    pub(crate) fn size(&self, base: &str) -> Size {
        let mut size = Size::default();
        for splice in &self.splices {
            size.removed += base[splice.range.clone()].chars().count();
            size.inserted += splice.text.chars().count();
        }
        size
    }

    pub(crate) fn apply(&self, base: &str) -> String {
        pieces(base, 0..base.len(), &self.splices).collect()
    }

    /// Where each of `places`, which are in order, lies after the edit. A place grows to hold
    /// the splices that touch it.
    pub(crate) fn follow(&self, places: &[Range<usize>]) -> Vec<Range<usize>> {
        let mut shifts = vec![0];
        shifts.extend(self.splices.iter().scan(0, |sum, splice| {
            *sum += splice.growth();
            Some(*sum)
        }));
        let moved = |at: usize, after: usize| {
            at.saturating_add_signed(shifts.get(after).copied().unwrap_or_default())
        };
        let follow = |place: &Range<usize>| {
            let first = self.splices.partition_point(|s| s.range.end < place.start);
            let last = self.splices.partition_point(|s| s.range.start <= place.end);
            let whole = span(place, self.splices.get(first..last).unwrap_or_default());
            moved(whole.start, first)..moved(whole.end, last)
        };
        places.iter().map(follow).collect()
    }

    /// The same change in at most `max` splices, made by rewriting the shortest gaps. A cursor in
    /// a rewritten gap would jump, so gaps beside `cursors`, which are in order, come last.
    pub(crate) fn in_at_most(self, max: usize, base: &str, cursors: &[usize]) -> Self {
        let excess = self.splices.len().saturating_sub(max.max(1));
        if excess == 0 {
            return self;
        }
        let cost = |(left, right): (&Splice, &Splice)| {
            let next = cursors.get(cursors.partition_point(|&at| at < left.range.start));
            let holds_cursor = next.is_some_and(|&at| at <= right.range.end);
            (holds_cursor, right.range.start - left.range.end)
        };
        let pairs = self.splices.iter().zip(self.splices.iter().skip(1));
        let mut gaps: Vec<(_, usize)> = pairs.map(cost).zip(1..).collect();
        gaps.select_nth_unstable(excess - 1);
        let rewritten: HashSet<_> = gaps.iter().take(excess).map(|&(_, index)| index).collect();
        let mut joined = Self::default();
        let mut end = 0;
        for (index, Splice { range, text }) in self.splices.into_iter().enumerate() {
            if rewritten.contains(&index) {
                joined.push(end..range.start, &base[end..range.start]);
            }
            end = range.end;
            joined.push(range, &text);
        }
        joined
    }

    /// Where a splice would put LF straight after a lone CR, turns that CR into the LF that
    /// browsers already show for it.
    pub(crate) fn without_new_crlf(self, base: &str) -> Self {
        if !has_cr(base) {
            return self;
        }
        // From the end, since a CR that becomes LF can in turn follow another CR.
        let (mut earlier, mut later) = (self.splices, Vec::<Splice>::new());
        while let Some(splice) = earlier.pop() {
            let Range { start, end } = splice.range;
            let after = match later.last() {
                _ if !splice.text.is_empty() => &splice.text,
                Some(next) if next.range.start == end => &next.text,
                _ => &base[end..],
            };
            let puts_lf = after.starts_with('\n') && !base[start..].starts_with('\n');
            later.push(splice);
            if puts_lf {
                let kept_from = earlier.last().map_or(0, |last| last.range.end);
                let range = kept_from + base[kept_from..start].trim_end_matches('\r').len()..start;
                let text = "\n".repeat(range.len());
                later.extend((!range.is_empty()).then_some(Splice { range, text }));
            }
        }
        let mut safe = Self::default();
        for Splice { range, text } in later.into_iter().rev() {
            safe.push(range, &text);
        }
        safe
    }
}

/// The smallest range that holds `place` and all of `splices`.
pub(super) fn span(place: &Range<usize>, splices: &[Splice]) -> Range<usize> {
    let start = splices
        .first()
        .map_or(place.start, |s| s.range.start.min(place.start));
    let end = splices
        .last()
        .map_or(place.end, |s| s.range.end.max(place.end));
    start..end
}

/// The pieces that `within` consists of once `splices`, which lie inside it, are made.
pub(super) fn pieces<'a>(
    base: &'a str,
    within: Range<usize>,
    splices: &'a [Splice],
) -> impl Iterator<Item = &'a str> {
    let tail = splices.last().map_or(within.start, |last| last.range.end);
    let mut kept_from = within.start;
    let body = splices.iter().flat_map(move |splice| {
        let kept = &base[kept_from..splice.range.start];
        kept_from = splice.range.end;
        [kept, &splice.text]
    });
    body.chain([&base[tail..within.end]])
}
