//! A tool with its types erased, so that one dispatcher can run them all.

use std::sync::{Arc, LazyLock};

use futures_util::{FutureExt, future::BoxFuture};
use serde_json::{Value, json};

use crate::{
    Approval, Call, GuardedTool, Output, Question, Reply, Spec, Step, Tool, ToolError,
    approval::CONFIRM_TOKEN,
    arguments,
    schema::{self, Object},
};

type Work = BoxFuture<'static, Result<Outcome, ToolError>>;

/// Applies a plan once it is approved.
pub(crate) type Resume = Box<dyn FnOnce(Approval, Call) -> Work + Send>;

pub(crate) enum Outcome {
    Done(Reply),
    Ask(Question, Resume),
}

/// A decoded call that has not started.
pub(crate) struct Job {
    pub(crate) queue: Option<String>,
    pub(crate) work: Work,
}

pub(crate) struct AnyTool<S> {
    pub(crate) spec: Spec,
    pub(crate) guarded: bool,
    /// Generated on first use, so that a single call pays for one schema.
    pub(crate) input_rules: LazyLock<Object>,
    pub(crate) output_schema: fn() -> Option<Object>,
    pub(crate) prepare: fn(Arc<S>, &Value, Call) -> Result<Job, ToolError>,
}

impl<S> AnyTool<S> {
    pub(super) fn plain<T: Tool<Service = S>>() -> Self
    where
        S: Send + Sync + 'static,
    {
        Self {
            spec: T::SPEC,
            guarded: false,
            input_rules: LazyLock::new(schema::of_input::<T::Input>),
            output_schema: T::Output::schema,
            prepare: |service, arguments, call| {
                let input = arguments::decode(arguments)?;
                let queue = T::queue(&service, &input);
                let work = async move {
                    T::run(&service, input, &call)
                        .await?
                        .into_reply()
                        .map(Outcome::Done)
                };
                Ok(Job {
                    queue,
                    work: work.boxed(),
                })
            },
        }
    }

    pub(super) fn guarded<T: GuardedTool<Service = S>>() -> Self
    where
        S: Send + Sync + 'static,
    {
        Self {
            spec: T::SPEC,
            guarded: true,
            input_rules: LazyLock::new(|| {
                let mut rules = schema::of_input::<T::Input>();
                // The reply that hands out a token explains it; a description would repeat that for each tool.
                schema::add_property(
                    &mut rules,
                    CONFIRM_TOKEN,
                    json!({"type": "string", "description": "Omit unless given one"}),
                );
                rules
            }),
            output_schema: T::Output::schema,
            prepare: |service, arguments, call| {
                let input = arguments::decode(arguments)?;
                let queue = T::queue(&service, &input);
                let work =
                    async move { erase::<T>(T::plan(&service, input, &call).await?, service) };
                Ok(Job {
                    queue,
                    work: work.boxed(),
                })
            },
        }
    }
}

fn erase<T: GuardedTool>(
    step: Step<T::Plan, T::Output>,
    service: Arc<T::Service>,
) -> Result<Outcome, ToolError> {
    match step {
        Step::Done(output) => output.into_reply().map(Outcome::Done),
        Step::Ask(question, plan) => {
            let resume = |approval, call| {
                async move { erase::<T>(T::apply(&service, plan, approval, &call).await?, service) }
                    .boxed()
            };
            Ok(Outcome::Ask(question, Box::new(resume)))
        }
    }
}
