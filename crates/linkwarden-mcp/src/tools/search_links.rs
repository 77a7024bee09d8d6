//! `search_links`: the query language, ranked and paged.

use std::collections::BTreeSet;
use std::sync::Arc;

use mcp_kit::{Call, Spec, Surface, Tool, ToolError, offload};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Linkwarden;
use crate::api::{ApiError, CollectionId, LinkId, Record, TagId};
use crate::content::passages::best_passage;
use crate::library::brevity::leave_out_descriptions;
use crate::library::entry::Entry;
use crate::library::hint;
use crate::library::listed::ListedLink;
use crate::library::order::LinkOrder;
use crate::library::paging::PageRequest;
use crate::library::query::Query;
use crate::library::rank::Ranking;
use crate::library::spelling::{nearest, nearest_negated};
use crate::library::words::words;
use crate::mirror::{Archives, Coverage, Found, Search, scan_bytes};

const DEFAULT_LIMIT: usize = 25;
const PASSAGE_CHARS: usize = 160;

pub(crate) struct SearchLinks;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    /// Such as `solar "heat pump" tag:home !tag:done after:2025-03-01`.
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
    /// Default: 25, with descriptions as far as there is room.
    #[schemars(range(min = 1, max = 100))]
    limit: Option<usize>,
    /// Also match words in article text, with a passage per hit. Slow on first use.
    #[serde(default)]
    in_content: bool,
}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    #[serde(flatten)]
    coverage: Coverage,
    /// How many links match, on all pages.
    total: Option<usize>,
    links: Vec<ListedLink>,
    /// The links that have a description for which there was no room. Give `limit` to get all.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    description_left_out: Vec<LinkId>,
    next_cursor: Option<String>,
    /// The library's nearest spellings of what matched nothing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    did_you_mean: Vec<String>,
    hint: Option<String>,
}

impl Tool for SearchLinks {
    type Service = Linkwarden;
    type Input = Input;
    type Output = Output;

    const SPEC: Spec = Spec::read(
        "search_links",
        "Search links",
        "Search or list saved links. Every word and filter must match (no OR). A word matches any \
         part of the title, URL, description or tags, ignoring case and accents; \"quote\" a phrase \
         or value. Filters: tag:NAME, collection:NAME or A/B (with subcollections), name: url: \
         description: (a part), domain:HOST, type:url|pdf|image, pinned: public: (true|false), \
         after: before: (YYYY-MM-DD first saved; after includes its day), \
         is:untagged|duplicate|unpreserved. A leading ! negates.",
    )
    .essential();

    async fn run(
        service: &Arc<Linkwarden>,
        input: Input,
        call: &Call,
    ) -> Result<Output, ToolError> {
        let Input {
            collection_id,
            tag_id,
            pinned_only,
            in_content,
            ..
        } = input;
        let query = Query::parse(input.query.as_deref().unwrap_or_default())?;
        let query = query.within(collection_id, tag_id, pinned_only);
        let order = LinkOrder::for_query(input.sort, &query);
        let page = PageRequest::new(
            (&query, order, in_content),
            order.is_descending(),
            input.cursor.as_deref(),
            input.limit.unwrap_or(DEFAULT_LIMIT),
        )?;

        let newest = (order == LinkOrder::DateNewest).then_some(&page);
        let search = Search {
            query: &query,
            archives: Archives::IfAsked,
            in_content,
            newest,
        };
        let found = service.library.find(&service.api, search, call).await?;
        if let Some(id) = collection_id.filter(|&id| found.searched.tree.get(id).is_none()) {
            return Err(ApiError::NotFound(Record::Collection(id)).into());
        }
        let budget = call.budget();
        let is_brief = input.limit.is_none() && call.surface() != Surface::CommandLine;
        // Passages and spellings take long even in a small library.
        let bytes = match in_content || found.links.is_empty() {
            true => usize::MAX,
            false => scan_bytes(found.links.len()),
        };
        Ok(offload(bytes, move || {
            let mut output = present(&found, &query, order, &page, budget);
            if is_brief {
                output.description_left_out =
                    leave_out_descriptions(&mut output.links, &query, &found.searched);
            }
            output
        })
        .await)
    }
}

fn present(
    found: &Found,
    query: &Query,
    order: LinkOrder,
    page: &PageRequest,
    budget: usize,
) -> Output {
    let ranking = Ranking::new(query, &found.hits);
    let placed = found
        .links
        .iter()
        .map(|link| (order.place(link, &ranking), link));
    let page = page.cut(placed, budget, |link| ListedLink {
        passage: passage(link, query, found),
        ..ListedLink::new(link, &found.searched.tree)
    });
    let (did_you_mean, hint) = match found.total {
        Some(0) => (
            nearest(query, &found.searched, &found.hits),
            hint::after_miss(query, found.articles.is_some()),
        ),
        Some(_) => (nearest_negated(query, &found.searched), None),
        None => (Vec::new(), None),
    };
    Output {
        total: found.total,
        links: page.rows,
        description_left_out: Vec::new(),
        next_cursor: found.coverage.if_complete(page.next_cursor),
        did_you_mean,
        hint: hint::warning(query).or(hint),
        coverage: found.coverage.clone(),
    }
}

fn passage(link: &Entry, query: &Query, found: &Found) -> Option<String> {
    let in_article = query
        .wanted_terms()
        .filter(|term| found.hits.weight(term, link.id).is_some());
    // The index ignores the punctuation within a phrase, so its words are looked for singly too.
    let sought: BTreeSet<_> = in_article
        .flat_map(|term| words(&term.text).chain([&*term.text]))
        .collect();
    let text = found
        .articles
        .as_ref()
        .filter(|_| !sought.is_empty())?
        .text(link.id)?;
    best_passage(&text, &Vec::from_iter(sought), PASSAGE_CHARS)
}
