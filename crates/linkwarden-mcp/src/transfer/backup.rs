//! Writing all that the account can see into a folder.
//!
//! New files get new names, the records are replaced in one step, and only then are old files
//! deleted. So the folder holds a whole backup whenever the program stops.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::Path;

use futures_util::{StreamExt, TryStreamExt, stream};
use mcp_kit::{Call, ToolError};

use super::contents::{self, Backup, Contents, FILES, RECORDS};
use super::disk::{UNFINISHED, write_whole};
use super::files::{self, FileFormat, KeepError, KeptFile};
use crate::api::{Api, Link, LinkFields, LinkFilter, REQUESTS_AT_ONCE, TagOrder};

/// What a run did.
#[derive(Debug)]
pub struct Report {
    /// What the folder holds now.
    pub contents: Contents,
    /// How many of its files the last backup lacked.
    pub new_files: usize,
    /// How many links of the last backup are no longer in the library.
    pub dropped_links: usize,
    /// A sentence for each file that Linkwarden failed to give.
    pub failures: Vec<String>,
    /// A sentence for each file that Linkwarden lists and does not have.
    pub lost_files: Vec<String>,
}

/// Makes or renews the backup in `folder`.
pub async fn write(api: &Api, folder: &Path, call: &Call) -> Result<Report, ToolError> {
    let unwritable = |error: io::Error| {
        ToolError::new(format!("{} cannot be written: {error}.", folder.display()))
    };
    let account = api.account().await?;
    mcp_kit::private_folder(folder.to_owned()).map_err(unwritable)?;
    let lock = File::create(folder.join(".lock")).map_err(unwritable)?;
    // A network drive may have no locks, which is no reason to go without a backup.
    if let Err(fs::TryLockError::WouldBlock) = lock.try_lock() {
        return Err(ToolError::new("Another backup is writing to this folder."));
    }
    let earlier = earlier_backup(folder)?;
    if earlier
        .as_ref()
        .is_some_and(|last| !last.account.is(&account))
    {
        return Err(ToolError::new(
            "The folder holds the backup of another account or instance. Name another folder.",
        ));
    }
    let earlier = earlier.map(|last| last.contents.links).unwrap_or_default();
    let mut earlier: HashMap<_, _> = earlier.into_iter().map(|l| (l.id, l.files)).collect();

    let links = all_links(api, call).await?;
    // After the links, so that the collection of each is among them.
    let mut report = Report {
        contents: all_but_links(api).await?,
        new_files: 0,
        dropped_links: 0,
        failures: Vec::new(),
        lost_files: Vec::new(),
    };
    let (files_folder, total) = (&folder.join(FILES), links.len());
    let with_earlier = links.into_iter().map(|link| {
        let files = earlier.remove(&link.id).unwrap_or_default();
        (link, files)
    });
    let mut fetched = stream::iter(with_earlier.collect::<Vec<_>>())
        .map(|(link, earlier)| async move {
            let highlights = api.highlights(link.id).await?;
            let renewed = renew_files(api, &link, files_folder, &earlier).await;
            let renewed = renewed.map_err(|error| ToolError::new(error.to_string()))?;
            Ok::<_, ToolError>((link, highlights, renewed))
        })
        .buffered(REQUESTS_AT_ONCE);
    while let Some((link, highlights, renewed)) = fetched.try_next().await? {
        let mut record = contents::Link::new(link.id, LinkFields::of(&link), link.saved());
        record.highlights = highlights.iter().map(contents::Highlight::of).collect();
        record
            .highlights
            .sort_by_key(|found| (found.start, found.end));
        record.files = renewed.files;
        report.new_files += renewed.new_files;
        report.failures.extend(renewed.failures);
        report.lost_files.extend(renewed.lost_files);
        report.contents.links.push(record);
        call.progress(report.contents.links.len(), Some(total), "Backing up");
    }
    drop(fetched);
    report.dropped_links = earlier.len();

    let backup = Backup::new(contents::Account::of(&account), report.contents);
    let json = serde_json::to_vec_pretty(&backup).map_err(|error| unwritable(error.into()))?;
    let written = write_whole(folder, RECORDS, json.into()).await;
    written.map_err(unwritable)?;
    report.contents = backup.contents;
    delete_unused(folder, &report.contents);
    Ok(report)
}

fn earlier_backup(folder: &Path) -> Result<Option<Backup>, ToolError> {
    let path = folder.join(RECORDS);
    let cause = match fs::read(&path).map(|json| Backup::parse(&json)) {
        Ok(Ok(backup)) => return Ok(Some(backup)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
        Ok(Err(cause)) => cause,
        Err(error) => format!("It cannot be read: {error}."),
    };
    Err(ToolError::new(format!(
        "{} will not be replaced. {cause} Move it away, or name another folder.",
        path.display()
    )))
}

/// Every link that the account can see, oldest first.
pub(super) async fn all_links(api: &Api, call: &Call) -> Result<Vec<Link>, ToolError> {
    let mut pager = api.links(LinkFilter {
        oldest_first: true,
        ..LinkFilter::default()
    });
    let mut links = Vec::new();
    while pager.has_more() {
        // Each row holds a copy of its collection, which nothing here needs.
        links.extend(pager.next().await?.into_iter().map(|link| Link {
            collection: None,
            ..link
        }));
        call.progress(links.len(), None, "Reading the library");
    }
    Ok(links)
}

async fn all_but_links(api: &Api) -> Result<Contents, ToolError> {
    let tags = api.tags("", TagOrder::Oldest).all();
    let (me, collections, mut tags, mut feeds) =
        tokio::try_join!(api.user_id(), api.collections(), tags, api.feeds())?;
    let mut collections: Vec<_> = collections.iter().map(contents::Collection::of).collect();
    collections.sort_by_key(|collection| collection.id);
    let mut names = HashMap::new();
    for member in collections.iter_mut().flat_map(|c| &mut c.members) {
        member.username = match names.get(&member.id) {
            Some(name) => Option::clone(name),
            None => api.username(member.id).await?,
        };
        names.insert(member.id, member.username.clone());
    }
    tags.retain(|tag| tag.owner_id == me);
    tags.sort_by_key(|tag| tag.id);
    feeds.sort_by_key(|feed| feed.id);
    let tags = tags.into_iter().map(|tag| contents::Tag {
        name: tag.name,
        settings: tag.settings,
    });
    let feeds = feeds.into_iter().map(|feed| contents::Feed {
        name: feed.name,
        url: feed.url,
        collection: feed.collection_id,
        last_item: feed.last_build_date,
    });
    Ok(Contents {
        collections,
        tags: tags.collect(),
        feeds: feeds.collect(),
        links: Vec::new(),
    })
}

/// One link's part of a [`Report`].
#[derive(Default)]
struct Renewed {
    files: Vec<KeptFile>,
    new_files: usize,
    failures: Vec<String>,
    lost_files: Vec<String>,
}

/// Keeps the link's files, without reading those that the last backup vouches for. Where
/// Linkwarden does not give one, the earlier copy stays.
async fn renew_files(
    api: &Api,
    link: &Link,
    folder: &Path,
    earlier: &[KeptFile],
) -> Result<Renewed, KeepError> {
    let mut renewed = Renewed::default();
    for format in FileFormat::stored_for(link) {
        let (name, noun) = (format.file_name(link), format.noun());
        let recorded = earlier.iter().find(|file| file.format.noun() == noun);
        let copy = match recorded {
            Some(file) if file.is_in(folder).await => Some(file),
            _ => None,
        };
        let is_current = recorded.is_some_and(|file| file.name == name);
        let fetched = match copy {
            Some(file) if is_current => {
                renewed.files.push(file.clone());
                continue;
            }
            None if is_current => files::fetch(api, link, format, folder).await,
            _ => files::keep_one(api, link, format, folder).await,
        };
        let (list, cause) = match fetched {
            Ok(Some(file)) => {
                renewed.files.push(file);
                renewed.new_files += 1;
                continue;
            }
            Ok(None) => (
                &mut renewed.lost_files,
                format!("Linkwarden lists its {noun} but has no such file."),
            ),
            Err(error) if error.spares_other_files() => (
                &mut renewed.failures,
                format!("Its {noun} could not be fetched. {error}"),
            ),
            Err(error) => return Err(error),
        };
        let outcome = copy.map_or("", |_| " The earlier copy stays.");
        list.push(format!("Link {}: {cause}{outcome}", link.id));
        renewed.files.extend(copy.cloned());
    }
    Ok(renewed)
}

/// Deletes only what this program has named. What cannot be deleted goes with the next run.
fn delete_unused(folder: &Path, contents: &Contents) {
    let files = contents.links.iter().flat_map(|link| &link.files);
    let used: HashSet<_> = files.map(|file| file.name.as_str()).collect();
    for (folder, holds_files) in [(folder.to_owned(), false), (folder.join(FILES), true)] {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let is_outdated =
                holds_files && FileFormat::is_file_name(&name) && !used.contains(&*name);
            if is_outdated || name.starts_with(UNFINISHED) {
                let _ = fs::remove_file(entry.path());
            }
        }
    }
}
