//! What became of a step, and how that is decided when Linkwarden's answer does not say.

use std::collections::HashMap;

use crate::api::{ApiError, Collection, CollectionId, Link, LinkId};
use crate::write::change::{Change, Place, Ref, StepId};
use crate::write::{Plan, Status};

/// What became of one step.
#[derive(Debug, Clone)]
pub(in crate::write) enum Outcome {
    Done(Made),
    /// Things stood as wanted already.
    Needless(Made),
    /// The record was made, but not with all that was wanted.
    Flawed(Made, Failure),
    Failed(Failure),
}

/// The record that a step leaves.
#[derive(Debug, Clone)]
pub(in crate::write) enum Made {
    Nothing,
    Link(Box<Link>),
    Collection(Box<Collection>),
    Id(u32),
}

impl Made {
    pub(super) fn as_it_stands(change: &Change) -> Self {
        match change {
            Change::EditLink(edit) => edit.before.clone().into(),
            Change::UpdateCollection { before, .. } => before.clone().into(),
            Change::PutTag {
                before: Some(tag), ..
            }
            | Change::RenameTag { tag, .. } => Self::Id(tag.id.0),
            _ => Self::Nothing,
        }
    }

    pub(in crate::write) fn id(&self) -> Option<u32> {
        match self {
            Self::Nothing => None,
            Self::Link(link) => Some(link.id.0),
            Self::Collection(collection) => Some(collection.id.0),
            Self::Id(id) => Some(*id),
        }
    }
}

impl From<Link> for Made {
    fn from(link: Link) -> Self {
        Self::Link(Box::new(link))
    }
}

impl From<Collection> for Made {
    fn from(collection: Collection) -> Self {
        Self::Collection(Box::new(collection))
    }
}

/// Why a step did not succeed, or is not known to have.
#[derive(Debug, Clone)]
pub(in crate::write) struct Failure {
    pub status: Status,
    pub message: String,
    pub(super) is_outage: bool,
}

impl Failure {
    pub(super) fn new(status: Status, message: impl Into<String>) -> Self {
        Self {
            status,
            message: message.into(),
            is_outage: false,
        }
    }

    pub(super) fn not_attempted(reason: &str) -> Self {
        Self::new(Status::NotAttempted, reason)
    }

    /// The failure of a step that needed this one.
    pub(super) fn passed_on(&self) -> Self {
        const OPENING: &str = "Not attempted, because a step before it did not succeed:";
        match self.status {
            Status::NotAttempted => self.clone(),
            _ => Self::not_attempted(&format!("{OPENING} {}", self.message)),
        }
    }

    /// The failure of a write whose effect a read did not show (`absent`) or could not look for.
    pub(super) fn of_write(error: &ApiError, absent: bool) -> Self {
        let unknown = |words| {
            (
                Status::Unknown,
                format!("{error} {words} Wait a few seconds, and check before repeating it."),
            )
        };
        let (status, message) = match error {
            ApiError::NotFound(_) => (Status::NotFound, error.to_string()),
            ApiError::GivenUp => (Status::NotAttempted, error.to_string()),
            _ if !error.may_have_landed() || (absent && !error.may_land_later()) => {
                (Status::Failed, error.to_string())
            }
            _ if absent => {
                unknown("The outcome is unknown: the change did not show, but may still arrive.")
            }
            _ => unknown("The outcome is unknown, and could not be read back."),
        };
        Self {
            status,
            message,
            is_outage: error.is_outage(),
        }
    }
}

/// For a failed read, or a write that provably did not land.
impl From<ApiError> for Failure {
    fn from(error: ApiError) -> Self {
        let status = match error {
            ApiError::GivenUp => Status::NotAttempted,
            _ => Status::Failed,
        };
        Self {
            is_outage: error.is_outage(),
            ..Self::new(status, error.to_string())
        }
    }
}

/// The outcome for one row of a bulk write, from the write's error, if any, and from what was read
/// back, if that worked.
pub(super) fn judge(error: Option<&ApiError>, seen: Option<Option<Made>>) -> Outcome {
    Outcome::Failed(match (error, seen) {
        (_, Some(Some(made))) => return Outcome::Done(made),
        (Some(error), seen) => Failure::of_write(error, seen.is_some()),
        (None, Some(None)) => Failure::new(
            Status::Failed,
            "Linkwarden reported success, but the change does not show.",
        ),
        (None, None) => Failure::new(
            Status::Unknown,
            "Linkwarden reported success, but that could not be read back.",
        ),
    })
}

/// The outcomes of a plan's steps.
#[derive(Debug, Default)]
pub(in crate::write) struct Outcomes {
    by_step: HashMap<StepId, Outcome>,
    order: Vec<StepId>,
}

impl Outcomes {
    pub(super) fn extend(&mut self, outcomes: Vec<(StepId, Outcome)>) {
        self.order.extend(outcomes.iter().map(|(step, _)| step));
        self.by_step.extend(outcomes);
    }

    pub(super) fn len(&self) -> usize {
        self.order.len()
    }

    /// The steps, each after those that it had to wait for.
    pub(in crate::write) fn in_order(&self) -> impl Iterator<Item = (StepId, &Outcome)> {
        self.order
            .iter()
            .filter_map(|step| Some((*step, self.get(*step)?)))
    }

    pub(in crate::write) fn get(&self, step: StepId) -> Option<&Outcome> {
        self.by_step.get(&step)
    }

    pub(in crate::write) fn failure(&self, step: StepId) -> Option<&Failure> {
        match self.get(step)? {
            Outcome::Failed(failure) | Outcome::Flawed(_, failure) => Some(failure),
            Outcome::Done(_) | Outcome::Needless(_) => None,
        }
    }

    pub(in crate::write) fn made(&self, step: StepId) -> Option<&Made> {
        match self.get(step)? {
            Outcome::Done(made) | Outcome::Needless(made) | Outcome::Flawed(made, _) => Some(made),
            Outcome::Failed(_) => None,
        }
    }

    fn resolve<Id>(&self, reference: Ref<Id>, id: fn(u32) -> Id) -> Result<Id, Failure> {
        match reference {
            Ref::Known(known) => Ok(known),
            Ref::MadeBy(step) => self
                .made(step)
                .and_then(Made::id)
                .map(id)
                .ok_or_else(|| Failure::not_attempted("What it needs was not made.")),
        }
    }

    pub(in crate::write) fn collection(&self, place: Place) -> Result<CollectionId, Failure> {
        self.resolve(place, CollectionId)
    }

    pub(in crate::write) fn link(&self, link: Ref<LinkId>) -> Result<LinkId, Failure> {
        self.resolve(link, LinkId)
    }

    /// The new id of each deleted link that came back.
    pub(in crate::write) fn restored_links(&self, plan: &Plan) -> HashMap<LinkId, LinkId> {
        let restored = plan.numbered().filter_map(|(id, step)| match &step.change {
            Change::CreateLink(creation) => {
                Some((creation.restores?, LinkId(self.made(id)?.id()?)))
            }
            _ => None,
        });
        restored.collect()
    }
}

impl Outcome {
    /// Whether the step changed the library, or may have.
    pub(in crate::write) fn may_have_changed(&self) -> bool {
        match self {
            Self::Done(_) | Self::Flawed(..) => true,
            Self::Needless(_) => false,
            Self::Failed(failure) => matches!(failure.status, Status::Unknown | Status::Partial),
        }
    }
}
