//! Writes the linker scripts in `layout/`, from the functions that common calls run under valgrind.

use std::{
    collections::{BTreeMap, HashSet},
    fs,
    path::Path,
    process::Command,
};

use anyhow::{Context, Result, ensure};
use harness::{Dialog, Program};
use sandbox::sample::{Size, large_library};
use serde_json::{Value, json};

use crate::{
    playground::{PAD_ID, Playground},
    servers::{Build, LINKWARDEN, RUSTPAD, Servers, root},
};

/// It starts with what a trace misses: code without Rust symbols, and the reading of chunked
/// replies, which a real Linkwarden sends.
const SCRIPT_START: &str = "/* Written by `cargo xtask layout`; see build.rs. */
SECTIONS { .text.common : {
*crt1.o(.text*) *crtbegin*.o(.text*) *compiler_builtins*(.text*)
*(.text*._ZN5hyper7headers*) *(.text*._ZN5bytes9bytes_mut*)
";

/// A tool and its arguments.
type Call = (&'static str, Value);

pub(crate) async fn run() -> Result<()> {
    let servers = Servers::build(Build::ReleaseWithSymbols)?;
    let playground = Playground::start().await?;
    // More than a page, which a search reads in another way.
    let size = Size {
        links: 200,
        tags: 60,
    };
    let ids = playground.account.import(&large_library(size, 2)).await?;
    let link = ids.first().context("nothing was imported")?;
    let url = playground.linkwarden.pages().article("New", "<p>Text</p>");

    let on_pads = [
        ("append_to_document", json!({"id": PAD_ID, "text": "One\n"})),
        ("get_document", json!({"id": PAD_ID})),
        ("get_document_info", json!({"id": PAD_ID})),
        ("set_document", json!({"id": PAD_ID, "text": "Two\n"})),
    ];
    let on_links = [
        ("search_links", json!({})),
        ("search_links", json!({"query": "design after:2020-01-01"})),
        ("list_collections", json!({})),
        ("list_tags", json!({})),
        ("get_link", json!({"link_id": link})),
        ("create_link", json!({"url": url, "tags": ["new"]})),
        ("update_link", json!({"link_id": link, "name": "Renamed"})),
    ];
    write_script(RUSTPAD, &servers.rustpad, &on_pads, &playground).await?;
    write_script(LINKWARDEN, &servers.linkwarden, &on_links, &playground).await
}

/// Lists what the first call runs, then what the second adds, and so on.
async fn write_script(
    server: &str,
    executable: &Path,
    calls: &[Call],
    playground: &Playground,
) -> Result<()> {
    let functions = functions_in(executable)?;
    let mut script = String::from(SCRIPT_START);
    let mut listed = HashSet::new();
    for call in calls {
        let ran = trace(executable, call, playground).await?;
        for family in families(&functions, &ran) {
            if listed.insert(family) {
                script.push_str(&format!("*(.text*.{family}*)\n"));
            }
        }
    }
    script.push_str("} } INSERT BEFORE .text;\n");
    let path = root().join(format!("layout/{server}.ld"));
    fs::write(&path, script)?;
    println!("{}: {} names", path.display(), listed.len());
    Ok(())
}

/// Each function's symbol and size.
fn functions_in(executable: &Path) -> Result<Vec<(String, u64)>> {
    let mut nm = Command::new("nm");
    let output = nm.args(["--portability", "--radix=d"]).arg(executable);
    let output = output.output().context("cannot run nm")?;
    ensure!(output.status.success(), "nm failed");
    let function = |line: &str| match *line.split(' ').collect::<Vec<_>>() {
        [symbol, "t" | "T", _, size] => Some((symbol.to_owned(), size.parse().ok()?)),
        _ => None,
    };
    let lines = String::from_utf8(output.stdout)?;
    Ok(lines.lines().filter_map(function).collect())
}

/// The symbols of all that a new process runs, up to the end of one call.
async fn trace(
    executable: &Path,
    (tool, arguments): &Call,
    playground: &Playground,
) -> Result<HashSet<String>> {
    let profile = executable.with_extension("callgrind");
    let valgrind = Program::new("valgrind").args([
        "--tool=callgrind".to_owned(),
        "--demangle=no".to_owned(),
        "--separate-recs=1".to_owned(),
        "--compress-strings=no".to_owned(),
        format!("--callgrind-out-file={}", profile.display()),
        executable.display().to_string(),
    ]);
    let program = playground.configure(valgrind).dialog(Dialog::Accept);
    let client = program.start().await.context("cannot run valgrind")?;
    let outcome = client.call(tool, arguments.clone()).await;
    ensure!(!outcome.is_error, "{tool}: {}", outcome.text);
    client.close().await?.exit_status().await?;

    let profile = fs::read_to_string(profile)?;
    let symbols = profile.lines().filter_map(|line| line.strip_prefix("fn="));
    Ok(symbols.map(str::to_owned).collect())
}

/// The families that have a function which `ran`. Those that bring the most idle code along, such
/// as `Debug::fmt`, come last, where little of it gets mapped.
fn families<'a>(functions: &'a [(String, u64)], ran: &HashSet<String>) -> Vec<&'a str> {
    let mut tallies: BTreeMap<_, (u64, u64)> = BTreeMap::new();
    for (symbol, size) in functions {
        let (busy_members, idle_bytes) = tallies.entry(family(symbol)).or_default();
        match ran.contains(symbol) {
            true => *busy_members += 1,
            false => *idle_bytes += size,
        }
    }
    let mut ranked: Vec<_> = tallies
        .into_iter()
        .filter_map(|(family, (busy, idle))| Some((idle.checked_div(busy)?, family)))
        .collect();
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, family)| family).collect()
}

/// The start of a symbol that is the same in every build. All instances of a generic share it.
fn family(symbol: &str) -> &str {
    const HASH: usize = "0123456789abcdefE".len();
    if symbol.starts_with("_R") {
        // The standard library's own, which have hashes throughout.
        return "_R";
    }
    match symbol.rfind("17h") {
        Some(at) if symbol.len() >= at + "17h".len() + HASH => symbol.split_at(at + "17h".len()).0,
        _ => symbol,
    }
}
