//! `linkwarden-mcp import`.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::Itertools;
use mcp_kit::{Command, Effect, Question, Shell, ToolError, Undo, offload, scaled};

use super::cancel::unless_cancelled;
use crate::api::{Api, ApiError};
use crate::library::language::count;
use crate::service::Linkwarden;
use crate::sync::Touched;
use crate::transfer::DEADLINE;
use crate::transfer::dates::DateOrder;
use crate::transfer::files::{FileFormat, HTML_UPLOADS};
use crate::transfer::import::{self, Existing, Outcome, Plan, Source};
use crate::transfer::temporary;
use crate::write::recording::Recording;

const EXAMPLES: usize = 5;

pub(crate) struct Import;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// A backup's folder, an export, a bookmarks file, CSV, a list of URLs, or a PDF
    path: PathBuf,
    /// How to read a date such as 01/02/2024, where no other date in the file tells
    #[arg(long, value_name = "ORDER", ignore_case = true)]
    date_order: Option<DateOrder>,
}

impl Command for Import {
    type Service = Linkwarden;
    type Args = Args;
    const NAME: &'static str = "import";
    const ABOUT: &'static str = "Add the links of a backup or a file that are not saved yet";
    const TOOLS: &'static [&'static str] = &["create_link", "save_links"];

    async fn run(service: &Arc<Linkwarden>, args: Args, shell: &Shell) -> Result<(), ToolError> {
        let (api, call) = (&service.api.within(scaled(DEADLINE)), shell.call());
        let name = Question::name(&args.path.to_string_lossy());
        let source = offload(usize::MAX, move || {
            import::read(&args.path, args.date_order)
        })
        .await;
        let mut source = source.map_err(ToolError::new)?;
        leave_out_refused_files(api, &mut source).await?;
        for line in source.rejected.iter().chain(&source.notes) {
            shell.warn(line);
        }
        if source.contents.links.is_empty() && source.account.is_none() {
            return Err(ToolError::new(format!(
                "{name} holds no link that can be imported."
            )));
        }

        let mut existing = unless_cancelled(call, Existing::read(api, call)).await??;
        if existing.has_leftovers() {
            let _turn = unless_cancelled(call, service.data.write_lock().acquire()).await?;
            temporary::clear(api).await?;
            existing = existing.renewed(api).await?;
        }
        source.spell_tags(&existing.tags);
        let shown = unless_cancelled(call, Plan::new(api, &source, &existing)).await??;
        if shown.is_empty() {
            shell.print(format!("Nothing to import.{}", left_out(&source, &shown)));
            return Ok(());
        }
        tools_for(&shown).try_for_each(|tool| shell.require(tool))?;
        let approval = shell
            .ask(question(&name, &source, &shown, undo(service, &shown)))
            .await?;

        let summary = format!("Import {} from a file.", count(shown.links.len(), "link"));
        let recording = Recording::start(service, call, Self::NAME, summary).await?;
        // Another import may have run while the question was open.
        let existing = existing.renewed(api).await?;
        let plan = Plan::new(api, &source, &existing).await?;
        if plan.shared_links > shown.shared_links
            || plan.collections.len() > shown.collections.len()
        {
            return Err(ToolError::new(
                "The collections have changed meanwhile. Run this again.",
            ));
        }
        let outcome =
            import::load(api, &source, &existing, &plan, call, &recording, approval).await;
        let change_id = recording.finish(outcome.stopped.is_none());
        let change_id = change_id.inspect_err(|error| shell.warn(error.message()));
        let added_to: Vec<_> = plan.additions.iter().map(|addition| addition.id).collect();
        let touched = Touched {
            links: added_to.clone(),
            highlights: added_to,
            ..Touched::default()
        };
        service.library.changed(touched).await;
        report(shell, &source, &plan, outcome, change_id.ok().flatten())
    }
}

/// Takes out the files that Linkwarden would refuse, so that they are named before the question.
async fn leave_out_refused_files(api: &Api, source: &mut Source) -> Result<(), ApiError> {
    if source
        .contents
        .links
        .iter()
        .all(|link| link.files.is_empty())
    {
        return Ok(());
    }
    let (limit, takes_html) = tokio::try_join!(api.upload_limit(), api.is_at_least(HTML_UPLOADS))?;
    for mut link in std::mem::take(&mut source.contents.links) {
        for file in std::mem::take(&mut link.files) {
            let reason = match file.format {
                FileFormat::Readable => continue,
                FileFormat::Html if !takes_html => "needs Linkwarden 2.12 or later".to_owned(),
                _ if file.bytes > limit => format!(
                    "is over the upload limit of {} MB, which Linkwarden's NEXT_PUBLIC_MAX_FILE_BUFFER sets",
                    limit >> 20
                ),
                _ if !file.is_in(&source.folder).await => "is missing or damaged".to_owned(),
                _ => {
                    link.files.push(file);
                    continue;
                }
            };
            let (label, noun) = (source.label(&link), file.format.noun());
            (source.notes).push(format!("{label}: Its {noun} is left out. It {reason}."));
        }
        // A PDF is nothing without its file.
        if source.account.is_some() || !link.files.is_empty() {
            source.contents.links.push(link);
        }
    }
    Ok(())
}

fn highlights(plan: &Plan<'_>) -> usize {
    let of_new_links = plan.links.iter().map(|link| link.highlights.len());
    of_new_links
        .chain(plan.additions.iter().map(|more| more.highlights.len()))
        .sum()
}

/// The tools that do what the plan does, beyond saving links.
fn tools_for(plan: &Plan<'_>) -> impl Iterator<Item = &'static str> + use<> {
    let tools = [
        ("create_collection", !plan.collections.is_empty()),
        (
            "update_collection",
            plan.collections.iter().any(|c| c.is_shared()),
        ),
        (
            "create_tags",
            plan.tags
                .values()
                .any(|settings| *settings != Default::default()),
        ),
        ("set_link_pinned", plan.links.iter().any(|link| link.pinned)),
        ("create_highlight", highlights(plan) > 0),
        ("create_rss_subscription", !plan.feeds.is_empty()),
    ];
    tools
        .into_iter()
        .filter_map(|(tool, is_needed)| is_needed.then_some(tool))
}

/// Such as `2 links, 1 tag`.
fn listed<const N: usize>(counts: [(usize, &str); N]) -> String {
    let some = counts.into_iter().filter(|(number, _)| *number > 0);
    some.map(|(number, noun)| count(number, noun)).join(", ")
}

fn left_out(source: &Source, plan: &Plan<'_>) -> String {
    let mut text = String::new();
    if plan.skipped > 0 {
        text += &format!(
            " Saved already, or in the file twice: {}.",
            count(plan.skipped, "link")
        );
    }
    if !source.rejected.is_empty() {
        text += &format!(" Cannot be taken: {}.", count(source.rejected.len(), "row"));
    }
    text
}

fn undo(service: &Linkwarden, plan: &Plan<'_>) -> Undo {
    if service.data.root().is_none() {
        return Undo::Impossible;
    }
    let mut promise = "`linkwarden-mcp undo` takes it back.".to_owned();
    if plan.additions.iter().any(|more| !more.files.is_empty()) {
        promise += " Files that are added to links that are there already stay.";
    }
    if !plan.feeds.is_empty() {
        promise += " New items of a feed stay.";
    }
    Undo::Possible(promise)
}

fn question(name: &str, source: &Source, plan: &Plan<'_>, undo: Undo) -> Question {
    let added_files: usize = plan.additions.iter().map(|more| more.files.len()).sum();
    let files = plan
        .links
        .iter()
        .map(|link| link.files.len())
        .sum::<usize>()
        + added_files;
    let mut action = format!(
        "Import from {name}: {}.",
        listed([
            (plan.links.len(), "link"),
            (plan.collections.len(), "new collection"),
            (plan.tags.len(), "new tag"),
            (highlights(plan), "highlight"),
            (files, "file"),
            (plan.feeds.len(), "feed"),
        ])
    );
    action += &left_out(source, plan);
    let public = plan.collections.iter().filter(|c| c.public).count();
    let members = plan.collections.iter().flat_map(|c| &c.members);
    let members = members
        .filter_map(|member| member.username.as_deref())
        .unique();
    let members = members.map(Question::name).join(", ");
    let sentences = [
        (
            plan.shared_links > 0,
            format!(" Others will see {}.", count(plan.shared_links, "link")),
        ),
        (
            public > 0,
            format!(" {} will be public.", count(public, "collection")),
        ),
        (
            !members.is_empty(),
            format!(" Collections will be shared with {members}."),
        ),
        (
            plan.unknown_members > 0,
            format!(
                " Not found on this instance, and left out: {}.",
                count(plan.unknown_members, "member")
            ),
        ),
    ];
    action.extend(
        sentences
            .into_iter()
            .filter_map(|(holds, sentence)| holds.then_some(sentence)),
    );
    let examples = plan
        .links
        .iter()
        .take(EXAMPLES)
        .map(|link| match &link.url {
            Some(url) if link.name.is_empty() => url,
            _ => &link.name,
        });
    Question::new(action, undo).quoting(examples)
}

fn report(
    shell: &Shell,
    source: &Source,
    plan: &Plan<'_>,
    outcome: Outcome,
    change_id: Option<u32>,
) -> Result<(), ToolError> {
    outcome.failures.iter().for_each(|line| shell.warn(line));
    let made = listed([
        (outcome.links, "link"),
        (outcome.collections, "collection"),
        (outcome.tags, "tag"),
        (outcome.highlights, "highlight"),
        (outcome.feeds, "feed"),
    ]);
    let mut summary = format!(
        "Imported {}.",
        if made.is_empty() { "no links" } else { &made }
    );
    if outcome.completed > 0 {
        summary += &format!(
            " Added the missing files of {}.",
            count(outcome.completed, "link")
        );
    }
    shell.print(summary + &left_out(source, plan));
    if let Some(id) = change_id {
        shell.print(format!("To take it back: linkwarden-mcp undo {id}"));
    }

    let cause = match (outcome.stopped, outcome.failures.len()) {
        (Some(cause), _) => format!(
            "The import stopped after {} of {} links. {cause}",
            outcome.links,
            plan.links.len()
        ),
        (None, 0) => return Ok(()),
        (None, failures) => format!("The import had {}.", count(failures, "failure")),
    };
    let effect = match (
        made.is_empty() && outcome.completed == 0,
        outcome.is_uncertain,
    ) {
        (false, _) => Effect::Changed,
        (true, true) => Effect::Unknown,
        (true, false) => Effect::Unchanged,
    };
    Err(ToolError::new(cause)
        .and("Running it again adds only what is missing.")
        .with_effect(effect))
}
