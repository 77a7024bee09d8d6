//! How long `sync --watch` takes to carry a change across.

use std::{
    fs,
    process::Stdio,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use harness::Process;
use sandbox::rustpad::Instance;
use tokio::time::sleep;

use crate::bench::{report::number, subject::Subject};

const SAMPLES: usize = 21;
/// Lets the sync before finish, as between two saves.
const BETWEEN_CHANGES: Duration = Duration::from_millis(100);
const LOOK_EVERY: Duration = Duration::from_millis(1);
const PATIENCE: Duration = Duration::from_secs(10);

/// Times from a save until a person in the pad has it, and from their keystroke until the file has it.
pub(super) async fn measure(
    subject: &Subject,
    pads: &Instance,
    name: &str,
    text: &str,
) -> Result<()> {
    let (id, path) = (pads.fresh_pad(), subject.ours.home().join(pads.fresh_pad()));
    fs::write(&path, text)?;
    let mut command = subject
        .set(subject.ours.clone(), "URL", pads.url())
        .command();
    command
        .args(["sync", "--watch", &id])
        .arg(&path)
        .stdout(Stdio::null());
    let watch = Process::watch(command.spawn()?)?;
    watch.logged("Watching").await?;
    let person = pads.person(&id, "Bench").await?;

    let (mut to_pad, mut to_file, mut text) = (Vec::new(), Vec::new(), text.to_owned());
    for _ in 0..SAMPLES {
        sleep(BETWEEN_CHANGES).await;
        text.push_str("Saved.\n");
        let start = Instant::now();
        fs::write(&path, &text)?;
        person.wait_until(|view| view.text == text).await?;
        to_pad.push(start.elapsed());

        sleep(BETWEEN_CHANGES).await;
        text.push('\n');
        let start = Instant::now();
        person.append("\n").await?;
        while fs::metadata(&path)?.len() != text.len() as u64 {
            ensure!(
                start.elapsed() < PATIENCE,
                "the file did not follow: {}",
                watch.log()
            );
            sleep(LOOK_EVERY).await;
        }
        to_file.push(start.elapsed());
    }
    ensure!(
        fs::read_to_string(&path)? == text,
        "the file has another text"
    );

    println!("\n### {name}\n\n| | Median ms | Slowest ms |\n|---|--:|--:|");
    for (way, mut times) in [("file to pad", to_pad), ("pad to file", to_file)] {
        times.sort();
        let at = |index: usize| {
            times
                .get(index)
                .map(|time| number(time.as_secs_f64() * 1e3))
                .unwrap_or_default()
        };
        println!("| {way} | {} | {} |", at(SAMPLES / 2), at(SAMPLES - 1));
    }
    Ok(())
}
