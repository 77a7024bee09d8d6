//! Who gets in, and what the others are told.

use axum::{
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use secrecy::{ExposeSecret, SecretString};
use subtle::ConstantTimeEq;

use crate::{
    caller::Principal,
    oauth::{Rejection, Verifier},
    profile::Profile,
    settings::Listener,
};

pub(super) struct Access {
    profile: &'static Profile,
    fixed_token: Option<SecretString>,
    verifier: Option<Verifier>,
}

impl Access {
    pub(super) fn new(profile: &'static Profile, listener: Listener) -> Self {
        Self {
            profile,
            fixed_token: listener.token,
            verifier: listener.oauth.map(|config| Verifier::new(profile, config)),
        }
    }

    /// The error is the response to send.
    pub(super) async fn authenticate(&self, headers: &HeaderMap) -> Result<Principal, Response> {
        let token = bearer_token(headers);
        if let (Some(given), Some(fixed)) = (token, &self.fixed_token)
            && bool::from(given.as_bytes().ct_eq(fixed.expose_secret().as_bytes()))
        {
            return Ok(Principal::Operator);
        }
        let Some(verifier) = &self.verifier else {
            let variable = self.profile.variable("HTTP_TOKEN");
            let advice = format!("Send the header Authorization: Bearer <{variable}>.");
            return Err(unauthorized("Bearer".to_owned(), &advice));
        };
        let challenge = || format!("Bearer {}", verifier.config.challenge());
        let Some(token) = token else {
            return Err(unauthorized(challenge(), "Sign in first."));
        };
        match verifier.verify(token).await {
            Ok(subject) => Ok(Principal::User(subject)),
            Err(rejection) => Err(self.refuse(&rejection, challenge())),
        }
    }

    fn refuse(&self, rejection: &Rejection, challenge: String) -> Response {
        // Clients rarely show the reply, so what the operator can mend is logged. Only tokens
        // that the provider signed get that far, which keeps strangers from filling the log.
        let setting = match rejection {
            Rejection::OtherAudience => Some("OAUTH_AUDIENCE"),
            Rejection::NotListed { .. } => Some("OAUTH_USERS"),
            _ => None,
        };
        match setting.map(|suffix| self.profile.variable(suffix)) {
            Some(variable) => tracing::warn!("A sign-in was refused. {rejection} See {variable}."),
            None => tracing::debug!("A sign-in was refused. {rejection}"),
        }
        // A 401 would send these two through a sign-in that cannot help.
        match rejection {
            Rejection::NotListed { .. } => {
                (StatusCode::FORBIDDEN, format!("{rejection}\n")).into_response()
            }
            Rejection::ProviderDown => {
                let retry = [(header::RETRY_AFTER, "10")];
                (
                    StatusCode::SERVICE_UNAVAILABLE,
                    retry,
                    format!("{rejection}\n"),
                )
                    .into_response()
            }
            _ => unauthorized(
                format!(r#"{challenge}, error="invalid_token", error_description="{rejection}""#),
                &rejection.to_string(),
            ),
        }
    }
}

fn unauthorized(challenge: String, reason: &str) -> Response {
    let challenge = [(header::WWW_AUTHENTICATE, challenge)];
    (StatusCode::UNAUTHORIZED, challenge, format!("{reason}\n")).into_response()
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let credentials = headers.get(header::AUTHORIZATION)?.to_str().ok()?;
    let (scheme, token) = credentials.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
