//! Bringing the links up to date: a check, and a listing where the check is not enough.

use std::sync::{Arc, Weak};

use jiff::Timestamp;
use parking_lot::Mutex;

use super::check::{Checked, Checks};
use super::copies::Copies;
use super::coverage::{Coverage, is_usable};
use super::job::{Failure, Waiting, on_copy, too_slow};
use super::listing::{ListedLinks, Lister};
use crate::api::Api;
use crate::library::snapshot::Snapshot;
use crate::store::LibraryCopy;

/// The links that a call may rest on.
pub(super) struct Current {
    pub copy: Arc<LibraryCopy>,
    /// All of them, unless `coverage` is incomplete.
    pub library: Snapshot,
    /// How many links Linkwarden puts on a page, as far as that shows.
    pub page_size: usize,
    pub coverage: Coverage,
}

/// Keeps the links of the copy current.
pub(super) struct LinkSync {
    pub api: Api,
    pub copies: Copies,
    checks: Checks,
    /// What this process's listing has read so far, while it runs.
    listed: Arc<Mutex<Weak<ListedLinks>>>,
}

impl LinkSync {
    pub fn new(api: Api, copies: Copies) -> Self {
        Self {
            api,
            copies,
            checks: Checks::default(),
            listed: Arc::default(),
        }
    }

    /// The copy after a check, however old its listing is.
    pub async fn check(&self, waiting: Waiting<'_>) -> Result<Checked, Failure> {
        let check = self.checks.next(&self.api, &self.copies);
        waiting.until_deadline(check).await?.ok_or_else(too_slow)?
    }

    /// Every link, with each write that ended before this was called; or what time allows.
    pub async fn current(&self, waiting: Waiting<'_>) -> Result<Current, Failure> {
        let arrived = Timestamp::now();
        let mut checked = self.check(waiting).await?;
        let mut own_listings = 0;
        loop {
            let usable = checked.listing.as_ref().filter(|listing| {
                checked.agrees && is_usable(listing.began, listing.ended, arrived)
            });
            if let Some(began) = usable.map(|listing| listing.began) {
                return Ok(Current::new(checked, began, arrived));
            }
            let (began, library) = match self.list(&checked, waiting).await? {
                None => return Ok(self.part(checked)),
                Some(Listed::ByUs {
                    began,
                    library,
                    has_doubts,
                }) if !has_doubts || own_listings > 0 => (began, library),
                Some(listed) => {
                    own_listings += usize::from(matches!(listed, Listed::ByUs { .. }));
                    checked = checked.again().await?;
                    if !checked.agrees {
                        checked = self.check(waiting).await?;
                    }
                    continue;
                }
            };
            // It began after the call arrived, so a steady writer need not keep the call waiting.
            return Ok(Current::new(
                Checked { library, ..checked },
                began,
                Timestamp::now(),
            ));
        }
    }

    async fn list(
        &self,
        checked: &Checked,
        waiting: Waiting<'_>,
    ) -> Result<Option<Listed>, Failure> {
        let (copy, known) = (Arc::clone(&checked.copy), checked.listing.clone());
        let lister = Lister {
            api: self.api.clone(),
            call: waiting.call.clone(),
            expected: checked.library.tree.link_count(),
            links: Arc::default(),
        };
        let listed = Arc::clone(&self.listed);
        let job = async move {
            let latest = on_copy(&copy, |copy| copy.replica.listing()).await?;
            if latest.is_some() && latest != known {
                return Ok(Listed::ByAnother);
            }
            *listed.lock() = Arc::downgrade(&lister.links);
            let began = Timestamp::now();
            let (tree, links) = lister.read().await?;
            on_copy(&copy, move |LibraryCopy { replica, .. }| {
                replica.put_listing(began, &tree, links)?;
                Ok(Listed::ByUs {
                    began,
                    library: replica.snapshot(&tree)?,
                    has_doubts: !replica.outdated()?.is_empty(),
                })
            })
            .await
        };
        waiting.run(&checked.copy.listing_lock, job).await
    }

    /// The links that have just been read, since the stored ones may be too old.
    fn part(&self, mut checked: Checked) -> Current {
        let listed = self
            .listed
            .lock()
            .upgrade()
            .map(|links| links.lock().clone());
        let links = checked
            .newest
            .iter()
            .cloned()
            .chain(listed.into_iter().flatten());
        checked.library = Snapshot::new(checked.library.tree, links);
        let now = Timestamp::now();
        let mut current = Current::new(checked, now, now);
        let all = current.library.tree.link_count();
        // The listing has not ended, so something is left even if the counts have been reached.
        let left = all.saturating_sub(current.library.links.len()).max(1);
        current.coverage.fall_short("reading", left, all);
        current
    }
}

enum Listed {
    ByUs {
        began: Timestamp,
        library: Snapshot,
        /// Whether some links were written to meanwhile.
        has_doubts: bool,
    },
    /// Another call or process ended a listing while this one waited.
    ByAnother,
}

impl Current {
    /// The links of a listing that `began` then, for an answer that is to hold `at` this time.
    fn new(checked: Checked, began: Timestamp, at: Timestamp) -> Self {
        Self {
            copy: checked.copy,
            library: checked.library,
            page_size: checked.newest.len(),
            coverage: Coverage::of_reading(began, at),
        }
    }
}
