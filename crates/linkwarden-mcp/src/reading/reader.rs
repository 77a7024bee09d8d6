//! What the tools and the search index ask for: a link's text, its picture, or a quotation's place.

use std::{pin::pin, sync::Arc};

use bytes::Bytes;
use futures_util::future::maybe_done;
use mcp_kit::{ToolError, offload};
use tokio::sync::Semaphore;

use super::{
    files::{self, Article, Source, Unusable, no_text},
    isolation::Converter,
    job::{Failure, Job},
    recent::{Key, Recent},
    text::{Text, Wanted},
};
use crate::{
    api::{Api, ApiError, Link, LinkId},
    content::{
        html::Addresses,
        image::{Picture, PictureError},
        pages::Pages,
        quote::{self, Quote},
    },
};

/// Rises whenever PDFs are read better than before, so that stored texts can be made anew.
pub(crate) const PDF_TEXT_VERSION: u32 = 1;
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

/// A link with its text.
pub(crate) struct Reading {
    /// The link, as it is now.
    pub(crate) link: Link,
    /// Its text.
    pub(crate) text: Arc<Text>,
    /// What is wrong with each file that would have been preferred.
    pub(crate) passed_over: Vec<String>,
}

impl Reader {
    /// The text of the wanted file, or else of the best one that gives any.
    ///
    /// The link is read on every call, which shows that it is still there and unchanged.
    pub(crate) async fn text(
        &self,
        api: &Api,
        id: LinkId,
        wanted: Wanted,
    ) -> Result<Reading, ToolError> {
        let _turn = self.readings.acquire().await;
        // The likely file is fetched beside the link, but awaited only if the link confirms the guess.
        let guess = wanted.source.unwrap_or(Source::Readable);
        let mut guessed = pin!(maybe_done(files::fetch(api, id, guess.format())));
        let mut link = pin!(api.link(id));
        let link = tokio::select! {
            biased;
            link = &mut link => link,
            () = &mut guessed, if !self.recent.knows(id) => link.await,
        }?;

        let mut passed_over = Vec::new();
        for source in Source::stored(&link, wanted.source) {
            let key = Key::new(&link, source, wanted.addresses);
            let text = match key.and_then(|key| self.recent.get(&key)) {
                Some(text) => Ok(text),
                None => {
                    if source == guess {
                        guessed.as_mut().await;
                    }
                    let file = match guessed.as_mut().take_output().filter(|_| source == guess) {
                        Some(file) => file,
                        None => files::fetch(api, id, source.format()).await,
                    };
                    self.convert(&link, source, wanted.addresses, file?).await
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
        Err(no_text(&link, wanted.source, &passed_over))
    }

    /// The text of each page of a link's PDF. The outer error is Linkwarden's.
    pub(crate) async fn saved_pdf_pages(
        &self,
        api: &Api,
        id: LinkId,
    ) -> Result<Result<Vec<String>, Unusable>, ApiError> {
        let _turn = self.readings.acquire().await;
        Ok(match files::fetch(api, id, Source::Pdf.format()).await? {
            Ok(file) => self.pdf_pages(file).await,
            Err(problem) => Err(problem),
        })
    }

    /// The text of each page of a PDF, from the first on.
    pub(crate) async fn pdf_pages(&self, file: Bytes) -> Result<Vec<String>, Unusable> {
        let pages = self.read_pdf(file).await?;
        Ok(pages.read.into_iter().map(|page| page.text).collect())
    }

    /// The screenshot or saved image from row `top` on, or else the file itself, with its bytes.
    pub(crate) async fn picture(
        &self,
        api: &Api,
        link: &Link,
        top: Option<u32>,
    ) -> Result<(Picture, Bytes), ToolError> {
        let Some(format) = link.image_format() else {
            return Err(files::no_image(link));
        };
        let _turn = self.readings.acquire().await;
        let fit = async |file: Result<Bytes, Unusable>| {
            let (report, bytes) = self.converter.run(Job::Picture { top }, file?).await?;
            Ok((report.picture.ok_or(Failure::Crashed)?, bytes.into()))
        };
        let file = files::fetch(api, link.id, format).await?;
        fit(file).await.map_err(|problem: Unusable| {
            let message = format!("The saved image {problem}.");
            match problem {
                Unusable::Conversion(Failure::Picture(PictureError::PastEnd(_))) => {
                    ToolError::argument(message)
                }
                _ => ToolError::new(message).and(&files::alternatives(link, &["image"])),
            }
        })
    }

    /// Finds a quotation in a link's readable article, at the offsets that Linkwarden's reader uses.
    pub(crate) async fn find_quote(
        &self,
        api: &Api,
        id: LinkId,
        quotation: &str,
    ) -> Result<Quote, ToolError> {
        let reader_text = async |file: Result<Bytes, Unusable>| {
            let html = Article::parse(file?).await?.content;
            Ok(self.converter.run(Job::ReaderText, html.into()).await?.1)
        };
        let file = files::fetch(api, id, Source::Readable.format()).await?;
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

    async fn read_pdf(&self, file: Bytes) -> Result<Pages, Failure> {
        let (report, _) = self.converter.run(Job::PdfText, file).await?;
        report.pages.ok_or(Failure::Crashed)
    }

    async fn markdown(&self, job: Job, html: Bytes) -> Result<String, Unusable> {
        let (_, markdown) = self.converter.run(job, html).await?;
        let markdown = String::from_utf8(markdown).map_err(|_| Failure::Crashed)?;
        Some(markdown)
            .filter(|text| !text.is_empty())
            .ok_or(Unusable::Empty)
    }

    async fn convert(
        &self,
        link: &Link,
        source: Source,
        with_addresses: bool,
        file: Result<Bytes, Unusable>,
    ) -> Result<Arc<Text>, Unusable> {
        let addresses = if with_addresses {
            Addresses::Kept(link.url.clone())
        } else {
            Addresses::LeftOut
        };
        let mut text = Text {
            source,
            body: String::new(),
            page_starts: Vec::new(),
            byline: None,
            gaps: None,
        };
        match (source, file) {
            // Moving a link can strand its files, but its row still holds the article's words.
            (Source::Readable, Err(Unusable::Missing)) => {
                let words = link.text_content.as_deref().map(str::trim);
                text.body = words
                    .filter(|words| !words.is_empty())
                    .ok_or(Unusable::Missing)?
                    .to_owned();
                text.gaps = Some(
                    "the article's file is missing, so this is its plain text, which Linkwarden \
                     may have shortened, and in which powers and formulas have lost their form"
                        .to_owned(),
                );
                return Ok(Arc::new(text));
            }
            (Source::Readable, file) => {
                let Article { content, byline } = Article::parse(file?).await?;
                text.body = self
                    .markdown(Job::Article(addresses), content.into())
                    .await?;
                text.byline = byline;
            }
            (Source::Html, file) => text.body = self.markdown(Job::Page(addresses), file?).await?,
            (Source::Pdf, file) => {
                let pages = self.read_pdf(file?).await?;
                (text.body, text.page_starts) = pages.joined();
                text.gaps = pages.gaps();
            }
        }
        let text = Arc::new(text);
        if let Some(key) = Key::new(link, source, with_addresses) {
            self.recent.put(key, &text);
        }
        Ok(text)
    }
}
