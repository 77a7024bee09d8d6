//! Large libraries with the mess that years of importing and automatic tagging leave.

use fastrand::Rng;

use super::words::{capitalised, nth_noun, paragraphs, phrase, skewed};
use crate::linkwarden::NewLink;
use crate::linkwarden::article::Article;

/// How large a generated library is.
#[derive(Clone, Copy, Debug)]
pub struct Size {
    /// The number of links.
    pub links: usize,
    /// The number of tags, all of which are in use if there are at least ten links.
    pub tags: usize,
}

/// The same library for the same size and seed.
///
/// Of the links, about 4% repeat an earlier URL in another spelling, 10% have no tags, 15% are unfiled, 1% are
/// pinned and 5% have no article; the others have one of about 9 kB. They were saved from 2019 to 2026, and lie in
/// up to 60 collections, three deep. Four tags in five are used once, and one in ten is a variant of another.
pub fn large_library(size: Size, seed: u64) -> Vec<NewLink> {
    let mut random = Rng::with_seed(seed);
    let folders = folders((size.links / 25).clamp(3, 60));
    let mut paths: Vec<String> = Vec::new();
    let tags = tags_of_each_link(size, &mut random);
    let links = tags.into_iter().enumerate().map(|(number, tags)| {
        let words = 3 + 2 * random.usize(..4);
        let title = phrase(&mut random, words);
        let original = paths
            .get(random.usize(..=paths.len()))
            .filter(|_| random.u8(..100) < 4);
        let url = match original {
            Some(path) if random.bool() => format!("{path}/"),
            Some(path) => format!("{path}?utm_source=feed{number}"),
            None => {
                let path = format!(
                    "/{}/{number}",
                    title
                        .to_lowercase()
                        .replace(|char: char| !char.is_ascii_alphanumeric(), "-")
                );
                paths.push(path.clone());
                path
            }
        };
        let year = 2019 + (number * 8 / size.links) as i16;
        let mut link = NewLink::titled(&title).url(url).tags(tags).saved(
            year,
            random.i8(1..=12),
            random.i8(1..=28),
        );
        if let Some(folder) = folders
            .get(skewed(&mut random, folders.len()))
            .filter(|_| random.u8(..100) >= 15)
        {
            link = link.folder(folder);
        }
        if random.u8(..100) < 40 {
            link = link.description(phrase(&mut random, 17) + ".");
        }
        if random.u8(..100) < 1 {
            link = link.pinned();
        }
        if random.u8(..100) >= 5 {
            link = link.with_article(Article::generated(&title, paragraphs, random.u64(..)));
        }
        link
    });
    links.collect()
}

/// Paths in which each collection after the first six lies in an earlier one.
fn folders(count: usize) -> Vec<String> {
    let mut paths: Vec<String> = Vec::new();
    for number in 0..count {
        let name = capitalised(&nth_noun(number));
        let parent = number.checked_sub(6).and_then(|later| paths.get(later / 3));
        paths.push(parent.map_or(name.clone(), |parent| format!("{parent}/{name}")));
    }
    paths
}

/// Every tenth name is the one before it with a capital, a plural ending or a separator.
fn tag_name(number: usize) -> String {
    if number % 10 != 9 {
        return nth_noun(number - number / 10);
    }
    let original = tag_name(number - 1);
    match number / 10 % 3 {
        0 => capitalised(&original),
        1 => original + "s",
        _ => original
            .chars()
            .take(3)
            .chain(['-'])
            .chain(original.chars().skip(3))
            .collect(),
    }
}

fn tags_of_each_link(size: Size, random: &mut Rng) -> Vec<Vec<String>> {
    let mut links = vec![Vec::new(); size.links];
    let mut tagged: Vec<_> = links
        .iter_mut()
        .filter(|_| random.u8(..100) >= 10)
        .collect();
    random.shuffle(&mut tagged);
    let (count, reused) = (tagged.len(), size.tags.div_ceil(5));
    for (position, tags) in tagged.into_iter().enumerate() {
        let mut numbers: Vec<_> = (position..size.tags).step_by(count).collect();
        if reused > 0 {
            numbers.extend((0..random.usize(1..=4)).map(|_| skewed(random, reused)));
        }
        numbers.sort_unstable();
        numbers.dedup();
        tags.extend(numbers.into_iter().map(tag_name));
    }
    links
}
