//! A server's section of `docs/tools.md`, made from what it lists under each setting.

use std::fmt::Write;

use anyhow::Result;
use rmcp::model::Tool;
use serde_json::Value;

use crate::Program;

const CONFIRM_TOKEN: &str = "confirm_token";

/// The section for the server `name`, whose variables start with `prefix`.
pub async fn section(program: &Program, name: &str, prefix: &str) -> Result<String> {
    let with = |suffix: &str, value: &str| program.clone().env(format!("{prefix}_{suffix}"), value);
    let standard = program.start().await?;
    let essential = with("ALLOW_TOOLS", "essential").start().await?;
    let all = with("EXTRA_TOOLS", "true").start().await?;

    let (mut index, mut details) = (String::new(), String::new());
    for tool in all.tools() {
        let is_in = |names: Vec<&str>| names.contains(&&*tool.name);
        let set = match (is_in(essential.tool_names()), is_in(standard.tool_names())) {
            (true, _) => "essential",
            (false, true) => "standard",
            (false, false) => "extra",
        };
        let title = tool.title.as_deref().unwrap_or_default();
        writeln!(
            index,
            "| [`{0}`](#{0}) | {title} | {1} | {set} |",
            tool.name,
            kind(tool)
        )?;
        describe(tool, &mut details)?;
    }
    Ok(format!(
        "## {name}\n\n| Tool | Purpose | Kind | Set |\n|---|---|---|---|\n{index}{details}\n<!-- end of {name} -->\n"
    ))
}

fn kind(tool: &Tool) -> &'static str {
    let reads = tool
        .annotations
        .as_ref()
        .and_then(|hints| hints.read_only_hint)
        == Some(true);
    let asks = tool
        .input_schema
        .get("properties")
        .is_some_and(|all| all.get(CONFIRM_TOKEN).is_some());
    match (reads, asks) {
        (true, _) => "read",
        (false, false) => "write",
        (false, true) => "write, may ask",
    }
}

fn describe(tool: &Tool, page: &mut String) -> Result<()> {
    writeln!(
        page,
        "\n### {}\n\n{}",
        tool.name,
        tool.description.as_deref().unwrap_or_default()
    )?;
    let mut rows = String::new();
    argument_rows(&tool.schema_as_json_value(), "", &mut rows)?;
    if !rows.is_empty() {
        write!(
            page,
            "\n| Argument | Type | Meaning |\n|---|---|---|\n{rows}"
        )?;
    }
    Ok(())
}

fn argument_rows(schema: &Value, path: &str, rows: &mut String) -> Result<()> {
    let properties = schema
        .get("properties")
        .and_then(Value::as_object)
        .into_iter()
        .flatten();
    for (name, rule) in properties.filter(|(name, _)| *name != CONFIRM_TOKEN) {
        let is_required = schema
            .get("required")
            .and_then(Value::as_array)
            .is_some_and(|names| names.iter().any(|listed| listed == name));
        let need = if is_required { ", required" } else { "" };
        let meaning = rule
            .get("description")
            .and_then(Value::as_str)
            .unwrap_or_default()
            .replace('|', "\\|");
        writeln!(
            rows,
            "| `{path}{name}` | {}{need} | {meaning} |",
            type_name(rule)
        )?;
        if let Some(item) = rule.get("items") {
            argument_rows(item, &format!("{path}{name}[]."), rows)?;
        }
    }
    Ok(())
}

fn type_name(rule: &Value) -> String {
    let name = match (
        rule.get("enum").and_then(Value::as_array),
        rule.get("items"),
    ) {
        (Some(choices), _) => choices
            .iter()
            .filter_map(Value::as_str)
            .map(|choice| format!("`{choice}`"))
            .collect::<Vec<_>>()
            .join(" / "),
        (_, Some(item)) => format!("list of {}", type_name(item)),
        _ => rule
            .get("type")
            .and_then(Value::as_str)
            .unwrap_or_default()
            .to_owned(),
    };
    let limits = [
        ("maximum", ""),
        ("maxItems", " items"),
        ("maxLength", " characters"),
    ];
    let limit = limits
        .iter()
        .find_map(|(keyword, unit)| Some(format!(" (up to {}{unit})", rule.get(keyword)?)));
    name + &limit.unwrap_or_default()
}
