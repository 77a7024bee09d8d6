//! Project tasks, run as `cargo xtask <task>`.

#![expect(
    clippy::print_stdout,
    reason = "tasks talk to a person, not to an MCP client"
)]

mod bench;
mod demo;
mod docs;
mod fidelity;
mod package;
mod playground;
mod servers;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Show both servers at work on an invented library and pad
    Demo,
    /// Keep the stand-ins up, and print the settings for trying your own client
    Sandbox,
    /// Write docs/tools.md from the servers' catalogues
    Docs,
    /// Time every tool, beside a peer and the bare upstream requests
    Bench(Box<bench::Options>),
    /// Compare the text read from each PDF and page in a folder with what the file says
    Fidelity(fidelity::Options),
    /// Build the archive, wheels, bundles and npm packages for this system
    Package(package::Options),
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    match Task::parse() {
        Task::Demo => demo::run().await,
        Task::Sandbox => playground::run().await,
        Task::Docs => docs::run().await,
        Task::Bench(options) => bench::run(*options).await,
        Task::Fidelity(options) => fidelity::run(options).await,
        Task::Package(options) => package::run(&options),
    }
}
