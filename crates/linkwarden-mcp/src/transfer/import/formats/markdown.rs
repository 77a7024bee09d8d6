//! Our Markdown export. It has only the day of each link, and its highlights have no places.

use super::list::markdown_link;
use crate::transfer::dates;
use crate::transfer::import::source::{MOST_LINKS, Row, Source, split};

pub fn is_export(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    // A person's own list may have the same headings, but not the date after each link.
    let is_dated = |line: &str| {
        let details = line
            .strip_suffix(')')
            .and_then(|line| line.rsplit_once(" ("));
        details.is_some_and(|(_, date)| dates::parse(date.trim_end_matches(", pinned")).is_ok())
    };
    lines.next() == Some("# Bookmarks")
        && lines.next().is_some_and(|line| line.starts_with("##"))
        && lines.next().is_some_and(is_dated)
}

pub fn add(source: &mut Source, text: &str) {
    let (mut folders, mut rows, mut highlights) = (Vec::new(), Vec::<Row>::new(), 0);
    for (line, number) in text.lines().map(str::trim).zip(1_usize..) {
        let item = line.strip_prefix("- ").unwrap_or(line);
        let is_over_limit = rows.len() > MOST_LINKS;
        match (item.split_once(": "), rows.last_mut()) {
            _ if is_over_limit => break,
            _ if line.is_empty() || line == "# Bookmarks" => {}
            _ if line.starts_with("##") => {
                folders = split(&unescaped(line.trim_start_matches('#')), &['/'])
            }
            (Some(("Tags", tags)), Some(row)) => row.tags = split(&unescaped(tags), &[',']),
            (Some(("Description", text)), Some(row)) => row.description = unescaped(text),
            (Some(("Highlight", _)), _) => highlights += 1,
            (Some(("Comment", _)), _) => {}
            _ => {
                let (name, url, rest) = markdown_link(item).unwrap_or(("", item.to_owned(), ""));
                let details: Vec<String> = split(rest, &['(', ',', ')']);
                let (name, url) = (unescaped(name), unescaped(&url));
                rows.push(Row {
                    place: format!("Line {number}"),
                    // The export labels an untitled link with its URL.
                    name: if name == url { String::new() } else { name },
                    url,
                    folders: folders.clone(),
                    saved: details.first().and_then(|date| dates::parse(date).ok()),
                    pinned: details.iter().any(|detail| detail == "pinned"),
                    ..Row::default()
                });
            }
        }
    }
    rows.into_iter().for_each(|row| source.add(row));
    if highlights > 0 {
        source.notes.push(format!(
            "Highlights are left out ({highlights}), because Markdown does not say where they \
             stand. The JSON export does."
        ));
    }
}

fn unescaped(text: &str) -> String {
    let mut chars = text.chars().peekable();
    let plain = std::iter::from_fn(|| match chars.next()? {
        '\\' => chars.next_if(char::is_ascii_punctuation).or(Some('\\')),
        other => Some(other),
    });
    plain.collect()
}
