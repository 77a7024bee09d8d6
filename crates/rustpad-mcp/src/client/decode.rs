//! Reading what Rustpad sends.
//!
//! The opening `History` holds every keystroke ever made, so it is replayed while it is parsed
//! and never exists as a list of operations.

use jiter::{Jiter, JiterError, JiterErrorType, NumberInt, Peek};
use serde::de::DeserializeOwned;

use super::wire::Incoming;
use crate::pad::log::{Author, InvalidOperation, Log, Recorder};

/// About the least that a keystroke takes in a `History`.
const BYTES_PER_KEYSTROKE: usize = 32;

/// What is wrong with a message. It holds none of it, since that could quote the pad.
#[derive(Debug)]
pub(super) enum Unreadable {
    NotJson,
    OtherShape,
    InvalidOperation,
}

/// Parses one message, adding any operations to `log`.
pub(super) fn message(json: &str, log: &mut Log) -> Result<Incoming, Unreadable> {
    log.reserve(json.len() / BYTES_PER_KEYSTROKE);
    let json = &mut Jiter::new(json.as_bytes());
    let mut message = None;
    let mut key = json.next_object()?;
    while let Some(kind) = key {
        let known = match kind {
            "History" => Some(history(json, &mut log.recorder())?),
            "Identity" => Some(Incoming::Identity(value(json)?)),
            "Language" => Some(Incoming::Language(value(json)?)),
            "UserInfo" => Some(Incoming::UserInfo(value(json)?)),
            "UserCursor" => Some(Incoming::UserCursor(value(json)?)),
            _ => json.next_skip().map(|()| None)?,
        };
        if known.is_some() && message.is_some() {
            return Err(Unreadable::OtherShape);
        }
        message = message.or(known);
        key = json.next_key()?;
    }
    json.finish()?;
    Ok(message.unwrap_or(Incoming::Unknown))
}

fn value<T: DeserializeOwned>(json: &mut Jiter<'_>) -> Result<T, Unreadable> {
    let start = json.current_index();
    json.next_skip()?;
    serde_json::from_slice(json.slice_to_current(start)).map_err(|_| Unreadable::OtherShape)
}

fn history(json: &mut Jiter<'_>, recorder: &mut Recorder<'_>) -> Result<Incoming, Unreadable> {
    let (mut start, mut replayed) = (None, false);
    let mut key = json.next_object()?;
    while let Some(field) = key {
        match field {
            "start" => start = Some(value(json)?),
            "operations" if replayed => return Err(Unreadable::OtherShape),
            "operations" => {
                let mut next = json.next_array()?;
                while next.is_some() {
                    entry(json, recorder)?;
                    next = json.array_step()?;
                }
                replayed = true;
            }
            _ => json.next_skip()?,
        }
        key = json.next_key()?;
    }
    // Without its operations, a log would pass for that of an empty pad.
    let start = start.filter(|_| replayed).ok_or(Unreadable::OtherShape)?;
    Ok(Incoming::History { start })
}

fn entry(json: &mut Jiter<'_>, recorder: &mut Recorder<'_>) -> Result<(), Unreadable> {
    let (mut author, mut walked) = (None, false);
    let mut key = json.next_object_bytes()?;
    while let Some(field) = key {
        match field {
            b"id" => author = Some(author_of(json.next_number_bytes()?)?),
            b"operation" => walked = operation(json, recorder).map(|()| true)?,
            _ => json.next_skip()?,
        }
        key = json.next_key_bytes()?;
    }
    let author = author.filter(|_| walked).ok_or(Unreadable::OtherShape)?;
    Ok(recorder.commit(author)?)
}

/// [`Author::DATABASE`] is too large for the parser's own integers.
fn author_of(digits: &[u8]) -> Result<Author, Unreadable> {
    let number = digits.iter().try_fold(0_u64, |number, &digit| {
        let digit = char::from(digit).to_digit(10)?;
        number.checked_mul(10)?.checked_add(digit.into())
    });
    number.map(Author).ok_or(Unreadable::OtherShape)
}

fn operation(json: &mut Jiter<'_>, recorder: &mut Recorder<'_>) -> Result<(), Unreadable> {
    let mut next = json.next_array()?;
    while let Some(part) = next {
        if part == Peek::String {
            recorder.insert(json.known_str()?)?;
        } else {
            match json.known_int(part)? {
                NumberInt::Int(chars @ 0..) => recorder.keep(chars.unsigned_abs())?,
                NumberInt::Int(chars) => recorder.remove(chars.unsigned_abs())?,
            }
        }
        next = json.array_step()?;
    }
    Ok(())
}

impl From<JiterError> for Unreadable {
    fn from(error: JiterError) -> Self {
        match error.error_type {
            JiterErrorType::JsonError(_) => Self::NotJson,
            JiterErrorType::WrongType { .. } => Self::OtherShape,
        }
    }
}

impl From<InvalidOperation> for Unreadable {
    fn from(_: InvalidOperation) -> Self {
        Self::InvalidOperation
    }
}
