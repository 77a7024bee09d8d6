//! An account, and raw requests in its name.

use anyhow::{Context, Result, ensure};
use bytes::Bytes;
use reqwest::header::{ACCEPT_ENCODING, CONTENT_TYPE};
use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};

use super::{Id, Instance, Page, Pages};
use crate::support::fresh_name;

/// A user of a stand-in or of the real service. Its requests go around the stand-in's wire.
///
/// Paths are under `/api/v1` unless they start with `/api/`.
#[derive(Clone)]
pub struct Account {
    /// The user's id.
    pub id: Id,
    /// A bearer token with all of the user's rights.
    pub token: String,
    pub(super) instance: Instance,
}

/// A reply, whatever its status.
#[derive(Debug)]
pub struct Exchange {
    /// The HTTP status.
    pub status: u16,
    /// The header, if there was one.
    pub content_type: Option<String>,
    /// The whole body.
    pub body: Bytes,
}

impl Exchange {
    /// What the envelope of a successful reply holds.
    pub fn payload(self) -> Result<Value> {
        ensure!(
            self.status < 300,
            "Linkwarden answered {}: {}",
            self.status,
            String::from_utf8_lossy(&self.body)
        );
        let mut value: Value = serde_json::from_slice(&self.body)?;
        let inner = ["response", "data"]
            .into_iter()
            .find_map(|envelope| value.get_mut(envelope).map(Value::take));
        Ok(inner.unwrap_or(value))
    }
}

pub(super) fn id_in(row: &Value) -> Result<Id> {
    row["id"]
        .as_i64()
        .with_context(|| format!("no id in {row}"))
}

impl Account {
    /// The instance that this account is on.
    pub fn instance(&self) -> &Instance {
        &self.instance
    }

    /// The instance's page server.
    pub fn pages(&self) -> &Pages {
        self.instance.pages()
    }

    /// Reads, and returns [`Exchange::payload`].
    pub async fn get(&self, path: &str) -> Result<Value> {
        self.expect_success("GET", path, Value::Null).await
    }

    /// Posts JSON, and returns [`Exchange::payload`].
    pub async fn post(&self, path: &str, body: Value) -> Result<Value> {
        self.expect_success("POST", path, body).await
    }

    /// Puts JSON, and returns [`Exchange::payload`].
    pub async fn put(&self, path: &str, body: Value) -> Result<Value> {
        self.expect_success("PUT", path, body).await
    }

    /// Deletes what the path names, and returns [`Exchange::payload`].
    pub async fn delete(&self, path: &str) -> Result<Value> {
        self.expect_success("DELETE", path, Value::Null).await
    }

    /// Sends any request, with `body` as JSON unless it is null.
    pub async fn request(&self, method: &str, path: &str, body: Value) -> Result<Exchange> {
        let request = self.prepare(method, path)?;
        send(if body.is_null() {
            request
        } else if path.ends_with("/migration") {
            // Before 2.14.0 an import that is declared as JSON fails.
            request
                .header(CONTENT_TYPE, "text/plain")
                .body(body.to_string())
        } else {
            request.json(&body)
        })
        .await
    }

    /// Posts a body exactly as given.
    pub async fn post_raw(
        &self,
        path: &str,
        content_type: &str,
        body: Vec<u8>,
    ) -> Result<Exchange> {
        send(
            self.prepare("POST", path)?
                .header(CONTENT_TYPE, content_type)
                .body(body),
        )
        .await
    }

    /// Posts a file as the multipart field `file`.
    pub async fn post_file(&self, path: &str, file: &Page) -> Result<Exchange> {
        let boundary = fresh_name();
        let head = format!(
            "--{boundary}\r\nContent-Disposition: form-data; name=\"file\"; filename=\"file\"\r\nContent-Type: {}\r\n\r\n",
            file.content_type
        );
        let body = [
            head.as_bytes(),
            &file.body,
            format!("\r\n--{boundary}--\r\n").as_bytes(),
        ]
        .concat();
        self.post_raw(
            path,
            &format!("multipart/form-data; boundary={boundary}"),
            body,
        )
        .await
    }

    async fn expect_success(&self, method: &str, path: &str, body: Value) -> Result<Value> {
        self.request(method, path, body)
            .await?
            .payload()
            .with_context(|| format!("{method} {path}"))
    }

    fn prepare(&self, method: &str, path: &str) -> Result<RequestBuilder> {
        let prefix = if path.starts_with("/api/") {
            ""
        } else {
            "/api/v1"
        };
        let url = format!("{}{prefix}{path}", self.instance.0.direct_url);
        let request = self
            .instance
            .0
            .client
            .request(method.parse::<Method>()?, url)
            .header(ACCEPT_ENCODING, "identity");
        Ok(if self.token.is_empty() {
            request
        } else {
            request.bearer_auth(&self.token)
        })
    }
}

async fn send(request: RequestBuilder) -> Result<Exchange> {
    let reply = request.send().await?;
    let content_type = reply
        .headers()
        .get(CONTENT_TYPE)
        .and_then(|value| value.to_str().ok())
        .map(str::to_owned);
    Ok(Exchange {
        status: reply.status().as_u16(),
        content_type,
        body: reply.bytes().await?,
    })
}

impl Instance {
    /// A newly registered account, which is never the administrator of a stand-in.
    pub async fn account(&self) -> Result<Account> {
        self.account_named("Test", &fresh_name()).await
    }

    /// A newly registered account with this name and user name.
    pub async fn account_named(&self, name: &str, username: &str) -> Result<Account> {
        let visitor = Account {
            id: 0,
            token: String::new(),
            instance: self.clone(),
        };
        let credentials = json!({ "name": name, "username": username, "password": fresh_name(), "sessionName": "test" });
        let id = id_in(&visitor.post("/users", credentials.clone()).await?)?;
        let session = visitor.post("/session", credentials).await?;
        let token = session["token"]
            .as_str()
            .context("logging in gave no token")?
            .to_owned();
        Ok(Account {
            id,
            token,
            ..visitor
        })
    }

    /// The account that an earlier run has this token of.
    pub async fn account_with(&self, token: &str) -> Result<Account> {
        let unknown = Account {
            id: 0,
            token: token.to_owned(),
            instance: self.clone(),
        };
        let id = id_in(&unknown.get("/users/me").await?)?;
        Ok(Account { id, ..unknown })
    }
}
