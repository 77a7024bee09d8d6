//! `get_document`.

use std::sync::Arc;

use mcp_kit::{Call, Document, Spec, Tool, ToolError, offload};
use schemars::JsonSchema;
use serde::Deserialize;

use super::get_document_info::GetDocumentInfo;
use super::shared::{
    arguments::{self, Id},
    report::{CRLF, join_notes},
};
use crate::{
    pad::{
        find::find,
        id::PadId,
        text::{has_crlf, line_count},
        version::Version,
    },
    server::Rustpad,
};

const DEFAULT_FIND_CHARS: usize = 20_000;

pub(crate) struct GetDocument;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    id: Id,
    /// The character to start at, from 0.
    #[serde(default)]
    offset: usize,
    /// The most characters to return.
    #[schemars(range(min = 1))]
    max_chars: Option<usize>,
    /// Return only the lines that hold this text, in any letter case, with context, line numbers and offsets.
    #[schemars(length(max = 1000))]
    find: Option<String>,
    /// Read this earlier version instead of the present text.
    version: Option<String>,
}

impl Tool for GetDocument {
    type Service = Rustpad;
    type Input = Input;
    type Output = Document;
    const SPEC: Spec = Spec::read(
        "get_document",
        "Read a pad",
        "Read a pad's text and its version. An empty, an unknown and an expired pad look alike.",
    )
    .essential();

    async fn run(service: &Arc<Rustpad>, input: Input, call: &Call) -> Result<Document, ToolError> {
        let id = service.pad_id(&input.id.0)?;
        let header = Document::new().field("id", &id);
        let Some(version) = arguments::optional_version("version", input.version.as_deref())?
        else {
            let (text, version) = service.client.text(&id).await?;
            let header = match text.as_str() {
                "" => header.notice("note", empty_note(service, &id)),
                text if has_crlf(text) => header.notice("note", CRLF),
                _ => header,
            };
            return show(header, version, text, input, call).await;
        };
        // A later slice is usually of the text that the pad still has, which needs no socket.
        if input.offset > 0 {
            let (text, present) = service.client.text(&id).await?;
            if present == version {
                return show(header, version, text, input, call).await;
            }
        }
        let versions = service.versions(&id);
        // A kept text can be read even while Rustpad is down.
        if let Some(text) = versions.kept(version).ok().flatten() {
            return show(header, version, text, input, call).await;
        }
        let lease = service.client.open(&id).await?;
        let earlier = lease
            .with_pad(0, move |pad| versions.find(pad, "version", version))
            .await?;
        show(header, version, earlier.text().to_owned(), input, call).await
    }
}

fn empty_note(service: &Rustpad, id: &PadId) -> String {
    let wiped = "If someone wiped it, get_document_info names the version before that.";
    let kept = service.versions(id).note_on_latest_kept();
    let notes = [
        Some("The pad is empty. An unknown or expired pad looks the same."),
        service
            .tools
            .contains(&GetDocumentInfo::SPEC.name())
            .then_some(wiped),
        kept.as_deref(),
    ];
    join_notes(notes).unwrap_or_default()
}

async fn show(
    header: Document,
    version: Version,
    text: String,
    input: Input,
    call: &Call,
) -> Result<Document, ToolError> {
    let header = header
        .field("version", version)
        .field("lines", line_count(&text));
    let slice = call.slice(&text, input.offset, input.max_chars, call.budget())?;
    let Some(phrase) = input.find else {
        // With the version, slices rejoin even if people type between two calls.
        return Ok(header.slice(slice, Some(&format!("version=\"{version}\""))));
    };

    let (offset, max_chars) = (
        input.offset,
        call.max_chars(input.max_chars, DEFAULT_FIND_CHARS),
    );
    let found = offload(text.len(), move || find(&text, &phrase, offset, max_chars)).await;
    let header = header
        .field("chars", version.chars)
        .field("matches", found.total);
    if found.listing.is_empty() {
        return Ok(header);
    }
    let document = header
        .field(
            "format",
            "line:offset:text for a match, line-offset-text for context",
        )
        .text(found.listing);
    Ok(match found.next_offset {
        Some(offset) => document.notice(
            "truncated",
            format_args!(
                "for the later matches, call again with the same arguments and offset={offset}"
            ),
        ),
        None => document,
    })
}
