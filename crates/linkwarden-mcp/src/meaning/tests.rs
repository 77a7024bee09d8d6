use proptest::{prelude::*, test_runner::RngSeed};

use super::{
    choice::Choice,
    model::unit,
    passages::split,
    signs::{self, Probe},
};

#[test]
fn the_variable_takes_what_people_type() {
    let folder_name = |value: &str| match Choice::parse(value) {
        Ok(Some(Choice::Hub(model))) => Ok(model.folder_name()),
        other => Err(other.is_ok()),
    };
    let default = folder_name("default").unwrap();
    assert!(default.starts_with("Xenova+all-MiniLM-L6-v2@751bff37"));
    for same in [
        "Default",
        "Xenova/all-MiniLM-L6-v2",
        "https://huggingface.co/Xenova/all-MiniLM-L6-v2/",
    ] {
        assert_eq!(folder_name(same), Ok(default.clone()));
    }
    assert_eq!(
        folder_name("https://huggingface.co/a/b.c").unwrap(),
        "a+b.c@main"
    );
    assert_eq!(folder_name("a/b@v1.2").unwrap(), "a+b@v1.2");
    assert_eq!(Choice::parse("None").unwrap(), None);
    for wrong in [
        "minilm",
        "/no/folder",
        "./absent",
        "a/..",
        "a/b/c",
        "a/b@../c",
        "a/b?x",
        "~/absent",
    ] {
        assert_eq!(folder_name(wrong), Err(false), "{wrong}");
    }
    assert!(matches!(
        Choice::parse("src/meaning"),
        Ok(Some(Choice::Folder(_)))
    ));
}

#[test]
fn passages_end_with_sentences() {
    let text = "One sentence of exactly eight words is here. ".repeat(40);
    let pieces: Vec<_> = split(&text, 64, |piece| piece.split(' ').count()).collect();
    assert!(pieces.len() > 4);
    assert!(
        pieces
            .into_iter()
            .all(|bytes| text[bytes].ends_with("here."))
    );
}

#[test]
fn signs_rank_a_near_vector_above_a_far_one() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut vector = || unit((0..100).map(|_| random.f32() - 0.5).collect());
    let (sought, far) = (vector(), vector());
    let near = sought
        .iter()
        .zip(vector())
        .map(|(a, b)| a + b)
        .collect::<Vec<_>>();
    let score = |vector: &[f32]| Probe::new(&sought).score(&signs::of(vector).collect::<Vec<_>>());
    assert!(score(&sought) > score(&near) && score(&near) > score(&far));
    assert_eq!(signs::of(&sought).count(), signs::width(100));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn passages_fit_and_lose_only_white_space(text in "[a-c 太空。.\n\u{c}é😀]{0,2000}") {
        let count = |piece: &str| piece.chars().count();
        let pieces: Vec<_> = split(&text, 80, count).map(|bytes| &text[bytes]).collect();
        prop_assert!(pieces.iter().all(|piece| (1..=80).contains(&count(piece))));
        let visible = |text: &str| text.split_whitespace().collect::<String>();
        prop_assert_eq!(visible(&pieces.concat()), visible(&text));
    }
}
