//! What the servers aim at, and the table that says whether they get there.

use super::{figures::Figures, options::Runner, report::number};

type Measure = fn(&Figures) -> Option<f64>;

/// A bound on a figure of the rows that name this goal.
pub(super) struct Goal {
    pub(super) name: &'static str,
    measure: Measure,
    bound: Bound,
    /// It holds only in scenes whose name has this.
    scene: &'static str,
    /// The figure is divided by that of the same row in this scene.
    relative_to: Option<&'static str>,
}

#[derive(Clone, Copy)]
enum Bound {
    AtLeast(f64),
    AtMost(f64),
}
use Bound::{AtLeast, AtMost};

const fn goal(name: &'static str, measure: Measure, bound: Bound) -> Goal {
    Goal {
        name,
        measure,
        bound,
        scene: "",
        relative_to: None,
    }
}

impl Goal {
    const fn on(self, scene: &'static str) -> Self {
        Self { scene, ..self }
    }

    const fn relative_to(self, scene: &'static str) -> Self {
        Self {
            relative_to: Some(scene),
            ..self
        }
    }
}

const TIME: Measure = |row| row.milliseconds(Runner::Stdio);
const FASTER: Measure = |row| row.ratio(Runner::Peer);
const TIMES_FLOOR: Measure = |row| Some(row.ratio(Runner::Floor)?.recip());
const MEMORY: Measure = |row| row.ours()?.megabytes();
const LESS_MEMORY: Measure =
    |row| Some(row.of(Runner::Peer)?.private_megabytes()? / row.ours()?.private_megabytes()?);
const MORE_ROUND_TRIPS: Measure = |row| {
    let trips = |runner| Some(row.of(runner)?.round_trips as f64);
    Some(trips(Runner::Tap)? - trips(Runner::PeerTap)?)
};
const CHARS: Measure = |row| Some(row.ours()?.characters as f64);
const FEWER_CHARS: Measure = |row| Some(row.of(Runner::Peer)?.characters as f64 / CHARS(row)?);
const CALLS: Measure = |row| Some(row.ours()?.calls as f64);
const APPROVALS: Measure = |row| Some(row.ours()?.approvals as f64);

const SMALL_PAD: &str = "1 KB";
const TENTH: &str = "library of 3000 links";
const LARGE: &str = "of 15000 links";
const LARGEST: &str = "of 30000 links";

pub(super) const START: &[Goal] = &[
    goal("Start to tool list, ms", TIME, AtMost(10.0)),
    goal("Start to tool list, times faster", FASTER, AtLeast(50.0)),
    goal(
        "Private memory at rest, times less",
        LESS_MEMORY,
        AtLeast(20.0),
    ),
];
pub(super) const CROWD: &[Goal] = &[goal("50 HTTP clients, MB", MEMORY, AtMost(100.0))];

pub(super) const PAD_READ: &[Goal] = &[goal("get_document, times faster", FASTER, AtLeast(5.0))];
pub(super) const SMALL_EDIT: &[Goal] = &[
    goal("Append or replace, 1 KB, ms", TIME, AtMost(1.5)).on(SMALL_PAD),
    goal(
        "Append or replace, 1 KB, times faster",
        FASTER,
        AtLeast(200.0),
    )
    .on(SMALL_PAD),
];
pub(super) const PAD_WRITE: &[Goal] =
    &[goal("Any write, 250 KB, times faster", FASTER, AtLeast(60.0)).on("250 KB")];
pub(super) const UNRELATED: &[Goal] = &[goal(
    "Diff of unrelated 256 KiB texts, ms",
    TIME,
    AtMost(200.0),
)];
pub(super) const FIRST_ON_HISTORY: &[Goal] = &[
    goal(
        "First call, 12,000 keystrokes, times faster",
        FASTER,
        AtLeast(150.0),
    )
    .on("first 12000"),
    goal(
        "First call, whole history, times the download",
        TIMES_FLOOR,
        AtMost(2.0),
    )
    .on("all"),
];
pub(super) const LATER_ON_HISTORY: &[Goal] =
    &[goal("Later calls, whole history, ms", TIME, AtMost(3.0)).on("all")];

pub(super) const DEFINITIONS: &[Goal] = &[
    goal(
        "Definitions of 28 tools, characters",
        CHARS,
        AtMost(16_000.0),
    ),
    goal(
        "Definitions of 28 tools, times fewer",
        FEWER_CHARS,
        AtLeast(1.5),
    ),
];
pub(super) const SINGLE_WRITE: &[Goal] = &[goal(
    "A single standard write, round trips more than the peer's",
    MORE_ROUND_TRIPS,
    AtMost(2.0),
)];
pub(super) const CREATE_LINK: &[Goal] = &[goal(
    "create_link, 15,000 links, times the peer's time",
    |row| Some(FASTER(row)?.recip()),
    AtMost(1.5),
)
.on(LARGE)];
pub(super) const FIRST_QUERY: &[Goal] = &[goal(
    "First query, 15,000 links, times the export",
    TIMES_FLOOR,
    AtMost(1.3),
)
.on(LARGE)];
pub(super) const SCALING: &[Goal] = &[
    goal("Ten times the links, times the time", TIME, AtMost(10.0))
        .on(LARGEST)
        .relative_to(TENTH),
    goal(
        "Ten times the links, times the memory",
        MEMORY,
        AtMost(10.0),
    )
    .on(LARGEST)
    .relative_to(TENTH),
];
pub(super) const AUDIT: &[Goal] = &[
    goal("Audit of 15,000 links, calls", CALLS, AtMost(1.0)).on(LARGE),
    goal("Audit of 15,000 links, characters", CHARS, AtMost(4_000.0)).on(LARGE),
];
pub(super) const TIDY_TAGS: &[Goal] = &[
    goal("200 messy tags tidied, calls", CALLS, AtMost(3.0)),
    goal("200 messy tags tidied, approvals", APPROVALS, AtMost(1.0)),
];
pub(super) const MERGE_DUPLICATES: &[Goal] = &[goal(
    "Duplicates found and merged, calls",
    CALLS,
    AtMost(2.0),
)];
pub(super) const SAVE_MANY: &[Goal] = &[goal("30 URLs saved, calls", CALLS, AtMost(1.0))];

/// Prints each goal for which there are figures, with its worst row.
pub(super) fn print(goals: &[&Goal], rows: &[Figures]) {
    println!(
        "\n### Goals\n\n| Goal | Bound | Best | Worst | Rows that meet it | Worst row |\n|---|--:|--:|--:|---|---|"
    );
    let mut printed = Vec::new();
    for goal in goals {
        if !printed.contains(&goal.name) {
            printed.push(goal.name);
            goal.print(rows);
        }
    }
}

impl Goal {
    fn print(&self, rows: &[Figures]) {
        let mut values: Vec<_> = rows
            .iter()
            .filter_map(|row| Some((self.value(row, rows)?, row)))
            .collect();
        values.sort_by(|(a, _), (b, _)| self.margin(*b).total_cmp(&self.margin(*a)));
        let Some(((best, _), (worst, row))) = values.first().zip(values.last()) else {
            return;
        };
        let met = values
            .iter()
            .filter(|(value, _)| self.margin(*value) >= 0.0)
            .count();
        let has_failed = |row: &&Figures| self.applies_to(row) && row.ours().is_none();
        let count = values.len() + rows.iter().filter(has_failed).count();
        let verdict = if met == count { "met" } else { "**missed**" };
        let bound = match self.bound {
            AtLeast(bound) => format!("≥ {bound}"),
            AtMost(bound) => format!("≤ {bound}"),
        };
        let (best, worst) = (number(*best), number(*worst));
        println!(
            "| {} | {bound} | {best} | {worst} | {verdict}, {met} of {count} | {}: {} |",
            self.name, row.scene, row.label
        );
    }

    fn applies_to(&self, row: &Figures) -> bool {
        row.scene.contains(self.scene) && row.goals.contains(&self.name)
    }

    fn value(&self, row: &Figures, rows: &[Figures]) -> Option<f64> {
        let value = (self.measure)(row).filter(|_| self.applies_to(row))?;
        let Some(scene) = self.relative_to else {
            return Some(value);
        };
        let base = rows
            .iter()
            .find(|base| base.scene == scene && base.label == row.label)?;
        Some(value / (self.measure)(base)?)
    }

    fn margin(&self, value: f64) -> f64 {
        match self.bound {
            AtLeast(bound) => value - bound,
            AtMost(bound) => bound - value,
        }
    }
}
