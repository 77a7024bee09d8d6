//! What the server offers under each setting, and its other faces: resource, shell and doctor.

use harness::catalogue::assert_sound;
use rmcp::model::{ReadResourceRequestParams, SubscribeRequestParams};
use serde_json::json;

use crate::{
    proxy::Switches,
    support::{Session, mentions, program},
};

#[tokio::test]
async fn each_tool_is_defined_as_in_its_snapshot() {
    let session = Session::new().await;
    assert_sound(session.client.tools());
    for tool in session.client.tools() {
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_json_snapshot!(tool.name.as_ref(), tool);
        });
    }
}

#[tokio::test]
async fn the_settings_choose_the_tools() {
    let session = Session::new().await;
    let reads = "get_document get_document_info get_stats";
    let standard = format!(
        "{reads} create_document set_document append_to_document replace_in_document set_language"
    );
    for (variable, value, tools) in [
        ("RUSTPAD_EXTRA_TOOLS", "", standard.as_str()),
        (
            "RUSTPAD_READ_ONLY",
            "1",
            &format!("{reads} get_document_changes list_documents"),
        ),
        (
            "RUSTPAD_ALLOW_TOOLS",
            "essential",
            "get_document get_document_info create_document set_document append_to_document",
        ),
    ] {
        let session = session
            .with_new_server(|program| program.env(variable, value))
            .await;
        assert_eq!(session.client.tool_names().join(" "), tools);
    }
}

#[tokio::test]
#[expect(
    deprecated,
    reason = "this is how clients of the handshake era subscribe"
)]
async fn a_subscriber_hears_of_changes_even_after_a_dropped_socket() {
    let (session, proxy) = Session::behind(Switches::default()).await;
    let person = session.person("Ada").await;
    let uri = format!("rustpad://pad/{}", session.id);
    session
        .client
        .peer()
        .subscribe(SubscribeRequestParams::new(&uri))
        .await
        .unwrap();
    for (key, text) in [("one", "one"), (" two", "one two")] {
        person.append(key).await.unwrap();
        assert_eq!(session.client.next_update().await.unwrap(), uri);
        let read = session
            .client
            .peer()
            .read_resource(ReadResourceRequestParams::new(&uri))
            .await
            .unwrap();
        assert!(
            json!(read)["contents"][0]["text"]
                .as_str()
                .unwrap()
                .ends_with(text),
            "{read:?}"
        );
        proxy.cut_sockets();
    }
}

#[tokio::test]
async fn a_shell_writes_from_stdin_and_reads_the_bare_text() {
    let session = Session::with_text("old").await;
    let program = program(session.pads.url());
    let set = [
        "call",
        "set_document",
        "--id",
        &session.id,
        "--text",
        "-",
        "--yes",
    ];
    assert_eq!(
        program.run(&set[..6], "new 😀\n").await.unwrap().code,
        Some(1)
    );
    assert_eq!(program.run(&set, "new 😀\n").await.unwrap().code, Some(0));
    assert_eq!(
        program
            .run(&["call", "get_document", "--id", &session.id], "")
            .await
            .unwrap()
            .stdout,
        "new 😀\n"
    );
}

#[tokio::test]
async fn the_doctor_notices_a_proxy_that_strips_upgrades() {
    let (session, proxy) = Session::behind(Switches {
        strip_upgrades: true,
        ..Switches::default()
    })
    .await;
    let healthy = program(session.pads.url())
        .run(&["doctor"], "")
        .await
        .unwrap();
    assert_eq!(healthy.code, Some(0), "{healthy:?}");
    mentions(&healthy.stdout, ["in memory", "The upgrade works"]);

    let stripped = program(&proxy.url).run(&["doctor"], "").await.unwrap();
    assert_eq!(stripped.code, Some(1), "{stripped:?}");
    mentions(
        &stripped.stdout,
        ["must forward", "only get_document and get_stats work"],
    );
}
