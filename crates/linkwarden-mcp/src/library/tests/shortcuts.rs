use jiff::Timestamp;
use proptest::prelude::*;

use super::*;
use crate::api::{CollectionId, TagId};
use crate::library::shortcut::{Listing, Shortcut, Sufficiency};

const DAY_MS: i64 = 86_400_000;

/// Links made in bursts from the start of 1970 on, slightly out of step, and some imported.
fn any_library() -> impl Strategy<Value = Snapshot> {
    let gap = prop::sample::select(vec![0, 1, 300, DAY_MS, DAY_MS]);
    let import = prop::option::weighted(0.2, 0..40_i64);
    let link = (
        gap,
        0..200_i64,
        import,
        1..=3_u32,
        any::<[bool; 3]>(),
        0..20_u8,
    );
    prop::collection::vec(link, 0..40).prop_map(|links| {
        let mut clock = 0;
        library(links.into_iter().map(
            |(gap, jitter, import, collection, [pin, tag, accent], page)| {
                clock += gap;
                let at = |ms| Timestamp::from_millisecond(ms).unwrap();
                json!({
                    "name": if accent { "Café" } else { "tea" },
                    "url": format!("https://a.example/{page}"),
                    "collectionId": collection,
                    "createdAt": at(clock + jitter),
                    "importDate": import.map(|day| at(day * DAY_MS)),
                    "pinnedBy": pin.then_some([1]),
                    "tags": tags(if tag { &["a"] } else { &[] }),
                })
            },
        ))
    })
}

fn any_query() -> impl Strategy<Value = Query> {
    let conditions = vec![
        "cafe",
        "tag:a",
        "pinned:true",
        "pinned:false",
        "collection:work",
        "!collection:docs",
        "after:1970-01-08",
        "!after:1970-01-12",
        "!before:1970-01-05",
        "is:duplicate",
        "!is:duplicate",
    ];
    let collection = prop::option::weighted(0.2, (1..=3_u32).prop_map(CollectionId));
    let tag = prop::option::weighted(0.2, Just(TagId(b'a'.into())));
    (prop::sample::subsequence(conditions, 0..3), collection, tag).prop_map(
        |(text, collection, tag)| {
            Query::parse(&text.join(" "))
                .unwrap()
                .within(collection, tag, false)
        },
    )
}

/// The shortest start of `listing` that the shortcut accepts, and whether that has every match.
fn read(whole: &Snapshot, shortcut: &Shortcut, listing: Listing) -> (Vec<Arc<Entry>>, bool) {
    let listed = whole.links.iter().filter(|link| match listing {
        Listing::All => true,
        Listing::Collection(id) => link.collection_id == id,
        Listing::Tag(id) => link.tags.iter().any(|tag| tag.id == id),
        Listing::Pinned => link.pinned,
    });
    let listed: Vec<_> = listed.cloned().collect();
    for length in 1..listed.len() {
        match shortcut.sufficiency(&listed[..length]) {
            Sufficiency::AllMatches => return (listed[..length].to_vec(), true),
            Sufficiency::ThePage => return (listed[..length].to_vec(), false),
            Sufficiency::Needs(_) | Sufficiency::NeedsAll => {}
        }
    }
    (listed, true)
}

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn every_shortcut_gives_the_pages_and_total_of_the_whole_library(
        whole in any_library(),
        query in any_query(),
        limit in 1..8_usize,
    ) {
        let hits = ArticleHits::default();
        let mut cursor = None;
        loop {
            let request = PageRequest::new((), true, cursor.as_deref(), limit).unwrap();
            let Some(shortcut) = Shortcut::for_query(&query, Some(&request)) else { break };
            let listings = shortcut.listings(&whole.tree);
            let (parts, complete): (Vec<_>, Vec<_>) =
                listings.iter().map(|&listing| read(&whole, &shortcut, listing)).unzip();
            let part = Snapshot::new(Arc::clone(&whole.tree), parts.concat());

            let total = if complete.contains(&false) {
                listings.iter().map(|listing| listing.size(&whole.tree).unwrap()).sum()
            } else {
                matches(&query, &part, &hits).len()
            };
            prop_assert_eq!(total, matches(&query, &whole, &hits).len());
            let [short, long] = [&part, &whole]
                .map(|library| page(library, &query, &hits, LinkOrder::DateNewest, &request));
            prop_assert_eq!((short.rows, &short.next_cursor), (long.rows, &long.next_cursor));
            cursor = long.next_cursor;
            if cursor.is_none() {
                break;
            }
        }
    }
}
