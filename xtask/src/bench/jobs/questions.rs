//! Jobs that only read.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use sandbox::linkwarden::{Id, NewLink, files};
use serde_json::json;

use super::{
    conversation::Conversation,
    job::{Aim, Job},
};
use crate::bench::links::library::{Library, PASSAGE, highlight, rows};

const SHORT_ANSWER: Aim = Aim::OneCallUnder(5_000);

pub(super) struct QuoteArticle;

impl Job for QuoteArticle {
    const NAME: &str = "Answer with a quote from an article";
    const AIM: Aim = Aim::Calls(2);

    async fn prepare(library: &Library) -> Result<Self> {
        library.archived_article().await.map(|_| Self)
    }

    async fn ours(&self, model: &mut Conversation) -> Result<()> {
        quote(
            model,
            "When does the quokka sleep or doze?",
            "doze",
            PASSAGE,
        )
        .await
    }

    async fn peers(&self, model: &mut Conversation) -> Option<Result<()>> {
        let work = async {
            // Its search takes one substring, so it is given the one that works.
            let found = model
                .record("search_links", json!({"query": "quokka"}))
                .await?;
            let link = json!({"link_id": found["links"][0]["id"]});
            let article = model.text("get_link_content", link).await?;
            ensure!(article.contains(PASSAGE), "the passage is not in {article}");
            Ok(())
        };
        Some(work.await)
    }
}

pub(super) struct QuotePdf;

impl QuotePdf {
    const PASSAGE: &str = "The axolotl regrows a limb in forty days";
}

impl Job for QuotePdf {
    const NAME: &str = "Answer with a quote from a PDF";
    const AIM: Aim = Aim::Calls(2);

    async fn prepare(library: &Library) -> Result<Self> {
        let collection = library.scratch(0).await?.collection;
        let link = library
            .account
            .link(NewLink::titled("Lecture 7").collection(collection))
            .await?;
        let upload = library
            .account
            .upload_to(link, "application/pdf", files::pdf(Self::PASSAGE));
        upload.await.map(|()| Self)
    }

    async fn ours(&self, model: &mut Conversation) -> Result<()> {
        let question = "How long does an axolotl need to regrow a limb?";
        quote(model, question, "regrows", Self::PASSAGE).await
    }
}

async fn quote(model: &mut Conversation, question: &str, find: &str, passage: &str) -> Result<()> {
    let found = model
        .record(
            "search_links",
            json!({"query": question, "in_content": true}),
        )
        .await?;
    let best = found.pointer("/links/0").or(found.pointer("/closest/0"));
    let best = best.context("nothing was found")?;
    let text = model
        .text(
            "get_link_content",
            json!({"link_id": best["id"], "find": find}),
        )
        .await?;
    ensure!(text.contains(passage), "the passage is not in {text}");
    Ok(())
}

/// The commonest tag among the links of a year, and on how many it is.
pub(super) struct TopicsOfYear {
    year: u32,
    most: usize,
    links: usize,
}

impl Job for TopicsOfYear {
    const NAME: &str = "Topics of a year";
    const AIM: Aim = SHORT_ANSWER;

    async fn prepare(library: &Library) -> Result<Self> {
        let export = library.account.get("/migration").await?;
        let links = rows(&export["collections"]).flat_map(|collection| rows(&collection["links"]));
        let links: Vec<_> = links.collect();
        let mut counts = HashMap::new();
        for link in &links {
            let saved = link["importDate"].as_str().or(link["createdAt"].as_str());
            let year: u32 = saved
                .and_then(|date| date.get(..4))
                .context("no date")?
                .parse()?;
            for tag in rows(&link["tags"]) {
                *counts.entry((year, tag["id"].as_i64())).or_insert(0) += 1;
            }
        }
        let commonest = counts.into_iter().max_by_key(|&(key, count)| (count, key));
        let ((year, _), most) = commonest.context("no link has a tag")?;
        Ok(Self {
            year,
            most,
            links: links.len(),
        })
    }

    async fn ours(&self, model: &mut Conversation) -> Result<()> {
        let question = json!({"query": format!("after:{} before:{}", self.year, self.year + 1), "group_by": "tag"});
        let first = &model.record("search_links", question).await?["groups"][0];
        ensure!(
            first["count"] == self.most,
            "{first} is not on {} links",
            self.most
        );
        Ok(())
    }

    /// The model has to read every link and count for itself.
    async fn peers(&self, model: &mut Conversation) -> Option<Result<()>> {
        let links = model.all("search_links", json!({}), "links").await;
        Some(links.and_then(|links| {
            ensure!(
                links.len() == self.links,
                "{} links were listed",
                links.len()
            );
            Ok(())
        }))
    }
}

pub(super) struct Highlights(Id);

impl Job for Highlights {
    const NAME: &str = "Highlights on a subject";
    const NEEDS_HIGHLIGHTS: bool = true;
    const AIM: Aim = SHORT_ANSWER;

    async fn prepare(library: &Library) -> Result<Self> {
        let link = library.archived_article().await?;
        library.account.post("/highlights", highlight(link)).await?;
        Ok(Self(link))
    }

    async fn ours(&self, model: &mut Conversation) -> Result<()> {
        let found = model
            .record(
                "search_links",
                json!({"query": "is:highlighted marsupials"}),
            )
            .await?;
        let hit = &found["links"][0];
        ensure!(
            hit["id"] == self.0 && hit.to_string().contains(PASSAGE),
            "{found}"
        );
        Ok(())
    }
}
