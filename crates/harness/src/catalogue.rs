//! Rules that hold for every tool of every server.

use rmcp::model::Tool;
use serde_json::{Value, json};

/// Where some clients cut a description.
const LONGEST_DESCRIPTION: usize = 2_048;
/// Every client reads these alike.
const PORTABLE_KEYWORDS: [&str; 14] = [
    "additionalProperties",
    "default",
    "description",
    "enum",
    "items",
    "maxItems",
    "maxLength",
    "maximum",
    "minItems",
    "minLength",
    "minimum",
    "properties",
    "required",
    "type",
];

/// The characters that a model must read for these tools: names, descriptions and input schemas.
pub fn context_cost(tools: &[Tool]) -> usize {
    let cost = |tool: &Tool| {
        let schema = tool.schema_as_json_value().to_string();
        [
            &*tool.name,
            tool.description.as_deref().unwrap_or_default(),
            &schema,
        ]
        .concat()
        .chars()
        .count()
    };
    tools.iter().map(cost).sum()
}

/// Asserts unique names, short descriptions, complete annotations and portable schemas.
pub fn assert_sound(tools: &[Tool]) {
    for tool in tools {
        let name = &tool.name;
        assert_eq!(
            tools.iter().filter(|other| other.name == *name).count(),
            1,
            "{name} is listed twice"
        );
        let description = tool.description.as_deref().unwrap_or_default();
        assert!(
            (1..LONGEST_DESCRIPTION).contains(&description.chars().count()),
            "{name}: description length"
        );
        let annotations = json!(tool.annotations);
        for hint in [
            "readOnlyHint",
            "destructiveHint",
            "idempotentHint",
            "openWorldHint",
        ] {
            assert!(annotations.get(hint).is_some(), "{name} lacks {hint}");
        }
        for schema in [&tool.input_schema].into_iter().chain(&tool.output_schema) {
            assert_eq!(
                schema.get("type"),
                Some(&json!("object")),
                "{name}: the root must be an object"
            );
            assert_portable(&json!(**schema), name);
        }
    }
}

fn assert_portable(schema: &Value, path: &str) {
    for keyword in schema
        .as_object()
        .into_iter()
        .flat_map(|keywords| keywords.keys())
    {
        assert!(
            PORTABLE_KEYWORDS.contains(&keyword.as_str()),
            "{path} uses {keyword}"
        );
    }
    match schema.get("type").and_then(Value::as_str) {
        Some("object") => {
            let properties = schema.get("properties").and_then(Value::as_object);
            assert!(properties.is_some(), "{path} lacks properties");
            for (name, property) in properties.into_iter().flatten() {
                assert_portable(property, &format!("{path}.{name}"));
            }
        }
        Some("array") => assert_portable(
            schema.get("items").unwrap_or(&Value::Null),
            &format!("{path}[]"),
        ),
        other => assert!(
            matches!(other, Some("string" | "integer" | "number" | "boolean")),
            "{path} has no plain type: {schema}"
        ),
    }
}
