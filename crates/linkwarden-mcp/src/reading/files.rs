//! A link's saved files: which there are, fetching one, and what to say when none will do.

use bytes::Bytes;
use mcp_kit::{ToolError, offload, upstream::Failure as HttpFailure};
use serde::Deserialize;

use super::job::Failure;
use crate::api::{Api, ApiError, ArchiveFormat, ArchiveState, Link, LinkId};

/// The largest file that is read.
const FILE_CEILING: usize = 64 << 20;
/// The largest readable article, which holds no images.
const ARTICLE_CEILING: usize = 16 << 20;
/// A single-file copy holds its styles and images, so it is seldom as small as this.
const LARGEST_LOGIN_PAGE: usize = 64 << 10;

/// A saved file that can give text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    Readable,
    Html,
    Pdf,
}

impl Source {
    /// Those that `link` has, the best first. A page's PDF is a print of it, without links or headings.
    pub(super) fn stored(link: &Link, only: Option<Self>) -> Vec<Self> {
        let sources = [Self::Readable, Self::Html, Self::Pdf];
        sources
            .into_iter()
            .filter(|&source| {
                source.state(link).is_stored() && only.is_none_or(|only| only == source)
            })
            .collect()
    }

    /// Its name as a value of `format`.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Readable => "readable",
            Self::Html => "html",
            Self::Pdf => "pdf",
        }
    }

    pub(super) fn subject(self) -> &'static str {
        match self {
            Self::Readable => "The readable article",
            Self::Html => "The saved HTML",
            Self::Pdf => "The saved PDF",
        }
    }

    pub(super) fn format(self) -> ArchiveFormat {
        match self {
            Self::Readable => ArchiveFormat::Readable,
            Self::Html => ArchiveFormat::Monolith,
            Self::Pdf => ArchiveFormat::Pdf,
        }
    }

    fn state(self, link: &Link) -> &ArchiveState {
        match self {
            Self::Readable => &link.readable,
            Self::Html => &link.monolith,
            Self::Pdf => &link.pdf,
        }
    }
}

/// What is wrong with one file, while another may still do. Each message continues "The saved PDF …".
#[derive(Debug, thiserror::Error)]
pub(crate) enum Unusable {
    #[error(
        "is listed, but Linkwarden cannot find its file; if the link was moved to another \
         collection, moving it back restores the file"
    )]
    Missing,
    #[error("is larger than the {} MB that this server reads", .0 >> 20)]
    TooLarge(usize),
    #[error("holds no text")]
    Empty,
    #[error(transparent)]
    Conversion(#[from] Failure),
}

impl Unusable {
    /// Whether the same file may do on another try.
    pub(crate) fn is_temporary(&self) -> bool {
        matches!(self, Self::Conversion(Failure::NoProcess(_)))
    }
}

/// A file, or what is wrong with it. The outer error is Linkwarden's, and ends the call: falling
/// back on another file then would give one document's slices from two different texts.
pub(super) async fn fetch(
    api: &Api,
    id: LinkId,
    format: ArchiveFormat,
) -> Result<Result<Bytes, Unusable>, ApiError> {
    let ceiling = if format == ArchiveFormat::Readable {
        ARTICLE_CEILING
    } else {
        FILE_CEILING
    };
    match api.archive(id, format, ceiling).await {
        Ok(Some(reply))
            if format == ArchiveFormat::Monolith && reply.body.len() < LARGEST_LOGIN_PAGE =>
        {
            // A proxy's login page is HTML with status 200 too, and must not be kept as the document.
            // The account's route fails while a proxy wants a login, and a passing one differs next time.
            let (_, again) = tokio::try_join!(api.account(), api.archive(id, format, ceiling))?;
            match again {
                Some(again) if again.body == reply.body => Ok(Ok(reply.body)),
                _ => Err(reply
                    .unexpected("two different web pages for one file")
                    .into()),
            }
        }
        Ok(reply) => Ok(reply.map(|reply| reply.body).ok_or(Unusable::Missing)),
        Err(ApiError::Http(error)) if matches!(error.failure(), HttpFailure::TooLarge(_)) => {
            Ok(Err(Unusable::TooLarge(ceiling)))
        }
        Err(error) => Err(error),
    }
}

/// What Readability made of a page.
#[derive(Deserialize)]
pub(super) struct Article {
    pub(super) content: String,
    pub(super) byline: Option<String>,
}

impl Article {
    pub(super) async fn parse(file: Bytes) -> Result<Self, Failure> {
        let article = offload(file.len(), move || serde_json::from_slice(&file).ok()).await;
        article.ok_or(Failure::Crashed)
    }
}

/// The values of `format` that `link` has a file for.
pub(crate) fn stored_formats(link: &Link) -> Vec<&'static str> {
    Source::stored(link, None)
        .into_iter()
        .map(Source::name)
        .chain(link.image.is_stored().then_some("image"))
        .collect()
}

/// The error for a link whose files give no text. `problems` has a sentence for each one tried.
pub(super) fn no_text(link: &Link, wanted: Option<Source>, problems: &[String]) -> ToolError {
    let cause = match wanted {
        _ if !problems.is_empty() => problems.join(" "),
        Some(source) => format!(
            "Link {} has no copy in the format {}.",
            link.id,
            source.name()
        ),
        None => format!("Link {} has no saved text.", link.id),
    };
    let tried = Source::stored(link, wanted);
    ToolError::new(cause).and(&alternatives(
        link,
        &tried.into_iter().map(Source::name).collect::<Vec<_>>(),
    ))
}

pub(super) fn no_image(link: &Link) -> ToolError {
    ToolError::new(format!(
        "Link {} has no screenshot or saved image.",
        link.id
    ))
    .and(&alternatives(link, &[]))
}

/// What can be done instead, when the formats `tried` have failed.
///
/// Archiving again first deletes every saved file, and the page may be gone by now. It is
/// therefore mentioned only when there is nothing to lose.
pub(super) fn alternatives(link: &Link, tried: &[&str]) -> String {
    const QUEUED: &str = "Linkwarden has not finished archiving it; try again in a few minutes.";
    let mut formats = stored_formats(link);
    formats.retain(|format| !tried.contains(format));
    let is_queued = link.url.is_some() && link.archives().contains(&&ArchiveState::Waiting);
    let has_old_text = link
        .text_content
        .as_ref()
        .is_some_and(|text| !text.is_empty());
    let mut advice = match formats.join(", ") {
        list if !list.is_empty() => {
            format!("With `format` it can be read as: {list}.")
        }
        _ if !tried.is_empty() => {
            "It has no other saved copy; the user can try opening it in Linkwarden.".to_owned()
        }
        _ if link.url.is_none() => "It has neither a URL nor a file.".to_owned(),
        _ if is_queued => return QUEUED.to_owned(),
        _ if has_old_text => "No copy is saved.".to_owned(),
        _ => "Archiving it failed or is switched off, so no copy is saved. If the page is still \
              online, represerve_link tries again."
            .to_owned(),
    };
    if is_queued {
        advice.extend([" ", QUEUED]);
    }
    advice
}
