use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::html::{Addresses, markdown, reader_text};
use super::passages::{Likeness, find};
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
        "inter-national",
        "snake_case name",
        "汐",
    ] {
        let found = find(text, phrase, &[]);
        assert_eq!(
            (found.likeness, found.matches),
            (Likeness::Phrase, 1),
            "{phrase}"
        );
    }
    assert!(find(text, "tea", &[]).passages.is_empty());
}

#[test]
fn without_the_phrase_the_places_with_most_words_are_found() {
    let filler = " lorem ipsum".repeat(100);
    let text = format!("rates alone{filler} rates of interest{filler} interest alone");
    let found = find(&text, "interest rates", &[]);
    assert_eq!(found.likeness, Likeness::Words);
    assert_eq!(found.passages.len(), 1);
    assert!(found.passages[0].text.contains("rates of interest"));
}

#[test]
fn a_phrase_in_quotes_is_found_whole() {
    assert_eq!(
        find("Size the heat pump.", "“heat pump”", &[]).likeness,
        Likeness::Phrase
    );
}

#[test]
fn find_matches_the_page_as_a_person_sees_it() {
    let html = "<h2>Tides</h2><p>A <a href='/a_(b)'>spring tide</a> <i>lifts</i> 10<sup>6</sup> tons,\
        <sup><a href='#n'>[2]</a></sup> says <img alt='logo' src='/l.png'>C#.</p>\
        <ol><li>ebb<li>flood</ol><p>天氣很好，我們去\n<a href='/p'>公園</a>散步。ภาษา<br>ไทย";
    for addresses in [
        Addresses::LeftOut,
        Addresses::Kept(Some("https://example.com".into())),
    ] {
        let text = markdown(html, &addresses).unwrap();
        for phrase in [
            "Tides A spring tide lifts",
            "lifts 10⁶ tons",
            "lifts 10^6 tons",
            "tons,[2] says",
            "tons, says C#",
            "ebb flood",
            "1. ebb 2. flood",
            "我們去公園散步",
            "ภาษาไทย",
        ] {
            let found = find(&text, phrase, &[]);
            assert_eq!(
                (found.likeness, found.matches),
                (Likeness::Phrase, 1),
                "{phrase} in {text}"
            );
        }
        assert_eq!(find(&text, "example", &[]).matches, 0);
    }
}

#[test]
fn a_match_with_other_spaces_or_signs_is_said_to_be_one() {
    let text = "An island of 106 cells in C programs.";
    assert_eq!(find(text, "C#", &[]).matches, 0);
    assert_eq!(find(text, "is land", &[]).likeness, Likeness::Words);
    assert_eq!(find(text, "of 10^6 cells", &[]).likeness, Likeness::Letters);
}

#[test]
fn a_quotation_with_a_power_a_footnote_or_a_formula_can_be_highlighted() {
    let html = r##"<p>Of 10<sup>6</sup> H<sub>2</sub>O<sup><a href="#n">[1]</a></sup> the mean
        <img alt="\bar{x}"> is low.</p>"##;
    assert_eq!(
        marked(html, &converted(html)).unwrap(),
        reader_text(html).unwrap()
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(7), ..ProptestConfig::default() })]

    #[test]
    fn any_run_of_words_is_found_whatever_its_markup(
        words in prop::collection::vec(("[a-cé漢字12_*#\\[\\]().^$\\\\-]{0,4}[xyz語]", 0..6_usize, "[ \n]"), 3..30),
        start in any::<prop::sample::Index>(),
    ) {
        let html: String = (words.iter())
            .map(|(word, style, gap)| {
                let tag = ["b", "i", "code", "a", "p", "span"][*style];
                format!("<{tag} href='/x_(y)'>{word}</{tag}>{gap}")
            })
            .collect();
        let quoted = words.iter().skip(start.index(words.len() - 2)).take(6);
        let phrase = quoted.map(|(word, ..)| word.as_str()).collect::<Vec<_>>().join(" ");
        let text = converted(&html);
        let found = find(&text, &phrase, &[]);
        prop_assert!(found.matches > 0 && found.likeness != Likeness::Words, "{phrase} in {text}");
    }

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

#[test]
fn a_passage_that_is_too_long_is_cut_around_its_match() {
    let text = format!("{0}needle {0}", "hay ".repeat(100));
    let passage = &super::passages::find(&text, "needle", &[]).passages[0];
    assert_eq!(passage.within(16), (396, "…hay needle hay h…".to_owned()));
    assert_eq!(
        passage.within(500),
        (passage.offset, passage.text.to_owned())
    );
}
