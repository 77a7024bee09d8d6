//! Tools in the protocol's terms: their definitions, calls and results.

use base64::{Engine, prelude::BASE64_STANDARD};
use rmcp::{
    ErrorData, RoleServer,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Tool,
        ToolAnnotations,
    },
    service::RequestContext,
};

use super::{arrival::Arrival, clients, context::caller, dialog, progress};
use crate::{
    Call, Reply, Service,
    catalogue::AnyTool,
    dispatch::{Dispatcher, Invocation, Response},
    output::{Body, marked_record, one_line},
    schema,
    tool::Access,
};

pub(crate) fn definition<S>(tool: &AnyTool<S>) -> Tool {
    let spec = &tool.spec;
    let annotations = ToolAnnotations::new()
        .read_only(spec.access == Access::Read)
        .destructive(spec.access == Access::Destructive)
        .idempotent(spec.idempotent)
        .open_world(spec.open_world);
    let mut definition = Tool::new(
        spec.name,
        spec.description,
        schema::advertised(tool.input_rules.clone()),
    )
    .with_title(spec.title)
    .with_annotations(annotations);
    definition.output_schema = (tool.output_schema)().map(Into::into);
    definition.meta = (!spec.writes()).then(clients::result_size);
    definition
}

pub(super) async fn call<S: Service>(
    dispatcher: &Dispatcher<S>,
    mut request: CallToolRequestParams,
    context: RequestContext<RoleServer>,
) -> Result<CallToolResponse, ErrorData> {
    let arrival = context.extensions.get::<Arrival>().and_then(Arrival::take);
    let tool = dispatcher.catalogue.find(&request.name).ok_or_else(|| {
        let unknown = || format!("Unknown tool: {}", one_line(&request.name, 80));
        ErrorData::invalid_params(
            dispatcher.switch_for(&request.name).unwrap_or_else(unknown),
            None,
        )
    })?;
    let person = dialog::Dialog(&context.peer);
    let call = Call::new(dispatcher.surface, context.ct.clone()).made_by(caller(&context));
    let mut arguments = request.arguments.take().unwrap_or_default();
    clients::remove_n8n_keys(&mut arguments, |key| {
        schema::properties(&tool.input_rules).any(|(name, _)| name == key)
    });
    let invocation = Invocation {
        tool,
        arguments,
        call: call.clone(),
        channel: dialog::channel(dispatcher.elicitation, request, &context, &person),
        arrival,
    };
    let product = S::PROFILE.product;
    Ok(
        match progress::reported(&call, &context, dispatcher.dispatch(invocation)).await {
            Ok(Response::Reply(reply)) => success(reply, product).into(),
            Ok(Response::InputRequired { handle, question }) => {
                dialog::input_required(handle, &question).into()
            }
            Err(error) => {
                CallToolResult::error(vec![ContentBlock::text(error.render(product))]).into()
            }
        },
    )
}

/// Clients differ in which channel they show the model, so each is complete alone.
fn success(reply: Reply, product: &str) -> CallToolResult {
    match reply {
        Reply::Record(fields) => {
            let (record, json) = marked_record(fields, product);
            let mut result = CallToolResult::success(vec![ContentBlock::text(json)]);
            result.structured_content = Some(record);
            result
        }
        Reply::Document(document) => {
            let mut content = vec![ContentBlock::text(document.render(product))];
            if let Body::Image { data, media_type } = document.body() {
                content.push(ContentBlock::image(
                    BASE64_STANDARD.encode(data),
                    *media_type,
                ));
            }
            CallToolResult::success(content)
        }
    }
}
