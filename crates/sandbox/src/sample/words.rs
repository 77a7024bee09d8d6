//! A vocabulary in which, as in real text, a few words are very common and most are rare.

use std::sync::LazyLock;

use fastrand::Rng;

const FILLERS: &str = "the of and to a in is that it for with as on this by are from at or be can when which more each";

const SUBJECTS: &str = "design garden travel music history recipe database compiler bicycle weather climate camera budget \
    language network library river bread coffee mountain museum painting physics puzzle railway robot sailing science \
    security sleep startup teaching theatre typeface village window writing archive battery bridge browser calendar \
    ceramic chess cinema circuit compost engine festival forest glacier harbour insect island kitchen lantern market \
    memory mortgage ocean orchard pattern planet poem protocol satellite sourdough telescope tide volcano café résumé";

const SYLLABLES: [&str; 28] = [
    "ba", "cor", "del", "fen", "gal", "hu", "ir", "jo", "kes", "lum", "mar", "nov", "ol", "pra",
    "quin", "ros", "sil", "tam", "ul", "ver", "wen", "xa", "yor", "zel", "bri", "sto", "chi",
    "dra",
];

/// Real nouns first, then some 22,000 invented ones; no two are alike.
static NOUNS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let pairs = SYLLABLES
        .iter()
        .flat_map(|first| SYLLABLES.map(|second| format!("{second}{first}")));
    let invented = pairs.flat_map(|pair| SYLLABLES.map(|start| format!("{start}{pair}")));
    SUBJECTS
        .split(' ')
        .map(str::to_owned)
        .chain(invented)
        .collect()
});

/// A number below `count`, each about as likely as the inverse of its size.
pub(super) fn skewed(random: &mut Rng, count: usize) -> usize {
    ((count + 1) as f64).powf(random.f64()) as usize - 1
}

/// The noun of this rank, with a number on the end once the nouns run out.
pub(super) fn nth_noun(rank: usize) -> String {
    let noun = NOUNS.get(rank % NOUNS.len()).map_or("", String::as_str);
    match rank / NOUNS.len() {
        0 => noun.to_owned(),
        round => format!("{noun}{round}"),
    }
}

pub(super) fn capitalised(text: &str) -> String {
    let mut chars = text.chars();
    chars
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(chars)
        .collect()
}

/// This many words, starting with a capital letter.
pub(super) fn phrase(random: &mut Rng, words: usize) -> String {
    static COMMON: LazyLock<Vec<String>> =
        LazyLock::new(|| FILLERS.split(' ').map(str::to_owned).collect());
    let words = (0..words).filter_map(|position| {
        let list = if position % 2 == 1 { &*COMMON } else { &*NOUNS };
        list.get(skewed(random, list.len())).map(String::as_str)
    });
    capitalised(&words.collect::<Vec<_>>().join(" "))
}

/// An article of about 9 kB, the same for the same seed.
pub(super) fn paragraphs(seed: u64) -> Vec<String> {
    let mut random = Rng::with_seed(seed);
    let mut paragraph = || {
        [19, 11, 23, 15, 9, 21, 13]
            .map(|words| phrase(&mut random, words) + ".")
            .join(" ")
    };
    std::iter::repeat_with(&mut paragraph).take(14).collect()
}
