//! `sync --watch`.

use std::{fs, io::Write, time::Duration};

use harness::Process;
use sandbox::rustpad::Restart;
use tokio::time::{sleep, timeout};

use super::linked::Linked;
use crate::support::mentions;

const PATIENCE: Duration = Duration::from_secs(60);

async fn watch(linked: &Linked, flags: &[&str]) -> Process {
    let mut command = linked.program.command();
    command.args(linked.arguments(&["--watch"])).args(flags);
    let reports = fs::File::create(linked.path.with_extension("log")).unwrap();
    let process = Process::watch(command.stdout(reports).spawn().unwrap()).unwrap();
    process.logged("Watching").await.unwrap();
    process
}

async fn until(condition: impl AsyncFn() -> bool) -> bool {
    let met = async {
        while !condition().await {
            sleep(Duration::from_millis(5)).await;
        }
    };
    timeout(PATIENCE, met).await.is_ok()
}

async fn both_become(linked: &Linked, text: &str) {
    let agree = until(async || linked.path.exists() && linked.both().await == [text; 2]).await;
    assert!(agree, "{:?}", linked.both().await);
}

async fn says(process: &Process, words: &str) {
    assert!(
        until(async || process.log().contains(words)).await,
        "{}",
        process.log()
    );
}

#[cfg(unix)]
#[tokio::test]
async fn changes_cross_both_ways_however_an_editor_saves() {
    let linked = Linked::new().synced("one\n").await;
    let process = watch(&linked, &[]).await;
    linked.person().await.append("two\n").await.unwrap();
    both_become(&linked, "one\ntwo\n").await;

    linked.save("ONE\ntwo\n");
    both_become(&linked, "ONE\ntwo\n").await;

    let other = linked.path.with_extension("tmp");
    fs::write(&other, "ONE\nTWO\n").unwrap();
    fs::rename(&other, &linked.path).unwrap();
    both_become(&linked, "ONE\nTWO\n").await;

    fs::rename(&linked.path, &other).unwrap();
    sleep(Duration::from_millis(50)).await;
    linked.save("ONE\nTWO\nthree\n");
    both_become(&linked, "ONE\nTWO\nthree\n").await;

    mentions(&linked.error(&[]).await, ["Another sync"]);
    process.terminate().await.unwrap();
    assert!(process.exit_status().await.unwrap().success());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn half_a_save_is_not_sent() {
    crate::support::despite_stalls(async || {
        let linked = Linked::new().synced("one\ntwo\n").await;
        let _process = watch(&linked, &[]).await;
        let mut file = fs::File::create(&linked.path).unwrap();
        for part in ["one\n", "two\n", "three\n"] {
            sleep(Duration::from_millis(50)).await;
            file.write_all(part.as_bytes()).unwrap();
        }
        drop(file);
        both_become(&linked, "one\ntwo\nthree\n").await;
        let edits = linked.person().await.view().revision;
        anyhow::ensure!(edits == 2, "{edits} edits");
        Ok(())
    })
    .await;
}

#[tokio::test]
async fn a_conflict_and_an_emptied_side_are_waited_out_even_with_yes() {
    let linked = Linked::new().synced("the fox\n").await;
    let person = linked.person().await;
    person.replace("fox", "cat").await.unwrap();
    linked.save("the dog\n");
    let process = watch(&linked, &["--yes"]).await;
    says(&process, "1: the cat").await;
    person.replace("cat", "dog").await.unwrap();
    says(&process, "In sync again").await;

    person.delete(0..8).await.unwrap();
    says(&process, "The pad was emptied").await;
    assert_eq!(linked.file(), "the dog\n");
    person.append("the dog\nback\n").await.unwrap();
    both_become(&linked, "the dog\nback\n").await;

    linked.save("");
    says(&process, "the pad keeps its text").await;
    assert_eq!(linked.pad().await, "the dog\nback\n");
}

#[tokio::test]
async fn what_a_restart_loses_is_sent_again() {
    for restart in [Restart::Empty, Restart::Saved, Restart::Crash] {
        let linked = Linked::on_stand_in().synced("one\n").await;
        linked.stand_in().save();
        let process = watch(&linked, &[]).await;
        linked.person().await.append("two\n").await.unwrap();
        both_become(&linked, "one\ntwo\n").await;

        linked.stand_in().restart(restart);
        both_become(&linked, "one\ntwo\n").await;
        linked.save("one\ntwo\nthree\n");
        both_become(&linked, "one\ntwo\nthree\n").await;
        says(&process, "must reload").await;
        let reports = fs::read_to_string(linked.path.with_extension("log")).unwrap();
        mentions(&reports, ["notes.md: +4 -0"]);
    }
}

#[tokio::test]
async fn it_connects_anew_so_that_the_pad_does_not_expire() {
    let mut linked = Linked::on_stand_in().synced("one\n").await;
    // Ten minutes take half a second.
    linked.program = linked.program.long_wait_speed(1_200);
    let _process = watch(&linked, &[]).await;
    let wire = linked.stand_in().wire();
    let before = wire.request_count();
    assert!(until(async || wire.request_count() > before).await);
}

#[tokio::test]
async fn nothing_is_lost_or_doubled_while_both_sides_write() {
    let linked = Linked::new().synced("pad:\n\nfile:\n").await;
    let _process = watch(&linked, &[]).await;
    let person = linked.person().await;
    let words = |side: char| (0..15).map(move |n| format!(" {side}{n}"));
    let typing = async {
        for key in words('p').collect::<String>().chars() {
            person
                .edit(|text| (text.find('\n').unwrap(), 0, key.into()))
                .unwrap();
            sleep(Duration::from_millis(7)).await;
        }
    };
    // Appending needs no earlier read that could be stale. A rename just after the open would
    // swallow it, so the word is written again if it does not arrive.
    let saving = async {
        for word in words('f') {
            loop {
                let mut file = fs::File::options().append(true).open(&linked.path).unwrap();
                file.write_all(word.as_bytes()).unwrap();
                drop(file);
                let is_swallowed = || !linked.file().ends_with(&word);
                assert!(
                    until(async || is_swallowed() || linked.pad().await.ends_with(&word)).await
                );
                if !is_swallowed() {
                    break;
                }
            }
        }
    };
    tokio::join!(typing, saving);
    let [typed, saved] = ['p', 'f'].map(|side| words(side).collect::<String>());
    both_become(&linked, &format!("pad:{typed}\n\nfile:\n{saved}")).await;
}
