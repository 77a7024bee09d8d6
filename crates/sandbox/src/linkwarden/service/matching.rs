//! Matching text and ordering links, as the database does.

use super::db::Link;
use crate::linkwarden::Id;

/// A case-blind substring in which `%` and `_` are wildcards and a backslash escapes, as in SQL's `ILIKE`.
pub(super) struct Pattern(Vec<Vec<Option<char>>>);

/// Marks the end of a text, which cannot hold this character.
const END: char = '\0';

impl Pattern {
    pub(super) fn new(text: &str) -> Self {
        let (mut parts, mut part) = (Vec::new(), Vec::new());
        let lower = text.to_lowercase();
        let mut chars = lower.chars();
        while let Some(char) = chars.next() {
            match char {
                '%' => parts.push(std::mem::take(&mut part)),
                '_' => part.push(None),
                // A last backslash escapes the wildcard that would have ended the pattern.
                '\\' if chars.as_str().is_empty() => part.extend([Some('%'), Some(END)]),
                '\\' => part.push(chars.next()),
                _ => part.push(Some(char)),
            }
        }
        parts.push(part);
        parts.retain(|part| !part.is_empty());
        Self(parts)
    }

    pub(super) fn occurs_in(&self, text: &str) -> bool {
        let text: Vec<_> = text.to_lowercase().chars().chain([END]).collect();
        let rest_after = |rest: &[char], part: &[Option<char>]| {
            let fits = |window: &[char]| {
                part.iter()
                    .zip(window)
                    .all(|(wanted, char)| wanted.map_or(*char != END, |wanted| wanted == *char))
            };
            rest.windows(part.len())
                .position(fits)
                .map(|start| start + part.len())
        };
        self.0
            .iter()
            .try_fold(text.as_slice(), |rest, part| {
                rest.get(rest_after(rest, part)?..)
            })
            .is_some()
    }
}

pub(super) fn sort_links(links: &mut [&Link], sort: Id) {
    links.sort_by(|a, b| match sort {
        1 => a.id.cmp(&b.id),
        2 => a.name.cmp(&b.name),
        3 => b.name.cmp(&a.name),
        _ => b.id.cmp(&a.id),
    });
}
