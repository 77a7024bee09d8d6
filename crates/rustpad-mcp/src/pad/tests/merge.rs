use proptest::prelude::*;

use super::{keystrokes, pad_with, seeded, splice, splice_somewhere, texts, type_after, type_over};
use crate::pad::{
    diff,
    draft::{Draft, Earlier, OnOverlap, Stale},
    log::Log,
};

/// The text after rewriting `base` to `ours` while someone does `theirs`, or the lines refused.
fn merged(
    base: &str,
    ours: &str,
    on_overlap: OnOverlap,
    theirs: impl FnOnce(&mut Log),
) -> Result<String, String> {
    let mut log = pad_with(base).log;
    let draft = Draft::rewrite(Earlier::InLog(log.head()), ours, on_overlap);
    theirs(&mut log);
    match draft.rebase(&log) {
        Ok(change) => Ok(change.edit.apply(&log.head().text)),
        Err(Stale::Overlap(lines)) => Err(lines),
        Err(Stale::BaseGone) => panic!("the base is in the log"),
    }
}

pub(super) fn strictly(
    base: &str,
    ours: &str,
    theirs: impl FnOnce(&mut Log),
) -> Result<String, String> {
    merged(base, ours, OnOverlap::Refuse, theirs)
}

#[test]
fn changes_to_different_words_of_a_line_merge() {
    let result = strictly("the quick brown fox", "the quick brown dog", |log| {
        type_over(log, "quick", "slow")
    });
    assert_eq!(result.unwrap(), "the slow brown dog");
    assert_eq!(
        strictly("a red fox", "a big fox", |log| type_after(
            log, "fox", " runs"
        ))
        .unwrap(),
        "a big fox runs"
    );
}

#[test]
fn two_changes_to_one_word_overlap() {
    assert_eq!(
        strictly("x\na fox", "x\na dog", |log| type_over(log, "fox", "cat")).unwrap_err(),
        "2: a cat"
    );
    assert_eq!(
        strictly("a fox", "a dog", |log| type_after(log, "fox", "es")).unwrap_err(),
        "1: a foxes"
    );
    assert!(
        strictly("a fox runs", "a dog runs", |log| type_over(
            log, "a fox ", ""
        ))
        .is_err()
    );
    assert!(
        strictly("a\nfox runs\nb", "a\nb", |log| type_after(
            log, "fox", " never"
        ))
        .is_err()
    );
}

#[test]
fn typing_at_the_edge_of_a_removed_line_overlaps() {
    let at_the_end = |log: &mut Log| type_after(log, "fox", " runs");
    assert_eq!(
        strictly("a\nfox", "a", at_the_end).unwrap_err(),
        "1: a\n2: fox runs"
    );
    let at_the_start = |log: &mut Log| type_after(log, "a\n", "The ");
    assert!(strictly("a\nfox\nb", "a\nb", at_the_start).is_err());

    let on_the_next = |log: &mut Log| type_after(log, "fox\n", "The ");
    assert_eq!(
        strictly("a\nfox\nb", "a\nb", on_the_next).unwrap(),
        "a\nThe b"
    );
    let on_a_new_one = |log: &mut Log| type_after(log, "fox", "\nb");
    assert_eq!(strictly("a\nfox", "a", on_a_new_one).unwrap(), "a\nb");
}

#[test]
fn a_repeated_rewrite_does_not_add_again_a_line_that_was_edited_since() {
    let written = |log: &mut Log| type_after(log, "a\n", "buy milk\n");
    let repeat = |theirs: &dyn Fn(&mut Log)| strictly("a\nb", "a\nbuy milk\nb", theirs);
    assert_eq!(repeat(&written).unwrap(), "a\nbuy milk\nb");
    let refusal = repeat(&|log| {
        written(log);
        type_over(log, "milk", "bread");
    });
    assert_eq!(refusal.unwrap_err(), "2: buy bread");
}

#[test]
fn lines_added_at_one_place_are_kept_whole() {
    assert_eq!(
        strictly("a\n", "a\nours\n", |log| type_after(log, "a\n", "typi")).unwrap(),
        "a\nours\ntypi"
    );
    assert_eq!(
        strictly("typ", "typ\nours", |log| type_after(log, "typ", "ing")).unwrap(),
        "typing\nours"
    );
    assert!(strictly("a", "a ours", |log| type_after(log, "a", " theirs")).is_err());
}

#[test]
fn a_change_that_both_made_is_made_once() {
    let fix = |log: &mut Log| type_over(log, "eh", "he");
    assert_eq!(
        strictly("teh fox\nend", "the fox\nEND", fix).unwrap(),
        "the fox\nEND"
    );
    let add_line = |log: &mut Log| type_after(log, "a", "\nb");
    assert_eq!(
        strictly("a\nc\nd\n", "a\nb\nc\nD\n", add_line).unwrap(),
        "a\nb\nc\nD\n"
    );
    assert!(strictly("a\n", "a\nb\nc\n", |log| type_after(log, "a\n", "b\n")).is_err());
}

#[test]
fn the_same_addition_is_not_doubled_when_it_is_made_from_another_place() {
    let add_word = |log: &mut Log| type_after(log, "is", " very");
    assert_eq!(
        strictly("it is good\nend", "it is very good\nEND", add_word).unwrap(),
        "it is very good\nEND"
    );
    let add_line = |log: &mut Log| type_after(log, "a", "\nb");
    assert_eq!(strictly("x a\n", "y a\nb\n", add_line).unwrap(), "y a\nb\n");
    let add_more = |log: &mut Log| type_after(log, "a\n", "b\nc");
    assert!(strictly("x a\n", "y a\nb\n", add_more).is_err());
    let add_item = |log: &mut Log| type_after(log, "\n", "- a\n");
    assert!(strictly("\n- b\n", "\n- a\n- B\n", add_item).is_err());
}

#[test]
fn pasting_over_everything_changes_only_what_differs() {
    let paste = |log: &mut Log| type_over(log, "one\ntwo\nthree", "ONE\ntwo\nthree");
    assert_eq!(
        strictly("one\ntwo\nthree", "one\ntwo\nTHREE", paste).unwrap(),
        "ONE\ntwo\nTHREE"
    );
}

#[test]
fn an_approved_rewrite_keeps_new_typing_but_not_a_rival_replacement() {
    let keep_both =
        |ours, theirs: fn(&mut Log)| merged("one two", ours, OnOverlap::KeepBoth, theirs);
    assert_eq!(
        keep_both("", |log| type_after(log, "one", " more")).unwrap(),
        " more"
    );
    assert_eq!(
        keep_both("new", |log| type_after(log, "two", "\nline")).unwrap(),
        "new\nline"
    );
    assert!(keep_both("one dog", |log| type_over(log, "two", "cat")).is_err());
}

#[test]
fn a_rewrite_replaces_all_of_a_pad_with_crlf() {
    let mut log = pad_with("one\r\ntwo\r\nthree").log;
    let draft = Draft::rewrite(
        Earlier::InLog(log.head()),
        "ONE\r\ntwo\r\nthree",
        OnOverlap::Refuse,
    );
    type_over(&mut log, "three", "3");
    let change = draft.rebase(&log).unwrap();
    let [splice] = change.edit.splices() else {
        panic!("{change:?}")
    };
    assert_eq!(
        (splice.range.clone(), splice.text.as_str()),
        (0..11, "ONE\ntwo\n3")
    );
}

proptest! {
    #![proptest_config(seeded(2_000))]

    #[test]
    fn a_merge_keeps_what_they_typed_and_adds_ours_once(
        base in texts(), ours in "(a|b|ab| |\n|😀|O){0,24}", keys in keystrokes()
    ) {
        let mut typed = String::new();
        let result = merged(&base, &ours, OnOverlap::KeepBoth, |log| {
            for ((at, removed, _), key) in keys.iter().zip('0'..) {
                splice_somewhere(log, *at, removed / 3, &key.to_string());
            }
            typed = log.head().text.clone();
        });
        if let Ok(result) = result {
            let theirs = |text: &str| text.chars().filter(|c| ('0'..'A').contains(c)).collect::<String>();
            prop_assert_eq!(theirs(&result), theirs(&typed));
            prop_assert_eq!(result.matches('O').count(), ours.matches('O').count());
        }
    }

    #[test]
    fn a_clean_merge_has_each_sides_words_whole(
        words in prop::collection::vec(("( |\n)", "[kkkrdia]", "[kkkkkrdia]"), 1..6)
    ) {
        // Each side keeps, replaces or deletes each word, or adds one before or after it.
        let edited = |side: char, n: usize, blank: &str, action: &str| match action {
            "r" => format!("{side}{n}{blank}"),
            "d" => String::new(),
            "i" => format!("{side}{n}{blank}w{n}{blank}"),
            "a" => format!("w{n}{blank}{side}{n}{blank}"),
            _ => format!("w{n}{blank}"),
        };
        let (mut base, mut ours, mut theirs) = (String::new(), String::new(), String::new());
        for (n, (blank, our, their)) in words.iter().enumerate() {
            base += &edited('w', n, blank, "k");
            ours += &edited('o', n, blank, our);
            theirs += &edited('t', n, blank, their);
        }
        let [base, ours, theirs] = [&base, &ours, &theirs].map(|text| text.trim_end());
        if let Ok(result) = strictly(base, ours, |log| type_over(log, base, theirs)) {
            let both = ours.split_whitespace().filter(|word| word.starts_with('o') || theirs.contains(word));
            let added = theirs.split_whitespace().filter(|word| word.starts_with('t'));
            let mut expected: Vec<_> = both.chain(added).collect();
            let mut found: Vec<_> = result.split_whitespace().collect();
            expected.sort_unstable();
            found.sort_unstable();
            prop_assert_eq!(found, expected, "{:?}", (base, ours, theirs, &result));
        }
    }

    #[test]
    fn a_repeated_rewrite_doubles_no_word(base in texts(), ours in texts()) {
        let [base, ours] = [base, ours].map(|text| format!("top of the pad\nnext\n{text}"));
        let result = strictly(&base, &ours, |log| {
            for change in diff::edit(&base, &ours).splices().iter().rev() {
                let chars = |bytes| base[..bytes].chars().count();
                let (start, end) = (chars(change.range.start), chars(change.range.end));
                splice(log, 2, start, end - start, &change.text);
            }
            type_over(log, "top", "TOP");
        });
        if let Ok(result) = result {
            let letters = |text: &str| text.replace(|c: char| !c.is_alphanumeric(), "");
            prop_assert_eq!(letters(&result), letters(&ours.replacen("top", "TOP", 1)));
        }
    }

    #[test]
    fn a_merge_with_one_idle_side_gives_the_other(base in texts(), ours in texts(), keys in keystrokes()) {
        prop_assert_eq!(strictly(&base, &ours, |_| {}), Ok(ours));
        let mut typed = String::new();
        let result = strictly(&base, &base, |log| {
            keys.iter().for_each(|(at, removed, inserted)| splice_somewhere(log, *at, *removed, inserted));
            typed = log.head().text.clone();
        });
        prop_assert_eq!(result, Ok(typed));
    }
}
