use proptest::prelude::*;
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use super::{pad_with, seeded, type_over};
use crate::pad::{
    find::find,
    miss::explain,
    search::{Haystack, replacing},
    text::with_lf,
    version::Version,
};

fn miss(text: &str, search: &str) -> String {
    let miss = explain(&pad_with(text).log, search);
    format!(
        "{}|{}",
        miss.hints.join(" "),
        miss.nearest.unwrap_or_default()
    )
}

#[test]
fn a_search_matches_either_kind_of_line_end() {
    let text = "a\r\nb\r\nc";
    for search in ["b\nc", "b\r\nc"] {
        let matches = Haystack::new(text).candidates(search);
        assert_eq!(
            replacing(text, matches.into_iter().map(|place| (place, "x\r\ny"))).apply(text),
            "a\r\nx\ny"
        );
    }
}

#[test]
fn matches_that_overlap_are_ambiguous() {
    assert_eq!(Haystack::new("\r\naaa").candidates("aa"), [2..4, 3..5]);
    assert_eq!(Haystack::new("aaa").matches("aa").len(), 1);
}

#[test]
fn an_accent_matches_composed_or_not_and_is_never_split_off() {
    let text = "un cafe\u{301}\r\nun CAFÉ 👩\u{200d}💻 cafe";
    let haystack = Haystack::new(text);
    assert_eq!(haystack.matches("café"), haystack.matches("cafe\u{301}"));
    assert_eq!(
        &text[haystack.first("café\nun").unwrap()],
        "cafe\u{301}\r\nun"
    );
    assert_eq!(haystack.first("cafe"), Some(text.len() - 4..text.len()));
    assert_eq!((haystack.first("👩"), haystack.first("💻")), (None, None));
    assert_eq!(find(text, "café", 0, 1_000).total, 2);
    assert!(miss("cafe\u{301}", "cafe").starts_with("It would split a character"));
}

#[test]
fn whole_words_and_lines_narrow_a_search() {
    let text = "let t = 1;\nreturn t_1 + t;\n日本t語";
    let words = Haystack::new(text).whole_words(true);
    assert_eq!(words.matches("t"), [4..5, 24..25, 33..34]);
    assert_eq!(words.matches_on_line("t", 2).pop(), Some(24..25));
    assert_eq!(words.matches_on_line("1;\nreturn", 2).pop(), Some(8..17));
    assert!(words.matches_on_line("t", 4).is_empty());
    assert!(
        Haystack::new("한국어")
            .whole_words(true)
            .first("한국")
            .is_none()
    );
}

#[test]
fn a_line_is_numbered_as_in_results_whatever_the_line_ends() {
    let haystack = Haystack::new("e\u{301}\rone\r\none one\n");
    assert_eq!(haystack.matches_on_line("one", 1).pop(), Some(4..7));
    assert_eq!(haystack.matches_on_line("one", 2), [9..12, 13..16]);
    assert!(haystack.matches_on_line("one", 3).is_empty());
}

#[test]
fn a_miss_shows_the_line_and_what_differs() {
    assert_eq!(
        miss("fn main() {\n\tlet x = 1;\n}", "    let x = 1;"),
        "Only white space differs.|2: \tlet x = 1;\nLine 2 has \"\\t\" (a tab) where the search has \"    \"."
    );
    assert_eq!(
        miss("intro\nIt’s a long way", "It's a long way"),
        "|2: It’s a long way\nLine 2 has \"It’\" (U+2019) where the search has \"It'\"."
    );
    assert!(
        miss("Hello World", "hello world").starts_with("Only letter case differs.|1: Hello World")
    );
    assert_eq!(miss("nothing alike", "zebra crossing"), "|");
}

#[test]
fn a_miss_names_copied_line_numbers() {
    for search in [
        "2: two\n3:   three",
        "     2\ttwo\n     3\t  three",
        "2:4:two\n3-8-  three",
        "2 | two",
        "2→two",
    ] {
        let miss = miss("one\ntwo\n  three", search);
        assert!(
            miss.starts_with("It matches without the line numbers") && miss.contains("|2: two"),
            "{search}: {miss}"
        );
    }
}

#[test]
fn a_miss_says_when_the_text_was_changed() {
    let mut pad = pad_with("We meet on Monday at noon.");
    type_over(&mut pad.log, "Monday", "Friday");
    let hint = format!(
        "It was there in version {}, and has been changed since.",
        Version::of("We meet on Monday at noon.")
    );
    assert_eq!(explain(&pad.log, "meet on Monday at noon").hints, [hint]);
}

#[test]
fn find_lists_lines_with_context_and_offsets() {
    let text = "😀\nÉTÉ\nb\nc\nd\ne\nf\ng\nl'été, l'été\n";
    let found = find(text, "été", 0, 1_000);
    assert_eq!(
        found.listing,
        "1-0-😀\n2:2:ÉTÉ\n3-6-b\n4-8-c\n--\n7-14-f\n8-16-g\n9:18:l'été, l'été\n"
    );
    assert_eq!((found.total, found.next_offset), (3, None));
    assert_eq!(find(text, "été", 0, 1).next_offset, Some(20));
    assert!(find(text, "été", 20, 1).listing.starts_with("7-14-f"));
}

#[test]
fn find_shows_each_match_of_a_long_line() {
    let gap = "x".repeat(5_000);
    let listing = find(
        &format!("{gap}needle{gap}needle{gap}\nafter"),
        "needle",
        0,
        10_000,
    )
    .listing;
    assert_eq!(listing.matches("needle").count(), 2);
    assert!(
        listing.len() < 600 && listing.ends_with("after\n"),
        "{listing}"
    );
}

proptest! {
    #![proptest_config(seeded(2_000))]

    #[test]
    fn a_match_is_whole_characters_that_look_like_the_search(
        text in "(e|é|\u{301}|\u{323}|\r|\n|한|\u{1112}\u{1161}|\u{11ab}|🇩|\u{200d}|\u{212b}){0,12}",
        from in 0..12_usize, length in 1..4_usize
    ) {
        let normal = |text: &str| with_lf(text).nfc().collect::<String>();
        let search: String = text.graphemes(true).skip(from).take(length).collect();
        let matches = Haystack::new(&text).matches(&search.nfd().collect::<String>());
        prop_assert_eq!(matches.is_empty(), search.is_empty());
        let edges: Vec<_> = text.grapheme_indices(true).map(|(at, _)| at).chain([text.len()]).collect();
        for place in matches {
            prop_assert!(edges.contains(&place.start) && edges.contains(&place.end));
            prop_assert_eq!(normal(&text[place]), normal(&search));
        }
    }

    #[test]
    fn any_search_is_matched_or_explained(text in "[aAİß1: \t\r\n😀]{0,30}", search in "[aAİß1: \t\r\n😀]{1,6}") {
        let matches = Haystack::new(&text).candidates(&search);
        for place in &matches {
            prop_assert_eq!(with_lf(&text[place.clone()]), with_lf(&search));
        }
        let found = find(&text, &search, 0, 1_000);
        prop_assert!(matches.is_empty() || (found.total > 0 && found.listing.contains(':')));
        if matches.is_empty() {
            prop_assert!(explain(&pad_with(&text).log, &search).nearest.is_none_or(|lines| !lines.is_empty()));
        }
    }
}
