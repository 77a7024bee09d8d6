//! A call's result, with accessors that fail a test in so many words.

use rmcp::model::CallToolResult;
use serde_json::Value;

/// What a tool answered. A protocol error, or a server that has died, counts as an error result.
#[derive(Debug, Clone, Default)]
pub struct Outcome {
    /// Whether it is an error.
    pub is_error: bool,
    /// Its text.
    pub text: String,
    /// Its structured content, or null.
    pub record: Value,
    /// The media type and base64 data of its image.
    pub image: Option<(String, String)>,
}

impl Outcome {
    pub(crate) fn of(result: CallToolResult) -> Self {
        let image = result.content.iter().find_map(|block| block.as_image());
        Self {
            is_error: result.is_error == Some(true),
            text: result
                .content
                .iter()
                .filter_map(|block| Some(block.as_text()?.text.as_str()))
                .collect(),
            image: image.map(|image| (image.mime_type.clone(), image.data.clone())),
            record: result.structured_content.unwrap_or_default(),
        }
    }

    pub(crate) fn protocol_error(error: impl std::fmt::Display) -> Self {
        Self {
            is_error: true,
            text: format!("protocol error: {error}"),
            ..Self::default()
        }
    }

    /// Asserts success.
    #[track_caller]
    pub fn ok(self) -> Self {
        assert!(!self.is_error, "the call failed: {}", self.text);
        self
    }

    /// Asserts failure, and gives the message.
    #[track_caller]
    pub fn error(self) -> String {
        assert!(self.is_error, "the call succeeded: {}", self.text);
        self.text
    }

    /// A header line's value in a long-text result.
    pub fn header(&self, key: &str) -> Option<&str> {
        let mut lines = self.text.lines().take_while(|line| !line.is_empty());
        lines.find_map(|line| line.strip_prefix(key)?.strip_prefix(": "))
    }

    /// The text after the header.
    pub fn body(&self) -> &str {
        self.text.split_once("\n\n").map_or("", |(_, body)| body)
    }

    /// The confirmation token that it hands out.
    pub fn token(&self) -> Option<&str> {
        let (_, rest) = self
            .text
            .split_once("confirm_token=\"")
            .filter(|_| self.is_error)?;
        rest.split('"').next()
    }
}
