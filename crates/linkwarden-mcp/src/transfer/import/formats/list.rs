//! A plain list: a URL on each line, with or without a bullet and a title.

use crate::transfer::import::source::{Row, Source, address};

/// `is_table` says that the file's name promises columns.
pub fn add(source: &mut Source, text: &str, is_table: bool) -> Result<(), String> {
    for (line, number) in text.lines().map(str::trim).zip(1_usize..) {
        let line = line.trim_end_matches([',', ';']);
        // A heading or a comment.
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let place = format!("Line {number}");
        if is_table && line.contains([',', ';', '\t', '|']) && !is_one_cell(line) {
            return Err(format!(
                "{place} has several cells, but no header row names the column of the URLs. \
                 Add one, such as: url,title,description,collection,tags,saved"
            ));
        }
        let line = without_bullet(line);
        if let Some((name, url, _)) = markdown_link(line) {
            source.add(Row {
                place,
                url,
                name: name.to_owned(),
                ..Row::default()
            });
            continue;
        }
        let (urls, words): (Vec<_>, Vec<_>) = line
            .split_whitespace()
            .partition(|word| word.contains("://"));
        let title = words.join(" ");
        let title = title.trim_matches([' ', '-', '–', '—', ':', '|', ',']);
        match urls.as_slice() {
            [] => source.add(Row {
                place,
                url: bare(line).to_owned(),
                ..Row::default()
            }),
            [url] => source.add(Row {
                place,
                url: bare(url).to_owned(),
                name: title.to_owned(),
                ..Row::default()
            }),
            _ => urls.iter().for_each(|url| {
                source.add(Row {
                    place: place.clone(),
                    url: bare(url).to_owned(),
                    ..Row::default()
                });
            }),
        }
    }
    Ok(())
}

fn is_one_cell(line: &str) -> bool {
    let inside = line
        .strip_prefix('"')
        .and_then(|line| line.strip_suffix('"'));
    inside.is_some_and(|cell| !cell.contains('"') && address(cell).is_ok())
}

fn without_bullet(line: &str) -> &str {
    let Some((first, rest)) = line.split_once(char::is_whitespace) else {
        return line;
    };
    let is_number = first
        .strip_suffix(['.', ')'])
        .is_some_and(|n| n.parse::<u32>().is_ok());
    if is_number || ["-", "*", "+", "•"].contains(&first) {
        rest.trim_start()
    } else {
        line
    }
}

/// A URL without the brackets, quotation marks or comma around it.
fn bare(word: &str) -> &str {
    let word = word.trim_end_matches([',', ';']);
    let pairs = [('<', '>'), ('"', '"'), ('“', '”'), ('\'', '\''), ('(', ')')];
    let inside = |(open, close): (char, char)| word.strip_prefix(open)?.strip_suffix(close);
    pairs.into_iter().find_map(inside).unwrap_or(word)
}

/// The label and the target of the Markdown link that starts `text`, and what follows it.
pub(super) fn markdown_link(text: &str) -> Option<(&str, String, &str)> {
    let text = text.strip_prefix('[')?;
    let mut ends = text.match_indices("](").map(|(at, _)| text.split_at(at));
    let is_escaped = |label: &str| label.chars().rev().take_while(|&c| c == '\\').count() % 2 == 1;
    let (label, rest) = ends.find(|(label, _)| !is_escaped(label))?;
    let rest = rest.strip_prefix("](")?;
    if let Some(rest) = rest.strip_prefix('<') {
        let (target, rest) = rest.split_once(">)")?;
        return Some((label, target.to_owned(), rest));
    }
    let mut depth = 1;
    let (end, _) = rest.char_indices().find(|(_, c)| {
        depth += i32::from(*c == '(') - i32::from(*c == ')');
        depth == 0
    })?;
    let (target, rest) = rest.split_at(end);
    Some((label, target.split_whitespace().next()?.to_owned(), rest))
}
