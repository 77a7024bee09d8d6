//! One sync of a pad and a file: read both, plan, ask if need be, and write the pad, the file and
//! the base, in that order. A sync that is cut off between them is finished by the next.

use std::{ops::ControlFlow, path::Path, sync::Arc};

use mcp_kit::{Effect, Question, Shell, ToolError};

use super::{
    files::{Base, Files},
    layout,
    losses::{ask_about, unasked},
    plan::{Consent, Loss, Plan, plan},
};
use crate::{
    pad::{
        diff,
        edit::Size,
        id::PadId,
        log::Snapshot,
        state::Pad,
        text::{MAX_CHARS, with_lf},
        version::Version,
    },
    server::Rustpad,
    write::{Outcome, RELOAD_TABS, WhileTyping},
};

/// How often a sync starts over, after a question or because the file was saved meanwhile.
const ATTEMPTS: usize = 6;

/// A pad and the file that it is synced with.
pub(crate) struct Pair<'a> {
    pub(super) service: &'a Rustpad,
    pub(super) shell: &'a Shell,
    pub(super) id: PadId,
    pub(super) files: Files,
    /// The file's name as it was typed.
    pub(super) name: String,
    pub(super) base: Option<Base>,
    /// The file's text before the updates that have not been reported yet, and the version
    /// under which the pad's log has what they removed.
    unreported: Option<(String, Option<Version>)>,
}

/// A sync that left both sides with one text.
pub(crate) struct Synced {
    pub(crate) text: Arc<Snapshot>,
    pub(crate) has_changed_anything: bool,
}

/// Why the two sides still differ.
pub(crate) enum Unsynced {
    /// It takes an edit or an answer to go on. There may be lines to show.
    Blocked(String, Option<String>, Effect),
    Failed(ToolError),
}

impl From<ToolError> for Unsynced {
    fn from(error: ToolError) -> Self {
        Self::Failed(error)
    }
}

impl From<Unsynced> for ToolError {
    fn from(unsynced: Unsynced) -> Self {
        match unsynced {
            Unsynced::Blocked(why, Some(lines), effect) => {
                Self::new(why).quoting(lines).with_effect(effect)
            }
            Unsynced::Blocked(why, None, effect) => Self::new(why).with_effect(effect),
            Unsynced::Failed(error) => error,
        }
    }
}

/// A plan that writes nothing.
enum Stop {
    Ask(Question, Consent),
    Conflict(String),
    NoText,
}

impl<'a> Pair<'a> {
    pub(crate) fn open(
        service: &'a Rustpad,
        shell: &'a Shell,
        id: PadId,
        file: &Path,
    ) -> Result<Self, ToolError> {
        let files = Files::lock(file)?;
        let base = files.read_base(&service.link(&id))?;
        Ok(Self {
            service,
            shell,
            id,
            files,
            name: file.display().to_string(),
            base,
            unreported: None,
        })
    }

    pub(crate) async fn sync(&mut self, may_ask: bool) -> Result<Synced, Unsynced> {
        let mut effect = Effect::Unchanged;
        self.attempts(may_ask, &mut effect)
            .await
            .map_err(|unsynced| match unsynced {
                Unsynced::Failed(error) if error.effect() == Effect::Unchanged => {
                    error.with_effect(effect).into()
                }
                other => other,
            })
    }

    /// Says how the file has changed since this was last called, and stores its text if pads are kept.
    pub(crate) async fn record(&mut self, text: Arc<Snapshot>) {
        self.report_file();
        self.keep(text).await;
    }

    pub(super) async fn keep(&self, text: Arc<Snapshot>) {
        if let Err(error) = self.service.keep(&self.id, [text]).await {
            self.shell.warn(error.to_string());
        }
    }

    /// After Rustpad has started over at `version`. With `text`, the base goes back to that.
    pub(super) fn move_base_to_new_log(&mut self, version: Version, text: Option<String>) {
        // The report compares with the base as it was, and names no version of the lost log.
        if let Some((_, earlier)) = &mut self.unreported {
            *earlier = None;
        }
        self.report_file();
        if let Some(base) = &mut self.base {
            base.version = version;
            if let Some(text) = text {
                base.text = text;
            }
        }
    }

    async fn attempts(&mut self, may_ask: bool, effect: &mut Effect) -> Result<Synced, Unsynced> {
        let mut consent = None;
        for _ in 0..ATTEMPTS {
            let contents = self.files.read()?;
            let file = contents
                .as_deref()
                .map(|contents| self.text_of(contents))
                .transpose()?;
            let stop = match self.write_pad(file.clone(), consent).await? {
                ControlFlow::Break(stop) => stop,
                ControlFlow::Continue(outcome) => {
                    let text = Arc::clone(&outcome.receipt.after);
                    // Rustpad has lost the base if it took a yes to overwrite the file.
                    let is_in_log =
                        consent.is_none_or(|yes: Consent| yes.loss != Loss::FileOverwritten);
                    let earlier = self
                        .base
                        .as_ref()
                        .map(|base| base.version)
                        .filter(|_| is_in_log);
                    if self.write_file(contents.as_deref(), file, &outcome, earlier, effect)? {
                        return Ok(Synced {
                            text,
                            has_changed_anything: *effect == Effect::Changed,
                        });
                    }
                    continue;
                }
            };
            let (why, lines) = match stop {
                Stop::Ask(question, asked) if may_ask => {
                    self.shell.ask(question).await?;
                    consent = Some(asked);
                    continue;
                }
                Stop::Ask(_, asked) => (unasked(asked.loss, &self.name), None),
                Stop::Conflict(lines) => (self.conflict(), Some(lines)),
                Stop::NoText => {
                    let why = format!(
                        "{} does not exist, and pad {} is empty, unknown or expired.",
                        self.name, self.id
                    );
                    (why, None)
                }
            };
            return Err(Unsynced::Blocked(why, lines, *effect));
        }
        Err(ToolError::new(
            "The file or the pad changed during every attempt. Try again when it is quieter.",
        )
        .into())
    }

    fn base_text(&self) -> &str {
        self.base.as_ref().map_or("", |base| &base.text)
    }

    fn text_of(&self, contents: &str) -> Result<String, ToolError> {
        let text = layout::text_of(contents, self.base_text());
        let why = match text.chars().count() {
            chars if chars > MAX_CHARS => {
                format!("has {chars} characters, and a pad holds at most {MAX_CHARS}")
            }
            _ if text.contains('\0') && !self.base_text().contains('\0') => {
                "holds NUL bytes, as UTF-16 and binary files do. Save it as UTF-8".to_owned()
            }
            _ => return Ok(text),
        };
        Err(ToolError::new(format!("{} {why}.", self.name)))
    }

    async fn write_pad(
        &self,
        file: Option<String>,
        consent: Option<Consent>,
    ) -> Result<ControlFlow<Stop, Outcome>, ToolError> {
        let (id, name, base) = (self.id.clone(), self.name.clone(), self.base.clone());
        let bytes = file.as_ref().map_or(0, String::len);
        let decide = move |pad: &Pad| {
            Ok(ControlFlow::Break(
                match plan(pad, file.as_deref(), base.as_ref(), consent) {
                    Plan::Apply(change) => return Ok(ControlFlow::Continue(change)),
                    Plan::Conflict(lines) => Stop::Conflict(lines),
                    Plan::NoText => Stop::NoText,
                    Plan::Ask(loss, change) => {
                        let file = file.as_deref().unwrap_or_default();
                        let consent = Consent {
                            loss,
                            pad: pad.log.head().version,
                            file: Version::of(file),
                        };
                        Stop::Ask(ask_about(loss, &id, pad, &change, &name, file)?, consent)
                    }
                },
            ))
        };
        // The merge refuses to write into someone's sentence, so there is no pause to wait for.
        self.service
            .write(
                &self.id,
                self.shell.call(),
                bytes,
                WhileTyping::Write,
                decide,
            )
            .await
    }

    /// Gives the file the pad's text. Gives `false` if the sync must start over.
    fn write_file(
        &mut self,
        contents: Option<&str>,
        file: Option<String>,
        outcome: &Outcome,
        earlier: Option<Version>,
        effect: &mut Effect,
    ) -> Result<bool, ToolError> {
        let after = &outcome.receipt.after;
        let text = with_lf(&after.text);
        let has_written_pad = outcome.receipt.before.revision != after.revision;
        if has_written_pad {
            // While the base is still without this save.
            self.report_file();
            *effect = Effect::Changed;
            // Another sync made the same edit just before ours, as when two refill a pad after a
            // restart. From this base, the next attempt takes the second copy out again.
            if file.as_deref() == Some(&outcome.receipt.before.text) {
                self.set_base(after.version, &text)?;
                return Ok(false);
            }
            self.report_pad(outcome);
        }
        if file.as_deref() != Some(&text) {
            let new_contents =
                layout::with_text(contents.unwrap_or_default(), self.base_text(), &text);
            // The pad now has the file's edits. Whatever becomes of the file, they are not to be sent twice.
            if let Some(file) = file.as_deref().filter(|_| has_written_pad) {
                self.set_base(after.version, file)?;
            }
            if !self.files.replace(contents, &new_contents)? {
                return Ok(false);
            }
            *effect = Effect::Changed;
            self.unreported
                .get_or_insert((file.unwrap_or_default(), earlier));
        }
        self.set_base(after.version, &text)?;
        Ok(true)
    }

    fn set_base(&mut self, version: Version, text: &str) -> Result<(), ToolError> {
        let base = Base {
            pad: self.service.link(&self.id),
            version,
            text: text.to_owned(),
        };
        if self.base.as_ref() != Some(&base) {
            self.files.write_base(&base)?;
            self.base = Some(base);
        }
        Ok(())
    }

    fn report_file(&mut self) {
        if let Some((old, version)) = self.unreported.take() {
            self.report(
                &self.name,
                diff::edit(&old, self.base_text()).size(&old),
                version,
            );
        }
    }

    fn report_pad(&self, outcome: &Outcome) {
        self.report(
            &self.service.link(&self.id),
            outcome.size,
            Some(outcome.receipt.before.version),
        );
        if let Some(lines) = &outcome.receipt.overlap {
            self.shell.warn(format!(
                "Someone typed in the same place at that moment. Check these lines:\n{lines}"
            ));
        }
        if outcome.tabs_must_reload {
            self.shell.warn(RELOAD_TABS);
        }
        if let Some(why) = &outcome.not_kept {
            self.shell.warn(why);
        }
    }

    fn report(&self, side: &str, Size { removed, inserted }: Size, earlier: Option<Version>) {
        let way_back = earlier
            .filter(|_| removed > 0)
            .map(|version| format!(" (the pad's version before: {version})"));
        self.shell.print(format!(
            "Updated {side}: +{inserted} -{removed} characters{}",
            way_back.unwrap_or_default()
        ));
    }

    fn conflict(&self) -> String {
        format!(
            "The pad and {0} conflict. Make the lines below agree; or move {0} away to take the pad's text; or \
             delete {1} and start a new sync to send the file's.",
            self.name,
            self.files.base_path.display()
        )
    }
}
