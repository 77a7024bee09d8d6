//! How well and how quickly questions are answered, with and without a model.

mod quality;
mod stage;
mod timing;

use anyhow::{Context, Result};
use sandbox::linkwarden::{Instance, Options as StandInOptions, StandIn};

use self::stage::Stage;
use crate::bench::{
    collections::Collections,
    options::{Options, SearchFigure as Figure},
};
use crate::servers::{Build, Servers};

pub(super) async fn run(all: &Options) -> Result<()> {
    let options = &all.search;
    let collections = Collections::read(all.collections.as_deref().context("no collections")?)?;
    let scratch = tempfile::tempdir()?;
    let folder = std::path::absolute(options.keep.as_deref().unwrap_or(scratch.path()))?;
    let instance = match &all.linkwarden_url {
        Some(url) => Instance::at(url)?,
        None => Instance::clone(&*StandIn::start(StandInOptions::default())?),
    };
    let stage = Stage {
        tap: stage::tap(&instance, &folder).await?,
        instance,
        folder,
        server: match &options.server {
            Some(server) => server.clone(),
            None => Servers::build(Build::Release)?.linkwarden,
        },
        psql: all.psql.clone(),
        models: options.models.clone(),
    };
    let wanted = |figure| options.figures.contains(&figure);
    println!("| Figure | Model | Measured | Goal | |\n|---|---|--:|--:|---|");
    if wanted(Figure::Questions) {
        quality::questions(&stage, &collections).await?;
    }
    if wanted(Figure::Like) {
        quality::like(&stage, &collections).await?;
    }
    if wanted(Figure::Remembered) {
        quality::remembered(&stage, &collections).await?;
    }
    if wanted(Figure::Answering) || wanted(Figure::Filling) {
        let links = || collections.articles(options.articles, options.texts.as_deref());
        let library = (stage.library(&format!("articles-{}", options.articles), links)).await?;
        if wanted(Figure::Answering) {
            timing::answering(&stage, &library, &collections).await?;
        }
        if wanted(Figure::Filling) {
            timing::filling(&stage, &library).await?;
        }
    }
    Ok(())
}
