//! Fetches a model from Hugging Face, with a client that knows nothing of Linkwarden's token,
//! headers or certificates.

use std::{collections::BTreeMap, time::Duration};

use reqwest::{Client, StatusCode};
use sha2::{Digest, Sha256};

use super::{
    choice::HubModel,
    files::{self, ModelError},
};

const HUB: &str = "https://huggingface.co";
/// Hugging Face's own clients read this variable for a mirror.
const MIRROR: &str = "HF_ENDPOINT";
/// The model has to fit in memory, and a larger one would take days for a library.
const LARGEST_FILE: u64 = 1 << 30;
const SILENCE: Duration = Duration::from_secs(60);

/// The model's files by path. `progress` is told the bytes of the present file, and its size.
pub(super) async fn download(
    model: &HubModel,
    progress: impl Fn(u64, Option<u64>),
) -> Result<BTreeMap<&'static str, Vec<u8>>, ModelError> {
    let hub = std::env::var(MIRROR).ok().filter(|url| !url.is_empty());
    let hub = hub.as_deref().unwrap_or(HUB).trim_end_matches('/');
    let base = format!("{hub}/{}/resolve/{}", model.name, model.revision);
    let client = mcp_kit::offload(usize::MAX, client).await?;

    let mut by_path = BTreeMap::new();
    for paths in files::ALL {
        for &path in paths {
            let pin = (model.pins).map(|pins| pins.iter().find(|(pinned, _)| *pinned == path));
            if pin == Some(None) {
                continue;
            }
            let Some(bytes) = fetch(&client, &format!("{base}/{path}"), &progress).await? else {
                continue;
            };
            if (pin.flatten()).is_some_and(|(_, pin)| *pin != hex::encode(Sha256::digest(&bytes))) {
                let complaint = format!("{path} does not have the expected SHA-256 digest");
                return Err(ModelError::Download(complaint));
            }
            by_path.insert(path, bytes);
            break;
        }
        let is_needed = [files::NETWORK, files::TOKENIZER].contains(&paths);
        if is_needed && !paths.iter().any(|path| by_path.contains_key(path)) {
            let complaint = format!(
                "there is no such model, or it has no {}",
                paths.join(" or ")
            );
            return Err(ModelError::Download(complaint));
        }
    }
    Ok(by_path)
}

fn client() -> Result<Client, ModelError> {
    mcp_kit::upstream::plain_client()
        .user_agent(concat!(
            env!("CARGO_PKG_NAME"),
            "/",
            env!("CARGO_PKG_VERSION")
        ))
        .connect_timeout(mcp_kit::scaled(SILENCE))
        .read_timeout(mcp_kit::scaled(SILENCE))
        .build()
        .map_err(failed)
}

async fn fetch(
    client: &Client,
    url: &str,
    progress: impl Fn(u64, Option<u64>),
) -> Result<Option<Vec<u8>>, ModelError> {
    let mut response = client.get(url).send().await.map_err(failed)?;
    match response.status() {
        StatusCode::OK => {}
        StatusCode::NOT_FOUND => return Ok(None),
        status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => {
            let complaint = format!("there is no such model, or it is not public ({status})");
            return Err(ModelError::Download(complaint));
        }
        status => return Err(ModelError::Download(format!("the host answered {status}"))),
    }
    let size = response.content_length();
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(failed)? {
        bytes.extend_from_slice(&chunk);
        if size.unwrap_or(bytes.len() as u64) > LARGEST_FILE {
            return Err(ModelError::unusable("it has a file of more than 1 GB"));
        }
        progress(bytes.len() as u64, size);
    }
    Ok(Some(bytes))
}

fn failed(error: reqwest::Error) -> ModelError {
    ModelError::Download(mcp_kit::upstream::root_cause(&error))
}
