//! Paging through one of Linkwarden's lists without losing a row.
//!
//! The cursor is a row's id. If that row has been deleted, the next page is empty as if the list
//! had ended, and if it has left the list, a row is skipped. A walk therefore goes on from the
//! last row but one. A page that starts with a known row proves that nothing was missed; after any
//! other, the walk steps back.

use std::collections::HashSet;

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
    pub fn position(&self) -> Option<u32> {
        self.trail.last().copied()
    }

    /// The next rows, which are none only at the end.
    pub async fn next(&mut self, api: &Api) -> Result<Vec<L::Row>, ToolError> {
        let mut step_back = 1;
        for _ in 0..MOST_FRUITLESS_REQUESTS {
            // With pages of one row there is no room for the overlap.
            let overlap = usize::from(self.page_size != Some(1));
            self.trail
                .truncate(self.trail.len().saturating_sub(overlap));
            let cursor = self.position();
            let (mut rows, has_more) = self.list.page(api, cursor).await?;

            let overlaps = rows
                .first()
                .is_some_and(|row| self.seen.contains(&L::id(row)));
            if cursor.is_some() && overlap > 0 && !overlaps {
                self.trail
                    .truncate(self.trail.len().saturating_sub(step_back - 1));
                step_back = step_back.saturating_mul(2);
                continue;
            }
            self.has_more = has_more && !rows.is_empty();
            if self.has_more {
                self.page_size = Some(rows.len());
            }
            self.trail.extend(rows.iter().map(L::id));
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

/// Reads all of a list from both ends at once. `down` starts at the highest id and `up` at the
/// lowest; a row in the middle may be given twice.
pub(super) async fn from_both_ends<L: List>(
    api: &Api,
    [down, up]: [L; 2],
    mut keep: impl FnMut(Vec<L::Row>),
) -> Result<(), ToolError> {
    let (mut down, mut up) = (Walk::new(down), Walk::new(up));
    // Most lists end on their first page.
    keep(down.next(api).await?);
    while down.has_more() && up.has_more() && down.position() > up.position() {
        let (high, low) = tokio::try_join!(down.next(api), up.next(api))?;
        keep(high);
        keep(low);
    }
    Ok(())
}
