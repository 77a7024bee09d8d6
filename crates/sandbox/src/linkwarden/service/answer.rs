//! What a route is given, and the forms in which it answers.

use std::collections::HashMap;

use serde::Serialize;
use serde_json::{Value, json};

use crate::linkwarden::Id;
use crate::wire::reply::{self, Reply};

pub(super) struct Call {
    /// 0, which is nobody's id, without a valid token.
    pub(super) me: Id,
    pub(super) query: HashMap<String, String>,
    pub(super) body: Value,
}

impl Call {
    /// A parameter, unless it is missing or empty.
    pub(super) fn parameter(&self, name: &str) -> Option<&str> {
        self.query
            .get(name)
            .map(String::as_str)
            .filter(|value| !value.is_empty())
    }

    /// A numeric parameter. Zero and what is not a number count as missing.
    pub(super) fn number(&self, name: &str) -> Result<Option<Id>, Refusal> {
        Ok(Some(parse_id(self.parameter(name).unwrap_or_default())?).filter(|&number| number != 0))
    }
}

/// What is not a number becomes 0, and what the database cannot hold makes the route crash.
pub(super) fn parse_id(text: &str) -> Result<Id, Refusal> {
    let id: Id = text.parse().unwrap_or(0);
    i32::try_from(id).map(Id::from).map_err(|_| Refusal::Crash)
}

/// An id in a body; fractions are cut off.
pub(super) fn id_of(value: &Value) -> Option<Id> {
    value.as_f64().map(|number| number as Id)
}

/// The items of an array, or none.
pub(super) fn items(value: &Value) -> impl Iterator<Item = &Value> + Clone {
    value.as_array().into_iter().flatten()
}

pub(super) fn text_of(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// A string that is sent replaces the column, null clears it, and leaving the field out keeps it.
pub(super) fn merge_into(column: &mut Option<String>, body: &Value, field: &str) {
    if let Some(value) = body.get(field) {
        *column = value.as_str().map(str::to_owned);
    }
}

pub(super) enum Refusal {
    Says(u16, String),
    /// An uncaught exception.
    Crash,
    /// The route returns without answering, and the connection stays open.
    Silence,
    NoSuchRoute,
}

pub(super) type Answer = Result<Reply, Refusal>;

pub(super) fn refusal(status: u16, message: &str) -> Refusal {
    Refusal::Says(status, message.to_owned())
}

pub(super) fn require(condition: bool, status: u16, message: &str) -> Result<(), Refusal> {
    if condition {
        Ok(())
    } else {
        Err(refusal(status, message))
    }
}

pub(super) const NOT_ACCESSIBLE: &str = "Collection is not accessible.";
pub(super) const DENIED: &str = "Permission denied.";
pub(super) const OVER_QUOTA: &str =
    "Your subscription has reached the maximum number of links allowed.";

pub(super) fn plain_json(status: u16, body: &impl Serialize) -> Reply {
    // The rows hold nothing that JSON cannot express.
    reply::typed(
        status,
        "application/json; charset=utf-8",
        serde_json::to_vec(body).unwrap_or_default(),
    )
}

/// The envelope `{"response": …}`.
pub(super) fn respond(response: impl Serialize) -> Answer {
    #[derive(Serialize)]
    struct Envelope<T> {
        response: T,
    }
    Ok(plain_json(200, &Envelope { response }))
}

/// The envelope `{"data": …}`.
pub(super) fn respond_with_data(data: impl Serialize, message: &str) -> Answer {
    #[derive(Serialize)]
    struct Envelope<'a, T> {
        data: T,
        success: bool,
        message: &'a str,
    }
    Ok(plain_json(
        200,
        &Envelope {
            data,
            success: true,
            message,
        },
    ))
}

impl Refusal {
    pub(super) async fn into_reply(self) -> Reply {
        match self {
            Self::Says(status, message) => plain_json(status, &json!({ "response": message })),
            Self::Crash => reply::bare(500, "Internal Server Error"),
            Self::Silence => std::future::pending().await,
            Self::NoSuchRoute => reply::typed(
                404,
                reply::HTML,
                "<!DOCTYPE html><html lang=\"en\"><head><title>404: This page could not be found</title></head></html>",
            ),
        }
    }
}
