//! Search by meaning: a small model turns passages into vectors, in this process.

mod choice;
mod download;
mod embedding;
mod engine;
mod files;
mod index;
mod loader;
mod model;
mod passages;
mod signs;
#[cfg(test)]
mod tests;
mod vectors;
mod worker;

pub(crate) use self::{
    choice::MODEL,
    engine::Meaning,
    index::{Found, Sought},
};
