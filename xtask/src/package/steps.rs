//! Running a tool, and filling the folder that it packs.

use std::{
    fs,
    path::Path,
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;

use crate::servers::root;

pub(super) const NPM: &str = if cfg!(windows) { "npm.cmd" } else { "npm" };

/// Shows the tool's report only if it fails.
pub(super) fn run(command: &mut Command) -> Result<()> {
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot run {command:?}"))?;
    let report = String::from_utf8_lossy(&output.stdout);
    ensure!(output.status.success(), "{command:?} failed\n{report}");
    Ok(())
}

/// A new folder with the licence in it.
pub(super) fn staging() -> Result<TempDir> {
    let folder = tempfile::tempdir()?;
    copy_into(&root().join("LICENSE"), folder.path())?;
    Ok(folder)
}

pub(super) fn copy_into(file: &Path, folder: &Path) -> Result<()> {
    let name = file.file_name().context("a file has no name")?;
    fs::create_dir_all(folder)?;
    fs::copy(file, folder.join(name))
        .map(drop)
        .with_context(|| format!("cannot copy {}", file.display()))
}

pub(super) fn write_json(path: &Path, value: &Value) -> Result<()> {
    fs::write(path, format!("{value:#}\n"))
        .with_context(|| format!("cannot write {}", path.display()))
}
