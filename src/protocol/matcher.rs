//! The `matcher` of a group of hooks.

use std::sync::{Arc, OnceLock};

use super::tool::{self, ToolKind, current_name};

/// Which tools or sources a hook runs for.
#[derive(Clone, Debug, Default)]
pub enum Matcher {
    #[default]
    Any,
    /// Exact names. With none, nothing matches.
    Names(Vec<String>),
    /// An unanchored JavaScript regex, compiled when first used. An invalid one never matches.
    Regex(
        String,
        Arc<OnceLock<Result<regress::Regex, regress::Error>>>,
    ),
}

impl Matcher {
    /// Reads a matcher as Claude Code does: it is a regex unless it is only a list of names.
    pub fn new(text: &str) -> Self {
        if text.is_empty() || text == "*" {
            return Self::Any;
        }
        if !text.chars().all(may_stand_in_list) {
            return Self::Regex(text.into(), Arc::default());
        }

        let names = text.split(['|', ',']).map(str::trim);
        let names = names.filter(|name| !name.is_empty());
        Self::Names(names.map(String::from).collect())
    }

    /// Matches the built-in tools of some kinds.
    pub fn of_tools(is_wanted: impl Fn(ToolKind) -> bool) -> Self {
        Self::Names(tool::names_of(is_wanted).map(String::from).collect())
    }

    /// Matches nothing.
    pub fn none() -> Self {
        Self::Names(Vec::new())
    }

    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Names(names) if names.is_empty())
    }

    pub fn matches(&self, name: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Names(names) => names.iter().any(|listed| current_name(listed) == name),
            Self::Regex(source, compiled) => {
                let Ok(regex) = compiled.get_or_init(|| regress::Regex::new(source)) else {
                    return false;
                };
                regex.find(name).is_some()
                    || tool::old_name(name).is_some_and(|old| regex.find(old).is_some())
            }
        }
    }

    /// Whether a rule with this matcher is about the tool's calls. Monitor counts as Bash.
    pub fn covers(&self, name: &str) -> bool {
        self.matches(name) || (name == tool::MONITOR && self.matches(tool::BASH))
    }

    /// Matches all that it covers. Claude Code itself takes Monitor for Bash only on PreToolUse,
    /// and there it disguises the call.
    pub fn spelled_out(self) -> Self {
        if self.covers(tool::MONITOR) && !self.matches(tool::MONITOR) {
            self.or(Self::new(tool::MONITOR))
        } else {
            self
        }
    }

    /// Why it is no valid regex.
    pub fn error(&self) -> Option<String> {
        let Self::Regex(source, _) = self else {
            return None;
        };
        let error = regress::Regex::new(source).err()?;
        Some(error.to_string())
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
            (first, second) if second.is_empty() || first.text() == second.text() => first,
            (first, second) if first.is_empty() => second,
            (first, second) => Self::new(&format!("{}|{}", first.as_regex(), second.as_regex())),
        }
    }

    /// Covers at least whatever both do. Two regexes cannot be intersected, so the first stands.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Names(mut names), other) | (other, Self::Names(mut names)) => {
                // Of Bash and Monitor, the narrower is left.
                let narrows_bash = other.matches(tool::MONITOR) && !other.matches(tool::BASH);
                if narrows_bash && names.iter().any(|name| name == tool::BASH) {
                    names.push(tool::MONITOR.into());
                }
                names.retain(|name| other.covers(current_name(name)));
                Self::Names(names)
            }
            (Self::Any, other) | (other, _) => other,
        }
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
        match self {
            Self::Names(_) => format!("^(?:{text})$"),
            Self::Any | Self::Regex(..) => text,
        }
    }
}

fn may_stand_in_list(c: char) -> bool {
    c.is_ascii_alphanumeric() || "_-|, ".contains(c)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_match_exactly_and_regexes_anywhere() {
        for (matcher, name, expected) in [
            ("*", "Bash", true),
            ("Edit, Write", "Write", true),
            ("Edit", "NotebookEdit", false),
            ("Edit.*", "NotebookEdit", true),
            ("Task", "Agent", true),
            ("^Task$", "Agent", true),
            ("(", "(", false),
        ] {
            let matches = Matcher::new(matcher).matches(name);
            assert_eq!(matches, expected, "{matcher} on {name}");
        }
    }

    #[test]
    fn unions_and_intersections() {
        for (first, second, either, both) in [
            ("Write", "Edit|Write", Some("Edit|Write"), Some("Write")),
            ("Bash", "mcp__.*", Some("^(?:Bash)$|mcp__.*"), Some("")),
            ("Bash", "Monitor", Some("Bash|Monitor"), Some("Monitor")),
            ("Monitor", "Bash", Some("Bash|Monitor"), Some("Monitor")),
            ("", "Read", None, Some("Read")),
        ] {
            let union = Matcher::new(first).or(Matcher::new(second));
            assert_eq!(union.text().as_deref(), either);
            let intersection = Matcher::new(first).and(Matcher::new(second));
            assert_eq!(intersection.text().as_deref(), both);
        }
    }
}
