//! Whether a hook's matcher and its `if` can ever let it run.

use crate::base::words;
use crate::protocol::{EventKind, IfFilter, Matcher, tool};
use crate::settings::finding::{Diagnosis, FindingCode};

const NEVER_RUNS: &str = "the hook never runs";

/// What is wrong with a matcher under this event.
pub fn check_matcher(kind: EventKind, matcher: &Matcher) -> Vec<Diagnosis> {
    // A matcher that lets everything through says the same as none.
    let Some(text) = matcher.text().filter(|text| text != ".*") else {
        return Vec::new();
    };
    if kind.ignores_matcher() {
        return vec![ignored_matcher(kind, &text)];
    }
    if let Some(error) = matcher.error() {
        return vec![invalid_regex(&text, &error)];
    }

    let Some(known) = MatchedNames::of(kind) else {
        return Vec::new();
    };
    match matcher {
        Matcher::Any => Vec::new(),
        Matcher::Names(names) => names
            .iter()
            .filter_map(|name| known.check_name(name))
            .collect(),
        Matcher::Regex(..) => Vec::from_iter(known.check_regex(matcher, &text)),
    }
}

/// What is wrong with a handler's `if`, under this event and matcher.
pub fn check_filter(kind: EventKind, matcher: &Matcher, filter: &IfFilter) -> Option<Diagnosis> {
    if filter.0.is_empty() {
        return None;
    }
    if !kind.has_tool() {
        let what = format!("`if` needs a tool call, and {kind} has none");
        return Some(dead_filter(what, "remove it"));
    }

    let Some(tool) = filtered_tool(filter) else {
        let what = format!("`if` cannot be `{}`", filter.0);
        let fix = "write one rule, such as `Bash(git push *)`";
        return Some(dead_filter(what, fix));
    };
    if !matcher.matches(tool::current_name(tool)) {
        let what = format!("`if` is about {tool}, which the matcher leaves out");
        return Some(dead_filter(what, "make the two name the same tool"));
    }
    if filter.has_dead_pattern() {
        let what = format!("`if` takes no pattern for {tool}");
        let fix = format!("write `{tool}` alone, and filter inside the script");
        return Some(dead_filter(what, &fix));
    }
    None
}

/// The names that an event's matcher is tested on: those of tools, or of the event's sources.
struct MatchedNames {
    kind: EventKind,
    names: Vec<&'static str>,
}

impl MatchedNames {
    /// `None` where the names cannot be listed, as with those of subagents.
    fn of(kind: EventKind) -> Option<Self> {
        let names: Vec<&str> = if kind.has_tool() {
            tool::names().collect()
        } else {
            kind.sources().into()
        };
        (!names.is_empty()).then_some(Self { kind, names })
    }

    fn check_name(&self, name: &str) -> Option<Diagnosis> {
        if self.names.contains(&name) || (self.kind.has_tool() && is_mcp_tool(name)) {
            return None;
        }

        let code = if self.may_be_newer_tool(name) {
            FindingCode::DoubtfulMatcher
        } else {
            FindingCode::DeadMatcher
        };
        let noun = if self.kind.has_tool() {
            "tool"
        } else {
            self.kind.source_field()
        };
        Some(Diagnosis {
            code,
            what: format!("no {noun} is called `{name}`"),
            consequence: "the hook never runs for it".into(),
            fix: self.hint(name),
        })
    }

    /// Whether a name looks like a tool's, and is not just a known one in the wrong case.
    fn may_be_newer_tool(&self, name: &str) -> bool {
        let mut known = self.names.iter();
        self.kind.has_tool()
            && name.starts_with(char::is_uppercase)
            && !name.contains(' ')
            && !known.any(|known| known.eq_ignore_ascii_case(name))
    }

    fn check_regex(&self, matcher: &Matcher, text: &str) -> Option<Diagnosis> {
        // The tools of MCP servers are not known here, so a regex for them may well fit one.
        let is_for_mcp = text.contains("mcp") || text.contains("__");
        if is_for_mcp || self.names.iter().any(|name| matcher.matches(name)) {
            return None;
        }

        // A name with a pattern in brackets is how a permission rule, or an `if`, is written.
        let is_permission_rule = self
            .names
            .iter()
            .any(|name| text.starts_with(&format!("{name}(")));
        let code = if is_permission_rule || !self.kind.has_tool() {
            FindingCode::DeadMatcher
        } else {
            FindingCode::DoubtfulMatcher
        };
        let fix = if is_permission_rule {
            format!(r#"match the tool alone, and give the handler "if": "{text}""#)
        } else {
            self.hint(text)
        };
        Some(Diagnosis {
            code,
            what: format!("the matcher `{text}` is tested on the name alone, and fits none"),
            consequence: NEVER_RUNS.into(),
            fix,
        })
    }

    /// What to write in place of a text that fits no name.
    fn hint(&self, text: &str) -> String {
        if text.starts_with(tool::MCP_PREFIX) {
            // It names a server, and so means all of that server's tools.
            return format!("write `{}__.*`", text.trim_end_matches('_'));
        }
        if text.contains(' ') {
            return "put `|` between names".into();
        }
        match words::closest(text, self.names.iter().copied()) {
            Some(name) => format!("did you mean `{name}`?"),
            None if self.kind.has_tool() => "use a tool's name, such as `Bash` or `Edit`".into(),
            None => format!("use one of {}", self.names.join(", ")),
        }
    }
}

/// Whether a name has both parts of an MCP tool's: the server and the tool.
fn is_mcp_tool(name: &str) -> bool {
    name.strip_prefix(tool::MCP_PREFIX)
        .and_then(|rest| rest.split_once("__"))
        .is_some_and(|(_, tool)| !tool.is_empty())
}

/// The tool that an `if` is about, provided that it is one rule about a tool that can exist.
fn filtered_tool(filter: &IfFilter) -> Option<&str> {
    let (tool, pattern) = filter.parts()?;
    let can_exist = tool::is_built_in(tool) || tool.starts_with(tool::MCP_PREFIX);
    // `A(x)|B(y)` is read as one rule about `A`, with the pattern `x)|B(y`.
    let joins_rules = pattern.is_some_and(|pattern| pattern.contains(")|"));
    (can_exist && !joins_rules).then_some(tool)
}

fn ignored_matcher(kind: EventKind, text: &str) -> Diagnosis {
    Diagnosis {
        code: FindingCode::IgnoredMatcher,
        what: format!("{kind} ignores the matcher `{text}`"),
        consequence: "the hook runs every time".into(),
        fix: "filter inside the script".into(),
    }
}

fn invalid_regex(text: &str, error: &str) -> Diagnosis {
    Diagnosis {
        code: FindingCode::DeadMatcher,
        what: format!("the matcher `{text}` is no valid regex ({error})"),
        consequence: NEVER_RUNS.into(),
        fix: "write names, such as `Edit|Write`".into(),
    }
}

fn dead_filter(what: String, fix: &str) -> Diagnosis {
    Diagnosis {
        code: FindingCode::DeadIf,
        what,
        consequence: NEVER_RUNS.into(),
        fix: fix.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::EventKind::{PreToolUse, SessionStart, Stop, SubagentStop};
    use super::FindingCode::{DeadIf, DeadMatcher, DoubtfulMatcher, IgnoredMatcher};
    use super::*;

    #[track_caller]
    fn check(kind: EventKind, matcher: &str, filter: &str, expected: &[FindingCode]) {
        let matcher = Matcher::new(matcher);
        let mut found = check_matcher(kind, &matcher);
        found.extend(check_filter(kind, &matcher, &IfFilter(filter.into())));

        let codes: Vec<FindingCode> = found.iter().map(|diagnosis| diagnosis.code).collect();
        assert_eq!(codes, expected, "{matcher:?}");
    }

    #[test]
    fn matchers_of_tools() {
        for sound in ["", "Edit|Write", "^Notebook", "mcp__a__b", "mcp__.*"] {
            check(PreToolUse, sound, "", &[]);
        }
        check(
            PreToolUse,
            "CronCreate|Artifact|ListMcpResourcesTool",
            "",
            &[],
        );
        for dead in ["bash", "BASH", "Edit Write", "mcp__a", "Bash(git *)", "("] {
            check(PreToolUse, dead, "", &[DeadMatcher]);
        }
        for doubtful in ["Teleport", "^Teleport"] {
            check(PreToolUse, doubtful, "", &[DoubtfulMatcher]);
        }
        check(PreToolUse, "edit|write", "", &[DeadMatcher, DeadMatcher]);
    }

    #[test]
    fn matchers_of_other_events() {
        check(SessionStart, "startup|resume", "", &[]);
        check(SessionStart, "Always", "", &[DeadMatcher]);
        check(SessionStart, "^always", "", &[DeadMatcher]);
        check(SubagentStop, "my-reviewer", "", &[]);
        check(Stop, ".*", "", &[]);
        check(Stop, "Bash", "", &[IgnoredMatcher]);
    }

    #[test]
    fn a_filter_is_one_rule_about_a_matched_tool() {
        check(PreToolUse, "Bash", "Bash(git push *)", &[]);
        check(PreToolUse, "Write", "Edit(*.ts)", &[DeadIf]);
        check(PreToolUse, "", "Edit(*.ts)|Write(*.ts)", &[DeadIf]);
        check(PreToolUse, "", "tool == 'Bash'", &[DeadIf]);
        check(Stop, "", "Bash(*)", &[DeadIf]);
    }

    #[test]
    fn only_some_tools_take_a_pattern() {
        for dead in ["Agent(Explore)", "WebFetch(domain:a.org)", "mcp__a__b(x)"] {
            check(PreToolUse, "", dead, &[DeadIf]);
        }
        for sound in ["Agent", "Agent(*)", "Grep(TODO)", "Read(*.env)"] {
            check(PreToolUse, "", sound, &[]);
        }
    }
}
