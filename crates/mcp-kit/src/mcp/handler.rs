//! Routes each MCP request to the module that answers it.

use std::sync::Arc;

use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, GetPromptRequestParams, GetPromptResponse,
        Implementation, ListPromptsResult, ListResourceTemplatesResult, ListToolsResult,
        PaginatedRequestParams, PromptsCapability, ReadResourceRequestParams, ReadResourceResponse,
        ResourcesCapability, ServerCapabilities, ServerConfig, SubscribeRequestParams,
        SubscriptionFilter, UnsubscribeRequestParams,
    },
    service::{RequestContext, SubscriptionContext},
};

use super::{prompts, resources, tools};
use crate::{Service, dispatch::Dispatcher};

type Context = RequestContext<RoleServer>;
type Page = Option<PaginatedRequestParams>;

/// One client's view of the server.
pub(super) struct Handler<S> {
    dispatcher: Arc<Dispatcher<S>>,
    subscriptions: resources::Subscriptions,
}

impl<S> Handler<S> {
    pub(super) fn new(dispatcher: Arc<Dispatcher<S>>) -> Self {
        Self {
            dispatcher,
            subscriptions: resources::Subscriptions::default(),
        }
    }
}

impl<S: Service> ServerHandler for Handler<S> {
    fn get_info(&self) -> ServerConfig {
        let catalogue = &self.dispatcher.catalogue;
        let mut capabilities = ServerCapabilities::builder().enable_tools().build();
        capabilities.prompts = (!catalogue.prompts.is_empty()).then(PromptsCapability::default);
        if !catalogue.resources.is_empty() {
            let can_watch = catalogue
                .resources
                .iter()
                .any(|resource| resource.watch.is_some());
            capabilities
                .resources
                .insert(ResourcesCapability::default())
                .subscribe = can_watch.then_some(true);
        }
        ServerConfig::new(capabilities)
            .with_server_info(Implementation::new(S::PROFILE.program, S::PROFILE.version))
            .with_instructions(S::PROFILE.instructions)
    }

    async fn list_tools(&self, page: Page, _: Context) -> Result<ListToolsResult, ErrorData> {
        let tools = self
            .dispatcher
            .catalogue
            .tools
            .iter()
            .map(tools::definition);
        one_page(page, tools).map(ListToolsResult::with_all_items)
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: Context,
    ) -> Result<CallToolResponse, ErrorData> {
        tools::call(&self.dispatcher, request, context).await
    }

    async fn list_prompts(&self, page: Page, _: Context) -> Result<ListPromptsResult, ErrorData> {
        let prompts = self
            .dispatcher
            .catalogue
            .prompts
            .iter()
            .map(prompts::definition);
        one_page(page, prompts).map(ListPromptsResult::with_all_items)
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        _: Context,
    ) -> Result<GetPromptResponse, ErrorData> {
        prompts::get(&self.dispatcher.catalogue.prompts, &request).map(Into::into)
    }

    async fn list_resource_templates(
        &self,
        page: Page,
        _: Context,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        let templates = self
            .dispatcher
            .catalogue
            .resources
            .iter()
            .map(resources::definition);
        one_page(page, templates).map(ListResourceTemplatesResult::with_all_items)
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        context: Context,
    ) -> Result<ReadResourceResponse, ErrorData> {
        resources::read(&self.dispatcher, request.uri, context.ct)
            .await
            .map(Into::into)
    }

    async fn subscribe(
        &self,
        request: SubscribeRequestParams,
        context: Context,
    ) -> Result<(), ErrorData> {
        self.subscriptions
            .add(&self.dispatcher, request.uri, context.peer)
    }

    async fn unsubscribe(
        &self,
        request: UnsubscribeRequestParams,
        _: Context,
    ) -> Result<(), ErrorData> {
        self.subscriptions.remove(&request.uri);
        Ok(())
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        Some(resources::watchable(&self.dispatcher, requested))
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        resources::listen(&self.dispatcher, &context).await
    }
}

fn one_page<T>(page: Page, items: impl Iterator<Item = T>) -> Result<Vec<T>, ErrorData> {
    match page.and_then(|page| page.cursor) {
        Some(cursor) if !cursor.is_empty() => Err(ErrorData::invalid_params(
            "This list has one page, so no cursor is valid.",
            None,
        )),
        _ => Ok(items.collect()),
    }
}
