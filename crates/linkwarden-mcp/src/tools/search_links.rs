//! `search_links`: the query language, ranked and paged.

use std::sync::Arc;

use itertools::Itertools;
use mcp_kit::{Call, Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{ApiError, CollectionId, Record, TagId};
use crate::library::paging::PageRequest;
use crate::search::answer::{Answer, Request};
use crate::search::groups::GroupBy;
use crate::search::order::LinkOrder;
use crate::search::query::Query;
use crate::search::view::View;
use crate::service::Linkwarden;
use crate::sync::{Archives, Coverage, Search};

const DEFAULT_LINKS: usize = 25;
const DEFAULT_GROUPS: usize = 100;

pub(crate) struct SearchLinks;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    /// Such as `how do heat pumps work in frost`, or `"heat pump" (tag:home OR tag:diy) !tag:done`.
    query: Option<String>,
    /// Only links directly in this collection.
    collection_id: Option<CollectionId>,
    /// Only links with this tag.
    tag_id: Option<TagId>,
    /// Only pinned links.
    #[serde(default)]
    pinned_only: bool,
    /// Default: relevance if the query has words, else date_newest.
    sort: Option<LinkOrder>,
    /// `next_cursor` of the last page; keep the other arguments.
    cursor: Option<String>,
    /// Default: 25 links or 100 groups.
    #[schemars(range(min = 1, max = 100))]
    limit: Option<usize>,
    /// Also search articles, PDFs and highlights, with a passage per hit. Slow only the first time.
    #[serde(default)]
    in_content: bool,
    /// Count the matching links in `groups`, in place of listing them.
    group_by: Option<GroupBy>,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    #[serde(flatten)]
    coverage: Coverage,
    #[serde(flatten)]
    answer: Answer,
}

impl Tool for SearchLinks {
    type Service = Linkwarden;
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec::read(
        "search_links",
        "Search links",
        "Search or list saved links. Ask in plain words first: `links` match every word, and when \
         few do, `closest` ranks the best others, typos forgiven. To narrow: \"phrase\", tag:NAME, \
         collection:NAME or A/B, name: url: description: domain: type:url|pdf|image, pinned: \
         public: (true|false), after: before: (YYYY-MM-DD), \
         is:untagged|duplicate|unpreserved|highlighted. ! negates; (a OR b). like:ID gives similar links.",
    )
    .essential();

    async fn run(
        service: &Arc<Linkwarden>,
        input: Input,
        call: &Call,
    ) -> Result<Output, ToolError> {
        let Input {
            collection_id,
            in_content,
            group_by,
            ..
        } = input;
        let query = Query::parse(input.query.as_deref().unwrap_or_default())?;
        let query = query.within(collection_id, input.tag_id, input.pinned_only);
        if group_by.is_some() && query.like().is_some() {
            return Err(ToolError::argument(
                "`group_by` counts the links that match, and `like:` only ranks them. Leave one out.",
            ));
        }
        let order = LinkOrder::for_query(input.sort, &query);
        let page = PageRequest::new(
            (&query, order, in_content, group_by),
            group_by.is_none() && order.is_descending(),
            input.cursor.as_deref(),
            input
                .limit
                .unwrap_or(group_by.map_or(DEFAULT_LINKS, |_| DEFAULT_GROUPS)),
        )?;

        let search = Search {
            query: &query,
            archives: Archives::IfAsked,
            in_content,
        };
        let request = Request {
            query: query.clone(),
            order,
            page,
            group_by,
            budget: call.budget(),
        };
        let answer = move |view: &View, coverage: Coverage| {
            let is_complete = coverage.incomplete.is_none();
            let collection = collection_id.filter(|&id| view.library.tree.get(id).is_none());
            let link = request
                .query
                .like()
                .filter(|&id| is_complete && view.library.get(id).is_none());
            if let Some(missing) = collection
                .map(Record::Collection)
                .or(link.map(Record::Link))
            {
                return Ok(Err(ApiError::NotFound(missing)));
            }
            Ok(Ok(Output::new(
                request.answer(view, is_complete)?,
                coverage,
            )))
        };
        Ok(service.library.read(search, call, answer).await??)
    }
}

impl Output {
    fn new(answer: Answer, coverage: Coverage) -> Self {
        let note = coverage.notes.iter().chain(&answer.note).join(" ");
        let answer = Answer {
            total: coverage.if_complete(answer.total),
            next_cursor: coverage.if_complete(answer.next_cursor),
            note: Some(note).filter(|note| !note.is_empty()),
            ..answer
        };
        Self { coverage, answer }
    }
}
