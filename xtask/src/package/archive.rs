//! One archive with both programs and the manual.

use std::{
    env::consts,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::Result;

use super::{
    product::VERSION,
    steps::{copy_into, run},
};
use crate::servers::root;

pub(super) fn build(executables: &[PathBuf], out: &Path) -> Result<()> {
    let name = format!("mcp-servers-{VERSION}-{}-{}", consts::ARCH, consts::OS);
    let parent = tempfile::tempdir()?;
    let folder = parent.path().join(&name);
    let texts = ["README.md", "CHANGELOG.md", "LICENSE"].map(|file| root().join(file));
    for file in texts.iter().chain(executables) {
        copy_into(file, &folder)?;
    }
    for page in fs::read_dir(root().join("docs"))? {
        copy_into(&page?.path(), &folder.join("docs"))?;
    }
    // Linux, macOS and Windows all ship a `tar`. GNU's would take the C: of a full path for a host.
    let archive = format!("{name}.tar.gz");
    run(Command::new("tar")
        .args(["-czf", &archive, &name])
        .current_dir(&parent))?;
    copy_into(&parent.path().join(archive), out)
}
