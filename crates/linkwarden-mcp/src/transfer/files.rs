//! A link's saved files: keeping them in a folder, and putting them back. For the bin and backups.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;
use std::time::{Duration, Instant};

use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::disk;
use crate::api::{Api, ApiError, ArchiveFormat, Link, LinkId, Version, if_found};

/// Above the 100 MB at which Linkwarden stops capturing by default.
const LARGEST_FILE: usize = 256 << 20;
/// How many links' files a forecast downloads.
const SAMPLED_LINKS: usize = 4;
/// The first release that takes an HTML file as an upload.
pub const HTML_UPLOADS: Version = Version(2, 12, 0);

/// What a saved file is. The names are stored in backups and in the history.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileFormat {
    /// A saved image.
    Png,
    /// A screenshot, or a saved image.
    Jpeg,
    /// A PDF.
    Pdf,
    /// The readable article, which Linkwarden takes from nobody.
    Readable,
    /// The page as one HTML file.
    Html,
}

impl FileFormat {
    /// The formats that a link lists as stored.
    pub fn stored_for(link: &Link) -> Vec<Self> {
        let image = match link.image_format() {
            Some(ArchiveFormat::Png) => Self::Png,
            _ => Self::Jpeg,
        };
        let formats = [image, Self::Pdf, Self::Readable, Self::Html];
        let states = formats.into_iter().zip(link.archives());
        states
            .filter_map(|(format, state)| state.is_stored().then_some(format))
            .collect()
    }

    fn parts(self) -> (ArchiveFormat, &'static str, &'static str) {
        match self {
            Self::Png => (ArchiveFormat::Png, "png", "image"),
            Self::Jpeg => (ArchiveFormat::Jpeg, "jpeg", "image"),
            Self::Pdf => (ArchiveFormat::Pdf, "pdf", "PDF"),
            Self::Readable => (ArchiveFormat::Readable, "json", "readable article"),
            Self::Html => (ArchiveFormat::Monolith, "html", "HTML copy"),
        }
    }

    /// What a person calls such a file.
    pub fn noun(self) -> &'static str {
        self.parts().2
    }

    /// The name under which this state of a link's file is kept. Linkwarden has no version for a
    /// file, but every capture and upload moves the link's time of change.
    pub fn file_name(self, link: &Link) -> String {
        let changed = link.updated_at.unwrap_or_default().as_millisecond();
        format!("{}-{changed}.{}", link.id, self.parts().1)
    }

    /// Whether [`FileFormat::file_name`] could have given `name`.
    pub(super) fn is_file_name(name: &str) -> bool {
        let stem = name.split_once('.').map_or("", |(stem, _)| stem);
        // Thirteen digits, as the milliseconds of any date from 2001 to 2286 have.
        stem.split_once('-').is_some_and(|(id, changed)| {
            id.parse::<u32>().is_ok() && changed.len() == 13 && changed.parse::<u64>().is_ok()
        })
    }
}

/// A file in a folder of kept files.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct KeptFile {
    /// What it is.
    pub format: FileFormat,
    /// Its name in the folder.
    pub name: String,
    /// Its size.
    pub bytes: u64,
    /// Its SHA-256, in hexadecimal.
    pub sha256: String,
}

impl KeptFile {
    /// The record of a file with this content.
    pub fn new(format: FileFormat, name: String, content: &[u8]) -> Self {
        Self {
            format,
            name,
            bytes: content.len() as u64,
            sha256: hex::encode(Sha256::digest(content)),
        }
    }

    /// Whether the folder holds a file of this name and size.
    pub async fn is_in(&self, folder: &Path) -> bool {
        // A backup may be somebody else's work, and must not name a file outside itself.
        Path::new(&self.name).file_name() == Some(self.name.as_ref())
            && (tokio::fs::metadata(folder.join(&self.name)).await)
                .is_ok_and(|file| file.is_file() && file.len() == self.bytes)
    }

    /// Whether the link has this very file.
    pub async fn is_on(&self, api: &Api, link: LinkId) -> Result<bool, ApiError> {
        // One byte more tells a longer file from this one.
        let most = self.bytes + 1;
        let read = move |file: &mut dyn Read| measure(file.take(most)).ok();
        let found = download(api, link, self.format, read).await?.flatten();
        Ok(found.is_some_and(|(_, sha256)| sha256 == self.sha256))
    }

    /// The record of a file in `folder`.
    async fn of_file(format: FileFormat, name: String, folder: &Path) -> io::Result<Self> {
        let path = folder.join(&name);
        let measuring = tokio::task::spawn_blocking(move || measure(std::fs::File::open(path)?));
        let (bytes, sha256) = measuring.await??;
        Ok(Self {
            format,
            name,
            bytes,
            sha256,
        })
    }

    async fn read(&self, folder: &Path) -> Option<Vec<u8>> {
        if !self.is_in(folder).await {
            return None;
        }
        let content = tokio::fs::read(folder.join(&self.name)).await.ok()?;
        (hex::encode(Sha256::digest(&content)) == self.sha256).then_some(content)
    }
}

/// Files of one folder whose checksums are known, by name.
pub type KnownFiles = HashMap<String, KeptFile>;

/// Why files could not be kept.
#[derive(Debug, thiserror::Error)]
pub enum KeepError {
    /// Linkwarden did not give one.
    #[error(transparent)]
    Api(#[from] ApiError),
    /// The folder did not take one.
    #[error("A file could not be written: {0}.")]
    Disk(#[from] io::Error),
}

impl KeepError {
    /// Whether it is about this one file: Linkwarden answers, but will not give it.
    pub fn spares_other_files(&self) -> bool {
        matches!(self, Self::Api(error) if error.is_too_large() || !error.is_outage())
    }
}

async fn download<T: Send + 'static>(
    api: &Api,
    link: LinkId,
    format: FileFormat,
    read: impl FnOnce(&mut dyn Read) -> T + Clone + Send + Sync + 'static,
) -> Result<Option<T>, ApiError> {
    let download = api.archive_into(link, format.parts().0, LARGEST_FILE, read);
    Ok(if_found(download.await)?.flatten())
}

/// The size of a file, and its SHA-256 in hexadecimal.
fn measure(file: impl Read) -> io::Result<(u64, String)> {
    let (mut file, mut bytes, mut hasher) = (BufReader::new(file), 0, Sha256::new());
    while let part = file.fill_buf()?
        && !part.is_empty()
    {
        let length = part.len();
        hasher.update(part);
        bytes += length as u64;
        file.consume(length);
    }
    Ok((bytes, hex::encode(hasher.finalize())))
}

/// Downloads a link's files into `folder`, but for those that an earlier call left there. A file
/// that the link lists and Linkwarden does not give is left out. What is `known` is not read again.
pub async fn keep(
    api: &Api,
    link: &Link,
    folder: &Path,
    known: &KnownFiles,
) -> Result<Vec<KeptFile>, KeepError> {
    let formats = FileFormat::stored_for(link).into_iter();
    let keep = |format: FileFormat| async move {
        if let Some(file) = known.get(&format.file_name(link))
            && file.is_in(folder).await
        {
            return Ok(Some(file.clone()));
        }
        match keep_one(api, link, format, folder).await {
            Err(error) if error.spares_other_files() => Ok(None),
            kept => kept,
        }
    };
    let kept = try_join_all(formats.map(keep)).await?;
    Ok(kept.into_iter().flatten().collect())
}

/// Whether `kept` lacks a file that the link lists and that could have been put back.
pub fn lacks_any(link: &Link, kept: &[KeptFile]) -> bool {
    let is_kept =
        |format| format == FileFormat::Readable || kept.iter().any(|file| file.format == format);
    !FileFormat::stored_for(link).into_iter().all(is_kept)
}

pub(super) async fn keep_one(
    api: &Api,
    link: &Link,
    format: FileFormat,
    folder: &Path,
) -> Result<Option<KeptFile>, KeepError> {
    match KeptFile::of_file(format, format.file_name(link), folder).await {
        Ok(file) => Ok(Some(file)),
        Err(_) => fetch(api, link, format, folder).await,
    }
}

/// Downloads a file, over any of its name.
pub(super) async fn fetch(
    api: &Api,
    link: &Link,
    format: FileFormat,
    folder: &Path,
) -> Result<Option<KeptFile>, KeepError> {
    let into = folder.to_owned();
    let write = move |content: &mut dyn Read| {
        let mut file = disk::begin(&into)?;
        io::copy(content, &mut file).map(|_| file)
    };
    let Some(file) = download(api, link.id, format, write).await? else {
        return Ok(None);
    };
    let name = format.file_name(link);
    disk::finish(file?, folder, &name).await?;
    Ok(Some(KeptFile::of_file(format, name, folder).await?))
}

/// Uploads kept files to a link and reads them back. Gives a sentence for each that is not back.
/// The readable article is passed over: Linkwarden makes it anew.
pub async fn restore(
    api: &Api,
    link: LinkId,
    folder: &Path,
    files: &[KeptFile],
) -> Result<Vec<String>, ApiError> {
    let (mut sent, mut problems) = (Vec::new(), Vec::new());
    for file in files.iter().filter(|f| f.format != FileFormat::Readable) {
        let noun = file.format.noun();
        match file.read(folder).await {
            Some(content) => sent.push((
                file,
                api.upload(link, file.format.parts().0, &content).await,
            )),
            None => problems.push(format!("The kept {noun} is missing or damaged.")),
        }
    }
    // Only now, so that all files are in place as early as possible: a worker that takes up the
    // link before then captures the page over them.
    for (file, upload) in sent {
        if !file.is_on(api, link).await? {
            let cause = upload.err().map_or_else(
                || "Linkwarden took it, but gives another file.".to_owned(),
                |error| error.to_string(),
            );
            problems.push(format!("The {} is not back. {cause}", file.format.noun()));
        }
    }
    Ok(problems)
}

/// What keeping the files of some links will take.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Forecast {
    /// Whether Linkwarden did not give a file that was asked for.
    pub lacks_files: bool,
    /// The size of the links' files together.
    pub bytes: u64,
    /// How long the download takes, four links at a time.
    pub time: Duration,
    /// Whether every file was measured, and not just a sample.
    pub is_exact: bool,
    /// A sentence for each kind of file that [`restore`] cannot put back.
    pub losses: Vec<&'static str>,
}

/// Linkwarden tells no sizes, so this downloads the files of a few links and scales them.
/// They stay in `folder`, where [`keep`] then finds them.
pub async fn forecast(api: &Api, links: &[&Link], folder: &Path) -> Result<Forecast, KeepError> {
    let formats: Vec<_> = (links.iter())
        .flat_map(|link| FileFormat::stored_for(link))
        .collect();
    let holders: Vec<_> = links.iter().filter(|link| link.has_files()).collect();
    let mut forecast = Forecast {
        is_exact: holders.len() <= SAMPLED_LINKS,
        ..Forecast::default()
    };
    if holders.is_empty() {
        return Ok(forecast);
    }

    let started = Instant::now();
    let sample = holders
        .iter()
        .step_by(holders.len().div_ceil(SAMPLED_LINKS));
    let known = KnownFiles::new();
    let measured = try_join_all(sample.clone().map(|link| keep(api, link, folder, &known)));
    let limits = async {
        Ok(tokio::try_join!(
            api.upload_limit(),
            api.is_at_least(HTML_UPLOADS)
        )?)
    };
    let (kept, (limit, takes_html)) = tokio::try_join!(measured, limits)?;
    forecast.lacks_files = sample.zip(&kept).any(|(link, kept)| lacks_any(link, kept));
    let sizes = || kept.iter().flatten().map(|file| file.bytes);
    let scale = holders.len() as f64 / kept.len() as f64;
    forecast.bytes = (sizes().sum::<u64>() as f64 * scale) as u64;
    forecast.time = started.elapsed().mul_f64(scale);

    let is_too_large = sizes().any(|size| size > limit);
    let losses = [
        (
            formats.contains(&FileFormat::Readable),
            "Readable articles do not come back as they are: Linkwarden makes them anew.",
        ),
        (
            formats.contains(&FileFormat::Html) && !takes_html,
            "HTML copies cannot go back before Linkwarden 2.12.",
        ),
        (
            is_too_large,
            "A file is over Linkwarden's upload limit, and cannot go back.",
        ),
        (
            !is_too_large && !forecast.is_exact,
            "Any file over Linkwarden's upload limit cannot go back.",
        ),
    ];
    let applying = losses.into_iter().filter(|(applies, _)| *applies);
    forecast.losses = applying.map(|(_, loss)| loss).collect();
    Ok(forecast)
}
