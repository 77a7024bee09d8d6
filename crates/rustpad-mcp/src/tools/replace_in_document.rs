//! `replace_in_document`.

use std::{ops::Range, sync::Arc};

use mcp_kit::{Approval, Call, GuardedTool, Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::{
    arguments::{self, Id},
    guarded::{Guarded, Proposal, Request},
    matching::Search,
    report::Written,
};
use crate::{
    pad::{
        draft::Draft,
        search::{is_inside_word, replacing},
        state::Pad,
        text::MAX_CHARS,
    },
    question::Action,
    server::Rustpad,
};

pub(super) struct ReplaceInDocument;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    id: Id,
    /// The exact text to find; no patterns.
    #[schemars(length(min = 1))]
    search: String,
    /// What takes its place, literally. "" deletes it.
    replace: String,
    /// Replace every match. With more than one, asks for approval.
    #[serde(default)]
    replace_all: bool,
    /// Pass over matches inside longer words.
    #[serde(default)]
    whole_word: bool,
    /// Only matches on this line, from 1.
    line: Option<usize>,
}

struct Replacement {
    search: String,
    replace: String,
    all: bool,
    whole_word: bool,
    line: Option<usize>,
}

impl Request for Replacement {
    fn input_bytes(&self) -> usize {
        self.search.len() + self.replace.len()
    }

    fn draft(&self, pad: &Pad) -> Result<(Draft, Option<Action>), ToolError> {
        let head = pad.log.head();
        let search = Search {
            text: &self.search,
            whole_word: self.whole_word,
            line: self.line,
        };
        let matches = if self.all {
            search.all(pad)?
        } else {
            vec![search.one(pad, ", or pass `line` or replace_all")?]
        };
        let count = matches.len();
        let splits_word = |place: &&Range<usize>| {
            is_inside_word(&head.text, place.start) || is_inside_word(&head.text, place.end)
        };
        let action = Action::new(format!("Replace {count} matches in"));
        let action = match matches.iter().filter(splits_word).count() {
            0 => action,
            inside => action.warning(format!(
                "Matches inside longer words: {inside}; whole_word would leave those alone."
            )),
        };
        // Before the edit is built, which could otherwise take gigabytes.
        if count.saturating_mul(self.replace.chars().count()) > MAX_CHARS {
            return Err(ToolError::new(format!(
                "{count} replacements would take the pad past the {MAX_CHARS} characters that \
                 Rustpad allows."
            )));
        }
        let edit = replacing(
            &head.text,
            matches
                .into_iter()
                .map(|place| (place, self.replace.as_str())),
        );
        Ok((
            Draft::exact(&head, edit, Some(count)),
            (count > 1).then_some(action),
        ))
    }
}

impl GuardedTool for ReplaceInDocument {
    type Service = Rustpad;
    type Input = Input;
    type Output = Written;
    type Plan = Proposal;
    const SPEC: Spec = Spec::write(
        "replace_in_document",
        "Replace text in a pad",
        "Replace an exact piece of a pad's text, leaving the rest as it is. It must match once, \
         unless replace_all is set.",
    )
    .destructive();

    fn queue(service: &Rustpad, input: &Input) -> Option<String> {
        service.queue_key(&input.id.0)
    }

    async fn plan(service: &Arc<Rustpad>, input: Input, call: &Call) -> Guarded {
        let id = service.pad_id(&input.id.0)?;
        let (search, replace) = (
            arguments::text("search", input.search)?,
            arguments::text("replace", input.replace)?,
        );
        service
            .propose(
                id,
                Replacement {
                    search,
                    replace,
                    all: input.replace_all,
                    whole_word: input.whole_word,
                    line: arguments::line(input.line),
                },
                call,
            )
            .await
    }

    async fn apply(
        service: &Arc<Rustpad>,
        proposal: Proposal,
        approval: Approval,
        call: &Call,
    ) -> Guarded {
        service.carry_out(proposal, approval, call).await
    }
}
