//! `organize_tags`.

use std::collections::HashMap;

use mcp_kit::{Spec, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::{Tag, TagId};
use crate::write::flow::WriteTool;
use crate::write::input::{self, SHORT};
use crate::write::plan::{Item, Plan};
use crate::write::report::BatchReport;
use crate::write::session::Session;
use crate::write::status::{Problem, Status};
use crate::write::tag::merge::TagMerge;

pub(crate) struct OrganizeTags;

#[derive(Debug, Deserialize, JsonSchema)]
pub(crate) struct Input {
    /// One name in `from` and a new name in `into` is a rename
    #[serde(default)]
    #[schemars(length(max = 2000))]
    merges: Vec<Merge>,
    /// Names of tags to delete
    #[serde(default)]
    #[schemars(length(max = 10000))]
    delete: Vec<String>,
    /// Also delete every tag that is on at most this many links and in no merge; 0 deletes the unused
    #[schemars(range(min = 0, max = i32::MAX), transform = mcp_kit::empty_counts)]
    delete_max_links: Option<u32>,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct Merge {
    /// Tag names
    #[schemars(length(min = 1, max = 200))]
    from: Vec<String>,
    /// The exact name to end with, new or existing
    into: String,
}

impl WriteTool for OrganizeTags {
    type Input = Input;
    type Output = BatchReport;
    const SPEC: Spec = Spec::write(
        "organize_tags",
        "Merge, rename and delete tags",
        "Merge, rename and delete any number of tags by name, under one approval. A tag may have \
         only one fate, so write a chain (a into b, b into c) as one merge. A tag that is merged \
         into keeps its links and archive settings.",
    )
    .destructive()
    .idempotent()
    .extra();

    async fn plan(session: &Session<'_>, input: &Input) -> Result<Plan, ToolError> {
        if input.merges.is_empty() && input.delete.is_empty() && input.delete_max_links.is_none() {
            return Err(ToolError::argument(
                "Give `merges`, `delete` or `delete_max_links`. A 0 counts only if the unused arguments are left out.",
            ));
        }
        let in_merges = input
            .merges
            .iter()
            .flat_map(|merge| merge.from.iter().chain([&merge.into]));
        let names: Vec<_> = in_merges.chain(&input.delete).cloned().collect();
        let tags = async {
            match input.delete_max_links {
                Some(_) => session.api.all_tags("").await,
                None => session.tags_named(&names).await,
            }
        };
        let (mut plan, tags, _) = tokio::try_join!(session.plan(), tags, session.api.version())?;
        plan.know_tags(tags.iter().cloned());

        let mut fates = Fates::default();
        let merges = resolve_merges(&plan, &input.merges, &mut fates)?;
        session.plan_merges(&mut plan, merges).await?;
        for name in &input.delete {
            match plan.resolve_tag(name)?.cloned() {
                Some(tag) if fates.assign(&tag, None)? => plan.delete_tag(&tag),
                Some(_) => {}
                None => plan
                    .items
                    .push(Item::new(Status::Deleted).named(name).failing(Problem::new(
                        Status::NotFound,
                        "This account has no such tag.",
                    ))),
            }
        }
        for tag in tags {
            let is_rare = input
                .delete_max_links
                .is_some_and(|most| tag.link_count <= most);
            if is_rare && tag.owner_id == plan.me && !fates.0.contains_key(&tag.id) {
                plan.delete_tag(&tag);
            }
        }
        Ok(plan)
    }
}

/// The name that each tag ends with, or `None` for one that is deleted.
#[derive(Default)]
struct Fates(HashMap<TagId, Option<String>>);

impl Fates {
    /// Whether this is the first mention of `tag`. A second fate for it is an error.
    fn assign(&mut self, tag: &Tag, name: Option<&str>) -> Result<bool, Problem> {
        let fate = name.map(str::to_owned);
        match self.0.insert(tag.id, fate.clone()) {
            Some(other) if other != fate => {
                let words = |fate: Option<String>| {
                    fate.map_or("be deleted".to_owned(), |name| format!("end as {name:?}"))
                };
                Err(Problem::invalid(format!(
                    "The tag {:?} cannot both {} and {}.",
                    tag.name,
                    words(other),
                    words(fate)
                )))
            }
            earlier => Ok(earlier.is_none()),
        }
    }
}

/// The merges by tag, with those that share a target as one.
fn resolve_merges(
    plan: &Plan,
    given: &[Merge],
    fates: &mut Fates,
) -> Result<Vec<TagMerge>, Problem> {
    let mut merges: Vec<(String, Vec<Tag>, Vec<&String>)> = Vec::new();
    for merge in given {
        let into = input::name("into", &merge.into, SHORT)?;
        if let Some(target) = plan.own_tag(&into) {
            fates.assign(target, Some(&into))?;
        }
        let (mut tags, mut unknown) = (Vec::new(), Vec::new());
        for name in &merge.from {
            match plan.resolve_tag(name)? {
                Some(tag) if fates.assign(tag, Some(&into))? => tags.push(tag.clone()),
                Some(_) => {}
                None => unknown.push(name),
            }
        }
        match merges.iter_mut().find(|(name, ..)| *name == into) {
            Some((_, all_tags, all_unknown)) => {
                all_tags.append(&mut tags);
                all_unknown.append(&mut unknown);
            }
            None => merges.push((into, tags, unknown)),
        }
    }
    let with_note = |(into, tags, unknown): (_, _, Vec<_>)| TagMerge {
        tags,
        into,
        note: (!unknown.is_empty()).then(|| format!("Not found: {unknown:?}.")),
    };
    Ok(merges.into_iter().map(with_note).collect())
}
