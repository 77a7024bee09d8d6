//! Puts stakes into words: titles and paths for a person, and only ids and counts for a model.

use std::collections::BTreeMap;

use itertools::Itertools;
use mcp_kit::{Question, Undo, shorten};

use super::stake::{Counts, Kind, Stake};
use crate::library::language::count;

const IDS_SHOWN: usize = 10;
const NAMES_SHOWN: usize = 3;
const EXAMPLES_SHOWN: usize = 5;
/// How much of a title an example shows, to leave room on its line for what happens.
const TITLE_CHARS: usize = 50;

#[derive(Clone, Copy, PartialEq)]
enum Reader {
    Model,
    Person,
}

/// The question about `stakes`, between the sentences `lead` and `remarks`.
pub(super) fn about(stakes: &[Stake], lead: &str, remarks: &[String], undo: Undo) -> Question {
    let text = |reader| {
        let parts = [
            lead.to_owned(),
            sentences(stakes, reader),
            remarks.join(" "),
        ];
        parts.iter().filter(|part| !part.is_empty()).join(" ")
    };
    Question::new(text(Reader::Model), undo)
        .for_people(text(Reader::Person))
        .quoting(examples(stakes))
}

/// What a plan does, for the history.
pub(super) fn summary(stakes: &[Stake]) -> String {
    use Kind::*;
    let is_aside = |stake: &&Stake| matches!(stake.kind, Upload | OthersHighlights | StrandFiles);
    let told = stakes.iter().filter(|stake| !is_aside(stake));
    let text = sentences(told.clone(), Reader::Person);
    // A change to one link gives its title once.
    let Some(start) = text.find("the link \"") else {
        return text;
    };
    let mut names = told.map(|stake| format!("the link {}", Question::name(&stake.name)));
    let (head, tail) = text.split_at(start);
    let Some(first) = names.find(|name| tail.starts_with(name)) else {
        return text;
    };
    let rest = tail.split_at(first.len()).1.replace(&first, "that link");
    match rest.contains("the link \"") {
        true => text,
        false => format!("{head}{first}{rest}"),
    }
}

fn sentences<'a>(stakes: impl IntoIterator<Item = &'a Stake>, reader: Reader) -> String {
    let mut by_kind: BTreeMap<Kind, Vec<&Stake>> = BTreeMap::new();
    for stake in stakes {
        by_kind.entry(stake.kind).or_default().push(stake);
    }
    let groups = by_kind
        .iter()
        .map(|(kind, stakes)| Group { stakes, reader }.sentence(*kind));
    groups.flatten().join(" ")
}

/// A line for each of the first records of a batch, such as `Title → Work/Docs +new -old`.
fn examples(stakes: &[Stake]) -> Vec<String> {
    let effect = |stake: &Stake| {
        let each = |mark: &str| {
            stake
                .objects
                .iter()
                .map(|object| format!(" {mark}{object}"))
                .join("")
        };
        Some(match stake.kind {
            Kind::Move | Kind::ChangeUrl | Kind::MergeTag | Kind::RenameTag => each("→ "),
            Kind::Retitle => each("as "),
            Kind::AddTags => each("+"),
            Kind::RemoveTags => each("-"),
            Kind::Redescribe => " (new description)".to_owned(),
            Kind::DeleteLink | Kind::DeleteTag | Kind::DeleteArchives | Kind::RestoreLink => {
                String::new()
            }
            _ => return None,
        })
    };
    let effects = stakes
        .iter()
        .filter_map(|stake| Some(((stake.id, &stake.name), effect(stake)?)));
    let records = effects.chunk_by(|(record, _)| *record);
    let line = |((_, name), effects): ((_, &String), itertools::Group<'_, _, _, _>)| {
        shorten(name, TITLE_CHARS) + &effects.map(|(_, effect)| effect).collect::<String>()
    };
    let mut lines: Vec<_> = records.into_iter().map(line).collect();
    match lines.len() {
        1 => lines.clear(),
        all if all > EXAMPLES_SHOWN => {
            lines.truncate(EXAMPLES_SHOWN);
            lines.push(format!("and {} more", all - EXAMPLES_SHOWN));
        }
        _ => {}
    }
    lines
}

/// The stakes of one kind.
struct Group<'a> {
    stakes: &'a [&'a Stake],
    reader: Reader,
}

impl Group<'_> {
    /// Such as `2 links (ids 4, 7)`, or for a person `2 links` and `the link "Title"`.
    fn records(&self, noun: &str) -> String {
        let counted = count(self.stakes.len(), noun);
        let ids: Vec<_> = self.stakes.iter().filter_map(|stake| stake.id).collect();
        match (self.reader, self.stakes, ids.as_slice()) {
            (Reader::Person, [one], _) if !one.name.is_empty() => {
                format!("the {noun} {}", Question::name(&one.name))
            }
            (Reader::Person, _, _) if !noun.ends_with("link") && !noun.ends_with("highlight") => {
                format!(
                    "{counted} ({})",
                    names(self.stakes.iter().map(|stake| &stake.name))
                )
            }
            (Reader::Person, _, _) | (_, _, []) => counted,
            (_, _, [id]) => format!("{counted} (id {id})"),
            _ => {
                let more = if ids.len() > IDS_SHOWN { ", …" } else { "" };
                format!(
                    "{counted} (ids {}{more})",
                    ids.iter().take(IDS_SHOWN).join(", ")
                )
            }
        }
    }

    /// The paths, tags or names concerned. A model gets `otherwise`.
    fn objects(&self, otherwise: &str) -> String {
        match self.reader {
            Reader::Model => otherwise.to_owned(),
            Reader::Person => names(self.stakes.iter().flat_map(|stake| &stake.objects)),
        }
    }

    fn total(&self, part: fn(&Counts) -> usize) -> usize {
        self.stakes.iter().map(|stake| part(&stake.counts)).sum()
    }

    fn destinations(&self) -> String {
        let places = self.stakes.iter().unique_by(|stake| &stake.objects);
        let places: Vec<_> = places.map(|stake| stake.destination).collect();
        match places.as_slice() {
            [Some(id)] => self.objects(&format!("collection {id}")),
            [None] => self.objects("a new collection"),
            _ if self.reader == Reader::Model => count(places.len(), "collection"),
            _ => format!(
                "{} ({})",
                count(places.len(), "collection"),
                self.objects("")
            ),
        }
    }

    fn sentence(&self, kind: Kind) -> Option<String> {
        let (links, collections, tags) = (
            self.records("link"),
            self.records("collection"),
            self.records("tag"),
        );
        let inside = count(self.total(|counts| counts.links), "link");
        let is_one = self.stakes.len() == 1;
        let (its, it) = if is_one {
            ("its", "it")
        } else {
            ("their", "them")
        };
        let uses = match self.total(|counts| counts.links) {
            0 => "which no link needs".to_owned(),
            _ if is_one => format!("used on {inside}"),
            _ => format!("used on {inside} in sum"),
        };
        let one_object = |word: &str| match self.reader == Reader::Person && is_one {
            true => format!(" {word} {}", self.objects("")),
            false => String::new(),
        };
        Some(match kind {
            Kind::Undo => format!("Take back change {}:", self.stakes.first()?.id?),
            Kind::DeleteCollection => {
                let contents = match self.total(|counts| counts.collections) {
                    0 => inside,
                    below => format!("{} and {inside} in all", count(below, "sub-collection")),
                };
                let feeds = match self.total(|counts| counts.feeds) {
                    0 => String::new(),
                    feeds => format!(" {} will end too.", count(feeds, "RSS subscription")),
                };
                format!(
                    "Delete {collections} with {contents}, archives and highlights included.{feeds}"
                )
            }
            Kind::LeaveCollection => format!(
                "Leave {collections}, which another account owns. Nothing is deleted, and only the \
                 owner can let you back in."
            ),
            Kind::DeleteLink => match self
                .stakes
                .iter()
                .map(|stake| stake.counts.highlights)
                .sum()
            {
                Some(0) => format!("Delete {links} with {its} archives."),
                Some(marks) => format!(
                    "Delete {links} with {its} archives and {} of yours.",
                    count(marks, "highlight")
                ),
                None => format!("Delete {links} with {its} archives and any highlights."),
            },
            Kind::KeepCopy => format!("Keep {links} in place of those duplicates."),
            Kind::DeleteArchives => format!(
                "Delete the archives of {links}. Linkwarden tries to archive {it} again, but makes \
                 no copy of a page that has gone or is private, or if archiving is switched off."
            ),
            Kind::ChangeUrl => format!(
                "Change the URL of {links}{}, which deletes the archives of the old page.",
                one_object("to")
            ),
            Kind::Upload => format!(
                "There may be an uploaded file, which Linkwarden cannot fetch again, on {links}."
            ),
            Kind::OthersHighlights => format!(
                "Other members' highlights, which this account cannot see, go too from {links} in a \
                 shared collection."
            ),
            Kind::Move => format!("Move {links} to {}.", self.destinations()),
            Kind::Unshare => {
                format!("That takes {links} out of a shared collection, and away from its members.")
            }
            Kind::PublishLink => format!("That publishes {links}: the collection is public."),
            Kind::GiveAway => format!(
                "That puts {links} in another account's collection, out of which only its owner \
                 can move links."
            ),
            Kind::StrandFiles => format!(
                "The archives of {links} may be out of reach until moved back: Linkwarden may have \
                 no folder yet for that feed's collection."
            ),
            Kind::Retitle => format!("Change the title of {links}{}.", one_object("to")),
            Kind::Redescribe => format!("Change the description of {links}."),
            Kind::EraseDescription => format!("Erase the description of {links}."),
            Kind::RemoveTags => format!("Remove {} from {links}.", self.objects("tags")),
            Kind::AddTags => format!("Add {} to {links}.", self.objects("tags")),
            Kind::Pin => format!("Pin {links}."),
            Kind::Unpin => format!("Unpin {links}."),
            Kind::PublishCollection => format!(
                "Publish {collections}, so that anyone can read its {inside} and their archives."
            ),
            Kind::MoveCollectionToTop => format!("Move {collections} to the top level."),
            Kind::EditCollection => format!("Edit {collections}."),
            Kind::MergeTag => format!(
                "Merge {tags}, {uses}. The links get {}.",
                self.objects("the target tag instead")
            ),
            Kind::RenameTag => format!("Rename {tags}{}, {uses}.", one_object("to")),
            Kind::DeleteTag if self.total(|counts| counts.links) == 0 => {
                format!("Delete {tags}, {uses}.")
            }
            Kind::DeleteTag => format!("Delete {tags}, {uses}. The links stay."),
            Kind::LoseTagSettings => format!("The archive settings of {tags} go too."),
            Kind::ChangeTagSettings => format!("Change or clear archive settings of {tags}."),
            Kind::DeleteFeed => format!(
                "Delete {}. The links that it saved stay.",
                self.records("RSS subscription")
            ),
            Kind::DeleteHighlight => format!("Delete {}, with any comment.", self.highlights()),
            Kind::ChangeHighlight => {
                format!("Change the colour or comment of {}.", self.highlights())
            }
            Kind::CreateLink => format!("Save {links}."),
            Kind::RestoreLink => format!("Bring back {links}."),
            Kind::RestoreFiles => format!("Put back the kept files of {links}."),
            Kind::CreateCollection => format!("Create {collections}."),
            Kind::CreateTag => format!("Create {tags}."),
            Kind::CreateFeed => format!("Create {}.", self.records("RSS subscription")),
            Kind::CreateHighlight => format!("Create {}.", self.highlights()),
            Kind::DeleteEmptyCollection => format!("Delete {collections}, if empty by then."),
            Kind::DeleteUnusedTag => format!("Delete {tags}, if unused by then."),
            Kind::Loss => return None,
        })
    }

    fn highlights(&self) -> String {
        match (self.reader, self.stakes) {
            (Reader::Person, [one]) if !one.name.is_empty() => {
                format!("a highlight on {}", Question::name(&one.name))
            }
            _ => self.records("highlight"),
        }
    }
}

/// The first few, each once and quoted.
fn names<'a>(all: impl Iterator<Item = &'a String>) -> String {
    let mut all = all.unique();
    let shown = all
        .by_ref()
        .take(NAMES_SHOWN)
        .map(|name| Question::name(name))
        .join(", ");
    match all.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
