//! Finds the links nearest to a question or a link, among the vectors of one copy of the library.

use std::{cmp::Reverse, ops::Range, sync::Arc};

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use parking_lot::Mutex;
use rayon::prelude::*;

use super::{
    embedding::Passage,
    model::Model,
    signs::{self, Probe},
    vectors::Vectors,
};
use crate::{
    api::LinkId,
    ranking::{self, Near, Nearness, SHORTLIST},
    store::{Lock, Replica, StoreError},
};

/// Signs only estimate, so this many links have their true vectors read, and this many passages each.
const LINKS_CHECKED: usize = 4 * SHORTLIST;
const PASSAGES_CHECKED: usize = 3;

pub(super) struct Index {
    pub model: Arc<Model>,
    pub replica: Arc<Replica>,
    pub vectors: Mutex<Vectors>,
    /// Whoever holds it embeds; other processes read what it writes.
    pub turn: Lock,
    /// Why the last turn in the background ended, if it failed.
    pub failure: Mutex<Option<StoreError>>,
    signs: Mutex<Signs>,
}

/// The signs of every passage. Those of deleted links stay, and no search allows them.
#[derive(Default)]
struct Signs {
    serial: i64,
    by_link: HashMap<LinkId, Vec<u8>>,
}

/// What links are compared with.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Sought<'a> {
    /// A link is as near as its nearest passage.
    Question(&'a str),
    /// Links compare as wholes.
    Link(LinkId),
}

#[derive(Debug, Default)]
pub(crate) struct Found {
    /// What the model could not draw on.
    pub note: Option<String>,
    /// The vector of what was sought.
    pub sought: Vec<f32>,
    pub nearness: Nearness,
    /// The bytes of each link's nearest passage, in its text as that was when it was embedded.
    pub passages: HashMap<LinkId, Range<usize>>,
}

/// How many links the model has yet to read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Backlog {
    /// Not even their titles.
    pub unread: usize,
    /// Those, and the links whose article or latest change is still to come.
    pub unfinished: usize,
}

impl Index {
    pub fn open(model: Arc<Model>, replica: Arc<Replica>) -> Result<Self, StoreError> {
        let folder = replica.folder();
        Ok(Self {
            vectors: Mutex::new(Vectors::open(folder, &model.digest)?),
            turn: folder.lock("vectors.lock"),
            failure: Mutex::default(),
            signs: Mutex::default(),
            model,
            replica,
        })
    }

    /// The nearest of `allowed`, and those of `also`.
    pub fn near(
        &self,
        sought: Sought,
        allowed: &HashSet<LinkId>,
        also: &[LinkId],
    ) -> Result<Found, StoreError> {
        let is_allowed = |link| allowed.contains(&link);
        match sought {
            Sought::Question(text) => match self.model.embed_question(text) {
                Ok(vector) => self.scan(&vector, usize::MAX, &is_allowed, also),
                Err(error) => Ok(Found::nothing(&format!(
                    "For this question, the model {error}."
                ))),
            },
            Sought::Link(link) => {
                let Some(whole) = self.vectors.lock().passage(link, 0)? else {
                    return Ok(Found::nothing(&format!(
                        "The model has not read link {link}."
                    )));
                };
                self.scan(
                    &whole.vector,
                    1,
                    &|other| other != link && is_allowed(other),
                    also,
                )
            }
        }
    }

    /// Among the links that `counts`.
    pub fn backlog(&self, counts: impl Fn(LinkId) -> bool) -> Result<Backlog, StoreError> {
        // In this order, a link that is queued meanwhile is in one list or both.
        let seen = self.vectors.lock().seen()?;
        let queued = self
            .vectors
            .lock()
            .queue(u32::MAX)?
            .into_iter()
            .map(|job| job.link);
        let changed = self.replica.changes_since(seen)?.links.into_iter();
        let waiting = queued.chain(changed.map(|(_, link)| link));
        let waiting: HashSet<_> = waiting.filter(|&link| counts(link)).collect();
        let signs = self.signs()?;
        let unread = waiting
            .iter()
            .filter(|link| !signs.by_link.contains_key(link));
        Ok(Backlog {
            unread: unread.count(),
            unfinished: waiting.len(),
        })
    }

    fn signs(&self) -> Result<parking_lot::MutexGuard<'_, Signs>, StoreError> {
        let mut signs = self.signs.lock();
        let Signs { serial, by_link } = &mut *signs;
        let take = |link, signs| drop(by_link.insert(link, signs));
        *serial = self.vectors.lock().signs_since(*serial, take)?;
        Ok(signs)
    }

    /// Looks at the first `depth` passages of each link.
    fn scan(
        &self,
        vector: &[f32],
        depth: usize,
        allowed: &(dyn Fn(LinkId) -> bool + Sync),
        also: &[LinkId],
    ) -> Result<Found, StoreError> {
        let signs = self.signs()?;
        let by_link = &signs.by_link;
        let (probe, width) = (Probe::new(vector), signs::width(self.model.dimensions));
        let estimates = |link: LinkId| {
            let signs = by_link.get(&link).map_or(&[][..], Vec::as_slice);
            (signs.chunks_exact(width).take(depth)).map(|signs| probe.score(signs))
        };
        let links = by_link
            .par_iter()
            .map(|(&link, _)| link)
            .filter(|&link| allowed(link));
        let rough = links.filter_map(|link| Some((link, estimates(link).max()? as f32)));
        let rough: Vec<_> = self.model.questions.run(|| rough.collect());
        let rough = ranking::best(rough, LINKS_CHECKED).into_iter();

        let mut found = Found {
            sought: vector.to_vec(),
            ..Found::default()
        };
        let vectors = self.vectors.lock();
        vectors.reading(|| {
            for link in rough
                .map(|(link, _)| link)
                .chain(also.iter().copied())
                .unique()
            {
                let Some(whole) = vectors.passage(link, 0)? else {
                    continue;
                };
                let positions = (estimates(link).enumerate().skip(1))
                    .k_smallest_by_key(PASSAGES_CHECKED, |&(_, estimate)| Reverse(estimate));
                let passages = positions.map(|(position, _)| vectors.passage(link, position));
                found.add(link, whole, passages.flatten_ok().try_collect()?);
            }
            Ok(())
        })?;

        let cosines = found
            .nearness
            .iter()
            .map(|(&link, near)| (link, near.cosine));
        let nearest = ranking::best(cosines, SHORTLIST);
        (found.nearness)
            .retain(|link, _| also.contains(link) || nearest.iter().any(|(near, _)| near == link));
        Ok(found)
    }
}

impl Found {
    pub(super) fn nothing(reason: &str) -> Self {
        Self {
            note: Some(format!("Ranked by words alone. {reason}")),
            ..Self::default()
        }
    }

    fn add(&mut self, link: LinkId, whole: Passage, passages: Vec<Passage>) {
        let scored = (passages.iter().chain([&whole]))
            .map(|passage| (ranking::dot(&self.sought, &passage.vector), &passage.bytes))
            .sorted_by(|a, b| b.0.total_cmp(&a.0))
            .collect_vec();
        if let Some(bytes) = scored.iter().find_map(|&(_, bytes)| bytes.clone()) {
            self.passages.insert(link, bytes);
        }
        let cosine = scored.first().map_or(0.0, |&(cosine, _)| cosine);
        let vector = whole.vector;
        self.nearness.insert(link, Near { cosine, vector });
    }
}
