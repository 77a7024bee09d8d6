//! Whole jobs, as a person waits for them and pays for them.

mod conversation;
mod job;
mod questions;
mod tidying;

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use harness::Program;
use sandbox::{Relay, linkwarden::Account};

use self::{
    conversation::{Conversation, Cost},
    job::{Aim, Job},
};
use super::{
    collections::Collections,
    links::{self, library::Library},
    options::Options,
    report::number,
    seed::seed,
    subject::{Scene, Subject},
};

/// Both servers, on one library.
struct Contest<'a> {
    options: &'a Options,
    name: String,
    library: &'a Library,
    ours: Program,
    peer: Option<Program>,
}

/// Runs the selected jobs on a library of each size.
pub(super) async fn run(options: &Options, subject: &Subject) -> Result<()> {
    let collections =
        Collections::read(options.collections.as_deref().context("no --collections")?)?;
    for &size in &options.links {
        let name = format!("jobs on {size} links");
        let fill = async |account: &Account| {
            let mut links = collections.articles(size, options.search.texts.as_deref())?;
            // The collection has few tags, and a library that has been tagged by a model has many.
            for link in &mut links {
                let words = link.title.split(|letter: char| !letter.is_alphabetic());
                let longest = words
                    .filter(|word| word.len() <= 50)
                    .max_by_key(|word| word.len());
                link.tags.extend(
                    longest
                        .filter(|word| !word.is_empty())
                        .map(str::to_lowercase),
                );
            }
            seed(account, &links, options.psql.as_deref()).await
        };
        let instance = links::instance_at(options.linkwarden_url.as_deref())?;
        let library = Library::filled(instance, &format!("jobs-{size}"), fill).await?;
        let delay = Duration::from_millis(options.round_trip);
        let relay = (!delay.is_zero())
            .then(|| Relay::start(library.url(), delay))
            .transpose()?;
        let url = relay.as_ref().map_or(library.url(), Relay::url);
        let connect = |program: &Program| {
            let program = subject.set(program.clone(), "URL", url);
            subject.set(program, "TOKEN", &library.account.token)
        };
        let contest = Contest {
            options,
            name,
            library: &library,
            ours: subject.set(connect(&subject.ours), "EXTRA_TOOLS", "true"),
            peer: subject.peer.as_ref().map(connect),
        };
        contest.all().await?;
    }
    Ok(())
}

impl Contest<'_> {
    async fn all(&self) -> Result<()> {
        println!(
            "\n### {}, {} ms of delay\n\n| Job | Calls | Peer | Chars | Peer | Peer/ours | ms | Peer | Peer/ours | Missed |\n|---|{}---|",
            self.name,
            self.options.round_trip,
            "--:|".repeat(8)
        );
        self.one::<questions::Highlights>().await?;
        self.one::<questions::QuoteArticle>().await?;
        self.one::<questions::QuotePdf>().await?;
        self.one::<questions::TopicsOfYear>().await?;
        self.one::<tidying::SaveUrls>().await?;
        self.one::<tidying::Retag>().await?;
        self.one::<tidying::MergeCollections>().await?;
        self.one::<tidying::TidyTags>().await
    }

    async fn one<J: Job>(&self) -> Result<()> {
        if !self.options.selects(J::NAME) {
            return Ok(());
        }
        let ours = self.ours::<J>().await.context(J::NAME)?;
        let peer = self
            .peers::<J>()
            .await
            .with_context(|| format!("the peer: {}", J::NAME))?;
        let mut line = format!("| {:36} |", J::NAME);
        let measures: [fn(Cost) -> f64; 3] = [
            |cost| cost.calls as f64,
            |cost| cost.characters as f64,
            |cost| cost.time.as_secs_f64() * 1e3,
        ];
        for (column, measure) in measures.into_iter().enumerate() {
            let theirs = peer.map(measure);
            let ratio = (column > 0).then(|| theirs.map(|theirs| theirs / measure(ours)));
            for cell in [Some(measure(ours)), theirs].into_iter().chain(ratio) {
                line += &format!(" {} |", cell.map(number).unwrap_or_default());
            }
        }
        println!("{line} {} |", self.missed(J::AIM, ours, peer).join(", "));
        Ok(())
    }

    async fn ours<J: Job>(&self) -> Result<Cost> {
        let job = J::prepare(self.library).await?;
        // A library in use has been synced before. The job still pays for checking the copy.
        let sync: &[_] = if J::NEEDS_HIGHLIGHTS {
            &["sync"]
        } else {
            &["sync", "--no-highlights"]
        };
        let synced = self.ours.run(sync, "").await?;
        ensure!(synced.code == Some(0), "{synced:?}");
        let mut model = Conversation::start(&self.ours).await?;
        job.ours(&mut model).await?;
        job.check(self.library).await?;
        self.library.tidy().await?;
        Ok(model.cost)
    }

    async fn peers<J: Job>(&self) -> Result<Option<Cost>> {
        let Some(peer) = &self.peer else {
            return Ok(None);
        };
        let job = J::prepare(self.library).await?;
        let mut model = Conversation::start(peer).await?;
        let done = job.peers(&mut model).await.transpose()?;
        if done.is_some() {
            job.check(self.library).await?;
        }
        self.library.tidy().await?;
        Ok(done.map(|()| model.cost))
    }

    fn missed(&self, aim: Aim, ours: Cost, peer: Option<Cost>) -> Vec<&'static str> {
        let (calls, characters, times_fewer) = match aim {
            Aim::None => (usize::MAX, usize::MAX, 2),
            Aim::Calls(calls) => (calls, usize::MAX, 2),
            Aim::OneCallUnder(characters) => (1, characters, 2),
            Aim::TimesFewerCharacters(times) => (usize::MAX, usize::MAX, times),
        };
        let is_wordy = peer.is_some_and(|peer| ours.characters * times_fewer > peer.characters);
        // On loopback, the time is Linkwarden's own.
        let is_slow =
            self.options.round_trip > 0 && peer.is_some_and(|peer| ours.time * 2 > peer.time);
        let misses = [
            (ours.calls > calls, "calls"),
            (is_wordy || ours.characters >= characters, "characters"),
            (is_slow, "time"),
        ];
        misses
            .into_iter()
            .filter_map(|(is_missed, what)| is_missed.then_some(what))
            .collect()
    }
}
