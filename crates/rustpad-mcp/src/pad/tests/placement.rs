//! Where a merge puts the words that people typed.

use proptest::prelude::*;

use super::{merge::strictly, seeded, type_after, type_over};

const TASKS: &str = "- buy milk\n- call Bob today\n- book the room\n";

fn mark_second(ours: &str) -> Result<String, String> {
    strictly(TASKS, ours, |log| type_after(log, "Bob today", " DONE"))
}

#[test]
fn a_word_never_lands_on_a_line_that_took_the_place_of_its_own() {
    for ours in [
        "- buy milk\n- water the plants\n- book the room\n- call Bob today\n",
        "- buy milk\n- call Sue today\n- book the room\n- call Bob today\n",
        "- buy milk\n- email Sue today\n- book the room\n",
        "- buy milk\n- call Bob tomorrow\n- book the room\n",
    ] {
        assert_eq!(
            mark_second(ours).unwrap_err(),
            "2: - call Bob today DONE",
            "{ours}"
        );
    }
}

#[test]
fn a_word_stays_on_a_line_that_was_only_edited() {
    assert_eq!(
        mark_second("Tasks\n* buy milk\n* phone Bob today\n* call Sue\n* book the room\n").unwrap(),
        "Tasks\n* buy milk\n* phone Bob today DONE\n* call Sue\n* book the room\n"
    );
}

#[test]
fn a_note_does_not_stay_behind_when_the_line_above_it_moves() {
    let ours = "- buy milk\n- call Sue today\n- book the room\n- call Bob today\n";
    assert!(
        strictly(TASKS, ours, |log| type_after(
            log,
            "today",
            "\n  about the lease"
        ))
        .is_err()
    );
}

#[test]
fn our_word_does_not_land_on_a_line_that_someone_typed_over() {
    let ours = TASKS.replace("today", "today DONE");
    assert!(strictly(TASKS, &ours, |log| type_over(log, "call Bob", "email Sue")).is_err());
}

/// Lines that start and end alike, as the items of a list do.
fn line(number: usize, (first, last): (u8, u8)) -> String {
    format!("- a{first} b{number} z{last}")
}

proptest! {
    #![proptest_config(seeded(4_000))]

    #[test]
    fn a_typed_word_ends_up_beside_the_words_that_it_was_typed_beside(
        shapes in prop::collection::vec((0..2_u8, 0..2_u8), 2..6),
        moves in prop::collection::vec(("[msrRid]", 0..6_usize, 0..6_usize, (0..2_u8, 0..2_u8)), 1..4),
        (typed_on, after_word) in (0..6_usize, 1..5_usize),
        ends in ("\n?", "\n?"),
    ) {
        let lines: Vec<_> = shapes.iter().enumerate().map(|(n, &shape)| line(n, shape)).collect();
        let mut ours = lines.clone();
        for (n, (action, a, b, shape)) in moves.into_iter().enumerate() {
            let (a, b, new) = (a % ours.len(), b % ours.len(), line(10 + n, shape));
            match action.as_str() {
                "m" => { let moved = ours.remove(a); ours.insert(b, moved); }
                "s" => ours.swap(a, b),
                "r" => ours[a] = new,
                "R" => { let moved = std::mem::replace(&mut ours[a], new); ours.insert(b, moved); }
                "d" if ours.len() > 1 => drop(ours.remove(a)),
                _ => ours.insert(a, new),
            }
        }
        let target = &lines[typed_on % lines.len()];
        let mut words: Vec<_> = target.split(' ').collect();
        words.insert(after_word, "TYPED");
        let typed = words.join(" ");
        let (base, text) = (lines.join("\n") + &ends.0, ours.join("\n") + &ends.1);

        if let Ok(result) = strictly(&base, &text, |log| type_over(log, target, &typed)) {
            let landed = result.lines().find(|line| line.contains("TYPED")).unwrap();
            if ours.contains(target) {
                prop_assert_eq!(&result, &text.replace(target, &typed));
            } else {
                // Its line was reworded, and kept the neighbour and most of the other words.
                let beside = |pair: &[&str]| pair.contains(&"TYPED") && pair[0] != "-" && landed.contains(&pair.join(" "));
                let kept = words.iter().filter(|word| landed.split(' ').any(|other| other == **word));
                prop_assert!(words.windows(2).any(beside) && kept.count() >= 4, "{}", landed);
            }
        }
    }
}
