//! The public test collections, and libraries made of them.

use std::{fs, io::BufReader, path::Path};

use anyhow::{Context, Result, ensure};
use flate2::read::GzDecoder;
use serde::{Deserialize, de::DeserializeOwned};

const ARTICLE_BYTES: usize = 18_000;

/// A link to seed.
#[derive(Clone, Default, Deserialize)]
pub(super) struct Link {
    pub(super) title: String,
    /// Only its part after the scheme is used, as a path on loopback.
    pub(super) url: String,
    pub(super) description: String,
    pub(super) collection: String,
    pub(super) tags: Vec<String>,
    #[serde(default)]
    pub(super) article: String,
}

#[derive(Deserialize)]
pub(super) struct Cranfield {
    pub(super) documents: Vec<Abstract>,
    pub(super) questions: Vec<Question>,
}

#[derive(Deserialize)]
pub(super) struct Abstract {
    pub(super) id: u32,
    title: String,
    text: String,
}

#[derive(Deserialize)]
pub(super) struct Question {
    pub(super) text: String,
    pub(super) relevant: Vec<u32>,
}

pub(super) struct Collections {
    pub(super) cranfield: Cranfield,
    pub(super) selfhosted: Vec<Link>,
}

impl Collections {
    pub(super) fn read(folder: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Selfhosted {
            links: Vec<Link>,
        }
        Ok(Self {
            cranfield: read(&folder.join("cranfield.json.gz"))?,
            selfhosted: read::<Selfhosted>(&folder.join("selfhosted.json.gz"))?.links,
        })
    }

    pub(super) fn abstracts(&self) -> Vec<Link> {
        let link = |document: &Abstract| Link {
            title: document.title.clone(),
            url: format!("paper/{}", document.id),
            collection: "Papers".to_owned(),
            article: document.text.clone(),
            ..Link::default()
        };
        self.cranfield.documents.iter().map(link).collect()
    }

    /// Articles of 18 KB, cut one after another from the texts, which are used again if they run
    /// out. Descriptions, collections and tags are those of the selfhosted links, in turn.
    pub(super) fn articles(&self, count: usize, folder: Option<&Path>) -> Result<Vec<Link>> {
        let mut texts = Vec::new();
        if let Some(folder) = folder {
            let mut paths = Vec::new();
            for entry in fs::read_dir(folder)? {
                paths.push(entry?.path());
            }
            paths.sort();
            for path in paths {
                texts.push(fs::read_to_string(path)?);
            }
        } else {
            let documents = self.cranfield.documents.iter();
            texts.extend(documents.map(|paper| format!("{}\n{}", paper.title, paper.text)));
        }
        ensure!(
            texts.iter().any(|text| !text.is_empty()),
            "there is no text"
        );

        let mut words = texts.iter().cycle().flat_map(|text| {
            let title = text.lines().next().unwrap_or_default();
            text.split_inclusive(' ').map(move |word| (title, word))
        });
        let link = |(number, model): (usize, &Link)| {
            let mut link = Link {
                title: String::new(),
                url: format!("article/{number}"),
                ..model.clone()
            };
            while link.article.len() < ARTICLE_BYTES
                && let Some((title, word)) = words.next()
            {
                if link.title.is_empty() {
                    link.title = title.chars().take(200).collect();
                }
                link.article.push_str(word);
            }
            link
        };
        let models = self.selfhosted.iter().cycle().take(count);
        Ok(models.enumerate().map(link).collect())
    }
}

/// Each query of `half_remembered.tsv`, after the title of the link that it seeks.
pub(super) fn half_remembered() -> impl Iterator<Item = (&'static str, &'static str)> {
    (include_str!("half_remembered.tsv").lines()).filter_map(|line| line.split_once('\t'))
}

fn read<T: DeserializeOwned>(path: &Path) -> Result<T> {
    let context = || format!("reading {}", path.display());
    let file = fs::File::open(path).with_context(context)?;
    serde_json::from_reader(BufReader::new(GzDecoder::new(file))).with_context(context)
}
