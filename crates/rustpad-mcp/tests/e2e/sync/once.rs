//! One sync at a time.

use std::fs;

use sandbox::rustpad::{Restart, SocketFault};

use super::linked::Linked;
use crate::support::mentions;

#[tokio::test]
async fn a_missing_file_is_filled_and_then_both_sides_merge() {
    let linked = Linked::new();
    let person = linked.person().await;
    person.append("the fox 😀\nend\n").await.unwrap();
    linked.ok(&[]).await;
    assert_eq!(linked.file(), "the fox 😀\nend\n");

    linked.save("the dog 😀\nend\n");
    person.append("hers\n").await.unwrap();
    linked.ok(&[]).await;
    assert_eq!(linked.both().await, ["the dog 😀\nend\nhers\n"; 2]);
    mentions(&linked.ok(&[]).await.stdout, ["are the same"]);

    let names = fs::read_dir(linked.program.home())
        .unwrap()
        .map(|file| file.unwrap().file_name());
    let mut names: Vec<_> = names.collect();
    names.sort();
    assert_eq!(names, [".notes.md.rustpad", "notes.md"]);
}

#[tokio::test]
async fn an_unknown_pad_never_empties_or_makes_a_file() {
    let linked = Linked::new();
    mentions(
        &linked.error(&["--yes"]).await,
        ["does not exist", "unknown or expired"],
    );
    assert!(!linked.path.exists());
    assert_eq!(linked.synced("mine\n").await.both().await, ["mine\n"; 2]);
}

#[tokio::test]
async fn two_texts_without_a_base_are_asked_about() {
    let linked = Linked::new();
    linked.pads.write(&linked.id, "theirs\n").await.unwrap();
    linked.save("mine\n");
    mentions(
        &linked.error(&[]).await,
        ["> 1 - theirs", "> 1 + mine", "--yes"],
    );
    assert_eq!(linked.both().await, ["theirs\n", "mine\n"]);
    linked.ok(&["--yes"]).await;
    assert_eq!(linked.both().await, ["mine\n"; 2]);
}

#[tokio::test]
async fn a_conflict_changes_neither_side_and_shows_the_lines_of_both() {
    let linked = Linked::new().synced("top\nthe fox\n").await;
    linked.person().await.replace("fox", "cat").await.unwrap();
    linked.save("new\ntop\nthe dog\n");
    mentions(
        &linked.error(&["--yes"]).await,
        [
            "In the pad:\n2: the cat\nIn the file:\n3: the dog",
            "Nothing was changed",
        ],
    );
    assert_eq!(
        linked.both().await,
        ["top\nthe cat\n", "new\ntop\nthe dog\n"]
    );

    linked.save("new\ntop\nthe cat\n");
    linked.ok(&[]).await;
    assert_eq!(linked.both().await, ["new\ntop\nthe cat\n"; 2]);
}

#[tokio::test]
async fn an_emptied_side_empties_the_other_only_on_a_yes() {
    let linked = Linked::new().synced("text\n").await;
    linked.save("\n");
    mentions(&linked.error(&[]).await, ["was emptied", "--yes"]);
    assert_eq!(linked.pad().await, "text\n");
    linked.ok(&["--yes"]).await;
    assert_eq!(linked.pad().await, "\n");

    let linked = Linked::new().synced("text\n").await;
    linked.pads.write(&linked.id, "").await.unwrap();
    mentions(
        &linked.error(&[]).await,
        ["The pad was emptied", "as the pad's version 5-", "--yes"],
    );
    linked.save("text\nunsynced\n");
    mentions(&linked.error(&["--yes"]).await, ["conflict", "2: unsynced"]);
    linked.save("text\n");
    linked.ok(&["--yes"]).await;
    assert_eq!(linked.file(), "");
}

#[tokio::test]
async fn typing_over_all_of_a_pad_counts_as_emptying_it_and_a_removal_names_the_way_back() {
    let minutes = "The minutes of a long meeting, which nobody wants to type again.\n";
    let linked = Linked::new().synced(minutes).await;
    linked
        .person()
        .await
        .replace(minutes, "oops")
        .await
        .unwrap();
    mentions(&linked.error(&[]).await, ["emptied, or nearly"]);
    assert_eq!(linked.file(), minutes);

    let report = linked.ok(&["--yes"]).await.stdout;
    let version = report.split([' ', ')']).rev().nth(1).unwrap();
    let read = [
        "call",
        "get_document",
        "--id",
        &linked.id,
        "--version",
        version,
    ];
    assert_eq!(linked.program.run(&read, "").await.unwrap().stdout, minutes);
}

#[tokio::test]
async fn what_rustpad_loses_is_never_taken_from_the_file_unasked() {
    let linked = Linked::on_stand_in().synced("one\n").await;
    linked.stand_in().restart(Restart::Empty);
    linked.ok(&[]).await;
    assert_eq!(linked.both().await, ["one\n"; 2]);

    linked.person().await.append("hers\n").await.unwrap();
    linked.stand_in().restart(Restart::Saved);
    linked.ok(&[]).await;
    assert_eq!(linked.file(), "one\nhers\n");

    let linked = linked.synced("one\nhers\nlost in the crash\n").await;
    linked.stand_in().restart(Restart::Crash);
    mentions(
        &linked.error(&[]).await,
        [
            "may have missed",
            "cannot be undone",
            "> 3 - lost in the crash",
        ],
    );

    linked.stand_in().restart(Restart::Empty);
    linked.person().await.append("where is it?").await.unwrap();
    mentions(&linked.error(&[]).await, ["--yes"]);
    assert_eq!(
        linked.both().await,
        ["where is it?", "one\nhers\nlost in the crash\n"]
    );
}

#[tokio::test]
async fn a_file_keeps_its_line_ends_and_byte_order_mark() {
    let linked = Linked::new().synced("\u{feff}one\r\ntwo\r\n").await;
    linked.person().await.append("three\n").await.unwrap();
    linked.ok(&[]).await;
    assert_eq!(
        linked.both().await,
        ["one\ntwo\nthree\n", "\u{feff}one\r\ntwo\r\nthree\r\n"]
    );
}

#[cfg(unix)]
#[tokio::test]
async fn a_file_keeps_its_permissions_and_a_link_to_it_stays_a_link() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let linked = Linked::new();
    let target = linked.path.with_file_name("script.sh");
    fs::write(&target, "one\n").unwrap();
    fs::set_permissions(&target, PermissionsExt::from_mode(0o770)).unwrap();
    symlink(&target, &linked.path).unwrap();
    linked.ok(&[]).await;
    linked.person().await.append("two\n").await.unwrap();
    linked.ok(&[]).await;
    assert!(linked.path.is_symlink() && linked.file() == "one\ntwo\n");
    assert_eq!(
        target.metadata().unwrap().permissions().mode() & 0o777,
        0o770
    );
}

#[tokio::test]
async fn a_file_that_no_pad_can_hold_is_refused_with_the_cause() {
    let linked = Linked::new();
    for (contents, cause) in [
        (b"one\ncaf\xe9".to_vec(), "not UTF-8 text, on line 2"),
        (b"a\0b\0".to_vec(), "UTF-16"),
        (vec![b'x'; 262_145], "262144"),
        (vec![b'x'; 2_621_440], "262144"),
    ] {
        linked.save(contents);
        mentions(&linked.error(&["--yes"]).await, [cause]);
    }
    assert_eq!(linked.pad().await, "");
}

#[tokio::test]
async fn it_is_refused_wherever_set_document_is() {
    for (variable, value) in [
        ("RUSTPAD_READ_ONLY", "1"),
        ("RUSTPAD_DENY_TOOLS", "set_*"),
        ("RUSTPAD_ALLOW_TOOLS", "get_*"),
    ] {
        let mut linked = Linked::new();
        linked.program = linked.program.env(variable, value);
        linked.save("mine");
        mentions(&linked.error(&["--yes"]).await, ["set_document", variable]);
        assert_eq!(linked.pad().await, "");
    }
}

#[tokio::test]
async fn a_sync_that_is_cut_off_or_overtaken_by_a_save_makes_each_edit_once() {
    let linked = Linked::on_stand_in().synced("top\nend\n").await;
    linked.person().await.insert(0, "hers\n").await.unwrap();
    linked.save("top\nend\nfirst\n");
    linked.stand_in().fail_socket(SocketFault::DropAfterEdit);
    let edit = linked.stand_in().hold_next_edit();
    let save_again = async {
        edit.reached().await.unwrap();
        linked.save("top\nend\nfirst\nsecond\n");
        drop(edit);
    };
    tokio::join!(linked.ok(&[]), save_again);
    assert_eq!(linked.both().await, ["hers\ntop\nend\nfirst\nsecond\n"; 2]);
}

#[tokio::test]
async fn two_syncs_that_refill_a_pad_at_once_leave_one_copy() {
    let linked = Linked::on_stand_in().synced("one\ntwo\n").await;
    linked.stand_in().restart(Restart::Empty);
    let edit = linked.stand_in().hold_next_edit();
    let other_sync = async {
        edit.reached().await.unwrap();
        linked.pads.write(&linked.id, "one\ntwo\n").await.unwrap();
        drop(edit);
    };
    tokio::join!(linked.ok(&[]), other_sync);
    assert_eq!(linked.both().await, ["one\ntwo\n"; 2]);
}

#[tokio::test]
async fn a_synced_pad_is_kept() {
    let mut linked = Linked::new();
    linked.program = linked.program.env("RUSTPAD_DATA_DIR", "~/kept");
    linked.pads.write(&linked.id, "Only read\n").await.unwrap();
    linked.ok(&[]).await;
    let listed = linked
        .program
        .run(&["call", "list_documents"], "")
        .await
        .unwrap();
    mentions(&listed.stdout, ["Only read"]);
}
