//! Checks on what a caller sends, made here so that one bad item fails alone and before any write.

use std::net::{IpAddr, Ipv6Addr};

use url::{Host, Url};

use super::status::Problem;
use crate::api::trimmed;

/// Linkwarden's limit for titles, URLs, descriptions and comments.
pub(crate) const LONG: usize = 2048;
/// Its limit for tags, colours and the names of feeds.
pub(crate) const SHORT: usize = 50;
/// Keeps the lookups for one link within reason.
const MOST_TAGS: usize = 100;

/// Where cloud machines read their credentials, beside the link-local ranges.
const METADATA_NAME: &str = "metadata.google.internal";
const METADATA_V6: Ipv6Addr = Ipv6Addr::new(0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x254);

/// `value` as Linkwarden would store it, if it fits. Linkwarden counts UTF-16 units.
pub(crate) fn text(argument: &str, value: &str, limit: usize) -> Result<String, Problem> {
    let value = trimmed(value);
    let length = value.encode_utf16().count();
    if length > limit {
        return Err(Problem::invalid(format!(
            "`{argument}` has {length} characters, and {limit} is the limit. Shorten it."
        )));
    }
    if value.contains('\0') {
        return Err(Problem::invalid(format!(
            "`{argument}` holds a NUL character, which Linkwarden cannot store."
        )));
    }
    Ok(value.to_owned())
}

/// As [`text`], for what must not be blank.
pub(crate) fn name(argument: &str, value: &str, limit: usize) -> Result<String, Problem> {
    let name = text(argument, value, limit)?;
    if name.is_empty() {
        return Err(Problem::invalid(format!(
            "`{argument}` is blank. Give it a value."
        )));
    }
    Ok(name)
}

/// As [`text`], for an optional argument in which blank is a placeholder.
pub(crate) fn optional(
    argument: &str,
    value: Option<&str>,
    limit: usize,
) -> Result<Option<String>, Problem> {
    Ok(Some(text(argument, value.unwrap_or_default(), limit)?).filter(|value| !value.is_empty()))
}

/// Tag names without the blank ones, from which Linkwarden would make a blank tag.
pub(crate) fn tags(argument: &str, names: &[String]) -> Result<Vec<String>, Problem> {
    if names.len() > MOST_TAGS {
        return Err(Problem::invalid(format!(
            "`{argument}` has {} tags, and {MOST_TAGS} is the limit.",
            names.len()
        )));
    }
    let checked = names
        .iter()
        .enumerate()
        .map(|(at, name)| optional(&format!("{argument}[{at}]"), Some(name), SHORT));
    checked.filter_map(Result::transpose).collect()
}

/// The word of a name written as a hashtag. `#1` and `C#` are not hashtags.
pub(super) fn hashtag(name: &str) -> Option<&str> {
    let word = name.trim().strip_prefix('#')?;
    word.starts_with(char::is_alphabetic).then_some(word)
}

/// Whether `value` is an address as people type it into a browser, such as `example.com/page`.
fn starts_with_domain(value: &str) -> bool {
    let host = value.split(['/', '?', '#']).next().unwrap_or_default();
    let is_label =
        |label: &str| !label.is_empty() && label.chars().all(|c| c.is_alphanumeric() || c == '-');
    host.rsplit_once('.').is_some_and(|(rest, top)| {
        rest.split('.').all(is_label) && top.len() > 1 && top.chars().all(char::is_alphabetic)
    })
}

/// A URL that Linkwarden may be sent to fetch: as it was typed, with `https://` before a bare domain.
pub(crate) fn url(value: &str) -> Result<String, Problem> {
    let value = trimmed(value);
    let scheme = if starts_with_domain(value) {
        "https://"
    } else {
        ""
    };
    let value = name("url", &format!("{scheme}{value}"), LONG)?;
    let is_web =
        |scheme: &str| scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https");
    if !value
        .split_once("://")
        .is_some_and(|(scheme, _)| is_web(scheme))
    {
        return Err(Problem::invalid(
            "`url` must start with http:// or https://.",
        ));
    }
    if value.contains(char::is_control) {
        return Err(Problem::invalid(
            "`url` holds a line break or another control character. Send one URL.",
        ));
    }
    let parsed = Url::parse(&value)
        .map_err(|error| Problem::invalid(format!("`url` is not a URL: {error}.")))?;
    if parsed.host().is_some_and(is_link_local) {
        return Err(Problem::invalid(
            "`url` is a link-local or cloud metadata address, which Linkwarden must not be sent to \
             fetch.",
        ));
    }
    Ok(value)
}

fn is_link_local(host: Host<&str>) -> bool {
    let address = match host {
        Host::Domain(name) => return name.trim_end_matches('.') == METADATA_NAME,
        Host::Ipv4(address) => IpAddr::V4(address),
        Host::Ipv6(address) => address.to_canonical(),
    };
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local() || address == METADATA_V6,
    }
}

/// `ids` in their order, each once.
pub(crate) fn distinct<Id: Copy + Ord>(ids: &[Id]) -> Vec<Id> {
    let mut seen = std::collections::BTreeSet::new();
    ids.iter().copied().filter(|id| seen.insert(*id)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn link_local_addresses_are_refused_in_every_spelling() {
        let hosts = [
            "169.254.0.1",
            "2851995649",
            "0xA9.0xFE.0.1",
            "[fe80::1]",
            "[::ffff:169.254.0.1]",
            "[fd00:ec2::254]",
        ];
        for host in hosts
            .into_iter()
            .chain(["Metadata.Google.Internal.", "user@169.254.0.1:80"])
        {
            assert!(
                url(&format!("http://{host}/"))
                    .unwrap_err()
                    .message
                    .contains("link-local"),
                "{host}"
            );
        }
    }

    #[test]
    fn only_web_addresses_pass_and_they_pass_as_typed() {
        for good in [
            "HTTPS://Example.com/a b?utm_source=x",
            "http://192.168.1.2/wiki",
            "http://[::1]:8080",
        ] {
            assert_eq!(url(&format!(" {good}\n")).unwrap(), good);
        }
        assert_eq!(
            url("www.example.com/a?b=http://c").unwrap(),
            "https://www.example.com/a?b=http://c"
        );
        for bad in [
            "192.168.1.2/wiki",
            "wiki.example:8080",
            "someone@example.com",
            "see example.com",
            "metadata.google.internal",
            "ftp://example.com",
            "javascript:alert('://')",
            "http://",
            "http://a\n.b",
            " ",
        ] {
            assert!(url(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn lengths_count_utf16_units_after_trimming() {
        assert!(text("name", &format!(" {} ", "😀".repeat(25)), SHORT).is_ok());
        assert!(
            text("name", &"😀".repeat(26), SHORT)
                .unwrap_err()
                .message
                .contains("52 characters")
        );
        assert_eq!(tags("tags", &[" a ".into(), " ".into()]).unwrap(), ["a"]);
    }
}
