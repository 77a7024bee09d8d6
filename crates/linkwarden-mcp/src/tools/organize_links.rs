//! `organize_links`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::LinkId;
use crate::write::collection::place::Destination;
use crate::write::flow::WriteTool;
use crate::write::input::{self, LONG};
use crate::write::link::edit::{LinkEdit, Target};
use crate::write::plan::Plan;
use crate::write::report::BatchReport;
use crate::write::session::Session;
use crate::write::status::Problem;

pub(crate) struct OrganizeLinks;

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Input {
    #[schemars(length(min = 1, max = 200))]
    changes: Vec<LinkChange>,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct LinkChange {
    link_id: Option<LinkId>,
    /// In place of link_id: every link that matches exactly, as in search_links. To move and retag
    query: Option<String>,
    name: Option<String>,
    description: Option<String>,
    /// Move it here: a name or a path such as Work/Docs, created if missing
    collection_name: Option<String>,
    #[serde(default)]
    add_tags: Vec<String>,
    #[serde(default)]
    remove_tags: Vec<String>,
}

impl LinkChange {
    fn checked(&self) -> Result<(Target, LinkEdit), Problem> {
        let edit = LinkEdit {
            name: input::optional("name", self.name.as_deref(), LONG)?,
            description: input::optional("description", self.description.as_deref(), LONG)?,
            destination: Destination::given(None, self.collection_name.as_deref())?,
            add_tags: input::tags("add_tags", &self.add_tags)?,
            remove_tags: input::tags("remove_tags", &self.remove_tags)?,
            ..LinkEdit::default()
        };
        let target = match (self.link_id, &self.query) {
            (Some(id), None) => Target::Link(id),
            (None, Some(query)) if edit.name.is_none() && edit.description.is_none() => {
                Target::Query(query.clone())
            }
            (None, Some(_)) => {
                return Err(Problem::invalid(
                    "`name` and `description` need a `link_id`: a query only moves and retags.",
                ));
            }
            _ => return Err(Problem::invalid("Give one of `link_id` and `query`.")),
        };
        Ok((target, edit.nonempty()?))
    }
}

impl WriteTool for OrganizeLinks {
    type Input = Input;
    type Output = BatchReport;
    const SPEC: Spec = Spec::write(
        "organize_links",
        "File and retag many links",
        "Retitle, describe, move and retag up to 200 links, each in its own way, or move and retag \
         any number by a query, under one approval. Only what is given changes. One bad item stops \
         no other.",
    )
    .destructive()
    .idempotent()
    .extra();
    const RESUMES: bool = true;

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        let batch: Vec<_> = input
            .changes
            .iter()
            .map(|change| {
                change
                    .checked()
                    .map_err(|problem| (change.link_id, problem))
            })
            .collect();
        session.plan_editing(&batch).await
    }
}
