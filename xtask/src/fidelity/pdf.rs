//! `pdftotext` as the reference for a PDF's text, and for the time that reading it takes.

use std::{
    fs,
    io::Write,
    path::Path,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};

/// Each conversion is timed this often, and the best time counts.
const TRIES: usize = 3;

pub(super) fn reference(file: &Path) -> Result<String> {
    let output = Command::new("pdftotext")
        .arg("-q")
        .arg(file)
        .arg("-")
        .output();
    let output = output.context("cannot run pdftotext, which is part of Poppler")?;
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Our time and `pdftotext`'s, each from the start of a process to its end.
pub(super) fn times(program: &Path, file: &Path) -> Result<(Duration, Duration)> {
    let best = |convert: &dyn Fn() -> Result<()>| {
        (0..TRIES).try_fold(Duration::MAX, |best, _| {
            let started = Instant::now();
            convert().map(|()| best.min(started.elapsed()))
        })
    };
    Ok((
        best(&|| convert(program, file))?,
        best(&|| reference(file).map(drop))?,
    ))
}

/// Does what the server does with a PDF that it has downloaded.
fn convert(program: &Path, file: &Path) -> Result<()> {
    let mut child = Command::new(program)
        .arg("--convert-one-file")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()?;
    let mut stdin = child.stdin.take().context("the converter has no input")?;
    stdin.write_all(b"\"PdfText\"\n")?;
    stdin.write_all(&fs::read(file)?)?;
    drop(stdin);
    let answer = child.wait_with_output()?.stdout;
    ensure!(
        !answer.ends_with(b"\"Crashed\"}\n"),
        "the converter failed on {}",
        file.display()
    );
    Ok(())
}

pub(super) fn print_times(times: &[(Duration, Duration)]) {
    let mut ratios: Vec<f64> = times.iter().map(|(a, b)| a.div_duration_f64(*b)).collect();
    ratios.sort_by(f64::total_cmp);
    let (Some(median), Some(worst)) = (ratios.get(ratios.len() / 2), ratios.last()) else {
        return;
    };
    let ours: Duration = times.iter().map(|time| time.0).sum();
    let theirs: Duration = times.iter().map(|time| time.1).sum();
    println!(
        "Time against pdftotext: {:.2} in all ({ours:.2?} and {theirs:.2?}), median {median:.2}, worst {worst:.2}",
        ours.div_duration_f64(theirs)
    );
}
