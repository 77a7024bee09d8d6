//! `create_link`.

use std::collections::BTreeSet;

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::CollectionId;
use crate::library::duplicates::UrlKey;
use crate::write::collection::place::Destination;
use crate::write::flow::WriteTool;
use crate::write::link::create::{NewLink, key_of};
use crate::write::plan::Plan;
use crate::write::report::LinkReport;
use crate::write::session::Session;

pub(crate) struct CreateLink;

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Input {
    /// http or https
    url: String,
    /// Default: the page's title
    name: Option<String>,
    description: Option<String>,
    collection_id: Option<CollectionId>,
    /// In place of collection_id: a name or a path such as Work/Docs, created if missing
    collection_name: Option<String>,
    /// Tag names; new ones are created
    #[serde(default)]
    tags: Vec<String>,
    /// Save it even if the URL is saved already
    #[serde(default)]
    allow_duplicate: bool,
}

impl WriteTool for CreateLink {
    type Input = Input;
    type Output = LinkReport;
    const SPEC: Spec = Spec::write(
        "create_link",
        "Save a link",
        "Save a URL, by default in Unorganized. Linkwarden archives the page later. If the URL is \
         saved already (ignoring scheme, www, trailing slash and tracking parameters), returns \
         that link with status \"exists\" and changes nothing.",
    )
    .open_world()
    .essential();

    fn saves(input: &Input) -> Option<BTreeSet<UrlKey>> {
        Some(key_of(&input.url).into_iter().collect())
    }

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        let destination =
            Destination::given(input.collection_id, input.collection_name.as_deref())?;
        let link = NewLink::new(
            &input.url,
            input.name.as_deref(),
            input.description.as_deref(),
            destination,
            &input.tags,
        )?;
        if input.allow_duplicate {
            session.plan_saving_again(link).await
        } else {
            session.plan_saving(vec![Ok(link)]).await
        }
    }
}
