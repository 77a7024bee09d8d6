//! `create_tags`.

use std::collections::HashSet;

use mcp_kit::{Nullable, Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::TagSettings;
use crate::library::fold::caseless;
use crate::write::flow::WriteTool;
use crate::write::input::{self, SHORT};
use crate::write::plan::{Item, Plan};
use crate::write::report::BatchReport;
use crate::write::session::Session;
use crate::write::status::{Problem, Status};

pub(crate) struct CreateTags;

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Input {
    #[schemars(length(min = 1, max = 50))]
    names: Vec<String>,
    #[serde(default)]
    archive_as_screenshot: Nullable<bool>,
    #[serde(default)]
    archive_as_pdf: Nullable<bool>,
    #[serde(default)]
    archive_as_readable: Nullable<bool>,
    /// Single-file HTML
    #[serde(default)]
    archive_as_monolith: Nullable<bool>,
    #[serde(default)]
    archive_as_wayback_machine: Nullable<bool>,
    /// Let Linkwarden's AI tag its links
    #[serde(default)]
    ai_tag: Nullable<bool>,
}

impl Input {
    /// The settings that a tag with `old` ones gets, and whether that clears any.
    fn settings(&self, old: TagSettings) -> (TagSettings, bool) {
        let mut clears = false;
        let mut set = |given, old: Option<bool>| match given {
            Nullable::Unset => old,
            Nullable::Value(value) => Some(value),
            Nullable::Null => {
                clears |= old.is_some();
                None
            }
        };
        let settings = TagSettings {
            archive_as_screenshot: set(self.archive_as_screenshot, old.archive_as_screenshot),
            archive_as_monolith: set(self.archive_as_monolith, old.archive_as_monolith),
            archive_as_pdf: set(self.archive_as_pdf, old.archive_as_pdf),
            archive_as_readable: set(self.archive_as_readable, old.archive_as_readable),
            archive_as_wayback_machine: set(
                self.archive_as_wayback_machine,
                old.archive_as_wayback_machine,
            ),
            ai_tag: set(self.ai_tag, old.ai_tag),
        };
        (settings, clears)
    }

    /// `planned` holds the caseless names of new tags and the exact names of old ones.
    fn plan_tag(
        &self,
        plan: &mut Plan,
        name: &str,
        planned: &mut HashSet<String>,
    ) -> Result<Item, Problem> {
        let name = input::name("names", name, SHORT)?;
        let existing = plan.resolve_tag(&name)?.cloned();
        if !planned.insert(
            existing
                .as_ref()
                .map_or_else(|| caseless(&name), |tag| tag.name.clone()),
        ) {
            return Ok(Item::new(Status::Repeated).named(&name));
        }
        let (settings, clears) = self.settings(
            existing
                .as_ref()
                .map(|tag| tag.settings)
                .unwrap_or_default(),
        );
        // Models send null as a placeholder.
        if clears {
            plan.must_ask = true;
        }
        let (name, status) = match existing {
            None => (name, Status::Created),
            Some(tag) if tag.settings == settings => {
                return Ok(Item::of(tag.id.0, Status::Exists).named(&tag.name));
            }
            Some(tag) => (tag.name, Status::Updated),
        };
        Ok(Item::new(status)
            .named(&name)
            .by([plan.put_tag(&name, settings)]))
    }
}

impl WriteTool for CreateTags {
    type Input = Input;
    type Output = BatchReport;
    const SPEC: Spec = Spec::write(
        "create_tags",
        "Create tags, or set their archiving",
        "Create tags, or set how the links of existing ones are archived. Not needed before \
         tagging a link. An omitted setting stays, and null clears it (asks first). Once a tag has \
         any setting, its links get only the formats set to true; with none, the account's \
         defaults.",
    )
    .destructive()
    .idempotent();

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        let (mut plan, tags) = tokio::try_join!(
            session.plan_without_collections(),
            session.tags_named(&input.names)
        )?;
        plan.know_tags(tags);
        let mut planned = HashSet::new();
        for name in &input.names {
            let item = input.plan_tag(&mut plan, name, &mut planned);
            plan.items.push(
                item.unwrap_or_else(|problem| {
                    Item::new(Status::Created).named(name).failing(problem)
                }),
            );
        }
        Ok(plan)
    }
}
