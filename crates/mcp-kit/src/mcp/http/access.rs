//! Who gets in.

use axum::{
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use secrecy::{ExposeSecret, SecretString};
use subtle::ConstantTimeEq;

use crate::{caller::Principal, profile::Profile, settings::Listener};

pub(super) struct Access {
    profile: &'static Profile,
    token: SecretString,
}

impl Access {
    pub(super) fn new(profile: &'static Profile, listener: Listener) -> Self {
        Self {
            profile,
            token: listener.token,
        }
    }

    pub(super) async fn authenticate(&self, headers: &HeaderMap) -> Result<Principal, Response> {
        let expected = self.token.expose_secret().as_bytes();
        if bearer_token(headers).is_some_and(|given| given.as_bytes().ct_eq(expected).into()) {
            return Ok(Principal::Operator);
        }
        let advice = format!(
            "Send the header Authorization: Bearer <{}>.\n",
            self.profile.variable("HTTP_TOKEN")
        );
        Err((
            StatusCode::UNAUTHORIZED,
            [(header::WWW_AUTHENTICATE, "Bearer")],
            advice,
        )
            .into_response())
    }
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let credentials = headers.get(header::AUTHORIZATION)?.to_str().ok()?;
    let (scheme, token) = credentials.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
