//! Several people type while random calls run and sockets drop.
//!
//! Apart from blanks, every character is written only once, so the final text shows what was
//! lost and what was doubled.

use std::{
    cell::{Cell, RefCell},
    collections::HashSet,
    time::Duration,
};

use futures_util::future::join_all;
use sandbox::rustpad::Person;
use serde_json::{Value, json};
use tokio::time::sleep;

use crate::{
    proxy::{OnEdit, Proxy, Switches},
    support::{Question, Session},
};

const SEEDS: u64 = 6;
const CALLS: usize = 40;
/// Where each person's characters start: letters that form words, ideographs, and emoji.
const ALPHABETS: [char; 3] = ['\u{1401}', '\u{4E00}', '\u{1F300}'];
const KEYSTROKES: u32 = 600;
/// However long a slow machine takes over a call. With four, even a read could fail.
const DROPS_PER_CALL: usize = 3;
const OUR_ALPHABET: char = '\u{AC00}';

struct Dice(RefCell<fastrand::Rng>);

impl Dice {
    fn below(&self, bound: usize) -> usize {
        self.0.borrow_mut().usize(..bound)
    }

    async fn pause(&self, max_millis: usize) {
        sleep(Duration::from_millis(self.below(max_millis) as u64)).await;
    }
}

#[derive(Default)]
struct Ledger {
    written: HashSet<char>,
    /// Deleted by a person, named by a call or covered by an approval.
    may_vanish: HashSet<char>,
    /// From calls that said that they changed nothing.
    refused: HashSet<char>,
}

struct Run {
    session: Session,
    proxy: Proxy,
    ledger: RefCell<Ledger>,
    drops_left: Cell<usize>,
    finished: Cell<bool>,
}

#[tokio::test]
async fn nothing_typed_is_lost_and_no_edit_is_doubled() {
    for seed in 0..SEEDS {
        let (session, proxy) = Session::behind(Switches::default()).await;
        let run = Run {
            session,
            proxy,
            ledger: RefCell::default(),
            drops_left: Cell::new(0),
            finished: Cell::new(false),
        };
        let dice = |stream: u64| Dice(fastrand::Rng::with_seed(seed << 8 | stream).into());
        // No write waits for a pause in the typing of someone with this name, so more of them clash.
        let people = join_all(["rustpad-mcp"; 3].map(|name| run.session.person(name))).await;
        let typing = people
            .iter()
            .zip(ALPHABETS)
            .zip(2..)
            .map(|((person, first), n)| run.types(person, first, dice(n)));
        let (succeeded, ..) =
            tokio::join!(run.calls(dice(0)), run.drops(dice(1)), join_all(typing));

        let text = run.session.text().await;
        for person in &people {
            person.sync().await.unwrap();
            assert_eq!(person.text(), text, "seed {seed}");
        }
        let ledger = run.ledger.borrow();
        let mut present = HashSet::new();
        let doubled: String = text
            .chars()
            .filter(|&c| !c.is_whitespace() && !present.insert(c))
            .collect();
        let lost: String = ledger
            .written
            .iter()
            .filter(|c| !present.contains(c) && !ledger.may_vanish.contains(c))
            .collect();
        let smuggled: String = ledger.refused.intersection(&present).collect();
        assert_eq!(
            (&*doubled, &*lost, &*smuggled),
            ("", "", ""),
            "seed {seed}: doubled, lost, smuggled in {text:?}"
        );
        assert!(
            succeeded >= CALLS / 4 && !ledger.written.is_subset(&ledger.may_vanish),
            "seed {seed} tested too little"
        );
    }
}

impl Run {
    async fn types(&self, person: &Person, first: char, dice: Dice) {
        for key in (first..)
            .take(KEYSTROKES as usize)
            .take_while(|_| !self.finished.get())
        {
            let keystroke = |text: &str| {
                let at = dice.below(text.chars().count() + 1);
                let mut ledger = self.ledger.borrow_mut();
                match (dice.below(8), text.chars().nth(at)) {
                    (0, Some(erased)) => {
                        ledger.may_vanish.insert(erased);
                        (at, 1, String::new())
                    }
                    (choice, _) => {
                        ledger.written.insert(key);
                        (at, 0, format!("{key}{}", ["", "", " ", "\n"][choice % 4]))
                    }
                }
            };
            person.edit(keystroke).unwrap();
            dice.pause(25).await;
        }
        person.sync().await.unwrap();
    }

    async fn drops(&self, dice: Dice) {
        while !self.finished.get() {
            dice.pause(120).await;
            let Some(left) = self.drops_left.get().checked_sub(1) else {
                continue;
            };
            self.drops_left.set(left);
            match dice.below(3) {
                0 => self.proxy.cut_sockets(),
                1 => self.proxy.on_next_edit(OnEdit::Lose),
                _ => self.proxy.on_next_edit(OnEdit::late(dice.below(40) as u64)),
            }
        }
    }

    /// Returns how many writes succeeded.
    async fn calls(&self, dice: Dice) -> usize {
        let (mut succeeded, mut last_write) = (0, None::<Value>);
        for (made, ours) in (OUR_ALPHABET..).take(10 * CALLS).enumerate() {
            // On a slow machine, each call meets more drops and keystrokes.
            if made >= CALLS && succeeded >= CALLS / 4 {
                break;
            }
            self.drops_left.set(DROPS_PER_CALL);
            let read = self.session.read(json!({})).await;
            let chars: Vec<char> = read.body.chars().collect();
            let start = dice.below(chars.len() + 1);
            let end = chars.len().min(start + 1 + dice.below(5));
            let part = |range: std::ops::Range<usize>| chars[range].iter().collect::<String>();
            let (named, rewritten) = (
                part(start..end),
                format!("{}{ours}{}", part(0..start), part(end..chars.len())),
            );
            dice.pause(15).await;

            // What the call names or its approval covers, and what it puts in its place.
            let (tool, arguments, covered, kept) = match (dice.below(6), last_write.take()) {
                (0, _) => (
                    "replace_in_document",
                    json!({"search": named, "replace": ours}),
                    Some(named),
                    String::new(),
                ),
                (1, _) => (
                    "edit_document",
                    json!({"edits": [{"search": named, "replace": ours}]}),
                    Some(named),
                    String::new(),
                ),
                (2, _) => {
                    let arguments =
                        json!({"text": rewritten, "base_version": read.field("version")});
                    ("set_document", arguments, Some(read.body), rewritten)
                }
                (3, _) => ("set_document", json!({"text": rewritten}), None, rewritten),
                (4, Some(write)) => {
                    let (to, from) = (&write["previous_version"], &write["version"]);
                    let texts = (self.text_at(from).await, self.text_at(to).await);
                    (
                        "revert_document",
                        json!({"to_version": to, "from_version": from}),
                        Some(texts.0),
                        texts.1,
                    )
                }
                _ => (
                    "append_to_document",
                    json!({"text": ours}),
                    Some(String::new()),
                    String::new(),
                ),
            };
            let (outcome, shown) = self.answer_questions(tool, arguments, &dice).await;

            let mut ledger = self.ledger.borrow_mut();
            if outcome
                .as_ref()
                .is_err_and(|error| !error.contains("unknown"))
            {
                ledger.refused.insert(ours);
                continue;
            }
            ledger.may_vanish.extend(
                covered
                    .unwrap_or(shown)
                    .chars()
                    .filter(|&c| !kept.contains(c)),
            );
            if let Ok(written) = outcome {
                succeeded += 1;
                if tool != "revert_document" {
                    ledger.written.insert(ours);
                    last_write = Some(written).filter(Value::is_object);
                }
            }
        }
        self.finished.set(true);
        succeeded
    }

    /// Says yes, after a while, to every question. Also gives the text that the last was about.
    async fn answer_questions(
        &self,
        tool: &str,
        arguments: Value,
        dice: &Dice,
    ) -> (Result<Value, String>, String) {
        let mut outcome = self.session.call(tool, arguments.clone()).await;
        let mut shown = String::new();
        while let Some(question) = outcome
            .as_ref()
            .err()
            .and_then(|text| Question::in_error(tool, &arguments, text))
        {
            let version = question
                .text
                .split_once("as version ")
                .and_then(|(_, rest)| rest.split(' ').next());
            shown = self.text_at(&json!(version)).await;
            dice.pause(30).await;
            outcome = self.session.approve(question).await;
        }
        (outcome, shown)
    }

    async fn text_at(&self, version: &Value) -> String {
        self.session.read(json!({"version": version})).await.body
    }
}
