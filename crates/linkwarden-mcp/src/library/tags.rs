//! Which tag a name stands for.

use std::collections::HashMap;

use super::fold::caseless;
use crate::api::{Tag, UserId};

/// Tags, ready to be looked up by name.
#[derive(Debug)]
pub struct TagNames<'a>(HashMap<String, Vec<&'a Tag>>);

impl<'a> TagNames<'a> {
    /// Indexes `tags`.
    pub fn new(tags: impl IntoIterator<Item = &'a Tag>) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        for tag in tags {
            by_name.entry(caseless(&tag.name)).or_default().push(tag);
        }
        Self(by_name)
    }

    /// The tags of `owner` that `name` can mean: the one spelt exactly so, or else all that differ
    /// only in letter case. More than one makes the name ambiguous.
    pub fn candidates(&self, owner: UserId, name: &str) -> Vec<&'a Tag> {
        let namesakes = self.0.get(&caseless(name)).into_iter().flatten().copied();
        let owned: Vec<_> = namesakes.filter(|tag| tag.owner_id == owner).collect();
        match owned.iter().find(|tag| tag.name == name.trim()) {
            Some(exact) => vec![exact],
            None => owned,
        }
    }

    /// The spelling under which `name` goes on a link in a collection of `owner`: that of an
    /// existing tag where there is one, and among several that of the most used.
    pub fn spelling(&self, owner: UserId, name: &str) -> String {
        let candidates = self.candidates(owner, name).into_iter();
        let reused = candidates.max_by_key(|tag| (tag.link_count, std::cmp::Reverse(tag.id)));
        reused.map_or(name.trim(), |tag| &tag.name).to_owned()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_owners_tag_is_reused_whatever_its_case_and_an_exact_spelling_wins() {
        let tags: Vec<Tag> = serde_json::from_value(json!([
            { "id": 1, "ownerId": 1, "name": "rust", "_count": { "links": 1 } },
            { "id": 2, "ownerId": 1, "name": "Rust", "_count": { "links": 9 } },
            { "id": 3, "ownerId": 2, "name": "Go" },
            { "id": 4, "ownerId": 1, "name": "résumé" },
        ]))
        .unwrap();
        let names = TagNames::new(&tags);
        let spelling = |name| names.spelling(UserId(1), name);
        assert_eq!(spelling(" rust "), "rust");
        assert_eq!(spelling("RUST"), "Rust");
        assert_eq!(spelling("go"), "go");
        assert_eq!(spelling("RÉSUMÉ"), "résumé");
        assert_eq!(spelling("resume"), "resume");
        assert_eq!(names.candidates(UserId(1), "RUST").len(), 2);
    }
}
