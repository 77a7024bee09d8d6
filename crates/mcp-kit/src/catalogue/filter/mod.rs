//! Which tools the settings register: read-only mode, the extra-tools switch and both lists.

#[cfg(test)]
mod tests;

use crate::{Spec, redact::shown, tool::Tier};

const PRESET: &str = "essential";

/// The settings that choose tools, as they were written.
#[derive(Debug, Clone, Default)]
pub(crate) struct Filter {
    pub(crate) prefix: &'static str,
    pub(crate) read_only: bool,
    pub(crate) extra: bool,
    pub(crate) allow: String,
    pub(crate) deny: String,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum FilterError {
    #[error(
        "{entry} is not a tool name or a prefix with a single * at its end. The tools are: {tools}."
    )]
    Malformed { entry: String, tools: String },
    #[error("{entry} matches no tool. The tools are: {tools}.")]
    NoMatch { entry: String, tools: String },
    #[error(
        "{entry} matches no tool: the preset is recognised only in the allow list. The tools are: {tools}."
    )]
    PresetDenied { entry: String, tools: String },
    #[error("{entry} is a write tool, and {prefix}_READ_ONLY is on. Remove one of the two.")]
    ReadOnly { entry: String, prefix: &'static str },
    #[error("{entry} matches only extra tools. Set {prefix}_EXTRA_TOOLS=true to have them.")]
    ExtraOff { entry: String, prefix: &'static str },
    #[error(
        "No tool is left after {0}_ALLOW_TOOLS, {0}_DENY_TOOLS and {0}_READ_ONLY. Widen one of them."
    )]
    NothingLeft(&'static str),
}

/// One entry of a list.
struct Pattern {
    /// In lower case.
    text: String,
    /// How a message refers to it.
    label: String,
}

impl Pattern {
    fn is_exact(&self) -> bool {
        !self.text.ends_with('*')
    }

    fn matches(&self, tool: &Spec) -> bool {
        self.text
            .strip_suffix('*')
            .map_or(tool.name == self.text, |start| tool.name.starts_with(start))
    }
}

impl Filter {
    /// The names that register, in the catalogue's order.
    pub(crate) fn select(
        &self,
        tools: &[Spec],
        warnings: &mut Vec<String>,
    ) -> Result<Vec<&'static str>, FilterError> {
        let allow = self.patterns("ALLOW_TOOLS", &self.allow);
        let deny = self.patterns("DENY_TOOLS", &self.deny);
        for pattern in allow.iter().filter(|pattern| pattern.text != PRESET) {
            self.check_allowed(pattern, tools, warnings)?;
        }
        // A deny entry may name a tool that is off anyway: that is how a defensive list is written.
        for pattern in &deny {
            self.check_matches(pattern, tools)?;
        }

        let allows = |pattern: &Pattern, tool: &Spec| {
            pattern.matches(tool) || (pattern.text == PRESET && tool.tier == Tier::Essential)
        };
        let names: Vec<_> = tools
            .iter()
            .filter(|tool| self.offers(tool) && !(self.read_only && tool.writes()))
            .filter(|tool| allow.is_empty() || allow.iter().any(|pattern| allows(pattern, tool)))
            .filter(|tool| !deny.iter().any(|pattern| pattern.matches(tool)))
            .map(|tool| tool.name)
            .collect();
        if names.is_empty() {
            Err(FilterError::NothingLeft(self.prefix))
        } else {
            Ok(names)
        }
    }

    /// The names that would register with the extra-tools switch on.
    pub(crate) fn with_extras(&self, tools: &[Spec]) -> Vec<&'static str> {
        let switched_on = Self {
            extra: true,
            ..self.clone()
        };
        switched_on
            .select(tools, &mut Vec::new())
            .unwrap_or_default()
    }

    fn offers(&self, tool: &Spec) -> bool {
        self.extra || tool.tier != Tier::Extra
    }

    fn patterns(&self, variable: &str, list: &str) -> Vec<Pattern> {
        let entries = list
            .split(',')
            .map(str::trim)
            .enumerate()
            .filter(|(_, entry)| !entry.is_empty());
        entries
            .map(|(index, entry)| Pattern {
                text: entry.to_lowercase(),
                label: format!(
                    "{}_{variable}: entry {}{}",
                    self.prefix,
                    index + 1,
                    shown(entry)
                ),
            })
            .collect()
    }

    fn check_matches(&self, pattern: &Pattern, tools: &[Spec]) -> Result<(), FilterError> {
        if tools.iter().any(|tool| pattern.matches(tool)) {
            return Ok(());
        }
        let entry = pattern.label.clone();
        let offered: Vec<_> = tools
            .iter()
            .filter(|tool| self.offers(tool))
            .map(|tool| tool.name)
            .collect();
        let tools = offered.join(", ");
        Err(if pattern.text == PRESET {
            FilterError::PresetDenied { entry, tools }
        } else if pattern
            .text
            .strip_suffix('*')
            .unwrap_or(&pattern.text)
            .contains('*')
        {
            FilterError::Malformed { entry, tools }
        } else {
            FilterError::NoMatch { entry, tools }
        })
    }

    fn check_allowed(
        &self,
        pattern: &Pattern,
        tools: &[Spec],
        warnings: &mut Vec<String>,
    ) -> Result<(), FilterError> {
        self.check_matches(pattern, tools)?;
        let (entry, prefix) = (pattern.label.clone(), self.prefix);
        let matched: Vec<_> = tools
            .iter()
            .filter(|tool| self.offers(tool) && pattern.matches(tool))
            .collect();
        if matched.is_empty() {
            return Err(FilterError::ExtraOff { entry, prefix });
        }
        if self.read_only && pattern.text != "*" && matched.iter().any(|tool| tool.writes()) {
            if pattern.is_exact() {
                return Err(FilterError::ReadOnly { entry, prefix });
            }
            warnings.push(format!(
                "{entry} covers write tools, which {prefix}_READ_ONLY keeps off."
            ));
        }
        Ok(())
    }
}
