//! The Rustpad stand-in's switches, as a client that comes through the wire meets them.

use std::time::Duration;

use anyhow::Result;
use futures_util::StreamExt;
use sandbox::rustpad::{Instance, Options, Person, SocketFault, StandIn};
use tokio_tungstenite::client_async_with_config;
use tokio_tungstenite::tungstenite::{Error, protocol::WebSocketConfig};

/// Unlike the stand-in's own people, this one meets its faults.
async fn client(rustpad: &StandIn) -> Result<Person> {
    Instance::at(rustpad.url()).person("notes", "Client").await
}

#[tokio::test]
async fn an_edit_lands_or_not_as_its_fault_says() -> Result<()> {
    for fault in SocketFault::ALL
        .into_iter()
        .filter(|fault| fault.strikes_an_edit())
    {
        let rustpad = StandIn::start(Options::default())?;
        let (client, witness) = (
            client(&rustpad).await?,
            rustpad.person("notes", "Witness").await?,
        );
        rustpad.fail_socket(fault);
        let hold = rustpad.hold_next_edit();
        client.edit(|_| (0, 0, "a".to_owned()))?;
        hold.reached().await?;
        witness.append("b").await?;
        hold.release();
        let stalls = matches!(
            fault,
            SocketFault::StallBeforeEdit | SocketFault::StallAfterEdit
        );
        match tokio::time::timeout(
            Duration::from_millis(if stalls { 50 } else { 60_000 }),
            client.sync(),
        )
        .await
        {
            Ok(outcome) => assert!(outcome.is_err() && !stalls, "{fault:?}"),
            Err(_) => assert!(stalls, "{fault:?}"),
        }
        drop(client);
        rustpad.wait_for_sockets(0).await?;
        let is_lost = matches!(
            fault,
            SocketFault::DropBeforeEdit | SocketFault::StallBeforeEdit
        );
        assert_eq!(
            rustpad.text("notes").await?,
            if is_lost { "b" } else { "ab" },
            "{fault:?}"
        );
    }
    Ok(())
}

#[tokio::test]
async fn a_bad_opening_strikes_once_and_leaves_no_socket() -> Result<()> {
    for fault in SocketFault::ALL
        .into_iter()
        .filter(|fault| !fault.strikes_an_edit())
    {
        let rustpad = StandIn::start(Options::default())?;
        rustpad.fail_socket(fault);
        rustpad.write("notes", "kept").await?;
        let mut joining = Box::pin(client(&rustpad));
        loop {
            match tokio::time::timeout(Duration::from_millis(50), &mut joining).await {
                Ok(outcome) => break assert!(outcome.is_err(), "{fault:?}"),
                Err(_) if rustpad.open_sockets() == 1 => break,
                Err(_) => {}
            }
        }
        drop(joining);
        rustpad.wait_for_sockets(0).await?;
        assert_eq!(client(&rustpad).await?.text(), "kept", "{fault:?}");
    }
    Ok(())
}

#[tokio::test]
async fn a_late_log_still_comes_before_the_pong() -> Result<()> {
    let rustpad = StandIn::start(Options::default())?;
    rustpad.write("notes", "kept").await?;
    rustpad.delay_opening(Duration::from_millis(50));
    rustpad.wire().set_round_trip(Duration::from_millis(4));
    assert_eq!(client(&rustpad).await?.text(), "kept");
    Ok(())
}

#[tokio::test]
async fn refused_upgrades_leave_http_working() -> Result<()> {
    let rustpad = StandIn::start(Options::default())?;
    rustpad.refuse_upgrades(true);
    rustpad.write("notes", "kept").await?;
    assert!(client(&rustpad).await.is_err());
    assert_eq!(Instance::at(rustpad.url()).text("notes").await?, "kept");
    Ok(())
}

#[tokio::test]
async fn an_older_server_drops_a_longer_text() -> Result<()> {
    let rustpad = StandIn::start(Options {
        max_chars: Options::OLD_MAX_CHARS,
        ..Options::default()
    })?;
    rustpad
        .write("notes", &"x".repeat(Options::OLD_MAX_CHARS))
        .await?;
    assert!(client(&rustpad).await?.append("y").await.is_err());
    Ok(())
}

#[tokio::test]
async fn an_endless_message_is_well_framed_and_outgrows_any_limit() -> Result<()> {
    let rustpad = StandIn::start(Options::default())?;
    rustpad.fail_socket(SocketFault::EndlessMessage);
    let address = rustpad.url().trim_start_matches("http://");
    let stream = tokio::net::TcpStream::connect(address).await?;
    let limit = WebSocketConfig::default().max_message_size(Some(1 << 20));
    let (socket, _) = client_async_with_config(
        format!("ws://{address}/api/socket/notes"),
        stream,
        Some(limit),
    )
    .await?;
    assert!(matches!(
        socket.skip(1).next().await,
        Some(Err(Error::Capacity(_)))
    ));
    Ok(())
}
