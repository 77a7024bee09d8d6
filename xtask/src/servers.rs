//! Building the two servers.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

pub(crate) const RUSTPAD: &str = "rustpad-mcp";
pub(crate) const LINKWARDEN: &str = "linkwarden-mcp";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Build {
    Debug,
    Release,
    ReleaseWithSymbols,
}

/// The paths of the freshly built executables.
pub(crate) struct Servers {
    pub(crate) rustpad: PathBuf,
    pub(crate) linkwarden: PathBuf,
}

/// The part of cargo's JSON messages that names a built program.
#[derive(Deserialize)]
struct Artifact {
    executable: PathBuf,
}

impl Servers {
    pub(crate) fn build(build: Build) -> Result<Self> {
        let mut cargo = builder(env!("CARGO"));
        cargo.args([
            "build",
            "--locked",
            "--message-format=json-render-diagnostics",
            "-p",
            RUSTPAD,
            "-p",
            LINKWARDEN,
        ]);
        cargo.args((build != Build::Debug).then_some("--release"));
        if build == Build::ReleaseWithSymbols {
            // Set for these packages alone, so that no dependency is built again.
            let keep = |server| format!("--config=profile.release.package.{server}.strip=false");
            cargo.args([RUSTPAD, LINKWARDEN].map(keep));
        }
        let output = cargo
            .current_dir(root())
            .stderr(Stdio::inherit())
            .output()
            .context("cannot run cargo")?;
        ensure!(output.status.success(), "the build failed");

        let messages = output.stdout.split(|&byte| byte == b'\n');
        let built: Vec<Artifact> = messages
            .filter_map(|message| serde_json::from_slice(message).ok())
            .collect();
        let path_of = |name: &str| {
            let artifact = built.iter().find(|artifact| {
                artifact
                    .executable
                    .file_stem()
                    .is_some_and(|stem| stem == name)
            });
            artifact
                .map(|artifact| artifact.executable.clone())
                .with_context(|| format!("cargo built no {name}"))
        };
        Ok(Self {
            rustpad: path_of(RUSTPAD)?,
            linkwarden: path_of(LINKWARDEN)?,
        })
    }
}

/// A command that compiles. It must not see what `cargo run` says about this package: build
/// scripts watch those variables, and half the dependencies would be built again each time.
pub(crate) fn builder(program: &str) -> Command {
    let mut command = Command::new(program);
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            command.env_remove(&name);
        }
    }
    command
}

/// The workspace's folder.
pub(crate) fn root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}
