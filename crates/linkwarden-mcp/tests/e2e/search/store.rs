//! The store on disk: what it saves later processes, and what harm to it costs.

use std::path::{Path, PathBuf};

use sandbox::When;
use sandbox::linkwarden::{Rights, Version};

use super::*;
use crate::support::files;

const ARTICLES: &str = "GET /api/v1/links?";

async fn almanacs(client: &Client) -> Value {
    search(client, json!({"query": "almanac", "in_content": true})).await["total"].clone()
}

fn count(requests: &[String], start: &str) -> usize {
    requests
        .iter()
        .filter(|line| line.starts_with(start))
        .count()
}

#[tokio::test]
async fn after_sync_a_new_process_only_checks_and_doctor_says_what_is_stored() -> Result<()> {
    let notes = Notes::new(30, small_pages()).await?;
    let synced = notes.program.run(&["sync"], "").await?;
    assert!(
        synced.stdout.contains("30 links, 30 articles"),
        "{synced:?}"
    );
    notes.requests();

    assert_eq!(almanacs(&notes.client).await, 30);
    let mut requests = notes.requests();
    requests.sort();
    assert_eq!(
        requests,
        [
            "GET /api/v1/collections",
            "GET /api/v1/search?sort=0",
            "GET /api/v1/users/me"
        ]
    );

    let doctor = notes.program.run(&["doctor"], "").await?.stdout;
    let folder = notes.program.home().join("data");
    assert!(
        doctor.contains(&*folder.to_string_lossy()) && doctor.contains("MB) holds 30 links"),
        "{doctor}"
    );
    let token = notes.account.token.as_bytes();
    for file in files(&folder) {
        assert!(memchr::memmem::find(&std::fs::read(file)?, token).is_none());
    }
    Ok(())
}

#[tokio::test]
async fn an_edit_that_leaves_the_article_alone_does_not_fetch_it_again() -> Result<()> {
    let notes = Notes::new(30, small_pages()).await?;
    assert_eq!(almanacs(&notes.client).await, 30);
    notes
        .account
        .edit_link(notes.ids[29], json!({"name": "retitled"}))
        .await?;
    notes.requests();

    let found = search(
        &notes.client,
        json!({"query": "retitled almanac", "in_content": true}),
    )
    .await;
    assert_eq!(
        (
            &found["total"],
            count(&notes.requests(), "GET /api/v1/links")
        ),
        (&json!(1), 0)
    );
    Ok(())
}

#[tokio::test]
async fn a_write_in_one_process_shows_in_the_next_call_of_another() -> Result<()> {
    let notes = Notes::new(30, small_pages()).await?;
    assert_eq!(notes.total("retitled").await, 0);
    let other = notes.program.start().await?;
    other
        .call(
            "update_link",
            json!({"link_id": notes.ids[0], "name": "retitled"}),
        )
        .await
        .ok();
    assert_eq!(
        (notes.total("retitled").await, notes.exports()),
        (json!(1), 1)
    );
    Ok(())
}

#[tokio::test]
async fn a_sync_that_is_killed_goes_on_where_it_stopped() -> Result<()> {
    let notes = Notes::new(70, small_pages()).await?;
    let hold = notes.stand_in.wire().hold(When::nth(9).of(ARTICLES));
    let mut sync = notes.program.command().arg("sync").spawn()?;
    hold.reached().await?;
    sync.kill().await?;
    drop(hold);
    notes.requests();

    assert_eq!(almanacs(&notes.client).await, 70);
    // Of ten pages, six at most were under way and one was yet to be asked for.
    assert!((1..=7).contains(&count(&notes.requests(), ARTICLES)));
    Ok(())
}

#[tokio::test]
async fn processes_that_start_together_fetch_each_article_once() -> Result<()> {
    let notes = Notes::new(70, small_pages()).await?;
    let (second, third) = tokio::try_join!(notes.program.start(), notes.program.start())?;
    notes.requests();
    let totals = tokio::join!(almanacs(&notes.client), almanacs(&second), almanacs(&third));
    assert_eq!(totals, (json!(70), json!(70), json!(70)));
    let requests = notes.requests();
    assert_eq!(
        (count(&requests, EXPORT), count(&requests, ARTICLES)),
        (1, 10)
    );
    Ok(())
}

#[tokio::test]
async fn a_damaged_or_missing_file_costs_no_call() -> Result<()> {
    let notes = Notes::new(10, small_pages()).await?;
    let data = notes.program.home().join("data");
    let harms: [fn(&Path) -> std::io::Result<()>; 3] = [
        |file| std::fs::write(file, vec![0xa5; file.metadata()?.len() as usize]),
        |file| std::fs::write(file, "short"),
        |file| std::fs::remove_file(file),
    ];
    let endings = ["library.sqlite", "meta.json", ".idx", ".term"];
    for (harm, ending) in itertools::iproduct!(harms, endings) {
        let client = notes.program.start().await?;
        assert_eq!(almanacs(&client).await, 10);
        // The index is mapped, so its files are harmed under a running process too.
        let running = if ending.starts_with('.') {
            Some(client)
        } else {
            client.close().await.map(|_| None)?
        };
        let mut harmed = files(&data);
        harmed.retain(|file| file.to_string_lossy().ends_with(ending));
        assert!(!harmed.is_empty(), "{ending}");
        // Windows refuses while a file is mapped.
        harmed.iter().for_each(|file| drop(harm(file)));

        let client = match running {
            Some(client) => client,
            None => notes.program.start().await?,
        };
        assert_eq!(almanacs(&client).await, 10, "{ending}");
        assert!(
            !client.close().await?.log().contains("in memory"),
            "{ending}"
        );
    }
    Ok(())
}

#[cfg(unix)]
#[tokio::test]
async fn the_folder_may_be_deleted_under_a_running_process() -> Result<()> {
    let notes = Notes::new(10, small_pages()).await?;
    let data = notes.program.home().join("data");
    assert_eq!(almanacs(&notes.client).await, 10);
    std::fs::remove_dir_all(&data)?;
    assert_eq!(almanacs(&notes.client).await, 10);
    assert!(!files(&data).is_empty());

    // Another process makes the folder anew, and its writes must show in this one.
    std::fs::remove_dir_all(&data)?;
    let other = notes.program.start().await?;
    let retitle = json!({"link_id": notes.ids[0], "name": "Zeppelin"});
    other.call("update_link", retitle).await.ok();
    assert_eq!(notes.total("zeppelin").await, 1);
    Ok(())
}

/// A limit on the size of files fails writes as a full disk does, and needs no privileges.
#[cfg(unix)]
#[tokio::test]
async fn a_full_disk_costs_no_call_and_leaves_a_copy_that_can_go_on() -> Result<()> {
    let notes = Notes::new(30, small_pages()).await?;
    for blocks in [0, 150, 500] {
        let limited = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\"");
        let data = notes.program.home().join(format!("data-{blocks}"));
        let set_up = |program: Program| {
            program
                .env("LINKWARDEN_URL", notes.account.instance().url())
                .env("LINKWARDEN_TOKEN", &notes.account.token)
                .env("LINKWARDEN_DATA_DIR", data.to_string_lossy())
        };
        let executable = env!("CARGO_BIN_EXE_linkwarden-mcp");
        let client = set_up(Program::new("/bin/sh").args(["-c", &limited, executable]))
            .start()
            .await?;
        assert_eq!(almanacs(&client).await, 30, "{blocks}");
        client.process().logged("kept in memory").await?;

        let with_room = set_up(Program::new(executable)).start().await?;
        assert_eq!(almanacs(&with_room).await, 30, "{blocks}");
    }
    Ok(())
}

#[tokio::test]
async fn with_none_nothing_is_stored_and_search_works_alike() -> Result<()> {
    let notes = Notes::new(10, small_pages()).await?;
    let program = notes.program.clone().env("LINKWARDEN_DATA_DIR", "none");
    assert_eq!(almanacs(&program.start().await?).await, 10);
    assert!(
        program
            .run(&["sync"], "")
            .await?
            .stderr
            .contains("LINKWARDEN_DATA_DIR")
    );
    assert_eq!(files(program.home()), Vec::<PathBuf>::new());
    Ok(())
}

#[tokio::test]
async fn the_store_answers_neither_a_revoked_token_nor_from_a_lost_collection() -> Result<()> {
    let notes = Notes::new(10, small_pages()).await?;
    let owner = notes.stand_in.account().await?;
    let secret = NewLink::titled("Salaries")
        .folder("Board")
        .article("<p>Payroll figures.</p>");
    owner.import(&[secret]).await?;
    let board = owner.collection("Board").await?;
    owner.share(board, &notes.account, Rights::READ).await?;
    notes
        .account
        .import(&vec![NewLink::titled("newer"); 8])
        .await?;
    let arguments = json!({"query": "payroll OR salarie", "in_content": true});
    assert_eq!(search(&notes.client, arguments.clone()).await["total"], 1);

    owner.edit_collection(board, json!({"members": []})).await?;
    for query in ["payroll", "salareis figure"] {
        let found = search(&notes.client, json!({"query": query, "in_content": true})).await;
        assert!(
            !found.to_string().to_lowercase().contains("salaries"),
            "{found}"
        );
    }
    notes.stand_in.revoke(&notes.account);
    assert!(
        notes
            .client
            .call("search_links", arguments)
            .await
            .error()
            .contains("token")
    );
    Ok(())
}

#[tokio::test]
async fn an_instance_before_2_13_is_never_asked_for_its_export() -> Result<()> {
    let notes = Notes::new(
        100,
        Options {
            version: Version(2, 11, 8),
            ..small_pages()
        },
    )
    .await?;
    assert_eq!(
        (almanacs(&notes.client).await, notes.exports()),
        (json!(100), 0)
    );
    Ok(())
}

#[tokio::test]
async fn a_link_that_linkwarden_fails_on_is_named_and_spoils_no_other() -> Result<()> {
    let notes = Notes::new(
        5,
        Options {
            list_route: false,
            ..Options::default()
        },
    )
    .await?;
    let broken = notes.ids[4];
    let fault = sandbox::Fault::Reply {
        status: 500,
        body: "Internal Server Error",
    };
    notes.stand_in.wire().inject(
        When::next()
            .of(&format!("GET /api/v1/links/{broken}"))
            .onwards(),
        fault,
    );

    let found = search(
        &notes.client,
        json!({"query": "almanac", "in_content": true}),
    )
    .await;
    assert_eq!(found["total"], 4);
    assert!(
        found["note"]
            .as_str()
            .unwrap()
            .contains(&format!("such as {broken}")),
        "{found}"
    );
    notes.stand_in.wire().heal();
    assert_eq!(almanacs(&notes.client).await, 5);
    Ok(())
}
