//! Opening a path, and telling its format by its content.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::formats::{bookmarks, json, linkwarden, list, markdown, table};
use super::source::{Row, Source};
use crate::transfer::contents::{Backup, FILES, RECORDS};
use crate::transfer::dates::DateOrder;
use crate::transfer::files::{FileFormat, KeptFile};

const LARGEST_FILE: u64 = 256 << 20;

/// Reads a backup's folder or a file. The error is a sentence that names the cause.
pub fn read(path: &Path, order: Option<DateOrder>) -> Result<Source, String> {
    let is_folder = path.is_dir();
    let path = &if is_folder {
        path.join(RECORDS)
    } else {
        path.to_owned()
    };
    let bytes = bytes_of(path)?;
    let folder = path.parent().unwrap_or(Path::new(""));
    let mut source = Source::default();
    if bytes.starts_with(b"%PDF-") {
        source.folder = folder.to_owned();
        add_pdf(&mut source, path, &bytes);
    } else {
        let text = text_of(&bytes)?;
        if is_folder || Backup::is_claimed_by(text.as_bytes()) {
            let backup = Backup::parse(text.as_bytes())
                .map_err(|cause| format!("{} cannot be imported. {cause}", path.display()))?;
            source.folder = folder.join(FILES);
            source.account = Some(backup.account);
            source.contents = backup.contents;
        } else {
            let ending = path.extension().unwrap_or_default().to_ascii_lowercase();
            add_text(&mut source, &text, &ending.to_string_lossy(), order)?;
        }
    }
    if source.is_over_limit() {
        return Err(
            "The file holds more than the 200,000 links of one import. Split it.".to_owned(),
        );
    }
    source.fit();
    Ok(source)
}

fn bytes_of(path: &Path) -> Result<Vec<u8>, String> {
    let unreadable = |error| format!("{} cannot be read: {error}.", path.display());
    let file = File::open(path).map_err(unreadable)?;
    let mut bytes = Vec::new();
    // A pipe has no size to ask for.
    if file.metadata().map_err(unreadable)?.len() <= LARGEST_FILE {
        let read = file.take(LARGEST_FILE + 1).read_to_end(&mut bytes);
        if read.map_err(unreadable)? as u64 <= LARGEST_FILE {
            return Ok(bytes);
        }
    }
    Err("The file is larger than the 256 MB of one import. Split it.".to_owned())
}

fn text_of(bytes: &[u8]) -> Result<String, String> {
    if bytes.starts_with(b"PK\x03\x04") {
        return Err(
            "This is a ZIP archive or a workbook. Unpack it, or save it as CSV.".to_owned(),
        );
    }
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) if !text.contains('\0') => {
            Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
        }
        (_, _, false) => {
            Err("The file holds NUL characters. Save it as plain UTF-8 text.".to_owned())
        }
        _ => Err("The file is not UTF-8 text. Save it as UTF-8, or as \"CSV UTF-8\".".to_owned()),
    }
}

fn add_text(
    source: &mut Source,
    text: &str,
    ending: &str,
    order: Option<DateOrder>,
) -> Result<(), String> {
    let mut start = text.chars().filter(|c| !c.is_whitespace());
    match (start.next(), start.next()) {
        (None, _) => Err("The file is empty.".to_owned()),
        (Some('{'), _) => linkwarden::add(source, text),
        (Some('['), Some('{' | ']' | '"')) => json::add(source, text, order),
        _ if ending == "json" => json::add(source, text, order),
        _ if bookmarks::is_html(text) => {
            bookmarks::add(source, text);
            Ok(())
        }
        _ if markdown::is_export(text) => {
            markdown::add(source, text);
            Ok(())
        }
        _ => match table::Table::find(text) {
            Some(table) => table.add(source, order),
            None => list::add(source, text, ["csv", "tsv"].contains(&ending)),
        },
    }
}

fn add_pdf(source: &mut Source, path: &Path, content: &[u8]) {
    let [name, title] = [path.file_name(), path.file_stem()]
        .map(|name| name.unwrap_or_default().to_string_lossy().into_owned());
    let row = Row {
        place: "The PDF".to_owned(),
        name: title,
        ..Row::default()
    };
    source.add_unchecked(None, row);
    if let Some(link) = source.contents.links.last_mut() {
        link.files
            .push(KeptFile::new(FileFormat::Pdf, name, content));
    }
}
