//! The ready-made requests, and the resource template for articles.

use mcp_kit::{Prompt, PromptArgument, Resource};

use crate::Linkwarden;

pub(crate) const ARTICLE: Resource<Linkwarden> = Resource {
    name: "article",
    description: "A link's saved article as Markdown, or the text of its saved PDF or HTML.",
    uri_prefix: "linkwarden://article/",
    tool: "get_link_content",
    argument: "link_id",
    watch: None,
};

pub(crate) const TIDY_TAGS: Prompt = Prompt {
    name: "tidy_tags",
    title: "Tidy my tags",
    description: "Merge the spellings of one tag and remove the tags that help nobody.",
    tools: &["audit_library", "organize_tags"],
    text: "Tidy my Linkwarden tags. Call audit_library with the sections tag_variants, unused_tags and \
           single_use_tags. Merge the variants that mean the same, and fold single-use tags into a \
           fitting tag that I use more. Delete unused tags, except those with settings. Tell me the \
           plan in a few lines, then carry it out in one call of organize_tags.",
    argument: None,
};

pub(crate) const FILE_UNSORTED_LINKS: Prompt = Prompt {
    name: "file_unsorted_links",
    title: "File my unsorted links",
    description: "Move the links in Unorganized into fitting collections, and tag them.",
    tools: &[
        "audit_library",
        "list_collections",
        "list_tags",
        "organize_links",
    ],
    text: "File my unsorted Linkwarden links. Get them from audit_library with the section unfiled, and \
           see what I already use with list_collections and list_tags. Choose a collection and a few \
           tags for each link, preferring those that exist, and leave a link where it is if you cannot \
           tell. Make the changes with organize_links, one call for each page, and tell me what went where.",
    argument: None,
};

pub(crate) const ANSWER_FROM_LIBRARY: Prompt = Prompt {
    name: "answer_from_library",
    title: "Answer from my library",
    description: "Answer a question from the saved articles, with their links.",
    tools: &["search_links", "get_link_content"],
    text: "Answer the question below from my Linkwarden library. Give it to search_links in plain \
           words, with in_content=true, and try other words if little comes up. Read the best of \
           `links` and `closest` with get_link_content, using `find` in long ones. Name the title and URL behind each \
           claim, and say what my library does not answer.",
    argument: Some(PromptArgument {
        name: "question",
        description: "What you want to know.",
    }),
};
