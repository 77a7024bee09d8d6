//! Planning tags: their spelling on links, creation and deletion, their stakes and the way back.

use std::collections::{BTreeSet, HashMap};

use crate::api::{LinkFields, LinkId, Record, Tag, TagId, TagSettings, UserId};
use crate::history::change::{Change, Pair, TagPair, TagState};
use crate::library::fold::caseless;
use crate::library::language::count;
use crate::library::tags::TagNames;
use crate::write::input::hashtag;
use crate::write::link::edit::overlong;
use crate::write::merge::merge;
use crate::write::plan::{Item, Plan, Role, Step, StepId};
use crate::write::stake::{Kind, Stake};
use crate::write::status::{Problem, Status};

impl Plan {
    /// `name` without a hashtag's `#`, unless `owner` has a tag that is spelt with it.
    fn meant<'a>(&self, owner: UserId, name: &'a str) -> &'a str {
        let is_literal = self.namesakes(name).iter().any(|tag| tag.owner_id == owner);
        hashtag(name).filter(|_| !is_literal).unwrap_or(name)
    }

    /// The account's tag that a caller means by `name`, if there is one.
    pub fn resolve_tag(&self, name: &str) -> Result<Option<&Tag>, Problem> {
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

    /// The tag `id`, of those that were read, if the account may rename, merge or delete it.
    pub fn own_among(&mut self, tags: &HashMap<TagId, Tag>, id: TagId) -> Result<Tag, Problem> {
        let tag = tags
            .get(&id)
            .ok_or_else(|| Problem::not_found(Record::Tag(id)))?;
        if tag.owner_id != self.me {
            return Err(Problem::refused(format!(
                "Tag {id} belongs to the owner of a shared collection, who alone can change it."
            )));
        }
        self.know_tags([tag.clone()]);
        Ok(tag.clone())
    }

    /// The names under which `names` go on a link of `owner`, without making a twin in another
    /// letter case.
    pub(in crate::write) fn spell_tags(
        &mut self,
        owner: UserId,
        names: &[String],
    ) -> BTreeSet<String> {
        let spell = |name: &String| {
            let name = self.meant(owner, name);
            let existing = TagNames::new(self.namesakes(name));
            if !existing.candidates(owner, name).is_empty() {
                return existing.spelling(owner, name);
            }
            let first = self.new_spellings.entry((owner, caseless(name)));
            first.or_insert_with(|| name.to_owned()).clone()
        };
        names.iter().map(spell).collect()
    }

    /// Plans that the account has a tag with exactly this name and these settings.
    pub fn put_tag(&mut self, name: &str, settings: TagSettings) -> StepId {
        let after = TagState::new(name, settings);
        let pair = match self.own_tag(name) {
            Some(tag) => Pair::edited(tag.id, TagState::of(tag), after),
            None => Pair::created(TagId(self.placeholder()), after),
        };
        self.push(Change::Tag(pair))
    }

    pub fn rename_tag(&mut self, tag: &Tag, name: &str) -> StepId {
        let after = TagState::new(name, tag.settings);
        self.push(Change::Tag(Pair::edited(tag.id, TagState::of(tag), after)))
    }

    /// Plans to delete a tag of the account's own, with an item for it.
    pub fn delete_tag(&mut self, tag: &Tag) {
        self.report_change(
            Item::of(tag.id.0, Status::Deleted).named(&tag.name),
            removal(tag),
        );
    }

    /// Decides how the new tags on links come to exist. Two requests that make one tag at the same
    /// moment collide in Linkwarden's database, so the account's own are made first, in one
    /// request. A lone link makes its own, and so does the first to name another account's.
    pub(in crate::write) fn provide_tags(&mut self) {
        let mut makers: HashMap<(UserId, String), StepId> = HashMap::new();
        let mut needy = Vec::new();
        for (id, step) in self.steps.iter().enumerate() {
            match &step.change {
                Change::Tag(Pair {
                    after: Some(tag), ..
                }) => drop(makers.insert((self.me, tag.name.clone()), id)),
                Change::Link(Pair {
                    before,
                    after: Some(after),
                    ..
                }) => {
                    let home = before.as_ref().unwrap_or(after).fields.collection;
                    let owner = self.owner_of(home).unwrap_or(self.me);
                    let had = |name: &String| {
                        before
                            .as_ref()
                            .is_some_and(|state| state.fields.tags.contains(name))
                    };
                    let new = after.fields.tags.iter().filter(|name| {
                        !name.trim().is_empty() && !had(name) && self.tag_of(owner, name).is_none()
                    });
                    needy.extend(new.map(|name| (id, owner, name.clone())));
                }
                _ => {}
            }
        }
        let is_lone = self.link_steps.len() == 1;
        for (id, owner, name) in needy {
            let is_own = owner == self.me;
            if let Some(&maker) = makers.get(&(owner, name.clone())) {
                self.require(id, is_own.then_some(maker));
                continue;
            }
            let state = TagState::new(&name, TagSettings::default());
            let creation = Change::Tag(Pair::created(TagId(self.placeholder()), state));
            if is_own && !is_lone {
                let maker = self.push_as(Role::Prerequisite, creation, Vec::new());
                makers.insert((owner, name), maker);
                self.require(id, [maker]);
            } else if let Some(step) = self.steps.get_mut(id) {
                makers.insert((owner, name), id);
                step.role = Role::MakesTags;
                step.implied.extend(is_own.then_some(creation));
            }
        }
    }
}

/// The deletion of a tag. Its links are filled in once they are listed.
pub(in crate::write) fn removal(tag: &Tag) -> Change {
    Change::Tag(Pair::deleted(tag.id, TagState::of(tag)))
}

/// With `compares_links`, a tag that has gone from one link to another is asked about again.
pub(in crate::write) fn stakes(
    plan: &Plan,
    step: &Step,
    pair: &TagPair,
    compares_links: bool,
) -> Vec<Stake> {
    let Some(before) = &pair.before else {
        let is_made = !matches!(step.role, Role::MergingInto(_));
        let names = pair.each().filter(|_| is_made).map(|after| &after.name);
        return names
            .map(|name| Stake::new(Kind::CreateTag, None, name).covering([name]))
            .collect();
    };
    let links = plan.own_tag(&before.name).map_or(0, |tag| tag.link_count);
    let stake = |kind| Stake::new(kind, Some(pair.id.0), &before.name).covering([&before.name]);
    let lost = match (&pair.after, &step.role) {
        (Some(_), Role::MergingInto(_)) => return Vec::new(),
        (Some(after), _) if after.name != before.name => {
            return vec![stake(Kind::RenameTag).with([&after.name]).on_links(links)];
        }
        (Some(_), _) => return vec![stake(Kind::ChangeTagSettings).covering([before.settings])],
        (None, Role::IfUnused) => return vec![stake(Kind::DeleteUnusedTag)],
        (None, Role::MergingInto(name)) => stake(Kind::MergeTag).with([name]),
        (None, _) => stake(Kind::DeleteTag),
    };
    let mut stakes = vec![
        lost.on_links(links)
            .covering(before.links.iter().filter(|_| compares_links)),
    ];
    if before.settings != TagSettings::default() {
        stakes.push(stake(Kind::LoseTagSettings).covering([before.settings]));
    }
    let is_overlong = |id: &LinkId| {
        plan.link(*id)
            .is_ok_and(|link| overlong(&LinkFields::of(link)).is_some())
    };
    if !compares_links || before.links.iter().any(is_overlong) {
        stakes.push(Stake::loss("Any link whose title or description is over Linkwarden's limit gets its tags back only once that is shortened."));
    }
    if !compares_links || before.links.len() < links as usize {
        stakes.push(Stake::loss(
            "Any links in other accounts' collections do not get their tags back.",
        ));
    }
    stakes
}

/// Plans the way back from a change, as part of `item`.
pub(in crate::write) fn revert(
    plan: &mut Plan,
    pair: &TagPair,
    item: &mut Item,
) -> Result<(), Problem> {
    let Some(last) = pair.each().last() else {
        return Ok(());
    };
    // A tag's id says little, since merges change it.
    (item.id, item.name) = (None, pair.each().next().map(|state| state.name.clone()));
    let now = plan.own_tag(&last.name).cloned();
    match (pair.states(), &now) {
        ((None, _), None) => return Ok(()),
        ((None, Some(made)), Some(now)) if made.settings == now.settings => {
            item.steps
                .push(plan.push_as(Role::IfUnused, removal(now), Vec::new()));
        }
        ((None, _), Some(_)) => {
            item.problem = Some(Problem::new(
                Status::Kept,
                "Its settings were changed since.",
            ))
        }
        ((Some(deleted), None), None) => {
            let state = TagState::new(&deleted.name, deleted.settings);
            let id = TagId(plan.placeholder());
            item.steps
                .push(plan.push(Change::Tag(Pair::created(id, state))));
        }
        ((Some(_), None), Some(_)) => {}
        ((Some(before), Some(_)), None)
            if plan
                .own_tag(&before.name)
                .is_some_and(|tag| tag.id == pair.id) =>
        {
            return Ok(());
        }
        ((Some(_), Some(_)), None) => return Err(Problem::edited_since("name")),
        ((Some(before), Some(after)), Some(now)) if before.name != after.name => {
            if plan.own_tag(&before.name).is_some() {
                return Err(Problem::new(
                    Status::Conflict,
                    "Another tag has taken its old name.",
                ));
            }
            item.steps.push(plan.rename_tag(now, &before.name));
        }
        ((Some(before), Some(after)), Some(now)) => {
            let merged = merge(&after.settings, &before.settings, &now.settings);
            item.problem = merged
                .conflict()
                .map(|fields| Problem::edited_since(&fields));
            if merged.state != now.settings {
                item.steps.push(plan.put_tag(&now.name, merged.state));
            }
        }
    }
    let none = BTreeSet::new();
    let [had, got] =
        [&pair.before, &pair.after].map(|state| state.as_ref().map_or(&none, |state| &state.links));
    let (mut edits, mut left) = (Vec::new(), 0);
    for link in had.symmetric_difference(got) {
        match retag(plan, *link, &last.name, had.contains(link)) {
            Ok(step) => edits.extend(step),
            Err(_) => left += 1,
        }
    }
    if !edits.is_empty() {
        let way = if pair.after.is_none() {
            "Put back on"
        } else {
            "Taken off"
        };
        item.note = Some(format!("{way} {}.", count(edits.len(), "link")));
    }
    item.steps.extend(edits);
    match left {
        0 => Ok(()),
        _ => Err(Problem::refused(format!(
            "{} cannot be edited: another account's by now, or with a title or description over the limit.",
            count(left, "link")
        ))),
    }
}

/// Plans to put a tag on a link, or take it off, unless the link is gone or that is so already.
fn retag(
    plan: &mut Plan,
    link: LinkId,
    tag: &str,
    is_wanted: bool,
) -> Result<Option<StepId>, Problem> {
    let Ok(fields) = plan.planned_fields(link) else {
        return Ok(None);
    };
    if fields.tags.contains(tag) == is_wanted {
        return Ok(None);
    }
    plan.check_may_move(link)?;
    let tags = &fields.tags ^ &BTreeSet::from([tag.to_owned()]);
    plan.set_fields(link, LinkFields { tags, ..fields })
        .map(Some)
}
