//! `merge_tags`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::TagId;
use crate::write::flow::WriteTool;
use crate::write::input::{self, SHORT};
use crate::write::plan::Plan;
use crate::write::report::SingleReport;
use crate::write::session::Session;
use crate::write::tag::merge::TagMerge;

pub(crate) struct MergeTags;

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Input {
    #[schemars(length(min = 1, max = 50))]
    tag_ids: Vec<TagId>,
    /// A new name, or exactly that of an existing tag, which keeps its links and archive settings
    new_name: String,
}

impl WriteTool for MergeTags {
    type Input = Input;
    type Output = SingleReport;
    const SPEC: Spec = Spec::write(
        "merge_tags",
        "Merge tags",
        "Replace tags by one tag, on all their links. Returns its id, which may be new. Asks \
         first.",
    )
    .destructive();

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        let names = [input::name("new_name", &input.new_name, SHORT)?];
        let ids = input::distinct(&input.tag_ids);
        let ((mut plan, found), namesakes) =
            tokio::try_join!(session.plan_for_tags(&ids), session.tags_named(&names))?;
        let [into] = names;
        let tags = ids
            .into_iter()
            .map(|id| plan.own_among(&found, id))
            .collect::<Result<_, _>>()?;
        plan.know_tags(namesakes);
        let namesake = plan.resolve_tag(&into).ok().flatten();
        let note = namesake
            .filter(|tag| tag.name != into && !input.tag_ids.contains(&tag.id))
            .map(|tag| format!("Tag {} is spelt almost alike, and was not merged.", tag.id));
        let merge = TagMerge { tags, into, note };
        session.plan_merges(&mut plan, vec![merge]).await?;
        Ok(plan)
    }
}
