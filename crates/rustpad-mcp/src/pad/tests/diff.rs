use proptest::prelude::*;

use super::{seeded, texts};
use crate::pad::{
    diff::{edit, unified},
    edit::Edit,
    text::has_crlf,
};

fn changes(old: &str, new: &str) -> Vec<(String, String)> {
    let edit = edit(old, new);
    assert_eq!(edit.apply(old), new);
    edit.splices()
        .iter()
        .map(|splice| (old[splice.range.clone()].to_owned(), splice.text.clone()))
        .collect()
}

fn pairs<const N: usize>(pairs: [(&str, &str); N]) -> Vec<(String, String)> {
    pairs
        .map(|(old, new)| (old.to_owned(), new.to_owned()))
        .into()
}

#[test]
fn an_edit_goes_down_to_words() {
    assert_eq!(
        changes("the quick fox\njumps\n", "the quack fox\njumps\n"),
        pairs([("quick", "quack")])
    );
    assert_eq!(
        changes("a big red fox", "a small grey fox"),
        pairs([("big red", "small grey")])
    );
    assert_eq!(
        changes("one\nthree\n", "one\ntwo\nthree\n"),
        pairs([("", "two\n")])
    );
    assert_eq!(changes("one two", "one two three"), pairs([("", " three")]));
    assert_eq!(
        changes("今天天气很好", "今天天气不好"),
        pairs([("很", "不")])
    );
    assert_eq!(changes("😀 é", "😁 è"), pairs([("😀 é", "😁 è")]));
}

#[test]
fn distant_changes_stay_small_in_a_repetitive_text() {
    let line = "the same line\n";
    let new = format!(
        "first\n{}the odd line\n{}last\n",
        line.repeat(9_000),
        line.repeat(8_999)
    );
    let size = edit(&line.repeat(18_000), &new).size(&line.repeat(18_000));
    assert!(size.removed + size.inserted < 100, "{size:?}");

    let run = "x".repeat(100_000);
    let old = format!("{run}a{run}");
    assert!(edit(&old, &format!("{run}b{run}")).size(&old).removed < 100);
}

#[test]
fn a_block_longer_than_a_window_is_one_insertion() {
    let numbered =
        |range: std::ops::Range<usize>| range.map(|n| format!("line {n}\n")).collect::<String>();
    let (start, block, end) = (
        numbered(0..500),
        numbered(5_000..6_000),
        numbered(500..1_000),
    );
    let (old, new) = (
        format!("a\n{start}{end}y\n"),
        format!("b\n{start}{block}{end}z\n"),
    );
    assert_eq!(
        changes(&old, &new),
        pairs([("a", "b"), ("", &block), ("y", "z")])
    );
}

#[test]
fn the_largest_unrelated_texts_get_a_true_edit() {
    let noise = |mut state: u64, alphabet: &[u8]| -> String {
        let mut next = || {
            state = state
                .wrapping_mul(6_364_136_223_846_793_005)
                .wrapping_add(1);
            char::from(alphabet[(state >> 33) as usize % alphabet.len()])
        };
        (0..256 * 1024).map(|_| next()).collect()
    };
    for alphabet in [&b"ab\n"[..], b"abcdefghijklmnop    \n"] {
        let (old, new) = (noise(1, alphabet), noise(2, alphabet));
        assert!(edit(&old, &new).apply(&old) == new);
    }
}

#[test]
fn a_unified_diff_has_context_and_true_ranges() {
    let old = "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12";
    let new = "1\ntwo\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12\n";
    let expected = "@@ -1,5 +1,5 @@\n 1\n-2\n+two\n 3\n 4\n 5\n\
        @@ -9,4 +9,4 @@\n 9\n 10\n 11\n-12\n\\ No newline at end of file\n+12\n";
    assert_eq!(unified(old, new), expected);
    assert_eq!(unified("", "a\n"), "@@ -0,0 +1,1 @@\n+a\n");
    assert_eq!(unified(old, old), "");
}

#[test]
fn no_edit_joins_a_lone_cr_to_a_line_end() {
    for (base, range, text, result) in [
        ("a\r", 2..2, "\nb", "a\n\nb"),
        ("a\r\rx\n", 3..4, "", "a\n\n\n"),
    ] {
        let edited = Edit::single(range, text).without_new_crlf(base).apply(base);
        assert!(!has_crlf(&edited));
        assert_eq!(edited, result);
    }

    let (base, mut removals) = ("\ra\ra\n", Edit::single(1..2, ""));
    removals.push(3..4, "");
    assert_eq!(removals.without_new_crlf(base).apply(base), "\n\n\n");
}

proptest! {
    #![proptest_config(seeded(1_000))]

    #[test]
    fn an_edit_gives_the_new_text_however_few_splices_it_may_have(old in texts(), new in texts(), max in 1..4_usize) {
        let edit = edit(&old, &new);
        prop_assert_eq!(&edit.apply(&old), &new);
        let splices = edit.splices().len();
        let joined = edit.in_at_most(max, &old, &[0]);
        prop_assert_eq!(joined.splices().len(), splices.min(max));
        prop_assert_eq!(joined.apply(&old), new);
    }
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn an_edit_across_many_windows_gives_the_new_text(
        old in prop::collection::vec(0..900_u32, 0..1_500),
        new in prop::collection::vec(0..900_u32, 0..1_500),
        kinds in 2..900_u32,
    ) {
        let text = |lines: Vec<u32>| lines.iter().map(|n| format!("{}\n", n % kinds)).collect::<String>();
        let (old, new) = (text(old), text(new));
        prop_assert!(edit(&old, &new).apply(&old) == new);
    }
}
