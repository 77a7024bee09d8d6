//! `create_highlight`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::{HighlightFields, HighlightId, LinkId};
use crate::history::change::{Change, HighlightState, Pair};
use crate::write::flow::WriteTool;
use crate::write::input::{self, LONG};
use crate::write::plan::{Item, Plan};
use crate::write::report::SingleReport;
use crate::write::session::Session;
use crate::write::status::Status;

pub(crate) struct CreateHighlight;

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Input {
    link_id: LinkId,
    /// The passage, quoted from the article. It must occur only once
    text: String,
    comment: Option<String>,
    /// Default: yellow
    color: Option<Color>,
}

/// The colours that Linkwarden's reader can show.
#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Color {
    Yellow,
    Red,
    Blue,
    Green,
}

impl Color {
    fn name(self) -> String {
        match self {
            Self::Yellow => "yellow",
            Self::Red => "red",
            Self::Blue => "blue",
            Self::Green => "green",
        }
        .to_owned()
    }
}

impl WriteTool for CreateHighlight {
    type Input = Input;
    type Output = SingleReport;
    const SPEC: Spec = Spec::write(
        "create_highlight",
        "Highlight a passage",
        "Highlight a passage of a link's article, so that it shows in Linkwarden's reader. On a \
         passage that is highlighted already, sets the colour and adds the comment to any that is \
         there.",
    )
    .idempotent()
    .extra();

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        let ids @ [link] = [input.link_id];
        let text = input::name("text", &input.text, LONG)?;
        let comment =
            input::optional("comment", input.comment.as_deref(), LONG)?.unwrap_or_default();
        let service = session.service;
        let reads = async {
            Ok(tokio::try_join!(
                session.plan_for(&ids),
                session.api.highlights(link)
            )?)
        };
        let ((mut plan, highlights), quote) =
            tokio::try_join!(reads, service.reader.find_quote(&service.api, link, &text))?;
        let range = (quote.start as i64, quote.end as i64);
        let existing = highlights
            .iter()
            .find(|highlight| HighlightFields::of(highlight).range == range);
        let before = existing.map(HighlightFields::of);
        let fields = match before.clone() {
            None => {
                let color = input.color.unwrap_or(Color::Yellow).name();
                HighlightFields {
                    range,
                    text: input::text("text", &quote.text, LONG)?,
                    color,
                    comment,
                }
            }
            Some(old) => {
                let both = if old.comment.contains(&comment) {
                    old.comment
                } else {
                    format!("{}\n\n{comment}", old.comment)
                };
                HighlightFields {
                    color: input.color.map_or(old.color, Color::name),
                    comment: input::text("comment", &both, LONG)?,
                    ..old
                }
            }
        };
        let item = existing.map_or(Item::new(Status::Created), |highlight| {
            Item::of(highlight.id.0, Status::Updated)
        });
        let id = existing.map_or_else(|| HighlightId(plan.placeholder()), |highlight| highlight.id);
        let state = |fields| HighlightState { link, fields };
        plan.report_change(
            item,
            Change::Highlight(Pair::new(id, before.map(state), Some(state(fields)))),
        );
        Ok(plan)
    }
}
