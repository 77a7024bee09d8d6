//! Each fault does to a client, and to the service behind it, what it says.

use std::time::Duration;

use anyhow::Result;
use reqwest::{Client, RequestBuilder, Response};
use sandbox::linkwarden::{Account, Options, StandIn};
use sandbox::{Fault, Relay, When};
use serde_json::{Value, json};
use tokio::time::{Instant, timeout};

struct Scene {
    linkwarden: StandIn,
    account: Account,
    client: Client,
}

impl Scene {
    async fn new() -> Result<Self> {
        let linkwarden = StandIn::start(Options::default())?;
        let account = linkwarden.account().await?;
        let client = Client::builder()
            .no_proxy()
            .tls_certs_only([])
            .redirect(reqwest::redirect::Policy::none())
            .build()?;
        Ok(Self {
            linkwarden,
            account,
            client,
        })
    }

    fn create_collection(&self) -> RequestBuilder {
        let url = format!("{}/api/v1/collections", self.linkwarden.url());
        self.client
            .post(url)
            .bearer_auth(&self.account.token)
            .json(&json!({ "name": "Reading" }))
    }

    async fn meet(&self, fault: Fault) -> reqwest::Result<Response> {
        self.linkwarden.wire().inject(When::next(), fault);
        self.create_collection().send().await
    }

    async fn status(&self) -> Result<u16> {
        Ok(self.create_collection().send().await?.status().as_u16())
    }
}

#[tokio::test]
async fn a_write_lands_exactly_when_its_fault_says_so_and_the_next_one_works() -> Result<()> {
    for fault in Fault::ALL {
        let scene = Scene::new().await?;
        let request = scene.meet(fault);
        if matches!(fault, Fault::NoAnswer | Fault::NoAnswerAfter) {
            tokio::pin!(request);
            while scene.linkwarden.wire().request_count() == 0 {
                assert!(
                    timeout(Duration::from_millis(50), &mut request)
                        .await
                        .is_err(),
                    "{fault:?}"
                );
            }
        } else {
            let was_reset = request.await.is_err();
            assert_eq!(
                was_reset,
                matches!(fault, Fault::ResetBefore | Fault::ResetAfter),
                "{fault:?}"
            );
        }
        assert_eq!(
            scene.account.collections().await?.len(),
            usize::from(fault.takes_effect()),
            "{fault:?}"
        );
        assert_eq!(scene.status().await?, 200, "{fault:?}");
    }
    Ok(())
}

#[tokio::test]
async fn broken_bodies_are_broken_in_the_way_named() -> Result<()> {
    let scene = Scene::new().await?;
    assert!(scene.meet(Fault::CutOff).await?.bytes().await.is_err());
    for fault in [Fault::Oversized, Fault::Compressed] {
        let (mut reply, mut length) = (scene.meet(fault).await?, 0);
        while length < 10 << 20 {
            length += reply.chunk().await?.expect("the body goes on").len();
        }
    }
    assert_eq!(
        scene.meet(Fault::Trickle).await?.chunk().await?.unwrap(),
        " "
    );

    let unknown: Value = scene.meet(Fault::UnknownFields).await?.json().await?;
    assert!(
        unknown["response"]["name"] == "Reading" && unknown["response"]["addedLater"].is_object()
    );
    let nulls: Value = scene.meet(Fault::NullFields).await?.json().await?;
    assert!(nulls["response"]["name"].is_null() && nulls["response"]["id"].is_number());
    assert!(
        scene
            .meet(Fault::EchoHeaders)
            .await?
            .text()
            .await?
            .contains(&scene.account.token)
    );
    assert_eq!(
        scene
            .meet(Fault::TooManyRequests { retry_after: 7 })
            .await?
            .headers()["retry-after"],
        "7"
    );
    Ok(())
}

#[tokio::test]
async fn rules_count_only_matching_requests_and_never_the_helpers() -> Result<()> {
    let scene = Scene::new().await?;
    let wire = scene.linkwarden.wire();
    wire.inject(When::next().of("GET"), Fault::Redirect);
    wire.inject(
        When::nth(2).of("POST /api/v1/collections").onwards(),
        Fault::BadGateway,
    );
    scene.account.collection("Seeded").await?;
    assert_eq!(
        [
            scene.status().await?,
            scene.status().await?,
            scene.status().await?
        ],
        [200, 502, 502]
    );
    wire.heal();
    assert_eq!(scene.status().await?, 200);
    let lines: Vec<_> = wire
        .take_requests()
        .iter()
        .map(|seen| seen.line())
        .collect();
    assert_eq!(lines, ["POST /api/v1/collections"; 4]);
    Ok(())
}

#[tokio::test]
async fn the_gate_wants_every_header() -> Result<()> {
    let scene = Scene::new().await?;
    scene
        .linkwarden
        .wire()
        .require_headers(&[("X-Id", "a"), ("X-Secret", "b")]);
    let with_id = || scene.create_collection().header("x-id", "a");
    assert_eq!(with_id().send().await?.headers()["location"], "/login");
    assert_eq!(
        with_id().header("x-secret", "b").send().await?.status(),
        200
    );
    Ok(())
}

#[tokio::test]
async fn a_held_request_takes_effect_only_on_release() -> Result<()> {
    let scene = Scene::new().await?;
    let hold = scene.linkwarden.wire().hold(When::next());
    let request = tokio::spawn(scene.create_collection().send());
    hold.reached().await?;
    assert!(scene.account.collections().await?.is_empty());
    hold.release();
    assert_eq!(request.await??.status(), 200);
    Ok(())
}

#[tokio::test]
async fn a_restart_ends_a_request_in_progress_and_keeps_the_data() -> Result<()> {
    let scene = Scene::new().await?;
    let trickle = scene.meet(Fault::Trickle).await?;
    scene.linkwarden.restart();
    assert!(trickle.bytes().await.is_err());
    assert_eq!(scene.status().await?, 200);
    assert_eq!(scene.account.collections().await?.len(), 2);
    Ok(())
}

#[tokio::test]
async fn delays_add_up_and_change_nothing_else() -> Result<()> {
    let scene = Scene::new().await?;
    let round_trip = Duration::from_millis(20);
    scene.linkwarden.wire().set_round_trip(round_trip);
    let relay = Relay::start(scene.linkwarden.url(), round_trip)?;
    let start = Instant::now();
    let config: Value = scene
        .client
        .get(format!("{}/api/v1/config", relay.url()))
        .send()
        .await?
        .json()
        .await?;
    assert_eq!(config["response"]["INSTANCE_VERSION"], "v2.16.1");
    // Only a lower bound, which no load on the machine can break.
    assert!(start.elapsed() >= 3 * round_trip);
    Ok(())
}
