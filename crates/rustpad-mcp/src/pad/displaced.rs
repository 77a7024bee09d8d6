//! Finds changes that a merge would put in the wrong place.
//!
//! Two edits can miss each other by the byte and still clash: one adds ` DONE` to a task, and the
//! other writes a new task over it. A word belongs to its line, and to the words beside it.

use std::{cmp::Reverse, ops::Range};

use foldhash::{HashMap, HashSet};
use unicode_segmentation::UnicodeSegmentation;

use super::{
    edit::{Edit, Splice},
    text::Lines,
};

/// The share of their words that two lines need in common to pass for one line, moved.
const SAME_LINE: f64 = 0.6;
/// A word on more lines than this says little about where one of them went.
const LINES_PER_WORD: usize = 32;

/// A line that was split into more pieces than this is no longer there.
const MAX_PIECES: usize = 8;

/// Which words must keep a neighbour.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Neighbours {
    OfEveryWord,
    /// Not those that take another word's place.
    OfAddedWords,
}

/// The ranges of `typed` whose line `other` moves or replaces, or whose neighbours it changes.
/// Splices that cut into one of `other` are left out, since they clash anyway.
pub(super) fn displaced(
    base: &str,
    typed: &Edit,
    other: &Edit,
    neighbours: Neighbours,
) -> Vec<Range<usize>> {
    if typed.is_empty() || other.is_empty() {
        return Vec::new();
    }
    let lines = Lines::of(base);
    let apart = typed
        .splices()
        .iter()
        .filter(|splice| !changes(other, &splice.range));
    let contested: Vec<_> = apart
        .flat_map(|splice| anchors(base, splice).map(move |anchor| (splice, anchor)))
        .filter(|(_, anchor)| {
            !other
                .touching(&lines.range(lines.index(anchor.at)))
                .is_empty()
        })
        .collect();
    if contested.is_empty() {
        return Vec::new();
    }

    let result = other.apply(base);
    let rewritten = Rewritten::new(&result, other);
    let mut places = Vec::new();
    for on_line in contested.chunk_by(|(_, a), (_, b)| lines.index(a.at) == lines.index(b.at)) {
        let Some((_, first)) = on_line.first() else {
            continue;
        };
        let line = Line::new(base, lines.range(lines.index(first.at)));
        let mut fates = HashMap::default();
        for (splice, anchor) in on_line {
            let landing = rewritten.line_of(anchor.at, anchor.at == line.range.start);
            let is_scattered = fates.len() >= MAX_PIECES;
            let fate = fates.entry(landing).or_insert_with(|| {
                if is_scattered {
                    Fate::Replaced
                } else {
                    line.fate(landing, &rewritten, typed)
                }
            });
            let needs_neighbour = neighbours == Neighbours::OfEveryWord || splice.range.is_empty();
            let is_displaced = match fate {
                Fate::Same => false,
                Fate::Moved => true,
                _ if anchor.is_line_above => false,
                Fate::Replaced => true,
                Fate::Edited => needs_neighbour && line.loses_neighbours(splice, other),
            };
            if is_displaced {
                places.push(splice.range.clone());
            }
        }
    }
    places
}

/// Whether `edit` removes any of `place`, or inserts inside it.
fn changes(edit: &Edit, place: &Range<usize>) -> bool {
    let cuts = |splice: &Splice| splice.range.start < place.end && place.start < splice.range.end;
    edit.touching(place).iter().any(cuts)
}

/// A point on a line of the base that a splice belongs to.
struct Anchor {
    at: usize,
    /// The splice adds lines of its own below this one.
    is_line_above: bool,
}

fn anchors(base: &str, Splice { range, text }: &Splice) -> impl Iterator<Item = Anchor> {
    let starts_line = |at: usize| at == 0 || base[..at].ends_with('\n');
    let ends_line = |at: usize| at == base.len() || base[at..].starts_with('\n');
    let (start, end) = (range.start, range.end);
    let (first, last, is_line_above) = if !range.is_empty() {
        // A line is untouched if only its line end, or the one before it, is removed.
        let first = (!ends_line(start) || !text.is_empty()).then_some(start);
        let last = (base[range.clone()].contains('\n') && !starts_line(end)).then_some(end);
        (first, last, false)
    } else if starts_line(start) && (text.ends_with('\n') || ends_line(start)) {
        (start.checked_sub(1), None, true)
    } else {
        (
            Some(start),
            None,
            ends_line(start) && text.starts_with('\n'),
        )
    };
    first
        .into_iter()
        .chain(last)
        .map(move |at| Anchor { at, is_line_above })
}

/// What the other side did to a line.
enum Fate {
    Same,
    Edited,
    /// Most of its words are gone.
    Replaced,
    /// A line elsewhere is more like it than the one in its place.
    Moved,
}

/// A line of the base.
struct Line<'a> {
    text: &'a str,
    range: Range<usize>,
    words: Vec<(Range<usize>, &'a str)>,
}

impl<'a> Line<'a> {
    fn new(base: &'a str, range: Range<usize>) -> Self {
        let text = &base[range.clone()];
        let place =
            |(at, word): (usize, &'a str)| (range.start + at..range.start + at + word.len(), word);
        let words = text.unicode_word_indices().map(place).collect();
        Self { text, range, words }
    }

    fn fate(&self, landing: usize, rewritten: &Rewritten<'_>, typed: &Edit) -> Fate {
        if self.words.is_empty() || rewritten.lines.text(landing).trim() == self.text.trim() {
            return Fate::Same;
        }
        let nothing = HashSet::default();
        let in_place = rewritten.words.get(&landing).unwrap_or(&nothing);
        let words = self.words.iter().map(|&(_, word)| word).collect();
        let elsewhere = rewritten.best_likeness(&words, landing);
        if elsewhere >= SAME_LINE && elsewhere > likeness(&words, in_place) {
            return Fate::Moved;
        }
        let untyped = self
            .words
            .iter()
            .filter(|(place, _)| !changes(typed, place));
        let (kept, lost): (Vec<_>, Vec<_>) = untyped.partition(|(_, word)| in_place.contains(word));
        if kept.len() < lost.len() {
            Fate::Replaced
        } else {
            Fate::Edited
        }
    }

    /// Whether the words that `splice` puts on this line would have none of their neighbours left.
    fn loses_neighbours(&self, Splice { range, text }: &Splice, other: &Edit) -> bool {
        let words = &self.words;
        let left = words
            .partition_point(|(word, _)| word.start < range.start)
            .checked_sub(1);
        let left = left
            .and_then(|index| words.get(index))
            .filter(|_| !text.starts_with('\n'));
        let right = words.get(words.partition_point(|(word, _)| word.end <= range.end));
        let right = right.filter(|_| !text.ends_with('\n'));
        let sides = [
            left.map(|(word, _)| word.start..range.start),
            right.map(|(word, _)| range.end..word.end),
        ];
        text.contains(char::is_alphanumeric)
            && sides.iter().any(Option::is_some)
            && sides.iter().flatten().all(|side| changes(other, side))
    }
}

/// The text as the other side left it.
struct Rewritten<'a> {
    lines: Lines<'a>,
    splices: Vec<(&'a Splice, usize)>,
    /// The words of each line that it changed, and the reverse.
    words: HashMap<usize, HashSet<&'a str>>,
    lines_with: HashMap<&'a str, Vec<usize>>,
}

impl<'a> Rewritten<'a> {
    fn new(text: &'a str, edit: &'a Edit) -> Self {
        let (lines, splices) = (Lines::of(text), edit.placed().collect::<Vec<_>>());
        let mut words = HashMap::default();
        let mut lines_with: HashMap<_, Vec<_>> = HashMap::default();
        for &(splice, start) in &splices {
            for index in lines.index(start)..=lines.index(start + splice.text.len()) {
                words.entry(index).or_insert_with(|| {
                    let words: HashSet<_> = lines.text(index).unicode_words().collect();
                    for &word in &words {
                        lines_with.entry(word).or_default().push(index);
                    }
                    words
                });
            }
        }
        Self {
            lines,
            splices,
            words,
            lines_with,
        }
    }

    /// The line on which something typed at the base's byte `at` ends up.
    fn line_of(&self, at: usize, starts_line: bool) -> usize {
        let is_before = |Splice { range, text }: &Splice| {
            let opens_line_below = text.starts_with('\n') && !starts_line;
            range.start < at || (range.end == at && !opens_line_below)
        };
        let (before, _) = self.splices.split_at(
            self.splices
                .partition_point(|(splice, _)| is_before(splice)),
        );
        self.lines
            .index(before.last().map_or(at, |&(splice, start)| {
                at.checked_sub(splice.range.end)
                    .map_or(start, |past| start + splice.text.len() + past)
            }))
    }

    /// How like these words the most similar changed line is, other than `except`.
    fn best_likeness(&self, words: &HashSet<&str>, except: usize) -> f64 {
        let mut votes: HashMap<usize, usize> = HashMap::default();
        for lines in words.iter().filter_map(|word| self.lines_with.get(word)) {
            for &index in lines
                .iter()
                .take(LINES_PER_WORD)
                .filter(|&&index| index != except)
            {
                *votes.entry(index).or_default() += 1;
            }
        }
        let candidates = votes
            .into_iter()
            .filter_map(|(index, votes)| Some((index, votes, self.words.get(&index)?)));
        candidates
            .max_by_key(|&(index, votes, line)| (votes, Reverse(line.len()), index))
            .map_or(0.0, |(.., line)| likeness(words, line))
    }
}

/// The Dice coefficient: 1 for the same words, 0 for none in common.
fn likeness(a: &HashSet<&str>, b: &HashSet<&str>) -> f64 {
    2.0 * a.intersection(b).count() as f64 / (a.len() + b.len()) as f64
}
