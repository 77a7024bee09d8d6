//! When two URLs are the same bookmark.

use url::{Position, Url};

const TRACKING_PARAMETERS: [&str; 5] = ["fbclid", "gclid", "msclkid", "mc_cid", "mc_eid"];

/// What duplicates have in common: a URL without its scheme, `www.`, the host's letter case, a
/// default port, a trailing slash and tracking parameters. Only for comparing, never for saving.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct UrlKey(Box<str>);

impl UrlKey {
    /// The key of `url`. A blank URL has none, and so duplicates nothing.
    pub fn new(url: &str) -> Option<Self> {
        let url = url.trim();
        if url.is_empty() {
            return None;
        }
        Some(Self(match Url::parse(url) {
            Ok(parsed) if matches!(parsed.scheme(), "http" | "https") => web_key(&parsed).into(),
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
    key.push_str(url.path().trim_end_matches('/'));
    let parameters = url.query().unwrap_or_default().split('&');
    for (index, parameter) in parameters
        .filter(|p| !p.is_empty() && !is_tracking(p))
        .enumerate()
    {
        key.push(if index == 0 { '?' } else { '&' });
        key.push_str(parameter);
    }
    key.push_str(&url[Position::AfterQuery..]);
    key
}

fn is_tracking(parameter: &str) -> bool {
    let name = parameter
        .split_once('=')
        .map_or(parameter, |(name, _)| name);
    name.starts_with("utm_") || TRACKING_PARAMETERS.contains(&name)
}

/// The host of `url`, in lower case and without `www.`.
pub fn domain(url: &str) -> Option<String> {
    let url = Url::parse(url.trim()).ok()?;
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
            "https://example.com/a?ref=x",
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
