//! `update_collection`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::{CollectionFields, CollectionId};
use crate::write::flow::WriteTool;
use crate::write::input::{self, LONG, SHORT};
use crate::write::plan::{Item, Plan};
use crate::write::report::CollectionReport;
use crate::write::session::Session;
use crate::write::status::{Problem, Status};

pub(crate) struct UpdateCollection;

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Input {
    collection_id: CollectionId,
    name: Option<String>,
    description: Option<String>,
    /// Move it under this collection; 0 moves it to the top level
    #[schemars(range(min = 0, max = i32::MAX), transform = mcp_kit::empty_counts)]
    parent_id: Option<u32>,
    /// Whether anyone on the web can read it
    is_public: Option<bool>,
    /// Such as #0ea5e9
    color: Option<String>,
}

impl WriteTool for UpdateCollection {
    type Input = Input;
    type Output = CollectionReport;
    const SPEC: Spec = Spec::write(
        "update_collection",
        "Edit a collection",
        "Rename, describe, move or publish a collection that this account owns. Only what is given \
         changes, and its members stay. Asks first if it publishes, or moves to the top level.",
    )
    .destructive()
    .idempotent();

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        let name = input::optional("name", input.name.as_deref(), LONG)?;
        let description = input::optional("description", input.description.as_deref(), LONG)?;
        let color = input::optional("color", input.color.as_deref(), SHORT)?;
        if [&name, &description, &color]
            .iter()
            .all(|text| text.is_none())
            && input.parent_id.is_none()
            && input.is_public.is_none()
        {
            return Err(Problem::no_change().into());
        }
        let mut plan = session.plan().await?;
        let before = CollectionFields::of(plan.collection(input.collection_id)?);
        let fields = CollectionFields {
            name: name.unwrap_or(before.name),
            description: description.unwrap_or(before.description),
            color: color.unwrap_or(before.color),
            parent: input
                .parent_id
                .map_or(before.parent, |id| (id != 0).then_some(CollectionId(id))),
            is_public: input.is_public.unwrap_or(before.is_public),
            ..before
        };
        // Models send 0 as a placeholder.
        if fields.parent.is_none() && before.parent.is_some() {
            plan.must_ask = true;
        }
        let step = plan.update_collection(input.collection_id, fields)?;
        plan.items
            .push(Item::of(input.collection_id.0, Status::Updated).by([step]));
        Ok(plan)
    }
}
