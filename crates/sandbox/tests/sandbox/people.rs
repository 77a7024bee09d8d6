//! Simulated people, on the stand-in or the real Rustpad.

use anyhow::Result;
use sandbox::rustpad::{Instance, Options, Restart, StandIn};

#[tokio::test]
async fn people_who_type_at_once_end_up_with_the_servers_text() -> Result<()> {
    let rustpad = Instance::start()?;
    let pad = rustpad.fresh_pad();
    let people = [
        rustpad.person(&pad, "Otter").await?,
        rustpad.person(&pad, "Heron").await?,
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        for (person, key) in people.iter().zip(["a", "😀"]) {
            person.edit(|text| (random.usize(..=text.chars().count()), 0, key.to_owned()))?;
        }
        tokio::task::yield_now().await;
    }
    for person in people.iter().chain(&people) {
        person.sync().await?;
    }
    let text = rustpad.text(&pad).await?;
    assert_eq!(
        (text.matches('a').count(), text.matches('😀').count()),
        (200, 200)
    );
    assert!(people.iter().all(|person| person.text() == text));
    Ok(())
}

#[tokio::test]
async fn a_selection_is_seen_by_others_and_moves_with_the_text() -> Result<()> {
    let rustpad = Instance::start()?;
    let pad = format!("café {}", rustpad.fresh_pad());
    rustpad.write(&pad, "one two").await?;
    let otter = rustpad.person(&pad, "Otter").await?;
    otter.select_text("two").await?;
    let heron = rustpad.person(&pad, "Heron").await?;
    heron.replace("one", "😀").await?;
    otter.sync().await?;
    assert_eq!(otter.view().carets.selections, [(2, 5)]);
    assert_eq!(heron.view().others[0].carets.selections, [(2, 5)]);
    otter.leave().await?;
    let view = heron.wait_until(|view| view.others.is_empty()).await?;
    assert_eq!(
        (view.text.as_str(), view.names_seen),
        ("😀 two", vec!["Otter".to_owned()])
    );
    Ok(())
}

#[tokio::test]
async fn a_restart_drops_people_and_keeps_only_the_text() -> Result<()> {
    let rustpad = StandIn::start(Options {
        sub_path: "/tools/pad",
        ..Options::default()
    })?;
    rustpad.preload(
        "notes",
        (0..50).map(|position| (position, 0, "x".to_owned())),
    )?;
    let before = rustpad.person("notes", "Otter").await?;
    assert_eq!(before.view().revision, 50);
    rustpad.restart(Restart::Saved);
    assert!(before.sync().await.is_err());
    let after = rustpad.person("notes", "Otter").await?.view();
    assert_eq!((after.revision, after.text.len()), (1, 50));
    rustpad.restart(Restart::Empty);
    assert_eq!(rustpad.text("notes").await?, "");
    Ok(())
}
