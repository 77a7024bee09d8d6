//! `LINKWARDEN_MODEL`: which model, and from where.

use std::{fmt, path::PathBuf};

use mcp_kit::InvalidSetting;

/// The variable's name after the prefix.
pub(crate) const MODEL: &str = "MODEL";

const DEFAULT_NAME: &str = "Xenova/all-MiniLM-L6-v2";
const DEFAULT_REVISION: &str = "751bff37182d3f1213fa05d7196b954e230abad9";
/// The path and SHA-256 of each file of the default model.
const DEFAULT_FILES: &[(&str, &str)] = &[
    (
        "onnx/model_quantized.onnx",
        "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    ),
    (
        "tokenizer.json",
        "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    ),
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Choice {
    Hub(HubModel),
    Folder(PathBuf),
}

/// A model on Hugging Face.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct HubModel {
    /// `owner/name`.
    pub name: String,
    pub revision: String,
    /// If known, its only files, each with its SHA-256.
    pub pins: Option<&'static [(&'static str, &'static str)]>,
}

impl Choice {
    /// Reads the variable's value. `None` turns the model off.
    pub fn parse(value: &str) -> Result<Option<Self>, InvalidSetting> {
        let name = value
            .strip_prefix("https://huggingface.co/")
            .unwrap_or(value);
        let name = name.trim_end_matches('/');
        let is_any = |words: &[&str]| words.iter().any(|word| name.eq_ignore_ascii_case(word));
        if is_any(&["none", "off", "false"]) {
            return Ok(None);
        }
        if is_any(&["default", DEFAULT_NAME]) {
            return Ok(Some(Self::Hub(HubModel {
                name: DEFAULT_NAME.to_owned(),
                revision: DEFAULT_REVISION.to_owned(),
                pins: Some(DEFAULT_FILES),
            })));
        }
        let folder = mcp_kit::typed_path(value).ok().filter(|path| path.is_dir());
        let choice = (folder.map(Self::Folder)).or_else(|| HubModel::parse(name).map(Self::Hub));
        choice.map(Some).ok_or_else(|| InvalidSetting {
            suffix: MODEL,
            complaint: "is neither a folder that exists nor a model's name. Set it to default, to a \
                        name on Hugging Face such as sentence-transformers/all-MiniLM-L12-v2, or to \
                        the folder that holds a model."
                .to_owned(),
        })
    }
}

impl HubModel {
    fn parse(value: &str) -> Option<Self> {
        let (name, revision) = value.split_once('@').unwrap_or((value, "main"));
        let (owner, model) = name.split_once('/')?;
        // These become parts of a URL and of a folder's name.
        let is_plain = |part: &str| {
            part.starts_with(|c: char| c.is_ascii_alphanumeric())
                && (part.chars()).all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        };
        [owner, model, revision]
            .into_iter()
            .all(is_plain)
            .then(|| Self {
                name: name.to_owned(),
                revision: revision.to_owned(),
                pins: None,
            })
    }

    pub fn folder_name(&self) -> String {
        format!("{}@{}", self.name.replace('/', "+"), self.revision)
    }
}

impl fmt::Display for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hub(model) => model.name.fmt(f),
            Self::Folder(path) => path.display().fmt(f),
        }
    }
}
