//! Resource templates: another way to call a read tool, so they share its filter and limits.

use std::sync::Arc;

use futures_util::stream::BoxStream;
use percent_encoding::percent_decode_str;

use crate::ToolError;

/// Yields after each change to a resource, and rides out upstream failures by itself.
/// Dropping it ends the watch.
pub type Changes = BoxStream<'static, ()>;

type Watch<S> = fn(&Arc<S>, &str) -> Result<Changes, ToolError>;

/// A resource template. It exists only while its tool is registered.
pub struct Resource<S> {
    /// A short name, such as `pad`.
    pub name: &'static str,
    /// One sentence on what it holds.
    pub description: &'static str,
    /// What its URIs start with, such as `rustpad://pad/`. The argument's value follows.
    pub uri_prefix: &'static str,
    /// The read tool that gives its text, as a [`Document`](crate::Document).
    pub tool: &'static str,
    /// The tool's argument that the rest of the URI fills.
    pub argument: &'static str,
    /// Starts watching the resource with that argument, if it can be watched.
    pub watch: Option<Watch<S>>,
}

impl<S> Resource<S> {
    pub(crate) fn uri_template(&self) -> String {
        format!("{}{{{}}}", self.uri_prefix, self.argument)
    }

    /// The argument's value in a URI made from this template.
    pub(crate) fn value_in(&self, uri: &str) -> Option<String> {
        let encoded = uri.strip_prefix(self.uri_prefix)?;
        percent_decode_str(encoded)
            .decode_utf8()
            .ok()
            .map(Into::into)
    }
}
