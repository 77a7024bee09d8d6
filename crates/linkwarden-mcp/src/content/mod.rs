//! Turns saved files into text, and finds places in that text. Nothing here does I/O.
//!
//! The HTML and PDF libraries can panic, loop or take any amount of memory on a hostile file, so
//! tools reach them through `reading`, which decides where a conversion may run.

pub mod html;
pub mod image;
mod markup;
mod matching;
pub mod pages;
pub mod passages;
pub mod pdf;
pub mod quote;
mod simplified;
#[cfg(test)]
mod tests;
mod text;
