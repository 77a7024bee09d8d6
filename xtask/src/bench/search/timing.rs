//! Time and memory on a large library.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use harness::{Process, Program};
use serde_json::json;

use super::stage::{Goal, Library, NO_MODEL, Stage, report, search, sync};
use crate::bench::{
    client::Session,
    collections::{Collections, half_remembered},
    floor::{Upstream, get},
    tap::waiting,
};

/// After this, a store must be checked against Linkwarden again.
const STALE: Duration = Duration::from_secs(31);
const PAGE: usize = 50;
const SAMPLES: usize = 5;
const STALE_SAMPLES: usize = 3;
const FIRST_QUESTION: &str = "how do I keep a connection open between requests?";

pub(super) async fn answering(
    stage: &Stage,
    library: &Library,
    collections: &Collections,
) -> Result<()> {
    let upstream = Upstream::new(&stage.tap.url, Some(&library.account.token))?;
    for model in &stage.models {
        let program = stage.synced(library, model).await?;
        let (mut exports, mut searches, mut started) = (Vec::new(), Vec::new(), Instant::now());
        for _ in 0..STALE_SAMPLES {
            // Each after the same pause, since an idle Linkwarden is slower.
            tokio::time::sleep(STALE / 2).await;
            exports.push(upstream.time(&[vec![get("/migration")]]).await?);
            tokio::time::sleep(STALE / 2).await;
            started = Instant::now();
            searches.push(first_search(&program).await?);
        }
        let (export, stale) = (
            percentile(&mut exports, 50)?,
            percentile(&mut searches, 50)?,
        );
        let figure =
            format!("A new process's first search, {stale:.0?}, over the export's {export:.0?}");
        report(
            &figure,
            model,
            stale.div_duration_f64(export),
            2,
            Goal::AtMost(1.3, 1.3),
        );
        let requests = stage.tap.since(started).into_iter();
        let is_article = |line: &str| {
            (line.contains("/links") || line.contains("/archives")) && !line.contains("/highlights")
        };
        let articles = requests.filter(|request| is_article(&request.line)).count();
        report(
            "Its requests for articles",
            model,
            articles as f64,
            0,
            Goal::AtMost(0.0, 0.0),
        );

        let fresh = median(async || first_search(&program).await).await?;
        let figure = "The same within 30 s of another process's sync, median, ms";
        report(
            figure,
            model,
            milliseconds(fresh),
            0,
            Goal::AtMost(150.0, 300.0),
        );

        let mut session = Session::stdio(&program).await?;
        let questions = collections
            .cranfield
            .questions
            .iter()
            .map(|question| &*question.text);
        let mut times = Vec::new();
        for question in questions.chain(half_remembered().map(|(_, query)| query)) {
            let started = Instant::now();
            let (time, _) =
                search(&mut session, json!({"query": question, "in_content": true})).await?;
            times.push(time.saturating_sub(waiting(&stage.tap.since(started))));
        }
        let (usual, slow) = (percentile(&mut times, 50)?, percentile(&mut times, 95)?);
        let figure =
            format!("Our own time for a question, 95th percentile, ms (median {usual:.1?})");
        report(
            &figure,
            model,
            milliseconds(slow),
            1,
            Goal::AtMost(30.0, 50.0),
        );
        if let Some(bytes) = session.process().and_then(Process::private_memory) {
            let figure = "Private memory after those questions, MB";
            report(
                figure,
                model,
                bytes as f64 / 1e6,
                0,
                Goal::AtMost(100.0, 250.0),
            );
        }
    }
    Ok(())
}

/// The bare download is the export, and then every page of articles, four at a time.
pub(super) async fn filling(stage: &Stage, library: &Library) -> Result<()> {
    let upstream = Upstream::new(stage.instance.url(), Some(&library.account.token))?;
    let cursors = library.ids.iter().rev().skip(PAGE - 1).step_by(PAGE);
    let pages = cursors.map(|id| get(format!("/links?sort=0&cursor={id}")));
    let pages = [get("/links?sort=0")].into_iter().chain(pages).collect();
    let bare = upstream.time(&[vec![get("/migration")], pages]).await?;

    let started = Instant::now();
    sync(&stage.fresh(library, NO_MODEL)).await?;
    let time = started.elapsed();
    let figure = format!("Filling the store, {time:.1?}, over the bare download's {bare:.1?}");
    report(
        &figure,
        NO_MODEL,
        time.div_duration_f64(bare),
        2,
        Goal::AtMost(1.3, 1.3),
    );
    Ok(())
}

/// From the start of a process to its first answer.
async fn first_search(program: &Program) -> Result<Duration> {
    let started = Instant::now();
    let mut session = Session::stdio(program).await?;
    let (_, found) = search(
        &mut session,
        json!({"query": FIRST_QUESTION, "in_content": true}),
    )
    .await?;
    let time = started.elapsed();
    ensure!(!found.is_empty(), "the first search found nothing");
    Ok(time)
}

async fn median(sample: impl AsyncFn() -> Result<Duration>) -> Result<Duration> {
    let mut times = Vec::new();
    for _ in 0..SAMPLES {
        times.push(sample().await?);
    }
    percentile(&mut times, 50)
}

fn percentile(times: &mut [Duration], percent: usize) -> Result<Duration> {
    times.sort_unstable();
    (times.get(times.len() * percent / 100).copied()).context("there are no samples")
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
