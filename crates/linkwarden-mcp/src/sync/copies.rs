//! Opening the account's copy, and replacing one that fails.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use mcp_kit::{ToolError, offload};
use parking_lot::Mutex;

use super::job::Failure;
use crate::api::Api;
use crate::library::entry::TextSource;
use crate::library::language::count;
use crate::reading::PDF_TEXT_VERSION;
use crate::store::{DataDir, Folder, LibraryCopy, StoreError};

/// A new copy, then one in memory, and room for other callers' remedies in between.
const MOST_ATTEMPTS: usize = 4;

/// The copy that this process uses.
pub(super) struct Copies {
    api: Api,
    data: Arc<DataDir>,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    folder: Option<Folder>,
    copy: Option<Arc<LibraryCopy>>,
    /// How many copies have failed, so that callers who met the same failure mend it once.
    failures: u64,
}

impl Copies {
    pub fn new(api: Api, data: Arc<DataDir>) -> Self {
        Self {
            api,
            data,
            state: Arc::default(),
        }
    }

    /// The copy. The first time, this asks Linkwarden whose token it is.
    pub async fn get(&self) -> Result<Arc<LibraryCopy>, Failure> {
        let account = self.api.identity().await?;
        let (id, created) = (account.id, account.created_at.clone());
        let (state, data) = (Arc::clone(&self.state), Arc::clone(&self.data));
        let open = move || {
            let mut state = state.lock();
            if let Some(copy) = state.copy.as_ref().filter(|copy| copy.is_current()) {
                return Ok(Arc::clone(copy));
            }
            state.copy = None;
            let folder = match state.folder.clone() {
                Some(folder) if folder.path().is_none() => folder,
                // It is made again if the user has deleted it.
                _ => data.folder(id, &created)?,
            };
            let copy = LibraryCopy::open(state.folder.insert(folder))?;
            copy.replica.keep_pdf_texts_of(PDF_TEXT_VERSION)?;
            Ok::<_, StoreError>(Arc::clone(state.copy.insert(Arc::new(copy))))
        };
        Ok(offload(usize::MAX, open).await?)
    }

    /// Runs `attempt` until it no longer fails for the copy's sake.
    pub async fn retrying<T, Attempt>(&self, attempt: impl Fn() -> Attempt) -> Result<T, ToolError>
    where
        Attempt: Future<Output = Result<T, Failure>>,
    {
        let (mut attempts, mut has_rebuilt) = (0, false);
        loop {
            let failures = self.state.lock().failures;
            attempts += 1;
            match attempt().await {
                Ok(outcome) => return Ok(outcome),
                Err(Failure::Call(error)) => return Err(error),
                Err(Failure::Store(error))
                    if attempts == MOST_ATTEMPTS || matches!(error, StoreError::Busy) =>
                {
                    return Err(ToolError::new(format!(
                        "This server's copy of the library {error}. Try again."
                    )));
                }
                Err(Failure::Store(error)) => {
                    let state = Arc::clone(&self.state);
                    let mend = move || state.lock().mend(failures, &error, has_rebuilt);
                    has_rebuilt |= offload(usize::MAX, mend).await;
                }
            }
        }
    }
}

impl State {
    /// Gives up the copy that failed after this many earlier `failures`. Says whether it is rebuilt.
    fn mend(&mut self, failures: u64, error: &StoreError, has_rebuilt: bool) -> bool {
        if failures != self.failures {
            return false;
        }
        self.failures += 1;
        if self.copy.take().is_some_and(|copy| !copy.is_current()) {
            return false;
        }
        let is_damaged = matches!(error, StoreError::Damaged(_)) && !has_rebuilt;
        if is_damaged
            && self
                .folder
                .as_ref()
                .is_some_and(|folder| LibraryCopy::discard(folder).is_ok())
        {
            tracing::warn!("The copy of the library {error}, so it is built anew.");
            return true;
        }
        tracing::warn!(
            "The copy of the library {error}, so it is kept in memory until this process ends."
        );
        self.folder = Some(Folder::none());
        false
    }
}

/// What a copy holds.
pub(crate) struct Contents {
    /// `None` if it is in memory.
    pub folder: Option<PathBuf>,
    bytes: u64,
    links: usize,
    articles: usize,
    pdfs: usize,
    unread_texts: usize,
    highlighted: usize,
    unread_highlights: usize,
}

impl Contents {
    pub(super) fn of(copy: &LibraryCopy) -> Result<Self, StoreError> {
        let replica = &copy.replica;
        let (links, texts, highlights) = (
            replica.links()?,
            replica.text_sources()?,
            replica.highlight_states()?,
        );
        let texts_from = |source| texts.values().filter(|&&text| text == source).count();
        let may_have_text = links
            .iter()
            .filter(|link| link.text_source() != Some(TextSource::Nothing));
        Ok(Self {
            folder: replica.dir().map(PathBuf::from),
            bytes: copy.bytes(),
            links: links.len(),
            articles: texts_from(TextSource::Article),
            pdfs: texts_from(TextSource::Pdf),
            unread_texts: may_have_text
                .filter(|link| !texts.contains_key(&link.id))
                .count(),
            highlighted: highlights.values().filter(|state| state.has_any).count(),
            unread_highlights: links
                .iter()
                .filter(|link| !highlights.contains_key(&link.id))
                .count(),
        })
    }
}

impl fmt::Display for Contents {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            links,
            articles,
            pdfs,
            highlighted,
            ..
        } = self;
        let Some(folder) = &self.folder else {
            return f.write_str("Nothing is stored, so each process reads the library anew.");
        };
        write!(
            f,
            "{} ({:.1} MB) holds ",
            folder.display(),
            self.bytes as f64 / 1e6
        )?;
        if *links == 0 {
            return f.write_str("no links. `linkwarden-mcp sync` or the first search reads them.");
        }
        write!(
            f,
            "{}, {}, {} and the highlights of {}.",
            count(*links, "link"),
            count(*articles, "article"),
            count(*pdfs, "PDF"),
            count(*highlighted, "link")
        )?;
        match (self.unread_texts, self.unread_highlights) {
            (0, 0) => Ok(()),
            (texts, highlights) => write!(
                f,
                " Yet to be read: the text of {} and the highlights of {highlights}. `linkwarden-mcp sync` reads them.",
                count(texts, "link")
            ),
        }
    }
}
