//! The `linkwarden-mcp` program.

use std::process::ExitCode;

fn main() -> ExitCode {
    mcp_kit::run::<linkwarden_mcp::Linkwarden>()
}
