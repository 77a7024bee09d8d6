//! `get_link_content`: the text of a link's saved copy, passages of it, or its image.

use std::{ops::Range, sync::Arc};

use mcp_kit::{Call, Document, Slice, Spec, Surface, Tool, ToolError, offload, one_line};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Linkwarden,
    api::{Link, LinkId},
    content::passages::{self, Likeness},
    reading::{self, Reading, Source, Text, Wanted},
};

const DEFAULT_CHARS: usize = 20_000;
const TITLE_CHARS: usize = 200;

pub(crate) struct GetLinkContent;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    link_id: LinkId,
    /// Where to start, in characters (image: pixel rows).
    offset: Option<usize>,
    /// Start at this page of the PDF.
    page: Option<usize>,
    /// Default 20000.
    #[schemars(range(min = 1))]
    max_chars: Option<usize>,
    /// Return only the passages with these words, each with its offset and page.
    #[schemars(length(max = 500))]
    find: Option<String>,
    /// Which saved copy. Default: the best text.
    format: Option<Format>,
    /// Keep the addresses of links and images.
    links: Option<bool>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    Text,
    Readable,
    Html,
    Pdf,
    Image,
}

impl Tool for GetLinkContent {
    type Service = Linkwarden;
    type Input = Input;
    type Output = Document;
    const SPEC: Spec = Spec::read(
        "get_link_content",
        "Read a saved page",
        "Read a link's saved article as Markdown, or the text of its saved PDF or HTML. Long \
         text comes in slices; `find` goes straight to a subject. format=image shows the screenshot.",
    )
    .essential();

    /// Slices asked for together then share one conversion.
    fn queue(_: &Linkwarden, input: &Input) -> Option<String> {
        Some(format!("content of {}", input.link_id))
    }

    async fn run(
        service: &Arc<Linkwarden>,
        input: Input,
        call: &Call,
    ) -> Result<Document, ToolError> {
        // Models fill in a number that they do not mean with 0.
        let page = input.page.filter(|&page| page > 0);
        let phrase = input.find.filter(|phrase| !phrase.trim().is_empty());
        let source = match input.format.unwrap_or(Format::Text) {
            // Only a PDF has pages, but any text starts on the first.
            Format::Text => page.filter(|&page| page > 1).map(|_| Source::Pdf),
            Format::Readable => Some(Source::Readable),
            Format::Html => Some(Source::Html),
            Format::Pdf => Some(Source::Pdf),
            Format::Image if phrase.is_some() => {
                return Err(ToolError::argument(
                    "`find` searches text. Leave it out, or leave out format=\"image\".",
                ));
            }
            Format::Image => {
                // A shell gets the whole file, unless it asks for a band.
                let top = input
                    .offset
                    .or((call.surface() != Surface::CommandLine).then_some(0));
                return image(service, input.link_id, top).await;
            }
        };
        let addresses = input.links.unwrap_or(false);
        let wanted = Wanted { source, addresses };
        let reading = service
            .reader
            .text(&service.api, input.link_id, wanted)
            .await?;
        let document = text_header(&reading);
        let text = reading.text;
        // The call for the next slice may repeat `page` beside its `offset`.
        let page_start = page.map(|page| start_of(&text, page)).transpose()?;
        let offset = input.offset.max(page_start).unwrap_or(0);
        if let Some(phrase) = phrase {
            let max_chars = call.max_chars(input.max_chars, DEFAULT_CHARS);
            return offload(text.body.len(), move || {
                matches(document, &text, &phrase, offset, max_chars)
            })
            .await;
        }

        let slice = call.slice(&text.body, offset, input.max_chars, DEFAULT_CHARS)?;
        // A slice that starts within a page lacks that page's label.
        let document = match text.page_at(offset).filter(|_| offset > 0) {
            Some(page) => document.field("starts_on_page", page),
            None => document,
        };
        // Named, the source stays the same even if a better one is archived between two slices.
        let format =
            (text.source != Source::Readable).then(|| format!("format=\"{}\"", text.source.name()));
        let links = addresses.then(|| "links=true".to_owned());
        let same_text = format
            .into_iter()
            .chain(links)
            .reduce(|a, b| format!("{a} and {b}"));
        Ok(document.slice(slice, same_text.as_deref()))
    }
}

/// The offset at which `page` starts.
fn start_of(text: &Text, page: usize) -> Result<usize, ToolError> {
    match (text.page_starts.get(page - 1), text.page_starts.len()) {
        (Some(&start), _) => Ok(start),
        (None, 0) if page == 1 => Ok(0),
        (None, 0) => Err(ToolError::argument(
            "Only a PDF has pages. Leave out `page`, or give format=\"pdf\".",
        )),
        (None, last) => Err(ToolError::argument(format!(
            "`page` is {page}, but the text of this PDF ends on page {last}."
        ))),
    }
}

/// "page 3" or "pages 3-4", for these characters of a PDF.
fn pages_of(text: &Text, characters: &Range<usize>) -> Option<String> {
    let first = text.page_at(characters.start)?;
    Some(match text.page_at(characters.end.saturating_sub(1))? {
        last if last > first => format!("pages {first}-{last}"),
        _ => format!("page {first}"),
    })
}

fn header(link: &Link, format: &str) -> Document {
    let mut document = Document::new().field("link_id", link.id);
    if !link.name.is_empty() {
        document = document.quoted("name", one_line(&link.name, TITLE_CHARS));
    }
    if let Some(url) = &link.url {
        document = document.quoted("url", url);
    }
    document = document.field("format", format);
    let mut others = reading::stored_formats(link);
    others.retain(|&other| other != format);
    if others.is_empty() {
        document
    } else {
        document.field("other_formats", others.join(", "))
    }
}

fn text_header(
    Reading {
        link,
        text,
        passed_over,
    }: &Reading,
) -> Document {
    let mut document = header(link, text.source.name());
    if let Some(byline) = text
        .byline
        .as_deref()
        .filter(|byline| !byline.trim().is_empty())
    {
        document = document.quoted("byline", one_line(byline, TITLE_CHARS));
    }
    if !passed_over.is_empty() {
        document = document.notice("passed_over", passed_over.join(" "));
    }
    if !text.page_starts.is_empty() {
        document = document.field("pages", text.page_starts.len());
    }
    match &text.gaps {
        Some(gaps) => document.notice("incomplete", gaps),
        None => document,
    }
}

/// The passages that start at `offset` or later, as many as fit.
fn matches(
    document: Document,
    text: &Text,
    phrase: &str,
    offset: usize,
    max_chars: usize,
) -> Result<Document, ToolError> {
    let total = Slice::of(&text.body, offset, 0)?.total;
    let findings = passages::find(&text.body, phrase, &text.page_starts);
    let document = document.field("chars", total);
    let mut document = match (findings.matches, findings.likeness) {
        (0, _) => document.notice("matches", "0; try a shorter or another word"),
        (count, Likeness::Phrase) => document.field("matches", count),
        (count, Likeness::Letters) => document.notice(
            "matches",
            format_args!("{count}, with other spaces or signs than in `find`"),
        ),
        (_, Likeness::Words) => document.notice(
            "matches",
            "0 for the whole phrase; these passages hold the most of its words",
        ),
    };
    let (mut body, mut room) = (String::new(), max_chars);
    let mut remaining = findings
        .passages
        .iter()
        .skip_while(|passage| passage.offset < offset);
    while let Some(passage) = remaining.next() {
        let pages = pages_of(text, &passage.matched).map(|pages| pages + ", ");
        let pages = pages.unwrap_or_default();
        let (start, shown) = passage.within(max_chars);
        let block = format!("[{pages}offset {start}]\n{shown}\n\n");
        let size = block.chars().count();
        if size > room && !body.is_empty() {
            let (more, next) = (remaining.count() + 1, passage.offset);
            let rest = format!(
                "{more} more passages; for them, call again with the same arguments and offset={next}"
            );
            document = document.notice("truncated", rest);
            break;
        }
        if shown != passage.text {
            let advice =
                "a passage is longer than `max_chars`; raise that to see all of its matches";
            document = document.notice("shortened", advice);
        }
        room = room.saturating_sub(size);
        body += &block;
    }
    Ok(document.text(body.trim_end()))
}

async fn image(
    service: &Linkwarden,
    id: LinkId,
    top: Option<usize>,
) -> Result<Document, ToolError> {
    let link = service.api.link(id).await?;
    let top = top.map(|top| u32::try_from(top).unwrap_or(u32::MAX));
    let (picture, bytes) = service.reader.picture(&service.api, &link, top).await?;
    let (start, end, height) = (picture.rows.start, picture.rows.end, picture.height);
    let document = header(&link, "image")
        .field("pixels", format_args!("{} by {height}", picture.width))
        .image(bytes, picture.encoding.media_type());
    Ok(if end < height {
        let rest = format!(
            "rows {start} to {end} of {height}; for the rest, call again with offset={end} and format=\"image\""
        );
        document.notice("truncated", rest)
    } else if start > 0 {
        document.field("showing", format_args!("rows {start} to the end"))
    } else {
        document
    })
}
