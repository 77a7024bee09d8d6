//! Input at ten times its limit, through stdio, HTTP and the command line, under a memory cap.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use harness::{Client, Program};
use serde_json::Value;
use tokio::time::timeout;

use crate::{Case, Scene};

/// Far more than a refusal needs, and less than a few copies of the largest input.
pub const MEMORY_CAP: u64 = 128 << 20;
/// Only a call that hangs takes this long.
const FOR_EVER: Duration = Duration::from_secs(120);
/// A longer refusal repeats its input.
const LONGEST_REFUSAL: usize = 1_000;

/// Passes every bound that a tool's schema states on an argument, and then the `others`: each a
/// call and the limit that its refusal must name. Nothing may be written.
pub async fn run<S: Scene>(scene: &S, others: Vec<(Case, &str)>) -> Result<()> {
    let program = scene.program().memory_cap(MEMORY_CAP);
    let (stdio, server) = (program.start().await?, program.serve_http(S::PREFIX).await?);
    let http = server.connect().await?;
    let before = scene.facts().await?;

    let mut excesses = past_schemas(&stdio, &scene.cases());
    excesses.extend(
        others
            .into_iter()
            .map(|(case, limit)| (case, limit.to_owned())),
    );
    for (case, limit) in &excesses {
        let refusing = async {
            for (interface, client) in [("stdio", &stdio), ("HTTP", &http)] {
                let outcome = client.approved(case.tool, case.arguments.clone()).await;
                check_refusal(outcome.is_error, &outcome.text, limit).context(interface)?;
            }
            check_command_line(&program, case, limit)
                .await
                .context("the command line")
        };
        let refused = timeout(FOR_EVER, refusing)
            .await
            .context("it hangs")
            .flatten();
        refused.with_context(|| format!("{} past {limit}", case.tool))?;
    }
    ensure!(scene.facts().await? == before, "something was written");
    eprintln!("{} limits", excesses.len());
    scene.check_server(&stdio).await?;
    scene.check_server(&http).await
}

fn past_schemas(client: &Client, cases: &[Case]) -> Vec<(Case, String)> {
    let mut excesses = Vec::new();
    for tool in client.tools() {
        let case = cases.iter().find(|case| case.tool == tool.name);
        let rules = tool
            .input_schema
            .get("properties")
            .and_then(Value::as_object);
        let Some((case, rules)) = case.zip(rules) else {
            continue;
        };
        for (name, rule) in rules {
            let bound = |keyword| rule[keyword].as_u64().map(|bound| bound as usize);
            let (limit, value) = if let Some(limit) = bound("maxItems") {
                (
                    limit,
                    vec![case.arguments[name][0].clone(); limit * 10].into(),
                )
            } else if let Some(limit) = bound("maxLength") {
                (limit, "x".repeat(limit * 10).into())
            } else if let Some(limit) = bound("maximum") {
                (limit, (limit * 10).into())
            } else {
                continue;
            };
            let mut case = case.clone();
            case.arguments[name] = value;
            excesses.push((case, format!("at most {limit}")));
        }
    }
    excesses
}

/// The longest value goes through stdin, since the system limits a command's length.
async fn check_command_line(program: &Program, case: &Case, limit: &str) -> Result<()> {
    let as_text = |value: &Value| {
        value
            .as_str()
            .map_or_else(|| value.to_string(), str::to_owned)
    };
    let given = case.arguments.as_object().into_iter().flatten();
    let mut options: Vec<_> = given.map(|(name, value)| (name, as_text(value))).collect();
    let longest = options
        .iter_mut()
        .map(|(_, value)| value)
        .max_by_key(|value| value.len());
    let input = longest
        .map(|value| std::mem::replace(value, "-".to_owned()))
        .unwrap_or_default();
    let options: Vec<_> = options
        .iter()
        .map(|(name, value)| format!("--{name}={value}"))
        .collect();
    let mut arguments = vec!["call", case.tool, "--yes"];
    arguments.extend(options.iter().map(String::as_str));
    let run = program.run(&arguments, &input).await?;
    check_refusal(matches!(run.code, Some(1 | 2)), &run.stderr, limit)
}

fn check_refusal(is_error: bool, text: &str, limit: &str) -> Result<()> {
    let is_clear = text.replace(',', "").contains(limit) && text.len() <= LONGEST_REFUSAL;
    ensure!(is_error && is_clear, "{} bytes: {text:.600}", text.len());
    Ok(())
}
