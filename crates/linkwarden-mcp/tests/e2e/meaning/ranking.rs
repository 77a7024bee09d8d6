use std::{fs, path::PathBuf};

use anyhow::Result;
use harness::Program;
use sandbox::linkwarden::NewLink;
use serde_json::json;

use super::support::{ask, library, note, settled, sync, three_topics, titles, with_toy};
use crate::support::client;

fn vector_files(program: &Program) -> Vec<PathBuf> {
    let inside = |folder: PathBuf| {
        fs::read_dir(folder)
            .into_iter()
            .flatten()
            .map(|file| file.unwrap().path())
    };
    let files = inside(program.home().join("data"))
        .flat_map(inside)
        .flat_map(inside);
    let is_vectors = |name: &str| name.starts_with("vectors-") && name.ends_with(".sqlite");
    files
        .filter(|file| is_vectors(&file.file_name().unwrap().to_string_lossy()))
        .collect()
}

#[tokio::test]
async fn a_link_is_found_by_other_words_only_with_a_model() -> Result<()> {
    let (account, _) = three_topics().await?;
    assert!(titles(&ask(&client(&account).await?, "dog").await).is_empty());

    for folder in [None, Some("none")] {
        let program = (folder.into_iter()).fold(with_toy(&account)?, |program, none| {
            program.env("LINKWARDEN_DATA_DIR", none)
        });
        let answer = settled(&program.start().await?, "dog").await;
        assert_eq!(titles(&answer)[0], "Training a puppy");
        assert_eq!(answer["total"], 0);
    }
    Ok(())
}

#[tokio::test]
async fn filters_bind_and_like_uses_the_model() -> Result<()> {
    let links = [
        NewLink::titled("Puppy food"),
        NewLink::titled("Hound breeds").tags(["done"]),
        NewLink::titled("Storm food"),
    ];
    let (account, ids) = library(&links).await?;
    let client = with_toy(&account)?.start().await?;
    let like = settled(&client, &format!("like:{}", ids[0])).await;
    assert_eq!(titles(&like), ["Hound breeds", "Storm food"]);
    assert_eq!(
        titles(&ask(&client, "dog tag:done").await),
        ["Hound breeds"]
    );
    assert_eq!(
        titles(&ask(&client, "dog !puppy !tag:done").await),
        ["Storm food"]
    );
    Ok(())
}

#[tokio::test]
async fn a_passage_far_into_an_article_is_found_and_shown() -> Result<()> {
    let filler = "<p>The rain went on, and nothing else happened that day.</p>".repeat(800);
    let diary = format!(
        "{filler}<p>{}</p>{filler}",
        "We baked a sourdough. ".repeat(120)
    );
    let links = [
        NewLink::titled("Diary").article(&diary),
        NewLink::titled("A loaf, a storm and a sedan"),
    ];
    let (account, _) = library(&links).await?;
    let answer = settled(&with_toy(&account)?.start().await?, "bread").await;
    assert_eq!(titles(&answer)[0], "Diary");
    let passage = answer["closest"][0]["passage"].as_str().unwrap();
    assert!(passage.contains("sourdough"), "{passage}");
    Ok(())
}

#[tokio::test]
async fn vectors_follow_edits_and_deletions() -> Result<()> {
    let (account, ids) = three_topics().await?;
    let client = with_toy(&account)?.start().await?;
    settled(&client, "dog").await;
    account
        .edit_link(ids[0], json!({"name": "A storm"}))
        .await?;
    account.delete(&format!("/links/{}", ids[1])).await?;

    assert_eq!(titles(&settled(&client, "weather").await)[0], "A storm");
    assert!(!titles(&settled(&client, "dog").await).contains(&"Training a puppy"));
    Ok(())
}

#[tokio::test]
async fn processes_share_the_work_and_a_later_one_has_none_left() -> Result<()> {
    let links: Vec<_> = (0..200)
        .map(|n| NewLink::titled(format!("Sedan {n}")))
        .collect();
    let (account, _) = library(&links).await?;
    let program = with_toy(&account)?;
    tokio::try_join!(sync(&program), sync(&program), sync(&program))?;

    let answer = ask(&program.start().await?, "car").await;
    assert_eq!((titles(&answer).len(), note(&answer)), (10, ""));
    let [file] = &vector_files(&program)[..] else {
        panic!("there is not one file of vectors");
    };
    let sql = "SELECT max(serial) FROM links";
    let written: u32 = rusqlite::Connection::open(file)?.query_one(sql, [], |row| row.get(0))?;
    assert_eq!(written, 200);
    Ok(())
}

#[tokio::test]
async fn a_call_says_how_far_the_model_is_and_waits_for_no_other_process() -> Result<()> {
    let (account, _) = three_topics().await?;
    let program = with_toy(&account)?;
    sync(&program).await?;
    let turn = fs::File::create(vector_files(&program)[0].with_file_name("vectors.lock"))?;
    turn.lock()?;
    account.link(NewLink::titled("Dog beds")).await?;

    let client = program.start().await?;
    let answer = ask(&client, "dog toys").await;
    assert!(note(&answer).contains("has read 3 of 4 links"), "{answer}");
    assert_eq!(titles(&answer)[..2], ["Dog beds", "Training a puppy"]);
    assert!(client.close().await?.exit_status().await?.success());

    let client = program.start().await?;
    ask(&client, "dog toys").await;
    drop(turn);
    settled(&client, "dog toys").await;
    Ok(())
}

#[tokio::test]
async fn damaged_vectors_are_made_again() -> Result<()> {
    let (account, _) = three_topics().await?;
    let program = with_toy(&account)?;
    sync(&program).await?;
    let file = &vector_files(&program)[0];
    for suffix in ["sqlite", "sqlite-wal"] {
        fs::write(file.with_extension(suffix), [0x55; 20_000])?;
    }
    let answer = settled(&program.start().await?, "dog").await;
    assert_eq!(titles(&answer)[0], "Training a puppy");
    Ok(())
}

#[tokio::test]
async fn a_model_that_cannot_be_used_leaves_the_search_by_words() -> Result<()> {
    let (account, _) = three_topics().await?;
    let program = with_toy(&account)?;
    assert!(
        program
            .run(&["doctor"], "")
            .await?
            .stdout
            .contains("model works")
    );
    fs::write(
        program.home().join("model/onnx/model.onnx"),
        "not a network",
    )?;

    let answer = ask(&program.start().await?, "puppy names").await;
    assert_eq!(titles(&answer), ["Training a puppy"]);
    assert!(
        note(&answer).contains("cannot be used: its ONNX file"),
        "{answer}"
    );
    for command in ["sync", "doctor"] {
        let finished = program.run(&[command], "").await?;
        assert_ne!(finished.code, Some(0));
        assert!((finished.stdout + &finished.stderr).contains("cannot be used"));
    }

    let mistyped = program
        .env("LINKWARDEN_MODEL", "/no/such/folder")
        .run(&["sync"], "")
        .await?;
    assert!(
        mistyped.stderr.contains("LINKWARDEN_MODEL is neither"),
        "{}",
        mistyped.stderr
    );
    Ok(())
}
