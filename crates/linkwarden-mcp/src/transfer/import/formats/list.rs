//! A plain list: a URL on each line, with or without a bullet and a title.

use itertools::Itertools;

use crate::transfer::import::columns::Column;
use crate::transfer::import::source::{Row, Source, address};

/// What stands between a URL and the words beside it.
const PUNCTUATION: [char; 8] = [' ', '-', '–', '—', ':', '|', ',', ';'];

/// `is_table` says that the file's name promises columns.
pub fn add(source: &mut Source, text: &str, is_table: bool) -> Result<(), String> {
    let needs_header = is_table && !text.lines().any(is_header);
    for (line, number) in text.lines().map(str::trim).zip(1_usize..) {
        if source.is_over_limit() {
            break;
        }
        let line = line.trim_end_matches([',', ';']);
        // A heading or a comment.
        if line.is_empty() || line.starts_with('#') || is_header(line) {
            continue;
        }
        let place = format!("Line {number}");
        if needs_header && line.contains([',', ';', '\t', '|']) && !is_one_cell(line) {
            return Err(format!(
                "{place} has several cells, but no header row names the column of the URLs. \
                 Add one, such as: url,title,description,collection,tags,saved"
            ));
        }
        for row in rows(without_bullet(line)) {
            let place = place.clone();
            source.add(Row { place, ..row });
        }
    }
    Ok(())
}

fn is_header(line: &str) -> bool {
    !line.contains('.') && matches!(Column::named(line), Some((Column::Url, _)))
}

/// The links on a line. The other words are the title or, beside a Markdown link, the note.
fn rows(mut line: &str) -> Vec<Row> {
    let (mut links, mut words, whole) = (Vec::new(), Vec::new(), line);
    let row = |url: &str, name: &str| Row {
        url: url.to_owned(),
        name: name.to_owned(),
        ..Row::default()
    };
    let mut may_hold_markdown = true;
    while !line.is_empty() {
        if may_hold_markdown && line.starts_with('[') {
            if let Some((name, url, rest)) = markdown_link(line) {
                links.push(row(&url, name));
                line = rest.trim_start();
                continue;
            }
            // That search went to the end of the line, and so would each further one.
            may_hold_markdown = false;
        }
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match word.contains("://") {
            true => links.extend(joined_urls(word).into_iter().map(|url| row(bare(url), ""))),
            false => words.push(word),
        }
        line = rest.trim_start();
    }
    let words = words.join(" ").trim_matches(PUNCTUATION).to_owned();
    match links.first_mut() {
        None => return vec![row(bare(whole), "")],
        Some(first) if first.name.is_empty() => first.name = words,
        Some(first) => first.description = words,
    }
    links
}

/// Splits `https://a,https://b`. A query may well hold such a list itself.
fn joined_urls(word: &str) -> Vec<&str> {
    let starts = word.match_indices([',', ';', '|', '?']);
    let starts = starts
        .take_while(|(_, sign)| *sign != "?")
        .map(|(at, _)| at + 1);
    let starts = starts.filter(|at| {
        let rest = word.get(*at..).unwrap_or_default();
        rest.starts_with("http://") || rest.starts_with("https://")
    });
    let bounds = [0].into_iter().chain(starts).chain([word.len() + 1]);
    (bounds
        .tuple_windows()
        .filter_map(|(start, next)| word.get(start..next - 1)))
    .collect()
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
        let rest = rest.trim_start();
        let mut boxes = ["[ ] ", "[x] ", "[X] "].into_iter();
        boxes
            .find_map(|done| rest.strip_prefix(done))
            .unwrap_or(rest)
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
    let target = rest.get(..end)?.split_whitespace().next()?;
    Some((label, target.to_owned(), rest.get(end + 1..)?))
}
