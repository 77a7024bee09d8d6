//! The single point of schema generation. What leaves here is flat and portable: no `$ref`,
//! `null` type, `format`, `oneOf` or bare `true`, each of which some client refuses.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, generate::SchemaSettings};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value, json};

use crate::output::{TRUNCATED, UNTRUSTED};

pub(crate) type Object = Map<String, Value>;

/// Private keywords for the argument decoder, which are never advertised.
pub(crate) const EMPTY_COUNTS: &str = "x-empty-counts";
pub(crate) const NULL_COUNTS: &str = "x-null-counts";

/// Marks an optional argument whose `""` or `[]` is a value, not a placeholder for "unset":
/// `#[schemars(transform = mcp_kit::empty_counts)]`. A `0` counts wherever the minimum allows it.
/// Beside a plain placeholder, a marked argument's `""`, `[]` or `0` is one too.
pub fn empty_counts(schema: &mut Schema) {
    schema.insert(EMPTY_COUNTS.to_owned(), true.into());
}

/// An optional argument whose `null` is a value. The field needs `#[serde(default)]`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Nullable<T> {
    /// Left out.
    #[default]
    Unset,
    /// Given as `null`.
    Null,
    /// Given.
    Value(T),
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Nullable<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Option::deserialize(deserializer)?.map_or(Self::Null, Self::Value))
    }
}

impl<T: JsonSchema> JsonSchema for Nullable<T> {
    fn schema_name() -> Cow<'static, str> {
        format!("Nullable_{}", T::schema_name()).into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let mut schema = T::json_schema(generator);
        schema.insert(NULL_COUNTS.to_owned(), true.into());
        schema
    }
}

/// The rules that arguments are held to.
pub(crate) fn of_input<T: JsonSchema>() -> Object {
    generate::<T>(SchemaSettings::draft2020_12().for_deserialize())
}

/// What clients are shown of those rules: nothing that only costs the model context.
pub(crate) fn advertised(mut rules: Object) -> Object {
    visit(&mut rules, &|schema| {
        let is_plain_bound = |keyword: &str, value: &Value| match keyword {
            "maximum" => value
                .as_f64()
                .is_some_and(|maximum| maximum >= f64::from(i32::MAX)),
            "minimum" | "minLength" | "minItems" => {
                value.as_u64().is_some_and(|minimum| minimum <= 1)
            }
            _ => false,
        };
        schema
            .retain(|keyword, value| !keyword.starts_with("x-") && !is_plain_bound(keyword, value));
    });
    rules
}

pub(crate) fn of_output<T: JsonSchema>() -> Object {
    let mut schema = generate::<T>(SchemaSettings::draft2020_12().for_serialize());
    // Bounds on a result tell a model nothing, and a client would refuse a true result over them.
    visit(&mut schema, &|schema| {
        schema.retain(|keyword, _| !keyword.starts_with("min") && !keyword.starts_with("max"))
    });
    for field in [UNTRUSTED, TRUNCATED] {
        add_property(&mut schema, field, json!({"type": "string"}));
    }
    schema
}

pub(crate) fn add_property(schema: &mut Object, name: &str, property: Value) {
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.entry(name).or_insert(property);
    }
}

pub(crate) fn properties(schema: &Object) -> impl Iterator<Item = (&str, &Object)> {
    let properties = schema
        .get("properties")
        .and_then(Value::as_object)
        .into_iter()
        .flatten();
    properties.filter_map(|(name, property)| Some((name.as_str(), property.as_object()?)))
}

pub(crate) fn is_required(schema: &Object, name: &str) -> bool {
    strings(schema, "required").any(|required| required == name)
}

/// A keyword's text, or `""`.
pub(crate) fn text<'a>(schema: &'a Object, keyword: &str) -> &'a str {
    schema
        .get(keyword)
        .and_then(Value::as_str)
        .unwrap_or_default()
}

/// The strings in a keyword's list.
pub(crate) fn strings<'a>(
    schema: &'a Object,
    keyword: &str,
) -> impl Iterator<Item = &'a str> + use<'a> {
    schema
        .get(keyword)
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

fn generate<T: JsonSchema>(mut settings: SchemaSettings) -> Object {
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let Value::Object(mut schema) = settings
        .into_generator()
        .into_root_schema_for::<T>()
        .to_value()
    else {
        return Object::new();
    };
    schema.shift_remove("description");
    visit(&mut schema, &|schema| {
        drop_null_alternative(schema);
        flatten_documented_enum(schema);
        make_nullable_fields_optional(schema);
        tidy(schema);
    });
    schema
}

/// Applies `change` to a schema, then to each schema inside it.
fn visit(schema: &mut Object, change: &impl Fn(&mut Object)) {
    change(schema);
    for (keyword, value) in schema {
        match (keyword.as_str(), value) {
            ("items" | "additionalProperties", Value::Object(inner)) => visit(inner, change),
            ("properties", Value::Object(properties)) => {
                properties
                    .values_mut()
                    .filter_map(Value::as_object_mut)
                    .for_each(|inner| visit(inner, change));
            }
            _ => {}
        }
    }
}

fn allows_null(schema: &Value) -> bool {
    let listed = |keyword| {
        schema
            .get(keyword)
            .and_then(Value::as_array)
            .into_iter()
            .flatten()
    };
    schema.get("type").is_some_and(|name| name == "null")
        || listed("type").any(|name| name == "null")
        || listed("anyOf").any(allows_null)
}

fn drop_null_alternative(schema: &mut Object) {
    if let Some(Value::Array(alternatives)) = schema.get_mut("anyOf") {
        alternatives.retain(|alternative| !allows_null(alternative));
        if let [Value::Object(only)] = alternatives.as_mut_slice() {
            let only = std::mem::take(only);
            schema.shift_remove("anyOf");
            for (keyword, value) in only {
                schema.entry(keyword).or_insert(value);
            }
        }
    }
    if let Some(Value::Array(types)) = schema.get("type")
        && let Some(name) = types.iter().find(|name| *name != "null").cloned()
    {
        schema.insert("type".to_owned(), name);
    }
    if let Some(Value::Array(choices)) = schema.get_mut("enum") {
        choices.retain(|choice| !choice.is_null());
    }
}

/// Variants with comments come out as a `oneOf` of constants.
fn flatten_documented_enum(schema: &mut Object) {
    let Some(Value::Array(variants)) = schema.get("oneOf") else {
        return;
    };
    let choices_of = |variant: &Value| match (variant.get("const"), variant.get("enum")) {
        (Some(choice), _) => Some(vec![choice.clone()]),
        (_, choices) => choices?.as_array().cloned(),
    };
    if let Some(choices) = variants.iter().map(choices_of).collect::<Option<Vec<_>>>() {
        schema.shift_remove("oneOf");
        schema.insert("type".to_owned(), "string".into());
        schema.insert("enum".to_owned(), choices.concat().into());
    }
}

fn make_nullable_fields_optional(schema: &mut Object) {
    let is_nullable = |name: &str| {
        schema
            .get("properties")
            .and_then(|all| all.get(name))
            .is_some_and(allows_null)
    };
    let required: Vec<Value> = strings(schema, "required")
        .filter(|name| !is_nullable(name))
        .map(Value::from)
        .collect();
    if required.is_empty() {
        schema.shift_remove("required");
    } else {
        schema.insert("required".to_owned(), required.into());
    }
}

fn tidy(schema: &mut Object) {
    // A default of `null`, `""`, `[]`, `0` or `false` only says that the argument is optional.
    let says_nothing = |default: &Value| {
        [json!(null), json!(""), json!([]), json!(0), json!(false)].contains(default)
    };
    schema.retain(|keyword, value| match keyword.as_str() {
        "title" | "format" | "uniqueItems" | "writeOnly" | "readOnly" => false,
        "additionalProperties" => value.is_object(),
        "default" => !says_nothing(value),
        _ => true,
    });
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
    // An item type's own comment is written for maintainers; the list's comment speaks for it.
    if let Some(Value::Object(items)) = schema.get_mut("items") {
        items.shift_remove("description");
    }
    if text(schema, "type") == "object" {
        schema.entry("properties").or_insert_with(|| json!({}));
    }
}
