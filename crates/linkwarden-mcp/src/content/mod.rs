//! Turns saved files into text, and finds places in that text. Nothing here does I/O.
//!
//! The HTML and PDF libraries can panic, loop or take any amount of memory on a hostile file, so
//! tools reach them through `reading`, which decides where a conversion may run.

pub mod html;
pub mod image;
pub mod passages;
pub mod pdf;
mod pdf_page;
pub mod quote;
mod skeleton;
mod table;
#[cfg(test)]
mod tests;

/// The words of `text` with single spaces between them.
fn single_spaced(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
