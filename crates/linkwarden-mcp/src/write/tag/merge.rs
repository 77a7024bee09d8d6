//! Planning merges of tags, and listing the links of tags that go.

use std::collections::{BTreeSet, HashMap, HashSet};

use futures_util::future::try_join_all;

use super::plan::removal;
use crate::api::{
    ApiError, Condition, Link, LinkFilter, LinkId, REQUESTS_AT_ONCE, Tag, TagId, TagSettings,
    USUAL_PAGE, Version,
};
use crate::history::change::{Change, Pair, TagState};
use crate::write::plan::{Item, Plan, Role, StepId};
use crate::write::session::Session;
use crate::write::status::{Problem, Status};

/// Where the links of the tags that go take more pages, a question goes by their number alone.
const PAGES_FOR_A_QUESTION: usize = 20;

/// Tags of the account's own that shall become one.
#[derive(Debug)]
pub(crate) struct TagMerge {
    pub tags: Vec<Tag>,
    /// Taken literally. It must have been looked up.
    pub into: String,
    /// What to tell the caller beside the outcome.
    pub note: Option<String>,
}

impl Session<'_> {
    /// A plan for tags that may go, and those of them that exist. The links of a few are listed in
    /// the same round.
    pub async fn plan_for_tags(
        &self,
        ids: &[TagId],
    ) -> Result<(Plan, HashMap<TagId, Tag>), ApiError> {
        let listed = if ids.len() <= REQUESTS_AT_ONCE {
            ids
        } else {
            &[]
        };
        let filters = listed
            .iter()
            .map(|id| LinkFilter::meeting(Condition::Tag(*id)))
            .collect();
        let (mut plan, tags, links, _) = tokio::try_join!(
            self.plan(),
            self.tags(ids),
            self.links_of(filters),
            self.api.version()
        )?;
        plan.know_tagged(listed, links);
        Ok((plan, tags))
    }

    /// Plans the merges, which must not share a tag, with an item for each.
    pub async fn plan_merges(
        &self,
        plan: &mut Plan,
        mut merges: Vec<TagMerge>,
    ) -> Result<(), ApiError> {
        let has_route = merges.is_empty() || self.api.is_at_least(Version::TAG_BATCHES).await?;
        // Linkwarden's merge replaces the target by a tag without settings.
        let relinks = |plan: &Plan, into: &str| {
            !has_route
                || plan
                    .own_tag(into)
                    .is_some_and(|tag| tag.settings != TagSettings::default())
        };
        let mut relinked = Vec::new();
        for merge in &mut merges {
            merge.tags.retain(|tag| tag.name != merge.into);
            relinked.extend(
                merge
                    .tags
                    .iter()
                    .filter(|_| relinks(plan, &merge.into))
                    .cloned(),
            );
        }
        self.list_links(plan, &relinked).await?;

        for TagMerge {
            tags: sources,
            into,
            note,
        } in merges
        {
            let target = plan.own_tag(&into).cloned();
            let item = Item {
                note,
                ..Item::new(Status::Merged).named(&into)
            };
            let kept = Item {
                id: target.as_ref().map(|tag| tag.id.0),
                ..item.clone()
            };
            let item = match (&target, sources.as_slice()) {
                (Some(_), []) => Item {
                    status: Status::Unchanged,
                    ..kept
                },
                (None, []) => item.failing(Problem::new(
                    Status::NotFound,
                    "None of the tags to merge was found.",
                )),
                (None, [tag]) => Item {
                    status: Status::Renamed,
                    ..item
                }
                .by([plan.rename_tag(tag, &into)]),
                _ if relinks(plan, &into) => match plan.merge_by_relinking(&sources, &into) {
                    Ok(steps) => kept.by(steps),
                    Err(problem) => kept.failing(problem),
                },
                _ => {
                    let id = target
                        .as_ref()
                        .map_or_else(|| TagId(plan.placeholder()), |tag| tag.id);
                    let after = TagState::new(&into, TagSettings::default());
                    let change = Change::Tag(Pair::new(
                        id,
                        target.as_ref().map(TagState::of),
                        Some(after),
                    ));
                    let implied = sources.iter().map(removal).collect();
                    item.by([plan.push_as(Role::MergingInto(into), change, implied)])
                }
            };
            plan.items.push(item);
        }
        Ok(())
    }

    /// Fills in the links of the tags that the plan deletes, which nothing will tell afterwards.
    /// Where that takes long, it waits for the yes.
    pub(in crate::write) async fn fill_in_tagged_links(
        &self,
        plan: &mut Plan,
    ) -> Result<(), ApiError> {
        if self.shown.is_some() || plan.compares_tagged_links() {
            self.list_links(plan, &plan.deleted_tags()).await?;
            plan.fill_in_links();
        }
        Ok(())
    }

    async fn list_links(&self, plan: &mut Plan, tags: &[Tag]) -> Result<(), ApiError> {
        let unlisted: Vec<_> = tags
            .iter()
            .filter(|tag| !plan.tagged.contains_key(&tag.id))
            .cloned()
            .collect();
        let (by_tag, of_library) = plan.pages_to_read(&unlisted);
        // Pages of one list come one after another, and those of different lists side by side.
        let filters = match by_tag > of_library * REQUESTS_AT_ONCE {
            true => vec![LinkFilter::default()],
            false => (unlisted.iter().filter(|tag| tag.link_count > 0))
                .map(|tag| LinkFilter::meeting(Condition::Tag(tag.id)))
                .collect(),
        };
        let links = self.links_of(filters).await?;
        plan.know_tagged(
            &unlisted.iter().map(|tag| tag.id).collect::<Vec<_>>(),
            links,
        );
        Ok(())
    }

    async fn links_of(&self, filters: Vec<LinkFilter>) -> Result<Vec<Link>, ApiError> {
        let lists = try_join_all(
            filters
                .into_iter()
                .map(|filter| self.api.links(filter).all()),
        );
        Ok(lists.await?.into_iter().flatten().collect())
    }
}

impl Plan {
    /// Takes note of those of `links` that have one of `tags`, and lie where the account can edit
    /// its own tags.
    fn know_tagged(&mut self, tags: &[TagId], links: Vec<Link>) {
        let tags: HashSet<_> = tags.iter().collect();
        self.tagged
            .extend(tags.iter().map(|id| (**id, BTreeSet::new())));
        for link in links {
            let mut is_wanted = false;
            for tag in link.tags.iter().filter(|tag| tags.contains(&tag.id)) {
                is_wanted = self.owner_of(link.collection_id) == Some(self.me);
                self.tagged
                    .entry(tag.id)
                    .or_default()
                    .extend(is_wanted.then_some(link.id));
            }
            if is_wanted {
                self.links.entry(link.id).or_insert(link);
            }
        }
    }

    fn deleted_tags(&self) -> Vec<Tag> {
        let steps = self.steps.iter().filter(|step| step.role != Role::IfUnused);
        let tags = steps
            .flat_map(|step| step.changes())
            .filter_map(|change| match change {
                Change::Tag(Pair {
                    before: Some(before),
                    after: None,
                    ..
                }) => self.own_tag(&before.name),
                _ => None,
            });
        tags.cloned().collect()
    }

    /// Whether the links of the tags that go are few enough to list for the question.
    pub(in crate::write) fn compares_tagged_links(&self) -> bool {
        let (by_tag, of_library) = self.pages_to_read(&self.deleted_tags());
        by_tag.min(of_library) <= PAGES_FOR_A_QUESTION
    }

    /// How many pages the tags' own lists have, and how many the library's has.
    fn pages_to_read(&self, tags: &[Tag]) -> (usize, usize) {
        let used = tags.iter().filter(|tag| tag.link_count > 0);
        let by_tag = used
            .map(|tag| (tag.link_count / USUAL_PAGE) as usize + 1)
            .sum();
        (by_tag, self.tree.link_count() / USUAL_PAGE as usize + 1)
    }

    fn fill_in_links(&mut self) {
        for step in &mut self.steps {
            let mut absorbed = BTreeSet::new();
            for change in step.implied.iter_mut().chain([&mut step.change]) {
                match change {
                    Change::Tag(Pair {
                        id,
                        before: Some(before),
                        after: None,
                    }) => {
                        before.links = self.tagged.get(id).cloned().unwrap_or_default();
                        absorbed.extend(&before.links);
                    }
                    // The target of a merge, which comes after its sources.
                    Change::Tag(Pair {
                        id,
                        before,
                        after: Some(after),
                    }) if !absorbed.is_empty() => {
                        let has_it = |link: &&LinkId| {
                            self.links
                                .get(link)
                                .is_some_and(|link| link.tags.iter().any(|tag| tag.id == *id))
                        };
                        if let Some(before) = before {
                            before.links = absorbed.iter().filter(has_it).copied().collect();
                        }
                        after.links.clone_from(&absorbed);
                    }
                    _ => {}
                }
            }
        }
    }

    /// Puts the target on each link, and then deletes the sources.
    fn merge_by_relinking(&mut self, sources: &[Tag], into: &str) -> Result<Vec<StepId>, Problem> {
        let links_of =
            |plan: &Self, tag: &Tag| plan.tagged.get(&tag.id).cloned().unwrap_or_default();
        let with_target = |plan: &Self, link| {
            let mut fields = plan.planned_fields(link)?;
            fields.tags.insert(into.to_owned());
            plan.check_edit(link, &fields).map(|()| fields)
        };
        for source in sources {
            let links = links_of(self, source);
            if links.len() < source.link_count as usize {
                return Err(Problem::refused(format!(
                    "Tag {} is on links in another account's collections, which only Linkwarden's \
                     own merge reaches. That needs 2.13.0, and drops the target's archive settings: \
                     clear any with create_tags, merge, and set them again.",
                    source.id
                )));
            }
            links
                .into_iter()
                .try_for_each(|link| with_target(self, link).map(drop))?;
        }
        let role = Role::MergingInto(into.to_owned());
        let mut steps = vec![
            self.put_tag(
                into,
                self.own_tag(into)
                    .map(|tag| tag.settings)
                    .unwrap_or_default(),
            ),
        ];
        for source in sources {
            let mut edits = Vec::new();
            for link in links_of(self, source) {
                edits.push(self.set_fields(link, with_target(self, link)?)?);
            }
            let deletion = self.push(removal(source));
            self.require(
                deletion,
                steps
                    .first()
                    .into_iter()
                    .chain(&edits)
                    .copied()
                    .collect::<Vec<_>>(),
            );
            steps.extend(edits.into_iter().chain([deletion]));
        }
        for &step in &steps {
            self.steps
                .get_mut(step)
                .into_iter()
                .for_each(|step| step.role = role.clone());
        }
        Ok(steps)
    }
}
