//! `organize_links`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::LinkId;
use crate::write::input::{self, LONG};
use crate::write::{
    BatchReport, Claim, Destination, LinkChanges, Plan, Problem, Reader, WriteTool,
};

pub(crate) struct OrganizeLinks;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    #[schemars(length(min = 1, max = 200))]
    changes: Vec<Entry>,
}

#[derive(Deserialize, JsonSchema)]
struct Entry {
    link_id: LinkId,
    name: Option<String>,
    description: Option<String>,
    /// Move it here: a name or a path such as Work/Docs, created if missing
    collection_name: Option<String>,
    #[serde(default)]
    add_tags: Vec<String>,
    #[serde(default)]
    remove_tags: Vec<String>,
}

impl Entry {
    fn checked(&self) -> Result<LinkChanges, Problem> {
        LinkChanges {
            name: input::optional("name", self.name.as_deref(), LONG)?,
            description: input::optional("description", self.description.as_deref(), LONG)?,
            destination: Destination::given(None, self.collection_name.as_deref())?,
            add_tags: input::tags("add_tags", &self.add_tags)?,
            remove_tags: input::tags("remove_tags", &self.remove_tags)?,
            ..LinkChanges::default()
        }
        .nonempty()
    }
}

impl WriteTool for OrganizeLinks {
    type Input = Input;
    type Output = BatchReport;
    const SPEC: Spec = Spec::write(
        "organize_links",
        "File and retag many links",
        "Retitle, describe, move and retag up to 200 links, each in its own way, under one \
         approval. Only what is given changes. There is a result for each, and one bad item stops \
         no other.",
    )
    .destructive()
    .idempotent()
    .extra();

    fn claims(input: &Input) -> Vec<Claim> {
        let mut claims = Claim::links(input.changes.iter().map(|change| change.link_id));
        claims.extend(Claim::tagging(
            input.changes.iter().flat_map(|change| &change.add_tags),
        ));
        claims
    }

    async fn plan(reader: &Reader<'_>, input: &Input) -> Result<Plan, ToolError> {
        reader
            .plan_changing(
                input
                    .changes
                    .iter()
                    .map(|change| (change.link_id, change.checked()))
                    .collect(),
            )
            .await
    }
}
