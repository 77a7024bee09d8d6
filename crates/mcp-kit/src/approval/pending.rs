//! The one bounded table of questions that wait for a second call.

use std::collections::VecDeque;

use parking_lot::Mutex;
use serde_json::Value;
use subtle::ConstantTimeEq;
use tokio::time::Instant;

use super::question::QUESTION_LIFETIME;
use crate::caller::Principal;

/// Past this, the oldest question is forgotten, and is simply asked again.
const CAPACITY: usize = 128;

/// How the answer is to come back. A dialog's handle must not work as a token, or a model
/// that saw it could answer for the person.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Route {
    Token,
    Dialog,
}

/// The call that a key is good for.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Waiting<'a> {
    pub(crate) principal: &'a Principal,
    pub(crate) route: Route,
    pub(crate) tool: &'static str,
    pub(crate) arguments: &'a Value,
}

/// Why a key opens nothing.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Refusal {
    #[error("it is unknown or was used already")]
    Unknown,
    #[error("it is older than 5 minutes")]
    Expired,
    #[error("it was issued for {0}")]
    OtherTool(&'static str),
    #[error("it was issued for other arguments")]
    OtherArguments,
}

pub(crate) struct Pending<Plan> {
    entries: Mutex<VecDeque<OpenPlan<Plan>>>,
}

struct OpenPlan<Plan> {
    key: String,
    principal: Principal,
    route: Route,
    tool: &'static str,
    arguments: Value,
    expires: Instant,
    plan: Plan,
}

impl<Plan> Pending<Plan> {
    pub(crate) fn new() -> Self {
        Self {
            entries: Mutex::default(),
        }
    }

    /// Keeps a plan, and returns the 32 hex digits that fetch it.
    pub(crate) fn insert(
        &self,
        waiting: Waiting<'_>,
        plan: Plan,
    ) -> Result<String, getrandom::Error> {
        let mut random = [0; 16];
        getrandom::fill(&mut random)?;
        let key = hex::encode(random);
        let now = Instant::now();
        let mut entries = self.entries.lock();
        entries.retain(|entry| entry.expires > now);
        if entries.len() == CAPACITY {
            entries.pop_front();
        }
        let Waiting {
            principal,
            route,
            tool,
            arguments,
        } = waiting;
        let expires = now + QUESTION_LIFETIME;
        entries.push_back(OpenPlan {
            key: key.clone(),
            principal: principal.clone(),
            route,
            tool,
            arguments: arguments.clone(),
            expires,
            plan,
        });
        Ok(key)
    }

    /// Hands out a plan once. A key shown with the wrong call stays good for the right one.
    pub(crate) fn take(&self, key: &str, waiting: Waiting<'_>) -> Result<Plan, Refusal> {
        let mut entries = self.entries.lock();
        let opens = |entry: &OpenPlan<Plan>| {
            entry.route == waiting.route
                && entry.principal == *waiting.principal
                && entry.key.as_bytes().ct_eq(key.as_bytes()).into()
        };
        let (index, entry) = entries
            .iter()
            .enumerate()
            .find(|(_, entry)| opens(entry))
            .ok_or(Refusal::Unknown)?;
        if entry.expires <= Instant::now() {
            Err(Refusal::Expired)
        } else if entry.tool != waiting.tool {
            Err(Refusal::OtherTool(entry.tool))
        } else if entry.arguments != *waiting.arguments {
            Err(Refusal::OtherArguments)
        } else {
            entries
                .remove(index)
                .map(|entry| entry.plan)
                .ok_or(Refusal::Unknown)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CALL: Waiting<'static> = Waiting {
        principal: &Principal::Operator,
        route: Route::Token,
        tool: "wipe",
        arguments: &Value::Null,
    };

    #[test]
    fn a_key_opens_only_its_own_call_and_only_once() {
        let pending = Pending::new();
        let key = pending.insert(CALL, 7).unwrap();

        assert_eq!(
            pending.take(
                &key,
                Waiting {
                    tool: "other",
                    ..CALL
                }
            ),
            Err(Refusal::OtherTool("wipe"))
        );
        assert_eq!(
            pending.take(
                &key,
                Waiting {
                    arguments: &1.into(),
                    ..CALL
                }
            ),
            Err(Refusal::OtherArguments)
        );
        assert_eq!(
            pending.take(
                &key,
                Waiting {
                    route: Route::Dialog,
                    ..CALL
                }
            ),
            Err(Refusal::Unknown)
        );
        let principal = &Principal::User("ada".to_owned());
        assert_eq!(
            pending.take(&key, Waiting { principal, ..CALL }),
            Err(Refusal::Unknown)
        );
        assert_eq!(pending.take(&key, CALL), Ok(7));
        assert_eq!(pending.take(&key, CALL), Err(Refusal::Unknown));
    }

    #[test]
    fn a_key_expires() {
        let pending = Pending::new();
        let key = pending.insert(CALL, ()).unwrap();
        pending.entries.lock()[0].expires -= QUESTION_LIFETIME;
        assert_eq!(pending.take(&key, CALL), Err(Refusal::Expired));
    }

    #[test]
    fn a_full_table_forgets_the_oldest() {
        let pending = Pending::new();
        let keys: Vec<_> = (0..=CAPACITY)
            .map(|plan| pending.insert(CALL, plan).unwrap())
            .collect();
        assert_eq!(pending.take(&keys[0], CALL), Err(Refusal::Unknown));
        assert_eq!(pending.take(&keys[1], CALL), Ok(1));
    }
}
