//! Rejoins the words that a PDF breaks at the end of a line.

use foldhash::HashSet;

/// Stands for the end of a line after a hyphen, within a table's cell, until [`rejoin`] removes it.
pub(super) const WRAP: char = '\r';

/// Moves the second half of each broken word up to the first. Whether its hyphen is part of the
/// word, as in "well-known", is judged by how the rest of the document spells it.
pub(super) fn rejoin(pages: &[&str]) -> Vec<String> {
    let is_broken = pages.iter().any(|page| next_break(page).is_some());
    let words: HashSet<&str> = (pages.iter().filter(|_| is_broken))
        .flat_map(|page| page.split_ascii_whitespace())
        .map(|word| word.trim_matches(|c: char| !c.is_alphabetic() && c != '-'))
        .collect();
    pages.iter().map(|page| rejoin_page(page, &words)).collect()
}

/// The text before the next hyphen that ends a line, whether that is in a cell, and the text after.
fn next_break(text: &str) -> Option<(&str, bool, &str)> {
    text.match_indices('-').find_map(|(at, _)| {
        let rest = text.get(at + 1..)?;
        Some((
            text.get(..at)?,
            rest.starts_with(WRAP),
            rest.strip_prefix(['\n', WRAP])?,
        ))
    })
}

fn rejoin_page(page: &str, words: &HashSet<&str>) -> String {
    let (mut joined, mut rest) = (String::with_capacity(page.len()), page);
    while let Some((before, is_in_cell, after)) = next_break(rest) {
        joined.push_str(before);
        rest = after;
        let head = before
            .rsplit(|c: char| !c.is_alphabetic())
            .next()
            .unwrap_or_default();
        let tail = after
            .split(|c: char| !c.is_alphabetic())
            .next()
            .unwrap_or_default();
        let is_known = words.contains(&*format!("{head}{tail}"));
        let starts_a_row = || after.lines().next().is_some_and(|line| line.contains('\t'));
        if head.is_empty() || tail.is_empty() || (!is_in_cell && !is_known && starts_a_row()) {
            joined.push_str(if is_in_cell { "- " } else { "-\n" });
            continue;
        }
        let is_compound = words.contains(&*format!("{head}-{tail}"))
            || (tail.starts_with(char::is_uppercase) && head.ends_with(char::is_lowercase))
            || head.chars().count() < 2
            || (head.len() > 3 && tail.len() > 3 && words.contains(head));
        joined.extend((is_compound && !is_known).then_some('-'));
        // The line now ends after the word.
        if !is_in_cell
            && let Some((word, following)) = after.split_once(char::is_whitespace)
            && after
                .get(word.len()..)
                .is_some_and(|gap| gap.starts_with(' '))
        {
            joined.extend([word, "\n"]);
            rest = following;
        }
    }
    joined + rest
}
