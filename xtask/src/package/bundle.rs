//! The `.mcpb` bundle that Claude Desktop installs.

use std::{path::Path, process::Command};

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::{
    product::{Kind, LICENSE, Platform, Product, Setting, VERSION},
    steps::{NPM, copy_into, run, staging, write_json},
};

/// The format's own tool. It validates the manifest as it packs.
const MCPB: &str = "@anthropic-ai/mcpb@2.1.2";

pub(super) fn build(
    product: &Product,
    platform: Platform,
    executable: &Path,
    out: &Path,
) -> Result<()> {
    let folder = staging()?;
    copy_into(executable, &folder.path().join("server"))?;
    write_json(
        &folder.path().join("manifest.json"),
        &manifest(product, platform),
    )?;
    let name = format!("{}-{VERSION}-{}.mcpb", product.program, platform.name());
    run(Command::new(NPM)
        .args(["exec", "--yes", "--", MCPB, "pack"])
        .args([folder.path(), &out.join(name)]))
}

fn manifest(product: &Product, platform: Platform) -> Value {
    let entry_point = format!("server/{}", product.file_name());
    let program = format!("${{__dirname}}/{entry_point}");
    let (command, arguments) = match platform.os {
        "win32" => (program.as_str(), vec![]),
        // Claude Desktop has been known to unpack a bundle without the executable bit.
        _ => (
            "/bin/sh",
            vec!["-c", r#"[ -x "$0" ] || chmod +x "$0"; exec "$0""#, &program],
        ),
    };
    let (mut form, mut environment) = (Map::new(), Map::new());
    for setting in product.settings {
        let key = setting.variable.to_lowercase();
        environment.insert(
            setting.variable.to_owned(),
            format!("${{user_config.{key}}}").into(),
        );
        form.insert(key, field(setting));
    }
    json!({
        "manifest_version": "0.3",
        "name": product.package_name(),
        "display_name": product.title,
        "version": VERSION,
        "description": product.description,
        "author": {"name": "The rustpad-mcp and linkwarden-mcp contributors"},
        "license": LICENSE,
        "server": {
            "type": "binary",
            "entry_point": entry_point,
            "mcp_config": {"command": command, "args": arguments, "env": environment},
        },
        "tools_generated": true,
        "user_config": form,
        "compatibility": {"platforms": [platform.os]},
    })
}

fn field(
    Setting {
        title,
        description,
        kind,
        ..
    }: &Setting,
) -> Value {
    match kind {
        // Without a default, an untouched field would reach the server as `${user_config.…}`.
        Kind::Switch => {
            json!({"type": "boolean", "title": title, "description": description, "default": false})
        }
        Kind::Text | Kind::Secret => json!({
            "type": "string",
            "title": title,
            "description": description,
            "required": true,
            "sensitive": *kind == Kind::Secret,
        }),
    }
}
