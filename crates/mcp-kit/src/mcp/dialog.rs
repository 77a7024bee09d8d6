//! The approval dialog: pushed to the client in the handshake era, returned as a result after it.

use futures_util::{FutureExt, future::BoxFuture};
use rmcp::{
    Peer, RoleServer,
    model::{
        CallToolRequestParams, ElicitRequest, ElicitRequestParams, ElicitResult, ElicitationAction,
        ElicitationSchema, InputRequest, InputRequiredResult, ServerRequest,
    },
    service::{PeerRequestOptions, RequestContext},
};
use serde::Deserialize;

use super::context::can_push;
use crate::{
    approval::{Answer, Person, Question},
    dispatch::Channel,
};

/// The form's one field, and the key of the question in a round trip.
const CONFIRM: &str = "confirm";

pub(super) fn channel<'a>(
    elicitation: bool,
    request: CallToolRequestParams,
    context: &RequestContext<RoleServer>,
    person: &'a Dialog<'a>,
) -> Channel<'a> {
    // The request's own capabilities: without a handshake, the peer's are empty.
    let declared = context
        .client_capabilities()
        .and_then(|capabilities| capabilities.elicitation);
    if !(elicitation && declared.is_some_and(|modes| modes.supports_form())) {
        return Channel::Token;
    }
    if context
        .protocol_version()
        .is_none_or(|version| version.has_initialize())
    {
        return if can_push(context) {
            Channel::Live(person)
        } else {
            Channel::Token
        };
    }
    let response = request
        .input_responses
        .as_ref()
        .and_then(|responses| responses.get(CONFIRM));
    let answer = response
        .and_then(|response| ElicitResult::deserialize(response).ok())
        .map(answer_of);
    Channel::RoundTrip {
        handle: request.request_state,
        answer,
    }
}

pub(super) fn input_required(handle: String, question: &Question) -> InputRequiredResult {
    let requests = [(
        CONFIRM.to_owned(),
        InputRequest::Elicitation(form(question)),
    )];
    InputRequiredResult::new(Some(requests.into()), Some(handle))
}

/// The person behind a client of the handshake era.
pub(super) struct Dialog<'a>(pub(super) &'a Peer<RoleServer>);

impl Person for Dialog<'_> {
    fn ask<'a>(&'a self, question: &'a Question) -> BoxFuture<'a, Answer> {
        async move {
            let request = ServerRequest::ElicitRequest(form(question));
            let Ok(open) = self
                .0
                .send_cancellable_request(request, PeerRequestOptions::no_options())
                .await
            else {
                return Answer::DialogFailed;
            };
            let mut guard = CancelOnDrop {
                peer: self.0.clone(),
                request: Some(open.id.clone()),
            };
            let response = open.await_response().await;
            guard.request = None;
            match response {
                Ok(rmcp::model::ClientResult::ElicitResult(result)) => answer_of(result),
                _ => Answer::DialogFailed,
            }
        }
        .boxed()
    }
}

/// Closes the dialog when its call ends first, so that nobody approves what can no longer happen.
struct CancelOnDrop {
    peer: Peer<RoleServer>,
    request: Option<rmcp::model::RequestId>,
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        if let (Some(request), Ok(runtime)) =
            (self.request.take(), tokio::runtime::Handle::try_current())
        {
            let peer = self.peer.clone();
            let notice = rmcp::model::CancelledNotificationParam::new(Some(request), None);
            runtime.spawn(async move { peer.notify_cancelled(notice).await });
        }
    }
}

fn form(question: &Question) -> ElicitRequest {
    let requested_schema = ElicitationSchema::builder()
        .required_bool_with(CONFIRM, |field| field.title("Yes, go ahead"))
        .build_unchecked();
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message: question.for_person(),
        requested_schema,
    })
}

/// Some clients accept unseen, with no content, so only an explicit `true` is a yes.
fn answer_of(result: ElicitResult) -> Answer {
    let confirmed = result
        .content
        .is_some_and(|content| content.get(CONFIRM).is_some_and(|value| *value == true));
    if result.action == ElicitationAction::Accept && confirmed {
        Answer::Yes
    } else {
        Answer::No
    }
}
