use super::*;
use crate::api::LinkId;
use crate::library::text_index::{Article, TextIndex};

fn article(id: u32, text: &str) -> Article {
    Article {
        link: LinkId(id),
        updated: None,
        text: text.to_owned(),
    }
}

fn found(index: &TextIndex, library: &Snapshot, query: &str) -> Vec<u32> {
    let query = Query::parse(query).unwrap();
    ranked(library, &query, &index.search(query.terms()).unwrap())
}

#[test]
fn articles_are_found_in_any_script_and_ranked_below_titles() {
    let library = library([
        json!({ "name": "Soil" }),
        json!({}),
        json!({}),
        json!({}),
        json!({}),
    ]);
    let index = TextIndex::default();
    let texts = [
        "Worms like C++. IntroJavaScript rules",
        "Soil, soil and more soil: compost für Gärten.",
        "Good soil is alive. Go and dig with C.",
        "Soiled. 明日の東京都の天気 ภาษาไทยง่าย",
        "京都と東北 Привет, 서울에서",
    ];
    index
        .insert(
            (1..)
                .zip(texts)
                .map(|(id, text)| article(id, text))
                .collect(),
        )
        .unwrap();
    let cases: &[(&str, &[u32])] = &[
        ("soil", &[1, 2, 3, 4]),
        ("\"soil\"", &[1, 2, 3]),
        ("soil worms", &[1]),
        ("soil !compost !東京", &[1, 3]),
        ("GARTEN", &[2]),
        ("\"soil is alive\"", &[3]),
        ("\"alive is soil\"", &[]),
        ("c++", &[1]),
        ("intro javascript script", &[1]),
        ("東京", &[4]),
        ("ไทย", &[4]),
        ("привет 서울", &[5]),
        ("?!", &[]),
    ];
    for (query, expected) in cases {
        assert_eq!(found(&index, &library, query), *expected, "{query}");
    }
}

#[test]
fn a_changed_or_deleted_link_loses_its_old_text() {
    let changed = library([json!({ "updatedAt": "2026-02-01T00:00:00Z" })]);
    let both = library([json!({}), json!({})]);
    let index = TextIndex::default();
    index
        .insert(vec![article(1, "old"), article(2, "old")])
        .unwrap();
    assert!(!index.lacks(&both.links[1]));
    assert!(index.lacks(&changed.links[0]));

    index
        .insert(vec![Article {
            updated: changed.links[0].updated,
            ..article(1, "new")
        }])
        .unwrap();
    index.retain(&changed);
    assert!(!index.lacks(&changed.links[0]));
    assert_eq!(found(&index, &both, "new"), [1]);
    assert!(found(&index, &both, "old").is_empty());
    assert_eq!(
        (index.text(LinkId(1)).as_deref(), index.text(LinkId(2))),
        (Some("new"), None)
    );
}

#[test]
fn many_small_updates_leave_each_link_with_its_latest_text() {
    let library = library(vec![json!({}); 5]);
    let index = TextIndex::default();
    for round in 0..30 {
        index
            .insert(vec![article(1 + round % 5, &format!("draft v{round}x"))])
            .unwrap();
    }
    assert_eq!(found(&index, &library, "draft"), [5, 4, 3, 2, 1]);
    assert_eq!(found(&index, &library, "v25x"), [1]);
    assert!(found(&index, &library, "v24x").is_empty());
}
