//! Asking before a step that loses something.

mod answer;
mod pending;
mod question;

pub use self::{
    answer::Approval,
    question::{Question, Undo},
};
pub(crate) use self::{
    answer::{Answer, Person},
    pending::{Pending, Route, Waiting},
    question::{CONFIRM_TOKEN, QUESTION_LIFETIME},
};
