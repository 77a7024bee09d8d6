//! Names for texts that stay right when Rustpad or this server restarts.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// A text's length in code points and the start of its SHA-256 digest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
pub(crate) struct Version {
    pub(crate) chars: usize,
    digest: [u8; 6],
}

impl Version {
    pub(crate) fn of(text: &str) -> Self {
        Self::of_chunks([text], text.chars().count())
    }

    pub(super) fn of_chunks<'a>(chunks: impl IntoIterator<Item = &'a str>, chars: usize) -> Self {
        let mut hasher = Sha256::new();
        chunks.into_iter().for_each(|chunk| hasher.update(chunk));
        let [a, b, c, d, e, f, ..]: [u8; 32] = hasher.finalize().into();
        Self {
            chars,
            digest: [a, b, c, d, e, f],
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}", self.chars, hex::encode(self.digest))
    }
}

/// Text that does not have the shape of a version.
#[derive(Debug, PartialEq, thiserror::Error)]
#[error(
    "is not a version. Pass one exactly as a read or write reported it, such as \
     1042-9f3c2ab1e07d; a revision number will not do"
)]
pub(crate) struct NotAVersion;

impl FromStr for Version {
    type Err = NotAVersion;

    fn from_str(text: &str) -> Result<Self, NotAVersion> {
        let bare = text.trim().trim_matches(['"', '\'', '`']);
        let (chars, hex) = bare.split_once('-').ok_or(NotAVersion)?;
        let mut digest = [0; 6];
        hex::decode_to_slice(hex, &mut digest).map_err(|_| NotAVersion)?;
        Ok(Self {
            chars: chars.parse().map_err(|_| NotAVersion)?,
            digest,
        })
    }
}

impl TryFrom<String> for Version {
    type Error = NotAVersion;

    fn try_from(text: String) -> Result<Self, NotAVersion> {
        text.parse()
    }
}

impl From<Version> for String {
    fn from(version: Version) -> Self {
        version.to_string()
    }
}
