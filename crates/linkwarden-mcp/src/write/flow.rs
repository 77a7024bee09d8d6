//! The path that every write takes, from its input to its report.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use mcp_kit::{
    Approval, Call, GuardedTool, Question, Shell, Spec, Step, Surface, Tool, ToolError, Undo,
    scaled,
};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use tokio::time::Instant;

use super::execute::{Cleared, execute};
use super::files::{self, Kept};
use super::link::highlights::read_ahead;
use super::plan::Plan;
use super::report::Report;
use super::session::Session;
use super::stake::{Shown, Stake};
use super::turn::Approved;
use super::{assess, promise, question};
use crate::history::store::{History, HistoryEntry, HistoryError};
use crate::library::duplicates::UrlKey;
use crate::library::language::count;
use crate::service::Linkwarden;
use crate::test_limits::adjusted;

/// Clients commonly give up on a call after a minute, so work that can go on in another stops here.
fn call_time() -> Duration {
    scaled(Duration::from_millis(adjusted("CALL_MILLISECONDS", 40_000)))
}

/// A tool that writes. It only plans: list it in the catalogue as [`Guarded`] or [`Unguarded`].
pub(crate) trait WriteTool: 'static {
    /// Its arguments.
    type Input: DeserializeOwned + JsonSchema + Debug + Send + Sync + 'static;
    /// The form of its result.
    type Output: Report;
    /// Its name, description and nature.
    const SPEC: Spec;
    /// Whether it stops when the time for one call is up, to go on when it is called again.
    const RESUMES: bool = false;

    /// The URLs, if it only saves links. Such calls can overlap.
    fn saves(_input: &Self::Input) -> Option<BTreeSet<UrlKey>> {
        None
    }

    /// Reads what it needs and lists the changes. It runs again after an approval.
    fn plan(
        session: &Session<'_>,
        input: &Self::Input,
    ) -> impl Future<Output = Result<Plan, ToolError>> + Send;
}

/// A write tool that asks when its plan calls for it.
pub(crate) struct Guarded<T>(PhantomData<T>);

type Asking<T> = Step<(<T as WriteTool>::Input, Shown), <T as WriteTool>::Output>;

impl<T: WriteTool> GuardedTool for Guarded<T> {
    type Service = Linkwarden;
    type Input = T::Input;
    type Output = T::Output;
    type Plan = (T::Input, Shown);
    const SPEC: Spec = T::SPEC;

    async fn plan(
        service: &Arc<Linkwarden>,
        input: T::Input,
        call: &Call,
    ) -> Result<Asking<T>, ToolError> {
        let Linkwarden {
            api, writes, data, ..
        } = &**service;
        let mut paused = writes.resume(&call_key::<T>(&input, call));
        // An undo of the first part withdraws the approval of the rest.
        if let Some(id) = paused.as_ref().and_then(|paused| paused.shown.change_id) {
            let history = writes.history(data, api.identity().await?).await;
            let undos = history.and_then(|history| history.undos_of(id));
            paused = paused.filter(|_| undos.is_ok_and(|undos| undos.is_empty()));
        }
        write::<T>(service, input, paused, call).await
    }

    async fn apply(
        service: &Arc<Linkwarden>,
        (input, shown): Self::Plan,
        approval: Approval,
        call: &Call,
    ) -> Result<Asking<T>, ToolError> {
        write::<T>(
            service,
            input,
            Some(Approved {
                _proof: approval,
                shown,
            }),
            call,
        )
        .await
    }
}

/// A write tool whose plans never need approval.
pub(crate) struct Unguarded<T>(PhantomData<T>);

impl<T: WriteTool> Tool for Unguarded<T> {
    type Service = Linkwarden;
    type Input = T::Input;
    type Output = T::Output;
    const SPEC: Spec = T::SPEC;

    async fn run(
        service: &Arc<Linkwarden>,
        input: T::Input,
        call: &Call,
    ) -> Result<T::Output, ToolError> {
        match write::<T>(service, input, None, call).await? {
            Step::Done(output) => Ok(output),
            Step::Ask(..) => Err(ToolError::new(
                "This change needs an approval that this tool cannot ask for.",
            )),
        }
    }
}

/// Runs a tool for a shell command.
pub(crate) async fn in_shell<T: WriteTool>(
    service: &Arc<Linkwarden>,
    input: T::Input,
    shell: &Shell,
) -> Result<T::Output, ToolError> {
    let mut step = write::<T>(service, input, None, shell.call()).await?;
    loop {
        match step {
            Step::Done(output) => return Ok(output),
            Step::Ask(question, plan) => {
                let approval = shell.ask(question).await?;
                step = Guarded::<T>::apply(service, plan, approval, shell.call()).await?;
            }
        }
    }
}

/// Only whoever gave an approval can go on with it.
fn call_key<T: WriteTool>(input: &T::Input, call: &Call) -> String {
    format!("{:?} {} {input:?}", call.principal(), T::SPEC.name())
}

/// Where a call stands before its first write.
enum Prepared<'a> {
    Cleared(Box<Cleared<'a>>),
    Ask(Question, Box<Shown>),
    /// The time was up while something was kept: what, and of how many links of so many.
    Paused(&'static str, usize, usize),
}

async fn write<T: WriteTool>(
    service: &Arc<Linkwarden>,
    input: T::Input,
    approved: Option<Approved>,
    call: &Call,
) -> Result<Asking<T>, ToolError> {
    let turn = service
        .writes
        .turn(&service.data, T::saves(&input), call)
        .await?;
    let session = Session {
        service,
        call,
        api: service.api.for_writing(T::Output::REQUESTS),
        started: Instant::now(),
        shown: approved.as_ref().map(|approved| &approved.shown),
    };
    let prepared = tokio::select! {
        biased;
        () = call.cancelled() => return Err(ToolError::cancelled()),
        prepared = prepare::<T>(&session, &input) => prepared?,
    };
    let (output, unfinished) = match prepared {
        Prepared::Ask(question, shown) => return Ok(Step::Ask(question, (input, *shown))),
        Prepared::Paused(what, done, total) => {
            let message =
                format!("The {what} of {done} of {total} links are in the bin so far. {GO_ON}");
            (Err(ToolError::new(message)), Some(None))
        }
        Prepared::Cleared(cleared) => {
            let (mut results, ran_out_of_time) = execute(&session, *cleared, turn).await;
            results
                .notes
                .extend(ran_out_of_time.then(|| GO_ON.to_owned()));
            results.call_again = ran_out_of_time;
            let unfinished = ran_out_of_time.then_some(results.extras.change_id);
            (T::Output::new(results), unfinished)
        }
    };
    if let (Some(change_id), Some(mut approved)) = (unfinished, approved) {
        approved.shown.change_id = change_id.or(approved.shown.change_id);
        service.writes.pause(call_key::<T>(&input, call), approved);
    }
    output.map(Step::Done)
}

const GO_ON: &str = "The time for one call is up. To go on without another approval, call again \
    within 5 minutes with the same arguments and no confirm_token.";

async fn prepare<'a, T: WriteTool>(
    session: &'a Session<'a>,
    input: &T::Input,
) -> Result<Prepared<'a>, ToolError> {
    let mut plan = T::plan(session, input).await?;
    session.fill_in_tagged_links(&mut plan).await?;
    plan.provide_tags();
    let stakes = assess::stakes(&plan);
    let history = session.history().await?;
    let history =
        history.and_then(
            |history| match session.shown.and_then(|shown| shown.change_id) {
                Some(id) => Ok((history, id)),
                None => Ok((history, history.new_id()?)),
            },
        );

    let is_guarded =
        |stake: &Stake| stake.kind.is_guarded() || (history.is_err() && stake.kind.overwrites());
    let needs_approval = !stakes.is_empty() && (plan.must_ask || stakes.iter().any(is_guarded));
    let is_covered = |shown: &Shown| {
        stakes.iter().all(|stake| shown.covers(stake)) && (history.is_ok() || shown.no_history)
    };
    if needs_approval && !session.shown.is_some_and(is_covered) {
        return ask(session, &plan, &stakes, &history, false).await;
    }

    // However long the planning took, each call gets some of the work done.
    let until = (session.started + call_time()).max(Instant::now() + call_time() / 4);
    let until = Some(until).filter(|_| session.call.surface() != Surface::CommandLine);
    if let Ok((kept_in, _)) = &history
        && !plan.links_losing_files().is_empty()
    {
        match files::keep(session, &mut plan, kept_in, until).await? {
            Kept::Until(done, total) => return Ok(Prepared::Paused("files", done, total)),
            Kept::Some if !session.shown.is_some_and(|shown| shown.loses_files) => {
                return ask(session, &plan, &stakes, &history, true).await;
            }
            Kept::All | Kept::Some => {}
        }
    }
    if let Some((done, total)) = read_ahead(session, &plan, until).await? {
        return Ok(Prepared::Paused("highlights", done, total));
    }
    let entry = |id| HistoryEntry {
        id,
        time: Timestamp::now(),
        tool: T::SPEC.name().to_owned(),
        summary: question::summary(&stakes),
        newest_link: plan.newest_link,
        undoes: plan.undoes,
        ..HistoryEntry::default()
    };
    let history = history.inspect_err(|error| tracing::warn!("{error}")).ok();
    Ok(Prepared::Cleared(Box::new(Cleared {
        history: history.map(|(history, id)| (history, entry(id))),
        until: until.filter(|_| T::RESUMES),
        plan,
    })))
}

async fn ask<'a>(
    session: &Session<'_>,
    plan: &Plan,
    stakes: &[Stake],
    history: &Result<(&History, u32), HistoryError>,
    loses_files: bool,
) -> Result<Prepared<'a>, ToolError> {
    let mut shown = Shown::new(stakes);
    shown.loses_files = loses_files;
    let lead = match session.shown {
        Some(_) if !loses_files => "The library has changed since the last question.",
        _ => "",
    };
    let is_left_out = |item: &&super::plan::Item| item.steps.is_empty() && item.problem.is_some();
    let mut remarks = Vec::from_iter(plan.remark.clone());
    match plan.items.iter().filter(is_left_out).count() {
        0 => {}
        items => remarks.push(format!(
            "{} cannot be done and will be left alone.",
            count(items, "other item")
        )),
    }
    let undo = match history {
        Ok((history, id)) => {
            shown.change_id = Some(*id);
            promise::undo(
                session,
                plan,
                stakes,
                (history, *id),
                &mut shown.loses_files,
            )
            .await?
        }
        Err(error) => {
            shown.no_history = true;
            remarks.push(error.to_string());
            Undo::Impossible
        }
    };
    Ok(Prepared::Ask(
        question::about(stakes, lead, &remarks, undo),
        Box::new(shown),
    ))
}
