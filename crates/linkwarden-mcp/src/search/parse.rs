//! Reading the text of a query.
//!
//! A question in plain words must never be an error, so an operator or a parenthesis with nothing
//! to act on is read as a word or left out.

use std::iter::Peekable;

use mcp_kit::shorten;

use super::filters::{Filter, split_filter, term};
use super::query::{Condition, Query, Test};

/// Room for the longest URL that Linkwarden stores and some filters, or for a long question.
const MAX_QUERY_CHARS: usize = 4096;
/// Each condition can cost a pass over the library.
const MAX_CONDITIONS: usize = 256;
const MAX_DEPTH: usize = 16;
const QUOTES: [char; 4] = ['"', '“', '”', '„'];

/// Why a query cannot be read.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum QueryError {
    /// Too many characters or conditions.
    #[error(
        "`query` may hold {MAX_QUERY_CHARS} characters and {MAX_CONDITIONS} words and filters. \
         Shorten it."
    )]
    TooLong,
    /// `like:` is negated, repeated or an alternative.
    #[error("`query` may have one `like:`, without `!` or OR. Search once for each link.")]
    MisplacedLike,
    /// A filter's value is missing or unreadable.
    #[error(
        "In `query`, `{filter}:` needs {expected}, not {value:?}. To look for this as text, put \
         it in double quotes."
    )]
    BadValue {
        /// The filter's name.
        filter: &'static str,
        /// What it takes.
        expected: &'static str,
        /// The start of what it was given.
        value: String,
    },
}

impl From<QueryError> for mcp_kit::ToolError {
    fn from(error: QueryError) -> Self {
        Self::argument(error.to_string())
    }
}

#[derive(Debug, Clone, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Phrase(&'a str),
    Filter(Condition),
    Open,
    Close,
    Not,
    And,
    Or,
}

impl Query {
    /// Reads the text of a query.
    pub fn parse(text: &str) -> Result<Self, QueryError> {
        if text.chars().nth(MAX_QUERY_CHARS).is_some() {
            return Err(QueryError::TooLong);
        }
        let mut parser = Parser {
            tokens: with_operators(&tokens(text)?).into_iter().peekable(),
            wanted: true,
            typed: Vec::new(),
        };
        let query = Self {
            conditions: parser.sequence(),
            text: parser.typed.join(" "),
        };

        let tests = || query.tests(true).chain(query.tests(false));
        if tests().count() > MAX_CONDITIONS {
            return Err(QueryError::TooLong);
        }
        let likes = tests().filter(|test| matches!(test, Test::Like(_))).count();
        let stands_alone = |c: &Condition| matches!(c, Condition::Test(Test::Like(_)));
        if likes > usize::from(query.conditions.iter().any(stands_alone)) {
            return Err(QueryError::MisplacedLike);
        }
        Ok(query)
    }
}

/// Splits the text. Every `Close` has its `Open`, and AND, OR and NOT are still words.
fn tokens(text: &str) -> Result<Vec<Token<'_>>, QueryError> {
    let (mut tokens, mut depth) = (Vec::new(), 0);
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let token = if let Some(after) =
            after_negation(rest).filter(|_| tokens.last() != Some(&Token::Not))
        {
            rest = after;
            Token::Not
        } else if let Some(after) = rest
            .strip_prefix('(')
            .filter(|after| depth < MAX_DEPTH && opens_group(after))
        {
            (rest, depth) = (after, depth + 1);
            Token::Open
        } else if let Some(after) = rest.strip_prefix(')').filter(|_| depth > 0) {
            (rest, depth) = (after, depth - 1);
            Token::Close
        } else if let Some(filter) = take_filter(&mut rest, depth, &tokens)? {
            Token::Filter(filter)
        } else {
            match take_value(&mut rest, depth) {
                (phrase, true) => Token::Phrase(phrase),
                (word, false) => Token::Word(word),
            }
        };
        tokens.push(token);
        rest = rest.trim_start();
    }
    Ok(tokens)
}

fn after_negation(text: &str) -> Option<&str> {
    let after_mark = text
        .strip_prefix('!')
        .filter(|after| after.starts_with(|c: char| !c.is_whitespace()));
    // A dash negates only a filter, a phrase or a group: `-O2` and `--force` are words.
    let is_no_word = |after: &&str| {
        after.starts_with(QUOTES) || after.starts_with('(') || split_filter(after).is_some()
    };
    after_mark.or(text.strip_prefix('-').filter(is_no_word))
}

/// In `(re)build` the parenthesis is a part of the word.
fn opens_group(after: &str) -> bool {
    let word = after.split(char::is_whitespace).next().unwrap_or_default();
    word.split_once(')')
        .is_none_or(|(_, rest)| !rest.starts_with(char::is_alphanumeric))
}

fn take_filter(
    rest: &mut &str,
    depth: usize,
    before: &[Token],
) -> Result<Option<Condition>, QueryError> {
    let Some((filter, after_colon)) = split_filter(rest) else {
        return Ok(None);
    };
    let mut after = after_colon.trim_start();
    let is_spaced = after.is_empty() || after.len() < after_colon.len();
    // After `tag: `, another filter means that the value was left out.
    let is_left_out = is_spaced && split_filter(after.trim_start_matches(['!', '-'])).is_some();
    let value = if is_left_out {
        ""
    } else {
        take_value(&mut after, depth).0
    };
    match (filter.read)(&value.trim().to_lowercase()) {
        Some(condition) => {
            *rest = after;
            Ok(Some(condition))
        }
        None if is_spaced && is_prose(before, after) => Ok(None),
        None => Err(bad_value(filter, value)),
    }
}

/// Whether a colon has several plain words on one side, as in `my question is: why`.
fn is_prose(before: &[Token], after: &str) -> bool {
    let words_after = after
        .split_whitespace()
        .take_while(|word| !word.contains(':'));
    matches!(before, [.., Token::Word(_), Token::Word(_)]) || words_after.count() >= 2
}

fn bad_value(filter: &Filter, value: &str) -> QueryError {
    QueryError::BadValue {
        filter: filter.name,
        expected: filter.expected,
        value: shorten(value, 40),
    }
}

/// Takes a word, or a quotation, which runs to the end if it is never closed. Says which. Within
/// a group, a word ends at a closing parenthesis that is not its own.
fn take_value<'a>(rest: &mut &'a str, depth: usize) -> (&'a str, bool) {
    let quotation = rest.strip_prefix(QUOTES);
    let mut own = 0;
    let mut ends_word = |c: char| {
        own += i32::from(c == '(') - i32::from(c == ')');
        c.is_whitespace() || (own < 0 && depth > 0)
    };
    let (value, after) = match quotation {
        Some(inside) => inside.split_once(QUOTES).unwrap_or((inside, "")),
        None => rest.split_at(rest.find(&mut ends_word).unwrap_or(rest.len())),
    };
    *rest = after;
    (value, quotation.is_some())
}

/// Turns words into operators: in capitals anywhere, and in any case beside filters.
fn with_operators<'a>(tokens: &[Token<'a>]) -> Vec<Token<'a>> {
    let is_filter = |token: Option<&Token>| matches!(token, Some(Token::Filter(_)));
    let read = |(index, token): (usize, &Token<'a>)| {
        let (before, after) = tokens.split_at(index);
        let after = after.get(1..).unwrap_or_default();
        let Token::Word(word) = *token else {
            return token.clone();
        };
        let follows_filter = is_filter(before.iter().rfind(|token| **token != Token::Close));
        let is_prefix = |token: &&Token| match token {
            Token::Word(word) => word.eq_ignore_ascii_case("not"),
            token => matches!(token, Token::Open | Token::Not),
        };
        let precedes_filter = is_filter(after.iter().find(|token| !is_prefix(token)));
        let has_operand = after.first().is_some_and(|next| *next != Token::Close);
        let is_between = has_operand
            && before
                .last()
                .is_some_and(|last| !matches!(last, Token::Open | Token::Not));
        let is = |name: &str, beside_filters: bool| {
            word == name || (beside_filters && word.eq_ignore_ascii_case(name))
        };
        match () {
            () if is_between && is("OR", follows_filter && precedes_filter) => Token::Or,
            () if is("AND", follows_filter && precedes_filter) => Token::And,
            () if has_operand && is("NOT", precedes_filter) => Token::Not,
            () => token.clone(),
        }
    };
    tokens.iter().enumerate().map(read).collect()
}

/// From the loosest to the tightest: a space, OR, AND, NOT. So `a OR b c` wants `c` in any case.
struct Parser<'a> {
    tokens: Peekable<std::vec::IntoIter<Token<'a>>>,
    /// False within a negation.
    wanted: bool,
    typed: Vec<&'a str>,
}

impl Parser<'_> {
    fn sequence(&mut self) -> Vec<Condition> {
        let mut conditions = Vec::new();
        while self
            .tokens
            .peek()
            .is_some_and(|token| *token != Token::Close)
        {
            let all = |parser: &mut Self| parser.joined(&Token::And, Condition::All, Self::operand);
            match self.joined(&Token::Or, Condition::Any, all) {
                Some(Condition::All(parts)) => conditions.extend(parts),
                other => conditions.extend(other),
            }
        }
        conditions
    }

    fn joined(
        &mut self,
        operator: &Token,
        join: fn(Vec<Condition>) -> Condition,
        part: impl Fn(&mut Self) -> Option<Condition>,
    ) -> Option<Condition> {
        let mut parts = Vec::from_iter(part(self));
        while self.tokens.next_if(|token| token == operator).is_some() {
            parts.extend(part(self));
        }
        if parts.len() > 1 {
            Some(join(parts))
        } else {
            parts.pop()
        }
    }

    fn operand(&mut self) -> Option<Condition> {
        let (outside, mut wanted) = (self.wanted, true);
        while self.tokens.next_if_eq(&Token::Not).is_some() {
            wanted = !wanted;
        }
        self.wanted = outside == wanted;
        let condition = match self.tokens.next_if(|token| *token != Token::Close) {
            Some(Token::Open) => {
                let mut parts = self.sequence();
                self.tokens.next();
                if parts.len() > 1 {
                    Some(Condition::All(parts))
                } else {
                    parts.pop()
                }
            }
            Some(Token::Filter(condition)) => Some(condition),
            Some(Token::Word("*")) => None,
            Some(ref token @ (Token::Word(text) | Token::Phrase(text))) => {
                self.typed.extend(self.wanted.then_some(text.trim()));
                term(text, matches!(token, Token::Phrase(_)))
            }
            _ => None,
        };
        self.wanted = outside;
        condition.map(|condition| condition.wanted(wanted))
    }
}
