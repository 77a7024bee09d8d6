//! The helpers that seed an account and read it back, on the stand-in or the real Linkwarden.

use anyhow::Result;
use sandbox::linkwarden::{Instance, NewLink, Rights, files};
use serde_json::{Value, json};

#[tokio::test]
async fn a_seeded_link_reads_back_and_an_edit_keeps_the_rest() -> Result<()> {
    let account = Instance::start()?.account().await?;
    let new = NewLink::titled("Tides")
        .description("Tables")
        .tags(["sea", "maths"])
        .folder("Work/Docs")
        .pinned();
    let id = account.link(new).await?;
    account.edit_link(id, json!({ "icon": "star" })).await?;
    let link = account.read_link(id).await?;
    assert_eq!(
        (&*link.name, &*link.description, link.pinned),
        ("Tides", "Tables", true)
    );
    assert_eq!(
        (link.tags.join(" "), &link.row["icon"]),
        ("maths sea".to_owned(), &json!("star"))
    );
    assert_eq!(
        account.read_collection(link.collection_id).await?.path,
        "Work/Docs"
    );
    assert_eq!(account.tag("sea").await?.links, 1);
    Ok(())
}

#[tokio::test]
async fn imported_links_keep_their_order_dates_and_folders() -> Result<()> {
    let account = Instance::start()?.account().await?;
    account.link(NewLink::titled("Earlier")).await?;
    let folders = ["Work/Docs", "Home/Docs"];
    let new = |n: usize| {
        NewLink::titled(format!("Link {n}"))
            .description("Old")
            .tags(["a b"])
            .folder(folders[n % 2])
    };
    let mut links: Vec<_> = (0..60).map(|n| new(n).saved(2020, 4, 1)).collect();
    links.push(new(60).pinned());
    let ids = account.import(&links).await?;
    let saved = account.links().await?;
    assert_eq!(
        saved.iter().skip(1).map(|link| link.id).collect::<Vec<_>>(),
        ids
    );
    assert_eq!(saved[1].row["importDate"], "2020-04-01T12:00:00.000Z");
    assert_eq!(
        (&*saved[61].name, &*saved[61].description, saved[61].pinned),
        ("Link 60", "Old", true)
    );
    let counts: Vec<_> = account
        .collections()
        .await?
        .iter()
        .map(|found| format!("{} {}", found.path, found.links))
        .collect();
    assert_eq!(
        counts,
        [
            "Unorganized 1",
            "Work 0",
            "Work/Docs 31",
            "Home 0",
            "Home/Docs 30"
        ]
    );
    assert_eq!(account.tag("a b").await?.links, 61);
    Ok(())
}

#[tokio::test]
async fn a_member_can_open_and_pin_a_shared_link() -> Result<()> {
    let owner = Instance::start()?.account().await?;
    let member = owner.instance().account().await?;
    let shared = owner.collection("Shared").await?;
    let id = owner
        .link(NewLink::titled("Tides").collection(shared))
        .await?;
    assert!(member.read_link(id).await.is_err());
    owner.share(shared, &member, Rights::READ).await?;
    let before = owner.read_link(id).await?;
    member.pin(id).await?;
    assert!(member.read_link(id).await?.pinned);
    assert_eq!(owner.read_link(id).await?.row, before.row);
    assert_eq!(
        owner.read_collection(shared).await?.members,
        [(member.id, Rights::READ)]
    );
    Ok(())
}

#[tokio::test]
async fn uploads_come_back_unchanged() -> Result<()> {
    let account = Instance::start()?.account().await?;
    let uploads = [
        ("image/png", files::PNG.to_vec()),
        ("image/jpeg", files::JPEG.to_vec()),
        ("application/pdf", files::pdf("Bees")),
    ];
    for (format, (content_type, file)) in uploads.into_iter().enumerate() {
        let id = account.upload(content_type, file.clone()).await?;
        let download = account
            .request(
                "GET",
                &format!("/archives/{id}?format={format}"),
                Value::Null,
            )
            .await?;
        assert_eq!(
            (download.content_type.as_deref(), download.body.to_vec()),
            (Some(content_type), file)
        );
        assert_eq!(account.read_link(id).await?.url, None);
    }
    Ok(())
}

#[tokio::test]
async fn a_real_service_is_never_given_a_foreign_url() -> Result<()> {
    let stand_in = sandbox::linkwarden::StandIn::start(Default::default())?;
    let taken_for_real = Instance::at(stand_in.url())?.account().await?;
    let refusal = taken_for_real
        .link(NewLink::titled("Away").url("https://example.com/"))
        .await
        .unwrap_err();
    assert!(refusal.to_string().contains("page server"));
    assert!(taken_for_real.links().await?.is_empty());
    Ok(())
}

#[tokio::test]
async fn the_worker_takes_an_articles_title_only_from_a_lone_heading() -> Result<()> {
    let account = sandbox::linkwarden::StandIn::start(Default::default())?
        .account()
        .await?;
    for (html, title, text) in [
        ("<p>A &amp; b</p>", "", "A & b"),
        ("<h1>Tide tables</h1><p>Waves</p>", "Tide tables", "Waves"),
    ] {
        let id = account.link(NewLink::titled("Page").article(html)).await?;
        account.archive(id).await?;
        let readable = account.get(&format!("/archives/{id}?format=3")).await?;
        assert_eq!(
            (&readable["title"], &readable["textContent"]),
            (&json!(title), &json!(text))
        );
    }
    Ok(())
}
