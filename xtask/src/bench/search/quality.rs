//! Whether the right links come first.

use std::collections::HashMap;

use anyhow::{Context, Result};
use sandbox::linkwarden::Id;
use serde_json::json;

use super::stage::{Goal, Library, Stage, report, search};
use crate::bench::{
    client::Session,
    collections::{Collections, half_remembered},
};

pub(super) async fn questions(stage: &Stage, collections: &Collections) -> Result<()> {
    let cranfield = &collections.cranfield;
    let library = stage
        .library("cranfield", || Ok(collections.abstracts()))
        .await?;
    let papers = cranfield.documents.iter().map(|paper| paper.id);
    let ids: HashMap<_, _> = papers.zip(&library.ids).collect();
    for model in &stage.models {
        let mut session = Session::stdio(&stage.synced(&library, model).await?).await?;
        let mut sum = 0.0;
        for question in &cranfield.questions {
            let arguments = json!({"query": question.text, "in_content": true});
            let (_, found) = search(&mut session, arguments).await?;
            let relevant = question.relevant.iter().filter_map(|paper| ids.get(paper));
            sum += ndcg_at_10(&found, &relevant.map(|&&id| id).collect::<Vec<_>>());
        }
        let mean = sum / cranfield.questions.len() as f64;
        report(
            "Cranfield, nDCG@10",
            model,
            mean,
            3,
            Goal::AtLeast(0.40, 0.46),
        );
    }
    Ok(())
}

pub(super) async fn like(stage: &Stage, collections: &Collections) -> Result<()> {
    let library = selfhosted(stage, collections).await?;
    let names = collections.selfhosted.iter().map(|link| &link.collection);
    let homes: HashMap<_, _> = library.ids.iter().zip(names).collect();
    for model in &stage.models {
        let mut session = Session::stdio(&stage.synced(&library, model).await?).await?;
        let mut shared = 0;
        for id in &library.ids {
            let arguments = json!({"query": format!("like:{id}"), "limit": 5});
            let (_, found) = search(&mut session, arguments).await?;
            let is_beside = |other: &&Id| *other != id && homes.get(other) == homes.get(id);
            shared += found.iter().take(5).filter(is_beside).count();
        }
        let share = shared as f64 / (5 * library.ids.len()) as f64;
        let figure = "Selfhosted: a link's five nearest that share its collection";
        report(figure, model, share, 3, Goal::AtLeast(0.41, 0.55));
    }
    Ok(())
}

pub(super) async fn remembered(stage: &Stage, collections: &Collections) -> Result<()> {
    let library = selfhosted(stage, collections).await?;
    let titles = collections.selfhosted.iter().map(|link| &*link.title);
    let ids: HashMap<_, _> = titles.zip(&library.ids).collect();
    for model in &stage.models {
        let mut session = Session::stdio(&stage.synced(&library, model).await?).await?;
        let mut hits = 0;
        for (title, query) in half_remembered() {
            let sought = ids
                .get(title)
                .with_context(|| format!("no link is named {title}"))?;
            let (_, found) = search(&mut session, json!({"query": query})).await?;
            hits += u32::from(found.iter().take(5).any(|id| id == *sought));
        }
        let figure = "Half-remembered links among the first five, in one call, of 50";
        report(figure, model, hits.into(), 0, Goal::AtLeast(45.0, 45.0));
    }
    Ok(())
}

async fn selfhosted(stage: &Stage, collections: &Collections) -> Result<Library> {
    (stage.library("selfhosted", || Ok(collections.selfhosted.clone()))).await
}

/// With a gain of one for a relevant link, and none for any other.
fn ndcg_at_10(found: &[Id], relevant: &[Id]) -> f64 {
    let discounts = || (2..12).map(|place| 1.0 / f64::from(place).log2());
    let hits = discounts()
        .zip(found)
        .filter(|(_, id)| relevant.contains(id));
    let ideal: f64 = discounts().take(relevant.len().max(1)).sum();
    hits.map(|(discount, _)| discount).sum::<f64>() / ideal
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ndcg_matches_a_worked_example() {
        assert_eq!(ndcg_at_10(&[1, 2, 9], &[2, 1]), 1.0);
        assert!((ndcg_at_10(&[9, 8, 1], &[1, 2]) - 0.3066).abs() < 1e-4);
        assert_eq!(half_remembered().count(), 50);
    }
}
