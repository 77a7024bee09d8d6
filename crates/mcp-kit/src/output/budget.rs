//! The character budget. Tools page within it; cutting here is the last resort, and says so.

use serde::Serialize;
use serde_json::Value;

use super::{TRUNCATED, text::split_at_char};

/// The most characters in one result.
pub(crate) const RESULT_BUDGET: usize = 200_000;

/// What a tool may fill, leaving room for the header, marker and cursor.
pub(crate) const CONTENT_BUDGET: usize = RESULT_BUDGET - 4_000;

/// The characters that `value` takes in a result.
pub fn json_chars(value: &impl Serialize) -> usize {
    serde_json::to_string(value).map_or(0, |json| json.chars().count())
}

/// How many of the first `items` fit into `budget` characters of JSON. Never none of some, so
/// that paging moves on.
pub fn fitting<T: Serialize>(items: &[T], budget: usize) -> usize {
    let mut left = budget;
    let fits = |item: &&T| {
        let size = json_chars(item) + ",".len();
        left.checked_sub(size).map(|rest| left = rest).is_some()
    };
    items
        .iter()
        .take_while(fits)
        .count()
        .max(1)
        .min(items.len())
}

/// Joins a header, the marker and as much of `text` as fits.
pub(super) fn fit_text(mut header: String, marker: &str, mut text: &str) -> String {
    let room = RESULT_BUDGET.saturating_sub(header.chars().count() + marker.len());
    if text.len() > room && text.chars().count() > room {
        let kept = room.saturating_sub(RESULT_BUDGET - CONTENT_BUDGET);
        header.push_str(&format!(
            "{TRUNCATED}: only the first {kept} characters fit; ask for less\n"
        ));
        text = split_at_char(text, kept).0;
    }
    [&header, marker, text].concat()
}

/// A record and its JSON, with its longest lists shortened until it fits.
pub(super) fn fit_record(mut record: Value) -> (Value, String) {
    let mut cuts = Vec::new();
    loop {
        let json = record.to_string();
        let Some(excess) = json.chars().count().checked_sub(RESULT_BUDGET + 1) else {
            return (record, json);
        };
        let Some((name, list)) = longest_list(&mut record) else {
            return (record, json);
        };
        let room = json_chars(list).saturating_sub(excess + RESULT_BUDGET - CONTENT_BUDGET);
        let kept = fitting(list, room).min(list.len() - 1);
        cuts.push(format!(
            "only the first {kept} of {} `{name}` fit",
            list.len()
        ));
        list.truncate(kept);
        if let Some(fields) = record.as_object_mut() {
            // The cursor points past the rows that were cut, so following it would skip them.
            fields.shift_remove("next_cursor");
            fields.shift_insert(
                0,
                TRUNCATED.to_owned(),
                format!("{}; ask for fewer", cuts.join(", ")).into(),
            );
        }
    }
}

fn longest_list(value: &mut Value) -> Option<(&str, &mut Vec<Value>)> {
    let lists = value
        .as_object_mut()?
        .iter_mut()
        .filter_map(|(name, field)| match field {
            Value::Array(list) => (!list.is_empty()).then_some((name.as_str(), list)),
            nested => longest_list(nested),
        });
    lists.max_by_key(|(_, list)| json_chars(list))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_oversized_list_is_cut_with_a_notice_and_loses_its_cursor() {
        let rows = vec!["é".repeat(1_000); 300];
        let (record, json) = fit_record(json!({"tags": ["a"], "links": rows, "next_cursor": "9"}));

        let kept = record["links"].as_array().unwrap().len();
        assert!((190..200).contains(&kept));
        assert!(json.chars().count() <= RESULT_BUDGET);
        assert_eq!(
            record[TRUNCATED],
            format!("only the first {kept} of 300 `links` fit; ask for fewer")
        );
        assert_eq!(
            (record.get("next_cursor"), &record["tags"]),
            (None, &json!(["a"]))
        );
    }

    #[test]
    fn oversized_text_is_cut_with_the_notice_first() {
        let fitted = fit_text(String::new(), "\n", &"😀".repeat(RESULT_BUDGET + 1));
        assert!(fitted.starts_with("truncated: "));
        assert!(fitted.chars().count() <= RESULT_BUDGET);
    }
}
