//! The write tools.

mod approvals;
mod batches;
mod bin;
mod bin_limits;
mod collections;
mod concurrency;
mod duplicates;
mod editing;
mod faults;
mod history;
mod jobs;
mod losses;
mod other_writers;
mod overdue;
mod queries;
mod saving;
mod tags;
mod undo;
mod undo_property;
mod writers_property;

use anyhow::{Context, Result};
use harness::{Client, Program};
use sandbox::linkwarden::{Account, Id, Instance, NewLink, Options, Rights, StandIn};
use serde_json::{Value, json};

use crate::support::program;

/// A fresh account, and a server that works for it.
struct Setup {
    me: Account,
    client: Client,
    /// Starts further processes on the same data folder.
    program: Program,
}

impl Setup {
    async fn new() -> Result<Self> {
        Self::of(Instance::start()?.account().await?).await
    }

    async fn of(me: Account) -> Result<Self> {
        Self::running(program(&me), me).await
    }

    async fn running(program: Program, me: Account) -> Result<Self> {
        let client = program.start().await?;
        Ok(Self {
            me,
            client,
            program,
        })
    }

    /// Another process for the same account and data folder.
    async fn twin(&self) -> Result<Self> {
        Self::running(self.program.clone(), self.me.clone()).await
    }

    /// For tests that count or disturb requests, or need other settings.
    async fn on_stand_in(options: Options) -> Result<(StandIn, Self)> {
        let stand_in = StandIn::start(options)?;
        let setup = Self::of(stand_in.account().await?).await?;
        Ok((stand_in, setup))
    }

    /// A call that must succeed without a question.
    async fn unasked(&self, tool: &str, arguments: Value) -> Value {
        self.client.call(tool, arguments).await.ok().record
    }

    /// A call that must fail without a question.
    async fn refused(&self, tool: &str, arguments: Value) -> String {
        let outcome = self.client.call(tool, arguments).await;
        assert!(outcome.token().is_none(), "it asked: {}", outcome.text);
        outcome.error()
    }

    /// A call that must ask. Gives the question, and the arguments that answer yes.
    async fn question(&self, tool: &str, mut arguments: Value) -> (String, Value) {
        let outcome = self.client.call(tool, arguments.clone()).await;
        arguments["confirm_token"] = outcome
            .token()
            .unwrap_or_else(|| panic!("it did not ask: {}", outcome.text))
            .into();
        (outcome.text, arguments)
    }

    /// A call that must ask once, with all of `words` in its question, and then succeed.
    async fn asked(&self, tool: &str, arguments: Value, words: &[&str]) -> Value {
        let (question, yes) = self.question(tool, arguments).await;
        assert_mentions(&question, words);
        self.unasked(tool, yes).await
    }

    /// Calls an approved batch until it is through, and counts the links that it updated.
    async fn finished(&self, tool: &str, mut yes: Value) -> u64 {
        let mut updated = 0;
        loop {
            let report = self.unasked(tool, yes.clone()).await;
            updated += report["counts"]["updated"].as_u64().unwrap_or_default();
            if report["call_again"] != true {
                return updated;
            }
            yes["confirm_token"] = Value::Null;
        }
    }

    /// Whether the instance is one of the 2.11 releases.
    async fn is_old(&self) -> Result<bool> {
        let version = self.me.get("/config").await?["INSTANCE_VERSION"].take();
        Ok(version
            .as_str()
            .is_some_and(|version| version.starts_with("v2.11.")))
    }

    async fn pdf_of(&self, link: Id) -> Result<Option<Vec<u8>>> {
        let reply = self
            .me
            .request("GET", &format!("/archives/{link}?format=2"), Value::Null)
            .await?;
        Ok((reply.status == 200).then(|| reply.body.to_vec()))
    }

    /// All that undo promises to restore, in a form without ids.
    async fn state(&self) -> Result<Vec<String>> {
        let me = &self.me;
        let (links, collections, tags, feeds) =
            tokio::try_join!(me.links(), me.collections(), me.tags(), me.get("/rss"))?;
        let path = |id| {
            collections
                .iter()
                .find(|one| Some(one.id) == id)
                .map(|one| &one.path)
        };
        let mut rows = Vec::new();
        for link in links {
            let row = &link.row;
            let saved = row["importDate"].as_str().or(row["createdAt"].as_str());
            let pdf = match row["pdf"].as_str() {
                None | Some("unavailable") => None,
                Some(_) => self
                    .pdf_of(link.id)
                    .await?
                    .map(|file| String::from_utf8_lossy(&file).into_owned()),
            };
            let highlights = self.highlights(link.id).await?;
            let place = path(Some(link.collection_id));
            rows.push(json!([
                link.name,
                link.url,
                link.description,
                place,
                link.tags,
                link.pinned,
                row["icon"],
                saved,
                highlights,
                pdf
            ]));
        }
        for one in &collections {
            let looks = ["description", "color", "icon", "isPublic"].map(|field| &one.row[field]);
            rows.push(json!([one.path, one.members, looks]));
        }
        rows.extend(
            tags.iter()
                .map(|tag| json!([tag.name, tag.row["archiveAsPDF"], tag.row["aiTag"]])),
        );
        for feed in feeds.as_array().into_iter().flatten() {
            rows.push(json!([
                feed["name"],
                feed["url"],
                path(feed["collectionId"].as_i64())
            ]));
        }
        let mut rows: Vec<_> = rows.iter().map(Value::to_string).collect();
        rows.sort();
        Ok(rows)
    }

    async fn undo(&self) -> Value {
        self.asked("undo_change", json!({}), &["Take back change"])
            .await
    }

    async fn tagged(&self, tags: &[&str]) -> Result<Id> {
        self.me.link(NewLink::titled("Tagged").tags(tags)).await
    }

    async fn many(&self, count: usize, link: impl Fn(usize) -> NewLink) -> Result<Vec<Id>> {
        self.me
            .import(&(0..count).map(link).collect::<Vec<_>>())
            .await
    }

    async fn tags_of(&self, link: Id) -> Result<Vec<String>> {
        let mut tags = self.me.read_link(link).await?.tags;
        tags.sort();
        Ok(tags)
    }

    async fn tag_names(&self) -> Result<Vec<String>> {
        Ok(self
            .me
            .tags()
            .await?
            .into_iter()
            .map(|tag| tag.name)
            .collect())
    }

    async fn paths(&self) -> Result<Vec<String>> {
        Ok(self
            .me
            .collections()
            .await?
            .into_iter()
            .map(|collection| collection.path)
            .collect())
    }

    /// Another account, and its collection `Team`, of which this one is a member.
    async fn join_team(&self, rights: Rights) -> Result<(Account, Id)> {
        let owner = self.me.instance().account().await?;
        let team = owner.collection("Team").await?;
        owner.share(team, &self.me, rights).await?;
        Ok((owner, team))
    }

    /// This account's collection `Team`, of which another one is a member.
    async fn own_team(&self) -> Result<Id> {
        let team = self.me.collection("Team").await?;
        let member = self.me.instance().account().await?;
        self.me.share(team, &member, Rights::ALL).await?;
        Ok(team)
    }

    async fn highlight(&self, link: Id, text: &str) -> Result<Id> {
        let body = json!({
            "linkId": link,
            "startOffset": 0,
            "endOffset": text.len(),
            "text": text,
            "color": "red",
            "comment": "Why",
        });
        self.me.post("/highlights", body).await?["id"]
            .as_i64()
            .context("no id")
    }

    async fn highlights(&self, link: Id) -> Result<Vec<Value>> {
        let all = self.me.get(&format!("/links/{link}/highlights")).await?;
        Ok(all
            .as_array()
            .into_iter()
            .flatten()
            .map(|one| json!([one["text"], one["color"], one["comment"]]))
            .collect())
    }
}

/// An id that no record has.
const UNKNOWN: Id = i32::MAX as Id;

#[track_caller]
fn assert_mentions(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "{word:?} is not in: {text}");
    }
}

/// The statuses of a batch's results, in order.
fn statuses(report: &Value) -> Vec<&str> {
    report["results"]
        .as_array()
        .unwrap()
        .iter()
        .map(|result| result["status"].as_str().unwrap())
        .collect()
}

/// The requests since the last look that could change something.
fn writes(stand_in: &StandIn) -> Vec<String> {
    let requests = stand_in.wire().take_requests();
    requests
        .iter()
        .filter(|seen| seen.is_write())
        .map(|seen| seen.line().replace("/api/v1", ""))
        .collect()
}
