//! Ready-made requests that a person picks in their client.

/// A prompt. It exists only while all of its tools are registered.
#[derive(Debug, Clone, Copy)]
pub struct Prompt {
    /// The name by which it is fetched.
    pub name: &'static str,
    /// What a menu shows.
    pub title: &'static str,
    /// One sentence on what it does.
    pub description: &'static str,
    /// The tools that its text relies on.
    pub tools: &'static [&'static str],
    /// The request itself.
    pub text: &'static str,
    /// What the person must add. It follows the text as a paragraph of its own.
    pub argument: Option<PromptArgument>,
}

/// The one thing that a prompt asks the person for.
#[derive(Debug, Clone, Copy)]
pub struct PromptArgument {
    /// Its name.
    pub name: &'static str,
    /// What to type.
    pub description: &'static str,
}
