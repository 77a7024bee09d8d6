//! Links with named fields, from CSV or JSON: which name means what, and how its values are spelt.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;
use jiff::Timestamp;
use mcp_kit::one_line;
use serde_json::Value;

use super::source::{Row, Source, split};
use crate::transfer::dates::{self, DateOrder, Reading};

/// What a field holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Column {
    Url,
    Name,
    Description,
    Collection,
    Tags,
    Saved,
    Pinned,
    Highlights,
    /// Of no use in another library.
    Id,
}

/// In lower case, without spaces and signs. Of two fields with a value, the earlier name counts.
const NAMES: [(Column, &str); 9] = [
    (
        Column::Url,
        "url urls href uri link links address webaddress linkurl website",
    ),
    (Column::Name, "title name"),
    (
        Column::Description,
        "note notes description comment comments extended excerpt selection summary",
    ),
    (
        Column::Collection,
        "collectionpath collection folder collectionname foldername category",
    ),
    (Column::Tags, "tags tag labels label keywords"),
    (
        Column::Saved,
        "saved savedat datesaved timeadded dateadded adddate added created createdat datecreated date timestamp time",
    ),
    (Column::Pinned, "pinned favorite favourite starred"),
    (Column::Highlights, "highlights"),
    (Column::Id, "id"),
];

impl Column {
    /// The column with this header, and the header's rank among that column's names.
    pub(super) fn named(header: &str) -> Option<(Self, usize)> {
        let key = key_of(header);
        NAMES.iter().find_map(|(column, names)| {
            Some((*column, names.split(' ').position(|name| name == key)?))
        })
    }
}

fn key_of(header: &str) -> String {
    (header.to_lowercase()).replace(|c: char| !c.is_alphanumeric(), "")
}

/// One link's fields, by the file's own names.
pub(super) struct Record {
    pub place: String,
    pub fields: Vec<(String, Value)>,
}

/// One link's values, by what they are.
struct Values {
    place: String,
    by_column: HashMap<Column, Value>,
    /// Pocket separates tags by `|`, and lets them hold commas.
    is_pockets: bool,
}

impl Values {
    fn text(&self, column: Column) -> String {
        self.by_column.get(&column).map(text_of).unwrap_or_default()
    }

    /// The items of an array, also of one that stands in a cell as JSON.
    fn list<Items: FromIterator<String>>(&self, column: Column, separators: &[char]) -> Items {
        let text = self.text(column);
        match serde_json::from_str::<Vec<Value>>(&text) {
            Ok(items) => items.iter().map(text_of).collect(),
            Err(_) => split(&text, separators),
        }
    }
}

/// An object, such as a tag or a collection, stands for its name.
fn text_of(value: &Value) -> String {
    match value {
        Value::Object(fields) => fields.get("name").map(text_of).unwrap_or_default(),
        Value::Null => String::new(),
        Value::String(text) => text.trim().to_owned(),
        other => other.to_string(),
    }
}

/// Adds the records as rows, and names the fields that go unused.
pub(super) fn add_records(
    source: &mut Source,
    records: Vec<Record>,
    order: Option<DateOrder>,
) -> Result<(), String> {
    let (mut unused, mut passed_over) = (BTreeSet::new(), BTreeSet::new());
    let mut known = HashMap::new();
    let mut all = Vec::new();
    for Record { place, fields } in records {
        let is_pockets = fields.iter().any(|(name, _)| key_of(name) == "timeadded");
        let mut ranked = Vec::new();
        for (name, value) in fields
            .into_iter()
            .filter(|(_, value)| value.is_object() || !text_of(value).is_empty())
        {
            match *known
                .entry(name.clone())
                .or_insert_with(|| Column::named(&name))
            {
                // Raindrop's are text, without the places that Linkwarden needs.
                Some((Column::Highlights, _)) if !value.is_array() => drop(unused.insert(name)),
                Some((column, rank)) if !text_of(&value).is_empty() => {
                    ranked.push((rank, column, name, value));
                }
                _ => drop(unused.insert(name)),
            }
        }
        ranked.sort_by_key(|(rank, ..)| *rank);
        let mut by_column = HashMap::new();
        for (_, column, name, value) in ranked {
            let first = by_column.entry(column).or_insert_with(|| value.clone());
            // Our export has a path both as a list and as text.
            if *first != value && !(column == Column::Collection && first.is_array()) {
                passed_over.insert(name);
            }
        }
        all.push(Values {
            place,
            by_column,
            is_pockets,
        });
    }
    let order = order.or_else(|| shown_order(&all));
    for values in all {
        match row(&values, order)? {
            Ok(row) => source.add(row),
            Err(reason) => source.reject(&values.place, &values.text(Column::Url), &reason),
        }
    }
    for (names, when) in [
        (unused, ""),
        (passed_over, " where another of their kind has a value"),
    ] {
        let quoted = |name: &String| format!("\"{}\"", one_line(name, 40));
        let names = names.iter().take(20).map(quoted).join(", ");
        if !names.is_empty() {
            (source.notes).push(format!("These columns are not imported{when}: {names}."));
        }
    }
    Ok(())
}

/// The order of day and month, if the dates that can be read only one way agree on it.
fn shown_order(all: &[Values]) -> Option<DateOrder> {
    let orders = all
        .iter()
        .filter_map(|values| match dates::read(&values.text(Column::Saved))? {
            Reading::Ordered(_, order) => Some(order),
            _ => None,
        });
    orders.unique().exactly_one().ok()
}

/// The outer error ends the import, the inner one concerns only this row.
fn row(values: &Values, order: Option<DateOrder>) -> Result<Result<Row, String>, String> {
    let date = values.text(Column::Saved);
    let quoted = one_line(&date, 40);
    let saved: Option<Timestamp> = match (dates::read(&date), order) {
        _ if ["", "0", "-", "n/a", "na", "null", "none"]
            .contains(&date.to_lowercase().as_str()) =>
        {
            None
        }
        (Some(Reading::Plain(date) | Reading::Ordered(date, _)), _)
        | (Some(Reading::Either(date, _)), Some(DateOrder::Dmy))
        | (Some(Reading::Either(_, date)), Some(DateOrder::Mdy)) => Some(date),
        (Some(Reading::Either(..)), None) => {
            return Err(format!(
                "{}: the date {quoted} may start with the day or the month. Add --date-order dmy or mdy.",
                values.place
            ));
        }
        (None, _) => {
            return Ok(Err(format!(
                "The date \"{quoted}\" cannot be read. Write it as 2024-01-31."
            )));
        }
    };
    let highlights = values.by_column.get(&Column::Highlights).cloned();
    let Ok(highlights) = highlights.map(serde_json::from_value).transpose() else {
        return Ok(Err(
            "Each highlight needs text, comment and color, and whole numbers as start and end."
                .to_owned(),
        ));
    };
    let pinned = match values.text(Column::Pinned).to_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "1" | "x" | "wahr" | "vrai" => true,
        "false" | "f" | "no" | "n" | "0" | "" | "-" | "falsch" | "faux" => false,
        _ => {
            return Ok(Err(
                "Whether it is pinned cannot be read. Write true or false.".to_owned(),
            ));
        }
    };
    let separators: &[char] = if values.is_pockets {
        &['|']
    } else {
        &[',', ';', '|', '\n']
    };
    Ok(Ok(Row {
        place: values.place.clone(),
        url: values.text(Column::Url),
        name: values.text(Column::Name),
        description: values.text(Column::Description),
        folders: values.list(Column::Collection, &['/']),
        tags: values.list(Column::Tags, separators),
        saved,
        pinned,
        highlights: highlights.unwrap_or_default(),
        ..Row::default()
    }))
}
