//! `save_links`.

use std::collections::BTreeSet;

use mcp_kit::{Spec, ToolError, shorten};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::library::duplicates::UrlKey;
use crate::transfer::dates;
use crate::write::collection::place::Destination;
use crate::write::flow::WriteTool;
use crate::write::link::create::{NewLink, key_of};
use crate::write::plan::Plan;
use crate::write::report::BatchReport;
use crate::write::session::Session;
use crate::write::status::Problem;

/// How much of a URL is repeated in its result.
const URL_CHARS: usize = 100;

pub(crate) struct SaveLinks;

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Input {
    #[schemars(length(min = 1, max = 200))]
    links: Vec<LinkToSave>,
}

// The limits of these fields are not in the schema, so that breaking one fails only that item.
#[derive(Debug, Deserialize, JsonSchema)]
struct LinkToSave {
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
    /// When it was first saved, such as 2019-05-31. Then no title is fetched. Default: now
    saved: Option<String>,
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

    fn saves(input: &Input) -> Option<BTreeSet<UrlKey>> {
        // An import of dated links reads back all that is new, so it needs the library to itself.
        let is_dated = input.links.iter().any(|link| link.saved.is_some());
        (!is_dated).then(|| {
            input
                .links
                .iter()
                .filter_map(|link| key_of(&link.url))
                .collect()
        })
    }

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        let check = |entry: &LinkToSave| {
            let destination = Destination::given(None, entry.collection_name.as_deref())?;
            let mut link = NewLink::new(
                &entry.url,
                entry.name.as_deref(),
                entry.description.as_deref(),
                destination,
                &entry.tags,
            )?;
            let saved = entry.saved.as_deref().map(dates::parse).transpose();
            link.saved = saved.map_err(|why| Problem::invalid(format!("`saved`: {why}")))?;
            Ok(link)
        };
        let mut plan = session
            .plan_saving(input.links.iter().map(check).collect())
            .await?;
        for (item, link) in plan.items.iter_mut().zip(&input.links) {
            item.url = Some(shorten(link.url.trim(), URL_CHARS));
        }
        Ok(plan)
    }
}
