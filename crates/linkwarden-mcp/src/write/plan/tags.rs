//! Planning tags: their spelling on links, their creation, and merges.

use std::collections::{BTreeSet, HashMap};

use mcp_kit::ToolError;

use super::{Item, Plan, Problem};
use crate::api::{Link, Record, Tag, TagId, TagSettings, UserId, Version};
use crate::library::fold::caseless;
use crate::library::tags::TagNames;
use crate::write::change::{Change, Ref, StepId};
use crate::write::input::hashtag;
use crate::write::stakes::Stake;
use crate::write::{Reader, Status};

/// Tags of the account's own that shall become one.
#[derive(Debug)]
pub(crate) struct TagMerge {
    pub tags: Vec<Tag>,
    /// Taken literally. It must have been looked up.
    pub into: String,
    /// What to tell the caller beside the outcome.
    pub note: Option<String>,
}

impl Plan {
    /// Takes note of existing tags. Any name that the plan uses and that is not among them is new.
    pub(crate) fn know_tags(&mut self, tags: impl IntoIterator<Item = Tag>) {
        for tag in tags {
            let namesakes = self.known_tags.entry(caseless(&tag.name)).or_default();
            if namesakes.iter().all(|known| known.id != tag.id) {
                namesakes.push(tag);
            }
        }
    }

    fn namesakes(&self, name: &str) -> &[Tag] {
        self.known_tags
            .get(&caseless(name))
            .map_or(&[], Vec::as_slice)
    }

    fn tag_of(&self, owner: UserId, name: &str) -> Option<&Tag> {
        self.namesakes(name)
            .iter()
            .find(|tag| tag.owner_id == owner && tag.name == name)
    }

    /// The account's tag with exactly this name.
    pub(crate) fn own_tag(&self, name: &str) -> Option<&Tag> {
        self.tag_of(self.me, name)
    }

    /// `name` without a hashtag's `#`, unless `owner` has a tag that is spelt with it.
    fn meant<'a>(&self, owner: UserId, name: &'a str) -> &'a str {
        let is_literal = self.namesakes(name).iter().any(|tag| tag.owner_id == owner);
        hashtag(name).filter(|_| !is_literal).unwrap_or(name)
    }

    /// The account's tag that a caller means by `name`, if there is one.
    pub(crate) fn resolve_tag(&self, name: &str) -> Result<Option<&Tag>, Problem> {
        let name = self.meant(self.me, name);
        match TagNames::new(self.namesakes(name))
            .candidates(self.me, name)
            .as_slice()
        {
            [] => Ok(None),
            [tag] => Ok(Some(tag)),
            several => {
                let names: Vec<_> = several.iter().map(|tag| &tag.name).collect();
                Err(Problem::invalid(format!(
                    "{name:?} fits the tags {names:?}. Give the exact spelling."
                )))
            }
        }
    }

    /// Plans to delete a tag of the account's own, with an item for it.
    pub(crate) fn delete_tag(&mut self, tag: Tag) {
        self.ask();
        self.report_change(
            Item::of(tag.id.0, Status::Deleted).named(&tag.name),
            Change::DeleteTag(tag),
        );
    }

    /// The tag `id`, of those that were read, if the account may rename, merge or delete it.
    pub(crate) fn own_among(&self, tags: &HashMap<TagId, Tag>, id: TagId) -> Result<Tag, Problem> {
        let tag = tags
            .get(&id)
            .ok_or_else(|| Problem::not_found(Record::Tag(id)))?;
        if tag.owner_id == self.me {
            return Ok(tag.clone());
        }
        Err(Problem::refused(format!(
            "Tag {} belongs to the owner of a shared collection, who alone can change it.",
            tag.id
        )))
    }

    /// The names under which `names` go on a link of `owner`, without making a twin in another letter case.
    pub(super) fn spell_tags(&mut self, owner: UserId, names: &[String]) -> BTreeSet<String> {
        let mut spell = |name: &String| {
            let name = self.meant(owner, name);
            let existing = TagNames::new(self.namesakes(name));
            if !existing.candidates(owner, name).is_empty() {
                return existing.spelling(owner, name);
            }
            self.new_spellings
                .entry((owner, caseless(name)))
                .or_insert_with(|| name.to_owned())
                .clone()
        };
        names.iter().map(&mut spell).collect()
    }

    /// Plans that the account has a tag with exactly this name and these settings.
    pub(crate) fn put_tag(&mut self, name: &str, settings: TagSettings) -> StepId {
        let before = self.own_tag(name).cloned();
        // A tag that has appeared since it was looked up must not have its settings cleared.
        let settings = Some(settings)
            .filter(|settings| before.is_some() || *settings != TagSettings::default());
        let step = self.push(Change::PutTag {
            name: name.to_owned(),
            before,
            settings,
        });
        self.planned_tags.insert(name.to_owned(), step);
        step
    }

    /// Decides how the new tags on links come to exist. Two requests that make one tag at the same
    /// moment collide in Linkwarden's database, so the account's own are made first, in one
    /// request. A lone update is quick, and makes them itself.
    pub(in crate::write) fn provide_tags(&mut self) {
        let needy: Vec<_> = (self.numbered())
            .filter_map(|(id, step)| {
                let (owner, had, wanted) = match &step.change {
                    Change::CreateLink(creation) => {
                        (creation.owner, &[][..], &creation.fields.tags)
                    }
                    Change::EditLink(edit) => {
                        (edit.owner, edit.before.tags.as_slice(), &edit.after.tags)
                    }
                    _ => return None,
                };
                let is_new = |name: &&String| {
                    had.iter().all(|tag| tag.name != **name) && self.tag_of(owner, name).is_none()
                };
                let new: Vec<_> = wanted
                    .iter()
                    .filter(|name| !name.trim().is_empty())
                    .filter(is_new)
                    .cloned()
                    .collect();
                (!new.is_empty()).then_some((
                    id,
                    owner,
                    matches!(step.change, Change::EditLink(_)),
                    new,
                ))
            })
            .collect();
        let is_lone_update =
            matches!(needy.as_slice(), [(_, _, true, _)]) && self.planned_tags.is_empty();
        for (id, owner, _, names) in needy {
            if owner == self.me && !is_lone_update {
                let makers: Vec<_> = names.into_iter().map(|name| self.tag_maker(name)).collect();
                self.require(id, makers);
                continue;
            }
            match self.steps.get_mut(id.0).map(|step| &mut step.change) {
                Some(Change::CreateLink(creation)) => creation.new_tags = names,
                Some(Change::EditLink(edit)) => edit.new_tags = names,
                _ => {}
            }
        }
    }

    fn tag_maker(&mut self, name: String) -> StepId {
        if let Some(step) = self.planned_tags.get(&name) {
            return *step;
        }
        let step = self.push_incidental(
            Change::PutTag {
                name: name.clone(),
                before: None,
                settings: None,
            },
            Vec::new(),
        );
        self.planned_tags.insert(name, step);
        step
    }

    /// Linkwarden's merge replaces the target by a tag without settings, and a crash before they
    /// were put back would lose them. So the target goes on each link, and then the sources go.
    fn merge_by_relinking(
        &mut self,
        sources: Vec<Tag>,
        target: &Tag,
        tagged: &[Link],
    ) -> Result<Vec<StepId>, Problem> {
        let mut reachable: HashMap<TagId, u32> = HashMap::new();
        let is_own = |link: &&Link| self.owner_of(Ref::Known(link.collection_id)) == Some(self.me);
        for tag in tagged.iter().filter(is_own).flat_map(|link| &link.tags) {
            *reachable.entry(tag.id).or_default() += 1;
        }
        for source in &sources {
            if reachable.get(&source.id).copied().unwrap_or(0) < source.link_count {
                return Err(Problem::refused(format!(
                    "Tag {} is on links in another account's collections, which only Linkwarden's \
                     own merge reaches, and that would drop the archive settings of tag {}. Clear \
                     them with create_tags, merge, and set them again.",
                    source.id, target.id
                )));
            }
        }
        let with_target = |plan: &Self, link: &Link| {
            let mut fields = plan.planned_fields(link);
            fields.tags.insert(target.name.clone());
            fields
        };
        tagged
            .iter()
            .try_for_each(|link| self.check_edit(link, &with_target(self, link)))?;
        let mut edits = Vec::new();
        let mut needs: HashMap<TagId, Vec<StepId>> = HashMap::new();
        for link in tagged {
            let edit = self.plan_edit(link, with_target(self, link), true)?;
            edits.push(edit);
            for tag in &link.tags {
                needs.entry(tag.id).or_default().push(edit);
            }
        }
        self.hazards.extend(Stake::of_merge(&sources, &target.name));
        let delete = |tag: Tag| {
            let needs = needs.remove(&tag.id).unwrap_or_default();
            self.push_after(Change::DeleteTag(tag), needs)
        };
        let deletions: Vec<_> = sources.into_iter().map(delete).collect();
        Ok([deletions, edits].concat())
    }
}

impl Reader<'_> {
    /// Plans the merges, which must not share a tag, with an item for each.
    pub(crate) async fn plan_merges(
        &self,
        plan: &mut Plan,
        merges: Vec<TagMerge>,
    ) -> Result<(), ToolError> {
        for TagMerge {
            tags: mut sources,
            into,
            note,
        } in merges
        {
            let target = plan.own_tag(&into).cloned();
            sources.retain(|tag| tag.name != into);
            let item = Item {
                note,
                ..Item::new(Status::Merged).named(&into)
            };
            let item = match (target, sources.as_slice()) {
                (Some(target), []) => Item {
                    id: Some(target.id.0),
                    status: Status::Unchanged,
                    ..item
                },
                (None, []) => {
                    item.failing(Problem::missing("None of the tags to merge was found."))
                }
                (None, [tag]) => Item {
                    status: Status::Renamed,
                    ..item
                }
                .by([plan.push(Change::RenameTag {
                    tag: tag.clone(),
                    name: into,
                })]),
                (Some(target), _) if target.settings != TagSettings::default() => {
                    let tagged = self
                        .links_tagged(&sources.iter().collect::<Vec<_>>(), plan.tree.link_count())
                        .await?;
                    let item = Item {
                        id: Some(target.id.0),
                        ..item
                    };
                    match plan.merge_by_relinking(sources, &target, &tagged) {
                        Ok(steps) => item.by(steps),
                        Err(problem) => item.failing(problem),
                    }
                }
                (target, _) => {
                    self.api
                        .require(Version::TAG_BATCHES, "Merging tags")
                        .await?;
                    item.by([plan.push(Change::MergeTags {
                        sources,
                        target,
                        name: into,
                    })])
                }
            };
            plan.report(item);
        }
        Ok(())
    }
}
