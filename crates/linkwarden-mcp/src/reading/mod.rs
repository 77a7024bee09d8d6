//! Fetches a link's saved files and converts them, safely and only once.

mod files;
mod isolation;
mod job;
mod reader;
mod recent;
mod text;

pub use self::isolation::run_converter;
pub(crate) use self::reader::PDF_TEXT_VERSION;
pub(crate) use self::{
    files::{Source, stored_formats},
    reader::{Reader, Reading},
    text::{Text, Wanted},
};
