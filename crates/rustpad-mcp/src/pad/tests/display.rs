//! What people are shown of an edit: highlights, and the lines of a question.

use super::{pad_with, type_after};
use crate::pad::{
    diff,
    highlight::Highlight,
    log::Author,
    preview::changed_lines,
    search::{Haystack, replacing},
};

#[test]
fn a_highlight_covers_all_that_was_written_in_few_selections() {
    let mut log = pad_with(&"-".repeat(100_000)).log;
    let mut recorder = log.recorder();
    for gap in (0..500).map(|n| if n % 100 == 0 { 10_100 } else { 100 }) {
        recorder.insert("ab").unwrap();
        recorder.keep(gap).unwrap();
    }
    recorder.commit(Author(1)).unwrap();
    drop(recorder);

    let ranges: Vec<_> = Highlight::of_operation(&log, 1).now(&log).collect();
    let text = &log.head().text;
    let covered: String = ranges.iter().map(|range| &text[range.clone()]).collect();
    assert_eq!((ranges.len(), covered.matches("ab").count()), (19, 500));
    assert!(covered.len() < 51_000);
}

#[test]
fn a_highlight_follows_later_edits_and_leaves_out_what_is_typed_after_it() {
    let mut log = pad_with("one two").log;
    let highlight = Highlight::of_passage(&log.head(), 4..7);
    type_after(&mut log, "one", " 😀");
    type_after(&mut log, "two", "!");
    assert_eq!(highlight.now(&log).next(), Some(6..9));
}

#[test]
fn a_preview_shows_the_mangled_word_however_late_it_comes() {
    let text = "t += 1;\n".repeat(30) + "return;\n";
    let places = Haystack::new(&text).matches("t").into_iter();
    let rows = changed_lines(&text, &replacing(&text, places.map(|place| (place, "sum"))));
    assert_eq!(rows[..2], ["1 - t += 1;", "1 + sum += 1;"]);
    assert_eq!(rows[8..], ["31 - return;", "31 + resumurn;"]);
}

#[test]
fn a_preview_shows_whole_lines_once_and_a_long_line_at_its_change() {
    let preview = |old: &str, new: &str| changed_lines(old, &diff::edit(old, new));
    assert_eq!(preview("a\nb\nc\n", "a\nc\nd\n"), ["2 - b", "3 + d"]);
    let lead = "word ".repeat(100);
    let rows = preview(&format!("{lead}fox"), &format!("{lead}dog"));
    assert!(
        rows[0].len() < 60 && rows[0].ends_with("fox") && rows[1].ends_with("dog"),
        "{rows:?}"
    );
}
