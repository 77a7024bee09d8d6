//! A JSON array of links: our export, or any other whose fields are named like CSV columns.

use serde_json::Value;

use crate::transfer::dates::DateOrder;
use crate::transfer::import::columns::{Record, add_records};
use crate::transfer::import::source::{MOST_LINKS, Source};

pub fn add(source: &mut Source, text: &str, order: Option<DateOrder>) -> Result<(), String> {
    let items: Vec<Value> = serde_json::from_str(text)
        .map_err(|error| format!("The file is not a JSON array of links: {error}."))?;
    let records =
        items
            .into_iter()
            .take(MOST_LINKS + 1)
            .zip(1..)
            .map(|(item, number): (_, usize)| Record {
                place: format!("Item {number}"),
                fields: match item {
                    Value::Object(fields) => fields.into_iter().collect(),
                    url => vec![("url".to_owned(), url)],
                },
            });
    add_records(source, records.collect(), order)
}
