//! Gets the model into memory, once, without holding up calls while it is downloaded.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use mcp_kit::offload;
use tokio::sync::watch;

use super::{
    choice::{Choice, HubModel},
    download::download,
    files::{Files, ModelError},
    model::Model,
};
use crate::store::Folder;

const RETRY_AFTER: Duration = Duration::from_secs(60);

#[derive(Clone)]
pub(super) enum State {
    NotStarted,
    Loading,
    /// The bytes of the present file, and its size.
    Downloading(u64, Option<u64>),
    Ready(Arc<Model>),
    Failed(ModelError, Instant),
}

pub(super) struct Loader {
    pub choice: Choice,
    state: watch::Sender<State>,
}

impl Loader {
    pub fn new(choice: Choice) -> Self {
        Self {
            choice,
            state: watch::Sender::new(State::NotStarted),
        }
    }

    /// Begins, unless it has. Downloads are kept under `root`, the data folder.
    pub fn start(&self, root: Option<&Path>) -> watch::Receiver<State> {
        let is_due = self.state.send_if_modified(|state| {
            let is_due = match state {
                State::NotStarted => true,
                State::Failed(ModelError::Download(_), at) => {
                    at.elapsed() > mcp_kit::scaled(RETRY_AFTER)
                }
                _ => false,
            };
            if is_due {
                *state = State::Loading;
            }
            is_due
        });
        if is_due {
            let (choice, state) = (self.choice.clone(), self.state.clone());
            let loading = tokio::spawn(load(choice.clone(), root.map(Into::into), state.clone()));
            tokio::spawn(async move {
                // A network that rten does not foresee can make it panic.
                let loaded =
                    (loading.await).unwrap_or_else(|panic| Err(ModelError::unusable(panic)));
                state.send_replace(match loaded {
                    Ok(model) => State::Ready(Arc::new(model)),
                    Err(error) => {
                        tracing::warn!("The model {choice} {error}.");
                        State::Failed(error, Instant::now())
                    }
                });
            });
        }
        self.state.subscribe()
    }
}

async fn load(
    choice: Choice,
    root: Option<PathBuf>,
    state: watch::Sender<State>,
) -> Result<Model, ModelError> {
    let files = match choice {
        Choice::Folder(path) => {
            (offload(usize::MAX, move || Files::read(&path)).await).map_err(ModelError::unusable)?
        }
        Choice::Hub(model) => kept_or_downloaded(&model, root, &state).await?,
    };
    offload(usize::MAX, || Model::new(files)).await
}

async fn kept_or_downloaded(
    model: &HubModel,
    root: Option<PathBuf>,
    state: &watch::Sender<State>,
) -> Result<Files, ModelError> {
    let folder = (root.as_ref()).map(|root| root.join("models").join(model.folder_name()));
    let kept = || {
        let folder = folder.clone();
        offload(usize::MAX, || Files::kept(&folder?))
    };
    if let Some(files) = kept().await {
        return Ok(files);
    }
    let progress = |done, size| drop(state.send_replace(State::Downloading(done, size)));
    progress(0, None);
    let lock = Folder::at(root).lock("models.lock");
    let _turn = (lock.acquire().await).map_err(|error| ModelError::Download(error.to_string()))?;
    // Another process may have been downloading it.
    if let Some(files) = kept().await {
        return Ok(files);
    }
    let by_path = download(model, progress).await?;
    let keep = move || {
        let files = Files::new(by_path);
        if let Some(Err(error)) = folder.map(|folder| files.keep(&folder)) {
            tracing::warn!("The model could not be stored ({error}), so it will be fetched again.");
        }
        files
    };
    Ok(offload(usize::MAX, keep).await)
}
