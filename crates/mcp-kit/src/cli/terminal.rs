//! The person at the shell: asked on stderr, where the progress bar is too.

use std::{
    convert::Infallible,
    fs::File,
    io::{self, BufRead, BufReader, IsTerminal, Write},
    time::Duration,
};

use futures_util::{FutureExt, future::BoxFuture};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tokio::sync::watch;

use crate::{Question, approval::Answer, call::Progress, dispatch::Person};

const REDRAW: Duration = Duration::from_millis(100);
const KEYBOARD: &str = if cfg!(windows) { "CONIN$" } else { "/dev/tty" };

pub(super) struct Terminal {
    approved: bool,
    /// Draws nothing unless stderr is a terminal.
    bar: ProgressBar,
}

impl Terminal {
    pub(super) fn new(approved: bool) -> Self {
        Self {
            approved,
            bar: ProgressBar::no_length().with_finish(ProgressFinish::AndClear),
        }
    }

    pub(super) async fn show_progress(&self, mut updates: watch::Receiver<Progress>) -> Infallible {
        while updates.changed().await.is_ok() {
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
            self.bar.set_message(activity);
            self.bar.set_length(total.unwrap_or_default());
            self.bar.set_position(done);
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
            // The bar would draw over the question.
            bar.finish_and_clear();
            let answer = tokio::task::spawn_blocking(move || prompt(&text)).await;
            bar.reset();
            answer.ok().flatten().unwrap_or(Answer::NobodyToAsk)
        }
        .boxed()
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
