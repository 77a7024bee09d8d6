//! Tags that differ only in case, accents, separators or a plural ending.

use std::collections::{BTreeMap, BTreeSet};

use crate::{api::Tag, library::fold::fold};

/// Common tags that only look like the plural of another.
const NOT_PLURALS: [&str; 12] = [
    "aws", "canvas", "dns", "https", "ios", "its", "macos", "news", "pandas", "rails", "tls",
    "windows",
];

/// The groups of two or more variants. In each, the most used tag comes first, then the oldest.
pub(super) fn groups<'a>(tags: &[&'a Tag]) -> Vec<Vec<&'a Tag>> {
    let keys: Vec<String> = tags.iter().map(|tag| spelling_key(&tag.name)).collect();
    let known: BTreeSet<&str> = keys.iter().map(String::as_str).collect();
    let mut groups: BTreeMap<&str, Vec<&Tag>> = BTreeMap::new();
    for (key, tag) in keys.iter().zip(tags) {
        // An ending is a plural only if the singular is a tag too, which spares us a dictionary.
        let singular = singulars(key).find_map(|singular| known.get(singular.as_str()).copied());
        groups.entry(singular.unwrap_or(key)).or_default().push(tag);
    }
    let mut groups: Vec<_> = groups
        .into_values()
        .filter(|group| group.len() > 1)
        .collect();
    for group in &mut groups {
        group.sort_by_key(|tag| (std::cmp::Reverse(tag.link_count), tag.id));
    }
    groups
}

/// The name without case, accents and separators.
///
/// A mark separates only between words: `.NET` is not `net`, and `1.5` is not `15`.
fn spelling_key(name: &str) -> String {
    let (mut key, mut marks) = (String::new(), String::new());
    for character in fold(name.trim()).chars() {
        if character.is_whitespace() || "-_./:‐‑–—・".contains(character) {
            marks.push(character);
            continue;
        }
        let previous = key.chars().next_back();
        if previous.is_none_or(|previous| previous.is_numeric() && character.is_numeric()) {
            key.push_str(&marks);
        }
        marks.clear();
        key.push(character);
    }
    key + &marks
}

/// What `key` could be the English plural of.
fn singulars(key: &str) -> impl Iterator<Item = String> {
    let takes_es = |stem: &&str| {
        ["s", "x", "z", "ch", "sh", "o"]
            .iter()
            .any(|end| stem.ends_with(end))
    };
    let is_word = |stem: &String| {
        stem.chars()
            .rev()
            .take(2)
            .filter(|c| c.is_alphabetic())
            .count()
            == 2
    };
    [
        key.strip_suffix('s')
            .filter(|stem| !stem.ends_with('s'))
            .map(str::to_owned),
        key.strip_suffix("es").filter(takes_es).map(str::to_owned),
        key.strip_suffix("ies").map(|stem| format!("{stem}y")),
    ]
    .into_iter()
    .flatten()
    .filter(is_word)
    .filter(move |_| !NOT_PLURALS.contains(&key))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn grouped(names: &[&str]) -> Vec<Vec<String>> {
        let rows: Vec<_> = (1..)
            .zip(names)
            .map(|(id, name)| json!({"id": id, "ownerId": 1, "name": name}))
            .collect();
        let tags: Vec<Tag> = serde_json::from_value(json!(rows)).unwrap();
        let groups = groups(&tags.iter().collect::<Vec<_>>());
        groups
            .iter()
            .map(|group| group.iter().map(|tag| tag.name.clone()).collect())
            .collect()
    }

    #[test]
    fn case_accents_separators_and_plurals_make_variants() {
        for names in [
            &["ad tech", "adtech", "Ad-Tech", "ad_techs"][..],
            &["Café", "cafes"],
            &["library", "Libraries"],
            &["box", "boxes"],
            &["node.js", "NodeJS"],
            &["API", "apis"],
            &["Книги", "книги"],
        ] {
            assert_eq!(grouped(names), [names]);
        }
    }

    #[test]
    fn look_alikes_stay_apart() {
        let names = [
            "C", "C++", "C#", "C--", "cs", "css", ".NET", "net", "1.5", "15", "1990", "1990s",
            "new", "news", "http", "https", "io", "iOS", "-", "_", "😀", "😎", "not", "notes",
        ];
        assert_eq!(grouped(&names), [[""; 0]; 0]);
    }
}
