//! What rustpad-mcp and linkwarden-mcp share. It knows neither service.
//!
//! A server implements [`Service`], declares each [`Tool`] or [`GuardedTool`] once in its
//! [`Catalogue`], and calls [`run`]. A call flows one way: transport, dispatcher, tool, [`Upstream`].

mod approval;
mod arguments;
mod call;
mod caller;
mod catalogue;
mod cli;
mod clock;
mod command;
mod dispatch;
mod folder;
mod mcp;
mod oauth;
mod offload;
mod output;
mod profile;
mod queue;
mod redact;
mod schema;
mod service;
mod settings;
mod tool;
pub mod upstream;

pub use crate::{
    approval::{Approval, Question, Undo},
    call::{Call, Surface},
    caller::Principal,
    catalogue::{Catalogue, Changes, Prompt, PromptArgument, Resource},
    cli::run,
    clock::scaled,
    command::{Command, Shell},
    folder::private_folder,
    offload::offload,
    output::{
        Document, Effect, Output, Reply, Slice, ToolError, fitting, json_chars, one_line, shorten,
    },
    profile::{Profile, TokenProfile},
    schema::{Nullable, empty_counts},
    service::{Check, InvalidSetting, Service, Setup},
    settings::typed_path,
    tool::{GuardedTool, Spec, Step, Tool},
    upstream::Upstream,
};
