//! An approximation of text search with Meilisearch: what matches and what is cut off, with a crude ranking.

use std::sync::OnceLock;

use jiff::Timestamp;

use super::db::{Db, Link};
use super::document::Document;
use super::matching::sort_links;
use super::time::{now, stamp};
use crate::linkwarden::Id;

const MAX_HITS: usize = 1000;

fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|char: char| !char.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(str::to_lowercase)
}

impl Document {
    fn of(db: &Db, link: &Link) -> Option<Self> {
        let collection = db.collections.get(link.collection_id)?;
        let owner = db.users.get(collection.owner_id)?.record["username"].as_str();
        let filtered = [
            ("name", Some(link.name.as_str())),
            ("url", link.url.as_deref()),
            ("description", Some(&link.description)),
            ("type", Some(link.kind)),
            ("collection", Some(&collection.name)),
        ];
        let searched = link
            .archives
            .copies()
            .into_iter()
            .chain([link.archives.meta_description.as_deref(), owner]);
        let fields = (filtered
            .into_iter()
            .chain(db.tags_of(link).map(|tag| ("tag", Some(tag.name.as_str())))))
        .chain(searched.map(|text| ("", text)))
        .filter_map(|(name, text)| Some((name, text?.to_lowercase())));
        Some(Self {
            readers: collection
                .members
                .iter()
                .map(|member| member.user_id)
                .chain([collection.owner_id])
                .collect(),
            pinned_by: link.pinned_by.clone(),
            is_public: collection.is_public,
            fields: fields.collect(),
            article: link.archives.article.clone(),
            words: OnceLock::new(),
        })
    }

    /// A longer word may have typos after its first letter, any may be two run together, and the last may be cut short.
    fn has_word(&self, wanted: &str, is_last: bool) -> bool {
        let known = self.words.get_or_init(|| {
            let article = self
                .article
                .as_ref()
                .map(|article| article.text())
                .unwrap_or_default();
            self.fields
                .iter()
                .flat_map(|(_, text)| words(text))
                .chain(words(&article))
                .collect()
        });
        let length = wanted.chars().count();
        let typos = usize::from(length >= 5) + usize::from(length >= 9);
        let is_typo_of = |word: &String| {
            word.chars().next() == wanted.chars().next()
                && strsim::osa_distance(word, wanted) <= typos
        };
        let mut halves = (1..wanted.len()).filter_map(|middle| wanted.split_at_checked(middle));
        known
            .iter()
            .any(|word| (is_last && word.starts_with(wanted)) || is_typo_of(word))
            || halves.any(|(first, second)| known.contains(first) && known.contains(second))
    }

    /// `None` for a filter that is ignored.
    fn passes(&self, link: &Link, user: Id, field: &str, value: &str) -> Option<bool> {
        let date = || {
            let midnight = |_| format!("{value}T00:00:00Z").parse();
            value.parse::<Timestamp>().or_else(midnight).ok().map(stamp)
        };
        match field {
            "pinned" => Some(self.pinned_by.contains(&user) == value.parse::<bool>().ok()?),
            "public" => (value == "true").then_some(self.is_public),
            "before" => Some(link.times.created_at < date()?),
            "after" => Some(link.times.created_at > date()?),
            _ => Some(
                self.fields
                    .iter()
                    .any(|(name, text)| *name == field && *text == value.to_lowercase()),
            ),
        }
    }
}

/// Does what the worker's indexing loop does.
pub(super) fn catch_up(db: &mut Db) {
    if !db.options.meilisearch {
        return;
    }
    let waiting = db.links.all().filter(|link| !link.indexed);
    let documents: Vec<_> = waiting
        .filter_map(|link| Some((link.id, Document::of(db, link)?)))
        .collect();
    db.index.get_or_insert_default().extend(documents);
    let now = now();
    for link in db.links.rows.values_mut().filter(|link| !link.indexed) {
        link.touch(&now);
        link.indexed = true;
    }
}

/// Splits at spaces outside quotes. An apostrophe is a quote too.
fn tokens(query: &str) -> Vec<String> {
    let (mut tokens, mut token, mut quoted) = (Vec::new(), String::new(), false);
    let mut chars = query.chars();
    while let Some(char) = chars.next() {
        match char {
            '"' | '\'' => quoted = !quoted,
            ' ' if !quoted => tokens.push(std::mem::take(&mut token)),
            '\\' => token.push(chars.next().unwrap_or('\\')),
            _ => token.push(char),
        }
    }
    tokens.push(token);
    tokens
}

/// A filter's negation, field and value.
fn as_filter(token: &str) -> Option<(bool, &str, &str)> {
    const FIELDS: [&str; 10] = [
        "url",
        "name",
        "description",
        "type",
        "collection",
        "pinned",
        "public",
        "before",
        "after",
        "tag",
    ];
    let (field, value) = token.strip_prefix('!').unwrap_or(token).split_once(':')?;
    (FIELDS.contains(&field) && !value.is_empty()).then_some((token.starts_with('!'), field, value))
}

/// The hits, best first; `None` while there is no index.
pub(super) fn search<'a>(db: &'a Db, user: Id, query: &str, sort: Id) -> Option<Vec<&'a Link>> {
    let index = db.index.as_ref()?;
    let tokens = tokens(query);
    let filters: Vec<_> = tokens.iter().filter_map(|token| as_filter(token)).collect();
    let wanted: Vec<_> = tokens
        .iter()
        .filter(|token| as_filter(token).is_none())
        .flat_map(|token| words(token))
        .collect();
    let mut links: Vec<_> = db.links.all().collect();
    sort_links(&mut links, sort);
    let scored = links.into_iter().filter_map(|link| {
        let document = index
            .get(&link.id)
            .filter(|document| document.readers.contains(&user))?;
        let passes = |&(negated, field, value): &(bool, &str, &str)| {
            document.passes(link, user, field, value) != Some(negated)
        };
        filters.iter().all(passes).then_some(())?;
        // Words are given up from the end of the query, so the first one decides.
        let matched = wanted
            .iter()
            .zip(1..)
            .take_while(|(word, nth)| document.has_word(word, *nth == wanted.len()))
            .count();
        (matched > 0 || wanted.is_empty()).then_some((matched, link))
    });
    let mut hits: Vec<_> = scored.collect();
    hits.sort_by_key(|(matched, _)| std::cmp::Reverse(*matched));
    Some(
        hits.into_iter()
            .take(MAX_HITS)
            .map(|(_, link)| link)
            .collect(),
    )
}
