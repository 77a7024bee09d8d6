//! Reading resources, and telling clients of either era when one changes.

use std::collections::HashMap;

use futures_util::{StreamExt, stream};
use parking_lot::Mutex;
use rmcp::{
    ErrorData, Peer, RoleServer,
    model::{
        ReadResourceResult, ResourceContents, ResourceTemplate, ResourceUpdatedNotificationParam,
        SubscriptionFilter,
    },
    service::SubscriptionContext,
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use crate::{
    Call, Changes, Reply, Resource, Service, ToolError,
    dispatch::{Channel, Dispatcher, Invocation, Response},
    one_line,
    output::CONTENT_BUDGET,
    schema::{self, Object},
};

/// For one client. Each watch holds a socket upstream.
const MAX_WATCHES: usize = 16;
const MEDIA_TYPE: &str = "text/plain";

pub(super) fn definition<S>(resource: &Resource<S>) -> ResourceTemplate {
    ResourceTemplate::new(resource.uri_template(), resource.name)
        .with_description(resource.description)
        .with_mime_type(MEDIA_TYPE)
}

pub(super) async fn read<S: Service>(
    dispatcher: &Dispatcher<S>,
    uri: String,
    cancellation: CancellationToken,
) -> Result<ReadResourceResult, ErrorData> {
    let (resource, value) = locate(dispatcher, &uri)?;
    let tool = dispatcher
        .catalogue
        .find(resource.tool)
        .ok_or_else(|| unknown(&uri))?;
    let mut arguments = Object::from_iter([(resource.argument.to_owned(), value.into())]);
    // A client cannot page through a resource, so it gets as much as one result holds.
    if schema::properties(&tool.input_rules).any(|(name, _)| name == "max_chars") {
        arguments.insert("max_chars".to_owned(), CONTENT_BUDGET.into());
    }
    let call = Call::new(dispatcher.surface, cancellation);
    let invocation = Invocation {
        tool,
        arguments,
        call,
        channel: Channel::Token,
        arrival: None,
    };
    match dispatcher
        .dispatch(invocation)
        .await
        .map_err(failure::<S>)?
    {
        Response::Reply(Reply::Document(document)) => {
            let contents = ResourceContents::text(document.render(S::PROFILE.product), uri)
                .with_mime_type(MEDIA_TYPE);
            Ok(ReadResourceResult::new(vec![contents]))
        }
        _ => Err(ErrorData::internal_error(
            format!("{} gave no text.", resource.tool),
            None,
        )),
    }
}

/// A handshake-era client's watches. They end with its session.
#[derive(Default)]
pub(super) struct Subscriptions(Mutex<HashMap<String, AbortOnDropHandle<()>>>);

impl Subscriptions {
    pub(super) fn add<S: Service>(
        &self,
        dispatcher: &Dispatcher<S>,
        uri: String,
        peer: Peer<RoleServer>,
    ) -> Result<(), ErrorData> {
        let mut watches = self.0.lock();
        if watches.contains_key(&uri) {
            return Ok(());
        }
        if watches.len() >= MAX_WATCHES {
            return Err(ErrorData::invalid_request(
                format!("At most {MAX_WATCHES} resources can be watched. Unsubscribe from one."),
                None,
            ));
        }
        let mut changes = watch(dispatcher, &uri)?;
        let notice = ResourceUpdatedNotificationParam::new(&uri);
        let task = tokio::spawn(async move {
            while changes.next().await.is_some()
                && peer.notify_resource_updated(notice.clone()).await.is_ok()
            {}
        });
        watches.insert(uri, AbortOnDropHandle::new(task));
        Ok(())
    }

    pub(super) fn remove(&self, uri: &str) {
        self.0.lock().remove(uri);
    }
}

/// The part of a request to listen that will be served. The client is told which.
pub(super) fn watchable<S: Service>(
    dispatcher: &Dispatcher<S>,
    requested: &SubscriptionFilter,
) -> SubscriptionFilter {
    let can_watch =
        |uri: &&String| locate(dispatcher, uri).is_ok_and(|(resource, _)| resource.watch.is_some());
    let uris = requested
        .resource_subscriptions
        .iter()
        .flatten()
        .filter(can_watch)
        .take(MAX_WATCHES);
    let mut accepted = SubscriptionFilter::new();
    accepted.resource_subscriptions = Some(uris.cloned().collect());
    accepted
}

pub(super) async fn listen<S: Service>(
    dispatcher: &Dispatcher<S>,
    context: &SubscriptionContext,
) -> Result<(), ErrorData> {
    let mut changes = stream::SelectAll::new();
    for uri in context.accepted().resource_subscriptions.iter().flatten() {
        changes.push(stream::repeat(uri.clone()).zip(watch(dispatcher, uri)?));
    }
    let forward = async {
        while let Some((uri, ())) = changes.next().await {
            if context.sink().notify_resource_updated(uri).await.is_err() {
                return;
            }
        }
        std::future::pending().await
    };
    tokio::select! {
        () = context.cancelled() => {}
        () = dispatcher.closing() => {}
        () = forward => {}
    }
    Ok(())
}

fn watch<S: Service>(dispatcher: &Dispatcher<S>, uri: &str) -> Result<Changes, ErrorData> {
    let (resource, value) = locate(dispatcher, uri)?;
    let watch = resource.watch.ok_or_else(|| {
        ErrorData::invalid_params("This resource gives no change notifications.", None)
    })?;
    dispatcher
        .service()
        .and_then(|service| watch(service, &value))
        .map_err(failure::<S>)
}

fn locate<'a, S>(
    dispatcher: &'a Dispatcher<S>,
    uri: &str,
) -> Result<(&'a Resource<S>, String), ErrorData> {
    let mut resources = dispatcher.catalogue.resources.iter();
    resources
        .find_map(|resource| Some((resource, resource.value_in(uri)?)))
        .ok_or_else(|| unknown(uri))
}

fn unknown(uri: &str) -> ErrorData {
    ErrorData::resource_not_found(format!("Unknown resource: {}", one_line(uri, 200)), None)
}

fn failure<S: Service>(error: ToolError) -> ErrorData {
    let message = error.render(S::PROFILE.product);
    if error.is_misuse() {
        ErrorData::invalid_params(message, None)
    } else {
        ErrorData::internal_error(message, None)
    }
}
