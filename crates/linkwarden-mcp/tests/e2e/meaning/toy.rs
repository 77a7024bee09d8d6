//! A model small enough to write here, and a stand-in for Hugging Face that serves it.

use std::{
    collections::HashMap,
    fs,
    path::Path,
    sync::{Arc, Mutex},
};

use anyhow::Result;
use axum::{
    Router,
    extract::Request,
    http::StatusCode,
    response::{IntoResponse, Redirect},
};
use serde_json::{Map, json};
use tokio::{net::TcpListener, sync::watch};

/// Each is one dimension. Any other word has a vector of zeros.
const TOPICS: [&[&str]; 4] = [
    &["car", "automobile", "sedan"],
    &["dog", "puppy", "hound"],
    &["bread", "loaf", "sourdough"],
    &["weather", "rain", "storm"],
];

fn files() -> HashMap<&'static str, Vec<u8>> {
    let mut words = vec![("[UNK]", None)];
    for (topic, synonyms) in TOPICS.iter().enumerate() {
        words.extend(synonyms.iter().map(|&word| (word, Some(topic))));
    }
    let vocabulary: Map<_, _> = (words.iter().zip(0..))
        .map(|((word, _), id)| (word.to_string(), json!(id)))
        .collect();
    let tokenizer = json!({
        "version": "1.0", "added_tokens": [], "truncation": null, "padding": null,
        "normalizer": {"type": "Lowercase"}, "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": null, "decoder": null,
        "model": {
            "type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##",
            "max_input_chars_per_word": 100, "vocab": vocabulary,
        },
    });
    let rows = words.iter().flat_map(|&(_, topic)| {
        (0..TOPICS.len()).flat_map(move |column| f32::from(topic == Some(column)).to_le_bytes())
    });
    HashMap::from([
        ("tokenizer.json", tokenizer.to_string().into_bytes()),
        (
            "onnx/model.onnx",
            lookup_network(words.len(), rows.collect()),
        ),
    ])
}

/// An ONNX file whose one node gives each token its row of a table. The numbers are onnx.proto's.
fn lookup_network(words: usize, table: Vec<u8>) -> Vec<u8> {
    let node = [
        bytes(1, "table"),
        bytes(1, "input_ids"),
        bytes(2, "out"),
        bytes(4, "Gather"),
    ];
    let (shape, floats) = ([number(1, words), number(1, TOPICS.len())], number(2, 1));
    let table = [shape.concat(), floats, bytes(8, "table"), bytes(9, table)];
    let graph = [
        bytes(1, node.concat()),
        bytes(5, table.concat()),
        bytes(11, bytes(1, "input_ids")),
        bytes(12, bytes(1, "out")),
    ];
    [
        number(1, 8),
        bytes(7, graph.concat()),
        bytes(8, number(2, 14)),
    ]
    .concat()
}

fn number(field: usize, value: usize) -> Vec<u8> {
    [varint(field << 3), varint(value)].concat()
}

fn bytes(field: usize, value: impl AsRef<[u8]>) -> Vec<u8> {
    let value = value.as_ref();
    [&varint(field << 3 | 2), &varint(value.len()), value].concat()
}

fn varint(value: usize) -> Vec<u8> {
    match value >> 7 {
        0 => vec![value as u8],
        rest => [vec![value as u8 | 0x80], varint(rest)].concat(),
    }
}

/// Writes the model into `folder`, and gives that as the variable's value.
pub fn write(folder: &Path) -> Result<String> {
    fs::create_dir_all(folder.join("onnx"))?;
    for (path, bytes) in files() {
        fs::write(folder.join(path), bytes)?;
    }
    Ok(folder.display().to_string())
}

/// Serves the model under any name, by way of a redirect as Hugging Face does.
pub struct Hub {
    pub url: String,
    /// While it is false, no request is answered.
    pub is_open: watch::Sender<bool>,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Hub {
    pub async fn start() -> Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let hub = Self {
            url: format!("http://{}", listener.local_addr()?),
            is_open: watch::Sender::new(true),
            requests: Arc::default(),
        };
        let (requests, mut is_open) = (Arc::clone(&hub.requests), hub.is_open.subscribe());
        let answer = move |request: Request| async move {
            let path = request.uri().path().to_owned();
            (requests.lock().unwrap()).push(format!("{path} {:?}", request.headers()));
            drop(is_open.wait_for(|&is_open| is_open).await);
            if let Some(file) = path.strip_prefix("/file/") {
                let file = files().remove(file.replace("_quantized", "").as_str());
                return file.ok_or(StatusCode::NOT_FOUND).into_response();
            }
            let file = path.splitn(6, '/').last().unwrap();
            Redirect::temporary(&format!("/file/{file}")).into_response()
        };
        tokio::spawn(axum::serve(listener, Router::new().fallback(answer)).into_future());
        Ok(hub)
    }

    /// The path and headers of each request since this was last called.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requests.lock().unwrap())
    }
}
