use std::fs;

use proptest::prelude::*;
use tempfile::TempDir;

use super::{files::Files, layout};
use crate::pad::{tests::seeded, version::Version};

const LINK: &str = "https://rustpad.example.net/#notes";
const BASE: &str = include_str!("../../tests/fixtures/sync-base-format-1.json");

fn files() -> (Files, TempDir) {
    let folder = TempDir::new().unwrap();
    (
        Files::lock(&folder.path().join("notes.md")).unwrap(),
        folder,
    )
}

#[test]
fn a_base_of_format_1_is_read_and_a_newer_one_is_refused_by_name() {
    let (files, _folder) = files();
    fs::write(&files.base_path, BASE).unwrap();
    let base = files.read_base(LINK).unwrap().unwrap();
    assert_eq!(
        (base.text.as_str(), base.version),
        ("one 😀\ntwo\n", Version::of(&base.text))
    );
    assert_eq!(
        files
            .read_base("https://rustpad.example.net/#other")
            .unwrap(),
        None
    );

    fs::write(&files.base_path, r#"{"format":2,"texts":[]}"#).unwrap();
    assert!(
        files
            .read_base(LINK)
            .unwrap_err()
            .message()
            .contains("has format 2")
    );
}

#[test]
fn a_file_that_was_saved_meanwhile_is_not_replaced() {
    let (files, _folder) = files();
    fs::write(&files.path, "saved just now").unwrap();
    for expected in [None, Some("as it was read")] {
        assert!(!files.replace(expected, "merged").unwrap());
    }
    assert_eq!(files.read().unwrap().unwrap(), "saved just now");
}

#[cfg(unix)]
#[test]
fn a_link_in_the_place_of_the_lock_costs_no_other_file_its_text() {
    let folder = TempDir::new().unwrap();
    let other = folder.path().join("other.md");
    fs::write(&other, "text").unwrap();
    std::os::unix::fs::symlink(&other, folder.path().join(".notes.md.rustpad-lock")).unwrap();
    drop(Files::lock(&folder.path().join("notes.md")).unwrap());
    assert_eq!(fs::read_to_string(other).unwrap(), "text");
}

#[test]
fn each_line_keeps_its_end_and_a_new_one_gets_the_commonest() {
    assert_eq!(
        layout::with_text("\u{feff}a\r\nb\nc\r\n", "", "A\nb\nnew\nc\n"),
        "\u{feff}A\r\nb\nnew\r\nc\r\n"
    );
}

proptest! {
    #![proptest_config(seeded(2_000))]

    #[test]
    fn a_file_reads_as_the_text_that_it_was_given(
        contents in "\u{feff}?(a|é| |\r|\n|\r\n){0,16}", text in "\u{feff}?(a|é| |\n){0,16}"
    ) {
        let old = layout::text_of(&contents, "");
        prop_assert_eq!(&layout::with_text(&contents, "", &old), &contents);
        let written = layout::with_text(&contents, &old, &text);
        prop_assert_eq!(layout::text_of(&written, &text), text);
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_damaged_base_is_refused_by_name_or_still_a_base(
        at in any::<prop::sample::Index>(), damage in "[-0-9,\"\\[\\]{}\\\\]{0,2}"
    ) {
        let (files, _folder) = files();
        let mut json = BASE.as_bytes().to_vec();
        let at = at.index(json.len());
        json.splice(at..=at, damage.bytes());
        fs::write(&files.base_path, json).unwrap();
        match files.read_base(LINK) {
            Ok(base) => prop_assert!(base.is_none_or(|base| base.text.contains('😀'))),
            Err(error) => prop_assert!(error.message().contains(".notes.md.rustpad")),
        }
    }
}
