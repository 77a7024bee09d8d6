//! What the server offers.

use anyhow::Result;
use harness::catalogue::{assert_sound, context_cost};
use sandbox::linkwarden::Instance;

use crate::support::{client, standard_program};

#[tokio::test]
async fn each_tool_is_defined_as_in_its_snapshot() -> Result<()> {
    let client = client(&Instance::start()?.account().await?).await?;
    assert_sound(client.tools());
    assert_eq!(client.tools().len(), 38);
    for tool in client.tools() {
        insta::with_settings!({prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_json_snapshot!(tool.name.as_ref(), tool);
        });
    }
    Ok(())
}

#[tokio::test]
async fn the_standard_tools_are_28_and_cost_little_context() -> Result<()> {
    let program = standard_program(&Instance::start()?.account().await?);
    let client = program.start().await?;
    assert_eq!(client.tools().len(), 28);
    let cost = context_cost(client.tools());
    assert!(cost < 16_000, "{cost} characters");

    assert_eq!(
        program
            .clone()
            .env("LINKWARDEN_READ_ONLY", "1")
            .start()
            .await?
            .tools()
            .len(),
        11
    );
    assert_eq!(
        program
            .env("LINKWARDEN_ALLOW_TOOLS", "essential")
            .start()
            .await?
            .tool_names()
            .join(" "),
        "search_links get_link get_link_content list_collections list_tags create_link update_link delete_link"
    );
    Ok(())
}
