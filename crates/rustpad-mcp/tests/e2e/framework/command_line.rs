//! `tools`, `call`, `doctor` and `completions`.

use serde_json::Value;

use super::setup::{PAD, pad_with_text};
use crate::support::{mentions, program};

#[tokio::test]
async fn text_goes_in_by_stdin_and_comes_out_bare_and_whole() {
    let (_pads, program) = pad_with_text().await;
    let text = "- 😀 a line\n".repeat(22_000);

    let created = program
        .run(
            &[
                "call",
                "create_document",
                "--id",
                "long",
                "--text",
                "-",
                "--json",
            ],
            &text,
        )
        .await
        .unwrap();
    assert_eq!(
        serde_json::from_str::<Value>(&created.stdout).unwrap()["id"],
        "long"
    );

    let read = program
        .run(&["call", "get_document", "--id", "long"], "")
        .await
        .unwrap();
    assert!(
        read.stdout == text && read.stderr.is_empty(),
        "{}",
        read.stderr
    );

    let part = program
        .run(
            &["call", "get-document", "--id", "long", "--max-chars", "3"],
            "",
        )
        .await
        .unwrap();
    assert_eq!(part.stdout, "- 😀");
    mentions(&part.stderr, ["truncated", "offset=3"]);
}

#[tokio::test]
async fn without_a_terminal_a_guarded_call_needs_yes() {
    let (pads, program) = pad_with_text().await;
    let rewrite = [
        "call",
        "set_document",
        "--id",
        PAD,
        "--text",
        "- new",
        "--yes",
    ];

    let refused = program.run(&rewrite[..6], "y\n").await.unwrap();
    assert_eq!(
        (refused.code, pads.text(PAD).await.unwrap().as_str()),
        (Some(1), "old")
    );
    mentions(&refused.stderr, ["--yes", "Nothing was changed"]);

    let approved = program.run(&rewrite, "").await.unwrap();
    assert_eq!(
        (approved.code, pads.text(PAD).await.unwrap().as_str()),
        (Some(0), "- new")
    );
}

#[tokio::test]
async fn exit_codes_tell_failure_from_misuse() {
    let (pads, program) = pad_with_text().await;
    let program = program.env("RUSTPAD_DENY_TOOLS", "set_document");
    for (line, code, cause) in [
        (
            "call replace_in_document --id notes --search absent --replace x",
            1,
            "Nothing was changed",
        ),
        ("call get_document", 2, "--id"),
        ("call get_document --id notes --offset many", 2, "`offset`"),
        ("call get_documnet --id notes", 2, "get_document"),
        (
            "call set_document --id notes --text x --yes",
            2,
            "RUSTPAD_DENY_TOOLS",
        ),
    ] {
        let run = program
            .run(&line.split(' ').collect::<Vec<_>>(), "")
            .await
            .unwrap();
        assert_eq!((run.code, run.stdout.as_str()), (Some(code), ""), "{line}");
        mentions(&run.stderr, [cause]);
    }
    assert_eq!(pads.text(PAD).await.unwrap(), "old");
}

#[tokio::test]
async fn tools_follows_the_settings_and_help_works_without_them() {
    let listed = program("")
        .env("RUSTPAD_ALLOW_TOOLS", "set_*")
        .run(&["tools"], "")
        .await
        .unwrap();
    assert_eq!(
        listed
            .stdout
            .lines()
            .filter_map(|line| line.split(' ').next())
            .collect::<Vec<_>>(),
        ["set_document", "set_language"]
    );

    for (arguments, expected) in [
        (&["--version"][..], env!("CARGO_PKG_VERSION")),
        (&["--help"], "RUSTPAD_URL"),
        (&["call", "set_document", "--help"], "--base_version"),
        (&["completions", "zsh"], "--replace_all"),
    ] {
        let run = program("not a URL").run(arguments, "").await.unwrap();
        assert_eq!(run.code, Some(0));
        mentions(&run.stdout, [expected]);
    }
}

#[tokio::test]
async fn doctor_names_the_proxy_until_its_headers_are_sent() {
    let (pads, program) = pad_with_text().await;
    pads.wire().require_headers(&[
        ("cf-access-client-id", "id-hunter2"),
        ("cf-access-client-secret", "secret-hunter2"),
    ]);

    let locked_out = program.run(&["doctor"], "").await.unwrap();
    assert_eq!(locked_out.code, Some(1));
    mentions(
        &locked_out.stdout,
        ["ok    connection", "FAIL  proxy", "RUSTPAD_HEADERS"],
    );
    assert!(
        pads.wire()
            .take_requests()
            .iter()
            .all(|request| !request.target.contains("login"))
    );

    let program = program.env(
        "RUSTPAD_HEADERS",
        r#"{"CF-Access-Client-Id": "id-hunter2", "CF-Access-Client-Secret": "secret-hunter2"}"#,
    );
    let let_in = program.run(&["doctor"], "").await.unwrap();
    assert!(
        let_in.code == Some(0) && !let_in.stdout.contains("hunter2"),
        "{}",
        let_in.stdout
    );
    program
        .run(
            &["call", "append_to_document", "--id", PAD, "--text", "er"],
            "",
        )
        .await
        .unwrap();
    assert_eq!(pads.text(PAD).await.unwrap(), "older");
}

#[tokio::test]
async fn doctor_blames_a_wrong_path_on_the_url() {
    let (pads, _) = pad_with_text().await;
    let wrong = program(&format!("{}/api", pads.url()));
    let run = wrong.run(&["doctor"], "").await.unwrap();
    mentions(&run.stdout, ["FAIL  connection", "RUSTPAD_URL"]);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn bash_completes_tools_and_their_arguments() {
    let script = program("").run(&["completions", "bash"], "").await.unwrap();
    let press_tab = r#"
        function=$(complete -p rustpad-mcp | sed 's/.*-F \([^ ]*\).*/\1/')
        COMP_WORDS=(rustpad-mcp call set_document --ba)
        COMP_CWORD=2; $function rustpad-mcp set_d call; echo "${COMPREPLY[@]}"
        COMP_CWORD=3; $function rustpad-mcp --ba set_document; echo "${COMPREPLY[@]}"
    "#;
    let bash = harness::Program::new("bash");
    let run = bash.run(&[], &(script.stdout + press_tab)).await.unwrap();
    assert_eq!(
        run.stdout, "set_document\n--base_version\n",
        "{}",
        run.stderr
    );
}
