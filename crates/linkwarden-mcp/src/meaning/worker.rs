//! Brings the vectors up to date with the copy of the library, a few links at a time.

use std::sync::Arc;

use rayon::prelude::*;
use rten::ThreadPool;

use super::{embedding::Document, index::Index, vectors::Job};
use crate::store::StoreError;

/// Few enough that a new link, or another process that wants a turn, waits only seconds.
const LINKS_FOR_A_THREAD: u32 = 8;

/// Does one turn's work, and says whether there was any.
pub(super) async fn take_turn(
    index: &Arc<Index>,
    threads: &Arc<ThreadPool>,
) -> Result<bool, StoreError> {
    let turn = index.turn.acquire().await?;
    let (index, threads) = (Arc::clone(index), Arc::clone(threads));
    let work = move || {
        let _turn = turn;
        queue_changes(&index)?;
        threads.run(|| {
            let most = LINKS_FOR_A_THREAD * rayon::current_num_threads() as u32;
            let jobs = index.vectors.lock().queue(most)?;
            (jobs.par_iter()).try_for_each(|&job| embed(&index, job, &threads))?;
            Ok(!jobs.is_empty())
        })
    };
    mcp_kit::offload(usize::MAX, work).await
}

fn queue_changes(index: &Index) -> Result<(), StoreError> {
    let seen = index.vectors.lock().seen()?;
    let revision = index.replica.revision()?;
    if revision != seen {
        // After a power cut, the copy may have lost its last changes.
        let since = if revision < seen { 0 } else { seen };
        let changes = index.replica.changes_since(since)?.links.into_iter();
        (index.vectors.lock()).enqueue(changes.map(|(_, link)| link), revision)?;
    }
    Ok(())
}

/// A link that changes meanwhile has a later revision, so the next turn queues it again.
fn embed(index: &Index, job: Job, threads: &Arc<ThreadPool>) -> Result<(), StoreError> {
    let Some(link) = index.replica.link(job.link)? else {
        return Ok(index.vectors.lock().remove(job.link)?);
    };
    let text = index.replica.text(job.link)?;
    let is_whole = !job.is_new || text.is_none();
    let address = link.url.as_deref().filter(|_| link.name.trim().is_empty());
    let document = Document {
        title: address.unwrap_or(&link.name).to_owned(),
        description: link.description.to_string(),
        text: (text.filter(|_| is_whole).map(|text| text.body)).unwrap_or_default(),
    };
    let digest = document.digest();
    if is_whole && index.vectors.lock().digest(job.link)?.as_ref() == Some(&digest) {
        return Ok(index.vectors.lock().dequeue(job.link)?);
    }
    // One text that the model fails on must not stop the rest. Its link is still found by words.
    let passages = document
        .embed(&index.model, threads)
        .unwrap_or_else(|error| {
            tracing::warn!("For link {}, the model {error}.", job.link);
            Vec::new()
        });
    Ok(index
        .vectors
        .lock()
        .put(job.link, &digest, &passages, is_whole)?)
}
