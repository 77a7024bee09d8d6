use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::html::{Addresses, markdown, reader_text};
use super::passages::{best_passage, find};
use super::quote::{QuoteError, locate};

fn converted(html: &str) -> String {
    markdown(
        html,
        &Addresses::Kept(Some("https://example.com/blog/post".into())),
    )
    .unwrap()
}

/// What the reader would mark for `quotation`.
fn marked(html: &str, quotation: &str) -> Result<String, QuoteError> {
    let text = reader_text(html).unwrap();
    let quote = locate(&text, quotation)?;
    let units: Vec<u16> = text.encode_utf16().collect();
    assert_eq!(
        String::from_utf16(&units[quote.start..quote.end]).unwrap(),
        quote.text
    );
    Ok(quote.text)
}

#[test]
fn structure_survives_in_markdown() {
    let html = r##"<h2><a href="#top">Tides</a></h2>
        <p>See <a href="../a_(b)" title="t"> the table</a>, <del>not</del> <b>now</b>.</p>
        <ol><li>one<ul><li>inner</li></ul></li></ol>
        <pre><code class="language-rust">let a = <a href="/x">b</a>[0] * 2;</code></pre>"##;
    assert_eq!(
        converted(html),
        "## Tides\n\nSee [the table](https://example.com/a_%28b%29), ~~not~~ **now**.\n\n\
         1. one\n   - inner\n\n```rust\nlet a = b[0] * 2;\n```"
    );
}

#[test]
fn inline_data_styles_and_scripts_are_dropped() {
    let html = r#"<title>T</title><style>p{}</style><script>x()</script><svg><text>icon</text></svg>
        <p><img alt="A map" src="data:image/png;base64,AAAA"><img src="/spacer.gif">
        <a href="javascript:x()">Go</a> <a href="data:text/plain,AAAA">get</a></p>"#;
    assert_eq!(converted(html), "![A map] Go get");
}

#[test]
fn cells_stay_in_their_columns() {
    let spanning = "<table><tr><th colspan=2>Port<th>Tide<tr><td rowspan=2>N<td>a|b<td>1<tr><td>c<td>2</table>";
    assert_eq!(
        converted(spanning),
        "| Port |  | Tide |\n| --- | --- | --- |\n| N | a\\|b | 1 |\n|  | c | 2 |"
    );
    let headless = "<table><tr><td>a<td>b<tr><td>c<td>d</table>";
    assert_eq!(
        converted(headless),
        "|  |  |\n| --- | --- |\n| a | b |\n| c | d |"
    );
    let layout = "<table><tr><td><h1>Title</h1><p>Text<td>Menu<tr><td>Foot</table>";
    assert_eq!(converted(layout), "# Title\n\nText\n\nMenu\n\nFoot");
}

#[test]
fn deep_nesting_keeps_the_text() {
    for (tag, depth) in [
        ("<div>", 1_400),
        ("<blockquote>", 110),
        ("<table><tr><td>", 29),
    ] {
        assert!(converted(&format!("{}bottom", tag.repeat(depth))).ends_with("bottom"));
    }
}

#[test]
fn offsets_count_utf16_units_over_every_text_node() {
    let html = "\n <div>\n  <p>😀 &amp; <b>tide</b></p><!-- c --><script>x</script><pre>\n\nebb</pre></div>";
    let text = reader_text(html).unwrap();
    assert_eq!(text, "\n \n  😀 & tideebb");
    let quote = locate(&text, "tide").unwrap();
    assert_eq!((quote.start, quote.end), (10, 14));
}

#[test]
fn a_quotation_from_markdown_finds_its_passage() {
    let html = "<h2>Plan</h2><p>Use <a href='/x(1)'>snake_case</a>, it’s\n  <b>very good</b> \
        <img alt='pic' src='/p.png'>at the cafe\u{301}.</p><ol><li>First</li><li>Second</li></ol>";
    for (quotation, passage) in [
        ("it’s very good", "it’s\n  very good"),
        ("IT'S **very", "it’s\n  very"),
        ("the café", "the cafe\u{301}"),
        ("1. First\n2. Second", "FirstSecond"),
        (&converted(html), &reader_text(html).unwrap()),
    ] {
        assert_eq!(marked(html, quotation).unwrap(), passage);
    }
}

#[test]
fn a_repeated_or_absent_quotation_is_refused() {
    let html = "<p>High tide. Low tide. The Tide.</p>";
    assert_eq!(marked(html, "tide"), Err(QuoteError::Ambiguous(2)));
    assert_eq!(marked(html, "Tide").unwrap(), "Tide");
    for absent in ["flood", "**", " "] {
        assert_eq!(marked(html, absent), Err(QuoteError::Absent));
    }
}

#[test]
fn find_is_blind_to_case_accents_emphasis_and_line_breaks() {
    let text = "Le **Café** noir. An inter-\nnational, well-\nknown snake\\_case\nname. 潮汐表";
    for phrase in [
        "cafe NOIR",
        "international",
        "well-known",
        "snake_case name",
        "汐",
    ] {
        let found = find(text, phrase, &[]);
        assert_eq!((found.whole_phrase, found.matches), (true, 1), "{phrase}");
    }
    assert!(find(text, "tea", &[]).passages.is_empty());
}

#[test]
fn without_the_phrase_the_places_with_most_words_are_found() {
    let filler = " lorem ipsum".repeat(100);
    let text = format!("rates alone{filler} rates of interest{filler} interest alone");
    let found = find(&text, "interest rates", &[]);
    assert!(!found.whole_phrase);
    assert_eq!(found.passages.len(), 1);
    assert!(found.passages[0].text.contains("rates of interest"));

    let line = best_passage(&text, &["INTEREST", "rates"], 60).unwrap();
    assert_eq!(
        line,
        "…ipsum lorem ipsum rates of interest lorem ipsum lorem…"
    );
    assert_eq!(best_passage(&text, &["absent"], 60), None);
}

#[test]
fn a_passage_shows_the_word_and_not_a_longer_one_that_holds_it() {
    let filler = "lorem ipsum ".repeat(20);
    let text =
        format!("Trust the air, he said. {filler} Coils rust. {filler} AI helps. rustで書く");
    for (term, shown) in [("rust", "Coils rust"), ("ai", "AI helps"), ("で", "で書く")] {
        let line = best_passage(&text, &[term], 30).unwrap();
        assert!(line.contains(shown), "{line}");
    }
}

#[test]
fn a_phrase_in_quotes_is_found_whole() {
    assert!(find("Size the heat pump.", "“heat pump”", &[]).whole_phrase);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn a_passage_is_the_text_at_its_offset(
        parts in prop::collection::vec("[aß😀é한 \n*-]{0,500}", 1..6),
    ) {
        let text = parts.join("Needle");
        let found = find(&text, "needle", &[]);
        prop_assert_eq!(found.matches, parts.len() - 1);
        for passage in found.passages {
            let from_offset: String = text.chars().skip(passage.offset).collect();
            prop_assert!(from_offset.starts_with(passage.text));
            prop_assert!(passage.text.contains("Needle"));
        }
    }
}
