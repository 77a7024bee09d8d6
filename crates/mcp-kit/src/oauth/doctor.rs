//! `doctor`'s checks of the provider.

use super::{
    config::OAuthConfig,
    provider::{Provider, ProviderError, Published},
};
use crate::{profile::Profile, service::Check};

const SUBJECT: &str = "sign-in";

pub(crate) async fn check_provider(profile: &'static Profile, config: &OAuthConfig) -> Vec<Check> {
    let (issuer, variable) = (&config.issuer, profile.variable("OAUTH_ISSUER"));
    let Published { metadata, keys } = match Provider::new(profile, config).fetch().await {
        Ok(published) => published,
        Err(error) => {
            let remedy = match error {
                ProviderError::Tls(_) => format!(
                    "For a private certificate authority set {}.",
                    profile.variable("CA_FILE")
                ),
                ProviderError::NoKeys => "Give the provider a signing key.".to_owned(),
                _ => format!("Check {variable} and the provider."),
            };
            let finding = format!("The provider {issuer} cannot be used: {error}. {remedy}");
            return vec![Check::fail(SUBJECT, finding)];
        }
    };
    let audience = config.audiences().into_iter().next().unwrap_or_default();
    let works = format!(
        "{issuer} answers, with {} signing key(s). Its access tokens must be JWTs with the audience {audience}.",
        keys.len()
    );
    let has_pkce = metadata
        .code_challenge_methods_supported
        .is_some_and(|methods| methods.iter().any(|method| method == "S256"));
    let registers_clients = metadata.registration_endpoint.is_some()
        || metadata.client_id_metadata_document_supported == Some(true);
    let warnings = [
        (metadata.issuer != *issuer).then(|| {
            format!("Set {variable} to exactly {}: some clients compare the two.", metadata.issuer)
        }),
        (!has_pkce).then(|| "The provider does not offer PKCE with S256, which MCP clients require.".to_owned()),
        (!registers_clients).then(|| {
            "Clients cannot register themselves. Create a client at the provider, and enter its id in the connector."
                .to_owned()
        }),
    ];
    let warnings = warnings.into_iter().flatten();
    std::iter::once(Check::pass(SUBJECT, works))
        .chain(warnings.map(|warning| Check::warn(SUBJECT, warning)))
        .collect()
}
