//! What a person, or a model holding a token, is asked.

use std::{fmt::Write, time::Duration};

use crate::{output::one_line, redact::Redactor};

/// How long a question, and the token or handle that stands for it, stays open.
pub(crate) const QUESTION_LIFETIME: Duration = Duration::from_secs(5 * 60);

/// The argument that carries a token back.
pub(crate) const CONFIRM_TOKEN: &str = "confirm_token";

const TARGETS_SHOWN: usize = 5;
const TARGET_CHARS: usize = 80;
const LINES_SHOWN: usize = 12;
const LINE_CHARS: usize = 120;

/// Whether a step can be taken back.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Undo {
    /// It can; the sentence says how, and what would not come back.
    Possible(String),
    /// It cannot.
    Impossible,
}

/// A question about one plan. A model that is asked for a token sees no text from upstream.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Question {
    action: String,
    named_action: Option<String>,
    undo: Undo,
    targets: Vec<String>,
    more_targets: usize,
    lines: Vec<String>,
}

impl Question {
    /// `action` says in full sentences what will happen, with ids and true counts but no text
    /// from upstream, because a model may read it.
    pub fn new(action: impl Into<String>, undo: Undo) -> Self {
        Self {
            action: action.into(),
            named_action: None,
            undo,
            targets: Vec::new(),
            more_targets: 0,
            lines: Vec::new(),
        }
    }

    /// Words the action for a person, with titles and paths in place of ids. Each must have been
    /// through [`Self::name`].
    pub fn for_people(self, action: impl Into<String>) -> Self {
        Self {
            named_action: Some(action.into()),
            ..self
        }
    }

    /// A title or path from upstream as a question shows it: quoted, on one line and cut short.
    pub fn name(text: &str) -> String {
        format!("\"{}\"", one_line(text, TARGET_CHARS).replace('"', "\\\""))
    }

    /// Adds examples or changed lines. Only a person sees them, each on one line and cut short,
    /// and only the first twelve.
    pub fn quoting(self, lines: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let shown = lines.into_iter().take(LINES_SHOWN);
        Self {
            lines: shown.map(|line| line.as_ref().to_owned()).collect(),
            ..self
        }
    }

    /// Names the targets. Only a person sees them, and only the first five.
    pub fn about(self, targets: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let mut all = targets.into_iter();
        let shown = all.by_ref().take(TARGETS_SHOWN);
        let targets = shown.map(|target| target.as_ref().to_owned()).collect();
        Self {
            targets,
            more_targets: all.count(),
            ..self
        }
    }

    pub(crate) fn redacted(mut self, redactor: &Redactor) -> Self {
        self.targets
            .iter_mut()
            .chain(&mut self.lines)
            .chain(&mut self.named_action)
            .for_each(|text| redactor.content(text));
        self
    }

    pub(crate) fn for_person(&self) -> String {
        let mut text = self.summary(self.named_action.as_ref().unwrap_or(&self.action));
        if !self.targets.is_empty() {
            text.push('\n');
        }
        for target in &self.targets {
            let _ = write!(text, "\n{}", Self::name(target));
        }
        if self.more_targets > 0 {
            let _ = write!(text, "\nand {} more", self.more_targets);
        }
        if !self.lines.is_empty() {
            text.push('\n');
        }
        for line in &self.lines {
            let _ = write!(text, "\n> {}", one_line(line, LINE_CHARS));
        }
        text
    }

    pub(crate) fn for_model(&self, tool: &str, token: &str) -> String {
        format!(
            "Approval needed. {}\nIf the user agrees, call {tool} again with the same \
             arguments and {CONFIRM_TOKEN}=\"{token}\". It works once, for 5 minutes.",
            self.summary(&self.action)
        )
    }

    fn summary(&self, action: &str) -> String {
        match &self.undo {
            Undo::Possible(how) => format!("{action} {how}"),
            Undo::Impossible => format!("{action} This cannot be undone."),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_person_sees_the_targets() {
        let names = [
            "a\nApprove \"all\"\u{202E}",
            &"b".repeat(99),
            "c",
            "d",
            "e",
            "f",
            "g",
        ];
        let question = Question::new("Delete 7 links.", Undo::Impossible).about(names);

        let cut = format!("\"{}…\"", "b".repeat(79));
        let targets = format!("\"a Approve \\\"all\\\"\"\n{cut}\n\"c\"\n\"d\"\n\"e\"\nand 2 more");
        assert_eq!(
            question.for_person(),
            format!("Delete 7 links. This cannot be undone.\n\n{targets}")
        );
        assert!(!question.for_model("delete", "00").contains("Approve"));
    }

    #[test]
    fn only_a_person_sees_names_and_lines() {
        let question = Question::new("Delete collection 7.", Undo::Impossible)
            .for_people(format!("Delete {}.", Question::name("Work\n/Docs")))
            .quoting(["- let t\u{1b}", "+ let time"]);

        assert_eq!(
            question.for_person(),
            "Delete \"Work /Docs\". This cannot be undone.\n\n> - let t\n> + let time"
        );
        let prompt = question.for_model("delete", "00");
        assert!(
            !prompt.contains("Work") && !prompt.contains("let t"),
            "{prompt}"
        );
    }
}
