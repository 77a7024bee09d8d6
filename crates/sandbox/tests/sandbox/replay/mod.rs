//! Plays exchanges that were recorded with the real services against the stand-ins.

mod linkwarden;
mod rustpad;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

fn folder(service: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/recordings")
        .join(service)
}

/// The name of each of a service's recordings, sorted.
fn names(service: &str) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in folder(service).read_dir()? {
        names.push(entry?.file_name().to_string_lossy().replace(".jsonl", ""));
    }
    names.sort();
    Ok(names)
}

fn source(service: &str, name: &str) -> Result<String> {
    Ok(std::fs::read_to_string(
        folder(service).join(format!("{name}.jsonl")),
    )?)
}

fn lines(source: &str) -> Result<Vec<Value>> {
    Ok(source
        .lines()
        .map(serde_json::from_str)
        .collect::<Result<_, _>>()?)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Where two values first differ, and how.
fn difference(recorded: &Value, actual: &Value) -> Option<String> {
    match (recorded, actual) {
        (Value::Object(left), Value::Object(right)) => {
            left.keys().chain(right.keys()).find_map(|key| {
                let inner = match (left.get(key), right.get(key)) {
                    (Some(left), Some(right)) => difference(left, right)?,
                    (left, _) => format!(
                        " is {}",
                        if left.is_some() {
                            "missing"
                        } else {
                            "not in the recording"
                        }
                    ),
                };
                Some(format!(".{key}{inner}"))
            })
        }
        (Value::Array(left), Value::Array(right)) if left.len() == right.len() => left
            .iter()
            .zip(right)
            .enumerate()
            .find_map(|(index, (left, right))| {
                Some(format!("[{index}]{}", difference(left, right)?))
            }),
        _ => (recorded != actual).then(|| {
            format!(
                ": recorded {:.300}, got {:.300}",
                recorded.to_string(),
                actual.to_string()
            )
        }),
    }
}
