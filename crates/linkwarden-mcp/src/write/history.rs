//! The last writes of this process, as their inverses.

use std::collections::{HashMap, VecDeque};

use mcp_kit::ToolError;

use super::account::Account;
use super::reversal::Reversal;
use crate::api::LinkId;

const MOST_ENTRIES: usize = 50;
/// Older entries go sooner if the history outgrows this. The newest always stays.
const MOST_BYTES: usize = 16 << 20;

/// The last writes of this process.
#[derive(Debug, Default)]
pub(super) struct History {
    entries: VecDeque<Entry>,
    last_id: u32,
}

#[derive(Debug)]
struct Entry {
    id: u32,
    /// In the order in which to take them back.
    reversals: Vec<Reversal>,
    bytes: usize,
}

impl History {
    /// Keeps a write's reversals, if it has any, under a new `change_id`.
    pub(super) fn record(&mut self, reversals: Vec<Reversal>) -> Option<u32> {
        if reversals.is_empty() {
            return None;
        }
        self.last_id += 1;
        let bytes = reversals.iter().map(Reversal::bytes).sum();
        self.entries.push_back(Entry {
            id: self.last_id,
            reversals,
            bytes,
        });
        let is_too_large = |entries: &VecDeque<Entry>| {
            entries.len() > 1 && entries.iter().map(|entry| entry.bytes).sum::<usize>() > MOST_BYTES
        };
        while self.entries.len() > MOST_ENTRIES || is_too_large(&self.entries) {
            self.entries.pop_front();
        }
        Some(self.last_id)
    }

    /// The entry `id`, or the last.
    pub(super) fn find(&self, id: Option<u32>) -> Result<(u32, Vec<Reversal>), ToolError> {
        let found = self
            .entries
            .iter()
            .rev()
            .find(|entry| id.is_none_or(|id| id == entry.id));
        if let Some(entry) = found {
            return Ok((entry.id, entry.reversals.clone()));
        }
        let ids: Vec<_> = self.entries.iter().map(|entry| entry.id).collect();
        Err(ToolError::new(match id {
            Some(id) if !ids.is_empty() => format!(
                "Change {id} is not in the history, which holds {ids:?}. It was undone, or is too \
                 old."
            ),
            _ => format!(
                "There is nothing to undo. The history holds the last {MOST_ENTRIES} writes of \
                 this process, less those undone."
            ),
        }))
    }

    /// Takes note of an undo, whose account has an item for each reversal of the entry. What could
    /// be tried again stays, and so does an entry of which nothing could be taken back.
    pub(super) fn settle(&mut self, id: u32, account: &Account, new_ids: &HashMap<LinkId, LinkId>) {
        let any_succeeded = account.items.iter().any(|item| item.status.is_success());
        let mut statuses = account.items.iter().map(|item| item.status);
        self.retain(id, |_| {
            statuses
                .next()
                .is_some_and(|status| status.is_unfinished() || !any_succeeded)
        });
        let links = self
            .entries
            .iter_mut()
            .flat_map(|entry| &mut entry.reversals)
            .flat_map(Reversal::links);
        for link in links {
            *link = new_ids.get(link).copied().unwrap_or(*link);
        }
    }

    /// Drops reversals that have been carried out. Gives `id` back if any are left.
    pub(super) fn forget(&mut self, id: u32, done: &[Reversal]) -> Option<u32> {
        self.retain(id, |reversal| !done.contains(reversal));
        self.entries
            .iter()
            .any(|entry| entry.id == id)
            .then_some(id)
    }

    fn retain(&mut self, id: u32, keep: impl FnMut(&Reversal) -> bool) {
        if let Some(entry) = self.entries.iter_mut().find(|entry| entry.id == id) {
            entry.reversals.retain(keep);
        }
        self.entries.retain(|entry| !entry.reversals.is_empty());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_history_is_bounded_in_entries_and_in_bytes() {
        let untag = |links| {
            vec![Reversal::Untag {
                name: "a".into(),
                links: vec![LinkId(1); links],
            }]
        };
        let mut history = History::default();
        for _ in 0..60 {
            history.record(untag(1));
        }
        assert!(history.find(Some(10)).is_err() && history.find(Some(11)).is_ok());

        assert_eq!(
            history.record(untag(MOST_BYTES / size_of::<LinkId>())),
            Some(61)
        );
        assert_eq!(history.entries.len(), 1);
    }
}
