//! `get_current_user`: the account behind the token, and the instance that it is on.

use std::sync::Arc;

use mcp_kit::{Call, Spec, Tool, ToolError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Linkwarden, api::UserId};

pub(crate) struct GetCurrentUser;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {}

#[derive(Serialize, JsonSchema)]
pub(crate) struct Output {
    id: UserId,
    username: Option<String>,
    name: Option<String>,
    /// How a link is archived unless one of its tags has settings.
    archive_defaults: ArchiveDefaults,
    /// Whether Linkwarden itself refuses a URL that is saved already.
    prevent_duplicate_links: bool,
    /// How Linkwarden's own model tags links, if it does.
    ai_tagging: Option<String>,
    /// The release of Linkwarden, if the instance names one.
    instance_version: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct ArchiveDefaults {
    readable: bool,
    screenshot: bool,
    pdf: bool,
    monolith: bool,
    wayback_machine: bool,
}

impl Tool for GetCurrentUser {
    type Service = Linkwarden;
    type Input = Input;
    type Output = Output;
    const SPEC: Spec = Spec::read(
        "get_current_user",
        "Get the account",
        "The account in use, its archive defaults and the Linkwarden version.",
    );

    async fn run(service: &Arc<Linkwarden>, _: Input, _: &Call) -> Result<Output, ToolError> {
        let (account, version) = tokio::try_join!(service.api.account(), service.api.version())?;
        let ai_tagging = account
            .ai_tagging_method
            .ok_or_else(|| ToolError::new("Linkwarden's reply lacks fields that it always has. Try again, and check any proxy in front of it."))?
            .to_lowercase();
        // Where sign-up is by e-mail, a name can be the address.
        let unless_address =
            |name: Option<String>| name.filter(|name| !name.is_empty() && !name.contains('@'));
        Ok(Output {
            id: account.id,
            username: unless_address(account.username),
            name: unless_address(account.name),
            archive_defaults: ArchiveDefaults {
                readable: account.archive_as_readable,
                screenshot: account.archive_as_screenshot,
                pdf: account.archive_as_pdf,
                monolith: account.archive_as_monolith,
                wayback_machine: account.archive_as_wayback_machine,
            },
            prevent_duplicate_links: account.prevent_duplicate_links,
            ai_tagging: (ai_tagging != "disabled").then_some(ai_tagging),
            instance_version: version.map(|version| version.to_string()),
        })
    }
}
