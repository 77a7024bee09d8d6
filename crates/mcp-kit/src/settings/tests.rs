use std::time::Duration;

use super::*;
use crate::TokenProfile;

const PROFILE: Profile = Profile {
    program: "x-mcp",
    version: "0",
    product: "X",
    prefix: "X",
    about: "",
    instructions: "",
    example_url: "https://x.example.net",
    api_path: Some("/api/v1"),
    probe_path: "/",
    token: Some(TokenProfile {
        starts_with: "ey",
        source: "Settings",
        cookies: &["session"],
    }),
    private_paths: &[],
    variables: &[],
    deadline: Duration::ZERO,
};
const HTTP_TOKEN: (&str, &str) = ("X_HTTP_TOKEN", "0123456789abcdef0123456789abcdef");

/// A working set-up with these variables on top, and its warnings.
fn read(variables: &[(&str, &str)]) -> Result<(Settings, String), String> {
    let all = [("X_URL", "https://x.test"), ("X_TOKEN", "eyToken")]
        .iter()
        .chain(variables);
    let environment = Environment::new(
        &PROFILE,
        all.map(|&(name, value)| (name.to_owned(), value.to_owned())),
    );
    let mut warnings = Vec::new();
    let settings =
        Settings::read(&environment, &mut warnings).map_err(|error| error.to_string())?;
    Ok((settings, warnings.join("\n")))
}

fn connection(variables: &[(&str, &str)]) -> Connection {
    read(variables).unwrap().0.connection.unwrap()
}

#[test]
fn the_url_is_normalised() {
    for (given, expected) in [
        (" https://x.test/ ", "https://x.test/"),
        ("https://X.test:443/api/v1/", "https://x.test/"),
        ("https://x.test/links//", "https://x.test/links"),
        ("https://x.test/links/api/v1", "https://x.test/links"),
    ] {
        assert_eq!(connection(&[("X_URL", given)]).url.as_str(), expected);
    }
}

#[test]
fn a_bad_setting_is_named_but_never_repeated() {
    for (variable, value, expected) in [
        ("X_URL", "hunter2.test", "must start with http"),
        ("X_URL", "https://hunter2.test:port", "is not a URL"),
        ("X_URL", "ftp://hunter2.test", "http:// or https://"),
        ("X_URL", "me:hunter2@x.test", "http:// or https://"),
        ("X_URL", "https://me:hunter2@x.test", "credentials"),
        ("X_URL", "https://x.test/?key=hunter2", "query"),
        ("X_URL", "https://x.test/#hunter2", "fragment"),
        ("X_TOKEN", "ey\nhunter2", "line break"),
        ("X_HEADERS", "Key: hunter2", "JSON object"),
        ("X_HEADERS", r#"{"hunter2 x": "1"}"#, "entry 1"),
        (
            "X_HEADERS",
            r#"{"A": "1", "B": "hunter2\r\nC: 1"}"#,
            "entry 2",
        ),
        ("X_HEADERS", r#"{"Content-Length": "1"}"#, "cannot be set"),
        ("X_CA_FILE", "/no/such/hunter2", "cannot be read"),
        ("X_CA_FILE", "Cargo.toml", "PEM"),
        ("X_CLIENT_CERT_FILE", "Cargo.toml", "private key"),
        ("X_HTTP_ADDR", "hunter2", "port"),
        ("ELICITATION", "hunter2", "true or false"),
        ("ELICITATION", "off", "(\"off\")"),
    ] {
        let message = read(&[(variable, value)]).unwrap_err();
        assert!(
            message.starts_with(variable)
                && message.contains(expected)
                && !message.contains("hunter2"),
            "{message}"
        );
    }
}

#[test]
fn what_is_risky_gets_a_warning() {
    for (variable, value, expected) in [
        ("X_URL", "http://x.test", "unencrypted"),
        ("X_URL", "http://localhost.x.test", "unencrypted"),
        ("X_TOKEN", "hunter2", "does not start with \"ey\""),
        ("X_INSECURE_TLS", "true", "NOT checked"),
        ("X_INSECURE_TLS", "True", "stays off"),
        ("X_READ_ONLY", "ture", "counts as on"),
        ("ELICITATION", " FALSE ", "confirmation token"),
        ("NODE_EXTRA_CA_CERTS", "/no/such/file", "It is ignored"),
    ] {
        let (_, warnings) = read(&[(variable, value)]).unwrap();
        assert!(
            warnings.contains(expected) && !warnings.contains("hunter2"),
            "{warnings}"
        );
    }
    for url in [
        "http://localhost:3000",
        "http://127.0.0.2",
        "http://[::1]",
        "https://x.test",
    ] {
        assert_eq!(read(&[("X_URL", url)]).unwrap().1, "");
    }
}

#[test]
fn each_boolean_errs_on_the_safe_side() {
    for (value, read_only, strict) in [
        ("", false, false),
        (" Off ", false, false),
        ("0", false, false),
        ("no", false, false),
        ("false", false, false),
        ("true", true, true),
        (" true", true, false),
        ("TRUE", true, false),
        ("1", true, false),
        ("yes", true, false),
        ("ture", true, false),
    ] {
        let (settings, _) = read(&[
            ("X_READ_ONLY", value),
            ("X_INSECURE_TLS", value),
            ("X_EXTRA_TOOLS", value),
        ])
        .unwrap();
        let found = (
            settings.filter.read_only,
            settings.filter.extra,
            settings.connection.unwrap().tls.insecure,
        );
        assert_eq!(found, (read_only, strict, strict), "{value:?}");
    }
    assert!(read(&[("ELICITATION", "")]).unwrap().0.elicitation);
}

#[test]
fn a_missing_variable_gives_set_up_steps() {
    let steps = |variables| {
        read(variables)
            .unwrap()
            .0
            .connection
            .unwrap_err()
            .to_string()
    };
    assert!(
        steps(&[("X_URL", " ")])
            .contains("set X_URL to the address of your X, such as https://x.example.net. ")
    );
    assert!(steps(&[("X_TOKEN", "")]).contains("set X_TOKEN to a token from Settings. "));
}

#[test]
fn the_token_moves_to_a_cookie_when_a_proxy_needs_its_header() {
    assert_eq!(
        connection(&[("X_TOKEN", "Bearer eyToken\n")]).headers["authorization"],
        "Bearer eyToken"
    );

    let headers = connection(&[(
        "X_HEADERS",
        r#"{"Authorization": "Basic YTpi", "Cookie": "gate=1"}"#,
    )])
    .headers;
    assert_eq!(headers["authorization"], "Basic YTpi");
    assert_eq!(headers["cookie"], "gate=1; session=eyToken");
}

#[test]
fn serving_http_needs_a_long_token_and_some_host() {
    let address = ("X_HTTP_ADDR", "8080");
    assert!(read(&[address]).unwrap_err().starts_with("X_HTTP_TOKEN"));
    assert!(
        read(&[address, ("X_HTTP_TOKEN", &HTTP_TOKEN.1[1..])])
            .unwrap_err()
            .starts_with("X_HTTP_TOKEN")
    );
    for hosts in [",", "*", "https://x.test"] {
        assert!(
            read(&[address, HTTP_TOKEN, ("X_HTTP_ALLOWED_HOSTS", hosts)])
                .unwrap_err()
                .starts_with("X_HTTP_ALLOWED_HOSTS")
        );
    }
    assert_eq!(
        read(&[address, HTTP_TOKEN])
            .unwrap()
            .0
            .listener
            .unwrap()
            .address
            .to_string(),
        "127.0.0.1:8080"
    );
}
