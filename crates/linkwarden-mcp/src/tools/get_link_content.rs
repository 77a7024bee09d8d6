//! `get_link_content`: the text of a link's saved copy, passages of it, or its image.

use std::sync::Arc;

use mcp_kit::{Call, Document, Slice, Spec, Surface, Tool, ToolError, offload, one_line};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    Linkwarden,
    api::{Link, LinkId},
    content::passages,
    mirror::intact,
    reading::{self, Reading, Source},
};

const DEFAULT_CHARS: usize = 20_000;
const TITLE_CHARS: usize = 200;

pub(crate) struct GetLinkContent;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    link_id: LinkId,
    /// Where to start, in characters (image: pixel rows).
    offset: Option<usize>,
    /// Default 20000.
    #[schemars(range(min = 1))]
    max_chars: Option<usize>,
    /// Return only the passages with these words, and their offsets.
    #[schemars(length(max = 500))]
    find: Option<String>,
    /// Which saved copy. Default: the best text.
    format: Option<Format>,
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
        let offset = input.offset.unwrap_or(0);
        let phrase = input.find.filter(|phrase| !phrase.trim().is_empty());
        let wanted = match input.format.unwrap_or(Format::Text) {
            Format::Text => None,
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
        let reading = reading::text(service, input.link_id, wanted).await?;
        let max_chars = call.max_chars(input.max_chars, DEFAULT_CHARS);
        let document = text_header(&reading);
        let text = reading.text;
        // Named, the source stays the same even if a better one is archived between two slices.
        let format =
            (text.source != Source::Readable).then(|| format!("format=\"{}\"", text.source.name()));
        match phrase {
            None => {
                Ok(document.slice(Slice::of(&text.body, offset, max_chars)?, format.as_deref()))
            }
            Some(phrase) => {
                offload(text.body.len(), move || {
                    matches(document, &text.body, &phrase, offset, max_chars)
                })
                .await
            }
        }
    }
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
    match &text.gaps {
        Some(gaps) => document.notice("incomplete", gaps),
        None => document,
    }
}

/// The passages that start at `offset` or later, as many as fit.
fn matches(
    document: Document,
    text: &str,
    phrase: &str,
    offset: usize,
    max_chars: usize,
) -> Result<Document, ToolError> {
    let total = Slice::of(text, offset, 0)?.total;
    let findings = passages::find(text, phrase);
    let document = document.field("chars", total);
    let mut document = match findings.matches {
        0 => document.notice("matches", "0; try a shorter or another word"),
        count if findings.whole_phrase => document.field("matches", count),
        _ => document.notice(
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
        let block = format!("[offset {}]\n{}\n\n", passage.offset, passage.text);
        let size = block.chars().count();
        if size > room && !body.is_empty() {
            let (more, next) = (remaining.count() + 1, passage.offset);
            let rest = format!(
                "{more} more passages; for them, call again with the same arguments and offset={next}"
            );
            document = document.notice("truncated", rest);
            break;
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
    let link = intact(service.api.link(id).await?)?;
    let top = top.map(|top| u32::try_from(top).unwrap_or(u32::MAX));
    let (picture, bytes) = reading::picture(service, &link, top).await?;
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
