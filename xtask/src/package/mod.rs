//! Every way to install the servers, for the system that this runs on. Nothing is published.

mod archive;
mod bundle;
mod npm;
mod product;
mod registry;
mod steps;
mod wheel;

use std::{fs, path::PathBuf, process::Command};

use anyhow::{Result, ensure};

use self::{
    product::{PRODUCTS, Platform},
    steps::NPM,
};
use crate::servers::root;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// The cargo profile to build with; dev is quick, for trying the packages
    #[arg(long, default_value = "release")]
    profile: String,
    /// On Linux, link with Zig so that the programs run with glibc 2.17 or later
    #[arg(long)]
    zig: bool,
    /// The publisher's namespace in the MCP registry, such as io.github.NAME
    #[arg(long, default_value = "com.example")]
    namespace: String,
    /// Where to put the packages [default: dist/]
    #[arg(long)]
    out: Option<PathBuf>,
}

pub(crate) fn run(options: &Options) -> Result<()> {
    // Before the long build, not after it.
    for (tool, remedy) in [
        ("maturin", "`pip install \"maturin[zig]\"`"),
        (NPM, "Node.js"),
    ] {
        let is_installed = Command::new(tool).arg("--version").output().is_ok();
        ensure!(
            is_installed,
            "Packaging needs {tool}, which comes with {remedy}."
        );
    }
    let platform = Platform::current()?;
    let out = std::path::absolute(options.out.clone().unwrap_or_else(|| root().join("dist")))?;
    fs::create_dir_all(&out)?;

    let programs = tempfile::tempdir()?;
    let mut executables = Vec::new();
    for product in PRODUCTS {
        let wheel = wheel::build(product, &options.profile, options.zig, &out)?;
        let executable = wheel::extract(product, &wheel, programs.path())?;
        let registry_name = format!("{}/{}", options.namespace, product.program);
        bundle::build(product, platform, &executable, &out)?;
        npm::build(product, platform, &executable, &registry_name, &out)?;
        registry::write(product, &registry_name, &out)?;
        executables.push(executable);
    }
    archive::build(&executables, &out)?;
    println!("The packages are in {}.", out.display());
    Ok(())
}
