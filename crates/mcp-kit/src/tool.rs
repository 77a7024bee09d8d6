//! The declaration of a tool. Listing, filtering, the command line and the docs derive from it.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::{Approval, Call, Output, Question, ToolError};

/// A tool that never needs a person's approval.
///
/// A cancelled read is dropped where it stands. A write runs on, and calls
/// [`Call::ensure_active`] before each step that it could still leave out.
pub trait Tool: 'static {
    /// The server that it belongs to.
    type Service: Send + Sync + 'static;
    /// Its arguments. Field comments become descriptions, and schema bounds are enforced.
    type Input: DeserializeOwned + JsonSchema + Send + 'static;
    /// A record, or a [`Document`](crate::Document).
    type Output: Output;
    /// Its name, description and nature.
    const SPEC: Spec;

    /// Calls with the same key run one at a time, on stdio in the order sent.
    fn queue(_service: &Self::Service, _input: &Self::Input) -> Option<String> {
        None
    }

    /// Does the work.
    fn run(
        service: &Arc<Self::Service>,
        input: Self::Input,
        call: &Call,
    ) -> impl Future<Output = Result<Self::Output, ToolError>> + Send;
}

/// A tool that may need approval: it plans, a person is asked, and it applies.
///
/// The kit adds the `confirm_token` argument, keeps the plan while the question is open, and
/// lets other calls in the same queue go ahead meanwhile.
pub trait GuardedTool: 'static {
    /// The server that it belongs to.
    type Service: Send + Sync + 'static;
    /// As [`Tool::Input`].
    type Input: DeserializeOwned + JsonSchema + Send + 'static;
    /// As [`Tool::Output`].
    type Output: Output;
    /// What was shown in the question. It may wait five minutes, so it holds no lock or socket.
    type Plan: Send + 'static;
    /// Its name, description and nature.
    const SPEC: Spec;

    /// As [`Tool::queue`]. Planning and applying each take their turn.
    fn queue(_service: &Self::Service, _input: &Self::Input) -> Option<String> {
        None
    }

    /// Finishes a call that loses nothing, or changes nothing and asks.
    fn plan(
        service: &Arc<Self::Service>,
        input: Self::Input,
        call: &Call,
    ) -> impl Future<Output = Result<Step<Self::Plan, Self::Output>, ToolError>> + Send;

    /// Carries out an approved plan, or changes nothing and asks again if it has gone stale.
    fn apply(
        service: &Arc<Self::Service>,
        plan: Self::Plan,
        approval: Approval,
        call: &Call,
    ) -> impl Future<Output = Result<Step<Self::Plan, Self::Output>, ToolError>> + Send;
}

/// Where a guarded call stands.
#[derive(Debug)]
pub enum Step<Plan, Output> {
    /// Finished.
    Done(Output),
    /// Nothing has changed, and the plan waits for the answer.
    Ask(Question, Plan),
}

/// A tool's name, description and nature.
#[derive(Debug, Clone, Copy)]
pub struct Spec {
    pub(crate) name: &'static str,
    pub(crate) title: &'static str,
    pub(crate) description: &'static str,
    pub(crate) access: Access,
    pub(crate) tier: Tier,
    pub(crate) idempotent: bool,
    pub(crate) open_world: bool,
    pub(crate) on_command_line: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Additive,
    Destructive,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Tier {
    Essential,
    Standard,
    Extra,
}

impl Spec {
    /// A tool that changes nothing.
    pub const fn read(name: &'static str, title: &'static str, description: &'static str) -> Self {
        Self {
            access: Access::Read,
            ..Self::write(name, title, description).idempotent()
        }
    }

    /// A tool that only adds, unless it is marked [`destructive`](Self::destructive).
    pub const fn write(name: &'static str, title: &'static str, description: &'static str) -> Self {
        Self {
            name,
            title,
            description,
            access: Access::Additive,
            tier: Tier::Standard,
            idempotent: false,
            open_world: false,
            on_command_line: true,
        }
    }

    /// It can overwrite or delete.
    pub const fn destructive(self) -> Self {
        Self {
            access: Access::Destructive,
            ..self
        }
    }

    /// Repeating it changes nothing more.
    pub const fn idempotent(self) -> Self {
        Self {
            idempotent: true,
            ..self
        }
    }

    /// It makes the instance reach out to other sites.
    pub const fn open_world(self) -> Self {
        Self {
            open_world: true,
            ..self
        }
    }

    /// It belongs to the `essential` preset.
    pub const fn essential(self) -> Self {
        Self {
            tier: Tier::Essential,
            ..self
        }
    }

    /// It exists only with the extra-tools switch on.
    pub const fn extra(self) -> Self {
        Self {
            tier: Tier::Extra,
            ..self
        }
    }

    /// It needs a process that outlives one call.
    pub const fn not_on_command_line(self) -> Self {
        Self {
            on_command_line: false,
            ..self
        }
    }

    /// The name by which it is called.
    pub const fn name(&self) -> &'static str {
        self.name
    }

    pub(crate) fn writes(&self) -> bool {
        self.access != Access::Read
    }
}
