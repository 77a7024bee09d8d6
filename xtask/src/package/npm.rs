//! For `npx`: a launcher, and the program in a package for each platform. npm installs the one
//! that fits, so nothing runs or is downloaded at install.

use std::{fs, path::Path, process::Command};

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::{
    product::{LICENSE, Platform, Product, VERSION},
    steps::{NPM, copy_into, run, staging, write_json},
};
use crate::servers::root;

const LAUNCHER: &str = "launcher.js";

pub(super) fn build(
    product: &Product,
    platform: Platform,
    executable: &Path,
    registry_name: &str,
    out: &Path,
) -> Result<()> {
    let name_for = |platform: Platform| format!("{}-{}", product.package_name(), platform.name());

    let folder = staging()?;
    copy_into(executable, folder.path())?;
    let mut manifest = json!({
        "name": name_for(platform),
        "version": VERSION,
        "description": format!("The {} program of {}", platform.name(), product.package_name()),
        "license": LICENSE,
        "os": [platform.os],
        "cpu": [platform.cpu],
        "preferUnplugged": true,
    });
    if let ("linux", Some(fields)) = (platform.os, manifest.as_object_mut()) {
        fields.insert("libc".to_owned(), json!(["glibc"]));
    }
    pack(folder.path(), &manifest, out)?;

    let folder = staging()?;
    fs::write(folder.path().join(LAUNCHER), include_str!("launcher.js"))?;
    copy_into(&root().join("README.md"), folder.path())?;
    let programs =
        Map::from_iter(Platform::ALL.map(|platform| (name_for(platform), VERSION.into())));
    let manifest = json!({
        "name": product.package_name(),
        "version": VERSION,
        "description": product.description,
        "license": LICENSE,
        // The MCP registry's proof that the package and its server.json belong together.
        "mcpName": registry_name,
        "bin": {product.program: LAUNCHER},
        "engines": {"node": ">=18"},
        "optionalDependencies": programs,
    });
    pack(folder.path(), &manifest, out)
}

fn pack(folder: &Path, manifest: &Value, out: &Path) -> Result<()> {
    write_json(&folder.join("package.json"), manifest)?;
    run(Command::new(NPM)
        .args(["pack", "--loglevel=warn", "--pack-destination"])
        .arg(out)
        .current_dir(folder))
}
