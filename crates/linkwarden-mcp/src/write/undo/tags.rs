//! Taking back the creation, merging and deletion of tags.

use std::collections::HashMap;

use super::{Undo, as_it_was, kept};
use crate::api::{Link, LinkFields, LinkId, Tag, TagId, TagSettings};
use crate::write::change::{Change, Place, StepId};
use crate::write::{Item, Plan, Problem, count};

impl Undo<'_> {
    /// Edits the links for which `change` says so. Gives their steps, and how many were left alone.
    pub(super) fn retag(
        &mut self,
        ids: &[LinkId],
        change: impl Fn(&Link, &mut LinkFields<Place>) -> bool,
    ) -> (Vec<StepId>, usize) {
        let edit = |id| {
            let link = self.links.get(id)?;
            let mut fields = self.plan.planned_fields(link);
            change(link, &mut fields).then(|| self.plan.set_fields(link, fields).ok())?
        };
        let steps: Vec<_> = ids.iter().filter_map(edit).collect();
        let left_alone = ids.len() - steps.len();
        (steps, left_alone)
    }

    pub(super) fn restore_tag(
        &mut self,
        name: &str,
        settings: TagSettings,
        links: &[LinkId],
        merged_into: Option<&str>,
        item: Item,
    ) -> Item {
        // A tag of that name that has been given settings since keeps them.
        let newer = self
            .plan
            .own_tag(name)
            .map(|tag| tag.settings)
            .filter(|newer| *newer != TagSettings::default());
        let tag = self.plan.put_tag(name, newer.unwrap_or(settings));
        let (edits, left_alone) = self.retag(links, |link, fields| {
            fields.tags.insert(name.to_owned());
            merged_into.is_none_or(|target| {
                link.tags
                    .iter()
                    .any(|tag| tag.name == target || tag.name == name)
            })
        });
        let item = item.by([tag].into_iter().chain(edits));
        match left_alone {
            0 => item,
            _ => item.noting(format!(
                "Left alone, as deleted, retagged or out of reach since: {}.",
                count(left_alone, "link")
            )),
        }
    }

    pub(super) fn remove_tag(
        &mut self,
        name: &str,
        settings: TagSettings,
        item: Item,
    ) -> Result<Item, Problem> {
        let Some(tag) = self.plan.own_tag(name).cloned() else {
            return as_it_was(item);
        };
        let untaggings = self
            .untaggings
            .get_or_insert_with(|| untaggings(&self.plan));
        let needs = untaggings.remove(&tag.id).unwrap_or_default();
        if tag.link_count as usize > needs.len() || tag.settings != settings {
            return Err(kept("It is still in use, or has been edited since."));
        }
        let item = Item {
            id: Some(tag.id.0),
            ..item
        };
        Ok(item.by([self.plan.push_after(
            Change::DeleteTag(Tag {
                link_count: 0,
                ..tag
            }),
            needs,
        )]))
    }
}

fn untaggings(plan: &Plan) -> HashMap<TagId, Vec<StepId>> {
    let mut steps: HashMap<_, Vec<_>> = HashMap::new();
    for (id, step) in plan.numbered() {
        let stays = |tag: &Tag| match &step.change {
            Change::EditLink(edit) => edit.after.tags.contains(&tag.name),
            _ => false,
        };
        let tags = step.change.link().into_iter().flat_map(|link| &link.tags);
        for tag in tags.filter(|tag| !stays(tag)) {
            steps.entry(tag.id).or_default().push(id);
        }
    }
    steps
}
