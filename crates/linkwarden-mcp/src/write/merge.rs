//! The three-way merge behind every edit, its check and its undo: carry the difference between two
//! states over to the present one.

use crate::api::{CollectionFields, HighlightFields, LinkFields, TagSettings};

/// A state that is made of fields.
pub(super) trait Fields: Clone + PartialEq {
    /// Calls [`Merged::field`] for each.
    fn merge_each(from: &Self, to: &Self, merged: &mut Merged<Self>);
}

/// The present state with a difference carried over.
pub(super) struct Merged<T> {
    pub state: T,
    /// The fields that someone else has changed too. They stay as they are.
    pub conflicts: Vec<&'static str>,
}

/// `now`, with what differs between `from` and `to`.
pub(super) fn merge<T: Fields>(from: &T, to: &T, now: &T) -> Merged<T> {
    let mut merged = Merged {
        state: now.clone(),
        conflicts: Vec::new(),
    };
    T::merge_each(from, to, &mut merged);
    merged
}

/// Whether the fields that differ between `from` and `to` show in `now`. Others may differ.
pub(super) fn has_landed<T: Fields>(from: &T, to: &T, now: &T) -> bool {
    let merged = merge(from, to, now);
    merged.conflicts.is_empty() && merged.state == *now
}

impl<T> Merged<T> {
    /// The fields in conflict, in words.
    pub fn conflict(&self) -> Option<String> {
        (!self.conflicts.is_empty()).then(|| self.conflicts.join(" and "))
    }

    fn field<V: Clone + PartialEq>(
        &mut self,
        name: &'static str,
        (from, to): (&V, &V),
        of: fn(&mut T) -> &mut V,
    ) {
        let now = of(&mut self.state);
        if now == from {
            now.clone_from(to);
        } else if from != to && now != to {
            self.conflicts.push(name);
        }
    }
}

macro_rules! merge_fields {
    ($from:ident, $to:ident, $merged:ident: $($field:ident $name:literal),*) => {
        $($merged.field($name, (&$from.$field, &$to.$field), |state| &mut state.$field);)*
    };
}

impl Fields for LinkFields {
    fn merge_each(from: &Self, to: &Self, merged: &mut Merged<Self>) {
        merge_fields!(from, to, merged: name "title", url "URL", description "description",
            collection "collection", pinned "pin", icon "icon");
        let tags = &mut merged.state.tags;
        tags.retain(|tag| to.tags.contains(tag) || !from.tags.contains(tag));
        tags.extend(to.tags.difference(&from.tags).cloned());
    }
}

impl Fields for CollectionFields {
    fn merge_each(from: &Self, to: &Self, merged: &mut Merged<Self>) {
        merge_fields!(from, to, merged: name "name", description "description", color "colour",
            parent "parent", is_public "visibility", icon "icon", icon_weight "icon",
            members "members");
    }
}

impl Fields for TagSettings {
    fn merge_each(from: &Self, to: &Self, merged: &mut Merged<Self>) {
        merge_fields!(from, to, merged: archive_as_screenshot "screenshot setting",
            archive_as_monolith "HTML setting", archive_as_pdf "PDF setting",
            archive_as_readable "article setting", archive_as_wayback_machine "Wayback setting",
            ai_tag "AI setting");
    }
}

impl Fields for HighlightFields {
    fn merge_each(from: &Self, to: &Self, merged: &mut Merged<Self>) {
        merge_fields!(from, to, merged: color "colour", comment "comment");
    }
}
