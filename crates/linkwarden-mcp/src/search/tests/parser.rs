use proptest::prelude::*;

use super::*;
use crate::library::fold::fold;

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
        " OR ",
        " NOT ",
        "(",
        ")",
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
    #![proptest_config(seeded(100))]

    #[test]
    fn any_text_is_refused_briefly_or_can_be_evaluated(text in query_text()) {
        match Query::parse(&text) {
            Err(error) => prop_assert!(error.to_string().len() < 600),
            Ok(query) => {
                let library = library([json!({ "name": text }), json!({ "url": text })]);
                let answer = answer(&library, &text);
                prop_assert!(answer.links.unwrap().len() + answer.closest.len() <= 2);
                prop_assert!(answer.did_you_mean.len() <= 9);
                prop_assert!(query.wanted_terms().all(|term| !term.text.is_empty()));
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
            prop_assert_eq!(found(&library, &format!("{form}\"{text}\"")), expected);
        }
    }
}
