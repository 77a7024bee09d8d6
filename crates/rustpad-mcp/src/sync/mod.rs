//! A pad as a file: a three-way merge of the file, the pad and the base, which is the text that
//! both last had.

mod files;
mod layout;
mod losses;
mod pair;
mod plan;
mod saves;
mod watch;

#[cfg(test)]
mod tests;

pub(crate) use self::{pair::Pair, watch::watch};
