//! Linkwarden's own JSON export. It holds no highlights and no files.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use crate::api::TagSettings;
use crate::transfer::contents::{Collection, Feed, Tag};
use crate::transfer::dates;
use crate::transfer::import::source::{DEEPEST, Row, Source};
use crate::transfer::limits::{LONGEST_TEXT, cut};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Export {
    collections: Vec<ExportedCollection>,
    pinned_links: Option<Vec<Pin>>,
}

#[derive(Deserialize)]
struct Pin {
    id: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ExportedCollection {
    id: Option<u32>,
    parent_id: Option<u32>,
    name: String,
    description: Option<String>,
    color: Option<String>,
    icon: Option<String>,
    icon_weight: Option<String>,
    links: Vec<ExportedLink>,
    rss_subscriptions: Option<Vec<ExportedFeed>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ExportedLink {
    id: Option<u32>,
    name: Option<String>,
    url: Option<String>,
    description: Option<String>,
    icon: Option<String>,
    icon_weight: Option<String>,
    color: Option<String>,
    import_date: Option<String>,
    created_at: Option<String>,
    tags: Option<Vec<ExportedTag>>,
}

#[derive(Deserialize)]
struct ExportedTag {
    name: String,
    #[serde(flatten)]
    settings: TagSettings,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ExportedFeed {
    name: String,
    url: String,
    last_build_date: Option<String>,
}

pub fn add(source: &mut Source, text: &str) -> Result<(), String> {
    let export: Export = serde_json::from_str(text).map_err(|error| {
        format!(
            "This JSON is neither a backup, Linkwarden's export nor an array of links ({error}). \
             From a browser, export the bookmarks as HTML."
        )
    })?;
    let pinned: HashSet<_> = export
        .pinned_links
        .iter()
        .flatten()
        .filter_map(|pin| pin.id)
        .collect();
    let by_id: HashMap<_, _> = (export.collections.iter())
        .filter_map(|collection| Some((collection.id?, collection)))
        .collect();
    let mut settings = HashMap::new();
    for collection in &export.collections {
        let mut seen = HashSet::new();
        let lineage = std::iter::successors(Some(collection), |child| {
            by_id.get(&child.parent_id?).copied()
        });
        let lineage = lineage
            .take_while(|step| seen.insert(step.id))
            .take(DEEPEST);
        let mut folders: Vec<_> = lineage.map(|step| step.name.clone()).collect();
        folders.reverse();
        let id = source.collection(&folders);
        if let Some(made) = source.contents.collections.get_mut(id.0 as usize - 1) {
            *made = Collection {
                description: cut(
                    collection.description.as_deref().unwrap_or_default(),
                    LONGEST_TEXT,
                ),
                color: collection.color.clone().unwrap_or_default(),
                icon: collection.icon.clone(),
                icon_weight: collection.icon_weight.clone(),
                ..made.clone()
            };
        }
        for feed in collection.rss_subscriptions.iter().flatten() {
            source.contents.feeds.push(Feed {
                name: feed.name.clone(),
                url: feed.url.clone(),
                collection: id,
                last_item: feed
                    .last_build_date
                    .as_deref()
                    .and_then(|date| date.parse().ok()),
            });
        }
        for link in &collection.links {
            let tags = link.tags.iter().flatten();
            let with_settings = tags
                .clone()
                .filter(|tag| tag.settings != TagSettings::default());
            settings.extend(with_settings.map(|tag| (tag.name.clone(), tag.settings)));
            let mut dates = link.import_date.iter().chain(&link.created_at);
            source.add(Row {
                place: link
                    .id
                    .map_or_else(|| "A link".to_owned(), |id| format!("Link {id}")),
                url: link.url.clone().unwrap_or_default(),
                name: link.name.clone().unwrap_or_default(),
                description: link.description.clone().unwrap_or_default(),
                folders: folders.clone(),
                tags: tags.map(|tag| tag.name.clone()).collect(),
                saved: dates.find_map(|date| dates::parse(date).ok()),
                pinned: link.id.is_some_and(|id| pinned.contains(&id)),
                icon: [&link.icon, &link.icon_weight, &link.color].map(Clone::clone),
                highlights: Vec::new(),
            });
        }
    }
    let tags = settings
        .into_iter()
        .map(|(name, settings)| Tag { name, settings });
    source.contents.tags.extend(tags);
    Ok(())
}
