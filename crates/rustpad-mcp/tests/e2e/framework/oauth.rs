//! Sign-in through a provider. `.ci/clients/run` does the same with a real one.

use std::time::Duration;

use anyhow::{bail, ensure};
use futures_util::future::join_all;
use harness::{HttpServer, Program};
use jsonwebtoken::{EncodingKey, Header, get_current_timestamp};
use reqwest::{Method, Response};
use sandbox::{loopback_client, rustpad::StandIn};
use serde_json::{Value, json};

use super::{
    provider::{Key, PUBLIC_URL, Provider},
    raw::{HttpClient, LATEST_HANDSHAKE, call, initialize, text},
    setup::{PAD, pad_with_text, rewrite},
};
use crate::support::{despite_stalls, mentions};

struct SignIn {
    key: Key,
    provider: Provider,
    pads: StandIn,
    program: Program,
}

impl SignIn {
    async fn new() -> Self {
        let key = Key::new("first");
        let provider = Provider::start(&key).await;
        let (pads, program) = pad_with_text().await;
        let program = program
            .env("RUSTPAD_OAUTH_ISSUER", &provider.issuer)
            .env("RUSTPAD_HTTP_PUBLIC_URL", PUBLIC_URL)
            .env("RUSTPAD_OAUTH_USERS", "ada, bob,Cy@example.net");
        Self {
            key,
            provider,
            pads,
            program,
        }
    }

    async fn serve(&self) -> HttpServer {
        self.program.serve_http("RUSTPAD").await.unwrap()
    }

    fn token(&self, subject: &str) -> String {
        self.key.sign(&self.provider.claims(subject))
    }

    /// Ada's token, with these claims replaced. A null removes one.
    fn token_with(&self, changes: Value) -> String {
        let mut claims = self.provider.claims("ada");
        let fields = claims.as_object_mut().unwrap();
        fields.extend(changes.as_object().unwrap().clone());
        fields.retain(|_, value| !value.is_null());
        self.key.sign(&claims)
    }
}

fn client(server: &HttpServer, token: &str) -> HttpClient {
    let mut client = HttpClient::new(server);
    client.token = token.to_owned();
    client
}

async fn enter(server: &HttpServer, token: &str) -> Response {
    let opening = initialize("phone", LATEST_HANDSHAKE);
    client(server, token).post(&opening).await
}

#[tokio::test]
async fn a_stranger_is_told_where_to_sign_in_and_the_provider_is_not_asked() {
    let sign_in = SignIn::new().await;
    let server = sign_in.serve().await;
    let http = loopback_client().build().unwrap();

    let refusal = http.post(&server.url).send().await.unwrap();
    assert_eq!(refusal.status(), 401);
    assert_eq!(
        refusal.headers()["www-authenticate"],
        r#"Bearer resource_metadata="https://pads.example.net/.well-known/oauth-protected-resource/mcp", scope="openid email""#
    );
    for suffix in ["", "/mcp"] {
        let path = format!("/.well-known/oauth-protected-resource{suffix}");
        let response = http.get(server.url.replace("/mcp", &path)).send().await;
        let metadata: Value = response.unwrap().json().await.unwrap();
        assert_eq!(metadata["resource"], PUBLIC_URL);
        assert_eq!(
            metadata["authorization_servers"],
            json!([sign_in.provider.issuer])
        );
    }
    assert_eq!(enter(&server, server.token).await.status(), 200);
    assert!(sign_in.provider.behaviour.lock().key_requests.is_empty());
}

#[tokio::test]
async fn only_a_listed_user_with_a_sound_token_gets_in() {
    let mut sign_in = SignIn::new().await;
    sign_in.program = sign_in
        .program
        .env("RUSTPAD_HEADERS", r#"{"X-Key": "hunter2"}"#);
    let server = sign_in.serve().await;
    let now = get_current_timestamp();
    let cy = |verified: Value| json!({"sub": "7", "email": "cy@example.net", "email_verified": verified});
    for (changes, status) in [
        (json!({}), 200),
        (json!({"aud": ["account", format!("{PUBLIC_URL}/")]}), 200),
        (cy(true.into()), 200),
        (cy("true".into()), 200),
        (cy(false.into()), 403),
        (cy(Value::Null), 403),
        (json!({"sub": "Ada"}), 403),
        (
            json!({"sub": "7", "email": "ada", "email_verified": true}),
            403,
        ),
        (json!({"exp": now - 120}), 401),
        (json!({"nbf": now + 120}), 401),
        (json!({"iss": "https://other.example.net/realm/"}), 401),
        (json!({"aud": "https://links.example.net/mcp"}), 401),
        (json!({"aud": null}), 401),
        (json!({"iss": null}), 401),
        (json!({"exp": null}), 401),
        (json!({"sub": null}), 401),
    ] {
        let response = enter(&server, &sign_in.token_with(changes.clone())).await;
        assert_eq!(response.status(), status, "{changes}");
    }
    server.process.logged(r#"The subject "Ada""#).await.unwrap();

    let claims = sign_in.provider.claims("ada");
    let secret = EncodingKey::from_secret(b"secret").unwrap();
    let good = sign_in.token("ada");
    let payload = good.split('.').nth(1).unwrap();
    for token in [
        "opaque".to_owned(),
        // The header says {"alg":"none"}.
        format!("eyJhbGciOiJub25lIn0.{payload}."),
        jsonwebtoken::encode(&Header::default(), &claims, &secret).unwrap(),
        Key::new(sign_in.key.id).sign(&claims),
    ] {
        let response = enter(&server, &token).await;
        assert_eq!(response.status(), 401, "{token}");
        let challenge = response.headers()["www-authenticate"].to_str().unwrap();
        mentions(
            challenge,
            ["resource_metadata=", r#"error="invalid_token""#],
        );
    }
    assert!(!server.process.log().contains(payload));
    let behaviour = sign_in.provider.behaviour.lock();
    assert!(!behaviour.key_requests[0].contains_key("x-key"));
}

#[tokio::test]
async fn another_audience_replaces_the_address_and_the_public_host_is_allowed() {
    let mut sign_in = SignIn::new().await;
    sign_in.program = sign_in.program.env("RUSTPAD_OAUTH_AUDIENCE", "pads");
    let server = sign_in.serve().await;
    assert_eq!(enter(&server, &sign_in.token("ada")).await.status(), 401);

    let ada = client(&server, &sign_in.token_with(json!({"aud": "pads"})));
    let request = ada.request(Method::POST).header("host", "pads.example.net");
    let request = request.json(&initialize("phone", LATEST_HANDSHAKE));
    assert_eq!(request.send().await.unwrap().status(), 200);
}

#[tokio::test]
async fn a_new_key_works_at_once_and_unknown_keys_do_not_flood_the_provider() {
    let sign_in = SignIn::new().await;
    let server = &sign_in.serve().await;
    let old = sign_in.token("ada");
    assert_eq!(enter(server, &old).await.status(), 200);

    let next = Key::new("second");
    sign_in.provider.publish(&next);
    let new = next.sign(&sign_in.provider.claims("ada"));
    assert_eq!(enter(server, &new).await.status(), 200);

    let responses = join_all((0..30).map(|_| enter(server, &old))).await;
    assert!(responses.iter().all(|response| response.status() == 401));
    assert!(sign_in.provider.behaviour.lock().key_requests.len() < 10);
}

#[tokio::test]
async fn a_withdrawn_key_stops_working_though_no_new_one_is_shown() {
    let mut sign_in = SignIn::new().await;
    sign_in.program = sign_in.program.long_wait_speed(600);
    let server = sign_in.serve().await;
    let token = sign_in.token("ada");
    assert_eq!(enter(&server, &token).await.status(), 200);
    sign_in.provider.publish(&Key::new("second"));
    let ping = json!({"jsonrpc": "2.0", "id": 1, "method": "ping"});
    let refused = async {
        while client(&server, &token).post(&ping).await.status() != 401 {
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(60), refused)
        .await
        .unwrap();
}

#[tokio::test]
async fn a_provider_that_hangs_lets_nobody_new_in_and_holds_up_nobody_else() {
    despite_stalls(async || {
        let mut sign_in = SignIn::new().await;
        sign_in.program = sign_in.program.clock_speed(3);
        let server = sign_in.serve().await;
        let known = sign_in.token("ada");
        ensure!(
            enter(&server, &known).await.status() == 200,
            "no keys in time"
        );
        let next = Key::new("second");
        let new = next.sign(&sign_in.provider.claims("bob"));
        sign_in.provider.publish(&next);
        sign_in.provider.behaviour.lock().hangs = true;

        let mut waiting = std::pin::pin!(enter(&server, &new));
        for token in [known.as_str(), server.token] {
            tokio::select! {
                biased;
                _ = &mut waiting => bail!("the others had to wait for the provider"),
                response = enter(&server, token) => assert_eq!(response.status(), 200),
            }
        }
        assert_eq!(waiting.await.status(), 503);
        assert_eq!(enter(&server, &known).await.status(), 200);

        sign_in.provider.behaviour.lock().hangs = false;
        ensure!(
            enter(&server, &new).await.status() == 200,
            "no keys in time"
        );
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn a_session_and_a_confirmation_token_belong_to_whoever_made_them() {
    let sign_in = SignIn::new().await;
    let server = sign_in.serve().await;
    let open = |token: &str| client(&server, token).open(initialize("phone", LATEST_HANDSHAKE));
    let mut ada = open(&sign_in.token("ada")).await;
    let question = ada.ask(&call(1, "set_document", rewrite())).await;
    let mut words = text(&question).split(|character: char| !character.is_ascii_hexdigit());
    let mut approved = rewrite();
    approved["confirm_token"] = words.find(|word| word.len() == 32).unwrap().into();
    let approved = call(2, "set_document", approved);

    for token in [&sign_in.token("bob"), server.token] {
        let mut other = open(token).await;
        mentions(text(&other.ask(&approved).await), ["was refused"]);
        other.session = ada.session.clone();
        other.accept = "*/*";
        for method in [Method::POST, Method::GET, Method::DELETE] {
            let response = other.request(method).json(&approved).send().await;
            assert_eq!(response.unwrap().status(), 404);
        }
    }
    assert_eq!(sign_in.pads.text(PAD).await.unwrap(), "old");

    // A refreshed access token is still Ada's.
    ada.token = sign_in.token_with(json!({"jti": "2"}));
    ada.ask(&approved).await;
    assert_eq!(sign_in.pads.text(PAD).await.unwrap(), "new");
}

#[tokio::test]
async fn only_whoever_was_asked_can_answer_a_question() {
    let sign_in = SignIn::new().await;
    let server = sign_in.serve().await;
    let mut message = call(1, "set_document", rewrite());
    message["params"]["_meta"] = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {"elicitation": {}},
    });
    let send = async |subject: &str, message: &Value| {
        let request = client(&server, &sign_in.token(subject))
            .request(Method::POST)
            .header("mcp-protocol-version", "2026-07-28")
            .header("mcp-method", "tools/call")
            .header("mcp-name", "set_document");
        let response = request.json(message).send().await.unwrap();
        response.json::<Value>().await.unwrap()["result"].take()
    };
    message["params"]["requestState"] = send("ada", &message).await["requestState"].take();
    message["params"]["inputResponses"] =
        json!({"confirm": {"action": "accept", "content": {"confirm": true}}});

    assert_eq!(send("bob", &message).await["resultType"], "input_required");
    assert_eq!(sign_in.pads.text(PAD).await.unwrap(), "old");
    assert_eq!(send("ada", &message).await["resultType"], "complete");
    assert_eq!(sign_in.pads.text(PAD).await.unwrap(), "new");
}

#[tokio::test]
async fn incomplete_or_unsafe_settings_stop_the_server_by_name() {
    let program = SignIn::new().await.program.env("RUSTPAD_HTTP_ADDR", "0");
    for (variable, value) in [
        ("RUSTPAD_OAUTH_USERS", " , "),
        ("RUSTPAD_OAUTH_USERS", "*@example.net"),
        ("RUSTPAD_OAUTH_ISSUER", ""),
        ("RUSTPAD_OAUTH_ISSUER", "http://auth.example.net"),
        ("RUSTPAD_HTTP_PUBLIC_URL", ""),
        ("RUSTPAD_HTTP_PUBLIC_URL", "pads.example.net"),
        ("RUSTPAD_HTTP_TOKEN", "short"),
    ] {
        let run = program
            .clone()
            .env(variable, value)
            .run(&[], "")
            .await
            .unwrap();
        assert_eq!(run.code, Some(1), "{variable}={value}");
        mentions(&run.stderr, [&format!(": {variable} ")]);
    }
}

#[tokio::test]
async fn doctor_checks_the_provider() {
    let SignIn {
        provider,
        program,
        pads: _pads,
        ..
    } = SignIn::new().await;
    let run = program.run(&["doctor"], "").await.unwrap();
    assert_eq!(run.code, Some(0), "{}", run.stdout);
    mentions(
        &run.stdout,
        ["1 signing key", PUBLIC_URL, "cannot register themselves"],
    );

    for (field, value, finding) in [
        (
            "jwks_uri",
            format!("{}none", provider.issuer),
            "does not give the expected JSON",
        ),
        (
            "issuer",
            "https://auth.example.net".to_owned(),
            "calls itself",
        ),
    ] {
        provider.behaviour.lock().metadata[field] = value.into();
        let run = program.run(&["doctor"], "").await.unwrap();
        assert_eq!(run.code, Some(1));
        mentions(
            &run.stdout,
            ["FAIL  sign-in", finding, "RUSTPAD_OAUTH_ISSUER"],
        );
    }
}
