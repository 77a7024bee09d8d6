//! A library and a pad that are small enough to take in at a glance.

use crate::linkwarden::NewLink;

/// The text of a pad in use.
pub const PAD: &str = "\
# Allotment work day

When: Saturday, 10:00
Where: the shed by the north gate

## Jobs
- Turn the compost
- Mend the rain barrel
- Sow teh broad beans

## Bring
- Gloves
";

const SOURDOUGH: &str = "\
<p>A starter is flour, water and patience. Feed it at the same hour each day and it will tell you when it is ready.</p>
<h2>The daily feed</h2>
<ol><li>Keep 50 g of the starter.</li><li>Stir in 50 g of rye flour and 50 g of lukewarm water.</li>\
<li>Leave it under a loose lid.</li></ol>
<h2>When it goes wrong</h2>
<p>A grey liquid on top means that it is hungry, not dead. Pour it off and feed twice a day for three days.</p>";

const TIDES: &str = "\
<p>A tide table is a sum of waves. Each has a period that astronomy fixes, and a height that only a gauge can tell.</p>
<h2>The largest waves</h2>
<table><thead><tr><th>Name</th><th>Cause</th><th>Hours</th></tr></thead>\
<tbody><tr><td>M2</td><td>Moon</td><td>12.42</td></tr><tr><td>S2</td><td>Sun</td><td>12.00</td></tr></tbody></table>
<p>When the two are in step, about every two weeks, the harbour has its spring tides.</p>";

const BORROWING: &str = "\
<p>A value has one owner, who may lend it to many readers or to one writer, but never to both at once.</p>
<pre><code>let mut notes = vec![\"milk\"];\nlet first = &amp;notes[0];\nnotes.push(\"eggs\"); // refused\nprintln!(\"{first}\");</code></pre>
<p>The push could move the list in memory, and <code>first</code> would then point at nothing.</p>";

const COMPOST: &str = "\
<p>A heap needs two parts of brown to one part of green, and about as much water as a wrung-out sponge holds.</p>
<h2>Turning</h2>
<p>Turn it when the middle has cooled. If it smells of ammonia, add torn cardboard.</p>";

/// Ten links, with one duplicate, two spellings of one tag, and two links that are neither filed nor tagged.
pub fn demo_library() -> Vec<NewLink> {
    let link = |title: &str, path: &str, html: &str| NewLink::titled(title).url(path).article(html);
    let sourdough = link(
        "Keeping a sourdough starter alive",
        "/kitchen/sourdough",
        SOURDOUGH,
    );
    vec![
        link(
            "Why maps disagree about coastlines",
            "/science/coastlines",
            "<p>The shorter the ruler, the longer the coast.</p>",
        )
        .folder("Reading/Science")
        .tags(["maps", "sea"])
        .saved(2023, 11, 4),
        link(
            "Flatbread in twenty minutes",
            "/kitchen/flatbread",
            "<p>Yoghurt, flour and a very hot pan are all it takes.</p>",
        )
        .folder("Home/Kitchen")
        .tags(["Baking"])
        .saved(2024, 9, 14),
        sourdough
            .clone()
            .folder("Home/Kitchen")
            .tags(["baking", "bread"])
            .description("The feeding routine that worked.")
            .pinned()
            .saved(2025, 3, 9),
        link("How tide tables are made", "/science/tides", TIDES)
            .folder("Reading/Science")
            .tags(["sea", "maths"])
            .saved(2025, 4, 12),
        link("Compost without the smell", "/garden/compost", COMPOST)
            .folder("Home/Garden")
            .tags(["garden"])
            .saved(2025, 5, 3),
        link(
            "Borrowing, explained with a shopping list",
            "/code/borrowing",
            BORROWING,
        )
        .folder("Work")
        .tags(["rust"])
        .saved(2025, 10, 21),
        link(
            "Indexes that the planner will use",
            "/code/indexes",
            "<p>Put the column that you test for equality first.</p>",
        )
        .folder("Work")
        .tags(["databases"])
        .saved(2026, 1, 15),
        sourdough
            .url("/kitchen/sourdough?utm_source=newsletter")
            .tags(["to read"])
            .saved(2026, 2, 2),
        link(
            "Sowing broad beans in autumn",
            "/garden/beans",
            "<p>Autumn beans flower before the blackfly arrive.</p>",
        )
        .saved(2026, 9, 27),
        link(
            "Night trains worth the detour",
            "/travel/night-trains",
            "<p>Book the lower berth, and bring breakfast.</p>",
        )
        .saved(2026, 11, 8),
    ]
}
