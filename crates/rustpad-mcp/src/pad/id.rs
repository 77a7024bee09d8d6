//! Which pad a caller means.

use std::fmt;

use url::Url;

/// The longest id, once escaped.
const MAX_LENGTH: usize = 4_096;

/// A pad's id as it stands in Rustpad's paths. Rustpad never decodes it, so it is escaped exactly
/// as a browser would: any other spelling is another pad.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PadId(String);

#[derive(Debug, PartialEq, thiserror::Error)]
pub(crate) enum BadId {
    #[error("names no pad. Pass the part of the pad's link after the #, or the whole link")]
    Empty,
    #[error(
        "is a link to another instance than the one in RUSTPAD_URL. If it is the same one, pass \
         only the part after the #"
    )]
    OtherInstance,
    #[error(
        "cannot be opened in a browser: an id holds no /, \\, # or control character, and is not just dots"
    )]
    Unopenable,
    #[error("is longer than {MAX_LENGTH} characters")]
    TooLong,
}

#[derive(Debug, thiserror::Error)]
#[error("The system gave no random bytes for a pad's id ({0}).")]
pub(crate) struct NoRandomness(getrandom::Error);

impl PadId {
    /// Reads an id, `#id` or a share link on the instance with this base URL.
    pub(crate) fn parse(input: &str, instance: &str) -> Result<Self, BadId> {
        let input = input.trim();
        if input.len() > 2 * MAX_LENGTH {
            return Err(BadId::TooLong);
        }
        let fragment = match input.split_once('#') {
            Some(("", fragment)) => fragment,
            Some((page, fragment)) => check_page(page, instance).map(|()| fragment)?,
            None if input.contains("://") => return Err(BadId::Empty),
            None => input,
        };
        if fragment.is_empty() {
            return Err(BadId::Empty);
        }
        if fragment.contains(|c: char| c == '#' || c.is_ascii_control()) {
            return Err(BadId::Unopenable);
        }
        // The browser resolves the fragment as a relative URL.
        let url =
            Url::parse(&format!("http://pad/socket/{fragment}")).map_err(|_| BadId::Unopenable)?;
        let path = url.path().strip_prefix("/socket/").unwrap_or_default();
        let segment = path.strip_suffix('/').unwrap_or(path);
        if segment.is_empty() || segment.contains('/') {
            return Err(BadId::Unopenable);
        }
        // Browsers disagree on these two. This is Chromium's way, and a link so escaped opens
        // the same pad in all of them.
        let id = segment.replace('|', "%7C").replace('^', "%5E");
        if id.len() > MAX_LENGTH {
            Err(BadId::TooLong)
        } else {
            Ok(Self(id))
        }
    }

    /// An id that nobody can guess, which is all the protection that a pad has.
    pub(crate) fn random() -> Result<Self, NoRandomness> {
        let mut bytes = [0; 12];
        getrandom::fill(&mut bytes).map_err(NoRandomness)?;
        Ok(Self(hex::encode(bytes)))
    }
}

impl fmt::Display for PadId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Checks the part of a link before the `#`.
fn check_page(page: &str, instance: &str) -> Result<(), BadId> {
    let instance = Url::parse(instance).map_err(|_| BadId::OtherInstance)?;
    let has_scheme = page.contains("://");
    let url = Url::parse(&if has_scheme {
        page.to_owned()
    } else {
        format!("{}://{page}", instance.scheme())
    });
    // The browser's own share link leaves out the sub-path.
    let is_ours = url.is_ok_and(|url| {
        let path = url.path().trim_end_matches('/');
        (url.host(), url.port()) == (instance.host(), instance.port())
            && (path.is_empty() || path == instance.path().trim_end_matches('/'))
    });
    match is_ours {
        true => Ok(()),
        false if page.contains('/') => Err(BadId::OtherInstance),
        false => Err(BadId::Unopenable),
    }
}
