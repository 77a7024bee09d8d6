//! The little HTML reading and writing that the stand-in and its pages need.

use std::cell::RefCell;

use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{
    BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts,
};

pub(super) enum Piece {
    Tag(Tag),
    /// With its entities decoded.
    Text(String),
    Comment(String),
}

impl Piece {
    pub(super) fn opens(&self, name: &str) -> bool {
        matches!(self, Self::Tag(tag) if tag.kind == TagKind::StartTag && &*tag.name == name)
    }

    pub(super) fn closes(&self, name: &str) -> bool {
        matches!(self, Self::Tag(tag) if tag.kind == TagKind::EndTag && &*tag.name == name)
    }

    pub(super) fn attribute(&self, name: &str) -> Option<&str> {
        let Self::Tag(tag) = self else { return None };
        tag.attrs
            .iter()
            .find(|attribute| &*attribute.name.local == name)
            .map(|attribute| &*attribute.value)
    }
}

#[derive(Default)]
struct Collector(RefCell<Vec<Piece>>);

impl TokenSink for Collector {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        let mut pieces = self.0.borrow_mut();
        match (token, pieces.last_mut()) {
            (Token::CharacterTokens(more), Some(Piece::Text(text))) => text.push_str(&more),
            (Token::CharacterTokens(text), _) => pieces.push(Piece::Text(text.into())),
            (Token::TagToken(tag), _) => pieces.push(Piece::Tag(tag)),
            (Token::CommentToken(text), _) => pieces.push(Piece::Comment(text.into())),
            _ => {}
        }
        TokenSinkResult::Continue
    }
}

pub(super) fn pieces(html: &str) -> Vec<Piece> {
    let input = BufferQueue::default();
    input.push_back(StrTendril::from(html));
    let tokenizer = Tokenizer::new(Collector::default(), TokenizerOpts::default());
    // Only a sink that asks for a pause can leave input unread.
    let _ = tokenizer.feed(&input);
    tokenizer.end();
    tokenizer.sink.0.take()
}

/// All text between the tags, with nothing added.
pub(super) fn text_content(html: &str) -> String {
    let texts = pieces(html).into_iter().filter_map(|piece| match piece {
        Piece::Text(text) => Some(text),
        Piece::Tag(_) | Piece::Comment(_) => None,
    });
    texts.collect()
}

/// What follows the first `start`, up to the next `end`.
pub(super) fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

pub(super) fn escape_text(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
}

pub(super) fn escape_attribute(text: &str) -> String {
    escape_text(text).replace('"', "&quot;")
}
