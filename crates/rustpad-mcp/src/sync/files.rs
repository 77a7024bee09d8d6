//! The synced file, and the two hidden files beside it: the base and the lock.

use std::{
    ffi::OsString,
    fs::{self, File, Permissions, TryLockError},
    io::{self, ErrorKind, Read, Write},
    path::{Path, PathBuf},
};

use mcp_kit::ToolError;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use crate::pad::{text::MAX_CHARS, version::Version};

const BASE_FORMAT: u32 = 1;
/// A full pad of four-byte characters, after a byte-order mark.
const MAX_BYTES: u64 = 4 * MAX_CHARS as u64 + 3;

/// What the last sync left.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub(super) struct Base {
    /// The pad's share link.
    pub(super) pad: String,
    /// The pad's version then. While its log holds this, Rustpad has lost nothing since.
    pub(super) version: Version,
    /// The text from which both the file and the pad went on.
    pub(super) text: String,
}

#[derive(Deserialize, Serialize)]
struct Stored<T> {
    format: u32,
    #[serde(flatten)]
    base: T,
}

/// While this exists, no other process syncs the file.
pub(super) struct Files {
    /// With symbolic links resolved, so that a rename does not replace one.
    pub(super) path: PathBuf,
    pub(super) base_path: PathBuf,
    lock_path: PathBuf,
    _lock: File,
}

impl Files {
    pub(super) fn lock(named: &Path) -> Result<Self, ToolError> {
        let path = resolve(named).map_err(|error| failed("opened", named, &error))?;
        let beside = |suffix: &str| {
            let mut name = OsString::from(".");
            name.extend([path.file_name().unwrap_or_default(), suffix.as_ref()]);
            path.with_file_name(name)
        };
        let (base_path, lock_path) = (beside(".rustpad"), beside(".rustpad-lock"));
        // Not emptied: a folder from elsewhere may have a link of that name to another file.
        let lock = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&lock_path)
            .map_err(|error| failed("written", &lock_path, &error))?;
        // A file system without locks is no reason to refuse.
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            return Err(ToolError::new(format!(
                "Another sync of {} is running. Stop that one first.",
                named.display()
            )));
        }
        Ok(Self {
            path,
            base_path,
            lock_path,
            _lock: lock,
        })
    }

    pub(super) fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// The file's contents, unless it is missing.
    pub(super) fn read(&self) -> Result<Option<String>, ToolError> {
        let refuse = |why: &str| ToolError::new(format!("{} {why}.", self.path.display()));
        let mut bytes = Vec::new();
        match File::open(&self.path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            Err(error) => Err(failed("read", &self.path, &error)),
            Ok(length) if length as u64 > MAX_BYTES => Err(refuse(&format!(
                "is longer than the {MAX_CHARS} characters that a pad holds"
            ))),
            Ok(_) => String::from_utf8(bytes).map(Some).map_err(|error| {
                let valid = error
                    .as_bytes()
                    .iter()
                    .take(error.utf8_error().valid_up_to());
                let line = valid.filter(|&&byte| byte == b'\n').count() + 1;
                refuse(&format!(
                    "is not UTF-8 text, on line {line}. Save it as UTF-8"
                ))
            }),
        }
    }

    /// Replaces the file in one step. Gives `false`, and leaves it, if it is no longer `expected`.
    pub(super) fn replace(
        &self,
        expected: Option<&str>,
        contents: &str,
    ) -> Result<bool, ToolError> {
        let fail = |error| failed("written", &self.path, &error);
        let permissions = fs::metadata(&self.path).ok().map(|file| file.permissions());
        if permissions.as_ref().is_some_and(Permissions::readonly) {
            return Err(fail(io::Error::other("it is read-only")));
        }
        let staged = self
            .stage(contents, permissions.clone().or_else(usual_permissions))
            .map_err(fail)?;
        // Without this, the umask would narrow them.
        if let Some(permissions) = permissions {
            staged
                .as_file()
                .set_permissions(permissions)
                .map_err(fail)?;
        }
        // As late as can be, since a save between this look and the rename is lost.
        if self.read()?.as_deref() != expected {
            return Ok(false);
        }
        staged
            .persist(&self.path)
            .map_err(|error| fail(error.error))?;
        Ok(true)
    }

    /// The base, unless there is none for the pad with this link.
    pub(super) fn read_base(&self, link: &str) -> Result<Option<Base>, ToolError> {
        let json = match fs::read(&self.base_path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            other => other.map_err(|error| failed("read", &self.base_path, &error))?,
        };
        let path = self.base_path.display();
        let damaged = |_| ToolError::new(format!("{path} is damaged. Delete it, and sync again."));
        let Stored::<serde_json::Map<_, _>> { format, base } =
            serde_json::from_slice(&json).map_err(damaged)?;
        if format > BASE_FORMAT {
            return Err(ToolError::new(format!(
                "{path} has format {format}, and this release reads only up to format {BASE_FORMAT}. Update rustpad-mcp."
            )));
        }
        let base: Base = serde_json::from_value(base.into()).map_err(damaged)?;
        Ok((base.pad == link).then_some(base))
    }

    /// Only its owner can read it: the link in it is all that it takes to edit the pad.
    pub(super) fn write_base(&self, base: &Base) -> Result<(), ToolError> {
        let write = || {
            let json = serde_json::to_string(&Stored {
                format: BASE_FORMAT,
                base,
            })?;
            self.stage(&json, None)?.persist(&self.base_path)?;
            Ok(())
        };
        write().map_err(|error| failed("written", &self.base_path, &error))
    }

    fn stage(&self, contents: &str, permissions: Option<Permissions>) -> io::Result<NamedTempFile> {
        let mut builder = tempfile::Builder::new();
        if let Some(permissions) = permissions {
            builder.permissions(permissions);
        }
        let mut staged = builder.prefix(".rustpad-").tempfile_in(self.folder())?;
        staged.write_all(contents.as_bytes())?;
        staged.as_file().sync_data()?;
        Ok(staged)
    }
}

impl Drop for Files {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.lock_path);
    }
}

fn resolve(named: &Path) -> io::Result<PathBuf> {
    match fs::metadata(named) {
        Ok(found) if found.is_file() => named.canonicalize(),
        Ok(_) => Err(io::Error::other("it is not a plain file")),
        Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
        Err(_) if named.is_symlink() => Err(io::Error::other("it is a link to nothing")),
        Err(error) => {
            let absolute = std::path::absolute(named)?;
            let (folder, name) = absolute.parent().zip(absolute.file_name()).ok_or(error)?;
            Ok(folder.canonicalize()?.join(name))
        }
    }
}

/// Those of any new file: the user's umask narrows them.
fn usual_permissions() -> Option<Permissions> {
    #[cfg(unix)]
    return Some(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    #[cfg(not(unix))]
    None
}

fn failed(verb: &str, path: &Path, error: &io::Error) -> ToolError {
    ToolError::new(format!("{} cannot be {verb}: {error}.", path.display()))
}
