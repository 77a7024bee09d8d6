use proptest::prelude::*;

use super::*;
use crate::library::fold::fold;
use crate::library::query::Test;
use crate::library::spelling::nearest;

/// Text that is mostly made of the language's own pieces.
fn query_text() -> impl Strategy<Value = String> {
    let pieces = [
        "tag:",
        "collection:",
        "name:",
        "url:",
        "domain:",
        "type:",
        "pinned:",
        "after:",
        "is:",
        "\"",
        "“",
        "”",
        "'",
        "!",
        "-",
        ":",
        "/",
        "\\",
        "*",
        "%",
        " ",
        " ",
        " ",
        "\u{a0}",
        "\n",
        "\0",
        "true",
        "pdf",
        "duplicate",
        "2025",
        "-9999",
        "9999-12-31",
        "OR",
        "https://",
        "é",
        "\u{301}",
        "İ",
        "東",
        "😀",
        "work",
    ];
    let piece = prop_oneof![
        8 => prop::sample::select(pieces.to_vec()).prop_map(str::to_owned),
        1 => any::<char>().prop_map(String::from),
    ];
    prop::collection::vec(piece, 0..12).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(seeded(3_000))]

    #[test]
    fn any_text_is_refused_briefly_or_can_be_evaluated(text in query_text()) {
        match Query::parse(&text) {
            Err(error) => prop_assert!(error.to_string().len() < 600),
            Ok(query) => {
                let library = library([json!({ "name": text }), json!({ "url": text })]);
                let hits = ArticleHits::default();
                prop_assert!(ranked(&library, &query, &hits).len() <= 2);
                prop_assert!(nearest(&query, &library, &hits).len() <= 9);
                prop_assert!(query.terms().all(|term| !term.text.is_empty()));
                prop_assert_eq!(Query::parse(&format!(" {text} ")), Ok(query));
            }
        }
    }

    #[test]
    fn quoted_text_stays_text_and_finds_its_own_title(text in query_text()) {
        let text = text.replace(['"', '“', '”', '„'], "");
        prop_assume!(!fold(&text).is_empty());
        let library = library([json!({ "name": text })]);
        for (form, expected) in [("", vec![1]), ("name:", vec![1]), ("!", vec![]), ("!name:", vec![])] {
            let query = Query::parse(&format!("{form}\"{text}\"")).unwrap();
            prop_assert_eq!(query.conditions.len(), 1);
            prop_assert!(matches!(query.conditions[0].test, Test::Text(_) | Test::Name(_)));
            prop_assert_eq!(ranked(&library, &query, &ArticleHits::default()), expected);
        }
    }
}
