//! The bin's limits of age and size, and keeping files for longer than one call.

use anyhow::Result;
use sandbox::When;
use sandbox::linkwarden::NewLink;
use sandbox::linkwarden::{Id, Instance, Options, files};
use serde_json::json;

use super::{Setup, assert_mentions, statuses};
use crate::support::program;

/// Large enough for the records to count for little.
const FILE_BYTES: usize = 20_000;

fn paper(text: &str) -> Vec<u8> {
    let mut file = files::pdf(text);
    file.resize(FILE_BYTES, b' ');
    file
}

impl Setup {
    async fn with_limit(name: &str, value: usize) -> Result<Self> {
        let me = Instance::start()?.account().await?;
        Self::running(
            program(&me).env(format!("MCP_TEST_{name}"), value.to_string()),
            me,
        )
        .await
    }

    async fn papers(&self, count: usize) -> Result<Vec<Id>> {
        let mut ids = Vec::new();
        for number in 0..count {
            let file = paper(&number.to_string());
            ids.push(self.me.upload("application/pdf", file).await?);
        }
        Ok(ids)
    }

    async fn links_with_a_pdf(&self) -> Result<usize> {
        let links = self.me.links().await?;
        Ok(links
            .iter()
            .filter(|link| link.row["pdf"].to_string().ends_with(".pdf\""))
            .count())
    }

    fn files_in_bin(&self) -> Result<usize> {
        Ok(std::fs::read_dir(self.folder()?.join("bin"))?.count())
    }
}

#[tokio::test]
async fn the_oldest_changes_go_after_30_days_or_past_2_gb_and_forget_takes_all() -> Result<()> {
    let setup = Setup::new().await?;
    let mut changes = Vec::new();
    for id in setup.papers(4).await? {
        changes.push(
            setup
                .asked("delete_link", json!({"link_id": id}), &[])
                .await["change_id"]
                .take(),
        );
    }
    let id = setup.tagged(&[]).await?;
    for (ageing, left) in [
        (
            format!("time = time - 31 * 86400 WHERE id = {}", changes[0]),
            3,
        ),
        (
            format!(
                "bytes = 1200000000 WHERE id IN ({}, {})",
                changes[1], changes[2]
            ),
            2,
        ),
    ] {
        setup
            .database()?
            .execute(&format!("UPDATE entries SET {ageing}"), [])?;
        setup.rename(id, &format!("Secret {left}")).await;
        assert_eq!(setup.files_in_bin()?, left);
    }
    assert_mentions(
        &setup
            .refused("undo_change", json!({"change_id": changes[1]}))
            .await,
        &["not in the history"],
    );

    let forgotten = setup.program.run(&["forget", "--yes"], "").await?;
    assert_mentions(&forgotten.stdout, &["Forgot 4 changes"]);
    assert_eq!(
        (
            setup.unasked("list_changes", json!({})).await["changes"].take(),
            setup.files_in_bin()?
        ),
        (json!([]), 0)
    );
    let file = std::fs::read(setup.folder()?.join("history.sqlite"))?;
    assert!(!String::from_utf8_lossy(&file).contains("Secret"));
    assert!(setup.rename(id, "Later").await.as_u64() > changes[3].as_u64());
    Ok(())
}

#[tokio::test]
async fn a_full_bin_says_so_and_lets_the_oldest_change_go() -> Result<()> {
    let setup = Setup::with_limit("BIN_BYTES", FILE_BYTES * 5 / 2).await?;
    let mut changes = Vec::new();
    for id in setup.papers(3).await? {
        let (question, yes) = setup.question("delete_link", json!({"link_id": id})).await;
        assert_eq!(
            question.contains("bin will be full"),
            changes.len() == 2,
            "{question}"
        );
        let change = setup.unasked("delete_link", yes).await["change_id"].take();
        changes.push(json!({"change_id": change}));
    }
    assert_eq!(setup.files_in_bin()?, 2);
    let refusal = setup.refused("undo_change", changes.remove(0)).await;
    assert_mentions(&refusal, &["not in the history"]);
    for change in changes {
        setup.asked("undo_change", change, &[]).await;
    }
    assert_eq!(setup.links_with_a_pdf().await?, 2);
    Ok(())
}

#[tokio::test]
async fn a_deletion_too_large_for_the_bin_says_so_and_keeps_what_fits() -> Result<()> {
    let setup = Setup::with_limit("BIN_BYTES", FILE_BYTES * 3).await?;
    let delete = json!({"link_ids": setup.papers(4).await?});
    setup
        .asked("bulk_delete_links", delete, &["may be lost for good"])
        .await;

    let undo = setup.undo().await;
    assert_eq!(
        undo.to_string().matches("were not kept").count(),
        2,
        "{undo}"
    );
    assert_eq!(
        (
            setup.me.links().await?.len(),
            setup.links_with_a_pdf().await?
        ),
        (4, 2)
    );
    Ok(())
}

#[tokio::test]
async fn an_undo_that_fills_the_bin_can_be_run_again() -> Result<()> {
    let (stand_in, first) = Setup::on_stand_in(Options::default()).await?;
    let small = first
        .program
        .clone()
        .env("MCP_TEST_BIN_BYTES", (FILE_BYTES * 3).to_string());
    let setup = Setup::running(small, first.me.clone()).await?;
    let ids = [setup.tagged(&[]).await?, setup.tagged(&[]).await?];
    let upload = async |text| {
        for id in ids {
            setup
                .me
                .upload_to(id, "application/pdf", paper(text))
                .await?;
        }
        anyhow::Ok(())
    };
    upload("Old").await?;
    setup
        .asked("delete_link_preservations", json!({"link_ids": ids}), &[])
        .await;
    // The undo replaces these, and so keeps them too.
    upload("New").await?;
    let broken = sandbox::Fault::Reply {
        status: 500,
        body: "",
    };
    stand_in
        .wire()
        .inject(When::next().of("POST /api/v1/archives"), broken);
    assert!(statuses(&setup.undo().await).contains(&"failed"));

    setup.undo().await;
    for id in ids {
        assert_eq!(setup.pdf_of(id).await?, Some(paper("Old")));
    }
    Ok(())
}

#[tokio::test]
async fn keeping_files_pauses_with_nothing_deleted_and_goes_on_from_there() -> Result<()> {
    let setup = Setup::with_limit("CALL_MILLISECONDS", 0).await?;
    let delete = json!({"link_ids": setup.papers(9).await?});
    let (_, yes) = setup.question("bulk_delete_links", delete.clone()).await;
    let paused = setup.refused("bulk_delete_links", yes).await;
    assert_mentions(
        &paused,
        &["1 of 9 links are in the bin", "Nothing was changed"],
    );
    assert_eq!(setup.links_with_a_pdf().await?, 9);

    for kept in 2..9 {
        let paused = setup.refused("bulk_delete_links", delete.clone()).await;
        assert_mentions(&paused, &[&format!("{kept} of 9 links")]);
    }
    let report = setup.unasked("bulk_delete_links", delete).await;
    assert_eq!(report["counts"], json!({"deleted": 9}));
    let undone = setup.program.run(&["undo", "--yes"], "").await?;
    assert_eq!(setup.links_with_a_pdf().await?, 9, "{undone:?}");
    Ok(())
}

#[tokio::test]
async fn an_undo_with_many_files_pauses_and_goes_on() -> Result<()> {
    let setup = Setup::with_limit("CALL_MILLISECONDS", 0).await?;
    for id in setup.papers(21).await? {
        setup.highlight(id, "A passage").await?;
    }
    let (before, home) = (
        setup.state().await?,
        setup.me.collection("Unorganized").await?,
    );
    let delete = [
        "call",
        "delete_collection",
        "--collection_id",
        &home.to_string(),
        "--yes",
    ];
    let deleted = setup.program.run(&delete, "").await?;
    assert_eq!(deleted.code, Some(0), "{deleted:?}");

    let (mut report, mut progress) = (setup.undo().await, Vec::new());
    while report["call_again"] == true && progress.len() < 30 {
        progress.push(setup.links_with_a_pdf().await?);
        report = setup.unasked("undo_change", json!({})).await;
    }
    assert!(progress.starts_with(&[0, 20, 21]), "{progress:?}");
    assert_eq!(setup.state().await?, before);
    Ok(())
}

#[tokio::test]
async fn a_file_that_does_not_go_back_is_tried_again() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let id = setup.papers(1).await?[0];
    setup
        .asked("delete_link", json!({"link_id": id}), &[])
        .await;
    let broken = sandbox::Fault::Reply {
        status: 500,
        body: "",
    };
    stand_in
        .wire()
        .inject(When::next().of("POST /api/v1/archives"), broken);
    let failed = setup.client.approved("undo_change", json!({})).await;
    assert_mentions(&failed.text, &["The PDF is not back"]);
    setup.undo().await;
    assert_eq!(
        (
            setup.me.links().await?.len(),
            setup.links_with_a_pdf().await?
        ),
        (1, 1)
    );
    Ok(())
}

#[tokio::test]
async fn an_upload_that_is_replaced_after_the_question_comes_back_as_it_last_was() -> Result<()> {
    let setup = Setup::new().await?;
    let id = setup.papers(1).await?[0];
    let (_, yes) = setup.question("delete_link", json!({"link_id": id})).await;
    setup
        .me
        .upload_to(id, "application/pdf", paper("Later"))
        .await?;
    setup.unasked("delete_link", yes).await;
    setup.undo().await;
    assert_eq!(
        setup.pdf_of(setup.me.links().await?[0].id).await?,
        Some(paper("Later"))
    );
    Ok(())
}

#[tokio::test]
async fn an_upload_that_is_replaced_while_it_is_kept_is_not_deleted() -> Result<()> {
    let (stand_in, setup) = Setup::on_stand_in(Options::default()).await?;
    let id = setup.papers(1).await?[0];
    let (_, yes) = setup.question("delete_link", json!({"link_id": id})).await;
    std::fs::remove_dir_all(setup.folder()?.join("bin"))?;
    let download = stand_in
        .wire()
        .hold(When::next().of("GET /api/v1/archives"));
    let replace = async {
        download.reached().await?;
        setup
            .me
            .upload_to(id, "application/pdf", paper("Later"))
            .await?;
        // What was read within the last second is not read again.
        tokio::time::sleep(std::time::Duration::from_secs(1)).await;
        download.release();
        anyhow::Ok(())
    };
    let (refusal, replaced) = tokio::join!(setup.refused("delete_link", yes), replace);
    replaced?;
    assert_mentions(&refusal, &["Nothing was changed"]);
    assert_eq!(setup.pdf_of(id).await?, Some(paper("Later")));
    Ok(())
}

#[tokio::test]
async fn the_highlights_of_a_large_collection_are_kept_over_several_calls() -> Result<()> {
    let setup = Setup::with_limit("CALL_MILLISECONDS", 0).await?;
    let collection = setup.me.collection("Large").await?;
    let link = |n: usize| NewLink::titled(n.to_string()).collection(collection);
    let oldest = setup.many(410, link).await?[0];
    setup.highlight(oldest, "A passage").await?;
    let delete = json!({"collection_id": collection});
    let (_, yes) = setup.question("delete_collection", delete.clone()).await;
    let paused = setup.refused("delete_collection", yes).await;
    assert_mentions(&paused, &["highlights of 10 of 410", "Nothing was changed"]);

    setup.unasked("delete_collection", delete).await;
    let changes = setup.program.run(&["undo", "--yes"], "").await?;
    let links = setup.me.links().await?;
    let first = links.iter().find(|link| link.name == "0");
    assert_eq!(
        setup
            .highlights(first.map_or(0, |link| link.id))
            .await?
            .len(),
        1,
        "{changes:?}"
    );
    Ok(())
}
