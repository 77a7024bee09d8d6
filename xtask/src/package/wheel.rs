//! maturin builds each program, and checks which systems it runs on. Every other package holds
//! the program from its wheel.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use zip::ZipArchive;

use super::{
    product::Product,
    steps::{copy_into, run},
};
use crate::servers::{builder, root};

pub(super) fn build(product: &Product, profile: &str, zig: bool, out: &Path) -> Result<PathBuf> {
    // The wheel's name depends on what maturin finds, so it is built in an empty folder.
    let folder = tempfile::tempdir()?;
    let mut maturin = builder("maturin");
    maturin
        .args(["build", "--locked", "--profile", profile, "--out"])
        .arg(folder.path())
        .current_dir(root().join("crates").join(product.program));
    if zig {
        maturin.args(["--zig", "--compatibility", "manylinux2014"]);
    }
    run(&mut maturin)?;
    let wheel = fs::read_dir(folder.path())?.next();
    let wheel = wheel.context("maturin built no wheel")??;
    copy_into(&wheel.path(), out)?;
    Ok(out.join(wheel.file_name()))
}

pub(super) fn extract(product: &Product, wheel: &Path, folder: &Path) -> Result<PathBuf> {
    let name = product.file_name();
    let mut archive = ZipArchive::new(File::open(wheel)?)?;
    let suffix = format!(".data/scripts/{name}");
    let index = (0..archive.len())
        .find(|&index| {
            archive
                .by_index_raw(index)
                .is_ok_and(|file| file.name_raw().ends_with(suffix.as_bytes()))
        })
        .with_context(|| format!("{} holds no {name}", wheel.display()))?;
    let mut program = archive.by_index(index)?;
    let path = folder.join(name);
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o755);
    io::copy(
        &mut program,
        &mut options.write(true).create_new(true).open(&path)?,
    )?;
    Ok(path)
}
