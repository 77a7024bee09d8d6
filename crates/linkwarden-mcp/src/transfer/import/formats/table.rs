//! CSV with a header row: ours, Pocket's, Raindrop's, Instapaper's or a spreadsheet's.

use csv::{ReaderBuilder, StringRecord};

use crate::transfer::dates::DateOrder;
use crate::transfer::export::without_formula_guard;
use crate::transfer::import::columns::{Column, Record, add_records};
use crate::transfer::import::source::{MOST_LINKS, Source};

/// How far down the header may stand.
const MOST_TITLE_ROWS: usize = 30;
const SEPARATORS: [u8; 4] = [b'|', b';', b',', b'\t'];

pub struct Table<'a> {
    above: &'a str,
    /// From the header on.
    text: &'a str,
    lines_above: u64,
    separator: u8,
    header: StringRecord,
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    (ReaderBuilder::new().has_headers(false).flexible(true))
        .delimiter(separator)
        .from_reader(text.as_bytes())
}

impl<'a> Table<'a> {
    /// Looks for the row that names the most known columns, one of them the URL's. A single
    /// column is a list.
    pub fn find(text: &'a str) -> Option<Self> {
        let (mut start, mut best) = (0, None);
        let lines = text.split_inclusive('\n').take(MOST_TITLE_ROWS).zip(0..);
        for (line, lines_above) in lines {
            for separator in SEPARATORS {
                let header = reader(line, separator)
                    .records()
                    .flatten()
                    .next()
                    .unwrap_or_default();
                let known: Vec<_> = header.iter().filter_map(Column::named).collect();
                let rank = (known.len(), header.len(), std::cmp::Reverse(lines_above));
                if header.len() > 1
                    && known.iter().any(|(column, _)| *column == Column::Url)
                    && best.as_ref().is_none_or(|(best, _)| rank >= *best)
                {
                    let (above, text) = text.split_at_checked(start)?;
                    best = Some((
                        rank,
                        Self {
                            above,
                            text,
                            lines_above,
                            separator,
                            header,
                        },
                    ));
                }
            }
            start += line.len();
        }
        best.map(|(_, table)| table)
    }

    pub fn add(self, source: &mut Source, order: Option<DateOrder>) -> Result<(), String> {
        for (line, number) in self.above.lines().zip(1_usize..) {
            if line.contains("://") {
                source.reject(
                    &format!("Line {number}"),
                    line,
                    "It stands above the header.",
                );
            }
        }
        let mut records = Vec::new();
        for row in reader(self.text, self.separator).records().skip(1) {
            if source.is_over_limit() || records.len() > MOST_LINKS {
                break;
            }
            let row = row.map_err(|error| format!("The CSV cannot be read: {error}."))?;
            if row.iter().all(|cell| cell.trim().is_empty()) || row == self.header {
                continue;
            }
            let place = format!("Line {}", self.line_of(&row));
            if row.iter().any(|cell| self.holds_rows(cell)) {
                return Err(format!(
                    "{place} opens a quotation mark that it does not close."
                ));
            }
            if row
                .iter()
                .skip(self.header.len())
                .any(|cell| !cell.trim().is_empty())
            {
                let reason =
                    "It has more cells than the header. Quote those that hold the separator.";
                source.reject(&place, row.get(0).unwrap_or_default(), reason);
                continue;
            }
            let cells = self.header.iter().zip(&row).map(|(name, cell)| {
                // A space after the separator hides the quotation marks from the reader.
                let quoted = cell
                    .strip_prefix(" \"")
                    .and_then(|cell| cell.trim_end().strip_suffix('"'));
                let cell = quoted.map_or_else(
                    || without_formula_guard(cell).to_owned(),
                    |cell| cell.replace("\"\"", "\""),
                );
                (name.to_owned(), cell.into())
            });
            records.push(Record {
                place,
                fields: cells.collect(),
            });
        }
        add_records(source, records, order)
    }

    /// The reader counts a row from the empty lines before it.
    fn line_of(&self, row: &StringRecord) -> u64 {
        row.position().map_or(0, |position| {
            let rest = self
                .text
                .get(position.byte() as usize..)
                .unwrap_or_default();
            self.lines_above
                + position.line()
                + rest.bytes().take_while(|&b| b == b'\n').count() as u64
        })
    }

    /// Whether a cell has swallowed the rows below it. A note may well hold lines with URLs, but
    /// not ones that have the table's columns.
    fn holds_rows(&self, cell: &str) -> bool {
        cell.lines().skip(1).any(|line| {
            let cells: Vec<_> = line.split(char::from(self.separator)).collect();
            let is_url = |(name, cell): (&str, &&str)| {
                matches!(Column::named(name), Some((Column::Url, _)))
                    && cell.trim_start_matches(['"', ' ']).starts_with("http")
            };
            cells.len() >= self.header.len() && self.header.iter().zip(&cells).any(is_url)
        })
    }
}
