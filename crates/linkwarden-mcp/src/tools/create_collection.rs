//! `create_collection`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::{Collection, CollectionFields, CollectionId};
use crate::library::fold::caseless;
use crate::write::flow::WriteTool;
use crate::write::input::{self, LONG, SHORT};
use crate::write::plan::{Item, Plan};
use crate::write::report::CollectionReport;
use crate::write::session::Session;
use crate::write::status::Status;

pub(crate) struct CreateCollection;

#[derive(Debug, Deserialize, JsonSchema)]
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

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        let fields = CollectionFields {
            name: input::name("name", &input.name, LONG)?,
            description: input::optional("description", input.description.as_deref(), LONG)?
                .unwrap_or_default(),
            color: input::optional("color", input.color.as_deref(), SHORT)?.unwrap_or_default(),
            parent: input.parent_id,
            ..CollectionFields::default()
        };
        let mut plan = session.plan().await?;
        let owner = input
            .parent_id
            .map_or(Ok(plan.me), |parent| plan.check_may_nest(parent))?;
        // A path sent as a name would make a second collection with that path.
        let path = Some(caseless(&fields.name)).filter(|_| fields.parent.is_none());
        let has_path =
            |c: &&Collection| c.owner_id == owner && Some(caseless(&plan.tree.path(c.id))) == path;
        let sibling = plan.tree.child_named(owner, fields.parent, &fields.name);
        let namesake = sibling.or_else(|| plan.tree.all().iter().find(has_path));
        match namesake {
            Some(existing) => plan
                .items
                .push(Item::of(existing.id.0, Status::Exists).noting("It was left as it is.")),
            None => {
                let id = CollectionId(plan.placeholder());
                let mut item = Item::new(Status::Created);
                if fields.name.contains('/') {
                    item = item.noting("This is one collection with a slash in its name. To nest collections, give `parent_id`.");
                }
                let step = plan.create_collection(id, fields);
                plan.items.push(item.by([step]));
            }
        }
        Ok(plan)
    }
}
