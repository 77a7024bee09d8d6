//! A release archive, and a wheel for each server, for the machine that this runs on.

use std::{env::consts, fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};

use crate::servers::{Build, LINKWARDEN, RUSTPAD, Servers, builder, root};

pub(crate) fn run() -> Result<()> {
    // Before the long build, not after it.
    let has_maturin = Command::new("maturin").arg("--version").output().is_ok();
    ensure!(
        has_maturin,
        "Wheels are built by maturin. Install it with `pip install maturin` or `cargo install --locked maturin`."
    );

    let dist = root().join("dist");
    archive(&Servers::build(Build::Release)?, &dist)?;
    for server in [RUSTPAD, LINKWARDEN] {
        let mut maturin = builder("maturin");
        maturin
            .args(["build", "--release", "--locked", "--out"])
            .arg(&dist);
        succeed(maturin.current_dir(root().join("crates").join(server)))?;
    }
    println!("The archive and the wheels are in {}.", dist.display());
    Ok(())
}

fn archive(servers: &Servers, dist: &Path) -> Result<()> {
    let name = format!(
        "mcp-servers-{}-{}-{}",
        env!("CARGO_PKG_VERSION"),
        consts::ARCH,
        consts::OS
    );
    let staging = dist.join(&name);
    fs::create_dir_all(staging.join("docs"))?;
    let beside = ["README.md", "CHANGELOG.md", "LICENSE"].map(|file| root().join(file));
    for file in beside.iter().chain([&servers.rustpad, &servers.linkwarden]) {
        copy_into(file, &staging)?;
    }
    for page in fs::read_dir(root().join("docs"))? {
        copy_into(&page?.path(), &staging.join("docs"))?;
    }
    // Linux, macOS and Windows all ship a `tar`.
    succeed(
        Command::new("tar")
            .args(["-czf", &format!("{name}.tar.gz"), &name])
            .current_dir(dist),
    )?;
    Ok(fs::remove_dir_all(staging)?)
}

fn copy_into(file: &Path, folder: &Path) -> Result<()> {
    let name = file.file_name().context("a file has no name")?;
    fs::copy(file, folder.join(name))
        .map(drop)
        .with_context(|| format!("cannot copy {}", file.display()))
}

fn succeed(command: &mut Command) -> Result<()> {
    let status = command
        .status()
        .with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}
