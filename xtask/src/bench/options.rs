//! The benchmark's command line.

use std::path::PathBuf;

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Only rows whose label contains one of these texts, such as `search_links` or `1 KB`
    #[arg(value_name = "TEXT")]
    pub(super) only: Vec<String>,
    /// Leave out rows whose label contains this text
    #[arg(long, value_name = "TEXT")]
    pub(super) skip: Vec<String>,
    /// The libraries' sizes. Each has a third as many tags
    #[arg(long, value_delimiter = ',', default_value = "500,3000,15000,30000")]
    pub(super) links: Vec<usize>,
    /// Measure whole jobs on libraries of real text, and nothing else
    #[arg(long, requires = "collections")]
    pub(super) jobs: bool,
    /// Time an import beside Linkwarden's own importer, and nothing else
    #[arg(long, requires_all = ["collections", "linkwarden_url"])]
    pub(super) import: bool,
    /// A folder of gzipped editing traces, for pads with a long history
    #[arg(long, value_name = "FOLDER")]
    pub(super) traces: Option<PathBuf>,
    /// What to time besides stdio
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "peer,floor,tap,peer-tap,http,cli"
    )]
    pub(super) with: Vec<Runner>,
    /// Milliseconds of delay on each round trip to the service
    #[arg(long, value_name = "MS", default_value_t = 0)]
    pub(super) round_trip: u64,
    /// The most samples for one figure
    #[arg(long, default_value_t = 15)]
    pub(super) samples: usize,
    /// Milliseconds after which a figure makes do with fewer samples
    #[arg(long, value_name = "MS", default_value_t = 300)]
    pub(super) patience: u64,
    /// A real Rustpad in place of the stand-in
    #[arg(long, value_name = "URL")]
    pub(super) rustpad_url: Option<String>,
    /// A real Linkwarden for testing: it gets new accounts, and must be allowed to fetch from loopback
    #[arg(long, value_name = "URL")]
    pub(super) linkwarden_url: Option<String>,
    /// A file with its administrator's token, for `get_worker_stats`
    #[arg(long, value_name = "FILE")]
    pub(super) admin_token_file: Option<PathBuf>,
    /// The command of another Rustpad MCP server, split at spaces
    #[arg(long, value_name = "COMMAND")]
    pub(super) rustpad_peer: Option<String>,
    /// The command of another Linkwarden MCP server, split at spaces
    #[arg(long, value_name = "COMMAND")]
    pub(super) linkwarden_peer: Option<String>,
    /// Print each upstream request of ours, with its timing
    #[arg(long)]
    pub(super) verbose: bool,
    /// The folder of cranfield.json.gz and selfhosted.json.gz, for libraries of real text
    #[arg(long, value_name = "FOLDER")]
    pub(super) collections: Option<PathBuf>,
    /// A psql command for the real Linkwarden's database, split at spaces: no route takes an article's text
    #[arg(long, value_name = "COMMAND")]
    pub(super) psql: Option<String>,
    #[command(flatten)]
    pub(super) search: SearchOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Search")]
pub(super) struct SearchOptions {
    /// Measure the quality and speed of search, and nothing else
    #[arg(long = "search", requires = "collections")]
    pub(super) is_wanted: bool,
    /// Which figures to take
    #[arg(
        long,
        value_delimiter = ',',
        default_value = "questions,like,remembered,answering,filling"
    )]
    pub(super) figures: Vec<SearchFigure>,
    /// The values of LINKWARDEN_MODEL to compare
    #[arg(long, value_delimiter = ',', default_value = "none,default")]
    pub(super) models: Vec<String>,
    /// The size of the library that is timed
    #[arg(long, default_value_t = 15_000)]
    pub(super) articles: usize,
    /// Plain-text files to cut its articles from, each with a title on its first line; by default, Cranfield's abstracts
    #[arg(long, value_name = "FOLDER")]
    pub(super) texts: Option<PathBuf>,
    /// Keep the accounts' tokens and the stores here, and use those of an earlier run
    #[arg(long, value_name = "FOLDER", requires = "linkwarden_url")]
    pub(super) keep: Option<PathBuf>,
    /// A linkwarden-mcp to measure, with any rustpad-mcp beside it, in place of a new build
    #[arg(long, value_name = "FILE")]
    pub(super) server: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum SearchFigure {
    /// nDCG@10 on Cranfield
    Questions,
    /// The share of a link's five nearest that are in its collection
    Like,
    /// Half-remembered links among the first five
    Remembered,
    /// Time and memory on a large library that is stored
    Answering,
    /// The time to store it
    Filling,
}

/// Who does a job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub(super) enum Runner {
    /// Ours over stdio, which always runs
    Stdio,
    /// The peer, over stdio
    Peer,
    /// The bare upstream requests
    Floor,
    /// Ours through a relay, to count its requests and the time in which it waits for none
    Tap,
    /// The peer through that relay, to count its round trips
    PeerTap,
    /// Ours over HTTP
    Http,
    /// Ours on the command line
    Cli,
}

impl Options {
    pub(super) fn selects(&self, label: &str) -> bool {
        let matches = |texts: &[String]| texts.iter().any(|text| label.contains(text));
        (self.only.is_empty() || matches(&self.only)) && !matches(&self.skip)
    }
}

impl Runner {
    pub(super) fn is_peer(self) -> bool {
        matches!(self, Self::Peer | Self::PeerTap)
    }

    pub(super) fn is_relayed(self) -> bool {
        matches!(self, Self::Tap | Self::PeerTap)
    }
}
