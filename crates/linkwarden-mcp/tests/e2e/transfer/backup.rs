//! Writing a backup, renewing it, and importing it.

use std::fs;
use std::path::Path;

use anyhow::Result;
use sandbox::linkwarden::{Account, Instance, NewLink, Options, Rights, StandIn, Version, files};
use sandbox::{Fault, When};
use serde_json::{Value, json};

use super::scene::{everything, fill, lines, run, succeed, without_captures};
use crate::support::standard_program;

fn records(folder: &Path) -> Result<Value> {
    Ok(serde_json::from_slice(&fs::read(
        folder.join("library.json"),
    )?)?)
}

async fn filled(instance: &Instance) -> Result<Account> {
    let account = instance.account().await?;
    fill(&account, &instance.account().await?).await?;
    Ok(account)
}

async fn round_trip(instance: &Instance) -> Result<()> {
    let (source, target) = (filled(instance).await?, instance.account().await?);
    let folder = tempfile::tempdir()?;
    succeed(&source, "backup", folder.path()).await?;
    without_captures(&target).await?;
    let first = succeed(&target, "import", folder.path()).await?;
    assert_eq!(first.stderr, "");
    assert_eq!(everything(&target).await?, everything(&source).await?);

    for account in [&source, &target] {
        let again = succeed(account, "import", folder.path()).await?.stdout;
        assert!(again.starts_with("Nothing to import."), "{again}");
    }
    Ok(())
}

#[tokio::test]
async fn a_backup_imported_into_another_account_equals_the_original() -> Result<()> {
    round_trip(&Instance::start()?).await?;
    let old = StandIn::start(Options {
        version: Version(2, 11, 8),
        page_size: 2,
        ..Options::default()
    })?;
    round_trip(&old).await
}

#[tokio::test]
async fn a_backup_gives_its_own_account_back_what_was_lost() -> Result<()> {
    let account = filled(&Instance::start()?).await?;
    let folder = tempfile::tempdir()?;
    succeed(&account, "backup", folder.path()).await?;
    let links = account.links().await?;
    let (paper, again, old) = (links[0].id, links[1].id, links[2].id);
    let moved = json!({"url": account.pages().fresh_url()});
    account.edit_link(old, moved).await?;
    let before = lines(&account).await?;
    let highlights = account.get(&format!("/links/{paper}/highlights")).await?;
    account
        .delete(&format!("/highlights/{}", highlights[0]["id"]))
        .await?;
    account.delete(&format!("/links/{again}")).await?;

    let report = succeed(&account, "import", folder.path()).await?.stdout;
    assert!(
        report.starts_with("Imported 1 link, 1 highlight."),
        "{report}"
    );
    assert_eq!(lines(&account).await?, before);
    Ok(())
}

#[tokio::test]
async fn a_second_run_fetches_only_the_files_that_changed() -> Result<()> {
    let linkwarden = StandIn::start(Options::default())?;
    let account = filled(&linkwarden).await?;
    let folder = tempfile::tempdir()?;
    let downloads = async || {
        linkwarden.wire().take_requests();
        succeed(&account, "backup", folder.path()).await?;
        let requests = linkwarden.wire().take_requests();
        anyhow::Ok(
            requests
                .iter()
                .filter(|seen| seen.target.contains("/archives/"))
                .count(),
        )
    };
    assert_eq!([downloads().await?, downloads().await?], [4, 0]);

    let links = account.links().await?;
    let kept = folder.path().join("files");
    fs::write(kept.join("2024-01.pdf"), "mine")?;
    account.delete(&format!("/links/{}", links[0].id)).await?;
    (account.upload_to(links[1].id, "application/pdf", files::pdf("New"))).await?;
    assert_eq!(downloads().await?, 1);
    assert_eq!(fs::read_dir(&kept)?.count(), 3);

    let name = records(folder.path())?["links"][0]["files"][0]["name"].take();
    let file = kept.join(name.as_str().unwrap());
    fs::write(&file, "cut")?;
    assert_eq!(downloads().await?, 1);
    assert_eq!(fs::read(file)?, files::pdf("New"));
    Ok(())
}

#[tokio::test]
async fn an_interrupted_run_leaves_the_last_backup_whole() -> Result<()> {
    let linkwarden = StandIn::start(Options::default())?;
    let account = filled(&linkwarden).await?;
    let folder = tempfile::tempdir()?;
    succeed(&account, "backup", folder.path()).await?;
    let before = everything(&account).await?;
    let paper = account.links().await?[0].id;
    (account.upload_to(paper, "application/pdf", files::pdf("Other"))).await?;

    // The image and the PDF are on the disk by then.
    let hold = (linkwarden.wire()).hold(When::nth(3).of("GET /api/v1/archives"));
    let program = standard_program(&account);
    let mut process = program.command().arg("backup").arg(folder.path()).spawn()?;
    hold.reached().await?;
    let second = run(&program, "backup", folder.path()).await?;
    assert!(second.stderr.contains("Another backup"), "{second:?}");
    process.kill().await?;
    hold.release();
    let failing = When::next().of("GET /api/v1/archives").onwards();
    linkwarden.wire().inject(failing, Fault::LoginPage);
    let failing = When::next().of("GET /api/v1/links/").onwards();
    linkwarden.wire().inject(failing, Fault::BadGateway);
    assert_eq!(run(&program, "backup", folder.path()).await?.code, Some(1));
    linkwarden.wire().heal();

    let target = linkwarden.account().await?;
    succeed(&target, "import", folder.path()).await?;
    assert_eq!(everything(&target).await?, before);
    Ok(())
}

#[tokio::test]
async fn a_file_that_fails_is_named_with_its_cause_and_spares_the_rest() -> Result<()> {
    let linkwarden = StandIn::start(Options::default())?;
    let account = linkwarden.account().await?;
    let link = account
        .upload("application/pdf", files::pdf("Mine"))
        .await?;
    account.upload_to(link, "image/png", files::PNG).await?;
    let folder = tempfile::tempdir()?;
    // Each run's exit code and warnings, and how many files the backup then has.
    let backup = async |status| {
        account
            .edit_link(link, json!({"name": format!("{status}")}))
            .await?;
        let pdf = When::next().of(&format!("GET /api/v1/archives/{link}?format=2"));
        if status != 200 {
            linkwarden.wire().inject(
                pdf,
                Fault::Reply {
                    status,
                    body: "File not found.",
                },
            );
        }
        let finished = run(&standard_program(&account), "backup", folder.path()).await?;
        let kept = fs::read_dir(folder.path().join("files"))?.count();
        let warning = finished.stderr.lines().next().unwrap_or_default();
        anyhow::Ok((
            finished.code,
            warning.replace(&format!("Link {link}: "), ""),
            kept,
        ))
    };
    let failed = "Its PDF could not be fetched. Linkwarden failed internally (HTTP 500). Its log has the cause.";
    let lost = "Linkwarden lists its PDF but has no such file. The earlier copy stays.";
    assert_eq!(backup(500).await?, (Some(1), failed.to_owned(), 1));
    assert_eq!(backup(200).await?, (Some(0), String::new(), 2));
    assert_eq!(
        backup(500).await?,
        (Some(1), format!("{failed} The earlier copy stays."), 2)
    );
    assert_eq!(backup(404).await?, (Some(0), lost.to_owned(), 2));
    Ok(())
}

#[tokio::test]
async fn no_other_backup_is_replaced() -> Result<()> {
    let instance = Instance::start()?;
    let (account, other) = (instance.account().await?, instance.account().await?);
    let folder = tempfile::tempdir()?;
    succeed(&account, "backup", folder.path()).await?;
    let path = folder.path().join("library.json");
    let first = fs::read_to_string(&path)?;
    for (who, content, cause) in [
        (&other, first.clone(), "another account"),
        (
            &account,
            first.replace("\"version\": 1", "\"version\": 2"),
            "format version 2",
        ),
        (&account, "{}".to_owned(), "no backup"),
    ] {
        fs::write(&path, &content)?;
        let refused = run(&standard_program(who), "backup", folder.path()).await?;
        assert!(refused.stderr.contains(cause), "{refused:?}");
        assert_eq!(fs::read_to_string(&path)?, content);
    }
    Ok(())
}

#[tokio::test]
async fn a_colleagues_collection_is_backed_up_and_never_shared_on() -> Result<()> {
    let instance = Instance::start()?;
    let (account, colleague) = (instance.account().await?, instance.account().await?);
    let team = colleague.collection("Team").await?;
    colleague.share(team, &account, Rights::ALL).await?;
    colleague
        .edit_collection(team, json!({"isPublic": true}))
        .await?;
    let link = NewLink::titled("Theirs").tags(["x"]).collection(team);
    let link = colleague.link(link).await?;
    account.pin(link).await?;
    let (folder, before) = (tempfile::tempdir()?, lines(&account).await?);
    succeed(&account, "backup", folder.path()).await?;

    colleague.delete(&format!("/links/{link}")).await?;
    succeed(&account, "import", folder.path()).await?;
    assert_eq!(lines(&account).await?, before);
    assert_eq!(colleague.tag("x").await?.links, 1);

    let target = instance.account().await?;
    succeed(&target, "import", folder.path()).await?;
    assert_eq!(lines(&target).await?, before);
    let copy = target.collections().await?.remove(0);
    assert!(copy.members.is_empty() && copy.row["isPublic"] == false);
    Ok(())
}

#[tokio::test]
async fn a_backup_names_no_file_outside_itself_and_no_damaged_one_is_uploaded() -> Result<()> {
    let instance = Instance::start()?;
    let (account, target) = (filled(&instance).await?, instance.account().await?);
    let folder = tempfile::tempdir()?;
    succeed(&account, "backup", folder.path()).await?;
    let mut backup = records(folder.path())?;
    let files = &mut backup["links"][0]["files"];
    let path = |file: &Value| {
        folder
            .path()
            .join("files")
            .join(file["name"].as_str().unwrap())
    };
    fs::rename(path(&files[0]), folder.path().join("outside.png"))?;
    files[0]["name"] = "../outside.png".into();
    fs::write(path(&files[1]), files::pdf("Tidez"))?;
    fs::write(folder.path().join("library.json"), backup.to_string())?;

    without_captures(&target).await?;
    let finished = run(&standard_program(&target), "import", folder.path()).await?;
    assert_eq!(finished.code, Some(1));
    assert_eq!(
        finished.stderr.matches("missing or damaged").count(),
        2,
        "{finished:?}"
    );
    let paper = target.links().await?.remove(0).row;
    assert!(!paper["image"].to_string().ends_with("png\""), "{paper}");
    assert!(!paper["pdf"].to_string().ends_with("pdf\""), "{paper}");
    Ok(())
}

#[tokio::test]
async fn a_worker_that_comes_before_the_upload_captures_nothing_over_it() -> Result<()> {
    let linkwarden = StandIn::start(Options::default())?;
    let (source, target) = (linkwarden.account().await?, linkwarden.account().await?);
    let link = NewLink::titled("Tides").article("<p>The page of today.</p>");
    let link = source.link(link).await?;
    source.upload_to(link, "image/png", files::PNG).await?;
    let folder = tempfile::tempdir()?;
    succeed(&source, "backup", folder.path()).await?;

    let upload = (linkwarden.wire()).hold(When::next().of("POST /api/v1/archives"));
    let work = async {
        upload.reached().await?;
        target.archive(target.links().await?[0].id).await?;
        upload.release();
        Ok(())
    };
    tokio::try_join!(succeed(&target, "import", folder.path()), work)?;
    assert_eq!(everything(&target).await?, everything(&source).await?);
    let readable = target.links().await?[0].row["readable"].to_string();
    assert!(readable.contains("readability"), "{readable}");
    Ok(())
}

/// The fixture was written by the first release with backups, and is never to be changed.
#[tokio::test]
async fn a_backup_of_format_1_opens_whole() -> Result<()> {
    let linkwarden = StandIn::start(Options::default())?;
    // The member's id is somebody else's on this instance.
    let (account, _stranger) = (linkwarden.account().await?, linkwarden.account().await?);
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures");
    succeed(&account, "import", &fixtures.join("backup-1")).await?;
    insta::assert_json_snapshot!("backup_1", everything(&account).await?);
    Ok(())
}
