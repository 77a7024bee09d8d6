//! Keeps calls apart that touch the same things, and only those.

use std::collections::BTreeMap;

use tokio::sync::watch;

use super::input;
use crate::api::LinkId;
use crate::library::duplicates::UrlKey;
use crate::library::fold::caseless;

/// Something that a call needs for itself.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Claim {
    /// One link, whose update sends back all that was read.
    Link(LinkId),
    /// A URL and its duplicates.
    Url(UrlKey),
    /// A tag's name, in any letter case.
    TagName(String),
    /// A feed's name.
    FeedName(String),
    /// The spellings of the tags that it puts on links, by caseless name. Calls that agree on them
    /// run together. One that does not waits, and so finds a new tag instead of making its twin.
    Tagging(BTreeMap<String, String>),
    /// All tags. Link updates wait too, since they send tags by name.
    Tags,
    /// The shape of the collection tree.
    Tree,
    /// The whole library.
    Everything,
}

impl Claim {
    /// One claim for each link.
    pub(crate) fn links(ids: impl IntoIterator<Item = LinkId>) -> Vec<Self> {
        ids.into_iter().map(Self::Link).collect()
    }

    /// The claim on `url`, if that can be saved.
    pub(crate) fn url(url: &str) -> Option<Self> {
        UrlKey::new(&input::url(url).ok()?).map(Self::Url)
    }

    /// The claim for putting these tags on links, if there are any.
    pub(crate) fn tagging<'a>(names: impl IntoIterator<Item = &'a String>) -> Option<Self> {
        let mut spellings = BTreeMap::new();
        for name in names {
            let name = input::hashtag(name).unwrap_or(name.trim());
            spellings
                .entry(caseless(name))
                .or_insert_with(|| name.to_owned());
        }
        (!spellings.is_empty()).then_some(Self::Tagging(spellings))
    }

    fn excludes(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Tagging(ours), Self::Tagging(theirs)) => ours
                .iter()
                .any(|(name, spelling)| theirs.get(name).is_some_and(|other| other != spelling)),
            (Self::Tagging(spellings), Self::TagName(name))
            | (Self::TagName(name), Self::Tagging(spellings)) => spellings.contains_key(name),
            (Self::Tags, other) | (other, Self::Tags) => matches!(
                other,
                Self::Tags | Self::Tagging(_) | Self::TagName(_) | Self::Link(_)
            ),
            _ => self == other,
        }
    }
}

/// The calls that hold or await claims, in the order in which they came.
#[derive(Default)]
pub(super) struct Claims(watch::Sender<BTreeMap<u64, Vec<Claim>>>);

/// Gives the claims up when dropped.
pub(super) struct Held<'a> {
    claims: &'a Claims,
    ticket: u64,
}

impl Claims {
    /// Waits for every earlier call that conflicts. Taking all claims in one go rules out deadlock.
    pub(super) async fn acquire(&self, wanted: Vec<Claim>) -> Held<'_> {
        let mut ticket = 0;
        self.0.send_if_modified(|line| {
            ticket = line.last_key_value().map_or(0, |(last, _)| last + 1);
            line.insert(ticket, wanted.clone());
            // An arrival frees nobody.
            false
        });
        let held = Held {
            claims: self,
            ticket,
        };
        let is_free = |line: &BTreeMap<u64, Vec<Claim>>| {
            !line
                .range(..ticket)
                .any(|(_, earlier)| conflict(earlier, &wanted))
        };
        // Fails only once the sender is gone, which `self` holds.
        let _ = self.0.subscribe().wait_for(is_free).await;
        held
    }
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        self.claims
            .0
            .send_modify(|line| drop(line.remove(&self.ticket)));
    }
}

fn conflict(a: &[Claim], b: &[Claim]) -> bool {
    a.iter().chain(b).any(|claim| *claim == Claim::Everything)
        || a.iter().any(|a| b.iter().any(|b| a.excludes(b)))
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_call_waits_only_for_earlier_calls_that_conflict() {
        let claims = Claims::default();
        let link = |id| vec![Claim::Link(LinkId(id))];
        let first = claims.acquire(link(1)).now_or_never().unwrap();
        assert!(claims.acquire(link(2)).now_or_never().is_some());
        assert!(claims.acquire(link(1)).now_or_never().is_none());

        let mut tags = pin!(claims.acquire(vec![Claim::Tags]));
        assert!(tags.as_mut().now_or_never().is_none());
        assert!(
            claims.acquire(link(2)).now_or_never().is_none(),
            "a waiting call is not overtaken"
        );
        assert!(claims.acquire(Vec::new()).now_or_never().is_some());
        drop(first);
        assert!(tags.now_or_never().is_some());
    }
}
