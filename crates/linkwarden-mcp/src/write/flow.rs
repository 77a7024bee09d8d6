//! The path that every write takes, from its input to its report.

use std::marker::PhantomData;
use std::sync::Arc;

use mcp_kit::{Approval, Call, GuardedTool, Question, Spec, Step, Tool, ToolError};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use super::account::{Account, unchanged};
use super::apply::{self, READ_BACK_DEADLINE};
use super::claims::Held;
use super::report::Report;
use super::reversal::{self, Reversal};
use super::stakes::{Shown, Stake};
use super::{Claim, Plan, Reader, question, undo};
use crate::Linkwarden;

/// Where the links of a deleted tag take more pages to read, an approval goes by their number.
const PAGES_FOR_A_QUESTION: usize = 20;

/// A tool that writes. It only plans: list it in the catalogue as [`Guarded`] or [`Unguarded`].
pub(crate) trait WriteTool: 'static {
    /// Its arguments.
    type Input: DeserializeOwned + JsonSchema + Send + Sync + 'static;
    /// The form of its result.
    type Output: Report;
    /// Its name, description and nature.
    const SPEC: Spec;

    /// What no other call may touch between this one's first read and its last write.
    fn claims(input: &Self::Input) -> Vec<Claim>;

    /// Reads what it needs and lists the changes. It runs again after an approval.
    fn plan(
        reader: &Reader<'_>,
        input: &Self::Input,
    ) -> impl Future<Output = Result<Plan, ToolError>> + Send;
}

/// A plan that may be applied: it destroys nothing, or no more than was approved.
pub(super) struct Cleared(Plan);

impl Cleared {
    fn new(
        mut plan: Plan,
        approved: Option<(&Approval, &Shown)>,
        can_undo: bool,
    ) -> Result<Self, Box<(Question, Shown)>> {
        plan.provide_tags();
        let stakes = plan.stakes();
        let is_guarded = plan.must_ask || stakes.iter().any(Stake::is_guarded);
        let is_covered = |stake| approved.is_some_and(|(_, shown)| shown.covers(stake));
        if !is_guarded || stakes.iter().all(is_covered) {
            return Ok(Self(plan));
        }
        let left_out = plan
            .items
            .iter()
            .filter(|item| item.status.is_failure())
            .count();
        Err(Box::new((
            question::about(&stakes, left_out, can_undo, approved.is_some()),
            Shown::new(&stakes),
        )))
    }

    pub(super) fn plan(&self) -> &Plan {
        &self.0
    }
}

/// A write tool that asks when its plan calls for it.
pub(crate) struct Guarded<T>(PhantomData<T>);

impl<T: WriteTool> GuardedTool for Guarded<T> {
    type Service = Linkwarden;
    type Input = T::Input;
    type Output = T::Output;
    type Plan = (T::Input, Shown);
    const SPEC: Spec = T::SPEC;

    fn queue(_: &Linkwarden, input: &T::Input) -> Option<String> {
        queue::<T>(input)
    }

    async fn plan(
        service: &Arc<Linkwarden>,
        input: T::Input,
        call: &Call,
    ) -> Result<Step<Self::Plan, T::Output>, ToolError> {
        run::<T>(service, input, None, call).await
    }

    async fn apply(
        service: &Arc<Linkwarden>,
        (input, shown): Self::Plan,
        approval: Approval,
        call: &Call,
    ) -> Result<Step<Self::Plan, T::Output>, ToolError> {
        run::<T>(service, input, Some((&approval, &shown)), call).await
    }
}

/// A write tool whose plans never need approval.
pub(crate) struct Unguarded<T>(PhantomData<T>);

impl<T: WriteTool> Tool for Unguarded<T> {
    type Service = Linkwarden;
    type Input = T::Input;
    type Output = T::Output;
    const SPEC: Spec = T::SPEC;

    fn queue(_: &Linkwarden, input: &T::Input) -> Option<String> {
        queue::<T>(input)
    }

    async fn run(
        service: &Arc<Linkwarden>,
        input: T::Input,
        call: &Call,
    ) -> Result<T::Output, ToolError> {
        match run::<T>(service, input, None, call).await? {
            Step::Done(output) => Ok(output),
            Step::Ask(..) => Err(unchanged(ToolError::new(
                "This change needs an approval that this tool cannot ask for.",
            ))),
        }
    }
}

/// Writes to one link run in the order sent.
fn queue<T: WriteTool>(input: &T::Input) -> Option<String> {
    match T::claims(input).first() {
        Some(Claim::Link(id)) => Some(format!("link {id}")),
        _ => None,
    }
}

async fn run<T: WriteTool>(
    service: &Arc<Linkwarden>,
    input: T::Input,
    approved: Option<(&Approval, &Shown)>,
    call: &Call,
) -> Result<Step<(T::Input, Shown), T::Output>, ToolError> {
    let reader = Reader::new(service, call);
    let planning = async {
        let held = service.writes.calls.acquire(T::claims(&input)).await;
        let mut plan = T::plan(&reader, &input).await?;
        reader
            .find_carriers(&mut plan, PAGES_FOR_A_QUESTION)
            .await?;
        Ok((held, plan))
    };
    let (held, plan) = tokio::select! {
        planned = planning => planned.map_err(unchanged)?,
        () = call.cancelled() => return Err(ToolError::cancelled()),
    };
    match Cleared::new(plan, approved, reader.can_undo()) {
        Ok(cleared) => T::Output::new(carry_out(&reader, cleared, held).await?).map(Step::Done),
        Err(asked) => Ok(Step::Ask(asked.0, (input, asked.1))),
    }
}

async fn carry_out(
    reader: &Reader<'_>,
    mut cleared: Cleared,
    held: Held<'_>,
) -> Result<Account, ToolError> {
    let history = reader.service.writes.history.as_ref();
    if history.is_some() && cleared.0.undoes.is_none() {
        // Nothing will tell afterwards which links an undo has to put a tag back on.
        let carriers = reader.find_carriers(&mut cleared.0, usize::MAX);
        carriers.await.map_err(unchanged)?;
    }
    let plan = cleared.plan();
    reader.call.ensure_active()?;
    let outcomes = apply::all(reader, &cleared).await;
    let mut account = Account::new(plan, &outcomes);
    match (history, plan.undoes) {
        (Some(history), Some(change_id)) => {
            history
                .lock()
                .settle(change_id, &account, &outcomes.restored_links(plan))
        }
        (Some(history), None) => {
            account.change_id = history.lock().record(reversal::reversals(plan, &outcomes))
        }
        (None, _) => {}
    }
    drop(held);

    let leftovers = reversal::leftovers(plan, &outcomes);
    if !leftovers.is_empty() && !reader.call.is_cancelled() && !reader.api.has_given_up() {
        let removed = remove_leftovers(reader, &leftovers)
            .await
            .unwrap_or_default();
        account.forget(&removed);
        if let Some((history, change_id)) = history.zip(account.change_id) {
            account.change_id = history.lock().forget(change_id, &removed);
        }
    }
    Ok(account)
}

/// Removes the collections and tags that were made for steps which then failed, and lists those
/// that went. Another call may have come to use one, so this is an undo like any other.
async fn remove_leftovers(reader: &Reader<'_>, leftovers: &[Reversal]) -> Option<Vec<Reversal>> {
    let _held = reader
        .service
        .writes
        .calls
        .acquire(vec![Claim::Everything])
        .await;
    let reader = Reader {
        api: reader.api.within(READ_BACK_DEADLINE),
        ..*reader
    };
    let cleared = Cleared::new(
        undo::plan_reversals(&reader, leftovers).await.ok()?,
        None,
        false,
    )
    .ok()?;
    let account = Account::new(cleared.plan(), &apply::all(&reader, &cleared).await);
    let removed = leftovers
        .iter()
        .zip(&account.items)
        .filter(|(_, item)| item.status.is_success());
    Some(removed.map(|(leftover, _)| leftover.clone()).collect())
}
