//! What a person, or a model holding a token, is asked.

use std::fmt::Write;

use super::CONFIRM_TOKEN;
use crate::{output::one_line, redact::Redactor};

const TARGETS_SHOWN: usize = 5;
const TARGET_CHARS: usize = 80;

/// Whether a step can be taken back.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Undo {
    /// It can; the sentence says how, and what would not come back.
    Possible(String),
    /// It cannot.
    Impossible,
}

/// A question about one plan. It never holds pad or article text.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Question {
    action: String,
    undo: Undo,
    targets: Vec<String>,
    more_targets: usize,
}

impl Question {
    /// `action` says in full sentences what will happen, with ids and true counts but no text
    /// from upstream, because a model may read it.
    pub fn new(action: impl Into<String>, undo: Undo) -> Self {
        Self {
            action: action.into(),
            undo,
            targets: Vec::new(),
            more_targets: 0,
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
            .for_each(|target| redactor.content(target));
        self
    }

    pub(crate) fn for_person(&self) -> String {
        let mut text = self.summary();
        if !self.targets.is_empty() {
            text.push('\n');
        }
        for target in &self.targets {
            let _ = write!(
                text,
                "\n\"{}\"",
                one_line(target, TARGET_CHARS).replace('"', "\\\"")
            );
        }
        if self.more_targets > 0 {
            let _ = write!(text, "\nand {} more", self.more_targets);
        }
        text
    }

    pub(crate) fn for_model(&self, tool: &str, token: &str) -> String {
        format!(
            "Approval needed; nothing was changed. {}\nIf the user agrees, call {tool} again with the same \
             arguments and {CONFIRM_TOKEN}=\"{token}\". It works once, for 5 minutes.",
            self.summary()
        )
    }

    fn summary(&self) -> String {
        match &self.undo {
            Undo::Possible(how) => format!("{} {how}", self.action),
            Undo::Impossible => format!("{} This cannot be undone.", self.action),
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
}
