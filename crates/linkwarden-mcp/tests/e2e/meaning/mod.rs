//! Search by meaning. Only `real` needs a download, and `.ci/model` runs it.

mod download;
mod ranking;
mod real;
mod support;
mod toy;
