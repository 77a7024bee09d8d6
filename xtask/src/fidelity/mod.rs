//! `cargo xtask fidelity FOLDER`: how much of each file `get_link_content` gives, worst first.
//!
//! A PDF is compared with what `pdftotext` reads, and a page with its own text.

mod page;
mod pdf;
mod words;

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use harness::{Client, Program};
use sandbox::linkwarden::{Account, Id, Options as StandInOptions, StandIn};
use serde_json::json;

use self::words::Share;
use crate::servers::{Build, Servers};

/// How many quotations are looked for in each file.
const QUOTES: usize = 40;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// A folder of .pdf and .html files
    folder: PathBuf,
    /// Measure this linkwarden-mcp executable, and build none
    #[arg(long)]
    program: Option<PathBuf>,
    /// Also print the quotations that were not found
    #[arg(long)]
    misses: bool,
}

/// One file's figures.
struct Row {
    name: String,
    shares: Vec<Share>,
    note: String,
}

/// A server with an account on the stand-in.
struct Reader {
    account: Account,
    client: Client,
    prints_misses: bool,
}

pub(crate) async fn run(options: Options) -> Result<()> {
    let mut files: Vec<PathBuf> = fs::read_dir(&options.folder)
        .with_context(|| format!("cannot read {}", options.folder.display()))?
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<_>>()?;
    files.sort();
    let program = match options.program {
        Some(program) => program,
        None => Servers::build(Build::Release)?.linkwarden,
    };
    let stand_in = StandIn::start(StandInOptions::default())?;
    let account = stand_in.account().await?;
    let server = Program::new(&program)
        .env("LINKWARDEN_URL", account.instance().url())
        .env("LINKWARDEN_TOKEN", &account.token);
    let reader = Reader {
        client: server.start().await?,
        account,
        prints_misses: options.misses,
    };

    let (mut pdfs, mut pages, mut times) = (Vec::new(), Vec::new(), Vec::new());
    for path in files {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        if extension == "pdf" {
            let expected = pdf::reference(&path)?;
            let mut row = reader.pdf_row(&path, &expected).await?;
            let time = pdf::times(&program, &path)?;
            row.note = format!("time {:.2} {}", time.0.div_duration_f64(time.1), row.note);
            pdfs.push(row);
            times.push(time);
        } else if extension == "html" || extension == "htm" {
            pages.push(reader.page_row(&path).await?);
        }
    }
    ensure!(
        !pdfs.is_empty() || !pages.is_empty(),
        "the folder has no .pdf or .html file"
    );
    print_table(&["letters", "words", "triples", "quotes"], pdfs);
    pdf::print_times(&times);
    print_table(&["words", "numbers", "code", "quotes"], pages);
    Ok(())
}

impl Reader {
    async fn pdf_row(&self, path: &Path, expected: &str) -> Result<Row> {
        let (id, text, note) = self.read(path, "application/pdf").await?;
        let (ours, theirs) = (words::words(&text), words::words(expected));
        let paragraphs: Vec<&str> = expected.split("\n\n").collect();
        let shares = vec![
            Share::found(theirs.concat().chars(), ours.concat().chars()),
            Share::found(theirs.iter(), ours.iter()),
            Share::found(theirs.windows(3), ours.windows(3)),
            self.find(id, &paragraphs).await,
        ];
        Ok(Row::new(path, shares, note))
    }

    async fn page_row(&self, path: &Path) -> Result<Row> {
        let page = page::Page::parse(&String::from_utf8_lossy(&fs::read(path)?))?;
        let (id, text, note) = self.read(path, "text/html").await?;
        let seen = page.stretches.join(" ");
        let shares = vec![
            Share::found(words::words(&seen).iter(), words::words(&text).iter()),
            Share::found(
                words::numbers(&page.with_numbers_apart),
                words::numbers(&text),
            ),
            page.code_in(&text),
            self.find(id, &page.stretches).await,
        ];
        Ok(Row::new(path, shares, note))
    }

    /// Uploads a file. Gives its link, its whole text, and the error if there is none.
    async fn read(&self, path: &Path, media_type: &str) -> Result<(Id, String, String)> {
        let id = self.account.upload(media_type, fs::read(path)?).await?;
        let mut text = String::new();
        loop {
            let arguments = json!({"link_id": id, "offset": text.chars().count()});
            let slice = self.client.call("get_link_content", arguments).await;
            if slice.is_error {
                return Ok((id, text, slice.error().chars().take(60).collect()));
            }
            let slice = slice.ok();
            text += slice.body();
            if slice.header("truncated").is_none() {
                return Ok((id, text, String::new()));
            }
        }
    }

    /// How many quotations from `stretches` are found as whole phrases.
    async fn find(&self, id: Id, stretches: &[impl AsRef<str>]) -> Share {
        let quotes = words::quotes(stretches, QUOTES);
        let mut found = 0;
        for quote in &quotes {
            let arguments = json!({"link_id": id, "find": quote, "max_chars": 1});
            let answer = self.client.call("get_link_content", arguments).await;
            let is_found = !answer.is_error
                && (answer.ok().header("matches")).is_some_and(|count| !count.starts_with('0'));
            found += usize::from(is_found);
            if self.prints_misses && !is_found {
                println!("not found: {quote}");
            }
        }
        Share {
            found,
            of: quotes.len(),
        }
    }
}

impl Row {
    fn new(path: &Path, shares: Vec<Share>, note: String) -> Self {
        let name = path.file_name().unwrap_or_default().display().to_string();
        Self { name, shares, note }
    }

    fn worst(&self) -> f64 {
        self.shares
            .iter()
            .filter_map(Share::ratio)
            .fold(1.0, f64::min)
    }
}

fn print_table(columns: &[&str], mut rows: Vec<Row>) {
    if rows.is_empty() {
        return;
    }
    rows.sort_by(|a, b| a.worst().total_cmp(&b.worst()));
    let totals = (0..columns.len())
        .map(|column| rows.iter().filter_map(|row| row.shares.get(column)).sum())
        .collect();
    rows.push(Row {
        name: format!("all {} files", rows.len()),
        shares: totals,
        note: String::new(),
    });
    println!();
    columns.iter().for_each(|column| print!("{column:>18}"));
    println!();
    for Row { name, shares, note } in rows {
        shares
            .iter()
            .for_each(|share| print!("{:>18}", share.to_string()));
        println!("  {name}  {note}");
    }
}
