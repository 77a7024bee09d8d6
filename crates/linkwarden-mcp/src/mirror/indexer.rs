//! The one thread on which articles are indexed.
//!
//! Indexing even one article takes a few megabytes for a moment, which the allocator then keeps for
//! that thread. On a pool of threads, a long-lived server would come to hold them many times over.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, LazyLock, mpsc};

use tokio::sync::oneshot;

use crate::library::text_index::{Article, TextIndex};

/// The end of one batch's indexing. The sender is dropped if that broke off.
pub(super) type Indexing = oneshot::Receiver<tantivy::Result<()>>;

type Job = Box<dyn FnOnce() + Send>;

static JOBS: LazyLock<mpsc::Sender<Job>> = LazyLock::new(|| {
    let (jobs, queued) = mpsc::channel::<Job>();
    // Without the thread every job is dropped, which its caller sees.
    let _ = std::thread::Builder::new().spawn(move || {
        for job in queued {
            let _ = catch_unwind(AssertUnwindSafe(job));
        }
    });
    jobs
});

/// Starts to add `batch` to `index`.
pub(super) fn insert(index: Arc<TextIndex>, batch: Vec<Article>) -> Indexing {
    let (done, indexing) = oneshot::channel();
    let _ = JOBS.send(Box::new(move || drop(done.send(index.insert(batch)))));
    indexing
}
