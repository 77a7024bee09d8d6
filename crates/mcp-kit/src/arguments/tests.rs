use proptest::{prelude::*, test_runner::RngSeed};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::*;
use crate::{Nullable, empty_counts};

#[derive(Debug, Default, PartialEq, Deserialize, JsonSchema)]
struct Input {
    text: String,
    /// A comment
    /// on two lines.
    #[schemars(range(min = 1, max = 100))]
    id: Option<u32>,
    parent: Option<u32>,
    name: Option<String>,
    #[schemars(transform = empty_counts)]
    note: Option<String>,
    pinned: Option<bool>,
    #[serde(default)]
    archive: Nullable<bool>,
    sort: Option<Sort>,
    #[schemars(length(max = 2), transform = empty_counts)]
    tags: Option<Vec<String>>,
    ids: Option<Vec<u32>>,
    edits: Option<Vec<Edit>>,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Sort {
    /// A comment makes this a `oneOf`.
    DateNewest,
    NameAz,
}

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Edit {
    #[schemars(length(min = 1, max = 3))]
    search: String,
}

fn conformed(name: &str, value: Value) -> Result<Value, String> {
    let arguments = Object::from_iter([("text".to_owned(), json!("")), (name.to_owned(), value)]);
    conform(arguments, &schema::of_input::<Input>())
        .map(Value::Object)
        .map_err(|error| error.to_string())
}

#[test]
fn arguments_are_converted_by_their_declared_type() {
    for (name, given, expected) in [
        ("id", json!(" 5 "), json!(5)),
        ("id", json!(5.0), json!(5)),
        ("parent", json!("0"), json!(0)),
        ("text", json!(2024), json!("2024")),
        ("text", json!("[1]"), json!("[1]")),
        ("name", json!("null"), json!("null")),
        ("note", json!(""), json!("")),
        ("pinned", json!("False"), json!(false)),
        ("archive", json!(null), json!(null)),
        ("archive", json!("null"), json!(null)),
        ("sort", json!("Date-Newest"), json!("date_newest")),
        ("tags", json!("[\"a, b\"]"), json!(["a, b"])),
        ("tags", json!("rust"), json!(["rust"])),
        ("tags", json!([]), json!([])),
        ("ids", json!("1, 2"), json!([1, 2])),
        ("ids", json!(["3", 4]), json!([3, 4])),
        ("edits", json!({"search": 1}), json!([{"search": "1"}])),
        (
            "edits",
            json!(["{\"search\": \"😀😀😀\"}"]),
            json!([{"search": "😀😀😀"}]),
        ),
    ] {
        let arguments = conformed(name, given).unwrap();
        assert_eq!(arguments.get(name), Some(&expected), "{name}");
        decode::<Input>(&arguments).unwrap();
    }
}

#[test]
fn placeholders_are_unset() {
    for (name, given) in [
        ("id", json!(0)),
        ("id", json!("0")),
        ("id", json!("")),
        ("name", json!("")),
        ("name", json!(0)),
        ("note", json!(null)),
        ("archive", json!("")),
        ("sort", json!("")),
        ("tags", json!("")),
        ("ids", json!("[]")),
    ] {
        assert_eq!(
            decode::<Input>(&conformed(name, given).unwrap()).unwrap(),
            Input::default(),
            "{name}"
        );
    }
}

#[test]
fn an_error_names_the_argument_and_the_fix() {
    for (name, given, expected) in [
        ("text", json!(null), "`text` is required."),
        ("text", json!(1.5), "`text` must be a string, not 1.5."),
        (
            "nam",
            json!("x"),
            "`nam` is not an argument. The arguments are: text, id, parent, name,",
        ),
        ("id", json!(101), "`id` must be at most 100, not 101."),
        ("id", json!(-1), "`id` must be at least 1, not -1."),
        (
            "id",
            json!("5.5"),
            "`id` must be a whole number, not \"5.5\".",
        ),
        ("pinned", json!("maybe"), "`pinned` must be true or false"),
        (
            "sort",
            json!("best"),
            "`sort` must be one of name_az, date_newest, not \"best\".",
        ),
        ("tags", json!("a, b"), "could be one item or several"),
        ("tags", json!("['a']"), "looks like JSON but is not"),
        (
            "tags",
            json!(["a", "b", "c"]),
            "`tags` must have at most 2 items, not 3.",
        ),
        (
            "edits",
            json!([{"search": "a"}, {"search": ""}]),
            "`edits[1].search` must not be empty.",
        ),
    ] {
        let message = conformed(name, given).unwrap_err();
        assert!(
            message.contains(expected) && message.ends_with("Nothing was changed."),
            "{message}"
        );
    }
}

#[test]
fn the_advertised_schema_is_flat_and_plain() {
    let schema = Value::Object(schema::advertised(schema::of_input::<Input>()));
    let properties = &schema["properties"];
    assert_eq!(schema["required"], json!(["text"]));
    assert_eq!(
        properties["id"],
        json!({"type": "integer", "maximum": 100, "description": "A comment on two lines."})
    );
    assert_eq!(properties["archive"], json!({"type": "boolean"}));
    assert_eq!(
        properties["sort"],
        json!({"type": "string", "enum": ["name_az", "date_newest"]})
    );
    assert_eq!(
        properties["tags"],
        json!({"type": "array", "items": {"type": "string"}, "maxItems": 2})
    );
}

fn any_json() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        r#"(\[|\]|\{|\}|"|,|:|-|1|e|\.|null|true|inf|search| |\PC){0,6}"#.prop_map(Value::from),
    ];
    scalar.prop_recursive(3, 12, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            inner.prop_map(|value| json!({"search": value}))
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn any_value_is_refused_by_name_or_is_stable(name in "text|id|note|pinned|archive|sort|tags|ids|edits", given in any_json()) {
        match conformed(&name, given) {
            Err(message) => prop_assert!(message.starts_with(&format!("`{name}")), "{}", message),
            Ok(once) => {
                let twice = conform(once.as_object().unwrap().clone(), &schema::of_input::<Input>()).unwrap();
                prop_assert_eq!(Value::Object(twice), once);
            }
        }
    }
}
