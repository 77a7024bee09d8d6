//! As much of a sign-in provider as a resource server sees: its metadata, keys and tokens.

use std::sync::Arc;

use axum::{Router, extract::State, http::HeaderMap, routing::get};
use jsonwebtoken::{Algorithm, EncodingKey, Header, get_current_timestamp, jwk::Jwk};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::net::TcpListener;
use tokio_util::task::AbortOnDropHandle;

pub(super) const PUBLIC_URL: &str = "https://pads.example.net/mcp";

pub(super) struct Key {
    pub(super) id: &'static str,
    private: EncodingKey,
}

impl Key {
    pub(super) fn new(id: &'static str) -> Self {
        let pair = rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256).unwrap();
        let private = EncodingKey::from_ec_der(&pair.serialize_der());
        Self { id, private }
    }

    pub(super) fn sign(&self, claims: &Value) -> String {
        let mut header = Header::new(Algorithm::ES256);
        header.kid = Some(self.id.to_owned());
        jsonwebtoken::encode(&header, claims, &self.private).unwrap()
    }

    fn public(&self) -> Value {
        let mut jwk = Jwk::from_encoding_key(&self.private, Algorithm::ES256).unwrap();
        jwk.common.key_id = Some(self.id.to_owned());
        json!(jwk)
    }
}

#[derive(Default)]
pub(super) struct Behaviour {
    pub(super) metadata: Value,
    pub(super) hangs: bool,
    /// The headers of each request for the keys.
    pub(super) key_requests: Vec<HeaderMap>,
    keys: Vec<Value>,
}

type Shared = Arc<Mutex<Behaviour>>;

pub(super) struct Provider {
    pub(super) issuer: String,
    pub(super) behaviour: Shared,
    _server: AbortOnDropHandle<()>,
}

impl Provider {
    pub(super) async fn start(key: &Key) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", socket.local_addr().unwrap());
        let issuer = format!("{origin}/realm/");
        let behaviour = Shared::default();
        behaviour.lock().metadata = json!({
            "issuer": issuer,
            "jwks_uri": format!("{origin}/keys?v=1"),
            "code_challenge_methods_supported": ["S256"],
        });
        let routes = Router::new()
            .route("/realm/.well-known/openid-configuration", get(metadata))
            .route("/keys", get(keys))
            .with_state(Arc::clone(&behaviour));
        let server = tokio::spawn(async move { axum::serve(socket, routes).await.unwrap() });
        let provider = Self {
            issuer,
            behaviour,
            _server: AbortOnDropHandle::new(server),
        };
        provider.publish(key);
        provider
    }

    /// Replaces the signing key. Keys of kinds that the server cannot use stand beside it.
    pub(super) fn publish(&self, key: &Key) {
        self.behaviour.lock().keys = vec![
            json!({"kty": "future", "kid": 7}),
            json!({"kty": "oct", "k": "c2VjcmV0"}),
            key.public(),
        ];
    }

    pub(super) fn claims(&self, subject: &str) -> Value {
        json!({"iss": self.issuer, "aud": PUBLIC_URL, "sub": subject, "exp": get_current_timestamp() + 600})
    }
}

async fn metadata(State(behaviour): State<Shared>) -> String {
    if behaviour.lock().hangs {
        std::future::pending::<()>().await;
    }
    behaviour.lock().metadata.to_string()
}

async fn keys(State(behaviour): State<Shared>, headers: HeaderMap) -> String {
    let mut behaviour = behaviour.lock();
    behaviour.key_requests.push(headers);
    json!({"keys": behaviour.keys}).to_string()
}
