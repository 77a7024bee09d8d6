//! `doctor`: walks the way to the instance, and says how to mend the first thing that is broken.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use serde::de::IgnoredAny;

use crate::{
    Check, Service, Surface, Upstream,
    dispatch::Dispatcher,
    oauth::check_provider,
    output::printable,
    redact::Redactor,
    service::Verdict,
    settings::Environment,
    upstream::{Connection, Failure, HttpError, Method, StatusCode, is_loopback},
};

pub(super) async fn run<S: Service>(environment: &Environment) -> io::Result<ExitCode> {
    let (checks, redactor) = examine::<S>(environment).await;
    let mut stdout = io::stdout().lock();
    for Check {
        subject,
        verdict,
        finding,
    } in &checks
    {
        let mark = match verdict {
            Verdict::Pass => "ok",
            Verdict::Warn => "warn",
            Verdict::Fail => "FAIL",
        };
        let mut finding = printable(finding);
        redactor.message(&mut finding);
        writeln!(stdout, "{mark:6}{subject:13}{finding}")?;
    }
    Ok(if has_failure(&checks) {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

async fn examine<S: Service>(environment: &Environment) -> (Vec<Check>, Redactor) {
    let mut warnings = Vec::new();
    let configured =
        Dispatcher::<S>::configure(environment, |_| Surface::CommandLine, &mut warnings);
    let mut checks: Vec<_> = warnings
        .into_iter()
        .map(|warning| Check::warn("settings", warning))
        .collect();
    let (settings, dispatcher) = match configured {
        Ok(configured) => configured,
        Err(error) => {
            checks.push(Check::fail("settings", error.to_string()));
            return (checks, Redactor::default());
        }
    };
    match &settings.connection {
        Ok(connection) => {
            checks.push(Check::pass(
                "settings",
                format!("{} tools are registered.", dispatcher.catalogue.tools.len()),
            ));
            checks.extend(the_way_there::<S>(connection, &settings.redactor).await);
        }
        Err(missing) => checks.push(Check::fail("settings", missing.to_string())),
    }
    if let (false, Ok(service)) = (has_failure(&checks), dispatcher.service()) {
        checks.extend(service.checks().await);
    }
    if let Some(config) = &settings.oauth {
        checks.extend(check_provider(S::PROFILE, config).await);
    }
    (checks, settings.redactor)
}

/// The layers in the order in which a request passes them, up to the first that fails.
async fn the_way_there<S: Service>(connection: &Connection, redactor: &Redactor) -> Vec<Check> {
    let upstream = Upstream::new(S::PROFILE, connection.clone(), redactor.clone());
    let mut layers = vec![
        Check::pass("connection", format!("{} answers.", upstream.base_url())),
        tls(connection),
        Check::pass(
            "proxy",
            format!("No proxy blocks {}'s API.", S::PROFILE.product),
        ),
    ];
    if let Err((subject, finding)) = probe::<S>(&upstream).await {
        layers.truncate(
            layers
                .iter()
                .take_while(|layer| layer.subject != subject)
                .count(),
        );
        layers.push(Check::fail(subject, finding));
    }
    layers
}

async fn probe<S: Service>(upstream: &Upstream) -> Result<(), (&'static str, String)> {
    let blame = |error: HttpError| {
        let layer = match error.failure() {
            Failure::Unreachable(_) | Failure::TimedOut(_) | Failure::Interrupted(_) => {
                "connection"
            }
            Failure::Tls(_) => "TLS",
            _ => "proxy",
        };
        (layer, error.to_string())
    };
    let response = upstream
        .request(Method::GET, S::PROFILE.probe_path)
        .send()
        .await
        .map_err(blame)?;
    match response.status {
        status if status.is_success() => response.json::<IgnoredAny>().map(drop).map_err(blame),
        StatusCode::NOT_FOUND => Err((
            "connection",
            format!(
                "{} answers, but has no {}. {}",
                upstream.base_url(),
                S::PROFILE.probe_path,
                S::PROFILE.url_advice()
            ),
        )),
        _ => Err(blame(
            response.unexpected(format!("at {}", S::PROFILE.probe_path)),
        )),
    }
}

fn tls(connection: &Connection) -> Check {
    match connection.url.scheme() {
        "https" if connection.tls.insecure => {
            Check::warn("TLS", "Encrypted, but the certificate is not checked.")
        }
        "https" => Check::pass("TLS", "The certificate is trusted."),
        _ if is_loopback(&connection.url) => {
            Check::pass("TLS", "Not used, and not needed on loopback.")
        }
        _ => Check::warn("TLS", "Not used. Give the instance an https address."),
    }
}

fn has_failure(checks: &[Check]) -> bool {
    checks.iter().any(|check| check.verdict == Verdict::Fail)
}
