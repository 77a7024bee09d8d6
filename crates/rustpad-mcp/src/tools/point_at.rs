//! `point_at`.

use std::{ops::Range, sync::Arc, time::Duration};

use mcp_kit::{Call, Spec, Tool, ToolError, scaled};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shared::{
    arguments::{self, Id},
    matching::Search,
};
use crate::{
    client::SocketError,
    pad::{
        highlight::Highlight,
        state::Pad,
        text::{line_count, line_number, line_range},
    },
    server::Rustpad,
    write::RELOAD_TABS,
};

/// A selection ends with the connection, and must outlast the answer that speaks of it.
const SHOWN_FOR: Duration = Duration::from_secs(5 * 60);
const ATTEMPTS: usize = 3;

pub(super) struct PointAt;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    id: Id,
    /// The exact text to select.
    search: Option<String>,
    /// The line to select, from 1. With `search`, the line of the match.
    line: Option<usize>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    id: String,
    /// The share link.
    url: String,
    /// The line on which the selection starts.
    line: usize,
    chars: usize,
    /// How many people have the pad open.
    people: usize,
    note: Option<&'static str>,
}

impl Tool for PointAt {
    type Service = Rustpad;
    type Input = Input;
    type Output = Output;
    const SPEC: Spec = Spec::write(
        "point_at",
        "Point at a passage",
        "Select a passage or a line, so that people in the pad see it highlighted for five minutes. Changes no \
         text, and scrolls nobody's view: tell them the line.",
    )
    .idempotent()
    .not_on_command_line()
    .extra();

    fn queue(service: &Rustpad, input: &Input) -> Option<String> {
        service.queue_key(&input.id.0)
    }

    async fn run(service: &Arc<Rustpad>, input: Input, call: &Call) -> Result<Output, ToolError> {
        let id = service.pad_id(&input.id.0)?;
        let search = input
            .search
            .map(|search| arguments::text("search", search))
            .transpose()?;
        let line = arguments::line(input.line);
        let target = Arc::new(match (search, line) {
            (Some(search), line) => Target::Match { search, line },
            (None, Some(line)) => Target::Line(line),
            (None, None) => return Err(ToolError::argument("Pass `search` or `line`.")),
        });
        let deadline = service.client.deadline();
        for _ in 0..ATTEMPTS {
            let lease = service.open_to_write(&id, call, deadline).await?;
            let (target, name, url) = (Arc::clone(&target), id.to_string(), service.link(&id));
            let locate = move |pad: &Pad| {
                let (head, place) = (pad.log.head(), target.place(pad)?);
                let output = Output {
                    id: name,
                    url,
                    line: line_number(&head.text, place.start),
                    chars: head.text[place.clone()].chars().count(),
                    people: pad.people.humans().count(),
                    note: pad.has_stale_tab().then_some(RELOAD_TABS),
                };
                Ok::<_, ToolError>((Highlight::of_passage(&head, place), output))
            };
            let (passage, output) = lease.with_pad(0, locate).await?;
            // The selection of a connection that has ended is gone, so it is safe to send again.
            if service.client.point(&lease, &passage).await.is_ok() {
                lease.stay_for(scaled(SHOWN_FOR));
                return Ok(output);
            }
        }
        Err(SocketError::Dropped.into())
    }
}

enum Target {
    Match { search: String, line: Option<usize> },
    Line(usize),
}

impl Target {
    fn place(&self, pad: &Pad) -> Result<Range<usize>, ToolError> {
        match *self {
            Self::Match { ref search, line } => Search {
                text: search,
                whole_word: false,
                line,
            }
            .one(pad, ", or pass `line`"),
            Self::Line(line) => {
                let text = &pad.log.head().text;
                line_range(text, line).ok_or_else(|| {
                    ToolError::new(format!(
                        "`line` is {line}, and the pad has {}.",
                        match line_count(text) {
                            1 => "1 line".to_owned(),
                            count => format!("{count} lines"),
                        }
                    ))
                })
            }
        }
    }
}
