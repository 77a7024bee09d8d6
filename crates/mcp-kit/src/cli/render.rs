//! Results in a shell: tables for a terminal, JSON or the bare text for anything else.

use std::io::{self, IsTerminal, Write};

use base64::{Engine, prelude::BASE64_STANDARD};
use comfy_table::{ContentArrangement, Table, presets};
use serde_json::Value;

use super::stop::Stop;
use crate::{
    Catalogue, Document, Reply, ToolError, mcp, one_line,
    output::{Body, printable},
    schema::Object,
};

pub(super) fn reply(reply: Reply, as_json: bool) -> Result<(), Stop> {
    let mut stdout = io::stdout().lock();
    match reply {
        Reply::Record(fields) if stdout.is_terminal() && !as_json => {
            write!(stdout, "{}", record(&fields))?
        }
        Reply::Record(fields) => writeln!(stdout, "{}", Value::Object(fields))?,
        Reply::Document(document) if as_json => {
            writeln!(stdout, "{}", document_as_json(&document))?
        }
        Reply::Document(document) => bare(&document, &mut stdout)?,
    }
    Ok(stdout.flush()?)
}

pub(super) fn tools<S>(catalogue: &Catalogue<S>, as_json: bool) -> io::Result<()> {
    if as_json {
        let definitions: Vec<_> = catalogue.tools.iter().map(mcp::definition).collect();
        return writeln!(io::stdout(), "{}", serde_json::to_string(&definitions)?);
    }
    let width = catalogue
        .tools
        .iter()
        .map(|tool| tool.spec.name.len())
        .max()
        .unwrap_or_default();
    catalogue.tools.iter().try_for_each(|tool| {
        let kind = match (tool.spec.writes(), tool.guarded) {
            (false, _) => "read",
            (true, false) => "write",
            (true, true) => "write, may ask",
        };
        writeln!(
            io::stdout(),
            "{:width$}  {kind:14}  {}",
            tool.spec.name,
            tool.spec.title
        )
    })
}

/// The body alone, so that it can be redirected to a file.
fn bare(document: &Document, stdout: &mut io::StdoutLock<'_>) -> Result<(), Stop> {
    // A person needs the header too: a rewrite takes the version that was read.
    let shows_facts = io::stderr().is_terminal() || matches!(document.body(), Body::None);
    let facts = document.facts().filter(|_| shows_facts);
    for (key, value) in facts.chain(document.notices()) {
        writeln!(io::stderr(), "{key}: {}", printable(value))?;
    }
    match document.body() {
        Body::Text(text) if stdout.is_terminal() => writeln!(
            stdout,
            "{}",
            printable(text.strip_suffix('\n').unwrap_or(text))
        )?,
        Body::Text(text) => stdout.write_all(text.as_bytes())?,
        Body::Image { .. } if stdout.is_terminal() => {
            return Err(
                ToolError::argument("The result is an image. Redirect it to a file.").into(),
            );
        }
        Body::Image { data, .. } => stdout.write_all(data)?,
        Body::None => {}
    }
    Ok(())
}

fn document_as_json(document: &Document) -> Value {
    let mut fields = Object::new();
    for (key, value) in document.facts().chain(document.notices()) {
        match fields.get_mut(key) {
            Some(Value::String(earlier)) => earlier.extend([", ", value]),
            _ => fields.extend([(key.to_owned(), value.into())]),
        }
    }
    match document.body() {
        Body::Text(text) => fields.extend([("text".to_owned(), text.as_str().into())]),
        Body::Image { data, media_type } => {
            fields.extend([
                ("media_type".to_owned(), (*media_type).into()),
                ("image".to_owned(), BASE64_STANDARD.encode(data).into()),
            ]);
        }
        Body::None => {}
    }
    fields.into()
}

/// A table for each list of records, and a line for each other field.
fn record(fields: &Object) -> String {
    let lines = fields.iter().map(|(name, value)| match value {
        Value::Array(rows) if rows.first().is_some_and(Value::is_object) => {
            format!("{name}:\n{}\n", table(rows))
        }
        Value::Object(inner) => {
            let indented: String = record(inner)
                .lines()
                .map(|line| format!("  {line}\n"))
                .collect();
            format!("{}:\n{indented}", printable(name))
        }
        other => format!("{}: {}\n", printable(name), cell(other)),
    });
    lines.collect()
}

fn table(rows: &[Value]) -> Table {
    let mut columns = Vec::new();
    for name in rows
        .iter()
        .filter_map(Value::as_object)
        .flat_map(Object::keys)
    {
        if !columns.contains(&name) {
            columns.push(name);
        }
    }
    let mut table = Table::new();
    table
        .load_style(presets::UTF8_FULL_CONDENSED)
        .set_content_arrangement(ContentArrangement::Dynamic)
        .set_header(&columns);
    table.add_rows(rows.iter().map(|row| {
        columns
            .iter()
            .map(|name| row.get(name).map(cell).unwrap_or_default())
            .collect::<Vec<_>>()
    }));
    table
}

fn cell(value: &Value) -> String {
    match value {
        Value::String(text) => one_line(text, usize::MAX),
        Value::Array(items) => items.iter().map(cell).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => fields
            .iter()
            .map(|(name, value)| format!("{}={}", printable(name), cell(value)))
            .collect::<Vec<_>>()
            .join(" "),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn json_keeps_every_value_of_a_repeated_header_line() {
        let document = Document::new()
            .quoted("author", "Ada")
            .quoted("author", "Bo");
        assert_eq!(document_as_json(&document), json!({"author": "Ada, Bo"}));
    }

    #[test]
    fn a_list_of_records_becomes_a_table_without_escape_sequences() {
        let result = json!({"total": 2, "links": [{"id": 1, "name": "a\u{1b}[2J"}, {"id": 2, "tags": ["x", "y"]}]});
        let shown = record(result.as_object().unwrap());

        let words: Vec<Vec<_>> = shown
            .lines()
            .map(|line| line.split(['│', '┆']).map(str::trim).collect())
            .collect();
        assert_eq!(words[0], ["total: 2"]);
        assert_eq!(words[3], ["", "id", "name", "tags", ""]);
        assert_eq!(words[5], ["", "1", "a[2J", "", ""]);
        assert_eq!(words[6], ["", "2", "", "x, y", ""]);
    }
}
