//! `audit_library`: what is untidy, as an overview or one section in full.

use std::sync::Arc;

use mcp_kit::{Call, Spec, Surface, Tool, ToolError, offload, one_line};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{
    Linkwarden,
    audit::{Audit, Section, page::Page},
    library::tree::Tree,
    search::query::Query,
    sync::{
        self, Archives, Coverage, Search,
        tags::{FoundTags, TagFilter},
    },
};

const TOP_DOMAINS: usize = 10;
const EXAMPLES: usize = 3;
const EXAMPLE_CHARS: usize = 70;

pub(crate) struct AuditLibrary;

#[derive(Deserialize, JsonSchema)]
pub(crate) struct Input {
    /// List this one in full.
    section: Option<Section>,
    /// `next_cursor` of the section's previous page.
    cursor: Option<String>,
}

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Output {
    #[serde(flatten)]
    coverage: Coverage,
    totals: Option<Totals>,
    top_domains: Option<Vec<Domain>>,
    findings: Option<Vec<Summary>>,
    section: Option<Section>,
    /// The section's findings on all pages.
    total: Option<usize>,
    /// How the rows can be acted on.
    usage: Option<&'static str>,
    #[serde(flatten)]
    page: Page,
}

#[derive(Serialize, JsonSchema)]
struct Totals {
    links: usize,
    collections: usize,
    /// The account's own.
    tags: usize,
    domains: usize,
}

#[derive(Serialize, JsonSchema)]
struct Domain {
    domain: String,
    links: usize,
}

#[derive(Serialize, JsonSchema)]
struct Summary {
    section: Section,
    /// Of groups for duplicates, tag variants and same-named collections.
    count: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    examples: Vec<String>,
}

impl Tool for AuditLibrary {
    type Service = Linkwarden;
    type Input = Input;
    type Output = Output;
    const SPEC: Spec = Spec::read(
        "audit_library",
        "Audit the library",
        "Count what is untidy in the whole library. With `section`, list it in full: `groups` goes \
         as it is to merge_duplicate_links, and `merges` to organize_tags.",
    )
    .extra();

    async fn run(
        service: &Arc<Linkwarden>,
        Input { section, cursor }: Input,
        call: &Call,
    ) -> Result<Output, ToolError> {
        let after = match (&cursor, section) {
            (None, _) => 0,
            (Some(cursor), Some(_)) => cursor.trim().parse().map_err(|_| {
                ToolError::argument(
                    "`cursor` is not a `next_cursor` of this tool. Leave it out to start again.",
                )
            })?,
            (Some(_), None) => {
                return Err(ToolError::argument(
                    "`cursor` needs the `section` that it came from.",
                ));
            }
        };

        // A section reads only what it is about.
        let is_about_tags = matches!(
            section,
            Some(Section::TagVariants | Section::UnusedTags | Section::SingleUseTags)
        );
        let api = &service.api;
        let library = async {
            let archives = match section {
                _ if is_about_tags => {
                    return Ok((Vec::new(), Arc::<Tree>::default(), Coverage::default()));
                }
                Some(Section::EmptyCollections | Section::SameNamedCollections) => {
                    return Ok((Vec::new(), sync::read_tree(api).await?, Coverage::default()));
                }
                None | Some(Section::FailedArchives) => Archives::Always,
                Some(_) => Archives::IfAsked,
            };
            let found = service
                .library
                .find(Search::all(&Query::default(), archives), call)
                .await?;
            Ok::<_, ToolError>((found.links, found.searched.tree, found.coverage))
        };
        let tags = async {
            if section.is_none() || is_about_tags {
                service
                    .library
                    .tags(&TagFilter::default(), None, call)
                    .await
            } else {
                Ok(FoundTags::default())
            }
        };
        let user = async { Ok(api.user_id().await?) };
        let ((links, tree, coverage), tags, user) = tokio::try_join!(library, tags, user)?;
        let (coverage, tags) = (coverage.and(tags.coverage), tags.tags);

        let whole = call.surface() == Surface::CommandLine;
        offload(usize::MAX, move || {
            let audit = Audit {
                links: &links,
                tree: &tree,
                tags: &tags,
                user,
            };
            let mut output = section.map_or_else(
                || overview(&audit),
                |section| listing(&audit, section, after, whole),
            );
            output.total = coverage.if_complete(output.total);
            output.page.next_cursor = coverage.if_complete(output.page.next_cursor);
            Ok(Output { coverage, ..output })
        })
        .await
    }
}

fn overview(audit: &Audit<'_>) -> Output {
    let domains = audit.domains();
    let summary = |section| {
        let findings = audit.findings(section);
        let examples = findings.iter().take(EXAMPLES);
        Summary {
            section,
            count: findings.len(),
            examples: examples
                .map(|finding| one_line(&finding.summary(audit.tree), EXAMPLE_CHARS))
                .collect(),
        }
    };
    let top_domains = (domains.iter().take(TOP_DOMAINS)).map(|&(domain, links)| Domain {
        domain: one_line(domain, EXAMPLE_CHARS),
        links,
    });
    Output {
        totals: Some(Totals {
            links: audit.links.len(),
            collections: audit.tree.all().len(),
            tags: audit.own_tags().count(),
            domains: domains.len(),
        }),
        top_domains: Some(top_domains.collect()),
        findings: Some(Section::ALL.map(summary).into()),
        ..Output::default()
    }
}

fn listing(audit: &Audit<'_>, section: Section, after: u32, whole: bool) -> Output {
    let findings = audit.findings(section);
    let usage = match section {
        _ if findings.is_empty() => None,
        Section::Duplicates => Some("Pass `groups` to merge_duplicate_links."),
        Section::TagVariants => Some(
            "Drop any merge whose tags differ in meaning, then pass `merges` to organize_tags.",
        ),
        Section::UnusedTags => Some("Pass `tag_names` to organize_tags as `delete`."),
        Section::SingleUseTags => Some(
            "Pass chosen `tag_names` to organize_tags as `delete`; \
             its delete_max_links=1 removes all these and the unused.",
        ),
        Section::Untagged | Section::Unfiled => {
            Some("organize_links tags and files them, each `id` as `link_id`.")
        }
        Section::FailedArchives => {
            Some("These have no saved copy: archiving failed or is switched off.")
        }
        Section::EmptyCollections | Section::SameNamedCollections => None,
    };
    Output {
        section: Some(section),
        total: Some(findings.len()),
        usage,
        page: Page::new(&findings, audit.tree, after, whole),
        ..Output::default()
    }
}
