use super::*;
use crate::library::paging::{BadCursor, Place};
use crate::search::{hint, spelling::nearest_negated};

fn sample() -> View {
    library([
        json!({ "name": "Crème brûlée, l'art du dessert", "url": "https://www.food.example/caf%C3%A9",
                "tags": tags(&["Cooking"]), "importDate": "2025-03-01T00:00:00Z", "pdf": "a.pdf" }),
        json!({ "name": "Don&#39;t panic: 100% Rust", "url": "https://blog.dev.example/a_b",
                "tags": tags(&["dev", "dev ops"]), "collectionId": 2, "pinnedBy": [{}],
                "importDate": "2025-05-31T23:59:59Z", "readable": "b.json" }),
        json!({ "name": "東京の天気", "url": "http://food.example/café/?utm_source=x", "collectionId": 3,
                "description": "Rust-free\nweather R&amp;D", "importDate": "2025-06-01T00:00:00Z" }),
        json!({ "url": null, "pdf": "d.pdf" }),
        json!({ "name": "url::Url", "url": "https://notdev.example/", "type": "image" }),
    ])
}

#[test]
fn every_word_and_filter_narrows() {
    let library = sample();
    let cases: &[(&str, &[u32])] = &[
        ("", &[1, 2, 3, 4, 5]),
        ("*", &[1, 2, 3, 4, 5]),
        ("BRULEE creme", &[1]),
        ("\"brulee creme\"", &[]),
        ("“rust-free weather”", &[3]),
        ("\"creme bru", &[1]),
        ("l’art cook", &[1]),
        ("don't AND tag:dev", &[2]),
        ("天気", &[3]),
        ("cafe", &[1, 3]),
        ("100%", &[2]),
        ("a_b", &[2]),
        ("p_nic", &[]),
        ("rust !weather", &[2]),
        ("url::Url", &[5]),
        ("rust -\"free weather\"", &[2]),
        ("tag:de", &[]),
        ("tag:#dev", &[2]),
        ("tag：dev", &[2]),
        ("TAG: \"Dev Ops\"", &[2]),
        ("-tag:dev !is:untagged", &[1]),
        ("collection:work", &[1, 2, 4, 5]),
        ("collection:Work/Docs", &[2]),
        ("!collection:docs public:false", &[1, 4, 5]),
        ("public:true", &[3]),
        ("name:rust", &[2]),
        ("description:rust", &[3]),
        ("r&d", &[3]),
        ("url:dev.example", &[2, 5]),
        ("domain:dev.example", &[2]),
        ("domain:https://WWW.food.example/", &[1, 3]),
        ("type:pdf", &[4]),
        ("type:image", &[5]),
        ("pinned:true", &[2]),
        ("!pinned:false", &[2]),
        ("after:2025-03-01 before:2025-06-01", &[1, 2]),
        ("after:2025-6 before:2026", &[3]),
        ("after:2025-06-01T01:00:00+02:00 before:2025/06/01", &[2]),
        ("after:2025-05-31T12:00:00 before:2025-06-01T00:00", &[2]),
        ("is:duplicate", &[1, 3]),
        ("is:unpreserved", &[3, 5]),
        ("https://food.example/café?fbclid=1", &[1, 3]),
    ];
    for (query, expected) in cases {
        let mut ids = found(&library, query);
        ids.sort_unstable();
        assert_eq!(ids, *expected, "{query}");
    }
}

#[test]
fn a_bad_value_is_an_error_that_names_the_filter() {
    for (query, named) in [
        ("after:spring", "`after:` needs a date"),
        ("before:2025-02-30", "`before:` needs a date"),
        ("before:03/04/2025", "`before:` needs a date"),
        ("pinned:maybe", "true or false"),
        ("type:video", "url, pdf or image"),
        ("is:unread", "untagged, duplicate, unpreserved"),
        ("domain:\"a b\"", "`domain:`"),
        ("site:github.com/rust-lang", "`url:` takes a path"),
        ("rust tag:", "`tag:`"),
        ("tag: !is:untagged", "`tag:`"),
        ("name:\"\"", "`name:`"),
        ("like:that", "a link's id"),
        ("like:1 OR like:2", "one `like:`"),
        ("!like:1", "one `like:`"),
        (&"a ".repeat(257), "Shorten"),
    ] {
        let message = Query::parse(query).unwrap_err().to_string();
        assert!(message.contains(named), "{query}: {message}");
    }
}

#[test]
fn an_exact_title_or_address_leads_and_a_title_outranks_a_note() {
    let library = library([
        json!({ "name": "Refinance", "url": "https://www.bank.example/loans/" }),
        json!({ "name": "How to refinance", "tags": tags(&["refinance"]) }),
        json!({ "name": "Refinanced", "url": "https://bank.example/loans/old" }),
        json!({ "description": "refinance", "url": "https://m.bank.example/loans" }),
    ]);
    assert_eq!(found(&library, "refinance"), [1, 2, 3, 4]);
    assert_eq!(found(&library, "bank.example/loans")[0], 1);
    assert_eq!(found(&library, "https://bank.example/loans"), [1, 3]);
}

#[test]
fn the_nearest_spellings_replace_only_what_matches_nothing() {
    let library = sample();
    let nearest = |query| answer(&library, query).did_you_mean;
    assert_eq!(nearest("rust waether"), ["weather"]);
    assert_eq!(nearest("tag:devops"), ["tag:\"dev ops\""]);
    assert_eq!(
        nearest("tag:cook collection:doc"),
        ["tag:Cooking", "collection:Work/Docs"]
    );
    assert_eq!(nearest("domain:fod.example"), ["domain:food.example"]);
    assert!(nearest("panic weather xylophone").is_empty());
}

#[test]
fn an_empty_collection_is_not_offered_in_place_of_itself() {
    assert!(
        answer(&library([json!({})]), "collection:Home")
            .did_you_mean
            .is_empty()
    );
}

#[test]
fn or_joins_its_neighbours_and_parentheses_group() {
    let library = sample();
    let cases: &[(&str, &[u32])] = &[
        ("creme OR panic", &[1, 2]),
        ("creme or panic", &[]),
        ("tag:cooking or tag:dev", &[1, 2]),
        ("tag:cooking OR tag:dev rust", &[2]),
        ("tag:cooking OR tag:dev AND rust", &[1, 2]),
        ("tag:cooking OR (rust weather)", &[1, 3]),
        ("(tag:cooking Or tag:\"dev ops\") and not pinned:true", &[1]),
        ("!(rust OR creme)", &[4, 5]),
        ("-(is:untagged OR (pinned:true))", &[1]),
        ("rust NOT weather", &[2]),
        ("(creme OR panic", &[1, 2]),
        ("type:pdf OR is:unpreserved", &[3, 4, 5]),
    ];
    for (query, expected) in cases {
        let mut ids = found(&library, query);
        ids.sort_unstable();
        assert_eq!(ids, *expected, "{query}");
    }
    let signs =
        super::library([json!({ "name": "f(x) (re)build OR", "url": "https://w.example/a_(b)" })]);
    for query in [
        "f(x)",
        "(re)build",
        "(url:a_(b) OR nothing)",
        "OR",
        "build OR",
        "(f(x))",
    ] {
        assert_eq!(found(&signs, query), [1], "{query}");
    }
}

#[test]
fn a_whole_question_is_never_an_error() {
    let long = "Is it this, or not (really)? ".repeat(34);
    for question in [
        long.as_str(),
        "My question is: why not OR",
        "type: which one should I buy?",
        "what came before: the hen AND",
        "NOT a 5\" pipe :) but ((( this!",
        "what does it look like:",
    ] {
        assert!(Query::parse(question).is_ok(), "{question}");
    }
}

#[test]
fn a_misspelt_negation_is_pointed_out() {
    let nearest = |query| nearest_negated(&Query::parse(query).unwrap(), &sample().library);
    assert_eq!(
        nearest("!tag:dev-ops !collection:Hmoe"),
        ["!tag:\"dev ops\"", "!collection:Home"]
    );
    assert!(nearest("!tag:dev !waether").is_empty());
}

#[test]
fn the_syntax_of_other_search_boxes_is_named() {
    let parsed = |query| Query::parse(query).unwrap();
    assert!(
        hint::warning(&parsed("rust -async"))
            .unwrap()
            .contains("`!async`")
    );
    assert_eq!(hint::warning(&parsed("a - b --force -5 \"-O2\"")), None);
    for (query, in_content, said) in [
        ("tags:dev", false, "none of this tool's filters"),
        ("tag:'to read'", false, "double quotes"),
        ("refinanc*", false, "not a wildcard"),
        ("https://example.com/ std::fmt", false, "No link matches"),
        ("tag:Rust,Go", true, "`tag:rust OR tag:go`"),
    ] {
        let hint = hint::after_miss(&parsed(query), in_content, false).unwrap();
        assert!(hint.contains(said), "{query}: {hint}");
    }
}

#[test]
fn a_cursor_keeps_its_place_while_rows_come_and_go() {
    let cut = |ids: &[u32], cursor: Option<&str>, budget| {
        let rows = ids.iter().map(|&id| (Place::of_name("same. name", id), id));
        PageRequest::new("list", false, cursor, 2)
            .unwrap()
            .cut(rows, budget, |&id| id)
    };
    let first = cut(&[5, 2, 4, 3], None, usize::MAX);
    assert_eq!(first.rows, [2, 3]);
    let cursor = first.next_cursor.as_deref();
    let second = cut(&[1, 5, 4], cursor, usize::MAX);
    assert_eq!((second.rows, second.next_cursor), (vec![4, 5], None));

    let tight = cut(&[1, 2], None, 2);
    assert_eq!(cut(&[1, 2], tight.next_cursor.as_deref(), 2).rows, [2]);
    assert_eq!(
        PageRequest::new("another list", false, cursor, 2).unwrap_err(),
        BadCursor
    );
}

#[test]
fn an_odd_record_is_listed_with_what_is_wrong() {
    let library = library([
        json!({ "importDate": "9999-12-31T12:00:00.000Z" }),
        json!({ "description": "x".repeat(2 << 20) }),
        json!({}),
    ]);
    let links = answer(&library, "").links.unwrap();
    let odd: Vec<_> = links.iter().map(|link| link.odd.as_deref()).collect();
    assert_eq!(
        odd,
        [
            None,
            Some("its title or note is over 1 MB"),
            Some("its date is out of range")
        ]
    );
    assert!(links[1].description.len() < 101_000);
}
