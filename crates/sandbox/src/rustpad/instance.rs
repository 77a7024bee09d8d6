//! A Rustpad as its users reach it, whether it is the stand-in or the real service.

use anyhow::Result;
use url::Url;

use super::person::Person;
use crate::support::{fresh_name, http_client};
use crate::wire::Server;

/// A running Rustpad.
pub struct Instance {
    pub(super) url: String,
    pub(super) direct_url: String,
    pub(super) server: Option<Server>,
}

impl Instance {
    /// The real service at this plain-HTTP base URL.
    pub fn at(url: &str) -> Self {
        let url = url.trim_end_matches('/').to_owned();
        Self {
            direct_url: url.clone(),
            url,
            server: None,
        }
    }

    /// The base URL, without a trailing slash.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Whether this is the real service, which other tests may be using too.
    pub fn is_real(&self) -> bool {
        self.server.is_none()
    }

    /// The id of a pad that nobody has opened.
    pub fn fresh_pad(&self) -> String {
        fresh_name()
    }

    /// A pad's text, read over HTTP.
    pub async fn text(&self, id: &str) -> Result<String> {
        let url = format!("{}/api/text/{}", self.direct_url, path_segment(id)?);
        Ok(http_client()?
            .get(url)
            .send()
            .await?
            .error_for_status()?
            .text()
            .await?)
    }

    /// Replaces a pad's text with exactly `text`, line ends included, as a nameless visitor.
    pub async fn write(&self, id: &str, text: &str) -> Result<()> {
        let visitor = Person::join(&self.socket_url(id)?, None).await?;
        visitor.edit(|old| (0, old.chars().count(), text.to_owned()))?;
        visitor.leave().await
    }

    /// Opens a pad as someone called `name`, who has the whole text when this returns.
    pub async fn person(&self, id: &str, name: &str) -> Result<Person> {
        Person::join(&self.socket_url(id)?, Some(name)).await
    }

    fn socket_url(&self, id: &str) -> Result<Url> {
        let base = self.direct_url.replacen("http", "ws", 1);
        Ok(Url::parse(&format!(
            "{base}/api/socket/{}",
            path_segment(id)?
        ))?)
    }
}

/// Escapes an id as Chromium does.
pub(super) fn path_segment(id: &str) -> Result<String> {
    let url = Url::parse(&format!("http://localhost/{id}"))?;
    Ok(url
        .path()
        .trim_matches('/')
        .replace('|', "%7C")
        .replace('^', "%5E"))
}
