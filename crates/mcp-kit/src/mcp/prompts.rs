//! Prompts in the protocol's terms.

use rmcp::{
    ErrorData,
    model::{self, GetPromptRequestParams, GetPromptResult, PromptMessage, Role},
};

use crate::{Prompt, PromptArgument, one_line};

pub(super) fn definition(prompt: &Prompt) -> model::Prompt {
    let arguments = prompt.argument.map(|PromptArgument { name, description }| {
        vec![
            model::PromptArgument::new(name)
                .with_description(description)
                .with_required(true),
        ]
    });
    model::Prompt::new(prompt.name, Some(prompt.description), arguments).with_title(prompt.title)
}

pub(super) fn get(
    prompts: &[Prompt],
    request: &GetPromptRequestParams,
) -> Result<GetPromptResult, ErrorData> {
    let prompt = prompts.iter().find(|prompt| prompt.name == request.name);
    let prompt = prompt.ok_or_else(|| {
        ErrorData::invalid_params(
            format!("Unknown prompt: {}", one_line(&request.name, 80)),
            None,
        )
    })?;
    let text = match prompt.argument {
        None => prompt.text.to_owned(),
        Some(PromptArgument { name, .. }) => {
            let given = request
                .arguments
                .as_ref()
                .and_then(|arguments| arguments.get(name)?.as_str());
            let given = given.map(str::trim).filter(|value| !value.is_empty());
            let value = given
                .ok_or_else(|| ErrorData::invalid_params(format!("`{name}` is required."), None))?;
            format!("{}\n\n{value}", prompt.text)
        }
    };
    Ok(
        GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)])
            .with_description(prompt.description),
    )
}
