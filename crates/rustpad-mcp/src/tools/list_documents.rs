//! `list_documents`.

use std::sync::Arc;

use mcp_kit::{Call, Spec, Tool, ToolError, offload};
use percent_encoding::percent_decode_str;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    kept::{self, KeptText},
    pad::{search::Haystack, text::excerpt},
    server::Rustpad,
};

const MAX_LISTED: usize = 50;
const FIRST_LINE_CHARS: usize = 120;

pub(super) struct ListDocuments;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Input {
    /// Words that the text or the id must all hold, in any letter case.
    #[schemars(length(max = 200))]
    query: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Output {
    /// How many kept pads match.
    total: usize,
    /// The latest first.
    documents: Vec<Listed>,
    note: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Listed {
    id: String,
    /// The share link. The pad may have changed or expired since.
    url: String,
    first_line: String,
    /// When this text was kept, in UTC.
    date: String,
    /// The latest kept version that matches.
    version: String,
    /// A numbered line that matches.
    excerpt: Option<String>,
}

impl Tool for ListDocuments {
    type Service = Rustpad;
    type Input = Input;
    type Output = Output;
    const SPEC: Spec = Spec::read(
        "list_documents",
        "Find kept pads",
        "Find pads that this server has written to or synced, even expired ones, by their kept texts. \
         Each has a version by which to read or restore it.",
    )
    .extra();

    async fn run(service: &Arc<Rustpad>, input: Input, _: &Call) -> Result<Output, ToolError> {
        let kept = service.kept.clone().ok_or_else(kept::is_off)?;
        let service = Arc::clone(service);
        let query = input.query.unwrap_or_default();
        let search = move || {
            let words = query
                .split_whitespace()
                .map(|word| word.trim_matches(['"', '“', '”']));
            let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
            let (mut total, mut documents) = (0, Vec::new());
            kept.search(|text| {
                let listed = matching(&service, text, &words);
                let is_match = listed.is_some();
                total += usize::from(is_match);
                documents.extend(listed.filter(|_| total <= MAX_LISTED));
                is_match
            })?;
            let note = (total > MAX_LISTED).then(|| {
                format!("Only the latest {MAX_LISTED} are listed. Narrow them with `query`.")
            });
            Ok(Output {
                total,
                documents,
                note,
            })
        };
        offload(usize::MAX, search).await
    }
}

fn matching(service: &Rustpad, kept: &KeptText<'_>, words: &[&str]) -> Option<Listed> {
    let mut place = None;
    if !words.is_empty() {
        let id = percent_decode_str(kept.id).decode_utf8_lossy();
        let (text, id) = (
            Haystack::ignoring_case(kept.text),
            Haystack::ignoring_case(&id),
        );
        for word in words {
            match text.first(word) {
                Some(found) => place = place.or(Some(found)),
                None if id.first(word).is_some() => {}
                None => return None,
            }
        }
    }
    let first_line = kept
        .text
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty());
    Some(Listed {
        id: kept.id.to_owned(),
        url: service.link(kept.id),
        first_line: mcp_kit::shorten(first_line.unwrap_or_default(), FIRST_LINE_CHARS),
        date: kept.date.to_string(),
        version: kept.version.to_owned(),
        excerpt: place.map(|place| excerpt(kept.text, &[place])),
    })
}
