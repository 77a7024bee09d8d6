//! A link's saved files: keeping them in the bin before they go, deleting them, putting them back.

use std::collections::HashMap;

use futures_util::{StreamExt, stream};
use mcp_kit::ToolError;
use tokio::time::Instant;

use super::plan::{Plan, Right, Role, StepId};
use super::run::{Done, Outcome, Ready, Run, judge};
use super::session::Session;
use super::stake::{Kind, Stake};
use super::status::{Problem, Status};
use crate::api::{ArchiveState, Link, LinkId, REQUESTS_AT_ONCE, Record};
use crate::history::bin::most_bytes_at_once;
use crate::history::change::{Change, FilesPair, LinkState, Pair};
use crate::history::store::History;
use crate::transfer::files::{self, FileFormat, KeepError};

/// What a caller is told of a link that is queued again.
pub(crate) const QUEUED: &str = "Linkwarden deletes the old archives and tries to make new ones in \
    the background. It makes none if archiving is switched off, nor by default of a private address.";

/// The loss of a link's files, if it has any. [`keep`] fills in what is kept of them.
pub(super) fn removal(link: &Link) -> Option<Change> {
    link.has_files()
        .then(|| Change::Files(Pair::deleted(link.id, Vec::new())))
}

/// Whether a link has a file that the worker did not capture. Links from before 2.12 have no mark
/// for that, but an uploaded PDF leaves a page without a preview.
pub(crate) fn holds_upload(link: &Link) -> bool {
    let is_uploaded = link.client_side || link.url.is_none() || link.last_preserved.is_none();
    let lacks_preview = link.kind == "url" && link.pdf.is_stored() && !link.preview.is_stored();
    lacks_preview || (is_uploaded && has_restorable_files(link))
}

/// Whether a link has a file that Linkwarden would take as an upload.
pub(super) fn has_restorable_files(link: &Link) -> bool {
    [&link.image, &link.pdf, &link.monolith]
        .into_iter()
        .any(ArchiveState::is_stored)
}

/// A link that is a PDF or an image may have been uploaded before 2.12 too, with any URL.
pub(super) fn upload_stake(link: &Link) -> Option<Stake> {
    let may_be_upload = holds_upload(link) || (link.kind != "url" && has_restorable_files(link));
    may_be_upload.then(|| Stake::on_link(Kind::Upload, link))
}

pub(super) fn stakes(plan: &Plan, pair: &FilesPair) -> Vec<Stake> {
    let Some(link) = plan.links.get(&pair.id) else {
        return Vec::new();
    };
    match pair.after {
        Some(_) => vec![Stake::on_link(Kind::RestoreFiles, link)],
        None => [Stake::on_link(Kind::DeleteArchives, link).covering([&link.url])]
            .into_iter()
            .chain(upload_stake(link))
            .collect(),
    }
}

impl Plan {
    /// Plans to delete a link's archives, which queues it again.
    pub fn delete_archives(&mut self, id: LinkId, right: Right) -> Result<StepId, Problem> {
        let link = self.link(id)?;
        self.check_right(link.collection_id, right)?;
        if link.url.as_deref().is_none_or(str::is_empty) {
            return Err(Problem::refused(format!(
                "Link {id} has no URL, so its file is the only copy and cannot be archived again."
            )));
        }
        // By this an undo can tell whether the link still has the URL that the files are of.
        let unchanged = Change::Link(Pair::edited(id, LinkState::of(link), LinkState::of(link)));
        let role = match right {
            Right::Update => Role::Rearchiving,
            _ => Role::Asked,
        };
        Ok(self.push_as(
            role,
            Change::Files(Pair::deleted(id, Vec::new())),
            vec![unchanged],
        ))
    }

    /// The links whose files the plan deletes or replaces.
    pub(super) fn links_losing_files(&self) -> Vec<&Link> {
        let changes = self.steps.iter().flat_map(|step| step.changes());
        let links = changes.filter_map(|change| match change {
            Change::Files(pair) if pair.before.is_some() => self.links.get(&pair.id),
            _ => None,
        });
        links.filter(|link| link.has_files()).collect()
    }
}

/// How far [`keep`] came.
pub(super) enum Kept {
    All,
    /// The bin is full, or Linkwarden would not give a file.
    Some,
    /// The time was up after this many links of so many.
    Until(usize, usize),
}

pub(super) fn not_kept(error: KeepError) -> ToolError {
    ToolError::new(format!("The files could not be kept. {error}"))
}

/// Whether a link still has the files that it had when it was `read`. An upload that replaces
/// another has the same path.
pub(super) fn are_same(read: &Link, now: &Link) -> bool {
    read.archives() == now.archives() && (!holds_upload(now) || read.updated_at == now.updated_at)
}

/// Downloads the files that the plan loses into the bin, if there is one, and names them in its changes.
pub(super) async fn keep(
    session: &Session<'_>,
    plan: &mut Plan,
    history: &History,
    until: Option<Instant>,
) -> Result<Kept, ToolError> {
    let Some(bin) = history.bin() else {
        return Ok(Kept::All);
    };
    let known = &std::mem::take(&mut *history.paused_files.lock());
    let mut links: Vec<_> = plan.links_losing_files().into_iter().cloned().collect();
    // Uploads first, since they exist nowhere else.
    links.sort_by_key(|link| !holds_upload(link));
    let total = links.len();
    let download =
        |link: Link| async move { (files::keep(&session.api, &link, bin, known).await, link) };
    let mut downloads = stream::iter(links).map(download).buffered(REQUESTS_AT_ONCE);
    let (mut kept, mut bytes, mut extent) = (HashMap::new(), 0, Kept::All);
    while let Some((files, link)) = downloads.next().await {
        let files = files.map_err(not_kept)?;
        if files::lacks_any(&link, &files) {
            extent = Kept::Some;
        }
        bytes += files.iter().map(|file| file.bytes).sum::<u64>();
        if bytes > most_bytes_at_once() {
            extent = Kept::Some;
            break;
        }
        // A call that paused among the last one's files would never come further.
        let has_advanced = files.iter().any(|file| !known.contains_key(&file.name));
        kept.insert(link.id, files);
        session
            .call
            .progress(kept.len(), Some(total), "Keeping files");
        if has_advanced && kept.len() < total && until.is_some_and(|until| until < Instant::now()) {
            let files = known.values().chain(kept.values().flatten());
            *history.paused_files.lock() = files
                .map(|file| (file.name.clone(), file.clone()))
                .collect();
            return Ok(Kept::Until(kept.len(), total));
        }
    }
    for step in &mut plan.steps {
        for change in [&mut step.change].into_iter().chain(&mut step.implied) {
            if let Change::Files(Pair {
                id,
                before: Some(before),
                ..
            }) = change
            {
                *before = kept.get(id).cloned().unwrap_or_default();
            }
        }
    }
    Ok(extent)
}

pub(super) async fn delete(run: &Run<'_>, steps: &[Ready]) -> Vec<Outcome> {
    let planned: Vec<_> = (steps.iter())
        .filter_map(|ready| ready.step.change.id().map(LinkId))
        .collect();
    let links = match run.fresh_links(&planned).await {
        Ok(links) => links,
        Err(error) => return vec![Err(error.into()); steps.len()],
    };
    let check = |id: LinkId| {
        let (link, read) = (links.get(&id), run.plan.link(id)?);
        let link = link.ok_or_else(|| Problem::not_found(Record::Link(id)))?;
        match link.url == read.url && are_same(read, link) {
            true => Ok(link),
            false => Err(Problem::conflict("URL or saved files")),
        }
    };
    let mut checked: Vec<_> = planned.into_iter().map(check).collect();
    run.record_passed(steps, &mut checked);
    let ids: Vec<_> = checked.iter().flatten().map(|link| link.id).collect();
    let sent = match (steps, ids.as_slice()) {
        (_, []) => Ok(()),
        ([ready], [id]) if ready.step.role == Role::Rearchiving => {
            run.api.rearchive_link(*id).await
        }
        _ => run.api.delete_archives(&ids).await,
    };
    let now = match &sent {
        Err(error) if error.may_have_landed() => run.api.links_by_id(&ids).await.ok(),
        _ => None,
    };
    let outcome = |(ready, link): (&Ready, Result<&Link, Problem>)| {
        let link = link?;
        let done = Done::from(ready.step.change.clone());
        // The reply can come before the deletion, so there is nothing to check a success by.
        let Err(error) = &sent else { return Ok(done) };
        let is_queued = |now: &Link| {
            now.last_preserved != link.last_preserved
                || now
                    .archives()
                    .into_iter()
                    .all(|state| *state == ArchiveState::Waiting)
        };
        let seen = now
            .as_ref()
            .map(|now| now.get(&link.id).is_some_and(is_queued).then_some(done));
        judge(Some(error), seen)
    };
    steps.iter().zip(checked).map(outcome).collect()
}

/// Uploads those of the files that the link lacks.
pub(super) async fn restore(run: &Run<'_>, ready: &Ready, pair: &FilesPair) -> Outcome {
    let mut missing = Vec::new();
    for file in pair
        .after
        .iter()
        .flatten()
        .filter(|file| file.format != FileFormat::Readable)
    {
        if !file.is_on(run.api, pair.id).await? {
            missing.push(file.clone());
        }
    }
    let Some(bin) = run.bin().filter(|_| !missing.is_empty()) else {
        return Ok(Done::default());
    };
    run.record(ready)?;
    let problems = files::restore(run.api, pair.id, bin, &missing).await;
    let problems = problems.map_err(|error| {
        Problem::from(error).becoming(Status::Unknown, "Some files may be back.")
    })?;
    let problem = Problem::new(Status::Failed, problems.join(" "));
    match problems.len() {
        all if all == missing.len() => Err(problem),
        some => Ok(Done {
            shortfall: (some > 0).then_some(problem),
            ..ready.step.change.clone().into()
        }),
    }
}
