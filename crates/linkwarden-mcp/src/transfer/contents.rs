//! A library outside Linkwarden: what a backup's `library.json` holds, and what every importer gives.
//!
//! These types are the backup format of docs/backup.md. Every later release must read version 1.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::files::KeptFile;
use crate::api::{
    self, CollectionFields, CollectionId, HighlightFields, LinkFields, LinkId, TagSettings, UserId,
};

/// The file of records in a backup's folder.
pub const RECORDS: &str = "library.json";
/// The folder of saved files beside it.
pub const FILES: &str = "files";
const FORMAT: &str = "linkwarden-mcp backup";
const VERSION: u32 = 1;

/// The whole of `library.json`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Backup {
    format: String,
    version: u32,
    pub made: Timestamp,
    pub account: Account,
    /// Read by itself: a flattened field is held twice, and its errors have no line.
    #[serde(flatten, skip_deserializing)]
    pub contents: Contents,
}

impl Backup {
    pub fn new(account: Account, contents: Contents) -> Self {
        Self {
            format: FORMAT.to_owned(),
            version: VERSION,
            made: Timestamp::now(),
            account,
            contents,
        }
    }

    /// Whether the JSON claims to be a backup.
    pub fn is_claimed_by(json: &[u8]) -> bool {
        serde_json::from_slice::<Header>(json).is_ok_and(|header| header.format == FORMAT)
    }

    /// The error is a sentence.
    pub fn parse(json: &[u8]) -> Result<Self, String> {
        let header: Header = serde_json::from_slice(json)
            .map_err(|error| format!("It is damaged, or no backup: {error}."))?;
        match header.version {
            _ if header.format != FORMAT => Err("It is no backup.".to_owned()),
            VERSION => serde_json::from_slice(json)
                .and_then(|head| {
                    let contents = serde_json::from_slice(json)?;
                    Ok(Self { contents, ..head })
                })
                .map_err(|error| format!("The backup is damaged: {error}.")),
            other => Err(format!(
                "The backup has format version {other}, and this release reads {VERSION}. \
                 Upgrade linkwarden-mcp."
            )),
        }
    }
}

/// What every version starts with.
#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

/// Whose library it is. The id and the date together tell accounts and instances apart.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Account {
    pub id: UserId,
    pub username: Option<String>,
    pub created: String,
}

impl Account {
    pub fn of(account: &api::Account) -> Self {
        Self {
            id: account.id,
            username: account.username.clone(),
            created: account.created_at.clone(),
        }
    }

    pub fn is(&self, account: &api::Account) -> bool {
        (self.id, &self.created) == (account.id, &account.created_at)
    }
}

/// The records. Their ids are those of the library that they came from.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Contents {
    pub collections: Vec<Collection>,
    pub tags: Vec<Tag>,
    pub feeds: Vec<Feed>,
    pub links: Vec<Link>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Collection {
    pub id: CollectionId,
    pub parent: Option<CollectionId>,
    pub owner: Option<UserId>,
    pub name: String,
    pub description: String,
    pub color: String,
    pub icon: Option<String>,
    pub icon_weight: Option<String>,
    pub public: bool,
    pub members: Vec<Member>,
}

impl Collection {
    pub fn named(id: CollectionId, parent: Option<CollectionId>, name: &str) -> Self {
        Self {
            id,
            parent,
            owner: None,
            name: name.to_owned(),
            description: String::new(),
            color: String::new(),
            icon: None,
            icon_weight: None,
            public: false,
            members: Vec::new(),
        }
    }

    /// Its members are still without their user names.
    pub fn of(collection: &api::Collection) -> Self {
        let fields = CollectionFields::of(collection);
        let member = |member: &api::Member| Member {
            id: member.user_id,
            username: None,
            can_create: member.can_create,
            can_update: member.can_update,
            can_delete: member.can_delete,
        };
        Self {
            id: collection.id,
            parent: fields.parent,
            owner: Some(collection.owner_id),
            members: fields.members.iter().map(member).collect(),
            name: fields.name,
            description: fields.description,
            color: fields.color,
            icon: fields.icon,
            icon_weight: fields.icon_weight,
            public: fields.is_public,
        }
    }

    pub fn fields(&self, parent: Option<CollectionId>) -> CollectionFields {
        let member = |member: &Member| api::Member {
            user_id: member.id,
            can_create: member.can_create,
            can_update: member.can_update,
            can_delete: member.can_delete,
        };
        CollectionFields {
            name: self.name.clone(),
            description: self.description.clone(),
            color: self.color.clone(),
            parent,
            is_public: self.public,
            icon: self.icon.clone(),
            icon_weight: self.icon_weight.clone(),
            members: self.members.iter().map(member).collect(),
        }
    }

    pub fn is_shared(&self) -> bool {
        self.public || !self.members.is_empty()
    }
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Member {
    pub id: UserId,
    pub username: Option<String>,
    pub can_create: bool,
    pub can_update: bool,
    pub can_delete: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Tag {
    pub name: String,
    pub settings: TagSettings,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Feed {
    pub name: String,
    pub url: String,
    pub collection: CollectionId,
    /// The date of the newest item that was saved.
    pub last_item: Option<Timestamp>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Link {
    pub id: LinkId,
    pub collection: CollectionId,
    pub name: String,
    pub url: Option<String>,
    pub description: String,
    pub tags: BTreeSet<String>,
    pub pinned: bool,
    pub icon: Option<String>,
    pub icon_weight: Option<String>,
    pub color: Option<String>,
    pub saved: Option<Timestamp>,
    pub highlights: Vec<Highlight>,
    pub files: Vec<KeptFile>,
}

impl Link {
    /// Without highlights and files.
    pub fn new(id: LinkId, fields: LinkFields, saved: Option<Timestamp>) -> Self {
        let [icon, icon_weight, color] = fields.icon;
        Self {
            id,
            collection: fields.collection,
            name: fields.name,
            url: fields.url,
            description: fields.description,
            tags: fields.tags,
            pinned: fields.pinned,
            icon,
            icon_weight,
            color,
            saved,
            highlights: Vec::new(),
            files: Vec::new(),
        }
    }

    pub fn fields(&self, collection: CollectionId) -> LinkFields {
        LinkFields {
            name: self.name.clone(),
            url: self.url.clone(),
            description: self.description.clone(),
            collection,
            tags: self.tags.clone(),
            pinned: self.pinned,
            icon: [&self.icon, &self.icon_weight, &self.color].map(Clone::clone),
        }
    }
}

/// As the JSON export has it too.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Highlight {
    pub text: String,
    pub comment: String,
    pub color: String,
    pub start: i64,
    pub end: i64,
}

impl Highlight {
    pub fn of(highlight: &api::Highlight) -> Self {
        Self {
            text: highlight.text.clone(),
            comment: highlight.comment.clone(),
            color: highlight.color.clone(),
            start: highlight.start_offset,
            end: highlight.end_offset,
        }
    }

    pub fn fields(&self) -> HighlightFields {
        HighlightFields {
            range: (self.start, self.end),
            text: self.text.clone(),
            color: self.color.clone(),
            comment: self.comment.clone(),
        }
    }
}
