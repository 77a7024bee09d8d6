//! The person at the shell: asked on stderr, where the progress bar is too.

use std::{
    convert::Infallible,
    fs::File,
    io::{self, BufRead, BufReader, IsTerminal, Write},
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use futures_util::{FutureExt, future::BoxFuture};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tokio_util::sync::CancellationToken;

use crate::{
    Call, Question, Surface,
    approval::{Answer, Person},
    call::Progress,
    mcp::stop_signal,
};

const REDRAW: Duration = Duration::from_millis(100);
const KEYBOARD: &str = if cfg!(windows) { "CONIN$" } else { "/dev/tty" };

pub(super) struct Terminal {
    approved: bool,
    call: Call,
    cancellation: CancellationToken,
    /// Whether a question is open, over which the bar would draw.
    asking: AtomicBool,
    /// Draws nothing unless stderr is a terminal.
    bar: ProgressBar,
}

impl Terminal {
    pub(super) fn new(approved: bool) -> Self {
        let cancellation = CancellationToken::new();
        let bar = ProgressBar::no_length().with_finish(ProgressFinish::AndClear);
        // Blank until there is progress, which some commands never report.
        if let Ok(blank) = ProgressStyle::with_template("") {
            bar.set_style(blank);
        }
        Self {
            approved,
            call: Call::new(Surface::CommandLine, cancellation.clone()),
            cancellation,
            asking: AtomicBool::new(false),
            bar,
        }
    }

    /// The call that this terminal shows and can cancel.
    pub(super) fn call(&self) -> Call {
        self.call.clone()
    }

    /// Runs `work` under the progress bar. Ctrl-C cancels the call and leaves the process, so
    /// that a batch still gives its report.
    pub(super) async fn attend<T>(&self, work: impl Future<Output = T>) -> T {
        let cancellation = self.cancellation.clone();
        tokio::spawn(async move {
            if stop_signal().await.is_ok() {
                cancellation.cancel();
            }
        });
        let outcome = tokio::select! {
            biased;
            never = self.show_progress() => match never {},
            outcome = work => outcome,
        };
        self.bar.finish_and_clear();
        outcome
    }

    async fn show_progress(&self) -> Infallible {
        let mut updates = self.call.watch_progress();
        while updates.changed().await.is_ok() {
            if self.asking.load(Ordering::Relaxed) {
                continue;
            }
            let Progress {
                done,
                total,
                activity,
            } = updates.borrow_and_update().clone();
            let template = if total.is_some() {
                "{msg} {wide_bar} {pos}/{len}"
            } else {
                "{msg} {spinner} {pos}"
            };
            if let Ok(style) = ProgressStyle::with_template(template) {
                self.bar.set_style(style);
            }
            // In one step, since each one draws.
            self.bar.update(|bar| {
                bar.set_len(total.unwrap_or_default());
                bar.set_pos(done);
            });
            self.bar.set_message(activity);
            tokio::time::sleep(REDRAW).await;
        }
        std::future::pending().await
    }
}

impl Person for Terminal {
    fn ask<'a>(&'a self, question: &'a Question) -> BoxFuture<'a, Answer> {
        let (approved, bar, text) = (self.approved, self.bar.clone(), question.for_person());
        async move {
            if approved {
                return Answer::Yes;
            }
            self.asking.store(true, Ordering::Relaxed);
            bar.finish_and_clear();
            let answer = tokio::task::spawn_blocking(move || prompt(&text)).await;
            bar.reset();
            self.asking.store(false, Ordering::Relaxed);
            answer.ok().flatten().unwrap_or(Answer::NobodyToAsk)
        }
        .boxed()
    }

    fn make_room(&self, print: &mut dyn FnMut()) {
        self.bar.suspend(print);
    }
}

/// Reads from the terminal itself, since stdin may be carrying an argument. It takes a whole
/// line, or the shell would get the rest of a typed "yes".
fn prompt(question: &str) -> Option<Answer> {
    let mut screen = io::stderr();
    writeln!(screen, "{question}").ok()?;
    if !screen.is_terminal() {
        return None;
    }
    let mut keyboard = BufReader::new(File::open(KEYBOARD).ok()?);
    write!(screen, "Go ahead? [y/N] ").ok()?;
    let mut line = String::new();
    keyboard.read_line(&mut line).ok()?;
    Some(match line.trim().to_lowercase().as_str() {
        "y" | "yes" => Answer::Yes,
        _ => Answer::No,
    })
}
