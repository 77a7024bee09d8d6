//! `save_links`.

use mcp_kit::{Spec, ToolError, shorten};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::write::{BatchReport, Claim, Destination, NewLink, Plan, Reader, WriteTool};

/// How much of a URL is repeated in its result.
const URL_CHARS: usize = 100;

pub(crate) struct SaveLinks;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    #[schemars(length(min = 1, max = 200))]
    links: Vec<Entry>,
}

// The limits of these fields are not in the schema, so that breaking one fails only that item.
#[derive(Deserialize, JsonSchema)]
struct Entry {
    /// http or https
    url: String,
    /// Default: the page's title
    name: Option<String>,
    description: Option<String>,
    /// A name or a path such as Work/Docs, created if missing. Default: Unorganized
    collection_name: Option<String>,
    /// Tag names; new ones are created
    #[serde(default)]
    tags: Vec<String>,
}

impl WriteTool for SaveLinks {
    type Input = Input;
    type Output = BatchReport;
    const SPEC: Spec = Spec::write(
        "save_links",
        "Save many links",
        "Save up to 200 URLs, with a result for each in the same order. A URL that is saved \
         already is left as it is, so running this again is safe. One bad item stops no other.",
    )
    .idempotent()
    .open_world()
    .extra();

    fn claims(input: &Input) -> Vec<Claim> {
        let urls = input.links.iter().filter_map(|link| Claim::url(&link.url));
        let tags = input.links.iter().flat_map(|link| &link.tags);
        urls.chain(Claim::tagging(tags)).collect()
    }

    async fn plan(reader: &Reader<'_>, input: &Input) -> Result<Plan, ToolError> {
        let check = |link: &Entry| {
            let destination = Destination::given(None, link.collection_name.as_deref())?;
            NewLink::new(
                &link.url,
                link.name.as_deref(),
                link.description.as_deref(),
                destination,
                &link.tags,
            )
        };
        let mut plan = reader
            .plan_saving(input.links.iter().map(check).collect())
            .await?;
        plan.label_by_url(
            input
                .links
                .iter()
                .map(|link| shorten(link.url.trim(), URL_CHARS)),
        );
        Ok(plan)
    }
}
