//! Images, and files that are damaged or hostile.

use std::io::Cursor;

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use image::{GrayImage, ImageFormat};
use sandbox::linkwarden::{Instance, files};
use serde_json::json;

use crate::support::{account_since, client};

const HELLO: &str = "BT /F1 12 Tf 72 720 Td (Hello) Tj ET";

/// A PDF whose two bytes of content grow 64-fold at each of six steps, to over 100 GB.
fn bomb() -> String {
    // Each step ends with the mark 80, which the steps before it must pass on as a literal.
    let ends = (1..6).fold("80".to_owned(), |inner, _| {
        format!("{:02x}{inner}80", inner.len() / 2 - 1)
    });
    let filters = format!("/Filter [/ASCIIHexDecode{}]", " /RunLengthDecode".repeat(6));
    pdf(&[(&filters, &format!("8181{ends}>"))])
}

/// A PDF with a page for each stream, given as its extra entries and its content.
fn pdf(streams: &[(&str, &str)]) -> String {
    let (mut kids, mut objects) = (String::new(), String::new());
    for (page, (entries, content)) in (3..).step_by(2).zip(streams) {
        let (stream, length) = (page + 1, content.len());
        kids += &format!("{page} 0 R ");
        objects += &format!(
            "{page} 0 obj << /Type /Page /Parent 2 0 R /Contents {stream} 0 R >> endobj\n\
             {stream} 0 obj << /Length {length} {entries} >>\nstream\n{content}\nendstream endobj\n"
        );
    }
    format!(
        "%PDF-1.4\n1 0 obj << /Type /Catalog /Pages 2 0 R >> endobj\n\
         2 0 obj << /Type /Pages /Kids [{kids}] /Count {} /MediaBox [0 0 612 792] \
         /Resources << /Font << /F1 << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >> >> endobj\n\
         {objects}trailer << /Root 1 0 R >>\n%%EOF\n",
        streams.len()
    )
}

#[tokio::test]
async fn a_bad_pdf_costs_one_call_that_names_the_cause() -> Result<()> {
    let account = Instance::start()?.account().await?;
    let client = client(&account).await?;
    let read = async |file: String| {
        let id = account.upload("application/pdf", file).await.unwrap();
        client
            .call("get_link_content", json!({"link_id": id}))
            .await
    };
    let key = "ab".repeat(32);
    let password = format!(
        "/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O <{key}> /U <{key}> >>"
    );
    let encrypted =
        String::from_utf8(files::pdf("Secret"))?.replace("/Root", &format!("{password} /Root"));
    for (file, cause) in [
        ("%PDF-1.4 and no more".to_owned(), "damaged"),
        (encrypted, "password"),
        (pdf(&[("", "0 0 99 99 re f")]), "scan"),
        (bomb(), "too much memory"),
    ] {
        let error = read(file).await.error();
        assert!(
            error.contains(cause) && !error.contains("represerve"),
            "{cause}: {error}"
        );
    }
    assert_eq!(
        read(pdf(&[("", HELLO)])).await.ok().body(),
        "[Page 1]\nHello"
    );
    assert!(
        client
            .process()
            .peak_memory()
            .is_none_or(|bytes| bytes < 150 << 20)
    );
    Ok(())
}

#[tokio::test]
async fn a_pdf_says_which_pages_it_lacks() -> Result<()> {
    let account = Instance::start()?.account().await?;
    let layout = "BT /F1 10 Tf 12 TL 72 720 Td [(ker) 20 (ned) -300 (gap)] TJ (next line) ' 0 -40 Td (new part) Tj ET";
    let pages = [
        ("", layout),
        ("/Filter /ASCIIHexDecode", "not hex"),
        ("", ""),
    ];
    let id = account.upload("application/pdf", pdf(&pages)).await?;
    let read = client(&account)
        .await?
        .call("get_link_content", json!({"link_id": id}))
        .await
        .ok();
    assert!(
        read.body().starts_with(
            "[Page 1]\nkerned gap\nnext line\n\nnew part\n\n[Page 2, not read in full]"
        ),
        "{}",
        read.text
    );
    assert_eq!(
        read.header("incomplete"),
        Some("damaged content on page 2; no text (blank or scanned) on page 3")
    );
    Ok(())
}

#[tokio::test]
async fn a_pdf_is_read_from_a_page_and_each_passage_names_its_page() -> Result<()> {
    let account = Instance::start()?.account().await?;
    let contents = ["High tide", "The tide turns at", "noon each day"]
        .map(|words| HELLO.replace("Hello", words));
    let pages = contents.each_ref().map(|content| ("", content.as_str()));
    let id = account.upload("application/pdf", pdf(&pages)).await?;
    let client = client(&account).await?;
    let read = async |mut arguments: serde_json::Value| {
        arguments["link_id"] = json!(id);
        client.call("get_link_content", arguments).await
    };

    assert_eq!(
        read(json!({"find": "tide"})).await.ok().body(),
        "[page 1, offset 0]\n[Page 1]\nHigh tide\n\n[page 2, offset 20]\n[Page 2]\nThe tide turns at"
    );
    let across = read(json!({"find": "turns at noon"})).await.ok();
    assert!(
        across.body().starts_with("[pages 2-3, offset 20]"),
        "{}",
        across.text
    );
    let later = read(json!({"find": "tide", "page": 2})).await.ok();
    assert!(later.body().starts_with("[page 2,"), "{}", later.text);

    let last = read(json!({"page": 3, "offset": 0})).await.ok();
    assert_eq!(
        (last.header("pages"), last.body()),
        (Some("3"), "[Page 3]\nnoon each day")
    );
    let within = read(json!({"page": 2, "offset": 33, "max_chars": 4}))
        .await
        .ok();
    assert_eq!(
        (within.header("starts_on_page"), within.body()),
        (Some("2"), "tide")
    );
    assert!(
        read(json!({"page": 0}))
            .await
            .ok()
            .body()
            .starts_with("[Page 1]")
    );
    assert!(
        read(json!({"page": 4}))
            .await
            .error()
            .contains("ends on page 3")
    );
    Ok(())
}

#[tokio::test]
async fn very_deep_html_still_gives_its_words() -> Result<()> {
    let account = account_since(12).await?;
    let id = account
        .upload("text/html", format!("{}bottom", "<span>".repeat(50_000)))
        .await?;
    let read = client(&account)
        .await?
        .call("get_link_content", json!({"link_id": id}))
        .await;
    assert_eq!(read.ok().body(), "bottom");
    Ok(())
}

#[tokio::test]
async fn an_image_comes_whole_or_in_bands() -> Result<()> {
    let account = Instance::start()?.account().await?;
    let client = client(&account).await?;
    let show = |id, offset| {
        client.call(
            "get_link_content",
            json!({"link_id": id, "format": "image", "offset": offset}),
        )
    };

    for (media_type, file) in [("image/png", files::PNG), ("image/jpeg", files::JPEG)] {
        let shown = show(account.upload(media_type, file).await?, 0).await.ok();
        assert_eq!(
            shown.image,
            Some((media_type.to_owned(), BASE64_STANDARD.encode(file)))
        );
    }

    let mut tall = Cursor::new(Vec::new());
    // Linkwarden scales it to 1,000 pixels wide for its preview, which a thin strip would make huge.
    GrayImage::new(400, 2_500).write_to(&mut tall, ImageFormat::Png)?;
    let id = account.upload("image/png", tall.into_inner()).await?;
    for (offset, rows, has_more) in [(0, 2_000, true), (2_000, 500, false)] {
        let band = show(id, offset).await.ok();
        assert_eq!(
            band.header("truncated")
                .is_some_and(|notice| notice.contains("offset=2000")),
            has_more
        );
        assert_eq!(
            image::load_from_memory(&BASE64_STANDARD.decode(band.image.unwrap().1)?)?.height(),
            rows
        );
    }
    assert!(show(id, 2_500).await.error().contains("`offset`"));

    let text_only = account
        .upload("application/pdf", files::pdf("Text"))
        .await?;
    assert!(show(text_only, 0).await.error().contains("no screenshot"));
    Ok(())
}
