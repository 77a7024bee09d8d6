//! The `linkwarden-mcp` program.

use std::process::ExitCode;

fn main() -> ExitCode {
    linkwarden_mcp::run_converter().unwrap_or_else(mcp_kit::run::<linkwarden_mcp::Linkwarden>)
}
