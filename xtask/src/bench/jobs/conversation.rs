//! A model's side of a job: it calls tools, and pays for all that it writes and reads.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use harness::Program;
use serde_json::Value;

use crate::bench::{client::Session, measure::token_in};

/// What a job has cost.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Cost {
    /// Without the repeats that carry a confirmation token.
    pub(super) calls: usize,
    /// Of tool names, arguments and results, those repeats included.
    pub(super) characters: usize,
    pub(super) time: Duration,
}

pub(super) struct Conversation {
    session: Session,
    pub(super) cost: Cost,
}

impl Conversation {
    pub(super) async fn start(program: &Program) -> Result<Self> {
        Ok(Self {
            session: Session::stdio(program).await?,
            cost: Cost::default(),
        })
    }

    /// The text of a call that must succeed, approved if it asks.
    pub(super) async fn text(&mut self, tool: &str, mut arguments: Value) -> Result<String> {
        self.cost.calls += 1;
        loop {
            let (time, outcome) = self.session.call(tool, &arguments).await?;
            let said = [tool, &arguments.to_string(), &outcome.text];
            self.cost.characters += said.iter().map(|text| text.chars().count()).sum::<usize>();
            self.cost.time += time;
            match token_in(&outcome.text) {
                Some(token) if arguments["confirm_token"].is_null() => {
                    arguments["confirm_token"] = token.into();
                }
                _ => {
                    ensure!(!outcome.is_error, "{tool}: {}", outcome.text);
                    return Ok(outcome.text);
                }
            }
        }
    }

    /// The record of a call, which is repeated for as long as it says that it is not done.
    pub(super) async fn record(&mut self, tool: &str, arguments: Value) -> Result<Value> {
        const MOST_CALLS: usize = 20;
        for _ in 0..MOST_CALLS {
            let text = self.text(tool, arguments.clone()).await?;
            let record: Value = serde_json::from_str(&text).with_context(|| text.clone())?;
            if record["incomplete"].is_null() && record["call_again"].is_null() {
                return Ok(record);
            }
        }
        anyhow::bail!("{tool} was not done after {MOST_CALLS} calls")
    }

    /// The rows under `field` of every page.
    pub(super) async fn all(
        &mut self,
        tool: &str,
        mut arguments: Value,
        field: &str,
    ) -> Result<Vec<Value>> {
        let mut rows = Vec::new();
        loop {
            let mut page = self.record(tool, arguments.clone()).await?;
            rows.extend(page[field].as_array().into_iter().flatten().cloned());
            arguments["cursor"] = page["next_cursor"].take();
            if arguments["cursor"].is_null() {
                return Ok(rows);
            }
        }
    }
}
