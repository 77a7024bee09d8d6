//! Bringing the links up to date: a check, and a listing where the check is not enough.

use std::sync::{Arc, Weak};

use jiff::Timestamp;
use mcp_kit::Call;
use parking_lot::Mutex;

use super::check::{Checked, Checks};
use super::copies::Copies;
use super::coverage::{Coverage, is_usable};
use super::job::{Failure, Waiting, on_copy, too_slow};
use super::listing::{ListedLinks, Lister};
use crate::api::{Api, USUAL_PAGE};
use crate::library::snapshot::Snapshot;
use crate::store::{LibraryCopy, Listing, StoreError};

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
    /// Held while the copy is opened, so that the first callers ask only once whose token it is.
    opening: tokio::sync::Mutex<()>,
    checks: Checks,
    /// What this process's listing has read so far, while it runs.
    listed: Arc<Mutex<Weak<ListedLinks>>>,
}

impl LinkSync {
    pub fn new(api: Api, copies: Copies) -> Self {
        Self {
            api,
            copies,
            opening: Default::default(),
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
        self.current_with(waiting, |_| std::future::ready(())).await
    }

    /// As [`LinkSync::current`]. While an old copy is listed anew, `meanwhile` gets its links, to
    /// start on whatever else the call will need.
    pub async fn current_with<Work: Future<Output = ()>>(
        &self,
        waiting: Waiting<'_>,
        meanwhile: impl FnOnce(Current) -> Work,
    ) -> Result<Current, Failure> {
        let arrived = Timestamp::now();
        let is_young = |listing: &Listing| is_usable(listing.began, listing.ended, arrived);
        let (copy, listing) = self.open(waiting).await?;
        // No check can make an old listing do, unless the one page that it reads holds every link.
        let old = listing.filter(|old| !is_young(old) && old.links > USUAL_PAGE as usize);
        let turn = old.as_ref().map(|_| copy.listing_lock.try_acquire());
        let turn = turn.transpose().map_err(StoreError::from)?.flatten();
        let (mut checked, mut early) = match old.zip(turn) {
            None => (self.check(waiting).await?, None),
            Some((old, turn)) => {
                let listing = waiting.run_in(turn, self.listing(&copy, old.links, waiting.call));
                let checking = async {
                    let checked = self.check(waiting).await?;
                    meanwhile(Current::new(checked.clone(), old.began, arrived)).await;
                    Ok(checked)
                };
                let (listed, checked) = tokio::try_join!(listing, checking)?;
                (checked, Some(listed))
            }
        };
        let mut own_listings = 0;
        loop {
            let listed = match (early.take(), &checked.listing) {
                (Some(listed), _) => listed,
                (None, Some(listing)) if checked.agrees && is_young(listing) => {
                    let began = listing.began;
                    return Ok(Current::new(checked, began, arrived));
                }
                (None, _) => self.list(&checked, waiting).await?,
            };
            let (began, library) = match listed {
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

    /// The copy and its last listing, unchecked.
    pub async fn open(
        &self,
        waiting: Waiting<'_>,
    ) -> Result<(Arc<LibraryCopy>, Option<Listing>), Failure> {
        let opening = async {
            let _turn = self.opening.lock().await;
            self.copies.get().await
        };
        let copy = (waiting.until_deadline(opening).await?).ok_or_else(too_slow)??;
        let listing = on_copy(&copy, |copy| copy.replica.listing()).await?;
        Ok((copy, listing))
    }

    /// Lists the links, unless someone else does so first.
    async fn list(
        &self,
        checked: &Checked,
        waiting: Waiting<'_>,
    ) -> Result<Option<Listed>, Failure> {
        let (copy, known) = (Arc::clone(&checked.copy), checked.listing.clone());
        let listing = self.listing(&copy, checked.library.tree.link_count(), waiting.call);
        let job = async move {
            match on_copy(&copy, |copy| copy.replica.listing()).await? {
                latest @ Some(_) if latest != known => Ok(Listed::ByAnother),
                _ => listing.await,
            }
        };
        waiting.run(&checked.copy.listing_lock, job).await
    }

    /// The job of reading and storing all links, of which there are about `expected`.
    fn listing(
        &self,
        copy: &Arc<LibraryCopy>,
        expected: usize,
        call: &Call,
    ) -> impl Future<Output = Result<Listed, Failure>> + Send + use<> {
        let lister = Lister {
            api: self.api.clone(),
            call: call.clone(),
            expected,
            links: Arc::default(),
        };
        let (copy, listed) = (Arc::clone(copy), Arc::clone(&self.listed));
        async move {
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
        }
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
