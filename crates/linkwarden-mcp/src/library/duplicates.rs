//! When two URLs are the same bookmark.

use std::borrow::Cow;

use url::{Position, Url};

const TRACKING_PARAMETERS: [&str; 5] = ["fbclid", "gclid", "msclkid", "mc_cid", "mc_eid"];
/// What a site's share button adds. Elsewhere these names can choose the page.
const SHARE_PARAMETERS: [(&str, &[&str]); 6] = [
    ("youtube.com", &["si", "feature"]),
    ("youtu.be", &["si", "feature"]),
    ("spotify.com", &["si"]),
    ("instagram.com", &["igsh", "igshid"]),
    ("twitter.com", &["s", "t"]),
    ("x.com", &["s", "t"]),
];
/// Punctuation that browsers and sites escape or not as they please, and that separates nothing.
const FREELY_ESCAPED: &[u8] = b"()!*',:@~[]|";

/// What duplicates have in common: a URL without its scheme, `www.`, the host's letter case, a
/// default port, a trailing slash, tracking parameters, the order of its parameters, needless
/// escapes, `#top` and a text fragment. Only for comparing, never for saving.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UrlKey(Box<str>);

impl UrlKey {
    /// The key of `url`. A blank URL has none, and so duplicates nothing.
    pub fn new(url: &str) -> Option<Self> {
        Self::of_parsed(url, Url::parse(url.trim()).ok().as_ref())
    }

    /// The same, for a caller that has tried to parse `url` already.
    pub fn of_parsed(url: &str, parsed: Option<&Url>) -> Option<Self> {
        let url = url.trim();
        if url.is_empty() {
            return None;
        }
        Some(Self(match parsed {
            Some(parsed) if matches!(parsed.scheme(), "http" | "https") => web_key(parsed).into(),
            // The space keeps these apart from every web address.
            _ => format!(" {url}").into(),
        }))
    }

    /// The longest run of characters that every duplicate spells alike, letter case aside. A
    /// substring search for it therefore finds them all.
    pub fn common_part(&self) -> &str {
        let (host, rest) = self
            .0
            .split_at(self.0.find(['/', '?', '#']).unwrap_or(self.0.len()));
        // A saved URL may spell out what the key holds as punycode or as `%` escapes.
        let host = Some(host).filter(|host| !host.contains("xn--") && !host.contains('['));
        let unescaped = host.into_iter().chain([rest]).flat_map(|part| {
            let mut pieces = part.split('%');
            let first = pieces.next();
            first
                .into_iter()
                .chain(pieces.filter_map(|piece| piece.get(2..)))
        });
        unescaped
            .flat_map(|part| {
                part.split(|c: char| !c.is_ascii_alphanumeric() && !"-._/=".contains(c))
            })
            .max_by_key(|run| run.len())
            .unwrap_or_default()
    }
}

fn web_key(url: &Url) -> String {
    let mut key = String::with_capacity(url.as_str().len());
    key.push_str(&url[Position::BeforeUsername..Position::BeforeHost]);
    let host = &url[Position::BeforeHost..Position::AfterPort];
    key.push_str(host.strip_prefix("www.").unwrap_or(host));
    key.push_str(&unescaped(url.path().trim_end_matches('/')));
    let query = unescaped(url.query().unwrap_or_default());
    let mut parameters: Vec<_> = query
        .split('&')
        .filter(|parameter| !parameter.is_empty() && !is_tracking(name_of(parameter), host))
        .collect();
    // The order of values under one name can matter, and this sort keeps it.
    parameters.sort_by_key(|parameter| name_of(parameter));
    for (index, parameter) in parameters.into_iter().enumerate() {
        key.push(if index == 0 { '?' } else { '&' });
        key.push_str(parameter);
    }
    let fragment = url.fragment().unwrap_or_default();
    let place = fragment.split(":~:").next().unwrap_or_default();
    if !place.is_empty() && !place.eq_ignore_ascii_case("top") {
        key.push('#');
        key.push_str(&unescaped(place));
    }
    key
}

/// `text` with [`FREELY_ESCAPED`] spelt out, and its other escapes in upper case.
fn unescaped(text: &str) -> Cow<'_, str> {
    let Some((start, rest)) = text.split_once('%') else {
        return text.into();
    };
    let mut plain = start.to_owned();
    for piece in rest.split('%') {
        let escape = piece
            .split_at_checked(2)
            .and_then(|(digits, rest)| Some((*hex::decode(digits).ok()?.first()?, rest)));
        plain.push_str(&match escape {
            Some((byte, rest)) if FREELY_ESCAPED.contains(&byte) => {
                format!("{}{rest}", byte as char)
            }
            Some((byte, rest)) => format!("%{byte:02X}{rest}"),
            None => format!("%{piece}"),
        });
    }
    plain.into()
}

fn name_of(parameter: &str) -> &str {
    parameter.split('=').next().unwrap_or_default()
}

fn is_tracking(name: &str, host: &str) -> bool {
    let is_on = |site: &str| {
        let start = host.strip_suffix(site);
        start.is_some_and(|start| start.is_empty() || start.ends_with('.'))
    };
    name.starts_with("utm_")
        || TRACKING_PARAMETERS.contains(&name)
        || (SHARE_PARAMETERS.iter()).any(|(site, names)| names.contains(&name) && is_on(site))
}

/// The host of `url`, in lower case and without `www.`.
pub fn domain(url: &Url) -> Option<String> {
    let host = url.host_str()?.trim_end_matches('.');
    Some(
        host.strip_prefix("www.")
            .unwrap_or(host)
            .to_ascii_lowercase(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn duplicates_share_a_key_and_its_common_part() {
        for spellings in [
            &[
                "https://example.com/a?id=1",
                " http://WWW.Example.com:80/a/?utm_source=x&id=1&fbclid=2 ",
                "https://example.com:443/a?gclid&id=1&msclkid=1&mc_cid=2&mc_eid=3",
            ][..],
            &[
                "https://example.com/?a=1&b=2",
                "https://example.com/?b=2&a=1",
            ],
            &["https://example.com/w_(x)", "https://example.com/w_%28x%29"],
            &["https://example.com/a%2fb", "https://example.com/a%2Fb"],
            &[
                "https://example.com/t",
                "https://example.com/t#top",
                "https://example.com/t#",
                "https://example.com/t#:~:text=a%20word",
            ],
            &["https://youtu.be/abc", "https://youtu.be/abc?si=x1"],
            &[
                "https://example.com",
                "http://www.example.com/?utm_medium=mail",
            ],
            &[
                "https://bücher.example/café-crème",
                "https://xn--bcher-kva.example/caf%C3%A9-cr%C3%A8me/",
            ],
        ] {
            let key = UrlKey::new(spellings[0]).unwrap();
            for spelling in spellings {
                assert_eq!(UrlKey::new(spelling).unwrap(), key);
                assert!(
                    spelling.to_lowercase().contains(key.common_part()),
                    "{spelling}"
                );
            }
        }
    }

    #[test]
    fn any_other_difference_counts() {
        let urls = [
            "https://example.com/a",
            "https://example.com/A",
            "https://example.com/a#part",
            "https://example.com/a#/route",
            "https://example.com/a?ref=x",
            "https://example.com/a?si=1",
            "https://example.com/a?v=1&v=2",
            "https://example.com/a?v=2&v=1",
            "https://example.com/a/b",
            "https://example.com/a%2Fb",
            "https://notyoutube.com/a",
            "https://notyoutube.com/a?si=1",
            "https://example.com:8443/a",
            "https://m.example.com/a",
            "ftp://example.com/a",
            "example.com/a",
        ];
        let keys: std::collections::HashSet<_> = urls.iter().map(|url| UrlKey::new(url)).collect();
        assert_eq!(keys.len(), urls.len());
        assert_eq!(UrlKey::new(" "), None);
    }
}
