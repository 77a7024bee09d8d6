//! Decides whether an access token lets its bearer in.

use std::{sync::Arc, time::Duration};

use jsonwebtoken::{AlgorithmFamily, Header, Validation, errors::ErrorKind};
use serde::Deserialize;
use serde_json::Value;

use super::{
    config::OAuthConfig,
    keys::{Cached, KeyCache},
    provider::Provider,
};
use crate::{clock::scaled, output::one_line, profile::Profile};

/// How far the provider's clock and ours may differ.
const CLOCK_SKEW_SECONDS: u64 = 30;
/// How long someone whose key is known waits for a slow provider to confirm it.
const CONFIRMATION_WAIT: Duration = Duration::from_secs(1);

/// Why a token lets nobody in. No message repeats any of the token but its subject.
#[derive(Debug, thiserror::Error)]
pub(crate) enum Rejection {
    #[error("The token is not a JWT with a public-key signature.")]
    NotJwt,
    #[error("The token is not signed with a key of the provider.")]
    UnknownKey,
    #[error("The token has expired, or is not valid yet.")]
    Expired,
    #[error("The token is from another issuer.")]
    OtherIssuer,
    #[error("The token is for another audience.")]
    OtherAudience,
    #[error("The token lacks a valid iss, aud, exp or sub claim.")]
    Incomplete,
    #[error(
        "The subject {subject:?} is not a listed user, and {}.",
        if *.has_verified_email { "neither is its e-mail address" } else { "the token has no verified e-mail address" }
    )]
    NotListed {
        subject: String,
        has_verified_email: bool,
    },
    #[error("The sign-in provider cannot be asked for its keys. Try again later.")]
    ProviderDown,
}

#[derive(Deserialize)]
struct Claims {
    sub: String,
    email: Option<String>,
    /// Some providers send it as a string.
    #[serde(default)]
    email_verified: Value,
}

pub(crate) struct Verifier {
    pub(crate) config: OAuthConfig,
    keys: Arc<KeyCache>,
}

impl Verifier {
    /// Touches no network: the keys are fetched for the first token.
    pub(crate) fn new(profile: &'static Profile, config: OAuthConfig) -> Self {
        Self {
            keys: Arc::new(KeyCache::new(Provider::new(profile, &config))),
            config,
        }
    }

    /// The subject of a token that may enter.
    pub(crate) async fn verify(&self, token: &str) -> Result<String, Rejection> {
        let claims = self.claims(token).await?;
        let is_verified = claims.email_verified == true || claims.email_verified == "true";
        let email = claims.email.as_deref().filter(|_| is_verified);
        if self.config.admits(&claims.sub, email) {
            Ok(claims.sub)
        } else {
            Err(Rejection::NotListed {
                subject: one_line(&claims.sub, 255),
                has_verified_email: email.is_some(),
            })
        }
    }

    async fn claims(&self, token: &str) -> Result<Claims, Rejection> {
        let header = jsonwebtoken::decode_header(token).ok();
        let header = header
            .filter(|header| !AlgorithmFamily::Hmac.algorithms().contains(&header.alg))
            .ok_or(Rejection::NotJwt)?;
        let cached = self.keys.get();
        // A task, so that the keys arrive even if this request does not stay for them.
        let refresh = || tokio::spawn(Arc::clone(&self.keys).refresh());
        match self.decode(token, &header, &cached) {
            // The provider may have a new key.
            Err(Rejection::UnknownKey | Rejection::ProviderDown) => drop(refresh().await),
            outcome if cached.is_fresh => return outcome,
            outcome if cached.error.is_some() => {
                drop(refresh());
                return outcome;
            }
            _ => drop(tokio::time::timeout(scaled(CONFIRMATION_WAIT), refresh()).await),
        }
        self.decode(token, &header, &self.keys.get())
    }

    fn decode(&self, token: &str, header: &Header, cached: &Cached) -> Result<Claims, Rejection> {
        let unknown_key = match cached.error {
            Some(_) => Rejection::ProviderDown,
            None => Rejection::UnknownKey,
        };
        let Some(published) = &cached.published else {
            return Err(unknown_key);
        };
        let mut validation = Validation::new(header.alg);
        validation.set_required_spec_claims(&["iss", "aud", "exp", "sub"]);
        validation.set_issuer(&[&published.metadata.issuer]);
        validation.set_audience(&self.config.audiences());
        validation.validate_nbf = true;
        validation.leeway = CLOCK_SKEW_SECONDS;

        for key in published.keys.iter().filter(|key| key.fits(header)) {
            let error = match jsonwebtoken::decode(token, &key.public, &validation) {
                Ok(data) => return Ok(data.claims),
                Err(error) => error.into_kind(),
            };
            return Err(match error {
                ErrorKind::ExpiredSignature | ErrorKind::ImmatureSignature => Rejection::Expired,
                ErrorKind::InvalidIssuer => Rejection::OtherIssuer,
                ErrorKind::InvalidAudience => Rejection::OtherAudience,
                ErrorKind::MissingRequiredClaim(_)
                | ErrorKind::InvalidClaimFormat(_)
                | ErrorKind::Json(_) => Rejection::Incomplete,
                _ => continue,
            });
        }
        Err(unknown_key)
    }
}
