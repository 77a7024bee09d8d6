//! Each format that `import` reads, clean and as people really save it.

use anyhow::Result;
use sandbox::linkwarden::{Account, Instance, NewLink, Page, files};
use serde_json::{Value, json};

use super::scene::{fill, import, lines};
use crate::support::program;

/// Imports text in which `URL/` stands for the page server. Gives the links, and what was said.
async fn imported(instance: &Instance, name: &str, text: &str) -> Result<(Vec<String>, String)> {
    let account = instance.account().await?;
    let finished = import(
        &account,
        name,
        text.replace("URL/", &account.pages().url("")),
    )
    .await?;
    Ok((lines(&account).await?, finished.stderr))
}

#[tokio::test]
async fn a_browsers_file_keeps_nesting_dates_tags_and_notes() -> Result<()> {
    let html = r#"<!DOCTYPE NETSCAPE-Bookmark-file-1>
<TITLE>Bookmarks</TITLE><H1>Bookmarks</H1>
<DL><p>
  <DT><H3 ADD_DATE="1">Bar</H3>
  <DD>Of the folder
  <DL><p>
    <DT><A HREF="URL/a?x=1&copy=2" ADD_DATE="1586000000" TAGS="one,two words">Plain</A>
    <DD>A note
    <DT><H3>R&amp;D</H3>
    <DL><p>
      <DT><a href="URL/b" add_date="1586000000000000">Fish &amp; chips</a>
    </DL><p>
    <DT><A HREF="javascript:void(0)">Bookmarklet</A>
    <DT><H3>Empty</H3><DL><p></DL><p>
    <DT><A HREF="URL/a/?copy=2&x=1&utm_source=x">Twice</A>
  </DL><p>
  <DT><A HREF="URL/c" ADD_DATE="0">Loose</A>
</DL>"#;
    let (links, said) = imported(&Instance::start()?, "bookmarks.html", html).await?;
    assert_eq!(
        links,
        [
            "Bar | Plain | /a?x=1&copy=2 | A note | one+two words | 2020-04-04T11:33",
            "Bar/R&D | Fish & chips | /b |  |  | 2020-04-04T11:33",
            "Unorganized | Loose | /c |  |  | now",
        ]
    );
    assert!(
        said.starts_with("Line 13 (javascript:void(0)): It is a script"),
        "{said}"
    );
    Ok(())
}

#[tokio::test]
async fn every_spelling_of_a_table_gives_the_same_links() -> Result<()> {
    let instance = Instance::start()?;
    for table in [
        "url,title,note,folder,tags,created\nURL/a,\"A, 1\",Ñ,Work/Docs,\"x, y\",2024-02-01\nURL/b,B,,work,,2024-02-13\n",
        "\u{feff}My links\r\n\r\nTITLE; URL ;Notes;Collection;Tags;Date Added\r\nA, 1;URL/a;Ñ;Work / Docs;x|y;01/02/2024\r\n;;;;;\r\nB; URL/b ;;Work;;13/02/2024\r\n",
        "Link\tName\tComment\tCategory\tLabels\tDate\rURL/a\tA, 1\tÑ\tWork/Docs\t[\"x\",\"y\"]\t2/1/24\rURL/b\tB\t\tWork\t\tFeb 13, 2024\rURL/b\tB\t\tWork\t\t2/13/24",
        // Raindrop's.
        "id,title,note,excerpt,url,folder,tags,created,cover,highlights,favorite\n1,\"A, 1\",Ñ,Other,URL/a,Work / Docs,\"x, y\",2024-02-01T00:00:00.000Z,,,false\n2,B,,,URL/b,Work,,45335,,,false",
    ] {
        let (links, said) = imported(&instance, "links.csv", table).await?;
        let expected = [
            "Work | B | /b |  |  | 2024-02-13T00:00",
            "Work/Docs | A, 1 | /a | Ñ | x+y | 2024-02-01T00:00",
        ];
        assert_eq!(links, expected, "{table} {said}");
        let passed_over = "These columns are not imported where another of their kind has a value: \"excerpt\".\n";
        assert_eq!(
            said,
            if table.contains("excerpt") {
                passed_over
            } else {
                ""
            }
        );
    }
    let pocket = "title,url,Time Added,tags,status\nA,URL/a,1586000000,\"x, y|z\",unread\n";
    let (links, said) = imported(&instance, "part_000000.csv", pocket).await?;
    assert_eq!(
        links,
        ["Unorganized | A | /a |  | x, y+z | 2020-04-04T11:33"]
    );
    assert_eq!(said, "These columns are not imported: \"status\".\n");
    Ok(())
}

#[tokio::test]
async fn each_row_that_cannot_be_taken_is_named() -> Result<()> {
    let table = "url,title,saved\n\nURL/a,Good,\n,No address,\nnot a url,B,\nURL/c,C,soon\nURL/d,D,9999-01-01\nURL/e,E, and more,\nURL/f,F,,G\n";
    let (links, said) = imported(&Instance::start()?, "links.csv", table).await?;
    assert_eq!(links, ["Unorganized | Good | /a |  |  | now"]);
    for (line, cause) in [
        (4, "no URL"),
        (5, "not a URL"),
        (6, "\"soon\" cannot be read"),
        (7, "future"),
        (8, "cannot be read"),
        (9, "more cells"),
    ] {
        let names = |said: &str| said.starts_with(&format!("Line {line} ")) && said.contains(cause);
        assert!(said.lines().any(names), "{line} in {said}");
    }
    Ok(())
}

#[tokio::test]
async fn a_file_that_cannot_be_understood_changes_nothing_and_names_the_cause() -> Result<()> {
    let account = Instance::start()?.account().await?;
    let url = account.pages().url("a");
    let many = "x\n".repeat(200_001);
    for (name, content, cause) in [
        (
            "a.csv",
            format!("url,date\n{url},01/02/2024").into_bytes(),
            "--date-order",
        ),
        (
            "a.csv",
            format!("{url},Title").into_bytes(),
            "no header row",
        ),
        (
            "a.csv",
            format!("url,title\n{url},\"A\n{url}b,B").into_bytes(),
            "Line 2 opens a quotation",
        ),
        ("a.csv", b"url,title\nx,Caf\xe9".to_vec(), "UTF-8"),
        ("a.xlsx", b"PK\x03\x04".to_vec(), "save it as CSV"),
        ("a.json", b"[{\"url\": ".to_vec(), "line 1"),
        ("a.csv", b"url,title\nx,A\0".to_vec(), "NUL"),
        (
            "library.json",
            br#"{"format": "linkwarden-mcp backup", "version": 1, "made": "2024-01-01T00:00:00Z",
                "account": {"id": 1, "created": ""},
                "links": [{"id": "one"}],
                "tags": []}"#
                .to_vec(),
            "expected u32 at line 3",
        ),
        (
            "Bookmarks",
            br#"{"roots": {}}"#.to_vec(),
            "export the bookmarks as HTML",
        ),
        ("a.txt", b" \n".to_vec(), "empty"),
        ("a.txt", b"Dear diary".to_vec(), "no link"),
        ("a.txt", many.into_bytes(), "200,000"),
    ] {
        let refused = import(&account, name, content).await?;
        assert!(
            refused.code == Some(1) && refused.stderr.contains(cause),
            "{refused:?}"
        );
    }
    assert!(account.collections().await?.is_empty());

    let program = program(&account);
    let path = program.home().join("a.csv");
    std::fs::write(&path, format!("url,date\n{url},01/02/2024"))?;
    let arguments = [
        "import",
        &path.to_string_lossy(),
        "--date-order",
        "mdy",
        "--yes",
    ];
    program.run(&arguments, "").await?;
    assert_eq!(
        lines(&account).await?,
        ["Unorganized |  | /a |  |  | 2024-01-02T00:00"]
    );
    Ok(())
}

#[tokio::test]
async fn a_list_of_urls_gets_the_titles_of_its_pages() -> Result<()> {
    let instance = Instance::start()?;
    instance
        .pages()
        .add("a,1", Page::article("Fetched", "<p>Text</p>"));
    let list = "# To read\n URL/a,1 \n\n2. Given - <URL/b>\n- [Marked](URL/c_(x))\n";
    let (links, said) = imported(&instance, "list.txt", list).await?;
    let version = instance.account().await?.get("/config").await?["INSTANCE_VERSION"].take();
    // That release reads no title over plain HTTP.
    let title = if version == "v2.11.8" { "" } else { "Fetched" };
    let expected = [(title, "a,1"), ("Given", "b"), ("Marked", "c_(x)")];
    assert_eq!(
        links,
        expected.map(|(name, path)| format!("Unorganized | {name} | /{path} |  |  | now"))
    );
    assert_eq!(said, "");
    Ok(())
}

#[tokio::test]
async fn no_link_is_passed_over_in_silence() -> Result<()> {
    let instance = Instance::start()?;
    let list = "# Bookmarks\n## Work\nURL/a A\nLinks:\n- [x] [B](URL/b) - Good, as is [C](URL/c)\nURL/d,URL/e D\n";
    let (links, said) = imported(&instance, "list.md", list).await?;
    let found = links.iter().map(|line| line.split(" | ").nth(2).unwrap());
    assert_eq!(
        found.collect::<std::collections::BTreeSet<_>>(),
        ["/a", "/b", "/c", "/d", "/e"].into()
    );
    assert!(
        links.contains(&"Unorganized | B | /b | Good, as is |  | now".to_owned()),
        "{links:?}"
    );
    assert_eq!(said, "");

    let (links, said) = imported(&instance, "links.csv", "URL/a,A\nurl,title\nURL/b,B").await?;
    assert_eq!(links, ["Unorganized | B | /b |  |  | now"]);
    assert!(
        said.starts_with("Line 1 ") && said.contains("above the header"),
        "{said}"
    );
    Ok(())
}

#[tokio::test]
async fn tags_are_spelt_as_in_the_library_and_an_object_stands_for_its_name() -> Result<()> {
    let account = Instance::start()?.account().await?;
    account
        .post("/tags", json!({"tags": [{"label": "rust"}]}))
        .await?;
    let link = |path, tags| json!({"url": account.pages().url(path), "name": path, "collection": {"id": 7, "name": "Work"}, "tags": tags});
    let links = json!([
        link("a", json!([{"name": "RUST"}, "Go"])),
        link("b", json!("go"))
    ]);
    import(&account, "links.json", links.to_string()).await?;
    assert_eq!(
        lines(&account).await?,
        [
            "Work | a | /a |  | Go+rust | now",
            "Work | b | /b |  | Go | now"
        ]
    );
    Ok(())
}

#[tokio::test]
async fn a_pdf_is_uploaded_once() -> Result<()> {
    let account = Instance::start()?.account().await?;
    for text in ["First", "First", "Second"] {
        let finished = import(&account, "Paper.pdf", files::pdf(text)).await?;
        assert_eq!(finished.code, Some(0), "{finished:?}");
    }
    let mut large = files::pdf("Large");
    large.resize(11 << 20, b' ');
    let refused = import(&account, "Large.pdf", large).await?;
    assert!(
        refused.stderr.contains("upload limit of 10 MB"),
        "{refused:?}"
    );

    let links = account.links().await?;
    assert_eq!(
        links.iter().map(|link| &link.name).collect::<Vec<_>>(),
        ["Paper"; 2]
    );
    let path = format!("/archives/{}?format=2", links[1].id);
    assert_eq!(
        account.request("GET", &path, Value::Null).await?.body,
        files::pdf("Second")
    );
    Ok(())
}

async fn export(account: &Account, format: &str) -> Result<String> {
    let arguments = ["call", "export_links", "--format", format];
    Ok(program(account).run(&arguments, "").await?.stdout)
}

#[tokio::test]
async fn our_exports_come_back() -> Result<()> {
    let instance = Instance::start()?;
    let source = instance.account().await?;
    let marked = NewLink::titled("=A & [b](c) \\")
        .url("/a?x=1&copy=2")
        .description("'-1 \"two\"");
    let marked = marked
        .folder("R&D/Docs")
        .tags(["@x", "y z"])
        .saved(2021, 5, 6);
    let marked = source.link(marked).await?;
    let highlight = json!({"linkId": marked, "startOffset": 0, "endOffset": 5, "text": "tides", "color": "red"});
    source.post("/highlights", highlight).await?;
    for format in ["markdown", "html", "csv", "json"] {
        let target = instance.account().await?;
        let finished = import(&target, "export", export(&source, format).await?).await?;
        // Markdown has only the day.
        let time = if format == "markdown" {
            "00:00"
        } else {
            "12:00"
        };
        assert_eq!(
            lines(&target).await?,
            [lines(&source).await?[0].replace("12:00", time)],
            "{format} {finished:?}"
        );
        assert_eq!(finished.stdout.contains("1 highlight"), format == "json");
    }
    Ok(())
}

#[tokio::test]
async fn linkwardens_export_comes_back_with_its_nesting_and_whole_notes() -> Result<()> {
    let instance = Instance::start()?;
    let (source, target) = (instance.account().await?, instance.account().await?);
    fill(&source, &instance.account().await?).await?;
    let finished = import(
        &target,
        "backup.json",
        source.get("/migration").await?.to_string(),
    )
    .await?;
    assert!(finished.stderr.contains("It has no URL"), "{finished:?}");
    let mut expected = lines(&source).await?;
    // The upload is not in the file, and a URL is taken once.
    expected.retain(|line| !line.starts_with("Unorganized"));
    let found = lines(&target).await?;
    assert_eq!(found.len(), expected.len() - 1);
    assert!(
        found.iter().all(|line| expected.contains(line)),
        "{found:?}"
    );
    assert_eq!(target.get("/rss").await?[0]["name"], "News");
    Ok(())
}
