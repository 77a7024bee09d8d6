//! Why a search found nothing. This only explains: no edit is ever made on a near match.

use std::{cmp::Reverse, ops::Range};

use foldhash::HashMap;
use mcp_kit::shorten;

use super::{
    diff::{common_prefix, common_suffix},
    log::Log,
    runs,
    search::Haystack,
    text::{excerpt, fold_case, line_number, with_lf},
    version::Version,
};

/// The single edits, and then the runs of edits, to look behind for what was searched for.
const LOOK_BACK: usize = 20;
/// The characters at the start of a search that decide which place is nearest.
const PROBE: usize = 1_000;
const GRAM: usize = 3;
/// The characters of each side that are quoted from where they differ.
const QUOTED: usize = 24;

/// What can be said about a failed search.
#[derive(Debug, Default)]
pub(crate) struct Miss {
    /// Likely causes, in our own words.
    pub(crate) hints: Vec<String>,
    /// The nearest lines and the first difference. This quotes the pad.
    pub(crate) nearest: Option<String>,
}

pub(crate) fn explain(log: &Log, search: &str) -> Miss {
    let head = log.head();
    let (text, search) = (with_lf(&head.text), with_lf(search));
    let mut miss = Miss::default();
    if text.is_empty() {
        miss.hints
            .push("The pad is empty; an unknown or expired pad looks the same.".to_owned());
    }
    if let Some(place) = without_line_numbers(&search).find_map(|bare| locate(&text, &bare)) {
        miss.hints.push(
            "It matches without the line numbers, which are not part of the text.".to_owned(),
        );
        miss.nearest = Some(excerpt(&text, &[place]));
        return miss;
    }
    if let Some(near) = nearest(&text, &search) {
        miss.hints
            .extend(kind_of_difference(&text, &search).map(str::to_owned));
        let difference = first_difference(&text, &search, &near);
        miss.nearest = Some(format!("{}\n{difference}", excerpt(&text, &[near.place])));
    }
    miss.hints.extend(changed_since(log, &search));
    miss
}

fn locate(text: &str, search: &str) -> Option<Range<usize>> {
    text.find(search)
        .filter(|_| !search.is_empty())
        .map(|at| at..at + search.len())
}

/// The search without a prefix that each of its lines has: `12<tab>`, `12: ` or `12:340:`.
fn without_line_numbers(search: &str) -> impl Iterator<Item = String> {
    fn after_number(line: &str) -> Option<&str> {
        let line = line.trim_start_matches(' ');
        let rest = line.trim_start_matches(|c: char| c.is_ascii_digit());
        let marked = rest
            .trim_start_matches(' ')
            .strip_prefix([':', '-', '|', '\t', '→', '.']);
        marked
            .or(rest.strip_prefix(' '))
            .filter(|_| rest.len() < line.len())
    }
    let forms: [fn(&str) -> Option<&str>; 3] = [
        after_number,
        |line| after_number(line).map(|rest| rest.strip_prefix(' ').unwrap_or(rest)),
        |line| after_number(after_number(line)?),
    ];
    forms
        .into_iter()
        .filter_map(move |bare| search.split_inclusive('\n').map(bare).collect())
}

fn kind_of_difference(text: &str, search: &str) -> Option<&'static str> {
    let matches_if = |keep: fn(char) -> Option<char>| {
        let reduce = |text: &str| text.chars().filter_map(keep).collect::<String>();
        reduce(text).contains(&reduce(search))
    };
    if text.contains(search) {
        Some("It would split a character, such as a letter from its accent.")
    } else if matches_if(|c| (!c.is_whitespace()).then_some(c)) {
        Some("Only white space differs.")
    } else if matches_if(|c| Some(fold_case(c))) {
        Some("Only letter case differs.")
    } else {
        None
    }
}

fn changed_since(log: &Log, search: &str) -> Option<String> {
    let recent = log.revision().saturating_sub(LOOK_BACK)..log.revision();
    let runs = runs::all(log).into_iter().rev().map(|run| run.start);
    let earlier = runs.filter(|start| !recent.contains(start)).take(LOOK_BACK);
    let mut rewind = log.rewind();
    let mut texts = recent
        .clone()
        .rev()
        .chain(earlier)
        .map(|revision| String::from(rewind.back_to(revision)));
    let text = texts.find(|text| Haystack::new(text).first(search).is_some())?;
    Some(format!(
        "It was there in version {}, and has been changed since.",
        Version::of(&text)
    ))
}

/// The stretch of the text most like the search, and one point at which the two agree.
struct Near {
    place: Range<usize>,
    in_text: usize,
    in_search: usize,
}

/// Each trigram that the two share votes for where the search would start. White space and
/// letter case are left out, as the usual culprits.
fn nearest(text: &str, search: &str) -> Option<Near> {
    let letters = |text: &str, max| -> (Vec<usize>, Vec<char>) {
        let kept = text.char_indices().filter(|(_, c)| !c.is_whitespace());
        kept.map(|(at, c)| (at, fold_case(c))).take(max).unzip()
    };
    let (text_offsets, text_letters) = letters(text, usize::MAX);
    let (search_offsets, probe) = letters(search, PROBE);
    let width = probe.len().clamp(1, GRAM);
    let grams: HashMap<&[char], usize> = probe.windows(width).zip(0..probe.len()).rev().collect();
    let shared = || {
        let windows = text_letters.windows(width).enumerate();
        windows.filter_map(|(at, gram)| Some((at, *grams.get(gram)?)))
    };

    let mut votes = vec![0_u16; text_letters.len() + PROBE];
    for (at, in_probe) in shared() {
        *votes.get_mut(at + PROBE - in_probe)? += 1;
    }
    let (winner, &count) = votes
        .iter()
        .enumerate()
        .min_by_key(|&(_, &count)| Reverse(count))?;
    if count == 0 || usize::from(count) * 5 < grams.len() {
        return None;
    }
    let (at, in_probe) = shared().find(|(at, in_probe)| at + PROBE - in_probe == winner)?;
    let start = *text_offsets.get(at.saturating_sub(in_probe))?;
    let last = text_offsets
        .get(at + probe.len() - in_probe - 1)
        .or(text_offsets.last())?;
    Some(Near {
        place: start..text.ceil_char_boundary(last + 1),
        in_text: *text_offsets.get(at)?,
        in_search: *search_offsets.get(in_probe)?,
    })
}

fn first_difference(text: &str, search: &str, near: &Near) -> String {
    let (text_before, text_after) = text.split_at(near.in_text);
    let (search_before, search_after) = search.split_at(near.in_search);
    let back = common_suffix(text_before, search_before);
    let (at, in_text, in_search) = if back < search_before.len() {
        let at = near.in_text - back;
        (
            at,
            quote_end(&text[..at]),
            quote_end(&search[..near.in_search - back]),
        )
    } else {
        let same = common_prefix(text_after, search_after);
        (
            near.in_text + same,
            quote_start(&text_after[same..]),
            quote_start(&search_after[same..]),
        )
    };
    format!(
        "Line {} has {in_text} where the search has {in_search}.",
        line_number(text, at)
    )
}

fn quote_start(text: &str) -> String {
    let line = text.split_inclusive('\n').next().unwrap_or_default();
    quote(&shorten(line, QUOTED), line.chars().next())
}

/// Quotes the blanks at the end of `text`, or else its last word.
fn quote_end(text: &str) -> String {
    let blank = text.ends_with(char::is_whitespace);
    let rest = text.trim_end_matches(|c: char| c.is_whitespace() == blank && c != '\n');
    let start = rest
        .len()
        .max(text.len().saturating_sub(QUOTED))
        .min(text.len().saturating_sub(1));
    quote(
        &text[text.floor_char_boundary(start)..],
        text.chars().next_back(),
    )
}

/// Names the character that differs where it could be overlooked or mistaken.
fn quote(text: &str, differing: Option<char>) -> String {
    match differing {
        None => "nothing".to_owned(),
        Some('\t') => format!("{text:?} (a tab)"),
        Some('\n') => format!("{text:?} (a line end)"),
        Some(c) if !c.is_ascii() => format!("{text:?} (U+{:04X})", u32::from(c)),
        Some(_) => format!("{text:?}"),
    }
}
