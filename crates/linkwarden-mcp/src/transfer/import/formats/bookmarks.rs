//! A browser's bookmarks file, and any other HTML list of links such as Pocket's.

use std::cell::RefCell;

use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{
    BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer, TokenizerOpts,
};

use crate::transfer::dates;
use crate::transfer::import::source::{DEEPEST, Row, Source, split};

pub fn is_html(text: &str) -> bool {
    // A list may put its URLs in angle brackets.
    let text = text.trim_start();
    text.starts_with('<')
        && !text
            .split_whitespace()
            .next()
            .is_some_and(|word| word.contains("://"))
}

pub fn add(source: &mut Source, html: &str) {
    let input = BufferQueue::default();
    input.push_back(StrTendril::from(html));
    let reader = Reader {
        source,
        lists: Vec::new(),
        heading: None,
        row: None,
        filling: Filling::Nothing,
    };
    // The file is tag soup, whose nesting a tree builder would rearrange.
    let tokenizer = Tokenizer::new(Sink(RefCell::new(reader)), TokenizerOpts::default());
    let _ = tokenizer.feed(&input);
    tokenizer.end();
    tokenizer.sink.0.borrow_mut().finish_row();
}

/// What the text that comes next belongs to.
#[derive(Clone, Copy, PartialEq)]
enum Filling {
    Nothing,
    Heading,
    Name,
    Description,
}

struct Reader<'a> {
    source: &'a mut Source,
    /// The folder of each open list, if it has one.
    lists: Vec<Option<String>>,
    /// The name of the next list.
    heading: Option<String>,
    row: Option<Row>,
    filling: Filling,
}

impl Reader<'_> {
    fn finish_row(&mut self) {
        self.filling = Filling::Nothing;
        if let Some(row) = self.row.take() {
            self.source.add(row);
        }
    }

    fn tag(&mut self, tag: &Tag, line: u64) {
        match (tag.kind, &*tag.name) {
            _ if self.source.is_over_limit() => {}
            (TagKind::StartTag, "a") => {
                self.finish_row();
                self.row = self.anchor(tag, line);
                self.filling = Filling::Name;
            }
            (TagKind::StartTag, "h3") => {
                self.finish_row();
                self.heading = Some(String::new());
                self.filling = Filling::Heading;
            }
            (TagKind::StartTag, "dl") => {
                self.finish_row();
                self.lists.push(self.heading.take());
            }
            (TagKind::EndTag, "dl") => {
                self.finish_row();
                self.heading = None;
                self.lists.pop();
            }
            (TagKind::StartTag, "dt" | "li" | "hr") => self.finish_row(),
            (TagKind::StartTag, "dd") => self.filling = Filling::Description,
            (TagKind::StartTag, "br") => self.text("\n"),
            (TagKind::EndTag, "a" | "h3" | "dd") => self.filling = Filling::Nothing,
            _ => {}
        }
    }

    fn anchor(&mut self, tag: &Tag, line: u64) -> Option<Row> {
        let attribute = |name: &str| {
            let found = tag.attrs.iter().find(|found| &*found.name.local == name);
            found.map(|found| found.value.trim())
        };
        let (place, url) = (format!("Line {line}"), attribute("href")?.to_owned());
        let date = attribute("add_date").or(attribute("time_added"));
        let saved = date
            .filter(|date| !["", "0"].contains(date))
            .map(dates::parse);
        // Nobody mends a date that a browser wrote, so the link is taken without it.
        if let Some(Err(cause)) = &saved {
            (self.source.notes).push(format!(
                "{place}: The link is taken without its date. {cause}"
            ));
        }
        let open = self.lists.iter().take(2 * DEEPEST).flatten();
        Some(Row {
            place,
            url,
            folders: open.cloned().collect(),
            tags: split(attribute("tags").unwrap_or_default(), &[',']),
            saved: saved.and_then(Result::ok),
            ..Row::default()
        })
    }

    fn text(&mut self, text: &str) {
        let field = match self.filling {
            Filling::Nothing => None,
            Filling::Heading => self.heading.as_mut(),
            Filling::Name => self.row.as_mut().map(|row| &mut row.name),
            Filling::Description => self.row.as_mut().map(|row| &mut row.description),
        };
        if let Some(field) = field {
            field.push_str(text);
        }
    }
}

struct Sink<'a>(RefCell<Reader<'a>>);

impl TokenSink for Sink<'_> {
    type Handle = ();

    fn process_token(&self, token: Token, line: u64) -> TokenSinkResult<()> {
        match token {
            Token::TagToken(tag) => self.0.borrow_mut().tag(&tag, line),
            Token::CharacterTokens(text) => self.0.borrow_mut().text(&text),
            _ => {}
        }
        TokenSinkResult::Continue
    }
}
