//! The one list of what a server offers.

mod any_tool;
mod filter;
mod prompt;
mod resource;

pub(crate) use self::{
    any_tool::{AnyTool, Job, Outcome, Resume},
    filter::{Filter, FilterError},
};
pub use self::{
    prompt::{Prompt, PromptArgument},
    resource::{Changes, Resource},
};
use crate::{Command, GuardedTool, Spec, Tool, command::AnyCommand};

/// A server's tools, resources, prompts and commands, in the order in which they are listed.
#[must_use]
pub struct Catalogue<S> {
    pub(crate) tools: Vec<AnyTool<S>>,
    pub(crate) resources: Vec<Resource<S>>,
    pub(crate) prompts: Vec<Prompt>,
    pub(crate) commands: Vec<AnyCommand<S>>,
}

impl<S> Default for Catalogue<S> {
    fn default() -> Self {
        Self {
            tools: Vec::new(),
            resources: Vec::new(),
            prompts: Vec::new(),
            commands: Vec::new(),
        }
    }
}

impl<S: Send + Sync + 'static> Catalogue<S> {
    /// Adds a tool that never asks.
    pub fn tool<T: Tool<Service = S>>(mut self) -> Self {
        self.tools.push(AnyTool::plain::<T>());
        self
    }

    /// Adds a tool that may ask.
    pub fn guarded<T: GuardedTool<Service = S>>(mut self) -> Self {
        self.tools.push(AnyTool::guarded::<T>());
        self
    }

    /// Adds a resource template.
    pub fn resource(mut self, resource: Resource<S>) -> Self {
        self.resources.push(resource);
        self
    }

    /// Adds a prompt.
    pub fn prompt(mut self, prompt: Prompt) -> Self {
        self.prompts.push(prompt);
        self
    }

    /// Adds a shell command.
    pub fn command<C: Command<Service = S>>(mut self) -> Self {
        self.commands.push(AnyCommand::of::<C>());
        self
    }

    pub(crate) fn specs(&self) -> Vec<Spec> {
        self.tools.iter().map(|tool| tool.spec).collect()
    }

    /// Keeps the named tools, and only the resources and prompts that stand on them, so that
    /// the filter has no back door.
    pub(crate) fn narrowed_to(mut self, names: &[&str]) -> Self {
        self.tools.retain(|tool| names.contains(&tool.spec.name));
        self.resources
            .retain(|resource| names.contains(&resource.tool));
        self.prompts
            .retain(|prompt| prompt.tools.iter().all(|tool| names.contains(tool)));
        self
    }

    pub(crate) fn find(&self, name: &str) -> Option<&AnyTool<S>> {
        self.tools.iter().find(|tool| tool.spec.name == name)
    }
}
