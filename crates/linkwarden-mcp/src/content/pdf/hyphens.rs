//! Rejoins the words that a PDF breaks at the end of a line.

use foldhash::HashSet;

/// Moves the second half of each broken word up to the first. Whether its hyphen is part of the
/// word, as in "well-known", is judged by how the rest of the document spells it.
pub(super) fn rejoin(pages: &[&str]) -> Vec<String> {
    let is_broken = pages.iter().any(|page| page.contains("-\n"));
    let words: HashSet<&str> = (pages.iter().filter(|_| is_broken))
        .flat_map(|page| page.split_ascii_whitespace())
        .map(|word| word.trim_matches(|c: char| !c.is_alphabetic() && c != '-'))
        .collect();
    pages.iter().map(|page| rejoin_page(page, &words)).collect()
}

fn rejoin_page(page: &str, words: &HashSet<&str>) -> String {
    let (mut joined, mut rest) = (String::with_capacity(page.len()), page);
    while let Some((before, after)) = rest.split_once("-\n") {
        joined.push_str(before);
        let head = joined
            .rsplit(|c: char| !c.is_alphabetic())
            .next()
            .unwrap_or_default();
        let tail = after
            .split(|c: char| !c.is_alphabetic())
            .next()
            .unwrap_or_default();
        let whole = format!("{head}{tail}");
        let is_table = after
            .lines()
            .next()
            .is_some_and(|line| line.contains('\t') && !words.contains(&*whole));
        if head.is_empty() || tail.is_empty() || is_table {
            joined.push_str("-\n");
            rest = after;
            continue;
        }
        let is_compound = words.contains(&*format!("{head}-{tail}"))
            || (tail.starts_with(char::is_uppercase) && head.ends_with(char::is_lowercase))
            || head.chars().count() < 2
            || (head.len() > 3 && tail.len() > 3 && words.contains(head));
        if is_compound && !words.contains(&*whole) {
            joined.push('-');
        }
        // The line now ends after the word.
        match after
            .find([' ', '\n'])
            .and_then(|at| after.split_at_checked(at))
        {
            Some((word, following)) if following.starts_with(' ') => {
                joined.push_str(word);
                joined.push('\n');
                rest = following.trim_start_matches(' ');
            }
            _ => rest = after,
        }
    }
    joined + rest
}
