//! Fetches a link's saved files and converts them, safely and only once.

mod files;
mod isolation;
mod job;
mod recent;

use std::{pin::pin, sync::Arc};

use bytes::Bytes;
use futures_util::future::maybe_done;
use mcp_kit::{ToolError, offload};
use tokio::sync::Semaphore;

pub(crate) use self::files::{Source, stored_formats};
pub use self::isolation::run_converter;
use self::{
    files::{Article, Unusable, no_text},
    isolation::Converter,
    job::{Failure, Job},
    recent::Recent,
};
use crate::{
    Linkwarden,
    api::{Link, LinkId},
    content::{
        image::{Picture, PictureError},
        quote::{self, Quote},
    },
    mirror::intact,
};

/// Each reading holds a whole file in memory, and any number of clients may ask at once.
const MAX_READINGS: usize = 8;

/// The converter, and the texts that it made last.
#[derive(Debug)]
pub(crate) struct Reader {
    converter: Converter,
    recent: Recent,
    readings: Semaphore,
}

impl Default for Reader {
    fn default() -> Self {
        Self {
            converter: Converter::default(),
            recent: Recent::default(),
            readings: Semaphore::new(MAX_READINGS),
        }
    }
}

/// The text of one saved file.
#[derive(Debug)]
pub(crate) struct Text {
    /// The file that it comes from.
    pub(crate) source: Source,
    /// Markdown, or the plain text of a PDF.
    pub(crate) body: String,
    /// The author, where the article names one.
    pub(crate) byline: Option<String>,
    /// What it lacks.
    pub(crate) gaps: Option<String>,
}

/// A link with its text.
pub(crate) struct Reading {
    /// The link, as it is now.
    pub(crate) link: Link,
    /// Its text.
    pub(crate) text: Arc<Text>,
    /// What is wrong with each file that would have been preferred.
    pub(crate) passed_over: Vec<String>,
}

/// The text of the `wanted` file, or else of the best one that gives any.
///
/// The link is read on every call, which shows that it is still there and unchanged.
pub(crate) async fn text(
    service: &Linkwarden,
    id: LinkId,
    wanted: Option<Source>,
) -> Result<Reading, ToolError> {
    let Linkwarden { api, reader, .. } = service;
    let _turn = reader.readings.acquire().await;
    // The likely file is fetched beside the link, but awaited only if the link confirms the guess.
    let guess = wanted.unwrap_or(Source::Readable);
    let mut guessed = pin!(maybe_done(files::fetch(api, id, guess.format())));
    let mut link = pin!(api.link(id));
    let link = tokio::select! {
        biased;
        link = &mut link => link,
        () = &mut guessed, if !reader.recent.knows(id) => link.await,
    }?;
    let link = intact(link)?;

    let mut passed_over = Vec::new();
    for source in Source::stored(&link, wanted) {
        let text = match reader.recent.get(&link, source) {
            Some(text) => Ok(text),
            None => {
                if source == guess {
                    guessed.as_mut().await;
                }
                let file = match guessed.as_mut().take_output().filter(|_| source == guess) {
                    Some(file) => file,
                    None => files::fetch(api, id, source.format()).await,
                };
                reader.convert(&link, source, file?).await
            }
        };
        match text {
            Ok(text) => {
                return Ok(Reading {
                    link,
                    text,
                    passed_over,
                });
            }
            Err(problem) => passed_over.push(format!("{} {problem}.", source.subject())),
        }
    }
    Err(no_text(&link, wanted, &passed_over))
}

/// The screenshot or saved image from row `top` on, or else the file itself, with its bytes.
pub(crate) async fn picture(
    service: &Linkwarden,
    link: &Link,
    top: Option<u32>,
) -> Result<(Picture, Bytes), ToolError> {
    let Some(format) = link.image_format() else {
        return Err(files::no_image(link));
    };
    let _turn = service.reader.readings.acquire().await;
    let outcome = match files::fetch(&service.api, link.id, format).await? {
        Ok(file) => service
            .reader
            .converter
            .run(Job::Picture { top }, file)
            .await
            .map_err(Unusable::from),
        Err(problem) => Err(problem),
    };
    let failed = |problem: &Unusable| format!("The saved image {problem}.");
    match outcome {
        Ok((report, bytes)) => (report.picture.map(|picture| (picture, bytes.into())))
            .ok_or_else(|| ToolError::new(failed(&Failure::Crashed.into()))),
        Err(problem @ Unusable::Conversion(Failure::Picture(PictureError::PastEnd(_)))) => {
            Err(ToolError::argument(failed(&problem)))
        }
        Err(problem) => {
            Err(ToolError::new(failed(&problem)).and(&files::alternatives(link, &["image"])))
        }
    }
}

/// Finds a quotation in a link's readable article, at the offsets that Linkwarden's reader uses.
pub(crate) async fn find_quote(
    service: &Linkwarden,
    id: LinkId,
    quotation: &str,
) -> Result<Quote, ToolError> {
    let reader_text = async |file: Result<Bytes, Unusable>| {
        let html = Article::parse(file?).await?.content;
        Ok::<_, Unusable>(
            service
                .reader
                .converter
                .run(Job::ReaderText, html.into())
                .await?
                .1,
        )
    };
    let file = files::fetch(&service.api, id, Source::Readable.format()).await?;
    let text = reader_text(file).await.map_err(|problem| match problem {
        Unusable::Missing => ToolError::new(format!(
            "Link {id} has no readable article, and Linkwarden shows highlights in nothing else."
        )),
        problem => ToolError::new(format!("{} {problem}.", Source::Readable.subject())),
    })?;
    let quotation = quotation.to_owned();
    offload(text.len(), move || {
        quote::locate(&String::from_utf8_lossy(&text), &quotation)
    })
    .await
    .map_err(|error| ToolError::argument(error.to_string()))
}

impl Reader {
    async fn convert(
        &self,
        link: &Link,
        source: Source,
        file: Result<Bytes, Unusable>,
    ) -> Result<Arc<Text>, Unusable> {
        let page_url = link.url.clone();
        let (job, file, byline) = match (source, file) {
            (Source::Readable, Err(Unusable::Missing)) => return stranded_article(link),
            (Source::Readable, file) => {
                let Article { content, byline } = Article::parse(file?).await?;
                (Job::Article { page_url }, content.into(), byline)
            }
            (Source::Html, file) => (Job::Page { page_url }, file?, None),
            (Source::Pdf, file) => (Job::PdfText, file?, None),
        };
        let (report, body) = self.converter.run(job, file).await?;
        let body = String::from_utf8(body).map_err(|_| Failure::Crashed)?;
        if body.is_empty() {
            return Err(Unusable::Empty);
        }
        let text = Arc::new(Text {
            source,
            body,
            byline,
            gaps: report.gaps,
        });
        self.recent.put(link, &text);
        Ok(text)
    }
}

/// Moving a link can strand its files, but its row still holds the article's words.
fn stranded_article(link: &Link) -> Result<Arc<Text>, Unusable> {
    let body = link
        .text_content
        .as_deref()
        .map(str::trim)
        .filter(|text| !text.is_empty());
    Ok(Arc::new(Text {
        source: Source::Readable,
        body: body.ok_or(Unusable::Missing)?.to_owned(),
        byline: None,
        gaps: Some(
            "the article's file is missing, so this is its plain text, \
             which Linkwarden may have shortened"
                .to_owned(),
        ),
    }))
}
