//! From a text to its vector.

use std::sync::Arc;

use rten::{ModelOptions, NodeId, RunOptions, ThreadPool};
use rten_tensor::{AsView, Layout, NdTensor, Tensor};
use serde_json::Value;
use tokenizers::{EncodeOptions, Tokenizer, TruncationParams};

use super::files::{self, Files, ModelError};

/// Time grows faster than length, and one vector says less about each part of a longer passage.
const MOST_TOKENS: usize = 256;
/// A question is too small to share among more.
const QUESTION_THREADS: usize = 4;

pub(super) struct Model {
    network: rten::Model,
    tokenizer: Tokenizer,
    output: NodeId,
    /// The first token stands for the text, and not the mean of all.
    pools_first: bool,
    query_prompt: String,
    /// What the model was trained to see before a text that is searched.
    pub passage_prompt: String,
    pub most_tokens: usize,
    pub dimensions: usize,
    pub digest: String,
    /// Questions have threads of their own, so that they never queue behind articles.
    pub questions: Arc<ThreadPool>,
}

impl Model {
    pub fn new(mut files: Files) -> Result<Self, ModelError> {
        let mut needed = |paths: &[&str]| {
            let lacking = || ModelError::Unusable(format!("it has no {}", paths.join(" or ")));
            files.take(paths).ok_or_else(lacking)
        };
        let (network, tokenizer) = (needed(files::NETWORK)?, needed(files::TOKENIZER)?);
        // Packing the weights takes longer than running a short text through them.
        let load = |bytes| {
            ModelOptions::with_all_ops()
                .prepack_weights(true)
                .load(bytes)
        };
        let (network, tokenizer) = rayon::join(
            || load(network).map_err(|error| format!("its ONNX file: {error}")),
            || tokenizers::from_bytes(tokenizer).map_err(|error| format!("its tokenizer: {error}")),
        );
        let network = network.map_err(ModelError::Unusable)?;
        let output = (network.find_node("sentence_embedding"))
            .or_else(|| network.output_ids().first().copied());

        let setting = |paths, pointers: &[&str]| {
            let json = files.get(paths).map(serde_json::from_slice::<Value>);
            let json = json.transpose().map_err(ModelError::unusable)?;
            let found = pointers.iter().find_map(|at| json.as_ref()?.pointer(at));
            Ok(found.cloned().unwrap_or_default())
        };
        let text = |value: Value| value.as_str().unwrap_or_default().to_owned();
        let length = setting(files::LENGTH, &["/max_seq_length"])?.as_u64();
        let passage_prompts = ["/prompts/passage", "/prompts/document"];
        let mut model = Self {
            network,
            tokenizer: tokenizer.map_err(ModelError::Unusable)?,
            output: output.ok_or_else(|| ModelError::unusable("it has no output"))?,
            pools_first: setting(files::POOLING, &["/pooling_mode_cls_token"])? == true,
            query_prompt: text(setting(files::PROMPTS, &["/prompts/query"])?),
            passage_prompt: text(setting(files::PROMPTS, &passage_prompts)?),
            most_tokens: length.map_or(MOST_TOKENS, |n| (n as usize).clamp(32, MOST_TOKENS)),
            dimensions: 0,
            digest: files.digest,
            questions: Arc::new(ThreadPool::with_num_threads(
                rayon::current_num_threads().min(QUESTION_THREADS),
            )),
        };
        // This also shows now, and not in the middle of a call, whether the network runs.
        model.dimensions = model.embed_question("a")?.len();
        Ok(model)
    }

    pub fn embed_question(&self, question: &str) -> Result<Vec<f32>, ModelError> {
        self.embed(&format!("{}{question}", self.query_prompt), &self.questions)
    }

    pub fn count_tokens(&self, text: &str) -> usize {
        let tokens = self.tokens(text, EncodeOptions::default().without_truncation());
        tokens.map_or(0, |tokens| tokens.len())
    }

    /// The vector, of length one, of the text's first [`Self::most_tokens`].
    ///
    /// Texts are never batched: a quantised network scales a batch as a whole, so a text's vector
    /// would depend on its neighbours.
    pub fn embed(&self, text: &str, threads: &Arc<ThreadPool>) -> Result<Vec<f32>, ModelError> {
        let limit = TruncationParams::new(self.most_tokens);
        let tokens = self.tokens(text, EncodeOptions::default().with_truncation(limit))?;
        let inputs = self.network.input_ids().iter().map(|&node| {
            let row = match self.network.node_info(node).and_then(|info| info.name()) {
                Some("input_ids") => tokens.clone(),
                Some("attention_mask") => vec![1; tokens.len()],
                _ => vec![0; tokens.len()],
            };
            (node, NdTensor::from_data([1, row.len()], row).into())
        });
        let options = RunOptions::default().with_thread_pool(Some(Arc::clone(threads)));
        let [output] = (self.network)
            .run_n(inputs.collect(), [self.output], Some(options))
            .map_err(ModelError::unusable)?;
        let output = Tensor::<f32>::try_from(output).map_err(ModelError::unusable)?;

        // One row for each token, or one for all if the network does its own pooling.
        let width = output.shape().last().copied().unwrap_or(0).max(1);
        let values = output.to_vec();
        let rows = if self.pools_first { 1 } else { usize::MAX };
        Ok(mean(values.chunks(width).take(rows).map(|row| (row, 1.0))))
    }

    fn tokens(&self, text: &str, options: EncodeOptions) -> Result<Vec<i32>, ModelError> {
        // A page that mentions `[SEP]` or `</s>` means those characters.
        let options = options.without_padding().with_encode_special_tokens(true);
        let encodings = self.tokenizer.encode(text, &options).wait();
        let encodings = encodings.map_err(ModelError::unusable)?;
        let ids = encodings.iter().flat_map(|encoding| encoding.ids());
        Ok(ids.map(|id| id.cast_signed()).collect())
    }
}

/// The direction of a weighted sum of vectors.
pub(super) fn mean<'a>(vectors: impl Iterator<Item = (&'a [f32], f32)>) -> Vec<f32> {
    let mut sum = Vec::new();
    for (vector, weight) in vectors {
        sum.resize(vector.len(), 0.0);
        for (sum, value) in sum.iter_mut().zip(vector) {
            *sum += weight * value;
        }
    }
    unit(sum)
}

/// Scales a vector to length one.
pub(super) fn unit(mut vector: Vec<f32>) -> Vec<f32> {
    let length = crate::ranking::dot(&vector, &vector)
        .sqrt()
        .max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|value| *value /= length);
    vector
}
