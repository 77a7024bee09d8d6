//! `create_link`.

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::CollectionId;
use crate::write::{Claim, Destination, LinkReport, NewLink, Plan, Reader, WriteTool};

pub(crate) struct CreateLink;

#[derive(Deserialize, JsonSchema)]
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

    fn claims(input: &Input) -> Vec<Claim> {
        Claim::url(&input.url)
            .into_iter()
            .chain(Claim::tagging(&input.tags))
            .collect()
    }

    async fn plan(reader: &Reader<'_>, input: &Input) -> Result<Plan, ToolError> {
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
            reader.plan_saving_again(link).await
        } else {
            reader.plan_saving(vec![Ok(link)]).await
        }
    }
}
