//! What a call gives back: a record, a long text or an error, marked and within the budget.

mod budget;
mod document;
mod error;
mod marker;
mod reply;
mod slice;
mod text;

pub(crate) use self::{
    budget::{CONTENT_BUDGET, RESULT_BUDGET},
    document::Body,
};
pub use self::{
    budget::{fitting, json_chars},
    document::Document,
    error::{Effect, ToolError},
    reply::{Output, Reply},
    slice::Slice,
    text::{one_line, shorten},
};
pub(crate) use self::{
    marker::{TRUNCATED, UNTRUSTED},
    reply::marked_record,
    text::printable,
};
