//! Runs a conversion where it cannot hurt: in a short-lived copy of this executable.
//!
//! A thread cannot be stopped, and shares the server's fate when it overflows its stack, exhausts
//! memory or prints to stdout. A process can be killed, and takes its memory with it.
//!
//! The child reads a line of JSON (the job) and then the file. It answers with [`MARK`], a line of
//! JSON (the report or the failure) and then the bytes that it made.

use std::{
    io::{self, BufRead, Read, Write},
    process::{ExitCode, Stdio},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use bytes::Bytes;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    process::Command,
    sync::Semaphore,
};

use super::job::{Failure, Job, MAX_OUTPUT_BYTES, Outcome, Report};

/// The only argument of a child.
const ARGUMENT: &str = "--convert-one-file";
/// Parts the answer from anything that a library printed before it.
const MARK: &[u8] = b"\0converted\0";
const DEADLINE: Duration = Duration::from_secs(20);
const MAX_MEMORY_BYTES: usize = 512 << 20;
const STACK_BYTES: usize = 16 << 20;
const WATCH_INTERVAL: Duration = Duration::from_millis(10);
const MAX_CHILDREN: usize = 2;

/// Runs jobs, the heavy ones in a bounded number of child processes.
#[derive(Debug)]
pub(super) struct Converter {
    children: Semaphore,
}

impl Default for Converter {
    fn default() -> Self {
        Self {
            children: Semaphore::new(MAX_CHILDREN),
        }
    }
}

impl Converter {
    /// Converts `file`. Dropping the future kills the child.
    pub(super) async fn run(&self, job: Job, file: Bytes) -> Outcome {
        if job.is_light(&file) {
            let task = tokio::task::spawn_blocking(move || job.run(file.into()));
            return task.await.unwrap_or(Err(Failure::Crashed));
        }
        let _turn = self.children.acquire().await;
        // The child keeps the deadline itself; this is for one that is too stuck to do so.
        match tokio::time::timeout(DEADLINE + Duration::from_secs(2), ask_child(&job, file)).await {
            Ok(Ok(answer)) => decode(answer).unwrap_or(Err(Failure::Crashed)),
            Ok(Err(error)) => Err(Failure::NoProcess(error.to_string())),
            Err(_elapsed) => Err(Failure::OutOfTime),
        }
    }
}

async fn ask_child(job: &Job, file: Bytes) -> io::Result<Vec<u8>> {
    let mut child = Command::new(std::env::current_exe()?)
        .arg(ARGUMENT)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        // A panic message could quote the user's document.
        .stderr(Stdio::null())
        .kill_on_drop(true)
        .spawn()?;
    let (Some(mut stdin), Some(stdout)) = (child.stdin.take(), child.stdout.take()) else {
        return Err(io::ErrorKind::BrokenPipe.into());
    };
    let job = serde_json::to_string(job)? + "\n";
    let send = async move {
        stdin.write_all(job.as_bytes()).await?;
        stdin.write_all(&file).await
    };
    let mut answer = Vec::new();
    let mut stdout = stdout.take(2 * MAX_OUTPUT_BYTES as u64);
    // A child that gave up early breaks the pipe, and its answer says why.
    let (_sent, received) = tokio::join!(send, stdout.read_to_end(&mut answer));
    received?;
    drop(stdout);
    // An answer is whole only if the child lived to the end of it.
    if !child.wait().await?.success() {
        answer.clear();
    }
    Ok(answer)
}

fn decode(mut answer: Vec<u8>) -> Option<Outcome> {
    let start = memchr::memmem::find(&answer, MARK)? + MARK.len();
    let line = answer
        .get(start..)?
        .split_inclusive(|&byte| byte == b'\n')
        .next()?;
    let report: Result<Report, Failure> = serde_json::from_slice(line).ok()?;
    answer.drain(..start + line.len());
    Some(report.map(|report| (report, answer)))
}

/// Does the work of a child, if this process was started as one. `main` calls this first.
pub fn run_converter() -> Option<ExitCode> {
    std::env::args_os()
        .skip(1)
        .eq([ARGUMENT])
        .then(|| match answer(supervise()) {
            Ok(()) => ExitCode::SUCCESS,
            Err(_) => ExitCode::FAILURE,
        })
}

/// Watches the conversion from this thread. That works on every system, unlike a resource limit,
/// and also ends a child whose parent has died.
fn supervise() -> Outcome {
    let (sender, receiver) = mpsc::channel();
    thread::Builder::new()
        .stack_size(STACK_BYTES)
        .spawn(move || {
            sender
                .send(convert_stdin().unwrap_or(Err(Failure::Crashed)))
                .is_ok()
        })
        .map_err(|error| Failure::NoProcess(error.to_string()))?;
    let started = Instant::now();
    while started.elapsed() < DEADLINE {
        match receiver.recv_timeout(WATCH_INTERVAL) {
            Ok(outcome) => return outcome,
            Err(RecvTimeoutError::Disconnected) => return Err(Failure::Crashed),
            Err(RecvTimeoutError::Timeout) => {}
        }
        if memory_stats::memory_stats().is_some_and(|used| used.physical_mem > MAX_MEMORY_BYTES) {
            return Err(Failure::OutOfMemory);
        }
    }
    Err(Failure::OutOfTime)
}

fn convert_stdin() -> io::Result<Outcome> {
    let mut stdin = io::stdin().lock();
    let (mut job, mut file) = (String::new(), Vec::new());
    stdin.read_line(&mut job)?;
    stdin.read_to_end(&mut file)?;
    Ok(serde_json::from_str::<Job>(&job)?.run(file))
}

fn answer(outcome: Outcome) -> io::Result<()> {
    let (report, output) = match outcome {
        Ok((report, output)) => (Ok(report), output),
        Err(failure) => (Err(failure), Vec::new()),
    };
    let mut stdout = io::stdout().lock();
    stdout.write_all(MARK)?;
    serde_json::to_writer(&mut stdout, &report)?;
    stdout.write_all(b"\n")?;
    stdout.write_all(&output)?;
    stdout.flush()
}
