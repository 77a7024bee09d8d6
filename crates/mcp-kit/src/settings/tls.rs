//! Whom to trust, and the certificate to show.

use std::fs;

use reqwest::{Certificate, Identity};
use url::Url;

use super::{Environment, SettingsError, environment::strict_switch, error::invalid};
use crate::upstream::Tls;

const NODE_ROOTS: &str = "NODE_EXTRA_CA_CERTS";

pub(super) fn read(
    environment: &Environment,
    url: Option<&Url>,
    warnings: &mut Vec<String>,
) -> Result<Tls, SettingsError> {
    let mut tls = Tls {
        insecure: strict_switch(environment, "INSECURE_TLS", warnings),
        ..Tls::default()
    };
    if tls.insecure {
        let variable = environment.profile.variable("INSECURE_TLS");
        warnings.push(format!(
            "{variable} is on: the instance's certificate is NOT checked, \
             so anyone on the way can pose as it."
        ));
    }
    if let Some(path) = environment.get("CA_FILE") {
        tls.extra_roots =
            certificates(path).map_err(|fault| invalid(environment, "CA_FILE", fault))?;
    }
    // Often set machine-wide, so it is read only when it matters, and a fault in it is not fatal.
    if let Some(path) = environment.unprefixed(NODE_ROOTS)
        && url.is_some_and(|url| url.scheme() == "https")
    {
        match certificates(path) {
            Ok(roots) => tls.extra_roots.extend(roots),
            Err(fault) => warnings.push(format!("{NODE_ROOTS} {fault} It is ignored.")),
        }
    }
    if let Some(path) = environment.get("CLIENT_CERT_FILE") {
        tls.identity =
            Some(identity(path).map_err(|fault| invalid(environment, "CLIENT_CERT_FILE", fault))?);
    }
    Ok(tls)
}

fn certificates(path: &str) -> Result<Vec<Certificate>, String> {
    let roots = Certificate::from_pem_bundle(&read_file(path)?)
        .ok()
        .filter(|roots| !roots.is_empty());
    roots.ok_or_else(|| "must name a file of certificates in PEM form.".to_owned())
}

fn identity(path: &str) -> Result<Identity, String> {
    Identity::from_pem(&read_file(path)?).map_err(|_| {
        "must name one PEM file with the certificate and its unencrypted private key.".to_owned()
    })
}

fn read_file(path: &str) -> Result<Vec<u8>, String> {
    fs::read(path).map_err(|error| format!("names a file that cannot be read: {error}."))
}
