//! Which of our own writes a copy of the library has yet to see.

use std::collections::{HashMap, HashSet};

use crate::api::{LinkId, TagId};
use crate::library::snapshot::Snapshot;

/// What a write may have changed.
#[derive(Debug, Clone)]
pub(crate) enum Touched {
    /// These links were edited, moved, pinned, archived anew or deleted.
    Links(Vec<LinkId>),
    /// These tags were renamed, merged or deleted.
    Tags(Vec<TagId>),
}

/// A moment in the order of this process's events.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Tick(u64);

/// When each link and tag was last written to.
///
/// An entry outlives the check that deals with it, because a load that began before the write may
/// still replace the checked copy.
#[derive(Debug, Default)]
pub(super) struct Journal {
    clock: u64,
    links: HashMap<LinkId, Tick>,
    tags: HashMap<TagId, Tick>,
}

impl Journal {
    /// A moment later than all before it.
    pub fn tick(&mut self) -> Tick {
        self.clock += 1;
        Tick(self.clock)
    }

    pub fn record(&mut self, touched: &Touched) {
        let now = self.tick();
        match touched {
            Touched::Links(ids) => self.links.extend(ids.iter().map(|&id| (id, now))),
            Touched::Tags(ids) => self.tags.extend(ids.iter().map(|&id| (id, now))),
        }
    }

    /// The links that may have changed since `snapshot` was read, at `read`.
    pub fn outdated(&self, snapshot: &Snapshot, read: Tick) -> HashSet<LinkId> {
        let mut links: HashSet<_> = since(&self.links, read).collect();
        let tags: HashSet<_> = since(&self.tags, read).collect();
        if !tags.is_empty() {
            let tagged = snapshot
                .links
                .iter()
                .filter(|l| l.tags.iter().any(|t| tags.contains(&t.id)));
            links.extend(tagged.map(|link| link.id));
        }
        links
    }

    pub fn forget_before(&mut self, moment: Tick) {
        self.links.retain(|_, written| *written > moment);
        self.tags.retain(|_, written| *written > moment);
    }
}

fn since<Id: Copy>(writes: &HashMap<Id, Tick>, moment: Tick) -> impl Iterator<Item = Id> {
    writes
        .iter()
        .filter(move |(_, written)| **written > moment)
        .map(|(id, _)| *id)
}
