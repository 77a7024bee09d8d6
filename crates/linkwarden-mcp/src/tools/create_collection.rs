//! `create_collection`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::{Collection, CollectionFields, CollectionId};
use crate::library::fold::caseless;
use crate::write::input::{self, LONG, SHORT};
use crate::write::{Change, Claim, CollectionReport, Item, Plan, Reader, Ref, Status, WriteTool};

pub(crate) struct CreateCollection;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    /// One name, not a path
    name: String,
    description: Option<String>,
    /// Default: the top level
    parent_id: Option<CollectionId>,
    /// Such as #0ea5e9
    color: Option<String>,
}

impl WriteTool for CreateCollection {
    type Input = Input;
    type Output = CollectionReport;
    const SPEC: Spec = Spec::write(
        "create_collection",
        "Create a collection",
        "Create a collection. If its parent has one of that name, returns that with status \
         \"exists\" and changes nothing.",
    )
    .idempotent();

    fn claims(_: &Input) -> Vec<Claim> {
        vec![Claim::Tree]
    }

    async fn plan(reader: &Reader<'_>, input: &Input) -> Result<Plan, ToolError> {
        let fields = CollectionFields {
            name: input::name("name", &input.name, LONG)?,
            description: input::optional("description", input.description.as_deref(), LONG)?
                .unwrap_or_default(),
            color: input::optional("color", input.color.as_deref(), SHORT)?.unwrap_or_default(),
            ..CollectionFields::default()
        };
        let mut plan = reader.plan().await?;
        let owner = input
            .parent_id
            .map_or(Ok(plan.me), |parent| plan.check_may_nest(parent))?;
        let name = caseless(&fields.name);
        let is_it = |c: &&Collection| {
            let is_sibling = c.parent_id == input.parent_id && caseless(&c.name) == name;
            // A path sent as a name would make a second collection with that path.
            let has_path = input.parent_id.is_none() && caseless(&plan.tree.path(c.id)) == name;
            c.owner_id == owner && (is_sibling || has_path)
        };
        let namesake = (plan.tree.all().iter())
            .filter(is_it)
            .min_by_key(|collection| (collection.name != fields.name, collection.id));
        match namesake {
            Some(existing) => {
                plan.report(Item::of(existing.id.0, Status::Exists).noting("It was left as it is."))
            }
            None => {
                let parent = input.parent_id.map(Ref::Known);
                plan.report_change(
                    Item::new(Status::Created),
                    Change::CreateCollection { fields, parent },
                );
            }
        }
        Ok(plan)
    }
}
