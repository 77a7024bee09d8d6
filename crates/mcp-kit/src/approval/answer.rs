//! Who is asked, and what comes of it.

use futures_util::future::BoxFuture;

use super::question::Question;
use crate::{Surface, ToolError};

/// Proof that a plan was approved. Only a yes makes one, so a function that takes it cannot run
/// unasked.
#[derive(Debug)]
pub struct Approval(pub(crate) ());

/// Someone who can be asked while the call stays open.
pub(crate) trait Person: Send + Sync {
    fn ask<'a>(&'a self, question: &'a Question) -> BoxFuture<'a, Answer>;

    /// Runs `print` with any progress bar out of its way.
    fn make_room(&self, print: &mut dyn FnMut()) {
        print();
    }
}

/// What came of asking a person.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Answer {
    Yes,
    No,
    /// The question expired.
    None,
    /// The client said that it can show a dialog, and then could not.
    DialogFailed,
    /// A shell without a terminal, and without `--yes`.
    NobodyToAsk,
}

impl Answer {
    pub(crate) fn approval(self, surface: Surface) -> Result<Approval, ToolError> {
        const NO_DIALOG: &str = "the operator can set ELICITATION=false for this server.";
        Err(ToolError::new(match self {
            Self::Yes => return Ok(Approval(())),
            Self::No if surface == Surface::CommandLine => "Not approved.".to_owned(),
            Self::No => format!(
                "The user did not approve. Do not retry unasked. If no dialog appeared, {NO_DIALOG}"
            ),
            Self::None => {
                "The question was not answered within 5 minutes. Call again to ask again."
                    .to_owned()
            }
            Self::DialogFailed => {
                format!("The client could not show the question. If it never can, {NO_DIALOG}")
            }
            Self::NobodyToAsk => "This needs approval, and there is no terminal to ask on. \
                                  Add --yes to approve it."
                .to_owned(),
        }))
    }
}
