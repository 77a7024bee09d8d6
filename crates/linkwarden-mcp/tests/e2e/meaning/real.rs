//! The models that the manual recommends, from Hugging Face.

use anyhow::Result;
use sandbox::linkwarden::NewLink;

use super::support::{library, settled, sync, titles};
use crate::support::program;

/// Each question must find the link with that title first.
async fn assert_first(model: &str, cases: &[(&str, &str)]) -> Result<()> {
    let filler =
        "<p>The committee met again, approved the minutes and discussed the budget.</p>".repeat(60);
    let late = "<p>Our sourdough starter had died. We revived it with rye flour and warm water, fed it \
                twice a day, and after a week the dough rose again and the loaves came out well.</p>";
    let links = [
        NewLink::titled("Notes of the year").article(&format!("{filler}{late}")),
        NewLink::titled("House-training a puppy"),
        NewLink::titled("Choosing a used sedan"),
        NewLink::titled("Filing a tax return"),
        NewLink::titled("Observing Saturn's rings"),
    ];
    let (account, _) = library(&links).await?;
    let mut program = program(&account).env("LINKWARDEN_MODEL", model);
    for name in [
        "HF_ENDPOINT",
        "HTTPS_PROXY",
        "SSL_CERT_FILE",
        "SSL_CERT_DIR",
    ] {
        if let Ok(value) = std::env::var(name) {
            program = program.env(name, value);
        }
    }
    sync(&program).await?;
    let client = program.start().await?;
    for (question, title) in cases {
        let answer = settled(&client, question).await;
        assert_eq!(titles(&answer)[0], *title, "{question}");
    }
    Ok(())
}

#[tokio::test]
#[ignore = "downloads 24 MB"]
async fn the_default_model_finds_links_that_share_no_word_with_the_question() -> Result<()> {
    let cases = [
        ("my dog pees indoors", "House-training a puppy"),
        ("second-hand car", "Choosing a used sedan"),
        ("telescope for planets", "Observing Saturn's rings"),
        ("baking bread", "Notes of the year"),
    ];
    assert_first("default", &cases).await
}

#[tokio::test]
#[ignore = "downloads 128 MB"]
async fn a_multilingual_model_finds_links_in_another_language() -> Result<()> {
    let cases = [
        ("Welpen erziehen", "House-training a puppy"),
        ("二手车", "Choosing a used sedan"),
        ("налоговая декларация", "Filing a tax return"),
    ];
    let model = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
    assert_first(model, &cases).await
}
