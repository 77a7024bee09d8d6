//! Puts stakes into words: ids and counts for anyone, names only for a person.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use mcp_kit::{Question, Undo};

use super::change::Ref;
use super::stakes::{Kind, Stake, Tally};

const IDS_SHOWN: usize = 10;

/// The question about `stakes`. `left_out` items cannot be done, and `can_undo` says whether
/// `undo_change` will be able to take the rest back.
pub(super) fn about(
    stakes: &[Stake],
    left_out: usize,
    can_undo: bool,
    asked_before: bool,
) -> Question {
    let mut by_kind: BTreeMap<Kind, Vec<&Stake>> = BTreeMap::new();
    for stake in stakes {
        by_kind.entry(stake.kind).or_default().push(stake);
    }
    let mut sentences = Vec::new();
    if asked_before {
        sentences.push("The library has changed since the last question.".to_owned());
    }
    sentences.extend(by_kind.iter().map(|(kind, stakes)| sentence(*kind, stakes)));
    if left_out > 0 {
        sentences.push(format!(
            "{} cannot be done and will be left alone.",
            count(left_out, "other item")
        ));
    }
    let mut named = HashSet::new();
    let targets = by_kind
        .values()
        .flatten()
        .filter(|stake| !stake.label.is_empty() && named.insert((stake.id, &stake.label)));
    let undo = undo(&by_kind.keys().copied().collect(), can_undo);
    Question::new(sentences.join(" "), undo).about(targets.map(|stake| &stake.label))
}

/// `number` and the noun, in the singular or plural.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn with_ids(stakes: &[&Stake], noun: &str) -> String {
    let ids: Vec<_> = stakes
        .iter()
        .filter_map(|stake| stake.id)
        .take(IDS_SHOWN)
        .map(|id| id.to_string())
        .collect();
    let more = if stakes.len() > IDS_SHOWN {
        ", …"
    } else {
        ""
    };
    match ids.as_slice() {
        [] => count(stakes.len(), noun),
        [id] => format!("1 {noun} (id {id})"),
        _ => format!(
            "{} (ids {}{more})",
            count(stakes.len(), noun),
            ids.join(", ")
        ),
    }
}

fn sentence(kind: Kind, stakes: &[&Stake]) -> String {
    let total =
        |part: fn(&Tally) -> usize| stakes.iter().map(|stake| part(&stake.tally)).sum::<usize>();
    let (links, collections, tags) = (
        with_ids(stakes, "link"),
        with_ids(stakes, "collection"),
        with_ids(stakes, "tag"),
    );
    let inside = count(total(|tally| tally.links), "link");
    let (its, it) = if stakes.len() == 1 {
        ("its", "it")
    } else {
        ("their", "them")
    };
    let uses = match (stakes.len(), total(|tally| tally.links)) {
        (_, 0) => "which no link needs".to_owned(),
        (1, _) => format!("used on {inside}"),
        _ => format!("used on {inside}, counting a link once for each tag"),
    };
    match kind {
        Kind::Undo => format!(
            "Take back change {}:",
            stakes.iter().find_map(|stake| stake.id).unwrap_or_default()
        ),
        Kind::DeleteCollection => {
            let contents = match total(|tally| tally.collections) {
                0 => inside,
                below => format!("{} and {inside} in all", count(below, "sub-collection")),
            };
            let feeds = match total(|tally| tally.feeds) {
                0 => String::new(),
                feeds => format!(" {} will end too.", count(feeds, "RSS subscription")),
            };
            format!(
                "Delete {collections} with {contents}, archives and highlights included.{feeds}"
            )
        }
        Kind::DeleteEmptyCollection => format!("Delete {collections}, if empty by then."),
        Kind::LeaveCollection => format!(
            "Leave {collections}, which another account owns. Nothing is deleted, and only the \
             owner can let you back in."
        ),
        Kind::DeleteLink => match (
            total(|tally| tally.uncounted),
            total(|tally| tally.highlights),
        ) {
            (0, 0) => format!("Delete {links} with {its} archives."),
            (0, marks) => format!(
                "Delete {links} with {its} archives and {} of yours.",
                count(marks, "highlight")
            ),
            _ => format!("Delete {links} with {its} archives and any highlights."),
        },
        Kind::KeepCopy => format!("Keep {links} in place of those duplicates."),
        Kind::DeleteArchives => format!(
            "Delete the archives of {links}. Linkwarden will archive {it} again, but if a page \
             has changed or gone, its saved copy is lost."
        ),
        Kind::ChangeUrl => {
            format!("Change the URL of {links}, which deletes the archives of the old page.")
        }
        Kind::LoseUpload => format!("An uploaded file is lost for good on {links}."),
        Kind::Move => {
            let places: HashSet<_> = stakes.iter().filter_map(|stake| stake.towards).collect();
            match Vec::from_iter(places).as_slice() {
                [Ref::Known(id)] => format!("Move {links} to collection {id}."),
                [Ref::MadeBy(_)] => format!("Move {links} to a new collection."),
                places => format!("Move {links} to {}.", count(places.len(), "collection")),
            }
        }
        Kind::PublishLink => format!("That publishes {links}: the collection is public."),
        Kind::GiveAway => format!(
            "That puts {links} in another account's collection, out of which only its owner can \
             move links."
        ),
        Kind::StrandFiles => format!(
            "The archives of {links} may be out of reach until moved back: Linkwarden may have no \
             folder yet for that feed's collection."
        ),
        Kind::ShareNotes => format!(
            "Others can read what is copied to {links}: its collection is public or shared."
        ),
        Kind::Retitle => format!("Change the title of {links}."),
        Kind::Redescribe => format!("Change the description of {links}."),
        Kind::EraseDescription => format!("Erase the description of {links}."),
        Kind::RemoveTags => format!("Remove tags from {links}."),
        Kind::AddTags => format!("Add tags to {links}."),
        Kind::Pin => format!("Change the pin of {links}."),
        Kind::PublishCollection => format!(
            "Publish {collections}, so that anyone can read its {inside} and their archives."
        ),
        Kind::MoveCollectionToTop => format!("Move {collections} to the top level."),
        Kind::EditCollection => format!("Edit {collections}."),
        Kind::MergeTag => format!("Merge {tags}, {uses}. The links get the tag merged into."),
        Kind::RenameTag => format!("Rename {tags}, {uses}."),
        Kind::DeleteTag if total(|tally| tally.links) == 0 => format!("Delete {tags}, {uses}."),
        Kind::DeleteTag => format!("Delete {tags}, {uses}. The links stay."),
        Kind::LoseTagSettings => format!("The archive settings of {tags} go too."),
        Kind::ChangeTagSettings => format!("Change or clear archive settings of {tags}."),
        Kind::DeleteFeed => format!(
            "Delete {}. The links that it saved stay.",
            with_ids(stakes, "RSS subscription")
        ),
        Kind::DeleteHighlight => format!(
            "Delete {}, with any comment.",
            with_ids(stakes, "highlight")
        ),
        Kind::ChangeHighlight => format!(
            "Change the colour or comment of {}.",
            with_ids(stakes, "highlight")
        ),
        Kind::CreateLink => format!("Save {links}."),
        Kind::RestoreLink => format!("Bring back {links}, without {its} old id, date or archives."),
        Kind::CreateCollection => format!("Create {collections}."),
        Kind::CreateTag => format!("Create {tags}."),
    }
}

fn undo(kinds: &BTreeSet<Kind>, can_undo: bool) -> Undo {
    use Kind::*;
    let any = |these: &[Kind]| these.iter().any(|kind| kinds.contains(kind));
    if any(&[
        Undo,
        DeleteCollection,
        LeaveCollection,
        DeleteArchives,
        DeleteFeed,
    ]) {
        return mcp_kit::Undo::Impossible;
    }
    if !can_undo {
        let loses_something = any(&[
            DeleteLink,
            ChangeUrl,
            GiveAway,
            Retitle,
            Redescribe,
            EraseDescription,
            RemoveTags,
            MergeTag,
            DeleteTag,
            ChangeTagSettings,
            DeleteHighlight,
        ]);
        return match loses_something {
            true => mcp_kit::Undo::Impossible,
            false => mcp_kit::Undo::Possible("Another edit can reverse this.".to_owned()),
        };
    }
    let exceptions = [
        (
            DeleteLink,
            "a deleted link's id, date, archives and uploads",
        ),
        (ChangeUrl, "the archives of the old page"),
        (
            GiveAway,
            "the links that go to another account's collection",
        ),
    ];
    let lost: Vec<_> = exceptions
        .into_iter()
        .filter(|(kind, _)| kinds.contains(kind))
        .map(|(_, words)| words)
        .collect();
    mcp_kit::Undo::Possible(match lost.as_slice() {
        [] => "undo_change can take this back.".to_owned(),
        _ => format!(
            "undo_change can take this back, except for {}.",
            lost.join(", and ")
        ),
    })
}
