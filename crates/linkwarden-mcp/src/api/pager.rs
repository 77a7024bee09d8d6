//! Paging through one of Linkwarden's lists without losing a row.
//!
//! The cursor is a row's id. If that row has been deleted, the next page is empty as if the list
//! had ended, and if it has left the list, a row is skipped. The pager therefore goes on from the
//! last row but one. A page that starts with a known row proves that nothing was missed; after any
//! other, the pager steps back.

use std::collections::HashSet;

use futures_util::future::BoxFuture;

use super::error::ApiError;

/// Enough to step back over thousands of deleted rows.
const MOST_FRUITLESS_REQUESTS: u32 = 32;

/// One reply of a paged list.
pub(super) struct Page<T> {
    pub rows: Vec<T>,
    /// `None` on a route that does not say.
    pub has_more: Option<bool>,
}

type ReadPage<T> =
    dyn Fn(Option<u32>) -> BoxFuture<'static, Result<Page<T>, ApiError>> + Send + Sync;

/// A list that is read page by page. Each row that stays in the list meanwhile is given once.
pub struct Pager<T> {
    read_page: Box<ReadPage<T>>,
    id_of: fn(&T) -> u32,
    /// The ids up to the present position, in the list's order.
    trail: Vec<u32>,
    seen: HashSet<u32>,
    has_more: bool,
    /// Known once a full page has come.
    page_size: Option<usize>,
}

impl<T> Pager<T> {
    pub(super) fn new<Reading>(
        id_of: fn(&T) -> u32,
        read_page: impl Fn(Option<u32>) -> Reading + Send + Sync + 'static,
    ) -> Self
    where
        Reading: Future<Output = Result<Page<T>, ApiError>> + Send + 'static,
    {
        Self {
            read_page: Box::new(move |cursor| Box::pin(read_page(cursor))),
            id_of,
            trail: Vec::new(),
            seen: HashSet::new(),
            has_more: true,
            page_size: None,
        }
    }

    /// False once the list is known to have ended.
    pub fn has_more(&self) -> bool {
        self.has_more
    }

    /// The next rows, which are none only at the end. Dropping the future loses nothing.
    pub async fn next(&mut self) -> Result<Vec<T>, ApiError> {
        let id_of = self.id_of;
        let (mut kept, mut step_back) = (self.trail.len(), 1);
        for _ in 0..MOST_FRUITLESS_REQUESTS {
            if !self.has_more {
                return Ok(Vec::new());
            }
            // With pages of one row there is no room for the overlap.
            let overlap = usize::from(self.page_size != Some(1));
            kept = kept.saturating_sub(overlap);
            let cursor = kept.checked_sub(1).and_then(|at| self.trail.get(at));
            let Page { mut rows, has_more } = (self.read_page)(cursor.copied()).await?;

            let overlaps = rows
                .first()
                .is_some_and(|row| self.seen.contains(&id_of(row)));
            if cursor.is_some() && overlap > 0 && !overlaps {
                kept = kept.saturating_sub(step_back - 1);
                step_back = step_back.saturating_mul(2);
                continue;
            }
            let is_full = rows.len() >= self.page_size.unwrap_or(0);
            self.has_more = has_more.unwrap_or(is_full) && !rows.is_empty();
            if self.has_more {
                self.page_size = Some(rows.len());
            }
            self.trail.truncate(kept);
            self.trail.extend(rows.iter().map(id_of));
            kept = self.trail.len();
            rows.retain(|row| self.seen.insert(id_of(row)));
            if !rows.is_empty() {
                return Ok(rows);
            }
        }
        Err(ApiError::UnstableList)
    }

    /// Reads this list, which has the highest id first, together with the `rising` one from its other
    /// end, until they meet. Gives `take` each page. Some rows may come twice.
    pub async fn meeting(
        mut self,
        mut rising: Self,
        mut take: impl FnMut(Vec<T>),
    ) -> Result<(), ApiError> {
        // Most lists end on their first page.
        take(self.next().await?);
        let have_met = |high: &Self, low: &Self| {
            (high.trail.last().zip(low.trail.last())).is_some_and(|(high, low)| high <= low)
        };
        while self.has_more && rising.has_more && !have_met(&self, &rising) {
            let (high, low) = tokio::try_join!(self.next(), rising.next())?;
            take(high);
            take(low);
        }
        Ok(())
    }

    /// All remaining rows.
    pub async fn all(mut self) -> Result<Vec<T>, ApiError> {
        let mut rows = Vec::new();
        while self.has_more {
            rows.extend(self.next().await?);
        }
        Ok(rows)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::sync::Arc;

    use parking_lot::Mutex;

    use super::*;

    #[tokio::test]
    async fn no_row_is_lost_or_doubled_while_others_are_deleted() {
        for seed in 0..300 {
            let mut random = fastrand::Rng::with_seed(seed);
            let (size, says_more) = (random.usize(2..9), random.bool());
            let list = Arc::new(Mutex::new(BTreeSet::from_iter(1..=random.u32(0..60))));
            let served = Arc::clone(&list);
            let mut pager = Pager::new(
                |id| *id,
                move |cursor: Option<u32>| {
                    let list = served.lock();
                    let after = list.range(cursor.map_or(0, |id| id + 1)..);
                    let is_there = cursor.is_none_or(|id| list.contains(&id));
                    let rows: Vec<_> = after.filter(|_| is_there).take(size).copied().collect();
                    let has_more = says_more.then_some(rows.len() == size);
                    std::future::ready(Ok(Page { rows, has_more }))
                },
            );
            let mut given = Vec::new();
            while pager.has_more() {
                given.extend(pager.next().await.unwrap());
                list.lock().retain(|_| random.u8(..8) > 0);
            }
            assert!(given.is_sorted_by(|a, b| a < b), "seed {seed}");
            let has_all = list.lock().iter().all(|id| given.contains(id));
            assert!(has_all, "seed {seed}");
        }
    }
}
