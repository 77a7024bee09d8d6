//! What the rest of the server sees: the model's state, the background work, and searches.

use std::{
    ops::Range,
    sync::{Arc, Once},
    time::Duration,
};

use foldhash::HashSet;
use mcp_kit::{Call, Check, InvalidSetting, Setup, offload};
use parking_lot::Mutex;
use rten::ThreadPool;
use tokio::{runtime::Handle, sync::watch};

use super::{
    choice::{Choice, MODEL},
    embedding::nearest_part,
    index::{Backlog, Found, Index, Sought},
    loader::{Loader, State},
    model::Model,
    worker::take_turn,
};
use crate::{
    api::LinkId,
    store::{DataDir, Replica, StoreError},
};

/// How long a search waits for a model that is on the disk. The default one takes a tenth of a second.
const LOADING_PATIENCE: Duration = Duration::from_secs(10);

/// The chosen model, and its vectors of the library.
pub(crate) struct Meaning {
    loader: Loader,
    data: Arc<DataDir>,
    index: Mutex<Option<Arc<Index>>>,
    /// The copy that the background work follows. Sending wakes it.
    followed: watch::Sender<Option<Arc<Replica>>>,
    background: Once,
}

impl Meaning {
    /// `None` unless a model has been chosen. Nothing is loaded yet.
    pub fn new(setup: &Setup, data: &Arc<DataDir>) -> Result<Option<Arc<Self>>, InvalidSetting> {
        let choice = setup
            .variables
            .get(MODEL)
            .map(|value| Choice::parse(value))
            .transpose()?;
        Ok(choice.flatten().map(|choice| {
            Arc::new(Self {
                loader: Loader::new(choice),
                data: Arc::clone(data),
                index: Mutex::default(),
                followed: watch::Sender::new(None),
                background: Once::new(),
            })
        }))
    }

    /// Starts to load the model, so that it is ready when the library is.
    pub fn prepare(&self) {
        self.state();
    }

    /// Has whatever is new in this copy embedded in the background, on one core.
    pub fn follow(self: &Arc<Self>, replica: &Arc<Replica>) {
        self.followed.send_replace(Some(Arc::clone(replica)));
        (self.background).call_once(|| drop(tokio::spawn(Arc::clone(self).work())));
    }

    /// The nearest of `allowed`, and those of `also`. It blocks, so it is for a blocking thread.
    /// Whatever keeps the model from being of full use is in [`Found::note`].
    pub fn near(
        &self,
        replica: &Arc<Replica>,
        sought: Sought,
        allowed: &HashSet<LinkId>,
        also: &[LinkId],
    ) -> Result<Found, StoreError> {
        let model = match Handle::current().block_on(self.model_if_at_hand()) {
            Ok(model) => model,
            Err(reason) => return Ok(Found::nothing(&reason)),
        };
        let index = match self.index(model, replica) {
            Err(error @ StoreError::Unwritable(_)) => {
                return Ok(Found::nothing(&format!("The file of vectors {error}.")));
            }
            index => index?,
        };
        let stopped = match index.failure.lock().clone() {
            Some(error @ StoreError::Damaged(_)) => return Err(error),
            failure => failure.map(|error| format!(" It has stopped: its file {error}.")),
        };
        // Counted first, so that it never claims a link that the search has missed.
        let backlog = index.backlog(|link| allowed.contains(&link))?;
        let mut found = index.near(sought, allowed, also)?;
        if backlog.unfinished > 0 && found.note.is_none() {
            found.note = Some(progress(backlog, allowed.len()) + &stopped.unwrap_or_default());
        }
        Ok(found)
    }

    /// The bytes of the few sentences of a passage that are nearest to a question. It blocks.
    pub fn nearest_part(&self, question: &[f32], passage: &str) -> Option<Range<usize>> {
        let model = self.model_in(&self.state().borrow()).ok()?;
        nearest_part(&model, question, passage)
    }

    /// Embeds all that is left, on every core. The inner error says why there is no model.
    pub async fn finish(
        self: &Arc<Self>,
        replica: &Arc<Replica>,
        call: &Call,
    ) -> Result<Result<(), String>, StoreError> {
        let model = match self.model(Some(call)).await {
            Ok(model) => model,
            Err(reason) => return Ok(Err(reason)),
        };
        let index = self.open(model, Arc::clone(replica)).await?;
        let threads = Arc::new(ThreadPool::with_num_threads(0));
        let mut most = 0;
        loop {
            let counted = Arc::clone(&index);
            let backlog = offload(usize::MAX, move || counted.backlog(|_| true)).await?;
            most = most.max(backlog.unfinished);
            match backlog.unread {
                0 => call.progress(most - backlog.unfinished, Some(most), "Embedding articles"),
                unread => call.progress(most - unread, Some(most), "Embedding titles"),
            }
            if !take_turn(&index, &threads).await? {
                return Ok(Ok(()));
            }
        }
    }

    /// For `doctor`, which waits for a download: that shows whether the model can be had.
    pub async fn check(self: &Arc<Self>, replica: &Arc<Replica>) -> Result<Check, StoreError> {
        const SUBJECT: &str = "model";
        let model = match self.model(None).await {
            Ok(model) => model,
            Err(reason) => return Ok(Check::fail(SUBJECT, reason)),
        };
        let index = self.open(model, Arc::clone(replica)).await?;
        let count = move || {
            let links: HashSet<_> = index.replica.links()?.iter().map(|link| link.id).collect();
            let backlog = index.backlog(|link| links.contains(&link))?;
            Ok::<_, StoreError>((backlog, links.len()))
        };
        let state = match offload(usize::MAX, count).await? {
            (Backlog { unfinished: 0, .. }, links) => {
                format!("It has read all {links} stored links.")
            }
            (backlog, links) => progress(backlog, links),
        };
        Ok(Check::pass(
            SUBJECT,
            format!("{} works. {state}", self.loader.choice),
        ))
    }

    async fn work(self: Arc<Self>) {
        let mut followed = self.followed.subscribe();
        let threads = Arc::new(ThreadPool::with_num_threads(1));
        loop {
            let mut has_worked = false;
            let replica = followed.borrow_and_update().clone();
            // Searches meet a failure to load or to open themselves, and report it.
            if let Some(replica) = replica
                && let Ok(model) = self.model(None).await
                && let Ok(index) = self.open(model, replica).await
            {
                let outcome = take_turn(&index, &threads).await;
                has_worked = matches!(outcome, Ok(true));
                *index.failure.lock() = outcome.err();
            }
            if !has_worked && followed.changed().await.is_err() {
                return;
            }
        }
    }

    fn state(&self) -> watch::Receiver<State> {
        self.loader.start(self.data.root())
    }

    /// Waits for a download too.
    async fn model(&self, call: Option<&Call>) -> Result<Arc<Model>, String> {
        let mut state = self.state();
        let has_ended = |state: &State| {
            if let (Some(call), &State::Downloading(done, size)) = (call, state) {
                let kilobytes = |bytes: u64| (bytes / 1000) as usize;
                call.progress(
                    kilobytes(done),
                    size.map(kilobytes),
                    "Downloading the model (KB)",
                );
            }
            matches!(state, State::Ready(_) | State::Failed(..))
        };
        drop(state.wait_for(has_ended).await);
        self.model_in(&state.borrow())
    }

    async fn model_if_at_hand(&self) -> Result<Arc<Model>, String> {
        let mut state = self.state();
        let loaded = state.wait_for(|state| !matches!(state, State::Loading));
        drop(tokio::time::timeout(LOADING_PATIENCE, loaded).await);
        self.model_in(&state.borrow())
    }

    fn model_in(&self, state: &State) -> Result<Arc<Model>, String> {
        let name = &self.loader.choice;
        Err(match state {
            State::Ready(model) => return Ok(Arc::clone(model)),
            State::NotStarted | State::Loading => format!("The model {name} is being loaded."),
            State::Downloading(..) => {
                format!("The model {name} has yet to be downloaded. {GOES_ON}")
            }
            State::Failed(error, _) => format!("The model {name} {error}."),
        })
    }

    async fn open(
        self: &Arc<Self>,
        model: Arc<Model>,
        replica: Arc<Replica>,
    ) -> Result<Arc<Index>, StoreError> {
        let meaning = Arc::clone(self);
        offload(usize::MAX, move || meaning.index(model, &replica)).await
    }

    fn index(&self, model: Arc<Model>, replica: &Arc<Replica>) -> Result<Arc<Index>, StoreError> {
        let mut open = self.index.lock();
        if let Some(index) = open
            .as_ref()
            .filter(|index| Arc::ptr_eq(&index.replica, replica))
        {
            return Ok(Arc::clone(index));
        }
        let index = Index::open(model, Arc::clone(replica))?;
        Ok(Arc::clone(open.insert(Arc::new(index))))
    }
}

const GOES_ON: &str = "A running server goes on with that, and `linkwarden-mcp sync` finishes it.";

fn progress(backlog: Backlog, links: usize) -> String {
    let (titles, whole) = (links - backlog.unread, links - backlog.unfinished);
    format!(
        "For ranking by meaning, the model has read {whole} of {links} links in full, and the \
         titles of {titles}. {GOES_ON}"
    )
}
