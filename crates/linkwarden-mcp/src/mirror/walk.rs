//! Paging through one of Linkwarden's lists without losing a row.
//!
//! The cursor is a row's id. If that row has been deleted, the next page is empty as if the list
//! had ended, and if it has left the list, a row is skipped. A walk therefore goes on from the
//! last row but one. A page that starts with a known row proves that nothing was missed; after any
//! other, the walk steps back.

use std::collections::HashSet;

use futures_util::TryFutureExt;
use mcp_kit::ToolError;

use crate::api::Api;

/// Enough to step back over thousands of deleted rows.
const MOST_FRUITLESS_REQUESTS: u32 = 32;

/// One of Linkwarden's paged lists.
pub(super) trait List {
    type Row;

    /// The rows after `cursor`, and whether there may be more.
    async fn page(
        &self,
        api: &Api,
        cursor: Option<u32>,
    ) -> Result<(Vec<Self::Row>, bool), ToolError>;

    fn id(row: &Self::Row) -> u32;
}

pub(super) struct Walk<L> {
    list: L,
    /// The ids up to the present position, in the list's order.
    trail: Vec<u32>,
    seen: HashSet<u32>,
    has_more: bool,
    page_size: Option<usize>,
}

impl<L: List> Walk<L> {
    pub fn new(list: L) -> Self {
        Self {
            list,
            trail: Vec::new(),
            seen: HashSet::new(),
            has_more: true,
            page_size: None,
        }
    }

    /// A walk that has been given `rows` as its first page.
    pub fn after(list: L, rows: &[L::Row], has_more: bool) -> Self {
        let trail: Vec<_> = rows.iter().map(L::id).collect();
        let page_size = has_more.then_some(rows.len());
        Self {
            list,
            seen: trail.iter().copied().collect(),
            trail,
            has_more,
            page_size,
        }
    }

    pub fn has_more(&self) -> bool {
        self.has_more
    }

    /// The size of Linkwarden's pages, once a full one has come.
    pub fn page_size(&self) -> Option<usize> {
        self.page_size
    }

    /// The id of the row that the walk has come to.
    fn position(&self) -> Option<u32> {
        self.trail.last().copied()
    }

    /// The next rows, which are none only at the end. Dropping the future loses nothing.
    pub async fn next(&mut self, api: &Api) -> Result<Vec<L::Row>, ToolError> {
        let (mut kept, mut step_back) = (self.trail.len(), 1);
        for _ in 0..MOST_FRUITLESS_REQUESTS {
            // With pages of one row there is no room for the overlap.
            let overlap = usize::from(self.page_size != Some(1));
            kept = kept.saturating_sub(overlap);
            let cursor = kept
                .checked_sub(1)
                .and_then(|last| self.trail.get(last))
                .copied();
            let (mut rows, has_more) = self.list.page(api, cursor).await?;

            let overlaps = rows
                .first()
                .is_some_and(|row| self.seen.contains(&L::id(row)));
            if cursor.is_some() && overlap > 0 && !overlaps {
                kept = kept.saturating_sub(step_back - 1);
                step_back = step_back.saturating_mul(2);
                continue;
            }
            self.has_more = has_more && !rows.is_empty();
            if self.has_more {
                self.page_size = Some(rows.len());
            }
            self.trail.truncate(kept);
            self.trail.extend(rows.iter().map(L::id));
            kept = self.trail.len();
            rows.retain(|row| self.seen.insert(L::id(row)));
            if !rows.is_empty() || !self.has_more {
                return Ok(rows);
            }
        }
        Err(ToolError::new(
            "Linkwarden's list keeps changing, or does not advance from page to page. Nothing was \
             changed. Try again.",
        ))
    }
}

/// A walk through a whole list from both ends at once. A row in the middle may be given twice.
pub(super) struct BothEnds<L: List> {
    down: Walk<L>,
    up: Walk<L>,
    /// The rows that each end has read while the other was still awaited.
    unreported: [Vec<L::Row>; 2],
}

impl<L: List> BothEnds<L> {
    /// `down` starts at the highest id and `up` at the lowest.
    pub fn new([down, up]: [L; 2]) -> Self {
        Self {
            down: Walk::new(down),
            up: Walk::new(up),
            unreported: Default::default(),
        }
    }

    pub fn has_more(&self) -> bool {
        !self.have_met() || self.unreported.iter().any(|rows| !rows.is_empty())
    }

    /// The next rows. Dropping the future loses nothing.
    pub async fn next(&mut self, api: &Api) -> Result<Vec<L::Row>, ToolError> {
        if !self.have_met() {
            // Most lists end on their first page.
            if self.down.position().is_none() {
                return self.down.next(api).await;
            }
            let [high, low] = &mut self.unreported;
            tokio::try_join!(
                self.down.next(api).map_ok(|rows| high.extend(rows)),
                self.up.next(api).map_ok(|rows| low.extend(rows)),
            )?;
        }
        Ok(std::mem::take(&mut self.unreported)
            .into_iter()
            .flatten()
            .collect())
    }

    fn have_met(&self) -> bool {
        let positions = self.down.position().zip(self.up.position());
        !self.down.has_more()
            || !self.up.has_more()
            || positions.is_some_and(|(down, up)| down <= up)
    }
}
