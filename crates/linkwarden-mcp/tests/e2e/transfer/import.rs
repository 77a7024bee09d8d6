//! The import's question, its guards, and what it does when Linkwarden fails.

use anyhow::Result;
use sandbox::linkwarden::{Account, Instance, NewLink, Options, Rights, StandIn, files};
use sandbox::{Fault, When};
use serde_json::json;

use super::scene::{everything, fill, import, lines, run, succeed, without_captures};
use crate::support::standard_program;

/// Every other link is one that Linkwarden's bookmarks importer would change.
fn table(account: &Account, links: usize) -> String {
    let row = |n: usize| {
        let (url, name) = (
            account.pages().url(&n.to_string()),
            ["Plain", "A & B"][n % 2],
        );
        format!("{url},{name},Work/Docs,t{},2020-01-01\n", n % 3)
    };
    "url,title,folder,tags,saved\n".to_owned() + &(0..links).map(row).collect::<String>()
}

#[tokio::test]
async fn it_shows_what_it_will_do_and_does_nothing_without_a_yes() -> Result<()> {
    let instance = Instance::start()?;
    let (account, colleague) = (instance.account().await?, instance.account().await?);
    without_captures(&account).await?;
    let docs = account.collection("Work/Docs").await?;
    account.share(docs, &colleague, Rights::READ).await?;
    account.link(NewLink::titled("Mine").url("/0")).await?;
    let before = everything(&account).await?;
    let program = standard_program(&account);
    let path = program.home().join("links.csv");
    std::fs::write(&path, table(&account, 3))?;

    let asked = program
        .run(&["import", &path.to_string_lossy()], "")
        .await?;
    assert_ne!(asked.code, Some(0));
    for part in [
        "2 links, 2 new tags.",
        "twice: 1 link.",
        "Others will see 2 links.",
        "A & B",
    ] {
        assert!(asked.stderr.contains(part), "{part} in {asked:?}");
    }
    for (variable, value, command, tool) in [
        ("READ_ONLY", "true", "import", "create_link"),
        ("DENY_TOOLS", "save_links", "import", "save_links"),
        ("DENY_TOOLS", "export_links", "backup", "export_links"),
    ] {
        let limited = program.clone().env(format!("LINKWARDEN_{variable}"), value);
        let refused = run(&limited, command, &path).await?;
        assert!(refused.stderr.contains(tool), "{refused:?}");
    }
    assert_eq!(everything(&account).await?, before);

    std::fs::write(&path, table(&account, 3).replace("Work", "New"))?;
    let limited = program.env("LINKWARDEN_DENY_TOOLS", "create_collection");
    let refused = run(&limited, "import", &path).await?;
    assert!(refused.stderr.contains("create_collection"), "{refused:?}");
    Ok(())
}

#[tokio::test]
async fn two_imports_at_once_save_each_link_once_and_not_in_a_colleagues_collection() -> Result<()>
{
    let instance = Instance::start()?;
    let (account, colleague) = (instance.account().await?, instance.account().await?);
    let theirs = colleague.collection("Work").await?;
    colleague.share(theirs, &account, Rights::ALL).await?;
    let me = account.get("/users/me").await?;
    let strict = json!({"username": me["username"], "preventDuplicateLinks": true});
    account
        .put(&format!("/users/{}", account.id), strict)
        .await?;
    let program = standard_program(&account);
    let path = program.home().join("links.csv");
    std::fs::write(&path, table(&account, 260))?;

    let both = tokio::try_join!(
        run(&program, "import", &path),
        run(&program, "import", &path)
    )?;
    assert_eq!((both.0.code, both.1.code), (Some(0), Some(0)), "{both:?}");
    assert_eq!(account.links().await?.len(), 260);
    assert_eq!(account.collections().await?.len(), 3);
    assert!(colleague.links().await?.is_empty());
    Ok(())
}

#[tokio::test]
async fn an_importer_that_only_claims_success_is_not_believed() -> Result<()> {
    let linkwarden = StandIn::start(Options::default())?;
    let account = linkwarden.account().await?;
    let claim = Fault::Reply {
        status: 200,
        body: r#"{"response":"Success."}"#,
    };
    let imports = When::next().of("POST /api/v1/migration").onwards();
    linkwarden.wire().inject(imports, claim);
    let finished = import(&account, "links.csv", table(&account, 2)).await?;
    assert_eq!(finished.code, Some(1));
    assert!(
        finished.stdout.starts_with("Imported 2 collections"),
        "{finished:?}"
    );
    assert_eq!(finished.stderr.matches("left it out").count(), 2);
    Ok(())
}

#[tokio::test]
async fn the_quota_stops_an_import_with_its_cause() -> Result<()> {
    let linkwarden = StandIn::start(Options {
        max_links: 1,
        ..Options::default()
    })?;
    let account = linkwarden.account().await?;
    let finished = import(&account, "links.csv", table(&account, 4)).await?;
    assert!(
        finished.stderr.contains("after 0 of 4 links"),
        "{finished:?}"
    );
    assert!(finished.stderr.contains("maximum number of links"));
    Ok(())
}

#[tokio::test]
async fn a_killed_import_leaves_nothing_that_the_next_does_not_clear() -> Result<()> {
    let linkwarden = StandIn::start(Options::default())?;
    let account = linkwarden.account().await?;
    let program = standard_program(&account);
    let path = program.home().join("links.csv");
    std::fs::write(&path, table(&account, 2))?;
    let wire = linkwarden.wire();
    for request in ["PUT /api/v1/links", "DELETE /api/v1/collections"] {
        let hold = wire.hold(When::next().of(request));
        let mut command = program.command();
        let mut process = command.args(["import", "--yes"]).arg(&path).spawn()?;
        hold.reached().await?;
        process.kill().await?;
        // Never to be carried out.
        std::mem::forget(hold);
        assert_eq!(account.collections().await?.len(), 3);
    }
    succeed(&account, "import", &path).await?;
    assert_eq!(account.collections().await?.len(), 2);
    assert_eq!(account.links().await?.len(), 2);
    Ok(())
}

#[tokio::test]
async fn an_import_is_one_change_that_another_process_takes_back() -> Result<()> {
    let instance = Instance::start()?;
    let (source, account) = (instance.account().await?, instance.account().await?);
    fill(&source, &instance.account().await?).await?;
    without_captures(&account).await?;
    let mine = NewLink::titled("Mine").folder("Work").tags(["print"]);
    account.link(mine).await?;
    let (program, before) = (standard_program(&account), everything(&account).await?);
    let folder = program.home().join("backup");
    succeed(&source, "backup", &folder).await?;

    let imported = run(&program, "import", &folder).await?.stdout;
    let id = imported.trim().rsplit(' ').next().unwrap();
    let undone = program.run(&["undo", id, "--yes"], "").await?;
    assert_eq!(undone.code, Some(0), "{imported} {undone:?}");
    assert_eq!(everything(&account).await?, before, "{undone:?}");
    Ok(())
}

#[tokio::test]
async fn an_import_that_was_killed_before_it_read_back_is_taken_back() -> Result<()> {
    let linkwarden = StandIn::start(Options::default())?;
    let account = linkwarden.account().await?;
    let (program, before) = (standard_program(&account), everything(&account).await?);
    let path = program.home().join("links.csv");
    std::fs::write(&path, table(&account, 4))?;
    // The plain links are there by then, and not yet recorded as made.
    let hold = (linkwarden.wire()).hold(When::nth(2).of("POST /api/v1/migration"));
    let mut command = program.command();
    let mut process = command.args(["import", "--yes"]).arg(&path).spawn()?;
    hold.reached().await?;
    process.kill().await?;
    assert_eq!(account.links().await?.len(), 2);

    let undone = program.run(&["undo", "--yes"], "").await?;
    assert_eq!(everything(&account).await?, before, "{undone:?}");
    Ok(())
}

#[tokio::test]
async fn an_undo_or_an_import_clears_the_temporary_tag_and_collection_of_a_killed_import()
-> Result<()> {
    let linkwarden = StandIn::start(Options::default())?;
    let source = linkwarden.account().await?;
    let link = source.link(NewLink::titled("Paper")).await?;
    source.upload_to(link, "image/png", files::PNG).await?;
    let folder = tempfile::tempdir()?;
    succeed(&source, "backup", folder.path()).await?;
    for (request, goes_on) in [
        ("PUT /api/v1/links", false),
        ("POST /api/v1/archives", false),
        ("POST /api/v1/archives", true),
    ] {
        let account = linkwarden.account().await?;
        let (program, empty) = (standard_program(&account), everything(&account).await?);
        let hold = linkwarden.wire().hold(When::next().of(request));
        let mut command = program.command();
        let mut process = command
            .args(["import", "--yes"])
            .arg(folder.path())
            .spawn()?;
        hold.reached().await?;
        process.kill().await?;
        // Never to be carried out.
        std::mem::forget(hold);
        assert_eq!(
            (
                account.tags().await?.len(),
                account.collections().await?.len()
            ),
            (1, 2)
        );

        let (finished, expected) = match goes_on {
            true => (
                run(&program, "import", folder.path()).await?,
                everything(&source).await?,
            ),
            false => (program.run(&["undo", "--yes"], "").await?, empty),
        };
        assert_eq!(
            everything(&account).await?,
            expected,
            "{request} {finished:?}"
        );
    }
    Ok(())
}

#[tokio::test]
async fn markup_in_a_folders_name_or_a_note_is_stored_exactly() -> Result<()> {
    let texts = [
        "R&D",
        "&amp; <b>x</b>",
        "> a\u{a0}b -",
        "a --> <A HREF=x>",
        "a -- b",
    ];
    let links = |account: &Account, texts: &[&str]| {
        let link = |text| json!({"url": account.pages().fresh_url(), "name": "Plain", "note": text, "collection": ["Q & A", text]});
        texts
            .iter()
            .map(link)
            .collect::<serde_json::Value>()
            .to_string()
    };
    let account = Instance::start()?.account().await?;
    import(&account, "links.json", links(&account, &texts)).await?;
    let mut found = Vec::new();
    for link in account.links().await? {
        let home = account.read_collection(link.collection_id).await?;
        assert_eq!(home.name, link.description);
        found.push(link.description);
    }
    found.sort_by_key(|text| texts.iter().position(|given| given == text));
    assert_eq!(found, texts);
    assert_eq!(account.collections().await?.len(), 1 + texts.len());

    // But for `--` beside markup, no link takes a request of its own.
    let linkwarden = StandIn::start(Options::default())?;
    let account = linkwarden.account().await?;
    import(&account, "links.json", links(&account, &texts)).await?;
    let requests = linkwarden.wire().take_requests();
    assert_eq!(
        requests.iter().filter(|seen| seen.method == "PUT").count(),
        1
    );
    Ok(())
}

#[tokio::test]
async fn an_import_that_starts_during_another_doubles_nothing() -> Result<()> {
    let linkwarden = StandIn::start(Options::default())?;
    let account = linkwarden.account().await?;
    let (program, wire) = (standard_program(&account), linkwarden.wire());
    let path = program.home().join("links.csv");
    std::fs::write(&path, table(&account, 2))?;
    let blank = wire.hold(When::next().of("PUT /api/v1/links"));
    let second = async {
        blank.reached().await?;
        let has_read = wire.hold(When::next().of("GET /api/v1/rss"));
        let let_go = async {
            has_read.reached().await?;
            drop((blank, has_read));
            Ok(())
        };
        tokio::try_join!(run(&program, "import", &path), let_go)
    };
    let (_, (second, ())) = tokio::try_join!(run(&program, "import", &path), second)?;
    assert!(second.stdout.contains("twice: 2 links"), "{second:?}");
    assert_eq!(account.links().await?.len(), 2);
    Ok(())
}

/// Whichever write fails, before or after it takes effect, a second run ends with the library of an undisturbed one.
#[tokio::test]
async fn running_it_again_completes_an_import_that_broke_off() -> Result<()> {
    let linkwarden = StandIn::start(Options::default())?;
    let (source, wire) = (linkwarden.account().await?, linkwarden.wire());
    fill(&source, &linkwarden.account().await?).await?;
    let folder = tempfile::tempdir()?;
    succeed(&source, "backup", folder.path()).await?;
    let file = folder.path().join("links.csv");
    std::fs::write(&file, table(&source, 2))?;
    for path in [folder.path(), &file] {
        let undisturbed = linkwarden.account().await?;
        wire.take_requests();
        succeed(&undisturbed, "import", path).await?;
        let writes = wire
            .take_requests()
            .iter()
            .filter(|seen| seen.is_write())
            .count();
        let expected = contents(&undisturbed).await?;
        for nth in 1..=writes {
            let fault = [Fault::ResetBefore, Fault::ResetAfter][nth % 2];
            let target = linkwarden.account().await?;
            wire.inject(When::nth(nth).of_writes(), fault);
            let first = run(&standard_program(&target), "import", path).await?;
            wire.heal();
            if first.code != Some(0) {
                succeed(&target, "import", path).await?;
            }
            assert_eq!(
                contents(&target).await?,
                expected,
                "{fault:?} at {nth}: {first:?}"
            );
        }
    }
    Ok(())
}

/// The links with their files and highlights, and the collections, in any order.
async fn contents(account: &Account) -> Result<Vec<String>> {
    let mut all = lines(account).await?;
    for link in everything(account).await?["links"].as_array().unwrap() {
        all.push(json!([link["files"], link["highlights"]]).to_string());
    }
    all.extend(
        account
            .collections()
            .await?
            .into_iter()
            .map(|found| found.path),
    );
    all.sort();
    Ok(all)
}
