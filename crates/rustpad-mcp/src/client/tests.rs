//! The wire format and log replay, held to the library that Rustpad itself uses.

use operational_transform::OperationSeq;
use proptest::prelude::*;
use serde_json::json;

use super::{
    error::SocketError,
    socket::{Status, take_in},
    wire,
};
use crate::pad::{diff, log::Author, state::Pad, tests::seeded};

fn replay(messages: &[impl AsRef<str>]) -> Result<Pad, SocketError> {
    let mut pad = Pad::default();
    let mut messages = messages.iter();
    messages.try_fold(Status::default(), |status, json| {
        take_in(json.as_ref(), &mut pad, status)
    })?;
    Ok(pad)
}

fn history(start: usize, operations: &[OperationSeq]) -> String {
    let entries: Vec<_> = operations
        .iter()
        .map(|operation| json!({"id": 0, "operation": operation}))
        .collect();
    json!({"History": {"start": start, "operations": entries}}).to_string()
}

/// Operations of several parts each, and the text after each of them.
fn logs() -> impl Strategy<Value = (Vec<OperationSeq>, Vec<String>)> {
    let part = (0..6_u64, 0..3_u64, "[ab\n\"\\\\é😀]{0,3}");
    prop::collection::vec(prop::collection::vec(part, 0..3), 1..20).prop_map(|plans| {
        let mut text = String::new();
        let make = |parts: Vec<(u64, u64, String)>| {
            let (mut operation, mut left) = (OperationSeq::default(), text.chars().count() as u64);
            for (keep, remove, insert) in parts {
                let keep = keep.min(left);
                let remove = remove.min(left - keep);
                operation.retain(keep);
                operation.delete(remove);
                operation.insert(&insert);
                left -= keep + remove;
            }
            operation.retain(left);
            text = operation.apply(&text).unwrap();
            (operation, text.clone())
        };
        plans.into_iter().map(make).unzip()
    })
}

#[test]
fn a_saved_pad_and_unknown_fields_are_read() {
    let pad = replay(&[
        r#"{"Identity":0,"later":1}"#,
        r#"{"Later":{"x":[1]}}"#,
        r#"{"History":{"operations":[{"operation":["saved"],"at":5,"id":18446744073709551615}],"start":0,"x":null}}"#,
        r#"{"UserInfo":{"id":1,"info":{"name":"Ada","hue":3}}}"#,
        r#"{"UserInfo":{"id":1,"info":null}}"#,
    ])
    .unwrap();
    assert_eq!(pad.log.head().text, "saved");
    assert_eq!(
        pad.log.authors(0).collect::<Vec<_>>(),
        [(0, Author::DATABASE)]
    );
    assert_eq!(
        (
            pad.people.named().count(),
            pad.people.label(Author(1)).as_str()
        ),
        (0, "Ada")
    );
}

#[test]
fn a_log_without_its_operations_does_not_pass_for_an_empty_one() {
    for history in [r#"{"start":0}"#, r#"{"start":0,"operations":null}"#] {
        let outcome = replay(&[format!(r#"{{"History":{history}}}"#)]);
        assert!(
            matches!(outcome, Err(SocketError::Malformed(_))),
            "{history}"
        );
    }
}

#[test]
fn a_log_that_does_not_add_up_is_refused_without_quoting_it() {
    for operations in [
        r#"{"id":0,"operation":[1,"secret"]}"#,
        r#"{"id":0,"operation":["secret"]},{"id":0,"operation":[5]}"#,
        r#"{"id":0,"operation":["secret"]},{"id":0,"operation":[-9223372036854775808]}"#,
        r#"{"id":0,"operation":["secret"]},{"id":0,"operation":[1,18446744073709551615]}"#,
        r#"{"id":0,"operation":["\ud83d"]}"#,
        r#"{"id":0,"operation":[0.5]}"#,
        r#"{"id":0,"operation":"secret"}"#,
        r#"{"id":0}"#,
        r#"{"operation":[]}"#,
    ] {
        let error = replay(&[format!(
            r#"{{"History":{{"start":0,"operations":[{operations}]}}}}"#
        )])
        .err();
        assert!(
            matches!(error, Some(SocketError::Malformed(why)) if !why.contains("secret")),
            "{operations}"
        );
    }
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn replay_gives_every_text_however_the_log_is_split((operations, texts) in logs(), split in 0..20_usize) {
        let (first, second) = operations.split_at(split.min(operations.len()));
        let pad = replay(&[history(0, first), history(first.len(), second)]).unwrap();
        for (index, text) in texts.iter().enumerate() {
            prop_assert_eq!(&pad.log.at(index + 1).text, text);
        }
        let earlier = pad.log.at(first.len());
        let edit = pad.log.edit_between(&earlier, &pad.log.head());
        prop_assert_eq!(Some(&edit.apply(&earlier.text)), texts.last());
    }

    #[test]
    fn a_damaged_log_is_refused_or_read_as_rustpad_would(
        (operations, _) in logs(), at in any::<prop::sample::Index>(), damage in "[-0-9,\"\\[\\]{}]{0,2}"
    ) {
        let mut json = history(0, &operations);
        let at = json.floor_char_boundary(at.index(json.len()));
        json.replace_range(at..json.ceil_char_boundary(at + 1), &damage);
        if let Ok(pad) = replay(&[&json]) {
            let message: serde_json::Value = serde_json::from_str(&json).unwrap();
            let entries = message["History"]["operations"].as_array().into_iter().flatten();
            let text = entries.fold(String::new(), |text, entry| {
                serde_json::from_value::<OperationSeq>(entry["operation"].clone()).unwrap().apply(&text).unwrap()
            });
            prop_assert_eq!(&pad.log.head().text, &text);
        }
    }

    #[test]
    fn an_edit_goes_out_as_an_operation_with_the_same_effect(old in "[a \né😀]{0,20}", new in "[a \né😀]{0,20}") {
        let edit = diff::edit(&old, &new);
        let sent: OperationSeq = serde_json::from_value(json!(wire::operation(&old, &edit))).unwrap();
        prop_assert_eq!(sent.apply(&old).unwrap(), new);
    }
}
