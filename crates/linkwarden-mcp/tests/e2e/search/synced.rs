//! Whatever happens in Linkwarden, a store that has followed it answers as a new one does.

use sandbox::linkwarden::{Rights, files};

use super::*;

const WORDS: [&str; 8] = [
    "fern", "ferns", "kettle", "harbour", "violin", "glacier", "東京", "lantern",
];

struct World {
    random: fastrand::Rng,
    account: Account,
    colleague: Account,
    shared: Id,
}

impl World {
    fn words(&mut self, count: usize) -> String {
        let words: Vec<_> = (0..count)
            .filter_map(|_| self.random.choice(WORDS))
            .collect();
        words.join(" ")
    }

    fn new_link(&mut self) -> NewLink {
        let link = NewLink::titled(self.words(2)).tags([self.words(1)]);
        link.article(&format!("<p>{}.</p>", self.words(5)))
    }

    /// Makes one change behind the server's back, and says which.
    async fn change(&mut self) -> Result<String> {
        let account = self.account.clone();
        let mut links = account.links().await?;
        links.retain(|link| link.collection_id != self.shared);
        let link = self.random.choice(links).map_or(0, |link| link.id);
        let mut tags = account.tags().await?;
        tags.retain(|tag| tag.row["ownerId"] == account.id);
        let tag = format!("/tags/{}", self.random.choice(tags).map_or(0, |tag| tag.id));
        let kind = self.random.u8(..13);
        match kind {
            0 => drop(account.import(&[self.new_link()]).await?),
            1 => drop(account.delete(&format!("/links/{link}")).await?),
            2 => {
                account
                    .edit_link(
                        link,
                        json!({"name": self.words(2), "description": self.words(3)}),
                    )
                    .await?
            }
            3 => {
                account
                    .edit_link(link, json!({"tags": [{"name": self.words(1)}]}))
                    .await?
            }
            4 => {
                let collection = account.collection(&self.words(1)).await?;
                account
                    .edit_link(
                        link,
                        json!({"collection": {"id": collection, "ownerId": account.id}}),
                    )
                    .await?;
            }
            5 => account.pin(link).await?,
            6 | 7 => {
                let url = account
                    .pages()
                    .article("Page", &format!("<p>{}.</p>", self.words(5)));
                account.edit_link(link, json!({"url": url})).await?;
                if kind == 7 {
                    account.archive(link).await?;
                }
            }
            8 => drop(
                account
                    .put(
                        &tag,
                        json!({"name": format!("{} {}", self.words(1), self.random.u32(..))}),
                    )
                    .await?,
            ),
            9 => {
                let highlight = json!({
                    "linkId": link, "startOffset": 0, "endOffset": 4, "color": "red", "text": "acid", "comment": self.words(2),
                });
                account.post("/highlights", highlight).await?;
            }
            10 => drop(
                account
                    .upload("application/pdf", files::pdf("violin glacier"))
                    .await?,
            ),
            11 => {
                self.colleague
                    .share(self.shared, &account, Rights::READ)
                    .await?
            }
            _ => {
                self.colleague
                    .edit_collection(self.shared, json!({"members": []}))
                    .await?
            }
        }
        Ok(format!("kind {kind} on link {link}"))
    }
}

/// As if a year had passed since the store was last brought up to date.
fn age(program: &Program) -> Result<()> {
    let files = crate::support::files(program.home());
    for file in files.iter().filter(|file| file.ends_with("library.sqlite")) {
        rusqlite::Connection::open(file)?.execute_batch(
            "UPDATE facts SET json = json_set(json, '$.began', '2020-01-01T00:00:00Z', '$.ended', '2020-01-01T00:00:01Z')
             WHERE name = 'listing';
             UPDATE highlights SET read_at = 1;",
        )?;
    }
    Ok(())
}

#[tokio::test]
async fn a_synced_store_answers_as_a_fresh_one_after_any_outside_changes() -> Result<()> {
    for seed in 0..2 {
        let stand_in = StandIn::start(Options {
            meilisearch: seed == 1,
            ..small_pages()
        })?;
        let (account, colleague) = (stand_in.account().await?, stand_in.account().await?);
        let shared = colleague.collection("Shared").await?;
        let mut world = World {
            random: fastrand::Rng::with_seed(seed),
            account,
            colleague,
            shared,
        };
        let links: Vec<_> = (0..12).map(|_| world.new_link()).collect();
        world.account.import(&links).await?;
        for _ in 0..3 {
            let link = world.new_link().collection(shared);
            world.colleague.link(link).await?;
        }
        let program = program(&world.account);
        let processes = [program.start().await?, program.start().await?];

        let mut changes = Vec::new();
        for round in 0..8 {
            for _ in 0..4 {
                changes.push(world.change().await?);
                // Answers in between leave the store at every kind of half-way state.
                let arguments = json!({"query": world.words(2), "in_content": world.random.bool()});
                search(&processes[world.random.usize(..2)], arguments).await;
            }
            age(&program)?;
            let fresh = client(&world.account).await?;
            let like = format!("like:{}", world.account.links().await?[0].id);
            for arguments in [
                json!({"query": world.words(1), "in_content": true}),
                json!({"query": format!("{} kettel", world.words(3)), "in_content": true}),
                json!({"query": like}),
                json!({"query": "is:highlighted OR is:unpreserved OR type:pdf"}),
                json!({"limit": 100}),
            ] {
                let expected = timeless(search(&fresh, arguments.clone()).await);
                let synced = timeless(search(&processes[round % 2], arguments.clone()).await);
                assert_eq!(
                    synced, expected,
                    "seed {seed}: {arguments} after {changes:?}"
                );
            }
        }
    }
    Ok(())
}
