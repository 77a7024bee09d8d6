//! One run: its scenes, and the figures so far.

use std::time::Duration;

use anyhow::{Context, Result};
use sandbox::Relay;

use super::{
    figures::Figures,
    floor::Upstream,
    goals::Goal,
    measure::Stage,
    options::Options,
    report,
    row::Row,
    subject::{Scene, Subject},
    tap::Tap,
};

pub(super) struct Bench {
    pub(super) options: Options,
    pub(super) figures: Vec<Figures>,
    /// Those that the rows so far have named.
    pub(super) goals: Vec<&'static Goal>,
}

impl Bench {
    /// Measures the selected rows of a scene, which is set up only if there are any.
    pub(super) async fn play<S: Scene>(
        &mut self,
        subject: &Subject,
        name: &str,
        mut rows: Vec<Row<S>>,
        set_up: impl AsyncFnOnce() -> Result<S>,
    ) -> Result<()> {
        let options = &self.options;
        rows.retain(|row| options.selects(&format!("{name}: {}", row.label())));
        if rows.is_empty() {
            return Ok(());
        }
        let scene = set_up().await.with_context(|| format!("seeding {name}"))?;
        let relay = (options.round_trip > 0)
            .then(|| Relay::start(scene.url(), Duration::from_millis(options.round_trip)))
            .transpose()?;
        let url = relay.as_ref().map_or(scene.url(), Relay::url);
        let stage = Stage {
            options,
            subject,
            name,
            scene: &scene,
            tap: Tap::start(url).await?,
            upstream: Upstream::new(url, scene.token())?,
            direct: Upstream::new(scene.url(), scene.token())?,
        };
        report::heading(name);
        for row in &rows {
            let figures = stage.measure(row).await;
            report::line(&figures);
            self.figures.push(figures);
            self.goals.extend(&row.goals);
            scene.tidy().await?;
        }
        Ok(())
    }
}
