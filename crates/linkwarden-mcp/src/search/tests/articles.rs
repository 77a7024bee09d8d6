use super::*;

fn with_articles(articles: &[(&str, &str)]) -> View {
    let mut view = library(
        articles
            .iter()
            .map(|(name, text)| json!({ "name": name, "textContent": text })),
    );
    view.texts = &[Field::Text];
    view
}

#[test]
fn articles_are_found_in_any_script_and_ranked_below_titles() {
    let texts = [
        "Worms like C++. IntroJavaScript rules, not ASP.NET",
        "Soil, soil and more soil: compost für Gärten.",
        "Good soil is alive. Go and dig with C, and a safety net.",
        "Soiled. 明日の東京都の天気 ภาษาไทยง่าย",
        "京都と東北 Привет, 서울에서",
    ];
    let library = with_articles(&Vec::from_iter(
        ["Soil", "", "", "", ""].into_iter().zip(texts),
    ));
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
        (".NET", &[1]),
        ("net worms", &[1]),
        ("worms OR \"soil and\" soil !compost", &[1]),
        ("?!", &[]),
    ];
    for (query, expected) in cases {
        assert_eq!(found(&library, query), *expected, "{query}");
    }
}

#[test]
fn the_closest_links_forgive_forms_stop_words_typos_and_missing_spaces() {
    let library = with_articles(&[
        ("How to Build a Terrarium", "Moss and gravel."),
        ("An article about that", "Buildings of Rome."),
        ("在太空中能喝酒吗", ""),
        ("Watch a web-site", "Happiness is a safety net."),
        ("Families", "They were hoping."),
    ]);
    for (query, first) in [
        ("that article about building a terrarium", 1),
        ("building terrariums", 1),
        ("terarium", 1),
        ("太空喝酒", 3),
        ("websites", 4),
        ("Why happy?", 4),
        ("family hopes", 5),
        ("gravl?", 1),
    ] {
        let answer = answer(&library, query);
        assert_eq!(
            (answer.total, ids(&answer.closest).first()),
            (Some(0), Some(&first)),
            "{query}"
        );
    }
    assert!(answer(&library, ".NET").closest.is_empty());
    assert!(
        answer(&library, "https://terrarium.example/build")
            .closest
            .is_empty()
    );
}

#[test]
fn filters_negations_and_phrases_bind_the_closest_links() {
    let library = library([
        json!({ "name": "Heat pumps in frost", "tags": tags(&["home"]) }),
        json!({ "name": "Pumping heat", "textContent": "A noisy fan." }),
        json!({ "name": "A pump for the pond", "collectionId": 3 }),
    ]);
    for (query, expected) in [
        ("heating pumped", vec![1, 2, 3]),
        ("heating pumped tag:home", vec![1]),
        ("heating pumped !noisy !collection:home", vec![1]),
        ("heating \"noisy fan\"", vec![2]),
        ("heat pump", vec![3]),
    ] {
        let mut closest = ids(&answer(&library, query).closest);
        closest.sort_unstable();
        assert_eq!(closest, expected, "{query}");
    }
}

#[test]
fn a_passage_shows_where_the_words_stand_together_and_stays_on_its_page() {
    let filler = "Rates were not the subject here. ".repeat(20);
    let pdf = format!("{filler}\u{c}{filler}\u{c}Interest rates rose.\u{c}{filler}");
    let cjk = format!("{0}東京都{0}", "あ".repeat(300));
    let library = with_articles(&[
        ("", &pdf),
        ("", &format!("{filler}Our interest in rates. {filler}")),
        ("", &cjk),
    ]);

    let links = answer(&library, "interest rates").links.unwrap();
    let shown = |id| {
        links
            .iter()
            .find(|link| link.id.0 == id)
            .map(|link| (link.passage.clone().unwrap(), link.page))
            .unwrap()
    };
    assert_eq!(shown(1), ("Interest rates rose.".to_owned(), Some(3)));
    let (passage, page) = shown(2);
    assert!(
        passage.starts_with('…')
            && passage.contains("Our interest in rates.")
            && passage.len() < 180
            && page.is_none(),
        "{passage}"
    );
    let passage = answer(&library, "東京")
        .links
        .unwrap()
        .remove(0)
        .passage
        .unwrap();
    assert!(
        passage.contains("あ東京都あ") && passage.chars().count() < 170,
        "{passage}"
    );
}
