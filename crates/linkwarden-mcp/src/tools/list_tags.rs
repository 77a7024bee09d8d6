//! `list_tags`: tags with their link counts, filtered, sorted and paged.

use std::sync::Arc;

use mcp_kit::{Call, Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Linkwarden;
use crate::api::{TagId, UserId};
use crate::library::fold::caseless;
use crate::library::paging::PageRequest;
use crate::search::order::TagOrder;
use crate::sync::{Coverage, tags::TagFilter};

/// Two of Linkwarden's pages hold this many, and the one that shows whether there are more.
const DEFAULT_LIMIT: usize = 90;

pub(crate) struct ListTags;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    /// A part of the name, in any letter case.
    #[schemars(length(max = 200))]
    search: Option<String>,
    /// Default: most used first; with max_links, least.
    sort: Option<TagOrder>,
    /// `next_cursor` of the last page.
    cursor: Option<String>,
    /// Default 90.
    #[schemars(range(min = 1, max = 1000))]
    limit: Option<usize>,
    /// Only tags on at most this many links (0: unused).
    #[schemars(transform = mcp_kit::empty_counts)]
    max_links: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    #[serde(flatten)]
    coverage: Coverage,
    /// How many tags match, if that is known.
    total: Option<usize>,
    tags: Vec<ListedTag>,
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct ListedTag {
    id: TagId,
    name: String,
    link_count: u32,
    /// Given when the tags read have several owners, as with shared collections.
    #[serde(skip_serializing_if = "Option::is_none")]
    owner_id: Option<UserId>,
}

impl Tool for ListTags {
    type Service = Linkwarden;
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec::read(
        "list_tags",
        "List tags",
        "List tags with the number of links on each.",
    )
    .essential();

    async fn run(
        service: &Arc<Linkwarden>,
        input: Input,
        call: &Call,
    ) -> Result<Output, ToolError> {
        let filter = TagFilter {
            search: caseless(input.search.as_deref().unwrap_or_default()),
            max_links: input.max_links,
        };
        let order = input.sort.unwrap_or(match input.max_links {
            // Linkwarden cannot filter by count, and from this end no page is read in vain.
            Some(_) => TagOrder::LinkCountLowHigh,
            None => TagOrder::LinkCountHighLow,
        });
        let page = PageRequest::new(
            (&filter, order),
            order.is_descending(),
            input.cursor.as_deref(),
            input.limit.unwrap_or(DEFAULT_LIMIT),
        )?;

        let first = page.is_first().then_some((order, page.limit));
        let found = service.library.tags(&filter, first, call).await?;
        let several_owners = !found.tags.is_sorted_by(|a, b| a.owner_id == b.owner_id);
        let placed = found.tags.iter().map(|tag| (order.place(tag), tag));
        let page = page.cut(placed, call.budget(), |tag| ListedTag {
            id: tag.id,
            name: tag.name.clone(),
            link_count: tag.link_count,
            owner_id: several_owners.then_some(tag.owner_id),
        });
        let total = found.is_all.then_some(found.tags.len());
        let next_cursor = found.coverage.if_complete(page.next_cursor);
        Ok(Output {
            coverage: found.coverage,
            total,
            tags: page.rows,
            next_cursor,
        })
    }
}
