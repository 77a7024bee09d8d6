use std::borrow::Cow;

use super::*;
use crate::api::LinkId;

fn keywords(text: &str) -> Keywords {
    Keywords::count(text.split(' '), |word| {
        Cow::Borrowed(word.trim_end_matches('s'))
    })
}

/// Links 1, 2 and so on.
fn table(texts: &[&str]) -> KeywordTable {
    let mut table = KeywordTable::default();
    for (id, text) in (1..).zip(texts) {
        table.set(LinkId(id), keywords(text));
    }
    table
}

fn scores(scores: &[f32]) -> Vec<(LinkId, f32)> {
    (1..).map(LinkId).zip(scores.iter().copied()).collect()
}

fn ids(ranked: &[(LinkId, f32)]) -> Vec<u32> {
    ranked.iter().map(|(id, _)| id.0).collect()
}

fn near(id: u32, cosine: f32) -> (LinkId, Near) {
    let vector = vec![cosine, (1.0 - cosine * cosine).sqrt()];
    (LinkId(id), Near { cosine, vector })
}

#[test]
fn keywords_join_word_forms_and_survive_the_store() {
    assert_eq!(keywords("fern ferns moss"), keywords("moss fern fern"));
    let many = (0..500).map(|n| format!("w{n} ")).collect::<String>() + "fern fern";
    let bytes = keywords(&many).to_bytes();
    assert_eq!(bytes.len(), 256);
    assert_eq!(Keywords::from_bytes(&bytes), keywords(&many));
    let table = table(&[&many, "fern", "w0", "w400"]);
    let found = sharing_keywords(&table, LinkId(1), &|_| true);
    assert_eq!(ids(&found), [2, 3]);
}

#[test]
fn a_rare_shared_word_counts_more_and_filters_bind() {
    let mut table = table(&["fern guide", "fern care", "tax guide", "car guide", "soup"]);
    let like = |table: &KeywordTable, hidden| {
        let by_words = sharing_keywords(table, LinkId(1), &|id| id.0 != hidden);
        ids(&for_link(table, LinkId(1), &by_words, &Nearness::new()))
    };
    assert_eq!(like(&table, 0), [2, 4, 3]);
    assert_eq!(like(&table, 4), [2, 3]);
    table.remove(LinkId(2));
    table.set(LinkId(3), keywords("tax"));
    assert_eq!(like(&table, 0), [4]);
}

#[test]
fn a_link_like_the_leaders_rises_but_never_above_the_best_match() {
    let table = table(&["odd one", "fern moss", "tax form", "fern moss jar"]);
    let ranked = for_question(&table, &scores(&[9.0, 8.9, 5.0, 4.9]), &Nearness::new());
    assert_eq!(ids(&ranked), [1, 2, 4, 3]);
}

#[test]
fn meaning_adds_links_and_does_not_bury_those_it_has_not_read() {
    let table = table(&["fern", "moss", "tax", "car"]);
    let nearness = Nearness::from([near(2, 0.1), near(3, 0.8), near(4, 0.2)]);
    let ranked = for_question(&table, &scores(&[9.0, 1.0]), &nearness);
    assert_eq!(ids(&ranked)[..2], [1, 3]);
    let ranked = for_question(&table, &[], &nearness);
    assert_eq!(ids(&ranked)[0], 3);
    assert!(ranked.iter().all(|(_, score)| score.is_finite()));
    assert_eq!(for_question(&table, &[], &Nearness::new()), []);
}
