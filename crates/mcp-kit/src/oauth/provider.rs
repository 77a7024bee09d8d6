//! Reads the provider's metadata and its public keys.

use std::{collections::HashMap, time::Duration};

use jsonwebtoken::{
    Algorithm, AlgorithmFamily, DecodingKey, Header,
    jwk::{Jwk, KeyAlgorithm, PublicKeyUse},
};
use reqwest::Certificate;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use url::{Origin, Position, Url};

use super::config::OAuthConfig;
use crate::{
    clock::scaled,
    output::one_line,
    profile::Profile,
    redact::Redactor,
    upstream::{Connection, Failure, Method, Tls, Upstream},
};

/// For the metadata and the keys together.
const DEADLINE: Duration = Duration::from_secs(5);
const MAX_DOCUMENT_BYTES: usize = 1 << 20;
const MAX_QUOTED_CHARS: usize = 200;

#[derive(Debug, Clone, thiserror::Error)]
pub(crate) enum ProviderError {
    #[error("it did not answer within {} s", DEADLINE.as_secs())]
    TimedOut,
    #[error("it cannot be reached ({0})")]
    Unreachable(String),
    #[error("TLS failed ({0})")]
    Tls(String),
    #[error("{0} does not give the expected JSON")]
    NoDocument(String),
    #[error("it calls itself {0:?}")]
    OtherIssuer(String),
    #[error("its keys are not served over https")]
    InsecureKeys,
    #[error("it publishes no RSA, EC or Ed25519 signing key")]
    NoKeys,
}

#[derive(Deserialize)]
pub(super) struct Metadata {
    pub(super) issuer: String,
    jwks_uri: String,
    pub(super) registration_endpoint: Option<String>,
    pub(super) client_id_metadata_document_supported: Option<bool>,
    pub(super) code_challenge_methods_supported: Option<Vec<String>>,
}

/// What the provider publishes at one moment.
pub(super) struct Published {
    pub(super) metadata: Metadata,
    pub(super) keys: Vec<Key>,
}

pub(super) struct Key {
    id: Option<String>,
    algorithm: Option<KeyAlgorithm>,
    pub(super) public: DecodingKey,
}

impl Key {
    /// `None` for a key that is not for signatures, is of an unknown kind, or is a shared secret.
    fn parse(json: Value) -> Option<Self> {
        let jwk: Jwk = serde_json::from_value(json).ok()?;
        let public = DecodingKey::from_jwk(&jwk).ok()?;
        let signs = matches!(
            jwk.common.public_key_use,
            None | Some(PublicKeyUse::Signature)
        );
        (signs && public.family() != AlgorithmFamily::Hmac).then_some(Self {
            id: jwk.common.key_id,
            algorithm: jwk.common.key_algorithm,
            public,
        })
    }

    pub(super) fn fits(&self, header: &Header) -> bool {
        let is_for = |algorithm| Algorithm::try_from(algorithm).is_ok_and(|own| own == header.alg);
        (header.kid.is_none() || header.kid == self.id)
            && self.public.family().algorithms().contains(&header.alg)
            && self.algorithm.is_none_or(is_for)
    }
}

/// The keys stay JSON here, so that an odd one spoils only itself.
#[derive(Deserialize)]
struct KeySet {
    keys: Vec<Value>,
}

pub(super) struct Provider {
    profile: &'static Profile,
    issuer: Url,
    extra_roots: Vec<Certificate>,
    /// Kept because building one loads the trust store.
    clients: HashMap<Origin, Upstream>,
}

impl Provider {
    pub(super) fn new(profile: &'static Profile, config: &OAuthConfig) -> Self {
        Self {
            profile,
            issuer: config.issuer_url.clone(),
            extra_roots: config.extra_roots.clone(),
            clients: HashMap::new(),
        }
    }

    pub(super) async fn fetch(&mut self) -> Result<Published, ProviderError> {
        let fetching = async {
            let metadata = self.metadata().await?;
            let keys = self.keys(&metadata).await?;
            Ok(Published { metadata, keys })
        };
        let outcome = tokio::time::timeout(scaled(DEADLINE), fetching).await;
        outcome.unwrap_or(Err(ProviderError::TimedOut))
    }

    async fn metadata(&mut self) -> Result<Metadata, ProviderError> {
        let path = self.issuer.path().trim_end_matches('/');
        let [openid, oauth] = [
            format!("{path}/.well-known/openid-configuration"),
            format!("/.well-known/oauth-authorization-server{path}"),
        ]
        .map(|path| {
            let mut url = self.issuer.clone();
            url.set_path(&path);
            url
        });
        let metadata: Metadata = match self.get(&openid).await {
            Err(missing @ ProviderError::NoDocument(_)) => self.get(&oauth).await.or(Err(missing)),
            outcome => outcome,
        }?;
        let spelling = |url: &Url| url.as_str().trim_end_matches('/').to_owned();
        if Url::parse(&metadata.issuer).is_ok_and(|own| spelling(&own) == spelling(&self.issuer)) {
            Ok(metadata)
        } else {
            let own = one_line(&metadata.issuer, MAX_QUOTED_CHARS);
            Err(ProviderError::OtherIssuer(own))
        }
    }

    async fn keys(&mut self, metadata: &Metadata) -> Result<Vec<Key>, ProviderError> {
        let url = Url::parse(&metadata.jwks_uri).ok();
        let url = url
            .filter(OAuthConfig::is_secure)
            .ok_or(ProviderError::InsecureKeys)?;
        let KeySet { keys } = self.get(&url).await?;
        let keys: Vec<_> = keys.into_iter().filter_map(Key::parse).collect();
        (!keys.is_empty())
            .then_some(keys)
            .ok_or(ProviderError::NoKeys)
    }

    async fn get<T: DeserializeOwned>(&mut self, url: &Url) -> Result<T, ProviderError> {
        let request = self.client(url).request(
            Method::GET,
            &url[Position::BeforePath..Position::AfterQuery],
        );
        let document = match request.ceiling(MAX_DOCUMENT_BYTES).send().await {
            Ok(response) if response.status.is_success() => response.json().ok(),
            Ok(_) => None,
            Err(error) => match error.failure() {
                Failure::Tls(cause) => return Err(ProviderError::Tls(cause.clone())),
                Failure::Unreachable(cause) | Failure::Interrupted(cause) => {
                    return Err(ProviderError::Unreachable(cause.clone()));
                }
                Failure::Gateway(status) => {
                    return Err(ProviderError::Unreachable(status.to_string()));
                }
                _ => None,
            },
        };
        document.ok_or_else(|| ProviderError::NoDocument(one_line(url.as_str(), MAX_QUOTED_CHARS)))
    }

    /// It has none of the instance's headers, client certificate or leave to skip TLS checks.
    fn client(&mut self, url: &Url) -> &Upstream {
        self.clients.entry(url.origin()).or_insert_with(|| {
            let mut root = url.clone();
            root.set_path("");
            root.set_query(None);
            root.set_fragment(None);
            let connection = Connection {
                url: root,
                headers: Default::default(),
                tls: Tls {
                    extra_roots: self.extra_roots.clone(),
                    ..Tls::default()
                },
            };
            Upstream::new(self.profile, connection, Redactor::default())
        })
    }
}
