//! Wording that the commands share.

/// Such as `1 link` or `2 links`.
pub(super) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
