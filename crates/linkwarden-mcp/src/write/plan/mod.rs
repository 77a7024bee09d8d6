//! A list of changes in the making. Planning writes nothing.

mod collections;
mod creations;
mod deletions;
mod edits;
mod tags;

use std::collections::HashMap;
use std::time::Instant;

use mcp_kit::ToolError;

pub(crate) use collections::{Destination, Right};
pub(crate) use creations::NewLink;
pub(crate) use edits::LinkChanges;
pub(crate) use tags::TagMerge;

use super::account::Status;
use super::change::{Change, Place, Step, StepId};
use super::stakes::Stake;
use crate::api::{ApiError, Link, LinkId, Record, Tag, TagId, UserId};
use crate::library::listed::ListedLink;
use crate::library::tree::Tree;

/// The changes of one call.
pub(crate) struct Plan {
    /// The account.
    pub me: UserId,
    /// Its collections, as just read.
    pub tree: Tree,
    pub(super) collections_made: u64,
    /// About when the reads that it goes by were made.
    pub(super) read_at: Instant,
    pub(super) steps: Vec<Step>,
    pub(super) items: Vec<Item>,
    /// What is at stake beyond what the changes themselves show.
    pub(super) hazards: Vec<Stake>,
    /// The links of each tag that it deletes, where they have been read.
    pub(super) carriers: HashMap<TagId, Vec<LinkId>>,
    pub(super) must_ask: bool,
    pub(super) note: Option<&'static str>,
    /// The entry of the history that this plan takes back, one item for each of its reversals.
    pub(super) undoes: Option<u32>,
    /// The existing tags that were looked up, by caseless name.
    known_tags: HashMap<String, Vec<Tag>>,
    /// The first spelling of each tag that is to be made.
    new_spellings: HashMap<(UserId, String), String>,
    planned_tags: HashMap<String, StepId>,
    /// By parent and caseless name.
    planned_collections: HashMap<(Option<Place>, String), StepId>,
    /// All changes to one link share one step.
    edits: HashMap<LinkId, StepId>,
}

/// Why one item cannot be done.
#[derive(Debug, Clone)]
pub(crate) struct Problem {
    pub status: Status,
    pub message: String,
}

impl Problem {
    /// The input is wrong.
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self {
            status: Status::Invalid,
            message: message.into(),
        }
    }

    /// The input names nothing to change.
    pub(crate) fn no_change() -> Self {
        Self::invalid("No change was given. Name at least one field to change.")
    }

    /// The library's state, or the account's rights, do not allow it.
    pub(crate) fn refused(message: impl Into<String>) -> Self {
        Self {
            status: Status::Refused,
            message: message.into(),
        }
    }

    /// There is no such record.
    pub(crate) fn not_found(record: Record) -> Self {
        Self::missing(ApiError::NotFound(record).to_string())
    }

    /// Nothing has that name or id.
    pub(crate) fn missing(message: impl Into<String>) -> Self {
        Self {
            status: Status::NotFound,
            message: message.into(),
        }
    }
}

impl From<Problem> for ToolError {
    fn from(problem: Problem) -> Self {
        match problem.status {
            Status::Invalid => Self::argument(problem.message),
            _ => Self::new(problem.message),
        }
    }
}

/// The link `id`, of those that were read.
pub(crate) fn found(links: &HashMap<LinkId, Link>, id: LinkId) -> Result<&Link, Problem> {
    links
        .get(&id)
        .ok_or_else(|| Problem::not_found(Record::Link(id)))
}

/// One thing that the caller asked for, and will hear about.
#[derive(Debug, Clone)]
pub(crate) struct Item {
    /// Without one, it takes the id of what its first step makes.
    pub id: Option<u32>,
    pub name: Option<String>,
    pub url: Option<String>,
    /// What it is, where the tool's name does not tell.
    pub kind: Option<&'static str>,
    /// Its status if all its steps succeed.
    pub status: Status,
    pub note: Option<String>,
    pub steps: Vec<StepId>,
    /// The link to show if no step yields one.
    pub link: Option<ListedLink>,
}

impl Item {
    /// An item about something that has no id yet.
    pub(crate) fn new(status: Status) -> Self {
        Self {
            id: None,
            name: None,
            url: None,
            kind: None,
            status,
            note: None,
            steps: Vec::new(),
            link: None,
        }
    }

    /// An item about the record `id`.
    pub(crate) fn of(id: u32, status: Status) -> Self {
        Self {
            id: Some(id),
            ..Self::new(status)
        }
    }

    /// Gives it a name.
    pub(crate) fn named(self, name: &str) -> Self {
        Self {
            name: Some(name.to_owned()),
            ..self
        }
    }

    /// Adds a sentence for the caller.
    pub(crate) fn noting(self, note: impl Into<String>) -> Self {
        let note = note.into();
        Self {
            note: Some(
                self.note
                    .map_or(note.clone(), |first| format!("{first} {note}")),
            ),
            ..self
        }
    }

    /// Has it carried out by `steps`.
    pub(crate) fn by(self, steps: impl IntoIterator<Item = StepId>) -> Self {
        Self {
            steps: steps.into_iter().collect(),
            ..self
        }
    }

    /// Marks it as not done.
    pub(crate) fn failing(self, problem: Problem) -> Self {
        Self {
            status: problem.status,
            note: Some(problem.message),
            ..self
        }
    }

    /// [`Item::by`] or [`Item::failing`], as planning went.
    pub(crate) fn attempting(self, planned: Result<StepId, Problem>) -> Self {
        match planned {
            Ok(step) => self.by([step]),
            Err(problem) => self.failing(problem),
        }
    }
}

impl Plan {
    pub(super) fn new(me: UserId, tree: Tree, collections_made: u64) -> Self {
        Self {
            me,
            tree,
            collections_made,
            read_at: Instant::now(),
            steps: Vec::new(),
            items: Vec::new(),
            hazards: Vec::new(),
            carriers: HashMap::new(),
            must_ask: false,
            note: None,
            undoes: None,
            known_tags: HashMap::new(),
            new_spellings: HashMap::new(),
            planned_tags: HashMap::new(),
            planned_collections: HashMap::new(),
            edits: HashMap::new(),
        }
    }

    /// Adds a change.
    pub(crate) fn push(&mut self, change: Change) -> StepId {
        self.push_after(change, Vec::new())
    }

    /// Adds a change that is left out unless all of `needs` succeed.
    pub(crate) fn push_after(&mut self, change: Change, needs: Vec<StepId>) -> StepId {
        self.steps.push(Step {
            change,
            needs,
            incidental: false,
        });
        StepId(self.steps.len() - 1)
    }

    /// Adds an item to report.
    pub(crate) fn report(&mut self, item: Item) {
        self.items.push(item);
    }

    /// Adds an item that one change carries out.
    pub(crate) fn report_change(&mut self, item: Item, change: Change) {
        let step = self.push(change);
        self.report(item.by([step]));
    }

    /// Gives the items their URLs, in their order.
    pub(crate) fn label_by_url(&mut self, urls: impl IntoIterator<Item = String>) {
        for (item, url) in self.items.iter_mut().zip(urls) {
            item.url = Some(url);
        }
    }

    /// Sets a sentence that holds for all items of a batch.
    pub(crate) fn note(&mut self, note: &'static str) {
        self.note = Some(note);
    }

    /// Has a person asked even if nothing would be destroyed.
    pub(crate) fn ask(&mut self) {
        self.must_ask = true;
    }

    pub(super) fn require(&mut self, step: StepId, needs: impl IntoIterator<Item = StepId>) {
        if let Some(step) = self.steps.get_mut(step.0) {
            step.needs.extend(needs);
        }
    }

    fn push_incidental(&mut self, change: Change, needs: Vec<StepId>) -> StepId {
        self.steps.push(Step {
            change,
            needs,
            incidental: true,
        });
        StepId(self.steps.len() - 1)
    }

    /// Each step with its id.
    pub(super) fn numbered(&self) -> impl Iterator<Item = (StepId, &Step)> {
        self.steps
            .iter()
            .enumerate()
            .map(|(at, step)| (StepId(at), step))
    }
}
