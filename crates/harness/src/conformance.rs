//! Holds every successful result to its tool's output schema, as the official clients do.

use rmcp::model::Tool;
use serde_json::Value;

use crate::Outcome;

pub(crate) fn assert_conforms(tool: &Tool, outcome: &Outcome) {
    let Some(schema) = tool.output_schema.as_deref().filter(|_| !outcome.is_error) else {
        return;
    };
    let text = serde_json::from_str::<Value>(&outcome.text).ok();
    assert_eq!(
        text.as_ref(),
        Some(&outcome.record),
        "{}: the two channels differ",
        tool.name
    );
    assert_matches(&outcome.record, &Value::Object(schema.clone()), &tool.name);
}

/// Knows only the keywords that a portable schema may use. Stricter than JSON Schema in one
/// respect: a field that the schema does not name is a fault.
fn assert_matches(value: &Value, schema: &Value, path: &str) {
    let listed = |keyword| schema.get(keyword).and_then(Value::as_array);
    let has_type = match schema.get("type").and_then(Value::as_str) {
        Some("object") => value.is_object(),
        Some("array") => value.is_array(),
        Some("string") => value.is_string(),
        Some("boolean") => value.is_boolean(),
        Some("integer") => value.is_i64() || value.is_u64(),
        Some("number") => value.is_number(),
        _ => false,
    };
    assert!(
        has_type && listed("enum").is_none_or(|choices| choices.contains(value)),
        "{path}: {value} breaks {schema}"
    );
    for name in listed("required")
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
    {
        assert!(
            value.get(name).is_some(),
            "{path}: {name} is required, but missing from {value}"
        );
    }
    for (name, field) in value.as_object().into_iter().flatten() {
        let rule = schema
            .get("properties")
            .and_then(|all| all.get(name))
            .or(schema.get("additionalProperties"));
        assert_matches(
            field,
            rule.unwrap_or(&Value::Null),
            &format!("{path}.{name}"),
        );
    }
    for item in value.as_array().into_iter().flatten() {
        assert_matches(
            item,
            schema.get("items").unwrap_or(&Value::Null),
            &format!("{path}[]"),
        );
    }
}
