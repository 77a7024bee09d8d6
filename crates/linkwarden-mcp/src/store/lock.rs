//! Taking turns, within this process and among processes. The system frees a killed process's lock.

use std::{
    fs::{File, TryLockError},
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use tokio::sync::{Mutex, OwnedMutexGuard};

/// A lock that is held across awaits.
#[derive(Debug, Clone)]
pub(crate) struct Lock {
    /// Keeps this process's callers in order, and all but one of them off a blocking thread.
    local: Arc<Mutex<()>>,
    path: Option<PathBuf>,
}

/// Holds a [`Lock`] until it is dropped.
#[derive(Debug)]
#[must_use]
pub(crate) struct LockGuard {
    _file: Option<File>,
    _local: OwnedMutexGuard<()>,
}

impl Lock {
    /// Without a file, it holds only within this process.
    pub(super) fn new(path: Option<PathBuf>) -> Self {
        Self {
            local: Arc::default(),
            path,
        }
    }

    /// Waits for the lock. If the future is dropped, the lock is freed as soon as it has been got.
    pub(crate) async fn acquire(&self) -> io::Result<LockGuard> {
        let local = Arc::clone(&self.local).lock_owned().await;
        let Some(path) = self.path.clone() else {
            return Ok(LockGuard {
                _file: None,
                _local: local,
            });
        };
        let waiting = tokio::task::spawn_blocking(move || {
            // A process that frees the lock and wants it again at once would otherwise get it
            // before one that has been waiting.
            let _next = wait_for_file(&path.with_extension("next"))?;
            let file = wait_for_file(&path)?;
            Ok(LockGuard {
                _file: Some(file),
                _local: local,
            })
        });
        waiting.await?
    }

    /// The lock, unless someone holds it.
    pub(crate) fn try_acquire(&self) -> io::Result<Option<LockGuard>> {
        let Ok(local) = Arc::clone(&self.local).try_lock_owned() else {
            return Ok(None);
        };
        let file = self.path.as_deref().map(open).transpose()?;
        match file.as_ref().map_or(Ok(()), File::try_lock) {
            Ok(()) => Ok(Some(LockGuard {
                _file: file,
                _local: local,
            })),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

/// Blocks until the file is locked, which it stays while it is open.
pub(super) fn wait_for_file(path: &Path) -> io::Result<File> {
    let file = open(path)?;
    file.lock()?;
    Ok(file)
}

fn open(path: &Path) -> io::Result<File> {
    File::options()
        .create(true)
        .truncate(false)
        .write(true)
        .open(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn two_locks_on_one_file_take_turns() {
        let folder = tempfile::tempdir().unwrap();
        let [ours, theirs] = [(); 2].map(|()| Lock::new(Some(folder.path().join("a.lock"))));

        let held = ours.acquire().await.unwrap();
        assert!(theirs.try_acquire().unwrap().is_none());
        let (taken, ()) = tokio::join!(theirs.acquire(), async { drop(held) });

        assert!(ours.try_acquire().unwrap().is_none());
        drop(taken.unwrap());
        assert!(ours.try_acquire().unwrap().is_some());
    }
}
