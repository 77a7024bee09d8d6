//! The `server.json` that lists a server's npm package in the MCP registry.

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::{
    product::{Kind, Product, VERSION},
    steps::write_json,
};

const SCHEMA: &str = "https://static.modelcontextprotocol.io/schemas/2025-12-11/server.schema.json";

pub(super) fn write(product: &Product, registry_name: &str, out: &Path) -> Result<()> {
    let variables = product.settings.iter().map(|setting| {
        let is_switch = setting.kind == Kind::Switch;
        json!({
            "name": setting.variable,
            "description": format!("{}. {}", setting.title, setting.description),
            "format": if is_switch { "boolean" } else { "string" },
            "isRequired": !is_switch,
            "isSecret": setting.kind == Kind::Secret,
        })
    });
    let server = json!({
        "$schema": SCHEMA,
        "name": registry_name,
        "title": product.title,
        "description": product.description,
        "version": VERSION,
        "packages": [{
            "registryType": "npm",
            "identifier": product.package_name(),
            "version": VERSION,
            "transport": {"type": "stdio"},
            "environmentVariables": variables.collect::<Vec<_>>(),
        }],
    });
    write_json(
        &out.join(format!("{}.server.json", product.program)),
        &server,
    )
}
