//! The person at the shell: asked on stderr, where the progress bar is too.

use std::{convert::Infallible, time::Duration};

use console::{Key, Term};
use futures_util::{FutureExt, future::BoxFuture};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use tokio::sync::watch;

use crate::{Question, approval::Answer, call::Progress, dispatch::Person};

const REDRAW: Duration = Duration::from_millis(100);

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

/// Reads a key from the terminal itself, since stdin may be carrying an argument.
fn prompt(question: &str) -> Option<Answer> {
    let terminal = Term::stderr();
    terminal.write_line(question).ok()?;
    if !terminal.is_term() {
        return None;
    }
    terminal.write_str("Go ahead? [y/N] ").ok()?;
    let is_yes = matches!(terminal.read_key_raw().ok()?, Key::Char('y' | 'Y'));
    terminal
        .write_line(if is_yes { "yes" } else { "no" })
        .ok()?;
    Some(if is_yes { Answer::Yes } else { Answer::No })
}
