//! The `rustpad-mcp` executable.

use std::process::ExitCode;

fn main() -> ExitCode {
    mcp_kit::run::<rustpad_mcp::Rustpad>()
}
