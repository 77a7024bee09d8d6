use proptest::prelude::*;

use super::{keystrokes, pad_with, seeded, splice, splice_somewhere, texts, type_over};
use crate::pad::{
    log::{Author, Log, NotFound},
    people::Cursor,
    runs,
    version::Version,
};

#[test]
fn the_newest_match_of_a_version_counts() {
    let mut log = pad_with("fox").log;
    for (old, new) in [("fox", "dog"), ("dog", "fox"), ("fox", "cat")] {
        type_over(&mut log, old, new);
    }
    assert_eq!(log.find(Version::of("fox")).unwrap().revision, 3);
    assert_eq!(log.find(Version::of("")).unwrap().revision, 0);
    assert_eq!(log.find(Version::of("hen")).unwrap_err(), NotFound::Absent);
}

#[test]
fn every_text_of_a_long_log_can_be_read_back() {
    let mut random = fastrand::Rng::with_seed(1);
    let (mut log, mut text, mut caret) = (Log::default(), Vec::new(), 0_usize);
    let mut texts = Vec::new();
    let mut recorder = log.recorder();
    for revision in 1..=20_000 {
        // Mostly near the last edit, as people type, and now and then a long passage.
        let stride = [0, 0, 0, 3, 120, 5_000][random.usize(..6)];
        caret = random.usize(caret.saturating_sub(stride)..=caret + stride);
        caret = caret.min(text.len());
        let length = if random.u8(..) == 0 { 900 } else { 2 };
        let removed = random.usize(..=length).min(text.len() - caret);
        let inserted =
            ["a", "a", "bc", "é", "😀"][random.usize(..5)].repeat(random.usize(..=length));

        recorder.keep(caret as u64).unwrap();
        recorder.insert(&inserted).unwrap();
        recorder.remove(removed as u64).unwrap();
        recorder
            .keep((text.len() - caret - removed) as u64)
            .unwrap();
        recorder.commit(Author(1)).unwrap();
        text.splice(caret..caret + removed, inserted.chars());
        caret += inserted.chars().count();
        if revision % 1_000 == 0 {
            texts.push((revision, String::from_iter(&text)));
        }
    }
    drop(recorder);

    let mut rewind = log.rewind();
    for (revision, text) in texts.into_iter().rev() {
        assert_eq!(log.at(revision).text, text);
        assert_eq!(*rewind.back_to(revision), text);
    }
}

#[test]
fn a_log_continues_only_its_own_past() {
    let log = |texts: &[(u64, &str)]| {
        let mut log = Log::default();
        texts
            .iter()
            .for_each(|&(author, text)| splice(&mut log, author, 0, 0, text));
        log
    };
    let earlier = log(&[(0, "a")]);
    assert!(log(&[(0, "a"), (1, "b")]).continues(&earlier));
    for other in [log(&[]), log(&[(0, "b")]), log(&[(1, "a")])] {
        assert!(!other.continues(&earlier));
    }
    assert!(!log(&[(u64::MAX, "a")]).continues(&log(&[])));
}

#[test]
fn a_wipe_stands_apart_from_its_authors_typing_and_stays_listed() {
    let text = "what one person typed, letter by letter, and then wiped";
    for by_backspace in [false, true] {
        let mut log = Log::default();
        text.char_indices()
            .for_each(|(at, c)| splice(&mut log, 1, at, 0, &c.to_string()));
        match by_backspace {
            true => (0..text.len())
                .rev()
                .for_each(|at| splice(&mut log, 1, at, 1, "")),
            false => splice(&mut log, 1, 0, text.len(), ""),
        }
        (0..50).for_each(|at| splice(&mut log, 2 + at as u64 % 2, at, 0, "x"));

        let (listed, total) = runs::recent(&log);
        let runs::Listed {
            run: wipe,
            before,
            after,
        } = listed.last().unwrap();
        assert_eq!((listed.len(), total), (21, 52));
        assert_eq!(
            (wipe.is_wipe(), wipe.author, *before, *after),
            (true, Author(1), Version::of(text), Version::of(""))
        );
    }
}

#[test]
fn a_selection_moves_with_edits_and_stays_inside_the_text() {
    let mut pad = pad_with("alpha beta");
    pad.people.name(Author(1), "Ada").unwrap();
    pad.people
        .place(
            Author(1),
            Cursor {
                caret: Some(500),
                selections: vec![(10, 6)],
            },
        )
        .unwrap();
    type_over(&mut pad.log, "alpha", "😀😀");
    pad.people.follow(&pad.log, 1, tokio::time::Instant::now());

    let text = &pad.log.head().text;
    let (.., cursor) = pad.people.named().next().unwrap();
    assert_eq!(&text[cursor.selections_in(text).next().unwrap()], "beta");
    assert_eq!(cursor.caret_in(text), Some(text.len()));
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn every_earlier_text_can_be_found_and_leads_to_the_present(start in texts(), keys in keystrokes()) {
        let mut log = pad_with(&start).log;
        let mut history = vec![log.head()];
        for (at, removed, inserted) in keys {
            splice_somewhere(&mut log, at, removed, &inserted);
            history.push(log.head());
        }
        for earlier in history {
            prop_assert_eq!(&log.at(earlier.revision).text, &earlier.text);
            prop_assert_eq!(&log.find(earlier.version).unwrap().text, &earlier.text);
            prop_assert_eq!(&log.edit_between(&earlier, &log.head()).apply(&earlier.text), &log.head().text);
        }
    }
}

#[test]
fn an_operation_that_does_not_fit_leaves_no_trace() {
    let mut log = pad_with("abc").log;
    let mut recorder = log.recorder();
    recorder.insert("x").unwrap();
    recorder.remove(2).unwrap();
    assert!(recorder.commit(Author(1)).is_err());
    drop(recorder);
    assert_eq!(log.head().text, "abc");
    assert!(pad_with("abc").log.continues(&log));
}

#[test]
fn only_replacing_everything_mends_a_pad_that_had_crlf() {
    let mut log = pad_with("a\r\nb").log;
    type_over(&mut log, "\r", "");
    assert!(log.needs_mending());
    type_over(&mut log, "a\nb", "a\nb");
    assert!(!log.needs_mending());
}

#[test]
fn the_search_for_a_version_gives_up_among_many_texts_as_long() {
    let mut log = pad_with("a").log;
    (0..10).for_each(|_| splice(&mut log, 1, 0, 1, "b"));
    assert_eq!(
        log.find_within(Version::of("a"), 1_000).unwrap_err(),
        NotFound::TooFarBack
    );
    assert_eq!(log.find(Version::of("a")).unwrap().revision, 1);
}
