//! A model's files, in the layout of Sentence Transformers.

use std::{collections::BTreeMap, fs, io, path::Path};

use sha2::{Digest, Sha256};

/// The paths at which each file may be, best first. Quantised networks are smaller and quicker.
pub(super) const NETWORK: &[&str] = &[
    "onnx/model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "onnx/model.onnx",
    "model_quantized.onnx",
    "model.onnx",
];
pub(super) const TOKENIZER: &[&str] = &["tokenizer.json"];
pub(super) const POOLING: &[&str] = &["1_Pooling/config.json"];
pub(super) const LENGTH: &[&str] = &["sentence_bert_config.json"];
pub(super) const PROMPTS: &[&str] = &["config_sentence_transformers.json"];
pub(super) const ALL: [&[&str]; 5] = [NETWORK, TOKENIZER, POOLING, LENGTH, PROMPTS];

/// Stands beside a downloaded model, so that damage is noticed.
const DIGEST_FILE: &str = "sha256";

/// Why there is no model. Each message ends a sentence that starts with the model's name.
#[derive(Debug, Clone, thiserror::Error)]
pub(super) enum ModelError {
    #[error("could not be downloaded: {0}")]
    Download(String),
    #[error("cannot be used: {0}")]
    Unusable(String),
}

impl ModelError {
    pub fn unusable(cause: impl ToString) -> Self {
        Self::Unusable(cause.to_string())
    }
}

#[derive(Debug)]
pub(super) struct Files {
    by_path: BTreeMap<&'static str, Vec<u8>>,
    /// Of all the files together. Vectors compare only if they come from the same files.
    pub digest: String,
}

impl Files {
    pub fn new(by_path: BTreeMap<&'static str, Vec<u8>>) -> Self {
        let digest = by_path.values().fold(Sha256::new(), Digest::chain_update);
        Self {
            digest: hex::encode(digest.finalize()),
            by_path,
        }
    }

    pub fn read(folder: &Path) -> io::Result<Self> {
        let mut by_path = BTreeMap::new();
        for paths in ALL {
            if let Some(path) = paths.iter().find(|path| folder.join(path).exists()) {
                by_path.insert(*path, fs::read(folder.join(path))?);
            }
        }
        Ok(Self::new(by_path))
    }

    /// What [`Self::keep`] wrote, if it is whole.
    pub fn kept(folder: &Path) -> Option<Self> {
        let digest = fs::read_to_string(folder.join(DIGEST_FILE)).ok()?;
        Self::read(folder)
            .ok()
            .filter(|files| files.digest == digest)
    }

    /// Replaces the folder. The digest is written last, so half a model never counts as one.
    pub fn keep(&self, folder: &Path) -> io::Result<()> {
        if folder.exists() {
            fs::remove_dir_all(folder)?;
        }
        for (path, bytes) in &self.by_path {
            let path = folder.join(path);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, bytes)?;
        }
        fs::write(folder.join(DIGEST_FILE), &self.digest)
    }

    pub fn get(&self, paths: &[&str]) -> Option<&[u8]> {
        paths
            .iter()
            .find_map(|path| Some(&**self.by_path.get(*path)?))
    }

    pub fn take(&mut self, paths: &[&str]) -> Option<Vec<u8>> {
        paths.iter().find_map(|path| self.by_path.remove(*path))
    }
}
