//! `replace_in_document`.

use std::sync::Arc;

use mcp_kit::{Approval, Call, GuardedTool, Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use super::shared::{
    arguments::{self, Id},
    guarded::{Guarded, Proposal, Request},
    refusals::{ambiguous, no_match},
    report::Written,
};
use crate::{
    Rustpad,
    pad::{
        MAX_CHARS, Pad,
        draft::Draft,
        search::{Haystack, replacing},
    },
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
}

struct Replacement {
    search: String,
    replace: String,
    all: bool,
}

impl Request for Replacement {
    fn input_bytes(&self) -> usize {
        self.search.len() + self.replace.len()
    }

    fn draft(&self, pad: &Pad) -> Result<(Draft, Option<String>), ToolError> {
        let head = pad.log.head();
        let haystack = Haystack::new(&head.text);
        let matches = if self.all {
            haystack.matches(&self.search)
        } else {
            haystack.candidates(&self.search)
        };
        let count = matches.len();
        if count == 0 {
            return Err(no_match(pad, "search", &self.search));
        }
        if count > 1 && !self.all {
            return Err(ambiguous(
                &head.text,
                "search",
                &matches,
                ", or pass replace_all",
            ));
        }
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
            Draft::replacement(&head, edit, count),
            (count > 1).then(|| format!("Replace {count} matches in")),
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
        service.turn(&input.id)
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
