use std::{fs, sync::Arc};

use jiff::{SignedDuration, Timestamp};
use tempfile::TempDir;

use super::store::KeptPads;
use crate::pad::{id::PadId, log::Snapshot, tests::pad_with, version::Version};

fn store(max_bytes: i64) -> (KeptPads, TempDir) {
    let folder = TempDir::new().unwrap();
    (
        KeptPads::at(folder.path().join("pads.sqlite"), max_bytes),
        folder,
    )
}

fn id(name: &str) -> PadId {
    PadId::parse(name, "http://localhost").unwrap()
}

fn text(text: &str) -> Arc<Snapshot> {
    pad_with(text).log.head()
}

fn keep(kept: &KeptPads, pad: &str, new: &str) {
    kept.keep(&id(pad), &[text(new)], Timestamp::now()).unwrap();
}

/// Each text's pad and first word, latest first.
fn all(kept: &KeptPads) -> Vec<String> {
    let mut all = Vec::new();
    kept.search(|text| {
        all.push(format!(
            "{} {}",
            text.id,
            text.text.split(' ').next().unwrap()
        ));
        false
    })
    .unwrap();
    all
}

#[test]
fn a_pad_has_its_latest_twenty_versions_once_each() {
    let (kept, _folder) = store(1 << 20);
    keep(&kept, "other", "stays");
    (0..25)
        .chain([7])
        .for_each(|n| keep(&kept, "a", &n.to_string()));
    let all = all(&kept);
    assert_eq!(
        (all.len(), &*all[0], &*all[19], &*all[20]),
        (21, "a 7", "a 5", "other stays")
    );
}

#[test]
fn a_text_is_dropped_after_ninety_days() {
    let (kept, _folder) = store(1 << 20);
    for days in [91, 89] {
        let then = Timestamp::now() - SignedDuration::from_hours(24 * days);
        kept.keep(&id("a"), &[text(&days.to_string())], then)
            .unwrap();
    }
    assert_eq!(all(&kept), ["a 89"]);
}

#[test]
fn an_overwritten_text_is_kept_anew_however_old_it_was() {
    let (kept, _folder) = store(1 << 20);
    (0..20).for_each(|n| keep(&kept, "a", &n.to_string()));
    kept.keep(&id("a"), &[text("0"), text("new")], Timestamp::now())
        .unwrap();
    assert_eq!(all(&kept)[..2], ["a new", "a 0"]);
}

#[test]
fn a_full_store_drops_earlier_versions_before_any_pads_last() {
    let (kept, _folder) = store(350_000);
    let large = |word: &str| format!("{word} {}", "x".repeat(100_000));
    for (pad, word) in [
        ("a", "only"),
        ("b", "first"),
        ("b", "second"),
        ("b", "third"),
    ] {
        keep(&kept, pad, &large(word));
    }
    assert_eq!(all(&kept), ["b third", "b second", "a only"]);
    keep(&kept, "c", &large("only"));
    keep(&kept, "d", &large("only"));
    assert_eq!(all(&kept), ["d only", "c only", "b third"]);
}

#[test]
fn a_forgotten_text_is_in_no_file() {
    let (kept, folder) = store(1 << 20);
    keep(&kept, "a", &"confidential ".repeat(2_000));
    keep(&kept, "b", "harmless");
    assert_eq!(kept.forget(&id("a")).unwrap(), (1, false));
    for file in fs::read_dir(folder.path()).unwrap() {
        let bytes = fs::read(file.unwrap().path()).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains("confidential"));
    }
    assert_eq!(all(&kept), ["b harmless"]);
}

/// Its dates lie in 2100, so that it does not expire.
#[test]
fn a_store_of_format_1_opens_whole() {
    let (kept, _folder) = store(1 << 20);
    fs::write(
        kept.path(),
        include_bytes!("../../tests/fixtures/pads-format-1.sqlite"),
    )
    .unwrap();
    assert_eq!(
        all(&kept),
        ["notes Agenda", "caf%C3%A9 Menü", "notes Draft"]
    );
    let first = "Draft agenda 😀\n";
    assert_eq!(
        kept.text(&id("notes"), Version::of(first))
            .unwrap()
            .unwrap(),
        first
    );
    let (version, date) = kept.latest(&id("café")).unwrap().unwrap();
    assert_eq!(version, Version::of("Menü für heute\n").to_string());
    assert_eq!(date.to_string(), "2100-01-01T00:00:00Z");
}

#[test]
fn a_newer_or_damaged_store_is_refused_and_left_as_it_is() {
    let (kept, _folder) = store(1 << 20);
    let newer = rusqlite::Connection::open(kept.path()).unwrap();
    newer.pragma_update(None, "user_version", 2).unwrap();
    drop(newer);
    for (bytes, cause) in [
        (
            fs::read(kept.path()).unwrap(),
            "have format 2, and this release reads only up to format 1",
        ),
        (b"not a database".repeat(99), "cannot be used"),
    ] {
        fs::write(kept.path(), &bytes).unwrap();
        let error = kept
            .keep(&id("a"), &[text("new")], Timestamp::now())
            .unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert!(fs::read(kept.path()).unwrap() == bytes);
    }
}
