use proptest::prelude::*;
use url::Url;

use super::seeded;
use crate::pad::{
    id::{BadId, PadId},
    language,
    version::Version,
};

const INSTANCE: &str = "https://example.net/pad";

fn parse(input: &str) -> Result<String, BadId> {
    PadId::parse(input, INSTANCE).map(|id| id.to_string())
}

#[test]
fn an_id_is_escaped_as_a_browser_would() {
    for (input, id) in [
        ("Notes", "Notes"),
        (" #notes ", "notes"),
        ("café", "caf%C3%A9"),
        ("caf%c3%a9", "caf%c3%a9"),
        ("my notes", "my%20notes"),
        ("100%", "100%"),
        ("a:b@c,d;e=f+g!$&'()*~[1]", "a:b@c,d;e=f+g!$&'()*~[1]"),
        ("\"<`{|^}>", "%22%3C%60%7B%7C%5E%7D%3E"),
        ("q?x=1", "q"),
        ("tail/", "tail"),
        ("https://example.net/pad/#notes", "notes"),
        ("https://EXAMPLE.net:443/#my%20notes", "my%20notes"),
        ("example.net/pad/#notes", "notes"),
    ] {
        assert_eq!(parse(input).as_deref(), Ok(id), "{input}");
    }
}

#[test]
fn an_id_that_opens_no_pad_here_is_refused() {
    for input in [
        "",
        " # ",
        "https://example.net/pad/",
        "https://example.net/pad/#",
    ] {
        assert_eq!(parse(input), Err(BadId::Empty), "{input}");
    }
    for input in [
        "a/b", "a\\b", "..", "%2e", "../stats", "a#b", "#a#b", "a\nb", "?x",
    ] {
        assert_eq!(parse(input), Err(BadId::Unopenable), "{input}");
    }
    for input in [
        "https://example.org/pad/#a",
        "https://example.net:8443/pad/#a",
        "https://example.net/other/#a",
    ] {
        assert_eq!(parse(input), Err(BadId::OtherInstance), "{input}");
    }
    assert_eq!(parse(&"é".repeat(1_000)), Err(BadId::TooLong));
}

#[test]
fn a_version_counts_code_points_and_survives_quoting() {
    let version = Version::of("abc");
    assert_eq!(version.to_string(), "3-ba7816bf8f01");
    assert_eq!(" \"3-BA7816BF8F01\" ".parse(), Ok(version));
    assert_eq!(Version::of("😀é").chars, 2);
    for input in ["3", "3-ba78", "x-ba7816bf8f01", "3-ba7816bf8f0é"] {
        assert!(input.parse::<Version>().is_err(), "{input}");
    }
}

#[test]
fn a_language_is_known_by_its_usual_names() {
    for (name, id) in [
        ("Python", "python"),
        ("c++", "cpp"),
        ("C#", "csharp"),
        ("bash", "shell"),
        ("Objective C", "objective-c"),
        (".md", "markdown"),
        ("plain text", "plaintext"),
        ("yaml", "yaml"),
    ] {
        assert_eq!(language::resolve(name), Ok(id));
    }
    assert!(
        language::resolve("pyhton")
            .unwrap_err()
            .to_string()
            .contains("nearest are python, ")
    );
}

proptest! {
    #![proptest_config(seeded(3_000))]

    #[test]
    fn an_accepted_id_is_one_path_segment_and_its_link_leads_back(
        input in "(https://example\\.net/#)?(\\PC|[./\\\\?#% \t|]|%2e|%2F){0,8}"
    ) {
        if let Ok(id) = parse(&input) {
            let url = Url::parse(&format!("{INSTANCE}/api/text/{id}")).unwrap();
            prop_assert_eq!(url.path_segments().unwrap().collect::<Vec<_>>(), ["pad", "api", "text", &id]);
            prop_assert_eq!(parse(&format!("{INSTANCE}/#{id}")), Ok(id));
        }
    }
}
