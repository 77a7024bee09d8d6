//! Turns arguments as models really send them into what the schema declares, or says which
//! one is wrong and how to mend it.

#[cfg(test)]
mod tests;

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{
    ToolError,
    output::one_line,
    schema::{self, EMPTY_COUNTS, NULL_COUNTS, Object},
};

/// The longest piece of the caller's input that an error repeats.
const ECHO_CHARS: usize = 60;

/// What is wrong with one argument.
struct Problem {
    /// From the argument outwards, so that a path is built only on failure.
    path: Vec<String>,
    complaint: String,
}

impl Problem {
    fn new(complaint: impl Into<String>) -> Self {
        Self {
            path: Vec::new(),
            complaint: complaint.into(),
        }
    }

    fn within(mut self, step: String) -> Self {
        self.path.push(step);
        self
    }

    fn into_error(self) -> ToolError {
        let path: String = self.path.into_iter().rev().collect();
        ToolError::argument(format!(
            "`{}` {}",
            path.trim_start_matches('.'),
            self.complaint
        ))
    }
}

/// Converts each argument to its declared type, drops placeholders and enforces bounds.
pub(crate) fn conform(arguments: Object, rules: &Object) -> Result<Object, ToolError> {
    conform_object(arguments, rules).map_err(Problem::into_error)
}

/// Decodes conformed arguments. Only a type with rules of its own can still refuse them.
pub(crate) fn decode<T: DeserializeOwned>(arguments: &Value) -> Result<T, ToolError> {
    serde_path_to_error::deserialize(arguments).map_err(|error| {
        let reason = error.inner().to_string();
        Problem::new(format!("is not valid: {}.", reason.trim_end_matches('.')))
            .within(error.path().to_string())
            .into_error()
    })
}

fn conform_object(mut given: Object, rules: &Object) -> Result<Object, Problem> {
    let names = || schema::properties(rules).map(|(name, _)| name);
    if let Some(unknown) = given.keys().find(|key| names().all(|name| name != *key)) {
        let complaint = match names().collect::<Vec<_>>().as_slice() {
            [] => "is not an argument: this tool takes none.".to_owned(),
            known => format!(
                "is not an argument. The arguments are: {}.",
                known.join(", ")
            ),
        };
        return Err(Problem::new(complaint).within(format!(".{}", one_line(unknown, ECHO_CHARS))));
    }
    // A model that fills one unused argument with an empty value fills them all.
    let has_placeholder = schema::properties(rules).any(|(name, rule)| {
        !schema::is_required(rules, name)
            && given.get(name).is_some_and(|v| is_placeholder(v, rule))
    });
    let mut conformed = Object::new();
    for (name, rule) in schema::properties(rules) {
        let value = conform_property(given.remove(name), rule, schema::is_required(rules, name));
        let value = value.map_err(|problem| problem.within(format!(".{name}")))?;
        let is_unset =
            |value: &Value| has_placeholder && rule.contains_key(EMPTY_COUNTS) && is_empty(value);
        if let Some(value) = value.filter(|value| !is_unset(value)) {
            conformed.insert(name.to_owned(), value);
        }
    }
    Ok(conformed)
}

fn conform_property(
    given: Option<Value>,
    rule: &Object,
    required: bool,
) -> Result<Option<Value>, Problem> {
    let takes_text = schema::text(rule, "type") == "string" && !rule.contains_key("enum");
    let given = match given {
        Some(Value::String(text)) if !takes_text && text.trim().is_empty() => None,
        Some(Value::String(text)) if !takes_text && text.trim() == "null" => Some(Value::Null),
        // As text it would be "0", and name a pad that everyone can guess.
        Some(zero) if takes_text && !required && zero == 0 => None,
        other => other,
    };
    let value = match given {
        Some(Value::Null) if rule.contains_key(NULL_COUNTS) => return Ok(Some(Value::Null)),
        None | Some(Value::Null) if required => return Err(Problem::new("is required.")),
        None | Some(Value::Null) => return Ok(None),
        Some(value) => convert(value, rule)?,
    };
    if !required && is_placeholder(&value, rule) {
        return Ok(None);
    }
    check_bounds(&value, rule).map(|()| Some(value))
}

fn is_empty(value: &Value) -> bool {
    *value == "" || *value == 0 || value.as_array().is_some_and(Vec::is_empty)
}

fn is_placeholder(value: &Value, rule: &Object) -> bool {
    match value {
        Value::String(text) => text.is_empty() && !rule.contains_key(EMPTY_COUNTS),
        Value::Array(items) => items.is_empty() && !rule.contains_key(EMPTY_COUNTS),
        Value::Number(_) => {
            *value == 0 && bound(rule, "minimum").is_some_and(|minimum| minimum > 0.0)
        }
        _ => false,
    }
}

fn convert(value: Value, rule: &Object) -> Result<Value, Problem> {
    match schema::text(rule, "type") {
        "string" if rule.contains_key("enum") => to_choice(&value, rule),
        "string" => to_text(value),
        "integer" => to_integer(&value),
        "boolean" => to_boolean(&value),
        "array" => to_list(value, rule),
        "object" => match parse_embedded_json(value)? {
            Value::Object(fields) => conform_object(fields, rule).map(Value::Object),
            other => {
                let fields: Vec<_> = schema::properties(rule).map(|(name, _)| name).collect();
                let expected = format!("an object (its fields are {})", fields.join(", "));
                Err(mismatch(&expected, &other))
            }
        },
        _ => Ok(value),
    }
}

fn to_text(value: Value) -> Result<Value, Problem> {
    match value {
        Value::String(_) => Ok(value),
        // A fraction is refused: `1.50` has already lost a digit.
        Value::Number(ref number) if !number.is_f64() => Ok(value.to_string().into()),
        Value::Bool(_) => Ok(value.to_string().into()),
        other => Err(mismatch("a string", &other)),
    }
}

fn to_choice(value: &Value, rule: &Object) -> Result<Value, Problem> {
    let spelling = |text: &str| text.trim().to_lowercase().replace(['-', ' '], "_");
    let given = value.as_str().map(spelling);
    let choice = schema::strings(rule, "enum").find(|choice| Some(spelling(choice)) == given);
    choice.map(Value::from).ok_or_else(|| {
        mismatch(
            &format!(
                "one of {}",
                schema::strings(rule, "enum").collect::<Vec<_>>().join(", ")
            ),
            value,
        )
    })
}

fn to_integer(value: &Value) -> Result<Value, Problem> {
    /// Above this a float no longer tells neighbouring integers apart.
    const EXACT: f64 = (1_u64 << 53) as f64;
    let number = value
        .as_f64()
        .or_else(|| value.as_str()?.trim().parse().ok());
    let whole = number.filter(|number| number.fract() == 0.0 && number.abs() < EXACT);
    whole
        .map(|number| Value::from(number as i64))
        .ok_or_else(|| mismatch("a whole number", value))
}

fn to_boolean(value: &Value) -> Result<Value, Problem> {
    let spelling = value
        .as_str()
        .map_or_else(|| value.to_string(), |text| text.trim().to_lowercase());
    match spelling.as_str() {
        "true" | "yes" | "1" => Ok(true.into()),
        "false" | "no" | "0" => Ok(false.into()),
        _ => Err(mismatch("true or false", value)),
    }
}

fn to_list(value: Value, rule: &Object) -> Result<Value, Problem> {
    let no_rule = Object::new();
    let item_rule = rule
        .get("items")
        .and_then(Value::as_object)
        .unwrap_or(&no_rule);
    let items = match parse_embedded_json(value)? {
        Value::Array(items) => items,
        Value::String(text) if schema::text(item_rule, "type") == "integer" => {
            text.split(',').map(Value::from).collect()
        }
        Value::String(text) if text.contains(',') => {
            return Err(Problem::new(
                "must be a list, and a string with a comma could be one item or several. Send a \
                 JSON array such as [\"a\", \"b\"].",
            ));
        }
        single => vec![single],
    };
    // Before the items, so that an enormous list is refused at once.
    check_range(items.len() as f64, rule, ["", "maxItems"], " items")?;
    let conform_item = |(index, item)| {
        let item =
            convert(item, item_rule).and_then(|item| check_bounds(&item, item_rule).map(|()| item));
        item.map_err(|problem| problem.within(format!("[{index}]")))
    };
    items.into_iter().enumerate().map(conform_item).collect()
}

/// Some clients send a list or an object as a string of JSON.
fn parse_embedded_json(value: Value) -> Result<Value, Problem> {
    match value.as_str() {
        Some(text) if text.trim_start().starts_with(['[', '{']) => serde_json::from_str(text)
            .map_err(|error| {
                Problem::new(format!(
                    "looks like JSON but is not ({error}). Send it as a JSON array."
                ))
            }),
        _ => Ok(value),
    }
}

fn check_bounds(value: &Value, rule: &Object) -> Result<(), Problem> {
    match value {
        Value::String(text) => check_range(
            text.chars().count() as f64,
            rule,
            ["minLength", "maxLength"],
            " characters",
        ),
        Value::Array(items) => {
            check_range(items.len() as f64, rule, ["minItems", "maxItems"], " items")
        }
        Value::Number(number) => check_range(
            number.as_f64().unwrap_or_default(),
            rule,
            ["minimum", "maximum"],
            "",
        ),
        _ => Ok(()),
    }
}

fn check_range(
    size: f64,
    rule: &Object,
    [least, most]: [&str; 2],
    unit: &str,
) -> Result<(), Problem> {
    let verb = if unit.is_empty() { "be" } else { "have" };
    match (bound(rule, least), bound(rule, most)) {
        (Some(least), _) if size < least && size == 0.0 && !unit.is_empty() => {
            Err(Problem::new("must not be empty."))
        }
        (Some(least), _) if size < least => Err(Problem::new(format!(
            "must {verb} at least {least}{unit}, not {size}."
        ))),
        (_, Some(most)) if size > most => Err(Problem::new(format!(
            "must {verb} at most {most}{unit}, not {size}."
        ))),
        _ => Ok(()),
    }
}

fn bound(rule: &Object, keyword: &str) -> Option<f64> {
    rule.get(keyword)?.as_f64()
}

fn mismatch(expected: &str, given: &Value) -> Problem {
    Problem::new(format!(
        "must be {expected}, not {}.",
        one_line(&given.to_string(), ECHO_CHARS)
    ))
}
