//! Whether what a call said and did under a fault was true and safe.

use anyhow::{Result, ensure};
use harness::Outcome;
use sandbox::{Fault, Seen};
use serde_json::Value;

use super::{baseline::Baseline, strike::PROXY_SECRET};
use crate::Cost;

/// The sentences in which an error gives its effect.
const UNCHANGED: &str = "Nothing was changed.";
const CHANGED: &str = "Some changes were made.";
const UNKNOWN: &str = "Whether anything changed is unknown";
const NOT_DONE: [&str; 7] = [
    "failed",
    "not_attempted",
    "not_found",
    "refused",
    "skipped",
    "conflict",
    "invalid",
];
const IN_DOUBT: [&str; 2] = ["unknown", "partial"];

/// Nothing that the call should keep is lost, and nothing is there that it should not make.
pub(super) fn check_state(Baseline { before, after, .. }: &Baseline, now: &[String]) -> Result<()> {
    for fact in before.iter().chain(now) {
        let [was, will, is] =
            [before, after, now].map(|facts| facts.iter().filter(|other| *other == fact).count());
        ensure!(is >= was.min(will), "lost: {fact}");
        ensure!(is <= was.max(will), "doubled or never wanted: {fact}");
    }
    Ok(())
}

/// No redirect was followed, and no write was sent twice unless it had been turned away.
pub(super) fn check_requests(usual: &[Seen], sent: &[Seen], may_repeat: bool) -> Result<()> {
    for request in sent {
        ensure!(request.target != "/login", "a redirect was followed");
        let copies = |all: &[Seen]| {
            all.iter()
                .filter(|other| other.line() == request.line() && other.body == request.body)
                .count()
        };
        let is_repeated = request.is_write() && copies(sent) > copies(usual).max(1);
        ensure!(
            may_repeat || !is_repeated,
            "{} was repeated",
            request.line()
        );
    }
    Ok(())
}

/// No secret got out, and nothing panicked.
pub(super) fn check_output(output: &str, token: Option<&str>) -> Result<()> {
    for secret in token.into_iter().chain([PROXY_SECRET]) {
        ensure!(!output.contains(secret), "a secret got out");
    }
    ensure!(
        !output.contains("internal fault"),
        "the server panicked: {output}"
    );
    Ok(())
}

/// Whether the call, and each of its items, is said to have succeeded.
pub(super) fn is_success(outcome: &Outcome) -> bool {
    !outcome.is_error
        && !has_doubts(outcome)
        && outcome.record["call_again"].is_null()
        && statuses(outcome).iter().all(|status| is_done(status))
}

fn is_done(status: &str) -> bool {
    !NOT_DONE.contains(&status) && !IN_DOUBT.contains(&status)
}

fn has_doubts(outcome: &Outcome) -> bool {
    let note = outcome.record["note"].as_str();
    note.is_some_and(|note| note.contains("may not be"))
}

/// A read fails or is right. Only time, a ceiling, a spoilt file or a link that cannot be read can
/// make it give less, and then it says so.
pub(super) fn check_read(
    baseline: &Baseline,
    outcome: &Outcome,
    cost: Cost,
    fault: Option<Fault>,
) -> Result<()> {
    let spoils_a_file = cost == Cost::Flood || fault == Some(Fault::NullFields);
    if outcome.is_error || (spoils_a_file && outcome.header("passed_over").is_some()) {
        return Ok(());
    }
    let record = &outcome.record;
    let says_what_failed = |field: &str| {
        record[field]
            .as_str()
            .is_some_and(|text| text.contains("may lack them"))
    };
    if says_what_failed("note") && record["incomplete"].is_null() {
        // Only one link may fail without the answer counting as a part.
        let note = record["note"].as_str().unwrap_or_default();
        ensure!(
            note.contains(" 1 link (such as "),
            "an outage looks like a whole answer"
        );
        return Ok(());
    }
    if (cost != Cost::Quick || says_what_failed("incomplete"))
        && (record["incomplete"].is_string() || outcome.header("incomplete").is_some())
    {
        let looks_whole = !record["total"].is_null() || !record["next_cursor"].is_null();
        ensure!(!looks_whole, "a part has a total or a cursor");
        return Ok(());
    }
    let mut lesser = baseline.answer.record.clone();
    if let Some((fields, optional)) = lesser.as_object_mut().zip(baseline.case.optional)
        && fields.remove(optional).is_some()
        && outcome.record == lesser
    {
        return Ok(());
    }
    check_answer(baseline, outcome)
}

/// What a write says of itself, and of each item, is so.
pub(super) fn check_write(baseline: &Baseline, outcome: &Outcome, now: &[String]) -> Result<()> {
    let Baseline {
        before,
        after,
        case,
        ..
    } = baseline;
    let statuses = statuses(outcome);
    ensure!(
        outcome.is_error || statuses.len() >= case.items.len(),
        "an item is not accounted for"
    );
    if outcome.text.contains(UNCHANGED) && outcome.is_error {
        check_same(before, now, "", "something changed")?;
    } else if outcome.is_error {
        let owns_up = [CHANGED, UNKNOWN]
            .iter()
            .any(|words| outcome.text.contains(words));
        ensure!(owns_up, "the error does not say whether anything changed");
    } else if is_success(outcome) {
        check_same(after, now, "", "not all was done")?;
    }
    for (item, status) in case.items.iter().zip(&statuses) {
        if is_done(status) {
            check_same(after, now, item, "an item was not done")?;
        } else if NOT_DONE.contains(&status.as_str()) {
            check_same(before, now, item, "a failed item changed")?;
        }
    }
    Ok(())
}

/// With the fault gone, the same call finishes the job.
pub(super) fn check_repetition(
    baseline: &Baseline,
    from: &[String],
    outcome: &Outcome,
    now: &[String],
) -> Result<()> {
    // What was half done may leave nothing but items that are refused as gone.
    ensure!(
        !outcome.is_error || from != baseline.before,
        "the next call failed"
    );
    check_same(
        &baseline.after,
        now,
        "",
        "the next call did not finish the job",
    )?;
    if baseline.writes() {
        Ok(())
    } else {
        check_answer(baseline, outcome)
    }
}

fn check_answer(baseline: &Baseline, outcome: &Outcome) -> Result<()> {
    let [given, right] = [outcome, &baseline.answer].map(without_note_on_articles);
    let is_right = timeless(&given).eq(timeless(&right)) && outcome.image == baseline.answer.image;
    ensure!(is_right, "the right answer is {:?}", baseline.answer.text);
    Ok(())
}

/// How many articles are yet to be stored depends on the route by which the links were read,
/// which a fault can change.
fn without_note_on_articles(outcome: &Outcome) -> String {
    let note = outcome.record["note"].as_str();
    match note.filter(|note| note.contains("ranked without their articles")) {
        Some(note) => outcome.text.replace(note, ""),
        None => outcome.text.clone(),
    }
}

/// The words of a text, without the times and ports in which scenes differ. A stall ages the
/// server's copy, so the right answer may then come with its date.
fn timeless(text: &str) -> impl Iterator<Item = &str> {
    text.split(['"', ' ', '\n', ','])
        .filter(|word| !matches!(word.trim_end_matches(':'), "" | "as_of"))
        .filter(|word| !word.contains("127.0.0.1") && word.parse::<jiff::Timestamp>().is_err())
}

/// Compares the facts that start with `subject`.
fn check_same(expected: &[String], now: &[String], subject: &str, complaint: &str) -> Result<()> {
    let only_in = |these: &[String], those: &[String]| -> Vec<String> {
        these
            .iter()
            .filter(|fact| fact.starts_with(subject) && !those.contains(fact))
            .cloned()
            .collect()
    };
    let (missing, surplus) = (only_in(expected, now), only_in(now, expected));
    ensure!(
        missing.is_empty() && surplus.is_empty(),
        "{complaint}: missing {missing:?}, surplus {surplus:?}"
    );
    Ok(())
}

/// Those of a batch's items. An error has its report on its last line.
fn statuses(outcome: &Outcome) -> Vec<String> {
    let report: Value =
        serde_json::from_str(outcome.text.lines().last().unwrap_or_default()).unwrap_or_default();
    let results = report["results"].as_array().into_iter().flatten();
    results
        .filter_map(|result| result["status"].as_str().map(str::to_owned))
        .collect()
}
