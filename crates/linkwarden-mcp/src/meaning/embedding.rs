//! What of a link the model reads.

use std::{ops::Range, sync::Arc};

use rayon::prelude::*;
use rten::ThreadPool;
use sha2::{Digest, Sha256};

use super::{
    files::ModelError,
    model::{Model, mean},
    passages::{head, split},
};
use crate::ranking::dot;

/// Every passage is read after the title, which says what "it" and "the method" refer to.
const TITLE_BYTES: usize = 200;
/// About 2 MB of English, and half a minute's work.
const MOST_PASSAGES: usize = 2_000;
/// About as much as a result shows of a text.
const SHOWN_TOKENS: usize = 60;

#[derive(Debug, Clone, Default)]
pub(super) struct Document {
    pub title: String,
    pub description: String,
    /// The article, or the PDF's text.
    pub text: String,
}

#[derive(Debug, Clone)]
pub(super) struct Passage {
    /// Where it is in [`Document::text`], if it is there.
    pub bytes: Option<Range<usize>>,
    pub vector: Vec<f32>,
}

/// The bytes of the few sentences of a passage that are nearest to a question.
pub(super) fn nearest_part(model: &Model, question: &[f32], passage: &str) -> Option<Range<usize>> {
    let parts: Vec<_> = split(passage, SHOWN_TOKENS, |_| 0).collect();
    let scored = parts.into_par_iter().filter_map(|bytes| {
        let part = format!("{}{}", model.passage_prompt, passage.get(bytes.clone())?);
        Some((
            dot(question, &model.embed(&part, &model.questions).ok()?),
            bytes,
        ))
    });
    let nearest = model
        .questions
        .run(|| scored.max_by(|a, b| a.0.total_cmp(&b.0)));
    nearest.map(|(_, bytes)| bytes)
}

impl Document {
    pub fn digest(&self) -> Vec<u8> {
        let parts = [&self.title, &self.description, &self.text];
        let add = |digest: Sha256, part| digest.chain_update(part).chain_update([0xff]);
        parts
            .into_iter()
            .fold(Sha256::new(), add)
            .finalize()
            .to_vec()
    }

    /// The first passage stands for the whole link. A link without any text has none.
    pub fn embed(
        &self,
        model: &Model,
        threads: &Arc<ThreadPool>,
    ) -> Result<Vec<Passage>, ModelError> {
        let prompt = &model.passage_prompt;
        let title = head(self.title.trim(), TITLE_BYTES);
        let input = |piece: &str| format!("{prompt}{title}\n{piece}");
        let count = |piece: &str| model.count_tokens(&input(piece));

        let (mut passages, mut lengths) = (Vec::new(), Vec::new());
        for (text, is_text) in [(&self.description, false), (&self.text, true)] {
            for bytes in split(text, model.most_tokens, count).take(MOST_PASSAGES) {
                let piece = text.get(bytes.clone()).unwrap_or_default();
                lengths.push(piece.len() as f32);
                passages.push(Passage {
                    vector: model.embed(&input(piece), threads)?,
                    bytes: is_text.then_some(bytes),
                });
            }
        }
        let vector = match passages.len() {
            0 if !title.is_empty() => model.embed(&format!("{prompt}{}", self.title), threads)?,
            0 | 1 => return Ok(passages),
            _ => mean(passages.iter().map(|passage| &*passage.vector).zip(lengths)),
        };
        passages.insert(
            0,
            Passage {
                bytes: None,
                vector,
            },
        );
        Ok(passages)
    }
}
