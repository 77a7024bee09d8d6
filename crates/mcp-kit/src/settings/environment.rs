//! The variables as they were set, and the removal of secrets from the process.

use std::{collections::HashMap, env};

use crate::Profile;

/// The variables whose values nobody else may see.
const SECRETS: [&str; 3] = ["TOKEN", "HEADERS", "HTTP_TOKEN"];

/// The environment as one server reads it.
pub(crate) struct Environment {
    pub(crate) profile: &'static Profile,
    values: HashMap<String, String>,
}

impl Environment {
    pub(crate) fn new(
        profile: &'static Profile,
        values: impl IntoIterator<Item = (String, String)>,
    ) -> Self {
        Self {
            profile,
            values: values.into_iter().collect(),
        }
    }

    /// Copies the process's environment and erases the secrets from it. Must run before any
    /// thread starts.
    pub(crate) fn take_from_process(profile: &'static Profile) -> Self {
        let text = |raw: std::ffi::OsString| raw.to_string_lossy().into_owned();
        let environment = Self::new(
            profile,
            env::vars_os().map(|(name, value)| (text(name), text(value))),
        );
        for secret in SECRETS {
            erase(&profile.variable(secret));
        }
        environment
    }

    /// This server's variable exactly as it was set, or `""`.
    pub(super) fn raw(&self, suffix: &str) -> &str {
        self.values
            .get(&self.profile.variable(suffix))
            .map_or("", String::as_str)
    }

    /// This server's variable, trimmed. Empty counts as unset.
    pub(crate) fn get(&self, suffix: &str) -> Option<&str> {
        self.unprefixed(&self.profile.variable(suffix))
    }

    pub(super) fn unprefixed(&self, name: &str) -> Option<&str> {
        self.values
            .get(name)
            .map(|value| value.trim())
            .filter(|value| !value.is_empty())
    }
}

/// A switch that removes a protection or adds write tools: a typo must not turn it on.
pub(super) fn strict_switch(
    environment: &Environment,
    suffix: &str,
    warnings: &mut Vec<String>,
) -> bool {
    let is_on = environment.raw(suffix) == "true";
    if !is_on
        && environment
            .get(suffix)
            .is_some_and(|value| !value.eq_ignore_ascii_case("false"))
    {
        warnings.push(format!(
            "{} stays off: only exactly `true` turns it on.",
            environment.profile.variable(suffix)
        ));
    }
    is_on
}

/// Unsetting a variable only drops a pointer: its bytes stay where `/proc/<pid>/environ` and
/// `ps` read them, so they are overwritten first.
#[expect(
    unsafe_code,
    reason = "the environment's own memory has no safe interface"
)]
fn erase(name: &str) {
    #[cfg(unix)]
    if let Ok(name) = std::ffi::CString::new(name) {
        use std::ffi::{CStr, c_char};

        unsafe extern "C" {
            fn getenv(name: *const c_char) -> *mut c_char;
        }
        // SAFETY: `getenv` gives null or a NUL-terminated string in the writable block that the
        // process was started with. Only its own length is written, and no other thread exists.
        unsafe {
            let value = getenv(name.as_ptr());
            if !value.is_null() {
                value.write_bytes(0, CStr::from_ptr(value).count_bytes());
            }
        }
    }
    // SAFETY: no other thread exists that could be reading the environment.
    unsafe { env::remove_var(name) };
}
