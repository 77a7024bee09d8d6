//! A private authority, client certificates and the insecure switch, for HTTP and the WebSocket alike.

use std::{
    fs,
    sync::Arc,
    time::{Duration, UNIX_EPOCH},
};

use harness::Program;
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DnType,
    ExtendedKeyUsagePurpose::{ClientAuth, ServerAuth},
    IsCa, KeyPair,
};
use rustls::{RootCertStore, ServerConfig, pki_types::PrivateKeyDer, server::WebPkiClientVerifier};
use serde_json::json;
use tempfile::TempDir;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::TlsAcceptor;

use super::setup::{PAD, pad_with_text};
use crate::support::{mentions, program};

/// Ends TLS in front of a stand-in, with a certificate from an authority of its own.
struct Front {
    url: String,
    files: TempDir,
}

impl Front {
    async fn start(behind: &str, wants_client_certificate: bool) -> Self {
        let mut authority = CertificateParams::default();
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority
            .distinguished_name
            .push(DnType::CommonName, "Test authority");
        let authority =
            CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
        let key = KeyPair::generate().unwrap();
        let mut certificate = CertificateParams::new(["127.0.0.1".to_owned()]).unwrap();
        // macOS refuses a certificate that names no purpose, or is valid for over 825 days.
        let now = rcgen::date_time_ymd(1970, 1, 1) + UNIX_EPOCH.elapsed().unwrap();
        let day = Duration::from_hours(24);
        (certificate.not_before, certificate.not_after) = (now - day, now + day);
        certificate.extended_key_usages = vec![ServerAuth, ClientAuth];
        let certificate = certificate.signed_by(&key, &authority).unwrap();
        let files = TempDir::new().unwrap();
        fs::write(files.path().join("ca.pem"), authority.pem()).unwrap();
        fs::write(
            files.path().join("client.pem"),
            certificate.pem() + &key.serialize_pem(),
        )
        .unwrap();

        #[expect(deprecated, reason = "the provider that the servers use")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let mut roots = RootCertStore::empty();
        roots.add(authority.der().clone()).unwrap();
        let clients = if wants_client_certificate {
            WebPkiClientVerifier::builder_with_provider(roots.into(), Arc::clone(&provider))
                .build()
                .unwrap()
        } else {
            WebPkiClientVerifier::no_client_auth()
        };
        let config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_client_cert_verifier(clients);
        let config = config.with_single_cert(
            vec![certificate.into()],
            PrivateKeyDer::Pkcs8(key.serialize_der().into()),
        );
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("https://{}", listener.local_addr().unwrap());
        tokio::spawn(forward(
            listener,
            Arc::new(config.unwrap()).into(),
            behind.replace("http://", ""),
        ));
        Self { url, files }
    }

    fn file(&self, name: &str) -> String {
        self.files.path().join(name).to_str().unwrap().to_owned()
    }
}

async fn forward(listener: TcpListener, acceptor: TlsAcceptor, behind: String) {
    while let Ok((connection, _)) = listener.accept().await {
        let (handshake, behind) = (
            acceptor.accept(connection),
            TcpStream::connect(behind.clone()),
        );
        tokio::spawn(async {
            tokio::io::copy_bidirectional(&mut handshake.await?, &mut behind.await?).await
        });
    }
}

/// Appends over the WebSocket, and reads back over HTTP.
async fn round_trip(program: Program) -> Result<String, String> {
    let client = program.start().await.unwrap();
    let written = client
        .call("append_to_document", json!({"id": PAD, "text": "+"}))
        .await;
    if written.is_error {
        return Err(written.text);
    }
    Ok(client
        .call("get_document", json!({"id": PAD}))
        .await
        .ok()
        .body()
        .to_owned())
}

#[tokio::test]
async fn an_unknown_authority_is_refused_until_it_is_trusted() {
    let (pads, _) = pad_with_text().await;
    let front = Front::start(pads.url(), false).await;
    let with = |name: &str, value: &str| program(&front.url).env(name, value);

    mentions(
        &round_trip(with("RUSTPAD_INSECURE_TLS", "1"))
            .await
            .unwrap_err(),
        ["TLS", "RUSTPAD_CA_FILE"],
    );
    mentions(
        &program(&front.url)
            .run(&["doctor"], "")
            .await
            .unwrap()
            .stdout,
        ["ok    connection", "FAIL  TLS"],
    );
    assert_eq!(
        round_trip(with("RUSTPAD_CA_FILE", &front.file("ca.pem")))
            .await
            .unwrap(),
        "old+"
    );
    assert_eq!(
        round_trip(with("NODE_EXTRA_CA_CERTS", &front.file("ca.pem")))
            .await
            .unwrap(),
        "old++"
    );
    assert_eq!(
        round_trip(with("RUSTPAD_INSECURE_TLS", "true"))
            .await
            .unwrap(),
        "old+++"
    );
}

#[tokio::test]
async fn a_client_certificate_is_shown() {
    let (pads, _) = pad_with_text().await;
    let front = Front::start(pads.url(), true).await;
    let trusting = program(&front.url).env("RUSTPAD_CA_FILE", front.file("ca.pem"));

    mentions(
        &round_trip(trusting.clone()).await.unwrap_err(),
        ["RUSTPAD_CLIENT_CERT_FILE"],
    );
    assert_eq!(
        round_trip(trusting.env("RUSTPAD_CLIENT_CERT_FILE", front.file("client.pem")))
            .await
            .unwrap(),
        "old+"
    );
}

#[tokio::test]
async fn loopback_never_goes_through_a_proxy() {
    let (_pads, program) = pad_with_text().await;
    let (proxy, _) = pad_with_text().await;
    assert_eq!(
        round_trip(
            program
                .env("HTTP_PROXY", proxy.url())
                .env("ALL_PROXY", proxy.url())
        )
        .await
        .unwrap(),
        "old+"
    );
    assert_eq!(proxy.wire().request_count(), 0);
}
