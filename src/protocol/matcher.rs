//! The `matcher` of a group of hooks.

use std::sync::{Arc, OnceLock};

use super::tool::{self, ToolKind, current_name};

/// Which tools or sources a hook runs for.
#[derive(Clone, Debug, Default)]
pub enum Matcher {
    #[default]
    Any,
    Names(Vec<String>),
    /// An unanchored JavaScript regex, compiled when first used. An invalid one never matches.
    Regex(
        String,
        Arc<OnceLock<Result<regress::Regex, regress::Error>>>,
    ),
}

impl Matcher {
    pub fn new(text: &str) -> Self {
        if text.is_empty() || text == "*" {
            Self::Any
        } else if text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-|, ".contains(c))
        {
            Self::Names(
                text.split(['|', ','])
                    .map(str::trim)
                    .filter(|name| !name.is_empty())
                    .map(Into::into)
                    .collect(),
            )
        } else {
            Self::Regex(text.into(), Arc::default())
        }
    }

    /// Matches the built-in tools of some kinds.
    pub fn of_tools(is_wanted: impl Fn(ToolKind) -> bool) -> Self {
        Self::Names(tool::names_of(is_wanted).map(String::from).collect())
    }

    pub fn matches(&self, name: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Names(names) => names.iter().any(|listed| current_name(listed) == name),
            Self::Regex(source, compiled) => compiled
                .get_or_init(|| regress::Regex::new(source))
                .as_ref()
                .is_ok_and(|regex| {
                    regex.find(name).is_some()
                        || tool::old_name(name).is_some_and(|old| regex.find(old).is_some())
                }),
        }
    }

    /// Why it is no valid regex.
    pub fn error(&self) -> Option<String> {
        let Self::Regex(source, _) = self else {
            return None;
        };
        regress::Regex::new(source)
            .err()
            .map(|error| error.to_string())
    }

    /// Matches whatever either one does.
    pub fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Any, _) | (_, Self::Any) => Self::Any,
            (Self::Names(mut names), Self::Names(more)) => {
                names.extend(more);
                names.sort();
                names.dedup();
                Self::Names(names)
            }
            (only, none) | (none, only) if none.is_empty() || none.text() == only.text() => only,
            (a, b) => Self::new(&format!("{}|{}", a.as_regex(), b.as_regex())),
        }
    }

    /// Matches at least whatever both do.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Names(mut names), other) | (other, Self::Names(mut names)) => {
                names.retain(|name| other.matches(current_name(name)));
                Self::Names(names)
            }
            (Self::Any, other) | (other, _) => other,
        }
    }

    pub fn none() -> Self {
        Self::Names(Vec::new())
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Names(names) if names.is_empty())
    }

    /// As it is written in settings; `None` where the key is left out.
    pub fn text(&self) -> Option<String> {
        match self {
            Self::Any => None,
            Self::Names(names) => Some(names.join("|")),
            Self::Regex(source, _) => Some(source.clone()),
        }
    }

    fn as_regex(&self) -> String {
        let text = self.text().unwrap_or_default();
        if matches!(self, Self::Names(_)) {
            format!("^(?:{text})$")
        } else {
            text
        }
    }
}
