//! Checks a body as Linkwarden does: the first bad field is named, strings are trimmed, other fields are ignored.

use serde_json::Value;

use super::answer::Refusal;

pub(super) type Fields = &'static [(&'static str, Kind)];

pub(super) enum Kind {
    /// At most this many UTF-16 units, after trimming.
    Text(usize),
    Url,
    Number,
    Flag,
    OneOf(&'static [&'static str]),
    List(&'static Kind),
    /// At least one number.
    Ids,
    Record(Fields),
    Optional(&'static Kind),
    /// Optional, and may be null.
    Nullable(&'static Kind),
}

pub(super) fn validate(body: &Value, fields: Fields) -> Result<Value, Refusal> {
    let mut body = body.clone();
    match check(Some(&mut body), &Kind::Record(fields)) {
        Ok(()) => Ok(body),
        Err((problem, path)) => Err(Refusal::Says(
            400,
            format!("Error: {problem} [{}]", path.join(", ")),
        )),
    }
}

/// What is wrong, and where.
type Problem = (String, Vec<String>);

fn check(value: Option<&mut Value>, kind: &Kind) -> Result<(), Problem> {
    let problem = |message: String| Err((message, Vec::new()));
    match (kind, value) {
        (Kind::Optional(_), None) | (Kind::Nullable(_), None | Some(Value::Null)) => Ok(()),
        (Kind::Optional(inner) | Kind::Nullable(inner), value) => check(value, inner),
        (Kind::Text(max), Some(Value::String(text))) => {
            *text = text.trim().to_owned();
            if text.encode_utf16().count() > *max {
                return problem(format!(
                    "Too big: expected string to have <={max} characters"
                ));
            }
            Ok(())
        }
        (Kind::Url, Some(value)) if value.is_string() => {
            check(Some(value), &Kind::Text(2048))?;
            match value.as_str().map(url::Url::parse) {
                Some(Ok(_)) => Ok(()),
                _ => problem("Invalid URL".to_owned()),
            }
        }
        (Kind::Number, Some(Value::Number(_))) | (Kind::Flag, Some(Value::Bool(_))) => Ok(()),
        (Kind::OneOf(options), Some(Value::String(text))) if options.contains(&text.as_str()) => {
            Ok(())
        }
        (Kind::OneOf(options), _) => problem(format!(
            "Invalid option: expected one of \"{}\"",
            options.join("\"|\"")
        )),
        (Kind::Ids, Some(Value::Array(ids))) if ids.is_empty() => {
            problem("Too small: expected array to have >=1 items".to_owned())
        }
        (Kind::Ids, value) => check(value, &Kind::List(&Kind::Number)),
        (Kind::List(inner), Some(Value::Array(items))) => items
            .iter_mut()
            .enumerate()
            .try_for_each(|(index, item)| check(Some(item), inner).map_err(within(index))),
        (Kind::Record(fields), Some(Value::Object(record))) => {
            fields.iter().try_for_each(|(name, inner)| {
                check(record.get_mut(*name), inner).map_err(within(name))
            })
        }
        (kind, value) => problem(format!(
            "Invalid input: expected {}, received {}",
            expected(kind),
            received(value.as_deref())
        )),
    }
}

fn within(step: impl ToString) -> impl FnOnce(Problem) -> Problem {
    move |(message, mut path)| {
        path.insert(0, step.to_string());
        (message, path)
    }
}

fn expected(kind: &Kind) -> &'static str {
    match kind {
        Kind::Text(_) | Kind::Url | Kind::OneOf(_) => "string",
        Kind::Number => "number",
        Kind::Flag => "boolean",
        Kind::List(_) | Kind::Ids => "array",
        Kind::Record(_) => "object",
        Kind::Optional(inner) | Kind::Nullable(inner) => expected(inner),
    }
}

fn received(value: Option<&Value>) -> &'static str {
    match value {
        None => "undefined",
        Some(Value::Null) => "null",
        Some(Value::Bool(_)) => "boolean",
        Some(Value::Number(_)) => "number",
        Some(Value::String(_)) => "string",
        Some(Value::Array(_)) => "array",
        Some(Value::Object(_)) => "object",
    }
}
