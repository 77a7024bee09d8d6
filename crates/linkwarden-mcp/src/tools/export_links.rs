//! `export_links`: the links that match a query, as a file.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use futures_util::{StreamExt, TryStreamExt, stream};
use mcp_kit::{Call, Document, Spec, Surface, Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Linkwarden,
    api::{Api, ApiError, LinkId, REQUESTS_AT_ONCE},
    search::{hint, query::Query},
    sync::{Archives, Search},
    transfer::export::{Export, Format, cursor::Cursor},
};

/// With its header a page stays under 30,000 characters. Some clients cut the middle out of more.
const PAGE_CHARS: usize = 29_000;
/// A page also ends after this time, since highlights take one request for each link.
const PAGE_TIME: Duration = Duration::from_secs(15);

pub(crate) struct ExportLinks;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    /// As in search_links. Default: every link.
    query: Option<String>,
    /// markdown and json have the highlights; html is a bookmarks file for browsers.
    format: Format,
    /// `next_cursor` of the previous page.
    cursor: Option<String>,
}

impl Tool for ExportLinks {
    type Service = Linkwarden;
    type Input = Input;
    type Output = Document;
    const SPEC: Spec = Spec::read(
        "export_links",
        "Export links",
        "Export links as a file, by collection. A long file comes in pages, which are to be joined as they are.",
    )
    .extra();

    async fn run(
        service: &Arc<Linkwarden>,
        input: Input,
        call: &Call,
    ) -> Result<Document, ToolError> {
        let started = Instant::now();
        let query = Query::parse(input.query.as_deref().unwrap_or_default())?;
        let cursor = input
            .cursor
            .map(|text| Cursor::parse(&text).ok_or_else(stale_cursor))
            .transpose()?;

        let mut found = service
            .library
            .find(Search::all(&query, Archives::IfAsked), call)
            .await?;
        // A file made from a part of the library would pass for a whole one.
        if let Some(shortfall) = found.coverage.incomplete {
            return Err(ToolError::new("Nothing was exported yet.").and(&shortfall));
        }
        let newest =
            cursor
                .map(|cursor| cursor.newest)
                .or(found.links.iter().map(|link| link.id).max());
        let newest = newest.unwrap_or(LinkId(0));
        found.links.retain(|link| link.id <= newest);
        let export = Export::new(input.format, &found.links, &found.searched.tree);
        if cursor.is_some_and(|cursor| !cursor.continues(&export)) {
            return Err(stale_cursor());
        }

        let from = cursor.map_or((0, 0), |cursor| (cursor.index, cursor.skip));
        let (text, next) = page(&service.api, &export, from, started, call).await?;
        let total = export.links().len();
        let mut document = Document::new().field("links", total).text(text);
        if export.left_out > 0 {
            let reason =
                "uploaded files have no URL, which a bookmark needs; the other formats list them";
            document = document.notice("left_out", format_args!("{}: {reason}", export.left_out));
        }
        if let Some(warning) = hint::warning(&query) {
            document = document.notice("hint", warning);
        }
        if let Some(as_of) = found.coverage.as_of {
            document = document.notice("as_of", as_of);
        }
        if let Some((index, skip)) = next {
            let cursor = Cursor::new(&export, index, skip, newest);
            let rest = format!(
                "the file so far holds {index} of {total} links; \
                 for the rest, call again with the same arguments and cursor=\"{cursor}\""
            );
            document = document
                .field("next_cursor", cursor)
                .notice("truncated", rest);
        }
        Ok(document)
    }
}

/// A piece of the export, and a number of characters into it.
type Place = (usize, usize);

/// The text from one place on, and where the next page starts if there is one.
async fn page(
    api: &Api,
    export: &Export<'_>,
    (first, mut skip): Place,
    started: Instant,
    call: &Call,
) -> Result<(String, Option<Place>), ToolError> {
    let total = export.links().len();
    let mut pieces = stream::iter(first..=total)
        .map(|index| async move {
            let highlights = match export.links().get(index) {
                Some(link) if export.shows_highlights() => api.highlights(link.id).await?,
                _ => Vec::new(),
            };
            Ok::<_, ApiError>((index, export.piece(index, highlights)))
        })
        .buffered(REQUESTS_AT_ONCE);

    // In bytes, which is what those clients count.
    let (mut text, mut room) = (String::new(), call.max_chars(None, PAGE_CHARS));
    while let Some((index, piece)) = pieces.try_next().await? {
        let part = call.slice(&piece, skip, None, PAGE_CHARS);
        let part = part.map_err(|_| stale_cursor())?;
        let fits = part.end == part.total && part.text.len() <= room;
        let is_late = export.shows_highlights()
            && call.surface() != Surface::CommandLine
            && started.elapsed() > PAGE_TIME;
        if index > first && (!fits || is_late) {
            return Ok((text, Some((index, 0))));
        }
        text += part.text;
        if part.end < part.total {
            return Ok((text, Some((index, part.end))));
        }
        room = room.saturating_sub(part.text.len());
        skip = 0;
        call.progress(index, Some(total), "Exporting");
    }
    Ok((text, None))
}

fn stale_cursor() -> ToolError {
    ToolError::argument(
        "`cursor` does not continue this export: `query` or `format` differs, or links on the earlier \
         pages were moved or deleted since. Start again without `cursor`.",
    )
}
